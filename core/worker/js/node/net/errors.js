// How net, tls and http fail.

import { refusal } from "../../runtime/errors.js";
import { nodeError } from "../../runtime/node-errors.js";

/**
 * Sunaba's own codes are lowercase, and end the run under that code. The others are Node's.
 * @param {import("../../runtime/bus.js").Failure} failure
 */
export const toError = ({ code, message }) =>
  code === code.toLowerCase() ? refusal(code, message) : nodeError(code, message);

/** @param {string} message */
export const unsupported = (message) => nodeError("ERR_METHOD_NOT_IMPLEMENTED", message);

export const noUnixSockets = () =>
  unsupported("A tool cannot use Unix sockets. Connect to a host and port.");

/**
 * Packages extend a server's classes as they load, so this fails only when it is called.
 * @param {string} name such as "http.Server"
 */
export function serverHalf(name) {
  function fail() {
    throw unsupported(
      `${name} is not available: a tool cannot be a server. It can only connect to the hosts in ` +
        "metadata.domainsAllowed.",
    );
  }
  return Object.defineProperty(fail, "name", { value: name.split(".")[1] });
}
