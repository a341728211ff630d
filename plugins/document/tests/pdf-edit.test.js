// Making and changing PDFs. poppler's and qpdf's programs judge the results.

import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { form, numbered, pagesOf, stream, text } from "./pdf-fixtures.js";
import { at, callAll, place, read, refuse, sh, succeed } from "./support.js";

const five = place("five.pdf", numbered(5));
const blankForm = place("form.pdf", form("Form"));

function textsOf(name, password = "") {
  const all = sh(`qpdf --password='${password}' --check ${name} >&2
    pdftotext -upw '${password}' ${name} -`);
  return all
    .split("\f")
    .slice(0, -1)
    .map((page) => page.trim());
}

const pageNames = (...numbers) => numbers.map((number) => `Page ${number}`);
const valuesOf = ({ fields }) => Object.fromEntries(fields.map(({ name, value }) => [name, value]));

test("pages come out in the order asked for", async () => {
  const picks = fc.sample(fc.array(fc.integer({ min: 1, max: 5 }), { minLength: 1 }), {
    seed: 8,
    numRuns: 6,
  });
  const results = await succeed(
    ...picks.map((pages, i) => ["extractPages", { input: five, pages, output: at(`${i}.pdf`) }]),
    ["splitPdf", { input: five, ranges: ["1-2", "4-", 3], outputDir: at("parts") }],
    ["splitPdf", { input: five, outputDir: at("each") }],
    ["rotatePdf", { input: five, angle: -90, pages: [2, 2], output: at("turned.pdf") }],
  );
  for (const [i, pages] of picks.entries()) {
    assert.equal(results[i].pages, pages.length);
    assert.deepEqual(textsOf(`${i}.pdf`), pageNames(...pages));
  }
  assert.deepEqual(textsOf("parts/five-2.pdf"), pageNames(4, 5));
  assert.deepEqual(textsOf("each/five-5.pdf"), pageNames(5));
  assert.match(sh("pdfinfo -l 2 turned.pdf"), /1 rot: +0\n.*\n.*2 rot: +270/);

  await refuse(
    ["rotatePdf", { input: five, angle: 45 }, /multiple of 90/],
    ["extractPages", { input: five, pages: "6" }, /no page 6/],
    ["splitPdf", { input: five, ranges: ["1", "4-9"] }, /no page 9/],
    ["splitPdf", { input: five, ranges: ["z"] }, /ranges\[0\] must be pages/],
  );
});

