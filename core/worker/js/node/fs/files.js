// The operations on whole files.

import { Places } from "../../runtime/places.js";
import {
  CHUNK_BYTES,
  broker,
  ignore,
  isShared,
  toMode,
  readOptions,
  systemError,
  toPath,
} from "./broker.js";
import { descriptors } from "./descriptors.js";
import { FileHandle, parseFlags, toBytes, toChunks } from "./handle.js";
import { Stats, constants } from "./stats.js";

/** Keeps any number of these well inside the limit on open files. */
const operations = new Places(32);

/**
 * @template T
 * @param {Promise<FileHandle>} opening
 * @param {(handle: FileHandle) => Promise<T>} work
 */
async function using(opening, work) {
  const handle = await opening;
  try {
    const result = await work(handle);
    await handle.close();
    return result;
  } catch (error) {
    await handle.end(true);
    throw error;
  }
}

/** @type {(path: unknown, flags?: string | number, mode?: unknown) => Promise<FileHandle>} */
export async function open(path, flags, mode) {
  return FileHandle.open(toPath(path), parseFlags(flags ?? "r"), { mode: toMode(mode) });
}

/** @type {(path: unknown, options?: unknown) => Promise<string | Uint8Array>} */
export async function readFile(path, options) {
  if (path instanceof FileHandle) {
    return path.readFile(options);
  }
  return operations.run(() =>
    using(open(path, readOptions(options).flag), (handle) => handle.readFile(options)),
  );
}

/** @type {(path: unknown, data: unknown, options?: unknown) => Promise<void>} */
export async function writeFile(path, data, options) {
  if (path instanceof FileHandle) {
    return path.writeFile(data, options);
  }

  const { flag, encoding } = readOptions(options);
  const mode = toMode(readOptions(options).mode);
  const name = toPath(path);
  const given = parseFlags(flag ?? "w")?.filter((each) => each !== "read");
  if (given === undefined) {
    throw systemError("EBADF", { syscall: "write" });
  }
  const flags = given.includes("truncate") ? [...given, "whole"] : given;
  if (toChunks(data) === data) {
    // It takes no place among the operations: its source may be waiting for one.
    return using(FileHandle.open(name, flags, { mode }), (handle) =>
      handle.writeFile(data, options),
    );
  }

  const bytes = toBytes(data, encoding);
  // Only a handle can tell the readers of a file that it has moved to a copy.
  if (bytes.length > CHUNK_BYTES || (descriptors.size > 0 && !flags.includes("whole"))) {
    return operations.run(() =>
      using(FileHandle.open(name, flags, { mode }), (handle) => handle.writeFile(bytes)),
    );
  }
  await broker(
    "put",
    { path: name, flags, mode, position: 0 },
    { syscall: "open", path: name },
    bytes,
  );
}

/** @type {(path: unknown, data: unknown, options?: unknown) => Promise<void>} */
export async function appendFile(path, data, options) {
  return writeFile(path, data, { ...readOptions(options), flag: readOptions(options).flag ?? "a" });
}

/** @type {(from: unknown, to: unknown, mode?: number) => Promise<void>} */
export async function copyFile(from, to, mode = 0) {
  const attempt = { syscall: "copyfile", path: toPath(from), dest: toPath(to) };
  const flags = ["create", "whole", ...(mode & constants.COPYFILE_EXCL ? ["exclusive"] : [])];
  await operations.run(() =>
    using(FileHandle.open(attempt.path, undefined, { attempt }), async (source) => {
      // A copy of one of the user's files is as private as that. The tree's modes mean nothing.
      const { size, mode: own } = await source.stat();
      const options = { attempt, mode: isShared(attempt.path) ? own : undefined };
      const pieces = source.chunks(Math.min(size + 1, CHUNK_BYTES));
      const { value: first = new Uint8Array() } = pieces.next();
      if (first.length === size && size < CHUNK_BYTES) {
        await broker(
          "put",
          { path: attempt.dest, flags, mode: options.mode, position: 0 },
          attempt,
          first,
        );
        return;
      }
      await using(FileHandle.open(attempt.dest, flags, options), async (target) => {
        await target.writeFile(first);
        await target.writeFile(pieces);
      });
    }),
  );
}

/** @type {(path: unknown, length?: number) => Promise<void>} */
export async function truncate(path, length) {
  return operations.run(() =>
    using(FileHandle.open(toPath(path), []), (handle) => handle.truncate(length)),
  );
}

/** @type {(path: unknown, accessed: Date | number, modified: Date | number) => Promise<void>} */
export async function utimes(path, accessed, modified) {
  const change = () =>
    using(FileHandle.open(toPath(path), []), (handle) => handle.utimes(accessed, modified));
  await operations.run(change).catch((error) => ignore(error, "EISDIR"));
}

/** @type {(path: unknown, options?: unknown, syscall?: string) => Promise<Stats>} */
export async function lstat(path, options, syscall = "lstat") {
  const name = toPath(path);
  return new Stats(await broker("stat", { path: name }, { syscall, path: name }));
}

/** @type {(path: unknown, options?: unknown, syscall?: string) => Promise<Stats>} */
export async function stat(path, options, syscall = "stat") {
  const stats = await lstat(path, options, syscall);
  if (stats.isSymbolicLink()) {
    throw systemError("ELOOP", { syscall, path: toPath(path) }, "Links are not followed.");
  }
  return stats;
}

/** @type {(path: unknown, mode?: number) => Promise<void>} */
export async function access(path, mode = constants.F_OK) {
  const attempt = { syscall: "access", path: toPath(path) };
  const status = await broker("stat", { path: attempt.path }, attempt);

  if (new Stats(status).isSymbolicLink()) {
    throw systemError("ELOOP", attempt, "Links are not followed.");
  }
  if (((status.mode >> 6) & mode) !== mode || (mode & constants.W_OK && status.isReadOnly)) {
    throw systemError("EACCES", attempt);
  }
}

/** @type {(from: unknown, to: unknown) => Promise<void>} */
export async function rename(from, to) {
  const attempt = { syscall: "rename", path: toPath(from), dest: toPath(to) };
  await broker("rename", { path: attempt.path, to: attempt.dest }, attempt);
}

/** @param {unknown} path */
export async function unlink(path) {
  await broker("remove", { path: toPath(path) }, { syscall: "unlink", path: toPath(path) });
}

/**
 * In the tree every file is private to the user anyway. In a share, that must not seem to be so.
 * @type {(path: unknown, mode: unknown) => Promise<void>}
 */
export async function chmod(path, mode) {
  const stats = await stat(path, undefined, "chmod");
  if (isShared(toPath(path)) && stats.mode & ~(toMode(mode) ?? 0) & 0o066) {
    throw systemError(
      "EPERM",
      { syscall: "chmod", path: toPath(path) },
      "A tool cannot change a mode. Give writeFile() the mode of a new file.",
    );
  }
}
