// editWorkbook's `appendRows`.

import assert from "node:assert/strict";
import { test } from "node:test";
import { at, refuse, sh, succeed } from "./support.js";
import { extract, relate, xlsx } from "./table-support.js";
import { cellsOf, edit, formulasOf, partOf, python, sheet } from "./workbook-support.js";

const HEADER = ["Item", "Count", "Double"];
const DATA = [HEADER, ["a", 1, "=B2*2"], ["b", 2, "=B3*2"]];
const NEW = [["c", 3], { count: 4, Item: "d" }];

const appending = (rows, options, added = NEW) => [
  xlsx({ A: sheet(rows) }, options),
  { appendRows: { A: added } },
];
const refusing = ([input, options], pattern) => [
  "editWorkbook",
  { input, output: at("never.xlsx"), ...options },
  pattern,
];

const table = (attributes, columns = "") => ({
  parts: {
    "xl/_rels/s0.xml.rels": relate([["table", "t.xml"]]),
    "xl/t.xml": `<table displayName="T" ${attributes}><autoFilter ref="A1:C3"/><tableColumns>
      <tableColumn name="Item"/><tableColumn name="Count"/>
      <tableColumn name="Double">${columns}</tableColumn></tableColumns></table>`,
  },
});

test("invoices go above the totals, and all that counts the old ones counts them", async () => {
  python(`from openpyxl.chart import BarChart, Reference
from openpyxl.comments import Comment
from openpyxl.formatting.rule import CellIsRule
from openpyxl.styles import Font
from openpyxl.worksheet.datavalidation import DataValidation
import datetime
book = openpyxl.Workbook()
s = book.active
s.title = "In voices"
for row in [["Invoices"], [], ["Vendor", "Day", "Net", "Gross"]]: s.append(row)
for r, net in [(4, 100), (5, 200)]:
    s.append([f"V{r}", datetime.date(2024, 1, r), net, f"=C{r}*1.5"])
    s.cell(r, 4).number_format = "0.00"
s.append([])
s.append(["Total", None, "=SUM(C4:C5)", "=SUM(D4:D5)"])
s["A7"].comment = Comment("Checked", "Ann")
s.merge_cells("A7:B7")
s.print_area = "A1:H30"
s.auto_filter.ref = "A3:D5"
s.conditional_formatting.add("C4:C5", CellIsRule("greaterThan", ["150"], font=Font(b=True)))
rule = DataValidation("decimal", "0", operator="greaterThan", sqref="C4:C5")
s.add_data_validation(rule)
other = book.create_sheet("Summary")
other.append(["Gross", "='In voices'!D7"])
other.append(["V4", "=SUMIF('In voices'!A4:A5,A2,'In voices'!C4:C5)"])
chart = BarChart()
chart.add_data(Reference(s, 4, 3, 4, 5), titles_from_data=True)
chart.set_categories(Reference(s, 1, 4, 1, 5))
s.add_chart(chart, "A9")
book.save("made.xlsx")`);
  sh(
    'soffice "-env:UserInstallation=file://$PWD/profile" --convert-to xlsx --outdir saved made.xlsx',
  );
  const rows = [
    { Vendor: "V4", Day: { date: "2024-02-01" }, Net: 1000 },
    ["V9", { date: "2024-02-02" }, 2000],
  ];
  const [{ output, data }] = await edit([
    at("saved/made.xlsx"),
    { appendRows: { "in voices": rows } },
  ]);
  assert.deepEqual(data.appended, [{ sheet: "In voices", range: "A6:D7", inserted: 2 }]);

  const [{ "In voices": cells, Summary }] = cellsOf(output);
  assert.deepEqual(cells.D7, ["=C7*1.5", null, "0.00"]);
  assert.deepEqual(cells.D5, ["=C5*1.5", 300, "0.00"]);
  assert.equal(cells.B7[2], cells.B5[2]);
  assert.deepEqual(cells.D9.slice(0, 2), ["=SUM(D4:D7)", null]);
  assert.deepEqual(Summary.B1.slice(0, 2), ["='In voices'!D9", null]);

  const xml = partOf(output, "xl/worksheets/sheet1.xml");
  assert.match(xml, /<dimension ref="A1:D9"/);
  assert.match(xml, /autoFilter ref="A3:D7".*mergeCell ref="A9:B9".*sqref="C4:C7".*sqref="C4:C7"/s);
  assert.match(partOf(output, "xl/workbook.xml"), /\$A\$1:\$H\$32.*\$A\$3:\$D\$7/s);
  assert.match(partOf(output, "xl/comments1.xml"), /ref="A9"/);
  assert.match(partOf(output, "xl/drawings/vmlDrawing1.vml"), /<x:Row>8</);
  assert.match(partOf(output, "xl/drawings/drawing1.xml"), /<xdr:row>10</);
  assert.doesNotMatch(partOf(output, "xl/charts/chart1.xml"), /numCache/);

  const [{ text }] = await extract(output);
  assert.match(text, /Total\t\t3300\t4950\n/);
  assert.match(text, /\tGross\nV4\t150\nV5\t300\nV4\t1500\nV9\t3000/);
  assert.match(text, /Gross\t4950\nV4\t1100/);
});

