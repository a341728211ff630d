// Reading and writing: formats, colour, orientation, metadata and bad input.

import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import * as support from "./support.js";

const { ANIMATION, BLUE, CLEAR, LIME, QUARTERS, RED, WHITE, YELLOW, at, attempt, client } = support;
const { home, imageTool, look, magick, near, real, refuse, shell, shows, showsQuarters } = support;
const { succeed } = support;

const FORMATS = ["jpeg", "png", "webp", "avif", "heic", "gif", "tiff"];
const svg = (width, height, content = "") =>
  `<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"
    width="${width}" height="${height}">${content}</svg>`;
const convert = (input, output, more) => ["convert", { input, output, ...more }];

magick(`${QUARTERS} -type TrueColor q.png`);

test("each format is written, and is read by its content", async () => {
  await succeed(...FORMATS.map((format) => convert("q.png", `out.${format}`)));
  for (const format of FORMATS) {
    showsQuarters(`out.${format}`, [120, 80]);
    fs.copyFileSync(real(`out.${format}`), real(`${format}.bmp`));
  }
  assert.deepEqual(
    shell(`exiftool -q -s3 -FileType ${FORMATS.map((format) => `out.${format}`).join(" ")}`)
      .trim()
      .replace("Extended ", "")
      .toLowerCase()
      .split("\n"),
    FORMATS,
  );

  magick("q.png -write bmp:bmp.bmp -write bmp2:os2.bmp -type Palette -compress RLE bmp3:rle.bmp");
  const all = [...FORMATS, "bmp", "os2", "rle"];
  const infos = await succeed(...all.map((name) => ["info", { input: `${name}.bmp` }]));
  assert.deepEqual(
    infos.map(({ format, width, height, frames }) => [format, width, height, frames]),
    [...FORMATS, "bmp", "bmp", "bmp"].map((format) => [format, 120, 80, 1]),
  );
  await succeed(
    ...all.map((name) => ["resize", { input: `${name}.bmp`, output: `${name}.png`, width: 39 }]),
  );
  all.forEach((name) => showsQuarters(`${name}.png`, [39, 26]));
});

test("bytes go in and come out, and the input's format is the default", async () => {
  const body = `const { data } = await image.resize({ input: new Uint8Array(input.bytes), width: 60 });
    return [data.format, [...data.bytes]];`;
  magick("q.png small.webp");
  const [format, bytes] = await client.value(imageTool(body, { fsEnabled: true }), {
    arguments: { bytes: [...fs.readFileSync(real("small.webp"))] },
  });
  assert.equal(format, "webp");
  home.place(at("bytes.webp"), Buffer.from(bytes));
  showsQuarters("bytes.webp", [60, 40]);
});

test("a file that is its own output is read afresh by the next call", async () => {
  fs.copyFileSync(real("q.png"), real("own.png"));
  const turn = ["rotate", { input: "own.png", output: "own.png", angle: 90 }];
  await succeed(turn, turn);
  showsQuarters("own.png", [120, 80], [YELLOW, BLUE, LIME, RED]);
});

test("quality trades size, and lossless loses nothing", async () => {
  magick("-seed 1 -size 96x64 plasma: -depth 8 plasma.png");
  const lossy = ["jpg", "webp", "avif", "heic"];
  await succeed(
    ...lossy.flatMap((format) =>
      [10, 90].map((quality) => convert("plasma.png", `q${quality}.${format}`, { quality })),
    ),
    convert("plasma.png", "exact.webp", { lossless: true }),
  );
  for (const format of lossy) {
    assert.ok(fs.statSync(real(`q10.${format}`)).size < fs.statSync(real(`q90.${format}`)).size);
  }
  assert.deepEqual(look("exact.webp")[0].data, look("plasma.png")[0].data);
});

