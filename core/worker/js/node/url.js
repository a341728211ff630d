// node:url. The older API is Node's own, as unenv publishes it.

import legacy from "unenv/node/url";
import { URL, URLSearchParams } from "../modules/url.js";
import { lazy } from "../runtime/native.js";
import { defaultOf } from "../runtime/properties.js";
import { resolve as resolvePath } from "./path.js";
import * as exported from "./url.js";

export { URL, URLSearchParams };
export const { fileURLToPath, parse, resolve, urlToHttpOptions } = legacy;

/** @param {string} domain */
export const domainToASCII = (domain) =>
  URL.canParse(`ws://${domain}`) ? new URL(`ws://${domain}`).hostname : "";

/** @param {string} domain */
export const domainToUnicode = (domain) => lazy("idna").toUnicode(domainToASCII(domain)).domain;

/** @param {string} path */
export function pathToFileURL(path) {
  const url = new URL("file:///");
  const absolute = resolvePath(path).replace(/(?<!\/)$/, path.endsWith("/") ? "/" : "");
  url.pathname = absolute.replace(/[%\\\t\n\r[\]^|]/g, encodeURIComponent).replaceAll("~", "%7E");
  return url;
}

/** @type {(url: any, options?: import("node:url").URLFormatOptions) => string} */
export function format(url, { auth = true, fragment = true, search = true, unicode } = {}) {
  if (!(url instanceof URL)) {
    return legacy.format(url);
  }

  const copy = Object.assign(
    new URL(url.href),
    auth ? {} : { username: "", password: "" },
    fragment ? {} : { hash: "" },
    search ? {} : { search: "" },
  );
  const start = copy.href.indexOf(copy.hostname, copy.username ? copy.href.indexOf("@") : 0);
  const host = unicode ? domainToUnicode(copy.hostname) : copy.hostname;
  return copy.href.slice(0, start) + host + copy.href.slice(start + copy.hostname.length);
}

export default defaultOf(exported);
