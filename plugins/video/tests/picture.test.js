// What the frames of a result look like.

import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { near, strength, tone } from "../../../tests/e2e/support/ffmpeg.js";
import {
  BLACK,
  BLUE,
  H264,
  LIME,
  RED,
  WHITE,
  YELLOW,
  attempt,
  ffmpeg,
  listen,
  look,
  probe,
  quarters,
  real,
  refuse,
  shell,
  showsQuarters,
  succeed,
} from "./support.js";

ffmpeg(`${quarters("160x96")} ${H264} plain.mp4`);
ffmpeg(`-f lavfi -i color=0x6080a0:s=320x180:r=10:d=3 ${tone(440, 3)} ${H264} ground.mp4`);
const GROUND = [0x60, 0x80, 0xa0];

/** The box around what differs from the ground, as [left, top, right, bottom], or null. */
function findInk({ width, height, pixel }) {
  const [xs, ys] = [[], []];
  for (let i = 0; i < width * height; i++) {
    if (pixel(i % width, i / width).some((value, band) => Math.abs(value - GROUND[band]) > 50)) {
      xs.push(i % width);
      ys.push(Math.floor(i / width));
    }
  }
  return xs.length ? [Math.min(...xs), ys[0], Math.max(...xs) + 1, ys.at(-1) + 1] : null;
}

test("a clip with a rotation tag is upright and unstretched", async () => {
  for (const angle of [90, 180, 270]) {
    const input = `turned${angle}.mp4`;
    ffmpeg(`-i plain.mp4 -c copy -metadata location=+35.6+139.7/ ${input}`);

    // The track's matrix. No option for it is in both FFmpeg 5 and 7.
    const bytes = fs.readFileSync(real(input));
    const [cos, sin] = [Math.cos, Math.sin].map(
      (wave) => Math.round(wave((angle * Math.PI) / 180)) << 16,
    );
    [cos, sin, 0, -sin, cos].forEach((value, i) =>
      bytes.writeInt32BE(value, bytes.lastIndexOf("tkhd", bytes.indexOf("vmhd")) + 44 + 4 * i),
    );
    fs.writeFileSync(real(input), bytes);
    const [{ width, height, pixel }] = look(input);
    const colors = [0, 1, 2, 3].map((i) =>
      pixel((width * (i % 2 ? 3 : 1)) / 4, (height * (i > 1 ? 3 : 1)) / 4),
    );
    const [info] = await succeed(
      ["info", { input }],
      ["convert", { input, output: "upright.mp4" }],
      ["mute", { input, output: "muted.mp4" }],
      ["trim", { input, copy: true, output: "copied.mp4" }],
      ["thumbnail", { input, output: "upright.png" }],
      [
        "crop",
        { input, left: width / 2, width: width / 2, height: height / 2, output: "corner.mp4" },
      ],
    );
    assert.deepEqual([info.width, info.height], angle === 180 ? [160, 96] : [96, 160]);
    for (const name of ["upright.mp4", "muted.mp4", "copied.mp4", "upright.png"]) {
      showsQuarters(name, [width, height], colors);
    }
    showsQuarters("corner.mp4", [width / 2, height / 2], Array(4).fill(colors[1]));
    assert.equal(probe("upright.mp4").video.side_data_list, undefined);
    assert.doesNotMatch(fs.readFileSync(real("upright.mp4"), "latin1"), /loci|xyz/);
  }
  await refuse(["trim", { input: "turned90.mp4", copy: true, output: "no.mkv" }, /stored turned/]);
});

