// The standard WebSocket, over the client of the ws package.

import Client from "ws-client";
import { lazy } from "../runtime/native.js";
import { restoreNames, showAs } from "../runtime/properties.js";

const { Event, EventTarget, getEventAttributeValue, setEventAttributeValue } = lazy("events");
const { MessageEvent } = lazy("message-channel");

const STATES = { CONNECTING: 0, OPEN: 1, CLOSING: 2, CLOSED: 3 };
const MAX_REASON_BYTES = 123;

export class CloseEvent extends Event {
  /**
   * @param {string} type
   * @param {CloseEventInit} [options]
   */
  constructor(type, options = {}) {
    super(type, options);
    this.code = options.code ?? 0;
    this.reason = options.reason ?? "";
    this.wasClean = options.wasClean ?? false;
  }
}

/** @param {string | URL} text */
function readUrl(text) {
  const url = URL.parse(String(text));
  if (!url || !/^(ws|http)s?:$/.test(url.protocol) || url.href.includes("#")) {
    throw new DOMException("Expected a ws: or wss: URL without a fragment.", "SyntaxError");
  }
  url.protocol = url.protocol.replace("http", "ws");
  return url;
}

export class WebSocket extends EventTarget {
  #url;
  #client;
  #binaryType = "blob";

  /**
   * @param {string | URL} url
   * @param {string | string[] | {protocols?: string | string[], headers?: HeadersInit}} [init]
   *   As in Node, it may give headers.
   */
  constructor(url, init = []) {
    super();
    const { protocols = [], headers } =
      typeof init === "string" || Array.isArray(init) ? { protocols: init } : Object(init);
    this.#url = readUrl(url);
    try {
      this.#client = new Client(this.#url.href, protocols, {
        headers: headers && Object.fromEntries(new Headers(headers)),

        // A listener may wait for a promise before it is ready for the next message.
        allowSynchronousEvents: false,
      });
    } catch (error) {
      throw error instanceof SyntaxError ? new DOMException(error.message, "SyntaxError") : error;
    }

    this.#client.binaryType = "arraybuffer";
    this.#client
      .on("open", () => this.dispatchEvent(new Event("open")))
      .on("message", (data, isBinary) => this.#onMessage(data, isBinary))
      .on("error", (error) =>
        this.dispatchEvent(Object.assign(new Event("error"), { error, message: error.message })),
      )
      .on("close", (code, reason) =>
        this.dispatchEvent(
          new CloseEvent("close", { code, reason: String(reason), wasClean: code !== 1006 }),
        ),
      );
  }

  /** @type {(content: ArrayBuffer, isBinary: boolean) => void} */
  #onMessage(content, isBinary) {
    const asBinary = () => (this.#binaryType === "blob" ? new Blob([content]) : content);
    const data = isBinary ? asBinary() : String(content);
    this.dispatchEvent(new MessageEvent("message", { data, origin: this.#url.origin }));
  }

  /** @param {unknown} data */
  send(data) {
    if (this.readyState === STATES.CONNECTING) {
      throw new DOMException("Sent before connected.", "InvalidStateError");
    }

    // The bytes may be compressed later, and the caller is free to change them now.
    if (ArrayBuffer.isView(data)) {
      this.#client.send(data.buffer.slice(data.byteOffset, data.byteOffset + data.byteLength));
    } else if (data instanceof ArrayBuffer) {
      this.#client.send(data.slice(0));
    } else {
      this.#client.send(typeof data === "object" && data instanceof Blob ? data : String(data));
    }
  }

  /** @type {(code?: number, reason?: string) => void} */
  close(code, reason) {
    if (code !== undefined && code !== 1000 && !(code >= 3000 && code <= 4999)) {
      throw new DOMException("The code must be 1000, or from 3000 to 4999.", "InvalidAccessError");
    }
    if (reason && new TextEncoder().encode(reason).length > MAX_REASON_BYTES) {
      throw new DOMException(`The reason is over ${MAX_REASON_BYTES} bytes.`, "SyntaxError");
    }
    this.#client.close(code ?? (reason ? 1000 : undefined), reason);

    // A tool need not wait for the server's answer, and is not to be told of this timer.
    this.#client._closeTimer?.unref();
  }

  get binaryType() {
    return this.#binaryType;
  }

  set binaryType(type) {
    if (type === "blob" || type === "arraybuffer") {
      this.#binaryType = type;
    }
  }

  get url() {
    return this.#url.href;
  }

  get readyState() {
    return this.#client.readyState;
  }

  get bufferedAmount() {
    return this.#client.bufferedAmount;
  }

  get protocol() {
    return this.#client.protocol;
  }

  get extensions() {
    return this.#client.extensions;
  }
}

for (const type of ["open", "message", "error", "close"]) {
  Object.defineProperty(WebSocket.prototype, `on${type}`, {
    configurable: true,
    get() {
      return getEventAttributeValue(this, type);
    },
    set(listener) {
      setEventAttributeValue(this, type, listener);
    },
  });
}

Object.assign(WebSocket, STATES);
Object.assign(WebSocket.prototype, STATES);
restoreNames({ CloseEvent, WebSocket });
showAs(WebSocket.prototype, ({ url, readyState }) => ({ url, readyState }));
