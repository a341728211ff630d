// What Node 24's Intl has and the engine may lack.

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

export function completeIntl() {
  if (!("formatRange" in Intl.NumberFormat.prototype)) {
    completeNumberFormat();
  }
  defineLazily(Intl, "Segmenter", () => lazy("segmenter")?.Segmenter);
  defineLazily(Intl, "DurationFormat", () => lazy("duration-format")?.DurationFormat);
}
