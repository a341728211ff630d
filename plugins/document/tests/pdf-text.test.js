// Reading PDFs and pictures: order, meaning, OCR, passwords and damage.

import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { form, numbered, pagesOf, stream, text } from "./pdf-fixtures.js";
import { at, callAll, place, read, refuse, sh, succeed } from "./support.js";

const extract = (input, options) => ["extractText", { input, ...options }];

test("a label and its amount share a line, however the page is turned", async () => {
  const rows = ["Design", "Hosting", "Support", "Travel", "Total"].map((label, i) => [
    `${label} of the web site, as agreed in March`,
    `${i + 1},200.00`,
  ]);
  const content = [0, 1]
    .flatMap((column) => rows.map((row, i) => text(72 + 400 * column, 700 - 14 * i, row[column])))
    .join("");
  const pages = [0, 90, 180, 270].map((angle) => ({ content, keys: `/Rotate ${angle}` }));
  const [data] = await succeed(extract(place("invoice.pdf", pagesOf(pages))));

  const expected = rows.map((row) => row.join("\t")).join("\n");
  assert.deepEqual(
    data.pages,
    [1, 2, 3, 4].map((page) => ({ page, text: expected, ocr: false })),
  );
});

test("columns of prose are read one after the other", async () => {
  const lines = (word) => [
    `${word} heading`,
    ...Array.from({ length: 6 }, (_, i) => `${word} column has its line ${i} here`),
    "the end.",
  ];
  const words = ["First", "Second", "Third"];
  const title = "A title that runs across all three of the columns";
  const content = words.flatMap((word, column) =>
    lines(word).map((line, i) => text(40 + 180 * column, 700 - 14 * i, line)),
  );
  const pdf = pagesOf([text(40, 730, title, 22) + content.join("")]);
  const [data] = await succeed(extract(place("columns.pdf", pdf)));
  assert.deepEqual(data.text.split(/\n+/), [title, ...words.flatMap(lines)]);
});

test("any table comes back row by row", async () => {
  const cell = fc.stringMatching(/^[A-Za-z0-9]{1,8}$/);
  const table = fc.array(fc.array(cell, { minLength: 1, maxLength: 4 }), { minLength: 1 });
  const tables = fc.sample(table, { seed: 8, numRuns: 80 });
  const pages = tables.map((rows) =>
    rows.flatMap((row, y) => row.map((word, x) => text(40 + 130 * x, 700 - 16 * y, word))).join(""),
  );
  const [data] = await succeed(extract(place("tables.pdf", pagesOf(pages))));
  assert.deepEqual(
    data.pages.map((page) => page.text.split("\n").map((line) => line.trimEnd().split("\t"))),
    tables,
  );
});

/** The Markdown of a PDF, without its page marks. */
async function markdownOf(name, pdf) {
  await succeed(["convert", { input: place(`${name}.pdf`, pdf), output: at(`${name}.md`) }]);
  return read(`${name}.md`, "utf8")
    .replace(/<!--.*?-->\n*/g, "")
    .trim();
}

/** A page in a font whose letters from "a" on stand for `characters`, each one em wide. */
function withFont(characters, content, name = "Courier") {
  const hex = (number, length) => number.toString(16).padStart(length, "0");
  const pairs = [...characters].map((c, i) => `<${hex(97 + i, 2)}> <${hex(c.codePointAt(0), 4)}>`);
  const objects = {
    map: stream(`1 begincodespacerange <00> <ff> endcodespacerange
      ${pairs.length} beginbfchar ${pairs.join(" ")} endbfchar`),
    font: `<< /Type /Font /Subtype /Type1 /BaseFont /${name} /ToUnicode @map /FirstChar 97
      /LastChar 122 /Widths [${"1000 ".repeat(26)}] /FontDescriptor << /FontName /${name}
      /Flags 32 /MissingWidth 500 >> >>`,
  };
  return pagesOf([{ content, keys: "/Resources << /Font << /F @font >> >>" }], { objects });
}

