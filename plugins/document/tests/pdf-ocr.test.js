// ocrPdf: invisible words over the pictures of a scan.

import assert from "node:assert/strict";
import { test } from "node:test";
import { pagesOf, stream, text } from "./pdf-fixtures.js";
import { at, callAll, place, read, refuse, sh, succeed } from "./support.js";

const JAPANESE = "請求書を4月15日に送付いたします";

// At 300 dpi, each picture is 240 by 72 points. "Total" is the only red ink. Digits stand a little
// apart from Japanese, as a word processor sets them.
sh(`draw() { convert -size 1000x300 xc:white -font "$(fc-match -f '%{file}' :lang=ja)" \
      -pointsize 44 -depth 8 "$@"; }
  draw -annotate +40+80 'Please pay this invoice within thirty days' -annotate +780+180 12,800 \
    -fill '#a00000' -annotate +440+180 Total english.png
  draw -annotate +20+80 '${JAPANESE.replace(/\d+/g, "  $&  ")}' -annotate +40+180 'Total amount' japanese.png
  convert english.png -distort SRT 2 tilted.png
  for name in english japanese tilted; do convert $name.png rgb:$name.raw; done`);

const picture = (name) =>
  stream(
    read(`${name}.raw`, "latin1"),
    "/Subtype /Image /Width 1000 /Height 300 /ColorSpace /DeviceRGB /BitsPerComponent 8",
  );

/** A PDF whose pages can draw /Scan. */
const scanOf = (name, pages, { objects, ...rest } = {}) =>
  pagesOf(pages, {
    resources: "/XObject << /Scan @scan >>",
    objects: { scan: picture(name), ...objects },
    ...rest,
  });

const scanned = (matrix, box, keys = "", more = "") => ({
  content: `q ${matrix} cm /Scan Do Q ${more}`,
  keys: `/MediaBox [${box}] ${keys}`,
});
const UPRIGHT = ["240 0 0 72 0 0", "0 0 240 72"];

const ocr = (input, output, options) => [
  "ocrPdf",
  { input, output: at(output), language: "eng", ...options },
];
const outcome = ({ read, skipped, empty }) => ({ read, skipped, empty });
const render = (name) => sh(`pdftoppm -r 100 ${name} | cksum`);
const textOfPage = (name, page) => sh(`pdftotext -layout -f ${page} -l ${page} ${name} -`);

/** How far, in points, the box of the word "Total" is from the red ink. */
function measureOffset(name, page, unit = 1) {
  const pick = `-cropbox -r ${288 * unit} -f ${page} -l ${page} ${name}`;
  const numbers = (line) => line.match(/[\d.]+/g).map(Number);
  const [width, height, x, y] = numbers(
    sh(`pdftoppm ${pick} | convert - -fuzz 20% -fill white +opaque '#a00000' -format %@ info:`),
  );
  const box = numbers(sh(`pdftotext -bbox ${pick} - | grep '>Total<'`));
  return Math.max(...[x, y, x + width, y + height].map((n, i) => Math.abs(n - box[i]) / 4));
}

test("words lie over their pictures, however the page and the scan are turned", async () => {
  const pages = [
    scanned(...UPRIGHT),
    scanned("0 240 -72 0 72 0", "0 0 72 240", "/Rotate 90"),
    scanned("-240 0 0 -72 340 272", "100 200 340 272", "/Rotate 180"),
    scanned("0 -240 72 0 30 290", "-9 -9 200 400", "/Rotate -90 /CropBox [20 40 110 300]"),
    scanned("0 240 -72 0 72 0", "0 0 72 240"),
    scanned("0 -240 72 0 0 240", "0 0 72 240"),
    scanned(...UPRIGHT, "/Rotate 180"),
    scanned("24 0 0 7.2 0 0", "0 0 24 7.2", "/UserUnit 10"),
    scanned(...UPRIGHT, "", "3 0 0 3 50 50 cm q 0 0 1 1 re W n q"),
  ];
  const numbers = pages.map((_, i) => i + 1);
  const [data, { pages: texts }] = await succeed(
    ocr(place("turned.pdf", scanOf("english", pages)), "turned-ocr.pdf"),
    ["extractText", { input: at("turned-ocr.pdf"), ocr: false }],
  );

  assert.deepEqual(outcome(data), { read: numbers, skipped: [], empty: [] });
  for (const page of numbers) {
    assert.ok(measureOffset("turned-ocr.pdf", page, page === 8 ? 10 : 1) < 3, `page ${page}`);
    assert.match(textOfPage("turned-ocr.pdf", page), /Please pay this invoice within thirty days/);
    assert.match(texts[page - 1].text, /^Please pay this invoice .* days\n+Total\t12,800$/);
  }

  sh("qpdf --check turned-ocr.pdf");
  assert.equal(render("turned-ocr.pdf"), render("turned.pdf"));
  assert.ok(read("turned-ocr.pdf").includes(read("english.raw")));
});

