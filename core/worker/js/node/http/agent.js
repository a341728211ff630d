// http.Agent. The network plugin makes and keeps the connections, so an agent only holds options.

import { EventEmitter } from "../events.js";
import { connect } from "../net.js";

export class Agent extends EventEmitter {
  /** @param {Record<string, any>} [options] */
  constructor(options) {
    super();
    this.options = { ...options };

    // These are assigned, not fields, since subclasses have accessors of the same names.
    this.defaultPort = options?.defaultPort ?? 80;
    this.protocol = options?.protocol ?? "http:";
    this.keepAlive = options?.keepAlive ?? false;
    this.keepAliveMsecs = options?.keepAliveMsecs ?? 1000;
    this.maxSockets = options?.maxSockets ?? Infinity;
    this.maxFreeSockets = options?.maxFreeSockets ?? 256;
    this.maxTotalSockets = options?.maxTotalSockets ?? Infinity;
    this.totalSocketCount = 0;
    this.requests = Object.create(null);
    this.sockets = Object.create(null);
    this.freeSockets = Object.create(null);
  }

  static defaultMaxSockets = Infinity;

  /** @param {...any} args */
  createConnection(...args) {
    return connect(...args);
  }

  /** @param {Record<string, any>} [options] */
  getName({ host, port, localAddress } = {}) {
    return `${host || "localhost"}:${port ?? ""}:${localAddress ?? ""}`;
  }

  destroy() {}
}
