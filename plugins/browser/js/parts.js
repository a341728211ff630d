// Divides a large snapshot into parts, of which the first is what is in view.

/** @typedef {{depth: number, text: string, isInView: boolean}} Line */

/** With an error's own text, this fits in the smallest reply that a client takes whole. */
export const PART_CHARS = 6000;

/** Deeper than this, indentation tells nothing more. */
const MAX_INDENT = 20;

/** @param {Line} line */
export const indent = ({ depth, text }) => " ".repeat(Math.min(depth, MAX_INDENT)) + text;

/**
 * @param {Line[]} lines
 * @returns {number[]} for each, the index of the line that it is indented under, or -1
 */
export function findParents(lines) {
  /** @type {number[]} */
  const path = [];
  return lines.map(({ depth }, i) => {
    path.length = depth;
    path.push(i);
    return path[depth - 1] ?? -1;
  });
}

/**
 * What is in view, then what is below that, then what is above.
 * @param {Line[]} lines
 */
function order(lines) {
  const indexes = [...lines.keys()];
  const inView = indexes.filter((i) => lines[i].isInView);

  // The first and the last in view may be fixed bars, which are far away in the document.
  const middle = inView[inView.length >> 1] ?? 0;
  const rest = [...indexes.slice(middle), ...indexes.slice(0, middle)];
  return [...inView, ...rest.filter((i) => !lines[i].isInView)];
}

/**
 * @param {Line[]} lines
 * @returns {number[][]} the indexes of each part's lines. There is always one part.
 */
export function divide(lines, maxChars = PART_CHARS) {
  /** @type {number[][]} */
  const parts = [[]];
  let chars = 0;
  for (const i of order(lines)) {
    const { length } = indent(lines[i]);
    if (chars > 0 && chars + length > maxChars) {
      parts.push([]);
      chars = 0;
    }
    parts[parts.length - 1].push(i);
    chars += length + 1;
  }
  return parts;
}

/**
 * In the page's order, under the lines that they belong to, and with a mark at each gap.
 * @type {(lines: Line[], part: number[]) => string[]}
 */
export function writePart(lines, part) {
  const parents = findParents(lines);
  const shown = new Set();
  for (let i of part) {
    for (; i >= 0 && !shown.has(i); i = parents[i]) {
      shown.add(i);
    }
  }
  return [...shown]
    .sort((a, b) => a - b)
    .flatMap((i) => (i > 0 && !shown.has(i - 1) ? ["…", indent(lines[i])] : [indent(lines[i])]));
}
