// What Request and Response share. A body becomes a ReadableStream only when
// the tool asks for one.

import { concatBytes, toBytes, viewBytes } from "../../runtime/bytes.js";
import { withCallSite } from "../../runtime/errors.js";
import { lazy, native, parse } from "../../runtime/native.js";

/** @typedef {Uint8Array | AsyncIterable<Uint8Array> | null} Source */

/** @param {AsyncIterable<unknown>} chunks */
async function* toByteChunks(chunks) {
  for await (const chunk of chunks) {
    const bytes = toBytes(chunk);
    if (bytes === undefined) {
      throw new TypeError("The chunks of a body must be bytes or strings.");
    }
    yield bytes;
  }
}

/**
 * The tag is read first, so that other bodies load neither Blob nor FormData.
 * @param {any} init
 * @returns {{bytes: Uint8Array, type?: string}}
 */
function encode(init) {
  const tag = init[Symbol.toStringTag];
  if (tag === "FormData") {
    return lazy("form-data").encodeMultipart(init);
  }

  const shared = tag === "Blob" || tag === "File" ? lazy("blob").bytesOf(init) : undefined;
  if (shared !== undefined) {
    return { bytes: shared, type: init.type || undefined };
  }

  const bytes = viewBytes(init);
  if (bytes !== undefined) {
    return { bytes: bytes.slice() };
  }
  const type = tag === "URLSearchParams" ? "application/x-www-form-urlencoded" : "text/plain";
  return { bytes: native.encodeUtf8(`${init}`), type: `${type};charset=UTF-8` };
}

export class Body {
  /** @type {Source} */
  #source;

  /** @type {import("web-streams-polyfill").ReadableStream<Uint8Array> | undefined} */
  #stream;

  isUsed = false;

  /** @type {string | undefined} The Content-Type that the body implies. */
  type;

  /** @type {AbortSignal | undefined} A request's, if it was given one. */
  signal;

  /** @param {Source} source */
  constructor(source) {
    this.#source = source;
  }

  /** @param {any} init what a tool passed as a body */
  static from(init) {
    if (init === undefined || init === null) {
      return new Body(null);
    }
    if (typeof init[Symbol.asyncIterator] === "function") {
      return new Body(toByteChunks(init));
    }

    const { bytes, type } = encode(init);
    return Object.assign(new Body(bytes), { type });
  }

  get isNull() {
    return this.#source === null;
  }

  get stream() {
    const source = this.#source;
    if (source === null) {
      return null;
    }

    if (this.#stream === undefined) {
      // A copy, since a Blob or a clone may share the bytes.
      const chunks =
        source instanceof Uint8Array ? [source.slice()].values() : source[Symbol.asyncIterator]();
      this.#stream = new (lazy("streams").ReadableStream)(
        {
          pull: async (controller) => {
            this.isUsed = true;
            const { done, value } = await chunks.next();
            return done ? controller.close() : controller.enqueue(value);
          },
          cancel: async () => {
            this.isUsed = true;
            await chunks.return?.();
          },
        },
        { highWaterMark: 0 },
      );
    }
    return this.#stream;
  }

  #checkUnused() {
    if (this.isUsed || this.#stream?.locked) {
      throw new TypeError("Body is unusable: Body has already been read");
    }
  }

  /** @returns {Source} */
  take() {
    this.#checkUnused();
    this.isUsed = !this.isNull;
    return this.#stream && !(this.#source instanceof Uint8Array) ? this.#stream : this.#source;
  }

  clone() {
    this.#checkUnused();
    const source = this.#source;
    if (source === null || source instanceof Uint8Array) {
      return new Body(source);
    }

    const [mine, theirs] = lazy("streams").ReadableStream.from(source).tee();
    this.#source = mine;
    this.#stream = undefined;
    return new Body(theirs);
  }

  async bytes() {
    const source = this.take();
    const chunks = [];
    for await (const chunk of source instanceof Uint8Array ? [source] : (source ?? [])) {
      chunks.push(chunk);
    }
    return concatBytes(chunks);
  }

  async text() {
    return new (lazy("encoding").TextDecoder)().decode(await this.bytes());
  }
}

/** @type {WeakMap<BodyOwner, Body>} */
const bodies = new WeakMap();

/** @param {BodyOwner} owner */
export function bodyOf(owner) {
  return /** @type {Body} */ (bodies.get(owner));
}

/**
 * @param {BodyOwner} owner
 * @param {Body} body
 * @param {import("./headers.js").Headers} headers
 */
export function setBody(owner, body, headers) {
  bodies.set(owner, body);
  if (body.type !== undefined && !headers.has("content-type")) {
    headers.set("content-type", body.type);
  }
}

/** @param {BodyOwner} owner a Request or a Response */
function contentTypeOf(owner) {
  return /** @type {import("./response.js").Response} */ (owner).headers.get("content-type") ?? "";
}

export class BodyOwner {
  get body() {
    return bodyOf(this).stream;
  }

  get bodyUsed() {
    return bodyOf(this).isUsed;
  }

  bytes() {
    return withCallSite(() => bodyOf(this).bytes());
  }

  arrayBuffer() {
    return withCallSite(async () => (await bodyOf(this).bytes()).buffer);
  }

  text() {
    return withCallSite(() => bodyOf(this).text());
  }

  blob() {
    return withCallSite(async () => {
      const { Blob, adopt } = lazy("blob");
      const bytes = await bodyOf(this).bytes();
      return adopt(new Blob([], { type: contentTypeOf(this).replace(/\s*;\s*/g, ";") }), bytes);
    });
  }

  formData() {
    return withCallSite(async () =>
      lazy("form-parser").parseForm(await bodyOf(this).bytes(), contentTypeOf(this)),
    );
  }

  json() {
    return withCallSite(async () => parse(await bodyOf(this).text()));
  }
}