test("odd sizes and other pixel formats become even 4:2:0 in the same colours", async () => {
  const tagged = (matrix, primaries, transfer) =>
    `-vf scale=out_color_matrix=${primaries},setparams=color_primaries=${primaries}:color_trc=${transfer} -colorspace ${matrix} -color_primaries ${primaries} -color_trc ${transfer}`;
  const cases = {
    "odd.mp4": ["842x595", "-c:v libx264 -preset ultrafast", [842, 594]],
    "odd.webm": ["321x181", "-c:v libvpx-vp9 -deadline realtime -pix_fmt yuv420p", [320, 180]],
    "rgb.mp4": ["160x96", "-c:v libx264rgb", [160, 96]],
    "full.mp4": ["160x96", "-c:v libx264 -pix_fmt yuvj420p", [160, 96]],
    "hd.mp4": ["1280x720", H264, [1280, 720]],
    "709.mp4": ["160x96", `${H264} ${tagged("bt709", "bt709", "bt709")}`, [160, 96]],
    "matrix.mp4": [
      "160x96",
      `${H264} -vf scale=out_color_matrix=bt709 -colorspace bt709`,
      [160, 96],
    ],
    "camera.avi": ["160x96", "-c:v mjpeg -q:v 2 -pix_fmt yuvj422p", [160, 96]],
    "av1.mp4": ["160x96", "-c:v libaom-av1 -cpu-used 8 -pix_fmt yuv420p", [160, 96]],
    "wide.mp4": ["80x96", `${H264} -vf setsar=2`, [160, 96]],
    "tiny.mp4": ["40x24", H264, [40, 24]],
  };
  for (const [input, [stored, args, size]] of Object.entries(cases)) {
    ffmpeg(`${quarters("160x96")},scale=${stored},setsar=1 ${args} ${input}`);
    await succeed(
      ["convert", { input, output: `even-${input}.mp4` }],
      ["thumbnail", { input, width: 64, output: `${input}.png` }],
      ["concat", { inputs: [input, "plain.mp4"], output: `and-${input}.webm` }],
    );
    const { video } = probe(`even-${input}.mp4`);
    assert.deepEqual([video.pix_fmt, video.sample_aspect_ratio], ["yuv420p", "1:1"], input);
    showsQuarters(`even-${input}.mp4`, size);
    showsQuarters(`${input}.png`, [64, Math.round((64 * size[1]) / size[0])]);
    showsQuarters(look(`and-${input}.webm`).at(-1), size);
  }
  assert.equal(probe("even-hd.mp4.mp4").video.color_space, undefined);
});

test("a full range is narrowed, and not clipped", async () => {
  ffmpeg("-f lavfi -i color=0x202020:s=64x64:d=0.1 -c:v libx264 -pix_fmt yuvj420p dark.mp4");
  await succeed(
    ["convert", { input: "dark.mp4", output: "narrow.mp4" }],
    ["thumbnail", { input: "dark.mp4", output: "dark.png" }],
  );
  near(
    ["narrow.mp4", "dark.png"].map((name) => look(name)[0].pixel(9, 9)[0]),
    [32, 32],
    3,
  );
});

test("a call's video may change its size midway", async () => {
  ffmpeg(
    `${quarters("160x96")} -c:v libvpx -pix_fmt yuv420p big.webm -s 80x48 -c:v libvpx -pix_fmt yuv420p small.webm`,
  );
  fs.writeFileSync(real("list.txt"), "file big.webm\nfile small.webm\n");
  ffmpeg("-f concat -i list.txt -c copy -live 1 call.webm");
  await succeed(["convert", { input: "call.webm", output: "call.mp4" }]);
  assert.equal(look("call.mp4").length, 8);
  look("call.mp4").forEach((frame) => showsQuarters(frame, [160, 96]));
});

test("resize, crop and rotate", async () => {
  const input = "plain.mp4";
  const box = { input, width: 96, height: 96 };
  await succeed(
    ["resize", { input, height: 48, output: "half.mp4" }],
    ...["inside", "cover", "contain", "fill"].map((fit) => [
      "resize",
      { ...box, fit, output: `${fit}.mp4` },
    ]),
    ["crop", { input, left: 61, top: 29, width: 41, height: 39, output: "middle.mp4" }],
    ["rotate", { input, angle: 90, output: "right.mp4" }],
    ["rotate", { input, angle: -90, output: "left.mp4" }],
  );
  showsQuarters("half.mp4", [80, 48]);
  showsQuarters("inside.mp4", [96, 58]);
  showsQuarters("cover.mp4", [96, 96]);
  near(look("contain.mp4")[0].pixel(24, 8), BLACK, 8);
  near(look("contain.mp4")[0].pixel(24, 34), RED, 10);
  near(look("fill.mp4")[0].pixel(24, 8), RED, 10);
  showsQuarters("middle.mp4", [40, 38]);
  showsQuarters("right.mp4", [96, 160], [BLUE, RED, YELLOW, LIME]);
  showsQuarters("left.mp4", [96, 160], [LIME, YELLOW, RED, BLUE]);

  await refuse(
    ["resize", { input }, /needs width, height or both/],
    ["resize", { input, height: 8000, output: "no.mp4" }, /13333×8000 pixels/],
    ["resize", { input, width: 20, output: "no.mp4" }, /20×12 pixels.*from 16/],
    ["crop", { input, left: 100, width: 100, height: 10 }, /reaches to 200,10.*160×96/],
    ["rotate", { input, angle: 45 }, /multiple of 90/],
  );
});

