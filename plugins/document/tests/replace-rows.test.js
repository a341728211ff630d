// replaceText: a list of objects repeats a table's row.

import assert from "node:assert/strict";
import { test } from "node:test";
import { docx, odf, paragraph, run } from "./office-support.js";
import {
  accepted,
  all,
  assertUnique,
  lines,
  local,
  odfLines,
  pptx,
  refusal,
  rejected,
  replace,
  replaceAll,
  slideText,
} from "./replace-support.js";
import { home, read, refuse, sh } from "./support.js";

const ITEMS = [
  { "{{item}}": "Tea", "{{price}}": 300 },
  { "{{item}}": "{{price}}", "{{price}}": null },
  { "{{item}}": "Rice" },
];
const LIST = { "{{items}}": ITEMS };
const FILLED = ["Tea", "300", "{{price}}", "", "Rice", ""];
const TRACK = { trackChanges: true };

const cell = (content, properties = "") =>
  `<w:tc><w:tcPr>${properties}</w:tcPr>${content.startsWith("<") ? content : paragraph(content)}</w:tc>`;
const row = (...cells) =>
  `<w:tr>${cells.map((each) => (each.startsWith("<w:tc>") ? each : cell(each))).join("")}</w:tr>`;
const table = (...rows) =>
  `<w:tbl><w:tblPr/><w:tblGrid><w:gridCol w:w="3000"/><w:gridCol w:w="3000"/></w:tblGrid>${rows.join("")}</w:tbl>`;
const HEAD = row("Item", "Price");
const ROW = row("{{item}}", "{{price}}");
const invoice = docx(
  "invoice.docx",
  table(HEAD, ROW, row("Total", "{{total}}")) + paragraph("No items"),
);

