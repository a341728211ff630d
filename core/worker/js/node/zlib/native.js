// The functions of core/worker/compression.

import { native as all } from "../../runtime/native.js";

/**
 * @typedef {{readonly isHandle: unique symbol}} Handle
 *
 * The start and set functions give 0 if the library refuses.
 * @typedef {object} Native
 * @property {(weightBytes: number) => Handle} newCodec
 *   An empty place for a codec, which the garbage collector takes to be that large.
 * @property {(handle: Handle, encodes: number, dictionary: Uint8Array, windowBits: number, level: number, memLevel: number, strategy: number) => number} startZlib
 * @property {(handle: Handle, encodes: number) => number} startBrotli
 * @property {(handle: Handle, encodes: number, dictionary: Uint8Array, pledgedBytes: number) => number} startZstd
 * @property {(handle: Handle, key: number, value: number) => number} setCodecParameter
 * @property {(handle: Handle, flush: number, input: Uint8Array, output: Uint8Array, progress: Int32Array) => string | undefined} runCodec
 *   Gives the problem, if any. Progress is: bytes read, bytes written, whether the data has ended, and the error's number.
 * @property {(handle: Handle) => void} closeCodec
 * @property {(bytes: Uint8Array, crc: number) => number} crc32
 */

export const native = /** @type {typeof all & Native} */ (all);
