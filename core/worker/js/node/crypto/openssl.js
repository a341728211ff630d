// The native functions of core/worker/crypto, and their errors as Node gives them.

import { native } from "../../runtime/native.js";
import { continueSoon } from "../../runtime/timers.js";

/**
 * @typedef {Uint8Array<ArrayBuffer>} Bytes
 * @typedef {{readonly handleOf: "hash"}} HashHandle
 * @typedef {{readonly handleOf: "hmac"}} HmacHandle
 * @typedef {{readonly handleOf: "cipher"}} CipherHandle
 * @typedef {{readonly handleOf: "key"}} KeyHandle
 * @typedef {(key: KeyHandle, params: string, input: Uint8Array) => Bytes} KeyOperation
 */

/**
 * A `params` comes from formatParams(). A function named "describe" gives JSON.
 * @typedef {object} Openssl
 * @property {() => void} startOpenssl Must come before any other use of OpenSSL.
 * @property {(into: ArrayBufferView) => void} fillRandom
 * @property {(a: Uint8Array, b: Uint8Array) => number} equalInConstantTime
 * @property {() => string} listHashes Names between spaces, some without an implementation.
 * @property {() => string} listCiphers
 * @property {() => string} listCurves
 * @property {(name: string) => HashHandle | undefined} hashNew
 * @property {(hash: HashHandle) => string} hashDescribe
 * @property {(hash: HashHandle) => HashHandle} hashCopy
 * @property {(hash: HashHandle, data: ArrayBufferView) => void} hashUpdate
 * @property {(hash: HashHandle, text: string) => void} hashUpdateText
 * @property {(hash: HashHandle, length: number) => Bytes} hashFinish
 * @property {(digest: string, key: Uint8Array) => HmacHandle} hmacNew
 * @property {(hmac: HmacHandle, data: Uint8Array) => void} hmacUpdate
 * @property {(hmac: HmacHandle) => Bytes} hmacFinish
 * @property {(name: string, params: string, into: Uint8Array) => void} kdfDerive
 * @property {(name: string) => string | undefined} cipherDescribe
 * @property {(name: string, encrypt: number, key: Uint8Array, iv: Uint8Array) => CipherHandle} cipherNew
 *   The key and the IV must have lengths that the cipher allows.
 * @property {(cipher: CipherHandle, padded: number) => void} cipherSetPadding
 * @property {(cipher: CipherHandle, data: Uint8Array) => void} cipherAuthenticate
 * @property {(cipher: CipherHandle, input: Uint8Array, into: Uint8Array) => number} cipherUpdate
 *   Gives the length written, which may exceed the input's by up to two blocks.
 * @property {(cipher: CipherHandle) => Bytes} cipherFinish
 * @property {(cipher: CipherHandle, tag: Uint8Array) => void} cipherExchangeTag
 *   Fills the tag when encrypting, and reads it when decrypting.
 * @property {(kind: string, params: string) => KeyHandle} keyGenerate
 * @property {(kind: string, params: string) => KeyHandle} keyAssemble
 * @property {(key: KeyHandle) => void} keyCheck Throws unless the two halves belong together.
 * @property {(key: KeyHandle) => string} keyDescribe
 * @property {(key: KeyHandle, name: string, minLength: number) => Bytes} keyInteger Big-endian.
 * @property {(key: KeyHandle, name: string) => Bytes} keyOctets
 * @property {(a: KeyHandle, b: KeyHandle) => number} keyEquals
 * @property {(data: Uint8Array, form: string, hasPassphrase: number, passphrase: Uint8Array) => KeyHandle} keyRead
 *   The forms: "public " and pem, spki or pkcs1; "private " and pem, der or encrypted.
 * @property {(key: KeyHandle, isPrivate: number, format: string, structure: string, cipher: string, passphrase: Uint8Array) => Bytes} keyWrite
 * @property {KeyOperation} keyEncrypt
 * @property {KeyOperation} keyDecrypt
 * @property {KeyOperation} keyRecover Undoes keySign.
 * @property {KeyOperation} keySign Signs a digest.
 * @property {(key: KeyHandle, params: string, digest: Uint8Array, signature: Uint8Array) => number} keyVerify
 * @property {(key: KeyHandle, message: Uint8Array) => Bytes} keySignMessage
 * @property {(key: KeyHandle, message: Uint8Array, signature: Uint8Array) => number} keyVerifyMessage
 * @property {(ours: KeyHandle, theirs: KeyHandle) => Bytes} keyAgree
 * @property {(der: Uint8Array, halfLength: number) => Bytes} signatureToPair ECDSA's r, then s.
 * @property {(pair: Uint8Array) => Bytes} signatureFromPair
 */

export const openssl = /** @type {Openssl} */ (/** @type {unknown} */ (native));

openssl.startOpenssl();

/** The libraries that Node names in an error's code. */
const LIBRARY_CODES = new Map([
  ["asn1 encoding routines", "ASN1_"],
  ["common libcrypto routines", "CRYPTO_"],
  ["digital envelope routines", "EVP_"],
  ["elliptic curve routines", "EC_"],
  ["PEM routines", "PEM_"],
  ["rsa routines", "RSA_"],
]);

/** @param {Record<string, string | number | Uint8Array | undefined>} params by OpenSSL's names */
export const formatParams = (params) =>
  Object.entries(params)
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) =>
      typeof value === "object" ? `hex${name}=${native.encodeHex(value)}` : `${name}=${value}`,
    )
    .join("\n");

/**
 * Adds `code`, `library` and `reason` to an error from OpenSSL.
 * @template T
 * @param {() => T} work
 */
export function withCodes(work) {
  try {
    return work();
  } catch (error) {
    const [, library, reason] = /^error:\w+:(.*?)::(.*)/.exec(Object(error).message) ?? [];
    if (reason === undefined) {
      throw error;
    }
    const code = `ERR_OSSL_${LIBRARY_CODES.get(library) ?? ""}${reason.toUpperCase().replaceAll(" ", "_")}`;
    throw Object.assign(Object(error), { library, reason, code });
  }
}

/**
 * The callback form of a function. The worker has one thread, so the work is
 * done at once. As in Node, a bad argument throws, and the callback gets the rest.
 * @param {Function} callback
 * @param {() => unknown[]} work gives the callback's arguments after the error
 */
export function callBack(callback, work) {
  let outcome;
  try {
    outcome = [null, ...work()];
  } catch (error) {
    if (!Object(error).library) {
      throw error;
    }
    outcome = [error];
  }
  continueSoon(() => callback(...outcome));
}
