// Where a request goes, from the arguments of http.request().

import { lazy } from "../../runtime/native.js";
import { checkString, nodeError } from "../../runtime/node-errors.js";
import { isIPv6 } from "../net/addresses.js";
import { noUnixSockets, unsupported } from "../net/errors.js";
import { checkPort } from "../net/socket.js";

/**
 * @typedef {import("../net/socket.js").Options} Options
 * @typedef {{protocol: string, host: string, port: number, authority: string}} Origin
 *   `authority` is as in a URL, and in the Host header.
 */

/** @param {URL} url */
function toOptions({ protocol, hostname, port, pathname, search, username, password }) {
  return {
    protocol,
    hostname: hostname.replace(/^\[(.*)\]$/, "$1"),
    path: pathname + search,
    ...(port && { port: Number(port) }),
    ...((username || password) && { auth: decodeURIComponent(`${username}:${password}`) }),
  };
}

/**
 * Reads (url?, options?, listener?).
 * @param {any[]} args
 * @returns {[Options, ((response: any) => void) | undefined]}
 */
export function readRequestArgs(args) {
  const [first] = args;
  const url = typeof first === "string" ? new (lazy("url").URL)(first) : first;

  // What url.parse() gives is a set of options already.
  const isUrl = url?.href && url.protocol && url.auth === undefined && url.path === undefined;
  const options = Object.assign(
    {},
    isUrl && toOptions(url),
    ...args.filter((arg) => typeof arg === "object"),
  );
  return [options, args.find((arg) => typeof arg === "function")];
}

/** @param {string} host */
function toUrlHost(host) {
  if (isIPv6(host)) {
    return `[${host}]`;
  }
  if (/[\s/?#@\\]|:(?!.*\]$)/.test(host)) {
    throw nodeError("ERR_INVALID_URL", `Invalid host: ${host}`, TypeError);
  }
  return /^[!-~]+$/.test(host) ? host : new (lazy("url").URL)(`http://${host}`).hostname;
}

/**
 * @param {Options} options
 * @param {string} expected the protocol of the module that was called
 * @returns {Origin}
 */
export function readOrigin(options, expected) {
  const protocol = options.protocol || expected;
  if (protocol !== expected && protocol !== options.agent?.protocol) {
    const message = `Protocol "${protocol}" not supported. Expected "${expected}"`;
    throw nodeError("ERR_INVALID_PROTOCOL", message, TypeError);
  }
  if (options.socketPath) {
    throw noUnixSockets();
  }

  const host = options.hostname || options.host || "localhost";
  const usual = protocol === "https:" ? 443 : 80;
  const port = checkPort(options.port || options.defaultPort || usual);
  checkString(host, "options.host");
  return { protocol, host, port, authority: toUrlHost(host) + (port === usual ? "" : `:${port}`) };
}

/** @param {string} path */
export function checkPath(path) {
  if (/[^\x21-\xff]/.test(path)) {
    const message = "Request path contains unescaped characters";
    throw nodeError("ERR_UNESCAPED_CHARACTERS", message, TypeError);
  }
  return path;
}

/**
 * Dots and escapes stay as they were written, since a signature may cover them.
 * @param {Origin} origin
 * @param {string} path
 */
export function toUrl({ protocol, authority }, path) {
  if (!/^[/?]/.test(checkPath(path))) {
    throw unsupported(
      "A request's path must start with a slash. A tool cannot choose a proxy: the user's is used.",
    );
  }
  const escape = (/** @type {string} */ char) =>
    `%${char.charCodeAt(0).toString(16).toUpperCase()}`;
  return `${protocol}//${authority}${path.replace(/[#\x7f-\xff]/g, escape)}`;
}
