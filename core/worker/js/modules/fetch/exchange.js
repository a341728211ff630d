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
 * @typedef {object} Outgoing
 * @property {string} url
 * @property {string} method
 * @property {[string, string][]} headers
 * @property {import("./body.js").Source} body
 * @property {AbortSignal | undefined} signal
 * @property {number} [bodyLength] of a body that comes in pieces, if it is known
 * @property {boolean} [follows] redirects
 * @property {boolean} [isVerbatim] it is HTTP/1.1, and no compression is asked for or decoded
 *
 * @typedef {AsyncIterableIterator<Uint8Array> & {return(): Promise<IteratorResult<Uint8Array>>}} Chunks
 *
 * @typedef {object} Reply
 * @property {number} status
 * @property {string} statusText
 * @property {Headers} headers
 * @property {[string, string][]} pairs the headers, line by line
 * @property {Chunks} chunks
 * @property {string} [redirectedTo]
 * @property {"location" | "body" | "count"} [unfollowed]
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

/** Also the response's body, as an async iterator. */
class Exchange {
  #outgoing;
  #call;
  #onReply;
  #onFailure;

  /** @type {Socket | undefined} */
  #upload;

  /** @type {Socket | undefined} */
  #download;

  /** @type {string | undefined} */
  #redirectedTo;

  /** @type {Uint8Array[]} */
  #rest = [];

  /** @type {{error?: unknown} | undefined} */
  #outcome;

  #wake = () => {};
  #onAbort = () => this.#abort(this.#outgoing.signal?.reason);

  /**
   * @param {Outgoing} outgoing
   * @param {(reply: Reply) => void} onReply
   * @param {(error: unknown) => void} onFailure
   */
  constructor(outgoing, onReply, onFailure) {
    const { url, method, headers, body, signal, follows, isVerbatim } = outgoing;
    const length = body instanceof Uint8Array ? body.length : (outgoing.bodyLength ?? -1);
    const bodyLength = body === null ? undefined : length;

    this.#outgoing = outgoing;
    this.#onReply = onReply;
    this.#onFailure = onFailure;
    this.#call = new Call(
      "network.request",
      {
        url,
        method,
        headers,
        bodyLength,
        decompresses: !isVerbatim,
        needsHttp1: isVerbatim,
        follow: follows ? {} : undefined,
        repeatsBody: body instanceof Uint8Array,
      },
      {
        event: (name, value, fd) =>
          name === "redirect"
            ? this.#onRedirect(value.url)
            : this.#onSocket(name, value, new Socket(fd, this.#call)),
        done: (failure) => (failure ? this.#abort(toError(failure)) : this.#complete()),
      },
    );
    signal?.addEventListener("abort", this.#onAbort);
  }

  /** @param {string} url */
  #onRedirect(url) {
    this.#redirectedTo = this.#call.url = URL.parse(url)?.href ?? url;
    this.#upload?.close();
  }

  /**
   * @param {string} name
   * @param {{status: number, statusText: string, headers: [string, string][]}} head
   * @param {Socket} socket
   */
  #onSocket(name, head, socket) {
    if (this.#outcome) {
      socket.close();
    } else if (name === "upload") {
      this.#upload?.close();
      this.#upload = socket;
      this.#send(socket).catch((error) => this.#abort(error));
    } else {
      this.#download = socket;
      this.#call.setAwaited(false);
      this.#reply({ ...head, pairs: head.headers, headers: Headers.received(head.headers) });
    }
  }

  /** @param {Omit<Reply, "chunks">} head */
  #reply(head) {
    const context = { signal: this.#outgoing.signal, toError: fetchFailed };
    try {
      const chunks =
        !this.#outgoing.isVerbatim && head.headers.has("content-encoding")
          ? lazy("compression").decodeBody(this, head.headers, context)
          : this;
      this.#onReply({ ...head, chunks, redirectedTo: this.#redirectedTo });
    } catch (error) {
      this.#abort(error);
    }
  }

  /** @param {Socket} socket */
  async #send(socket) {
    const { body } = this.#outgoing;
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
    this.#outgoing.signal?.removeEventListener("abort", this.#onAbort);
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
 * @param {Outgoing} outgoing
 * @returns {Promise<Reply>}
 */
export function exchange(outgoing) {
  return places.run(
    () => new Promise((resolve, reject) => new Exchange(outgoing, resolve, reject)),
    outgoing.signal,
  );
}