test("the row that holds the objects' keys is repeated", async () => {
  const [filled, fallback, none, other] = await replaceAll(
    [invoice, { items: ITEMS, "{{total}}": 300 }],
    [invoice, { ...LIST, "{{price}}": "free" }],
    [invoice, { "{{item}}": [] }],
    [invoice, { rows: [{ "{{x}}": 1 }], Total: "Sum" }],
  );
  assert.deepEqual(lines(filled.xml()), ["Item", "Price", ...FILLED, "Total", "300", "No items"]);
  assert.deepEqual(filled.data.counts, { items: 3, "{{item}}": 3, "{{price}}": 3, "{{total}}": 1 });
  assert.deepEqual(filled.data.left, []);
  assert.deepEqual(lines(fallback.xml()).slice(5, 8), ["", "Rice", "free"]);
  assert.deepEqual(lines(none.xml()), ["Item", "Price", "Total", "{{total}}", "No items"]);
  assert.deepEqual(none.data.unmatched, []);
  assert.match(other.message, /"rows" \(no table has a row with its objects' keys\)/);
});

test("a list finds its row when all its keys have a value to fall back on", async () => {
  const result = await replace(invoice, { items: ITEMS, "{{item}}": "?", "{{price}}": "" });
  assert.deepEqual(lines(result.xml()).slice(2, -3), FILLED);
});

test("an item may have several rows, and lists may share keys", async () => {
  const input = docx(
    "two.docx",
    table(row("{{a}}{{item}}"), row("{{note}}"), row("{{b}}{{item}}")) + paragraph("{{note}}"),
  );
  const a = [1, 2].map((i) => ({ "{{item}}": `a${i}`, "{{note}}": `n${i}` }));
  const [both, one] = await replaceAll(
    [input, { "{{a}}": a, "{{b}}": [{ "{{item}}": "b1" }] }],
    [input, { "{{a}}": a, "{{b}}": [] }],
  );
  assert.deepEqual(lines(both.xml()), ["a1", "n1", "a2", "n2", "b1", "{{note}}"]);
  assert.deepEqual(both.data.left, [{ key: "{{note}}", place: "text outside its list's row" }]);
  assert.deepEqual(lines(one.xml()), ["a1", "n1", "a2", "n2", "{{note}}"]);
});

test("the copies of a row repeat no id", async () => {
  const content = `<w:p xmlns:w14="urn:w14" w14:paraId="0000000A"><w:bookmarkStart w:id="1" w:name="b"/>
    <w:sdt><w:sdtPr><w:id w:val="2"/></w:sdtPr><w:sdtContent>${run("{{item}}")}</w:sdtContent></w:sdt>
    <w:ins w:id="3" w:author="Ann"><w:r><w:drawing><a:docPr id="4"/></w:drawing></w:r></w:ins></w:p>`;
  const input = docx("ids.docx", `${table(HEAD, row(content))}<w:bookmarkEnd w:id="1"/>`);
  const [result, none] = await replaceAll([input, LIST], [input, { "{{item}}": [] }]);
  const ids = all(result.xml(), /<(?:w:bookmarkStart|w:id|w:ins|a:docPr) [^"]+"(\d+)/g);

  assert.equal(ids.length, 10);
  assertUnique(ids);
  assert.equal(all(result.xml(), /(paraId)/g).length, 1);
  assert.match(none.xml(), /<\/w:tr><w:bookmarkStart w:id="1" w:name="b"\/><\/w:tbl>/);
});

test("a slide's table grows with its rows, and so does a cell that is merged from above", async () => {
  const tc = (text, more = "") => `<a:tc ${more}><a:txBody>${slideText(text)}</a:txBody></a:tc>`;
  const input = pptx(
    "table.pptx",
    `<p:graphicFrame><p:xfrm><a:off x="0" y="1000"/><a:ext cx="5000" cy="3000"/></p:xfrm><a:tbl>
      <a:tr h="1000">${tc("Food", 'rowSpan="2"')}${tc("Item")}</a:tr>
      <a:tr h="2000">${tc("", 'vMerge="1"')}${tc("{{item}}")}<a:extLst><a:rowId val="1"/></a:extLst></a:tr>
    </a:tbl></p:graphicFrame>`,
  );
  const [result, none] = await replaceAll([input, LIST], [input, { "{{item}}": [] }]);
  assert.deepEqual(lines(result.xml()), ["Food", "Item", "", "Tea", "", "{{price}}", "", "Rice"]);
  assert.match(result.xml(), /cy="7000".*rowSpan="4"/s);
  assertUnique(all(result.xml(), /rowId val="(\d+)/g));
  assert.match(result.message, /runs past the bottom of its slide/);
  assert.match(none.xml(), /cy="1000".*rowSpan="1"/s);
  assert.doesNotMatch(none.message, /runs past/);
});

test("a row that cannot be repeated safely is refused", async () => {
  const start = cell("Food", '<w:vMerge w:val="restart"/>');
  const covered = cell("", "<w:vMerge/>");
  const make = (name, ...rows) => docx(`${name}.docx`, table(...rows));
  const noted = make(
    "note",
    row("{{item}}", '<w:p><w:r><w:footnoteReference w:id="1"/></w:r></w:p>'),
  );
  const many = { "{{items}}": Array(20_000).fill({ k: 1 }) };

  await refuse(
    refusal(
      make("down", row(start, "{{item}}"), row(covered, "Sum")),
      LIST,
      /is merged into a row/,
    ),
    refusal(noted, LIST, /neither copied nor removed \(<footnoteReference>\)/),
    refusal(
      make("sum", ROW, row('<w:p><w:fldSimple w:instr=" =SUM(ABOVE)"/></w:p>')),
      LIST,
      /with a formula/,
    ),
    refusal(make("twice", ROW, ROW), LIST, /same keys in two rows/),
    refusal(make("only", ROW), { "{{item}}": [] }, /without a row/),
    refusal(make("wide", row(...Array(50).fill("k"))), many, /over 3 million XML nodes/),
    refusal(make("long", row("k", "-".repeat(1e5))), many, /over 3 million XML nodes/),
    refusal(invoice, { items: [], Total: "Sum" }, /name the list after a placeholder/),
    refusal(invoice, { a: ITEMS, b: ITEMS }, /is in several lists/),
    refusal(invoice, { a: [{ "{{item}}": 1 }], b: [{ "{{price}}": 1 }] }, /another list's keys/),
    refusal(invoice, { a: [{ "{{item}}": [] }] }, /takes text or a number/),
  );

  const [above, inside, once] = await replaceAll(
    [make("above", row(start, "Item"), row(covered, "{{item}}")), LIST],
    [make("inside", row(start, "{{item}}"), row(covered, "{{price}}")), LIST],
    [noted, { "{{items}}": ITEMS.slice(0, 1) }],
  );
  assert.equal(all(above.xml(), /(<w:vMerge\/>)/g).length, 3);
  assert.equal(all(inside.xml(), /(restart)/g).length, 3);
  assert.deepEqual(lines(once.xml()), ["Tea", ""]);
});

const field = (...codes) =>
  `<w:p><w:r><w:fldChar w:fldCharType="begin"/>${codes
    .map((code) => `<w:instrText xml:space="preserve">${code}</w:instrText>`)
    .join("")}<w:fldChar w:fldCharType="end"/></w:r></w:p>`;

test("a formula is computed again once a figure in its table changes", async () => {
  const sum = docx("stale.docx", table(ROW, row("Total", field(" ", "=SUM(ABOVE)"))));
  const condition = docx("if.docx", table(ROW, row(field(" IF 1", ' = 1 "a"'))));
  const [figure, word, repeated] = await replaceAll(
    [sum, { "{{price}}": 300 }],
    [sum, { "{{item}}": "Tea" }],
    [condition, LIST],
  );
  assert.match(figure.xml(), /"begin" w:dirty="1"/);
  assert.match(figure.message, /holds the formula's old result/);
  assert.doesNotMatch(word.xml() + word.message, /dirty|formula/);
  assert.deepEqual(lines(repeated.xml()), [...FILLED, ""]);
});

test("a row that is removed takes its content control along", async () => {
  const wrap = (content) => `<w:sdt><w:sdtPr/><w:sdtContent>${content}</w:sdtContent></w:sdt>`;
  const marked = row("{{item}}", '<w:p><w:bookmarkStart w:id="1" w:name="b"/></w:p>');
  const input = docx("section.docx", table(HEAD, wrap(wrap(marked))));
  const [none, some] = await replaceAll([input, { "{{item}}": [] }], [input, LIST]);
  assert.match(none.xml(), /<\/w:tr><w:bookmarkStart [^>]*><\/w:tbl>/);
  assert.equal(all(some.xml(), /(<w:sdt>)/g).length, 2);
});

test("a list inside another list's row is named as left", async () => {
  const inner = table(row("{{part}}")) + paragraph("");
  const input = docx("nested.docx", table(row("{{item}}", inner)));
  const { data } = await replace(input, { ...LIST, parts: [{ "{{part}}": 1 }] });
  assert.deepEqual(data.left, [{ key: "{{part}}", place: "a row that another list repeats" }]);
});

test("tracked rows can be accepted or rejected", async () => {
  for (const replacements of [LIST, { "{{item}}": [] }]) {
    const [plain, tracked] = await replaceAll(
      [invoice, replacements],
      [invoice, replacements, TRACK],
    );
    assert.deepEqual(lines(accepted(tracked.xml())), lines(plain.xml()));
    assert.deepEqual(
      lines(rejected(tracked.xml())),
      lines(sh("unzip -p invoice.docx word/document.xml")),
    );
    assertUnique(all(tracked.xml(), /w:id="(\d+)"/g));
  }
});

test("LibreOffice reads the repeated rows of a DOCX and an ODT", async () => {
  const odfCell = (text) => `<table:table-cell><text:p>${text}</text:p></table:table-cell>`;
  const frame = '<draw:frame draw:name="Logo" xml:id="f"/><text:bookmark text:name="b"/>';
  const input = odf(
    "open.odt",
    "text",
    `<table:table><table:table-column table:number-columns-repeated="2"/>
      <table:table-row>${odfCell("{{item}}")}${odfCell(`{{price}}${frame}`)}</table:table-row></table:table>`,
  );
  const open = await replace(input, LIST);
  const word = await replace(invoice, LIST);

  assert.deepEqual(odfLines(open.xml()), FILLED);
  assertUnique(all(open.xml(), /(?:name|xml:id)="([^"]+)/g));
  sh(`soffice -env:UserInstallation=file://${home.scratch}/profile --convert-to txt \
    ${local(open.output)} ${local(word.output)}`);
  for (const name of ["open-0.txt", "invoice-0.txt"]) {
    assert.match(read(name, "utf8"), /Tea\s+300\s+{{price}}\s+Rice/);
  }
});
