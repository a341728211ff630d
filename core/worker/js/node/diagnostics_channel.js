// node:diagnostics_channel. The built-in modules publish nothing on it.

import { checkFunction, invalidType } from "../runtime/node-errors.js";
import { reportUncaught } from "../runtime/step.js";
import { nextTick } from "../runtime/ticks.js";

/**
 * @typedef {(...args: any[]) => any} Callback
 * @typedef {import("./async_hooks.js").AsyncLocalStorage} Store
 * @typedef {{result?: unknown, error?: unknown}} Trace
 */

/** @type {Map<string | symbol, Channel>} */
const channels = new Map();

export class Channel {
  /** @type {Callback[]} Replaced, never changed, so that publish() walks a fixed list. */
  #subscribers = [];

  /** @type {Map<Store, Callback>} */
  #stores = new Map();

  /** @param {string | symbol} name */
  constructor(name) {
    this.name = name;
    channels.set(name, this);
  }

  get hasSubscribers() {
    return this.#subscribers.length > 0 || this.#stores.size > 0;
  }

  /** @param {Callback} subscriber */
  subscribe(subscriber) {
    checkFunction(subscriber, "subscription");
    this.#subscribers = [...this.#subscribers, subscriber];
  }

  /** @param {Callback} subscriber */
  unsubscribe(subscriber) {
    const index = this.#subscribers.indexOf(subscriber);
    this.#subscribers = this.#subscribers.filter((_, i) => i !== index);
    return index >= 0;
  }

  /** @param {unknown} message */
  publish(message) {
    for (const subscriber of this.#subscribers) {
      try {
        subscriber(message, this.name);
      } catch (error) {
        nextTick(reportUncaught, error);
      }
    }
  }

  /** @type {(store: Store, transform?: Callback) => void} */
  bindStore(store, transform = (/** @type {unknown} */ message) => message) {
    this.#stores.set(store, transform);
  }

  /** @param {Store} store */
  unbindStore(store) {
    return this.#stores.delete(store);
  }

  /** @type {(message: unknown, callback: Callback, receiver?: unknown, ...args: unknown[]) => any} */
  runStores(message, callback, receiver, ...args) {
    let run = () => {
      this.publish(message);
      return Reflect.apply(callback, receiver, args);
    };
    for (const [store, transform] of this.#stores) {
      const inner = run;
      run = () => store.run(transform(message), inner);
    }
    return run();
  }
}

/** @param {string | symbol} name */
export function channel(name) {
  if (typeof name !== "string" && typeof name !== "symbol") {
    throw invalidType("channel", "one of type string or symbol", name);
  }
  return channels.get(name) ?? new Channel(name);
}

/** @param {string | symbol} name */
export const hasSubscribers = (name) => channels.get(name)?.hasSubscribers ?? false;

/** @type {(name: string | symbol, subscriber: Callback) => void} */
export const subscribe = (name, subscriber) => channel(name).subscribe(subscriber);

/** @type {(name: string | symbol, subscriber: Callback) => boolean} */
export const unsubscribe = (name, subscriber) => channel(name).unsubscribe(subscriber);

const EVENTS = /** @type {const} */ (["start", "end", "asyncStart", "asyncEnd", "error"]);

class TracingChannel {
  /** @param {string | Record<string, Channel>} source */
  constructor(source) {
    /** @param {string} event */
    const find = (event) =>
      typeof source === "string" ? channel(`tracing:${source}:${event}`) : source[event];
    this.start = find("start");
    this.end = find("end");
    this.asyncStart = find("asyncStart");
    this.asyncEnd = find("asyncEnd");
    this.error = find("error");
  }

  get hasSubscribers() {
    return EVENTS.some((event) => this[event].hasSubscribers);
  }

  /** @param {Record<string, Callback>} handlers */
  subscribe(handlers) {
    EVENTS.forEach((event) => handlers[event] && this[event].subscribe(handlers[event]));
  }

  /** @param {Record<string, Callback>} handlers */
  unsubscribe(handlers) {
    return EVENTS.map(
      (event) => !handlers[event] || this[event].unsubscribe(handlers[event]),
    ).every(Boolean);
  }

  /** @type {(trace: Trace, error: unknown) => void} */
  #fail(trace, error) {
    trace.error = error;
    this.error.publish(trace);
  }

  /** @type {(trace: Trace, work: () => unknown) => any} */
  #enclose(trace, work) {
    return this.start.runStores(trace, () => {
      try {
        return work();
      } catch (error) {
        this.#fail(trace, error);
        throw error;
      } finally {
        this.end.publish(trace);
      }
    });
  }

  /** @type {(work: Callback, trace?: Trace, receiver?: unknown, ...args: unknown[]) => any} */
  traceSync(work, trace = {}, receiver, ...args) {
    const call = () => Reflect.apply(work, receiver, args);
    return this.hasSubscribers ? this.#enclose(trace, () => (trace.result = call())) : call();
  }

  /** @type {(work: Callback, trace?: Trace, receiver?: unknown, ...args: unknown[]) => any} */
  tracePromise(work, trace = {}, receiver, ...args) {
    const call = () => Reflect.apply(work, receiver, args);

    /** @param {unknown} promise */
    const follow = async (promise) => {
      try {
        return (trace.result = await promise);
      } catch (error) {
        this.#fail(trace, error);
        throw error;
      } finally {
        this.asyncStart.publish(trace);
        this.asyncEnd.publish(trace);
      }
    };
    return this.hasSubscribers ? this.#enclose(trace, () => follow(call())) : call();
  }

  /** @type {(work: Callback, position?: number, trace?: Trace, receiver?: unknown, ...args: any[]) => any} */
  traceCallback(work, position = -1, trace = {}, receiver, ...args) {
    const call = () => Reflect.apply(work, receiver, args);
    if (!this.hasSubscribers) {
      return call();
    }

    const callback = args.at(position);
    checkFunction(callback);
    const tracing = this;

    /** @type {(this: unknown, ...results: unknown[]) => unknown} */
    function traced(...results) {
      if (results[0]) {
        tracing.#fail(trace, results[0]);
      } else {
        trace.result = results[1];
      }
      return tracing.asyncStart.runStores(trace, () => {
        try {
          return Reflect.apply(callback, this, results);
        } finally {
          tracing.asyncEnd.publish(trace);
        }
      });
    }
    args.splice(position, 1, traced);
    return this.#enclose(trace, call);
  }
}

/** @param {string | Record<string, Channel>} source */
export const tracingChannel = (source) => new TracingChannel(source);

export default { Channel, channel, hasSubscribers, subscribe, tracingChannel, unsubscribe };
