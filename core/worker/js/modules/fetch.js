// fetch(). It is one network.request, which also follows the redirects.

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

/** Why the network plugin left a redirect unfollowed. */
const OBSTACLES = {
  location: "the server redirected to a URL that cannot be used",
  body: "a streamed body cannot be sent again after a redirect",
  count: "more than 20 redirects",
};

/**
 * @param {Request} request
 * @param {import("./fetch/exchange.js").Reply} reply
 */
function findProblem({ redirect }, { status, headers, unfollowed }) {
  if (redirect === "error" && REDIRECT_STATUSES.includes(status) && headers.has("location")) {
    return 'the server redirected, and redirect is "error"';
  }
  return unfollowed && OBSTACLES[unfollowed];
}

/** @param {Request} request */
async function send(request) {
  const body = bodyOf(request);
  const [url] = request.url.split("#", 1);
  const reply = await exchange({
    url,
    method: request.method,
    headers: [...request.headers],
    body: body.take(),
    signal: body.signal,
    follows: request.redirect === "follow",
  });
  const { status, statusText, headers, chunks, redirectedTo } = reply;
  const problem = findProblem(request, reply);
  const hasBody = !problem && request.method !== "HEAD" && !NULL_BODY_STATUSES.includes(status);

  if (!hasBody) {
    chunks.return();
  }
  if (problem) {
    throw fetchFailed(problem);
  }
  const head = {
    status,
    statusText,
    headers,
    url: redirectedTo ?? url,
    redirected: !!redirectedTo,
  };
  return receivedResponse(head, hasBody ? chunks : null);
}

/**
 * @param {string | URL | Request} input
 * @param {import("./fetch/request.js").Init} [init]
 */
export function fetch(input, init) {
  return withCallSite(() => send(new Request(input, init)));
}
