// gzipSync(), gzip() and their kin, which take and give a whole buffer.

import { concatBytes, toBytes } from "../../runtime/bytes.js";
import { checkFunction, invalidType, nodeError } from "../../runtime/node-errors.js";
import { continueSoon } from "../../runtime/timers.js";
import { Buffer } from "../buffer.js";
import { Codec } from "./codec.js";
import { native } from "./native.js";
import { readOption } from "./options.js";

/**
 * @typedef {import("./formats.js").Format} Format
 * @typedef {import("./options.js").Options} Options
 * @typedef {(options?: Options) => {bytesWritten: number, close(): void}} CreateStream
 */

/** @param {Uint8Array<ArrayBuffer>} bytes */
export const toBuffer = (bytes) => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);

/** @param {unknown} data */
function readInput(data) {
  const bytes = toBytes(data);
  if (bytes === undefined) {
    const expected =
      "of type string or an instance of Buffer, TypedArray, DataView, or ArrayBuffer";
    throw invalidType("buffer", expected, data);
  }
  return bytes;
}

/** @param {Uint8Array<ArrayBuffer>[]} chunks */
function join(chunks) {
  if (chunks.length === 1) {
    return chunks[0];
  }

  // Left to the garbage collector, they could put the tool's next step over its limit.
  const whole = concatBytes(chunks);
  chunks.forEach((chunk) => native.detach(chunk.buffer));
  return whole;
}

/** @type {(codec: Codec, input: Uint8Array, maxBytes: number) => Uint8Array<ArrayBuffer>} */
function convert(codec, input, maxBytes) {
  const chunks = [];
  let length = 0;

  codec.open(0);
  try {
    for (const chunk of codec.run(input, codec.finishFlush)) {
      chunks.push(chunk);
      length += chunk.length;
      if (length > maxBytes) {
        const message = `Cannot create a Buffer larger than ${maxBytes} bytes`;
        throw nodeError("ERR_BUFFER_TOO_LARGE", message, RangeError);
      }
    }
  } finally {
    codec.close();
  }
  return join(chunks);
}

/**
 * Checks the arguments, and gives the work that is left.
 * @type {(format: Format, createStream: CreateStream, data: unknown, options: Options) => () => unknown}
 */
function prepare(format, createStream, data, options) {
  const { MAX_SAFE_INTEGER } = Number;
  const codec = new Codec(format, options);
  const maxBytes = readOption(options, "maxOutputLength", 1, MAX_SAFE_INTEGER, MAX_SAFE_INTEGER);
  const input = readInput(data);

  return () => {
    const buffer = toBuffer(convert(codec, input, maxBytes));
    if (!options.info) {
      return buffer;
    }
    const engine = Object.assign(createStream(options), { bytesWritten: codec.bytesRead });
    engine.close();
    return { buffer, engine };
  };
}

/** @type {(format: Format, createStream: CreateStream) => (data: unknown, options?: Options) => unknown} */
export const syncFunction = (format, createStream) => (data, options) =>
  prepare(format, createStream, data, options || {})();

/**
 * Each call does all its work in one turn, so that many calls at once hold only one codec.
 * @type {(format: Format, createStream: CreateStream) => (data: unknown, options: any, callback?: any) => void}
 */
export const callbackFunction = (format, createStream) => (data, options, callback) => {
  if (typeof options === "function") {
    [options, callback] = [{}, options];
  }
  const work = prepare(format, createStream, data, options || {});
  checkFunction(callback);

  continueSoon(() => {
    let outcome;
    try {
      outcome = [null, work()];
    } catch (error) {
      outcome = [error];
    }
    callback(...outcome);
  });
};