test("each effect changes the pixels as it says", async () => {
  const input = "ground.mp4";
  const cases = [
    [{}, GROUND],
    [{ grayscale: true }, [122, 122, 122]],
    [{ brightness: 1.5 }, [144, 192, 240]],
    [{ contrast: 2 }, [64, 128, 192]],
    [{ saturation: 2 }, [70, 134, 198]],
  ];
  await succeed(
    ...cases.map(([options], i) => ["effects", { input, ...options, output: `effect${i}.mp4` }]),
    ["effects", { input, fadeIn: 1, fadeOut: 1, output: "faded.mp4" }],
    ["effects", { input: "plain.mp4", blur: 8, output: "blurred.mp4" }],
  );
  cases.forEach(([, color], i) => near(look(`effect${i}.mp4`)[5].pixel(99, 99), color, 8, i));

  const frames = look("faded.mp4");
  near(
    [0, 5, 15, 24, 29].map((i) => frames[i].pixel(99, 99)[2]),
    [0, 80, 160, 80, 0],
    6,
  );
  near(
    [0.5, 1.5, 2.5].map((time) => strength(listen("faded.mp4"), 440, time - 0.05, time + 0.05)),
    [0.25, 0.5, 0.25],
    0.03,
  );

  // Across the edge from blue to yellow, one sigma is 16% and 84%.
  const { pixel } = look("blurred.mp4")[0];
  near(
    [30, 72, 80, 88, 130].map((x) => pixel(x, 90)[1]),
    [0, 43, 133, 218, 255],
    20,
  );
  await refuse(["effects", { input, blur: "much" }, /blur must be a sigma/]);
});

test("overlay draws an image or text, where and when it is told", async () => {
  const input = "ground.mp4";
  ffmpeg("-f lavfi -i color=red:s=40x20,format=rgba -frames:v 1 logo.png");
  await succeed(
    ["overlay", { input, image: "logo.png", start: 1, end: 2, output: "logo.mp4" }],
    [
      "overlay",
      { input, image: "logo.png", left: 10, top: 20, width: 100, opacity: 0.5, output: "half.mp4" },
    ],
    [
      "overlay",
      {
        input,
        text: "砂場",
        fontSize: 80,
        color: "yellow",
        gravity: "northwest",
        output: "text.mp4",
      },
    ],
    [
      "overlay",
      { input, text: '<b>" ! filesrc location=x &amp;</b>', fontSize: 14, output: "markup.mp4" },
    ],
    ["overlay", { input, text: '" ! filesrc location=x &', fontSize: 14, output: "bare.mp4" }],
  );
  const frames = look("logo.mp4");
  assert.deepEqual(
    [9, 10, 19, 20].map((i) => findInk(frames[i]) !== null),
    [false, true, true, false],
  );
  near(findInk(frames[15]), [273, 153, 313, 173], 2);
  near(frames[15].pixel(292, 162), RED, 10);
  near(findInk(look("half.mp4")[0]), [10, 20, 110, 70], 2);
  near(look("half.mp4")[0].pixel(50, 40), [175, 64, 80], 8);
  near(findInk(look("text.mp4")[0]), [8, 8, 170, 88], 8);
  assert.ok(findInk(look("markup.mp4")[0])[0] < findInk(look("bare.mp4")[0])[0] - 50);

  await refuse(
    ["overlay", { input }, /either text or image/],
    ["overlay", { input, text: "a", start: 9 }, /past the end/],
    ["overlay", { input, text: "a", left: 400 }, /outside the frame/],
    ["overlay", { input, image: "plain.mp4" }, /is not an image/],
  );
});

