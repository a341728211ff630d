// What could still wake the tool: timers, calls and sockets that it waits for.
// With nothing here, a promise that is unsettled will stay so.

/** @type {Set<object>} */
export const pending = new Set();
