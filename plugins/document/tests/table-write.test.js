import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import fc from "fast-check";
import { at, callAll, client, documentTool, home, read, refuse, sh, succeed } from "./support.js";
import { csv, expectRows, styled, toRows, xlsx } from "./table-support.js";

const FORMATS = ["xlsx", "csv", "tsv"];
const write = (name, rows, options) => ["writeTable", { rows, output: at(name), ...options }];

// prettier-ignore
const TRICKY = [
  "=1+1", "+1", "-1", "- a", "@a", " =1", "'=1", "''1", "'a", '="1"', "007", "12", "1.5", "1,5", "1,234",
  "1.234", "TRUE", "2024/1/5", "1/25/2024", "2024-01-05", "2024-01-05T10:30:00", "1899-01-01",
  "2024-01-05T10:30:00.250Z", "sep=;", "<html>", "<r>&</r>", "_x0041_", "_x0041_x0042_", "\uffff",
  "a\x1bb", "１２", "▲3",
];

test("any table that is written is read back the same", async () => {
  const letters = fc.constantFrom(..."a1 0.,;|\t\n\"'=-e_表😀<&");
  const cell = fc.oneof(
    fc.array(letters, { minLength: 1, maxLength: 6 }).map((list) => list.join("")),
    fc.constantFrom(...TRICKY, true, false, null, 1.234, 1.234e21, 2 ** 53, 1e-7),
    fc.integer({ min: -1e7, max: 1e7 }).map((number) => number / 1000),
  );
  // A header and a first column that are full, since titles and empty rows are set apart.
  const filled = cell.filter((value) => value !== null);
  const table = fc.integer({ min: 1, max: 4 }).chain((width) => {
    const header = fc.tuple(...Array(width).fill(filled));
    const row = fc.tuple(filled, ...Array(width - 1).fill(cell));
    return fc.tuple(header, fc.array(row, { maxLength: 5 })).map(([top, rest]) => [top, ...rest]);
  });
  const tables = [
    TRICKY.map((text) => [text, 1]),
    [["007"], ["12"]],
    ...fc.sample(table, { seed: 1, numRuns: 40 }),
  ];
  const cases = tables.flatMap((rows, i) => FORMATS.map((format) => [`any/${i}.${format}`, rows]));
  await succeed(...cases.map(([name, rows]) => write(name, rows)));
  await expectRows(...cases.map(([name, rows]) => [at(name), rows]));
});

test("objects make a header, and a Date a date", async () => {
  const body = `const rows = [{ a: new Date("2024-01-05"), b: 1 }, { c: true, a: new Date(1e12) }];
    const { files } = await document.writeTable({ rows, sheet: "売上" });
    return (await document.readTable({ input: files[0] })).data;`;
  const { rows, sheets } = await client.value(documentTool(body));
  assert.deepEqual(sheets, ["売上"]);
  assert.deepEqual(rows, [
    ["a", "b", "c"],
    ["2024-01-05", 1, null],
    ["2001-09-09T01:46:40.000Z", null, true],
  ]);
});

test("a CSV has a BOM, CRLF, and no more marks than it needs", async () => {
  const rows = [
    ["品名", "b"],
    ["=A1", "007"],
    ['a"b', 0.1 + 0.2],
  ];
  const [{ message }] = await callAll([write("plain.csv", rows)]);
  assert.equal(
    read("plain.csv", "utf8"),
    `\ufeff品名,b\r\n'=A1,"007"\r\n"a""b",0.30000000000000004\r\n`,
  );
  assert.match(message, /A2 has an apostrophe.*B2 is written in full/);
});

