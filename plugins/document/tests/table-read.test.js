import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { callAll, place, read, refuse, succeed } from "./support.js";
import { csv, expectRows, ods, styled, toRows, toTable, xlsx } from "./table-support.js";

const ROWS = [
  ["品名", "code", "price", "day"],
  ["Tea, green", "00123", 1234.5, "2024-01-25"],
  ['Two\n"lines"', "98101", -3, "2024-02-03"],
];
const CLEAN =
  '品名,code,price,day\n"Tea, green",00123,1234.5,2024-01-25\n"Two\n""lines""",98101,-3,2024-02-03\n';
const separated = (mark) => CLEAN.replace(/,(?! )/g, mark);
const column = (...cells) => cells.map((cell) => [cell]);
const messagesOf = async (...inputs) =>
  (await callAll(inputs.map((input) => ["readTable", { input }]))).map(({ message }) => message);

const FORMATS = { formats: ["00000", 14] };
const CELLS = [
  ROWS[0],
  [ROWS[1][0], styled(1, 123), 1234.5, styled(2, 45316)],
  [ROWS[2][0], styled(1, 98101), -3, styled(2, 45325)],
];

test("a CSV gives the same rows however it was saved", async () => {
  const dated = (first, second) => CLEAN.replace("2024-01-25", first).replace("2024-02-03", second);
  const quoted = ROWS.map((row) => row.map((cell) => `"${`${cell}`.replaceAll('"', '""')}"`));
  const forms = [
    CLEAN,
    `\ufeff${CLEAN}`,
    Buffer.from(`\ufeff${separated("\t")}`, "utf16le"),
    CLEAN.trimEnd(),
    CLEAN.replaceAll("\n", "\r\n"),
    CLEAN.replaceAll("\n", "\r"),
    ...[";", "\t", "|", ", "].map(separated),
    `sep=:\r\n${separated(":")}`,
    `\n${CLEAN.replace("25\n", "25\n\n,,,\n \n")}\n\n`,
    CLEAN.replace(/(day|25|03)\n/g, "$1,,\n"),
    quoted.join("\n"),
    [ROWS[0], ...quoted.slice(1)].join("\n"),
    CLEAN.replace("00123", '="00123"').replace("98101", "'98101"),
    CLEAN.replace("1234.5", '"1,234.50"'),
    ...["1234,5", "1.234,50", "1\u202f234,5", "1'234.5", "1,2345E+03"].map((number) =>
      separated(";").replace("1234.5", number),
    ),
    CLEAN.replace("1234.5", "１２３４．５").replace("-3", "▲3"),
    dated("2024/1/25", "2024年2月3日"),
    dated("1/25/2024", "2/3/2024"),
    dated("25/01/2024", "03/02/2024"),
    dated("25.01.2024", "令和6年2月3日"),
    dated("25-Jan-2024", '"February 3, 2024"'),
  ];
  const results = await expectRows(...forms.map((form) => [csv(form), ROWS]));
  results.forEach(({ titleRows }) => assert.deepEqual(titleRows, []));
});

test("an XLSX gives the same rows however it was saved", async () => {
  const shared = (i) => `<c t="s"><v>${i}</v></c>`;
  const strings = [
    '<r><t>品</t></r><r><rPr><b/></rPr><t>名</t></r><rPh sb="0" eb="2"><t>ヒンメイ</t></rPh>',
    "<t/>",
    "<t>Two_x000D_\n&quot;lines&quot;</t>",
  ];
  const forms = [
    xlsx({ A: toRows(CELLS) }, FORMATS),
    xlsx({ A: toRows([[], CELLS[0], [null, null], CELLS[1], CELLS[2], []]) }, FORMATS),
    xlsx({ A: toRows(CELLS.map((row) => [null, ...row, '<c s="2"/>', ""])) }, FORMATS),
    xlsx({ Old: toRows([[1]]), A: toRows(CELLS) }, { ...FORMATS, hidden: ["Old"] }),
    xlsx(
      { A: toRows(CELLS).replace("45316", "43854").replace("45325", "43863") },
      { ...FORMATS, settings: '<workbookPr date1904="1"/>' },
    ),
    xlsx(
      {
        A: toRows([
          [shared(0), ...ROWS[0].slice(1), shared(1)],
          [ROWS[1][0], "00123", "<c><f>2469/2</f><v>1234.5</v></c>", styled(2, 45316)],
          [shared(2), '<c t="str"><f>A1</f><v>98101</v></c>', -3, '<c t="d"><v>2024-02-03</v></c>'],
        ]),
      },
      { ...FORMATS, strings },
    ),
    xlsx({ A: toRows(CELLS) }, { ...FORMATS, slash: "\\" }),
  ];
  await expectRows(...forms.map((input) => [input, ROWS]));
});

