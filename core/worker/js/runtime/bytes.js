import { native } from "./native.js";

/** Up to here, a loop is quicker than a call into C. */
const SHORT_LENGTH = 96;

/**
 * @param {unknown} value
 * @returns {Uint8Array | undefined} a view of a buffer or of another view
 */
export function viewBytes(value) {
  if (ArrayBuffer.isView(value)) {
    return new Uint8Array(value.buffer, value.byteOffset, value.byteLength);
  }
  return value instanceof ArrayBuffer || value instanceof SharedArrayBuffer
    ? new Uint8Array(value)
    : undefined;
}

/** @param {string} text */
function encodeShortAscii(text) {
  const bytes = new Uint8Array(text.length);
  let bits = 0;
  for (let i = 0; i < text.length; i++) {
    const unit = text.charCodeAt(i);
    bytes[i] = unit;
    bits |= unit;
  }
  return bits < 0x80 ? bytes : undefined;
}

/** @param {string} text */
export const encodeUtf8 = (text) =>
  (text.length <= SHORT_LENGTH && encodeShortAscii(text)) || native.encodeUtf8(text);

/** @param {unknown} value a string, as UTF-8, or what viewBytes() takes */
export const toBytes = (value) =>
  typeof value === "string" ? native.encodeUtf8(value) : viewBytes(value);

/** @param {Uint8Array[]} chunks */
export function concatBytes(chunks) {
  const all = new Uint8Array(chunks.reduce((length, chunk) => length + chunk.length, 0));
  let offset = 0;
  for (const chunk of chunks) {
    all.set(chunk, offset);
    offset += chunk.length;
  }
  return all;
}

/** @type {(a: Uint8Array, b: Uint8Array) => number} -1, 0 or 1 */
export function compareBytes(a, b) {
  const shared = Math.min(a.length, b.length);
  for (let i = 0; i < shared && i < SHORT_LENGTH; i++) {
    if (a[i] !== b[i]) {
      return Math.sign(a[i] - b[i]);
    }
  }
  return Math.sign((shared > SHORT_LENGTH && native.compareBytes(a, b)) || a.length - b.length);
}

/**
 * @template {Uint8Array | Uint16Array} Units
 * @param {string} text
 * @param {Units} units as many as `text` has
 */
export function toCodeUnits(text, units) {
  for (let i = 0; i < units.length; i++) {
    units[i] = text.charCodeAt(i);
  }
  return units;
}
