// Runs in each document before its own scripts, and in their world, since no other can see their
// timers. It tells settle.js whether the page is about to do something for the script.

export {};

/** Longer timers close a toast or end a login, and are not what a click has yet to do. */
const MAX_EVENT_DELAY_MS = 1000;
const MAX_OTHER_DELAY_MS = 500;

const INPUT_EVENT =
  /^(click|dblclick|(mouse|pointer|key)(down|up)|keypress|input|change|submit|blur|focusout)$/;

/**
 * @typedef {object} Timer
 * @property {number} setAt
 * @property {number} previousDueAt of the last timer with the same delay, which tells a loop
 * @property {"event" | "script" | "page"} cause
 */

// The page may replace these later.
const { setTimeout, clearTimeout, requestAnimationFrame, Error } = window;
const { now } = Date;
const { apply } = Reflect;
const createdAt = now();

/** @type {Map<unknown, Timer>} */
const pending = new Map();

/** @type {Map<number, number>} */
const lastDueAt = new Map();

const isInEvent = () => INPUT_EVENT.test(window.event?.type ?? "");

/** Puppeteer gives that address to the functions that it sends. */
const isInScript = () => `${new Error().stack}`.includes("pptr:");

/** @type {(id: unknown, delayMs: number) => void} */
function noteTimeout(id, delayMs) {
  const cause = isInEvent() ? "event" : isInScript() ? "script" : "page";
  if (delayMs <= (cause === "page" ? MAX_OTHER_DELAY_MS : MAX_EVENT_DELAY_MS)) {
    pending.set(id, { setAt: now(), previousDueAt: lastDueAt.get(delayMs) ?? 0, cause });
    lastDueAt.set(delayMs, now() + delayMs);

    // Timers of one delay fire in order, so the page's own callback needs no wrapping.
    setTimeout(() => pending.delete(id), delayMs);
  }
}

function noteFrame() {
  if (isInEvent()) {
    const id = {};
    pending.set(id, { setAt: now(), previousDueAt: 0, cause: "event" });
    requestAnimationFrame(() => pending.delete(id));
  }
}

/**
 * @template {Function} F
 * @param {F} original
 * @param {(result: unknown, args: unknown[]) => void} note
 */
const observe = (original, note) =>
  new Proxy(original, {
    apply(target, self, args) {
      const result = apply(target, self, args);
      note(result, args);
      return result;
    },
  });

window.setTimeout = observe(setTimeout, (id, [, delay]) =>
  noteTimeout(id, typeof delay === "object" ? 0 : Math.trunc(Number(delay)) || 0),
);
window.clearTimeout = observe(clearTimeout, (_, [id]) => pending.delete(id));
window.requestAnimationFrame = observe(requestAnimationFrame, noteFrame);

// Chromium says nothing of a link with `download` until the server has answered.
let downloadAt = 0;
Object(window).navigation?.addEventListener("navigate", (/** @type {any} */ event) => {
  downloadAt = event.downloadRequest === null ? downloadAt : now();
});

/** @param {import("../actions.js").Actions & {keepsSandbox: boolean, lastDownloadAt: number}} actions */
function isBusy({ firstAt, lastInputAt, keepsSandbox, lastDownloadAt }) {
  const isNew = createdAt >= firstAt;
  const isReady =
    document.readyState === "complete" || (!keepsSandbox && document.readyState !== "loading");
  const awaitsPage = keepsSandbox || (lastInputAt !== undefined && !isNew);

  /** @param {Timer} timer */
  const isAwaited = ({ setAt, previousDueAt, cause }) =>
    setAt >= firstAt &&
    (cause === "event" ||
      (previousDueAt < (lastInputAt ?? firstAt) && (cause === "script" || awaitsPage)));

  const awaitsDownload = keepsSandbox && downloadAt > Math.max(firstAt, lastDownloadAt);
  return (
    awaitsDownload || (isNew && !isReady && window === top) || [...pending.values()].some(isAwaited)
  );
}

Reflect.defineProperty(window, Symbol.for("sunaba.isBusy"), { value: isBusy });
