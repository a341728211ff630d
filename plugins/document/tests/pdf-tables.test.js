// Tables in PDFs and scans: where they are, and what is in each cell.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { pagesOf, stream, text } from "./pdf-fixtures.js";
import { at, callAll, place, sh, succeed } from "./support.js";

/** A line of text for each of `lines`, whose cells start at `xs`. */
const lay = (xs, top, lines, pitch = 14) =>
  lines
    .flatMap((line, y) =>
      line.map((cell, x) => (cell ? text(xs[x], top - pitch * y, cell, 10) : "")),
    )
    .join("");
const rule = (x1, y1, x2, y2) => `${x1} ${y1} m ${x2} ${y2} l S\n`;

/** The rows of each table, for each page. */
async function tablesOf(name, pages, options) {
  const input = place(name, pagesOf(pages, options));
  const [{ tables }] = await succeed(["extractTables", { input, ocr: false }]);
  return pages.map((_, i) => tables.filter(({ page }) => page === i + 1).map(({ rows }) => rows));
}

const STATEMENT = [
  ["Date", "Item", "Paid out", "Paid in", "Balance"],
  ["3 May", "Rent", "800", null, "1200"],
  ["4 May", "Refund", null, "800", "2000"],
  ["5 May", "Tea", "15", null, "1985"],
];
const COLUMNS = [50, 120, 300, 380, 460];

test("an empty cell keeps its place, in plain text too", async () => {
  const pages = [lay(COLUMNS, 700, STATEMENT)];
  assert.deepEqual(await tablesOf("bank.pdf", pages), [[STATEMENT]]);
  const [data] = await succeed(["extractText", { input: at("bank.pdf") }]);
  assert.equal(data.text, STATEMENT.map((row) => row.join("\t")).join("\n"));
});

test("a grid gives wrapped and spanning cells, in a form and on a turned page too", async () => {
  const grid = [
    ...[720, 680, 646, 626].map((y) => rule(50, y, 350, y)),
    rule(150, 700, 350, 700),
    ...[50, 150, 350].map((x) => rule(x, 720, x, 626)),
    rule(250, 700, 250, 626),
  ].join("");
  const words =
    text(55, 696, "Region", 10) +
    text(225, 706, "Units sold", 10) +
    lay([55, 155, 255], 686, [[null, "2025", "2026"]]) +
    lay([55, 155, 255], 666, [["North and", "10", "12"], ["Far East"]]) +
    lay([55, 155, 255], 632, [["South", null, "7"]]);
  const rows = [
    ["Region", "Units sold", null],
    [null, "2025", "2026"],
    ["North and Far East", "10", "12"],
    ["South", null, "7"],
  ];
  const pages = [grid + words, { content: grid + words, keys: "/Rotate 90" }, `/Grid Do ${words}`];
  const objects = {
    grid: stream(
      `1 0 0 1 -9 0 cm ${grid}`,
      "/Subtype /Form /BBox [0 0 595 842] /Matrix [1 0 0 1 9 0]",
    ),
  };
  assert.deepEqual(
    await tablesOf("grid.pdf", pages, { resources: "/XObject << /Grid @grid >>", objects }),
    [[rows], [rows], [rows]],
  );
});

test("without rules, wrapped cells are joined and neighbouring tables stay apart", async () => {
  const content =
    lay([50, 260, 330], 700, [
      ["Description", "Hours", "Amount"],
      ["Design of the web site, with two rounds", "40", "4,200.00"],
      ["of revisions"],
      ["Extras"],
      ["Hosting", "12", "420.00"],
    ]) +
    text(50, 622, "Payments", 10) +
    lay(COLUMNS, 604, STATEMENT);
  const invoice = [
    ["Description", "Hours", "Amount"],
    ["Design of the web site, with two rounds of revisions", "40", "4,200.00"],
    ["Extras", null, null],
    ["Hosting", "12", "420.00"],
  ];
  assert.deepEqual(await tablesOf("open.pdf", [content]), [[invoice, STATEMENT]]);
});

