// Looks into workbooks, with unzip and with openpyxl.

import assert from "node:assert/strict";
import path from "node:path";
import { at, callAll, place, sh } from "./support.js";

let count = 0;

/** Each case is [input, options]. Gives each result, with its `output`. */
export async function edit(...cases) {
  const outputs = cases.map(([input]) => at(`edited-${++count}${path.extname(input)}`));
  const results = await callAll(
    cases.map(([input, options], i) => ["editWorkbook", { input, output: outputs[i], ...options }]),
  );
  return results.map((result, i) => {
    assert.equal(result.isError, false, `${cases[i][0]}: ${result.message}`);
    return { ...result, output: outputs[i] };
  });
}

export const local = (file) => path.relative(at(""), file);
export const partOf = (file, part) => sh(`unzip -p '${local(file)}' '${part}'`);

/** Runs a Python program in /Documents, and gives the JSON that it prints. */
export function python(program, ...files) {
  const script = local(place(`script-${++count}.py`, `import json, sys, openpyxl\n${program}`));
  const names = files.map((file) => `'${local(file)}'`).join(" ");
  return JSON.parse(sh(`/usr/bin/python3 -W ignore ${script} ${names}`) || "null");
}

/** The parts that are not the same in both, in order. */
export function changedParts(before, after) {
  const list = (file) =>
    [...sh(`unzip -v '${local(file)}'`).matchAll(/ ([0-9a-f]{8}) {2}(.*[^/\n])$/gm)].map(
      ([, sum, name]) => `${sum} ${name}`,
    );
  const [a, b] = [list(before), list(after)];
  const differing = [...a, ...b].filter((line) => !a.includes(line) || !b.includes(line));
  return [...new Set(differing.map((line) => line.slice(9)))].sort();
}

/** For each file, what openpyxl finds in each cell: {Sheet: {B2: [formula or value, saved, format]}}. */
export const cellsOf = (...files) =>
  python(
    `def read(name):
    book, saved = openpyxl.load_workbook(name), openpyxl.load_workbook(name, data_only=True)
    return {s.title: {c.coordinate: [c.value, saved[s.title][c.coordinate].value, c.number_format]
                      for row in s.iter_rows() for c in row if c.value is not None}
            for s in book.worksheets}
def attempt(name):
    try: return read(name)
    except Exception: return None
print(json.dumps([attempt(name) for name in sys.argv[1:]], default=str))`,
    ...files,
  );

/** A sheet's rows with addresses. A cell is a value, null, XML with r="?", or "=formula|saved". */
export function sheet(rows) {
  const spell = (value) => {
    if (typeof value === "number") {
      return `<c r="?"><v>${value}</v></c>`;
    }
    const [, formula, saved] = /^=([^|]*)\|?(.*)/.exec(value) ?? [];
    if (formula !== undefined) {
      return `<c r="?"><f>${formula}</f><v>${saved || 1}</v></c>`;
    }
    return value.startsWith("<") ? value : `<c r="?" t="inlineStr"><is><t>${value}</t></is></c>`;
  };
  const toRow = (row, i) =>
    row.map((value, j) =>
      value === null ? "" : spell(value).replace('r="?"', `r="${"ABCDEFGHIJ"[j]}${i + 1}"`),
    );
  return rows.map((row, i) => `<row r="${i + 1}">${toRow(row, i).join("")}</row>`).join("");
}

/** The formulas in the first sheet of a workbook from xlsx(), and the cells that have a value. */
export function formulasOf(file, part = "xl/s0.xml") {
  const cells = [...partOf(file, part).matchAll(/<c r="(\w+)"[^>/]*>(.*?)<\/c>/g)];
  const found = cells.filter(([, , content]) => content.includes("<f"));
  return {
    texts: Object.fromEntries(found.map(([, r, xml]) => [r, /<f[^>]*>([^<]*)/.exec(xml)[1]])),
    saved: found.filter(([, , xml]) => xml.includes("<v>")).map(([, r]) => r),
  };
}
