// Between bytes and what callers pass and expect. The common cases do without
// Buffer, which takes longer to load than they take to run.

import { viewBytes } from "../../runtime/bytes.js";
import { lazy, native } from "../../runtime/native.js";
import { invalidType } from "../../runtime/node-errors.js";

export const NO_BYTES = new Uint8Array(0);

/** @param {Uint8Array} bytes big-endian */
export const toBigInt = (bytes) => BigInt(`0x0${native.encodeHex(bytes)}`);

/**
 * @param {Uint8Array} bytes which the result shares
 * @returns {Buffer}
 */
export const toBuffer = (bytes) =>
  Object(lazy("node-buffer").Buffer).from(bytes.buffer, bytes.byteOffset, bytes.length);

/**
 * @param {unknown} value a string, a buffer or a view
 * @param {string} name the argument's
 * @param {string} [encoding] a string's
 * @returns {Uint8Array}
 */
export function toBytes(value, name, encoding) {
  if (typeof value === "string") {
    return !encoding || encoding === "utf8" || encoding === "buffer"
      ? native.encodeUtf8(value)
      : lazy("node-buffer").Buffer.from(value, encoding);
  }

  const bytes = viewBytes(value);
  if (!bytes) {
    const expected = "of type string or an instance of Buffer, TypedArray, or DataView";
    throw invalidType(name, expected, value);
  }
  return bytes;
}

/**
 * @param {Uint8Array} bytes
 * @param {string} [encoding]
 * @returns {any} a string, or a Buffer unless the encoding is a known one
 */
export function encode(bytes, encoding) {
  if (encoding === "hex") {
    return native.encodeHex(bytes);
  }
  if (encoding === "base64") {
    return native.encodeBase64(bytes);
  }
  return encoding && lazy("node-buffer").Buffer.isEncoding(encoding)
    ? toBuffer(bytes).toString(/** @type {BufferEncoding} */ (encoding))
    : toBuffer(bytes);
}
