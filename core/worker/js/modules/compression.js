// CompressionStream and DecompressionStream, and the decoder that fetch loads for a compressed body.

import { Codec, trailingJunk } from "../node/zlib/codec.js";
import { FORMATS } from "../node/zlib/formats.js";
import { NO_BYTES } from "../node/zlib/options.js";
import { toBytes } from "../runtime/bytes.js";
import { lazy } from "../runtime/native.js";
import { invalidType, nodeError } from "../runtime/node-errors.js";

export { decodeBody } from "./fetch/decoding.js";

/** Enough that a tool can write a small input, and close, before it reads. */
const HIGH_WATER_BYTES = 256 * 1024;

const WEB_FORMATS = new Map([
  ["brotli", { encoder: FORMATS.BrotliCompress, decoder: FORMATS.BrotliDecompress }],
  ["deflate", { encoder: FORMATS.Deflate, decoder: FORMATS.Inflate }],
  ["deflate-raw", { encoder: FORMATS.DeflateRaw, decoder: FORMATS.InflateRaw }],
  ["gzip", { encoder: FORMATS.Gzip, decoder: FORMATS.Gunzip }],
]);

/**
 * @param {string} className
 * @param {unknown} name
 */
function findFormat(className, name) {
  const format = WEB_FORMATS.get(`${name}`);
  if (format === undefined) {
    throw nodeError(
      "ERR_INVALID_ARG_VALUE",
      `Failed to construct '${className}': 1st argument value '${name}' is not a valid enum value of type CompressionFormat.`,
      TypeError,
    );
  }
  return format;
}

/** @param {unknown} chunk */
function readChunk(chunk) {
  const bytes = toBytes(chunk);
  if (bytes === undefined) {
    const expected = "of type string or an instance of Buffer, TypedArray, or DataView";
    throw invalidType("chunk", expected, chunk);
  }
  return bytes;
}

/** Not a TransformStream, which cannot pause within a write, however much that expands to. */
class Pair {
  #codec;
  #onWanted = () => {};

  /** @type {{reason: unknown} | undefined} */
  #failure;

  /** @type {any} */
  #input;

  /** @type {any} */
  #output;

  /** @param {import("../node/zlib/formats.js").Format} format */
  constructor(format) {
    const { ReadableStream, WritableStream } = lazy("streams");

    this.#codec = new Codec(format).open();
    this.readable = new ReadableStream(
      {
        start: (controller) => void (this.#output = controller),
        pull: () => this.#onWanted(),
        cancel: (reason) => {
          this.#input.error(reason);
          this.#fail(reason);
        },
      },
      { highWaterMark: HIGH_WATER_BYTES, size: (chunk) => chunk.length },
    );
    this.writable = new WritableStream({
      start: (controller) => {
        // abort() itself would wait for a write that waits for a reader.
        controller.signal?.addEventListener("abort", () => this.#fail(controller.signal.reason));
        this.#input = controller;
      },
      write: (chunk) => this.#guard(() => this.#pump(readChunk(chunk), 0)),
      close: () => this.#guard(() => this.#finish()),
      abort: (reason) => this.#fail(reason),
    });
  }

  /** @param {unknown} reason */
  #fail(reason) {
    this.#failure ??= { reason };
    this.#codec.close();
    this.#output.error(reason);
    this.#onWanted();
  }

  /** @param {() => Promise<void>} work */
  async #guard(work) {
    try {
      await work();
    } catch (/** @type {any} */ cause) {
      const { message, code } = cause;
      this.#fail(
        cause instanceof TypeError
          ? cause
          : Object.assign(new TypeError(message, { cause }), { code }),
      );
    }
    if (this.#failure) {
      throw this.#failure.reason;
    }
  }

  /**
   * @param {Uint8Array} input
   * @param {number} flush
   */
  async #pump(input, flush) {
    for await (const chunk of this.#codec.runInTurns(input, flush)) {
      this.#output.enqueue(chunk);
      if (this.#output.desiredSize <= 0) {
        await new Promise((resolve) => (this.#onWanted = () => resolve(undefined)));
      }
    }
    if (this.#codec.hasJunk) {
      throw trailingJunk();
    }
  }

  async #finish() {
    await this.#pump(NO_BYTES, this.#codec.finishFlush);
    this.#codec.close();
    this.#output.close();
  }
}

class CodecStream {
  #pair;

  /** @param {import("../node/zlib/formats.js").Format} format */
  constructor(format) {
    this.#pair = new Pair(format);
  }

  get readable() {
    return this.#pair.readable;
  }

  get writable() {
    return this.#pair.writable;
  }
}

export class CompressionStream extends CodecStream {
  /** @param {unknown} format */
  constructor(format) {
    super(findFormat("CompressionStream", format).encoder);
  }

  get [Symbol.toStringTag]() {
    return "CompressionStream";
  }
}

export class DecompressionStream extends CodecStream {
  /** @param {unknown} format */
  constructor(format) {
    super(findFormat("DecompressionStream", format).decoder);
  }

  get [Symbol.toStringTag]() {
    return "DecompressionStream";
  }
}
