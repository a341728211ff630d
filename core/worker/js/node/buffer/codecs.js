// Buffer's encodings. The package's own build a string or an array a byte at a time.

import { encodeUtf8, toCodeUnits } from "../../runtime/bytes.js";
import { lazy, native } from "../../runtime/native.js";
import { nodeError } from "../../runtime/node-errors.js";

/** @typedef {{encode: (text: string) => Uint8Array, decode: (bytes: Uint8Array) => string}} Codec */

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

  // Padding a text anew would copy it.
  const padding = clean.indexOf("=");
  if (clean.length % 4 === 0 && (padding < 0 || /^==?$/.test(clean.slice(padding)))) {
    return native.decodeBase64(clean);
  }

  const [digits] = clean.split("=", 1);
  const whole = digits.length % 4 === 1 ? digits.slice(0, -1) : digits;
  return native.decodeBase64(whole.padEnd(Math.ceil(whole.length / 4) * 4, "="));
}

/** @type {Codec} */
const hex = { encode: native.decodeHex, decode: native.encodeHex };

/** @type {Codec} */
const latin1 = {
  encode: (text) => toCodeUnits(text, new Uint8Array(text.length)),
  decode: native.decodeLatin1,
};

/** @type {Codec} */
const utf8 = {
  encode: encodeUtf8,
  decode: (bytes) =>
    native.decodeUtf8(bytes) ??
    new (lazy("encoding").TextDecoder)("utf-8", { ignoreBOM: true }).decode(bytes),
};

/** @type {Codec} */
const utf16le = {
  encode: (text) => new Uint8Array(toCodeUnits(text, new Uint16Array(text.length)).buffer),
  decode: native.decodeUtf16,
};

/** @param {Uint8Array} bytes */
function dropHighBits(bytes) {
  const low = new Uint8Array(bytes.length);
  for (let i = 0; i < low.length; i++) {
    low[i] = bytes[i] & 0x7f;
  }
  return low;
}

/** @type {Map<string, Codec>} */
export const CODECS = new Map(
  Object.entries({
    ...{ hex, latin1, utf8, utf16le, binary: latin1, ucs2: utf16le },
    ...{ "utf-8": utf8, "utf-16le": utf16le, "ucs-2": utf16le },
    ascii: {
      encode: latin1.encode,
      decode: (/** @type {Uint8Array} */ bytes) => native.decodeLatin1(dropHighBits(bytes)),
    },
    base64: { encode: decodeBase64, decode: native.encodeBase64 },
    base64url: {
      encode: decodeBase64,
      decode: (/** @type {Uint8Array} */ bytes) =>
        native.encodeBase64(bytes).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", ""),
    },
  }),
);

/** @param {unknown} [encoding] */
export function codecOf(encoding = "utf8") {
  const codec = encoding === "utf8" ? utf8 : CODECS.get(`${encoding}`.toLowerCase());
  if (!codec) {
    throw nodeError("ERR_UNKNOWN_ENCODING", `Unknown encoding: ${encoding}`, TypeError);
  }
  return codec;
}

/**
 * As much of a text as fits, without a part of a character.
 * @type {(text: string, encoding: unknown, room: number) => Uint8Array}
 */
export function encodeWithin(text, encoding, room) {
  const codec = codecOf(encoding);
  const isText = codec === utf8 || codec === utf16le || codec === latin1;
  const bytes = codec.encode(isText ? text.slice(0, room + 1) : text);
  if (bytes.length <= room) {
    return bytes;
  }

  let end = codec === utf16le ? room - (room % 2) : room;
  while (codec === utf8 && (bytes[end] & 0xc0) === 0x80) {
    end--;
  }
  return bytes.subarray(0, end);
}
