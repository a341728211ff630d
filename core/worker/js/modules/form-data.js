// FormData, and the multipart body that it is sent as.

import { concatBytes } from "../runtime/bytes.js";
import { native } from "../runtime/native.js";
import { showAs } from "../runtime/properties.js";
import { File, adopt, bytesOf, toWellFormed } from "./blob.js";
import { addPairMethods } from "./pairs.js";

/** @typedef {[name: string, value: string | File]} Entry */

/**
 * @param {unknown[]} args those of append() or set()
 * @returns {Entry}
 */
function toEntry(args) {
  const [name, value, filename] = args;
  const bytes = bytesOf(value);
  if (args.length < 2) {
    throw new TypeError("A form's field needs a name and a value.");
  }
  if (bytes === undefined) {
    if (filename !== undefined) {
      throw new TypeError("A field with a file name must be a Blob, such as new Blob([bytes]).");
    }
    return [toWellFormed(name), toWellFormed(value)];
  }
  if (value instanceof File && filename === undefined) {
    return [toWellFormed(name), value];
  }

  const { type, lastModified } = /** @type {Partial<File>} */ (value);
  const file = new File([], filename === undefined ? "blob" : `${filename}`, {
    type,
    lastModified,
  });
  return [toWellFormed(name), adopt(file, bytes)];
}

export class FormData {
  /** @type {Entry[]} */
  #entries = [];

  /** @param {undefined} [form] */
  constructor(form) {
    if (form !== undefined) {
      throw new TypeError("FormData takes no argument. Add fields with append().");
    }
  }

  /** @param {[name: unknown, value: unknown, filename?: unknown]} args */
  append(...args) {
    this.#entries.push(toEntry(args));
  }

  /** @param {[name: unknown, value: unknown, filename?: unknown]} args */
  set(...args) {
    const entry = toEntry(args);
    const first = this.#entries.findIndex(([name]) => name === entry[0]);
    this.delete(entry[0]);
    this.#entries.splice(first < 0 ? this.#entries.length : first, 0, entry);
  }

  /** @param {unknown} name */
  delete(name) {
    const key = toWellFormed(name);
    this.#entries = this.#entries.filter(([each]) => each !== key);
  }

  /** @param {unknown} name */
  getAll(name) {
    const key = toWellFormed(name);
    return this.#entries.filter(([each]) => each === key).map(([, value]) => value);
  }

  /** @param {unknown} name */
  get(name) {
    return this.getAll(name)[0] ?? null;
  }

  /** @param {unknown} name */
  has(name) {
    return this.get(name) !== null;
  }

  /** @returns {Generator<Entry>} */
  *entries() {
    // By index, since delete() replaces the list.
    for (let i = 0; i < this.#entries.length; i++) {
      yield [...this.#entries[i]];
    }
  }

  [Symbol.iterator]() {
    return this.entries();
  }

  get [Symbol.toStringTag]() {
    return "FormData";
  }
}

showAs(FormData.prototype, Object.fromEntries);

addPairMethods(FormData.prototype);

/** @param {string} text */
const toCrlf = (text) => text.replace(/\r\n?|\n/g, "\r\n");

/**
 * Unescaped, a name could end its header and add fields of its own.
 * @param {string} name
 */
const quote = (name) => `"${name.replace(/["\r\n]/g, encodeURIComponent)}"`;

/** @param {Entry} entry */
function encodePart([name, value]) {
  const head = `\r\nContent-Disposition: form-data; name=${quote(toCrlf(name))}`;
  if (typeof value === "string") {
    return [native.encodeUtf8(`${head}\r\n\r\n${toCrlf(value)}`)];
  }

  const type = value.type || "application/octet-stream";
  return [
    native.encodeUtf8(`${head}; filename=${quote(value.name)}\r\nContent-Type: ${type}\r\n\r\n`),
    /** @type {Uint8Array} */ (bytesOf(value)),
  ];
}

/**
 * @param {Uint8Array} bytes
 * @param {Uint8Array} pattern
 */
function contains(bytes, pattern) {
  for (let at = -1; (at = bytes.indexOf(pattern[0], at + 1)) >= 0;) {
    let matched = 1;
    while (matched < pattern.length && bytes[at + matched] === pattern[matched]) {
      matched++;
    }
    if (matched === pattern.length) {
      return true;
    }
  }
  return false;
}

/**
 * Math.random() can be predicted, so a value could hold the boundary and add fields.
 * @param {Uint8Array[]} chunks
 */
function chooseBoundary(chunks) {
  const random = Math.random().toString(36).slice(2);
  for (let attempt = 0; ; attempt++) {
    const boundary = `Sunaba-${random}-${attempt}`;
    const pattern = native.encodeUtf8(boundary);
    if (!chunks.some((chunk) => contains(chunk, pattern))) {
      return boundary;
    }
  }
}

/** @param {FormData} form */
export function encodeMultipart(form) {
  const parts = Array.from(form, encodePart);
  const boundary = chooseBoundary(parts.flat());
  const [opening, newline] = [`--${boundary}`, "\r\n"].map((text) => native.encodeUtf8(text));
  return {
    type: `multipart/form-data; boundary=${boundary}`,
    bytes: concatBytes([
      ...parts.flatMap((part) => [opening, ...part, newline]),
      native.encodeUtf8(`--${boundary}--\r\n`),
    ]),
  };
}
