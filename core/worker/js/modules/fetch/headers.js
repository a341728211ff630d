import { addPairMethods } from "../pairs.js";
import { showAs } from "../../runtime/properties.js";

export const TOKEN = /^[!#$%&'*+.^_`|~0-9A-Za-z-]+$/;

/** @typedef {Iterable<Iterable<unknown>> | Record<string, unknown>} Init */

/** @param {unknown} name */
function checkName(name) {
  if (!TOKEN.test(`${name}`)) {
    throw new TypeError(`"${name}" is an invalid header name.`);
  }
  return `${name}`.toLowerCase();
}

/**
 * @param {unknown} name
 * @param {unknown} value
 */
function checkValue(name, value) {
  const text = `${value}`.replace(/^[\t\n\r ]+|[\t\n\r ]+$/g, "");
  // The value stays out of the message, since it may be a key.
  if (/[\0\n\r\u0100-\uffff]/.test(text)) {
    throw new TypeError(
      `The value of the header "${name}" has a line break or a character beyond Latin-1.`,
    );
  }
  return text;
}

export class Headers {
  /** @type {Map<string, string[]>} */
  #values = new Map();
  #isFrozen = false;

  /** @param {Init} [init] */
  constructor(init = []) {
    if (typeof init !== "object" || init === null) {
      throw new TypeError("Headers are made from an object, or a list of [name, value] pairs.");
    }
    for (const pair of Symbol.iterator in init ? init : Object.entries(init)) {
      const [name, ...values] = pair;
      if (typeof pair === "string" || values.length !== 1) {
        throw new TypeError("Each header must be a [name, value] pair.");
      }
      this.append(name, values[0]);
    }
  }

  /**
   * A server's headers, which are read-only and are taken as they came.
   * @param {[string, string][]} pairs
   */
  static received(pairs) {
    const headers = new Headers();
    pairs.forEach(([name, value]) => headers.#add(name.toLowerCase(), value));
    headers.#isFrozen = true;
    return headers;
  }

  get #writable() {
    if (this.#isFrozen) {
      throw new TypeError("immutable");
    }
    return this.#values;
  }

  /**
   * @param {string} key
   * @param {string} value
   */
  #add(key, value) {
    this.#writable.set(key, [...(this.#values.get(key) ?? []), value]);
  }

  /**
   * @param {unknown} name
   * @param {unknown} value
   */
  append(name, value) {
    this.#add(checkName(name), checkValue(name, value));
  }

  /**
   * @param {unknown} name
   * @param {unknown} value
   */
  set(name, value) {
    this.#writable.set(checkName(name), [checkValue(name, value)]);
  }

  /** @param {unknown} name */
  delete(name) {
    this.#writable.delete(checkName(name));
  }

  /** @param {unknown} name */
  get(name) {
    const key = checkName(name);
    return this.#values.get(key)?.join(key === "cookie" ? "; " : ", ") ?? null;
  }

  /** @param {unknown} name */
  has(name) {
    return this.#values.has(checkName(name));
  }

  getSetCookie() {
    return [...(this.#values.get("set-cookie") ?? [])];
  }

  /** @returns {Generator<[string, string]>} */
  *entries() {
    for (const name of [...this.#values.keys()].sort()) {
      const values = this.#values.get(name) ?? [];
      for (const value of name === "set-cookie" || values.length < 2
        ? values
        : [`${this.get(name)}`]) {
        yield [name, value];
      }
    }
  }

  [Symbol.iterator]() {
    return this.entries();
  }
}

showAs(Headers.prototype, Object.fromEntries);

addPairMethods(Headers.prototype);