test("prose, lists, contents and charts are no tables", async () => {
  const five = (make) => Array.from({ length: 5 }, (_, i) => make(i));
  const chart =
    lay([50, 150, 250], 700, [
      ...five((i) => [`${100 - 20 * i}`, i % 2 ? "Sales" : null]),
      ["0", "May", "June"],
    ]) +
    five((i) => rule(70, 703 - 14 * i, 300, 703 - 14 * i)).join("") +
    [70, 200, 300].map((x) => rule(x, 703, x, 647)).join("");
  const pages = [
    lay(
      [50, 310],
      700,
      five((i) => [
        `The left column has its line ${i} here`,
        `And the right one has line ${i} here`,
      ]),
    ),
    lay(
      [50, 75],
      700,
      five((i) => [`${i + 1}.`, "An item of a list"]),
    ),
    lay(
      [50, 400],
      700,
      five((i) => [`Chapter ${".".repeat(100)}`, `${3 * i + 1}`]),
    ),
    `40 620 300 100 re S ${lay(
      [50],
      700,
      five(() => ["A paragraph in a frame"]),
    )}`,
    chart,
    `40 400 520 320 re S ${rule(300, 720, 300, 400)} ${lay([50, 310], 700, Array(20).fill(["Mr Brown wrote the left column of it", "Ms Green wrote the right column"]))}`,
  ];
  assert.deepEqual(
    await tablesOf("none.pdf", pages),
    pages.map(() => []),
  );
});

test("a form that draws itself, and a page of countless rules, are read", async () => {
  const noise = Array.from(
    { length: 20_000 },
    (_, i) => `${(i * 79) % 590} ${(i * 47) % 601} 9 9 re S\n`,
  );
  const objects = { loop: stream("/Loop Do ".repeat(3), "/Subtype /Form /BBox [0 0 9 9]") };
  const table = lay(COLUMNS, 700, STATEMENT);
  const options = { resources: "/XObject << /Loop @loop >>", objects };
  assert.deepEqual(
    await tablesOf("busy.pdf", [`/Loop Do ${table}`, noise.join("") + table], options),
    [[STATEMENT], [STATEMENT]],
  );
});

test("a tilted scan of a ruled Japanese invoice is read, and a smudged word is marked", async () => {
  const rows = [
    ["品目", "数量", "金額"],
    ["ウェブサイト制作費", "2", "¥180,000"],
    ["サーバー保守費用", "12", "¥36,000"],
    ["合計", null, "¥248,600"],
  ];
  const cells = (row, y) =>
    row
      .map((cell, x) => (cell ? `-annotate +${[70, 520, 720][x]}+${95 + 70 * y} '${cell}'` : ""))
      .join(" ");
  const rules = [
    ...[50, 120, 190, 260, 330].map((y) => `line 50,${y} 950,${y}`),
    ...[50, 500, 700, 950].map((x) => `line ${x},50 ${x},330`),
  ];
  sh(`font="$(fc-match -f '%{file}' :lang=ja)"
    convert -size 1000x380 xc:white -font "$font" -pointsize 30 \
      -fill '#234' -draw 'rectangle 50,50 950,120' -fill white ${cells(rows[0], 0)} \
      -fill black ${rows
        .slice(1)
        .map((row, y) => cells(row, y + 1))
        .join(" ")} \
      -stroke black -strokewidth 2 -draw '${rules.join(" ")}' -rotate 0.7 +repage invoice.png
    convert -size 900x220 xc:white -font "$font" -pointsize 40 \
      -annotate +30+70 'Please send the payment to' -annotate +30+150 Hqzwk -annotate +37+154 mBvxg smudged.png`);

  const [invoice, smudged] = await callAll([
    ["extractTables", { input: at("invoice.png") }],
    ["extractText", { input: at("smudged.png"), language: "eng" }],
  ]);
  const unmarked = JSON.parse(JSON.stringify(invoice.data.tables).replaceAll("[?]", ""));
  assert.deepEqual(unmarked, [{ page: 1, rows }]);
  assert.match(smudged.data.text, /^Please send the payment to\s\S+\[\?\]/);
  assert.match(smudged.message, /\[\?\] follows each word that OCR is unsure of/);
});

/** Each filled cell with its nearest filled neighbour, to the right and below. */
function relations(cells) {
  const plain = (cell) =>
    (cell ?? "")
      .normalize("NFKC")
      .toLowerCase()
      .replace(/[^\p{L}\p{N}]/gu, "");
  const filled = cells.filter((cell) => plain(cell[4]));
  return [0, 1].flatMap((axis) => {
    const pairs = new Map();
    for (let index = 0; index <= Math.max(...filled.map((cell) => cell[axis + 2])); index++) {
      const line = filled
        .filter((cell) => cell[axis] <= index && index <= cell[axis + 2])
        .sort((a, b) => a[1 - axis] - b[1 - axis]);
      for (const [i, cell] of line.slice(1).entries()) {
        pairs.set(`${line[i]} ${cell}`, `${axis} ${plain(line[i][4])} ${plain(cell[4])}`);
      }
    }
    return [...pairs.values()];
  });
}

