// Which frames a result has, and whether its sound is in step.

import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { near, onsets, strength, tone } from "../../../tests/e2e/support/ffmpeg.js";
import {
  H264,
  attempt,
  counter,
  ffmpeg,
  listen,
  look,
  numbers,
  plays,
  probe,
  quarters,
  range,
  real,
  refuse,
  succeed,
} from "./support.js";

const VP8 = "-c:v libvpx -deadline realtime -g 30 -c:a libopus";
const SOURCES = {
  "count.mp4": `${H264} -g 30`,
  "count.mkv": `${H264} -g 30 -c:a flac`,
  "obs.mkv": `${H264} -g 30 -c:a aac`,
  "hevc.mov":
    "-c:v libx265 -preset ultrafast -x265-params log-level=none:keyint=30 -tag:v hvc1 -pix_fmt yuv420p",
  "count.webm": "-c:v libvpx-vp9 -deadline realtime -g 30 -pix_fmt yuv420p",
  "live.webm": `${VP8} -live 1`,
  "late.mkv": `${H264} -g 30 -c:a flac -output_ts_offset 5`,
  "fragments.mp4": `${H264} -g 30 -movflags frag_keyframe+delay_moov`,
};
ffmpeg(
  `${counter(5)} ${Object.entries(SOURCES)
    .map(([name, args]) => `${args} ${name}`)
    .join(" ")}`,
);

test("info describes a video, also one that states no duration", async () => {
  const names = Object.keys(SOURCES);
  const results = await succeed(...names.map((input) => ["info", { input }]));
  results.forEach(({ duration, width, height, fps, hasAudio, variableFrameRate }, i) => {
    near(duration, 5, 0.01, names[i]);
    assert.deepEqual(
      [width, height, fps, hasAudio, variableFrameRate],
      [64, 48, 30, true, false],
      names[i],
    );
  });
  assert.deepEqual(
    results.slice(1, 6).map(({ codec }) => codec),
    ["h264", "h264", "hevc", "vp9", "vp8"],
  );
});

test("each format is written with every frame, and the sound in step", async () => {
  const codecs = { mp4: "h264 aac", mov: "h264 aac", webm: "vp9 opus", mkv: "h264 opus" };
  for (const [format, names] of Object.entries(codecs)) {
    const output = `again.${format}`;
    await succeed(
      ["convert", { input: "count.mp4", output }],
      ["convert", { input: output, output }],
    );
    const { video, audio } = probe(output);
    assert.deepEqual(
      [`${video.codec_name} ${audio.codec_name}`, video.pix_fmt],
      [names, "yuv420p"],
    );
    assert.deepEqual(numbers(output), range(0, 150));
    plays(output, 5, [0.5, 1.5, 2.5, 3.5, 4.5]);
  }
});

test("trim and thumbnail are exact to the frame, in every kind of input", async () => {
  let seed = 11;
  const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
  for (const input of Object.keys(SOURCES)) {
    // Just before a keyframe, and anywhere.
    for (const first of [59, 80 + Math.floor(random() * 20)]) {
      const start = (first - random() * 0.9) / 30;
      await succeed(
        ["trim", { input, start, end: start + 1, output: "part.mp4" }],
        ["thumbnail", { input, at: first / 30, output: "one.png" }],
      );
      assert.deepEqual(numbers("part.mp4"), range(first, 30), `${input} from ${start}`);
      assert.deepEqual(numbers("one.png"), [first], input);
      plays("part.mp4", 1, (first === 59 ? 2.5 : 3.5) - first / 30);
    }
  }
});

test("trim with copy keeps the packets, from the keyframe before", async () => {
  const cases = [
    ["count.mp4", "mp4"],
    ["count.mp4", "mkv"],
    ["count.mkv", "mkv"],
    ["hevc.mov", "mov"],
    ["live.webm", "webm"],
    ["again.mkv", "mp4"],
  ];
  ffmpeg("-i count.mp4 -c:v copy -c:a libopus again.mkv");
  for (const [input, format] of cases) {
    const output = `copy.${format}`;
    const [{ start }] = await succeed(["trim", { input, start: 1.4, end: 3, copy: true, output }]);
    const kept = numbers(output);
    near(start, 1, 0.01, input);
    assert.deepEqual(kept, range(30, kept.length), input);
    near(kept.length, 62, 2, input);
    assert.deepEqual(look(output)[20].data, look(input)[50].data);
    plays(output, kept.length / 30, [0.5, 1.5], 0.015);
  }
  await refuse(
    ["trim", { input: "count.mp4", copy: true, output: "no.webm" }, /cannot hold the h264/],
    ["trim", { input: "count.webm", copy: true, output: "no.mp4" }, /cannot hold the vp9/],
  );
});

