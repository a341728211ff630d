// writeTable's sheets, formulas and charts, and what it refuses to replace.

import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import {
  at,
  callAll,
  client,
  documentTool,
  home,
  place,
  read,
  real,
  refuse,
  sh,
  succeed,
} from "./support.js";
import { csv, extract, relate, STRUCK, styled, toRows, xlsx } from "./table-support.js";
import { partOf } from "./workbook-support.js";

const write = (name, options) => ["writeTable", { output: at(name), ...options }];
const part = (name, path) => sh(`7zz x -so ${name} xl/${path}.xml`);
const references = (name, number) =>
  [...part(name, `charts/chart${number}`).matchAll(/<c:f>(.*?)</g)].map(([, text]) => text);

const ROWS = [
  ["Month", "Units", "Price", "Sales"],
  [{ date: "2024-01-31" }, 3, 1000.5, { formula: "B2*C2" }],
  ["2024-02-29", 4, 2, { formula: "=B3*C3" }],
  ["Total", { formula: "SUM(B2:B3)" }, null, { formula: "sum(D2:D3)" }],
];
const WIDE = '<cols><col min="1" max="1" width="44.5" customWidth="1"/></cols>';
const REPORT = {
  sheets: [
    {
      name: "Q1 sales",
      rows: ROWS,
      formats: { Month: "mmm yyyy", D: '#,##0.00" €"' },
      widths: { Price: 30 },
      charts: [{ type: "column", values: ["Units", "Sales"], title: "=Sales <&>" }],
    },
    {
      name: "Summary",
      freezeHeader: false,
      rows: [
        { Figure: "=1+1", Value: { formula: "SUM('Q1 sales'!B2:B3*'Q1 sales'!C2:C3)" } },
        { Figure: "Share", Value: { value: 0.25, format: "0%" } },
      ],
      charts: [{ type: "pie", values: "'Q1 sales'!D2:D3", cell: "A6" }],
    },
  ],
};

