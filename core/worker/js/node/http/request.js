// http.ClientRequest: one network.request, which follows no redirect and decodes nothing.

import { exchange } from "../../modules/fetch/exchange.js";
import { lazy } from "../../runtime/native.js";
import { abortError, checkString } from "../../runtime/node-errors.js";
import { nextTick } from "../../runtime/ticks.js";
import { Buffer } from "../buffer.js";
import { unsupported } from "../net/errors.js";
import { Socket, TOUCH } from "../net/socket.js";
import { PassThrough } from "../stream.js";
import { IncomingMessage, RECEIVE, abortedError } from "./incoming.js";
import { OutgoingMessage, listHeaders, validateHeaderName } from "./outgoing.js";
import { checkPath, readOrigin, readRequestArgs, toUrl } from "./target.js";
import { hangUp, requestUpgrade } from "./upgrade.js";

/**
 * @typedef {import("../net/socket.js").Options} Options
 * @typedef {import("../net/socket.js").Callback} Callback
 * @typedef {import("./incoming.js").Received} Received
 */

/** The option by which node:https gives its own agent, and so its protocol. */
export const DEFAULT_AGENT = "_defaultAgent";

/** @param {any} headers an object, or an array of pairs or of names and values in turn */
function toPairs(headers) {
  if (!Array.isArray(headers)) {
    return Object.entries(headers ?? {});
  }
  return Array.isArray(headers[0])
    ? headers
    : headers.flatMap((name, i) => (i % 2 === 0 ? [[name, headers[i + 1]]] : []));
}

export class ClientRequest extends OutgoingMessage {
  #options;
  #origin;
  #aborter = new (lazy("events").AbortController)();

  /** @type {InstanceType<typeof PassThrough> | undefined} */
  #body;

  /** -1 if it is unknown. */
  #bodyLength = 0;
  #isUpgraded = false;

  /** @type {IncomingMessage | null} */
  res = null;
  aborted = false;
  reusedSocket = false;

  /** @param {...any} args */
  constructor(...args) {
    const [options, listener] = readRequestArgs(args);
    const origin = readOrigin(options, options[DEFAULT_AGENT]?.protocol ?? "http:");
    const method = options.method || "GET";
    const path = checkPath(String(options.path || "/"));
    checkString(method, "options.method");
    validateHeaderName(method, "Method");
    super({ autoDestroy: false });

    this.agent = options.agent || options[DEFAULT_AGENT];
    this.#options = { ...options, ...this.agent?.options };
    this.#origin = origin;
    this.method = method.toUpperCase();
    this.path = path;
    this.host = origin.host;
    this.protocol = origin.protocol;
    this.#setFirstHeaders(options);

    // Only an upgrade connects it. For the rest it stands for the plugin's connection, and times it.
    this.socket = this.connection =
      origin.protocol === "https:" ? new (lazy("node-tls").TLSSocket)() : new Socket();
    this.socket.on("timeout", this.#onTimeout).on("error", this.#fail).on("close", this.#onClose);
    this.socket.setTimeout(options.timeout ?? this.#options.timeout ?? 0);
    if (listener) {
      this.once("response", listener);
    }
    if (options.signal) {
      this.#obey(options.signal);
    }
    nextTick(() => this.#announce());
  }

  /** A stream's own option would end with the request's body. @param {AbortSignal} signal */
  #obey(signal) {
    const abort = () => this.destroy(abortError(signal));
    if (signal.aborted) {
      abort();
    } else {
      signal.addEventListener("abort", abort);
      this.once("close", () => signal.removeEventListener("abort", abort));
    }
  }

  /** @param {Options} options */
  #setFirstHeaders({ headers, auth, setHost }) {
    for (const [name, value] of toPairs(headers)) {
      this[Array.isArray(headers) ? "appendHeader" : "setHeader"](name, value);
    }
    if (setHost !== false && !this.hasHeader("host")) {
      this.setHeader("Host", this.#origin.authority);
    }
    if (auth && !this.hasHeader("authorization")) {
      this.setHeader("Authorization", `Basic ${Buffer.from(auth).toString("base64")}`);
    }
  }

  #announce() {
    if (!this.destroyed) {
      this.emit("socket", this.socket);
    }

    // The plugin does not ask the server first, and a caller that waits for leave would never send.
    if (!this.destroyed && /^100-continue$/i.test(String(this.getHeader("expect")))) {
      this.emit("continue");
    }
  }

  #onTimeout = () => {
    this.emit("timeout");
    this.res?.emit("timeout");
  };

  /** @param {Error} error */
  #fail = (error) => void this.destroy(error);

