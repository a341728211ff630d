// The worker's calls to the daemon, which decides on each of them.

import { refusal } from "./errors.js";
import { native, parse, stringify } from "./native.js";
import { pending } from "./pending.js";

/** As in core/base/channel.h. */
export const Frame = { CALL: 1, CANCEL: 2, EVENT: 3, RESULT: 4, ERROR: 5 };

/**
 * @typedef {{code: string, message: string}} Failure
 * @typedef {object} Listener
 * @property {(name: string, value: any, fd: number) => void} event Owns `fd`, unless it is -1.
 * @property {(failure: Failure | undefined, result?: any) => void} done Runs once.
 */

const NO_DATA = new Uint8Array();

/** @type {Record<string, string>} What the calls that reach stored data are to a tool. */
const STORES = {
  files: "an operation on a file",
  state: "a call of tool.state",
  vault: "a call of tool.secrets",
};

/**
 * @param {number} type
 * @param {number} id
 * @param {string} name
 * @param {string} json
 * @param {Uint8Array} [data]
 * @returns {boolean} false, with nothing sent, if the JSON is too long or too deep
 */
export function send(type, id, name, json, data = NO_DATA) {
  return native.send(type, id, name, json, data) === 1;
}

/** @type {Map<number, Call>} */
const calls = new Map();
let lastId = 0;

export class Call {
  #id = ++lastId;
  #method;
  #isCancelled = false;

  /**
   * @param {string} method
   * @param {object} params
   * @param {Listener} listener
   * @param {Uint8Array} [data]
   */
  constructor(method, params, listener, data) {
    if (!send(Frame.CALL, this.#id, method, stringify(params), data)) {
      throw refusal("too_large", "The request is too large, or nested too deeply.");
    }
    this.listener = listener;
    this.#method = method;
    /** @type {string | undefined} where a request is now */
    this.url = Object(params).url;
    calls.set(this.#id, this);
    pending.add(this);
  }

  /**
   * A capability's call is more than one of these, and speaks for itself.
   * @returns {import("./pending.js").Activity | undefined}
   */
  get activity() {
    if (this.#isCancelled) {
      return undefined;
    }
    if (this.#method === "network.request") {
      // The rest of a URL may hold a key.
      return { kind: "request", name: `a request to ${this.url?.split("/", 3)[2]}` };
    }
    const [owner] = this.#method.split(".", 1);
    return Object.hasOwn(STORES, owner) ? { kind: "work", name: STORES[owner] } : undefined;
  }

  /**
   * Says whether the tool is waiting for this call.
   * @param {boolean} awaited
   */
  setAwaited(awaited) {
    if (awaited && calls.has(this.#id)) {
      pending.add(this);
    } else {
      pending.delete(this);
    }
  }

  /** The listener's done() still runs. */
  cancel() {
    if (calls.has(this.#id)) {
      this.#isCancelled = true;
      send(Frame.CANCEL, this.#id, "", "null");
    }
  }
}

/**
 * A call without events. Rejects with a Failure.
 * @param {string} method
 * @param {object} params
 * @param {Uint8Array} [data]
 * @returns {Promise<any>} the result, with its descriptor as `fd`
 */
export function request(method, params, data) {
  return new Promise((resolve, reject) => {
    new Call(
      method,
      params,
      { event() {}, done: (failure, result) => (failure ? reject(failure) : resolve(result)) },
      data,
    );
  });
}

/**
 * @param {number} type
 * @param {number} id
 * @param {string} name
 * @param {string} body
 * @param {number} fd
 */
export function onAnswer(type, id, name, body, fd) {
  const call = /** @type {Call} */ (calls.get(id));
  if (type === Frame.EVENT) {
    call.listener.event(name, parse(body), fd);
    return;
  }

  calls.delete(id);
  pending.delete(call);
  if (type === Frame.ERROR) {
    call.listener.done({ code: name, message: parse(body) });
  } else {
    call.listener.done(undefined, fd < 0 ? parse(body) : { ...parse(body), fd });
  }
}
