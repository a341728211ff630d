// What a web class that iterates over [name, value] pairs derives from them.

/** @typedef {Iterable<[string, unknown]>} Pairs */

const methods = {
  /** @this {Pairs} */
  *keys() {
    for (const [name] of this) {
      yield name;
    }
  },

  /** @this {Pairs} */
  *values() {
    for (const [, value] of this) {
      yield value;
    }
  },

  /**
   * @this {Pairs}
   * @param {(value: unknown, name: string, pairs: Pairs) => void} callback
   * @param {unknown} [thisArg]
   */
  forEach(callback, thisArg) {
    for (const [name, value] of this) {
      callback.call(thisArg, value, name, this);
    }
  },
};

/** @param {Pairs} prototype gains keys(), values() and forEach() */
export function addPairMethods(prototype) {
  for (const [name, value] of Object.entries(methods)) {
    Object.defineProperty(prototype, name, { value, writable: true, configurable: true });
  }
}