test("a tilted scan keeps its lines whole", async () => {
  await succeed(ocr(place("tilted.pdf", scanOf("tilted", [scanned(...UPRIGHT)])), "level.pdf"));
  assert.match(textOfPage("level.pdf", 1), /Please pay this .* thirty days\n+ *Total +12,800/);
  assert.ok(measureOffset("level.pdf", 1) < 3);
});

test("Japanese is found, without stray spaces", async () => {
  const input = place("japanese.pdf", scanOf("japanese", [scanned(...UPRIGHT)]));
  const output = at("found/japanese.pdf");
  const [, off, usual, found] = await succeed(
    ["ocrPdf", { input, output }],
    ["extractText", { input: output, ocr: false }],
    ["extractText", { input: output }],
    ["search", { query: "4月15日に送付 amount", path: at("found") }],
  );

  const expected = new RegExp(`^${JAPANESE}\\n+Total amount`);
  assert.match(sh("pdftotext found/japanese.pdf -"), expected);
  assert.match(off.text, expected);
  assert.deepEqual(usual.pages, [{ page: 1, text: off.text, ocr: false }]);
  assert.equal(found.total, 1);
});

test("pages with text are left alone, but a stamp does not count", async () => {
  const prose = [1, 2, 3, 4, 5].map((row) => text(2, row * 9, "Typed over it. ".repeat(4), 6));
  const pages = [
    scanned(...UPRIGHT, "", text(10, 8, "Received 17", 10)),
    text(72, 700, "Typed"),
    "",
    scanned(...UPRIGHT, "", prose.join("")),
    scanned(...UPRIGHT),
    { content: "20 20 30 30 re f", keys: "/MediaBox [0 0 72 72]" },
  ];
  const input = place("mixed.pdf", scanOf("english", pages));
  const [picked, rest, again] = await callAll([
    ocr(input, "picked.pdf", { pages: "1-4,1" }),
    ocr(at("picked.pdf"), "rest.pdf"),
    ocr(at("rest.pdf"), "again.pdf"),
  ]);

  assert.deepEqual(outcome(picked.data), { read: [1], skipped: [2, 4], empty: [3] });
  assert.match(picked.message, /text already on pages 2, 4 of/);
  assert.match(textOfPage("picked.pdf", 1), /Total +12,800\s+Received 17\s*$/);
  assert.equal(textOfPage("picked.pdf", 5).trim(), "");
  assert.deepEqual(outcome(rest.data), { read: [5], skipped: [1, 2, 4], empty: [3, 6] });
  assert.deepEqual(again.data.read, []);
  assert.deepEqual(read("again.pdf"), read("rest.pdf"));

  await refuse(
    [...ocr(input, "no.pdf", { language: "xyz" }), /apt install tesseract-ocr-xyz/],
    [...ocr(input, "no.pdf", { pages: 7 }), /no page 7/],
    [...ocr(at("english.png"), "no.pdf"), /not a PDF\. document\.convert/],
  );
});

test("a watermark across a scan hides none of its words", async () => {
  const input = place("bare.pdf", scanOf("english", [scanned(...UPRIGHT)]));
  await succeed(
    ["watermarkPdf", { input, output: at("marked.pdf"), text: "COPY", opacity: 0.1 }],
    ocr(at("marked.pdf"), "marked-ocr.pdf"),
  );
  assert.match(sh("pdftotext -raw marked-ocr.pdf -"), /pay this invoice .*Total 12,800\s+COPY/s);
});

