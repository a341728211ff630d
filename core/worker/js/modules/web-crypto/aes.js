// AES in Web Crypto's four modes.

import { Cipheriv, Decipheriv } from "../../node/crypto/cipher.js";
import { toBigInt, toBytes } from "../../node/crypto/encoding.js";
import { concatBytes } from "../../runtime/bytes.js";
import { bytesMember, fail, integerMember } from "./params.js";

/** @typedef {(params: any, key: any, data: Uint8Array) => Uint8Array} Operation */

const BLOCK_BYTES = 16;
const GCM_TAG_BITS = [32, 64, 96, 104, 112, 120, 128];

/** RFC 3394's initial value. */
const WRAP_IV = new Uint8Array(8).fill(0xa6);

/** @type {(Direction: typeof Cipheriv, mode: string, key: any, iv: Uint8Array, authTagLength?: number) => Cipheriv} */
function begin(Direction, mode, key, iv, authTagLength) {
  const bits = key.algorithm.length;
  const name = mode === "wrap" ? `id-aes${bits}-wrap` : `aes-${bits}-${mode}`;
  return new Direction(name, key, iv, { authTagLength });
}

/** @type {(cipher: Cipheriv, data: Uint8Array) => Uint8Array[]} */
const run = (cipher, data) => [cipher.update(data), cipher.final()];

/** @type {(mode: string, ivOf: (params: any) => Uint8Array) => Operation[]} */
const bothWays = (mode, ivOf) =>
  [Cipheriv, Decipheriv].map(
    (Direction) => (params, key, data) =>
      concatBytes(run(begin(Direction, mode, key, ivOf(params)), data)),
  );

export const [encryptCbc, decryptCbc] = bothWays("cbc", (params) => bytesMember(params, "iv"));
export const [wrap, unwrap] = bothWays("wrap", () => WRAP_IV);

/**
 * Only the last `length` bits of the block count, and they wrap around, where
 * OpenSSL would carry into the rest.
 * @type {Operation}
 */
export function applyCtr(params, key, data) {
  const counter = bytesMember(params, "counter");
  const bits = integerMember(params, "length");
  if (bits < 1 || bits > 128 || Math.ceil(data.length / BLOCK_BYTES) > 2 ** bits) {
    fail("OperationError", "The counter's length must be 1 to 128 bits, and enough for the data");
  }

  const period = 1n << BigInt(bits);
  const start = toBigInt(counter);
  const split = Number(period - (start % period)) * BLOCK_BYTES;
  const wrapped = (start - (start % period)).toString(16).padStart(2 * BLOCK_BYTES, "0");
  return concatBytes([
    begin(Cipheriv, "ctr", key, counter).update(data.subarray(0, split)),
    begin(Cipheriv, "ctr", key, toBytes(wrapped, "counter", "hex")).update(data.subarray(split)),
  ]);
}

/** @type {(Direction: typeof Cipheriv, params: any, key: any) => [Cipheriv, number]} */
function beginGcm(Direction, params, key) {
  const tagBits = params.tagLength === undefined ? 128 : integerMember(params, "tagLength");
  if (!GCM_TAG_BITS.includes(tagBits)) {
    fail("OperationError", `${tagBits} is not a valid AES-GCM tag length`);
  }
  const cipher = begin(Direction, "gcm", key, bytesMember(params, "iv"), tagBits / 8);
  if (params.additionalData !== undefined) {
    cipher.setAAD(bytesMember(params, "additionalData"));
  }
  return [cipher, tagBits / 8];
}

/** @type {Operation} */
export function encryptGcm(params, key, data) {
  const [cipher] = beginGcm(Cipheriv, params, key);
  return concatBytes([...run(cipher, data), cipher.getAuthTag()]);
}

/** @type {Operation} */
export function decryptGcm(params, key, data) {
  const [cipher, tagLength] = beginGcm(Decipheriv, params, key);
  if (data.length < tagLength) {
    fail("OperationError", "The provided data is too small.");
  }
  cipher.setAuthTag(data.subarray(-tagLength));
  return run(cipher, data.subarray(0, -tagLength))[0];
}
