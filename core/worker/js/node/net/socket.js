// net.Socket: a stream over a Link.

import { checkString, invalidType, nodeError } from "../../runtime/node-errors.js";
import { restoreNames } from "../../runtime/properties.js";
import { nextTick } from "../../runtime/ticks.js";
import { startOwnTimer } from "../../runtime/timers.js";
import { Buffer } from "../buffer.js";
import { Duplex } from "../stream.js";
import { isIPv6 } from "./addresses.js";
import { noUnixSockets } from "./errors.js";
import { Link } from "./link.js";

/**
 * @typedef {import("./link.js").Agreement} Agreement
 * @typedef {import("./link.js").TlsParams} TlsParams
 * @typedef {Record<string, any>} Options
 * @typedef {(error?: Error | null) => void} Callback
 */

/** Members for tls and http, which a tool does not see. */
export const TLS_PARAMS = Symbol("tlsParams");
export const ACCEPT = Symbol("accept");
export const ANNOUNCE = Symbol("announce");
export const TAKE_OVER = Symbol("takeOver");
export const TOUCH = Symbol("touch");

/** @param {Uint8Array} bytes */
export const asBuffer = ({ buffer, byteOffset, length }) =>
  Buffer.from(/** @type {ArrayBuffer} */ (buffer), byteOffset, length);

/**
 * Reads (options), (path) or (port, host?, options?), and a listener after any of them.
 * @param {any[]} args
 * @returns {[Options, (() => void) | undefined]}
 */
export function readConnectArgs(args) {
  const [first, second] = args;
  const listener = typeof args.at(-1) === "function" ? args.at(-1) : undefined;
  const options = Object.assign({}, ...args.filter((arg) => typeof arg === "object"));
  if (typeof first === "string" && Number.isNaN(Number(first))) {
    options.path = first;
  } else if (typeof first !== "object") {
    Object.assign(options, { port: first }, typeof second === "string" && { host: second });
  }
  return [options, listener];
}

/** @param {unknown} port */
export function checkPort(port) {
  if (port === undefined) {
    const message = 'The "options" or "port" or "path" argument must be specified';
    throw nodeError("ERR_MISSING_ARGS", message, TypeError);
  }
  if (typeof port !== "number" && typeof port !== "string") {
    throw invalidType("options.port", "one of type number or string", port);
  }
  const number = Number(port);
  if (!Number.isInteger(number) || number < 1 || number > 65535) {
    const message = `Port should be > 0 and < 65536. Received ${port}.`;
    throw nodeError("ERR_SOCKET_BAD_PORT", message, RangeError);
  }
  return number;
}

export class Socket extends Duplex {
  /** @type {Link | undefined} */
  #link;

  /** Resolves once the connection is made. After a failure it never does. @type {Promise<void> | undefined} */
  #opening;
  #isOpen = false;
  #isReferenced = true;
  #isReceiving = false;

  /** That of a write which waits for the connection. @type {Callback | undefined} */
  #unsent;

  /** The plain socket that this one has taken over. @type {Socket | undefined} */
  #plain;

  /** @type {ReturnType<typeof startOwnTimer> | undefined} */
  #timer;

  /** @type {{host: string, port: number} | undefined} */
  #remote;

  connecting = false;
  bytesRead = 0;
  bytesWritten = 0;

  /** @type {number | undefined} */
  timeout;

  /** @param {Options} [options] */
  constructor(options) {
    const { allowHalfOpen = false, highWaterMark, signal } = options ?? {};
    super({ allowHalfOpen, highWaterMark, signal, emitClose: false });
  }

  /** @param {...any} args */
  connect(...args) {
    const [options, listener] = readConnectArgs(args);
    if (options.path) {
      throw noUnixSockets();
    }
    const remote = { host: options.host || "localhost", port: checkPort(options.port) };
    checkString(remote.host, "options.host");
    if (this.destroyed) {
      Object(this)._undestroy();
    } else if (this.#opening) {
      nextTick(() => this.destroy(nodeError("EISCONN", "The socket is connected already.")));
      return this;
    }

    if (listener) {
      this.once("connect", listener);
    }
    const link = new Link(remote.host, remote.port, this[TLS_PARAMS](options));
    this.#adopt(link);
    this.#remote = remote;
    this.connecting = true;
    this.#open(link.ready());
    return this;
  }

  /** @type {(options: Options) => TlsParams | undefined} */
  [TLS_PARAMS]() {
    return undefined;
  }

  /** Throws to refuse the server, before anything is sent to it. @type {(agreement: Agreement) => void} */
  [ACCEPT]() {}

  [ANNOUNCE]() {}

  /**
   * Goes on with the connection of `plain`, under TLS.
   * @param {Socket} plain
   * @param {TlsParams} tls
   */
  [TAKE_OVER](plain, tls) {
    this.#plain = plain;
    this.connecting = plain.connecting;
    plain.on("error", (error) => this.destroy(error)).on("close", () => this.destroy());

    const start = async () => {
      // An empty write ends after the connecting, and after all that was written before it.
      await new Promise((resolve, reject) =>
        plain.write("", (error) => (error ? reject(error) : resolve(undefined))),
      );
      const link = plain.#link;
      if (!link) {
        throw nodeError("ERR_SOCKET_CLOSED", "Socket is closed");
      }
      plain.#link = undefined;
      this.#remote = plain.#remote;
      this.#adopt(link);
      return link.startTls(tls);
    };
    this.#open(start());
  }

