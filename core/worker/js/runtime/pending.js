// What a script has started and not finished.

/**
 * Something under way, as modules/leftovers.js judges it once main() has ended.
 * @typedef {{kind: "work", name?: string}
 *   | {kind: "file", name?: string, isFed?: () => boolean}
 *   | {kind: "request" | "transfer", name?: string, isSending?: boolean}
 *   | {kind: "timer", name: string, dueMs: number}} Activity
 *   Work ends by itself, and is waited for. A file is open for writing, and is fed if it has been
 *   given a source. A transfer is a body that is being read or sent. A socket is sending
 *   while it has bytes that have yet to leave. `name` is for the reply.
 */

/** @typedef {{readonly activity: Activity | undefined}} Active without one, it is of no concern */

/**
 * What could still wake the tool: timers, calls and sockets that it waits for.
 * With nothing here, a promise that is unsettled will stay so.
 * @type {Set<Active>}
 */
export const pending = new Set();

/**
 * What is under way, but wakes nothing by itself, such as a file that is open for writing.
 * @type {Set<Active>}
 */
export const underWay = new Set();

/**
 * @template T
 * @param {Activity} activity
 * @param {() => Promise<T>} work
 */
export async function during(activity, work) {
  const active = { activity };
  underWay.add(active);
  try {
    return await work();
  } finally {
    underWay.delete(active);
  }
}

/**
 * Streams that flow on with nobody to take their data, and that are no reason for a run to last.
 * @type {WeakSet<object>}
 */
export const abandoned = new WeakSet();
