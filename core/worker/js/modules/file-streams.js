// fs.createReadStream() and fs.createWriteStream()

import { Buffer } from "../node/buffer.js";
import { readOptions } from "../node/fs/broker.js";
import { handleOf, pathOf } from "../node/fs/descriptors.js";
import { open } from "../node/fs/files.js";
import { Readable, Writable } from "../node/stream.js";
import { checkInteger, outOfRange } from "../runtime/node-errors.js";
import { abandoned, underWay } from "../runtime/pending.js";
import { define } from "../runtime/properties.js";
import { self } from "../runtime/script.js";
import { LEFTOVER, noteFailedWrite } from "../runtime/step.js";
import { nextTick } from "../runtime/ticks.js";
import { continueSoon, startOwnTimer } from "../runtime/timers.js";

/**
 * @typedef {import("../node/fs/handle.js").FileHandle} FileHandle
 * @typedef {(error?: any) => void} Callback
 */

/** @type {(work: Promise<unknown>, done: Callback) => void} */
const settle = (work, done) =>
  void work.then(
    () => nextTick(done),
    (error) => nextTick(done, error),
  );

/**
 * What both kinds of stream do with their file.
 * @param {new (options: object) => import("node:stream").Duplex} Base
 */
const withFile = (Base) =>
  class extends Base {
    /** @type {FileHandle | undefined} */
    handle;
    #closesFile;
    #flags;
    #taskId = self.taskId;

    /** False while only calls of write() drive it, whose errors are the caller's. */
    #runsAlone = this.readable;

    /**
     * @param {unknown} path
     * @param {Record<string, any>} options
     */
    constructor(path, options) {
      super({ ...options, autoDestroy: options.autoClose ?? true });
      this.handle = (options.fd ?? undefined) && handleOf(options.fd);
      this.path = this.handle ? undefined : path;
      this.position =
        options.start === undefined ? undefined : checkInteger(options.start, "start");
      this.#closesFile = options.autoClose ?? true;
      this.#flags = options.flags;
      this.once("pipe", () => (this.#runsAlone = true));
    }

    get pending() {
      return this.handle === undefined;
    }

    /** @param {Callback} done */
    _construct(done) {
      if (this.handle) {
        return done();
      }
      const opening = open(this.path, this.#flags).then((handle) => (this.handle = handle));
      settle(opening, (error) => {
        done(error);
        if (this.handle) {
          this.emit("open", this.handle.fd);
          this.emit("ready");
        }
      });
    }

    /** @type {(error: Error | null, done: Callback) => void} */
    _destroy(error, done) {
      if (error instanceof Error && this.#runsAlone && this.#taskId !== self.taskId) {
        define(error, LEFTOVER, true);
      }
      const closing = (this.#closesFile || this.path) && this.handle?.close();
      settle(Promise.resolve(closing), (failure) => done(error ?? failure));
    }

    /** @param {Callback} [callback] */
    close(callback = () => {}) {
      this.#closesFile = true;
      if (this.closed) {
        return nextTick(callback);
      }
      this.once("close", callback);
      if (this.writableFinished === false) {
        this.end(() => this.destroy());
      } else {
        this.destroy();
      }
    }
  };

export class ReadStream extends withFile(Object(Readable)) {
  bytesRead = 0;
  #remaining;

  /** @param {unknown} path @param {unknown} [given] options */
  constructor(path, given) {
    const { start = 0, end = Infinity } = readOptions(given);
    if (start > end) {
      throw outOfRange("start", `<= "end" (here: ${end})`, start);
    }
    super(path, { flags: "r", ...readOptions(given) });
    this.#remaining = end - start + 1;
  }

  /** @param {number} size */
  _read(size) {
    const chunk = Buffer.allocUnsafe(Math.min(size, this.#remaining));
    const position = this.position === undefined ? null : this.position + this.bytesRead;

    // A turn of the loop between chunks lets timers run while a file streams.
    (abandoned.has(this) ? startOwnTimer : continueSoon)(async () => {
      try {
        const read = await /** @type {FileHandle} */ (this.handle).read(chunk, { position });
        this.bytesRead += read.bytesRead;
        this.#remaining -= read.bytesRead;

        // A stream that is left paused never ends, and must not use up the open files.
        if (read.bytesRead === 0 && this.path !== undefined) {
          await this.handle?.close();
        }
        nextTick(() => this.push(read.bytesRead > 0 ? chunk.subarray(0, read.bytesRead) : null));
      } catch (error) {
        this.destroy(/** @type {Error} */ (error));
      }
    });
  }
}

export class WriteStream extends withFile(Object(Writable)) {
  bytesWritten = 0;
  #sources = 0;

  /** @type {import("../runtime/pending.js").Active} */
  #writing;

  /** @param {unknown} path @param {unknown} [given] options */
  constructor(path, given) {
    const options = readOptions(given);
    super(path, { flags: "w", defaultEncoding: options.encoding ?? "utf8", ...options });
    this.on("pipe", () => this.#sources++).on("unpipe", () => this.#sources--);

    // pipeline() has no "pipe" event for a source that is not a Node stream, but listens for "drain".
    const isFed = () => this.#sources > 0 || this.listenerCount("drain") > 0;
    const name = String(this.path ?? pathOf(/** @type {FileHandle} */ (this.handle)));
    this.#writing = { activity: { kind: "file", name, isFed } };
    underWay.add(this.#writing);
  }

  /** @param {Callback} done */
  _final(done) {
    underWay.delete(this.#writing);
    done();
  }

  /** @type {(error: Error | null, done: Callback) => void} */
  _destroy(error, done) {
    if (underWay.delete(this.#writing) && error) {
      noteFailedWrite(error);
    }
    super._destroy(error, done);
  }

  /** @type {(chunks: {chunk: Uint8Array}[], done: Callback) => void} */
  _writev(chunks, done) {
    const writing = /** @type {FileHandle} */ (this.handle).writev(
      chunks.map(({ chunk }) => chunk),
      this.position === undefined ? undefined : this.position + this.bytesWritten,
    );
    settle(
      writing.then(({ bytesWritten }) => (this.bytesWritten += bytesWritten)),
      done,
    );
  }
}
