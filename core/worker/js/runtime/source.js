// A tool's source is JavaScript or TypeScript, and does not say which.

import { lazy } from "./native.js";

/** As in new Set<string>(…), which would pass for two comparisons. */
const TYPE_ARGUMENTS =
  /[\w$]<(?:string|number|boolean|any|unknown|[A-Z]\w+)\b(?:[^,;()\n]|, ){0,200}>\(/;

/**
 * @template T
 * @param {string} source
 * @param {string} file its name in errors
 * @param {(code: string) => T} compile is given JavaScript, perhaps twice
 */
export function compileEither(source, file, compile) {
  /** @param {unknown} [refusal] */
  const strip = (refusal) => {
    try {
      return lazy("typescript").stripTypes(source, refusal);
    } catch (error) {
      throw Object.assign(Object(error), { fileName: file });
    }
  };

  if (source.includes(">(") && TYPE_ARGUMENTS.test(source)) {
    const code = strip();
    if (code !== undefined) {
      return compile(code);
    }
  }

  try {
    return compile(source);
  } catch (error) {
    const isOwnSyntax = error instanceof SyntaxError && Object(error).fileName === file;
    const code = isOwnSyntax ? strip(error) : undefined;
    if (code === undefined) {
      throw error;
    }
    return compile(code);
  }
}
