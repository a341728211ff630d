// http.IncomingMessage: a response's head, and its body as a stream.

import { nodeError } from "../../runtime/node-errors.js";
import { nextTick } from "../../runtime/ticks.js";
import { TOUCH, asBuffer } from "../net/socket.js";
import { Readable } from "../stream.js";

/**
 * @typedef {object} Received
 * @property {number} status
 * @property {string} statusText
 * @property {[string, string][]} pairs
 * @property {AsyncIterator<Uint8Array>} [chunks] absent once the protocol has been switched
 */

/** Of these, only the first counts. */
const SINGLE = new Set(
  (
    "age authorization content-length content-type etag expires from host if-modified-since " +
    "if-unmodified-since last-modified location max-forwards proxy-authorization referer " +
    "retry-after server user-agent"
  ).split(" "),
);

/** @type {(name: string, values: string[]) => string | string[]} */
function join(name, values) {
  if (name === "set-cookie") {
    return [...values];
  }
  return SINGLE.has(name) ? values[0] : values.join(name === "cookie" ? "; " : ", ");
}

/** @param {unknown} [cause] */
export const abortedError = (cause) =>
  Object.assign(nodeError("ECONNRESET", "aborted"), cause !== undefined && { cause });

export const RECEIVE = Symbol("receive");

export class IncomingMessage extends Readable {
  /** @type {AsyncIterator<Uint8Array> | undefined} */
  #chunks;

  /** @param {import("../net/socket.js").Socket} [socket] */
  constructor(socket) {
    super();
    this.socket = this.connection = socket;
    this.httpVersion = "1.1";
    this.httpVersionMajor = this.httpVersionMinor = 1;
    this.complete = this.aborted = false;
    this.url = "";
    this.method = null;

    /** @type {number | null} */
    this.statusCode = null;

    /** @type {string | null} */
    this.statusMessage = null;

    /** @type {Record<string, string | string[]>} */
    this.headers = {};

    /** @type {Record<string, string[]>} */
    this.headersDistinct = Object.create(null);

    /** @type {string[]} */
    this.rawHeaders = [];

    /** @type {string[]} */
    this.rawTrailers = [];
    this.trailers = {};
  }

  /** @param {Received} received */
  [RECEIVE]({ status, statusText, pairs, chunks }) {
    this.statusCode = status;
    this.statusMessage = statusText;
    this.rawHeaders = pairs.flat();
    for (const [name, value] of pairs) {
      (this.headersDistinct[name.toLowerCase()] ??= []).push(value);
    }
    this.headers = Object.fromEntries(
      Object.entries(this.headersDistinct).map(([name, values]) => [name, join(name, values)]),
    );
    this.#chunks = chunks;
    if (!chunks) {
      this.#end();
    }
    return this;
  }

  #end() {
    this.complete = true;
    this.push(null);
  }

  _read() {
    this.#chunks?.next().then(
      ({ value, done }) => {
        if (this.destroyed) {
          return;
        }
        if (done) {
          this.#end();
        } else {
          this.socket?.[TOUCH]();
          this.push(asBuffer(value));
        }
      },
      (error) => this.destroy(abortedError(error.cause ?? error)),
    );
  }

  /** @type {(error: Error | null, callback: (error: Error | null) => void) => void} */
  _destroy(error, callback) {
    if (!this.readableEnded || !this.complete) {
      this.aborted = true;
      this.emit("aborted");
    }

    // As in Node, an error that nobody listens for does not end the program.
    nextTick(() => callback(this.listenerCount("error") > 0 ? error : null));
  }

  /** @type {(ms: number, listener?: () => void) => this} */
  setTimeout(ms, listener) {
    this.socket?.setTimeout(ms);
    return listener ? this.on("timeout", listener) : this;
  }
}
