// Runs the script of a plugin that lives as long as the sandbox, such as the browser.

import { Call } from "../runtime/bus.js";
import { refusal, withCallSite } from "../runtime/errors.js";
import { native } from "../runtime/native.js";
import { during } from "../runtime/pending.js";
import { Socket } from "../runtime/socket.js";
import { LEFTOVER, emit, failStep } from "../runtime/step.js";

/**
 * What such a script exports.
 * @typedef {object} Script
 * @property {(host: Host, started: Promise<Sockets>) => Promise<void>} launch Once, with what the plugin's `start` method gives.
 * @property {(host: Host, run: Run) => Promise<object>} prepare Before each main(). Gives what the tool imports.
 * @property {(host: Host, outcome: Outcome) => Promise<void>} finish After each main(), also if that threw.
 */

/** @typedef {Record<string, Socket>} Sockets by the name of the event that carried each */

/** @typedef {{persistSession: boolean, keepsSandbox: boolean, session?: string}} Run `session` is what the plugin has stored with vault.swap-session. */

/** @typedef {{hasFailed: boolean, value?: unknown}} Outcome `value` is what main() returned. */

/**
 * @param {string} method
 * @param {object} params
 * @param {{data?: Uint8Array, onSocket?: (name: string, socket: Socket) => void}} [more]
 * @returns {Promise<any>} the result, with its descriptor as `fd`
 */
const call = (method, params, { data, onSocket } = {}) =>
  new Promise((resolve, reject) => {
    /** @type {import("../runtime/bus.js").Listener} */
    const listener = {
      event: (_, { name }, fd) => onSocket?.(name, new Socket(fd)),
      done: (failure, result) =>
        failure ? reject(refusal(failure.code, failure.message)) : resolve(result),
    };
    new Call(method, params, listener, data);
  });

let runs = 0;

/**
 * Makes a failure point at the tool's call, and keeps it from ending a later script of the sandbox.
 * @template T
 * @param {() => Promise<T>} work
 */
async function trace(work) {
  const run = runs;
  try {
    return await withCallSite(work);
  } catch (error) {
    if (run !== runs) {
      Reflect.defineProperty(Object(error), LEFTOVER, { value: true });
    }
    throw error;
  }
}

const host = {
  call,
  readAt: native.readAt,
  close: native.close,
  refusal,
  trace,

  /** @type {<T>(name: string, work: () => Promise<T>) => Promise<T>} For work that writes a file: the run waits for it, also after main(). */
  complete: (name, work) => during({ kind: "work", name }, work),

  /** Ends the run at once. */
  fail: failStep,

  /**
   * Tells of a failure in the reply, and leaves the result be.
   * @param {string} text
   */
  report: (text) => emit("failure", text),

  /** @param {string} text */
  notice: (text) => emit("notice", text),

  /**
   * Sets the text that ends the reply, however the run ends. Null withdraws it.
   * @param {string | null} text
   */
  setReport: (text) => emit("report", text),
};

/** @typedef {typeof host} Host */

/** @type {Script | undefined} */
let script;

/** @type {Record<string, Record<string, any> | undefined>} What the tool imports, by the plugin's id, during main(). */
export const prepared = {};

/** @type {(id: string, run: Run) => Promise<Sockets>} */
async function start(id, { persistSession, session }) {
  /** @type {Sockets} */
  const sockets = {};
  await call(`${id}.start`, persistSession ? { persistSession, session } : {}, {
    onSocket: (name, socket) => (sockets[name] = socket),
  });
  return sockets;
}

/** @type {(id: string, source: string, run: Run) => Promise<Script>} */
async function launch(id, source, run) {
  // The plugin's program starts while its script is compiled.
  const started = start(id, run);
  const { evaluation, exports } = native.startTool(source, `${id}.mjs`);
  const loaded = /** @type {Script} */ (exports);
  await evaluation;
  await loaded.launch(host, started);
  return loaded;
}

/**
 * @template T
 * @param {{id: string, source?: string}} plugin the source comes until it has been run
 * @param {Run} run
 * @param {() => T} main
 */
export async function runWith({ id, source }, run, main) {
  runs++;
  try {
    script ??= await launch(id, /** @type {string} */ (source), run);
    prepared[id] = await script.prepare(host, run);
  } catch (error) {
    // A later script must not find it half made.
    emit("unfinished", null);
    throw error;
  }

  /** @type {Outcome} */
  let outcome = { hasFailed: true };
  try {
    const value = await main();
    outcome = { hasFailed: Object(value).isError === true, value };
    return value;
  } finally {
    prepared[id] = undefined;
    await script.finish(host, outcome);
  }
}
