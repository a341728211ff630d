// node:fs/promises

import { withCallSite } from "../runtime/errors.js";
import { lazy } from "../runtime/native.js";
import { defaultOf } from "../runtime/properties.js";
import * as exported from "./fs-promises.js";
import * as files from "./fs/files.js";
import { withoutLinks } from "./fs/folders.js";
import * as folders from "./fs/folders.js";
import { orPackaged } from "./fs/packaged.js";
import { constants } from "./fs/stats.js";

/**
 * @template {(...args: any[]) => Promise<unknown>} F
 * @param {F} operation
 */
const traced = (operation) =>
  /** @type {F} */ ((...args) => withCallSite(() => operation(...args)));

export { constants };
export const access = traced(orPackaged("access", files.access));
export const appendFile = traced(files.appendFile);
export const chmod = traced(files.chmod);
export const copyFile = traced(files.copyFile);
export const cp = traced(folders.cp);
export const link = traced(withoutLinks("link"));
export const lstat = traced(orPackaged("lstat", files.lstat));
export const mkdir = traced(folders.mkdir);
export const mkdtemp = traced(folders.mkdtemp);
export const open = traced(files.open);
export const opendir = traced(folders.opendir);
export const readFile = traced(orPackaged("readFile", files.readFile));
export const readdir = traced(orPackaged("readdir", folders.readdir));
export const readlink = traced(withoutLinks("readlink"));
export const realpath = traced(orPackaged("realpath", folders.realpath));
export const rename = traced(files.rename);
export const rm = traced(folders.rm);
export const rmdir = traced(folders.rmdir);
export const stat = traced(orPackaged("stat", files.stat));
export const symlink = traced(withoutLinks("symlink"));
export const truncate = traced(files.truncate);
export const unlink = traced(files.unlink);
export const utimes = traced(files.utimes);
export const writeFile = traced(files.writeFile);

/** @type {typeof import("../modules/glob.js").glob} */
export const glob = (patterns, options) => lazy("glob").glob(patterns, options);

export default defaultOf(exported);
