// What differs between two snapshots of one document.

import { diffArrays } from "diff";
import { findParents, indent } from "./parts.js";

/** @typedef {import("./parts.js").Line} Line */

/** The search takes the square of this, and so many changes are no shorter than a snapshot. */
const MAX_EDITS = 400;

/** What has gone needs only to be recognised. */
const MAX_REMOVED_LINES = 3;
const MAX_REMOVED_CHARS = 100;

/**
 * Its first reference, which is never within quotes.
 * @param {Line} line
 */
const keyOf = ({ text }) => /\be\d+\b/.exec(text.replace(/"(?:[^"\\]|\\.)*"/g, '""'))?.[0];

/**
 * Whole words and quotes only.
 * @param {string} text
 */
function shorten(text) {
  let start = "";
  for (const [word] of text.matchAll(/(?:"(?:[^"\\]|\\.)*"|[^ "])+ ?/g)) {
    if (start !== "" && start.length + word.length > MAX_REMOVED_CHARS) {
      return `${start}…`;
    }
    start += word;
  }
  return start;
}

/** @param {Line[]} lines */
function writeRemoved(lines) {
  const more = lines.length - MAX_REMOVED_LINES;
  return [
    ...lines
      .slice(0, MAX_REMOVED_LINES)
      .map(({ depth, text }) => `- ${indent({ depth, text: shorten(text), isInView: false })}`),
    ...(more > 0 ? [`- and ${more} more lines`] : []),
  ];
}

/**
 * A line starts with + if it is new, ~ if its element has changed, and - if it has gone. One that
 * starts with a space is the group that the next is in.
 * @param {Line[]} before
 * @param {Line[]} after
 * @returns {string[] | undefined} unless too much has changed
 */
export function listChanges(before, after) {
  const runs = diffArrays(before.map(indent), after.map(indent), { maxEditLength: MAX_EDITS });
  if (!runs) {
    return undefined;
  }

  /** @type {{removed: Line[], added: number[]}[]} */
  const edits = [];
  let [old, now] = [0, 0];
  for (const { added, removed, count } of runs) {
    if (added || removed) {
      edits.push({
        removed: removed ? before.slice(old, old + count) : [],
        added: added ? Array.from({ length: count }, (_, i) => now + i) : [],
      });
    }
    old += added ? 0 : count;
    now += removed ? 0 : count;
  }
  return writeEdits(edits, after);
}

/** @type {(edits: {removed: Line[], added: number[]}[], after: Line[]) => string[]} */
function writeEdits(edits, after) {
  const parents = findParents(after);
  const oldKeys = new Set(
    edits.flatMap(({ removed }) => removed.flatMap((line) => keyOf(line) ?? [])),
  );
  const newKeys = new Set(
    edits.flatMap(({ added }) => added.flatMap((i) => keyOf(after[i]) ?? [])),
  );
  const shown = new Set([-1]);

  /** @param {number} i */
  function writeAdded(i) {
    const group = shown.has(parents[i]) ? [] : [`  ${indent(after[parents[i]])}`];
    shown.add(parents[i]).add(i);
    return [...group, `${oldKeys.has(keyOf(after[i]) ?? "") ? "~" : "+"} ${indent(after[i])}`];
  }
  return edits.flatMap(({ removed, added }) => [
    ...writeRemoved(removed.filter((line) => !newKeys.has(keyOf(line) ?? ""))),
    ...added.flatMap(writeAdded),
  ]);
}
