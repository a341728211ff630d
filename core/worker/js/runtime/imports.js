// What a tool may import.

import { locate, refusal } from "./errors.js";

/** A specifier, and its file in ../modules. */
const IMPORTS = new Map([
  ["@deeptask/sandbox", "sandbox.js"],
  ["node:buffer", "node-buffer.js"],
  ["node:crypto", "node-crypto.js"],
  ["node:zlib", "node-zlib.js"],
  ["node:fs", "node-fs.js"],
  ["node:fs/promises", "node-fs-promises.js"],
  ["node:path", "node-path.js"],
  ["node:path/posix", "node-path.js"],
]);

/** @param {object} meta a tool's import.meta */
export function fillImportMeta(meta) {
  Object.assign(meta, { dirname: "/", filename: "/tool.mjs", url: "file:///tool.mjs" });
}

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
