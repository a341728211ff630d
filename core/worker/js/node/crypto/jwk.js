// Keys as their numbers: JSON Web Keys, and the bare points of curves.

import { concatBytes } from "../../runtime/bytes.js";
import { checkString, invalidValue, nodeError } from "../../runtime/node-errors.js";
import { encode, toBytes } from "./encoding.js";
import { asymmetric, integerLength } from "./material.js";
import { formatParams, openssl, withCodes } from "./openssl.js";

/** @typedef {import("./material.js").Asymmetric} Asymmetric */

/** OpenSSL's name for a curve, and JWK's. */
export const CURVES = new Map([
  ["prime256v1", "P-256"],
  ["secp384r1", "P-384"],
  ["secp521r1", "P-521"],
  ["secp256k1", "secp256k1"],
]);

/** The kinds of key that are plain strings of octets. */
const OCTET_CURVES = ["Ed25519", "Ed448", "X25519", "X448"];

/** JWK's name for each number, and OpenSSL's. */
const RSA_PUBLIC = { n: "n", e: "e" };
const RSA_PRIVATE = {
  ...RSA_PUBLIC,
  d: "d",
  p: "rsa-factor1",
  q: "rsa-factor2",
  dp: "rsa-exponent1",
  dq: "rsa-exponent2",
  qi: "rsa-coefficient1",
};

const UNCOMPRESSED = Uint8Array.of(4);

/** @type {(type: Asymmetric["type"], kind: string, params: Parameters<typeof formatParams>[0]) => Asymmetric} */
export const assemble = (type, kind, params) =>
  asymmetric(
    type,
    withCodes(() => openssl.keyAssemble(kind, formatParams(params))),
  );

/** @type {(key: Asymmetric, name: "qx" | "qy" | "priv") => Uint8Array} */
const curveInteger = (key, name) => openssl.keyInteger(key.handle, name, integerLength(key));

/** @param {Asymmetric} key on any curve */
export const publicPoint = (key) =>
  key.kind === "ec"
    ? concatBytes([UNCOMPRESSED, curveInteger(key, "qx"), curveInteger(key, "qy")])
    : openssl.keyOctets(key.handle, "pub");

/** @type {(key: import("./material.js").Material) => JsonWebKey} */
export function exportJwk(key) {
  const text = (/** @type {Uint8Array} */ bytes) => encode(bytes, "base64url");
  if (key.type === "secret") {
    return { kty: "oct", k: text(key.bytes) };
  }

  const isPrivate = key.type === "private";
  if (key.kind === "rsa") {
    const members = Object.entries(isPrivate ? RSA_PRIVATE : RSA_PUBLIC).map(([member, name]) => [
      member,
      text(openssl.keyInteger(key.handle, name, 0)),
    ]);
    return { kty: "RSA", ...Object.fromEntries(members) };
  }

  if (key.kind === "ec") {
    const crv = CURVES.get(key.curve);
    if (!crv) {
      throw nodeError(
        "ERR_CRYPTO_JWK_UNSUPPORTED_CURVE",
        `Unsupported JWK EC curve: ${key.curve}.`,
      );
    }
    const [x, y] = [text(curveInteger(key, "qx")), text(curveInteger(key, "qy"))];
    return { kty: "EC", x, y, crv, ...(isPrivate && { d: text(curveInteger(key, "priv")) }) };
  }

  const crv = OCTET_CURVES.find((name) => name.toLowerCase() === key.kind);
  if (!crv) {
    throw nodeError("ERR_CRYPTO_JWK_UNSUPPORTED_KEY_TYPE", "Unsupported JWK Key Type.");
  }
  const privatePart = isPrivate && { d: text(openssl.keyOctets(key.handle, "priv")) };
  return { crv, ...privatePart, x: text(publicPoint(key)), kty: "OKP" };
}

/** @type {(jwk: any, member: string) => Uint8Array} */
export function readMember(jwk, member) {
  checkString(jwk[member], `key.${member}`);
  return toBytes(jwk[member], member, "base64url");
}

/** @type {(jwk: any, allowed: string[]) => string} */
function readCurve({ crv }, allowed) {
  if (!allowed.includes(crv)) {
    throw invalidValue("key.crv", crv, `must be one of: ${allowed.join(", ")}`);
  }
  return crv;
}

/** @type {(jwk: any, type: Asymmetric["type"]) => [string, Parameters<typeof formatParams>[0]]} */
function toParams(jwk, type) {
  const member = (/** @type {string} */ name) => readMember(jwk, name);
  const priv = type === "private" ? member("d") : undefined;
  switch (jwk?.kty) {
    case "RSA": {
      const members = Object.entries(priv ? RSA_PRIVATE : RSA_PUBLIC);
      return ["RSA", Object.fromEntries(members.map(([from, to]) => [to, member(from)]))];
    }
    case "EC": {
      const group = readCurve(jwk, [...CURVES.values()]);
      // Some issuers leave out a coordinate's leading zeros.
      const length = Math.ceil(Number(/\d{3}/.exec(group)) / 8);
      const [x, y] = [member("x"), member("y")].map((bytes) =>
        concatBytes([new Uint8Array(Math.max(length - bytes.length, 0)), bytes]).subarray(
          bytes.length > length && bytes[0] === 0 ? 1 : 0,
        ),
      );
      return ["EC", { group, pub: concatBytes([UNCOMPRESSED, x, y]), priv }];
    }
    case "OKP":
      return [readCurve(jwk, OCTET_CURVES), priv ? { priv } : { pub: member("x") }];
    default:
      throw invalidValue("key.kty", jwk?.kty, "must be one of: RSA, EC, OKP");
  }
}

/** @type {(jwk: unknown, type: Asymmetric["type"]) => Asymmetric} */
export function importJwk(jwk, type) {
  const [kind, params] = toParams(jwk, type);
  try {
    return assemble(type, kind, params);
  } catch {
    throw nodeError("ERR_CRYPTO_INVALID_JWK", `Invalid JWK ${Object(jwk).kty} key`, TypeError);
  }
}
