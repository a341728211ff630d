// Buffer's encodings. The package's own build a string or an array a byte at a time.

import { fromCodeUnits, toCodeUnits } from "../../runtime/bytes.js";
import { lazy, native } from "../../runtime/native.js";
import { nodeError } from "../../runtime/node-errors.js";

/** @typedef {{encode: (text: string) => Uint8Array, decode: (bytes: Uint8Array) => string}} Codec */

const HEX_DIGITS = toCodeUnits("0123456789abcdef", new Uint8Array(16));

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

/** @param {number} code of a hexadecimal digit */
const digitValue = (code) => (code & 15) + (code > 64 ? 9 : 0);

/** @type {Codec} */
const hex = {
  encode(text) {
    const bytes = new Uint8Array(text.search(/[^\da-fA-F]|$/) >> 1);
    for (let i = 0; i < bytes.length; i++) {
      bytes[i] = digitValue(text.charCodeAt(2 * i)) * 16 + digitValue(text.charCodeAt(2 * i + 1));
    }
    return bytes;
  },
  decode(bytes) {
    const digits = new Uint8Array(bytes.length * 2);
    for (let i = 0; i < bytes.length; i++) {
      digits[2 * i] = HEX_DIGITS[bytes[i] >> 4];
      digits[2 * i + 1] = HEX_DIGITS[bytes[i] & 15];
    }
    return fromCodeUnits(digits);
  },
};

/** @type {Codec} */
const latin1 = {
  encode: (text) => toCodeUnits(text, new Uint8Array(text.length)),
  decode: fromCodeUnits,
};

/** Up to here, a loop is quicker than a call into C. */
const SHORT_TEXT_UNITS = 96;

/** @param {string} text */
function encodeShortAscii(text) {
  const bytes = new Uint8Array(text.length);
  let bits = 0;
  for (let i = 0; i < text.length; i++) {
    const unit = text.charCodeAt(i);
    bytes[i] = unit;
    bits |= unit;
  }
  return bits < 0x80 ? bytes : undefined;
}

/** @type {Codec} */
const utf8 = {
  encode: (text) =>
    (text.length <= SHORT_TEXT_UNITS && encodeShortAscii(text)) || native.encodeUtf8(text),
  decode: (bytes) =>
    native.decodeUtf8(bytes) ??
    new (lazy("encoding").TextDecoder)("utf-8", { ignoreBOM: true }).decode(bytes),
};

/** @type {Codec} */
const utf16le = {
  encode: (text) => new Uint8Array(toCodeUnits(text, new Uint16Array(text.length)).buffer),
  decode: (bytes) =>
    fromCodeUnits(new Uint16Array(new Uint8Array(bytes).buffer, 0, bytes.length >> 1)),
};

/** @type {Map<string, Codec>} */
export const CODECS = new Map(
  Object.entries({
    ...{ hex, latin1, utf8, utf16le, binary: latin1, ucs2: utf16le },
    ...{ "utf-8": utf8, "utf-16le": utf16le, "ucs-2": utf16le },
    ascii: {
      encode: latin1.encode,
      decode: (/** @type {Uint8Array} */ bytes) => fromCodeUnits(bytes.map((byte) => byte & 0x7f)),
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