test("text that has no Unicode is left alone, and said to be, unless it is a scan's stamp", async () => {
  const objects = {
    f: "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /ToUnicode @map >>",
    map: stream("1 beginbfchar <41> <E000> endbfchar"),
  };
  const keys = "/Resources << /Font << /F @f >> /XObject << /Scan @scan >> >>";
  const stamp = text(9, 9, "A".repeat(30), 6);
  const pages = [{ content: stamp, keys }, scanned(...UPRIGHT, keys, stamp)];
  const input = place("garbled.pdf", scanOf("english", pages, { objects }));
  const [{ data, message }] = await callAll([ocr(input, "garbled-ocr.pdf")]);
  assert.deepEqual(outcome(data), { read: [2], skipped: [1], empty: [] });
  assert.match(textOfPage("garbled-ocr.pdf", 2), /Please pay this invoice/);
  assert.match(message, /search will not find the text on page 1 /);
});

test("bookmarks, links, fields, metadata and the password stay", async () => {
  const pdf = scanOf("english", [scanned(...UPRIGHT, "/Annots [@link @name]"), text(9, 9, "End")], {
    catalog: "/Outlines @outlines /AcroForm << /Fields [@name @signature] >> /Metadata @xmp",
    trailer: "/Info << /Title (Bill) >>",
    objects: {
      link: "<< /Subtype /Link /Rect [0 0 9 9] /Border [0 0 0] /Dest [@p2 /Fit] >>",
      name: `<< /Subtype /Widget /F 4 /Rect [10 4 90 24] /T (name) /FT /Tx /V (Tanaka)
        /AP << /N @look >> >>`,
      look: stream(
        text(2, 4, "Tanaka"),
        "/Subtype /Form /BBox [0 0 80 20] /Resources << /Font << /F 3 0 R >> >>",
      ),
      signature: "<< /T (sign) /FT /Sig /V << /ByteRange [0 1 2 3] >> >>",
      outlines: "<< /First @mark /Last @mark /Count 1 >>",
      mark: "<< /Title (The end) /Parent @outlines /Dest [@p2 /Fit] >>",
      xmp: stream("<x:xmpmeta/>", "/Type /Metadata /Subtype /XML"),
    },
  });
  place("open.pdf", pdf);
  sh("qpdf --encrypt user owner 256 -- open.pdf locked.pdf");
  await refuse([...ocr(at("locked.pdf"), "kept.pdf"), /Give it as password/]);

  const password = "user";
  const [changed, untouched] = await succeed(
    ocr(at("locked.pdf"), "kept.pdf", { password }),
    ocr(at("locked.pdf"), "same.pdf", { password, pages: 2 }),
    [
      "fillForm",
      { input: at("kept.pdf"), output: at("ito.pdf"), password, fields: { name: "Ito" } },
    ],
  );
  assert.match(changed.omitted[0].what, /digital signature/);
  assert.deepEqual(untouched.omitted, []);

  sh("qpdf --requires-password kept.pdf; qpdf --password=owner --decrypt kept.pdf plain.pdf");
  const { outlines, acroform } = JSON.parse(sh("qpdf --json plain.pdf"));
  assert.deepEqual([outlines[0].title, outlines[0].destpageposfrom1], ["The end", 2]);
  assert.equal(acroform.fields[0].value, "u:Tanaka");
  assert.match(sh("pdfinfo plain.pdf; pdfinfo -meta plain.pdf"), /Title: +Bill.*<x:xmpmeta/s);
  assert.match(read("plain.pdf", "latin1"), /\/Subtype \/Link/);
  assert.equal(render("plain.pdf"), render("open.pdf"));

  // A field's old value must not live on among the invisible words.
  assert.match(sh("pdftotext -layout -upw user ito.pdf -"), /^Please.*12,800\s+Ito\s+End/s);
});

/** Reads a picture's PDF before and after ocrPdf. The second reading runs no OCR. */
async function readBothWays(name, language) {
  const [bare, done] = [at(`${name}-bare.pdf`), at(`${name}-done.pdf`)];
  const [, , before, after, { tables }] = await succeed(
    ["convert", { input: at(`${name}.png`), output: bare }],
    ["ocrPdf", { input: bare, output: done, language }],
    ["extractText", { input: bare, language }],
    ["extractText", { input: done, ocr: false }],
    ["extractTables", { input: done, ocr: false }],
  );

  assert.equal(after.text, before.text, name);
  return { text: after.text, rows: tables[0]?.rows };
}

/** Draws a picture of Markdown, as a poor scanner would. */
async function print(name, markdown) {
  await succeed(["convert", { input: place(`${name}.md`, markdown), output: at(`${name}.pdf`) }]);
  sh(`pdftoppm -r 130 -gray -H 450 -singlefile -png ${name}.pdf ${name}`);
}

