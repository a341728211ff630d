// Replaces whatwg-url's imports for legacy encodings. They take 5 ms to load,
// and only the URLs in an HTML document use anything but UTF-8.

import { native } from "../runtime/native.js";

/**
 * @param {"utf-8"} encoding
 * @param {string} text
 * @param {string} reserved what to escape besides controls and non-ASCII
 */
export function percentEncodeAfterEncoding(encoding, text, reserved) {
  let escaped = "";
  for (const byte of native.encodeUtf8(text)) {
    const char = String.fromCharCode(byte);
    const isPlain = byte >= 0x20 && byte <= 0x7e && !reserved.includes(char);
    escaped += isPlain ? char : `%${byte.toString(16).toUpperCase().padStart(2, "0")}`;
  }
  return escaped;
}