test("rows land where a person would type them", async () => {
  const waiting = (n) => [null, null, `=B${n}*2`];
  const cases = [
    [DATA, "A4:C5", { C5: "B5*2" }],
    [[...DATA, ["Total", "=SUM(B2:B3)"]], "A4:C5", { B6: "SUM(B2:B5)" }],
    [[...DATA, [], [null, "=SUM(B2:B4)"]], "A4:C5", { B7: "SUM(B2:B6)" }],
    [[...DATA, [], [], [], ["合計", "=SUM(B2:B6)"]], "A4:C5", { B7: "SUM(B2:B6)", C5: "B5*2" }],
    [[...DATA, waiting(4), [null, null, "=SUM(C2:C4)"]], "A4:C5", { C5: "B5*2", C6: "SUM(C2:C5)" }],
    [[...DATA, waiting(4), waiting(5), waiting(6)], "A4:C5", { C6: "B6*2" }],
    [[...DATA, [], ["A remark"]], "A4:C5", {}],
    [[HEADER, ["a", 1], ["Total", "=SUM(B2:B2)"]], "A3:C4", { B5: "SUM(B2:B4)" }],
    [[HEADER], "A2:C3", {}],
    [
      [HEADER, ["a", 1, "=SUM(B2:B$3)"], ["b", 2, "=SUM(B3:B$3)"]],
      "A4:C5",
      { C2: "SUM(B2:B$5)", C3: "SUM(B3:B$5)", C4: "SUM(B4:B$5)" },
    ],
    [[...DATA, ["Year", "=SUM(B2:B3)", 2024]], "A4:C5", { B6: "SUM(B2:B5)" }],
    [[HEADER, DATA[1], ["Total", 5, "=B3*2"], ["b", 2, "=B4*2"]], "A5:C6", { C6: "B6*2" }],
    [
      [...DATA, ...[4, 5].map((n) => ["a", null, `=SUMIF($A$2:$A$3,A${n},$B$2:$B$3)`])],
      "A4:C5",
      { C7: "SUMIF($A$2:$A$5,A7,$B$2:$B$5)" },
    ],
    [[], "A1:B3", {}],
    [[...DATA, ["合計金額（税込）", 3]], "A4:C5", {}],
    [[...DATA, ["c", 3, 99]], "A5:C6", { C5: "B5*2", C6: "B6*2" }],
    [[HEADER, ["a", 1, "=B2*2"], ["b", 2, 5], ["c", 3, 7]], "A5:C6", { C5: undefined }],
    [[HEADER, ["a", 1, "=B2/B3*H1"], ["Total", "=SUM(B2:B2)"]], "A3:C4", { C4: "B4/B5*H1" }],
    [[HEADER, ["a", 1, "=N(C1)+B2"]], "A3:C4", { C4: "N(C3)+B4" }],
    [
      [
        [...HEADER, null, "Far"],
        ...[2, 3].map((n) => ["a", 1, 2, null, `=B${n}`]),
        [null, null, null, null, "=SUM(E2:E3)"],
      ],
      "A4:E5",
      { E4: "B4", E6: "SUM(E2:E5)" },
    ],
    [
      [
        [...HEADER, null, "Who", "Sum"],
        ...[2, 3].map((n) => ["a", 1, 2, null, "a", `=SUMIF(A$2:A$3,E${n},B$2:B$3)`]),
      ],
      "A4:E5",
      { F3: "SUMIF(A$2:A$5,E3,B$2:B$5)", F4: undefined },
    ],
    [
      [...DATA, ["Net", "=SUM(B2:B3)"], ["Post", 5], ["Due", "=SUM(B4:B5)"]],
      "A4:C5",
      { B6: "SUM(B2:B5)", B8: "SUM(B6:B7)" },
    ],
    [
      [
        [...HEADER, "Share", "Typed", null, "Far"],
        ["a", 1, "=SUM(B$2:B2)", "=B2/SUM(B2:B3)*H1", "=1+2", null, "=B2"],
        ["b", 2, "=SUM(B$2:B3)", "=B3/SUM(B2:B3)*H1", "=3+4", null, "=B3"],
      ],
      "A4:G5",
      {
        ...{ C3: "SUM(B$2:B3)", C5: "SUM(B$2:B5)", E5: undefined, G5: "B5" },
        ...{ D2: "B2/SUM(B2:B5)*H1", D3: "B3/SUM(B2:B5)*H1", D5: "B5/SUM(B2:B5)*H1" },
      },
    ],
  ];
  const results = await edit(...cases.map(([rows]) => appending(rows)));
  cases.forEach(([, range, formulas], i) => {
    const { texts } = formulasOf(results[i].output);
    const found = Object.fromEntries(Object.keys(formulas).map((cell) => [cell, texts[cell]]));
    assert.deepEqual([i, results[i].data.appended[0].range, found], [i, range, formulas]);
  });
  assert.match(partOf(results[6].output, "xl/s0.xml"), /<c r="A7"[^>]*><is><t>A remark/);
});

