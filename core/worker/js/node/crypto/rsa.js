// RSA's paddings, and encryption with them.

import { invalidValue } from "../../runtime/node-errors.js";
import { constants } from "./constants.js";
import { toBuffer, toBytes } from "./encoding.js";
import { requireDigest } from "./hash.js";
import { readKey } from "./key-formats.js";
import { formatParams, openssl, withCodes } from "./openssl.js";

const { RSA_PKCS1_OAEP_PADDING: OAEP, RSA_PKCS1_PADDING: PKCS1 } = constants;

/** @type {Map<unknown, string>} */
const PADDINGS = new Map([
  [PKCS1, "pkcs1"],
  [OAEP, "oaep"],
  [constants.RSA_NO_PADDING, "none"],
  [constants.RSA_X931_PADDING, "x931"],
  [constants.RSA_PKCS1_PSS_PADDING, "pss"],
]);

/** @param {unknown} padding */
export function namePadding(padding) {
  if (!PADDINGS.has(padding)) {
    throw invalidValue("options.padding", padding);
  }
  return PADDINGS.get(padding);
}

/**
 * @param {import("./openssl.js").KeyOperation} operation
 * @param {"public" | "private"} keyType
 * @param {number} usualPadding
 * @returns {(key: any, data: unknown) => Buffer}
 */
const rsaFunction = (operation, keyType, usualPadding) => (key, data) => {
  const { handle } = readKey(key, keyType);
  const { padding = usualPadding, oaepHash = "sha1", oaepLabel = "", encoding } = key;
  const label = toBytes(oaepLabel, "key.oaepLabel", encoding);
  const params = formatParams({
    "pad-mode": namePadding(padding),
    ...(padding === OAEP && {
      digest: requireDigest(oaepHash, "key.oaepHash").name,
      "oaep-label": label.length > 0 ? label : undefined,
    }),
  });
  return toBuffer(withCodes(() => operation(handle, params, toBytes(data, "buffer", encoding))));
};

export const publicEncrypt = rsaFunction(openssl.keyEncrypt, "public", OAEP);
export const privateDecrypt = rsaFunction(openssl.keyDecrypt, "private", OAEP);
export const privateEncrypt = rsaFunction(openssl.keySign, "private", PKCS1);
export const publicDecrypt = rsaFunction(openssl.keyRecover, "public", PKCS1);
