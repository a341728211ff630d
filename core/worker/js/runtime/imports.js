// What a tool may import.

import { locate, refusal } from "./errors.js";
import { lazy, native, stringify } from "./native.js";

/** Each has a file in ../node, with a hyphen for the slash. */
export const NODE_MODULES = (
  "assert assert/strict buffer crypto events fs fs/promises module os path path/posix perf_hooks " +
  "process querystring readline readline/promises stream stream/consumers stream/promises " +
  "stream/web string_decoder timers timers/promises url util util/types zlib " +
  "async_hooks console constants diagnostics_channel domain path/win32 punycode sys tty"
).split(" ");

/** Each has a file in ../libraries. */
export const LIBRARIES = (
  "cheerio date-fns date-fns/locale fast-xml-parser lodash-es marked papaparse yaml zod " +
  "zod/mini zod/v3"
).split(" ");

/** @type {Record<string, string | undefined>} */
const SYNONYMS = { "cheerio/slim": "cheerio", "zod/v4": "zod", "zod/v4/mini": "zod/mini" };

/**
 * By id: a plugin's methods, and whether each writes outputs; null if it is not installed; for a
 * session plugin, the metadata that grants it.
 * @type {{methods: Record<string, Record<string, boolean> | string | null>}}
 */
export const capabilities = { methods: {} };

function writeSandboxModule() {
  const lines = Object.entries(capabilities.methods).map(
    ([id, methods], i) =>
      `const p${i} = capability("${id}", ${stringify(methods)}); export { p${i} as ${id} };`,
  );
  return `export { tool } from "sandbox.js"; import { capability } from "sandbox.js"; ${lines.join("")}`;
}

/** @param {string} specifier */
function findFile(specifier) {
  const module = specifier.replace(/^node:/, "");
  const library = Object.hasOwn(SYNONYMS, specifier) ? `${SYNONYMS[specifier]}` : specifier;
  if (specifier === "@deeptask/sandbox") {
    return writeSandboxModule();
  }
  if (NODE_MODULES.includes(module)) {
    return `node-${module.replace("/", "-")}.js`;
  }
  return LIBRARIES.includes(library) ? `libraries-${library.replace("/", "-")}.js` : undefined;
}

/**
 * Some libraries also have a module for each export, as "date-fns/locale/en-GB" is for enGB.
 * @param {string} specifier
 */
function findExcerpt(specifier) {
  const [, library, path] =
    /^(date-fns\/locale|date-fns|lodash-es)\/([\w-]+)(?:\.js)?$/.exec(specifier) ?? [];
  const file = library && findFile(library);
  const name = path?.replace(/-(.)/g, (_, letter) => letter.toUpperCase());
  return file && name !== "default" && name in native.importBuiltin(file)
    ? `export { ${name}, ${name} as default } from "${file}";`
    : undefined;
}

/**
 * @param {string} specifier
 * @returns {string | undefined} the built-in module's name in the image, or its source
 */
export const findImport = (specifier) => findFile(specifier) ?? findExcerpt(specifier);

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
