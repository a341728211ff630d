// node:dns: dns-promises.js with callbacks.

import { checkFunction, checkString } from "../runtime/node-errors.js";
import { defaultOf } from "../runtime/properties.js";
import { nextTick } from "../runtime/ticks.js";
import promises from "./dns-promises.js";
import * as exported from "./dns.js";

export * from "./dns/codes.js";
export {
  getDefaultResultOrder,
  getServers,
  setDefaultResultOrder,
  setServers,
} from "./dns-promises.js";
export { promises };

export const ADDRCONFIG = 32;
export const ALL = 16;
export const V4MAPPED = 8;

/** @type {(hostname: string, ...rest: any[]) => void} */
export function lookup(hostname, ...rest) {
  const callback = rest.pop();
  checkString(hostname, "hostname");
  checkFunction(callback);
  promises
    .lookup(hostname, ...rest)
    .then((/** @type {any} */ found) =>
      nextTick(callback, null, ...(Array.isArray(found) ? [found] : [found.address, found.family])),
    );
}

Object.defineProperty(lookup, Symbol.for("nodejs.util.promisify.custom"), {
  value: promises.lookup,
});

/** @type {(hostname: string, ...rest: any[]) => void} */
function query(hostname, ...rest) {
  const callback = rest.pop();
  checkFunction(callback);
  promises.resolve(hostname).catch((/** @type {Error} */ error) => nextTick(callback, error));
}

export { query as lookupService, query as resolve, query as resolve4, query as resolve6 };
export { query as resolveAny, query as resolveCaa, query as resolveCname, query as resolveMx };
export { query as resolveNaptr, query as resolveNs, query as resolvePtr, query as resolveSoa };
export { query as resolveSrv, query as resolveTlsa, query as resolveTxt, query as reverse };

export class Resolver {}

for (const name of Object.getOwnPropertyNames(promises.Resolver.prototype)) {
  const method = promises.Resolver.prototype[name];
  if (name !== "constructor") {
    Object(Resolver.prototype)[name] = method === promises.resolve ? query : method;
  }
}

export default defaultOf(exported);
