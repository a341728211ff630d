// tools.call: a call of an installed tool, or of one of the user's other MCP servers.

import { Call } from "../runtime/bus.js";
import { refusal, withCallSite } from "../runtime/errors.js";
import { stringify } from "../runtime/native.js";
import { underWay } from "../runtime/pending.js";

/** More would only wait in the daemon, which takes a limited number of open calls from a worker. */
const MAX_OPEN = 64;

/**
 * @typedef {{content?: {type: string, text?: string}[], structuredContent?: unknown, isError?: boolean}} Result
 * @typedef {{raw?: boolean, signal?: AbortSignal}} Options
 */

let openCount = 0;

/** What starts each call that waits, in order. @type {Set<() => void>} */
const waiting = new Set();

function startWaiting() {
  for (const start of waiting) {
    if (openCount === MAX_OPEN) {
      return;
    }
    waiting.delete(start);
    start();
  }
}

/**
 * @param {string} name
 * @param {object} args
 * @param {AbortSignal} [signal]
 * @returns {Promise<Result>}
 */
function request(name, args, signal) {
  return new Promise((resolve, reject) => {
    /** @type {Call | undefined} */
    let call;
    /** @type {import("../runtime/pending.js").Active} */
    const active = { activity: { kind: "request", name: `a call of ${name}` } };

    const abort = () => {
      underWay.delete(active);
      call?.cancel();
      reject(signal?.reason);
    };

    /** @type {import("../runtime/bus.js").Listener["done"]} */
    const done = (failure, result) => {
      openCount--;
      underWay.delete(active);
      signal?.removeEventListener("abort", abort);
      if (failure) {
        reject(refusal(failure.code, `${name}: ${failure.message}`));
      } else {
        resolve(result);
      }
      startWaiting();
    };

    // A call that waits must not see what becomes of its arguments meanwhile.
    const params = openCount < MAX_OPEN ? args : JSON.parse(stringify(args));
    const start = () => {
      // It is not under way if it was aborted, or if an earlier script of the sandboxId left it.
      if (!underWay.has(active)) {
        return;
      }
      try {
        call = new Call("tools.call", { name, arguments: params }, { event() {}, done });
        openCount++;
      } catch (error) {
        underWay.delete(active);
        reject(error);
      }
    };

    signal?.throwIfAborted();
    signal?.addEventListener("abort", abort, { once: true });
    underWay.add(active);
    waiting.add(start);
    startWaiting();
  });
}

/**
 * Without content, the structured content's text stands for it.
 * @param {Result} result
 */
function complete({ content, structuredContent, isError = false }) {
  return {
    content: content ?? [{ type: "text", text: stringify(structuredContent) }],
    ...(structuredContent !== undefined && { structuredContent }),
    isError,
  };
}

/** @param {Result} result */
const textOf = (result) =>
  complete(result)
    .content.flatMap((block) => (block?.type === "text" ? [block.text] : []))
    .join("\n");

/**
 * @param {string} name
 * @param {Result} result
 */
function unwrap(name, result) {
  if (result.isError) {
    throw Object.assign(refusal("tool_error", `${name}: ${textOf(result)}`), {
      result: complete(result),
    });
  }
  return result.structuredContent ?? textOf(result);
}

/**
 * @param {string} name
 * @param {object | null} [args]
 * @param {Options} [options]
 */
export function callTool(name, args, options) {
  return withCallSite(async () => {
    if (typeof name !== "string" || typeof (args ?? {}) !== "object" || Array.isArray(args)) {
      throw new TypeError("tools.call(name, arguments?, options?) takes a string and an object");
    }
    const result = await request(name, args ?? {}, options?.signal);
    return options?.raw ? complete(result) : unwrap(name, result);
  });
}
