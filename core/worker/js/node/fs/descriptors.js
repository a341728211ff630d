// The numbers that stand for open files. They are not the process's own descriptors.

import { systemError } from "./broker.js";

/** @type {Map<number, {handle: import("./handle.js").FileHandle, path: string, taskId: string | undefined}>} */
export const descriptors = new Map();

/** @param {import("./handle.js").FileHandle} handle */
export const pathOf = (handle) => descriptors.get(handle.fd)?.path ?? "a closed file";

/** @param {number | import("./handle.js").FileHandle} file */
export function handleOf(file) {
  const handle = typeof file === "number" ? descriptors.get(file)?.handle : file;
  if (handle === undefined) {
    throw systemError("EBADF", { syscall: "fstat" });
  }
  return handle;
}
