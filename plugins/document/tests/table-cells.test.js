import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { callAll, refuse, succeed } from "./support.js";
import { csv, ods, relate, styled, toRows, toTable, xlsx } from "./table-support.js";

const read = (input, options) => ["readCells", { input, ...options }];
const formula = (text, value, attributes = "") =>
  `<c><f ${attributes}>${text}</f><v>${value}</v></c>`;

const NAMES = `<definedNames><definedName name="Rate">'My costs'!$B$1</definedName>
  <definedName name="Here" localSheetId="0">Sales!$A$2</definedName>
  <definedName name="Here" localSheetId="1">'My costs'!$A$1</definedName>
  <definedName name="Both">Sales!$A$1,Sales!$B$2</definedName>
  <definedName name="_xlnm.Print_Area" localSheetId="0">Sales!$A$1:$C$4</definedName></definedNames>`;

const book = xlsx(
  {
    Sales: toRows([
      ["Item", "Net", "Gross"],
      ["Tea", styled(1, 1234.5), formula("B2*Rate+$B$2", 5, 't="shared" si="0" ref="C2:C3"')],
      ["Rice", 2, formula("", 6, 't="shared" si="0"')],
      ["Total", formula("_xlfn.STDEV.S(B2:B3)", 7), '<c t="str"><f>""</f><v></v></c>'],
      [formula("B2:C2*2", 8, 't="array" ref="A5:B5"'), 9],
    ]),
    "My costs": toRows([["Rate", 0.1]]),
  },
  {
    formats: ["#,##0.00"],
    tail: '<mergeCells><mergeCell ref="A7:C7"/></mergeCells>',
    workbookTail: NAMES,
    parts: {
      "xl/_rels/s0.xml.rels": relate([["table", "t.xml"]]),
      "xl/t.xml": `<table displayName="Orders" ref="A1:C4" totalsRowCount="1"><tableColumns>
        <tableColumn name="Item"/><tableColumn name="Net"/><tableColumn name="Gross"/></tableColumns></table>`,
    },
  },
);

test("a cell has its value, its text and its formula", async () => {
  const [data] = await succeed(read(book, { range: "B2:C7" }));
  assert.deepEqual(data.cells, {
    B2: { value: 1234.5, text: "1,234.50" },
    C2: { value: 5, text: "5", formula: "B2*Rate+$B$2" },
    B3: { value: 2, text: "2" },
    C3: { value: 6, text: "6", formula: "B3*Rate+$B$2" },
    B4: { value: 7, text: "7", formula: "STDEV.S(B2:B3)" },
    C4: { value: null, text: "", formula: '""' },
    B5: { value: 9, text: "9", array: "A5:B5" },
  });
  assert.deepEqual(
    [data.sheet, data.sheets, data.merges],
    ["Sales", ["Sales", "My costs"], ["A7:C7"]],
  );
  assert.deepEqual(data.names.slice(0, 2), [
    { name: "Rate", range: "'My costs'!$B$1" },
    { name: "Here", sheet: "Sales", range: "Sales!$A$2" },
  ]);
  const columns = ["Item", "Net", "Gross"];
  assert.deepEqual(data.tables, [
    { name: "Orders", sheet: "Sales", range: "A1:C4", columns, headerRow: 1, totalsRow: 4 },
  ]);
});

test("a table without a range has no header row", async () => {
  const parts = {
    "xl/_rels/s0.xml.rels": relate([["table", "t.xml"]]),
    "xl/t.xml": '<table displayName="Lost" totalsRowCount="1"/>',
  };
  const [data] = await succeed(read(xlsx({ Sales: toRows([[1]]) }, { parts })));
  assert.deepEqual(data.tables, [
    { name: "Lost", sheet: "Sales", range: "", columns: [], headerRow: null, totalsRow: null },
  ]);
});

