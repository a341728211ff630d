// A server's certificate in Node's form, and the check of its names.

import { lazy } from "../../runtime/native.js";
import { nodeError } from "../../runtime/node-errors.js";
import { Buffer } from "../buffer.js";
import { isIP } from "../net/addresses.js";

/**
 * @typedef {object} Described as the network plugin gives it
 * @property {string} der in base64
 * @property {string} [subject] as in RFC 4514
 * @property {string} [issuer]
 * @property {number} [fromMs]
 * @property {number} [toMs]
 * @property {string[]} names
 * @property {string[]} addresses
 */

/** An attribute that is repeated becomes an array. */
function readName(text = "") {
  /** @type {Record<string, string | string[]>} */
  const name = Object.create(null);
  for (const [, key, escaped] of text.matchAll(/([\w.]+)=((?:\\.|[^\\,+])*)/gs)) {
    const value = escaped.replace(/\\(.)/gs, "$1");
    name[key] = key in name ? [name[key], value].flat() : value;
  }
  return name;
}

/** As OpenSSL prints it: "Jan  2 03:04:05 2030 GMT". */
function formatTime(ms = NaN) {
  const [, day, month, year, time] = new Date(ms).toUTCString().split(" ");
  return `${month} ${day.replace(/^0/, " ")} ${time} ${year} GMT`;
}

/** @type {(raw: Uint8Array, algorithm: string) => string} */
const fingerprint = (raw, algorithm) =>
  String(lazy("node-crypto").createHash(algorithm).update(raw).digest("hex"))
    .toUpperCase()
    .replace(/..(?!$)/g, "$&:");

/**
 * A name that held a comma could otherwise pass for two.
 * @param {string} name
 */
const quote = (name) =>
  /^[\w*.-]*$/.test(name) ? name : JSON.stringify(name).replaceAll(",", "\\u002c");

/**
 * @param {Described[]} chain
 * @param {boolean} withIssuers
 * @returns {Record<string, any>}
 */
export function toPeerCertificate([first, ...rest], withIssuers) {
  const raw = Buffer.from(first.der, "base64");
  const names = [
    ...first.names.map((name) => `DNS:${quote(name)}`),
    ...first.addresses.map((address) => `IP Address:${address}`),
  ];
  return {
    subject: readName(first.subject),
    issuer: readName(first.issuer),
    ...(names.length > 0 && { subjectaltname: names.join(", ") }),
    valid_from: formatTime(first.fromMs),
    valid_to: formatTime(first.toMs),
    fingerprint: fingerprint(raw, "sha1"),
    fingerprint256: fingerprint(raw, "sha256"),
    fingerprint512: fingerprint(raw, "sha512"),
    raw,
    ...(withIssuers && rest.length > 0 && { issuerCertificate: toPeerCertificate(rest, true) }),
  };
}

/** @param {string} name */
const toLabels = (name) => name.toLowerCase().replace(/\.$/, "").split(".");

/** A star stands for one whole label, the first of at least three. @type {(pattern: string, host: string) => boolean} */
function matches(pattern, host) {
  const [wanted, given] = [toLabels(pattern), toLabels(host)];
  return (
    wanted.length === given.length &&
    wanted.every(
      (label, i) => label === given[i] || (i === 0 && label === "*" && wanted.length > 2),
    )
  );
}

/**
 * @param {string} host
 * @param {Record<string, any>} cert
 */
export function checkServerIdentity(host, cert) {
  const listed = String(cert.subjectaltname ?? "").split(", ");
  const ofKind = (/** @type {string} */ kind) =>
    listed.filter((name) => name.startsWith(kind)).map((name) => name.slice(kind.length));
  const names = ofKind("DNS:").length > 0 ? ofKind("DNS:") : [cert.subject?.CN ?? []].flat();
  if (isIP(host) ? ofKind("IP Address:").includes(host) : names.some((n) => matches(n, host))) {
    return undefined;
  }

  const reason = `Host: ${host}. is not in the cert's altnames: ${cert.subjectaltname ?? ""}`;
  const message = `Hostname/IP does not match certificate's altnames: ${reason}`;
  return Object.assign(nodeError("ERR_TLS_CERT_ALTNAME_INVALID", message), { reason, host, cert });
}
