// Animation, colour and metadata that libvips would lose, and what is said of each loss.

import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { deflateSync, gzipSync } from "node:zlib";
import {
  ANIMATION,
  BLUE,
  CLEAR,
  LIME,
  QUARTERS,
  RED,
  at,
  attempt,
  home,
  look,
  magick,
  real,
  refuse,
  shell,
  shows,
  showsQuarters,
} from "./support.js";

/** The data of each call, with its message. */
async function succeed(...calls) {
  return (await attempt(...calls)).map(({ isError, message, data }) => {
    assert.equal(isError, false, message);
    return { ...data, message };
  });
}

const convert = (input, output, more) => ["convert", { input, output, ...more }];
const read = (name) => fs.readFileSync(real(name));
const ffmpeg = (line, encoding) => shell(`ffmpeg -v error -y ${line}`, encoding);
const words = (...numbers) =>
  Buffer.from(numbers.map((number) => number.toString(16).padStart(8, "0")).join(""), "hex");

function chunk(type, ...parts) {
  const body = Buffer.concat([Buffer.from(type), ...parts]);
  const checksum = gzipSync(body).subarray(-8, -4).reverse(); // Node 18 has no zlib.crc32()
  return Buffer.concat([words(body.length - 4), body, checksum]);
}

/** An animated PNG of 4×1 pixels. Each patch is [left, width, colour, disposal, blending]. */
function apng(patches) {
  const row = (width, color) => deflateSync(Buffer.from([0, ...Array(width).fill(color).flat()]));
  const frames = patches.flatMap(([left, width, color, ...modes], i) => [
    chunk("fcTL", words(2 * i, width, 1, left, 0), Buffer.from([0, i + 1, 0, 10, ...modes])),
    chunk("fdAT", words(2 * i + 1), row(width, color)),
  ]);
  return Buffer.concat([
    Buffer.from("\x89PNG\r\n\x1a\n", "latin1"),
    chunk("IHDR", words(4, 1), Buffer.from([8, 6, 0, 0, 0])),
    chunk("acTL", words(patches.length, 2)),
    chunk("IDAT", row(4, [9, 9, 9, 255])), // for viewers that know no animation
    ...frames,
    chunk("IEND"),
  ]);
}

magick(`${QUARTERS} q.png`);
magick(`${ANIMATION} moving.gif`);

test("the patches of an animated PNG are drawn as a browser draws them", async () => {
  const patches = [
    [0, 4, [...RED, 255], 0, 0],
    [1, 1, [...BLUE, 128], 2, 1],
    [2, 1, [...LIME, 255], 1, 0],
    [3, 1, [...BLUE, 255], 0, 1],
  ];
  home.place(at("patches.png"), apng(patches));
  home.place(at("outside.png"), apng([patches[0], [4, 1, [...RED, 255], 0, 0]]));
  const [info] = await succeed(
    ["info", { input: "patches.png" }],
    convert("patches.png", "patches.webp", { lossless: true }),
    convert("patches.png", "patches.tiff"),
  );

  const frames = [0, 1, 2, 3].map((i) => look(`patches.tiff[${i}]`)[0]);
  assert.equal(info.frames, 4);
  shows(frames[1], [4, 1], [0, 0, RED], [1, 0, [127, 0, 128, 255]]);
  shows(frames[2], [4, 1], [1, 0, RED], [2, 0, LIME]);
  shows(frames[3], [4, 1], [2, 0, CLEAR], [3, 0, BLUE]);
  assert.match(shell("vipsheader -f delay patches.webp[n=-1]"), /^100 200 300 400/);
  await refuse([...convert("outside.png", "never.gif"), /outside.png is cut short or damaged/]);
});