test("subtitles are shown at their times, however the file was saved", async () => {
  const clean =
    "1\n00:00:00,500 --> 00:00:01,000\nHello\n\n2\n00:00:02,000 --> 00:00:02,500\n請求書を\n送ります\n";
  const japanese = Buffer.from("90bf8b818f9182f00a919782e882dc82b7", "hex");
  const saved = {
    clean,
    windows: `\ufeff${clean.replaceAll("\n", "\r\n")}`,
    utf16: Buffer.from(`\ufeff${clean}`, "utf16le"),
    loose:
      "\n\n0:00:02.0-->0:00:02.5 X1:9 \n請求書を \n送ります\n7\n00:00:00,5 --> 00:00:01\n{\\an8}<i>Hello</i>",
    vtt: "WEBVTT\n\nNOTE a -> b\n\nfirst\n00:00.500 --> 00:01.000 align:start\n<v Ann><lang en>H&#101;llo</lang></v>\n\n00:02.000 --> 00:02.500\n<ruby>請求書<rt>せいきゅうしょ</rt></ruby>を\n送ります\n",
    colored: clean
      .replace("Hello", '<font color="#ff0000">{\\c&H00FF00&}{c:$0000FF}Hello</font>')
      .replace("を\n", 'を<br><span style="color: red">'),
    terminal: clean
      .replace("Hello", "\x1b[1;38;5;196mHel\x07lo\x1b(B\x1b[0m")
      .replace("を\n", "を\\N"),
    cp932: Buffer.concat([Buffer.from(clean.split("請")[0]), japanese]),
  };
  const input = "ground.mp4";
  for (const [name, content] of Object.entries(saved)) {
    fs.writeFileSync(real(`${name}.srt`), content);
    const encoding = name === "cp932" ? "CP932" : undefined;
    await succeed(["subtitles", { input, srt: `${name}.srt`, encoding, output: `${name}.mp4` }]);
    assert.deepEqual(
      ffmpeg(`-i ${name}.mp4 -an -f md5 -`),
      ffmpeg("-i clean.mp4 -an -f md5 -"),
      name,
    );
  }

  const boxes = look("clean.mp4").map(findInk);
  assert.deepEqual(
    boxes.flatMap((box, i) => (box ? [i] : [])),
    [5, 6, 7, 8, 9, 20, 21, 22, 23, 24],
  );
  near(boxes[7], [142, 161, 178, 172], 4);
  near(boxes[22], [135, 141, 185, 172], 5);

  const bad = {
    none: "Hello",
    back: "1\n00:00:02,000 --> 00:00:01,000\nA",
    typo: "1\n00:00:0x,000 --> 00:00:01,000\nA",
    later: "1\n01:00:00,000 --> 01:00:01,000\nA",
  };
  Object.entries(bad).forEach(([name, content]) => fs.writeFileSync(real(name), content));
  await refuse(
    ...[
      ["cp932.srt", /not UTF-8 text.*encoding/],
      ["none", /has no subtitles/],
      ["back", /Line 2 .* ends before it starts/],
      ["typo", /Line 2 .* is no timing/],
      ["later", /first subtitle's start is 3600 s/],
    ].map(([srt, pattern]) => ["subtitles", { input, srt, output: "no.mp4" }, pattern]),
  );
});

test("fromImages shows photos upright, fitted and for their time", async () => {
  ffmpeg(`${quarters("160x96")},scale=161:97 -frames:v 1 first.png -frames:v 1 -q:v 2 photo.jpg`);
  ffmpeg("-f lavfi -i color=black@0:s=320x192,format=rgba -frames:v 1 clear.png");
  shell("exiftool -n -Orientation=6 photo.jpg");
  const inputs = ["first.png", "photo.jpg", "clear.png"];
  await succeed(
    ["fromImages", { inputs, duration: 0.5, audio: "ground.mp4", output: "slides.mp4" }],
    ["fromImages", { inputs, fps: 2, output: "lapse.webm" }],
  );
  const frames = look("slides.mp4");
  assert.equal(frames.length, 45);
  showsQuarters(frames[14], [160, 96]);
  near(
    [
      [20, 24],
      [66, 24],
      [94, 24],
    ].flatMap((at) => frames[15].pixel(...at)),
    [...BLACK, ...BLUE, ...RED],
    14,
  );
  near(frames[30].pixel(80, 48), WHITE, 6);
  near(strength(listen("slides.mp4"), 440, 0, 1.5), 0.5, 0.02);
  assert.deepEqual([look("lapse.webm").length, probe("lapse.webm").duration], [3, 1.5]);
  await refuse([
    "fromImages",
    { inputs: ["first.png", "plain.mp4"], output: "no.mp4" },
    /plain\.mp4 is not an image/,
  ]);
});

test("an animation that is shown as a still is told of", async () => {
  ffmpeg(
    `-f lavfi -i testsrc2=s=64x48:r=10:d=0.3 moving.gif -f apng moving.png -cpu-used 8 moving.avif -frames:v 1 still.png`,
  );
  const names = ["moving.gif", "moving.png", "moving.avif"];
  const results = await attempt(
    ["fromImages", { inputs: ["still.png"], fps: 2, output: "still.mp4" }],
    ["fromImages", { inputs: ["still.png", ...names], fps: 2, output: "stills.mp4" }],
    ...names.map((image) => ["overlay", { input: "plain.mp4", image, output: `${image}.mp4` }]),
  );
  const [still, several, ...overlays] = results.map(({ message }) => message);
  assert.doesNotMatch(still, /only the first/);
  assert.match(several, /first of 3 frames of \S*moving\.gif, and likewise of 2 more/);
  overlays.forEach((message) => assert.match(message, /Used only the first of 3 frames/));
});

test("a higher quality gives a larger file", async () => {
  ffmpeg(`-f lavfi -i testsrc2=s=160x96:d=1 ${H264} -crf 10 busy.mp4`);
  for (const format of ["mp4", "webm"]) {
    const names = [30, 90].map((quality) => [quality, `q${quality}.${format}`]);
    await succeed(
      ...names.map(([quality, output]) => ["convert", { input: "busy.mp4", quality, output }]),
    );
    const [low, high] = names.map(([, name]) => fs.statSync(real(name)).size);
    assert.ok(high > 3 * low, `${format}: ${low}, ${high}`);
  }
});
