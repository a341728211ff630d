// Errors with the codes and the wording that Node gives them.

import { lazy } from "./native.js";

/**
 * @param {string} code
 * @param {string} message
 * @param {ErrorConstructor} [Type]
 */
export const nodeError = (code, message, Type = Error) =>
  Object.assign(new Type(message), { code });

/** @param {unknown} value */
const show = (value) => lazy("inspect").inspect(value, { depth: -1, maxStringLength: 25 });

/** @param {unknown} value */
function describeType(value) {
  if (value === null || value === undefined) {
    return String(value);
  }
  if (typeof value === "function") {
    return `function ${value.name}`;
  }
  return typeof value === "object"
    ? `an instance of ${value.constructor?.name ?? "Object"}`
    : `type ${typeof value} (${show(value)})`;
}

/**
 * @param {string} name
 * @param {string} expected such as "of type string"
 * @param {unknown} value
 */
export const invalidType = (name, expected, value) =>
  nodeError(
    "ERR_INVALID_ARG_TYPE",
    `The "${name}" ${name.includes(".") ? "property" : "argument"} must be ${expected}. Received ${describeType(value)}`,
    TypeError,
  );

/**
 * @param {string} name
 * @param {unknown} value
 * @param {string} [problem]
 */
export const invalidValue = (name, value, problem = "is invalid") =>
  nodeError(
    "ERR_INVALID_ARG_VALUE",
    `The argument '${name}' ${problem}. Received ${show(value)}`,
    TypeError,
  );

/**
 * @param {string} name
 * @param {string} range such as ">= 0"
 * @param {unknown} value
 */
export const outOfRange = (name, range, value) =>
  nodeError(
    "ERR_OUT_OF_RANGE",
    `The value of "${name}" is out of range. It must be ${range}. Received ${show(value)}`,
    RangeError,
  );

/** @param {AbortSignal} signal */
export const abortError = (signal) =>
  Object.assign(new Error("The operation was aborted", { cause: signal.reason }), {
    code: "ABORT_ERR",
    name: "AbortError",
  });

/** @type {(value: unknown, name?: string) => void} */
export function checkFunction(value, name = "callback") {
  if (typeof value !== "function") {
    throw invalidType(name, "of type function", value);
  }
}

/** @type {(value: unknown, name: string) => void} */
export function checkString(value, name) {
  if (typeof value !== "string") {
    throw invalidType(name, "of type string", value);
  }
}

/** @type {(value: unknown, name: string, min?: number, max?: number) => number} */
export function checkInteger(value, name, min = 0, max = Number.MAX_SAFE_INTEGER) {
  if (typeof value !== "number") {
    throw invalidType(name, "of type number", value);
  }
  if (!Number.isInteger(value)) {
    throw outOfRange(name, "an integer", value);
  }
  if (value < min || value > max) {
    throw outOfRange(name, `>= ${min} && <= ${max}`, value);
  }
  return value;
}
