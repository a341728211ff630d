// node:fs: callbacks and streams. A synchronous method names its replacement, except on a package's own files.

import { lazy } from "../runtime/native.js";
import { checkFunction, nodeError } from "../runtime/node-errors.js";
import { defaultOf, define, defineLazily } from "../runtime/properties.js";
import { nextTick } from "../runtime/ticks.js";
import promises from "./fs-promises.js";
import * as exported from "./fs.js";
import { handleOf } from "./fs/descriptors.js";
import { orPackaged } from "./fs/packaged.js";
import { Dirent, Stats, constants } from "./fs/stats.js";

export { Dirent, Stats, constants, promises };

/**
 * @param {(...args: any[]) => Promise<any>} operation
 * @param {(result: any) => unknown[]} [spread] makes the callback's arguments after the error
 */
function withCallback(operation, spread = (result) => (result === undefined ? [] : [result])) {
  /** @param {...any} args */
  function start(...args) {
    const callback = args.pop();
    checkFunction(callback, "cb");
    operation(...args).then(
      (result) => nextTick(callback, null, ...spread(result)),
      (error) => nextTick(callback, error),
    );
  }
  define(start, Symbol.for("nodejs.util.promisify.custom"), operation);
  return start;
}

/** @param {string} method of FileHandle */
const onDescriptor =
  (method) =>
  async (/** @type {number} */ fd, /** @type {unknown[]} */ ...args) =>
    Object(handleOf(fd))[method](...args);

/** @param {"appendFile" | "readFile" | "writeFile"} method */
const onEither =
  (method) =>
  (/** @type {any} */ file, /** @type {any[]} */ ...args) =>
    typeof file === "number"
      ? onDescriptor(method)(file, ...args)
      : promises[method](file, args[0], args[1]);

export const access = withCallback(promises.access);
export const appendFile = withCallback(onEither("appendFile"));
export const chmod = withCallback(promises.chmod);
export const copyFile = withCallback(promises.copyFile);
export const cp = withCallback(promises.cp);
export const fdatasync = withCallback(onDescriptor("datasync"));
export const fstat = withCallback(onDescriptor("stat"));
export const fsync = withCallback(onDescriptor("sync"));
export const ftruncate = withCallback(onDescriptor("truncate"));
export const futimes = withCallback(onDescriptor("utimes"));
export const glob = withCallback((pattern, options) =>
  Array.fromAsync(promises.glob(pattern, options)),
);
export const link = withCallback(promises.link);
export const lstat = withCallback(promises.lstat);
export const mkdir = withCallback(promises.mkdir);
export const mkdtemp = withCallback(promises.mkdtemp);
export const open = withCallback(
  async (path, flags, mode) => (await promises.open(path, flags, mode)).fd,
);
export const opendir = withCallback(promises.opendir);
export const read = withCallback(onDescriptor("read"), Object.values);
export const readFile = withCallback(onEither("readFile"));
export const readdir = withCallback(promises.readdir);
export const readlink = withCallback(promises.readlink);
export const readv = withCallback(onDescriptor("readv"), Object.values);
export const realpath = withCallback(promises.realpath);
export const rename = withCallback(promises.rename);
export const rm = withCallback(promises.rm);
export const rmdir = withCallback(promises.rmdir);
export const stat = withCallback(promises.stat);
export const symlink = withCallback(promises.symlink);
export const truncate = withCallback(promises.truncate);
export const unlink = withCallback(promises.unlink);
export const utimes = withCallback(promises.utimes);
export const write = withCallback(onDescriptor("write"), Object.values);
export const writeFile = withCallback(onEither("writeFile"));
export const writev = withCallback(onDescriptor("writev"), Object.values);

/** @type {(fd: number, callback?: () => void) => void} */
export const close = (fd, callback = () => {}) => withCallback(onDescriptor("close"))(fd, callback);

/** @type {(path: unknown, options?: unknown) => import("node:stream").Readable} */
export const createReadStream = orPackaged(
  "createReadStream",
  (path, options) => new (lazy("file-streams").ReadStream)(path, options),
);

/** @type {(path: unknown, options?: unknown) => import("node:stream").Writable} */
export const createWriteStream = (path, options) =>
  new (lazy("file-streams").WriteStream)(path, options);

/** @type {(path: unknown, options?: {type?: string}) => Promise<unknown>} */
export const openAsBlob = async (path, options) =>
  new (lazy("blob").Blob)([await promises.readFile(path)], options);

/**
 * @param {string} name
 * @param {string} [replacement]
 */
function absent(name, replacement = name.replace(/Sync$/, "")) {
  return () => {
    throw nodeError(
      "ERR_METHOD_NOT_IMPLEMENTED",
      `fs.${name}() is not available. Use: import { ${replacement} } from "node:fs/promises", and await ${replacement}()`,
    );
  };
}

export const accessSync = orPackaged("accessSync", absent("accessSync"));
export const appendFileSync = absent("appendFileSync");
export const chmodSync = absent("chmodSync");
export const closeSync = absent("closeSync", "open");
export const copyFileSync = absent("copyFileSync");
export const cpSync = absent("cpSync");
export const existsSync = orPackaged("existsSync", absent("existsSync", "access"));
export const fstatSync = absent("fstatSync", "open");
export const globSync = absent("globSync");
export const linkSync = absent("linkSync", "copyFile");
export const lstatSync = orPackaged("lstatSync", absent("lstatSync"));
export const mkdirSync = absent("mkdirSync");
export const mkdtempSync = absent("mkdtempSync");
export const openSync = absent("openSync");
export const opendirSync = absent("opendirSync");
export const readFileSync = orPackaged("readFileSync", absent("readFileSync"));
export const readSync = absent("readSync", "open");
export const readdirSync = orPackaged("readdirSync", absent("readdirSync"));
export const readlinkSync = absent("readlinkSync");
export const realpathSync = orPackaged("realpathSync", absent("realpathSync"));
export const renameSync = absent("renameSync");
export const rmSync = absent("rmSync");
export const rmdirSync = absent("rmdirSync");
export const statSync = orPackaged("statSync", absent("statSync"));
export const symlinkSync = absent("symlinkSync", "copyFile");
export const truncateSync = absent("truncateSync");
export const unlinkSync = absent("unlinkSync");
export const utimesSync = absent("utimesSync");
export const watch = absent("watch", "stat");
export const watchFile = absent("watchFile", "stat");
export const writeFileSync = absent("writeFileSync");
export const writeSync = absent("writeSync", "open");

define(realpath, "native", realpath);
define(realpathSync, "native", realpathSync);

const fs = defaultOf(exported);
defineLazily(fs, "ReadStream WriteStream", (name) => Object(lazy("file-streams"))[name]);
export default fs;
