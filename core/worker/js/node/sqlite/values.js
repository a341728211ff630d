// Checks of arguments, and values on their way to and from SQLite.

import { nodeError } from "../../runtime/node-errors.js";

/** @type {(name: string, expected: string) => Error} */
export const mustBe = (name, expected) =>
  nodeError("ERR_INVALID_ARG_TYPE", `The "${name}" argument must be ${expected}.`, TypeError);

/** @typedef {"boolean" | "function" | "integer" | "object" | "string"} Type */

/** @type {<T>(value: T, name: string, type: Type) => T} */
export function check(value, name, type) {
  const fits =
    type === "integer" ? value === (Number(value) | 0) : typeof value === type && value !== null;
  if (!fits) {
    throw mustBe(name, `${type === "integer" || type === "object" ? "an" : "a"} ${type}`);
  }
  return value;
}

/**
 * @template {Record<string, unknown>} Defaults
 * @param {any} options
 * @param {Defaults} defaults each also gives its option's type
 * @returns {Defaults}
 */
export function readOptions(options = {}, defaults) {
  check(options, "options", "object");
  const entries = Object.entries(defaults).map(([name, fallback]) => {
    const type = /** @type {Type} */ (typeof fallback === "number" ? "integer" : typeof fallback);
    const value = options[name];
    return [name, value === undefined ? fallback : check(value, `options.${name}`, type)];
  });
  return Object.fromEntries(entries);
}

/** @type {(path: any, name: string) => string} */
export function toLocation(path, name) {
  const isUrl = typeof path?.href === "string";
  if (isUrl && !path.href.startsWith("file:")) {
    throw nodeError("ERR_INVALID_URL_SCHEME", "The URL must be of scheme file:", TypeError);
  }

  const text =
    path instanceof Uint8Array ? new TextDecoder().decode(path) : isUrl ? path.href : path;
  if (typeof text !== "string" || text.includes("\0")) {
    throw mustBe(name, "a string, Uint8Array, or URL without null bytes");
  }
  return text;
}

/** @param {unknown} value */
export const isStorable = (value) =>
  typeof value === "number" ||
  typeof value === "string" ||
  typeof value === "bigint" ||
  value === null ||
  ArrayBuffer.isView(value);

/** @param {unknown} value */
export const overflows = (value) => typeof value === "bigint" && BigInt.asIntN(64, value) !== value;

/**
 * @param {import("./native.js").Value} value
 * @param {boolean} wantsBigInts
 */
export function fromSqlite(value, wantsBigInts) {
  if (typeof value !== "bigint" || wantsBigInts) {
    return value ?? null;
  }
  if (!Number.isSafeInteger(Number(value))) {
    const message = `Value is too large to be represented as a JavaScript number: ${value}`;
    throw nodeError("ERR_OUT_OF_RANGE", message, RangeError);
  }
  return Number(value);
}

/** What only the module itself can give to a constructor. */
export const INTERNAL = Symbol();

/** @param {unknown} key */
export function checkInternal(key) {
  if (key !== INTERNAL) {
    throw nodeError("ERR_ILLEGAL_CONSTRUCTOR", "Illegal constructor");
  }
}
