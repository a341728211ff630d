// Waiting for a page, which may never answer.

export class Unanswered extends Error {
  name = "TimeoutError";
  message =
    "The page does not answer. Its script may be stuck, or a dialog or a navigation holds it.";
}

/**
 * @template T
 * @param {number} ms
 * @param {Promise<T>} work which may go on, and fail, afterwards
 * @returns {Promise<T>}
 */
export function within(ms, work) {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Unanswered()), ms);
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

/** @type {(ms: number) => Promise<void>} */
export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/**
 * @param {import("./main.js").Host} host
 * @returns {Promise<number>} the milliseconds until the run's timeout
 */
export const timeLeft = async (host) => (await host.call("runs.time-left", {})).ms;
