// Glob patterns, for fs.glob() and path.matchesGlob().

import picomatch from "picomatch/posix.js";
import { readdir } from "../node/fs-promises.js";

import { ignore, toPath } from "../node/fs/broker.js";
import { join, resolve } from "../node/path.js";

/** @typedef {import("../node/fs/stats.js").Dirent} Dirent */

/** @type {(path: string, patterns: string | string[]) => boolean} */
export const matches = (path, patterns) => picomatch(patterns)(path);

/**
 * @param {string} cwd
 * @param {string} folder
 * @param {number} depth how many levels the pattern can reach
 * @param {(path: string, entry: Dirent) => boolean} isExcluded
 * @returns {AsyncGenerator<[string, Dirent]>}
 */
async function* walk(cwd, folder, depth, isExcluded) {
  const entries = await readdir(resolve(cwd, folder), { withFileTypes: true }).catch((error) =>
    ignore(error, "ENOENT", "ENOTDIR"),
  );
  for (const entry of /** @type {Dirent[]} */ (entries ?? [])) {
    const path = join(folder, entry.name);
    if (!isExcluded(path, entry)) {
      yield [path, entry];
      yield* entry.isDirectory() && depth > 1 ? walk(cwd, path, depth - 1, isExcluded) : [];
    }
  }
}

/**
 * @param {string | string[]} patterns
 * @param {{cwd?: unknown, withFileTypes?: boolean, exclude?: string[] | ((entry: any) => boolean)}} [options]
 */
export async function* glob(patterns, { cwd = "/", withFileTypes, exclude = [] } = {}) {
  const isListed = typeof exclude === "function" ? undefined : picomatch(exclude);

  /** @type {(path: string, entry: Dirent) => boolean} */
  const isExcluded = (path, entry) =>
    typeof exclude === "function"
      ? exclude(withFileTypes ? entry : path)
      : Boolean(isListed?.(path));

  const seen = new Set();
  for (const pattern of [patterns].flat()) {
    const { base, glob: rest, isGlob } = picomatch.scan(pattern);
    const depth = rest.includes("**") ? Infinity : rest.split("/").length;
    const isMatch = picomatch(pattern);
    for await (const [path, entry] of walk(
      toPath(cwd),
      isGlob ? base : join(base, ".."),
      depth,
      isExcluded,
    )) {
      if (isMatch(path) && seen.size < seen.add(path).size) {
        yield withFileTypes ? entry : path;
      }
    }
  }
}
