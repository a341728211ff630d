// What each algorithm of Web Crypto can do, in terms of node:crypto's functions,
// all of which take a CryptoKey.

import { diffieHellman } from "../../node/crypto/agreement.js";
import { constants } from "../../node/crypto/constants.js";
import { toBigInt } from "../../node/crypto/encoding.js";
import { Hmac } from "../../node/crypto/hash.js";
import { CURVES } from "../../node/crypto/jwk.js";
import { hkdfSync, pbkdf2Sync } from "../../node/crypto/kdf.js";
import { generatePrivate } from "../../node/crypto/keys.js";
import { secret, secretBytes } from "../../node/crypto/material.js";
import { openssl } from "../../node/crypto/openssl.js";
import { randomFillSync } from "../../node/crypto/random.js";
import { privateDecrypt, publicEncrypt } from "../../node/crypto/rsa.js";
import { sign, verify } from "../../node/crypto/signatures.js";
import * as aes from "./aes.js";
import { slotsOf } from "./crypto-key.js";
import { bytesMember, curveMember, fail, hashMember, integerMember, required } from "./params.js";

/**
 * @typedef {import("../../node/crypto/material.js").Material} Material
 * @typedef {import("./aes.js").Operation} Operation
 *
 * @typedef {object} Algorithm
 * @property {string} [kind] of its keys, if they are asymmetric
 * @property {{secret?: string[], public?: string[], private?: string[]}} usages by type of key
 * @property {(params: any, material: any) => object} [describe]
 *   A key's `algorithm`, but for the name. Fails if the material does not fit.
 * @property {(algorithm: any) => string} [jwkAlg]
 * @property {(params: any) => number} [keyBits] of a new secret key
 * @property {(params: any) => Material} [generate]
 * @property {Operation} [encrypt]
 * @property {Operation} [decrypt]
 * @property {Operation} [wrapKey]
 * @property {Operation} [unwrapKey]
 * @property {Operation} [sign]
 * @property {(params: any, key: any, data: Uint8Array, signature: Uint8Array) => boolean} [verify]
 * @property {(params: any, key: any, bits: number | null) => Uint8Array} [deriveBits]
 */

const AES_BITS = [128, 192, 256];
const DERIVING = ["deriveKey", "deriveBits"];
const SIGNING = { public: ["verify"], private: ["sign"] };

/** "256" for SHA-256. */
const hashNumber = (/** @type {any} */ algorithm) => algorithm.hash.name.slice("SHA-".length);

/** @type {(keyBits: (params: any) => number) => Pick<Algorithm, "keyBits" | "generate">} */
const randomKeys = (keyBits) => ({
  keyBits,
  generate: (params) => secret(randomFillSync(new Uint8Array(Math.ceil(keyBits(params) / 8)))),
});

/** @type {(mode: string, wrapKey: Operation, unwrapKey: Operation) => Algorithm} */
const aesMode = (mode, wrapKey, unwrapKey) => ({
  usages: { secret: [...(mode === "KW" ? [] : ["encrypt", "decrypt"]), "wrapKey", "unwrapKey"] },
  describe: (_, { bytes }) =>
    AES_BITS.includes(bytes.length * 8)
      ? { length: bytes.length * 8 }
      : fail("DataError", "Invalid key length"),
  jwkAlg: ({ length }) => `A${length}${mode}`,
  ...randomKeys(
    (params) =>
      AES_BITS.find((bits) => bits === integerMember(params, "length")) ??
      fail("OperationError", "AES key length must be 128, 192, or 256 bits"),
  ),
  wrapKey,
  unwrapKey,
  ...(mode !== "KW" && { encrypt: wrapKey, decrypt: unwrapKey }),
});

/** @type {Operation} */
const signHmac = (_, key, data) => new Hmac(key.algorithm.hash.name, key).update(data).digest();

/** @type {Algorithm} */
const hmac = {
  usages: { secret: ["sign", "verify"] },
  describe(params, { bytes }) {
    const name = hashMember(params);
    if (bytes.length === 0) {
      fail("DataError", "Zero-length key is not supported");
    }
    if (params.length !== undefined && integerMember(params, "length") !== bytes.length * 8) {
      fail("DataError", "Invalid key length");
    }
    return { hash: { name }, length: bytes.length * 8 };
  },
  jwkAlg: (algorithm) => `HS${hashNumber(algorithm)}`,
  ...randomKeys((params) => {
    const blockBits = ["SHA-1", "SHA-256"].includes(hashMember(params)) ? 512 : 1024;
    return params.length === undefined ? blockBits : integerMember(params, "length");
  }),
  sign: signHmac,
  verify: (params, key, data, signature) =>
    openssl.equalInConstantTime(signHmac(params, key, data), signature) === 1,
};

/** @type {(settings: (params: any, key: any) => [hash: string | null, options: object]) => Pick<Algorithm, "usages" | "sign" | "verify">} */
const signatures = (settings) => ({
  usages: SIGNING,
  sign(params, key, data) {
    const [hash, options] = settings(params, key);
    return sign(hash, data, { key, ...options });
  },
  verify(params, key, data, signature) {
    const [hash, options] = settings(params, key);
    return verify(hash, data, { key, ...options }, signature);
  },
});

