// What a KeyObject or a CryptoKey holds, out of its user's reach.

import { parse } from "../../runtime/native.js";
import { nodeError } from "../../runtime/node-errors.js";
import { toBytes } from "./encoding.js";
import { openssl } from "./openssl.js";

/**
 * @typedef {{type: "secret", bytes: Uint8Array}} Secret
 *
 * @typedef {object} Asymmetric
 * @property {"public" | "private"} type A public key may share the handle of its private key.
 * @property {import("./openssl.js").KeyHandle} handle
 * @property {string} kind such as "rsa", "ec" or "ed25519"
 * @property {number} bits
 * @property {string} curve of an "ec" key, such as "prime256v1"
 *
 * @typedef {Secret | Asymmetric} Material
 */

/** @type {WeakMap<object, Material>} */
export const materials = new WeakMap();

/** @type {(bytes: Uint8Array) => Secret} */
export const secret = (bytes) => ({ type: "secret", bytes: new Uint8Array(bytes) });

/** @type {(type: Asymmetric["type"], handle: Asymmetric["handle"]) => Asymmetric} */
export function asymmetric(type, handle) {
  const { kind, bits, curve } = parse(openssl.keyDescribe(handle));
  return { type, handle, kind: kind.toLowerCase(), bits, curve };
}

/** @type {(key: Asymmetric) => Asymmetric} */
export const publicHalf = (key) => ({ ...key, type: "public" });

/** The length of each number in an "ec" key or in its signatures. */
export const integerLength = (/** @type {Asymmetric} */ key) => Math.ceil(key.bits / 8);

/** @type {(key: Material, expected: string) => Error} */
export const wrongKeyType = (key, expected) =>
  nodeError(
    "ERR_CRYPTO_INVALID_KEY_OBJECT_TYPE",
    `Invalid key object type ${key.type}, expected ${expected}.`,
    TypeError,
  );

/**
 * @param {any} key a secret key, or its bytes
 * @param {string} [encoding]
 * @param {string} [name] the argument's
 */
export function secretBytes(key, encoding, name = "key") {
  const material = materials.get(key);
  if (material && material.type !== "secret") {
    throw wrongKeyType(material, "secret");
  }
  return material?.bytes ?? toBytes(key, name, encoding);
}
