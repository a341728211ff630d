// One network.socket call of the network plugin, which holds the real connection and does its TLS.

import { Call, request } from "../../runtime/bus.js";
import { nodeError } from "../../runtime/node-errors.js";
import { underWay } from "../../runtime/pending.js";
import { Socket } from "../../runtime/socket.js";
import { toError } from "./errors.js";

/**
 * @typedef {object} TlsParams as in the plugin's manifest
 * @property {string} [serverName]
 * @property {string[]} [protocols]
 * @property {string[]} [authorities]
 * @property {string} [identity]
 * @property {boolean} [skipsName]
 * @property {boolean} [acceptsAny]
 *
 * @typedef {object} Agreement what the event "ready" tells; all but `id` is of TLS
 * @property {number} id
 * @property {boolean} [isTrusted]
 * @property {string} [version]
 * @property {string} [cipher]
 * @property {string} [protocol]
 * @property {import("../tls/certificate.js").Described[]} [certificates]
 */

/** Takes one read and one write at a time. */
export class Link {
  #name;
  #call;

  /** @type {{upload?: Socket, download?: Socket}} */
  #sockets = {};

  /** @type {Agreement | undefined} */
  #agreement;

  /** @type {Error | undefined} */
  #error;

  /** The events that have come. @type {Set<string>} */
  #seen = new Set();

  /** @type {(() => void)[]} */
  #waiting = [];
  #isDrained = false;
  #isWriting = false;

  isReferenced = true;

  /**
   * @param {string} host
   * @param {number} port
   * @param {TlsParams} [tls]
   */
  constructor(host, port, tls) {
    this.#name = `a connection to ${host}:${port}`;
    this.#call = new Call(
      "network.socket",
      { host, port, tls },
      {
        event: (name, value, fd) => this.#onEvent(name, value, fd),
        done: (failure) => failure && this.#fail(toError(failure)),
      },
    );
    underWay.add(this);
  }

  /**
   * Pools leave their connections open. One that has nothing to send is not worth a remark.
   * @returns {import("../../runtime/pending.js").Activity | undefined}
   */
  get activity() {
    const name = this.#isWriting || !this.#agreement ? this.#name : undefined;
    return this.isReferenced ? { kind: "request", name, isSending: this.#isWriting } : undefined;
  }

  /** @type {(name: string, value: Agreement, fd: number) => void} */
  #onEvent(name, value, fd) {
    if (name === "upload" || name === "download") {
      this.#sockets[name]?.close();
      this.#sockets[name] = new Socket(fd);
      if (this.#error) {
        this.#sockets[name].close();
      }
    } else if (name === "ready") {
      this.#agreement = value;
    }
    this.#seen.add(name);
    this.#wake();
  }

  /** @param {Error} error */
  #fail(error) {
    this.#error ??= error;
    underWay.delete(this);
    this.#wake();
  }

  #wake() {
    this.#waiting.splice(0).forEach((resolve) => resolve());
  }

  /** @returns {Promise<void>} */
  #news() {
    return new Promise((resolve) => this.#waiting.push(resolve));
  }

  async ready() {
    while (!this.#agreement) {
      if (this.#error) {
        throw this.#error;
      }
      await this.#news();
    }
    return this.#agreement;
  }

  /**
   * All that is to go before the handshake must have been written.
   * @param {TlsParams} tls
   */
  async startTls(tls) {
    const { id } = await this.ready();
    this.#agreement = undefined;
    await request("network.start-tls", { id, tls }).catch((failure) => {
      throw this.#error ?? toError(failure);
    });
    return this.ready();
  }

  /**
   * A failure comes after the bytes that preceded it.
   * @returns {Uint8Array | null | undefined} null at the end, and undefined until readable()
   */
  readNow() {
    const bytes = this.#sockets.download?.readNow();
    this.#isDrained = bytes?.length === 0;
    if (!this.#isDrained) {
      return bytes;
    }

    // The socket closes the same way, whether or not the connection broke.
    if (this.#seen.has("download-ended")) {
      return null;
    }
    if (this.#error) {
      throw this.#error;
    }
    return undefined;
  }

  readable() {
    return this.#isDrained ? this.#news() : this.#sockets.download?.readable();
  }

  /**
   * Resolves once they have left the daemon, so that the run may end without loss.
   * @param {Uint8Array} bytes
   */
  async write(bytes) {
    this.#isWriting = true;
    const isTaken =
      (await this.#sockets.upload?.write(bytes)) &&
      (await request("network.flush", { id: this.#agreement?.id }).catch(() => false));
    this.#isWriting = false;
    if (!isTaken) {
      throw this.#error ?? Object.assign(nodeError("EPIPE", "write EPIPE"), { syscall: "write" });
    }
  }

  /** Resolves once the server has been told of the end. */
  async end() {
    this.#isWriting = true;
    this.#sockets.upload?.finish();
    while (!this.#seen.has("upload-ended")) {
      if (this.#error) {
        throw this.#error;
      }
      await this.#news();
    }
    this.#isWriting = false;
  }

  close() {
    this.#call.cancel();
    this.#sockets.upload?.close();
    this.#sockets.download?.close();
    this.#fail(nodeError("ERR_SOCKET_CLOSED", "Socket is closed"));
  }
}
