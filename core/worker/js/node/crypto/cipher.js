// Symmetric ciphers.

import { lazy, parse } from "../../runtime/native.js";
import { checkString, nodeError } from "../../runtime/node-errors.js";
import { NO_BYTES, toBuffer, toBytes } from "./encoding.js";
import { LazyTransform, step } from "./lazy-transform.js";
import { secretBytes } from "./material.js";
import { openssl, withCodes } from "./openssl.js";

/**
 * @typedef {import("node:stream").TransformCallback} Done
 * @typedef {import("node:stream").TransformOptions & {authTagLength?: number}} Options
 * @typedef {[name: string, key: unknown, iv: unknown, options?: Options]} Arguments
 * @typedef {{mode: string, keyLength: number, ivLength: number, blockSize: number, authenticated: boolean}} Traits
 */

const FULL_TAG_BYTES = 16;
const GCM_TAG_BYTES = [4, 8, 12, 13, 14, 15, 16];

/** @type {(operation: string) => Error} */
const invalidState = (operation) =>
  nodeError("ERR_CRYPTO_INVALID_STATE", `Invalid state for operation ${operation}`);

/** @param {unknown} length */
const invalidTag = (length) =>
  nodeError(
    "ERR_CRYPTO_INVALID_AUTH_TAG",
    `Invalid authentication tag length: ${length}`,
    TypeError,
  );

const notAuthentic = () => new Error("Unsupported state or unable to authenticate data");

/** @type {(encoding: string) => import("node:string_decoder").StringDecoder} */
const newDecoder = (encoding) =>
  new (lazy("node-string_decoder").StringDecoder)(/** @type {BufferEncoding} */ (encoding));

/** @type {(name: string) => Traits} */
export function requireCipher(name) {
  checkString(name, "cipher");
  const traits = openssl.cipherDescribe(name);
  if (!traits) {
    throw nodeError("ERR_CRYPTO_UNKNOWN_CIPHER", "Unknown cipher");
  }
  return parse(traits);
}

/** @type {(traits: Traits, key: Uint8Array, iv: Uint8Array) => void} */
function checkLengths({ mode, ivLength, keyLength }, key, iv) {
  if (mode === "gcm" ? iv.length < 1 || iv.length > 128 : iv.length !== ivLength) {
    throw nodeError("ERR_CRYPTO_INVALID_IV", "Invalid initialization vector", TypeError);
  }
  if (key.length !== keyLength) {
    throw nodeError("ERR_CRYPTO_INVALID_KEYLEN", "Invalid key length", RangeError);
  }
}

/** @type {(traits: Traits, length: number) => boolean} */
const allowsTag = ({ mode }, length) =>
  mode === "gcm"
    ? GCM_TAG_BYTES.includes(length)
    : Number.isInteger(length) && length >= 1 && length <= FULL_TAG_BYTES;

class Cipher extends LazyTransform {
  #traits;
  #encrypts;
  #tagLength;
  /** @type {import("./openssl.js").CipherHandle | undefined} */
  #handle;
  /** @type {Uint8Array | undefined} */
  #tag;
  /** @type {import("node:string_decoder").StringDecoder | undefined} */
  #decoder;

  /**
   * @param {boolean} encrypts
   * @param {Arguments} args
   */
  constructor(encrypts, ...[name, key, iv, options]) {
    super(options);
    const keyBytes = secretBytes(key, options?.encoding);
    const ivBytes = iv === null ? NO_BYTES : toBytes(iv, "iv");
    const traits = requireCipher(name);
    checkLengths(traits, keyBytes, ivBytes);

    this.#traits = traits;
    this.#encrypts = encrypts;
    this.#tagLength =
      options?.authTagLength ?? (traits.mode === "gcm" ? undefined : FULL_TAG_BYTES);
    if (traits.authenticated && !allowsTag(traits, this.#tagLength ?? FULL_TAG_BYTES)) {
      throw invalidTag(this.#tagLength);
    }
    this.#handle = withCodes(() => openssl.cipherNew(name, Number(encrypts), keyBytes, ivBytes));
  }

  /** @type {(operation: string, allowed?: boolean) => import("./openssl.js").CipherHandle} */
  #open(operation, allowed = true) {
    if (!this.#handle || !allowed) {
      throw invalidState(operation);
    }
    return this.#handle;
  }

  /**
   * A character, or a group of base64, may straddle two outputs.
   * @type {(bytes: Uint8Array, encoding: string | undefined, method: "write" | "end") => any}
   */
  #encode(bytes, encoding, method) {
    if (!encoding || encoding === "buffer") {
      return toBuffer(bytes);
    }
    this.#decoder ??= newDecoder(encoding);
    return this.#decoder[method](toBuffer(bytes));
  }

