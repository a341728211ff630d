// What becomes of the things that are under way when main() has ended. File work is finished, as on
// Node. The rest is dropped, and named in the reply.

import { native } from "../runtime/native.js";
import { pending, underWay } from "../runtime/pending.js";
import { emit } from "../runtime/step.js";
import { startOwnTimer } from "../runtime/timers.js";

/** @typedef {import("../runtime/pending.js").Activity} Activity */

/** How long to wait for what may never come, or may have nothing to do with a file. */
const PATIENCE_MS = 3000;
const MAX_NAMES = 5;

/** @typedef {{failedAtMs?: number, idleSinceMs?: number, sendingSinceMs?: number}} Clock kept from turn to turn of one run */

/** @type {ReturnType<typeof startOwnTimer> | undefined} */
let alarm;

/** @returns {Generator<Activity>} */
function* activities() {
  for (const set of [underWay, pending]) {
    for (const { activity } of set) {
      if (activity) {
        yield activity;
      }
    }
  }
}

/** @param {(activity: Activity) => unknown} matches */
function isAny(matches) {
  for (const activity of activities()) {
    if (matches(activity)) {
      return true;
    }
  }
  return false;
}

/** @param {Activity["kind"]} wanted */
const has = (wanted) => isAny(({ kind }) => kind === wanted);

/**
 * The engine cannot tell what a request or a timer will lead to. So they are waited for only
 * while a file is open for writing.
 * @param {Clock} clock
 * @param {number} nowMs
 * @param {boolean} hasFailed
 * @returns {number} until when to wait
 */
function findDeadline(clock, nowMs, hasFailed) {
  const isWorking = has("work");
  if (hasFailed) {
    // The error must not end up as a timeout.
    return isWorking ? (clock.failedAtMs ??= nowMs) + PATIENCE_MS : 0;
  }
  if (!isWorking && !has("file")) {
    const isSending = isAny((each) => each.kind === "request" && each.isSending);
    return isSending ? (clock.sendingSinceMs ??= nowMs) + PATIENCE_MS : 0;
  }

  const isFed = () => isAny((each) => each.kind === "file" && each.isFed?.());
  if (isWorking || has("transfer") || (has("request") && isFed())) {
    clock.idleSinceMs = undefined;
    return Infinity;
  }
  const deadline = (clock.idleSinceMs ??= nowMs) + PATIENCE_MS;
  return has("request") || isAny((each) => each.kind === "timer" && each.dueMs < deadline)
    ? deadline
    : 0;
}

/**
 * Asked after each turn, until it says no.
 * @param {Clock} clock
 * @param {boolean} hasFailed
 */
export function shouldWait(clock, hasFailed) {
  alarm?.close();
  const nowMs = native.now();
  const waitMs = pending.size > 0 ? findDeadline(clock, nowMs, hasFailed) - nowMs : 0;
  if (waitMs > 0 && waitMs < Infinity) {
    // Any turn ends in this question.
    alarm = startOwnTimer(() => {}, waitMs);
  }
  return waitMs > 0;
}

/**
 * @param {Activity[]} dropped
 * @param {(list: string) => string} word
 */
function tell(dropped, word) {
  const names = [...new Set(dropped.flatMap(({ name }) => name ?? []))];
  const more = names.length > MAX_NAMES ? `, and ${names.length - MAX_NAMES} more` : "";
  if (names.length > 0) {
    emit("notice", word(names.slice(0, MAX_NAMES).join(", ") + more));
  }
}

/**
 * Names what the run leaves, and forgets it, so that the sandbox's next script does not answer for it.
 * @param {boolean} namesTimers
 */
export function drop(namesTimers) {
  const left = [...activities()].filter(({ kind }) => namesTimers || kind !== "timer");
  tell(
    left.filter(({ kind }) => kind === "file"),
    (list) =>
      `The run ended while it was still writing, so this may be incomplete: ${list}. ` +
      "End each write stream, and await it.",
  );
  tell(
    left.filter(({ kind }) => kind !== "file"),
    (list) =>
      `The run ended before this had finished, so what was to follow it did not happen: ${list}. ` +
      "Await what matters.",
  );

  alarm?.close();
  underWay.clear();
}
