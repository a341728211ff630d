// node:buffer. The conversions that carry bulk data are native.

import { Buffer } from "buffer/";
import { lazy, native } from "../runtime/native.js";

const { from, byteLength, isEncoding, prototype } = Buffer;
const { toString, write } = prototype;

/** @param {unknown} encoding */
const nameOf = (encoding) =>
  (typeof encoding === "string" ? encoding : "utf8").toLowerCase().replace("-", "");

/** @param {Uint8Array} bytes */
const wrap = (bytes) => Object.setPrototypeOf(bytes, prototype);

/**
 * As lenient as Node: either alphabet, and anything else is skipped.
 * @param {string} text
 */
function decodeBase64(text) {
  const clean = /[^A-Za-z0-9+/=]/.test(text)
    ? text
        .replaceAll("-", "+")
        .replaceAll("_", "/")
        .replace(/[^A-Za-z0-9+/=]/g, "")
    : text;
  const [digits] = clean.split("=", 1);
  const whole = digits.length % 4 === 1 ? digits.slice(0, -1) : digits;
  return native.decodeBase64(whole.padEnd(Math.ceil(whole.length / 4) * 4, "="));
}

/** @type {Record<string, {encode: (text: string) => Uint8Array, decode: (bytes: Uint8Array) => string} | undefined>} */
const CODECS = {
  utf8: {
    encode: native.encodeUtf8,
    decode: (bytes) =>
      native.decodeUtf8(bytes) ??
      new (lazy("encoding").TextDecoder)("utf-8", { ignoreBOM: true }).decode(bytes),
  },
  base64: { encode: decodeBase64, decode: native.encodeBase64 },
  base64url: {
    encode: decodeBase64,
    decode: (bytes) =>
      native.encodeBase64(bytes).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", ""),
  },
};

Object.assign(Buffer, {
  /** @type {(value: any, encoding?: any, length?: any) => Buffer} */
  from(value, encoding, length) {
    const codec = typeof value === "string" && CODECS[nameOf(encoding || undefined)];
    return codec
      ? wrap(codec.encode(value))
      : Reflect.apply(from, Buffer, [value, encoding, length]);
  },

  /** @type {(value: any, encoding?: string) => number} */
  byteLength: (value, encoding) =>
    byteLength(value, nameOf(encoding) === "base64url" ? "base64" : encoding),

  /** @param {string} encoding */
  isEncoding: (encoding) => nameOf(encoding) === "base64url" || isEncoding(encoding),
});

Object.assign(prototype, {
  /** @type {(this: Buffer, encoding?: string, start?: number, end?: number) => string} */
  toString(encoding, start = 0, end = undefined) {
    const codec = CODECS[nameOf(encoding)];
    return codec
      ? codec.decode(this.subarray(Math.max(start, 0), Math.max(end ?? this.length, 0)))
      : toString.call(this, encoding, start, end);
  },

  /** @type {(this: Buffer, ...args: unknown[]) => number} */
  write(text, ...rest) {
    return Reflect.apply(write, this, [
      text,
      ...rest.map((arg) => (arg === "base64url" ? "base64" : arg)),
    ]);
  },
});

// Node's take any Uint8Array, as the needle and as `this`.
for (const name of /** @type {const} */ (["indexOf", "lastIndexOf", "equals"])) {
  const method = prototype[name];
  /** @param {unknown} value */
  const adopt = (value) =>
    value instanceof Uint8Array
      ? wrap(new Uint8Array(value.buffer, value.byteOffset, value.length))
      : value;
  Object.assign(prototype, {
    /** @type {(this: Uint8Array, ...args: unknown[]) => unknown} */
    [name](other, ...rest) {
      return Reflect.apply(method, adopt(this), [adopt(other), ...rest]);
    },
  });
}

const kMaxLength = 2 ** 31 - 1;
const constants = { MAX_LENGTH: kMaxLength, MAX_STRING_LENGTH: 2 ** 30 - 2 };

export { Buffer, constants, kMaxLength };
export default { Buffer, constants, kMaxLength };
