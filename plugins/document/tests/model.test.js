// What all formats share: the views of the tree, and what is said of content that is not read.

import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { pack } from "./office-support.js";
import { at, callAll, place, read, refuse, sh, succeed } from "./support.js";

const textsOf = async (...pages) =>
  (
    await succeed(...pages.map((html, i) => ["extractText", { input: place(`${i}.html`, html) }]))
  ).map(({ text }) => text);

test("plain text keeps what a format means", async () => {
  const cases = {
    "10<sup>6</sup> and 10<sup>-4</sup>, H<sub>2</sub>O": "10⁶ and 10⁻⁴, H₂O",
    "e<sup>x+1</sup> a<sub>ij</sub> the 1<sup>st</sup> Acme<sup>®</sup>":
      "e^(x+1) a_(ij) the 1st Acme®",
    '<del>was <b>5</b></del> now 4, <span style="text-decoration: line-through">6</span>':
      "~~was 5~~ now 4, ~~6~~",
    '2<span style="vertical-align: super">8</span>': "2⁸",
    'Name:<input value="Ann"><input type="password" value="x"><input type="radio" checked> a':
      "Name: Ann ◉ a",
    "<math><semantics><mfrac><mn>3</mn><mn>4</mn></mfrac><annotation>tex</annotation></semantics></math>":
      "3/4",
    "Plan: <select><option>Basic<option selected>Premium</select>": "Plan: Premium",
  };
  assert.deepEqual(await textsOf(...Object.keys(cases)), Object.values(cases));
});

test("what is left out is listed and said, and nothing is said otherwise", async () => {
  const [some, none] = await callAll([
    [
      "extractText",
      {
        input: place(
          "some.html",
          "<p>a<iframe src=b></iframe><iframe src=c></iframe><video src=d></video>",
        ),
      },
    ],
    ["extractText", { input: place("none.html", "<p>a") }],
  ]);
  assert.deepEqual(some.data.omitted, [
    { what: "frame", count: 2, pages: [] },
    { what: "sound or video", count: 1, pages: [] },
  ]);
  assert.match(some.message, /Left out: frame \(2\); sound or video \(1\)\./);
  assert.deepEqual(none.data.omitted, []);
  assert.doesNotMatch(none.message, /Left out/);
});

test("a table's empty and covered cells are null", async () => {
  const html = `<table><tr><th colspan=2>Sum<th>Note<tr><td rowspan=2>a<br>b<td>10<sup>2</sup><td><tr><td>c</table>`;
  const [{ tables }] = await succeed(["extractTables", { input: place("t.html", html) }]);
  assert.deepEqual(tables, [
    {
      page: null,
      rows: [
        ["Sum", null, "Note"],
        ["a\nb", "10²", null],
        [null, "c", null],
      ],
    },
  ]);
});

test("any cells come back from a workbook's Markdown as they were", async () => {
  const cell = fc
    .stringMatching(/^[a-z][ -~あ\n]{0,6}[a-z]$/)
    .filter((text) => !/\s\s|@|:|www/.test(text));
  const table = fc.array(fc.array(cell, { minLength: 3, maxLength: 3 }), { minLength: 2 });
  for (const rows of fc.sample(table, { seed: 19, numRuns: 10 })) {
    const [, , direct, again] = await succeed(
      ["writeTable", { rows, output: at("cells.xlsx") }],
      ["convert", { input: at("cells.xlsx"), output: at("cells.md") }],
      ["extractTables", { input: at("cells.xlsx") }],
      ["extractTables", { input: at("cells.md") }],
    );
    assert.deepEqual([direct.tables[0].rows, again.tables[0].rows], [rows, rows]);
  }
});

