// Runs TypeScript as it is. Each line stays where it was.

import { transform } from "sucrase";

/** @param {string} source */
export const toJavaScript = (source) =>
  transform(source, { transforms: ["typescript"], disableESTransforms: true }).code;

/**
 * @param {string} source
 * @param {Error} refusal the engine's
 * @returns {string | undefined} nothing if the mistake is none of TypeScript's doing
 */
export function stripTypes(source, refusal) {
  try {
    const code = toJavaScript(source);
    return code === source ? undefined : code;
  } catch (error) {
    // If this parser got further than the engine's, the source is TypeScript with a mistake.
    const { loc, message } = Object(error);
    const { fileName, lineNumber, columnNumber } = Object(refusal);
    if (loc?.line > lineNumber || (loc?.line === lineNumber && loc.column - 1 > columnNumber + 1)) {
      throw Object.assign(new SyntaxError(message.replace(/ \(\d+:\d+\)$/, "")), {
        fileName,
        lineNumber: loc.line,
        columnNumber: loc.column - 1,
      });
    }
    return undefined;
  }
}
