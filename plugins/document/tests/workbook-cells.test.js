// editWorkbook's `cells` and `addSheets`.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import fc from "fast-check";
import { at, client, documentTool, place, real, refuse, sh, succeed } from "./support.js";
import { toRows, xlsx } from "./table-support.js";
import {
  cellsOf,
  changedParts,
  edit,
  formulasOf,
  local,
  partOf,
  sheet,
} from "./workbook-support.js";

const rowsOf = async (input, options) =>
  (await succeed(["readTable", { input, raw: true, ...options }]))[0].rows;
const refusing = (input, options, pattern) => [
  "editWorkbook",
  { input, output: at("never.xlsx"), ...options },
  pattern,
];
const names = (list) => ({ settings: `<definedNames>${list}</definedNames>` });

test("a cell takes each kind of value, keeps its style, and nothing else changes", async () => {
  const input = xlsx(
    { Sales: sheet([['<c r="?" s="1"><v>1</v></c>', '<c r="?" s="1"><v>2</v></c>']]), Other: "" },
    { formats: ["0.00"], hidden: ["Other"] },
  );
  const texts = ["=1+1", "007", "2024-01-05", " a<&>\n\u0001_x000D_😀 "];
  const cells = { A1: 2.5, "sales!$b$1": null, "'Sales'!A2": true };
  texts.forEach((text, i) => (cells[`${"ABCD"[i]}3`] = text));
  const [{ output, message }] = await edit([input, { cells }]);

  assert.deepEqual(await rowsOf(output), [
    [2.5, null, null, null],
    [true, null, null, null],
    texts,
  ]);
  assert.match(
    partOf(output, "xl/s0.xml"),
    /<c r="A1" s="1"><v>2.5<\/v><\/c><c r="B1" s="1"><\/c>/,
  );
  assert.deepEqual(changedParts(input, output), ["xl/s0.xml"]);
  assert.match(message, /Sales!A3 is text that starts with =/);
});

test("a date is a date in either calendar, and text in a date's cell is pointed out", async () => {
  const dated = '<c r="?" s="1"><v>1</v></c>';
  const inputs = ["", '<workbookPr date1904="1"/>'].map((settings) =>
    xlsx({ A: sheet([[dated, null, null, null, dated]]) }, { formats: [14], settings }),
  );
  const body = `const { message } = await document.editWorkbook({ input: input.file, output: input.file, cells: {
      A1: new Date("2024-01-05"), B1: { date: new Date("2024-02-29") }, C1: { date: "2024-01-05T10:30" },
      D1: { date: "36:15" }, E1: "2024-01-05", F1: "2024-01-05T00:00:00.000Z" } });
    return { message };`;
  for (const file of inputs) {
    const { message } = await client.value(documentTool(body), { arguments: { file } });
    assert.match(message, /A!E1 is for a number or a date, but "2024-01-05" was given as text/);
    assert.deepEqual(await rowsOf(file), [
      [
        ...["2024-01-05", "2024-02-29", "2024-01-05T10:30:00", "36:15:00"],
        ...["2024-01-05", "2024-01-05T00:00:00.000Z"],
      ],
    ]);
    assert.match(partOf(file, "xl/s0.xml"), /<col min="2" max="2" width="14".*<c r="A1" s="1"><v>/);
  }
});

test("a value that JSON would lose is refused, with its place", async () => {
  const file = xlsx({
    A: sheet([
      ["a", "b"],
      [1, 2],
    ]),
  });
  const body = `const messages = [];
    for (const options of [
      { cells: { A2: NaN } }, { cells: { A2: undefined } }, { cells: { A2: { value: undefined } } },
      { appendRows: { A: [{ a: 1 / 0 }] } }, { addSheets: { B: [[1, -1 / 0]] } }, { cells: new Map([["A2", 1]]) },
      { cells: undefined, appendRows: { A: [{ a: undefined, b: 3 }, [undefined, 4]] } },
    ]) messages.push((await document.editWorkbook({ input: input.file, output: input.file, ...options })).message);
    return messages;`;
  const messages = await client.value(documentTool(body), { arguments: { file } });
  [
    /cells\["A2"\] is NaN/,
    /cells\["A2"\] is undefined/,
    /A!A2: A cell is text/,
    /appendRows\["A"\]\[0\]\["a"\] is Infinity/,
    /addSheets\["B"\]\[0\]\[1\] is -Infinity/,
    /cells is a Map/,
    /^Wrote/,
  ].forEach((pattern, i) => assert.match(messages[i], pattern));
  assert.deepEqual(await rowsOf(file), [
    ["a", "b"],
    [1, 2],
    [null, 3],
    [null, 4],
  ]);
});

