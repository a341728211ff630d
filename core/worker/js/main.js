// What the worker's C calls. Everything else starts from one of these.

import { Frame, onAnswer } from "./runtime/bus.js";
import { defineGlobals } from "./runtime/globals.js";
import { load, main, warmUp } from "./runtime/script.js";
import { startStep } from "./runtime/step.js";

export { fillImportMeta, resolveImport } from "./runtime/imports.js";
export { onReady } from "./runtime/socket.js";
export { onRejection, onTurnEnd } from "./runtime/step.js";
export { onTimer } from "./runtime/timers.js";

export function onStart() {
  defineGlobals();
  warmUp();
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
    startStep(id, name === "load" ? load : main, body);
  } else {
    onAnswer(type, id, name, body, fd);
  }
}
