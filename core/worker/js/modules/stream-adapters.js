// Node's streams as web streams, and back.

import * as node from "../node/stream.js";
import { ByteLengthQueuingStrategy, ReadableStream, WritableStream } from "./streams.js";

/**
 * @typedef {import("node:stream").Readable} NodeReadable
 * @typedef {import("node:stream").Writable} NodeWritable
 * @typedef {(error?: any) => void} Callback
 */

/** @type {(work: Promise<unknown>, done: Callback, error?: unknown) => void} */
const settle = (work, done, error) => void work.then(() => done(error), done);

/** @param {ReadableStream} stream */
function readFrom(stream) {
  const reader = stream.getReader();
  return {
    /** @this {NodeReadable} */
    read() {
      reader.read().then(
        ({ done, value }) => this.push(done ? null : value),
        (error) => this.destroy(error),
      );
    },
    /** @param {unknown} error */
    stop: (error) => reader.cancel(error),
  };
}

/** @param {WritableStream} stream */
function writeTo(stream) {
  const writer = stream.getWriter();
  return {
    /** @type {(chunk: unknown, encoding: string, done: Callback) => void} */
    write: (chunk, encoding, done) => settle(writer.write(chunk), done),
    /** @param {Callback} done */
    final: (done) => settle(writer.close(), done),
    /** @param {unknown} error */
    stop: (error) => writer.abort(error),
  };
}

/** @param {...{stop: (error: unknown) => Promise<void>}} sides */
const join = (...sides) =>
  Object.assign({}, ...sides, {
    /** @type {(error: unknown, done: Callback) => void} */
    destroy: (error, done) =>
      settle(Promise.allSettled(sides.map(({ stop }) => stop(error))), done, error),
  });

export const Readable = {
  /** @type {(stream: ReadableStream, options?: object) => NodeReadable} */
  fromWeb: (stream, options) => new node.Readable({ ...options, ...join(readFrom(stream)) }),

  /** @type {(stream: NodeReadable, options?: {strategy?: QueuingStrategy}) => ReadableStream} */
  toWeb(stream, options) {
    const { readableObjectMode: isObjects, readableHighWaterMark: highWaterMark } = stream;
    let isCancelled = false;
    return new ReadableStream(
      {
        start(controller) {
          stream.pause().on("data", (chunk) => {
            if (!isCancelled) {
              controller.enqueue(
                isObjects || typeof chunk === "string" ? chunk : new Uint8Array(chunk),
              );
            }
            if (Number(controller.desiredSize) <= 0) {
              stream.pause();
            }
          });
          node.finished(stream, { writable: false }, (error) => {
            if (!isCancelled) {
              return error ? controller.error(error) : controller.close();
            }
          });
        },
        pull: () => void stream.resume(),
        cancel(reason) {
          isCancelled = true;
          stream.destroy(reason);
        },
      },
      options?.strategy ??
        (isObjects || stream.readableEncoding
          ? { highWaterMark: 16 }
          : new ByteLengthQueuingStrategy({ highWaterMark })),
    );
  },
};

export const Writable = {
  /** @type {(stream: WritableStream, options?: object) => NodeWritable} */
  fromWeb: (stream, options) => new node.Writable({ ...options, ...join(writeTo(stream)) }),

  /** @param {NodeWritable} stream */
  toWeb(stream) {
    const ended = node.promises.finished(stream, { readable: false });
    return new WritableStream({
      start: (controller) => void ended.catch((error) => controller.error(error)),
      write: (chunk) =>
        new Promise((resolve, reject) =>
          stream.write(chunk, (error) => (error ? reject(error) : resolve())),
        ),
      close: () => (stream.end(), ended),
      abort: (reason) => void stream.destroy(reason),
    });
  },
};

export const Duplex = {
  /** @type {(pair: {readable: ReadableStream, writable: WritableStream}, options?: object) => NodeReadable} */
  fromWeb: ({ readable, writable }, options) =>
    new node.Duplex({ ...options, ...join(readFrom(readable), writeTo(writable)) }),

  /** @param {NodeReadable & NodeWritable} stream */
  toWeb: (stream) => ({ readable: Readable.toWeb(stream), writable: Writable.toWeb(stream) }),
};