test("columns with uneven lines are not interleaved", async () => {
  const column = (word) =>
    Array.from(
      { length: 8 },
      (_, i) => `${word} answer ${i} is${" rather".repeat(2 + (i % 3))} long`,
    );
  const content = ["Left", "Right"].flatMap((word, x) =>
    column(word).map((line, i) => text(30 + 280 * x + (i % 4 ? 20 : 0), 700 - 14 * i, line, 10)),
  );
  const [data] = await succeed(extract(place("ragged.pdf", pagesOf([content.join("")]))));
  assert.deepEqual(data.text.split("\n"), [...column("Left"), ...column("Right")]);
});

test("text that runs off the page does not hide the lines after it", async () => {
  const content =
    text(400, 700, "wide ".repeat(20)) + text(400, 686, "second") + text(400, 672, "last");
  const [data] = await succeed(extract(place("wide.pdf", pagesOf([content]))));
  assert.match(data.text, /\nsecond\nlast$/);
});

test("Markdown has headings, joined lines, lists and links", async () => {
  const content = [
    text(72, 780, "Annual report", 22),
    text(72, 740, "Results", 15),
    text(72, 715, "The company opened two offices in a year of well-"),
    text(72, 701, "known troubles, and its accounts show that the com-"),
    text(72, 687, "pany has grown."),
    text(72, 660, "1.") + text(90, 660, "Sales"),
    text(90, 646, "-") + text(104, 646, "Abroad"),
    text(72, 632, "2.") + text(90, 632, "Costs"),
    "76 603 3 3 re f\n" + text(90, 601, "Drawn"),
    text(72, 570, "See") + text(95, 570, "our site"),
  ].join("");
  const keys = `/Annots [<< /Subtype /Link /Rect [94 567 135 580]
    /A << /S /URI /URI (https://example.com/) >> >>]`;
  const markdown = await markdownOf("report", pagesOf([{ content, keys }]));

  assert.match(markdown, /^# Annual report\n\n## Results\n\n/);
  assert.match(markdown, /^The company .* well-known troubles, .* the company has grown\.$/m);
  assert.match(markdown, /^1\. +Sales\n +- Abroad\n2\. +Costs\n+ *- Drawn$/m);
  assert.match(markdown, /^See \[our site\]\(https:\/\/example.com\/\)$/m);
});

test("raised, lowered and struck-out text keeps its meaning, however the page is turned", async () => {
  const content = `BT /F 12 Tf 72 700 Td (At most 10) Tj /F 8 Tf 4 Ts (6) Tj /F 12 Tf 0 Ts ( of H) Tj
    /F 8 Tf -2 Ts (2) Tj /F 12 Tf 0 Ts (O) Tj ET
    ${text(72, 680, "Was 400 now 300", 12)} 98.5 683.5 m 119 683.5 l S 148 678 20 0.6 re f
    ${text(72, 660, "Gone stays", 12)}`;
  const keys =
    "/CropBox [20 30 500 800] /Annots [<< /Subtype /StrikeOut /Rect [71 657 102 671] >>]";
  const pages = [0, 90, 180, 270].map((angle) => ({ content, keys: `${keys} /Rotate ${angle}` }));
  const [data] = await succeed(extract(place("marks.pdf", pagesOf(pages))));
  for (const page of data.pages) {
    assert.equal(page.text, "At most 10⁶ of H₂O\nWas ~~400~~ now 300\n~~Gone~~ stays");
  }
});

test("right-to-left lines are all read, with their numbers the right way round", async () => {
  const content = text(400, 700, "abc de") + text(72, 686, "edc 120 ba") + text(300, 500, "ca");
  const [data] = await succeed(extract(place("hebrew.pdf", withFont("אבגדה", content))));
  assert.deepEqual(data.text.split(/\n+/), ["הד גבא", "אב 120 גדה", "אג"]);
});

test("vertical Japanese that is drawn glyph by glyph is read down, from the right", async () => {
  const content = [..."abcdefghijkl"]
    .map((letter, i) => text(300 - 20 * Math.floor(i / 6), 700 - 12 * (i % 6), letter, 12))
    .join("");
  const [data] = await succeed(
    extract(place("down.pdf", withFont("吾輩は猫であ名前はまだ無", content))),
  );
  assert.equal(data.text, "吾輩は猫であ\n名前はまだ無");
});

test("a Japanese date stays whole where its digits are set a little apart", async () => {
  const content = "BT /F 12 Tf 50 700 Td [(a) -220 (b) -220 (c) -220 (d) -600 (e)] TJ ET";
  const [data] = await succeed(extract(place("date.pdf", withFont("3月1日5", content))));
  assert.equal(data.text, "3月1日 5");
});

test("a symbol font is translated, and a character without a meaning is reported", async () => {
  const [symbol, unknown] = await succeed(
    extract(
      place(
        "symbol.pdf",
        withFont("\uf06d\uf0b3", text(72, 700, "ab"), "ABCDEF+SymbolMT-Identity-H"),
      ),
    ),
    extract(place("private.pdf", withFont("x\ue123", text(72, 700, "ab")))),
  );
  assert.match(symbol.text, /^[µμ]≥$/);
  assert.match(JSON.stringify(unknown.omitted), /without a Unicode mapping/);
});

test("the values of a form are in its text", async () => {
  const fields = { "person.name": "山田 Marlowe", agree: true, city: "13", tags: ["a", "c"] };
  const [, data] = await succeed(
    ["fillForm", { input: place("blank.pdf", form("Form")), fields, output: at("filled.pdf") }],
    extract(at("filled.pdf"), { pages: 1 }),
  );
  const values = ["Form 1", "山田 Marlowe", "☑", "☐", "☐", "Tokyo", "a, c", "A-17"];
  assert.deepEqual(data.text.split(/\n+/), values);
});

test("comments are read, and what is not read is named", async () => {
  const annotation = (keys) => `<< /Rect [300 300 320 320] ${keys} >>`;
  const annotations = [
    "/Subtype /Text /T (Ann) /Contents (Too high?)",
    "/Subtype /Text /F 2 /Contents (Hidden)",
    "/Subtype /Widget /FT /Tx /Ff 8192 /T (pin) /V (1234)",
    "/Subtype /Ink /InkList [[300 300 320 320]]",
  ];
  const pdf = pagesOf(
    [
      {
        content: text(72, 700, "Price"),
        keys: `/Annots [${annotations.map(annotation).join("")}]`,
      },
    ],
    {
      catalog: `/AcroForm << /Fields [] /XFA @data >>
      /Names << /EmbeddedFiles << /Names [(a) << /F (a.txt) /EF << /F @data >> >>] >> >>`,
      objects: { data: stream("data") },
    },
  );
  const [data] = await succeed(extract(place("notes.pdf", pdf)));
  assert.equal(data.text, "Price\n\n[Comment by Ann] Too high?");
  for (const what of ["attachment", "XFA form", "handwritten annotation"]) {
    assert.match(JSON.stringify(data.omitted), new RegExp(what));
  }
});

test("a scan is recognised, or is said to be unread", async () => {
  sh(`convert -size 900x260 xc:white -font "$(fc-match -f '%{file}' :lang=ja)" -pointsize 44 \
      -annotate +40+80 '請求書を送付いたします' -annotate +40+180 Total -annotate +680+180 12,800 \
      -depth 8 scan.png
    convert scan.png gray:scan.raw
    convert scan.png -crop 900x140+0+120 +repage -rotate 90 side.png
    convert -size 900x260 xc:white scan.png -compress lzw two.tif`);
  const image = stream(
    `${read("scan.raw", "hex")}>`,
    `/Subtype /Image /Width 900 /Height 260 /ColorSpace /DeviceGray /BitsPerComponent 8
      /Filter /ASCIIHexDecode`,
  );
  const keys = "/MediaBox [0 0 216 80]";
  const content = `q 216 0 0 62 0 18 cm /Scan Do Q ${text(4, 4, "No. 7", 8)}`;
  const pages = [{ content, keys }, "", { content: "20 20 30 30 re f", keys }, text(9, 9, "Typed")];
  const input = place(
    "scan.pdf",
    pagesOf(pages, { resources: "/XObject << /Scan @image >>", objects: { image } }),
  );

  const [all, shape, off, lacking, blank, side, tiff] = await callAll([
    extract(input, { pages: "1-2,4" }),
    extract(input, { pages: 3, language: "eng" }),
    extract(input, { ocr: false }),
    extract(input, { language: "xyz" }),
    extract(input, { pages: 2, language: "xyz" }),
    extract(at("side.png"), { language: "eng" }),
    extract(at("two.tif"), { pages: 2, language: "eng" }),
  ]);
  assert.match(all.data.text, /^請求書を送付いたします\n+Total\t12,800\n+No\. 7/);
  assert.deepEqual(
    all.data.pages.map((page) => page.ocr),
    [true, false, false],
  );
  assert.match(shape.message, /OCR .* page 3 of/);
  assert.match(off.message, /left unread on pages 1, 3 .*ocr: false/);
  assert.match(lacking.message, /pages 1, 3 .*sudo apt install tesseract-ocr-xyz/);
  assert.match(lacking.data.text, /Typed/);
  assert.deepEqual(blank.data.pages, [{ page: 2, text: "", ocr: false }]);
  assert.match(side.data.text, /Total\t12,800/);
  assert.match(tiff.data.text, /Total\t12,800/);

  await refuse(
    [...extract(input, { pages: 1, language: "xyz" }), /^not_found.*apt install tesseract-ocr-xyz/],
    [...extract(input, { language: "../eng" }), /three letters/],
    [...extract(place("half.png", read("scan.png").subarray(0, 900))), /truncated image/],
  );
});

test("a password that is missing is told from one that is wrong", async () => {
  place("open.pdf", numbered(2, "Page", { trailer: "/Info << /Title (Plan) /Author (Aki) >>" }));
  sh("qpdf --encrypt 合言葉 owner 256 -- open.pdf locked.pdf");
  const input = at("locked.pdf");

  const [closed, opened, words] = await callAll([
    ["info", { input }],
    ["info", { input, password: "合言葉" }],
    extract(input, { password: "合言葉", pages: "2" }),
  ]);
  const facts = { format: "pdf", pages: 2, title: "Plan", author: "Aki", encrypted: true };
  assert.deepEqual(closed.data, { ...facts, pages: null, title: null, author: null });
  assert.match(closed.message, /protected with a password/);
  assert.deepEqual(opened.data, facts);
  assert.equal(words.data.text, "Page 2");

  await refuse(
    [...extract(input), /Give it as password/],
    [...extract(input, { password: "no" }), /password is wrong/],
    ["info", { input, password: "no" }, /password is wrong/],
    ["renderPdf", { input }, /Give it as password/],
    ["mergePdf", { inputs: [at("open.pdf"), input] }, /locked.pdf is protected/],
  );
});

test("damage is named, and repair counts only if nothing is lost", async () => {
  const whole = numbered(3).toString("latin1");
  const without = (pattern) => whole.replace(pattern, (found) => " ".repeat(found.length));
  place("whole.pdf", whole);
  sh("qpdf --linearize whole.pdf linear.pdf; qpdf whole.pdf packed.pdf");
  const packed = read("packed.pdf");
  const start = packed.lastIndexOf("\nstream\n") + 8;

  const cases = [
    ["cut.pdf", whole.slice(0, whole.indexOf("(Page 3)")), /truncated/],
    ["cut-linear.pdf", read("linear.pdf").subarray(0, -400), /truncated/],
    ["no-page.pdf", without(/\n5 0 obj.*?endobj/s), /damaged PDF/],
    ["no-content.pdf", without(/\n8 0 obj.*?endobj/s), /damaged PDF/],
    ["junk.pdf", "%PDF-1.4\nnothing\n%%EOF\n", /damaged PDF/],
  ];
  await refuse(
    ...cases.flatMap(([name, content, pattern]) => {
      const input = place(name, content);
      return [
        [...extract(input), pattern],
        ["rotatePdf", { input, angle: 90 }, pattern],
        ["mergePdf", { inputs: [at("whole.pdf"), input] }, pattern],
        ["renderPdf", { input, dpi: 10 }, pattern],
      ];
    }),
    [
      ...extract(place("zeroed.pdf", Buffer.from(packed).fill(0, start, start + 20))),
      /damaged PDF/,
    ],
    ["splitPdf", { input: place("words.pdf", "Only words") }, /not a PDF/],
  );

  const input = place("shifted.pdf", whole.replace("\n", "\n% an editor added this line\n"));
  const [words, turned, garbled] = await callAll([
    extract(input),
    ["rotatePdf", { input, angle: 90 }],
    extract(place("garbled.pdf", packed.fill(0xff, start + 4, start + 24))),
  ]);
  assert.match(garbled.message, /damaged/);
  assert.equal(words.data.text, "Page 1\n\nPage 2\n\nPage 3");
  assert.match(turned.message, /after repair/);
});
