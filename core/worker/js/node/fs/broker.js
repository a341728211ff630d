// Calls to the daemon's file tree, and their failures as Node words them.

import { request } from "../../runtime/bus.js";
import { refusal } from "../../runtime/errors.js";
import { native } from "../../runtime/native.js";
import { Places } from "../../runtime/places.js";
import { noteFailedWrite } from "../../runtime/step.js";

/** As SB_MAX_FRAME_DATA_BYTES. */
export const CHUNK_BYTES = 1 << 20;

/** @type {Record<string, [number, string] | undefined>} */
const ERRNOS = {
  EPERM: [1, "operation not permitted"],
  ENOENT: [2, "no such file or directory"],
  EIO: [5, "i/o error"],
  EBADF: [9, "bad file descriptor"],
  EACCES: [13, "permission denied"],
  EBUSY: [16, "resource busy or locked"],
  EEXIST: [17, "file already exists"],
  EXDEV: [18, "cross-device link not permitted"],
  ENODEV: [19, "no such device"],
  ENOTDIR: [20, "not a directory"],
  EISDIR: [21, "illegal operation on a directory"],
  EINVAL: [22, "invalid argument"],
  EMFILE: [24, "too many open files"],
  EFBIG: [27, "file too large"],
  ENOSPC: [28, "no space left on device"],
  EROFS: [30, "read-only file system"],
  ENAMETOOLONG: [36, "name too long"],
  ENOTEMPTY: [39, "directory not empty"],
  ELOOP: [40, "too many symbolic links encountered"],
};

/** @typedef {{syscall: string, path?: string, dest?: string}} Attempt */

/**
 * @param {string} code
 * @param {Attempt} attempt
 * @param {string} [advice]
 */
export function systemError(code, attempt, advice) {
  const [errno, text] = ERRNOS[code] ?? [0, "system error"];
  const paths = [attempt.path, attempt.dest]
    .filter((path) => path !== undefined)
    .map((path) => ` '${path}'`)
    .join(" ->");
  const message = `${code}: ${text}, ${attempt.syscall}${paths}${advice ? `. ${advice}` : ""}`;
  return Object.assign(new Error(message), { errno: -errno, code }, attempt);
}

/**
 * @param {string} code
 * @param {string} message
 */
export const argumentError = (code, message) => Object.assign(new TypeError(message), { code });

/** @param {any} path a string, bytes or a file: URL */
export function toPath(path) {
  const text =
    path instanceof Uint8Array
      ? new TextDecoder().decode(path)
      : path?.protocol === "file:"
        ? decodeURIComponent(path.pathname)
        : path;
  if (typeof text !== "string") {
    throw argumentError(
      "ERR_INVALID_ARG_TYPE",
      `The "path" argument must be a string, a Buffer or a file: URL. Received ${typeof path}`,
    );
  }
  if (text.includes("\0")) {
    throw argumentError("ERR_INVALID_ARG_VALUE", 'The "path" argument must not contain null bytes');
  }
  return text;
}

/** A tool may start any number of operations at once; this many are under way. */
const calls = new Places(64);

/** Not "mkdir" and "remove", whose failures are often expected. */
const WRITES = ["adjust", "close", "open", "put", "rename", "write"];

/**
 * @param {string} method after "files."
 * @param {object} params
 * @param {Attempt} attempt
 * @param {Uint8Array} [data]
 * @returns {Promise<any>} the result, with its descriptor as `fd`
 */
export async function broker(method, params, attempt, data) {
  try {
    return await calls.run(() => request(`files.${method}`, params, data));
  } catch (failure) {
    const { code, message } = /** @type {import("../../runtime/bus.js").Failure} */ (failure);
    const error = /^E[A-Z]+$/.test(code)
      ? systemError(code, attempt, message)
      : refusal(code, message);
    if (WRITES.includes(method)) {
      noteFailedWrite(error);
    }
    throw error;
  }
}

/**
 * Fills `bytes`, or as much of it as the file has.
 * @param {number} fd
 * @param {number} position
 * @param {Uint8Array} bytes
 */
export function readInto(fd, position, bytes) {
  let filled = 0;
  for (let length = 1; length > 0 && filled < bytes.length; filled += length) {
    length = native.readAt(fd, position + filled, bytes.subarray(filled));
    if (length < 0) {
      throw systemError("EIO", { syscall: "read" });
    }
  }
  return filled;
}

/**
 * @param {any} options an object, or the name of an encoding
 * @returns {Record<string, any>}
 */
export function readOptions(options) {
  options?.signal?.throwIfAborted();
  return typeof options === "string" ? { encoding: options } : (options ?? {});
}

/**
 * @param {unknown} error
 * @param {...string} codes
 */
export function ignore(error, ...codes) {
  if (!codes.includes(Object(error).code)) {
    throw error;
  }
  return undefined;
}

/** @param {string} path */
export const isShared = (path) => /^\/*Shared(\/|$)/.test(path);

/**
 * It counts only for a new file in a share, which it can make more private.
 * @param {unknown} mode
 */
export const toMode = (mode) =>
  typeof mode === "string" ? Number.parseInt(mode, 8) : typeof mode === "number" ? mode : undefined;