test("titles are set apart, and raw keeps them", async () => {
  const titles = [
    ["Sales, 2024", null],
    ["By:", "Sato"],
  ];
  const inputs = [
    csv(`"Sales, 2024"\nBy:,Sato\n\n${CLEAN}`),
    csv(`Sales, 2024;;;\nBy:;Sato;;\n;;;\n${separated(";")}`),
    xlsx({ A: toRows([...titles, [], ...CELLS]) }, FORMATS),
  ];
  const results = await expectRows(...inputs.map((input) => [input, ROWS]));
  results.forEach(({ titleRows }) => assert.deepEqual(titleRows, titles));
  assert.match((await messagesOf(inputs[0]))[0], /Row 4 was taken as the header.*titleRows/);

  // prettier-ignore
  await expectRows(
    [csv("Title\n\na, 1.50\n"), [["Title", null], [null, null], ["a", " 1.50"]], { raw: true }],
    [xlsx({ A: toRows([["Title"], [], ["a", 1]]) }), [["Title", null], [null, null], ["a", 1]], { raw: true }],
    [csv("Title\narea,2023,2024\nEast,1,2"), [["area", 2023, 2024], ["East", 1, 2]]],
    [csv(",name\na,b\n"), [[null, "name"], ["a", "b"]]],
    [csv("name,\na,1\n"), [["name", null], ["a", 1]]],
    [csv("name\na;b\nc\n"), column("name", "a;b", "c")],
  );
});

test("what only looks like a number or a date stays text", async () => {
  const texts = [
    "+819012345678",
    "12E3",
    "192.168.100.200",
    "1.2.3",
    "2024-02-30",
    "1/2/2024",
    "5%",
  ];
  const long = "12345678901234567890";
  const input = csv(texts.join("\n"));
  // prettier-ignore
  await expectRows(
    [input, column(...texts), { decimal: "," }],
    [csv(`id\n${long}\n7`), column("id", long, "7")],
    [xlsx({ A: toRows([[`<c><v>${long}</v></c>`], ["7"], [7]]) }), column(long, "7", 7)],
    [csv("01,02\n5,TRUE\n0,false"), [["01", "02"], [5, true], [0, false]]],
    [csv('a,b\n1,"2"\n"Big" Ben,5" disk'), [["a", "b"], [1, "2"], ['"Big" Ben', '5" disk']]],
    [csv("2024/1/5 9:05\n1/25/2024 12:30:15 AM"), column("2024-01-05T09:05:00", "2024-01-25T00:30:15")],
  );
  const messages = await messagesOf(input, csv('a,b\nx,"1,234"'), csv("a,b\nx,y\nz,1,234"));
  assert.match(messages[0], /"1\/2\/2024" on line 6 stay as they are/);
  assert.match(messages[1], /line 2, "1,234" was read as 1234.*decimal/);
  assert.match(messages[2], /Line 3 has more cells than the header/);
  const mixed = await messagesOf(csv("a\n1\n$2"), xlsx({ A: toRows([["a"], ["1.5"]]), B: "" }));
  assert.match(mixed[0], /A3, "\$2", are text/);
  assert.match(mixed[1], /A2, "1.5", are text.*one of 2 sheets/);
});

