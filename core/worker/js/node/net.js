// node:net, as a client.

import { defaultOf } from "../runtime/properties.js";
import * as exported from "./net.js";
import { serverHalf } from "./net/errors.js";
import { Socket, readConnectArgs } from "./net/socket.js";

export { isIP, isIPv4, isIPv6 } from "./net/addresses.js";
export { Socket, Socket as Stream, connect as createConnection };

/** @param {...any} args */
export function connect(...args) {
  const [options, listener] = readConnectArgs(args);
  const socket = new Socket(options);
  if (options.timeout) {
    socket.setTimeout(options.timeout);
  }
  return socket.connect(options, listener);
}

// The network plugin tries both families, whatever is set here.
export const getDefaultAutoSelectFamily = () => true;
export const getDefaultAutoSelectFamilyAttemptTimeout = () => 250;
export const setDefaultAutoSelectFamily = () => {};
export const setDefaultAutoSelectFamilyAttemptTimeout = () => {};

export const Server = serverHalf("net.Server");
export const createServer = serverHalf("net.createServer");

export default defaultOf(exported);