/** @type {Omit<Algorithm, "usages">} */
const rsaKeys = {
  kind: "rsa",
  describe: (params, { bits, handle }) => ({
    modulusLength: bits,
    publicExponent: openssl.keyInteger(handle, "e", 0),
    hash: { name: hashMember(params) },
  }),
  generate: (params) =>
    generatePrivate("rsa", {
      modulusLength: integerMember(params, "modulusLength"),
      publicExponent: Number(toBigInt(bytesMember(params, "publicExponent"))),
    }),
};

/** @type {(transform: typeof publicEncrypt) => Operation} */
const oaep = (transform) => (params, key, data) => {
  const oaepLabel = params.label === undefined ? undefined : bytesMember(params, "label");
  return transform({ key, oaepHash: key.algorithm.hash.name, oaepLabel }, data);
};

/** @type {Omit<Algorithm, "usages">} */
const ecKeys = {
  kind: "ec",
  describe: (params, { curve }) =>
    CURVES.get(curve) === curveMember(params)
      ? { namedCurve: params.namedCurve }
      : fail("DataError", "Named curve mismatch"),
  generate: (params) => generatePrivate("ec", { namedCurve: curveMember(params) }),
};

/** @type {(kind: string) => Omit<Algorithm, "usages">} */
const octetKeys = (kind) => ({ kind, generate: () => generatePrivate(kind, {}) });

/** @type {Algorithm} */
const agreement = {
  usages: { public: [], private: DERIVING },
  deriveBits(params, privateKey, bits) {
    const publicKey = required(params, "public");
    const { material, algorithm } = slotsOf(publicKey);
    if (material.type !== "public" || algorithm.name !== privateKey.algorithm.name) {
      fail("InvalidAccessError", "algorithm.public must be a public key of the same algorithm");
    }
    if (algorithm.namedCurve !== privateKey.algorithm.namedCurve) {
      fail("InvalidAccessError", "Named curve mismatch");
    }

    const shared = diffieHellman({ privateKey, publicKey });
    const length = bits ?? shared.length * 8;
    if (length > shared.length * 8) {
      fail("OperationError", "derived bit length is too small");
    }
    if (length % 8 !== 0) {
      shared[length >> 3] &= 0xff00 >> (length % 8);
    }
    return shared.subarray(0, Math.ceil(length / 8));
  },
};

/** @type {(derive: (params: any, key: Uint8Array, length: number) => Uint8Array) => Algorithm} */
const derivation = (derive) => ({
  usages: { secret: DERIVING },
  deriveBits: (params, key, bits) =>
    bits !== null && bits % 8 === 0
      ? derive(params, secretBytes(key), bits / 8)
      : fail("OperationError", "length must be a multiple of 8"),
});

/** @type {Record<string, Algorithm>} */
export const ALGORITHMS = {
  "AES-CBC": aesMode("CBC", aes.encryptCbc, aes.decryptCbc),
  "AES-CTR": aesMode("CTR", aes.applyCtr, aes.applyCtr),
  "AES-GCM": aesMode("GCM", aes.encryptGcm, aes.decryptGcm),
  "AES-KW": aesMode("KW", aes.wrap, aes.unwrap),
  HMAC: hmac,
  "RSASSA-PKCS1-v1_5": {
    ...rsaKeys,
    ...signatures((_, key) => [key.algorithm.hash.name, {}]),
    jwkAlg: (algorithm) => `RS${hashNumber(algorithm)}`,
  },
  "RSA-PSS": {
    ...rsaKeys,
    ...signatures((params, key) => [
      key.algorithm.hash.name,
      { padding: constants.RSA_PKCS1_PSS_PADDING, saltLength: integerMember(params, "saltLength") },
    ]),
    jwkAlg: (algorithm) => `PS${hashNumber(algorithm)}`,
  },
  "RSA-OAEP": {
    ...rsaKeys,
    usages: { public: ["encrypt", "wrapKey"], private: ["decrypt", "unwrapKey"] },
    jwkAlg: (algorithm) => `RSA-OAEP-${hashNumber(algorithm)}`.replace(/-1$/, ""),
    encrypt: oaep(publicEncrypt),
    decrypt: oaep(privateDecrypt),
    wrapKey: oaep(publicEncrypt),
    unwrapKey: oaep(privateDecrypt),
  },
  ECDSA: {
    ...ecKeys,
    ...signatures((params) => [hashMember(params), { dsaEncoding: "ieee-p1363" }]),
  },
  Ed25519: { ...octetKeys("ed25519"), ...signatures(() => [null, {}]), jwkAlg: () => "Ed25519" },
  ECDH: { ...ecKeys, ...agreement },
  X25519: { ...octetKeys("x25519"), ...agreement },
  PBKDF2: derivation((params, key, length) => {
    const iterations = integerMember(params, "iterations");
    return pbkdf2Sync(key, bytesMember(params, "salt"), iterations, length, hashMember(params));
  }),
  HKDF: derivation((params, key, length) => {
    const [salt, info] = [bytesMember(params, "salt"), bytesMember(params, "info")];
    return new Uint8Array(hkdfSync(hashMember(params), key, salt, info, length));
  }),
};
