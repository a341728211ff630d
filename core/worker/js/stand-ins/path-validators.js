// Replaces path-unified's checks of its arguments, whose errors have no code.

import { invalidType } from "../runtime/node-errors.js";

export { checkString as validateString } from "../runtime/node-errors.js";

/** @type {(value: unknown, name: string) => void} */
export function validateObject(value, name) {
  if (typeof value !== "object" || value === null) {
    throw invalidType(name, "of type object", value);
  }
}