test("marks and ruled tables outlive ocrPdf, even on a scan that is turned and tilted", async () => {
  sh(`convert -size 1100x520 xc:white -font "$(fc-match -f '%{file}' :lang=ja)" -pointsize 40 \
    -annotate +40+70 'Please pay this invoice under the code Xq7Il1O0-zZ]l' \
    -annotate +50+170 Goods -annotate +260+170 Note -annotate +650+170 Price \
    -annotate +50+250 Green -annotate +260+250 'Picked in spring' -annotate +650+250 1,200 \
    -annotate +260+305 'Dried in summer' -annotate +50+390 Coffee -annotate +650+390 300 \
    -stroke black -strokewidth 3 -fill none -draw 'rectangle 30,115 820,420 \
      rectangle 30,195 820,335 rectangle 240,115 630,420' bill.png
    convert bill.png -background white -rotate 4 leaning.png
    convert bill.png -background white -rotate 86 lying.png`);

  for (const name of ["leaning", "lying"]) {
    const { text, rows } = await readBothWays(name, "eng");
    assert.match(text, /^Please pay this invoice under the code \S+\[\?\]/);
    assert.deepEqual(rows, [
      ["Goods", "Note", "Price"],
      ["Green", "Picked in spring Dried in summer", "1,200"],
      ["Coffee", null, "300"],
    ]);
  }

  const output = at("marks/merged.pdf");
  const [, , found] = await succeed(
    ["compressPdf", { input: at("lying-done.pdf"), output: at("small.pdf") }],
    ["mergePdf", { inputs: [at("small.pdf"), place("end.pdf", pagesOf([""]))], output }],
    ["search", { query: "code", path: at("marks") }],
  );
  assert.match(JSON.stringify(found), /code\S* \S+\[\?\]/);
});

test("Japanese parts at a rule, and not within a sentence", async () => {
  const sentence = "下記の通り、4月15日までにお支払いくださいますようお願い申し上げます。";
  await print("letter", sentence);
  sh(`convert -size 1300x420 xc:white -font "$(fc-match -f '%{file}' :lang=ja)" -pointsize 44 \
    -annotate +40+90 数量 -annotate +160+90 品名内容 -annotate +365+90 産地 \
    -annotate +78+170 12 -annotate +160+170 にんじん -annotate +365+170 北海道 \
    -annotate +78+250 30 -annotate +160+250 日用品類 -annotate +365+250 東京都 \
    -stroke black -strokewidth 3 -fill none -draw 'rectangle 20,35 520,275 \
      rectangle 20,115 520,195 rectangle 145,35 350,275' tight.png`);

  assert.match((await readBothWays("letter", "jpn")).text, /^下記の\S+申し上げます。$/);
  assert.deepEqual((await readBothWays("tight", "jpn")).rows, [
    ["数量", "品名内容", "産地"],
    ["12", "にんじん", "北海道"],
    ["30", "日用品類", "東京都"],
  ]);
});

test("a poor layer, ours or another program's, does not keep a scan from being read", async () => {
  sh("OMP_THREAD_LIMIT=1 tesseract japanese.png theirs -l eng --dpi 300 pdf");
  const input = place("foreign.pdf", scanOf("japanese", [scanned(...UPRIGHT)]));
  const [ours, left, ...texts] = await callAll([
    ocr(input, "ours.pdf"),
    ocr(at("theirs.pdf"), "left.pdf"),
    ["extractText", { input: at("ours.pdf") }],
    ["extractText", { input: at("theirs.pdf") }],
  ]);

  assert.match(ours.message, /unsure of much of page 1 /);
  assert.deepEqual(left.data.skipped, [1]);
  assert.match(texts[0].data.text, new RegExp(`^${JAPANESE}\\n+Total amount$`));
  assert.ok(texts[1].data.text.startsWith(JAPANESE));
});

test("pages that OCR reads at once keep their places and their own words", async () => {
  const strip = (top) => scanned(`240 0 0 72 0 ${top}`, "0 0 240 28");
  const input = scanOf("english", [scanned(...UPRIGHT), strip(-16), strip(-44), strip(-16)]);
  const [{ pages }] = await succeed([
    "extractText",
    { input: place("order.pdf", input), language: "eng" },
  ]);
  assert.deepEqual(
    pages.map(({ page, text }) => [page, /invoice/.test(text), /12,800/.test(text)]),
    [
      [1, true, true],
      [2, false, true],
      [3, true, false],
      [4, false, true],
    ],
  );
});
