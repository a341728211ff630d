// node:domain, for what is put in a domain by name. The engine cannot follow one into a callback
// that was not bound, so an error there is uncaught, and fails the run.

import { process } from "../modules/process.js";
import { EventEmitter } from "./events.js";

/** @typedef {(...args: any[]) => any} Callback */

/** @type {Domain[]} */
export const _stack = [];

/** @type {Domain | null | undefined} */
export let active = null;

function updateActive() {
  active = Object(process).domain = _stack.at(-1);
}

export class Domain extends EventEmitter {
  /** @type {any[]} */
  members = [];

  /** @type {Map<object, Callback>} */
  #listeners = new Map();

  enter() {
    _stack.push(this);
    updateActive();
  }

  exit() {
    if (_stack.includes(this)) {
      _stack.length = _stack.lastIndexOf(this);
      updateActive();
    }
  }

  /** @type {(error: unknown, details: object) => void} */
  #report(error, details) {
    if (error instanceof Object) {
      Object.defineProperty(error, "domain", { value: this, configurable: true, writable: true });
      Object.assign(error, details);
    }
    this.emit("error", error);
  }

  /** @param {any} emitter */
  add(emitter) {
    emitter.domain?.remove(emitter);

    /** @param {unknown} error */
    const listener = (error) => {
      if (emitter.listenerCount("error") === 1) {
        this.#report(error, { domainEmitter: emitter, domainThrown: false });
      }
    };
    emitter.on?.("error", listener);
    Object.defineProperty(emitter, "domain", { value: this, configurable: true, writable: true });
    this.#listeners.set(emitter, listener);
    this.members.push(emitter);
  }

  /** @param {any} emitter */
  remove(emitter) {
    if (this.#listeners.has(emitter)) {
      emitter.off?.("error", this.#listeners.get(emitter));
      emitter.domain = null;
      this.#listeners.delete(emitter);
      this.members.splice(this.members.indexOf(emitter), 1);
    }
  }

  /** @type {(callback: Callback, receiver: unknown, args: unknown[]) => unknown} */
  #call(callback, receiver, args) {
    this.enter();
    try {
      return Reflect.apply(callback, receiver, args);
    } catch (error) {
      this.#report(error, { domainThrown: true });
    } finally {
      this.exit();
    }
  }

  /** @type {(callback: Callback, ...args: unknown[]) => unknown} */
  run(callback, ...args) {
    return this.#call(callback, this, args);
  }

  /** @type {(callback: Callback) => Callback} */
  bind(callback) {
    const domain = this;
    return /** @this {unknown} */ function (...args) {
      return domain.#call(callback, this, args);
    };
  }

  /** @type {(callback: Callback) => Callback} */
  intercept(callback) {
    const domain = this;
    return /** @this {unknown} */ function (error, ...args) {
      return error instanceof Error
        ? domain.#report(error, { domainBound: callback, domainThrown: false })
        : domain.#call(callback, this, args);
    };
  }
}

export const create = () => new Domain();
export { create as createDomain };

export default {
  ...{ _stack, Domain, create, createDomain: create },
  get active() {
    return active;
  },
};