test("an ambiguous CSV names the line, the value and the option", async () => {
  const numbers = csv('a;b\n"x\ny";5\nz;1.234\n');
  const single = csv("price\n3\n1,5\n2,25\n");
  const japanese = csv(Buffer.from("93fa967b2c87400a", "hex"));
  const jis = csv("\x1b$BF|K\\\x1b(B\n");
  await refuse(
    ["readTable", { input: numbers }, /line 4, "1.234" is 1.234 with decimal: "." and 1234 with/],
    ["readTable", { input: single }, /line 3, "1,5" may be one number or two cells.*delimiter/],
    ["readTable", { input: japanese }, /not UTF-8.*encoding: "CP932"/],
    ["readTable", { input: jis }, /not UTF-8.*encoding: "ISO-2022-JP"/],
    ["readTable", { input: csv('a,b\n1,"open\n2,3\n') }, /quote that opens a cell on line 2/],
    ["readTable", { input: single, delimiter: '"' }, /delimiter must be/],
    ["readTable", { input: numbers, sheet: "A" }, /no sheets/],
    ["readTable", { input: place("page.html", "<html></html>") }, /html, not CSV/],
  );
  // prettier-ignore
  await expectRows(
    [numbers, [["a", "b"], ["x\ny", 5], ["z", 1234]], { decimal: "," }],
    [numbers, [["a", "b"], ["x\ny", 5], ["z", 1.234]], { decimal: "." }],
    [csv("a;b\n0,5;1.234"), [["a", "b"], [0.5, 1234]]],
    [single, column("price", 3, 1.5, 2.25), { delimiter: ";" }],
    [japanese, [["日本", "①"]], { encoding: "CP932" }],
    [jis, [["日本"]], { encoding: "ISO-2022-JP" }],
    [csv(Buffer.from("fffe000061000000", "hex")), [["a"]]],
  );
});

test("an XLSX's number formats tell dates and codes from numbers", async () => {
  const cases = [
    [22, 45296.4375, "2024-01-05T10:30:00"],
    [31, 45296, "2024-01-05"],
    [57, 45296, "2024-01-05"],
    [32, 0.4375, "10:30:00"],
    [46, 1.5, "36:00:00"],
    [14, 59, "1900-02-28"],
    [14, 61, "1900-03-01"],
    [14, -1, -1],
    [14, 45296.99999999999, "2024-01-06"],
    ['[$-411]ggge"年"m"月"d"日";@', 45296, "2024-01-05"],
    ['m"月"', 45296, "2024-01-05"],
    ["yyyy/m/d h:mm:ss.000", 45296 + 0.25 / 86400, "2024-01-05T00:00:00.250"],
    ["h:mm AM/PM", 0.75, "18:00:00"],
    ['#,##0" days";[Red]\\-#,##0', 45296, 45296],
    ["0.00E+00", 5, 5],
    ["General", 5, 5],
    ["0%", 0.12, 0.12],
    ["[&lt;=999]000;[&lt;=99999]000\\-00;000\\-0000", 600001, "060-0001"],
  ];
  const rows = toRows(cases.map(([, number], i) => [styled(i + 1, number)]));
  const input = xlsx({ A: rows }, { formats: cases.map(([format]) => format) });
  await expectRows([input, cases.map(([, , expected]) => [expected])]);
});

test("an XLSX's booleans, errors, formulas and far cells are all there", async () => {
  const input = xlsx({
    A: `<row r="900000"><c r="D900000" t="b"><v>0</v></c><c r="A900000"><f>D1+1</f><v>5</v></c></row>
      <row r="1"><c r="A1" t="b"><v>1</v></c><c t="e"><f>1/0</f><v>#DIV/0!</v></c>
      <c t="str"><f>""</f><v></v></c><c><v>4</v></c></row>`,
  });
  await expectRows([
    input,
    [
      [true, "#DIV/0!", null, 4],
      [5, null, null, false],
    ],
  ]);
});

test("sheets are chosen by name or number, and each is a page of text", async () => {
  const sheets = { Old: toRows([[1]]), 売上: toRows([["a", null, 2.5]]), Blank: "" };
  const input = xlsx(sheets, { hidden: ["Old"] });
  const [first] = await expectRows(
    [input, [["a", null, 2.5]]],
    [input, [[1]], { sheet: "Old" }],
    [input, [], { sheet: 3 }],
  );
  assert.deepEqual(
    [first.sheet, first.sheets, first.hiddenSheets],
    ["売上", ["Old", "売上", "Blank"], ["Old"]],
  );
  const [all, one] = await succeed(
    ["extractText", { input }],
    ["extractText", { input, pages: [2] }],
  );
  assert.deepEqual(
    all.pages.map(({ text }) => text),
    ["Old\n1", "売上\na\t\t2.5", "Blank"],
  );
  assert.deepEqual(one.pages, [all.pages[1]]);

  const broken = (cell) => ({ input: xlsx({ A: toRows([[cell]]) }) });
  const cut = place("cut.xlsx", read(input.split("/").pop()).subarray(0, 700));
  await refuse(
    ["readTable", { input, sheet: "Nope" }, /no sheet "Nope".*1 to 3.*"売上"/],
    ["readTable", { input: xlsx({ A: "" }, { hidden: ["A"] }) }, /only hidden sheets/],
    ["readTable", { input: cut }, /cut short/],
    ["readTable", broken("<c><v>1</c>"), /damaged/],
    ["readTable", broken('<c t="s"><v>9</v></c>'), /value of A1 in "A"/],
    ["readTable", broken('<c r="XFE1"><v>9</v></c>'), /outside the sheet/],
  );
});