test("a range is an address, a defined name or a table", async () => {
  const cases = [
    [{ range: "c3" }, "Sales C3"],
    [{ range: "sales!A:A" }, "Sales A1 A2 A3 A4 A5"],
    [{ range: "3:3" }, "Sales A3 B3 C3"],
    [{ range: "Z99" }, "Sales"],
    [{ range: "rate" }, "My costs B1"],
    [{ range: "Here" }, "Sales A2"],
    [{ range: "Here", sheet: 2 }, "My costs A1"],
    [{ range: "'My costs'!Here" }, "My costs A1"],
    [{ range: "Orders" }, "Sales A1 B1 C1 A2 B2 C2 A3 B3 C3 A4 B4 C4"],
    [{ sheet: "My costs" }, "My costs A1 B1"],
  ];
  const results = await succeed(...cases.map(([options]) => read(book, options)));
  assert.deepEqual(
    results.map(({ sheet, cells }) => [sheet, ...Object.keys(cells)].join(" ")),
    cases.map(([, found]) => found),
  );
  await refuse(
    [...read(book, { range: "Order" }), /names and tables: Rate, Sales!Here.*Orders/],
    [...read(book, { range: "Both" }), /not one range/],
    [...read(book, { range: "Nope!A1" }), /no sheet "Nope". Its sheets: "Sales"/],
    [...read(book, { range: "Rate", sheet: "Sales" }), /Leave out sheet/],
    [...read(ods(toTable("A", []))), /readTable with raw/],
  );
});

test("text is as the format shows it", async () => {
  const day = 45296.6875; // a Friday in January 2024, at 16:30
  const cases = [
    [14, day, "1/5/2024"],
    [18, day, "4:30 PM"],
    [4, -1234.567, "-1,234.57"],
    [11, 12345, "1.23E+04"],
    [13, 1.25, "1 1/4"],
    [46, 1.5, "36:00:00"],
    [58, day, "令和6年1月5日"],
    ["dddd, mmmm d, yyyy", day, "Friday, January 5, 2024"],
    ['yy/mm/dd(aaa) hh"h"mm', day, "24/01/05(金) 16h30"],
    ["mmm\\-yy;@", 60, "Feb-00"],
    ["mm:ss.00", 61.256 / 86400, "01:01.26"],
    ["h:mm", 0.5 - 1e-9, "12:00"],
    ["yyyy", -1, "-1"],
    ["0.0%", 0.125, "12.5%"],
    ["00000", 42, "00042"],
    [";;;", 1, ""],
    ["General", 0.1 + 0.2, "0.3"],
    ["General", 0.00001, "0.00001"],
    ['@" 様"', "Ito", "Ito 様"],
  ];
  const cell = ([, value], i) =>
    typeof value === "string"
      ? `<c s="${i + 1}" t="str"><v>${value}</v></c>`
      : styled(i + 1, value);
  const input = xlsx({ A: toRows([cases.map(cell)]) }, { formats: cases.map(([code]) => code) });
  const [{ cells }] = await succeed(read(input));
  assert.deepEqual(
    Object.values(cells).map(({ text }) => text),
    cases.map(([, , text]) => text),
  );
  assert.equal(cells.A1.value, "2024-01-05T16:30:00");
});

test("any date is shown as JavaScript tells it", async () => {
  const seconds = fc.sample(fc.integer({ min: -2e9, max: 2e9 }), { seed: 1, numRuns: 200 });
  const rows = seconds.map((count) => [styled(1, count / 86400 + 25569)]);
  const input = xlsx({ A: toRows(rows) }, { formats: ['ddd, dd mmm yyyy hh:mm:ss "GMT"'] });
  const [{ cells }] = await succeed(read(input));
  assert.deepEqual(
    Object.values(cells).map(({ text }) => text),
    seconds.map((count) => new Date(count * 1000).toUTCString()),
  );
});

