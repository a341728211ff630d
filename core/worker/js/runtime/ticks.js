// process.nextTick(). As in Node, ticks run after the callback that queued
// them and before its promise jobs, or else once the promise jobs have run out.

import { checkFunction } from "./node-errors.js";
import { reportUncaught } from "./step.js";

/** @type {{callback: (...args: any[]) => unknown, args: unknown[]}[]} */
let queue = [];

/** @type {(callback: (...args: any[]) => unknown, ...args: unknown[]) => void} */
export function nextTick(callback, ...args) {
  checkFunction(callback);
  queue.push({ callback, args });
}

/** @returns {boolean} whether there were any */
export function runTicks() {
  const hadAny = queue.length > 0;
  while (queue.length > 0) {
    const batch = queue;
    queue = [];
    for (const { callback, args } of batch) {
      try {
        callback(...args);
      } catch (error) {
        reportUncaught(error);
      }
    }
  }
  return hadAny;
}
