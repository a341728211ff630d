// Signing and verifying.

import { checkFunction, checkInteger, invalidValue, nodeError } from "../../runtime/node-errors.js";
import { constants } from "./constants.js";
import { encode, toBuffer, toBytes } from "./encoding.js";
import { digestBytes, Hash, requireDigest } from "./hash.js";
import { readKey } from "./key-formats.js";
import { LazyTransform, step } from "./lazy-transform.js";
import { integerLength } from "./material.js";
import { callBack, formatParams, openssl, withCodes } from "./openssl.js";
import { namePadding } from "./rsa.js";

/**
 * @typedef {import("./material.js").Asymmetric} Asymmetric
 * @typedef {{padding?: number, saltLength?: number, dsaEncoding?: string}} Options
 * @typedef {{algorithm: string, bytes: Uint8Array}} Hashed
 */

/** EdDSA hashes the message itself. */
const takesMessage = (/** @type {Asymmetric} */ key) => key.kind.startsWith("ed");

/** @type {(key: Asymmetric, options: Options, algorithm: string) => string} */
function signingParams(key, { padding, saltLength }, algorithm) {
  if (takesMessage(key)) {
    throw nodeError("ERR_CRYPTO_UNSUPPORTED_OPERATION", "Unsupported crypto operation");
  }
  if (!key.kind.startsWith("rsa")) {
    return formatParams({ digest: algorithm });
  }

  const mode = padding === undefined ? undefined : namePadding(padding);
  const salt = saltLength ?? (mode === "pss" ? constants.RSA_PSS_SALTLEN_AUTO : undefined);
  const isSalted = salt !== undefined && (mode === "pss" || key.kind === "rsa-pss");
  return formatParams({
    digest: algorithm,
    "pad-mode": mode,
    saltlen: isSalted ? checkInteger(salt, "options.saltLength", -3) : undefined,
  });
}

/** @type {(key: Asymmetric, options: Options) => boolean} */
function usesPair(key, { dsaEncoding = "der" }) {
  if (dsaEncoding !== "der" && dsaEncoding !== "ieee-p1363") {
    throw invalidValue("options.dsaEncoding", dsaEncoding);
  }
  return key.kind === "ec" && dsaEncoding === "ieee-p1363";
}

/** @type {(key: Asymmetric, options: Options, hashed: Hashed) => Uint8Array} */
function signHashed(key, options, { algorithm, bytes }) {
  const params = signingParams(key, options, algorithm);
  const signature = withCodes(() => openssl.keySign(key.handle, params, bytes));
  return usesPair(key, options)
    ? openssl.signatureToPair(signature, integerLength(key))
    : signature;
}

/** @type {(key: Asymmetric, options: Options, hashed: Hashed, signature: Uint8Array) => boolean} */
function verifyHashed(key, options, { algorithm, bytes }, signature) {
  const params = signingParams(key, options, algorithm);
  const isPair = usesPair(key, options);
  if (isPair && signature.length !== 2 * integerLength(key)) {
    return false;
  }
  const der = isPair ? openssl.signatureFromPair(signature) : signature;
  return withCodes(() => openssl.keyVerify(key.handle, params, bytes, der)) === 1;
}

/**
 * @param {Asymmetric} key
 * @param {string | null | undefined} algorithm
 * @param {Uint8Array} data
 * @returns {Hashed | undefined} nothing if the key takes the message whole
 */
function hashFor(key, algorithm, data) {
  if (takesMessage(key)) {
    if (algorithm) {
      const message = `Invalid digest: the algorithm must be null for an ${key.kind} key`;
      throw nodeError("ERR_OSSL_INVALID_DIGEST", message);
    }
    return undefined;
  }
  const digest = requireDigest(algorithm ?? "sha256", "algorithm");
  return { algorithm: digest.name, bytes: digestBytes(digest, data) };
}

/**
 * @template T
 * @param {Function | undefined} callback
 * @param {() => T} work
 */
function returnOrCallBack(callback, work) {
  if (callback === undefined) {
    return work();
  }
  checkFunction(callback);
  callBack(callback, () => [work()]);
}

/** @type {(algorithm: string | null, data: unknown, key: any, callback?: Function) => any} */
export function sign(algorithm, data, privateKey, callback) {
  const message = toBytes(data, "data");
  const key = readKey(privateKey, "private");
  return returnOrCallBack(callback, () => {
    const hashed = hashFor(key, algorithm, message);
    return toBuffer(
      hashed ? signHashed(key, privateKey, hashed) : openssl.keySignMessage(key.handle, message),
    );
  });
}

/** @type {(algorithm: string | null, data: unknown, key: any, signature: unknown, callback?: Function) => any} */
export function verify(algorithm, data, publicKey, signature, callback) {
  const message = toBytes(data, "data");
  const claimed = toBytes(signature, "signature");
  const key = readKey(publicKey, "public");
  return returnOrCallBack(callback, () => {
    const hashed = hashFor(key, algorithm, message);
    return hashed
      ? verifyHashed(key, publicKey, hashed, claimed)
      : openssl.keyVerifyMessage(key.handle, message, claimed) === 1;
  });
}

/** @type {(stream: Hashing) => Hashed} */
let finish;

/** What Sign and Verify share: they hash what is written to them. */
class Hashing extends LazyTransform {
  #algorithm;
  #hash;

  /**
   * @param {string} algorithm
   * @param {import("node:stream").TransformOptions} [options]
   */
  constructor(algorithm, options) {
    super(options);
    this.#algorithm = requireDigest(algorithm, "algorithm").name;
    this.#hash = new Hash(algorithm);
  }

  /** @type {(data: unknown, encoding?: string) => this} */
  update(data, encoding) {
    this.#hash.update(data, encoding);
    return this;
  }

  /** @type {(chunk: unknown, encoding: string, done: import("node:stream").TransformCallback) => void} */
  _transform(chunk, encoding, done) {
    step(done, () => void this.update(chunk, encoding));
  }

  static {
    finish = (stream) => ({ algorithm: stream.#algorithm, bytes: stream.#hash.digest() });
  }
}

export class Sign extends Hashing {
  /** @type {(privateKey: any, encoding?: string) => any} */
  sign(privateKey, encoding) {
    if (!privateKey) {
      throw nodeError("ERR_CRYPTO_SIGN_KEY_REQUIRED", "No key provided to sign");
    }
    return encode(signHashed(readKey(privateKey, "private"), privateKey, finish(this)), encoding);
  }
}

export class Verify extends Hashing {
  /** @type {(publicKey: any, signature: unknown, encoding?: string) => boolean} */
  verify(publicKey, signature, encoding) {
    const claimed = toBytes(signature, "signature", encoding);
    return verifyHashed(readKey(publicKey, "public"), publicKey, finish(this), claimed);
  }
}

/** @type {(...args: ConstructorParameters<typeof Sign>) => Sign} */
export const createSign = (algorithm, options) => new Sign(algorithm, options);

/** @type {(...args: ConstructorParameters<typeof Verify>) => Verify} */
export const createVerify = (algorithm, options) => new Verify(algorithm, options);
