// Gzip, Gunzip and the other Transform classes.

import { lazy } from "../../runtime/native.js";
import { Buffer } from "../buffer.js";
import { Codec } from "./codec.js";
import { constants } from "./constants.js";
import { NO_BYTES, readNumber } from "./options.js";
import { toBuffer } from "./whole.js";

/**
 * @typedef {import("./formats.js").Format} Format
 * @typedef {import("./options.js").Options} Options
 * @typedef {(error?: any) => void} Callback
 */

/**
 * A flush keeps its place among the writes by being one: an empty buffer that is listed here.
 * @type {WeakMap<Uint8Array, {flush: number, after?: () => void}>}
 */
const flushes = new WeakMap();

/** @param {typeof import("node:stream")} stream */
const defineBase = ({ Transform, finished }) =>
  class ZlibBase extends Transform {
    #codec;
    #format;
    #onWanted = () => {};

    bytesWritten = 0;

    /**
     * @param {Format} format
     * @param {Options} options
     */
    constructor(format, options) {
      const codec = new Codec(format, options);
      const bytesOnly = { encoding: undefined, objectMode: false, writableObjectMode: false };

      // Transform would take a function in "flush" for its own.
      super({ ...options, ...bytesOnly, flush: undefined });
      this.#format = format;
      this.#codec = codec.open();
    }

    /**
     * One write may give any amount of output, so back-pressure applies within it.
     * @param {Uint8Array} input
     * @param {number} flush
     * @returns {Promise<unknown>} the codec's error; a listener's is not the stream's to catch
     */
    async #pump(input, flush) {
      const codec = this.#codec;
      const chunks = codec.runInTurns(input, flush);

      while (!this.destroyed) {
        let next;
        try {
          next = await chunks.next();
        } catch (error) {
          return error;
        }

        this.bytesWritten = codec.bytesRead;
        if (next.done || this.destroyed) {
          break;
        }
        const wanted = new Promise((resolve) => (this.#onWanted = () => resolve(undefined)));
        if (!this.push(toBuffer(next.value)) && next.value.length === codec.chunkSize) {
          await wanted;
        }
      }
    }

    /** @type {(chunk: Uint8Array, encoding: string, callback: Callback) => void} */
    _transform(chunk, _encoding, callback) {
      const { flush = this.#codec.flush, after = undefined } = flushes.get(chunk) ?? {};
      this.#pump(chunk, flush).then((error) => {
        after?.();
        if (this.#codec.hasJunk) {
          this.push(null);
        }
        callback(error);
      });
    }

    /** @param {Callback} callback */
    _flush(callback) {
      this.#pump(NO_BYTES, this.#codec.finishFlush).then(callback);
    }

    /** @param {number} size */
    _read(size) {
      this.#onWanted();
      super._read(size);
    }

    /** @type {(error: Error | null, callback: Callback) => void} */
    _destroy(error, callback) {
      this.#codec.close();
      this.#onWanted();
      callback(error);
    }

    /** @type {(flush: number, callback?: Callback, after?: () => void) => void} */
    #writeFlush(flush, callback, after) {
      if (!this.writableEnded) {
        const marker = Buffer.alloc(0);
        flushes.set(marker, { flush, after });
        this.write(marker, callback);
      } else if (callback) {
        finished(this, { readable: false }, () => callback());
      }
    }

    /** @type {(kind?: number | Callback, callback?: Callback) => void} */
    flush(kind, callback) {
      const { full, max } = this.#format.flushes;
      if (typeof kind === "function") {
        this.#writeFlush(full, kind);
      } else {
        this.#writeFlush(readNumber(kind, "kind", 0, max, full), callback);
      }
    }

    /** @type {(level: number, strategy: number, callback?: Callback) => void} */
    params(level, strategy, callback) {
      const { Z_DEFAULT_LEVEL, Z_FINISH, Z_FIXED, Z_SYNC_FLUSH } = constants;
      const value = readNumber(level, "level", -1, 9, Z_DEFAULT_LEVEL);
      const key = readNumber(strategy, "strategy", 0, Z_FIXED, 0);
      if (this.#format.flushes.finish !== Z_FINISH) {
        throw new TypeError("Only zlib's own formats have a level and a strategy to change.");
      }
      this.#writeFlush(Z_SYNC_FLUSH, callback, () => this.#codec.setParameter(key, value));
    }

    reset() {
      this.#codec.reset();
    }

    /** @param {Callback} [callback] */
    close(callback) {
      if (callback) {
        finished(this, callback);
      }
      this.destroy();
    }
  };

/** @type {ReturnType<typeof defineBase> | undefined} */
let Base;

/**
 * The class gets its parent with its first instance, so that a tool that makes
 * no stream does not wait for node:stream to load.
 * @param {string} name
 * @param {Format} format
 */
export function streamClass(name, format) {
  /** @param {Options} [options] */
  function Stream(options) {
    Base ??= defineBase(lazy("node-stream").Stream);
    Object.setPrototypeOf(Stream.prototype, Base.prototype);
    return Reflect.construct(Base, [format, options || {}], new.target ?? Stream);
  }
  return Object.defineProperty(Stream, "name", { value: name });
}
