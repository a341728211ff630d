// The operations on folders. The daemon takes one step at a time; recursion is here.

import { dirname, join, relative, resolve } from "../path.js";
import { broker, ignore, readOptions, systemError, toPath } from "./broker.js";
import { copyFile, lstat, stat, unlink, utimes } from "./files.js";
import { Dirent } from "./stats.js";

/**
 * @param {string} code
 * @param {string} message
 */
const nodeError = (code, message) => Object.assign(new Error(message), { code });

/**
 * @param {string} path
 * @returns {Promise<string | undefined>} the first folder that was made
 */
async function makeWithParents(path) {
  try {
    await mkdir(path);
    return path;
  } catch (error) {
    if (Object(error).code === "EEXIST" && (await lstat(path)).isDirectory()) {
      return undefined;
    }
    ignore(error, "ENOENT");
  }

  const first = await makeWithParents(dirname(path));
  await mkdir(path).catch((error) => ignore(error, "EEXIST"));
  return first ?? path;
}

/** @type {(path: unknown, options?: {recursive?: boolean}) => Promise<string | undefined>} */
export async function mkdir(path, options) {
  if (options?.recursive) {
    return makeWithParents(resolve(toPath(path)));
  }
  await broker("mkdir", { path: toPath(path) }, { syscall: "mkdir", path: toPath(path) });
}

/** @param {unknown} prefix */
export async function mkdtemp(prefix) {
  for (;;) {
    const path = toPath(prefix) + Math.random().toString(36).slice(2, 8).padEnd(6, "0");
    if (
      await mkdir(path).then(
        () => true,
        (error) => ignore(error, "EEXIST"),
      )
    ) {
      return path;
    }
  }
}

/**
 * @param {string} path
 * @param {boolean} [recursive]
 */
async function list(path, recursive = false) {
  /** @type {Dirent[]} */
  const found = [];
  const folders = [path];
  for (const folder of folders) {
    /** @type {{entries: {name: string, type: string}[]}} */
    const { entries } = await broker(
      "list",
      { path: folder },
      { syscall: "scandir", path: folder },
    );
    for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
      found.push(new Dirent(entry, folder));
      if (recursive && entry.type === "folder") {
        folders.push(join(folder, entry.name));
      }
    }
  }
  return found;
}

/** @type {(path: unknown, options?: unknown) => Promise<(string | Dirent)[]>} */
export async function readdir(path, options) {
  const { recursive, withFileTypes } = readOptions(options);
  const root = toPath(path);
  const entries = await list(root, recursive);
  return withFileTypes
    ? entries
    : entries.map(({ name, parentPath }) =>
        parentPath === root ? name : relative(root, join(parentPath, name)),
      );
}

/** @type {(path: unknown, options?: unknown) => Promise<object>} */
export async function opendir(path, options) {
  const entries = (await list(toPath(path), readOptions(options).recursive)).values();
  return {
    path: toPath(path),
    read: async () => entries.next().value ?? null,
    close: async () => {},
    async *[Symbol.asyncIterator]() {
      yield* entries;
    },
  };
}

/** @type {(path: unknown, options?: {recursive?: boolean}) => Promise<void>} */
export async function rmdir(path, options) {
  if (options?.recursive && (await lstat(path)).isDirectory()) {
    return rm(path, options);
  }
  await broker(
    "remove",
    { path: toPath(path), folder: true },
    { syscall: "rmdir", path: toPath(path) },
  );
}

/** @type {(path: unknown, options?: {recursive?: boolean, force?: boolean}) => Promise<void>} */
export async function rm(path, { recursive, force } = {}) {
  const stats = await lstat(path).catch((error) => ignore(error, force ? "ENOENT" : ""));
  if (!stats?.isDirectory()) {
    return stats && unlink(path);
  }
  if (!recursive) {
    throw nodeError(
      "ERR_FS_EISDIR",
      `Path is a directory: rm returned EISDIR (is a directory) ${toPath(path)}`,
    );
  }

  await broker(
    "remove",
    { path: toPath(path), folder: true, recursive: true },
    { syscall: "rmdir", path: toPath(path) },
  );
}

/**
 * @typedef {object} CopyOptions
 * @property {boolean} [recursive]
 * @property {boolean} [force]
 * @property {boolean} [errorOnExist]
 * @property {boolean} [preserveTimestamps]
 * @property {(from: string, to: string) => boolean | Promise<boolean>} [filter]
 */

/** @type {(from: string, to: string, options: CopyOptions, hasParent?: boolean) => Promise<void>} */
async function copyTree(from, to, options, hasParent = false) {
  const { recursive, force = true, errorOnExist, preserveTimestamps, filter } = options;
  if (filter && !(await filter(from, to))) {
    return;
  }

  const source = await stat(from, undefined, "lstat");
  const target = await lstat(to).catch((error) => ignore(error, "ENOENT"));
  if (target && source.isDirectory() !== target.isDirectory()) {
    const code = source.isDirectory() ? "ERR_FS_CP_DIR_TO_NON_DIR" : "ERR_FS_CP_NON_DIR_TO_DIR";
    throw nodeError(code, `Cannot overwrite ${to} with ${from}: only one is a directory`);
  }
  if (source.isDirectory() && !recursive) {
    throw nodeError("ERR_FS_EISDIR", `Path is a directory: ${from}. Set recursive to true`);
  }

  if (source.isDirectory() || !hasParent) {
    await makeWithParents(source.isDirectory() ? resolve(to) : dirname(resolve(to)));
  }
  if (source.isDirectory()) {
    for (const { name } of await list(from)) {
      await copyTree(join(from, name), join(to, name), options, true);
    }
  } else if (!target || force) {
    await copyFile(from, to);
    await (preserveTimestamps && utimes(to, source.atime, source.mtime));
  } else if (errorOnExist) {
    throw nodeError("ERR_FS_CP_EEXIST", `${to} already exists`);
  }
}

/** @type {(from: unknown, to: unknown, options?: CopyOptions) => Promise<void>} */
export async function cp(from, to, options = {}) {
  if (`${resolve(toPath(to))}/`.startsWith(`${resolve(toPath(from))}/`)) {
    throw nodeError("ERR_FS_CP_EINVAL", `Cannot copy ${toPath(from)} to itself, or into itself`);
  }
  await copyTree(toPath(from), toPath(to), options);
}

/** @param {unknown} path */
export async function realpath(path) {
  await stat(path, undefined, "realpath");
  return resolve(toPath(path));
}

/** @param {string} syscall */
export const withoutLinks = (syscall) => async (/** @type {unknown} */ path) => {
  throw systemError(
    syscall === "readlink" ? "EINVAL" : "EPERM",
    { syscall, path: toPath(path) },
    "The sandbox has no links. Copy the file.",
  );
};
