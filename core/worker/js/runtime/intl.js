// What Node 24's Intl has and the engine may lack, and formatters that outlast a call.

import { lazy } from "./native.js";
import { define, defineLazily } from "./properties.js";

/**
 * SpiderMonkey 102 ignores most of these, and would print another number than Node does.
 * @param {Intl.NumberFormatOptions | undefined} options
 */
const hasNewerOption = (options) =>
  Boolean(
    options?.roundingIncrement ||
    options?.roundingMode ||
    options?.roundingPriority ||
    options?.trailingZeroDisplay ||
    options?.signDisplay === "negative" ||
    options?.useGrouping === "min2",
  );

function completeNumberFormat() {
  const { NumberFormat } = Intl;
  const { toLocaleString } = Number.prototype;

  /** @type {(args: any[], target: Function) => Intl.NumberFormat} */
  function create([locales, options], target) {
    /** @param {object} given */
    const make = (given) => Reflect.construct(NumberFormat, [locales, given], target);
    return hasNewerOption(options) ? lazy("number-format").emulate(make, options) : make(options);
  }

  Intl.NumberFormat = new Proxy(NumberFormat, {
    apply: (_, self, args) => create(args, NumberFormat),
    construct: (_, args, target) => create(args, target),
  });

  /** @type {(this: number, locales?: string, options?: object) => string} */
  function format(locales, options) {
    return hasNewerOption(options)
      ? new Intl.NumberFormat(locales, options).format(this)
      : toLocaleString.call(this, locales, options);
  }
  define(Number.prototype, "toLocaleString", format);
}

/**
 * @param {any} prototype
 * @param {string} name
 * @param {import("../modules/locale-formats.js").Kind} kind
 */
function keepFormats(prototype, name, kind) {
  const { valueOf } = prototype;
  const original = prototype[name];
  const methods = {
    /** @type {(locales?: unknown, options?: unknown) => string} */
    [name](locales = undefined, options = undefined) {
      const askEngine = () => original.call(this, locales, options);
      const value = valueOf.call(this);
      return (locales === undefined && options === undefined) || Number.isNaN(value)
        ? askEngine()
        : lazy("locale-formats").apply(kind, locales, options, askEngine, value);
    },
  };
  define(prototype, name, methods[name]);
}

function keepCollators() {
  const original = /** @type {Function} */ (String.prototype.localeCompare);
  const methods = {
    /** @type {(other: unknown, locales?: unknown, options?: unknown) => number} */
    localeCompare(other, locales = undefined, options = undefined) {
      if ((locales === undefined && options === undefined) || typeof this !== "string") {
        return original.call(this, other, locales, options);
      }
      const askEngine = () => original.call(this, other, locales, options);
      return lazy("locale-formats").apply("compare", locales, options, askEngine, this, other);
    },
  };
  define(String.prototype, "localeCompare", methods.localeCompare);
}

export function completeIntl() {
  if (!("formatRange" in Intl.NumberFormat.prototype)) {
    completeNumberFormat();
  }
  keepFormats(Number.prototype, "toLocaleString", "number");
  keepFormats(Date.prototype, "toLocaleString", "moment");
  keepFormats(Date.prototype, "toLocaleDateString", "date");
  keepFormats(Date.prototype, "toLocaleTimeString", "time");
  keepCollators();
  defineLazily(Intl, "Segmenter", () => lazy("segmenter")?.Segmenter);
  defineLazily(Intl, "DurationFormat", () => lazy("duration-format")?.DurationFormat);
}
