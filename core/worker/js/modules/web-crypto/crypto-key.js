import { materials } from "../../node/crypto/material.js";
import { showAs } from "../../runtime/properties.js";
import { nodeError } from "../../runtime/node-errors.js";

/**
 * @typedef {object} Slots
 * @property {import("../../node/crypto/material.js").Material} material
 * @property {any} algorithm
 * @property {boolean} extractable
 * @property {string[]} usages
 */

/** @type {WeakMap<object, Slots>} */
const slots = new WeakMap();

export const illegalConstructor = () =>
  nodeError("ERR_ILLEGAL_CONSTRUCTOR", "Illegal constructor", TypeError);

/** @type {(key: any) => Slots} */
export function slotsOf(key) {
  const found = slots.get(key);
  if (!found) {
    throw nodeError("ERR_INVALID_ARG_TYPE", "The key is not of type CryptoKey.", TypeError);
  }
  return found;
}

/** @type {(contents: Slots) => CryptoKey} */
export function createCryptoKey(contents) {
  const key = Object.create(CryptoKey.prototype);
  slots.set(key, contents);
  materials.set(key, contents.material);
  return key;
}

/** Its getters give copies, so that changing one does not change what the key may do. */
export class CryptoKey {
  constructor() {
    throw illegalConstructor();
  }

  get type() {
    return slotsOf(this).material.type;
  }

  get extractable() {
    return slotsOf(this).extractable;
  }

  get algorithm() {
    const { algorithm } = slotsOf(this);
    return { ...algorithm, ...(algorithm.hash && { hash: { ...algorithm.hash } }) };
  }

  get usages() {
    return [...slotsOf(this).usages];
  }

  get [Symbol.toStringTag]() {
    return "CryptoKey";
  }
}

showAs(CryptoKey.prototype, ({ type, extractable, algorithm, usages }) => ({
  ...{ type, extractable, algorithm, usages },
}));
