// Undoes a response's Content-Encoding.

import { Codec, trailingJunk } from "../../node/zlib/codec.js";
import { FORMATS, GZIP_FIRST_BYTE } from "../../node/zlib/formats.js";
import { NO_BYTES } from "../../node/zlib/options.js";

/**
 * @typedef {import("../../node/zlib/formats.js").Format} Format
 * @typedef {(firstByte: number) => Format | undefined} Chooser
 *
 * @typedef {object} Context
 * @property {AbortSignal | undefined} signal
 * @property {(reason: string, code?: string) => Error} toError
 */

/** Each takes memory, and the server says how many there are. */
const MAX_CODINGS = 5;

/** Some servers append these, such as a line break, to the compressed data. */
const PADDING = [0, 0x09, 0x0a, 0x0d, 0x20];

/** @type {Format} */
const GUNZIP = { ...FORMATS.Gunzip, continues: (next) => next === GZIP_FIRST_BYTE };

/**
 * Some servers label plain text as gzip.
 * @type {Chooser}
 */
const gzip = (first) => (first === GZIP_FIRST_BYTE ? GUNZIP : undefined);

/**
 * Some servers leave out the zlib header, which starts with the method, 8.
 * @type {Chooser}
 */
const deflate = (first) => ((first & 0x0f) === 8 ? FORMATS.Inflate : FORMATS.InflateRaw);

/** @type {Map<string, Chooser>} */
const CODINGS = new Map([
  ["br", () => FORMATS.BrotliDecompress],
  ["deflate", deflate],
  ["gzip", gzip],
  ["x-gzip", gzip],
  ["zstd", () => FORMATS.ZstdDecompress],
]);

/** @type {(codec: Codec, input: Uint8Array, flush: number, context: Context) => AsyncGenerator<Uint8Array>} */
async function* run(codec, input, flush, { signal, toError }) {
  try {
    for await (const chunk of codec.runInTurns(input, flush)) {
      signal?.throwIfAborted();
      yield chunk;
    }
  } catch (/** @type {any} */ error) {
    throw signal?.aborted
      ? signal.reason
      : toError(`the body cannot be decompressed: ${error.message}`, error.code);
  }
}

/**
 * Node forgives data that lacks its end, or that has more after it. Either is part of a body
 * passed off as the whole, so here it fails.
 * @type {(chunks: AsyncIterable<Uint8Array>, choose: Chooser, context: Context) => AsyncGenerator<Uint8Array>}
 */
async function* decode(chunks, choose, context) {
  let codec;
  try {
    for await (const chunk of chunks) {
      if (codec === undefined) {
        const format = choose(chunk[0]);
        codec = format ? new Codec(format).open() : null;
      }
      if (codec === null) {
        yield chunk;
        continue;
      }

      const readBefore = codec.bytesRead;
      yield* run(codec, chunk, 0, context);
      if (!chunk.subarray(codec.bytesRead - readBefore).every((byte) => PADDING.includes(byte))) {
        const { message, code } = trailingJunk();
        throw context.toError(`the body cannot be decompressed: ${message}`, code);
      }
    }
    if (codec) {
      yield* run(codec, NO_BYTES, codec.finishFlush, context);
    }
  } finally {
    codec?.close();
  }
}

/**
 * As in Node, a body with an unknown coding is left as it is.
 * @param {import("./exchange.js").Chunks} body
 * @param {import("./headers.js").Headers} headers
 * @param {Context} context
 * @returns {import("./exchange.js").Chunks}
 */
export function decodeBody(body, headers, context) {
  const names = `${headers.get("content-encoding")}`.toLowerCase().split(",");
  if (names.length > MAX_CODINGS) {
    throw context.toError(`the response has more than ${MAX_CODINGS} content encodings`);
  }

  const choosers = names.flatMap((name) => CODINGS.get(name.trim()) ?? []);
  if (choosers.length < names.length) {
    return body;
  }

  const decoded = choosers.reduceRight(
    (chunks, choose) => decode(chunks, choose, context),
    /** @type {AsyncIterableIterator<Uint8Array>} */ (body),
  );

  return {
    next: () => decoded.next(),

    // A generator passes this on only once it has started, and not while it waits.
    async return() {
      const result = await body.return();
      await decoded.return?.();
      return result;
    },

    [Symbol.asyncIterator]() {
      return this;
    },
  };
}
