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
    '<span role="cell">12</span><span role="cell">34</span>': "12\n\n34",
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

test("style sheets, symbol fonts and equations keep their meaning", async () => {
  const half = "<math><mfrac><mn>1</mn><mn>2</mn></mfrac></math>";
  const cases = {
    "<style>/* a{ */ i.s, .t{vertical-align:super}</style>10<i class='x s'>6</i> 1<b class=s>2</b>":
      "10⁶ 12",
    "<style>@import 'a'; .old{text-decoration:line-through} .h{display:none}</style><p class='old h'>$99":
      "~~$99~~",
    "<style>b.a{vertical-align:sub} .a{vertical-align:super}</style>H<b class=a>2</b><b class=a style='vertical-align:baseline'>3</b>":
      "H₂3",
    "<style>sup{vertical-align:baseline} p{vertical-align:super} @media print{b{vertical-align:sub}}</style><p>1<sup>2</sup><b>3</b>":
      "1²3",
    "<style>td.x{text-decoration:line-through}</style><table><tr><td class=x>1<td>2</table>":
      "~~1~~\t2",
    "<p><font face=Symbol>m<span style='font:7pt Arial'>g</span></font> <span style='font:9pt Symbol'>p</span>":
      "μg π",
    [`<p>2${half} ${half}3 (${half})`]: "2 1/2 1/2 3 (1/2)",
    [`<p>${half.replace(/<\/?/g, "$&m:")}`]: "1/2",
    '<html xmlns="http://www.w3.org/1999/xhtml"><p><![CDATA[a <b/> &amp;]]> c</p></html>':
      "a <b/> &amp; c",
  };
  assert.deepEqual(await textsOf(...Object.keys(cases)), Object.values(cases));
});

test("an EPUB's linked style sheets count", async () => {
  const input = pack("styled.epub", {
    ...BOOK,
    "book/a.xhtml": `<link rel="stylesheet" href="no.css"/><link rel="stylesheet" href="../s.css"/><p>10<i class="up">6</i>`,
    "s.css": ".up { vertical-align: super }",
  });
  assert.match((await succeed(["extractText", { input }]))[0].text, /10⁶/);
});

test("a table of data is one whatever its cells hold, and a layout is none", async () => {
  const inner = "<table><tr><td>a<td><td>b</table>";
  const cases = [
    ["<tr><th>Name<th>Code<tr><td><td><pre>a\nb</pre>", '[["Name","Code"],[null,"a\\nb"]]'],
    [
      "<tr><td><h1>Bill</h1><tr><td>Item<td>In<td>Out<tr><td>Tea<td><td>3",
      '[["Bill",null,null],["Item","In","Out"],["Tea",null,"3"]]',
    ],
    [`<tr><th>A<th>B<tr><td>1<td>${inner}`, '[["A","B"],["1","a | | b"]]'],
    ["<tfoot><tr><td>Sum<tbody><tr><td>1<thead><tr><th>N", '[["N"],["1"],["Sum"]]'],
    ["<tr><td><img alt=No><td>a<img alt=icon>", '[["No","a"]]'],
    [
      `<tr><td>Logo<td>Menu<tr><td>Links<td>${"word ".repeat(200)}${inner}<tr><td>Help<td>Legal`,
      '[["a",null,"b"]]',
    ],
  ];
  const results = await succeed(
    ...cases.map(([rows], i) => [
      "extractTables",
      { input: place(`table${i}.html`, `<table>${rows}</table>`) },
    ]),
  );
  assert.deepEqual(
    results.map(({ tables }) => tables.map(({ rows }) => JSON.stringify(rows)).join()),
    cases.map(([, rows]) => rows),
  );
});

test("a document that is one XML file is named, and gives its XML on request", async () => {
  const xml = (name, root) => place(name, `<?xml version="1.0"?>\n<?mso-application x?><${root}/>`);
  const flat = xml("a.fodt", 'office:document xmlns:office="o"');
  await refuse(
    ...[
      [xml("a.xls", 'Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet"'), /Excel 2003/],
      [xml("a.xml", 'w:wordDocument xmlns:w="w"'), /Word 2003/],
      [flat, /flat OpenDocument.*from: "text"/],
      [pack("a.odg", { mimetype: "application/vnd.oasis.opendocument.graphics" }), /drawing/],
      [pack("a.xps", { "FixedDocumentSequence.fdseq": "x" }), /an XPS document/],
    ].map(([input, message]) => ["extractText", { input }, message]),
  );
  for (const { text } of await succeed(
    ["extractText", { input: flat, from: "text" }],
    ["extractText", { input: xml("b.xml", 'Workbook of="mine"') }],
  )) {
    assert.match(text, /^<\?xml/);
  }
});
