// Pictures on their way into a PDF, to OCR, and into Markdown and HTML documents.

import assert from "node:assert/strict";
import { test } from "node:test";
import { at, callAll, place, read, refuse, sh, succeed } from "./support.js";

const convert = (input, output, more) => [
  "convert",
  { input: at(input), output: at(output), ...more },
];
const kindsOf = ({ omitted }) =>
  Object.fromEntries(omitted.map(({ what, count }) => [what, count]));

/** Each picture of a PDF, with its size on the page in CSS pixels. */
const imagesOf = (name) =>
  sh(`pdfimages -list ${name}`)
    .split("\n")
    .map((line) => line.trim().split(/ +/))
    .filter((cells) => cells[2] === "image")
    .map((cells) => ({
      color: cells[5],
      encoding: cells[8],
      size: [0, 1].map((i) => Math.round((cells[3 + i] / cells[12 + i]) * 96)),
    }));

/** Which of the pure colours cover a part of the pages. */
function colorsOf(name) {
  const pixels = sh(`pdftoppm -r 36 ${name} | convert - -depth 8 rgb:-`, "buffer");
  const names = ["black", "blue", "lime", "cyan", "red", "magenta", "yellow", "white"];
  const counts = names.map(() => 0);
  for (let i = 0; i < pixels.length; i += 3) {
    const bands = [...pixels.subarray(i, i + 3)];
    if (bands.every((band) => band < 30 || band > 225)) {
      counts[bands.reduce((index, band) => index * 2 + (band > 128), 0)]++;
    }
  }
  return names.filter((_, i) => i > 0 && i < 7 && counts[i] > 50);
}

sh(`convert -size 120x80 xc:red red.png
  vips copy red.png red.heic; vips copy red.png red.avif; vips copy red.png red.webp
  vips copy red.png exact.webp[lossless]; convert red.png red.bmp
  convert red.png -size 120x80 xc:blue moving.gif`);

test("a JPEG in a PDF keeps its pixels and profile, and nothing private", async () => {
  sh(`convert -seed 1 -size 120x80 plasma: -depth 8 noise.png
    vips icc_transform noise.png bare.jpg[interlace] p3 --input-profile srgb
    exiftool -q -o photo.jpg -GPSLatitude=35.6 -Artist=secret -XMP:City=secret -IPTC:City=secret \
      -Comment=secret -Orientation#=6 bare.jpg`);
  const photo = read("photo.jpg");
  const lastScan = photo.lastIndexOf(Buffer.from([0xff, 0xda]));
  const comment = Buffer.from("\xff\xfe\x00\x08secret", "latin1");
  const parts = [photo.subarray(0, lastScan), comment, photo.subarray(lastScan), comment, photo];
  place("photo.jpg", Buffer.concat(parts));
  await succeed(convert("photo.jpg", "photo.pdf"));

  sh("pdfimages -j photo.pdf kept");
  assert.doesNotMatch(read("photo.pdf", "latin1"), /secret|Exif/);
  assert.deepEqual(
    sh("convert kept-000.jpg rgb:-", "buffer"),
    sh("convert bare.jpg rgb:-", "buffer"),
  );
  assert.equal(imagesOf("photo.pdf")[0].color, "icc");
  assert.match(sh("pdfinfo photo.pdf"), /595.28 x 841.89/);
});

