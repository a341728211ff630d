// A page as text: the readings of its frames, put together.

import { divide, writePart } from "./parts.js";
import { Unanswered, sleep, within } from "./patience.js";
import { quoteAddress } from "./quote.js";
import { referrerFor } from "./references.js";
import { readFrame } from "./worlds.js";

/**
 * @typedef {import("./actions.js").Page} Page
 * @typedef {import("./worlds.js").Frame} Frame
 * @typedef {import("./parts.js").Line} Line
 * @typedef {{page: Page, documentId: string, heading: string, lines: Line[]}} Snapshot
 * @typedef {import("./page/reader.js").Reading & {frame: Frame, children: Map<string, Tree | string>}} Tree
 *   `children` is by frame id, and says why where a frame has no reading.
 */

/** One advertisement that is stuck must not cost the whole snapshot. */
const MAX_FRAME_MS = 2000;
const RETRY_MS = 20;
const ATTEMPTS = 10;

/** How each page was last divided. @type {WeakMap<Page, {documentId: string, count: number, parts: number[][]}>} */
const divisions = new WeakMap();

/** @type {(frame: Frame | undefined, ms: number) => Promise<Tree | string>} */
async function readChild(frame, ms) {
  if (frame?.url().startsWith("chrome-error:")) {
    return "failed to load";
  }
  return frame
    ? within(ms, readTree(frame, ms * 0.8)).catch((error) =>
        error instanceof Unanswered ? "does not answer" : "not loaded",
      )
    : "not loaded";
}

/**
 * Only frames that are shown are read.
 * @type {(frame: Frame, childMs: number) => Promise<Tree>}
 */
async function readTree(frame, childMs) {
  const reading = await readFrame(frame);
  const ids = reading.lines.flatMap(({ frameId }) => frameId ?? []);
  const children = await Promise.all(
    ids.map((id) =>
      readChild(
        frame.childFrames().find(({ _id }) => _id === id),
        childMs,
      ),
    ),
  );
  return { ...reading, frame, children: new Map(ids.map((id, i) => [id, children[i]])) };
}

/** @type {(tree: Tree, depth: number, isInView: boolean) => Line[]} */
function flatten({ frame, documentId, lines, children }, depth, isInView) {
  const refer = referrerFor(frame, documentId);
  return lines.flatMap((own) => {
    const line = {
      depth: depth + own.depth,
      text: refer(own.text),
      isInView: isInView && own.isInView,
    };
    const child = own.frameId === undefined ? undefined : children.get(own.frameId);
    if (typeof child === "object") {
      return [line, ...flatten(child, line.depth + 1, line.isInView)];
    }
    return child ? { ...line, text: `${line.text} (${child})` } : line;
  });
}

/** @type {(page: Page, title?: string) => string} `title` is in quotes */
export const headingOf = (page, title) =>
  `Page: ${quoteAddress(page.url())}${title && title !== '""' ? `, titled ${title}` : ""}`;

/**
 * A reading fails between two documents.
 * @type {(page: Page, childMs: number) => Promise<Tree>}
 */
async function readPage(page, childMs) {
  for (let attempt = 1; ; attempt++) {
    try {
      return await readTree(page.mainFrame(), childMs);
    } catch (error) {
      if (attempt === ATTEMPTS || page.isClosed()) {
        throw error;
      }
      await sleep(RETRY_MS * attempt);
    }
  }
}

/** @type {(page: Page, ms: number) => Promise<Snapshot>} */
export async function takeSnapshot(page, ms) {
  const tree = await within(ms, readPage(page, Math.min(MAX_FRAME_MS, ms / 2)));
  const { documentId, title } = tree;
  return { page, documentId, heading: headingOf(page, title), lines: flatten(tree, 0, true) };
}

/**
 * Later parts keep to the first one's division if they can, so that scrolling makes them miss nothing.
 * @type {(snapshot: Snapshot, number: number) => number[][]}
 */
function partsOf({ page, documentId, lines }, number) {
  const last = divisions.get(page);
  if (number > 1 && last?.documentId === documentId && last.count === lines.length) {
    return last.parts;
  }
  const parts = divide(lines);
  divisions.set(page, { documentId, count: lines.length, parts });
  return parts;
}

/**
 * @param {Snapshot} snapshot
 * @param {number | "all"} number
 * @returns {string[]} the lines below the heading
 */
export function writeSnapshot(snapshot, number = 1) {
  const { lines } = snapshot;
  if (number === "all") {
    return writePart(lines, [...lines.keys()]);
  }
  const parts = partsOf(snapshot, number);
  if (number > parts.length) {
    throw new RangeError(`The snapshot has no part ${number}. Its last is ${parts.length}.`);
  }
  const next = number < parts.length ? ` Next: browser.snapshot({ part: ${number + 1} })` : "";
  const footer = parts.length > 1 ? [`[Part ${number} of ${parts.length}.${next}]`] : [];
  return [...writePart(lines, parts[number - 1]), ...footer];
}