test("sheets have their formats, formulas and charts", async () => {
  const [{ message }] = await callAll([write("report.xlsx", REPORT)]);
  assert.match(message, /leave out the totals/);
  const input = at("report.xlsx");
  const [sales, summary] = await succeed(
    ["readCells", { input }],
    ["readCells", { input, sheet: 2 }],
  );
  assert.deepEqual(sales.cells.A2, { value: "2024-01-31", text: "Jan 2024" });
  assert.deepEqual(sales.cells.D4, { value: 3009.5, text: "3,009.50 €", formula: "SUM(D2:D3)" });
  assert.deepEqual(summary.cells.A2, { value: "=1+1", text: "=1+1" });
  assert.deepEqual(
    [summary.cells.B2.value, summary.cells.B2.array, summary.cells.B3.text],
    [3009.5, "B2", "25%"],
  );

  const [first, second] = [1, 2].map((number) => part("report.xlsx", `worksheets/sheet${number}`));
  assert.match(first, /state="frozen".*<col min="3" max="3" width="30\./);
  assert.doesNotMatch(second, /frozen/);
  assert.doesNotMatch(first + second, /<\/f><v>[^<]/);
  assert.doesNotMatch(part("report.xlsx", "charts/chart1"), /Cache/);
  assert.match(part("report.xlsx", "charts/chart1"), /<c:catAx>.*formatCode="mmm yyyy".*<c:valAx>/);
  const inSales = (...ranges) => ranges.map((range) => `'Q1 sales'!${range}`);
  assert.deepEqual(
    references("report.xlsx", 1),
    inSales("$B$1", "$A$2:$A$3", "$B$2:$B$3", "$D$1", "$A$2:$A$3", "$D$2:$D$3"),
  );
  assert.deepEqual(references("report.xlsx", 2), inSales("$D$1", "$A$2:$A$3", "$D$2:$D$3"));
});

test("a chart keeps a copy of its figures, unless they are unknown or too many", async () => {
  const chart = (name, type, rows, options) =>
    write(name, { rows, charts: [{ type, ...options }] });
  const rows = [
    ["Day", "In <&>\u0001", "Out"],
    ["2024-01-31", 1.5, "n/a"],
    ["Rest", null, 4],
  ];
  const many = Array.from({ length: 10_001 }, (_, i) => [i]);
  const calls = [
    chart("c1.xlsx", "column", rows),
    chart(
      "c2.xlsx",
      "pie",
      [
        ["", "a", "b"],
        ["n", 1, 2],
      ],
      { categories: "B1:C1", values: "B2:C2" },
    ),
    chart("c3.xlsx", "scatter", [
      ["x", "y"],
      [1, 2],
    ]),
    chart("c4.xlsx", "scatter", [
      ["x", "y"],
      ["2024-01-31", 2],
    ]),
    chart("c5.xlsx", "line", many),
  ];
  await succeed(...calls);
  const outputs = calls.map(([, { output }]) => output);
  assert.deepEqual(
    outputs.map((output) => partOf(output, "xl/charts/chart1.xml").includes("<c:pt ")),
    [true, true, true, false, false],
  );

  // One that has no copy is read from its cells.
  const texts = await extract(...outputs.slice(0, 4));
  assert.deepEqual(
    texts.map(({ text }) => text.split("[Chart]")[1]),
    [
      "\n\tIn <&>\tOut\n2024-01-31\t1.5\t\nRest\t\t4",
      "\n\tn\na\t1\nb\t2",
      "\n\ty\n1\t2",
      "\n\ty\n2024-01-31\t2",
    ],
  );
});

test("a format applies to text if it says how, and to a column's empty cells", async () => {
  const rows = [
    ["Name", "Sum"],
    ["Ito", "none"],
    [{ value: "007", format: '"No. "@' }, 2],
  ];
  await succeed(write("text.xlsx", { rows, formats: { A: '@" 様"', Sum: '0.0 "m"' } }));
  const [{ cells }] = await succeed(["readCells", { input: at("text.xlsx") }]);
  assert.deepEqual(
    Object.values(cells).map(({ text }) => text),
    ["Name", "Sum", "Ito 様", "none", "No. 007", "2.0 m"],
  );
  assert.match(part("text.xlsx", "worksheets/sheet1"), /<col min="2"[^>]* style=/);
});

test("only a formula that works on each cell of a range is an array formula", async () => {
  const plain = ["SUM(A1:A2)*2", "VLOOKUP(1, A1:A2, 1)", 'IF(A1>0,"A1:A2*2",MAX(A:A))'];
  const arrays = ["SUM(LEN(A1:A2))", "MAX(IF(A1:A2>1,1))", "UNIQUE(A1:A2)", "{1,2}"];
  const rows = [...plain, ...arrays].map((formula) => [1, { formula }]);
  await succeed(write("arrays.xlsx", { rows }));
  const found = part("arrays.xlsx", "worksheets/sheet1").matchAll(/t="array" ref="(.*?)"/g);
  assert.deepEqual(
    [...found].map(([, cell]) => cell),
    ["B4", "B5", "B6", "B7"],
  );
});

test("a mistake is named, and nothing is written", async () => {
  const sheet = (options, pattern) => [
    ...write("no.xlsx", { sheets: [{ rows: ROWS, ...options }] }),
    pattern,
  ];
  const cell = (value, pattern) => sheet({ rows: [[value]] }, pattern);
  const chart = (options, pattern) => sheet({ charts: [{ type: "line", ...options }] }, pattern);
  await refuse(
    [...write("no.xlsx", {}), /either rows/],
    [...write("no.xlsx", { ...REPORT, charts: [] }), /Move them there/],
    [...write("no.xlsx", { sheets: [{ name: "É" }, { name: "é" }] }), /Two sheets are called/],
    [...write("no.csv", REPORT), /cannot have sheets/],
    [...write("no.csv", { rows: ROWS }), /cannot have formulas/],
    [...write("no.csv", { rows: [[1]], charts: [{ type: "pie" }] }), /cannot have charts/],
    sheet({ format: {} }, /sheets\[0\].format is unknown/),
    sheet({ formats: { QTY: "0" } }, /no column "QTY".*"Month","Units"/),
    sheet({ formats: { B: "currency" } }, /"currency" is no number format/),
    ...["0.0 m", "#,##0g", "0;0 h"].map((B) => sheet({ formats: { B } }, /no number format/)),
    sheet({ widths: { E: 9 } }, /no column "E". Give a letter up to D,/),
    sheet({ name: "a\uffff" }, /cannot name a sheet/),
    sheet({ name: "History" }, /is not History/),
    sheet({ formats: { B: "0".repeat(128) } }, /at most 127 bytes/),
    sheet({ widths: { B: 256 } }, /from 1 to 255/),
    cell({ formla: "1" }, /sheets\[0\].rows\[0\], column 1: A cell is/),
    cell({ formula: "SUM(A2" }, /not closed/),
    cell({ formula: "Other!A1" }, /A1 of "Sheet1".*no sheet "Other"/),
    cell({ date: "1/2/2024" }, /A date is/),
    chart({ values: "Cost" }, /charts\[0\].*no column "Cost"/),
    chart({ values: "B2:C3" }, /one row or one column/),
    chart({ values: "B2:B4", categories: "A2:A3" }, /2 categories and 3 values/),
    chart({ values: "A1:B1" }, /no numbers/),
    chart({ type: "pie", values: ["B", "C"] }, /at most 1 series/),
    chart({ type: "pie", stacked: true }, /can be stacked/),
  );
  assert.equal(fs.existsSync(real("no.xlsx")) || fs.existsSync(real("no.csv")), false);
  const codes = ["0.0E+00", "mm:ss.00", "[s].0", "0.0\\m;[Red]General", "[$€-407]0", "d/m;0"];
  await succeed(write("yes.xlsx", { rows: [codes.map((format) => ({ value: 1, format }))] }));
  await succeed(write("yes.csv", { rows: [["a"], [{ date: "2024/1/5" }]] }));
  assert.equal(read("yes.csv", "utf8"), "\ufeffa\r\n2024-01-05\r\n");
});

test("a report can be written again, also on a day without rows", async () => {
  const report = (rows) =>
    write("daily.xlsx", { rows, formats: { b: "0%" }, charts: [{ type: "bar" }] });
  const rows = [{ a: "x", b: { formula: "1/2" } }];
  await succeed(report(rows), report(rows), report([]), report(rows));
  await succeed(write("twice.xlsx", REPORT), write("twice.xlsx", REPORT));
  const before = read("twice.xlsx");
  const lost =
    /the sheet "Summary", formulas, charts, number formats, column widths\. .*editWorkbook.*overwrite: true/;
  await refuse(
    [...write("twice.xlsx", { rows: [["a"], [1]], sheet: "Q1 sales" }), lost],
    ["convert", { input: csv("a\n1\n"), output: at("twice.xlsx") }, /the sheet "Q1 sales"/],
  );
  assert.deepEqual(read("twice.xlsx"), before);

  // Once another program has changed it, its formulas may be the user's.
  sh("echo x > extra.txt && zip -q twice.xlsx extra.txt");
  await refuse([...write("twice.xlsx", REPORT), /: (.*, )?charts, formulas/]);
  await succeed(write("twice.xlsx", { rows: [[1]], overwrite: true }));
});

test("a workbook that holds more than a plain table is not replaced", async () => {
  const table = toRows([["a"], [1]]);
  const related = (type) => ({ parts: { "xl/_rels/s0.xml.rels": relate([[type, "x.xml"]]) } });
  const second = toRows([["a"], [styled(1, 1)]]);
  const look = (style) => ({
    parts: {
      "xl/styles.xml": `<styleSheet><fonts><font><name val="Calibri"/></font>
        <font><name val="Courier"/></font></fonts><cellXfs><xf/>${style}</cellXfs></styleSheet>`,
    },
  });
  const cases = [
    [{ A: table, B: table }, {}, 'the sheet "A", the sheet "B"'],
    [{ A: toRows([["<c><f>1+1</f><v>2</v></c>"]]) }, {}, "formulas"],
    [{ A: toRows([[styled(1, 1)]]) }, { formats: [STRUCK] }, "styling"],
    [{ A: toRows([[styled(1, 1)]]) }, { formats: ["0%"] }, "number formats"],
    [{ A: toRows([[styled(1, 1)]]) }, { formats: ["dddd d mmmm"] }, "number formats"],
    [{ A: table }, { tail: WIDE }, "column widths"],
    [{ A: '<row ht="45" customHeight="1"/>' }, {}, "row heights"],
    [{ A: table }, { tail: '<rowBreaks><brk id="1"/></rowBreaks>' }, "page breaks"],
    [{ A: table }, { tail: '<sheetPr><tabColor rgb="FFFF0000"/></sheetPr>' }, "styling"],
    [{ A: table }, { tail: '<sheetViews><sheetView showGridLines="0"/></sheetViews>' }, "styling"],
    [{ A: second }, look('<xf><alignment horizontal="center"/></xf>'), "styling"],
    [{ A: second }, look('<xf><alignment textRotation="90"/></xf>'), "styling"],
    [{ A: second }, look('<xf fontId="1"/>'), "styling"],
    [{ A: table }, { related: [["vbaProject", "v.bin"]] }, "macros"],
    [{ A: table }, related("comments"), "comments"],
    [{ A: table }, related("table"), "tables"],
    [
      { A: table },
      { tail: "<dataValidations><dataValidation/></dataValidations>" },
      "data validation",
    ],
    [{ A: table }, { tail: '<mergeCells><mergeCell ref="A1:B1"/></mergeCells>' }, "merged cells"],
  ];
  const over = (output, options) => ["writeTable", { rows: [["b"], [2]], output, ...options }];
  await refuse(
    ...cases.map(([sheets, { parts, ...options }, lost]) => [
      ...over(xlsx(sheets, { ...options, parts: { ...parts, "xl/x.xml": "<x/>" } })),
      new RegExp(`would be written: ${lost}\\. `),
    ]),
    [...over(place("cut.xlsx", "PK\x03\x04")), /cannot be told.*overwrite: true/],
  );
  await succeed(
    over(xlsx({ A: toRows([["a"], [styled(1, 45000)]]), Empty: "" }, { formats: [14] })),
    over(xlsx({ A: toRows([[styled(1, 1)]]) }, { formats: ["0%"] }), { formats: { b: "0%" } }),
    over(xlsx({ A: second }, { formats: ["0%"] }), { rows: [[{ value: 1, format: "0%" }]] }),
    over(xlsx({ A: table }, { tail: WIDE }), { widths: { b: 44 } }),
    over(xlsx({ A: table }, { tail: WIDE.replace("/>", ' bestFit="1"/>') })),
    over(xlsx({ A: second }, look('<xf><alignment vertical="center"/></xf>'))),
    over(place("empty.xlsx", "")),
    over(at("cut.xlsx"), { overwrite: true }),
  );
});

test("our plain table is still one without its seal, and after LibreOffice has saved it", async () => {
  const lengths = Array.from({ length: 65 }, (_, i) => "x".repeat(i + 1));
  const rows = [
    ["Title"],
    [],
    ["品名", "n", "day", "paid", "at", ...lengths],
    ["007", 1.5, "2024-01-05", true, "2024-01-05T10:30:00Z", ...lengths],
    ["二行\nの品", 4901234567894, "2024-01-05T10:30:00", false, "36:00:00"],
    ["many\n".repeat(40)],
  ];
  await succeed(write("plain.xlsx", { rows }));
  sh(`echo | zip -qz plain.xlsx
    soffice -env:UserInstallation=file://${home.scratch}/office --convert-to xlsx --outdir saved plain.xlsx`);
  assert.doesNotMatch(read("plain.xlsx", "latin1"), /Sunaba sheets/);
  await succeed(write("plain.xlsx", { rows }), write("saved/plain.xlsx", { rows }));
});

const attempt = (options, metadata) =>
  documentTool(`return await document.writeTable(${JSON.stringify(options)});`, metadata);

test("a tool with the network needs approval for any workbook but its own report", async () => {
  const online = { networkEnabled: true, domainsAllowed: ["example.com"] };
  const run = (options) => client.eval(attempt(options, online));
  const output = at("online.xlsx");
  for (const day of [1, 2]) {
    assert.equal((await run({ ...REPORT, output })).structuredContent.isError, false, `day ${day}`);
  }
  const foreign = xlsx({ Private: toRows([[1]]), B: toRows([[1]]) });
  for (const options of [{ output }, { output: foreign }]) {
    const result = JSON.stringify(await run({ rows: [[1]], ...options }));
    assert.match(result, /approval_required/);
    assert.doesNotMatch(result, /Private|Summary/);
  }
  const forced = await run({ rows: [[1]], output: foreign, overwrite: true });
  assert.equal(forced.structuredContent.isError, false);
});

test("a rehearsal looks at the workbook that it has written", async () => {
  const body = `const output = "/Documents/rehearsed.xlsx";
    await document.writeTable({ ...input, output });
    return [await document.writeTable({ rows: [["a"], [1]], output })];`;
  const [{ message }] = await client.value(documentTool(body), { arguments: REPORT, dryRun: true });
  assert.match(message, /holds more than would be written/);
  assert.equal(fs.existsSync(real("rehearsed.xlsx")), false);
});