test("frames that an edit list hides are not shown, and are copied where others need them", async () => {
  const input = "edited.mp4";
  ffmpeg(`-ss 1.4 -i count.mp4 -c copy ${input}`);
  const [{ start }] = await succeed(
    ["trim", { input, start: 0.2, end: 1, copy: true, output: "copy.mp4" }],
    ["mute", { input, output: "mute.mp4" }],
  );
  assert.deepEqual([start, numbers("copy.mp4").slice(0, 42)], [-0.4, range(30, 42)]);
  assert.deepEqual(numbers("mute.mp4"), range(42, 108));
});

test("a variable frame rate keeps its sound in step", async () => {
  // Every frame for a second, then one in ten, then none for a second.
  const select = "select=lt(n\\,30)+not(mod(n\\,10))*not(between(n\\,91\\,119))+gte(n\\,140)";
  ffmpeg(
    `${counter(5)} -vf ${select} -fps_mode vfr ${H264} screen.mp4 -vf ${select} -fps_mode vfr ${VP8} -live 1 screen.webm`,
  );
  const expected = range(0, 150).map((n) =>
    n < 30 || n >= 140 ? n : n > 90 && n < 120 ? 90 : n - (n % 10),
  );
  for (const input of ["screen.mp4", "screen.webm"]) {
    const [{ variableFrameRate }] = await succeed(
      ["info", { input }],
      ["convert", { input, output: "even.mp4" }],
      ["thumbnail", { input, at: 3.8, output: "held.png" }],
    );
    assert.equal(variableFrameRate, true);
    assert.deepEqual(numbers("even.mp4"), expected, input);
    assert.deepEqual(numbers("held.png"), [90]);
    plays("even.mp4", 5, [0.5, 1.5, 2.5, 3.5, 4.5]);
  }
});

test("sound that starts late or drops out stays where it was", async () => {
  ffmpeg("-i count.mkv -c:v copy -af aselect=between(t\\,1\\,2)+gt(t\\,3) -c:a flac gaps.mkv");
  await succeed(["convert", { input: "gaps.mkv", output: "gaps.mp4" }]);
  plays("gaps.mp4", 5, [1.5, 3.5, 4.5]);
});

test("speed and fps pick the right frames", async () => {
  const input = "count.mp4";
  await succeed(
    ["speed", { input, rate: 2, output: "fast.mp4" }],
    ["speed", { input, rate: 0.5, output: "slow.mp4" }],
    ["convert", { input, fps: 10, output: "ten.mp4" }],
  );
  assert.deepEqual(numbers("fast.mp4"), range(0, 75, 2));
  assert.deepEqual(numbers("slow.mp4"), range(0, 300, 0.5));
  assert.deepEqual(numbers("ten.mp4"), range(0, 50, 3));
  assert.equal(probe("ten.mp4").video.r_frame_rate, "10/1");
  plays("fast.mp4", 2.5, [0.25, 0.75, 1.25, 1.75, 2.25], 0.034);
  plays("slow.mp4", 10, [1, 3, 5, 7, 9], 0.05);
  near(strength(listen("slow.mp4"), 1000, 3.05, 3.1), 0.5, 0.06);
});

test("concat joins clips that differ in size, rate and sound", async () => {
  ffmpeg(`${quarters("48x96", 1)} ${H264} silent.mp4`);
  ffmpeg(`${counter(1, 15)} -ar 22050 -ac 2 ${VP8.replace("libopus", "libvorbis")} slower.webm`);
  await succeed([
    "concat",
    { inputs: ["count.mp4", "silent.mp4", "slower.webm"], output: "all.mp4" },
  ]);

  const all = numbers("all.mp4");
  assert.deepEqual([all.slice(0, 150), all.slice(180)], [range(0, 150), range(0, 30, 0.5)]);
  plays("all.mp4", 7, [0.5, 1.5, 2.5, 3.5, 4.5, 6.5]);
  const { pixel } = look("all.mp4")[150];
  near(
    [pixel(8, 10), pixel(25, 10), pixel(38, 38), pixel(56, 38)].flat(),
    [0, 0, 0, 255, 0, 0, 255, 255, 0, 0, 0, 0],
    16,
  );
});

