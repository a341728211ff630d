// The read-only view of packages' own files, under /node_modules. Since those are in an image that
// the worker holds, it can be synchronous.

import { extras } from "../../runtime/imports.js";
import { lazy } from "../../runtime/native.js";
import { readOptions, systemError, toPath } from "./broker.js";
import { Dirent, Stats, constants } from "./stats.js";

const TREE = /^\/(Temp|Documents|Images|Videos|Audios|Downloads|Shared)(\/|$)|^\/$/;

/**
 * Packages also look for files of the system, or for settings beside the program. None is there.
 * @param {unknown} path
 * @param {boolean} isSync
 * @returns {string | undefined} the normalized path, unless it is the daemon's to answer
 */
function claim(path, isSync) {
  if (!extras.hasPackages || !path || typeof path === "number" || Object(path).fd !== undefined) {
    return undefined;
  }
  const normal = lazy("packages").normalize(toPath(path));
  return (isSync ? !TREE.test(normal) : normal.startsWith("/node_modules/")) ? normal : undefined;
}

/** @type {(path: string, options?: any, syscall?: string) => Stats | undefined} */
function stat(path, options, syscall = "stat") {
  const { tree } = lazy("packages");
  const times = { ino: 0, atimeMs: 0, mtimeMs: 0, ctimeMs: 0 };
  if (tree.isFile(path)) {
    return new Stats({ mode: constants.S_IFREG | 0o444, size: tree.read(path).length, ...times });
  }
  if (tree.list(path)) {
    return new Stats({ mode: constants.S_IFDIR | 0o555, size: 0, ...times });
  }
  if (options?.throwIfNoEntry === false) {
    return undefined;
  }
  throw systemError("ENOENT", { syscall, path });
}

/** @type {Record<string, (path: string, options?: any) => unknown>} */
const OPERATIONS = {
  stat,
  lstat: stat,
  exists: (path) => stat(path, { throwIfNoEntry: false }) !== undefined,
  realpath: (path) => stat(path, undefined, "realpath") && path,

  access(path, mode = constants.F_OK) {
    if (stat(path, undefined, "access") && mode & constants.W_OK) {
      throw systemError("EROFS", { syscall: "access", path });
    }
  },

  readFile(path, options) {
    const { tree } = lazy("packages");
    if (!tree.isFile(path)) {
      throw systemError(tree.list(path) ? "EISDIR" : "ENOENT", { syscall: "open", path });
    }
    const { encoding } = readOptions(options);
    const bytes = lazy("node-buffer").Buffer.from(tree.read(path));
    return encoding ? bytes.toString(encoding) : bytes;
  },

  readdir(path, options) {
    const { tree } = lazy("packages");
    const names = tree.list(path);
    if (!names) {
      throw systemError(tree.isFile(path) ? "ENOTDIR" : "ENOENT", { syscall: "scandir", path });
    }
    const { withFileTypes, recursive } = readOptions(options);
    const typeOf = (/** @type {string} */ name) =>
      tree.isFile(`${path}/${name}`) ? "file" : "folder";
    const deeper = names
      .filter((name) => recursive && typeOf(name) === "folder")
      .flatMap((name) =>
        /** @type {unknown[]} */ (OPERATIONS.readdir(`${path}/${name}`, options)).map((each) =>
          withFileTypes ? each : `${name}/${each}`,
        ),
      );
    return [
      ...names.map((name) =>
        withFileTypes ? new Dirent({ name, type: typeOf(name) }, path) : name,
      ),
      ...deeper,
    ];
  },

  createReadStream(path, options) {
    const { start = 0, end = Infinity, encoding } = readOptions(options);
    function* read() {
      yield /** @type {Uint8Array} */ (OPERATIONS.readFile(path)).subarray(start, end + 1);
    }
    return lazy("node-stream").Readable.from(read(), { objectMode: false, encoding });
  },
};

/**
 * @template {(...args: any[]) => any} F
 * @param {string} name of an operation, with or without "Sync"
 * @param {F} otherwise for the other paths
 * @returns {F}
 */
export function orPackaged(name, otherwise) {
  const isSync = name.endsWith("Sync");
  const operation = OPERATIONS[name.replace(/Sync$/, "")];
  /** @param {any[]} args */
  const choose = (...args) => {
    const path = claim(args[0], isSync);
    return path === undefined ? otherwise(...args) : operation(path, args[1]);
  };
  return /** @type {F} */ (choose);
}