test("an ODS's repeats are spread, and its comments left out", async () => {
  const cell = (attributes, content = "") =>
    `<table:table-cell ${attributes}>${content}</table:table-cell>`;
  const row = (repeats, ...cells) =>
    `<table:table-row table:number-rows-repeated="${repeats}">${cells.join("")}</table:table-row>`;
  const typed = (type, name, value) => `office:value-type="${type}" office:${name}="${value}"`;
  const blank = '<table:table-cell table:number-columns-repeated="16000"/>';
  const text = `<office:annotation><text:p>Note</text:p></office:annotation>
    <text:p>a<text:s text:c="2"/><text:span>b</text:span></text:p><text:p>c</text:p>`;
  const rows = [
    row(2, cell(`${typed("float", "value", 1.5)} table:number-columns-repeated="3"`), blank),
    row(1000, blank),
    row(
      1,
      cell('office:value-type="string"', text),
      "<table:covered-table-cell/>",
      cell(`table:formula="of:=1+1" ${typed("float", "value", 2)}`),
    ),
    row(
      1,
      cell(typed("float", "value", 7), "<text:p>007</text:p>"),
      cell(typed("time", "time-value", "PT36H05M00S")),
      cell(typed("boolean", "boolean-value", true)),
    ),
    row(1_000_000, blank),
  ];
  const input = ods(`<table:table table:name="Old" table:style-name="hidden"/>
    <table:table table:name="A">${rows.join("")}</table:table>`);
  const [{ sheets }] = await expectRows([
    input,
    [
      [1.5, 1.5, 1.5],
      [1.5, 1.5, 1.5],
      ["a  b\nc", null, 2],
      ["007", "36:05:00", true],
    ],
  ]);
  assert.deepEqual(sheets, ["Old", "A"]);

  const beyond = row(2e9, cell(typed("float", "value", 1)));
  await refuse(["readTable", { input: ods(`<table:table>${beyond}</table:table>`) }, /outside/]);
});

test("a cell that holds its value in two forms is read once", async () => {
  const cells = [
    '<c t="inlineStr"><v>a</v><is><t>a</t></is></c>',
    '<c t="s"><v>0</v><is><t>bc</t></is></c>',
    "<c><v>12</v><is><t>12</t></is></c>",
    '<c t="str"><is><t>d</t></is><v>d</v></c>',
  ];
  const strings = ["<t>bc</t><r><t>b</t></r><r><t>c</t></r>"];
  const both = 'office:value-type="string" office:string-value="e"';
  await expectRows(
    [xlsx({ A: toRows([cells]) }, { strings }), [["a", "bc", 12, "d"]]],
    [ods(toTable("A", [[[both, "<text:p>e</text:p>"]]])), [["e"]]],
  );
});

test("a decimal of any length is read as the nearest number, from CSV and XLSX", async () => {
  const decimal = fc.stringMatching(/^-?(0|[1-9][0-9]{0,8})\.[0-9]{0,6}[1-9]$/);
  const texts = fc.sample(decimal, { seed: 5, numRuns: 2000 });
  const rows = column("n", ...texts.map(Number));
  const [text, , book] = await succeed(
    ["readTable", { input: place("decimals.csv", ["n", ...texts].join("\n")), decimal: "." }],
    ["writeTable", { rows, output: "/Documents/decimals.xlsx" }],
    ["readTable", { input: "/Documents/decimals.xlsx" }],
  );
  assert.deepEqual(text.rows, rows);
  assert.deepEqual(book.rows, rows);
});
