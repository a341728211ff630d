// What Node 24's Intl has and the engine may lack.

import { lazy } from "./native.js";
import { define, defineLazily } from "./properties.js";

/** SpiderMonkey 102 ignores these, and would print a number that is rounded otherwise. */
const NEWER_OPTIONS = [
  "roundingIncrement",
  "roundingMode",
  "roundingPriority",
  "trailingZeroDisplay",
];

/** @param {any} options */
const hasNewerOption = (options) => NEWER_OPTIONS.some((name) => options?.[name] !== undefined);

function completeNumberFormat() {
  const { NumberFormat } = Intl;
  const { toLocaleString } = Number.prototype;

  /** @type {(format: Intl.NumberFormat, args: any[]) => Intl.NumberFormat} */
  const complete = (format, [locales, options]) =>
    hasNewerOption(options)
      ? lazy("number-rounding").addRounding(format, locales, options)
      : format;

  Intl.NumberFormat = new Proxy(NumberFormat, {
    apply: (_, self, args) => complete(new NumberFormat(...args), args),
    construct: (_, args, target) => complete(Reflect.construct(NumberFormat, args, target), args),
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
  if (!("Segmenter" in Intl)) {
    defineLazily(Intl, "Segmenter", () => lazy("segmenter")?.Segmenter);
  }
  if (!("DurationFormat" in Intl)) {
    defineLazily(Intl, "DurationFormat", () => lazy("duration-format")?.DurationFormat);
  }
}