test("a cell of writeTable means the same here, with its format", async () => {
  const rows = [
    ["a", "b", "c", "d"],
    [
      { value: 0.5, format: "0%" },
      { date: "2024-01-05", format: "d/m/yy" },
      { formula: "A2*2", format: "0.0" },
      { date: "2024-01-05T00:00" },
    ],
  ];
  await succeed(["writeTable", { output: at("same.xlsx"), rows }]);
  const [{ output }] = await edit([
    at("same.xlsx"),
    {
      addSheets: { B: rows },
      appendRows: { Sheet1: [[1, null, { value: null, format: "0.000" }]] },
    },
  ]);
  const [written, { Sheet1, B }] = cellsOf(at("same.xlsx"), output);
  assert.deepEqual(B, written.Sheet1);
  assert.deepEqual(Sheet1.C3, ["=A3*2", null, "0.000"]);

  const many = Array.from({ length: 201 }, (_, i) => [{ value: 1, format: `0"${i}"` }]);
  await refuse(
    refusing(
      output,
      { cells: { "B!A1": { value: 1, format: "euros" } } },
      /B!A1: .*no number format/,
    ),
    refusing(output, { addSheets: { C: many } }, /200 different number formats/),
  );
});

test("a formula is an array wherever a plain one would take a single cell", async () => {
  const plain = [
    "SUM(B1:B2)",
    "SUM(Net)*Rate",
    "SUMIFS(B:B,C:C,1,D:D,2)",
    "INDEX(B:B,MATCH(1,C:C,0))",
    "SUMPRODUCT((B1:B2>0)*Net)",
    "SUM(COUNTIF(B:B,{1,2}))",
  ];
  const arrays = [
    "SUM(Net*2)",
    "SUM(SUMIF(B:B,C1:C2,D:D))",
    "SUM(COUNTIFS(B:B,1,C:C,D1:D2))",
    "SUM(POWER(B1:B2,2))",
    "SUMPRODUCT(IF(B1:B2,1))",
    "{1,2}",
  ];
  const cells = Object.fromEntries(
    [...plain, ...arrays].map((formula, i) => [`A${i + 1}`, { formula }]),
  );
  const defined = names(
    '<definedName name="Net">A!$B$1:$B$2</definedName><definedName name="Rate">A!$E$1</definedName>',
  );
  const [{ output }] = await edit([xlsx({ A: "" }, defined), { cells }]);
  const found = [...partOf(output, "xl/s0.xml").matchAll(/t="array"[^>]*>([^<]*)/g)];
  assert.deepEqual(
    found.map(([, text]) => text),
    arrays,
  );
});

test("a formula that reads more cells than it names loses its saved value", async () => {
  const formulas = ["=SUMIF(A1:A3,1,B1)", "=SUMIF(A1:A2,1,B1:B2)", '=GETPIVOTDATA("a",A1)'];
  const [{ output }] = await edit([
    xlsx({
      A: sheet([
        [1, 1, ...formulas],
        [1, 1],
        [1, 1],
      ]),
    }),
    { cells: { B3: 5 } },
  ]);
  assert.deepEqual(formulasOf(output).saved, ["D1"]);
});

test("saved values go where they may depend on a change, and stay elsewhere", async () => {
  const filled = (n) => [n, `=A${n}*2`, `=SUM(A$1:A${n})`, `=$H$9+${n}`];
  const input = xlsx(
    {
      A: sheet([1, 2, 3, 4].map(filled)),
      B: sheet([
        ["=B1", "=A!B3", "=Rate*2", '=INDIRECT("A!A3")', "=SUM(A!A:A)", "=SUM(A:C!A3)"],
        ["=A!A1", "=Fixed", '="A!A3"', "=SUM(A!4:4)-SUM(A!A1:A2)", "=LOG10(A!A2)"],
      ]),
      C: sheet([["=A!A1"]]),
    },
    names(
      '<definedName name="Rate">Base*2</definedName><definedName name="Base">A!$B$3</definedName>' +
        '<definedName name="Fixed">A!$A$1</definedName>',
    ),
  );
  const [{ output }, unrelated] = await edit(
    [input, { cells: { "A!A3": 7 } }],
    [xlsx({ A: sheet([[1, "=A1"]]) }), { cells: { C5: 7 } }],
  );
  assert.equal(formulasOf(output).saved.join(" "), "B1 C1 D1 B2 C2 D2 D3 B4 D4");
  assert.equal(formulasOf(output, "xl/s1.xml").saved.join(" "), "A2 B2 C2 E2");
  assert.deepEqual(changedParts(input, output), ["xl/s0.xml", "xl/s1.xml", "xl/workbook.xml"]);
  assert.match(partOf(output, "xl/workbook.xml"), /<calcPr fullCalcOnLoad="1"\/>/);
  assert.doesNotMatch(partOf(unrelated.output, "xl/workbook.xml"), /calcPr/);
});

