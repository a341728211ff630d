// toLocaleString() and its kin, when they are given a locale or options. The engine makes a new
// formatter for each such call, which takes far longer than using it.

import { stringify } from "../runtime/native.js";

const MAX_KEPT = 32;

const { Collator, DateTimeFormat, NumberFormat } = Intl;

const DATE = { year: "numeric", month: "numeric", day: "numeric" };
const TIME = { hour: "numeric", minute: "numeric", second: "numeric" };
const DATE_FIELDS = ["dateStyle", "weekday", ...Object.keys(DATE)];
const TIME_FIELDS = ["timeStyle", "dayPeriod", "fractionalSecondDigits", ...Object.keys(TIME)];

/** @typedef {(locales: any, options: any) => (...values: any[]) => any} Maker */

/** @type {(fields: string[], defaults: object) => Maker} The defaults hold if no field is given. */
const forDates = (fields, defaults) => (locales, options) => {
  const isGiven = fields.some((name) => options?.[name] !== undefined);
  return new DateTimeFormat(
    locales,
    isGiven ? options : { __proto__: options ?? null, ...defaults },
  ).format;
};

/** @satisfies {Record<string, Maker>} */
const MAKERS = {
  compare: (locales, options) => new Collator(locales, options).compare,
  number: (locales, options) => new NumberFormat(locales, options).format,
  date: forDates(DATE_FIELDS, DATE),
  time: forDates(TIME_FIELDS, TIME),
  moment: forDates([...DATE_FIELDS, ...TIME_FIELDS], { ...DATE, ...TIME }),
};

/** @typedef {keyof typeof MAKERS} Kind */

/** @type {Map<string, ReturnType<Maker> | undefined>} Undefined for what was asked for only once. */
const kept = new Map();

/** @param {unknown} value */
const isSimple = (value) =>
  value === undefined ||
  typeof value === "string" ||
  typeof value === "boolean" ||
  Number.isFinite(value);

/** @type {(kind: Kind, locales: unknown, options: any) => string | undefined} */
function keyOf(kind, locales, options = {}) {
  if (
    !(Array.isArray(locales) ? locales.every(isSimple) : isSimple(locales)) ||
    Object.getPrototypeOf(options ?? 0) !== Object.prototype
  ) {
    return undefined;
  }
  let key = `${kind} ${stringify(locales)}`;
  for (const name of Object.getOwnPropertyNames(options)) {
    // A getter could give the formatter another value than it gave the key.
    const { value, get } = Object(Object.getOwnPropertyDescriptor(options, name));
    if (get !== undefined || !isSimple(value)) {
      return undefined;
    }
    key += ` ${name} ${stringify(value)}`;
  }
  return key;
}

/**
 * The first call with given arguments is left to the engine, so its errors are the engine's too.
 * @param {Kind} kind
 * @param {unknown} locales
 * @param {unknown} options
 * @param {() => any} askEngine
 * @param {...unknown} values
 */
export function apply(kind, locales, options, askEngine, ...values) {
  const key = keyOf(kind, locales, options);
  if (key === undefined) {
    return askEngine();
  }

  let format = kept.get(key);
  if (format === undefined && kept.has(key)) {
    kept.set(key, (format = MAKERS[kind](locales, options)));
  }
  if (format !== undefined) {
    return format(...values);
  }

  const result = askEngine();
  if (kept.size >= MAX_KEPT) {
    kept.clear();
  }
  kept.set(key, undefined);
  return result;
}
