// node:path, as path-unified publishes it. The working directory is the root of the sandbox's files.

import * as published from "path-unified";
import { lazy } from "../runtime/native.js";

/** @type {(path: string, pattern: string) => boolean} */
export const matchesGlob = (path, pattern) => lazy("glob").matches(path, pattern);

export const { win32 } = published;
export const posix = { ...published.posix, matchesGlob, win32 };
export const { basename, delimiter, dirname, extname, format, isAbsolute, join } = posix;
export const { normalize, parse, relative, resolve, sep, toNamespacedPath } = posix;

export default Object.assign(posix, { posix });
