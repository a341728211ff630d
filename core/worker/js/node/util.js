// node:util. Most imports of it are for promisify(), so the large parts load when they are called.

import { TextDecoder, TextEncoder } from "../modules/encoding.js";
import { MIMEType } from "../modules/mime.js";
import { lazy } from "../runtime/native.js";
import { checkFunction, checkString, invalidValue, nodeError } from "../runtime/node-errors.js";
import { defaultOf, define } from "../runtime/properties.js";
import { nextTick } from "../runtime/ticks.js";
import types from "./util-types.js";
import * as exported from "./util.js";

export { MIMEType, TextDecoder, TextEncoder, types };
export const { isArray } = Array;

/** @type {(load: () => any, name: string) => (...args: any[]) => any} */
const deferred =
  (load, name) =>
  (...args) =>
    load()[name](...args);

const loadInspect = () => lazy("inspect");

export const format = deferred(loadInspect, "format");
export const formatWithOptions = deferred(loadInspect, "formatWithOptions");
export const inspect = deferred(loadInspect, "inspect");
export const isDeepStrictEqual = deferred(() => lazy("deep-equal"), "isDeepStrictEqual");
export const parseArgs = deferred(() => lazy("parse-args"), "parseArgs");
export const stripVTControlCharacters = deferred(loadInspect, "stripVTControlCharacters");

define(inspect, "custom", Symbol.for("nodejs.util.inspect.custom"));
for (const name of ["colors", "defaultOptions", "styles"]) {
  Object.defineProperty(inspect, name, {
    get: () => Reflect.get(loadInspect().inspect, name),
    set(value) {
      Reflect.set(loadInspect().inspect, name, value);
    },
  });
}

/** @param {any} original takes a callback last */
export function promisify(original) {
  checkFunction(original, "original");

  /** @type {(this: unknown, ...args: unknown[]) => Promise<unknown>} */
  function promised(...args) {
    return new Promise((resolve, reject) =>
      original.call(this, ...args, (/** @type {unknown} */ error, /** @type {unknown} */ value) =>
        error ? reject(error) : resolve(value),
      ),
    );
  }
  Object.defineProperty(promised, "name", { value: original.name });
  return original[promisify.custom] ?? promised;
}
promisify.custom = Symbol.for("nodejs.util.promisify.custom");

/** @param {(...args: any[]) => Promise<unknown>} original */
export function callbackify(original) {
  checkFunction(original, "original");
  const falsy = (/** @type {unknown} */ reason) =>
    Object.assign(nodeError("ERR_FALSY_VALUE_REJECTION", "Promise was rejected with falsy value"), {
      reason,
    });

  /** @type {(this: unknown, ...args: any[]) => void} */
  return function (...args) {
    const callback = args.pop();
    checkFunction(callback, "last argument");
    original.apply(this, args).then(
      (value) => nextTick(() => callback.call(this, null, value)),
      (error) => nextTick(() => callback.call(this, error || falsy(error))),
    );
  };
}

/** @type {(child: Function, parent: Function) => void} */
export function inherits(child, parent) {
  define(child, "super_", parent);
  Object.setPrototypeOf(child.prototype, parent.prototype);
}

/** @type {<F extends Function>(original: F, message: string) => F} */
export function deprecate(original, message) {
  let hasWarned = false;
  return new Proxy(original, {
    apply(target, self, args) {
      if (!hasWarned) {
        hasWarned = true;
        lazy("process").process.emitWarning(message);
      }
      return Reflect.apply(target, self, args);
    },
  });
}

/** As Node's is without NODE_DEBUG. */
export const debuglog = () => Object.assign(() => {}, { enabled: false });

/**
 * The console is no terminal, so only {validateStream: false} gives colours.
 * @type {(styles: string | string[], text: string, options?: {validateStream?: boolean}) => string}
 */
export function styleText(styles, text, options) {
  return [styles].flat().reduceRight((inner, style) => {
    const codes = Object(inspect).colors[style];
    if (!codes) {
      throw invalidValue("format", style, "must be one of util.inspect.colors");
    }
    return options?.validateStream === false ? `\x1b[${codes[0]}m${inner}\x1b[${codes[1]}m` : inner;
  }, text);
}

const ENV_ENTRY =
  /^[ \t]*(?:export +)?([^\s=#]+)[ \t]*=[ \t]*(?:"([^"]*)"|'([^']*)'|`([^`]*)`|([^#\n]*))/gm;

/** @param {string} content of a .env file */
export function parseEnv(content) {
  checkString(content, "content");
  const entries = [...content.replaceAll("\r", "").matchAll(ENV_ENTRY)].map(
    ([, name, double, single, backtick, bare]) => [
      name,
      double?.replaceAll("\\n", "\n") ?? single ?? backtick ?? bare.trim(),
    ],
  );
  return Object.fromEntries(entries.sort(([a], [b]) => (a < b ? -1 : Number(a > b))));
}

/** @param {unknown} text */
export const toUSVString = (text) => `${text}`.toWellFormed();

export default defaultOf(exported);
