// What a tool may import.

import { locate, refusal } from "./errors.js";
import { lazy, native, stringify } from "./native.js";

/** Each has a file in ../node, with a hyphen for the slash. One with "node:" has no other name. */
export const NODE_MODULES = (
  "dns dns/promises http https net tls " +
  "assert assert/strict buffer crypto events fs fs/promises module os path path/posix perf_hooks " +
  "process querystring readline readline/promises stream stream/consumers stream/promises " +
  "stream/web string_decoder timers timers/promises url util util/types zlib " +
  "async_hooks console constants diagnostics_channel domain path/win32 punycode sys tty " +
  "node:sqlite"
).split(" ");

/** Each has a file in ../libraries. */
export const LIBRARIES = (
  "cheerio date-fns date-fns/locale fast-xml-parser lodash-es marked papaparse yaml zod " +
  "zod/mini zod/v3"
).split(" ");

/** @type {Record<string, string | undefined>} */
const SYNONYMS = { "cheerio/slim": "cheerio", "zod/v4": "zod", "zod/v4/mini": "zod/mini" };

/**
 * By id: a plugin's methods, with the traits of each; null if it is not installed; for a
 * session plugin, the metadata that grants it.
 * @type {{methods: Record<string, Record<string, import("../modules/capability.js").Traits> | string | null>}}
 */
export const capabilities = { methods: {} };

/** What the script that is being loaded may have besides. */
export const extras = {
  /** Whether the daemon would get packages for it, if it failed as "unprepared". */
  mayPrepare: false,
  hasPackages: false,
  isServices: false,
};

/** The browser is launched for a tool, so these are not fetched either. */
export const BROWSERS = [
  "puppeteer",
  "puppeteer-core",
  "playwright",
  "playwright-core",
  "@playwright/test",
];

/**
 * Whether a tool's import is of an npm package.
 * @param {string} specifier
 */
export function isPackage(specifier) {
  const [, prefix, name] = /^(npm:)?((?:@[^/@]+\/)?[^/@]+)/.exec(specifier) ?? [];
  if (
    name === undefined ||
    /^[.#]|:/.test(name) ||
    BROWSERS.includes(name) ||
    name.startsWith("@deeptask/")
  ) {
    return false;
  }
  return (
    prefix !== undefined ||
    !(LIBRARIES.includes(name) || findFile(specifier) || lazy("node-module").isBuiltin(specifier))
  );
}

function writeSandboxModule() {
  const lines = Object.entries(capabilities.methods).map(
    ([id, methods], i) =>
      `const p${i} = capability("${id}", ${stringify(methods)}); export { p${i} as ${id} };`,
  );
  return `export { tool, tools } from "sandbox.js"; import { capability } from "sandbox.js"; ${lines.join("")}`;
}

/** @param {string} specifier */
function findFile(specifier) {
  const module = specifier.replace(/^node:/, "");
  const library = Object.hasOwn(SYNONYMS, specifier) ? `${SYNONYMS[specifier]}` : specifier;
  if (specifier === "@deeptask/sandbox") {
    return writeSandboxModule();
  }
  if (specifier === "sunaba:service" && extras.isServices) {
    return "service.js";
  }
  if (
    (NODE_MODULES.includes(module) && !module.startsWith("node:")) ||
    NODE_MODULES.includes(specifier)
  ) {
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
 * @param {string} [importer] the file of a package, if it is not the tool
 * @returns {string | object} what findImport() gives, or a module
 */
export function resolveImport(specifier, line, column, importer) {
  if (importer !== undefined) {
    return lazy("packages").importFrom(importer, specifier);
  }

  const file = findImport(specifier);
  if (file !== undefined) {
    return file;
  }

  if (extras.mayPrepare && line > 0 && isPackage(specifier)) {
    throw refusal("unprepared", "");
  }

  try {
    const module = extras.hasPackages ? lazy("packages").importForTool(specifier) : undefined;
    if (module === undefined) {
      throw refusal("invalid_tool", lazy("advice").explainImport(specifier));
    }
    return module;
  } catch (error) {
    throw line > 0 ? locate(Object(error), line, column) : error;
  }
}

/**
 * @param {object} meta an import.meta
 * @param {string} [path] the file of a package, if it is not the tool's
 */
export function fillImportMeta(meta, path) {
  Object.assign(
    meta,
    path === undefined
      ? { dirname: "/", filename: "/tool.mjs", url: "file:///tool.mjs" }
      : lazy("packages").describe(path),
  );
}

/** @param {string} path the file of a package */
export const sourceOf = (path) => lazy("packages").sourceOf(path);
