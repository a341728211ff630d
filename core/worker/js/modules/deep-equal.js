// Deep equality by Node 24's rules. Those of the assert package are Node 12's,
// by which any two URLs are equal.

import * as types from "../node/util-types.js";
import { compareBytes, viewBytes } from "../runtime/bytes.js";
import { lazy } from "../runtime/native.js";

const MAX_LISTED_ITEMS = 100_000;
const OUTLINE_DEPTH = 6;

/** So many members of a Set or Map are quicker to compare than to outline. */
const FEW_MEMBERS = 4;

const { propertyIsEnumerable, toString } = Object.prototype;

/** @param {unknown} value */
const isObject = (value) => typeof value === "object" && value !== null;

/**
 * What `==` makes of a primitive.
 * @param {unknown} value
 */
function loosen(value) {
  if (typeof value === "symbol" || typeof value === "function" || (value ?? null) === null) {
    return value ?? null;
  }
  return Number.isNaN(Number(value)) ? value : Number(value);
}

/** Numbers for values, the same for equal ones. They spare comparing each with all the others. */
class Outlines {
  /** @type {Map<unknown, number>} */
  #numbers = new Map();

  /** @type {Map<object, number>[]} For each depth, the objects that have been outlined to it. */
  #known = [];

  /** @param {boolean} isStrict */
  constructor(isStrict) {
    this.isStrict = isStrict;
  }

  /** @param {unknown} primitive */
  #number(primitive) {
    const number = this.#numbers.get(primitive) ?? this.#numbers.size;
    this.#numbers.set(primitive, number);
    return number;
  }

  /** @type {(value: any, depth?: number) => number} */
  of(value, depth = OUTLINE_DEPTH) {
    if (!isObject(value)) {
      return this.#number(this.isStrict ? value : loosen(value));
    }
    if (depth === 0) {
      return -1;
    }
    const known = (this.#known[depth] ??= new Map());
    if (!known.has(value)) {
      try {
        known.set(value, this.#number(this.#parts(value, depth - 1).join()));
      } catch {
        // A getter may throw that the comparison never comes to.
        known.set(value, -1);
      }
    }
    return /** @type {number} */ (known.get(value));
  }

  /** @type {(value: any, depth: number) => unknown[]} */
  #parts(value, depth) {
    const numbers = types.isTypedArray(value) ? value : viewBytes(value);
    if (numbers) {
      return Array.prototype.slice.call(numbers, 0, 64);
    }
    if (value instanceof Date) {
      return [value.valueOf()];
    }
    if (value instanceof Map || value instanceof Set) {
      return [...value.entries()].map((entry) => this.ofEntry(entry, depth)).sort();
    }
    return Object.keys(value)
      .sort()
      .map((key) => `${key}:${this.of(value[key], depth)}`);
  }

  /** @type {(entry: [unknown, unknown], depth?: number) => string} */
  ofEntry([key, value], depth) {
    return `${this.of(key, depth)} ${this.of(value, depth)}`;
  }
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
  #outlines;

  /** @param {boolean} isStrict */
  constructor(isStrict) {
    this.isStrict = isStrict;
    this.#outlines = new Outlines(isStrict);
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

    const others = [...b.entries()].filter(differs);
    /** @type {(entry: [unknown, unknown]) => string} */
    const groupOf = (entry) => (others.length > FEW_MEMBERS ? this.#outlines.ofEntry(entry) : "");
    /** @type {Map<string, Set<[unknown, unknown]>>} */
    const groups = new Map();
    for (const entry of others) {
      const group = groupOf(entry);
      groups.set(group, (groups.get(group) ?? new Set()).add(entry));
    }

    return [...a.entries()].filter(differs).every((entry) => {
      /** @param {Set<[unknown, unknown]>} candidates */
      const takeFrom = (candidates) => {
        for (const other of candidates) {
          if (this.equal(entry[0], other[0]) && (!a.get || this.equal(entry[1], other[1]))) {
            return candidates.delete(other);
          }
        }
        return false;
      };

      const likely = groups.get(groupOf(entry)) ?? new Set();
      // A loose outline can mislead, as for a function, which equals its source.
      return (
        takeFrom(likely) ||
        (!this.isStrict && [...groups.values()].some((each) => each !== likely && takeFrom(each)))
      );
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
