// sunaba:service, which only a service's own script may import.

import { parse as lex } from "es-module-lexer/js";
import { isPackage } from "../runtime/imports.js";
import { native } from "../runtime/native.js";
import { compileEither } from "../runtime/source.js";

export { request } from "../runtime/bus.js";
export { refusal } from "../runtime/errors.js";
export { ROOT } from "./packages/format.js";
export { ImageWriter } from "./packages/writer.js";

const REQUIRE = /(?<![\w$.])(?:require|createRequire\([^()\n]*\))(?=\s*\()/g;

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

/**
 * The packages that a tool's source names. It is parsed, and not run.
 * @param {string} given
 * @returns {{specifier: string, line: number, kind: "static" | "dynamic" | "require"}[]} none if it has a mistake
 */
export function findPackages(given) {
  try {
    const plain = compileEither(given, "tool.mjs", (code) => {
      native.loadSource("tool.mjs", true, code);
      return code;
    });

    // As an import(), a require() is found by the same lexer, and so not in comments and strings.
    const source = /\bcreateRequire\b/.test(plain)
      ? plain.replace(REQUIRE, (callee) => "import".padEnd(callee.length))
      : plain;
    return lex(source)[0].flatMap(({ n, d, s, e, ss }) => {
      const specifier = n ?? (d >= 0 ? /^`([^`$\\]+)`$/.exec(source.slice(s, e))?.[1] : undefined);
      const kind = d < 0 ? "static" : plain.startsWith("import", ss) ? "dynamic" : "require";
      return specifier !== undefined && isPackage(specifier)
        ? [{ specifier, line: source.slice(0, ss).split("\n").length, kind }]
        : [];
    });
  } catch {
    return [];
  }
}
