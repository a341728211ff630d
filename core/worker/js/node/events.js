// node:events: the emitter from npm, and what Node has added to it since.

import EventEmitter from "events/events.js";
import { abortError, invalidType } from "../runtime/node-errors.js";
import { restoreNames } from "../runtime/properties.js";

export { EventEmitter };
export const errorMonitor = Symbol("events.errorMonitor");

restoreNames({ EventEmitter });

const { emit } = EventEmitter.prototype;

/** @type {(this: import("node:events").EventEmitter, name: string, ...args: unknown[]) => boolean} */
EventEmitter.prototype.emit = function (name, ...args) {
  if (name !== "error") {
    return emit.call(this, name, ...args);
  }

  emit.call(this, errorMonitor, ...args);
  try {
    return emit.call(this, name, ...args);
  } catch (error) {
    const isMadeUp = error !== args[0] && this.listenerCount(name) === 0;
    throw isMadeUp ? Object.assign(Object(error), { code: "ERR_UNHANDLED_ERROR" }) : error;
  }
};

/**
 * @param {any} source an emitter or an EventTarget
 * @param {string | symbol} name
 * @param {(...args: any[]) => void} listener
 * @returns {() => void} stops listening
 */
function listen(source, name, listener) {
  const [add, remove] = source?.on
    ? ["on", "removeListener"]
    : ["addEventListener", "removeEventListener"];
  if (typeof source?.[add] !== "function") {
    throw invalidType("emitter", "an instance of EventEmitter", source);
  }
  source[add](name, listener);
  return () => source[remove](name, listener);
}

/**
 * Listens for an event and for what can go wrong before it.
 * @param {any} source
 * @param {string | symbol} name
 * @param {AbortSignal | undefined} signal
 * @param {{event: (...args: unknown[]) => void, failure: (error: unknown) => void}} listeners
 */
function watch(source, name, signal, { event, failure }) {
  if (signal?.aborted) {
    throw abortError(signal);
  }
  return [
    listen(source, name, event),
    ...(source.on && name !== "error" ? [listen(source, "error", failure)] : []),
    ...(signal ? [listen(signal, "abort", () => failure(abortError(signal)))] : []),
  ];
}

/** @type {(source: unknown, name: string | symbol, options?: {signal?: AbortSignal}) => Promise<unknown[]>} */
export function once(source, name, options) {
  return new Promise((resolve, reject) => {
    const stop = () => stops.forEach((each) => each());
    const stops = watch(source, name, options?.signal, {
      event: (...args) => (stop(), resolve(args)),
      failure: (error) => (stop(), reject(error)),
    });
  });
}

/**
 * @param {any} source
 * @param {string | symbol} name
 * @param {{signal?: AbortSignal, close?: string[], highWaterMark?: number}} [options]
 * @returns {AsyncIterableIterator<unknown[]>}
 */
export function on(source, name, { signal, close = [], highWaterMark = Infinity } = {}) {
  /** @type {unknown[][]} */
  let heard = [];
  /** @type {{error?: unknown} | undefined} */
  let end;
  let wake = () => {};

  /** @param {{error?: unknown}} outcome */
  function finish(outcome) {
    end ??= outcome;
    stops.splice(0).forEach((stop) => stop());
    wake();
  }

  /** @param {...unknown} args */
  function event(...args) {
    if (heard.push(args) > highWaterMark) {
      source.pause();
    }
    wake();
  }

  const stops = [
    ...watch(source, name, signal, { event, failure: (error) => finish({ error }) }),
    ...close.map((each) => listen(source, each, () => finish({}))),
  ];

  async function* drain() {
    while (heard.length > 0 || !end) {
      const batch = heard;
      heard = [];
      if (batch.length === 0) {
        await new Promise((resolve) => (wake = () => resolve(undefined)));
      } else if (batch.length > highWaterMark) {
        source.resume();
      }
      yield* batch;
    }
    if ("error" in end) {
      throw end.error;
    }
  }

  const events = drain();
  return {
    next: () => events.next(),
    return: () => (finish({}), events.return()),
    [Symbol.asyncIterator]() {
      return this;
    },
  };
}

/** @type {(signal: AbortSignal, listener: () => void) => Disposable} */
export function addAbortListener(signal, listener) {
  if (signal.aborted) {
    queueMicrotask(listener);
  }
  return { [Symbol.dispose]: listen(signal, "abort", listener) };
}

/** @type {(emitter: import("node:events").EventEmitter, name: string) => Function[]} */
export const getEventListeners = (emitter, name) => emitter.listeners(name);

/** @param {import("node:events").EventEmitter} emitter */
export const getMaxListeners = (emitter) => emitter.getMaxListeners();

/** An EventTarget has no limit here. @type {(count?: number, ...targets: any[]) => void} */
export function setMaxListeners(count = 10, ...targets) {
  if (targets.length === 0) {
    EventEmitter.defaultMaxListeners = count;
  }
  targets.forEach((target) => target.setMaxListeners?.(count));
}

export const { defaultMaxListeners, listenerCount } = EventEmitter;

export default Object.assign(EventEmitter, {
  ...{ addAbortListener, errorMonitor, getEventListeners, getMaxListeners },
  ...{ on, once, setMaxListeners },
});
