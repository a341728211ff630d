// What sets each encoder and decoder apart.

import { nodeError } from "../../runtime/node-errors.js";
import { codes, constants, nameOf } from "./constants.js";
import { native } from "./native.js";
import { readDictionary, readOption, readParams } from "./options.js";

/**
 * @typedef {import("./options.js").Options} Options
 *
 * @typedef {object} Format
 * @property {(options: Options) => (handle: import("./native.js").Handle) => unknown} prepare
 *   Checks the options, and gives a function that starts a codec and says whether it could.
 * @property {{full: number, finish: number, max: number}} flushes
 * @property {number} weightBytes Roughly what a codec holds.
 * @property {(errno: number) => string} codeOf
 * @property {(nextByte: number, firstByte: number) => boolean} [continues]
 *   Whether what follows the end of the data is a further member.
 */

const KIB = 1024;
export const GZIP_FIRST_BYTE = 0x1f;

/** How zlib is told of the wrapper around the deflate data. */
const WRAPPERS = {
  zlib: (/** @type {number} */ bits) => bits,
  raw: (/** @type {number} */ bits) => -Math.max(bits, 9),
  gzip: (/** @type {number} */ bits) => bits + 16,
  either: (/** @type {number} */ bits) => bits + 32,
};

/** @type {(options: Options, encodes: boolean, wrapper: keyof typeof WRAPPERS) => number} */
function readWindowBits(options, encodes, wrapper) {
  const isInHeader = !encodes && wrapper !== "raw" && (options.windowBits ?? 0) === 0;
  const min = encodes && wrapper === "gzip" ? 9 : 8;
  return WRAPPERS[wrapper](isInHeader ? 15 : readOption(options, "windowBits", min, 15, 15));
}

/** @type {(encodes: boolean, wrapper: keyof typeof WRAPPERS) => Format} */
const zlib = (encodes, wrapper) => ({
  prepare(options) {
    const windowBits = readWindowBits(options, encodes, wrapper);
    const level = readOption(options, "level", -1, 9, constants.Z_DEFAULT_LEVEL);
    const memLevel = readOption(options, "memLevel", 1, 9, constants.Z_DEFAULT_MEMLEVEL);
    const strategy = readOption(options, "strategy", 0, constants.Z_FIXED, 0);
    const dictionary = readDictionary(options);
    return (handle) =>
      native.startZlib(handle, Number(encodes), dictionary, windowBits, level, memLevel, strategy);
  },
  flushes: { full: constants.Z_FULL_FLUSH, finish: constants.Z_FINISH, max: constants.Z_BLOCK },
  weightBytes: (encodes ? 256 : 40) * KIB,
  codeOf: (errno) => codes[errno],
});

/** @type {(encodes: boolean) => Format} */
const brotli = (encodes) => ({
  prepare(options) {
    const params = readParams(options, "Brotli", constants.BROTLI_PARAM_NDIRECT);
    if (readDictionary(options).length > 0) {
      const message = "Brotli takes no dictionary here. deflate and zstd do.";
      throw nodeError("ERR_FEATURE_UNAVAILABLE_ON_PLATFORM", message, TypeError);
    }
    return (handle) =>
      native.startBrotli(handle, Number(encodes)) &&
      params.every(([key, value]) => native.setCodecParameter(handle, key, value));
  },
  flushes: {
    full: constants.BROTLI_OPERATION_FLUSH,
    finish: constants.BROTLI_OPERATION_FINISH,
    max: constants.BROTLI_OPERATION_EMIT_METADATA,
  },
  weightBytes: 1024 * KIB,
  codeOf: (errno) =>
    encodes
      ? "ERR_BROTLI_COMPRESSION_FAILED"
      : `ERR_${nameOf("BROTLI_DECODER_ERROR", errno)?.replace("BROTLI_DECODER", "")}`,
});

/** @type {(encodes: boolean) => Format} */
const zstd = (encodes) => ({
  prepare(options) {
    const maxKey = encodes ? constants.ZSTD_c_overlapLog : constants.ZSTD_d_windowLogMax;
    const params = readParams(options, "zstd", maxKey);
    const dictionary = readDictionary(options);
    const pledgedBytes = readOption(options, "pledgedSrcSize", 0, Number.MAX_SAFE_INTEGER, -1);
    return (handle) =>
      native.startZstd(handle, Number(encodes), dictionary, pledgedBytes) &&
      params.every(([key, value]) => native.setCodecParameter(handle, key, value));
  },
  flushes: {
    full: constants.ZSTD_e_flush,
    finish: constants.ZSTD_e_end,
    max: constants.ZSTD_e_end,
  },
  weightBytes: 1024 * KIB,
  codeOf: (errno) => nameOf("ZSTD_error", errno) ?? "ZSTD_error_GENERIC",
});

/**
 * Zeros after a gzip member are padding. A zstd frame starts with 0x28, or 0x5N if it is to be skipped.
 * @satisfies {Record<string, Format>}
 */
export const FORMATS = {
  Deflate: zlib(true, "zlib"),
  Inflate: zlib(false, "zlib"),
  DeflateRaw: zlib(true, "raw"),
  InflateRaw: zlib(false, "raw"),
  Gzip: zlib(true, "gzip"),
  Gunzip: { ...zlib(false, "gzip"), continues: (next) => next !== 0 },
  Unzip: {
    ...zlib(false, "either"),
    continues: (next, first) => first === GZIP_FIRST_BYTE && next !== 0,
  },
  BrotliCompress: brotli(true),
  BrotliDecompress: brotli(false),
  ZstdCompress: zstd(true),
  ZstdDecompress: { ...zstd(false), continues: (next) => next === 0x28 || next >> 4 === 5 },
};
