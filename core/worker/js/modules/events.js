// EventTarget, and the abort signals that are built on it.

import {
  Event,
  EventTarget,
  getEventAttributeValue,
  setErrorHandler,
  setEventAttributeValue,
  setWarningHandler,
} from "event-target-shim";
import { define, showAs } from "../runtime/properties.js";
import { reportUncaught } from "../runtime/step.js";
import { startOwnTimer } from "../runtime/timers.js";

export { Event, EventTarget, getEventAttributeValue, setEventAttributeValue };

export class CustomEvent extends Event {
  #detail;

  /**
   * @param {string} type
   * @param {CustomEventInit<unknown>} [options]
   */
  constructor(type, options) {
    super(type, options);
    this.#detail = options?.detail ?? null;
  }

  get detail() {
    return this.#detail;
  }
}

setErrorHandler((error) => reportUncaught(error));
setWarningHandler(() => {});

const INTERNAL = Symbol();

/** @type {(signal: AbortSignal, reason: unknown) => void} */
let abort;

export class AbortSignal extends EventTarget {
  #aborted = false;

  /** @type {unknown} */
  #reason;

  /** @type {AbortSignal[]} */
  #dependents = [];

  /** @param {symbol} [key] */
  constructor(key) {
    if (key !== INTERNAL) {
      throw new TypeError("Illegal constructor");
    }
    super();
  }

  static {
    abort = (signal, reason = new DOMException("This operation was aborted", "AbortError")) => {
      // All are marked before any listener runs. The set grows as it is walked.
      const signals = new Set(signal.#aborted ? [] : [signal]);
      for (const each of signals) {
        each.#aborted = true;
        each.#reason = reason;
        each.#dependents
          .splice(0)
          .forEach((dependent) => dependent.#aborted || signals.add(dependent));
      }
      signals.forEach((each) => each.dispatchEvent(new Event("abort")));
    };
  }

  /** @param {unknown} [reason] */
  static abort(reason) {
    const signal = new AbortSignal(INTERNAL);
    abort(signal, reason);
    return signal;
  }

  /** @param {number} delayMs */
  static timeout(delayMs) {
    const signal = new AbortSignal(INTERNAL);
    const reason = new DOMException("The operation was aborted due to timeout", "TimeoutError");
    startOwnTimer(() => abort(signal, reason), delayMs);
    return signal;
  }

  /** @param {Iterable<AbortSignal>} signals */
  static any(signals) {
    const combined = new AbortSignal(INTERNAL);
    for (const signal of signals) {
      if (signal.#aborted) {
        return AbortSignal.abort(signal.#reason);
      }
      signal.#dependents.push(combined);
    }
    return combined;
  }

  get aborted() {
    return this.#aborted;
  }

  get reason() {
    return this.#reason;
  }

  get onabort() {
    return getEventAttributeValue(this, "abort");
  }

  set onabort(listener) {
    setEventAttributeValue(this, "abort", listener);
  }

  throwIfAborted() {
    if (this.#aborted) {
      throw this.#reason;
    }
  }
}

// Packages such as node-fetch know a signal by this.
define(AbortSignal.prototype, Symbol.toStringTag, "AbortSignal");
showAs(AbortSignal.prototype, ({ aborted }) => ({ aborted }));

export class AbortController {
  #signal = new AbortSignal(INTERNAL);

  get signal() {
    return this.#signal;
  }

  /** @param {unknown} [reason] */
  abort(reason) {
    abort(this.#signal, reason);
  }
}
