import { native, stringify } from "../../runtime/native.js";
import { showAs } from "../../runtime/properties.js";
import { Body, BodyOwner, bodyOf, setBody } from "./body.js";
import { Headers } from "./headers.js";

export const REDIRECT_STATUSES = [301, 302, 303, 307, 308];
export const NULL_BODY_STATUSES = [101, 204, 205, 304];

/**
 * @typedef {{status?: number, statusText?: string, headers?: import("./headers.js").Init}} Init
 * @typedef {{status: number, statusText: string, headers: Headers, url?: string, redirected?: boolean, type?: string}} Head
 */

/** @type {(head: Head, body: Body) => Response} */
let assemble;

export class Response extends BodyOwner {
  /** @type {Head} */
  #head;

  /**
   * @param {unknown} [content]
   * @param {Init | null} [init]
   */
  constructor(content, init) {
    super();
    const { status = 200, statusText = "", headers } = init ?? {};
    const body = Body.from(content);
    if (!(status >= 200 && status <= 599)) {
      throw new RangeError('init["status"] must be in the range of 200 to 599, inclusive.');
    }
    if (!body.isNull && NULL_BODY_STATUSES.includes(status)) {
      throw new TypeError(`A response with the status ${status} cannot have a body.`);
    }

    this.#head = {
      status: Math.trunc(status),
      statusText: `${statusText}`,
      headers: new Headers(headers),
    };
    setBody(this, body, this.#head.headers);
  }

  static {
    assemble = (head, body) => {
      const response = new Response();
      response.#head = head;
      setBody(response, body, head.headers);
      return response;
    };
  }

  /**
   * @param {unknown} value
   * @param {Init} [init]
   */
  static json(value, init) {
    const text = stringify(value);
    if (text === undefined) {
      throw new TypeError("Value is not JSON serializable");
    }
    const response = new Response(native.encodeUtf8(text), init);
    if (!response.headers.has("content-type")) {
      response.headers.set("content-type", "application/json");
    }
    return response;
  }

  /** @param {string | URL} url */
  static redirect(url, status = 302) {
    if (!REDIRECT_STATUSES.includes(status)) {
      throw new RangeError(`Invalid status code ${status}`);
    }
    return new Response(null, { status, headers: { location: new URL(url).href } });
  }

  static error() {
    return assemble(
      { status: 0, statusText: "", headers: Headers.received([]), type: "error" },
      new Body(null),
    );
  }

  get status() {
    return this.#head.status;
  }

  get ok() {
    return this.status >= 200 && this.status <= 299;
  }

  get statusText() {
    return this.#head.statusText;
  }

  get headers() {
    return this.#head.headers;
  }

  get url() {
    return this.#head.url ?? "";
  }

  get redirected() {
    return this.#head.redirected ?? false;
  }

  get type() {
    return this.#head.type ?? "default";
  }

  clone() {
    return assemble({ ...this.#head, headers: new Headers(this.headers) }, bodyOf(this).clone());
  }
}

showAs(Response.prototype, ({ status, statusText, headers, bodyUsed, ok, redirected, url }) => ({
  ...{ status, statusText, headers, bodyUsed, ok, redirected, url },
}));

/**
 * @param {Head} head
 * @param {import("./body.js").Source} source
 */
export function receivedResponse(head, source) {
  return assemble({ ...head, type: "basic" }, new Body(source));
}
