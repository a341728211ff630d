// The methods of crypto.subtle. They are synchronous here: web-crypto.js turns
// what they give or throw into a promise.

import { digestBytes, requireDigest } from "../node/crypto/hash.js";
import { publicHalf } from "../node/crypto/material.js";
import { native, parse, stringify } from "../runtime/native.js";
import { nodeError } from "../runtime/node-errors.js";
import { ALGORITHMS } from "./web-crypto/algorithms.js";
import { createCryptoKey, slotsOf } from "./web-crypto/crypto-key.js";
import { checkJwk, exportMaterial, importMaterial } from "./web-crypto/formats.js";
import { bufferSource, fail, hashName, integerMember, matchName } from "./web-crypto/params.js";

/**
 * @typedef {import("./web-crypto/algorithms.js").Algorithm} Algorithm
 * @typedef {import("./web-crypto/algorithms.js").Material} Material
 */

const USAGES = [
  "encrypt",
  "decrypt",
  "sign",
  "verify",
  "deriveKey",
  "deriveBits",
  "wrapKey",
  "unwrapKey",
];

/** @type {(params: unknown, ability: keyof Algorithm) => string} */
const findAlgorithm = (params, ability) =>
  matchName(
    params,
    Object.keys(ALGORITHMS).filter((name) => ALGORITHMS[name][ability]),
  );

/** @param {Uint8Array} bytes which nothing else holds */
const toArrayBuffer = (bytes) =>
  (bytes.length === bytes.buffer.byteLength ? bytes : new Uint8Array(bytes)).buffer;

/**
 * Web Crypto has one name for whatever node:crypto and OpenSSL refuse.
 * @template T
 * @param {() => T} work
 */
function orOperationError(work) {
  try {
    return work();
  } catch (error) {
    const cause = Object(error);
    const isBadArgument = cause instanceof TypeError && !/^ERR_CRYPTO/.test(Object(cause).code);
    if (!(cause instanceof Error) || cause instanceof DOMException || isBadArgument) {
      throw error;
    }
    const message = "The operation failed for an operation-specific reason";
    throw new DOMException(message, Object({ name: "OperationError", cause }));
  }
}

/**
 * @param {"encrypt" | "decrypt" | "wrapKey" | "unwrapKey" | "sign" | "verify" | "deriveBits"} operation
 * @param {unknown} params
 * @param {unknown} key
 * @param {unknown[]} args
 * @param {string} [usage]
 * @returns {any}
 */
function perform(operation, params, key, args, usage = operation) {
  const name = findAlgorithm(params, operation);
  const { algorithm, usages } = slotsOf(key);
  if (algorithm.name !== name) {
    fail("InvalidAccessError", "Key algorithm mismatch");
  }
  if (!usages.includes(usage)) {
    fail("InvalidAccessError", `Unable to use this key to ${usage}`);
  }
  return orOperationError(() => Object(ALGORITHMS[name])[operation](Object(params), key, ...args));
}

/**
 * @param {Iterable<string>} given
 * @param {string} name
 * @param {string[]} allowed
 */
function readUsages(given, name, allowed) {
  const usages = typeof given === "object" && given !== null ? [...new Set(given)] : undefined;
  if (!usages?.every((usage) => USAGES.includes(usage))) {
    const code = usages ? "ERR_INVALID_ARG_VALUE" : "ERR_INVALID_ARG_TYPE";
    throw nodeError(code, `The usages must be an array of: ${USAGES.join(", ")}.`, TypeError);
  }
  if (!usages.every((usage) => allowed.includes(usage))) {
    fail("SyntaxError", `Unsupported key usage for a ${name} key`);
  }
  return usages;
}

/**
 * Of `wanted`, the key gets the usages that suit its type.
 * @type {(material: Material, name: string, params: unknown, extractable: unknown, wanted: string[]) => import("./web-crypto/crypto-key.js").CryptoKey}
 */
function makeKey(material, name, params, extractable, wanted) {
  const algorithm = { name, ...ALGORITHMS[name].describe?.(params, material) };
  const usages = wanted.filter((usage) => ALGORITHMS[name].usages[material.type]?.includes(usage));
  if (usages.length === 0 && material.type !== "public") {
    fail("SyntaxError", `Usages cannot be empty for a ${material.type} key.`);
  }
  return createCryptoKey({ material, algorithm, extractable: Boolean(extractable), usages });
}

/** @type {(algorithm: unknown, data: unknown) => ArrayBuffer} */
export const digest = (algorithm, data) =>
  digestBytes(requireDigest(hashName(algorithm)), bufferSource(data, "data")).buffer;

