// sunaba:service, which only a service's own script may import.

import { parse as lex } from "es-module-lexer/js";
import { isPackage } from "../runtime/imports.js";
import { lazy, native } from "../runtime/native.js";

export { request } from "../runtime/bus.js";
export { refusal } from "../runtime/errors.js";
export { ROOT } from "./packages/format.js";
export { ImageWriter } from "./packages/writer.js";

/**
 * Reads a file that the daemon has handed over, and closes it.
 * @param {{fd: number, size: number}} file
 */
export function readAll({ fd, size }) {
  const bytes = new Uint8Array(size);
  const length = native.readAt(fd, 0, bytes);
  native.close(fd);
  return bytes.subarray(0, Math.max(length, 0));
}

/** @param {string} source */
function toJavaScript(source) {
  try {
    native.loadSource("tool.mjs", true, source);
    return source;
  } catch {
    return lazy("typescript").toJavaScript(source);
  }
}

/**
 * The packages that a tool's source names. It is parsed, and not run.
 * @param {string} given
 * @returns {{specifier: string, line: number, kind: "static" | "dynamic" | "require"}[]} none if it has a mistake
 */
export function findPackages(given) {
  try {
    // As an import(), a require() is found by the same lexer, and so not in comments and strings.
    const plain = toJavaScript(given);
    const source = /\bcreateRequire\b/.test(plain)
      ? plain.replace(/(?<![\w$.])require\(/g, "import (")
      : plain;
    return lex(source)[0].flatMap(({ n, d, ss }) => {
      const kind = d < 0 ? "static" : plain.startsWith("require", ss) ? "require" : "dynamic";
      return n !== undefined && isPackage(n)
        ? [{ specifier: n, line: source.slice(0, ss).split("\n").length, kind }]
        : [];
    });
  } catch {
    return [];
  }
}
