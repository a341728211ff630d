// Formulas whose saved values are missing or stale, with LibreOffice and without.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { Home, until } from "../../../tests/e2e/support/home.js";
import { at, callAll, documentTool, home, read, succeed } from "./support.js";
import { expectRows, extract, ods, toRows, toTable, xlsx } from "./table-support.js";

const SLOW = { timeout: 180_000 };
const ASKS = { settings: '<calcPr fullCalcOnLoad="1"/>' };
const FROM_EXCEL = { related: [["calcChain", "chain.xml"]] };

const formula = (text, value) => `<c><f>${text}</f>${value === null ? "" : `<v>${value}</v>`}</c>`;
const sum = (value, options) => xlsx({ A: toRows([[999, 120, formula("A1+B1", value)]]) }, options);
const float = (value) => `office:value-type="float" office:value="${value}"`;
const odfSum = (saved) =>
  ods(toTable("A", [[[float(999)], [float(120)], [`table:formula="of:=[.A1]+[.B1]" ${saved}`]]]));

test("a stale workbook is calculated for text, CSV and PDF", SLOW, async () => {
  const input = sum(220, ASKS);
  const [{ text }] = await extract(input);
  assert.equal(text, "A\n999\t120\t1119");
  await succeed(...["csv", "pdf"].map((type) => ["convert", { input, output: at(`sum.${type}`) }]));
  assert.match(read("sum.csv", "utf8"), /999,120,1119/);
  assert.match((await extract(at("sum.pdf")))[0].text, /1119/);
});

test("placeholders are calculated, in XLSX and ODS", SLOW, async () => {
  await expectRows(...[sum(0), odfSum(float(0))].map((input) => [input, [[999, 120, 1119]]]));
});

test("only formulas change, and one that LibreOffice lacks is text", SLOW, async () => {
  const long = "12345678901234567890";
  const rows = [
    [1, '<c><f t="array" ref="B1:B2">A1:A2*B!A1</f></c>', formula("_xlfn.NOSUCH(1)", null)],
    [2, 7, `<c><v>${long}</v></c>`],
    ['<c s="1"><f>45295+A1</f></c>', formula("A1&lt;A2", null), formula("1/0", null)],
  ];
  const input = xlsx({ A: toRows(rows), B: toRows([[10]]) }, { formats: [14] });
  const [{ data, message }] = await callAll([["readTable", { input }]]);
  assert.deepEqual(data.rows, [
    [1, 10, "=_xlfn.NOSUCH(1)"],
    [2, 20, long],
    ["2024-01-05", true, "#DIV/0!"],
  ]);
  assert.match(message, /LibreOffice calculated them.*C1 of "A" may need a function/);
});

test("a function that LibreOffice lacks gives no value, however it is hidden", SLOW, async () => {
  const hidden = "IFERROR(_xlfn.NOSUCH(1),0)";
  const doubted = [
    "COUNT('It''s'!A:A)",
    "IFERROR(A1+1,0)",
    'COUNT(INDIRECT("A1"))',
    "ISNUMBER(Total)",
    "SUM(1:1)",
  ];
  const sound = [
    "'It''s'!B1*2",
    '_xlfn.CONCAT("NOSUCH(","A1")',
    "LOG10(100)+1E1",
    "IFERROR(1/0,7)",
  ];
  const filled = [
    `<c><f t="shared" si="0" ref="A3:B3">'It''s'!B$2+1</f></c>`,
    '<c><f t="shared" si="0"/></c>',
  ];
  const open = (texts) => texts.map((text) => formula(text, null));
  const input = xlsx({
    A: toRows([open(doubted.slice(0, 4)), open(sound), filled, open(doubted.slice(4))]),
    "It's": toRows([
      [formula(hidden, null), 4],
      [null, null, formula(hidden, null)],
    ]),
  });
  const named = xlsx(
    { A: toRows([open(["IFERROR(Total,0)", "1+1"])]) },
    {
      settings:
        '<definedNames><definedName name="Total">_xlfn.NOSUCH(1)</definedName></definedNames>',
    },
  );
  const odf = ["IFERROR(NOSUCH(1);0)", "[.A1]+1", "SQRT([.D1])", "4"];
  const texts = (list) => list.map((text) => `=${text}`);
  await expectRows(
    [
      input,
      [
        texts(doubted.slice(0, 4)),
        [8, "NOSUCH(A1", 12, 7],
        [1, "=(filled from A3)", null, null],
        ["=SUM(1:1)", null, null, null],
      ],
    ],
    [named, [["=IFERROR(Total,0)", 2]]],
    [
      ods(toTable("A", [odf.map((text) => [`table:formula="of:=${text}"`])])),
      [[...texts(odf.slice(0, 2)), 2, 4]],
    ],
  );
});

test("a saved value that LibreOffice cannot calculate stays, also in a PDF", SLOW, async () => {
  const saved = '<c t="str"><f>IFERROR(_xlfn.NOSUCH(1),"none")</f><v>kept</v></c>';
  const input = xlsx({
    A: toRows([[21, saved, formula("A1*2", null)], [formula("COUNT(B1)", null)]]),
  });
  const [table, pdf] = await callAll([
    ["readTable", { input }],
    ["convert", { input, output: at("kept.pdf") }],
  ]);
  assert.deepEqual(table.data.rows, [
    [21, "kept", 42],
    ["=COUNT(B1)", null, null],
  ]);
  assert.match(table.message, /B1 of "A" .* keep their saved values/);
  assert.match(pdf.message, /B1 of "A" may need a function .* show their text/);
  assert.match((await extract(at("kept.pdf")))[0].text, /kept\s+42\s+=COUNT\(B1\)/);
});

test("a workbook that is current keeps its saved values", async () => {
  await succeed(["writeTable", { rows: [[999, 120, 0]], output: at("own.xlsx") }]);
  await expectRows(
    [sum(220), [[999, 120, 220]]],
    [sum(0, FROM_EXCEL), [[999, 120, 0]]],
    [odfSum(float(220)), [[999, 120, 220]]],
  );
  assert.equal((await callAll([["readTable", { input: at("own.xlsx") }]]))[0].message, "Done.");
});

test("without LibreOffice, no stale value is given", SLOW, async (t) => {
  const bare = Home.for(t);
  const hide = 'mount -t tmpfs none /usr/lib/libreoffice && exec "$0"';
  const command = ["-rm", "sh", "-c", hide, bare.program("sunabad")];
  const daemon = promisify(execFile)("unshare", command, { env: bare.env });
  t.after(() => daemon);
  await until(() => fs.existsSync(path.join(bare.folder, "socket")), "the daemon listens");

  const filled = ['<c><f t="shared" si="0">1+1</f></c>', '<c><f t="shared" si="0"/></c>'];
  const inputs = [
    sum(220, ASKS),
    sum(220, { settings: '<calcPr calcCompleted="0"/>' }),
    sum(0),
    sum(null, FROM_EXCEL),
    odfSum(""),
    xlsx({ A: toRows([filled]) }),
  ];
  inputs.forEach((input) => bare.place(input, fs.readFileSync(home.real(input))));
  const body = `return Promise.all(input.inputs.map((input) => document.readTable({ input })));`;
  const results = await (await bare.connect()).value(documentTool(body), { arguments: { inputs } });
  assert.deepEqual(
    results.map(({ data }) => data.rows[0].at(-1)),
    [...Array(4).fill("=A1+B1"), "=[.A1]+[.B1]", "=(filled from A1)"],
  );
  assert.match(results[0].message, /C1 of "A" may not have been calculated.*sudo apt install/);
  assert.match(results[3].message, /C1 of "A" were saved without a value/);
});
