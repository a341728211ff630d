// node:buffer: the package of that name, with our codecs and with what Node has added since.

import { Buffer } from "buffer/index.js";
import { compareBytes, viewBytes } from "../runtime/bytes.js";
import { lazy, native } from "../runtime/native.js";
import { checkInteger, checkString, invalidType, outOfRange } from "../runtime/node-errors.js";
import { defaultOf, define, restoreNames } from "../runtime/properties.js";
import * as exported from "./buffer.js";
import { CODECS, codecOf, encodeWithin } from "./buffer/codecs.js";

export { atob, btoa } from "../modules/base64.js";
export { Blob, File } from "../modules/blob.js";
export { Buffer };
export const INSPECT_MAX_BYTES = 50;
export const kMaxLength = 2 ** 31 - 1;
export const kStringMaxLength = 2 ** 30 - 2;
export const constants = { MAX_LENGTH: kMaxLength, MAX_STRING_LENGTH: kStringMaxLength };

const { prototype } = Buffer;

/** @param {Uint8Array} bytes */
const wrap = (bytes) => Object.setPrototypeOf(bytes, prototype);

/** @param {unknown} value */
const adopt = (value) =>
  value instanceof Uint8Array && !(value instanceof Buffer)
    ? wrap(/** @type {Uint8Array} */ (viewBytes(value)))
    : value;

/** @type {(text: string, encoding?: unknown) => Uint8Array} */
const encode = (text, encoding) =>
  codecOf(encoding && typeof encoding === "string" ? encoding : undefined).encode(text);

/**
 * Replaces a method with one that is given the old one first.
 * @param {any} owner
 * @param {string} name
 * @param {(this: any, original: Function, ...args: any[]) => unknown} method
 */
function override(owner, name, method) {
  const original = owner[name];
  /** @type {(this: unknown, ...args: unknown[]) => unknown} */
  owner[name] = function (...args) {
    return method.call(this, original, ...args);
  };
}

// Not through override(): a stream calls it for each text that is written.
const fromObject = /** @type {Function} */ (Buffer.from);
/** @type {(value: unknown, encoding?: unknown, length?: number) => Buffer} */
Object(Buffer).from = function (value, encoding, length) {
  if (typeof value === "string") {
    return wrap(encode(value, encoding));
  }
  if (typeof value !== "object" || value === null) {
    throw invalidType("value", "a string, a Buffer, an ArrayBuffer or an array", value);
  }
  return fromObject(value, encoding, length);
};

for (const name of ["alloc", "allocUnsafe", "allocUnsafeSlow"]) {
  override(Buffer, name, (allocate, size, fill, encoding) => {
    if (typeof size !== "number") {
      throw invalidType("size", "of type number", size);
    }
    if (!(size >= 0 && size <= kMaxLength)) {
      throw outOfRange("size", `>= 0 && <= ${kMaxLength}`, size);
    }
    return allocate(size, fill, encoding);
  });
}

override(Buffer, "byteLength", (measure, value, encoding) =>
  typeof value === "string" ? encode(value, encoding).length : measure(value),
);

Object.assign(Buffer, {
  isEncoding: (/** @type {unknown} */ name) =>
    typeof name === "string" && CODECS.has(name.toLowerCase()),

  /** @type {(view: Uint8Array, offset?: number, length?: number) => Buffer} */
  copyBytesFrom: (view, offset = 0, length = Infinity) =>
    wrap(new Uint8Array(viewBytes(view.subarray(offset, offset + length)) ?? [])),
});

Object.assign(prototype, {
  /** @type {(this: Buffer, encoding?: string, start?: number, end?: number) => string} */
  toString(encoding, start = 0, end = Infinity) {
    if (start === 0 && end === Infinity && this instanceof Uint8Array) {
      return codecOf(encoding).decode(this);
    }
    const bytes = /** @type {Uint8Array} */ (viewBytes(this));
    return codecOf(encoding).decode(bytes.subarray(Math.max(start, 0), Math.max(end, 0)));
  },
});

/** @type {(value: unknown, name: string) => Uint8Array} */
function checkBytes(value, name) {
  if (!(value instanceof Uint8Array)) {
    throw invalidType(name, "an instance of Buffer or Uint8Array", value);
  }
  return value;
}

/** @type {(bytes: Uint8Array, name: string, start?: number, end?: number) => Uint8Array} */
const range = (bytes, name, start = 0, end = bytes.length) =>
  bytes.subarray(
    checkInteger(start, `${name}Start`),
    checkInteger(end, `${name}End`, 0, bytes.length),
  );

// The package's comparisons copy both sides whole, however little of them is compared.
Buffer.compare = (a, b) => compareBytes(checkBytes(a, "buf1"), checkBytes(b, "buf2"));

