// node:dns/promises, as far as a client needs it to connect by name.
//
// Nothing is looked up: a query could carry data to a host that the tool may not reach. And the
// network plugin allows hosts by name, so it would refuse the address. So lookup() answers with
// the name, which the plugin resolves once it has checked it.

import { checkString, nodeError } from "../runtime/node-errors.js";
import { defaultOf } from "../runtime/properties.js";
import * as exported from "./dns-promises.js";
import { isIP } from "./net/addresses.js";

export * from "./dns/codes.js";

/**
 * @param {string} hostname
 * @param {number | {family?: number | string, all?: boolean}} [options]
 */
export async function lookup(hostname, options) {
  checkString(hostname, "hostname");
  const { family, all } = typeof options === "number" ? { family: options } : Object(options);
  const found = {
    address: hostname,
    family: isIP(hostname) || (family === 6 || family === "IPv6" ? 6 : 4),
  };
  return all ? [found] : found;
}

/** On ENOTIMP, clients such as nodemailer go on to lookup(). @param {string} hostname */
async function query(hostname) {
  const message =
    "A tool cannot query DNS. Connect by name, or fetch the records from a DNS-over-HTTPS " +
    "service that is in metadata.domainsAllowed.";
  throw Object.assign(nodeError("ENOTIMP", message), { hostname });
}

const QUERIES = /** @type {const} */ ([
  ...["resolve", "resolve4", "resolve6", "resolveAny", "resolveCaa", "resolveCname", "resolveMx"],
  ...["resolveNaptr", "resolveNs", "resolvePtr", "resolveSoa", "resolveSrv", "resolveTlsa"],
  ...["resolveTxt", "reverse"],
]);

export { query as lookupService, query as resolve, query as resolve4, query as resolve6 };
export { query as resolveAny, query as resolveCaa, query as resolveCname, query as resolveMx };
export { query as resolveNaptr, query as resolveNs, query as resolvePtr, query as resolveSoa };
export { query as resolveSrv, query as resolveTlsa, query as resolveTxt, query as reverse };

/** @returns {string[]} */
export const getServers = () => [];
export const setServers = () => {};
export const getDefaultResultOrder = () => "verbatim";
export const setDefaultResultOrder = () => {};

export class Resolver {
  cancel() {}
  setLocalAddress() {}
}

Object.assign(Resolver.prototype, {
  ...Object.fromEntries(QUERIES.map((name) => [name, query])),
  ...{ getServers, setServers },
});

export default defaultOf(exported);
