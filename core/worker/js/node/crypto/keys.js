// KeyObject, and the functions that make one.

import {
  checkFunction,
  checkInteger,
  checkString,
  invalidType,
  invalidValue,
  nodeError,
} from "../../runtime/node-errors.js";
import { toBigInt, toBuffer, toBytes } from "./encoding.js";
import { CURVES, exportJwk } from "./jwk.js";
import { readKey, writeKey } from "./key-formats.js";
import { asymmetric, materials, publicHalf, secret } from "./material.js";
import { callBack, formatParams, openssl, withCodes } from "./openssl.js";
import { randomFillSync } from "./random.js";

/** @typedef {import("./material.js").Material} Material */

/** @type {(key: any, name?: string) => Material} */
function materialOf(key, name = "this") {
  const material = materials.get(key);
  if (!material) {
    throw invalidType(name, "an instance of KeyObject or CryptoKey", key);
  }
  return material;
}

/** @type {(material: Material) => KeyObject} */
function wrap(material) {
  const key = Object.create(KeyObject.prototype);
  materials.set(key, material);
  return key;
}

export class KeyObject {
  constructor() {
    throw nodeError("ERR_ILLEGAL_CONSTRUCTOR", "Illegal constructor", TypeError);
  }

  /** @param {unknown} key */
  static from(key) {
    return wrap(materialOf(key, "key"));
  }

  get type() {
    return materialOf(this).type;
  }

  get symmetricKeySize() {
    const key = materialOf(this);
    return key.type === "secret" ? key.bytes.length : undefined;
  }

  get asymmetricKeyType() {
    const key = materialOf(this);
    return key.type === "secret" ? undefined : key.kind;
  }

  get asymmetricKeyDetails() {
    const key = materialOf(this);
    if (key.type === "secret") {
      return undefined;
    }
    if (key.kind.startsWith("rsa")) {
      const publicExponent = toBigInt(openssl.keyInteger(key.handle, "e", 0));
      return { modulusLength: key.bits, publicExponent };
    }
    return key.kind === "ec" ? { namedCurve: key.curve } : {};
  }

  get [Symbol.toStringTag]() {
    return "KeyObject";
  }

  /** @param {import("./key-formats.js").Encoding} [options] */
  export(options) {
    const key = materialOf(this);
    if (key.type !== "secret") {
      if (typeof options !== "object" || options === null) {
        throw invalidType("options", "of type object", options);
      }
      return writeKey(key, options);
    }

    const format = options?.format ?? "buffer";
    if (format !== "buffer" && format !== "jwk") {
      throw invalidValue("options.format", format, "must be one of: buffer, jwk");
    }
    return format === "jwk" ? exportJwk(key) : toBuffer(key.bytes.slice());
  }

  /** @param {unknown} other */
  equals(other) {
    const [a, b] = [materialOf(this), materialOf(other, "otherKeyObject")];
    return a.type === "secret"
      ? b.type === "secret" && openssl.equalInConstantTime(a.bytes, b.bytes) === 1
      : b.type === a.type && openssl.keyEquals(a.handle, b.handle) === 1;
  }
}

/** @type {(key: unknown, encoding?: string) => KeyObject} */
export const createSecretKey = (key, encoding) => wrap(secret(toBytes(key, "key", encoding)));

export const createPublicKey = (/** @type {unknown} */ key) => wrap(readKey(key, "public"));

export const createPrivateKey = (/** @type {unknown} */ key) => wrap(readKey(key, "private"));

export const getCurves = () => openssl.listCurves().split(" ").sort();

/** @type {(name: string, argument: string) => string} */
export function checkCurve(name, argument) {
  checkString(name, argument);
  if (![...CURVES.values()].includes(name) && !getCurves().includes(name)) {
    throw nodeError("ERR_CRYPTO_INVALID_CURVE", "Invalid EC curve name", TypeError);
  }
  return name;
}

/** @type {(type: string, options: any) => Parameters<typeof formatParams>[0]} */
function generationParams(type, options) {
  switch (type) {
    case "rsa":
    case "rsa-pss":
      return {
        bits: checkInteger(options.modulusLength, "options.modulusLength", 0, 2 ** 32 - 1),
        e: checkInteger(options.publicExponent ?? 65537, "options.publicExponent", 0, 2 ** 32 - 1),
        ...(type === "rsa-pss" && {
          digest: options.hashAlgorithm,
          "mgf1-digest": options.mgf1HashAlgorithm ?? options.hashAlgorithm,
          saltlen: options.saltLength,
        }),
      };
    case "ec":
      return { group: checkCurve(options.namedCurve, "options.namedCurve") };
    case "ed25519":
    case "ed448":
    case "x25519":
    case "x448":
      return {};
    default:
      throw invalidValue("type", type, "must be rsa, rsa-pss, ec, ed25519, ed448, x25519 or x448");
  }
}

/** @type {(type: string, options: object) => import("./material.js").Asymmetric} */
export function generatePrivate(type, options) {
  const params = formatParams(generationParams(type, options));
  const handle = withCodes(() => openssl.keyGenerate(type, params));
  return asymmetric("private", handle);
}

/** @type {(type: string, options?: any) => {publicKey: unknown, privateKey: unknown}} */
export function generateKeyPairSync(type, options = {}) {
  const key = generatePrivate(type, options);
  const { publicKeyEncoding, privateKeyEncoding } = options;
  return {
    publicKey: publicKeyEncoding
      ? writeKey(publicHalf(key), publicKeyEncoding)
      : wrap(publicHalf(key)),
    privateKey: privateKeyEncoding ? writeKey(key, privateKeyEncoding) : wrap(key),
  };
}

/** @type {(type: string, ...rest: any[]) => void} */
export function generateKeyPair(type, ...rest) {
  const callback = rest.pop();
  checkFunction(callback);
  callBack(callback, () => Object.values(generateKeyPairSync(type, rest[0])));
}

Object.defineProperty(generateKeyPair, Symbol.for("nodejs.util.promisify.custom"), {
  value: async (/** @type {string} */ type, /** @type {unknown} */ options) =>
    generateKeyPairSync(type, options),
});

/** @type {(type: string, options: {length: number}) => KeyObject} */
export function generateKeySync(type, options) {
  if (type !== "aes" && type !== "hmac") {
    throw invalidValue("type", type, "must be a supported key type");
  }
  if (type === "aes" && ![128, 192, 256].includes(options?.length)) {
    throw invalidValue("options.length", options?.length, "must be one of: 128, 192, 256");
  }
  const bits = checkInteger(options?.length, "options.length", 8, 2 ** 31 - 1);
  return wrap(secret(randomFillSync(new Uint8Array(bits >> 3))));
}

/** @type {(type: string, options: {length: number}, callback: Function) => void} */
export function generateKey(type, options, callback) {
  checkFunction(callback);
  callBack(callback, () => [generateKeySync(type, options)]);
}
