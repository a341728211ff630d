// Node's formatter, and what it cannot learn from this engine by itself.

import { inspect } from "node-inspect-extracted";
import { native } from "../runtime/native.js";
import { define } from "../runtime/properties.js";

export {
  format,
  formatWithOptions,
  inspect,
  stripVTControlCharacters,
} from "node-inspect-extracted";

// A secret that is cut in two can no longer be masked.
inspect.defaultOptions.maxStringLength = Infinity;

const CUSTOM = Symbol.for("nodejs.util.inspect.custom");

/** @type {(this: Promise<unknown>, depth: number, options: object) => unknown} */
function inspectPromise(depth, options) {
  if (native.classOf(this) !== "Promise") {
    return this;
  }

  /** @type {unknown[]} */
  const peeked = [];
  native.peekPromise(this, peeked);
  const [state, value] = peeked;
  const text = state === 0 ? "<pending>" : inspect(value, { ...options, depth: depth - 1 });
  const inner = state === 2 ? `<rejected> ${text}` : text;
  return inner.includes("\n")
    ? `Promise {\n  ${inner.replaceAll("\n", "\n  ")}\n}`
    : `Promise { ${inner} }`;
}

define(Promise.prototype, CUSTOM, inspectPromise);

// Their items cannot be seen without using them up, and must not seem to be none.
for (const iterator of [new Map().keys(), new Set().keys()]) {
  const text = `[${Object(iterator)[Symbol.toStringTag]}] { <items unknown> }`;
  define(Object.getPrototypeOf(iterator), CUSTOM, () => text);
}