test("no saved value that depends on a change is left, in random sheets", async () => {
  const [width, height] = [4, 8];
  const corner = fc.tuple(fc.integer({ min: 1, max: 6 }), fc.boolean());
  const rule = fc.tuple(fc.nat(width - 1), corner, corner);
  const samples = fc.sample(
    fc.tuple(
      fc.array(rule, { minLength: width - 1, maxLength: width - 1 }),
      fc.integer({ min: 1, max: height }),
    ),
    { seed: 7, numRuns: 30 },
  );
  const reach = ([, ...ends], i) => ends.map(([row, isFixed]) => row + (isFixed ? 0 : i));
  const spell = (each, i) => {
    const ends = reach(each, i).map(
      (row, k) => `${"ABCD"[each[0]]}${each[k + 1][1] ? "$" : ""}${row}`,
    );
    return `=SUM(${ends.join(":")})`;
  };
  const rows = [...Array(height).keys()];
  const results = await edit(
    ...samples.map(([rules, row]) => [
      xlsx({ A: sheet(rows.map((i) => [1, ...rules.map((each) => spell(each, i))])) }),
      { cells: { [`A${row}`]: 2 } },
    ]),
  );
  let kept = 0;
  samples.forEach(([rules, changed], n) => {
    const stale = new Set([`A${changed}`]);
    for (const cell of stale) {
      rules.forEach((each, j) =>
        rows
          .filter((i) => cell[0] === "ABCD"[each[0]] && Math.min(...reach(each, i)) <= cell[1])
          .filter((i) => cell[1] <= Math.max(...reach(each, i)))
          .forEach((i) => stale.add(`${"BCD"[j]}${i + 1}`)),
      );
    }
    const { saved } = formulasOf(results[n].output);
    assert.deepEqual(
      saved.filter((cell) => stale.has(cell)),
      [],
      JSON.stringify(samples[n]),
    );
    kept += saved.length;
  });
  assert.ok(kept > samples.length * 10);
});

test("the other cells of a shared formula stay right when its first is replaced", async () => {
  const shared = (text) =>
    `<c r="?"><f t="shared" si="0"${text ? ' ref="B1:C2"' : ""}>${text}</f><v>1</v></c>`;
  const input = xlsx(
    {
      A: sheet([
        [1, shared("A1&amp;&quot;A1&quot;&amp;$A$1"), shared("")],
        [2, shared(""), shared("")],
      ]),
    },
    { related: [["calcChain", "chain.xml"]], parts: { "xl/chain.xml": "<calcChain/>" } },
  );
  const [first, other] = await edit([input, { cells: { B1: 5 } }], [input, { cells: { C2: 5 } }]);
  const text = (cell) => `${cell}&amp;&quot;A1&quot;&amp;$A$1`;
  assert.deepEqual(formulasOf(first.output), {
    texts: { C1: text("B1"), B2: text("A2"), C2: text("B2") },
    saved: ["B2", "C2"],
  });
  assert.deepEqual(formulasOf(other.output).texts, { B1: text("A1"), C1: "", B2: "" });
  assert.doesNotMatch(sh(`unzip -l ${local(first.output)}`), /chain/);
  assert.doesNotMatch(partOf(first.output, "xl/_rels/workbook.xml.rels"), /chain/);
});