test("what Excel cannot hold is refused", async () => {
  const wide = (count) => [Array(count).fill(1)];
  const tall = (count) => csv(`${"\n".repeat(count - 1)}1`);
  await refuse(
    [...write("no.xlsx", wide(16_385)), /16385 columns is more than Excel's/],
    ["convert", { input: tall(1_048_577), output: at("no.xlsx") }, /1048577 rows/],
    [...write("no.xlsx", [[1, "😀".repeat(16_384)]]), /B1 has more than Excel's 32,767/],
    [...write("no.xlsx", [[Number.MAX_VALUE]]), /A1 has a number larger/],
    [...write("no.xlsx", [[1]], { sheet: "a/b" }), /cannot name a sheet "a\/b"/],
    [...write("no.xlsx", [[1], [2, {}]]), /rows\[1\], column 2: A cell is text/],
    [...write("no.xlsx", [{ a: 1 }, [2]]), /rows\[1\] is not an object/],
  );
  assert.equal(fs.existsSync(home.real(at("no.xlsx"))), false);
  await succeed(
    write("yes.xlsx", wide(16_384)),
    ["convert", { input: tall(1_048_576), output: at("yes.xlsx") }],
    write("yes.xlsx", [["表".repeat(32_767)]]),
    write("yes.csv", wide(16_385)),
    write("yes.xlsx", []),
  );
  await expectRows([at("yes.xlsx"), []]);
});

test("conversion keeps titles and empty rows, and names the sheets that it leaves out", async () => {
  const rows = [["Title"], [], ["a", "b"], [styled(1, 7), styled(2, 0.5)]];
  const input = xlsx(
    { A: toRows(rows), B: toRows([[1]]) },
    { formats: ["000", 20], hidden: ["B"] },
  );
  const convert = (from, name) => ["convert", { input: from, output: at(name) }];
  const results = await callAll([
    convert(input, "one.csv"),
    convert(at("one.csv"), "two.xlsx"),
    convert(at("two.xlsx"), "three.csv"),
    convert(input, "all.xlsx"),
  ]);
  results.forEach(({ isError, message }) => assert.equal(isError, false, message));
  assert.match(results[0].message, /Only the sheet "A" was converted. Left out: "B"/);
  assert.equal(read("one.csv", "utf8"), '\ufeffTitle,\r\n,\r\na,b\r\n"007",12:00:00\r\n');
  assert.deepEqual(read("three.csv"), read("one.csv"));
  const [{ hiddenSheets }] = await expectRows([at("all.xlsx"), [[1]], { sheet: "B" }]);
  assert.deepEqual(hiddenSheets, ["B"]);
});

test("LibreOffice sees numbers, dates and text, and no formula", async () => {
  const rows = [
    ["品名", "code", "price", "day", "paid"],
    ["=1+1", "007", 4901234567894, "2024-01-05", true],
    ["<r>_x0041_</r>", "two\nlines", -1.5, "2024-01-05T10:30:00", false],
  ];
  await succeed(write("book.xlsx", rows), write("text.csv", rows));
  // Without a window, LibreOffice must be told that a CSV is UTF-8.
  sh(`soffice -env:UserInstallation=file://${home.scratch}/office --infilter=CSV:44,34,76 \\
    --convert-to ods book.xlsx text.csv`);
  const [book, text] = ["book", "text"].map((name) => sh(`7zz x -so ${name}.ods content.xml`));

  for (const content of [book, text]) {
    assert.match(content, /<text:p>品名</);
    assert.match(content, /office:value="-1.5"/);
    assert.match(content, /<text:p>(&apos;)?=1\+1</);
    assert.doesNotMatch(content, /table:formula="of:=(?!TRUE|FALSE)/);
  }
  assert.match(book, /date-value="2024-01-05T10:30:00"/);
  assert.match(book, /<text:p>4901234567894</);
  assert.match(book, /font-weight="bold"/);
  await expectRows([at("book.ods"), rows]);
});

test("NaN, Infinity and an invalid Date are left empty, and the run tells of them", async () => {
  const write = (cells) =>
    client.eval(
      documentTool(`const rows = [{ a: 1, b: new Date(0) }, ${cells}];
      const { message } = await document.writeTable({ rows, output: "/Documents/gaps.csv" });
      return { message };`),
    );
  const loss = /left empty, .*: 3\. The first is rows\[1\]\["b"\], which is NaN\./;
  const lossy = await write("{ a: 2, b: NaN }, { a: { value: -1 / 0 }, b: new Date(NaN) }");

  assert.match(lossy.structuredContent.message, loss);
  assert.match(lossy.content.at(-1).text, /document\.writeTable: Values that were left empty/);
  assert.match(read("gaps.csv", "utf8"), /^1,1970-01-01.*\r\n2,\r\n/m);
  assert.doesNotMatch(JSON.stringify(await write("{ a: 2, b: null }")), /left empty/);
});
