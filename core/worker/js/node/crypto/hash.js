// Hashes and HMAC.

import { parse } from "../../runtime/native.js";
import { checkInteger, checkString, nodeError } from "../../runtime/node-errors.js";
import { encode, NO_BYTES, toBytes } from "./encoding.js";
import { LazyTransform, step } from "./lazy-transform.js";
import { secretBytes } from "./material.js";
import { openssl, withCodes } from "./openssl.js";

/**
 * @typedef {import("./openssl.js").HashHandle} HashHandle
 * @typedef {import("node:stream").TransformCallback} Done
 * @typedef {import("node:crypto").HashOptions} HashOptions
 * @typedef {{name: string, size: number, extendable: boolean, blank: HashHandle}} Digest
 */

/**
 * Copying a blank context is much quicker than looking up an algorithm.
 * @type {Map<string, Digest>}
 */
const digests = new Map();

/** @param {string} name */
function findDigest(name) {
  const blank = digests.has(name) ? undefined : openssl.hashNew(name);
  if (blank) {
    const digest = { ...parse(openssl.hashDescribe(blank)), blank };
    // OpenSSL 3.4 took away SHAKE's default length, which Node keeps.
    digests.set(name, { ...digest, size: digest.size || (digest.name.endsWith("128") ? 16 : 32) });
  }
  return digests.get(name);
}

/**
 * @param {string} name
 * @param {string} [argument]
 */
export function requireDigest(name, argument = "digest") {
  checkString(name, argument);
  const digest = findDigest(name);
  if (!digest) {
    throw nodeError("ERR_CRYPTO_INVALID_DIGEST", `Invalid digest: ${name}`, TypeError);
  }
  return digest;
}

/** @type {(digest: Digest, data: Uint8Array) => import("./openssl.js").Bytes} */
export function digestBytes({ blank, size }, data) {
  const handle = openssl.hashCopy(blank);
  openssl.hashUpdate(handle, data);
  return openssl.hashFinish(handle, size);
}

/** @type {(digest: Digest, options?: HashOptions) => number} */
function outputLength(digest, options) {
  const length = options?.outputLength ?? digest.size;
  checkInteger(length, "options.outputLength", 0, 2 ** 31 - 1);
  if (length !== digest.size && !digest.extendable) {
    const message = `Output length ${length} is invalid for ${digest.name}, which does not support XOF`;
    throw nodeError("ERR_OSSL_EVP_NOT_XOF_OR_INVALID_LENGTH", message);
  }
  return length;
}

const finalized = () => nodeError("ERR_CRYPTO_HASH_FINALIZED", "Digest already called");

export class Hash extends LazyTransform {
  /** @type {Digest} */
  #digest;
  /** @type {HashHandle} */
  #handle;
  #length;
  #spent = false;
  /**
   * Kept because digest() may follow the end of the stream.
   * @type {Uint8Array | undefined}
   */
  #result;

  /**
   * @param {string | Hash} algorithm
   * @param {HashOptions} [options]
   */
  constructor(algorithm, options) {
    super(options);
    if (typeof algorithm === "object" && algorithm instanceof Hash) {
      this.#digest = algorithm.#digest;
      this.#handle = openssl.hashCopy(algorithm.#open());
    } else {
      checkString(algorithm, "algorithm");
      const digest = findDigest(algorithm);
      if (!digest) {
        throw new Error("Digest method not supported");
      }
      this.#digest = digest;
      this.#handle = openssl.hashCopy(digest.blank);
    }
    this.#length = outputLength(this.#digest, options);
  }

  #open() {
    if (this.#result) {
      throw finalized();
    }
    return this.#handle;
  }

  #finish() {
    return (this.#result ??= openssl.hashFinish(this.#handle, this.#length));
  }

  /** @param {HashOptions} [options] */
  copy(options) {
    return new Hash(this, options);
  }

  /** @type {(data: unknown, encoding?: string) => this} */
  update(data, encoding) {
    if (typeof data === "string" && (!encoding || encoding === "utf8")) {
      openssl.hashUpdateText(this.#open(), data);
    } else {
      openssl.hashUpdate(this.#open(), toBytes(data, "data", encoding));
    }
    return this;
  }

  /** @param {string} [encoding] */
  digest(encoding) {
    if (this.#spent) {
      throw finalized();
    }
    this.#spent = true;
    return encode(this.#finish(), encoding);
  }

  /** @type {(chunk: unknown, encoding: string, done: Done) => void} */
  _transform(chunk, encoding, done) {
    step(done, () => void this.update(chunk, encoding));
  }

  /** @param {Done} done */
  _flush(done) {
    step(done, () => this.#finish().slice());
  }
}

export class Hmac extends LazyTransform {
  /** @type {import("./openssl.js").HmacHandle | undefined} */
  #handle;

  /**
   * @param {string} algorithm
   * @param {unknown} key
   * @param {import("node:stream").TransformOptions} [options]
   */
  constructor(algorithm, key, options) {
    super(options);
    const { name } = requireDigest(algorithm, "hmac");
    this.#handle = withCodes(() => openssl.hmacNew(name, secretBytes(key, options?.encoding)));
  }

  /** @type {(data: unknown, encoding?: string) => this} */
  update(data, encoding) {
    if (!this.#handle) {
      throw finalized();
    }
    openssl.hmacUpdate(this.#handle, toBytes(data, "data", encoding));
    return this;
  }

  /** @param {string} [encoding] */
  digest(encoding) {
    const result = this.#handle ? openssl.hmacFinish(this.#handle) : NO_BYTES;
    this.#handle = undefined;
    return encode(result, encoding);
  }

  /** @type {(chunk: unknown, encoding: string, done: Done) => void} */
  _transform(chunk, encoding, done) {
    step(done, () => void this.update(chunk, encoding));
  }

  /** @param {Done} done */
  _flush(done) {
    step(done, () => this.digest());
  }
}

/** @type {(algorithm: string, options?: HashOptions) => Hash} */
export const createHash = (algorithm, options) => new Hash(algorithm, options);

/** @type {(...args: ConstructorParameters<typeof Hmac>) => Hmac} */
export const createHmac = (algorithm, key, options) => new Hmac(algorithm, key, options);

/** @type {(algorithm: string, data: unknown, options?: string | {outputEncoding?: string, outputLength?: number}) => any} */
export function hash(algorithm, data, options = {}) {
  const { outputEncoding = "hex", outputLength } =
    typeof options === "string" ? { outputEncoding: options } : options;
  return new Hash(algorithm, { outputLength }).update(data).digest(outputEncoding);
}

export const getHashes = () => openssl.listHashes().split(" ").filter(findDigest).sort();