test("a CSV's text is as it is written", async () => {
  const [{ cells }] = await succeed(read(csv("a,b\n007,1.50\nx,2024/1/5\n"), { range: "A2:B2" }));
  assert.deepEqual(cells, { A2: { value: "007", text: "007" }, B2: { value: 1.5, text: "1.50" } });
});

test("a stale value is calculated, but only if the range has a formula", async () => {
  const rows = [[4, '<c s="1"><f>A1*2</f><v>1</v></c>', formula("NOSUCH(A1)", 3)]];
  const input = xlsx(
    { A: toRows(rows) },
    { formats: ["0.00"], settings: '<calcPr fullCalcOnLoad="1"/>' },
  );
  const [constant, all] = await callAll([read(input, { range: "A1" }), read(input)]);
  assert.doesNotMatch(constant.message, /LibreOffice/);
  assert.deepEqual(all.data.cells.B1, { value: 8, text: "8.00", formula: "A1*2" });
  assert.deepEqual(all.data.cells.C1, {
    value: "=NOSUCH(A1)",
    text: "=NOSUCH(A1)",
    formula: "NOSUCH(A1)",
  });
});

test("too many cells are refused, and any part of them is read", async () => {
  const rows = Array.from({ length: 10_001 }, (_, i) => Array(10).fill(i + 1));
  const tail = '<mergeCells><mergeCell ref="K2:L2"/></mergeCells>';
  const input = xlsx({ A: toRows(rows) }, { tail });
  await refuse([...read(input), /over 100,000 cells. Give a smaller range/]);
  const lines = [
    2,
    ...fc.sample(fc.integer({ min: 3, max: 10_000 }), { seed: 1, numRuns: 8 }),
    10_001,
  ];
  const results = await succeed(
    ...lines.map((line) => read(input, { range: `J${line}:L${line}` })),
  );
  assert.deepEqual(
    results.map(({ cells, merges }) => [cells, merges]),
    lines.map((line) => [
      { [`J${line}`]: { value: line, text: `${line}` } },
      line === 2 ? ["K2:L2"] : [],
    ]),
  );
});

test("a range has the cells that the whole sheet has there, however its rows are written", async () => {
  const plain = (n) => `<row r="${n}"><c r="A${n}"><v>${n}</v></c></row>`;
  const oddities = [
    (n) => `<row r="${n}"><c r="B${9000 - n}"><v>${n}</v></c></row>`,
    (n) => `${plain(9000 - n)}<row><c/><c/><c><v>${n}</v></c></row>`,
    (n) => `<row r="${n}"/>`,
  ];
  const rows = Array.from({ length: 8999 }, (_, i) => (i % 31 ? plain : oddities[i % 3])(i + 1));
  rows.push('<row r="9001"><c r="D9001"><f t="array" ref="D9001:D9003">1</f><v>1</v></c></row>');
  rows.push('<row r="9003"><c r="D9003"><v>1</v></c></row>');
  const text = plain(9) + plain(10);
  const quoted = `<row r="1"><c r="A1" t="inlineStr"><is><t><![CDATA[${text}]]></t></is></c></row>`;
  const tail = '<mergeCells><mergeCell ref="E1:E9999"/></mergeCells>';
  const input = xlsx({ Long: rows.join(""), Quoted: quoted }, { tail });
  const ranges = [1, 3000, 8900, 9003].map((top) => [top, top + 99]);
  const [whole, cdata, ...parts] = await succeed(
    read(input),
    read(input, { range: "Quoted!A1" }),
    ...ranges.map((range) => read(input, { range: range.join(":") })),
  );

  assert.equal(cdata.cells.A1.value, text);
  for (const [i, [top, bottom]] of ranges.entries()) {
    const isInside = ([address]) => address.slice(1) >= top && address.slice(1) <= bottom;
    assert.deepEqual(Object.entries(parts[i].cells), Object.entries(whole.cells).filter(isInside));
    assert.deepEqual(parts[i].merges, ["E1:E9999"]);
  }
});
