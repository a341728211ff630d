// A CSV's column gets a type only where that loses nothing.

import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { at, callAll, read, sh, succeed } from "./support.js";
import { csv, expectRows } from "./table-support.js";

const toCsv = (fields) => csv(`a,b\n${fields.map((field) => `x,${field}\n`).join("")}`);
const toRows = (cells) => [["a", "b"], ...cells.map((cell) => ["x", cell])];
const convert = (input, name) => ["convert", { input, output: at(name) }];

const TEXTS = [
  ["1.1", "1.10"],
  ["1.10", "2.3", "4"],
  ["2.0", "1.2.3"],
  ["4500-10-1", "2024-10-1"],
  ["1-2-4500", "25-2-2024"],
  ["0.12345678901234567890123", "1.5"],
  ["1.10", "1.1", "-2.5"],
  ["-1.5", "-1.50"],
];

test("versions, part numbers and long fractions stay text, also in a conversion", async () => {
  const inputs = TEXTS.map(toCsv);
  const copies = ["tsv", "xlsx"].flatMap((type) => inputs.map((_, i) => `kept-${i}.${type}`));
  await succeed(...copies.map((name, i) => convert(inputs[i % inputs.length], name)));
  await expectRows(
    ...[...inputs, ...copies.map(at)].map((input, i) => [input, toRows(TEXTS[i % inputs.length])]),
  );
  const [version, part] = await callAll([0, 3].map((i) => ["readTable", { input: inputs[i] }]));
  assert.match(version.message, /B3 stay text, since "1.10" would lose/);
  assert.match(part.message, /B2 stay text, since "4500-10-1" seems to be a code/);
});

test("prices, measurements and dates keep their types", async () => {
  // prettier-ignore
  const cases = [
    [["1.10", "2.25", "3"], [1.1, 2.25, 3]],
    [["1.0", "2.25", "10.00"], [1, 2.25, 10]],
    [["1.10", "-2.5"], [1.1, -2.5]],
    [["1.2340", "1.5"], [1.234, 1.5]],
    [["0.30000000000000004", "1.000000000000000021e-02"], [0.1 + 0.2, 0.01]],
    [["2024-1-5", "9999-12-31", "0000-00-00"], ["2024-01-05", "9999-12-31", "0000-00-00"]],
    [["1850/1/5", "1066-10-14"], ["1850-01-05", "1066-10-14"]],
  ];
  await expectRows(...cases.map(([fields, cells]) => [toCsv(fields), toRows(cells)]));
});

test("other spellings of one number are told of", async () => {
  const columns = [
    ["2", "2.0"],
    ["1000.5", '"1,000.5"'],
    ["2.0", "2.0", "3"],
  ];
  const results = await callAll(columns.map((fields) => ["readTable", { input: toCsv(fields) }]));
  assert.deepEqual(results[0].data.rows, toRows([2, 2]));
  assert.deepEqual(
    results.map(({ message }) => /read as one number/.test(message)),
    [true, true, false],
  );
});

test("a number keeps its last zeros in a conversion", async () => {
  const input = toCsv(["1.10", "2.25", "3.00"]);
  await succeed(convert(input, "zeros.tsv"), convert(input, "zeros.xlsx"));
  assert.equal(read("zeros.tsv", "utf8"), "\ufeffa\tb\r\nx\t1.10\r\nx\t2.25\r\nx\t3.00\r\n");
  assert.match(sh("7zz x -so zeros.xlsx xl/styles.xml"), /formatCode="0.00"/);
  await expectRows([at("zeros.xlsx"), toRows([1.1, 2.25, 3])]);
});

test("different fractions never become one value, and a TSV has each as it was", async () => {
  const digits = fc.stringMatching(/^[12][012]?$/);
  const field = fc.tuple(fc.integer({ min: 0, max: 2 }), digits).map((parts) => parts.join("."));
  const columns = fc.sample(fc.uniqueArray(field, { minLength: 1, maxLength: 4 }), {
    seed: 1,
    numRuns: 60,
  });
  const inputs = columns.map(toCsv);
  const results = await succeed(
    ...inputs.map((input) => ["readTable", { input }]),
    ...inputs.map((input, i) => convert(input, `any/${i}.tsv`)),
  );
  columns.forEach((fields, i) => {
    assert.equal(new Set(results[i].rows.map(([, cell]) => cell)).size, fields.length + 1);
    assert.deepEqual(read(`any/${i}.tsv`, "utf8").match(/[\d.]+/g), fields);
  });
});
