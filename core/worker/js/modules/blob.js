// Blob and File. Their bytes never change, so slices and bodies share them.

import { concatBytes, viewBytes } from "../runtime/bytes.js";
import { lazy, native } from "../runtime/native.js";
import { showAs } from "../runtime/properties.js";

const CHUNK_BYTES = 64 * 1024;

/** @typedef {{type?: string, endings?: string, lastModified?: number} | null} Options */

/**
 * A blob's own bytes, which must not be changed or reach a tool. Undefined for any other value.
 * @type {(value: unknown) => Uint8Array<ArrayBuffer> | undefined}
 */
export let bytesOf;

/** @type {<T extends Blob>(blob: T, bytes: Uint8Array<ArrayBuffer>) => T} Fills a new blob, without a copy. */
export let adopt;

/**
 * @param {unknown} part
 * @param {string} endings
 */
function partToBytes(part, endings) {
  const bytes = bytesOf(part) ?? viewBytes(part);
  if (bytes !== undefined) {
    return bytes;
  }
  return native.encodeUtf8(endings === "native" ? `${part}`.replaceAll("\r\n", "\n") : `${part}`);
}

export class Blob {
  #bytes;
  #type;

  /**
   * @param {Iterable<unknown>} [parts]
   * @param {Options} [options]
   */
  constructor(parts = [], options = undefined) {
    if (typeof parts !== "object" || typeof parts?.[Symbol.iterator] !== "function") {
      throw new TypeError("The parts of a Blob must be a list, such as [text] or [bytes].");
    }
    if (options !== undefined && typeof options !== "object") {
      throw new TypeError("The options of a Blob must be an object, such as { type }.");
    }
    const { type = "", endings = "transparent" } = options ?? {};
    if (endings !== "transparent" && endings !== "native") {
      throw new TypeError('endings must be "transparent" or "native".');
    }

    this.#bytes = concatBytes(Array.from(parts, (part) => partToBytes(part, endings)));
    // The type becomes a header, so a line break in it would add another.
    this.#type = /[^ -~]/.test(type) ? "" : `${type}`.toLowerCase();
  }

  static {
    bytesOf = (value) =>
      typeof value === "object" && value !== null && #bytes in value ? value.#bytes : undefined;
    adopt = (blob, bytes) => {
      blob.#bytes = bytes;
      return blob;
    };
  }

  get size() {
    return this.#bytes.length;
  }

  get type() {
    return this.#type;
  }

  /**
   * @param {number} [start]
   * @param {number} [end]
   * @param {string} [type]
   */
  slice(start, end, type) {
    return adopt(new Blob([], { type }), this.#bytes.subarray(start, end));
  }

  async bytes() {
    return this.#bytes.slice();
  }

  async arrayBuffer() {
    return this.#bytes.slice().buffer;
  }

  async text() {
    return new (lazy("encoding").TextDecoder)().decode(this.#bytes);
  }

  stream() {
    let rest = this.#bytes;
    return new (lazy("streams").ReadableStream)({
      type: "bytes",
      pull(controller) {
        if (rest.length > 0) {
          controller.enqueue(rest.slice(0, CHUNK_BYTES));
          rest = rest.subarray(CHUNK_BYTES);
        } else {
          controller.close();
          controller.byobRequest?.respond(0);
        }
      },
    });
  }

  get [Symbol.toStringTag]() {
    return "Blob";
  }
}

showAs(Blob.prototype, ({ size, type, name, lastModified }) =>
  name === undefined ? { size, type } : { size, type, name, lastModified },
);

/** @param {unknown} value */
export function toWellFormed(value) {
  return `${value}`.replace(/\p{Surrogate}/gu, "\uFFFD");
}

export class File extends Blob {
  #name;
  #lastModified;

  /**
   * @param {Iterable<unknown>} parts
   * @param {string} name
   * @param {Options} [options]
   */
  constructor(parts, name, options = undefined) {
    if (arguments.length < 2) {
      throw new TypeError("A File needs its parts and a name.");
    }
    super(parts, options);
    const { lastModified = Date.now() } = options ?? {};
    this.#name = toWellFormed(name);
    this.#lastModified = Number(lastModified) || 0;
  }

  get name() {
    return this.#name;
  }

  get lastModified() {
    return this.#lastModified;
  }

  get [Symbol.toStringTag]() {
    return "File";
  }
}