test("a photo is upright, whatever its EXIF orientation", async () => {
  const stored = ["", "-flop", "-rotate 180", "-flip", "-transpose", "-rotate 270", "-transverse"];
  const turns = [...stored, "-rotate 90"].map((turn, i) => {
    magick(`q.png ${turn} +repage turn${i}.jpg`);
    return `-n -q -Orientation=${i + 1} turn${i}.jpg`;
  });
  shell(`exiftool ${turns.join(" -execute ")}`);

  for (const i of turns.keys()) {
    const input = `turn${i}.jpg`;
    const [info] = await succeed(
      ["info", { input }],
      convert(input, "upright.jpg", { keepMetadata: true }),
      ["resize", { input, output: "upright.png", width: 30 }],
    );
    assert.deepEqual([info.width, info.height], [120, 80]);
    showsQuarters("upright.jpg -auto-orient", [120, 80]);
    showsQuarters("upright.png", [30, 20]);
  }
});

test("CMYK, 16-bit, grey and wide-gamut images become sRGB", async () => {
  magick("-size 32x32 xc:rgb(180,110,70) -type TrueColor -depth 8 tan.png");
  shell("vips icc_transform tan.png cmyk.jpg cmyk --input-profile srgb --black-point-compensation");
  shell("vips icc_transform tan.png p3.png p3 --input-profile srgb");
  shell("vips copy cmyk.jpg bare.jpg[strip]");
  magick("p3.png -alpha set -channel A -evaluate set 50% png64:deep-p3.png");
  magick("tan.png -alpha set -channel A -evaluate set 50% png64:deep.png");
  shell("vips colourspace tan.png lab.tif labq");
  magick("-size 32x32 xc:graya(100,0.5) -depth 16 -define png:color-type=4 grey.png");
  assert.ok(look("p3.png")[0].pixel(5, 5)[0] < 173);

  const tan = [180, 110, 70];
  const cases = Object.entries({
    ...{ "cmyk.jpg": tan, "bare.jpg": tan, "p3.png": tan, "lab.tif": tan },
    ...{ "deep.png": [...tan, 128], "deep-p3.png": [...tan, 128] },
    "grey.png": [100, 100, 100, 128],
  });
  await succeed(
    ...cases.flatMap(([input]) => [
      convert(input, `${input}.png`),
      ["resize", { input, output: `${input}.tif`, width: 16 }],
    ]),
  );
  for (const [input, color] of cases) {
    near(look(`${input}.png`)[0].pixel(5, 5), color, input, 5);
    near(look(`${input}.tif`)[0].pixel(5, 5), color, input, 5);
  }
  assert.equal(magick("cmyk.jpg.tif deep.png.png -format %[colorspace]%z, info:"), "sRGB8,sRGB8,");
});

test("transparency is kept, or flattened onto white", async () => {
  magick("-size 32x64 xc:red xc:none +append half.png");
  await succeed(
    ...FORMATS.map((format) => convert("half.png", `alpha.${format}`)),
    convert("half.png", "flat.png", { flatten: true, background: "blue" }),
    ["resize", { input: "half.png", output: "edge.png", width: 21 }],
  );
  shows("alpha.jpeg", [64, 64], [8, 8, RED], [56, 8, WHITE]);
  shows("flat.png", [64, 64], [56, 8, [...BLUE, 255]]);
  shows("edge.png", [21, 21], [10, 10, RED]);

  // ImageMagick 6 does not read the alpha of AVIF or HEIC.
  shell("vips copy alpha.avif avif-alpha.png");
  shell("vips copy alpha.heic heic-alpha.png");
  for (const name of ["png", "webp", "gif", "tiff"].map((format) => `alpha.${format}`)) {
    shows(name, [64, 64], [8, 8, [...RED, 255]], [56, 8, CLEAR]);
  }
  shows("avif-alpha.png", [64, 64], [56, 8, CLEAR]);
  shows("heic-alpha.png", [64, 64], [56, 8, CLEAR]);
});

