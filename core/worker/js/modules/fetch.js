// fetch(). Each hop is one network.request, so the daemon checks a redirect's
// target exactly as it checks the first URL.

import { withCallSite } from "../runtime/errors.js";
import { bodyOf } from "./fetch/body.js";
import { exchange, fetchFailed } from "./fetch/exchange.js";
import { Headers } from "./fetch/headers.js";
import { Request } from "./fetch/request.js";
import {
  NULL_BODY_STATUSES,
  REDIRECT_STATUSES,
  Response,
  receivedResponse,
} from "./fetch/response.js";

export { Headers, Request, Response };

const MAX_REDIRECTS = 20;
const BODY_HEADERS = ["content-encoding", "content-language", "content-location", "content-type"];
const CREDENTIAL_HEADERS = ["authorization", "cookie", "proxy-authorization"];

/** @typedef {import("./fetch/exchange.js").Hop} Hop */

/**
 * @param {Hop} hop
 * @param {number} status
 * @param {string} location
 * @returns {Hop}
 */
function redirect(hop, status, location) {
  // Servers put raw UTF-8 here, which reaches us as one character for each byte.
  const escaped = location.replace(/[\x80-\xff]/g, (byte) => `%${byte.charCodeAt(0).toString(16)}`);
  const url = URL.parse(escaped, hop.url.href);
  if (url === null || url.username || url.password) {
    throw fetchFailed("the server redirected to a URL that cannot be used");
  }

  const next = { ...hop, url, headers: new Headers(hop.headers) };
  if (url.origin !== hop.url.origin) {
    CREDENTIAL_HEADERS.forEach((name) => next.headers.delete(name));
  }

  if (status === 303 ? hop.method !== "HEAD" : status <= 302 && hop.method === "POST") {
    BODY_HEADERS.forEach((name) => next.headers.delete(name));
    return { ...next, method: "GET", body: null };
  }
  if (hop.body !== null && !(hop.body instanceof Uint8Array)) {
    throw fetchFailed("a streamed body cannot be sent again after a redirect");
  }
  return next;
}

/** @param {Request} request */
async function follow(request) {
  const body = bodyOf(request);
  /** @type {Hop} */
  let hop = {
    url: new URL(request.url),
    method: request.method,
    headers: new Headers(request.headers),
    body: body.take(),
    signal: body.signal,
  };

  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    hop.url.hash = "";
    const { status, statusText, headers, chunks } = await exchange(hop);
    const location = REDIRECT_STATUSES.includes(status) ? headers.get("location") : null;
    const isFinal = location === null || request.redirect === "manual";
    const hasBody = isFinal && hop.method !== "HEAD" && !NULL_BODY_STATUSES.includes(status);

    if (!hasBody) {
      chunks.return();
    }
    if (isFinal) {
      const head = { status, statusText, headers, url: hop.url.href, redirected: redirects > 0 };
      return receivedResponse(head, hasBody ? chunks : null);
    }
    if (request.redirect === "error") {
      throw fetchFailed('the server redirected, and redirect is "error"');
    }
    hop = redirect(hop, status, location);
  }

  throw fetchFailed(`more than ${MAX_REDIRECTS} redirects`);
}

/**
 * @param {string | URL | Request} input
 * @param {import("./fetch/request.js").Init} [init]
 */
export function fetch(input, init) {
  return withCallSite(() => follow(new Request(input, init)));
}
