// Reads the members of an algorithm's dictionary.

import { viewBytes } from "../../runtime/bytes.js";
import { nodeError } from "../../runtime/node-errors.js";

const HASHES = ["SHA-1", "SHA-256", "SHA-384", "SHA-512"];
const NAMED_CURVES = ["P-256", "P-384", "P-521"];

/** @type {(name: string, message: string) => never} */
export function fail(name, message) {
  throw new DOMException(message, name);
}

/** @type {(params: any, member: string) => any} */
export function required(params, member) {
  if (params?.[member] === undefined) {
    throw nodeError("ERR_MISSING_OPTION", `The algorithm's '${member}' is required.`, TypeError);
  }
  return params[member];
}

/** @type {(value: unknown, name: string) => Uint8Array} */
export function bufferSource(value, name) {
  const bytes = viewBytes(value);
  if (!bytes) {
    const message = `'${name}' is not instance of ArrayBuffer, Buffer, TypedArray, or DataView.`;
    throw nodeError("ERR_INVALID_ARG_TYPE", message, TypeError);
  }
  return bytes;
}

/** @type {(params: any, member: string) => Uint8Array} */
export const bytesMember = (params, member) => bufferSource(required(params, member), member);

/** @type {(params: any, member: string) => number} */
export function integerMember(params, member) {
  const value = Math.trunc(Number(required(params, member)));
  if (!(value >= 0 && value < 2 ** 32)) {
    throw nodeError("ERR_OUT_OF_RANGE", `'${member}' is not an unsigned integer.`, TypeError);
  }
  return value;
}

/**
 * @param {unknown} algorithm a name in any case, or a dictionary with one
 * @param {string[]} names
 */
export function matchName(algorithm, names) {
  const given = String(typeof algorithm === "object" ? required(algorithm, "name") : algorithm);
  return (
    names.find((name) => name.toUpperCase() === given.toUpperCase()) ??
    fail("NotSupportedError", "Unrecognized algorithm name")
  );
}

export const hashName = (/** @type {unknown} */ algorithm) => matchName(algorithm, HASHES);

export const hashMember = (/** @type {unknown} */ params) => hashName(required(params, "hash"));

/** @param {any} params */
export const curveMember = (params) =>
  NAMED_CURVES.find((name) => name === required(params, "namedCurve")) ??
  fail("NotSupportedError", "Unrecognized namedCurve");
