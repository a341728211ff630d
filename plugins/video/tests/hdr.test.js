// HDR and wide gamuts, judged by FFmpeg's zscale and tonemap.

import assert from "node:assert/strict";
import { test } from "node:test";
import { near } from "../../../tests/e2e/support/ffmpeg.js";
import { H264, ffmpeg, look, probe, succeed } from "./support.js";

const [HLG, PQ] = ["arib-std-b67", "smpte2084"];
const COLORS = ["d02020", "e0ac8c", "3060c0", "40a040", "101010", "808080", "ffffff"];
const x265 = (params = "") => `-c:v libx265 -preset ultrafast -x265-params log-level=none${params}`;
const BARS = COLORS.map((color, i) => `drawbox=${i * 20}:0:iw:ih:0x${color}:fill`);
const SOURCE = `-f lavfi -i color=s=140x32:r=10:d=0.2,format=yuv444p,${BARS},format=gbrp`;

/** Makes bars whose white has `nits`. */
function make(name, transfer, codec, { nits = 203, pixels = "yuv420p10le", range = "tv" } = {}) {
  ffmpeg(`${SOURCE} -vf
    zscale=tin=bt709:pin=bt709:min=gbr:rin=full:t=${transfer}:p=bt2020:m=bt2020nc:r=${range}:npl=${nits},format=${pixels}
    ${codec} -color_primaries bt2020 -color_trc ${transfer} -colorspace bt2020nc -color_range ${range} ${name}`);
}

const bars = (frame) => COLORS.flatMap((_, i) => frame.pixel(i * 20 + 10, 16));

function expected(name, peakNits) {
  ffmpeg(`-i ${name} -frames:v 1 -vf
    zscale=t=linear:npl=203,format=gbrpf32le,zscale=p=bt709,tonemap=mobius:param=0.5:desat=0:peak=${peakNits / 203},zscale=t=bt709,format=gbrp
    expected.png`);
  return bars(look("expected.png")[0]);
}

function tags(name) {
  const { video } = probe(name);
  return [video.color_space, video.color_primaries, video.color_transfer];
}

test("HLG and PQ are tone-mapped in stills, GIFs and videos", async () => {
  const cases = {
    "hlg.mov": [HLG, x265()],
    "bright.mp4": [HLG, x265(), { nits: 800 }],
    "pq.mp4": [PQ, x265(), { nits: 600, range: "pc" }],
    "graded.mkv": [PQ, x265(":max-cll=4000,400"), { nits: 2000 }, 4000],
    "vp9.webm": [PQ, "-c:v libvpx-vp9 -deadline realtime -crf 4 -b:v 0"],
    "av1.mp4": [HLG, "-c:v libaom-av1 -cpu-used 8 -crf 4"],
    "prores.mov": [HLG, "-c:v prores", { pixels: "yuv422p10le" }],
    "shallow.mp4": [HLG, "-c:v libx264 -crf 4", { pixels: "yuv420p" }],
  };
  for (const [input, [transfer, codec, options, peakNits = 1000]] of Object.entries(cases)) {
    make(input, transfer, codec, options);
    const outputs = ["png", "gif", "mp4"].map((extension) => `${input}.${extension}`);
    const [info] = await succeed(
      ["info", { input }],
      ["thumbnail", { input, output: outputs[0] }],
      ["toGif", { input, output: outputs[1] }],
      ["mute", { input, output: outputs[2] }],
    );
    assert.equal(info.hdr, true, input);
    const wanted = expected(input, peakNits);
    outputs.forEach((output) => near(bars(look(output)[0]), wanted, 9, output));
    assert.deepEqual(tags(outputs[2]), ["bt709", "bt709", "bt709"], input);
  }
});

test("a join is BT.709 throughout, and a copy stays HDR", async () => {
  make("phone.mp4", HLG, x265());
  make("wide.mp4", "bt2020-10", x265());
  ffmpeg(`${SOURCE} ${H264} plain.mp4`);
  const ordinary = bars(look("plain.mp4")[0]);
  const shown = { "phone.mp4": expected("phone.mp4", 1000) };

  for (const [output, inputs] of Object.entries({
    "a.mp4": ["plain.mp4", "phone.mp4", "wide.mp4"],
    "b.webm": ["phone.mp4", "plain.mp4"],
  })) {
    await succeed(["concat", { inputs, output, quality: 95 }]);
    assert.deepEqual(tags(output), ["bt709", "bt709", "bt709"], output);
    const frames = look(output);
    inputs.forEach((input, i) => near(bars(frames[2 * i]), shown[input] ?? ordinary, 9, input));
  }

  const [info] = await succeed(
    ["info", { input: "a.mp4" }],
    ["trim", { input: "phone.mp4", copy: true, output: "copy.mp4" }],
  );
  assert.equal(info.hdr, false);
  assert.deepEqual(tags("copy.mp4"), ["bt2020nc", "bt2020", HLG]);
});
