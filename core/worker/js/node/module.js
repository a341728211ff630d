// node:module, for the require() that createRequire() gives.

import { NODE_MODULES, resolveImport } from "../runtime/imports.js";
import { native } from "../runtime/native.js";

export const builtinModules = [...NODE_MODULES];

/** @param {string} name */
export const isBuiltin = (name) => NODE_MODULES.includes(name.replace(/^node:/, ""));

/** @param {string} specifier */
function require(specifier) {
  const file = resolveImport(specifier, 0, 0);
  const loaded = native.importBuiltin(file);
  return file.startsWith("libraries-zod") ? loaded : (loaded.default ?? loaded);
}

export const createRequire = () => require;

export default { builtinModules, createRequire, isBuiltin };
