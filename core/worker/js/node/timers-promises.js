import { abortError } from "../runtime/node-errors.js";
import { timerGlobals as timers } from "../runtime/timers.js";

/** @typedef {{signal?: AbortSignal, ref?: boolean}} Options */

/**
 * @param {(callback: () => void) => ReturnType<typeof timers.setTimeout>} start
 * @param {unknown} value
 * @param {Options} [options]
 */
function wait(start, value, { signal, ref = true } = {}) {
  return new Promise((resolve, reject) => {
    if (signal?.aborted) {
      throw abortError(signal);
    }

    const abort = () => (timer.close(), reject(abortError(/** @type {AbortSignal} */ (signal))));
    const timer = start(() => (signal?.removeEventListener("abort", abort), resolve(value)));
    signal?.addEventListener("abort", abort);
    if (!ref) {
      timer.unref();
    }
  });
}

/** @type {(delayMs?: number, value?: unknown, options?: Options) => Promise<unknown>} */
export const setTimeout = (delayMs, value, options) =>
  wait((callback) => timers.setTimeout(callback, delayMs), value, options);

/** @type {(value?: unknown, options?: Options) => Promise<unknown>} */
export const setImmediate = (value, options) => wait(timers.setImmediate, value, options);

/** @type {(delayMs?: number, value?: unknown, options?: Options) => AsyncGenerator<unknown>} */
export async function* setInterval(delayMs, value, { signal, ref = true } = {}) {
  let due = 0;
  let wake = () => {};
  const abort = () => (timer.close(), wake());
  const timer = timers.setInterval(() => (due++, wake()), delayMs);
  signal?.addEventListener("abort", abort);
  if (!ref) {
    timer.unref();
  }

  try {
    for (;;) {
      if (due > 0) {
        due--;
        yield value;
      } else if (signal?.aborted) {
        throw abortError(signal);
      } else {
        await new Promise((resolve) => (wake = () => resolve(undefined)));
      }
    }
  } finally {
    timer.close();
    signal?.removeEventListener("abort", abort);
  }
}

export const scheduler = {
  /** @type {(delayMs: number, options?: Options) => Promise<unknown>} */
  wait: (delayMs, options) => setTimeout(delayMs, undefined, options),
  yield: () => setImmediate(),
};

export default { scheduler, setImmediate, setInterval, setTimeout };
