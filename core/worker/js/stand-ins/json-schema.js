// Replaces two imports of the validator's validate.js. Its reference resolver
// would load URL for every call, and its formats would reject values.

export function dereference() {
  throw new Error("Pass the references to validate()");
}

/** The one format that is checked belongs to the meta-schema. */
export const format = {
  __proto__: null,

  /** @param {string} pattern */
  "sunaba-regex"(pattern) {
    try {
      return Boolean(new RegExp(pattern, "u"));
    } catch {
      return false;
    }
  },
};
