// The two steps of a script: load evaluates the module, and main calls it.

import { failedCalls, locate, refusal, script } from "./errors.js";
import { capabilities, extras, isPackage } from "./imports.js";
import { lazy, native, stringify } from "./native.js";
import { holdsBytes } from "./result-bytes.js";
import { isResult, serializeResult } from "./result.js";
import { checkSchema, prepareArguments, validateOutput, withDefaults } from "./schema.js";
import { compileEither } from "./source.js";

/**
 * @typedef {import("./schema.js").Schema} Schema
 * @typedef {{name?: string, persistSession?: boolean, listsProblems?: boolean, inputSchema?: Schema, outputSchema?: Schema, settingsSchema?: Schema}} Metadata
 */

/** What the tool sees as tool.self. */
export const self = {
  /** @type {string | undefined} */
  name: undefined,
  /** @type {string | undefined} */
  taskId: undefined,
  /** @type {object} */
  settings: {},
};

/** @type {(input: unknown) => unknown} */
let toolMain;
let scriptCount = 0;
let fittedLimit = 0;
let startTime = 0;

/** When the first script arrived, by native.now(). The worker may be much older. */
export const timeOrigin = () => startTime;

/** @param {number} memoryLimit */
function fitMemory(memoryLimit) {
  if (memoryLimit !== fittedLimit) {
    native.fitMemory((fittedLimit = memoryLimit));
  }
}

/** It may as well be in a comment. Whoever prepares the packages parses the source. */
const LATE_IMPORT =
  /\b(?:import|require|createRequire\([^()]*\))\s*\((?:\s|\/\*[^*]*\*\/)*["'`]([^"'`\n]+)["'`]\s*[,)]/g;

/** @param {string} source */
const importsLate = (source) =>
  /(?:import|equire)\s*\(/.test(source) &&
  [...source.matchAll(LATE_IMPORT)].some(([, name]) => isPackage(name));

/** @param {string} source */
function start(source) {
  if (extras.mayPrepare && importsLate(source)) {
    throw refusal("unprepared", "");
  }

  Object.assign(script, {
    source,
    file: ++scriptCount > 1 ? `tool-${scriptCount}.mjs` : "tool.mjs",
  });
  try {
    return compileEither(source, script.file, (code) => native.startTool(code, script.file));
  } catch (error) {
    if (Object(error).code === "unprepared") {
      scriptCount--;
    }
    if (extras.hasPackages && Object(error).fileName !== script.file) {
      throw error;
    }

    const { name, message, fileName, lineNumber, columnNumber, code } = /** @type {any} */ (error);
    const failure = code ? error : refusal("invalid_tool", `${name}: ${message}`);
    throw !code && fileName === script.file && lineNumber > 0
      ? locate(Object(failure), lineNumber, columnNumber)
      : failure;
  } finally {
    extras.mayPrepare = false;
  }
}

/** @param {unknown} metadata */
function serializeMetadata(metadata) {
  let json;
  try {
    json = stringify(metadata, (key, value) => {
      if (typeof value === "function" || value instanceof RegExp || value instanceof Set) {
        throw new TypeError(`${key || "it"} is a ${value.constructor.name}`);
      }
      return value;
    });
  } catch (error) {
    throw refusal("invalid_tool", `metadata must be plain JSON data (${Object(error).message}).`);
  }

  for (const key of ["inputSchema", "outputSchema", "settingsSchema"]) {
    checkSchema(Object(metadata)[key], `metadata.${key}`);
  }
  return json ?? "null";
}

/**
 * @param {object} params
 * @param {string} params.source
 * @param {boolean} params.readsMetadata
 * @param {boolean} params.mayPrepare
 * @param {boolean} params.isServices
 * @param {typeof capabilities.methods} params.capabilities
 * @param {number} params.memoryLimit
 * @param {number} imageFd that of its packages, or -1
 */
export async function load(
  { source, readsMetadata, mayPrepare, isServices, capabilities: methods, memoryLimit },
  imageFd,
) {
  capabilities.methods = methods;
  Object.assign(extras, {
    mayPrepare,
    isServices,
    hasPackages: extras.hasPackages || imageFd >= 0,
  });
  fitMemory(memoryLimit);
  if (imageFd >= 0) {
    lazy("packages").addImage(imageFd);
  }
  startTime ||= native.now();
  const { evaluation, exports } = start(source);
  await evaluation;

  if (typeof exports.main !== "function") {
    throw refusal(
      "invalid_tool",
      "The module does not export a function named main. Add: export async function main(input) { … }",
    );
  }

  toolMain = /** @type {typeof toolMain} */ (exports.main);
  return readsMetadata ? serializeMetadata(exports.metadata) : "null";
}

/**
 * @param {object} params
 * @param {string} params.taskId
 * @param {Metadata} params.metadata
 * @param {object} [params.arguments]
 * @param {object} [params.settings]
 * @param {{id: string, source?: string}} [params.sessionPlugin]
 * @param {string} [params.session]
 * @param {boolean} params.keepsSandbox
 * @param {boolean} params.isSignedIn
 * @param {number} params.memoryLimit
 */
export async function main({
  taskId,
  metadata,
  arguments: given = {},
  settings = {},
  sessionPlugin,
  session,
  keepsSandbox,
  isSignedIn,
  memoryLimit,
}) {
  fitMemory(memoryLimit);
  Object.assign(self, {
    name: metadata.name,
    taskId,
    settings: withDefaults(metadata.settingsSchema, settings),
  });

  // Only the daemon's own checks run as no task.
  if (taskId === undefined && metadata.listsProblems) {
    const problems = await lazy("schema-problems").listProblems(metadata.inputSchema ?? {}, given);
    return serializeResult({ problems });
  }

  const input = await prepareArguments(metadata.inputSchema, given);
  const run = {
    persistSession: metadata.persistSession === true || isSignedIn,
    keepsSandbox,
    session,
  };
  let value = await (sessionPlugin
    ? lazy("session-plugin").runWith(sessionPlugin, run, () => toolMain(input))
    : toolMain(input));
  if (holdsBytes(value) && !isResult(value) && !failedCalls.has(Object(value))) {
    // The id of a run that another tool has called has a dot.
    const isForCode = taskId.includes(".") || metadata.outputSchema !== undefined;
    value = await lazy("returned-bytes").present(value, isForCode);
  }
  const json = serializeResult(value);
  validateOutput(metadata.outputSchema, json);
  return json;
}

/**
 * Runs the usual path once while the worker waits in the pool. The engine
 * compiles much of itself on first use, and the first caller would pay for it.
 */
export async function warmUp() {
  const source =
    "export const metadata = { inputSchema: { properties: { a: { type: 'string' }, b: { default: 1 } }, required: ['a'] } }; export async function main({ a }) { return { a: `${a}` }; }";
  importsLate(source);
  const { evaluation, exports } = compileEither(source, "warm-up.mjs", (code) =>
    native.startTool(code, "warm-up.mjs"),
  );
  await evaluation;
  const { inputSchema: schema } = /** @type {Metadata} */ (exports.metadata);
  serializeMetadata(exports.metadata);
  const input = await prepareArguments(schema, { a: "" });
  const value = await /** @type {typeof toolMain} */ (exports.main)(input);
  holdsBytes(value);
  serializeResult(value);
}
