// What a tool may import.

import { locate, refusal } from "./errors.js";

/** A specifier, and its file in ../modules. */
const IMPORTS = new Map([
  ["@deeptask/sandbox", "sandbox.js"],
  ["node:buffer", "buffer.js"],
  ["node:fs", "fs.js"],
  ["node:fs/promises", "fs-promises.js"],
  ["node:path", "path.js"],
  ["node:path/posix", "path.js"],
]);

/**
 * @param {string} specifier
 * @param {number} line 0 for import()
 * @param {number} column
 */
export function resolveImport(specifier, line, column) {
  const file = IMPORTS.get(specifier) ?? IMPORTS.get(`node:${specifier}`);
  if (file !== undefined) {
    return file;
  }

  const error = refusal(
    "invalid_tool",
    `Cannot import "${specifier}". A tool is one file, and can import: ${[...IMPORTS.keys()].join(", ")}. ` +
      "fetch, URL and TextEncoder are globals.",
  );
  throw line > 0 ? locate(error, line, column) : error;
}