  /** @param {Link} link */
  #adopt(link) {
    this.#link = link;
    link.isReferenced = this.#isReferenced;
  }

  /** @param {Promise<Agreement>} agreed */
  #open(agreed) {
    const opening = new Promise((resolve) => {
      // The socket may have been destroyed meanwhile, and even be connecting anew.
      const isCurrent = () => this.#opening === opening;
      agreed.then(
        (agreement) => isCurrent() && (resolve(undefined), this.#onOpen(agreement)),
        (error) => isCurrent() && this.destroy(error),
      );
    });
    this.#opening = opening;
    this[TOUCH]();
  }

  /** @param {Agreement} agreement */
  #onOpen(agreement) {
    try {
      this[ACCEPT](agreement);
    } catch (error) {
      this.destroy(/** @type {Error} */ (error));
      return;
    }

    const wasConnecting = this.connecting;
    this.#isOpen = true;
    this.connecting = false;
    this[TOUCH]();
    if (wasConnecting) {
      this.emit("connect");
      this.emit("ready");
    }
    this[ANNOUNCE]();

    // The end is noticed even if nobody reads.
    this.#receive();
  }

  async #receive() {
    const link = this.#link;
    if (!link || !this.#isOpen || this.#isReceiving) {
      return;
    }

    let bytes;
    this.#isReceiving = true;
    try {
      // Waiting first lets timers and other sockets have their turn beside a fast server.
      do {
        await link.readable();
      } while (this.#link === link && (bytes = link.readNow()) === undefined);
    } catch (error) {
      this.destroy(/** @type {Error} */ (error));
    }
    this.#isReceiving = false;

    if (bytes === null) {
      this.push(null);
      this.read(0);
    } else if (bytes) {
      this.bytesRead += bytes.length;
      this[TOUCH]();
      this.push(asBuffer(bytes));
    }
  }

  _read() {
    this.#receive();
  }

  /**
   * @param {(link: Link) => Promise<void>} work
   * @param {Callback} callback
   */
  #send(work, callback) {
    if (this.#isOpen && this.#link) {
      // What a callback throws is not this socket's failure.
      work(this.#link).then(() => (this[TOUCH](), nextTick(callback)), callback);
    } else if (this.#opening && !this.#isOpen) {
      this.#unsent = callback;
      this.#opening.then(() => {
        if (this.#unsent === callback) {
          this.#unsent = undefined;
          this.#send(work, callback);
        }
      });
    } else {
      callback(nodeError("ERR_SOCKET_CLOSED", "Socket is closed"));
    }
  }

  /** @type {(chunk: Uint8Array, encoding: string, callback: Callback) => void} */
  _write(chunk, encoding, callback) {
    this.bytesWritten += chunk.length;
    this.#send((link) => link.write(chunk), callback);
  }

  /** @type {(writes: {chunk: Uint8Array}[], callback: Callback) => void} */
  _writev(writes, callback) {
    this._write(Buffer.concat(writes.map(({ chunk }) => chunk)), "buffer", callback);
  }

  /** @param {Callback} callback */
  _final(callback) {
    if (this.#link || this.#plain) {
      this.#send((link) => link.end(), callback);
    } else {
      callback();
    }
  }

  /** @type {(error: Error | null, callback: Callback) => void} */
  _destroy(error, callback) {
    const unsent = this.#unsent;
    this.#link?.close();
    this.#timer?.close();
    this.#link = this.#opening = this.#unsent = undefined;
    this.connecting = this.#isOpen = false;
    callback(error);
    if (unsent) {
      const message = "Socket closed before the connection was established";
      nextTick(unsent, nodeError("ERR_SOCKET_CLOSED_BEFORE_CONNECTION", message));
    }
    this.#plain?.destroy();
    nextTick(() => this.emit("close", Boolean(error)));
  }

  destroySoon() {
    this.end(() => this.destroy());
  }

  resetAndDestroy() {
    return this.destroy();
  }

  /** Notes that the socket is not idle. */
  [TOUCH]() {
    this.#timer?.refresh();
    this.#plain?.[TOUCH]();
  }

  /** @type {(ms: number, listener?: () => void) => this} */
  setTimeout(ms, listener) {
    if (typeof ms !== "number") {
      throw invalidType("msecs", "of type number", ms);
    }
    this.timeout = ms;
    this.#timer?.close();
    if (ms > 0 && !this.destroyed) {
      this.#timer = startOwnTimer(() => this.emit("timeout"), Math.min(ms, 2 ** 31 - 1)).unref();
    }
    return listener ? this[ms > 0 ? "once" : "removeListener"]("timeout", listener) : this;
  }

  // The plugin never delays a write, and a connection lasts no longer than its run.
  setNoDelay() {
    return this;
  }

  setKeepAlive() {
    return this;
  }

  /** @param {boolean} isReferenced */
  #setReferenced(isReferenced) {
    this.#isReferenced = isReferenced;
    if (this.#link) {
      this.#link.isReferenced = isReferenced;
    }
    return this;
  }

  ref() {
    return this.#setReferenced(true);
  }

  unref() {
    return this.#setReferenced(false);
  }

  /** This machine's own address is not shown. */
  address() {
    return this.#isOpen ? { address: "0.0.0.0", family: "IPv4", port: 0 } : {};
  }

  get localAddress() {
    return this.address().address;
  }

  get localPort() {
    return this.address().port;
  }

  /** The host as it was given, since that is what a second connection must ask for. */
  get remoteAddress() {
    return this.#remote?.host;
  }

  get remotePort() {
    return this.#remote?.port;
  }

  get remoteFamily() {
    return this.#remote && (isIPv6(this.#remote.host) ? "IPv6" : "IPv4");
  }

  get pending() {
    return !this.#isOpen;
  }

  get bufferSize() {
    return this.writableLength;
  }

  get readyState() {
    if (this.connecting) {
      return "opening";
    }
    if (this.readable) {
      return this.writable ? "open" : "readOnly";
    }
    return this.writable ? "writeOnly" : "closed";
  }
}

restoreNames({ Socket });
