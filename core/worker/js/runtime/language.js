// What Node 24's language has and the engine lacks. Most of it starts as an
// accessor that loads its polyfill, so that a tool pays only for what it touches.

import { defineDate } from "./date.js";
import { completeIntl } from "./intl.js";
import { native } from "./native.js";
import { define, defineAccessors, defineLazily } from "./properties.js";

const { getPrototypeOf } = Object;
const TypedArray = getPrototypeOf(Uint8Array);
const IteratorPrototype = getPrototypeOf(getPrototypeOf([].values()));

/** @type {[file: string, owner: object, names: string][]} */
const POLYFILLS = [
  ["array", Array.prototype, "findLast findLastIndex toReversed toSorted toSpliced with"],
  ["array-async", Array, "fromAsync"],
  ["typed-array", TypedArray.prototype, "findLast findLastIndex toReversed toSorted with"],
  ["typed-array", DataView.prototype, "getFloat16 setFloat16"],
  ["typed-array", Math, "f16round"],
  ["group", Object, "groupBy"],
  ["group", Map, "groupBy"],
  ["set", Set.prototype, "difference intersection symmetricDifference union"],
  ["set", Set.prototype, "isDisjointFrom isSubsetOf isSupersetOf"],
  ["iterator", globalThis, "Iterator"],
  ["iterator", IteratorPrototype, "drop filter flatMap map take"],
  ["iterator", IteratorPrototype, "every find forEach reduce some toArray"],
  ["promise", Promise, "try withResolvers"],
  ["string", String.prototype, "isWellFormed toWellFormed"],
  ["string", RegExp, "escape"],
  ["error", Error, "isError"],
  ["error", globalThis, "AsyncDisposableStack DisposableStack SuppressedError"],
  ["clone", globalThis, "structuredClone"],
  ["transfer", ArrayBuffer.prototype, "detached transfer transferToFixedLength"],
];

let isLoading = false;

/**
 * A polyfill looks for what it is about to define, and for its kin. It must find none.
 * @param {string} file
 */
function loadPolyfill(file) {
  for (const [, owner, names] of POLYFILLS.filter((row) => row[0] === file)) {
    for (const name of names.split(" ")) {
      const { get, set } = Object.getOwnPropertyDescriptor(owner, name) ?? {};
      if (get && get === set) {
        Reflect.deleteProperty(owner, name);
      }
    }
  }

  isLoading = true;
  try {
    native.importBuiltin(`language-${file}.js`);
  } finally {
    isLoading = false;
  }
}

/**
 * @param {object} target
 * @param {Function} [omitted] whose frame, and those above it, are left out
 */
function captureStackTrace(target, omitted) {
  const frames = String(new Error().stack).split("\n").slice(2);
  const start = omitted ? frames.findIndex((line) => line.includes(` ${omitted.name} (`)) + 1 : 0;
  const header = Error.prototype.toString.call(target);
  define(
    target,
    "stack",
    [header, ...frames.slice(start, start + Error.stackTraceLimit)].join("\n"),
  );
}

/** A reviver's third parameter has the source of a number, before it was rounded. */
function completeJsonParse() {
  const { parse: engineParse } = JSON;
  /** @type {typeof engineParse | undefined} */
  let parseWithSource;

  function loadParser() {
    const { parse: current } = JSON;
    JSON.parse = engineParse;
    loadPolyfill("json");
    const { parse: loaded } = JSON;
    JSON.parse = current;
    return loaded;
  }

  /** @type {typeof engineParse} */
  const parse = (text, reviver) =>
    typeof reviver === "function" && reviver.length > 2
      ? (parseWithSource ??= loadParser())(text, reviver)
      : engineParse(text, reviver);
  define(JSON, "parse", parse);
}

/**
 * Packages take these getters from the prototype, to tell what kind of buffer they were given.
 * @param {object} prototype
 * @param {string} name
 */
function markAsFixed(prototype, name) {
  if (!(name in prototype)) {
    Object.defineProperty(prototype, name, { configurable: true, get: () => false });
  }
}

export function completeLanguage() {
  for (const [file, owner, names] of POLYFILLS) {
    defineAccessors(owner, names, (name, receiver) =>
      isLoading ? undefined : (loadPolyfill(file), Reflect.get(owner, name, receiver)),
    );
  }

  defineLazily(Symbol, "dispose asyncDispose", (name) => Symbol(`Symbol.${name}`));
  define(Error, "captureStackTrace", captureStackTrace);
  Error.stackTraceLimit = 10;
  markAsFixed(ArrayBuffer.prototype, "resizable");
  markAsFixed(SharedArrayBuffer.prototype, "growable");
  completeJsonParse();
  defineDate();
  completeIntl();
}
