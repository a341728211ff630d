// The functions and classes of node:zlib.

import { viewBytes } from "../../runtime/bytes.js";
import { checkInteger, invalidType } from "../../runtime/node-errors.js";
import { FORMATS } from "./formats.js";
import { native } from "./native.js";
import { streamClass } from "./streams.js";
import { callbackFunction, syncFunction } from "./whole.js";

export { codes, constants } from "./constants.js";

/** @param {keyof typeof FORMATS} name */
function define(name) {
  const format = FORMATS[name];
  const Stream = streamClass(name, format);
  /** @param {import("./options.js").Options} [options] */
  const create = (options) => Stream(options);
  return [Stream, create, callbackFunction(format, create), syncFunction(format, create)];
}

export const [Deflate, createDeflate, deflate, deflateSync] = define("Deflate");
export const [Inflate, createInflate, inflate, inflateSync] = define("Inflate");
export const [DeflateRaw, createDeflateRaw, deflateRaw, deflateRawSync] = define("DeflateRaw");
export const [InflateRaw, createInflateRaw, inflateRaw, inflateRawSync] = define("InflateRaw");
export const [Gzip, createGzip, gzip, gzipSync] = define("Gzip");
export const [Gunzip, createGunzip, gunzip, gunzipSync] = define("Gunzip");
export const [Unzip, createUnzip, unzip, unzipSync] = define("Unzip");
export const [BrotliCompress, createBrotliCompress, brotliCompress, brotliCompressSync] =
  define("BrotliCompress");
export const [BrotliDecompress, createBrotliDecompress, brotliDecompress, brotliDecompressSync] =
  define("BrotliDecompress");
export const [ZstdCompress, createZstdCompress, zstdCompress, zstdCompressSync] =
  define("ZstdCompress");
export const [ZstdDecompress, createZstdDecompress, zstdDecompress, zstdDecompressSync] =
  define("ZstdDecompress");

/** @type {(data: unknown, value?: number) => number} */
export function crc32(data, value = 0) {
  if (typeof data !== "string" && !ArrayBuffer.isView(data)) {
    throw invalidType(
      "data",
      "of type string or an instance of Buffer, TypedArray, or DataView",
      data,
    );
  }
  const bytes = viewBytes(data) ?? native.encodeUtf8(String(data));
  return native.crc32(bytes, checkInteger(value, "value", 0, 2 ** 32 - 1));
}
