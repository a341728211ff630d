// tls.TLSSocket. The handshake and the encryption are the network plugin's.

import { nextTick } from "../../runtime/ticks.js";
import { serverHalf, unsupported } from "../net/errors.js";
import { ACCEPT, ANNOUNCE, Socket, TAKE_OVER, TLS_PARAMS } from "../net/socket.js";
import { toPeerCertificate } from "./certificate.js";
import { hasOwnNameCheck, toTlsParams } from "./options.js";

/** @typedef {import("../net/socket.js").Options} Options */

export class TLSSocket extends Socket {
  #options;

  /** @type {import("../net/link.js").Agreement | undefined} */
  #agreement;

  encrypted = true;
  authorized = false;

  /** @type {string | null} */
  authorizationError = null;

  /** @type {string | false | null} */
  alpnProtocol = null;

  /** @type {string | false | null} */
  servername = null;

  /**
   * @param {object} [socket] to start TLS on
   * @param {Options} [options]
   */
  constructor(socket, options = {}) {
    super(options);
    this.#options = options;
    if (options.isServer) {
      serverHalf("tls.TLSSocket with isServer")();
    }

    if (socket instanceof Socket) {
      this[TAKE_OVER](socket, toTlsParams(options));
    } else if (socket) {
      // As it loads, http2-wrapper makes such a socket only to look at this.
      this._handle = { _parentWrap: socket };
    }
  }

  /** Node's own name for the start of the handshake, which some database clients call. */
  _start() {
    if (this._handle) {
      nextTick(() => this.destroy(unsupported("TLS can start only on a socket of node:net.")));
    }
  }

  /** @param {Options} options */
  [TLS_PARAMS](options) {
    this.#options = { ...this.#options, ...options };

    // The plugin knows the host already, and in the spelling that a certificate has.
    const { host, servername } = this.#options;
    return toTlsParams({
      ...this.#options,
      host: "",
      servername: servername !== host && servername,
    });
  }

  /** @returns {Error | undefined} */
  #checkName() {
    const { checkServerIdentity, host, servername } = this.#options;
    return hasOwnNameCheck(this.#options)
      ? checkServerIdentity(servername || host || this.remoteAddress, this.getPeerCertificate(true))
      : undefined;
  }

  /** @param {import("../net/link.js").Agreement} agreement */
  [ACCEPT](agreement) {
    this.#agreement = agreement;
    this.alpnProtocol = agreement.protocol ?? false;
    this.servername = this.#options.servername || false;

    const error = agreement.isTrusted ? this.#checkName() : undefined;
    this.authorized = Boolean(agreement.isTrusted) && !error;
    if (!this.authorized) {
      this.authorizationError = error ? (Object(error).code ?? error.message) : "CERT_UNTRUSTED";
    }
    if (error && this.#options.rejectUnauthorized !== false) {
      throw error;
    }
  }

  [ANNOUNCE]() {
    if (!this.destroyed) {
      this.emit("secureConnect");
      this.emit("secure");
    }
  }

  getPeerCertificate(withIssuers = false) {
    const chain = this.#agreement?.certificates ?? [];
    return chain.length > 0 ? toPeerCertificate(chain, withIssuers) : {};
  }

  getProtocol() {
    return this.#agreement?.version ?? null;
  }

  getCipher() {
    const { cipher: name, version } = this.#agreement ?? {};
    return name === undefined ? undefined : { name, standardName: name, version };
  }

  // Sessions are the plugin's.
  getSession() {}

  isSessionReused() {
    return false;
  }

  disableRenegotiation() {}
}
