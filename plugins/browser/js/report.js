// The words that end a reply: where the browser is, and what the script has changed there.

import { listChanges } from "./changes.js";
import { hasOpenDialog } from "./incidents.js";
import { PART_CHARS } from "./parts.js";
import { Unanswered } from "./patience.js";
import { headingOf, takeSnapshot, writeSnapshot } from "./snapshot.js";

/**
 * @typedef {import("./actions.js").Page} Page
 * @typedef {import("./snapshot.js").Snapshot} Snapshot
 */

/** What the assistant has last been shown of each page. @type {WeakMap<Page, Snapshot>} */
const shown = new WeakMap();

/** @param {Snapshot} snapshot */
export const noteShown = (snapshot) => shown.set(snapshot.page, snapshot);

/** @param {string[]} lines */
const sizeOf = (lines) => lines.reduce((sum, { length }) => sum + length + 1, 0);

/** @param {Snapshot} snapshot */
function describeChanges(snapshot) {
  const before = shown.get(snapshot.page);
  const changes =
    before?.documentId === snapshot.documentId
      ? listChanges(before.lines, snapshot.lines)
      : undefined;
  if (changes?.length === 0) {
    return ["No change."];
  }
  const wholeChars = Math.min(PART_CHARS, sizeOf(snapshot.lines.map(({ text }) => text)));
  const isNew =
    !changes ||
    before?.lines.length === 0 ||
    sizeOf(changes) > Math.max(wholeChars, PART_CHARS / 10);
  return isNew ? writeSnapshot(snapshot) : ["Changes:", ...changes];
}

/**
 * After an error nothing is lost by stopping a page's script that is stuck, and the page can be read again.
 * @type {(page: Page, ms: number) => Promise<{snapshot: Snapshot, notes: string[]}>}
 */
async function takeByForce(page, ms) {
  try {
    return { snapshot: await takeSnapshot(page, ms / 2), notes: [] };
  } catch (error) {
    if (!(error instanceof Unanswered)) {
      throw error;
    }
    page
      ._client()
      .send("Runtime.terminateExecution")
      .catch(() => {});
    const notes = ["The page did not answer, so its running script was stopped."];
    return { snapshot: await takeSnapshot(page, ms / 2), notes };
  }
}

/**
 * @param {Page} page
 * @param {object} options
 * @param {"step" | "error" | "timeout"} options.occasion At a timeout the script is still running.
 * @param {string[]} options.incidents
 * @param {number} options.ms how long it may take
 */
export async function writeReport(page, { occasion, incidents, ms }) {
  if (page.isClosed() || hasOpenDialog(page)) {
    return [page.isClosed() ? "The page is closed." : headingOf(page), ...incidents].join("\n");
  }
  try {
    const { snapshot, notes } =
      occasion === "error"
        ? await takeByForce(page, ms)
        : { snapshot: await takeSnapshot(page, ms), notes: [] };
    const body = occasion === "step" ? describeChanges(snapshot) : writeSnapshot(snapshot);
    if (occasion !== "timeout") {
      noteShown(snapshot);
    }
    const isBlank = page.url() === "about:blank" && snapshot.lines.length + incidents.length === 0;
    return isBlank ? null : [snapshot.heading, ...incidents, ...notes, ...body].join("\n");
  } catch (error) {
    const why = error instanceof Unanswered ? error.message : "The page cannot be read.";
    return [headingOf(page), ...incidents, why].join("\n");
  }
}
