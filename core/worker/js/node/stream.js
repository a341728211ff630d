// node:stream: Node's own, as readable-stream publishes it, and the adapters that it leaves out.

import Stream from "readable-stream/lib/stream.js";
import { lazy } from "../runtime/native.js";
import { restoreNames } from "../runtime/properties.js";

export { Stream };
export const { Duplex, PassThrough, Readable, Transform, Writable } = Stream;
export const { addAbortSignal, finished, pipeline, promises } = Stream;
export const { getDefaultHighWaterMark, setDefaultHighWaterMark, isErrored, isReadable } = Stream;
export const { compose, destroy, isDestroyed, isDisturbed, isWritable } = Object(Stream);

restoreNames({ Duplex, PassThrough, Readable, Stream, Transform, Writable });
setDefaultHighWaterMark(false, 64 * 1024);

for (const kind of /** @type {const} */ (["Duplex", "Readable", "Writable"])) {
  for (const name of /** @type {const} */ (["fromWeb", "toWeb"])) {
    Object(Stream[kind])[name] = (/** @type {any} */ stream, /** @type {any} */ options) =>
      lazy("stream-adapters")[kind][name](stream, options);
  }
}

export default Stream;
