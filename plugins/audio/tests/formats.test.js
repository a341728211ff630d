// Formats that are only read.

import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { useCapability } from "../../../tests/e2e/support/capability.js";
import { beeps, near, onsets, tone, useFfmpeg } from "../../../tests/e2e/support/ffmpeg.js";

const { real, shell, succeed, refuse } = await useCapability("audio");
const { ffmpeg, listen } = useFfmpeg(shell);

/** The arguments that make a file, and its format and codec. */
const CASES = {
  "a.wma": ["-c:a wmav2", "asf wmav2"],
  "old.wma": ["-c:a wmav1", "asf wmav1"],
  "ima.wav": ["-c:a adpcm_ima_wav -ac 2", "wav adpcm_ima_wav"],
  "memo.wav": ["-c:a adpcm_ima_wav -ar 8000 -block_size 256", "wav adpcm_ima_wav"],
  "ms2.wav": ["-c:a adpcm_ms -ac 2", "wav adpcm_ms"],
  "ms.wav": ["-c:a adpcm_ms", "wav adpcm_ms"],
  "g726.wav": ["-c:a g726 -ar 8000", "wav adpcm_g726"],
  "alaw.wav": ["-c:a pcm_alaw -ar 8000", "wav pcm_alaw"],
  "ima.mov": ["-c:a adpcm_ima_qt", "mov adpcm_ima_qt"],
  "a.au": ["-c:a pcm_mulaw -ar 8000", "au pcm_mulaw"],
  "a.ac3": ["", "ac3 ac3"],
  "a.eac3": ["", "eac3 eac3"],
  "a.dts": ["-strict -2", "dts dts"],
  "a.mp2": ["", "mp2 mp2"],
  "a.spx": ["-ar 16000", "ogg speex"],
  "a.flv": ["-c:a nellymoser -ar 22050", "flv nellymoser"],
  "a.ts": ["-c:a aac", "mpegts aac"],
  "pcm.m2ts": ["-c:a pcm_bluray -ac 2", "mpegts pcm_bluray"],
  "pcm.vob": ["-c:a pcm_dvd -ac 2", "mpeg pcm_dvd"],
};

ffmpeg(
  `${beeps(3)} ${Object.entries(CASES)
    .map(([name, [args]]) => `${args} ${name}`)
    .join(" ")}`,
);

for (const [input, [, kinds]] of Object.entries(CASES)) {
  test(`${kinds} is read, whole and from the middle`, async () => {
    const [whole, part] = [`${input}.wav`, `${input}-part.wav`];
    const [info, written] = await succeed(
      ["info", { input }],
      ["convert", { input, output: whole }],
      ["trim", { input, start: 2.2, output: part }],
    );
    assert.equal(`${info.format} ${info.codec}`, kinds);
    near([info.duration, written.duration], [3, 3], 0.1);
    near(onsets(listen(whole)), [0.5, 1.5, 2.5], 0.05);
    near(onsets(listen(part)), [0.3], 0.05);
  });
}

test("a DVD's 24-bit PCM keeps every sample, wherever its packets end", async () => {
  const samples = (name) =>
    new Float32Array(new Uint8Array(ffmpeg(`-i ${name} -f f32le -`)).buffer);
  for (const channels of [1, 2, 6]) {
    const [input, output] = [`dvd${channels}.vob`, `dvd${channels}.wav`];
    ffmpeg(`${tone(440, 1, { rate: 48000 })} -c:a pcm_dvd -ac ${channels} ${input}`);
    await succeed(["convert", { input, output }]);
    const [got, wanted] = [samples(output), samples(input)];
    const wrong = wanted.filter((value, i) => !(Math.abs(got[i] - value) < 0.001));
    assert.equal(wrong.length, 0, `${channels} channels`);
  }
});

test("a whole file in a codec that cannot be read has the codec named", async () => {
  ffmpeg(`${beeps(1)} -c:a adpcm_ima_qt q.aiff -c:a pcm_alaw law.aiff -c:a adpcm_yamaha y.wav`);
  await refuse(
    ["info", { input: "q.aiff" }, /cannot be read: AIFF-C "ima4"/],
    ["info", { input: "law.aiff" }, /cannot be read: AIFF-C "alaw"/],
    ["convert", { input: "y.wav", output: "y.flac" }, /cannot be read: Yamaha ADPCM/],
  );
});

test("those that state their size are refused when cut short", async () => {
  const names = ["a.wma", "ima.wav", "a.au"];
  for (const name of names) {
    const whole = fs.readFileSync(real(name));
    fs.writeFileSync(real(`cut-${name}`), whole.subarray(0, whole.length * 0.8));
  }
  await refuse(...names.map((name) => ["info", { input: `cut-${name}` }, /is cut short/]));
});
