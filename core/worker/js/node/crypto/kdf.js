// Key derivation: PBKDF2, scrypt and HKDF.

import { checkFunction, checkInteger, nodeError, outOfRange } from "../../runtime/node-errors.js";
import { toBuffer, toBytes } from "./encoding.js";
import { requireDigest } from "./hash.js";
import { secretBytes } from "./material.js";
import { callBack, formatParams, openssl, withCodes } from "./openssl.js";

const MAX_INT32 = 2 ** 31 - 1;
const MAX_INFO_BYTES = 1024;

/** @type {(name: string, length: number, params: Parameters<typeof formatParams>[0]) => import("./openssl.js").Bytes} */
function derive(name, length, params) {
  const key = new Uint8Array(checkInteger(length, "keylen", 0, MAX_INT32));
  if (length > 0) {
    withCodes(() => openssl.kdfDerive(name, formatParams(params), key));
  }
  return key;
}

/** @type {(password: unknown, salt: unknown, iterations: number, length: number, digest: string) => Buffer} */
export const pbkdf2Sync = (password, salt, iterations, length, digest) =>
  toBuffer(
    derive("PBKDF2", length, {
      digest: requireDigest(digest).name,
      pass: toBytes(password, "password"),
      salt: toBytes(salt, "salt"),
      iter: checkInteger(iterations, "iterations", 1, MAX_INT32),
      pkcs5: 1, // no lower bounds on the salt and the iterations
    }),
  );

/** @param {string} detail */
const invalidScrypt = (detail) =>
  nodeError("ERR_CRYPTO_INVALID_SCRYPT_PARAMS", `Invalid scrypt params: ${detail}`, RangeError);

/** @type {(password: unknown, salt: unknown, length: number, options?: import("node:crypto").ScryptOptions) => Buffer} */
export function scryptSync(password, salt, length, options = {}) {
  const n = checkInteger(options.N ?? options.cost ?? 0, "N", 0, 2 ** 32 - 1) || 16384;
  const r = checkInteger(options.r ?? options.blockSize ?? 0, "r", 0, MAX_INT32) || 8;
  const p = checkInteger(options.p ?? options.parallelization ?? 0, "p", 0, MAX_INT32) || 1;
  const maxmem = checkInteger(options.maxmem ?? 0, "maxmem") || 32 * 1024 * 1024;
  const needed = 128 * r * (n + 2 + p);

  if (n < 2 || (n & (n - 1)) !== 0 || n >= 2 ** (16 * r)) {
    throw invalidScrypt("N must be a power of 2, above 1 and below 2 ** (16 * r)");
  }
  if (needed > maxmem) {
    throw invalidScrypt(`memory limit exceeded: they need a maxmem of ${needed}`);
  }

  const [pass, saltBytes] = [toBytes(password, "password"), toBytes(salt, "salt")];
  try {
    return toBuffer(
      derive("SCRYPT", length, { pass, salt: saltBytes, n, r, p, maxmem_bytes: maxmem }),
    );
  } catch (error) {
    // With these parameters checked, OpenSSL can only have run out of memory.
    throw Object(error).library
      ? invalidScrypt(
          `they need ${Math.ceil(needed / 2 ** 20)} MB, which is over the tool's memoryLimit`,
        )
      : error;
  }
}

/** @type {(digest: string, key: unknown, salt: unknown, info: unknown, length: number) => ArrayBuffer} */
export function hkdfSync(digest, key, salt, info, length) {
  const { name, size } = requireDigest(digest);
  const context = toBytes(info, "info");
  if (context.length > MAX_INFO_BYTES) {
    throw outOfRange("info", `at most ${MAX_INFO_BYTES} bytes`, context.length);
  }
  if (checkInteger(length, "length") > 255 * size) {
    throw nodeError("ERR_CRYPTO_INVALID_KEYLEN", "Invalid key length", RangeError);
  }
  return derive("HKDF", length, {
    digest: name,
    key: secretBytes(key, undefined, "ikm"),
    salt: toBytes(salt, "salt"),
    info: context,
  }).buffer;
}

/** @type {(sync: (...args: any[]) => unknown) => (...args: any[]) => void} */
const withCallback =
  (sync) =>
  (...args) => {
    const callback = args.pop();
    checkFunction(callback);
    callBack(callback, () => [sync(...args)]);
  };

export const pbkdf2 = withCallback(pbkdf2Sync);
export const scrypt = withCallback(scryptSync);
export const hkdf = withCallback(hkdfSync);
