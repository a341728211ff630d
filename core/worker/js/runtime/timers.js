// setTimeout and its kin, with Node's handles.

import { placeOf } from "./errors.js";
import { lazy, native } from "./native.js";
import { checkFunction } from "./node-errors.js";
import { pending } from "./pending.js";
import { hasLostRace, noteTimer } from "./races.js";
import { isFinishing, reportUncaught } from "./step.js";
import { runTicks } from "./ticks.js";

const MAX_DELAY_MS = 2 ** 31 - 1;

/**
 * @typedef {(...args: any[]) => unknown} Callback
 * @typedef {"setTimeout" | "setInterval" | "setImmediate" | "work" | "own"} Kind
 *   The last two are the built-in modules': the next piece of some work, and anything else.
 */

/** @type {Map<number, {timer: Timeout, fire: () => void}>} */
const active = new Map();
let lastId = 0;

class Timeout {
  #id = ++lastId;
  #isReferenced = true;
  #isCleared = false;
  #dueMs = 0;
  #delayMs;
  #kind;
  #fire;

  /** @type {Error | undefined} Its stack is costly to read, and seldom needed. */
  #site;

  /** @type {string | undefined} Where the tool set it, if the tool did. */
  #place;

  /**
   * @param {Callback} callback
   * @param {unknown[]} args
   * @param {number} delayMs
   * @param {Kind} kind
   */
  constructor(callback, args, delayMs, kind) {
    checkFunction(callback);
    this.#delayMs = delayMs;
    this.#kind = kind;
    this.#fire = () => {
      this.#stop();
      if (kind === "setInterval") {
        this.refresh();
      }

      // An interval that writes would otherwise leave new work to finish, for ever.
      if (kind !== "setInterval" || !isFinishing()) {
        callback.apply(this, args);
      }
    };
    if (kind !== "work" && kind !== "own") {
      this.#site = new Error();
    }
    if (kind === "setTimeout") {
      noteTimer(this);
    }
    this.refresh();
  }

  /** @returns {import("./pending.js").Activity | undefined} */
  get activity() {
    if (this.#kind === "work") {
      return { kind: "work" };
    }
    if (this.#site) {
      [this.#place, this.#site] = [placeOf(this.#site), undefined];
    }
    const dueMs = this.#kind === "setInterval" ? Infinity : this.#dueMs;
    return this.#place === undefined || hasLostRace(this)
      ? undefined
      : { kind: "timer", name: this.#kind + this.#place, dueMs };
  }

  #stop() {
    native.stopTimer(this.#id);
    active.delete(this.#id);
    pending.delete(this);
  }

  refresh() {
    if (!this.#isCleared) {
      native.startTimer(this.#id, this.#delayMs);
      this.#dueMs = native.now() + this.#delayMs;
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

/**
 * Goes on with some work in a later turn of the loop. A run waits for it, also after main().
 * @param {Callback} callback
 */
export const continueSoon = (callback) => new Timeout(callback, [], 0, "work");

/**
 * A timer that is not the tool's, and that is dropped in silence.
 * @param {Callback} callback
 * @param {unknown} [delay]
 */
export const startOwnTimer = (callback, delay) =>
  new Timeout(callback, [], toDelayMs(delay), "own");

export const timerGlobals = {
  /** @type {(callback: Callback, delay?: unknown, ...args: unknown[]) => Timeout} */
  setTimeout: (callback, delay, ...args) =>
    new Timeout(callback, args, toDelayMs(delay), "setTimeout"),

  /** @type {(callback: Callback, delay?: unknown, ...args: unknown[]) => Timeout} */
  setInterval: (callback, delay, ...args) =>
    new Timeout(callback, args, toDelayMs(delay), "setInterval"),

  /** @type {(callback: Callback, ...args: unknown[]) => Timeout} */
  setImmediate: (callback, ...args) => new Timeout(callback, args, 0, "setImmediate"),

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