test("sound is extracted, replaced, mixed in and removed", async () => {
  const input = "count.mp4";
  ffmpeg(
    `${tone(300, 2, { level: 0.1 })} short.mp3 ${tone(300, 9, { level: 0.1 })} -map 1 long.wav`,
  );
  await succeed(
    ["extractAudio", { input, output: "sound.mp3" }],
    ["replaceAudio", { input, audio: "short.mp3", output: "dubbed.mp4" }],
    [
      "replaceAudio",
      { input: "live.webm", audio: "long.wav", mix: true, volume: 0.5, output: "both.webm" },
    ],
    ["mute", { input, output: "mute.mp4" }],
  );
  near(onsets(listen("sound.mp3")), [0.5, 1.5, 2.5, 3.5, 4.5], 0.002);
  plays("dubbed.mp4", 5, []);
  plays("both.webm", 5, [0.5, 1.5, 2.5, 3.5, 4.5]);
  near(
    [
      [0, 2],
      [2.1, 5],
    ].map((part) => strength(listen("dubbed.mp4"), 300, ...part)),
    [0.1, 0],
    0.01,
  );
  near(strength(listen("both.webm"), 300, 4, 4.4), 0.05, 0.01);
  assert.equal(probe("mute.mp4").audio, undefined);

  // Their frames were not encoded again.
  const pixels = (name) => ffmpeg(`-i ${name} -an -f md5 -`);
  assert.deepEqual([pixels("dubbed.mp4"), pixels("mute.mp4")], [pixels(input), pixels(input)]);
  await refuse(["extractAudio", { input: "mute.mp4", output: "no.wav" }, /has no sound/]);
});

test("of several tracks, the default one is used unless another is chosen", async () => {
  ffmpeg("-f lavfi -i color=red:s=32x32 -frames:v 1 cover.jpg");
  fs.writeFileSync(real("a.srt"), "1\n00:00:00,000 --> 00:00:01,000\nHello\n");
  ffmpeg(`-i cover.jpg ${tone(300, 5, { level: 0.1 })} -i count.mkv -i a.srt -map 0 -map 1 -map 2 -map 3
    -c:v copy -c:a flac -disposition:a:0 0 -disposition:a:1 default meeting.mkv`);
  const [first] = await attempt(
    ["convert", { input: "meeting.mkv", output: "default.mp4" }],
    ["convert", { input: "meeting.mkv", track: 1, output: "other.mp4" }],
  );
  assert.match(first.message, /only track 2 of the 2/);
  assert.deepEqual(numbers("default.mp4"), range(0, 150));
  plays("default.mp4", 5, [0.5, 1.5, 2.5, 3.5, 4.5]);
  near(strength(listen("other.mp4"), 300, 1, 4), 0.1, 0.01);
});

test("frames and toGif sample a range", async () => {
  ffmpeg(`${counter(40, 10)} -an ${H264} -g 20 long.mp4 -an ${VP8} -live 1 long.webm`);
  for (const input of ["long.mp4", "long.webm"]) {
    const [{ files, data }] = await attempt([
      "frames",
      { input, every: 13, start: 0.5, outputDir: "shots", format: "png" },
    ]);
    assert.deepEqual(
      files,
      [1, 2, 3, 4].map((n) => `/Documents/shots/long-${n}.png`),
    );
    assert.deepEqual(data.times, [0.5, 13.5, 26.5, 39.5]);
    assert.deepEqual(numbers("shots/long-%d.png"), [5, 135, 265, 395]);
  }

  await succeed(
    ["toGif", { input: "count.mp4", start: 1, end: 3, fps: 15, width: 128, output: "a.gif" }],
    ["thumbnail", { input: "count.mp4", at: 5, output: "last.webp" }],
  );
  assert.deepEqual(numbers("a.gif"), range(30, 30, 2));
  assert.deepEqual([probe("a.gif").duration, probe("a.gif").video.height], [2, 96]);
  assert.deepEqual(numbers("last.webp"), [149]);
});

test("a frame far from its keyframe is the right one, also where the rate varies", async () => {
  const pyramids = `${H264} -an -x264-params bframes=3:b-adapt=0:scenecut=0`;
  ffmpeg(
    `${counter(3)} ${pyramids} far.mp4 ${pyramids} far.mkv
    -vf select=not(between(n\\,59\\,74)) -fps_mode vfr ${pyramids} gap.mp4`,
  );
  const cases = [
    ...range(57, 4).map((frame) => ["far.mp4", frame, frame]),
    ["far.mkv", 59, 59],
    ["gap.mp4", 70, 58],
  ];
  await succeed(
    ...cases.map(([input, frame], i) => [
      "thumbnail",
      { input, at: frame / 30, output: `far${i}.png` },
    ]),
    ["trim", { input: "far.mp4", start: 1.9, end: 2.2, output: "far-cut.mp4" }],
  );
  assert.deepEqual(
    numbers("far%d.png"),
    cases.map(([, , shown]) => shown),
  );
  assert.deepEqual(numbers("far-cut.mp4"), range(57, 9));
});
