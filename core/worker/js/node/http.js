// node:http, as a client.

import { defaultOf } from "../runtime/properties.js";
import * as exported from "./http.js";
import { Agent } from "./http/agent.js";
import { ClientRequest, DEFAULT_AGENT } from "./http/request.js";
import { serverHalf } from "./net/errors.js";

export { METHODS, STATUS_CODES, maxHeaderSize } from "unenv/node/internal/http/constants";
export { IncomingMessage } from "./http/incoming.js";
export { OutgoingMessage, validateHeaderName, validateHeaderValue } from "./http/outgoing.js";
export { Agent, ClientRequest };

export const globalAgent = new Agent({ keepAlive: true });

/** @param {...any} args */
export const request = (...args) => new ClientRequest(...args, { [DEFAULT_AGENT]: globalAgent });

/** @param {...any} args */
export const get = (...args) => request(...args).end();

export const Server = serverHalf("http.Server");
export const ServerResponse = serverHalf("http.ServerResponse");
export const createServer = serverHalf("http.createServer");

export default defaultOf(exported);
