// Key material to and from Web Crypto's formats: raw, spki, pkcs8 and jwk.

import { assemble, exportJwk, importJwk, publicPoint, readMember } from "../../node/crypto/jwk.js";
import { readKey, writeKey } from "../../node/crypto/key-formats.js";
import { secret } from "../../node/crypto/material.js";
import { openssl } from "../../node/crypto/openssl.js";
import { nodeError } from "../../runtime/node-errors.js";
import { ALGORITHMS } from "./algorithms.js";
import { bufferSource, curveMember, fail } from "./params.js";

/**
 * @typedef {import("../../node/crypto/material.js").Material} Material
 * @typedef {import("./crypto-key.js").Slots} Slots
 */

/** @type {(format: string, name: string) => void} */
function checkFormat(format, name) {
  if (!["raw", "spki", "pkcs8", "jwk"].includes(format)) {
    throw nodeError("ERR_INVALID_ARG_VALUE", `'${format}' is not a valid KeyFormat.`, TypeError);
  }
  const { kind, generate } = ALGORITHMS[name];
  const isSupported =
    format === "raw" ? kind !== "rsa" : Boolean(format === "jwk" ? generate : kind);
  if (!isSupported) {
    fail("NotSupportedError", `A ${name} key has no ${format} format`);
  }
}

/** @type {(work: () => Material) => Material} */
function orDataError(work) {
  try {
    const material = work();
    if (material.type === "private" && material.kind === "ec") {
      openssl.keyCheck(material.handle);
    }
    return material;
  } catch (cause) {
    throw new DOMException("Invalid keyData", Object({ name: "DataError", cause }));
  }
}

/** @type {(format: string, data: any, name: string, params: unknown) => Material} */
function decode(format, data, name, params) {
  const { kind } = ALGORITHMS[name];
  if (format === "jwk") {
    if (!kind && data?.kty !== "oct") {
      fail("DataError", 'Invalid JWK "kty" Parameter');
    }
    return orDataError(() =>
      kind ? importJwk(data, data.d ? "private" : "public") : secret(readMember(data, "k")),
    );
  }

  const key = bufferSource(data, "keyData");
  if (format !== "raw") {
    const type = format === "spki" ? "public" : "private";
    return orDataError(() => readKey({ key, format: "der", type: format }, type));
  }
  const group = kind === "ec" ? curveMember(params) : undefined;
  return kind ? orDataError(() => assemble("public", kind, { group, pub: key })) : secret(key);
}

/** @type {(format: string, data: unknown, name: string, params: unknown) => Material} */
export function importMaterial(format, data, name, params) {
  checkFormat(format, name);
  const material = decode(format, data, name, params);
  if (material.type !== "secret" && material.kind !== ALGORITHMS[name].kind) {
    fail("DataError", "Invalid key type");
  }
  return material;
}

/**
 * Refuses a use of the key that its JWK rules out.
 * @type {(jwk: JsonWebKey, slots: Slots) => void}
 */
export function checkJwk({ alg, ext, key_ops, use }, { algorithm, extractable, usages }) {
  const { jwkAlg, sign } = ALGORITHMS[algorithm.name];
  const expected = jwkAlg?.(algorithm);
  if (alg && expected && (alg === "EdDSA" ? "Ed25519" : alg) !== expected) {
    fail("DataError", 'JWK "alg" does not match the requested algorithm');
  }
  if (use && usages.length > 0 && use !== (sign ? "sig" : "enc")) {
    fail("DataError", 'Invalid JWK "use" Parameter');
  }
  if (key_ops && !usages.every((usage) => key_ops.includes(usage))) {
    fail("DataError", "Key operations and usage mismatch");
  }
  if (ext === false && extractable) {
    fail("DataError", 'JWK "ext" Parameter and extractable mismatch');
  }
}

/** @type {(format: string, slots: Slots) => Uint8Array | JsonWebKey} */
export function exportMaterial(format, { material, algorithm, extractable, usages }) {
  checkFormat(format, algorithm.name);
  if (!extractable) {
    fail("InvalidAccessError", "key is not extractable");
  }
  if (format === "jwk") {
    const alg = ALGORITHMS[algorithm.name].jwkAlg?.(algorithm);
    return { key_ops: [...usages], ext: true, ...(alg && { alg }), ...exportJwk(material) };
  }
  if (material.type === "secret") {
    return material.bytes.slice();
  }
  if ((material.type === "private") !== (format === "pkcs8")) {
    fail("NotSupportedError", `A ${material.type} key has no ${format} format`);
  }
  return format === "raw"
    ? publicPoint(material)
    : writeKey(material, { format: "der", type: format });
}
