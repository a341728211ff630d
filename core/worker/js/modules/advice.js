// What to write in place of something that works on Node and not here.

import {
  BROWSERS,
  LIBRARIES,
  NODE_MODULES,
  capabilities,
  findImport,
  isPackage,
} from "../runtime/imports.js";
import { native } from "../runtime/native.js";

/** @type {[modules: string[], reason: string][]} */
const ABSENT = [
  [
    ["child_process", "cluster"],
    "A tool cannot start programs. Do the work in JavaScript, with node:fs/promises for files, " +
      "fetch for the network, and what @deeptask/sandbox offers.",
  ],
  [
    ["http2"],
    "Make requests with the global fetch() or node:https, and list the hosts in " +
      "metadata.domainsAllowed.",
  ],
  [["dgram"], "A tool has no UDP. Use fetch(), or TCP with node:net."],
  [
    BROWSERS,
    'The browser is launched for you. Set metadata.type to "puppeteer", import { browser } from ' +
      '"@deeptask/sandbox", and take the Puppeteer Page from browser.getPage().',
  ],
  [["vm"], "A tool has one global scope, and cannot make another. Use new Function() or eval()."],
  [
    ["inspector", "inspector/promises", "repl", "trace_events", "v8"],
    "A tool runs on SpiderMonkey, without V8's debugger, heap or serializer. Use console.log(), " +
      "performance.now() and structuredClone().",
  ],
  [["wasi"], "WebAssembly runs, but without WASI. Give the module its imports yourself."],
  [["test", "test/reporters"], "There is no test runner. Call node:assert from main()."],
  [
    ["worker_threads"],
    "A tool has one thread. Use Promise.all() to wait for several things at once, or " +
      "batch_call_tools to run tools in parallel.",
  ],
];

/** @param {string} specifier */
export const explainAbsence = (specifier) =>
  ABSENT.find(([names]) => names.includes(specifier.replace(/^node:/, "")))?.[1];

/** @param {string} specifier */
export function explainImport(specifier) {
  const reason = explainAbsence(specifier);
  if (isPackage(specifier)) {
    return (
      `Cannot import "${specifier}". A package is fetched only if the source names it in a plain string, ` +
      "when the tool is installed or the script is loaded, and only with the packages plugin."
    );
  }
  return `Cannot import "${specifier}". ${
    reason ??
    `A tool is one file, and can import @deeptask/sandbox, npm packages, the libraries ${LIBRARIES.join(", ")}, ` +
      `and these of Node's modules: ${NODE_MODULES.toSorted().join(", ")}. fetch and crypto are globals.`
  }`;
}

/**
 * The engine's message, the source from the error's position on, the whole
 * line, and the advice for an error that matches all that are given.
 * @type {{message?: RegExp, rest?: RegExp, line?: RegExp, advice: string}[]}
 */
const HINTS = [
  {
    message: /regular expression flag v/,
    advice:
      "The regular expression flag v is not supported. Use u, and write a difference such as " +
      "[\\p{L}--[a-z]] as (?![a-z])\\p{L}. To find whole emoji, use Intl.Segmenter.",
  },
  {
    message: /invalid regexp group/,
    line: /\(\?[ims]*-?[ims]+:/,
    advice:
      "Modifiers such as (?i:…) are not supported in a regular expression. " +
      "Put the flag on the whole expression, or spell out both cases, as in [aA].",
  },
  {
    message: /duplicate capture group name/,
    advice:
      "Two groups of a regular expression cannot have one name, even as alternatives. " +
      "Name them apart, and join them with ??.",
  },
  {
    message: /^SyntaxError/,
    line: /\busing\s+[\w$]+\s*(=|of\b)/,
    advice:
      "Declarations with using are not supported. Use const, and release the resource in " +
      "try { … } finally { … }.",
  },
  {
    message: /^SyntaxError/,
    rest: /^(with|assert)\s*\{|^,\s*\{\s*(with|assert)\b/,
    advice:
      "Import attributes (with { … }) are not supported, and a tool is one file. " +
      "Put the data in the source, or read it with JSON.parse(await readFile(…)).",
  },
  {
    message: /^SyntaxError/,
    rest: /^@/,
    advice: "Decorators are not supported. Call the function on the class or method yourself.",
  },
  {
    message: /^ReferenceError: (require|module|exports) is not defined/,
    advice: 'A tool is an ES module. Write import … from "…", and export async function main.',
  },
  {
    message: /^ReferenceError: __(dir|file)name is not defined/,
    advice: "A tool has no folder of its own. Use a path such as /Documents or /Temp.",
  },
];

/**
 * @param {string} message
 * @param {string} line
 */
function listExports(message, line) {
  const [, specifier] = /from\s*["']([^"']+)/.exec(line) ?? [];
  const file = /import not found|doesn't provide an export/.test(message) && findImport(specifier);
  return file ? `${specifier} exports: ${Object.keys(native.importBuiltin(file)).join(", ")}.` : "";
}

/**
 * @param {string} message
 * @param {string} line
 */
function listMethods(message, line) {
  const [, name] = /\.(\w+) is not a function/.exec(message) ?? [];
  const [, id] = new RegExp(`(\\w+)\\.${name}\\b`).exec(line) ?? [];
  const methods = Object.hasOwn(capabilities.methods, id) && capabilities.methods[id];
  return methods instanceof Object
    ? `${id} has the methods: ${Object.keys(methods).join(", ")}.`
    : "";
}

/**
 * @param {string} message with the error's name
 * @param {string} source from the start of the error's line on
 * @param {number} column from 1
 */
export function advise(message, source, column) {
  const [line] = source.split("\n", 1);
  const parts = { message, line, rest: line.slice(column - 1) };
  const hint = HINTS.find((each) =>
    Object.entries(parts).every(([name, text]) => Object(each)[name]?.test(text) ?? true),
  );
  return hint?.advice ?? (listMethods(message, line) || listExports(message, source));
}
