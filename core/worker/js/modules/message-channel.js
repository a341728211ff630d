// MessageChannel, with both ports on the one thread.

import { lazy } from "../runtime/native.js";
import { startOwnTimer } from "../runtime/timers.js";

// Its library looks for the global Event as it loads, which only lazy() can answer.
const { Event, EventTarget } = lazy("events");

/** @typedef {(...args: any[]) => unknown} Listener */

export class MessageEvent extends Event {
  /**
   * @param {string} type
   * @param {EventInit & {data?: unknown, origin?: string, lastEventId?: string, ports?: unknown[]}} [options]
   */
  constructor(type, options = {}) {
    super(type, options);
    this.data = options.data === undefined ? null : options.data;
    this.origin = options.origin ?? "";
    this.lastEventId = options.lastEventId ?? "";
    this.source = null;
    this.ports = options.ports ?? [];
  }
}

const INTERNAL = Symbol();

/** @type {(first: MessagePort, second: MessagePort) => void} */
let entangle;

/** @type {(port: MessagePort) => {message: unknown} | undefined} */
export let receiveMessageOnPort;

export class MessagePort extends EventTarget {
  /** @type {MessagePort | undefined} */
  #other;

  /** @type {MessageEvent[]} */
  #inbox = [];
  #isStarted = false;
  #isDue = false;
  #isClosing = false;

  /** @type {Listener | null} */
  #onmessage = null;

  /** @type {WeakMap<Listener, Listener>} Node's listeners get the data, not the event. */
  #wrappers = new WeakMap();

  /** @param {symbol} [key] */
  constructor(key) {
    if (key !== INTERNAL) {
      throw new TypeError("Illegal constructor");
    }
    super();
    super.addEventListener("message", (event) => this.#onmessage?.(event));
  }

  static {
    entangle = (first, second) => {
      [first.#other, second.#other] = [second, first];
    };
    receiveMessageOnPort = (port) => {
      const event = port.#inbox.shift();
      return event && { message: event.data };
    };
  }

  #deliverSoon() {
    if (!this.#isDue) {
      this.#isDue = true;
      startOwnTimer(() => this.#deliver());
    }
  }

  #deliver() {
    this.#isDue = false;
    for (let left = this.#isStarted ? this.#inbox.length : 0; left > 0; left--) {
      const event = this.#inbox.shift();
      if (event) {
        this.dispatchEvent(event);
      }
    }
    if (this.#isClosing) {
      this.#isClosing = false;
      this.dispatchEvent(new Event("close"));
    }
  }

  /**
   * @param {unknown} message
   * @param {any[] | {transfer?: any[]}} [options]
   */
  postMessage(message, options = []) {
    const all = Array.isArray(options) ? options : (options.transfer ?? []);
    const ports = all.filter((each) => each instanceof MessagePort);
    const transfer = all.filter((each) => !ports.includes(each));
    const data = structuredClone(message, { transfer });
    if (this.#other) {
      this.#other.#inbox.push(Object.assign(new MessageEvent("message", { ports }), { data }));
      this.#other.#deliverSoon();
    }
  }

  start() {
    this.#isStarted = true;
    this.#deliverSoon();
  }

  close() {
    for (const port of this.#other ? [this, this.#other] : []) {
      port.#other = undefined;
      port.#isClosing = true;
      port.#deliverSoon();
    }
  }

  get onmessage() {
    return this.#onmessage;
  }

  set onmessage(listener) {
    this.#onmessage = listener;
    this.start();
  }

  /** @type {(type: string, listener?: any, options?: any) => void} */
  addEventListener(type, listener, options) {
    super.addEventListener(type, listener, options);
    if (type === "message") {
      this.start();
    }
  }

  /** @type {(type: string, listener: Listener, options?: {once: boolean}) => this} */
  on(type, listener, options) {
    const wrapper = this.#wrappers.get(listener) ?? ((event) => listener.call(this, event.data));
    this.#wrappers.set(listener, wrapper);
    this.addEventListener(type, wrapper, options);
    return this;
  }

  /** @type {(type: string, listener: Listener) => this} */
  once(type, listener) {
    return this.on(type, listener, { once: true });
  }

  /** @type {(type: string, listener: Listener) => this} */
  off(type, listener) {
    this.removeEventListener(type, this.#wrappers.get(listener));
    return this;
  }

  // An open port never keeps a run from ending, so these have nothing to change.
  ref() {}
  unref() {}
}

Object.assign(MessagePort.prototype, {
  addListener: MessagePort.prototype.on,
  removeListener: MessagePort.prototype.off,
});

export class MessageChannel {
  port1 = new MessagePort(INTERNAL);
  port2 = new MessagePort(INTERNAL);

  constructor() {
    entangle(this.port1, this.port2);
  }
}
