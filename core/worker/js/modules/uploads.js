// File uploads: strings that an inputSchema marks with contentEncoding "base64".

import { refusal } from "../runtime/errors.js";
import { native } from "../runtime/native.js";
import { self } from "../runtime/script.js";
import { broker, readInto } from "../node/fs/broker.js";

/**
 * @param {string} path
 * @param {string} name
 * @param {number} maxLength
 */
async function readAsBase64(path, name, maxLength) {
  const { fd, size } = await broker("upload", { path }, { syscall: "open", path }).catch(
    (error) => {
      throw error.errno
        ? refusal(
            error.code === "ENOENT" ? "not_found" : "invalid_arguments",
            `${name}: ${error.message}`,
          )
        : error;
    },
  );
  try {
    if (Math.ceil(size / 3) * 4 > maxLength) {
      throw refusal(
        "invalid_arguments",
        `${name}: ${path} has ${size} bytes, and the tool's maxLength allows ${Math.floor(maxLength / 4) * 3}.`,
      );
    }
    const bytes = new Uint8Array(size);
    return native.encodeBase64(bytes.subarray(0, readInto(fd, 0, bytes)));
  } finally {
    native.close(fd);
  }
}

/**
 * Gives the plain base64 that the tool expects.
 * @param {any} value base64, a data: URL, or {$file}
 * @param {string} name
 * @param {{minLength?: number, maxLength?: number}} schema
 */
export async function readUpload(value, name, { minLength = 0, maxLength = Infinity }) {
  if (typeof value?.$file === "string") {
    // Outside a task, arguments are only being checked for later, and the file need not exist yet.
    return self.taskId === undefined
      ? "A".repeat(minLength)
      : readAsBase64(value.$file, name, maxLength);
  }
  if (typeof value !== "string") {
    return value;
  }

  const base64 = value.replace(/^data:[^,]*;base64,/, "").replace(/\s+/g, "");
  const digits = base64.endsWith("=") ? base64.slice(0, base64.endsWith("==") ? -2 : -1) : base64;
  if (/[^A-Za-z0-9+/]/.test(digits) || digits.length % 4 === 1) {
    throw refusal(
      "invalid_arguments",
      `${name} is not base64. To pass a file in the sandbox, give {"$file": "/Documents/NAME"}.`,
    );
  }
  return base64;
}
