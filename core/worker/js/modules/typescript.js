// Runs TypeScript as it is. Each line stays where it was.

import { transform } from "sucrase";

/** @type {import("sucrase").Options} */
const OPTIONS = { transforms: ["typescript"], disableESTransforms: true };

const NAMESPACE = /(?<!\bdeclare\s+)\b(?:namespace|module)\s+[\w$.]+\s*\{/;

/**
 * @param {string} message
 * @param {number} lineNumber
 * @param {number} columnNumber from 0
 */
const mistake = (message, lineNumber, columnNumber) =>
  Object.assign(new SyntaxError(message), { lineNumber, columnNumber });

/**
 * Sucrase drops a namespace, with whatever code is in it.
 * @param {string} source
 * @param {string} code
 */
function checkNamespaces(source, code) {
  const kept = code.split("\n");
  for (const [i, line] of source.split("\n").entries()) {
    if (NAMESPACE.test(line) && !NAMESPACE.test(kept[i])) {
      throw mistake(
        "A namespace is not supported. Use an object, or declare namespace if it holds only types.",
        i + 1,
        line.search(NAMESPACE),
      );
    }
  }
}

/**
 * @param {string} source
 * @param {unknown} [refusal] the engine's, if it has tried
 * @returns {string | undefined} nothing if the source has no TypeScript, or a mistake before any
 */
export function stripTypes(source, refusal) {
  let code;
  try {
    // TypeScript drops an unused import, which is no reason to take a source for it.
    code = transform(source, { ...OPTIONS, keepUnusedImports: true }).code;
  } catch (error) {
    // If this parser got further than the engine's, the source is TypeScript with a mistake.
    const { loc, message } = Object(error);
    const { lineNumber, columnNumber } = Object(refusal);
    if (loc?.line > lineNumber || (loc?.line === lineNumber && loc.column - 1 > columnNumber + 1)) {
      throw mistake(message.replace(/ \(\d+:\d+\)$/, ""), loc.line, loc.column - 1);
    }
    return undefined;
  }

  checkNamespaces(source, code);
  return code === source ? undefined : transform(source, OPTIONS).code;
}