test("a range of only the last rows stays, and the message names what is left behind", async () => {
  const months = [HEADER, ...[1, 2, 3, 4, 5, 6].map((n) => [`m${n}`, n, n])];
  const summing = (...formulas) => [
    xlsx({ A: sheet(months), B: sheet([formulas]) }),
    { appendRows: { A: NEW } },
  ];
  const byRows = {
    parts: {
      "xl/_rels/s0.xml.rels": relate([["drawing", "d.xml"]]),
      "xl/_rels/d.xml.rels": relate([["chart", "c.xml"]]),
      "xl/d.xml": "<wsDr/>",
      "xl/c.xml": "<chartSpace><ser><val><f>A!$B$7:$C$7</f></val></ser></chartSpace>",
    },
  };
  const [quarters, whole, chart] = await edit(
    summing("=SUM(A!B2:B4)", "=SUM(A!B5:B7)", "=A!C7"),
    summing("=SUM(A!B2:B7)", "=SUM(A!B3:B7)", "=SUM(A!B5:B8)"),
    appending(months, byRows),
  );
  const formulas = ({ output }) => Object.values(formulasOf(output, "xl/s1.xml").texts);
  assert.deepEqual(formulas(quarters), ["SUM(A!B2:B4)", "SUM(A!B5:B7)", "A!C7"]);
  assert.match(quarters.message, /^B!B1 still refers to A!B5:B7.*There are more like it\.$/);
  assert.deepEqual(formulas(whole), ["SUM(A!B2:B9)", "SUM(A!B3:B9)", "SUM(A!B5:B9)"]);
  assert.match(whole.message, /^Wrote/);
  assert.match(chart.message, /^A chart still refers to A!B7:C7/);
});

test("a section of a budget is named by its label, and shares the header", async () => {
  const section = (label, n) => [
    [label],
    ["a", 1],
    ["b", 2],
    ["Subtotal", `=SUM(B${n}:B${n + 1})`],
  ];
  const rows = [HEADER, ...section("Home", 3), ...section("Food", 7), ["Total", "=B5+B9"]];
  const [{ output }] = await edit([
    xlsx({ A: sheet(rows) }),
    { appendRows: { "A!A2": NEW, "A!A6": NEW } },
  ]);
  assert.deepEqual(formulasOf(output).texts, {
    B7: "SUM(B3:B6)",
    B13: "SUM(B9:B12)",
    B14: "B7+B13",
  });
});

