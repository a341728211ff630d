// Diffie-Hellman on curves.

import { checkFunction, nodeError } from "../../runtime/node-errors.js";
import { encode, NO_BYTES, toBuffer, toBytes } from "./encoding.js";
import { assemble, publicPoint } from "./jwk.js";
import { decode, readKey } from "./key-formats.js";
import { checkCurve, generatePrivate } from "./keys.js";
import { asymmetric } from "./material.js";
import { callBack, openssl, withCodes } from "./openssl.js";

/** @typedef {import("./material.js").Asymmetric} Asymmetric */

/** @type {(keys: {privateKey: unknown, publicKey: unknown}, callback?: Function) => any} */
export function diffieHellman({ privateKey, publicKey }, callback) {
  const ours = readKey(privateKey, "private");
  const theirs = readKey(publicKey, "public");
  if (ours.kind !== theirs.kind || ours.kind.startsWith("ed") || ours.kind.startsWith("rsa")) {
    const message = `Incompatible key types for Diffie-Hellman: ${ours.kind} and ${theirs.kind}`;
    throw nodeError("ERR_CRYPTO_INCOMPATIBLE_KEY", message);
  }

  const agree = () => toBuffer(withCodes(() => openssl.keyAgree(ours.handle, theirs.handle)));
  if (callback === undefined) {
    return agree();
  }
  checkFunction(callback);
  callBack(callback, () => [agree()]);
}

/** @type {(group: string, priv: Uint8Array) => Asymmetric} */
function fromScalar(group, priv) {
  // OpenSSL works out the public point only when it reads a key that lacks one.
  const { handle } = assemble("private", "EC", { group, priv, "include-public": 0 });
  const der = openssl.keyWrite(handle, 1, "der", "type-specific", "", NO_BYTES);
  const whole = decode(der, ["private der"]);
  openssl.keyCheck(whole);
  return asymmetric("private", whole);
}

export class ECDH {
  #curve;
  /** @type {Asymmetric | undefined} */
  #key;

  /** @param {string} curve */
  constructor(curve) {
    this.#curve = checkCurve(curve, "curve");
  }

  #requireKey() {
    if (!this.#key) {
      const message = "The ECDH has no key yet: call generateKeys() or setPrivateKey()";
      throw nodeError("ERR_CRYPTO_OPERATION_FAILED", message);
    }
    return this.#key;
  }

  /** @type {(encoding?: string, format?: string) => any} */
  generateKeys(encoding, format) {
    this.#key = generatePrivate("ec", { namedCurve: this.#curve });
    return this.getPublicKey(encoding, format);
  }

  /** @type {(encoding?: string, format?: string) => any} */
  getPublicKey(encoding, format = "uncompressed") {
    const point = publicPoint(this.#requireKey());
    if (format === "uncompressed") {
      return encode(point, encoding);
    }
    if (format !== "compressed") {
      throw nodeError(
        "ERR_CRYPTO_ECDH_INVALID_FORMAT",
        `Invalid ECDH format: ${format}`,
        TypeError,
      );
    }
    point[0] = 2 + (point[point.length - 1] & 1);
    return encode(point.slice(0, (point.length + 1) / 2), encoding);
  }

  /** @param {string} [encoding] */
  getPrivateKey(encoding) {
    return encode(openssl.keyInteger(this.#requireKey().handle, "priv", 0), encoding);
  }

  /** @type {(key: unknown, encoding?: string) => this} */
  setPrivateKey(key, encoding) {
    const scalar = toBytes(key, "key", encoding);
    try {
      this.#key = fromScalar(this.#curve, scalar);
    } catch {
      const message = "Private key is not valid for specified curve.";
      throw nodeError("ERR_CRYPTO_INVALID_KEYTYPE", message, RangeError);
    }
    return this;
  }

  /** @type {(key: unknown, inputEncoding?: string, outputEncoding?: string) => any} */
  computeSecret(key, inputEncoding, outputEncoding) {
    const ours = this.#requireKey();
    const pub = toBytes(key, "key", inputEncoding);
    try {
      const theirs = assemble("public", "EC", { group: this.#curve, pub });
      return encode(openssl.keyAgree(ours.handle, theirs.handle), outputEncoding);
    } catch {
      const message = "Public key is not valid for specified curve";
      throw nodeError("ERR_CRYPTO_ECDH_INVALID_PUBLIC_KEY", message);
    }
  }
}

export const createECDH = (/** @type {string} */ curve) => new ECDH(curve);
