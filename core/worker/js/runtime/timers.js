// setTimeout and its kin, with Node's handles.

import { lazy, native } from "./native.js";
import { checkFunction } from "./node-errors.js";
import { pending } from "./pending.js";
import { reportUncaught } from "./step.js";
import { runTicks } from "./ticks.js";

const MAX_DELAY_MS = 2 ** 31 - 1;

/** @typedef {(...args: any[]) => unknown} Callback */

/** @type {Map<number, {timer: Timeout, fire: () => void}>} */
const active = new Map();
let lastId = 0;

class Timeout {
  #id = ++lastId;
  #isReferenced = true;
  #isCleared = false;
  #delayMs;
  #fire;

  /**
   * @param {Callback} callback
   * @param {unknown[]} args
   * @param {number} delayMs
   * @param {boolean} repeats
   */
  constructor(callback, args, delayMs, repeats) {
    checkFunction(callback);
    this.#delayMs = delayMs;
    this.#fire = () => {
      this.#stop();
      if (repeats) {
        this.refresh();
      }
      callback.apply(this, args);
    };
    this.refresh();
  }

  #stop() {
    native.stopTimer(this.#id);
    active.delete(this.#id);
    pending.delete(this);
  }

  refresh() {
    if (!this.#isCleared) {
      native.startTimer(this.#id, this.#delayMs);
      active.set(this.#id, { timer: this, fire: this.#fire });
    }
    return this.#isReferenced ? this.ref() : this;
  }

  ref() {
    this.#isReferenced = true;
    if (active.has(this.#id)) {
      pending.add(this);
    }
    return this;
  }

  unref() {
    this.#isReferenced = false;
    pending.delete(this);
    return this;
  }

  hasRef() {
    return this.#isReferenced;
  }

  close() {
    this.#isCleared = true;
    this.#stop();
    return this;
  }

  [Symbol.toPrimitive]() {
    return this.#id;
  }
}

/** @param {number} id */
export function onTimer(id) {
  try {
    active.get(id)?.fire();
  } catch (error) {
    reportUncaught(error);
  }
  runTicks();
}

/** @param {unknown} delay */
function toDelayMs(delay) {
  const ms = Number(delay);
  return ms >= 1 && ms <= MAX_DELAY_MS ? Math.trunc(ms) : 1;
}

/** @param {unknown} handle a Timeout, or the number that it converts to */
function clear(handle) {
  (handle instanceof Timeout ? handle : active.get(Number(handle))?.timer)?.close();
}

export const timerGlobals = {
  /** @type {(callback: Callback, delay?: unknown, ...args: unknown[]) => Timeout} */
  setTimeout: (callback, delay, ...args) => new Timeout(callback, args, toDelayMs(delay), false),

  /** @type {(callback: Callback, delay?: unknown, ...args: unknown[]) => Timeout} */
  setInterval: (callback, delay, ...args) => new Timeout(callback, args, toDelayMs(delay), true),

  /** @type {(callback: Callback, ...args: unknown[]) => Timeout} */
  setImmediate: (callback, ...args) => new Timeout(callback, args, 0, false),

  clearTimeout: clear,
  clearInterval: clear,
  clearImmediate: clear,

  /** @param {Callback} callback */
  queueMicrotask(callback) {
    checkFunction(callback);
    Promise.resolve()
      .then(() => void callback())
      .catch((error) => reportUncaught(error));
  },
};

for (const name of /** @type {const} */ (["setTimeout", "setImmediate"])) {
  Object.defineProperty(timerGlobals[name], Symbol.for("nodejs.util.promisify.custom"), {
    get: () => lazy("node-timers-promises")[name],
  });
}