  /** On a real socket, whoever reads the response finds its end. */
  #onClose = () => {
    if (!this.socket.remotePort) {
      this.destroy();
    }
  };

  /**
   * Fixes the headers. The request leaves after this turn, unless it is destroyed first.
   * @param {number} [wholeLength] of the body, if it is all there
   */
  #begin(wholeLength) {
    if (this.headersSent) {
      return;
    }

    const declared = String(this.getHeader("content-length"));
    const known = this.hasHeader("transfer-encoding") ? undefined : wholeLength;
    const isDeclared = /^\d+$/.test(declared);
    this.#bodyLength = isDeclared ? Number(declared) : (known ?? -1);
    this.headersSent = true;
    this.#body = this.#bodyLength !== 0 || isDeclared ? new PassThrough() : undefined;
    nextTick(() => {
      if (!this.destroyed) {
        this.#send().then((received) => this.#onResponse(received), this.#fail);
      }
    });
  }

  /** @returns {Promise<Received>} */
  async #send() {
    const bodyLength = this.#bodyLength;
    const { method, path } = this;
    const headers = listHeaders(this);
    const body = this.#body?.iterator({ destroyOnReturn: false }) ?? null;
    const url = toUrl(this.#origin, path);
    if (this.hasHeader("upgrade")) {
      return this.#upgrade(headers, bodyLength > 0 ? body : null);
    }
    if (this.#options.cert || this.#options.pfx) {
      throw unsupported("A request cannot have a client certificate. Only node:tls takes one.");
    }

    try {
      const signal = /** @type {any} */ (this.#aborter.signal);
      return await exchange({ url, method, headers, body, bodyLength, signal, isVerbatim: true });
    } catch (error) {
      // fetch's own error only wraps the one that Node gives here.
      throw Object(error).cause ?? error;
    }
  }

  /** @type {(headers: [string, string][], body: AsyncIterable<Uint8Array> | null) => Promise<Received>} */
  #upgrade(headers, body) {
    const { host, port } = this.#origin;
    if (body && !this.hasHeader("content-length")) {
      headers.push(["Content-Length", String(this.#bodyLength)]);
    }
    this.socket.connect({ ...this.#options, host, port, path: undefined });
    return requestUpgrade(this.socket, `${this.method} ${this.path}`, headers, body);
  }

  /** @param {Received} received */
  #onResponse(received) {
    if (this.destroyed) {
      return;
    }

    const response = Object.assign(new IncomingMessage(this.socket), { req: this });
    this.res = response[RECEIVE](received);
    this.socket[TOUCH]();
    if (!received.chunks) {
      this.#handOver(response);
      return;
    }

    response.once("end", () => this.destroy()).once("aborted", () => this.destroy());
    if (!this.emit("response", response)) {
      response.resume();
    }
  }

  /** @param {IncomingMessage} response */
  #handOver(response) {
    const { socket } = this;
    this.#isUpgraded = this.listenerCount("upgrade") > 0;
    socket.off("timeout", this.#onTimeout).off("error", this.#fail).off("close", this.#onClose);
    this.emit(
      "upgrade",
      Object.assign(response, { upgrade: true }),
      socket,
      socket.read() ?? Buffer.alloc(0),
    );
    this.destroy();
  }

  /** For the other methods, Node frames no body unless a header asks for it. */
  get #expectsBody() {
    return !["GET", "HEAD", "DELETE", "OPTIONS"].includes(this.method);
  }

  flushHeaders() {
    this.#begin(this.#expectsBody ? undefined : 0);
  }

  /** @param {...any} args */
  write(...args) {
    if (this.#expectsBody || args[0]?.length !== 0) {
      this.#begin();
    }
    return Reflect.apply(super.write, this, args);
  }

  /** @param {...any} args */
  end(...args) {
    const [chunk, encoding] = args.filter((arg) => typeof arg !== "function");
    this.#begin(chunk ? Buffer.byteLength(chunk, encoding) : 0);
    return Reflect.apply(super.end, this, args);
  }

  /** @type {(chunk: Uint8Array, encoding: string, callback: Callback) => void} */
  _write(chunk, encoding, callback) {
    this.socket[TOUCH]();
    if (chunk.length === 0) {
      callback();
    } else if (!this.#body || (this.#bodyLength < 0 && this.hasHeader("upgrade"))) {
      this.destroy(unsupported("This request's body needs a Content-Length header."));
    } else {
      this.#body.write(chunk, callback);
    }
  }

  /** @param {Callback} callback */
  _final(callback) {
    this.#body?.end();
    nextTick(callback);
  }

  /** @type {(error: Error | null, callback: Callback) => void} */
  _destroy(error, callback) {
    const { res, socket } = this;
    this.#aborter.abort();
    this.#body?.destroy();

    // After a whole response, the socket stays as a kept-alive one does. Clients take its
    // closing for a body that was cut short.
    if (res?.complete && !socket.remotePort) {
      socket.setTimeout(0);
    } else if (!this.#isUpgraded) {
      socket.destroy();
    }
    if (res && !res.complete) {
      nextTick(() => res.destroy(abortedError()));
    }
    callback(error ?? (res ? null : hangUp()));
  }

  abort() {
    if (!this.aborted) {
      this.aborted = true;
      nextTick(() => this.emit("abort"));
      this.destroy();
    }
  }

  /** @type {(ms: number, listener?: () => void) => this} */
  setTimeout(ms, listener) {
    if (!this.destroyed) {
      this.socket.setTimeout(ms);
    }
    return listener ? this.once("timeout", listener) : this;
  }

  // The connection is the plugin's.
  setNoDelay() {}
  setSocketKeepAlive() {}
}
