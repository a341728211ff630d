// When a script ends, so do its browser's connections. This first lets what it has started finish.

import { isMainFrame, pagesBySession, script } from "./actions.js";
import { hasOpenDialog } from "./incidents.js";
import { Unanswered, sleep, timeLeft, within } from "./patience.js";
import { PATIENCE_MS, endless, requests } from "./traffic.js";
import { isBusy } from "./worlds.js";

/** @typedef {import("./main.js").Host} Host */

const POLL_MS = 2;
const TIMER_POLL_MS = 10;

/** Left of the run's time for the report. Settling must not turn a result into a timeout. */
const RESERVE_MS = 700;
const MAX_NAMES = 5;

/** A request this old is taken for a long poll. It may have begun a moment after the wait did. */
const ENDLESS_MS = PATIENCE_MS - 500;

const awaitsRequest = () =>
  [...requests.values()].some(({ awaitedUntil }) => awaitedUntil > Date.now());

/**
 * The answer also means that Chromium has told of all that the page had begun by then.
 * @returns {Promise<boolean>}
 */
async function isAnyPageBusy() {
  const { keepsSandbox, lastDownloadAt } = script;
  const answers = [...script.actions]
    .filter(([page]) => !page.isClosed() && !hasOpenDialog(page))
    .flatMap(([page, actions]) =>
      /** @type {import("./worlds.js").Frame[]} */ (page.frames())
        .filter((frame) => frame.mainRealm().context || !frame.parentFrame())
        .map((frame) =>
          // It fails between two documents.
          isBusy(frame, { ...actions, keepsSandbox, lastDownloadAt }).catch(
            () => !frame.parentFrame(),
          ),
        ),
    );
  return (await Promise.all(answers)).includes(true);
}

/** @param {number} deadline */
async function waitUntilQuiet(deadline) {
  while (Date.now() < deadline) {
    if (awaitsRequest()) {
      await sleep(POLL_MS);
    } else if ([...requests.values()].some(holdsPage)) {
      return;
    } else if (await within(deadline - Date.now(), isAnyPageBusy())) {
      await sleep(TIMER_POLL_MS);
    } else if (!awaitsRequest()) {
      return;
    }
  }
}

/**
 * A page answers nothing while it waits for its next document.
 * @param {import("./traffic.js").Request} request
 */
const holdsPage = ({ isDocument, isAnswered, session, frameId }) =>
  isDocument && !isAnswered && isMainFrame(session, frameId);

/** @param {Host} host */
export async function settle(host) {
  if (script.actions.size === 0 && !awaitsRequest()) {
    return;
  }
  const patienceMs = Math.min(PATIENCE_MS, (await timeLeft(host)) - RESERVE_MS);
  await waitUntilQuiet(Date.now() + patienceMs).catch((error) => {
    if (!(error instanceof Unanswered)) {
      throw error;
    }
  });
}

/** @param {import("./traffic.js").Request[]} cut */
function describeCut(cut) {
  const names = [
    ...new Set(
      cut.map(({ name, isAnswered }) => (isAnswered ? `the rest of the answer to ${name}` : name)),
    ),
  ];
  const more = names.length > MAX_NAMES ? `, and ${names.length - MAX_NAMES} more` : "";
  return (
    `Cut off as the script ended: ${names.slice(0, MAX_NAMES).join(", ")}${more}. ` +
    "The server may have received it. If it matters, await it, as with page.waitForResponse."
  );
}

/**
 * Names what is still under way, and forgets it.
 * @param {Host} host
 */
export async function cutRest(host) {
  const cut = [...requests.values()].filter(({ name }) => name);
  requests.clear();
  if (cut.length === 0) {
    return;
  }
  host.notice(describeCut(cut));

  // In the next script, Chromium would find the connection closed, and send the request again.
  const stopped = cut.filter(
    ({ isAnswered, isDocument, isWrite, habit = "" }) =>
      !isAnswered && (isDocument || (isWrite && !endless.has(habit))),
  );
  const pages = new Set(stopped.flatMap(({ session }) => pagesBySession.get(session.id()) ?? []));
  cut
    .filter(({ startedAt }) => Date.now() - startedAt >= ENDLESS_MS)
    .forEach(({ habit }) => habit && endless.add(habit));
  const stops = [...pages].map((page) => page._client().send("Page.stopLoading"));
  await within(RESERVE_MS / 2, Promise.all(stops)).catch(() => {});
}
