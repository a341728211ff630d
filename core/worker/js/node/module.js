// node:module, for the require() that createRequire() gives.

import { ABSENT_MODULES, requireAbsent } from "../modules/absent.js";
import { NODE_MODULES, extras, findImport, resolveImport } from "../runtime/imports.js";
import { lazy, native } from "../runtime/native.js";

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
function requireBuiltin(specifier) {
  const name = findBuiltin(specifier);
  if (name !== undefined && !NODE_MODULES.includes(name)) {
    return requireAbsent(name);
  }

  const file = /** @type {string} */ (resolveImport(specifier, 0, 0));
  const loaded = native.importBuiltin(file);
  return file.startsWith("libraries-zod") ? loaded : (loaded.default ?? loaded);
}

/** @param {string} specifier */
function requireForTool(specifier) {
  const found =
    extras.hasPackages && !findImport(specifier)
      ? lazy("packages").requireForTool(specifier)
      : undefined;
  return found ? found.exports : requireBuiltin(specifier);
}

/** @param {string | URL} [importer] */
export function createRequire(importer = "") {
  const path = String(importer).replace(/^file:\/\/(.*)/, (_, rest) => decodeURI(rest));
  return extras.hasPackages && path.startsWith("/node_modules/")
    ? lazy("packages").createRequire(path)
    : requireForTool;
}

export default { builtinModules, createRequire, isBuiltin };
