// A step is one call from the daemon: loading a module, or running its main().

import { Frame, send } from "./bus.js";
import { codeOf, describe, refusal } from "./errors.js";
import { lazy, native, parse, stringify } from "./native.js";
import { pending, underWay } from "./pending.js";

/**
 * @typedef {object} Step
 * @property {number} id
 * @property {boolean} isMain
 * @property {boolean} keepsSandbox whether another script may follow, in which timers go on
 * @property {import("../modules/leftovers.js").Clock} clock
 * @property {string[]} lastEvents those that `process` has yet to get
 * @property {boolean} [isSettled]
 * @property {string} [json]
 * @property {{thrown: unknown}} [failure]
 * @property {string} [lateFailure] the first write that failed after main() had ended
 */

/** @type {Step | undefined} */
let step;

/** Whether main() has ended, and the run lasts only to finish its file work. */
export const isFinishing = () => Boolean(step?.isMain && step.isSettled);

/** The task that reports its own progress, which that of its capability calls would only muddle. */
export const progress = { ownedBy: /** @type {string | undefined} */ (undefined) };

/** @type {Map<Promise<unknown>, unknown>} */
const unhandled = new Map();

/**
 * @param {number} id
 * @param {(params: any) => Promise<string>} work gives JSON
 * @param {string} body JSON
 * @param {boolean} isMain
 */
export function startStep(id, work, body, isMain) {
  const params = parse(body);
  /** @type {Step} */
  const started = (step = {
    id,
    isMain,
    keepsSandbox: params.keepsSandbox === true,
    clock: {},
    lastEvents: isMain ? ["beforeExit", "exit"] : [],
  });
  work(params).then(
    (json) => Object.assign(started, { isSettled: true, json }),
    (thrown) => Object.assign(started, { isSettled: true, failure: started.failure ?? { thrown } }),
  );
}

/** What `process` does once it is loaded. Giving an event says whether it had listeners. */
export const processEvents = {
  /** @type {(name: string, ...args: unknown[]) => boolean} */
  emit: () => false,

  /** @type {(name: string, hasFailed: boolean) => boolean} */
  emitLast: () => false,
  takeExitCode: () => 0,
};

/** Marks the error of something that an earlier script of this sandbox left running. */
export const LEFTOVER = Symbol("leftover");

/** @param {unknown} thrown */
export function failStep(thrown) {
  if (step) {
    step.failure ??= { thrown };
  }
}

/**
 * A result cannot tell of a write that fails after it was made, even if the tool catches the error.
 * @param {unknown} thrown
 */
export function noteFailedWrite(thrown) {
  if (step && isFinishing() && !isLeftover(thrown)) {
    step.lateFailure ??= String(Object(thrown).message ?? thrown);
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
  if (unhandled.size === 0) {
    return false;
  }
  const rejections = [...unhandled];
  unhandled.clear();
  for (const [promise, reason] of rejections) {
    reportUncaught(reason, promise);
  }
  return true;
}

/** Spares most runs the loading of leftovers.js. */
const hasLeftovers = () => pending.size > 0 || underWay.size > 0;

/** @param {Step} current */
function goesOn({ isMain, clock, isSettled, failure }) {
  return isSettled
    ? isMain && hasLeftovers() && lazy("leftovers").shouldWait(clock, failure !== undefined)
    : !failure && pending.size > 0;
}

/**
 * @param {Step} current
 * @returns {boolean} whether a listener ran
 */
function emitLastEvent({ lastEvents, failure }) {
  try {
    for (let name; (name = lastEvents.shift());) {
      if ((name === "exit" || !failure) && processEvents.emitLast(name, failure !== undefined)) {
        return true;
      }
    }
    return false;
  } catch (error) {
    reportUncaught(error);
    return true;
  }
}

/**
 * Answers the daemon, if the step has ended.
 * @returns {boolean} whether the turn goes on, since more of the tool's code has run
 */
export function endTurn() {
  if (!step || goesOn(step)) {
    return false;
  }
  if (emitLastEvent(step)) {
    return true;
  }
  answer(step);

  // No timer may fire until there is a step for its output and its errors.
  step = undefined;
  native.awaitDaemon();
  return false;
}

/** @param {string} result JSON, as result.js writes it */
const asError = (result) => result.replace(/^\{"isError":false/, '{"isError":true');

/** @param {Step} ended */
function answer({ id, isMain, keepsSandbox, isSettled, json, failure, lateFailure }) {
  const exitCode = isMain ? processEvents.takeExitCode() : 0;
  if (exitCode !== 0 && !failure) {
    emit("notice", `The run failed, since the tool set process.exitCode to ${exitCode}.`);
  }
  if (isMain && hasLeftovers()) {
    lazy("leftovers").drop(!failure && !keepsSandbox);
  }
  if (lateFailure !== undefined && !failure) {
    emit("notice", `A write failed after main() had returned: ${lateFailure}`);
  }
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
  } else if (!send(Frame.RESULT, id, "", exitCode === 0 ? json : asError(json))) {
    sendFailure(id, tooLarge());
  }
}