test("the capture date is kept, and the rest only on request", async () => {
  const date = "2021:03:04 05:06:07";
  magick("q.png -write tagged.jpg -resize 16x thumb.jpg");
  shell(`exiftool -q -DateTimeOriginal=2021-03-04T05:06:07 -Model=Secret(1) -FNumber=2.8
    -GPSLatitude=35.5 -GPSLatitudeRef=S -XMP:Creator=Secret -IPTC:City=Secret -Comment=Secret
    -ThumbnailImage<=thumb.jpg tagged.jpg`);
  const dated = FORMATS.filter((format) => format !== "gif");
  const [{ exif }] = await succeed(
    ["info", { input: "tagged.jpg" }],
    ...FORMATS.map((format) => convert("tagged.jpg", `plain.${format}`)),
    ...dated.map((format) => convert(`plain.${format}`, `back-${format}.jpg`)),
    convert("tagged.jpg", "kept.jpg", { keepMetadata: true }),
    convert("tagged.jpg", "kept.png", { keepMetadata: true }),
  );
  assert.deepEqual(
    [exif.DateTimeOriginal, exif.Model, exif.FNumber, exif.GPSLatitude],
    [date, "Secret(1)", 2.8, -35.5],
  );

  const names = dated.flatMap((format) => [`plain.${format}`, `back-${format}.jpg`]);
  const [kept, ...plain] = JSON.parse(shell(`exiftool -j -n kept.jpg ${names.join(" ")}`));
  for (const tags of plain) {
    assert.equal(tags.DateTimeOriginal, date, tags.SourceFile);
    assert.doesNotMatch(JSON.stringify(tags), /Secret|GPS|Thumbnail/);
  }
  assert.equal(shell("exiftool -s3 -DateTimeOriginal -Creator kept.png"), `${date}\nSecret\n`);
  assert.ok(!fs.readFileSync(real("plain.gif")).includes("Secret"));
  assert.deepEqual(
    [kept.DateTimeOriginal, kept.GPSLatitude, kept.Creator, kept.City, kept.ThumbnailImage],
    [date, -35.5, "Secret", "Secret", undefined],
  );
});

test("frames are kept where the format has them, and their loss is told", async () => {
  magick(`${ANIMATION} moving.gif`);
  magick("q.png ( q.png -resize 50% ) uneven.tif");
  const results = await attempt(
    convert("moving.gif", "moving.tif"),
    ["flip", { input: "moving.tif", output: "pages.tif", direction: "vertical" }],
    convert("moving.gif", "still.png"),
    convert("uneven.tif", "first.tif"),
  );
  assert.deepEqual(
    look("pages.tif").map(({ pixel }) => pixel(0, 0).slice(0, 3)),
    [RED, LIME, BLUE],
  );
  shows("still.png", [60, 40], [0, 0, RED]);
  assert.match(results[2].message, /only the first of 3 frames/);
  assert.match(results[3].message, /only the first of 2 frames: they differ/);
});

test("an SVG is drawn at the size asked for, and loads no other file", async () => {
  const link = (href) => `<image width="12" height="8" xlink:href="${href}"/>`;
  const inline = `data:image/png;base64,${fs.readFileSync(real("q.png"), "base64")}`;
  home.place(at("bar.svg"), svg(10, 10, '<rect width="5" height="10" fill="red"/>'));
  home.place(at("inline.svg"), svg(12, 8, link(inline)));
  home.place(
    at("linked.svg"),
    svg(12, 8, ["q.png", at("q.png"), `file://${real("q.png")}`].map(link).join("")),
  );
  await succeed(
    ["resize", { input: "bar.svg", output: "bar.png", width: 400, enlarge: true }],
    convert("inline.svg", "inline.png"),
    convert("linked.svg", "linked.png"),
  );
  shows("bar.png", [400, 400], [199, 9, [...RED, 255]], [200, 9, CLEAR]);
  showsQuarters("inline.png", [12, 8]);
  shows("linked.png", [12, 8], [3, 2, CLEAR]);
});

