// Deep equality by Node 24's rules. Those of the assert package are Node 12's,
// by which any two URLs are equal.

import * as types from "../node/util-types.js";
import { viewBytes } from "../runtime/bytes.js";

const { propertyIsEnumerable, toString } = Object.prototype;

/** @param {unknown} value */
const isObject = (value) => typeof value === "object" && value !== null;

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
    this.#open.set(a, [...partners, b]);
    const result = this.#sameKind(a, b) && this.#sameContent(a, b) && this.#sameProperties(a, b);
    this.#open.set(a, partners);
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
    const bytes = viewBytes(a);
    if (bytes) {
      const other = /** @type {Uint8Array} */ (viewBytes(b));
      return bytes.length === other.length && bytes.every((byte, i) => byte === other[i]);
    }
    if (types.isMap(a) || types.isSet(a)) {
      return a.size === b.size && this.#sameMembers(a, b);
    }
    if (types.isDate(a) || types.isBoxedPrimitive(a)) {
      return Object.is(a.valueOf(), b.valueOf());
    }
    if (a instanceof Error) {
      return sameIn("name", "message", "cause", "errors");
    }
    if (types.isRegExp(a)) {
      return sameIn("source", "flags", "lastIndex");
    }
    if (a[Symbol.toStringTag] === "URL" || a[Symbol.toStringTag] === "URLSearchParams") {
      return `${a}` === `${b}`;
    }
    const isOpaque = types.isWeakMap(a) || types.isWeakSet(a) || types.isPromise(a);
    return Array.isArray(a) ? sameIn("length") : !isOpaque;
  }

  /** Order does not count. @type {(a: Map<unknown, unknown>, b: Map<unknown, unknown>) => boolean} */
  #sameMembers(a, b) {
    /** @type {(entry: [unknown, unknown]) => boolean} */
    const differs = ([key]) =>
      !(a.has(key) && b.has(key) && this.equal(a.get?.(key), b.get?.(key)));
    const candidates = new Set([...b.entries()].filter(differs));
    return [...a.entries()].filter(differs).every((entry) => {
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
      ...(types.isTypedArray(value) ? [] : Object.keys(value)),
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