test("a chart under the list makes way, and one beside it stays", async () => {
  const corner = (name, column, row) => `<${name}><col>${column}</col><row>${row}</row></${name}>`;
  const drawn = (column) => ({
    parts: {
      "xl/_rels/s0.xml.rels": relate([["drawing", "d.xml"]]),
      "xl/d.xml": `<wsDr><a>${corner("from", column, 4)}${corner("to", 9, 9)}</a></wsDr>`,
    },
  });
  const [under, beside] = await edit(appending(DATA, drawn(1)), appending(DATA, drawn(4)));
  assert.match(partOf(under.output, "xl/d.xml"), /<row>6<.*<row>11</);
  assert.match(partOf(beside.output, "xl/d.xml"), /<row>4<.*<row>9</);
});

test("a table grows, with its totals, its filter and its column's formula", async () => {
  const totals = [...DATA, ["Total", "=SUBTOTAL(109,T[Count])"]];
  const rule = "<calculatedColumnFormula>T[[#This Row],[Count]]*2</calculatedColumnFormula>";
  const input = xlsx({ A: sheet(totals) }, table('ref="A1:C4" totalsRowCount="1"'));
  const [withTotals, empty, edited] = await edit(
    [input, { appendRows: { t: NEW } }],
    appending([HEADER], table('ref="A1:C2"', rule)),
    [input, { cells: { A1: "Item", C2: { formula: "[@Count]" }, A4: "All" } }],
  );
  assert.deepEqual(withTotals.data.appended, [
    { sheet: "A", table: "T", range: "A4:C5", inserted: 2 },
  ]);
  assert.match(partOf(withTotals.output, "xl/t.xml"), /ref="A1:C6".*ref="A1:C5"/);
  assert.deepEqual(formulasOf(withTotals.output).saved, ["C2", "C3"]);
  assert.match(partOf(empty.output, "xl/t.xml"), /"T" ref="A1:C3"/);
  assert.equal(formulasOf(empty.output).texts.C3, "T[[#This Row],[Count]]*2");
  assert.equal(formulasOf(edited.output).texts.C2, "T[[#This Row],[Count]]");
  assert.match(partOf(edited.output, "xl/t.xml"), /name="Item" totalsRowLabel="All"/);
  await refuse(
    refusing([input, { cells: { A1: "Thing" } }], /heading of the table T/),
    refusing([input, { appendRows: { T: [[1, 2, 3, 4]] } }], /more values than the table T/),
    refusing([input, { appendRows: { T: NEW, A: NEW } }], /each other's way/),
  );
});

test("a new row has the height and merges of the one above, if its sheet allows it", async () => {
  const rows = sheet([
    ["Item", null, "Count"],
    ["a", null, 1],
  ]).replace('<row r="2"', '<row r="2" ht="30" customHeight="1" hidden="1"');
  const merges = '<mergeCells><mergeCell ref="A1:B1"/><mergeCell ref="A2:B2"/></mergeCells>';
  const options = { appendRows: { A: [{ Item: "b", Count: 2 }] } };
  const [{ output }] = await edit([xlsx({ A: rows }, { tail: merges }), options]);
  assert.match(
    partOf(output, "xl/s0.xml"),
    /<row r="3" ht="30" customHeight="1">.*r="C3".*ref="A3:B3"/,
  );
  await refuse(
    refusing(
      [xlsx({ A: rows }, { tail: `<sheetProtection sheet="1"/>${merges}` }), options],
      /A!A3 is locked/,
    ),
  );
});

test("shared formulas follow an insertion, and cells are addressed as they were", async () => {
  const shared = (text, ref) =>
    `<c r="?"><f t="shared" si="0"${text ? ` ref="${ref}"` : ""}>${text}</f><v>1</v></c>`;
  const rows = [
    HEADER,
    ["a", 1, shared("B2/B$4", "C2:C4")],
    ["b", 2, shared("")],
    ["Total", "=SUM(B2:B3)", shared("")],
  ];
  const [input, options] = appending(rows);
  const [{ output, message }] = await edit([
    input,
    { ...options, cells: { A4: "Sum", E1: { formula: "B4+B3" } } },
  ]);
  assert.deepEqual(formulasOf(output).texts, {
    ...{ E1: "B6+B3", C2: "B2/B$6", C3: "", C4: "B4/B$6", C5: "B5/B$6" },
    ...{ B6: "SUM(B2:B5)", C6: "" },
  });
  assert.match(partOf(output, "xl/s0.xml"), /t="shared" ref="C2:C6".*r="A6".*>Sum</);
  assert.match(message, /A!E1 still refers to A!B3, where the list ended/);
});

test("a pivot table's source grows, and its old figures go", async () => {
  const input = xlsx(
    { A: sheet(DATA), P: sheet([HEADER, ["a", 1], ["b", 2]]) },
    {
      related: [["pivotCacheDefinition", "cache.xml"]],
      parts: {
        "xl/_rels/s1.xml.rels": relate([["pivotTable", "pivot.xml"]]),
        "xl/_rels/pivot.xml.rels": relate([["pivotCacheDefinition", "cache.xml"]]),
        "xl/pivot.xml": '<p><location ref="A1:B3" firstDataRow="1" firstDataCol="1"/></p>',
        "xl/cache.xml":
          '<p><cacheSource><worksheetSource ref="A1:C3" sheet="A"/></cacheSource></p>',
      },
    },
  );
  const [{ output, message }] = await edit([input, { appendRows: { A: NEW } }]);
  assert.match(partOf(output, "xl/cache.xml"), /refreshOnLoad="1".*ref="A1:C5"/);
  assert.match(message, /pivot tables such as that in P!A1:B3/);
  assert.doesNotMatch(partOf(output, "xl/s1.xml"), /<v>/);
  await refuse(refusing([input, { cells: { "P!B2": 1 } }], /is in a pivot table/));
});

test("rows that could land wrongly are refused, until the list is named", async () => {
  const twice = [...DATA, [], HEADER, ["x", 1, 2]];
  const sections = [
    ...DATA,
    [null, "=SUM(B2:B3)"],
    HEADER,
    ["x", 1],
    ["y", 2],
    [null, "=SUM(B6:B7)"],
  ];
  const array = '<c r="?"><f t="array" ref="E3:E4">B2:B3</f></c>';
  await refuse(
    refusing(appending(twice), /more than one list.*"A!A1"/),
    refusing(appending(sections), /sections with totals of their own/),
    refusing(appending([...DATA, ["Total", "=B2+B3"]]), /A!B4 takes its cells one by one/),
    refusing(appending([...DATA, ["To pay", "=B2+B3"]]), /A!B4 takes its cells one by one/),
    refusing(
      appending([["To", "Ito", null, "No.", 7], ["At", "Kobe"], [], [...HEADER, "Tax"], DATA[1]]),
      /header: "A!A4"/,
    ),
    refusing(appending(DATA, {}, [{ Cuont: 1 }]), /no column "Cuont". It has "Item","Count"/),
    refusing(appending(DATA, {}, ["a", 1]), /neither a list nor an object/),
    refusing(
      appending([HEADER, DATA[1], [...DATA[2], null, array], ["Total", "=SUM(B2:B3)"]]),
      /cut into an array formula at A!E3:E4/,
    ),
    refusing(
      appending([...DATA, [null, null, null, null, "x"]], {}, [[1, 2, 3, 4, 5]]),
      /would overwrite A!E4/,
    ),
  );
  const results = await edit(
    [xlsx({ A: sheet(twice) }), { appendRows: { "A!A1": NEW, "A!A5": [["z", 9]] } }],
    [xlsx({ A: sheet(sections) }), { appendRows: { "A!A5": [["z", 9]] } }],
  );
  assert.deepEqual(
    results[0].data.appended.map(({ range }) => range),
    ["A4:C5", "A9:C9"],
  );
  assert.equal(formulasOf(results[1].output).texts.B9, "SUM(B6:B8)");
  const [{ rows }] = await succeed(["readTable", { input: results[0].output }]);
  assert.deepEqual(
    rows.map(([item]) => item),
    ["Item", "a", "b", "c", "d", "Item", "x", "z"],
  );
});
