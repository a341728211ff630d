// An image holds the packages of one lock: their files, and bytecode for those that imports lead to.
//
// It starts with anything, each piece at a multiple of 8, and then has its index as JSON. Its first
// 32 bytes give that index's start and length, as two numbers in text.

export const HEADER_BYTES = 32;
export const ROOT = "/node_modules";

/** @typedef {[start: number, length: number]} Span */

/**
 * @typedef {object} Package
 * @property {string} name
 * @property {Record<string, string>} dependencies the folder of each
 * @property {Span} listing JSON: each file's path within the folder, and its Span
 */

/**
 * @typedef {object} Compiled
 * @property {boolean} isModule
 * @property {Span} code
 * @property {Record<string, string>} imports what its specifiers resolve to, after "i" for an import or "r" for a require()
 * @property {Span} [source] if that is not the file's
 */

/**
 * @typedef {object} Index
 * @property {string} engine
 * @property {Record<string, Package>} packages by folder, which is /node_modules/NAME@VERSION
 * @property {Record<string, [folder: string, subpath: string]>} imports for each specifier of the tool's
 * @property {Record<string, string>} refused for each of the others, why it has no package
 * @property {Record<string, string>} entries what the imports resolve to, as in Compiled
 * @property {Record<string, Compiled>} compiled by path
 */

/** @param {string} source CommonJS */
export const wrap = (source) =>
  `(function (exports, require, module, __filename, __dirname) { ${source.replace(/^#!/, "//")}\n})`;