test("a merge keeps each input's fields, links and bookmarks", async () => {
  const inputs = [blankForm, place("other.pdf", form("Other"))];
  const [merged, , fields] = await callAll([
    ["mergePdf", { inputs, output: at("both.pdf") }],
    ["fillForm", { input: at("both.pdf"), fields: { "size+1": "L" }, output: at("both.pdf") }],
    ["readForm", { input: at("both.pdf") }],
  ]);
  assert.equal(merged.data.pages, 4);
  assert.match(merged.message, /renamed/);
  assert.equal(textsOf("both.pdf").length, 4);
  assert.deepEqual([valuesOf(fields.data).size, valuesOf(fields.data)["size+1"]], [null, "L"]);

  const { outlines, acroform } = JSON.parse(sh("qpdf --json both.pdf"));
  assert.equal(acroform.fields.length, 20);
  assert.deepEqual(
    outlines.map((item) => `${item.title} ${item.destpageposfrom1}`),
    ["Form 2", "Other 4"],
  );
  assert.match(sh("pdftohtml -xml -stdout both.pdf"), /#2">Form 1.*#4">Other 1/s);
});

test("nothing of a page that is left out comes along", async () => {
  const drawing = (words) =>
    stream(
      text(9, 9, words),
      "/Subtype /Form /BBox [0 0 99 99] /Resources << /Font << /F 3 0 R >> >>",
    );
  const shared = pagesOf(["/A#41 Do", "/B Do"], {
    resources: "/XObject << /AA @a /B @b >>",
    objects: { a: drawing("public"), b: drawing("hunter2") },
  });
  await succeed(
    ["extractPages", { input: blankForm, pages: 1, output: at("front.pdf") }],
    ["extractPages", { input: place("shared.pdf", shared), pages: 1, output: at("public.pdf") }],
  );
  assert.deepEqual(textsOf("public.pdf"), ["public"]);
  assert.doesNotMatch(sh("qpdf --qdf front.pdf -; qpdf --qdf public.pdf -"), /hunter2|Form 2/);
});

test("what is protected stays so until it is unlocked", async () => {
  const password = "--合言葉 @x";
  const locked = { input: at("locked.pdf"), password };
  await succeed(
    ["protectPdf", { input: five, password, output: locked.input }],
    ["rotatePdf", { ...locked, angle: 90, output: at("l1.pdf") }],
    ["watermarkPdf", { ...locked, text: "Draft", output: at("l2.pdf") }],
    ["compressPdf", { ...locked, output: at("l3.pdf") }],
    ["extractPages", { ...locked, pages: "2", output: at("l4.pdf") }],
    ["mergePdf", { inputs: [five, locked.input], password, output: at("l5.pdf") }],
    ["unlockPdf", { ...locked, output: at("unlocked.pdf") }],
  );
  for (const name of ["locked", "l1", "l2", "l3", "l4", "l5"]) {
    assert.match(sh(`pdfinfo -upw '${password}' ${name}.pdf`), /Encrypted: +yes.*AES-256/);
    assert.throws(() => sh(`pdfinfo ${name}.pdf`), /Incorrect password/);
  }
  assert.deepEqual(textsOf("l4.pdf", password), pageNames(2));
  assert.deepEqual(textsOf("l5.pdf", password), pageNames(1, 2, 3, 4, 5, 1, 2, 3, 4, 5));
  assert.deepEqual(textsOf("unlocked.pdf"), pageNames(1, 2, 3, 4, 5));
  await refuse(
    ["protectPdf", { ...locked, password: "new" }, /unlockPdf first/],
    ["protectPdf", { input: five, password: "x".repeat(128) }, /at most 127 bytes/],
  );
});

test("a watermark rises across what is shown of each page", async () => {
  const mark = "社外秘 <b>&amp;</b> (draft)";
  const pages = ["", "/Rotate 90", "/Rotate 270 /CropBox [300 400 500 800]", ""].map((keys) => ({
    content: "0.1 0 0 0.1 0 0 cm",
    keys,
  }));
  const input = place("plain.pdf", pagesOf(pages));
  await succeed(["watermarkPdf", { input, text: mark, pages: "1-3", output: at("marked.pdf") }]);
  const texts = textsOf("marked.pdf");
  assert.deepEqual([texts[0], texts[3]], [mark, ""]);

  for (const page of [1, 2, 3]) {
    const quarters = sh(`pdftoppm -cropbox -r 30 -f ${page} -l ${page} marked.pdf |
      convert - -crop 2x2@ -format '%[fx:1-mean] ' info:`);
    const [topLeft, topRight, bottomLeft, bottomRight] = quarters.split(" ").map(Number);
    assert.ok(Math.min(topRight, bottomLeft) > 3 * Math.max(topLeft, bottomRight), quarters);
  }
  await refuse(["watermarkPdf", { input, text: " " }, /nothing that can be seen/]);
});

test("a form is filled in, in Japanese too, and stays small", async () => {
  const fields = {
    "person.name": "山田 太郎",
    notes: "東京都千代田区\nA second line that is long enough to be wrapped in its box",
    code: "1000001",
    agree: true,
    size: "L",
    city: "Tokyo",
    tags: ["a", "c"],
  };
  const [blank, , , filled, flat] = await succeed(
    ["readForm", { input: blankForm }],
    ["fillForm", { input: blankForm, fields, output: at("filled.pdf") }],
    ["fillForm", { input: blankForm, fields, flatten: true, output: at("flat.pdf") }],
    ["readForm", { input: at("filled.pdf") }],
    ["readForm", { input: at("flat.pdf") }],
  );
  assert.deepEqual(
    blank.fields.find(({ name }) => name === "size"),
    { name: "size", type: "radio", value: null, options: ["S", "L"], page: 1, readOnly: false },
  );
  assert.deepEqual(valuesOf(filled), { ...fields, id: "A-17", "person.secret": "hunter2" });
  assert.deepEqual(flat.fields, []);
  for (const name of ["filled.pdf", "flat.pdf"]) {
    assert.match(textsOf(name)[0], /山田 ?太郎.*東京都千代田区.*Tokyo.*A-17/s);
    assert.ok(read(name).length < 150_000);
  }
  const [live, fixed] = ["filled", "flat"].map((name) =>
    sh(`pdftoppm -l 1 -r 36 ${name}.pdf`, "hex"),
  );
  assert.ok(live === fixed, "flattening changed the look");

  const fill = (values, pattern) => ["fillForm", { input: blankForm, fields: values }, pattern];
  await refuse(
    fill({ nmae: "x" }, /no field "nmae".*"person.name", "notes"/),
    fill({ city: "Kyoto" }, /no option "Kyoto".*"Tokyo", "Osaka"/),
    fill({ size: true }, /"S", "L"/),
    fill({ agree: "no" }, /true or false/),
    fill({ notes: {} }, /takes text/),
    fill({ code: "12345678" }, /at most 7/),
    fill({ id: "x" }, /read-only/),
    ["fillForm", { input: five, fields: {} }, /without form fields/],
  );
});

test("images become upright pages, and a JPEG is not encoded again", async () => {
  sh(`convert -size 80x40 xc:white -fill red -draw 'rectangle 0,0 39,19' corner.jpg
    convert corner.jpg -colorspace CMYK cmyk.jpg
    convert -size 80x40 xc:none -fill red -draw 'rectangle 0,0 39,19' clear.png
    convert corner.jpg corner.jpg two.tif`);
  const jpeg = read("corner.jpg");
  const turned = [1, 2, 3, 4, 5, 6, 7, 8].map((orientation) => {
    const exif = `ffe100224578696600004d4d002a0000000800010112000300000001000${orientation}000000000000`;
    const bytes = [jpeg.subarray(0, 2), Buffer.from(exif, "hex"), jpeg.subarray(2)];
    return place(`o${orientation}.jpg`, Buffer.concat(bytes));
  });
  const inputs = [...turned, at("cmyk.jpg"), at("clear.png"), at("two.tif")];
  const [, , info] = await succeed(
    ["convert", { inputs, output: at("album.pdf") }],
    ["convert", { input: turned[0], paper: "Letter", landscape: false, output: at("one.pdf") }],
    ["info", { input: at("two.tif") }],
  );
  assert.equal(info.pages, 2);
  assert.equal(textsOf("album.pdf").length, 12);
  assert.ok(read("album.pdf").includes(jpeg));
  assert.match(sh("pdfinfo one.pdf"), /612 x 792/);

  const greens = sh(
    "pdftoppm -r 10 album.pdf | convert - -sample 2x2! -channel G -separate -depth 8 gray:-",
    "buffer",
  );
  const redQuarters = [...greens].flatMap((green, i) => (green < 128 ? [i % 4] : []));
  assert.deepEqual(redQuarters, [0, 1, 3, 2, 0, 1, 3, 2, 0, 0, 0, 0]);

  await refuse(
    ["convert", { inputs: [turned[0], five] }, /five.pdf is not an image/],
    ["convert", { input: place("half.jpg", jpeg.subarray(0, -20)) }, /truncated image/],
  );
});

test("compression shrinks photos, and never gives a larger file", async () => {
  sh("convert -seed 1 -size 150x50 plasma: -sample 2100x700 -quality 98 photo.jpg");
  const [, lossy, lossless, , again] = await succeed(
    ["convert", { input: at("photo.jpg"), output: at("photo.pdf") }],
    ["compressPdf", { input: at("photo.pdf"), output: at("small.pdf") }],
    ["compressPdf", { input: at("photo.pdf"), lossless: true, output: at("same.pdf") }],
    ["compressPdf", { input: five, output: at("tight.pdf") }],
    ["compressPdf", { input: at("tight.pdf") }],
  );
  assert.deepEqual(
    [lossy.before, lossy.after],
    [read("photo.pdf").length, read("small.pdf").length],
  );
  assert.ok(lossy.after < lossy.before / 3);
  assert.ok(lossless.after <= lossless.before && again.after <= again.before);
  assert.ok(read("same.pdf").includes(read("photo.jpg")));
  const difference = sh(`qpdf --check small.pdf >&2
    for name in photo small; do pdftoppm -r 10 $name.pdf; done |
      convert - -compose difference -composite -format '%[fx:mean]' info:`);
  assert.ok(Number(difference) < 0.02, difference);
});

test("pages are drawn at the size and in the format asked for", async () => {
  const page = { content: "1 0 0 rg 0 0 72 72 re f", keys: "/MediaBox [0 0 144 72]" };
  const input = place("red.pdf", pagesOf([page, { ...page, keys: "/MediaBox [0 0 9000 9000]" }]));
  await succeed(
    ["renderPdf", { input, pages: [1, 1], outputDir: at("drawn") }],
    ["renderPdf", { input, pages: 1, dpi: 72, format: "jpeg", outputDir: at("drawn") }],
  );
  assert.equal(sh("identify -format '%m %wx%h,' drawn/*"), "JPEG 144x72,PNG 300x150,");
  assert.equal(
    sh("identify -units PixelsPerInch -format '%[fx:round(resolution.x)],' drawn/*"),
    "72,150,",
  );
  assert.equal(sh("convert drawn/red-1.png -sample 2x1! rgb:-", "hex"), "ff0000ffffff");
  await refuse(["renderPdf", { input }, /Page 2 .*lower dpi/]);
});
