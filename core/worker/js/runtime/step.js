// A step is one call from the daemon: loading a module, or running its main().

import { Frame, send } from "./bus.js";
import { describe, refusal } from "./errors.js";
import { native, parse, stringify } from "./native.js";
import { pending } from "./pending.js";

/** @type {{id: number, isSettled?: boolean, json?: string, failure?: {thrown: unknown}} | undefined} */
let step;

/** @type {Map<Promise<unknown>, unknown>} */
const unhandled = new Map();

/**
 * @param {number} id
 * @param {(params: any) => Promise<string>} work gives JSON
 * @param {string} params JSON
 */
export function startStep(id, work, params) {
  /** @type {NonNullable<typeof step>} */
  const started = (step = { id });
  work(parse(params)).then(
    (json) => Object.assign(started, { isSettled: true, json }),
    (thrown) => Object.assign(started, { isSettled: true, failure: started.failure ?? { thrown } }),
  );
}

/**
 * Fails the step, as an uncaught exception ends a Node process.
 * @param {unknown} thrown
 */
export function reportUncaught(thrown) {
  if (step) {
    step.failure ??= { thrown };
  }
}

/**
 * @param {string} name
 * @param {unknown} value
 */
export function emit(name, value) {
  if (step) {
    send(Frame.EVENT, step.id, name, stringify(value));
  }
}

/**
 * @param {Promise<unknown>} promise
 * @param {boolean} handled
 * @param {unknown} reason
 */
export function onRejection(promise, handled, reason) {
  if (handled) {
    unhandled.delete(promise);
  } else {
    unhandled.set(promise, reason);
  }
}

export function tooLarge() {
  return refusal("too_large", "A result may be at most 64 MB and 256 levels deep. Return less.");
}

/**
 * @param {number} id
 * @param {unknown} thrown
 */
function sendFailure(id, thrown) {
  const { code, message } = describe(thrown);
  send(Frame.ERROR, id, code, stringify(message));
}

export function onTurnEnd() {
  for (const reason of unhandled.values()) {
    // What an earlier script of this sandbox left running is not this one's fault.
    if (describe(reason).code !== "cancelled") {
      reportUncaught(reason);
    }
  }
  unhandled.clear();

  if (!step || (!step.failure && step.json === undefined && pending.size > 0)) {
    return;
  }

  const { id, isSettled, json, failure } = step;
  if (failure && !isSettled) {
    emit("unfinished", null);
  }
  if (failure) {
    sendFailure(id, failure.thrown);
  } else if (json === undefined) {
    sendFailure(
      id,
      "The tool waits for a promise that can never settle: no timer or request is left. " +
        "Make sure that resolve or reject is called on every path.",
    );
  } else if (!send(Frame.RESULT, id, "", json)) {
    sendFailure(id, tooLarge());
  }

  // No timer may fire until there is a step for its output and its errors.
  step = undefined;
  native.awaitDaemon();
}
