// Errors on their way out of the sandbox.

import { lazy } from "./native.js";

const MAX_MESSAGE_CHARS = 8000;
const MAX_FRAMES = 6;
const EXCERPT_CHARS = 160;

/** Enough to reach the end of an import statement. */
const ADVICE_LINES = 40;
const TOOL_FRAME = /^ {4}at (?:.* \()?(tool(?:-\d+)?\.mjs):(\d+):(\d+)\)?$/;

/** @typedef {{file: string, line: number, column: number}} Position */

/** @type {WeakMap<object, string>} */
const codes = new WeakMap();

/** The messages of capability calls that were refused, with their codes. @type {Map<unknown, string>} */
const refusedCalls = new Map();

/** The results of capability calls that failed, with their messages. @type {WeakMap<object, string>} */
export const failedCalls = new WeakMap();

/** @type {WeakMap<object, Position>} */
const positions = new WeakMap();

/** The script that was loaded last. */
export const script = { file: "", source: "" };

/**
 * An error that ends the run with `code` if the tool does not catch it. A
 * `code` that the tool puts on an error of its own has no such effect.
 * @param {string} code
 * @param {string} message
 * @param {ErrorConstructor} [Type]
 */
export function refusal(code, message, Type = Error) {
  const error = Object.assign(new Type(message), { code });
  codes.set(error, code);
  return error;
}

/**
 * Lets `return result` or `throw new Error(message)` end the run with the code that says what to do.
 * @template {{message: string}} R
 * @param {R} result of a capability's call
 */
export function noteFailedCall(result) {
  const [code] = result.message.split(":", 1);
  if (["approval_required", "network_denied", "permission_denied"].includes(code)) {
    refusedCalls.set(result.message, code);
  }
  failedCalls.set(result, result.message);
  return result;
}

/**
 * Gives a position to an error that arose before any of the tool's code ran.
 * @template {object} E
 * @param {E} error
 * @param {number} line
 * @param {number} zeroBasedColumn
 */
export function locate(error, line, zeroBasedColumn) {
  positions.set(error, { file: script.file, line, column: zeroBasedColumn + 1 });
  return error;
}

/** @param {Error} error */
function toolFrames(error) {
  return String(error.stack)
    .split("\n")
    .filter((line) => TOOL_FRAME.test(line));
}

/**
 * Runs `work`, and makes its failure point at the tool's call. The stack of an
 * error that is made after an await holds only our own frames.
 * @template T
 * @param {() => Promise<T>} work
 */
export async function withCallSite(work) {
  const site = new Error();
  try {
    return await work();
  } catch (error) {
    if (error instanceof Error && toolFrames(error).length === 0) {
      const value = [String(error), ...toolFrames(site)].join("\n");
      Reflect.defineProperty(error, "stack", { value, writable: true, configurable: true });
    }
    throw error;
  }
}

/**
 * @param {string} frame
 * @returns {Position}
 */
function positionOf(frame) {
  const [, file, line, column] = TOOL_FRAME.exec(frame) ?? [];
  return { file, line: Number(line), column: Number(column) };
}

/**
 * Where the script that was running when `site` was made stood, in words.
 * @param {Error} site
 * @returns {string | undefined} empty if no script was, and nothing if it was a session plugin's
 */
export function placeOf(site) {
  const frame = String(site.stack)
    .split("\n")
    .find((line) => line.includes(".mjs:"));
  if (frame === undefined) {
    return "";
  }
  return TOOL_FRAME.test(frame) ? ` at line ${positionOf(frame).line}` : undefined;
}

/**
 * The line of the source, and advice if there is any for it.
 * @param {Position} position
 * @param {string} message
 */
function quote({ line, column }, message) {
  const lines = script.source.split(/\r\n|[\n\r\u2028\u2029]/, line + ADVICE_LINES).slice(line - 1);
  const start = Math.max(0, column - EXCERPT_CHARS / 2);
  const [text = ""] = lines;
  const end = start + EXCERPT_CHARS;
  const excerpt = `${start > 0 ? "…" : ""}${text.slice(start, end).trim()}${end < text.length ? "…" : ""}`;
  const advice = lazy("advice").advise(message, lines.join("\n"), column);
  return `\nAt line ${line}, column ${column}: ${excerpt}${advice && `\n${advice}`}`;
}

/** @param {unknown} thrown */
function summarize(thrown) {
  if (thrown instanceof Error && refusedCalls.has(thrown.message)) {
    return thrown.message.replace(/^\w+: /, "");
  }
  if (thrown instanceof Error) {
    return codes.has(thrown) ? thrown.message : `${thrown.name}: ${thrown.message}`;
  }
  return typeof thrown === "string" ? thrown : lazy("inspect").inspect(thrown);
}

/**
 * A line that names the package's file in which `error` arose, or nothing.
 * @param {Error} error
 */
function placeInPackage(error) {
  const { fileName, lineNumber } = Object(error);
  const [, file, line] =
    error instanceof SyntaxError && /^\/node_modules\//.test(fileName)
      ? ["", fileName, lineNumber]
      : (/^ {4}at (?:.* \()?(\/node_modules\/.*?):(\d+):\d+\)?$/m.exec(String(error.stack)) ?? []);
  return file === undefined ? "" : `\nIn ${file.slice("/node_modules/".length)}, line ${line}`;
}

/** @param {unknown} thrown */
function explain(thrown) {
  let text = summarize(thrown).slice(0, MAX_MESSAGE_CHARS);
  if (!(thrown instanceof Error)) {
    return text;
  }

  const causes = thrown instanceof AggregateError ? thrown.errors.slice(0, 3) : [thrown.cause];
  for (const cause of causes.filter((cause) => cause !== undefined)) {
    text += `\nCaused by ${summarize(cause).slice(0, MAX_MESSAGE_CHARS)}`;
  }

  text += placeInPackage(thrown);
  const frames = toolFrames(thrown).slice(0, MAX_FRAMES);
  const position =
    positions.get(thrown) ?? frames.map(positionOf).find(({ file }) => file === script.file);
  if (position) {
    text += quote(position, summarize(thrown));
  } else if (frames.length > 0) {
    text += "\nIt came from code that an earlier script left in this sandbox.";
  }
  return frames.length > 1 ? [text, ...frames].join("\n") : text;
}

/** @param {unknown} thrown */
export const codeOf = (thrown) => codes.get(Object(thrown)) ?? "tool_error";

/**
 * @param {unknown} thrown
 * @returns {{code: string, message: string}}
 */
export function describe(thrown) {
  const code = codeOf(thrown);
  try {
    const passedOn = thrown instanceof Error ? refusedCalls.get(thrown.message) : undefined;
    return { code: passedOn ?? code, message: explain(thrown) };
  } catch {
    return { code, message: "The tool threw a value that cannot be printed." };
  }
}