  /** @type {(data: unknown, inputEncoding?: string, outputEncoding?: string) => any} */
  update(data, inputEncoding, outputEncoding) {
    const handle = this.#handle;
    if (!handle) {
      throw new Error("Trying to add data in unsupported state");
    }
    const input = toBytes(data, "data", inputEncoding);
    const { blockSize } = this.#traits;
    const output = new Uint8Array(input.length + (blockSize > 1 ? 2 * blockSize : 0));
    const length = withCodes(() => openssl.cipherUpdate(handle, input, output));
    return this.#encode(output.subarray(0, length), outputEncoding, "write");
  }

  /** @param {string} [encoding] */
  final(encoding) {
    const handle = this.#open("final");
    this.#handle = undefined;
    const rest = this.#traits.authenticated
      ? this.#finishWithTag(handle)
      : withCodes(() => openssl.cipherFinish(handle));
    return this.#encode(rest, encoding, "end");
  }

  /** @param {import("./openssl.js").CipherHandle} handle */
  #finishWithTag(handle) {
    if (this.#encrypts) {
      const rest = openssl.cipherFinish(handle);
      this.#tag = new Uint8Array(this.#tagLength ?? FULL_TAG_BYTES);
      openssl.cipherExchangeTag(handle, this.#tag);
      return rest;
    }

    // Given no tag, OpenSSL's ChaCha20-Poly1305 would accept any data.
    if (!this.#tag) {
      throw notAuthentic();
    }
    try {
      openssl.cipherExchangeTag(handle, this.#tag);
      return openssl.cipherFinish(handle);
    } catch {
      throw notAuthentic();
    }
  }

  setAutoPadding(padded = true) {
    openssl.cipherSetPadding(this.#open("setAutoPadding"), padded ? 1 : 0);
    return this;
  }

  /** @type {(data: unknown, options?: {encoding?: string}) => this} */
  setAAD(data, options) {
    const handle = this.#open("setAAD", this.#traits.authenticated);
    withCodes(() => openssl.cipherAuthenticate(handle, toBytes(data, "buffer", options?.encoding)));
    return this;
  }

  getAuthTag() {
    if (!this.#encrypts || !this.#tag) {
      throw invalidState("getAuthTag");
    }
    return toBuffer(this.#tag.slice());
  }

  /** @type {(tag: unknown, encoding?: string) => this} */
  setAuthTag(tag, encoding) {
    const bytes = toBytes(tag, "buffer", encoding);
    this.#open("setAuthTag", this.#traits.authenticated && !this.#encrypts && !this.#tag);
    if (
      !allowsTag(this.#traits, bytes.length) ||
      bytes.length !== (this.#tagLength ?? bytes.length)
    ) {
      throw invalidTag(bytes.length);
    }
    this.#tag = new Uint8Array(bytes);
    return this;
  }

  /** @type {(chunk: unknown, encoding: string, done: Done) => void} */
  _transform(chunk, encoding, done) {
    step(done, () => this.update(chunk, encoding));
  }

  /** @param {Done} done */
  _flush(done) {
    step(done, () => this.final());
  }
}

export class Cipheriv extends Cipher {
  /** @param {Arguments} args */
  constructor(...args) {
    super(true, ...args);
  }
}

export class Decipheriv extends Cipher {
  /** @param {Arguments} args */
  constructor(...args) {
    super(false, ...args);
  }
}

export const createCipheriv = (/** @type {Arguments} */ ...args) => new Cipheriv(...args);

export const createDecipheriv = (/** @type {Arguments} */ ...args) => new Decipheriv(...args);

export const getCiphers = () =>
  openssl
    .listCiphers()
    .split(" ")
    .filter((name) => name !== name.toUpperCase() && openssl.cipherDescribe(name))
    .sort();
