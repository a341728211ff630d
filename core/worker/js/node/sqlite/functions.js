// A tool's own SQL functions, and its authorizer.

import { Stage, register } from "../../modules/sqlite-callbacks.js";
import { attempt, sqlite, sqliteError } from "./native.js";
import { check, fromSqlite, isStorable, mustBe, overflows, readOptions } from "./values.js";

/**
 * @typedef {import("./connection.js").Connection} Connection
 * @typedef {(...args: any[]) => any} Callback
 */

const DETERMINISTIC = 0x800;
const DIRECT_ONLY = 0x80000;

/** @param {unknown} options */
function readFunctionOptions(options) {
  const { deterministic, directOnly, useBigIntArguments, varargs } = readOptions(options, {
    useBigIntArguments: false,
    varargs: false,
    deterministic: false,
    directOnly: false,
  });
  return {
    flags: (deterministic ? DETERMINISTIC : 0) | (directOnly ? DIRECT_ONLY : 0),
    toArguments: (/** @type {any[]} */ values) =>
      values.map((value) => fromSqlite(value, useBigIntArguments)),
    varargs,
  };
}

/** @param {unknown} value */
function toResult(value) {
  if (value instanceof Promise) {
    throw sqliteError("Asynchronous user-defined functions are not supported");
  }
  if (value !== undefined && !isStorable(value)) {
    throw sqliteError("Returned JavaScript value cannot be converted to a SQLite value");
  }
  if (overflows(value)) {
    throw sqliteError("BigInt value is too large for SQLite");
  }
  return value;
}

/** @type {(connection: Connection, name: string, options: unknown, func: Callback) => void} */
export function defineFunction(connection, name, options, func) {
  check(name, "name", "string");
  const { flags, toArguments, varargs } = readFunctionOptions(options);
  const length = check(func, "function", "function").length;
  const id = register(connection, (_stage, _group, ...values) =>
    toResult(func(...toArguments(values))),
  );
  attempt(sqlite.sqliteFunction, connection.handle, name, varargs ? -1 : length, flags, id);
}

/** @type {(connection: Connection, name: string, options: any) => void} */
export function defineAggregate(connection, name, options) {
  check(name, "name", "string");
  const { flags, toArguments, varargs } = readFunctionOptions(options);
  const { start, step, inverse, result } = options ?? {};
  if (start === undefined) {
    throw mustBe("options.start", "a function or a primitive value");
  }
  check(step, "options.step", "function");
  if (inverse !== undefined) {
    check(inverse, "options.inverse", "function");
  }

  /** @type {Map<number, unknown>} */
  const totals = new Map();
  const id = register(connection, (stage, group, ...values) => {
    if (!totals.has(group)) {
      totals.set(group, typeof start === "function" ? start() : start);
    }

    const total = totals.get(group);
    if (stage === Stage.STEP || stage === Stage.INVERSE) {
      totals.set(group, (stage === Stage.STEP ? step : inverse)(total, ...toArguments(values)));
      return undefined;
    }
    if (stage === Stage.FINAL) {
      totals.delete(group);
    }
    return toResult(typeof result === "function" ? result(total) : total);
  });

  const length = varargs ? -1 : Math.max(step.length - 1, (inverse?.length ?? 0) - 1, 0);
  attempt(sqlite.sqliteAggregate, connection.handle, name, length, flags, id, inverse ? 1 : 0);
}

/** @type {(connection: Connection, authorizer: Callback | null) => void} */
export function setAuthorizer(connection, authorizer) {
  if (authorizer !== null && typeof authorizer !== "function") {
    throw mustBe("callback", "a function or null");
  }

  /** @param {...unknown} args */
  function ask(...args) {
    const verdict = authorizer?.(...args.map((arg) => arg ?? null));
    if (!Number.isInteger(verdict)) {
      throw new TypeError("Authorizer callback must return an integer authorization code");
    }
    if (verdict < 0 || verdict > 2) {
      throw new RangeError("Authorizer callback returned a invalid authorization code");
    }
    return verdict;
  }
  attempt(sqlite.sqliteAuthorize, connection.handle, authorizer ? register(connection, ask) : 0);
}
