// What a tool may import.

import { locate, refusal } from "./errors.js";
import { lazy, native } from "./native.js";

/** Each has a file in ../node, with a hyphen for the slash. */
export const NODE_MODULES = [
  ...["assert", "assert/strict", "buffer", "crypto", "events", "fs", "fs/promises", "module", "os"],
  ...["path", "path/posix", "perf_hooks", "process", "querystring", "readline"],
  ...["readline/promises", "stream", "stream/consumers", "stream/promises", "stream/web"],
  ...["string_decoder", "timers", "timers/promises", "url", "util", "util/types", "zlib"],
];

/** Each has a file in ../libraries. */
export const LIBRARIES = [
  ...["cheerio", "date-fns", "date-fns/locale", "fast-xml-parser", "lodash-es", "marked"],
  ...["papaparse", "yaml", "zod", "zod/mini", "zod/v3"],
];

const FILES = new Map([
  ["@deeptask/sandbox", "sandbox.js"],
  ...NODE_MODULES.flatMap((name) =>
    [name, `node:${name}`].map((key) => entry(key, `node/${name}`)),
  ),
  ...LIBRARIES.map((name) => entry(name, `libraries/${name}`)),
  entry("zod/v4", "libraries/zod"),
  entry("zod/v4/mini", "libraries/zod/mini"),
  entry("cheerio/slim", "libraries/cheerio"),
]);

/** @type {(specifier: string, path: string) => [string, string]} */
function entry(specifier, path) {
  return [specifier, `${path.replaceAll("/", "-")}.js`];
}

/**
 * Some libraries also have a module for each export, as "date-fns/locale/en-GB" is for enGB.
 * @param {string} specifier
 */
function findExcerpt(specifier) {
  const [, library, path] =
    /^(date-fns\/locale|date-fns|lodash-es)\/([\w-]+)(?:\.js)?$/.exec(specifier) ?? [];
  const file = FILES.get(library);
  const name = path?.replace(/-(.)/g, (_, letter) => letter.toUpperCase());
  return file && name !== "default" && name in native.importBuiltin(file)
    ? `${file}#${name}`
    : undefined;
}

/**
 * @param {string} specifier
 * @returns {string | undefined} the built-in module's name in the image
 */
export const findImport = (specifier) => FILES.get(specifier) ?? findExcerpt(specifier);

/**
 * @param {string} specifier
 * @param {number} line 0 for import()
 * @param {number} column
 */
export function resolveImport(specifier, line, column) {
  const file = findImport(specifier);
  if (file !== undefined) {
    return file;
  }

  const error = refusal("invalid_tool", lazy("advice").explainImport(specifier));
  throw line > 0 ? locate(error, line, column) : error;
}

/** @param {object} meta a tool's import.meta */
export function fillImportMeta(meta) {
  Object.assign(meta, { dirname: "/", filename: "/tool.mjs", url: "file:///tool.mjs" });
}
