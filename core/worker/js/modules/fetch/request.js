import { Body, BodyOwner, bodyOf, setBody } from "./body.js";
import { Headers, TOKEN } from "./headers.js";

const STANDARD_METHODS = ["DELETE", "GET", "HEAD", "OPTIONS", "POST", "PUT"];
const FORBIDDEN_METHODS = ["CONNECT", "TRACE", "TRACK"];
const REDIRECT_MODES = ["follow", "error", "manual"];

/**
 * @typedef {object} Init
 * @property {string} [method]
 * @property {import("./headers.js").Init} [headers]
 * @property {unknown} [body]
 * @property {string} [redirect]
 * @property {AbortSignal | null} [signal]
 */

/** @param {unknown} input */
function checkUrl(input) {
  const url = URL.parse(`${input}`);
  if (url === null) {
    throw new TypeError(`Failed to parse URL from ${input}`);
  }
  if (url.username || url.password) {
    throw new TypeError(
      "A request's URL cannot include credentials. Send an Authorization header.",
    );
  }
  return url.href;
}

/** @param {string} method */
function checkMethod(method) {
  const upper = method.toUpperCase();
  if (!TOKEN.test(method) || FORBIDDEN_METHODS.includes(upper)) {
    throw new TypeError(`'${method}' is not a supported HTTP method.`);
  }
  return STANDARD_METHODS.includes(upper) ? upper : method;
}

export class Request extends BodyOwner {
  #url = "";
  #method = "";
  #redirect = "";

  /** @type {Headers} */
  #headers;

  /**
   * @param {string | URL | Request} input
   * @param {Init | null} [init]
   */
  constructor(input, init) {
    super();
    const base = input instanceof Request ? input : undefined;
    const {
      method = base?.method ?? "GET",
      headers = base?.headers,
      redirect = base?.redirect ?? "follow",
    } = init ?? {};

    this.#url = base?.url ?? checkUrl(input);
    this.#method = checkMethod(`${method}`);
    this.#headers = new Headers(headers);
    this.#redirect = redirect;
    if (!REDIRECT_MODES.includes(redirect)) {
      throw new TypeError(`redirect must be one of ${REDIRECT_MODES.join(", ")}.`);
    }

    const body =
      base && (init?.body ?? null) === null ? new Body(bodyOf(base).take()) : Body.from(init?.body);
    if (!body.isNull && (this.#method === "GET" || this.#method === "HEAD")) {
      throw new TypeError("Request with GET/HEAD method cannot have body.");
    }
    body.signal =
      init?.signal === undefined ? base && bodyOf(base).signal : (init.signal ?? undefined);
    setBody(this, body, this.#headers);
  }

  get url() {
    return this.#url;
  }

  get method() {
    return this.#method;
  }

  get headers() {
    return this.#headers;
  }

  get redirect() {
    return this.#redirect;
  }

  get signal() {
    return (bodyOf(this).signal ??= new AbortController().signal);
  }

  clone() {
    const { method, headers, redirect } = this;
    const copy = new Request(this.#url, { method, headers, redirect });
    setBody(
      copy,
      Object.assign(bodyOf(this).clone(), { signal: bodyOf(this).signal }),
      copy.headers,
    );
    return copy;
  }
}
