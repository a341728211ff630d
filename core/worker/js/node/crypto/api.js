// Everything that node:crypto exports.

import { crypto } from "../../modules/web-crypto.js";

export { createECDH, diffieHellman, ECDH } from "./agreement.js";
export { Cipheriv, createCipheriv, createDecipheriv, Decipheriv, getCiphers } from "./cipher.js";
export { constants } from "./constants.js";
export { createHash, createHmac, getHashes, hash, Hash, Hmac } from "./hash.js";
export { hkdf, hkdfSync, pbkdf2, pbkdf2Sync, scrypt, scryptSync } from "./kdf.js";
export {
  createPrivateKey,
  createPublicKey,
  createSecretKey,
  generateKey,
  generateKeyPair,
  generateKeyPairSync,
  generateKeySync,
  getCurves,
  KeyObject,
} from "./keys.js";
export {
  getRandomValues,
  randomBytes,
  randomFill,
  randomFillSync,
  randomInt,
  randomUUID,
  timingSafeEqual,
} from "./random.js";
export { privateDecrypt, privateEncrypt, publicDecrypt, publicEncrypt } from "./rsa.js";
export { createSign, createVerify, sign, Sign, verify, Verify } from "./signatures.js";

export const webcrypto = crypto;
export const { subtle } = crypto;
