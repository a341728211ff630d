// One request and its response, through the network plugin.

import { Call } from "../../runtime/bus.js";
import { refusal } from "../../runtime/errors.js";
import { lazy } from "../../runtime/native.js";
import { Places } from "../../runtime/places.js";
import { Socket } from "../../runtime/socket.js";
import { Headers } from "./headers.js";

/** For requests that await their headers. */
const places = new Places(64);

/**
 * @typedef {object} Hop
 * @property {URL} url
 * @property {string} method
 * @property {Headers} headers
 * @property {import("./body.js").Source} body
 * @property {AbortSignal | undefined} signal
 *
 * @typedef {AsyncIterableIterator<Uint8Array> & {return(): Promise<IteratorResult<Uint8Array>>}} Chunks
 * @typedef {{status: number, statusText: string, headers: Headers, chunks: Chunks}} Reply
 */

/**
 * As in Node, the reason is the cause.
 * @param {string} reason
 * @param {string} [code] such as ECONNREFUSED
 */
export function fetchFailed(reason, code) {
  return new TypeError("fetch failed", {
    cause: Object.assign(new Error(reason), code && { code }),
  });
}

/** @param {import("../../runtime/bus.js").Failure} failure */
function toError({ code, message }) {
  // Sunaba's own codes are lowercase; those of the system are not.
  return code === code.toLowerCase()
    ? refusal(code, message, TypeError)
    : fetchFailed(message, code);
}

/**
 * The daemon neither asks for compression nor undoes it.
 * @param {Hop} hop
 */
function headersToSend({ url, headers }) {
  if (headers.has("accept-encoding")) {
    return [...headers];
  }

  // A range of compressed bytes could not be decoded.
  const codings = url.protocol === "https:" ? "br, gzip, deflate" : "gzip, deflate";
  return [...headers, ["accept-encoding", headers.has("range") ? "identity" : codings]];
}

/** Also the response's body, as an async iterator. */
class Exchange {
  #hop;
  #call;
  #onReply;
  #onFailure;

  /** @type {Socket | undefined} */
  #upload;

  /** @type {Socket | undefined} */
  #download;

  /** @type {Uint8Array[]} */
  #rest = [];

  /** @type {{error?: unknown} | undefined} */
  #outcome;

  #wake = () => {};
  #onAbort = () => this.#abort(this.#hop.signal?.reason);

  /**
   * @param {Hop} hop
   * @param {(reply: Reply) => void} onReply
   * @param {(error: unknown) => void} onFailure
   */
  constructor(hop, onReply, onFailure) {
    const { url, method, body, signal } = hop;
    const bodyLength = body === null ? undefined : body instanceof Uint8Array ? body.length : -1;

    this.#hop = hop;
    this.#onReply = onReply;
    this.#onFailure = onFailure;
    this.#call = new Call(
      "network.request",
      { url: url.href, method, headers: headersToSend(hop), bodyLength },
      {
        event: (name, value, fd) => this.#onEvent(name, value, new Socket(fd, this.#call)),
        done: (failure) => (failure ? this.#abort(toError(failure)) : this.#complete()),
      },
    );
    signal?.addEventListener("abort", this.#onAbort);
  }

  /**
   * @param {string} name
   * @param {{status: number, statusText: string, headers: [string, string][]}} head
   * @param {Socket} socket
   */
  #onEvent(name, head, socket) {
    if (this.#outcome) {
      socket.close();
    } else if (name === "upload") {
      this.#upload = socket;
      this.#send(socket).catch((error) => this.#abort(error));
    } else {
      this.#download = socket;
      this.#call.setAwaited(false);
      this.#reply({ ...head, headers: Headers.received(head.headers) });
    }
  }

  /** @param {Omit<Reply, "chunks">} head */
  #reply(head) {
    const context = { signal: this.#hop.signal, toError: fetchFailed };
    try {
      const chunks = head.headers.has("content-encoding")
        ? lazy("compression").decodeBody(this, head.headers, context)
        : this;
      this.#onReply({ ...head, chunks });
    } catch (error) {
      this.#abort(error);
    }
  }

  /** @param {Socket} socket */
  async #send(socket) {
    const { body } = this.#hop;
    for await (const chunk of body instanceof Uint8Array ? [body] : (body ?? [])) {
      if (!(await socket.write(chunk))) {
        break;
      }
    }
    socket.finish();
  }

  /** @param {{error?: unknown}} outcome */
  #end(outcome) {
    this.#outcome = outcome;
    this.#hop.signal?.removeEventListener("abort", this.#onAbort);
    this.#upload?.close();
    this.#download?.close();
    this.#wake();
  }

  /** Takes what the socket still holds, so that a body that is never read keeps no descriptor. */
  #complete() {
    if (!this.#outcome) {
      for (let chunk; (chunk = this.#download?.readNow())?.length;) {
        this.#rest.push(/** @type {Uint8Array} */ (chunk));
      }
      this.#end({});
    }
  }

  /** @param {unknown} error */
  #abort(error) {
    if (!this.#outcome) {
      this.#call.cancel();
      this.#onFailure(error);
      this.#end({ error });
    }
  }

  /** @returns {Promise<IteratorResult<Uint8Array, undefined>>} */
  async next() {
    const socket = /** @type {Socket} */ (this.#download);
    while (!this.#outcome) {
      const value = socket.readNow();
      if (value === undefined) {
        await socket.readable();
      } else if (value.length > 0) {
        return { value, done: false };
      } else {
        // Only the call's result tells a whole body from one that broke off.
        this.#call.setAwaited(true);
        await new Promise((resolve) => (this.#wake = () => resolve(undefined)));
      }
    }

    if ("error" in this.#outcome) {
      throw this.#outcome.error;
    }
    const value = this.#rest.shift();
    return value ? { value, done: false } : { value, done: true };
  }

  /** @returns {Promise<IteratorResult<Uint8Array, undefined>>} */
  async return() {
    this.#call.cancel();
    this.#end({});
    return { value: undefined, done: true };
  }

  [Symbol.asyncIterator]() {
    return this;
  }
}

/**
 * Resolves when the response's headers have arrived.
 * @param {Hop} hop
 * @returns {Promise<Reply>}
 */
export function exchange(hop) {
  return places.run(
    () => new Promise((resolve, reject) => new Exchange(hop, resolve, reject)),
    hop.signal,
  );
}
