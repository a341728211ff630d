// Tells the timer that has lost a Promise.race() from one that the tool forgot to wait for.
// The engine cannot say which promise a timer settles. A race's time limit is set just before it.

import { native } from "./native.js";
import { pending } from "./pending.js";
import { define } from "./properties.js";

/**
 * @typedef {import("./pending.js").Active} Timer
 * @typedef {{result: Promise<unknown>, timers: Timer[], losers: number}} Race
 */

/** @type {Timer[]} Those of this turn of the loop, since the last race. */
let recent = [];

/** @type {WeakMap<Timer, Race>} */
const races = new WeakMap();

/** @param {Timer} timer */
export const noteTimer = (timer) => void recent.push(timer);

export function forgetTimers() {
  recent.length = 0;
}

export function watchRaces() {
  const { race: engineRace } = Promise;

  /** @type {(this: PromiseConstructor, contestants: unknown[]) => Promise<unknown>} */
  function race(contestants) {
    const result = engineRace.call(this, contestants);
    if (Array.isArray(contestants) && contestants.length > 1 && this === EnginePromise) {
      const held = { result, timers: recent, losers: contestants.length - 1 };
      recent.forEach((timer) => races.set(timer, held));
      recent = [];
    }
    return result;
  }

  const EnginePromise = Promise;
  define(Promise, "race", race);
}

/** @param {Timer} timer */
export function hasLostRace(timer) {
  const race = races.get(timer);
  if (!race) {
    return false;
  }

  /** @type {unknown[]} */
  const state = [];
  native.peekPromise(race.result, state);
  race.timers = race.timers.filter((each) => pending.has(each)).slice(-race.losers);
  return state[0] !== 0 && race.timers.includes(timer);
}
