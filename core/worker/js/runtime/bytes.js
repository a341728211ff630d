import { native } from "./native.js";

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
  let i = 0;
  while (i < shared && a[i] === b[i]) {
    i++;
  }
  return Math.sign(i < shared ? a[i] - b[i] : a.length - b.length);
}

/** Few enough to be the arguments of one call. */
const PIECE_UNITS = 8192;

/** @param {Uint8Array | Uint16Array} units a character code in each */
export function fromCodeUnits(units) {
  let text = "";
  for (let start = 0; start < units.length; start += PIECE_UNITS) {
    text += Reflect.apply(
      String.fromCharCode,
      undefined,
      units.subarray(start, start + PIECE_UNITS),
    );
  }
  return text;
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
