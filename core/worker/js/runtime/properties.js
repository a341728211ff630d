// Properties as the engine's own are: writable, but not enumerable.

import { native } from "./native.js";

/**
 * @template T
 * @param {object} owner
 * @param {PropertyKey} name
 * @param {T} value
 */
export function define(owner, name, value) {
  Reflect.defineProperty(owner, name, { value, writable: true, configurable: true });
  return value;
}

/**
 * Defines those of the properties that the owner lacks, as accessors.
 * @param {object} owner
 * @param {string} names separated by spaces
 * @param {(name: string, receiver: object) => unknown} get
 */
export function defineAccessors(owner, names, get) {
  native.defineAccessors(owner, names, (name, receiver = owner, ...values) =>
    values.length === 0
      ? get(name, receiver)
      : Reflect.defineProperty(receiver, name, {
          ...{ value: values[0], writable: true, configurable: true },
          enumerable: receiver !== owner,
        }),
  );
}

/**
 * @param {object} owner
 * @param {string} names separated by spaces
 * @param {(name: string) => unknown} load gives undefined while the value's own module is loading
 */
export function defineLazily(owner, names, load) {
  defineAccessors(owner, names, (name) => {
    const value = load(name);
    return value && define(owner, name, value);
  });
}

/**
 * Bundling numbers a class whose name is taken, as Buffer2.
 * @param {Record<string, unknown>} classes
 */
export function restoreNames(classes) {
  for (const [name, value] of Object.entries(classes)) {
    Reflect.defineProperty(Object(value), "name", { value: name });
  }
}

/**
 * The default export of a Node module: an object with its named ones.
 * @template {object} Exports
 * @param {Exports} exports
 * @returns {Record<string, any>}
 */
export function defaultOf(exports) {
  const names = Reflect.ownKeys(exports).filter(
    (name) => typeof name === "string" && name !== "default",
  );
  return Object.fromEntries(names.map((name) => [name, Reflect.get(exports, name)]));
}

/**
 * Says what the console shows of a class's objects, after the class's name.
 * @param {object} prototype
 * @param {(value: any) => object | string} summarize
 */
export function showAs(prototype, summarize) {
  /** @type {(this: object, depth: number, options: object, inspect: Function) => string} */
  function show(depth, options, inspect) {
    const { name } = this.constructor;
    if (depth < 0) {
      return `[${name}]`;
    }
    const summary = summarize(this);
    return `${name} ${typeof summary === "string" ? summary : inspect(summary, { ...options, depth })}`;
  }
  define(prototype, Symbol.for("nodejs.util.inspect.custom"), show);
}
