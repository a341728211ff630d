// Finds the bytes in what main() returned. modules/returned-bytes.js deals with them.

import { viewBytes } from "./bytes.js";
import { lazy } from "./native.js";

/** Every result is searched, so the search stays out of the depths of a large one. */
const MAX_DEPTH = 3;
const MAX_MEMBERS = 100;

/**
 * Other typed arrays, such as an embedding, are lists of numbers.
 * @param {object} value
 * @returns {Uint8Array | undefined}
 */
function bytesOf(value) {
  if (value instanceof Uint8Array || value instanceof ArrayBuffer) {
    return viewBytes(value);
  }
  const tag = Reflect.get(value, Symbol.toStringTag);
  return tag === "Blob" || tag === "File" ? lazy("blob").bytesOf(value) : undefined;
}

/**
 * Gives `value`, or a copy in which `replace` has had its say on each run of bytes. It runs no getter
 * of a member, since those are to run once, when the result is written.
 * @param {any} value
 * @param {(bytes: Uint8Array, holder: object) => unknown} replace
 * @returns {any}
 */
export function replaceBytes(value, replace, depth = 0) {
  if (typeof value !== "object" || value === null) {
    return value;
  }
  const bytes = bytesOf(value);
  if (bytes) {
    return replace(bytes, value);
  }
  if (depth === MAX_DEPTH || "toJSON" in value || ArrayBuffer.isView(value)) {
    return value;
  }

  let copy;
  const keys = Array.isArray(value) ? value.keys() : Object.keys(value);
  let count = 0;
  for (const key of keys) {
    if (++count > MAX_MEMBERS) {
      break;
    }
    const member = Object.getOwnPropertyDescriptor(value, key)?.value;
    const replaced = replaceBytes(member, replace, depth + 1);
    if (!Object.is(replaced, member)) {
      copy ??= Array.isArray(value) ? [...value] : { ...value };
      copy[key] = replaced;
    }
  }
  return copy ?? value;
}

/** @param {unknown} value */
export function holdsBytes(value) {
  let isFound = false;
  replaceBytes(value, (_, holder) => ((isFound = true), holder));
  return isFound;
}
