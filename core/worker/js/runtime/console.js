// console, whose output goes to the run and never to a descriptor.

import { lazy, native } from "./native.js";
import { emit } from "./step.js";

/** Keeps each event well inside the limit of a frame. */
const PIECE_CHARS = 1 << 20;

/**
 * Plain words, the usual case, do not need Node's formatter to be loaded.
 * @param {unknown[]} args
 */
function format(args) {
  const isPlain = args.every((arg) =>
    typeof arg === "string" ? !arg.includes("%") : Number.isInteger(arg) && !Object.is(arg, -0),
  );
  return isPlain ? args.join(" ") : lazy("inspect").format(...args);
}

/** @param {string} text */
export function write(text) {
  for (let start = 0; start < text.length; start += PIECE_CHARS) {
    emit("console", text.slice(start, start + PIECE_CHARS));
  }
}

/** By descriptor, what `process.stdout` and `process.stderr` do with the console's text. */
export const outputs = { 1: write, 2: write };

/**
 * @param {typeof outputs} targets
 * @param {typeof format} [toText]
 * @param {string} [step] by which a group is indented
 */
export function createConsole(targets, toText = format, step = "  ") {
  let indent = "";

  /** @type {Map<string, number>} */
  const counts = new Map();

  /** @type {Map<string, number>} */
  const startTimes = new Map();

  /** @param {unknown[]} args */
  const toLines = (args) => `${indent}${toText(args).replaceAll("\n", `\n${indent}`)}\n`;

  /** @param {...unknown} args */
  function log(...args) {
    targets[1](toLines(args));
  }

  /** @param {...unknown} args */
  function warn(...args) {
    targets[2](toLines(args));
  }

  /** @param {...unknown} label */
  function group(...label) {
    if (label.length > 0) {
      log(...label);
    }
    indent += step;
  }

  /**
   * @param {string} [label]
   * @param {...unknown} args
   */
  function timeLog(label = "default", ...args) {
    const start = startTimes.get(label);
    if (start !== undefined) {
      log(`${label}: ${(native.now() - start).toFixed(3)}ms`, ...args);
    }
  }

  return {
    log,
    info: log,
    debug: log,
    warn,
    error: warn,
    dirxml: log,
    clear() {},
    group,
    groupCollapsed: group,
    timeLog,

    /** @type {(data: unknown, columns?: string[]) => void} */
    table: (data, columns) =>
      log(
        typeof data === "object" && data !== null ? lazy("table").formatTable(data, columns) : data,
      ),

    groupEnd() {
      indent = indent.slice(step.length);
    },

    /** @type {(value: unknown, options?: object) => void} */
    dir: (value, options) => log("%s", lazy("inspect").inspect(value, options)),

    /** @param {...unknown} args */
    trace(...args) {
      warn(Object.assign(new Error(toText(args)), { name: "Trace" }).stack);
    },

    /** @type {(condition: unknown, ...args: unknown[]) => void} */
    assert(condition, ...args) {
      if (!condition) {
        warn("%s", args.length > 0 ? `Assertion failed: ${toText(args)}` : "Assertion failed");
      }
    },

    count(label = "default") {
      counts.set(label, (counts.get(label) ?? 0) + 1);
      log(`${label}:`, counts.get(label));
    },

    countReset(label = "default") {
      counts.delete(label);
    },

    time(label = "default") {
      startTimes.set(label, native.now());
    },

    timeEnd(label = "default") {
      timeLog(label);
      startTimes.delete(label);
    },
  };
}

export const console = createConsole(outputs);
