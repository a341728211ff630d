import { native } from "../runtime/native.js";

/** Few enough to be the arguments of one call. */
const PIECE_BYTES = 8192;

/** @param {unknown} data */
export function btoa(data) {
  const text = `${data}`;
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) {
    if (text.charCodeAt(i) > 0xff) {
      throw new DOMException("Invalid character", "InvalidCharacterError");
    }
    bytes[i] = text.charCodeAt(i);
  }
  return native.encodeBase64(bytes);
}

/** @param {unknown} data */
export function atob(data) {
  let text = `${data}`.replace(/[\t\n\f\r ]+/g, "");
  if (text.length % 4 === 0 && text.endsWith("=")) {
    text = text.slice(0, text.endsWith("==") ? -2 : -1);
  }
  if (text.length % 4 === 1 || /[^A-Za-z0-9+/]/.test(text)) {
    throw new DOMException(
      "The string to be decoded is not correctly encoded.",
      "InvalidCharacterError",
    );
  }

  const bytes = native.decodeBase64(text.padEnd(Math.ceil(text.length / 4) * 4, "="));
  let binary = "";
  for (let start = 0; start < bytes.length; start += PIECE_BYTES) {
    binary += Reflect.apply(
      String.fromCharCode,
      undefined,
      bytes.subarray(start, start + PIECE_BYTES),
    );
  }
  return binary;
}
