// Formats that are only read.

import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { near } from "../../../tests/e2e/support/ffmpeg.js";
import {
  H264,
  attempt,
  counter,
  ffmpeg,
  numbers,
  plays,
  range,
  real,
  refuse,
  succeed,
} from "./support.js";

const MPEG2 = "-c:v mpeg2video -bf 2 -g 12 -q:v 2";

/** The arguments that make a file, and its format, codec and sound. */
const CASES = {
  "a.ts": [`${H264} -g 12 -sc_threshold 0 -c:a aac`, "mpegts h264 aac"],
  "late.ts": [`${MPEG2} -c:a mp2 -output_ts_offset 50000`, "mpegts mpeg2video mp2"],
  "a.m2ts": [`${H264} -g 12 -c:a ac3`, "mpegts h264 ac3"],
  "a.mpg": ["-c:v mpeg1video -q:v 2 -c:a mp2", "mpeg mpeg1video mp2"],
  "a.vob": [`${MPEG2} -c:a ac3`, "mpeg mpeg2video ac3"],
  "a.wmv": ["-c:v wmv2 -q:v 2 -c:a wmav2", "asf wmv2 wmav2"],
  "a.flv": ["-c:v flv -q:v 2 -c:a adpcm_swf -ar 44100", "flv flv1 adpcm_swf"],
  "a.avi": ["-c:v msmpeg4 -g 1 -q:v 2 -c:a adpcm_ms", "avi msmpeg4v3 adpcm_ms"],
  "a.ogv": ["-c:v libtheora -q:v 8 -c:a libvorbis", "ogg theora vorbis"],
};

ffmpeg(
  `${counter(3, 25)} ${Object.entries(CASES)
    .map(([name, [args]]) => `-pix_fmt yuv420p ${args} ${name}`)
    .join(" ")}`,
);

for (const [input, [, kinds]] of Object.entries(CASES)) {
  test(`${kinds} is read, with each frame and its sound in place`, async () => {
    const [whole, part] = [`${input}.mp4`, `${input}-part.mp4`];
    const [info] = await succeed(
      ["info", { input }],
      ["convert", { input, output: whole }],
      ["trim", { input, start: 2, end: 2.8, output: part }],
    );
    assert.equal(`${info.format} ${info.codec} ${info.audioCodec}`, kinds);
    assert.deepEqual([info.width, info.height, info.fps], [64, 48, 25]);
    near(info.duration, 3, 0.05);
    assert.deepEqual(numbers(whole), range(0, 75));
    assert.deepEqual(numbers(part), range(50, 20));
    plays(whole, 3, [0.5, 1.5, 2.5], 0.03);
    plays(part, 0.8, [0.5], 0.03);
  });
}

test("a broadcast may start and stop anywhere, and a WMV may not", async () => {
  const [ts, wmv] = ["a.ts", "a.wmv"].map((name) => fs.readFileSync(real(name)));
  fs.writeFileSync(real("cut.ts"), ts.subarray(ts.length * 0.25, ts.length * 0.8));
  fs.writeFileSync(real("cut.wmv"), wmv.subarray(0, wmv.length * 0.8));
  ffmpeg("-i a.ts -t 1 -c:v copy -f vob unmapped.mpg");
  await refuse(
    ["info", { input: "cut.wmv" }, /is cut short/],
    ["info", { input: "unmapped.mpg" }, /stored in a way that cannot be read/],
  );
  await succeed(["convert", { input: "cut.ts", output: "cut.mp4" }]);
  const shown = new Set(numbers("cut.mp4"));
  range(36, 15).forEach((number) => assert.ok(shown.has(number), `${[...shown]}`));
});

test("MPEG-TS is copied into MP4, from a keyframe", async () => {
  const [{ start }] = await succeed([
    "trim",
    { input: "a.ts", start: 2, copy: true, output: "copy.mp4" },
  ]);
  near(start, 1.92, 0.001);
  assert.deepEqual(numbers("copy.mp4"), range(48, 27));
});

test("pieces of MPEG-TS that were joined byte for byte are all read", async () => {
  const piece = fs.readFileSync(real("a.ts"));
  fs.writeFileSync(real("twice.ts"), Buffer.concat([piece, piece]));
  await succeed(["convert", { input: "twice.ts", output: "twice.mp4" }]);
  const shown = numbers("twice.mp4").filter((number, i, all) => number !== all[i - 1]);
  assert.deepEqual(shown.slice(0, 75), range(0, 75));
  assert.deepEqual(shown.slice(-74), range(1, 74));

  ffmpeg("-i a.ts -c copy -mpegts_start_pid 0x300 other.ts");
  fs.writeFileSync(real("mixed.ts"), Buffer.concat([piece, fs.readFileSync(real("other.ts"))]));
  await refuse(["info", { input: "mixed.ts" }, /changes to other tracks midway/]);
});

test("DV has the shape that its frames state", async () => {
  ffmpeg("-f lavfi -i color=s=720x576:d=0.08 -aspect 16:9 -c:v dvvideo tape.avi");
  const [{ width, height }] = await succeed(["thumbnail", { input: "tape.avi", output: "a.jpg" }]);
  assert.deepEqual([width, height], [1024, 576]);
});

test("subtitles that are left out are named", async () => {
  fs.writeFileSync(real("a.srt"), "1\n00:00:00,000 --> 00:00:01,000\nHello\n");
  ffmpeg("-i a.ts -i a.srt -t 1 -c copy told.mkv -t 1 -c copy -c:s mov_text told.mp4");
  const results = await attempt(
    ...["told.mkv", "told.mp4", "a.ts"].map((input) => ["mute", { input }]),
  );
  assert.deepEqual(
    results.map(({ message }) => /subtitles .* left out/.test(message)),
    [true, true, false],
  );
});
