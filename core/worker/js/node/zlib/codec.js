// Drives a native encoder or decoder, one chunk of output at a time.

import { nodeError } from "../../runtime/node-errors.js";
import { continueSoon } from "../../runtime/timers.js";
import { constants } from "./constants.js";
import { native } from "./native.js";
import { NO_BYTES, readOption } from "./options.js";

const MAX_CHUNK_BYTES = 2 ** 20;
const MAX_INPUT_BYTES = 2 ** 30;
const TURN_MS = 10;

// All codecs share these, since a step's output is copied out at once.
const progress = new Int32Array(4);
let scratch = NO_BYTES;

let turnEndsAt = 0;

/** @type {(message: string, errno: number, code: string) => Error} */
const codecError = (message, errno, code) => Object.assign(new Error(message), { errno, code });

export const trailingJunk = () =>
  nodeError(
    "ERR_TRAILING_JUNK_AFTER_STREAM_END",
    "Trailing junk found after the end of the compressed stream",
    TypeError,
  );

export class Codec {
  #format;
  #start;

  /** @type {import("./native.js").Handle | undefined} */
  #handle;

  /** @type {number | undefined} */
  #firstByte;

  #hasEnded = false;

  /** Whether input came after the end of the data. It is left unread. */
  hasJunk = false;

  bytesRead = 0;

  /**
   * Checks the options. Nothing is allocated before open().
   * @param {import("./formats.js").Format} format
   * @param {import("./options.js").Options} [options]
   */
  constructor(format, options = {}) {
    const { Z_MIN_CHUNK, Z_DEFAULT_CHUNK } = constants;
    const { finish, max } = format.flushes;
    const chunkSize = readOption(options, "chunkSize", Z_MIN_CHUNK, Infinity, Z_DEFAULT_CHUNK);

    this.#format = format;
    this.#start = format.prepare(options);
    this.chunkSize = Math.min(chunkSize, MAX_CHUNK_BYTES);
    this.flush = readOption(options, "flush", 0, max, 0);
    this.finishFlush = readOption(options, "finishFlush", 0, max, finish);
  }

  /** @param {number} [weightBytes] 0 spares the garbage collector, if close() is sure to follow */
  open(weightBytes = this.#format.weightBytes) {
    this.#handle = native.newCodec(weightBytes);
    this.reset();
    return this;
  }

  get #opened() {
    return /** @type {import("./native.js").Handle} */ (this.#handle);
  }

  reset() {
    this.#hasEnded = this.hasJunk = false;
    this.#firstByte = undefined;
    if (!this.#start(this.#opened)) {
      this.close();
      throw nodeError("ERR_ZLIB_INITIALIZATION_FAILED", "Initialization failed");
    }
  }

  close() {
    native.closeCodec(this.#opened);
  }

  /** @type {(key: number, value: number) => void} */
  setParameter(key, value) {
    native.setCodecParameter(this.#opened, key, value);
  }

  /**
   * Starts on the next member if one has ended.
   * @param {Uint8Array} input
   * @returns {boolean} false if the data is over
   */
  #canRun(input) {
    if (this.#hasEnded && input.length > 0 && !this.hasJunk) {
      if (this.#format.continues?.(input[0], this.#firstByte ?? 0)) {
        this.reset();
      } else {
        this.hasJunk = true;
      }
    }
    this.#firstByte ??= input[0];
    return !this.#hasEnded;
  }

  /**
   * @param {Uint8Array} input
   * @param {number} flush
   */
  #step(input, flush) {
    if (scratch.length < this.chunkSize) {
      scratch = new Uint8Array(this.chunkSize);
    }

    const isLast = input.length <= MAX_INPUT_BYTES;
    const part = isLast ? input : input.subarray(0, MAX_INPUT_BYTES);
    const output = scratch.subarray(0, this.chunkSize);
    const problem = native.runCodec(this.#opened, isLast ? flush : 0, part, output, progress);
    if (problem !== undefined) {
      throw codecError(problem, progress[3], this.#format.codeOf(progress[3]));
    }

    this.bytesRead += progress[0];
    this.#hasEnded = progress[2] !== 0;
    return { rest: input.subarray(progress[0]), chunk: output.slice(0, progress[1]) };
  }

  /**
   * Each chunk is made only when it is asked for.
   * @param {Uint8Array} input
   * @param {number} flush
   */
  *run(input, flush) {
    // zstd takes repeated steps without progress for an error.
    let hasWork = input.length > 0 || flush !== 0;
    while (hasWork && this.#canRun(input)) {
      const { rest, chunk } = this.#step(input, flush);
      input = rest;
      hasWork = input.length > 0 || chunk.length === this.chunkSize;
      if (chunk.length > 0) {
        yield chunk;
      }
    }

    if (flush === this.#format.flushes.finish && !this.#hasEnded) {
      throw codecError("unexpected end of file", constants.Z_BUF_ERROR, "Z_BUF_ERROR");
    }
  }

  /**
   * As run(), but timers and I/O get their turns, as they do beside Node's thread pool.
   * @param {Uint8Array} input
   * @param {number} flush
   */
  async *runInTurns(input, flush) {
    for (const chunk of this.run(input, flush)) {
      if (native.now() > turnEndsAt) {
        await new Promise((resolve) => continueSoon(resolve));
        turnEndsAt = native.now() + TURN_MS;
      }
      yield chunk;
    }
  }
}
