// The functions that SQLite may call, by number. An exception cannot pass through SQLite's own
// frames, so it waits here until the native function has returned.

/** @typedef {{depth: number, callbackIds: Set<number>}} Owner the connection */

/** As in sqlite/callbacks.c. */
export const Stage = { STEP: 0, INVERSE: 1, VALUE: 2, FINAL: 3 };
const LOCAL_TIME_ID = 0;

/** @type {Map<number, {owner: Owner, callback: (...args: any[]) => unknown}>} */
const registered = new Map();
let lastId = LOCAL_TIME_ID;

/** @type {{thrown: unknown} | undefined} */
let failure;

/** @type {(owner: Owner, callback: (...args: any[]) => unknown) => number} */
export function register(owner, callback) {
  registered.set(++lastId, { owner, callback });
  owner.callbackIds.add(lastId);
  return lastId;
}

/** @type {(owner: Owner, id: number) => void} */
export function unregister(owner, id) {
  registered.delete(id);
  owner.callbackIds.delete(id);
}

export function rethrow() {
  if (failure) {
    const { thrown } = failure;
    failure = undefined;
    throw thrown;
  }
}

/** @type {(id: number, ...args: any[]) => unknown} */
export function callBack(id, ...args) {
  if (id === LOCAL_TIME_ID) {
    return -Math.round(new Date(args[0] * 1000).getTimezoneOffset() * 60);
  }

  const { owner, callback } = Object(registered.get(id));

  // A call into SQLite from this callback must not take up the failure of an earlier one.
  const earlier = failure;
  failure = undefined;
  owner.depth++;
  try {
    return callback(...args);
  } catch (thrown) {
    failure = { thrown };
    throw thrown;
  } finally {
    owner.depth--;
    failure = earlier ?? failure;
  }
}