Object.assign(prototype, {
  /** @type {(this: Buffer, target: unknown, ...bounds: number[]) => number} */
  compare(target, targetStart, targetEnd, sourceStart, sourceEnd) {
    return compareBytes(
      range(this, "source", sourceStart, sourceEnd),
      range(checkBytes(target, "target"), "target", targetStart, targetEnd),
    );
  },

  /** @type {(this: Buffer, other: unknown) => boolean} */
  equals(other) {
    const bytes = checkBytes(other, "otherBuffer");
    return this.length === bytes.length && compareBytes(this, bytes) === 0;
  },

  /** @type {(this: Buffer, text: string, ...args: any[]) => number} [offset[, length]][, encoding] */
  write(text, ...args) {
    checkString(text, "argument");
    const named = args.findIndex((arg) => typeof arg === "string");
    const [offset = 0, length = this.length] = named < 0 ? args : args.slice(0, named);
    const room = Math.min(
      this.length - checkInteger(offset, "offset", 0, this.length),
      checkInteger(length, "length", 0, this.length),
    );
    const bytes = encodeWithin(text, args[named] || undefined, room);
    this.set(bytes, offset);
    return bytes.length;
  },

  /** @this {Buffer} */
  inspect() {
    const shown = this.toString("hex", 0, INSPECT_MAX_BYTES).replace(/..(?!$)/g, "$& ");
    const rest = this.length - INSPECT_MAX_BYTES;
    return `<Buffer ${shown}${rest > 0 ? ` ... ${rest} more byte${rest > 1 ? "s" : ""}` : ""}>`;
  },
});
define(prototype, Symbol.for("nodejs.util.inspect.custom"), Object(prototype).inspect);

// Packages take this property for the mark of a browser's Buffer, and then avoid it.
delete Object(Buffer).TYPED_ARRAY_SUPPORT;

// Node does not document these, but packages call them for speed, on any Uint8Array.
for (const encoding of ["ascii", "base64", "base64url", "hex", "latin1", "ucs2", "utf8"]) {
  Object.assign(prototype, {
    /** @type {(this: Uint8Array, start?: number, end?: number) => string} */
    [`${encoding}Slice`](start, end) {
      return prototype.toString.call(this, encoding, start, end);
    },

    /** @type {(this: Uint8Array, text: string, offset?: number, length?: number) => number} */
    [`${encoding}Write`](text, offset, length) {
      return prototype.write.call(this, text, offset, length, encoding);
    },
  });
}

// Node's take any Uint8Array, as the other party and as `this`.
override(prototype, "copy", function (copy, target, ...rest) {
  return copy.call(adopt(this), adopt(target), ...rest);
});

for (const name of ["indexOf", "lastIndexOf"]) {
  override(prototype, name, function (search, needle, ...rest) {
    if (needle?.length !== 0) {
      return search.call(adopt(this), adopt(needle), ...rest);
    }
    const start = Math.trunc(rest[0] < 0 ? rest[0] + this.length : rest[0]);
    const edge = name === "indexOf" ? 0 : this.length;
    return Number.isNaN(start) ? edge : Math.min(Math.max(start, 0), this.length);
  });
}

// The package's search is a loop, which starts again after each partial match.
const searchSlowly = /** @type {Function} */ (prototype.indexOf);
/** @type {(this: Buffer, needle: any, start?: any, encoding?: string) => number} */
Object(prototype).indexOf = function (needle, start, encoding) {
  const isBytes = (typeof needle === "string" || needle instanceof Uint8Array) && needle.length > 0;
  const isPlace = start === undefined || (typeof start === "number" && start >= 0);
  return isBytes && isPlace && encoding === undefined
    ? native.findBytes(this, needle, start ?? 0)
    : searchSlowly.call(this, needle, start, encoding);
};

// The package's errors for a number or an offset out of range have no code.
for (const name of Object.keys(prototype).filter((each) => /^(read|write)[A-Z]/.test(each))) {
  const method = Reflect.get(prototype, name);
  /** @type {(this: Buffer, a: unknown, b: unknown, c: unknown) => unknown} */
  Object(prototype)[name] = function (a, b, c) {
    try {
      return method.call(this, a, b, c);
    } catch (error) {
      throw Object.assign(Object(error), { code: Object(error).code ?? "ERR_OUT_OF_RANGE" });
    }
  };
}

/** @param {unknown} input */
function bytesOf(input) {
  const bytes = viewBytes(input);
  if (!bytes) {
    throw invalidType("input", "an instance of ArrayBuffer, Buffer, or TypedArray", input);
  }
  return bytes;
}

/** @param {unknown} input */
export const isAscii = (input) => bytesOf(input).every((byte) => byte < 0x80);

/** @param {unknown} input */
export function isUtf8(input) {
  const bytes = bytesOf(input);
  try {
    return (
      native.decodeUtf8(bytes) !== undefined ||
      new (lazy("encoding").TextDecoder)("utf-8", { fatal: true }).decode(bytes) !== undefined
    );
  } catch {
    return false;
  }
}

/** @type {(source: Uint8Array, from: string, to: string) => Buffer} */
export function transcode(source, from, to) {
  const text = codecOf(from).decode(source);
  const foreign = { ascii: /[^\0-\x7f]/gu, latin1: /[^\0-\xff]/gu, binary: /[^\0-\xff]/gu }[to];
  return wrap(encode(foreign ? text.replace(foreign, "?") : text, to));
}

restoreNames({ Buffer });

export default defaultOf(exported);
