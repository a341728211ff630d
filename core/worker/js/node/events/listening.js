// Listening to an emitter or an EventTarget, for one event or for all that come.

import { abortError, invalidType } from "../../runtime/node-errors.js";

/**
 * @param {any} source an emitter or an EventTarget
 * @param {string | symbol} name
 * @param {(...args: any[]) => void} listener
 * @returns {() => void} stops listening
 */
export function listen(source, name, listener) {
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
export function watch(source, name, signal, { event, failure }) {
  if (signal?.aborted) {
    throw abortError(signal);
  }
  return [
    listen(source, name, event),
    ...(source.on && name !== "error" ? [listen(source, "error", failure)] : []),
    ...(signal ? [listen(signal, "abort", () => failure(abortError(signal)))] : []),
  ];
}

/**
 * An async generator would spend several promises on each event.
 * @template Item
 * @param {any} source
 * @param {string | symbol} name
 * @param {{signal?: AbortSignal, close?: string[], highWaterMark?: number} | undefined} options
 * @param {(args: any[]) => Item} toItem
 * @returns {AsyncIterableIterator<Item>}
 */
export function iterate(
  source,
  name,
  { signal, close = [], highWaterMark = Infinity } = {},
  toItem,
) {
  /** @type {Item[]} */
  let heard = [];
  /** @type {Item[]} The next one is last. */
  let due = [];
  /** @type {((result: Promise<IteratorResult<Item>>) => void)[]} */
  const waiting = [];
  /** @type {{error?: unknown} | undefined} */
  let end;

  /** @returns {Promise<IteratorResult<Item>>} */
  function next() {
    if (due.length === 0 && heard.length > 0) {
      [due, heard] = [heard.reverse(), []];
      if (due.length > highWaterMark) {
        source.resume();
      }
    }
    if (due.length > 0) {
      return Promise.resolve({ value: /** @type {Item} */ (due.pop()), done: false });
    }
    if (!end) {
      return new Promise((resolve) => waiting.push(resolve));
    }
    const outcome = end;
    end = {};
    return "error" in outcome
      ? Promise.reject(outcome.error)
      : Promise.resolve({ value: undefined, done: true });
  }

  /** @param {{error?: unknown}} outcome */
  function finish(outcome) {
    end ??= outcome;
    stops.splice(0).forEach((stop) => stop());
    waiting.splice(0).forEach((resolve) => resolve(next()));
  }

  /** @param {...unknown} args */
  function event(...args) {
    if (heard.push(toItem(args)) > highWaterMark) {
      source.pause();
    }
    waiting.shift()?.(next());
  }

  const stops = [
    ...watch(source, name, signal, { event, failure: (error) => finish({ error }) }),
    ...close.map((each) => listen(source, each, () => finish({}))),
  ];

  return {
    next,
    async return() {
      finish({});
      return { value: undefined, done: true };
    },
    [Symbol.asyncIterator]() {
      return this;
    },
  };
}
