// What the worker's C calls. Everything else starts from one of these.

import { Frame, onAnswer } from "./runtime/bus.js";
import { defineGlobals } from "./runtime/globals.js";
import { completeLanguage } from "./runtime/language.js";
import { lazy } from "./runtime/native.js";
import { forgetTimers, watchRaces } from "./runtime/races.js";
import { load, main, warmUp } from "./runtime/script.js";
import { endTurn, reportRejections, startStep } from "./runtime/step.js";
import { runTicks } from "./runtime/ticks.js";

export { fillImportMeta, resolveImport, sourceOf } from "./runtime/imports.js";
export { onIdle } from "./runtime/preload.js";
export { warmUp };
export { onReady } from "./runtime/socket.js";
export { onRejection } from "./runtime/step.js";
export { onTimer } from "./runtime/timers.js";

export function onStart() {
  defineGlobals();
  completeLanguage();
  watchRaces();
  warmUp();
}

/** Called when no promise job is left. @returns {boolean} whether it may have made new ones */
export function onJobsDone() {
  if (runTicks() || reportRejections()) {
    return true;
  }
  forgetTimers();
  return endTurn();
}

/**
 * @param {number} type
 * @param {number} id
 * @param {string} name
 * @param {string} body JSON
 * @param {number} fd now ours, or -1
 */
export function onFrame(type, id, name, body, fd) {
  if (type === Frame.CALL) {
    startStep(id, name === "load" ? (params) => load(params, fd) : main, body, name === "main");
  } else {
    onAnswer(type, id, name, body, fd);
  }
}

/** @type {(id: number, ...args: unknown[]) => unknown} */
export const onSqliteCallback = (id, ...args) => lazy("sqlite-callbacks").callBack(id, ...args);
