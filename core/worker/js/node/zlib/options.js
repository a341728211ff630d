// Reads options as Node does.

import { viewBytes } from "../../runtime/bytes.js";
import { invalidType, nodeError, outOfRange } from "../../runtime/node-errors.js";

/** @typedef {Record<string, any>} Options */

export const NO_BYTES = new Uint8Array();

/** @type {(value: unknown, name: string, min: number, max: number, fallback: number) => number} */
export function readNumber(value, name, min, max, fallback) {
  if (value === undefined || Number.isNaN(value)) {
    return fallback;
  }
  if (typeof value !== "number") {
    throw invalidType(name, "of type number", value);
  }
  if (!Number.isFinite(value)) {
    throw outOfRange(name, "a finite number", value);
  }
  if (value < min || value > max) {
    throw outOfRange(name, max === Infinity ? `>= ${min}` : `>= ${min} and <= ${max}`, value);
  }
  return Math.trunc(value);
}

/** @type {(options: Options, key: string, min: number, max: number, fallback: number) => number} */
export const readOption = (options, key, min, max, fallback) =>
  readNumber(options[key], `options.${key}`, min, max, fallback);

/** @param {Options} options */
export function readDictionary({ dictionary = NO_BYTES }) {
  const bytes = viewBytes(dictionary);
  if (bytes === undefined) {
    const expected = "an instance of Buffer, TypedArray, DataView, or ArrayBuffer";
    throw invalidType("options.dictionary", expected, dictionary);
  }
  return bytes;
}

/**
 * @param {Options} options
 * @param {"Brotli" | "zstd"} library
 * @param {number} maxKey
 * @returns {[key: number, value: number][]}
 */
export function readParams({ params }, library, maxKey) {
  return Object.entries(params ?? {}).map(([name, value]) => {
    const key = Number(name);
    if (!(key >= 0 && key <= maxKey)) {
      const code = `ERR_${library.toUpperCase()}_INVALID_PARAM`;
      throw nodeError(code, `${name} is not a valid ${library} parameter`, RangeError);
    }
    if (typeof value !== "number" && typeof value !== "boolean") {
      throw invalidType("options.params[key]", "of type number", value);
    }
    return [key, Number(value) | 0];
  });
}
