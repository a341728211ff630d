// node:https, as a client.

import { lazy } from "../runtime/native.js";
import { defaultOf, restoreNames } from "../runtime/properties.js";
import { Agent as HttpAgent } from "./http/agent.js";
import { ClientRequest, DEFAULT_AGENT } from "./http/request.js";
import * as exported from "./https.js";
import { serverHalf } from "./net/errors.js";

export class Agent extends HttpAgent {
  /** @param {Record<string, any>} [options] */
  constructor(options) {
    super({ defaultPort: 443, protocol: "https:", ...options });
  }

  /** @param {...any} args */
  createConnection(...args) {
    return lazy("node-tls").connect(...args);
  }
}

restoreNames({ Agent });

export const globalAgent = new Agent({ keepAlive: true });

/** @param {...any} args */
export const request = (...args) => new ClientRequest(...args, { [DEFAULT_AGENT]: globalAgent });

/** @param {...any} args */
export const get = (...args) => request(...args).end();

export const Server = serverHalf("https.Server");
export const createServer = serverHalf("https.createServer");

export default defaultOf(exported);
