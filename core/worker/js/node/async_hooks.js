// node:async_hooks. The engine does not say which code an await or a callback continues. So a
// store is known inside run() and in what was bound there, and asking for it elsewhere fails.

import { checkFunction, checkString, nodeError } from "../runtime/node-errors.js";
import { defaultOf } from "../runtime/properties.js";
import { nextTick } from "../runtime/ticks.js";
import * as exported from "./async_hooks.js";

/**
 * @typedef {(...args: any[]) => any} Callback
 * @typedef {object} Context
 * @property {Map<AsyncLocalStorage, unknown>} stores those that are known
 * @property {number} time when it was captured, by `clock`
 * @property {AsyncResource} [resource]
 */

/** @type {Context} */
let current = { stores: new Map(), time: Infinity };
let clock = 0;
let lastId = 1;

/** @returns {Context} */
const capture = () => ({ ...current, time: Math.min(current.time, clock) });

/** @type {(context: Context, callback: Callback, receiver: unknown, args: unknown[]) => any} */
function runIn(context, callback, receiver, args) {
  const outer = current;
  current = context;
  try {
    return Reflect.apply(callback, receiver, args);
  } finally {
    current = outer;
  }
}

/** @param {string} what */
const cannotFollow = (what) =>
  nodeError(
    "ERR_METHOD_NOT_IMPLEMENTED",
    `${what}: the engine cannot follow a value across await or into a callback. ` +
      "Pass it as an argument, or wrap the callback in AsyncLocalStorage.bind().",
  );

export class AsyncLocalStorage {
  #defaultValue;
  #name;
  #isEnabled = false;
  #hasRun = false;

  /** From this time on, any code may be the continuation of a run(). */
  #lostAt = Infinity;

  /** @param {{defaultValue?: unknown, name?: string}} [options] */
  constructor({ defaultValue, name = "" } = {}) {
    this.#defaultValue = defaultValue;
    this.#name = String(name);
  }

  get name() {
    return this.#name;
  }

  /** @param {Callback} callback */
  static bind(callback) {
    return AsyncResource.bind(callback);
  }

  static snapshot() {
    return AsyncResource.bind((callback, ...args) => callback(...args));
  }

  /** @type {(store: unknown, callback: Callback, ...args: unknown[]) => any} */
  run(store, callback, ...args) {
    if (!this.#hasRun) {
      // These come before any tick or promise job that the callback leaves.
      const lose = () => void (this.#lostAt = Math.min(this.#lostAt, ++clock));
      nextTick(lose);
      Promise.resolve().then(lose);
    }
    this.#hasRun = this.#isEnabled = true;
    const stores = new Map(current.stores).set(this, store);
    return runIn({ ...current, stores }, callback, null, args);
  }

  /** @type {(callback: Callback, ...args: unknown[]) => any} */
  exit(callback, ...args) {
    return this.run(undefined, callback, ...args);
  }

  getStore() {
    if (this.#isEnabled && current.stores.has(this)) {
      return current.stores.get(this);
    }
    if (this.#isEnabled && this.#lostAt !== Infinity && this.#lostAt <= current.time) {
      throw cannotFollow("AsyncLocalStorage does not know its store here");
    }
    return this.#defaultValue;
  }

  enterWith() {
    throw cannotFollow("AsyncLocalStorage has no enterWith()");
  }

  disable() {
    this.#isEnabled = false;
  }
}

export class AsyncResource {
  #id = ++lastId;
  #triggerId;

  /** @type {Context} */
  #context = { ...capture(), resource: this };

  /**
   * @param {string} type
   * @param {number | {triggerAsyncId?: number}} [options]
   */
  constructor(type, options) {
    checkString(type, "type");
    const given = typeof options === "number" ? options : options?.triggerAsyncId;
    this.#triggerId = given ?? executionAsyncId();
  }

  /** @type {(callback: Callback, type?: string, receiver?: unknown) => Callback} */
  static bind(callback, type, receiver) {
    return new AsyncResource(type ?? "bound-anonymous-fn").bind(callback, receiver);
  }

  /** @type {(callback: Callback, receiver?: unknown) => Callback} */
  bind(callback, receiver) {
    checkFunction(callback, "fn");
    const context = this.#context;

    /** @type {(this: unknown, ...args: unknown[]) => unknown} */
    function bound(...args) {
      return runIn(context, callback, receiver === undefined ? this : receiver, args);
    }
    return Object.defineProperty(bound, "length", { value: callback.length });
  }

  /** @type {(callback: Callback, receiver?: unknown, ...args: unknown[]) => any} */
  runInAsyncScope(callback, receiver, ...args) {
    return runIn(this.#context, callback, receiver, args);
  }

  /** @returns {number} */
  asyncId() {
    return this.#id;
  }

  /** @returns {number} */
  triggerAsyncId() {
    return this.#triggerId;
  }

  emitDestroy() {
    return this;
  }
}

const TOP_RESOURCE = {};

export const asyncWrapProviders = Object.freeze({ __proto__: null, NONE: 0 });
export const executionAsyncId = () => current.resource?.asyncId() ?? 0;
export const executionAsyncResource = () => current.resource ?? TOP_RESOURCE;
export const triggerAsyncId = () => current.resource?.triggerAsyncId() ?? 0;

/** A hook that was enabled and never called would make its package lose track in silence. */
export const createHook = () => ({
  enable() {
    throw cannotFollow("An async hook cannot be enabled");
  },
  disable() {
    return this;
  },
});

export default defaultOf(exported);