test("a formula is stored as Excel needs it", async () => {
  const cases = [
    ["=xlookup(1,B:B,C:C)", "<f>_xlfn.XLOOKUP(1,B:B,C:C)</f>"],
    ["LET(x,B1,x+1)", "<f>_xlfn.LET(_xlpm.x,B1,_xlpm.x+1)</f>"],
    ["SUMPRODUCT(B1:B2*C1:C2)", "<f>SUMPRODUCT(B1:B2*C1:C2)</f>"],
    ["SUM(B1:B2*C1:C2)", 'cm="1"><f t="array" ref="A4">SUM(B1:B2*C1:C2)</f>'],
    ["SORT(A4#)", 'cm="1"><f t="array" ref="A5">_xlfn._xlws.SORT(_xlfn.ANCHORARRAY(A4))</f>'],
  ];
  const cells = Object.fromEntries(cases.map(([formula], i) => [`A${i + 1}`, { formula }]));
  const [{ output }] = await edit([xlsx({ A: "" }), { cells }]);
  cases.forEach(([, xml]) => assert.ok(partOf(output, "xl/s0.xml").includes(xml), xml));
  assert.match(partOf(output, "xl/metadata.xml"), /fDynamic=.1/);
  assert.match(partOf(output, "\\[Content_Types\\].xml"), /metadata.xml.*sheetMetadata\+xml/);

  await refuse(
    ...[
      ["SUM(B1;B2)", /A!A1: The formula has a semicolon/],
      ["SUM(B1", /bracket that is not closed/],
      ['"a', /quote or a \[ that is not closed/],
      ["B1+", /ends in an operator/],
      ["ROUND(B1)", /ROUND too few arguments/],
      ["Nowhere!B1", /no sheet of cells called "Nowhere"/],
      ["SUM(T[a])", /no such table or column/],
      ["'[b.xlsx]A'!B1", /another workbook/],
    ].map(([formula, pattern]) => refusing(output, { cells: { A1: { formula } } }, pattern)),
  );
});

test("what Excel would not allow is refused, and its neighbour is not", async () => {
  const array = (more) => `<c r="?"${more}><f t="array" ref="A1:A2">B1:B2</f><v>1</v></c>`;
  const [legacy, spill] = ["", ' cm="1"'].map((more) => xlsx({ A: sheet([[array(more)], [2]]) }));
  const merged = xlsx(
    { A: "", B: "" },
    {
      tail: '<mergeCells><mergeCell ref="A1:B2"/></mergeCells>',
      ...names('<definedName name="Title">A!$A$1:$B$2</definedName>'),
    },
  );
  const locked = xlsx(
    { A: sheet([[1, '<c r="?" s="1"/>']]) },
    {
      tail: '<sheetProtection sheet="1"/>',
      settings: '<workbookProtection lockStructure="1"/>',
      parts: {
        "xl/styles.xml":
          '<styleSheet><cellXfs><xf/><xf><protection locked="0"/></xf></cellXfs></styleSheet>',
      },
    },
  );
  await refuse(
    refusing(legacy, { cells: { A1: 1 } }, /part of A!A1:A2.*all of its cells/),
    refusing(spill, { cells: { A2: 1 } }, /Change its first cell/),
    refusing(merged, { cells: { "A!B2": 1 } }, /A!B2 is merged into A!A1:B2/),
    refusing(merged, { cells: { A1: 1 } }, /needs its sheet.*"A","B"/),
    refusing(merged, { cells: { "A!C1:C2": 1 } }, /is the range/),
    refusing(merged, { cells: { Titel: 1 } }, /neither an address/),
    refusing(merged, { cells: { "A!C1": 1, "a!c1": 2 } }, /two values/),
    refusing(merged, { cells: { "A!C1": { formla: "1" } } }, /A!C1: A cell is text/),
    refusing(merged, { cells: { "A!C1": { date: "1/2/2024" } } }, /A date is a Date/),
    refusing(merged, { cells: { "A!C1": "x".repeat(32768) } }, /32,767/),
    refusing(merged, {}, /nothing to change/),
    refusing(merged, { cells: {}, output: at("never.xlsm") }, /does not make it a .xlsm/),
    refusing(merged, { addSheets: { a: [] } }, /already has a sheet/),
    refusing(merged, { addSheets: { "a/b": [] } }, /cannot name a sheet "a\/b"/),
    refusing(merged, { addSheets: [{ name: "C", row: [] }] }, /no other keys/),
    refusing(locked, { cells: { A1: 1 } }, /A!A1 is locked/),
    refusing(locked, { addSheets: ["B"] }, /protected against new sheets/),
    refusing(place("a.csv", "a,b\n"), { cells: {} }, /not an XLSX/),
    refusing(xlsx({ A: '<row r="2"/><row r="1"/>' }), { cells: { A1: 1 } }, /cannot be edited/),
    refusing(xlsx({ A: "<row><c><v>1</row>" }), { cells: { A1: 1 } }, /cannot be edited/),
  );
  const results = await edit(
    [legacy, { cells: { A1: 3, A2: 4 } }],
    [spill, { cells: { A1: 3 } }],
    [merged, { cells: { title: "x" } }],
    [locked, { cells: { B1: 2 } }],
  );
  const data = await succeed(...results.map(({ output }) => ["readTable", { input: output }]));
  assert.deepEqual(
    data.map(({ rows }) => rows),
    [[[3], [4]], [[3]], [["x"]], [[1, 2]]],
  );
});

test("rows without addresses, comments and long sheets are copied rightly", async () => {
  const rows = Array.from({ length: 9000 }, (_, i) => [i, `text ${i}`, i]);
  const odd =
    "<!-- </row> --><row><c><v>1</v></c><c t='inlineStr'><is><t><![CDATA[</c>]]></t></is></c></row>";
  const input = xlsx({ A: toRows(rows) + odd });
  const [{ output }] = await edit([input, { cells: { B4500: "new", C9001: 3 } }]);
  rows[4499][1] = "new";
  assert.deepEqual(await rowsOf(output), [...rows, [1, "</c>", 3]]);
});

test("new sheets have a bold header, and may refer to each other", async () => {
  const input = at("plain.xlsx");
  await succeed(["writeTable", { rows: [["a"], [1]], output: input }]);
  const addSheets = {
    "By day": [{ Day: { date: "2024-01-05" }, Sum: { formula: "'R&D'!A1" } }, { More: 1 }],
    "R&D": [[5]],
  };
  const [{ output, data }] = await edit([input, { addSheets }]);
  assert.deepEqual(data.added, [
    { sheet: "By day", range: "A1:C3" },
    { sheet: "R&D", range: "A1" },
  ]);
  const [book] = cellsOf(output);
  assert.deepEqual(Object.keys(book), ["Sheet1", "By day", "R&D"]);
  assert.deepEqual(
    Object.values(book["By day"]).map(([value]) => value),
    ["Day", "Sum", "More", "2024-01-05 00:00:00", "='R&D'!A1", 1],
  );
  assert.match(partOf(output, "xl/worksheets/sheet2.xml"), /state="frozen".*<c r="A1" s="[1-9]/);
});

test("a workbook with macros keeps them, and its kind", async () => {
  const type = "application/vnd.ms-excel.sheet.macroEnabled.main+xml";
  const parts = {
    "[Content_Types].xml": `<Types><Override PartName="/xl/workbook.xml" ContentType="${type}"/></Types>`,
    "xl/vbaProject.bin": "macros",
  };
  const input = place("macros.xlsm", fs.readFileSync(real(local(xlsx({ A: "" }, { parts })))));
  const [{ output }] = await edit([input, { cells: { A1: 1 } }]);
  assert.deepEqual(changedParts(input, output), ["xl/s0.xml"]);
  await succeed(["editWorkbook", { input, cells: { A1: 1 } }]);
  await refuse(refusing(input, { cells: { A1: 1 } }, /Give an output that ends in .xlsm/));
});

const folder = path.join(process.env.SUNABA_TEST_DATA ?? "", "data/office");

test("public workbooks keep all their other cells", { skip: !fs.existsSync(folder) }, async () => {
  const inputs = fs
    .readdirSync(folder, { recursive: true })
    .filter((name) => name.endsWith(".xlsx"))
    .map((name) => place(name, fs.readFileSync(path.join(folder, name))));
  const tables = await succeed(...inputs.map((input) => ["readTable", { input }]));
  const results = await edit(
    ...inputs.map((input, i) => [
      input,
      { cells: { [`${tables[i].sheet}!AZ3`]: "edited" }, addSheets: { Added: [[1]] } },
    ]),
  );
  const books = cellsOf(...inputs, ...results.map(({ output }) => output));
  inputs.forEach((input, i) => {
    const [before, after] = [books[i], books[inputs.length + i]];
    // openpyxl does not read a Strict file.
    if (before?.[tables[i].sheet]) {
      before[tables[i].sheet].AZ3 = after[tables[i].sheet].AZ3;
      assert.equal(after[tables[i].sheet].AZ3[0], "edited");
      assert.deepEqual(after, { ...before, Added: after.Added }, input);
    }
  });
});