test("HEIC, AVIF and WebP become pages, and pictures in Markdown", async () => {
  const names = ["red.heic", "red.avif", "red.webp", "exact.webp", "red.bmp", "moving.gif"];
  sh("vips copy moving.gif[n=-1] burst.heic; convert moving.gif -endian MSB fax.tif");
  place("all.md", names.map((name) => `![](${name})`).join("\n\n"));
  const [album, markdown] = await succeed(
    ["convert", { inputs: names.map(at), output: at("album.pdf") }],
    convert("all.md", "all.pdf", { assets: [at("")] }),
    convert("burst.heic", "burst.pdf"),
    convert("fax.tif", "fax.pdf"),
  );

  for (const name of ["album.pdf", "all.pdf"]) {
    assert.deepEqual(colorsOf(name), ["red"]);
    assert.deepEqual(
      imagesOf(name).map(({ encoding }) => encoding),
      ["jpeg", "jpeg", "jpeg", "image", "image", "image"],
    );
  }
  assert.deepEqual(["burst.pdf", "fax.pdf"].map(colorsOf), Array(2).fill(["blue", "red"]));
  assert.deepEqual(album.omitted[0].pages, [6]);
  assert.match(markdown.omitted[0].what, /first frame/);

  const cut = (name) => place(`cut-${name}`, read(name).subarray(0, -12));
  await refuse(...names.map((name) => ["convert", { input: cut(name) }, /truncated image/]));
});

test("OCR reads HEIC and WebP", async () => {
  sh(`convert -size 700x160 xc:white -pointsize 60 -annotate +40+100 'Invoice 2048' words.png
    vips copy words.png words.heic; vips copy words.png words.webp`);
  const results = await succeed(
    ...["heic", "webp"].map((to) => ["extractText", { input: at(`words.${to}`), language: "eng" }]),
  );
  results.forEach(({ text }) => assert.match(text, /Invoice 2048/));
});

test("HTML keeps its local pictures and inline SVG", async () => {
  sh("mkdir art; convert -size 2000x200 xc:lime 'art/wide one.png'; cp red.heic art");
  place(
    "page.html",
    `<style>.bar { fill: blue }</style><h1>Report</h1>
    <svg style="display: none"><symbol id=dot><rect width=60 height=60 fill=yellow /></symbol></svg>
    <p><img src="art/wide%20one.png" style="max-width: 100%"></p>
    <p><img src=art/red.heic height=40></p>
    <p><svg width=200 height=100 viewbox="0 0 200 100"><rect class=bar width=80 height=80 />
      <use xlink:href="#dot" x=100 /><text y=98>a&nbsp;&amp; b</text></svg></p>
    <p><svg viewBox="0 0 90 60"><image href="art/red.heic" width=90 height=60 /></svg></p>
    <p><img src=art/red.heic style="width: 50%"></p><p>End`,
  );
  const results = await succeed(
    ...["pdf", "docx"].map((to) => convert("page.html", `page.${to}`, { assets: [at("art")] })),
  );

  results.forEach((data) => assert.deepEqual(data.omitted, []));
  assert.deepEqual(colorsOf("page.pdf"), ["blue", "lime", "red", "yellow"]);
  const expected = [643, 64, 60, 40, 200, 100, 90, 60, 321, 214];
  const sizes = imagesOf("page.pdf").flatMap(({ size }) => size);
  assert.ok(
    expected.every((side, i) => Math.abs(sizes[i] - side) <= 0.03 * side),
    String(sizes),
  );
  assert.match(sh("pdftotext page.pdf -"), /^Report\s+End\s*$/);
  assert.equal(sh("unzip -p page.docx word/document.xml").match(/<a:blip /g).length, 5);
});

test("what HTML cannot show is named, and is no error", async () => {
  place(
    "gaps.html",
    `<link rel=stylesheet href=site.css><p>Text <img src=red.png alt=Logo> <img src=art/gone.png>
    <img src="https://a.test/far.png"><canvas></canvas><img hidden src=unseen.png>`,
  );
  const [result] = await callAll([convert("gaps.html", "gaps.pdf", { assets: [at("art")] })]);

  assert.equal(result.isError, false, result.message);
  assert.deepEqual(kindsOf(result.data), {
    "linked style sheet": 1,
    image: 2,
    "remote image": 1,
    canvas: 1,
  });
  assert.match(result.message, /red\.png.*assets: \["\/Documents"\].*gone\.png.*never fetched/);
  assert.match(sh("pdftotext gaps.pdf -"), /Text Logo/);
  assert.deepEqual(imagesOf("gaps.pdf"), []);
});
