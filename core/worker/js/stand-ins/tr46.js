// Replaces tr46 for whatwg-url, so that its Unicode tables are loaded only for
// a host that needs them.

import { lazy } from "../runtime/native.js";

/** @type {typeof import("tr46").toASCII} */
export function toASCII(domain, options) {
  return /^[ -~]*$/.test(domain) && !/xn--/i.test(domain)
    ? domain.toLowerCase()
    : lazy("idna").toASCII(domain, options);
}
