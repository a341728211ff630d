// Reads asymmetric keys from any of the forms that Node takes, and writes them.

import { viewBytes } from "../../runtime/bytes.js";
import { invalidValue, nodeError } from "../../runtime/node-errors.js";
import { requireCipher } from "./cipher.js";
import { encode, NO_BYTES, toBytes } from "./encoding.js";
import { exportJwk, importJwk } from "./jwk.js";
import { asymmetric, materials, publicHalf, wrongKeyType } from "./material.js";
import { openssl, withCodes } from "./openssl.js";

/**
 * @typedef {import("./material.js").Asymmetric} Asymmetric
 * @typedef {{format?: string, type?: string, cipher?: string, passphrase?: unknown}} Encoding
 */

/** @type {Map<unknown, {structure: string, holds: string[], kind?: string}>} */
const STRUCTURES = new Map([
  ["spki", { structure: "SubjectPublicKeyInfo", holds: ["public"] }],
  ["pkcs8", { structure: "PrivateKeyInfo", holds: ["private"] }],
  ["pkcs1", { structure: "type-specific", holds: ["public", "private"], kind: "rsa" }],
  ["sec1", { structure: "type-specific", holds: ["private"], kind: "ec" }],
]);

/** @type {(format: unknown) => void} */
function checkFormat(format) {
  if (format !== "pem" && format !== "der") {
    throw invalidValue("options.format", format);
  }
}

/**
 * The forms to try in turn. A private key also serves as a public one.
 * @type {(wanted: Asymmetric["type"], encoding: Encoding) => string[]}
 */
function formsOf(wanted, { format = "pem", type, passphrase }) {
  checkFormat(format);
  if (format === "pem") {
    return wanted === "public" ? ["public pem", "private pem"] : ["private pem"];
  }

  const holds = STRUCTURES.get(type)?.holds ?? [];
  const forms = [
    ...(wanted === "public" && holds.includes("public") ? [`public ${type}`] : []),
    ...(holds.includes("private") ? ["private der"] : []),
    ...(type === "pkcs8" && passphrase !== undefined ? ["private encrypted"] : []),
  ];
  if (forms.length === 0) {
    throw invalidValue("options.type", type);
  }
  return forms;
}

/** @type {(data: Uint8Array, forms: string[], passphrase?: Uint8Array) => Asymmetric["handle"]} */
export function decode(data, [form, ...others], passphrase) {
  try {
    return withCodes(() => openssl.keyRead(data, form, passphrase ? 1 : 0, passphrase ?? NO_BYTES));
  } catch (error) {
    if (others.length === 0) {
      throw error;
    }
    return decode(data, others, passphrase);
  }
}

/**
 * @param {any} input a key object, PEM, or either as the `key` of options
 * @param {Asymmetric["type"]} wanted
 * @returns {Asymmetric}
 */
export function readKey(input, wanted) {
  const isBare = Object(input) !== input || materials.has(input) || viewBytes(input);
  const { key, encoding, ...options } = isBare ? { key: input, encoding: undefined } : input;

  const material = materials.get(key);
  if (material) {
    if (material.type === "secret" || (wanted === "private" && material.type === "public")) {
      throw wrongKeyType(material, wanted === "private" ? "private" : "private or public");
    }
    return wanted === "public" ? publicHalf(material) : material;
  }
  if (options.format === "jwk") {
    return importJwk(key, wanted);
  }

  const data = toBytes(key, isBare ? "key" : "key.key", encoding);
  const passphrase =
    options.passphrase === undefined
      ? undefined
      : toBytes(options.passphrase, "key.passphrase", encoding);
  return asymmetric(wanted, decode(data, formsOf(wanted, options), passphrase));
}

/** @type {(type: unknown, problem: string) => Error} */
const incompatible = (type, problem) =>
  nodeError("ERR_CRYPTO_INCOMPATIBLE_KEY_OPTIONS", `The selected key encoding ${type} ${problem}.`);

/** @type {(encoding: Encoding) => [cipher: string, passphrase: Uint8Array]} */
function protectionOf({ format, type, cipher, passphrase }) {
  if (cipher === undefined && passphrase === undefined) {
    return ["", NO_BYTES];
  }
  if (format === "jwk" || (format === "der" && type !== "pkcs8")) {
    throw incompatible(type ?? format, "does not support encryption");
  }
  if (cipher === undefined || passphrase === undefined) {
    throw invalidValue(`options.${cipher === undefined ? "cipher" : "passphrase"}`, undefined);
  }
  requireCipher(cipher);
  return [cipher, toBytes(passphrase, "options.passphrase")];
}

/** @type {(key: Asymmetric, encoding: Encoding) => any} */
export function writeKey(key, encoding) {
  const { format = "", type } = encoding;
  const isPrivate = key.type === "private";
  const [cipher, passphrase] = protectionOf(isPrivate ? encoding : {});
  if (format === "jwk") {
    return exportJwk(key);
  }

  checkFormat(format);
  const { structure = "", holds = [], kind = key.kind } = STRUCTURES.get(type) ?? {};
  if (!holds.includes(key.type)) {
    throw invalidValue("options.type", type);
  }
  if (kind !== key.kind) {
    throw incompatible(type, `can only be used for ${kind.toUpperCase()} keys`);
  }

  const bytes = withCodes(() =>
    openssl.keyWrite(key.handle, Number(isPrivate), format, structure, cipher, passphrase),
  );
  return encode(bytes, format === "pem" ? "utf8" : undefined);
}
