// The plugin's script. Each of its three jobs runs in a sandbox of its own, which runs no package's code.

import { findPackages } from "sunaba:service";
import { buildImage } from "./image.js";
import { resolveLock } from "./lock.js";

export const metadata = {};

/**
 * @typedef {{specifier: string, line: number, kind: "static" | "dynamic" | "require"}} Import
 * @typedef {{registry: string, minAgeDays: number, mayDownload: boolean, token: string}} Settings
 */

/** @param {Settings & {source?: string, imports?: Import[], lock?: import("./lock.js").Lock}} input */
export async function main({ source, imports, lock, ...settings }) {
  if (source !== undefined) {
    const found = findPackages(source);
    const key = [...new Set(found.map(({ kind, specifier }) => `${kind} ${specifier}`))].sort();
    return { imports: found, key: key.join("\n") };
  }
  if (imports !== undefined) {
    return resolveLock(imports, settings);
  }
  await buildImage(/** @type {import("./lock.js").Lock} */ (lock), settings);
  return {};
}
