// Deep equality by Node 24's rules. Those of the assert package are Node 12's,
// by which any two URLs are equal.

import * as types from "../node/util-types.js";
import { compareBytes, viewBytes } from "../runtime/bytes.js";
import { lazy } from "../runtime/native.js";

const MAX_LISTED_ITEMS = 100_000;

const { propertyIsEnumerable, toString } = Object.prototype;

/** @param {unknown} value */
const isObject = (value) => typeof value === "object" && value !== null;

/**
 * A text that strictly equal values share, made of the primitives at their top level.
 * @param {any} value
 */
function outline(value) {
  if (!isObject(value)) {
    return typeof value === "function" ? "" : String(value);
  }
  if (types.isDate(value)) {
    return `${value.valueOf()}`;
  }
  const items = ArrayBuffer.isView(value)
    ? [viewBytes(value)?.subarray(0, 64).join()]
    : Object.keys(value)
        .sort()
        .map((key) => Reflect.get(value, key));
  return items.map((item) => (Object(item) === item ? "" : String(item))).join();
}

/**
 * The engine lists a typed array's named properties only after all its indices.
 * @param {Uint8Array} array
 */
const namesOf = (array) =>
  array.length > MAX_LISTED_ITEMS ? [] : Object.keys(array).slice(array.length);

class Comparison {
  /** @type {Map<object, object[]>} The pairs that are being compared. */
  #open = new Map();

  /** @param {boolean} isStrict */
  constructor(isStrict) {
    this.isStrict = isStrict;
  }

  /** @type {(a: any, b: any) => boolean} */
  equal(a, b) {
    if (!isObject(a) || !isObject(b)) {
      // eslint-disable-next-line eqeqeq -- this is the loose comparison
      return Object.is(a, b) || (!this.isStrict && !isObject(a) && !isObject(b) && a == b);
    }

    const partners = this.#open.get(a) ?? [];
    if (a === b || partners.includes(b)) {
      return true;
    }
    partners.push(b);
    this.#open.set(a, partners);
    const result = this.#sameKind(a, b) && this.#sameContent(a, b) && this.#sameProperties(a, b);
    partners.pop();
    if (partners.length === 0) {
      this.#open.delete(a);
    }
    return result;
  }

  /** @type {(a: object, b: object) => boolean} */
  #sameKind(a, b) {
    return (
      toString.call(a) === toString.call(b) &&
      (!this.isStrict || Object.getPrototypeOf(a) === Object.getPrototypeOf(b))
    );
  }

  /** What an object holds besides its enumerable properties. @type {(a: any, b: any) => boolean} */
  #sameContent(a, b) {
    /** @param {...string} names */
    const sameIn = (...names) => names.every((name) => this.equal(a[name], b[name]));
    if (Array.isArray(a)) {
      return a.length === b.length;
    }
    if (!this.isStrict && (a instanceof Float32Array || a instanceof Float64Array)) {
      return a.length === b.length && a.every((number, i) => number === b[i]);
    }
    const bytes = viewBytes(a);
    if (bytes) {
      const other = /** @type {Uint8Array} */ (viewBytes(b));
      return bytes.length === other.length && compareBytes(bytes, other) === 0;
    }
    if (types.isMap(a) || types.isSet(a)) {
      return a.size === b.size && this.#sameMembers(a, b);
    }
    if (types.isDate(a) || types.isBoxedPrimitive(a)) {
      return Object.is(a.valueOf(), b.valueOf());
    }
    if (a instanceof Error) {
      return "cause" in a === "cause" in b && sameIn("name", "message", "cause", "errors");
    }
    if (types.isRegExp(a)) {
      return sameIn("source", "flags", "lastIndex");
    }
    switch (a[Symbol.toStringTag]) {
      case "URL":
      case "URLSearchParams":
        return `${a}` === `${b}`;
      case "Blob":
      case "File":
        return sameIn("size", "type", "name", "lastModified");
      case "KeyObject":
        return a.equals(b);
      case "CryptoKey": {
        const { KeyObject } = lazy("node-crypto");
        const sameKey = this.equal(KeyObject.from(a), KeyObject.from(b));
        return sameKey && sameIn("algorithm", "extractable", "usages");
      }
      default:
        return !(types.isWeakMap(a) || types.isWeakSet(a) || types.isPromise(a));
    }
  }

  /** Order does not count. @type {(a: Map<unknown, unknown>, b: Map<unknown, unknown>) => boolean} */
  #sameMembers(a, b) {
    /** @type {(entry: [unknown, unknown]) => boolean} */
    const differs = ([key]) =>
      !(a.has(key) && b.has(key) && this.equal(a.get?.(key), b.get?.(key)));

    // Sorting the members into groups spares comparing each with all the others.
    /** @param {[unknown, unknown]} entry */
    const groupOf = ([key]) => (this.isStrict ? outline(key) : "");
    /** @type {Map<string, Set<[unknown, unknown]>>} */
    const groups = new Map();
    for (const entry of [...b.entries()].filter(differs)) {
      const group = groupOf(entry);
      groups.set(group, (groups.get(group) ?? new Set()).add(entry));
    }

    return [...a.entries()].filter(differs).every((entry) => {
      const candidates = groups.get(groupOf(entry)) ?? new Set();
      for (const candidate of candidates) {
        if (this.equal(entry[0], candidate[0]) && (!a.get || this.equal(entry[1], candidate[1]))) {
          return candidates.delete(candidate);
        }
      }
      return false;
    });
  }

  /** @type {(a: any, b: any) => boolean} */
  #sameProperties(a, b) {
    /** @param {object} value */
    const keysOf = (value) => [
      ...(types.isTypedArray(value) ? namesOf(Object(value)) : Object.keys(value)),
      ...(this.isStrict ? Object.getOwnPropertySymbols(value) : []).filter(
        propertyIsEnumerable,
        value,
      ),
    ];
    const keys = keysOf(a);
    return (
      keys.length === keysOf(b).length &&
      keys.every((key) => propertyIsEnumerable.call(b, key) && this.equal(a[key], b[key]))
    );
  }
}

/** @type {(a: unknown, b: unknown) => boolean} */
export const isDeepEqual = (a, b) => new Comparison(false).equal(a, b);

/** @type {(a: unknown, b: unknown) => boolean} */
export const isDeepStrictEqual = (a, b) => new Comparison(true).equal(a, b);