test("plain text becomes Markdown that reads the same, and Markdown stays as it is", async () => {
  const markdown = "---\ntitle: T\n---\n* a\n";
  const [, back] = await succeed(
    ["convert", { input: place("p.txt", "# 1 *a*\r\n- b\r\n\r\n<c>"), output: at("p.md") }],
    ["extractText", { input: at("p.md") }],
    ["convert", { input: place("m.md", markdown), output: at("n.md") }],
  );
  assert.deepEqual([back.text, read("n.md", "utf8")], ["# 1 *a*\n- b\n\n<c>", markdown]);
});

const chapter = (body) =>
  `<html xmlns="http://www.w3.org/1999/xhtml"><head><title/></head><body>${body}</body></html>`;
const BOOK = {
  "META-INF/container.xml": `<container><rootfiles><rootfile full-path="book/index.opf"/></rootfiles></container>`,
  "book/index.opf": `<package xmlns:dc="d"><metadata><dc:title>Tea</dc:title></metadata>
    <manifest><item id="b" href="text/b%20b.xhtml"/><item id="a" href="a.xhtml"/></manifest>
    <spine><itemref idref="a"/><itemref idref="b"/></spine></package>`,
  "book/text/b b.xhtml": chapter(
    `<h1>Two</h1><p><a id="x"/>second <img src="../p.png" alt="Leaf"/></p>`,
  ),
  "book/a.xhtml": chapter(`<h1>One</h1><p><a href="text/b%20b.xhtml">first</a><br/>line</p>`),
};

test("an EPUB's chapters are its pages, in reading order", async () => {
  const input = pack("tea.epub", BOOK);
  const [all, info, converted, found] = await succeed(
    ["extractText", { input }],
    ["info", { input }],
    ["convert", { input, pages: [2], output: at("tea.md") }],
    ["search", { path: input, query: "second" }],
  );
  assert.deepEqual(
    all.pages.map(({ text }) => text),
    ["One\n\nfirst\nline", "Two\n\nsecond"],
  );
  assert.deepEqual([info.format, info.title, info.pages], ["epub", "Tea", 2]);
  assert.equal(read("tea.md", "utf8"), "<!-- page 2 -->\n\n# Two\n\nsecond ![Leaf]()\n");
  assert.deepEqual(converted.omitted, [{ what: "picture", count: 1, pages: [2] }]);
  assert.deepEqual([found.matches[0].page, found.matches[0].heading], [2, "Two"]);

  const locked = `<encryption><CipherReference URI="book/a.xhtml"/></encryption>`;
  await refuse([
    "extractText",
    { input: pack("drm.epub", { ...BOOK, "META-INF/encryption.xml": locked }) },
    /DRM/,
  ]);
});

test("a format that is known but not read is named", async () => {
  const typed = (name, type) =>
    pack(name, { "[Content_Types].xml": `<Types><Override ContentType="${type}"/></Types>` });
  sh("echo a > a.txt; gzip -k a.txt; sqlite3 a.db 'CREATE TABLE t (a)'");
  await refuse(
    ...[
      [
        typed("a.xlsb", "application/vnd.ms-excel.sheet.binary.macroEnabled.main"),
        /an XLSB workbook, .* as XLSX/,
      ],
      [typed("a.vsdx", "application/vnd.ms-visio.drawing.main+xml"), /a Visio drawing/],
      [pack("a.pages", { "Index/Document.iwa": "x" }), /a Pages, Numbers or Keynote file/],
      [pack("a.zip", { a: "x" }), /a ZIP archive, .*archive\.extract/],
      [at("a.txt.gz"), /an archive/],
      [at("a.db"), /an SQLite database/],
      [place("a.bin", Buffer.alloc(9)), /damaged, or no document/],
    ].map(([input, message]) => ["extractText", { input }, message]),
  );
});

test("an ODF file whose manifest declares no namespace is known", async () => {
  const input = pack("old.odt", {
    "META-INF/manifest.xml": `<m:manifest><m:file-entry m:full-path="/" m:media-type="application/vnd.oasis.opendocument.text"/></m:manifest>`,
  });
  assert.equal((await succeed(["info", { input }]))[0].format, "odt");
});