test("an SVG is known by its root element, whatever comes before", async () => {
  const drawing = svg(4, 4, '<rect width="4" height="4" fill="red"/>');
  const declared = (encoding) => `<?xml version="1.0" encoding="${encoding}"?>\r\n<!-- café -->`;
  const files = Object.entries({
    licence: `\ufeff<!-- ${"<free> ".repeat(500)} -->\n${drawing}`,
    doctype: `<!DOCTYPE svg PUBLIC "a" "b" [\n<!ENTITY c "d">\n]>${drawing}`,
    latin1: Buffer.from(declared("ISO-8859-1") + drawing, "latin1"),
    utf16: Buffer.from(`\ufeff${declared("UTF-16")}${drawing}`, "utf16le"),
    gzip: gzipSync(drawing),
  });
  files.forEach(([name, content]) => home.place(at(`${name}.svg`), content));
  await succeed(...files.map(([name]) => convert(`${name}.svg`, `${name}.png`)));
  files.forEach(([name]) => shows(`${name}.png`, [4, 4], [2, 2, RED]));

  home.place(at("page.jpg"), `<!DOCTYPE html><html><body>${drawing} Not found</body></html>`);
  await refuse(["info", { input: "page.jpg" }, /page.jpg is not an image/]);
});

test("a truncated, empty or foreign file is refused by name", async () => {
  magick("-seed 1 -size 200x200 plasma: -depth 8 whole.png");
  magick("whole.png -write whole.bmp -write whole.ppm ( +clone -flip ) whole2.gif");
  await succeed(
    ...FORMATS.slice(2)
      .concat("jpeg")
      .map((to) => convert("whole.png", `whole.${to}`)),
  );
  home.place(at("whole.svg"), svg(9, 9, "<g/>".repeat(200)));
  home.place(at("empty.png"), "");

  const cuts = [...[...FORMATS, "bmp", "svg"].map((format) => `whole.${format}`), "whole2.gif"];
  const cases = cuts.flatMap((name) => {
    const bytes = fs.readFileSync(real(name));
    const [input, output] = [`cut-${name}`, "never.webp"];
    const message = new RegExp(`^invalid_arguments: /Documents/${input} is cut short`);
    home.place(at(input), bytes.subarray(0, bytes.length * 0.7));
    return [
      ["convert", { input, output }, message],
      ["resize", { input, output, width: 20 }, message],
      ["rotate", { input, output, angle: 90 }, message],
      ["composite", { input: "q.png", output, overlays: [{ input }] }, message],
      ["join", { inputs: ["q.png", input], output }, message],
    ];
  });
  await refuse(
    ...cases,
    ...FORMATS.map((to) => [...convert("cut-whole.jpeg", `never.${to}`), /is cut short/]),
    ["stats", { input: "cut-whole.png" }, /is cut short/],
    ["info", { input: "empty.png" }, /empty.png is empty/],
    ["info", { input: "notes.txt" }, /notes.txt is not an image/],
    ["info", { input: "whole.ppm" }, /whole.ppm is not an image/],
  );
});

test("inputs and results past the limits are refused", async () => {
  home.place(at("vast.svg"), svg(20000, 15001));
  home.place(at("large.svg"), svg(20000, 15000));
  const bitmap = magick("q.png bmp3:-", "buffer");
  [18, 22].forEach((offset) => bitmap.writeInt32LE(30000, offset));
  home.place(at("vast.bmp"), bitmap);

  const [input, output] = ["q.png", "never.png"];
  const tooLarge = /^too_large: The result would be .* 300 megapixels/;
  await refuse(
    [...convert("vast.svg", output), /^too_large: .*vast.svg is 20000×15001/],
    [...convert("vast.bmp", output), /^too_large: .*vast.bmp is 30000×30000/],
    ["resize", { input, output, width: 30000, enlarge: true }, tooLarge],
    ["resize", { input, output, width: 30000, height: 30000, fit: "contain" }, tooLarge],
    ["join", { inputs: ["large.svg", "large.svg"], output }, tooLarge],
    ["resize", { input, output: "never.webp", width: 17000, height: 9, fit: "fill" }, /16383/],
  );
  await succeed(["resize", { input: "large.svg", output: "fits.png", width: 40 }]);
  shows("fits.png", [40, 30]);
});
