// A step is one call from the daemon: loading a module, or running its main().

import { Frame, send } from "./bus.js";
import { codeOf, describe, refusal } from "./errors.js";
import { native, parse, stringify } from "./native.js";
import { pending } from "./pending.js";

/** @type {{id: number, isSettled?: boolean, json?: string, failure?: {thrown: unknown}} | undefined} */
let step;

/** The task that reports its own progress, which that of its capability calls would only muddle. */
export const progress = { ownedBy: /** @type {string | undefined} */ (undefined) };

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

/** Gives an event to the listeners of `process`, and says whether there were any. */
export const processEvents = {
  /** @type {(name: string, ...args: unknown[]) => boolean} */
  emit: () => false,
};

/** Marks the error of something that an earlier script of this sandbox left running. */
export const LEFTOVER = Symbol("leftover");

/** @param {unknown} thrown */
export function failStep(thrown) {
  if (step) {
    step.failure ??= { thrown };
  }
}

/** @param {unknown} thrown */
const isLeftover = (thrown) => codeOf(thrown) === "cancelled" || Object(thrown)[LEFTOVER] === true;

/**
 * Fails the step, as an uncaught exception ends a Node process that has no listener for it.
 * @param {unknown} thrown
 * @param {Promise<unknown>} [promise] if it is a rejection
 */
export function reportUncaught(thrown, promise) {
  const origin = promise ? "unhandledRejection" : "uncaughtException";
  try {
    // What an earlier script left running is not this one's fault.
    const isHeard =
      isLeftover(thrown) ||
      (promise && processEvents.emit(origin, thrown, promise)) ||
      processEvents.emit("uncaughtException", thrown, origin);
    if (!isHeard) {
      failStep(thrown);
    }
  } catch (error) {
    failStep(error);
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

/** @returns {boolean} whether there were any */
export function reportRejections() {
  const rejections = [...unhandled];
  unhandled.clear();
  for (const [promise, reason] of rejections) {
    reportUncaught(reason, promise);
  }
  return rejections.length > 0;
}

/** Answers the daemon, if the step has ended. */
export function endTurn() {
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
