// Date, reading strings as Node does. Engines agree only on the ISO form.

import { lazy } from "./native.js";
import { define } from "./properties.js";

const EngineDate = Date;
const { parse: parseIso } = Date;
const ISO = /^\d{4}-\d\d-[0-2]\d(?:T[01]\d:[0-5]\d(?::[0-5]\d(?:\.\d{3})?)?Z?)?$/;

/** @param {unknown} value */
function parse(value) {
  const text = `${value}`;
  return (ISO.test(text) && parseIso(text)) || lazy("date-parser").parseDate(text);
}

/** @param {any} value the constructor's only argument */
function toTime(value) {
  // Adding converts an object as the constructor would.
  const isText =
    typeof value === "object" && !(value instanceof EngineDate)
      ? typeof (value + 0) === "string"
      : typeof value === "string";
  return isText ? parse(value + "") : value;
}

export function defineDate() {
  /** @type {(...args: any[]) => unknown} */
  function Date(...args) {
    if (new.target === undefined) {
      return EngineDate();
    }
    if (args.length === 1) {
      args[0] = toTime(args[0]);
    }
    return Reflect.construct(EngineDate, args, new.target === Date ? EngineDate : new.target);
  }

  Object.defineProperties(Date, { name: { value: "Date" }, length: { value: 7 } });
  Date.prototype = EngineDate.prototype;
  define(Date, "now", EngineDate.now);
  define(Date, "UTC", EngineDate.UTC);
  define(Date, "parse", parse);
  define(Date.prototype, "constructor", define(globalThis, "Date", Date));
}
