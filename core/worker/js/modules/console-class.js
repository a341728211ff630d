// console.Console: a console that writes to streams of the tool's.

import { console, createConsole } from "../runtime/console.js";
import { nodeError } from "../runtime/node-errors.js";
import { formatWithOptions } from "./inspect.js";

export class Console {
  /**
   * @param {any} first the options, or the stream for `log`
   * @param {any} [second] the stream for `error`
   */
  constructor(first, second) {
    const options = typeof first?.write === "function" ? { stdout: first, stderr: second } : first;
    const { stdout, stderr = stdout, inspectOptions, colorMode, groupIndentation } = options ?? {};
    for (const [name, stream] of Object.entries({ stdout, stderr })) {
      if (typeof stream?.write !== "function") {
        const message = `Console expects a writable stream instance for ${name}`;
        throw nodeError("ERR_CONSOLE_WRITABLE_STREAM", message, TypeError);
      }
    }

    const methods = createConsole(
      { 1: (text) => stdout.write(text), 2: (text) => stderr.write(text) },
      (args) => formatWithOptions({ colors: colorMode === true, ...inspectOptions }, ...args),
      " ".repeat(groupIndentation ?? 2),
    );

    // A subclass's own methods come first.
    for (const [name, method] of Object.entries(methods)) {
      Object(this)[name] = Object(this)[name]?.bind(this) ?? method;
    }
  }

  /** @param {unknown} value */
  static [Symbol.hasInstance](value) {
    return (
      (this === Console && value === console) ||
      Object.prototype.isPrototypeOf.call(this.prototype, Object(value))
    );
  }
}
