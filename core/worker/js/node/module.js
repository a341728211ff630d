// node:module, for the require() that createRequire() gives.

import { ABSENT_MODULES, requireAbsent } from "../modules/absent.js";
import { NODE_MODULES, resolveImport } from "../runtime/imports.js";
import { native } from "../runtime/native.js";

/** As in Node, one that is listed with "node:" has no other name. */
export const builtinModules = [...NODE_MODULES, ...ABSENT_MODULES].sort();

/** @param {string} specifier */
const findBuiltin = (specifier) =>
  [specifier, specifier.replace(/^node:(?!node:)/, "")].find((name) =>
    builtinModules.includes(name),
  );

/** @param {string} specifier */
export const isBuiltin = (specifier) => findBuiltin(specifier) !== undefined;

/** @param {string} specifier */
function require(specifier) {
  const name = findBuiltin(specifier);
  if (name !== undefined && !NODE_MODULES.includes(name)) {
    return requireAbsent(name);
  }

  const file = resolveImport(specifier, 0, 0);
  const loaded = native.importBuiltin(file);
  return file.startsWith("libraries-zod") ? loaded : (loaded.default ?? loaded);
}

export const createRequire = () => require;

export default { builtinModules, createRequire, isBuiltin };
