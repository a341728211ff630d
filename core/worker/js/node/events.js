// node:events: the emitter from npm, and what Node has added to it since.

import EventEmitter from "events/events.js";
import { restoreNames } from "../runtime/properties.js";
import { iterate, listen, watch } from "./events/listening.js";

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
export const on = (source, name, options) => iterate(source, name, options, (args) => args);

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
