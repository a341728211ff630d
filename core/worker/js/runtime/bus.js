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
    calls.set(this.#id, this);
    pending.add(this);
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
