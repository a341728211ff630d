import { toCodeUnits } from "../runtime/bytes.js";
import { native } from "../runtime/native.js";

/** @param {unknown} data */
export function btoa(data) {
  const text = `${data}`;
  if (/[^\0-\xff]/.test(text)) {
    throw new DOMException("Invalid character", "InvalidCharacterError");
  }
  return native.encodeBase64(toCodeUnits(text, new Uint8Array(text.length)));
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

  return native.decodeLatin1(native.decodeBase64(text.padEnd(Math.ceil(text.length / 4) * 4, "=")));
}
