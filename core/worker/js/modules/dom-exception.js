import { restoreNames } from "../runtime/properties.js";

/** The numbers that the older names still carry. */
const LEGACY_CODES = new Map([
  ["IndexSizeError", 1],
  ["InvalidCharacterError", 5],
  ["NotFoundError", 8],
  ["NotSupportedError", 9],
  ["InvalidStateError", 11],
  ["SyntaxError", 12],
  ["InvalidAccessError", 15],
  ["TypeMismatchError", 17],
  ["SecurityError", 18],
  ["NetworkError", 19],
  ["AbortError", 20],
  ["QuotaExceededError", 22],
  ["TimeoutError", 23],
  ["DataCloneError", 25],
]);

export class DOMException extends Error {
  /**
   * @param {string} [message]
   * @param {string | {name?: string, cause?: unknown}} [nameOrOptions]
   */
  constructor(message = "", nameOrOptions = {}) {
    const options = typeof nameOrOptions === "object" ? nameOrOptions : { name: nameOrOptions };
    super(message, options);
    Object.defineProperty(this, "name", {
      value: `${options.name ?? "Error"}`,
      configurable: true,
    });
  }

  get code() {
    return LEGACY_CODES.get(this.name) ?? 0;
  }

  get [Symbol.toStringTag]() {
    return "DOMException";
  }
}

restoreNames({ DOMException });
