// node:path. The working directory is the root of the sandbox's files.

import posixPath from "path-browserify";
import { lazy } from "../runtime/native.js";

export const { basename, delimiter, dirname, extname, isAbsolute, join, normalize, parse, sep } =
  posixPath;

/** @param {...string} paths */
export const resolve = (...paths) => posixPath.resolve("/", ...paths);

/** @type {(from: string, to: string) => string} */
export const relative = (from, to) => posixPath.relative(resolve(from), resolve(to));

/** @param {Partial<import("path-browserify").PathObject>} parts */
export const format = (parts) =>
  posixPath.format(
    parts?.ext && !parts.ext.startsWith(".") ? { ...parts, ext: `.${parts.ext}` } : parts,
  );

/** @param {string} path */
export const toNamespacedPath = (path) => path;

/** @type {(path: string, pattern: string) => boolean} */
export const matchesGlob = (path, pattern) => lazy("glob").matches(path, pattern);

export const posix = {
  matchesGlob,
  basename,
  delimiter,
  dirname,
  extname,
  format,
  isAbsolute,
  join,
  normalize,
  parse,
  relative,
  resolve,
  sep,
  toNamespacedPath,
};

export default Object.assign(posix, { posix });