test("an animated PNG stays one, and a lost animation is named", async () => {
  ffmpeg("-i moving.gif -fps_mode passthrough -plays 3 -f apng moving.png");
  ffmpeg("-i moving.gif -fps_mode passthrough -cpu-used 8 -pix_fmt yuv420p moving.avif");
  const [small, still, avif, joined] = await succeed(
    ["resize", { input: "moving.png", output: "small.png", width: 30 }],
    convert("moving.png", "still.jpg"),
    convert("moving.avif", "first.gif"),
    ["join", { inputs: ["q.png", "moving.gif"], output: "both.jpg" }],
  );

  assert.deepEqual([small.frames, small.message], [3, "Wrote /Documents/small.png."]);
  assert.match(shell("exiftool -s3 -AnimationFrames -AnimationPlays small.png"), /^3\n3\n$/);
  const corners = ffmpeg(
    "-i small.png -fps_mode passthrough -vf crop=1:1:0:0 -f rawvideo -pix_fmt rgb24 -",
    "buffer",
  );
  assert.deepEqual([...corners], [RED, LIME, BLUE].flat());
  assert.match(still.message, /only the first of 3 frames/);
  assert.match(avif.message, /only the first of 3 frames: the animation of an AVIF/);
  assert.match(joined.message, /only the first of 3 frames of .*moving.gif/);
});

test("the images of a HEIC are frames", async () => {
  shell("vips copy moving.gif[n=-1] burst.heic");
  const [all, first] = await succeed(
    convert("burst.heic", "all.tiff"),
    convert("burst.heic", "one.heic"),
  );
  assert.deepEqual([all.frames, first.frames], [3, 1]);
  assert.match(first.message, /only the first of 3/);
});

test("wide and HDR colour in an AVIF come out as sRGB", async () => {
  // The signals that stand for sRGB's (180, 90, 40), with white at 203 nits, by ITU-R BT.2100.
  const cases = [
    ["p3", "smpte432", "iec61966-2-1", [0.66, 0.372, 0.205]],
    ["pq", "bt2020", "smpte2084", [0.466, 0.378, 0.274]],
    ["hlg", "bt2020", "arib-std-b67", [0.574, 0.366, 0.194]],
  ];
  for (const [name, primaries, transfer, signals] of cases) {
    magick(`-size 64x64 xc:rgb(${signals.map((signal) => `${signal * 100}%`)}) PNG48:signal.png`);
    // FFmpeg 7 takes the colour from the frames, whatever the encoder is told.
    const colour = `setparams=color_primaries=${primaries}:color_trc=${transfer}`;
    ffmpeg(`-i signal.png -vf scale=out_color_matrix=bt709,${colour} -pix_fmt yuv444p10le -cpu-used 8 -crf 0
      -colorspace bt709 -color_primaries ${primaries} -color_trc ${transfer} ${name}.avif`);
  }

  const results = await succeed(...cases.map(([name]) => convert(`${name}.avif`, `${name}.png`)));
  cases.forEach(([name]) => shows(`${name}.png`, [64, 64], [9, 9, [180, 90, 40]]));
  assert.match(results[0].message, /8 bits a channel/);
  assert.match(results[1].message, /tone-mapped/);
});

test("16 bits and floats keep their tones", async () => {
  const inputs = {
    "rgba.png": "-alpha on -define png:color-type=6 -define png:bit-depth=16",
    "grey.png": "-alpha on -define png:color-type=4 -define png:bit-depth=16",
    "grey.tiff": "-depth 16",
    "deep.tiff": "-type TrueColor -depth 32",
    "share.tiff": "-define quantum:format=floating-point -depth 32 -compress zip",
    "float.tiff": "-type TrueColor -define quantum:format=floating-point -depth 32 -compress zip",
  };
  const names = Object.keys(inputs);
  names.forEach((name) => magick(`-size 8x8 xc:gray(25%) ${inputs[name]} ${name}`));
  const results = await succeed(...names.map((name) => convert(name, `${name}.png`)));
  for (const [i, name] of names.entries()) {
    // Colour in floats is linear light.
    const tone = name === "float.tiff" ? 137 : 64;
    shows(`${name}.png`, [8, 8], [4, 4, [tone, tone, tone, 255]]);
    assert.match(results[i].message, /8 bits a channel/);
  }
});

