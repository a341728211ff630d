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
export async function* setInterval(delayMs, value, options) {
  let next = setTimeout(delayMs, value, options);
  for (;;) {
    await next;

    // The next wait runs beside the loop's body, and may be left unawaited.
    next = setTimeout(delayMs, value, options);
    next.catch(() => {});
    yield value;
  }
}

export const scheduler = {
  /** @type {(delayMs: number, options?: Options) => Promise<unknown>} */
  wait: (delayMs, options) => setTimeout(delayMs, undefined, options),
  yield: () => setImmediate(),
};

export default { scheduler, setImmediate, setInterval, setTimeout };
