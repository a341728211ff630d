// console.table()

import { inspect } from "./inspect.js";

const WIDE =
  /[\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\ufe30-\ufe6f\uff01-\uff60\uffe0-\uffe6\u{20000}-\u{3fffd}\p{Emoji_Presentation}]/gu;

/** @param {string} text */
const widthOf = (text) => [...text.replace(WIDE, "  ").replace(/[\p{Mn}\p{Cf}]/gu, "")].length;

/** @param {unknown} value */
function show(value) {
  const isLarge = !Array.isArray(value) && Object.keys(Object(value)).length > 2;
  return inspect(value, { depth: isLarge ? -1 : 0, maxArrayLength: 3, breakLength: Infinity });
}

/** @param {string[][]} rows the first is the heading */
function draw(rows) {
  const widths = rows[0].map((_, i) =>
    rows.reduce((max, row) => Math.max(max, widthOf(row[i])), 0),
  );
  const [heading, ...body] = rows.map(
    (row) =>
      `│ ${row.map((cell, i) => cell + " ".repeat(widths[i] - widthOf(cell))).join(" │ ")} │`,
  );
  const [top, middle, bottom] = ["┌┬┐", "├┼┤", "└┴┘"].map(
    ([left, cross, right]) =>
      left + widths.map((width) => "─".repeat(width + 2)).join(cross) + right,
  );
  return [top, heading, middle, ...body, bottom].join("\n");
}

/** @type {(data: object, columns?: string[]) => string} */
export function formatTable(data, columns) {
  if (data instanceof Map || data instanceof Set) {
    const rows = [...data].map((item, i) =>
      [i, ...(data instanceof Map ? item : [item])].map(show),
    );
    return draw([
      ["(iteration index)", ...(data instanceof Map ? ["Key"] : []), "Values"],
      ...rows,
    ]);
  }

  const items = Object.entries(data);
  const isRecord = (/** @type {unknown} */ item) => Object(item) === item;
  const records = items.map(([, item]) => item).filter(isRecord);
  const keys = columns ?? [...new Set(records.flatMap((record) => Object.keys(record)))];
  const hasValues = !columns && records.length < items.length;
  return draw([
    ["(index)", ...keys, ...(hasValues ? ["Values"] : [])],
    ...items.map(([index, item]) => [
      index,
      ...keys.map((key) => (isRecord(item) && Object.hasOwn(item, key) ? show(item[key]) : "")),
      ...(hasValues ? [isRecord(item) ? "" : show(item)] : []),
    ]),
  ]);
}