/** @type {(params: unknown, extractable: boolean, usages: string[]) => unknown} */
export function generateKey(params, extractable, usages) {
  const name = findAlgorithm(params, "generate");
  const algorithm = /** @type {Required<Algorithm>} */ (ALGORITHMS[name]);
  const wanted = readUsages(usages, name, Object.values(algorithm.usages).flat());
  const material = orOperationError(() => algorithm.generate(params));
  const key = makeKey(material, name, params, extractable, wanted);
  return material.type === "secret"
    ? key
    : { publicKey: makeKey(publicHalf(material), name, params, true, wanted), privateKey: key };
}

/** @type {(format: string, data: any, params: unknown, extractable: boolean, usages: string[]) => unknown} */
export function importKey(format, data, params, extractable, usages) {
  const name = findAlgorithm(params, "usages");
  const material = importMaterial(format, data, name, params);
  const wanted = readUsages(usages, name, ALGORITHMS[name].usages[material.type] ?? []);
  if (extractable && !ALGORITHMS[name].generate) {
    fail("SyntaxError", `${name} keys are not extractable`);
  }

  const key = makeKey(material, name, params, extractable, wanted);
  if (format === "jwk") {
    checkJwk(data, slotsOf(key));
  }
  return key;
}

/** @type {(format: string, key: unknown) => unknown} */
export function exportKey(format, key) {
  const exported = exportMaterial(format, slotsOf(key));
  return exported instanceof Uint8Array ? toArrayBuffer(exported) : exported;
}

/** @type {(operation: "encrypt" | "decrypt" | "sign") => (params: unknown, key: unknown, data: unknown) => unknown} */
const overData = (operation) => (params, key, data) =>
  toArrayBuffer(perform(operation, params, key, [bufferSource(data, "data")]));

export const encrypt = overData("encrypt");
export const decrypt = overData("decrypt");
export const sign = overData("sign");

/** @type {(params: unknown, key: unknown, signature: unknown, data: unknown) => boolean} */
export const verify = (params, key, signature, data) =>
  perform("verify", params, key, [
    bufferSource(data, "data"),
    bufferSource(signature, "signature"),
  ]);

/** @type {(params: unknown, key: unknown, length?: number | null) => unknown} */
export function deriveBits(params, key, length = null) {
  const bits = length === null ? null : integerMember({ length }, "length");
  return toArrayBuffer(perform("deriveBits", params, key, [bits]));
}

/** @type {(params: unknown, key: unknown, derived: unknown, extractable: boolean, usages: string[]) => unknown} */
export function deriveKey(params, key, derived, extractable, usages) {
  const secrets = Object.keys(ALGORITHMS).filter((name) => !ALGORITHMS[name].kind);
  const bits = ALGORITHMS[matchName(derived, secrets)].keyBits?.(derived) ?? null;
  const bytes = perform("deriveBits", params, key, [bits], "deriveKey");
  return importKey("raw", bytes, derived, extractable, usages);
}

/** @type {(format: string, key: unknown, wrappingKey: unknown, params: unknown) => unknown} */
export function wrapKey(format, key, wrappingKey, params) {
  let data = exportMaterial(format, slotsOf(key));
  if (!(data instanceof Uint8Array)) {
    // AES-KW takes whole blocks of 8 bytes, and JSON ignores spaces. A JWK is ASCII.
    const json = stringify(data);
    const block = findAlgorithm(params, "wrapKey") === "AES-KW" ? 8 : 1;
    data = native.encodeUtf8(json.padEnd(Math.ceil(json.length / block) * block));
  }
  return toArrayBuffer(perform("wrapKey", params, wrappingKey, [data]));
}

/** @param {Uint8Array} bytes */
function parseJwk(bytes) {
  try {
    return parse(native.decodeUtf8(bytes) ?? "");
  } catch {
    return fail("DataError", "Invalid wrapped JWK key");
  }
}

/** @type {(format: string, wrapped: unknown, unwrappingKey: unknown, params: unknown, keyParams: unknown, extractable: boolean, usages: string[]) => unknown} */
export function unwrapKey(format, wrapped, unwrappingKey, params, keyParams, extractable, usages) {
  const bytes = perform("unwrapKey", params, unwrappingKey, [bufferSource(wrapped, "wrappedKey")]);
  return importKey(
    format,
    format === "jwk" ? parseJwk(bytes) : bytes,
    keyParams,
    extractable,
    usages,
  );
}
