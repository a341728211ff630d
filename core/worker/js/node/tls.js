// node:tls, as a client.

import { defaultOf } from "../runtime/properties.js";
import { serverHalf } from "./net/errors.js";
import { readConnectArgs } from "./net/socket.js";
import * as exported from "./tls.js";
import { SecureContext } from "./tls/options.js";
import { TLSSocket } from "./tls/socket.js";

export { checkServerIdentity } from "./tls/certificate.js";
export { SecureContext, TLSSocket };

/** @param {...any} args */
export function connect(...args) {
  const [options, listener] = readConnectArgs(args);
  const socket = new TLSSocket(options.socket, options);
  if (listener) {
    socket.once("secureConnect", listener);
  }
  if (options.socket) {
    socket._start();
    return socket;
  }

  if (options.timeout) {
    socket.setTimeout(options.timeout);
  }
  return socket.connect(options);
}

/** @param {import("./net/socket.js").Options} [options] */
export const createSecureContext = (options) => new SecureContext(options);

// Packages read these to build options of their own. The system's settings decide.
export const DEFAULT_CIPHERS = "DEFAULT";
export const DEFAULT_ECDH_CURVE = "auto";
export const DEFAULT_MAX_VERSION = "TLSv1.3";
export const DEFAULT_MIN_VERSION = "TLSv1.2";

/** The user's authorities stay in the network plugin. @type {readonly string[]} */
export const rootCertificates = Object.freeze([]);

export const Server = serverHalf("tls.Server");
export const createServer = serverHalf("tls.createServer");

export default defaultOf(exported);
