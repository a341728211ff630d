// Node's options for TLS, as the network plugin takes them.

import { lazy } from "../../runtime/native.js";
import { Buffer } from "../buffer.js";
import { unsupported } from "../net/errors.js";
import { checkServerIdentity } from "./certificate.js";

/** @typedef {import("../net/socket.js").Options} Options */

const CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;

/** @param {any} pem a string or bytes, or an array of them */
const toText = (pem) =>
  [pem]
    .flat()
    .map((each) => Buffer.from(each).toString())
    .join("\n");

/** @param {Options} options */
function readIdentity({ cert, key, passphrase, pfx }) {
  if (pfx) {
    throw unsupported("The option pfx is not supported. Give cert and key, in PEM.");
  }
  if (!cert || !key) {
    return undefined;
  }

  const [first] = [key].flat();
  const plainKey = lazy("node-crypto")
    .createPrivateKey({ key: first.pem ?? first, passphrase: first.passphrase ?? passphrase })
    .export({ type: "pkcs8", format: "pem" });
  return `${toText(cert)}\n${plainKey}`;
}

export class SecureContext {
  /** @param {Options} [options] */
  constructor(options = {}) {
    /** @type {Pick<import("../net/link.js").TlsParams, "authorities" | "identity">} */
    this.context = {
      authorities: options.ca ? (toText(options.ca).match(CERTIFICATE) ?? []) : undefined,
      identity: readIdentity(options),
    };
  }
}

/** @param {Options} options */
export const hasOwnNameCheck = (options) =>
  Boolean(options.checkServerIdentity) && options.checkServerIdentity !== checkServerIdentity;

/**
 * @param {Options} options
 * @returns {import("../net/link.js").TlsParams}
 */
export function toTlsParams(options) {
  const { ALPNProtocols, host, rejectUnauthorized, secureContext, servername } = options;
  return {
    ...(secureContext ?? new SecureContext(options)).context,
    serverName: servername || host || undefined,
    protocols: Array.isArray(ALPNProtocols) ? ALPNProtocols.map(String) : undefined,
    skipsName: hasOwnNameCheck(options),
    acceptsAny: rejectUnauthorized === false,
  };
}