const folder = path.join(process.env.SUNABA_TEST_DATA ?? "", "data/tables");
const skip = !fs.existsSync(folder) && "SUNABA_TEST_DATA has no data/tables";

test("the documents of the ICDAR 2013 table competition give an F1 of 0.95", { skip }, async () => {
  const names = fs.readdirSync(folder).filter((name) => name.endsWith(".pdf"));
  const load = (name) => fs.readFileSync(path.join(folder, name));
  const results = await succeed(
    ...names.map((name) => ["extractTables", { input: place(name, load(name)), ocr: false }]),
  );

  let [precision, recall] = [0, 0];
  for (const [i, name] of names.entries()) {
    const truth = JSON.parse(load(name.replace(/pdf$/, "json"))).flatMap(({ cells }) =>
      relations(cells),
    );
    const found = results[i].tables.flatMap(({ rows }) =>
      relations(rows.flatMap((row, y) => row.map((cell, x) => [y, x, y, x, cell]))),
    );
    const left = [...truth];
    const right = found.filter((pair) => left.includes(pair) && left.splice(left.indexOf(pair), 1));
    precision += right.length / Math.max(found.length, 1) / names.length;
    recall += right.length / truth.length / names.length;
  }
  const f1 = (2 * precision * recall) / (precision + recall);
  assert.ok(f1 >= 0.95, `F1 is ${f1}`);
});

test("an address comes before the block beside it, but a label keeps its address", async () => {
  const left = ["Jane Miller", "Acme Ltd", "12 High Street", "Leeds LS1 4AB"];
  const right = ["Stadtwerke", "Kundendienst", "Parkweg 24", "50823 Bonn"];
  const beside = (...columns) => columns[0].map((_, i) => columns.map((column) => column[i]));
  const labelled = beside(["Name", "Firm", "Street", "Town"], left);
  const places = beside(["Town", "50823 Bonn", "80331 Munich", "10115 Berlin"], left);
  const pages = [beside(left, right), labelled, places].map((rows) => lay([50, 350], 700, rows));
  assert.deepEqual(await tablesOf("letter.pdf", pages), [[], [labelled], [places]]);
  const [data] = await succeed(["extractText", { input: at("letter.pdf"), pages: [1] }]);
  assert.equal(data.text, `${left.join("\n")}\n\n${right.join("\n")}`);
});

test("in padded rows without rules, a line goes with the row that it is nearer to", async () => {
  const xs = [50, 160, 300];
  const lines = (list) => list.map(([y, ...cells]) => lay(xs, y, [cells])).join("");
  const content = lines([
    [700, "Item", "Description", "Price"],
    [686, "Bolt", "Steel", "0.20"],
    [672, null, "For doors"],
    [662, "Hinge", "Left hand", "8.50"],
    [652, null, "Brass"],
    [638, "Nut", "Zinc", "0.10"],
    [624, "Washer of", "Nylon", "0.05"],
    [614, "Type B"],
  ]);
  const rows = [
    ["Item", "Description", "Price"],
    ["Bolt", "Steel", "0.20"],
    ["Hinge", "For doors Left hand Brass", "8.50"],
    ["Nut", "Zinc", "0.10"],
    ["Washer of Type B", "Nylon", "0.05"],
  ];
  assert.deepEqual(await tablesOf("padded.pdf", [content]), [[rows]]);
});

test("the first column's heading may stand between two lines of headings", async () => {
  const body = [
    [null, "Units", "Sales"],
    ["North", "120", "1,200"],
    ["South", "80", "790"],
    ["East", "130", "1,350"],
    ["West", "95", "940"],
  ];
  const content =
    text(160, 720, "First half of 2025", 10) +
    text(50, 710, "Region", 10) +
    lay([50, 150, 220], 700, body);
  const rows = [["Region", "First half of 2025", null], ...body];
  assert.deepEqual(await tablesOf("stub.pdf", [content]), [[rows]]);
});

test("a balance that falls by equal steps is not a chart's axis", async () => {
  const rows = [
    ["Date", "Item", "Paid in", "Fee", "Balance"],
    ...[1, 2, 3, 4, 5].map((i) => [`${i} May`, "Instalment", null, null, `${900 - 100 * i}`]),
  ];
  assert.deepEqual(await tablesOf("loan.pdf", [lay(COLUMNS, 700, rows)]), [[rows]]);
});