test("a PNG's EXIF is read and kept, and metadata that a format cannot hold is named", async () => {
  shell("exiftool -q -o turned.png -EXIF:Orientation#=6 -EXIF:Model=Box q.png");
  const [info, , , gif] = await succeed(
    ["info", { input: "turned.png" }],
    convert("turned.png", "kept.png", { keepMetadata: true }),
    convert("turned.png", "bare.png"),
    convert("turned.png", "kept.gif", { keepMetadata: true }),
  );
  assert.deepEqual([info.width, info.height, info.exif.Model], [80, 120, "Box"]);
  shows("kept.png", [80, 120], [5, 5, BLUE]);
  assert.equal(shell("exiftool -q -s3 -Model kept.png bare.png"), "Box\n");
  assert.match(gif.message, /not kept in gif: EXIF/);
});

test("info says when a file is cut short", async () => {
  magick("-seed 1 -size 200x200 plasma: -depth 8 -write whole.jpg whole.png");
  const names = ["whole.jpg", "whole.png", "whole.heic", "whole.avif"];
  await succeed(...names.slice(2).map((name) => convert("whole.png", name)));
  names.forEach((name) => home.place(at(`cut-${name}`), read(name).subarray(0, -100)));

  const inform = (prefix) => attempt(...names.map((name) => ["info", { input: prefix + name }]));
  (await inform("")).forEach(({ message }) => assert.equal(message, "Done."));
  (await inform("cut-")).forEach(({ message }) => assert.match(message, /cut short/));
});

test("each kind of BMP is read", async () => {
  const kinds = {
    "4.bmp": "-type Palette -compress none bmp3:",
    "555.bmp": "-define bmp:subtype=RGB555 bmp:",
    "565.bmp": "-define bmp:subtype=RGB565 bmp:",
  };
  Object.entries(kinds).forEach(([name, how]) => magick(`q.png ${how}${name}`));
  magick("-size 9x3 xc:none bmp:alpha.bmp");
  magick("-size 9x3 xc:black ( -size 1x3 xc:white ) +append -monochrome bmp3:1.bmp");
  const names = [...Object.keys(kinds), "alpha.bmp", "1.bmp"];
  await succeed(...names.map((name) => convert(name, `${name}.png`)));

  Object.keys(kinds).forEach((name) => showsQuarters(`${name}.png`, [120, 80]));
  shows("alpha.bmp.png", [9, 3], [1, 1, CLEAR]);
  shows("1.bmp.png", [10, 3], [8, 1, [0, 0, 0]], [9, 1, [255, 255, 255]]);
});

test("a photo is made smaller with a Lanczos filter, up to its edges", async () => {
  magick("-seed 1 -size 203x151 plasma: -depth 8 -quality 95 -sampling-factor 1x1 plasma.jpg");
  const sizes = [
    [202, 150],
    [131, 97],
    [52, 149],
    [201, 38],
  ];
  await succeed(
    ...sizes.map(([width, height]) => [
      "resize",
      { input: "plasma.jpg", output: `plasma${width}.png`, width, height, fit: "fill" },
    ]),
  );
  for (const [width, height] of sizes) {
    magick(`plasma.jpg -filter Lanczos -resize ${width}x${height}! -depth 8 lanczos.png`);
    const [[ours], [theirs]] = [look(`plasma${width}.png`), look("lanczos.png")];
    assert.equal(ours.data.length, theirs.data.length);
    const worst = ours.data.reduce((max, v, i) => Math.max(max, Math.abs(v - theirs.data[i])), 0);
    assert.ok(worst <= 3, `${width}×${height} is off by ${worst}`);
  }
});

test("a photo that is cut short is refused also when it is made smaller", async () => {
  magick("-seed 1 -size 200x150 plasma: whole.jpg");
  fs.writeFileSync(real("half.jpg"), read("whole.jpg").subarray(0, -2000));
  await succeed(["resize", { input: "whole.jpg", output: "small.jpg", width: 40 }]);
  await refuse(["resize", { input: "half.jpg", output: "no.jpg", width: 40 }, /cut short/]);
});
