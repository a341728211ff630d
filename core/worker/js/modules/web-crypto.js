// The global crypto. Most of its users want only random values, so the methods
// of subtle load their work on the first call.

import { getRandomValues, randomUUID } from "../node/crypto/random.js";
import { lazy } from "../runtime/native.js";
import { CryptoKey, illegalConstructor } from "./web-crypto/crypto-key.js";

const SUBTLE_METHODS = /** @type {const} */ ([
  "decrypt",
  "deriveBits",
  "deriveKey",
  "digest",
  "encrypt",
  "exportKey",
  "generateKey",
  "importKey",
  "sign",
  "unwrapKey",
  "verify",
  "wrapKey",
]);

class SubtleCrypto {
  constructor() {
    throw illegalConstructor();
  }

  get [Symbol.toStringTag]() {
    return "SubtleCrypto";
  }
}

for (const name of SUBTLE_METHODS) {
  Object.assign(SubtleCrypto.prototype, {
    /** @param {unknown[]} args */
    async [name](...args) {
      return Reflect.apply(Object(lazy("subtle"))[name], undefined, args);
    },
  });
}

/** @type {SubtleCrypto} */
const subtle = Object.create(SubtleCrypto.prototype);

class Crypto {
  constructor() {
    throw illegalConstructor();
  }

  get subtle() {
    return subtle;
  }

  get [Symbol.toStringTag]() {
    return "Crypto";
  }
}

Object.assign(Crypto.prototype, { getRandomValues, randomUUID });

/** @type {Crypto} */
const crypto = Object.create(Crypto.prototype);

export { crypto, Crypto, CryptoKey, SubtleCrypto };
