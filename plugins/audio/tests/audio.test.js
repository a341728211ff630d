import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { useCapability } from "../../../tests/e2e/support/capability.js";
import {
  beeps,
  near,
  onsets,
  strength,
  tone,
  useFfmpeg,
} from "../../../tests/e2e/support/ffmpeg.js";
import { tool } from "../../../tests/e2e/support/home.js";

const { client, real, shell, attempt, succeed, refuse } = await useCapability("audio");
const { ffmpeg, probe, listen } = useFfmpeg(shell);

const CODECS = {
  wav: "pcm_s16le",
  mp3: "mp3",
  m4a: "aac",
  aac: "aac",
  flac: "flac",
  ogg: "vorbis",
  opus: "opus",
};
const FORMATS = Object.keys(CODECS);
const TAGS = "-metadata title=砂場 -metadata artist=A&<b>";

ffmpeg(
  `${beeps(4, 44100)} ${FORMATS.map((format) => `-ac 2 ${format === "flac" ? "-sample_fmt s16" : ""} ${TAGS} beeps.${format}`).join(" ")}`,
);
ffmpeg(`${tone(440, 2)} low.wav`);
ffmpeg(`${tone(1500, 1, { rate: 48000, level: 0.25 })} -af pan=stereo|c0=c0|c1=c0 high.flac`);

const loudness = (name) =>
  +String(
    ffmpeg(`-i ${name} -af ebur128=metadata=1,ametadata=print:key=lavfi.r128.I:file=- -f null -`),
  )
    .trim()
    .split("=")
    .at(-1);
const peak = ({ samples }) => samples.reduce((most, value) => Math.max(most, Math.abs(value)), 0);

test("info describes each format", async () => {
  const results = await succeed(...FORMATS.map((format) => ["info", { input: `beeps.${format}` }]));
  FORMATS.forEach((format, i) => {
    const { duration, codec, sampleRate, channels, tags } = results[i];
    near(duration, 4, format === "aac" ? 0.05 : 0.024, format);
    assert.deepEqual(
      [codec, sampleRate, channels, tags.title, tags.artist],
      [
        CODECS[format].replace("_s16le", ""),
        format === "opus" ? 48000 : 44100,
        2,
        ...(format === "aac" ? [undefined, undefined] : ["砂場", "A&<b>"]),
      ],
    );
  });
});

test("every format is read and written with its length, its timing and its tags", async () => {
  const pairs = FORMATS.flatMap((format) => [
    [`beeps.${format}`, `from-${format}.wav`],
    ["beeps.flac", `to.${format}`],
    [`to.${format}`, `again.${format}`],
  ]);
  await succeed(...pairs.map(([input, output]) => ["convert", { input, output }]));

  for (const [, output] of pairs) {
    // A bare AAC stream cannot state its encoder's delay.
    const slack = output.includes("aac") ? 0.05 : 0.001;
    const sound = listen(output);
    near(onsets(sound), [0.5, 1.5, 2.5, 3.5], slack, output);
    near(sound.duration, 4, output.endsWith("m4a") ? 0.024 : slack * 1.5, output);
  }

  for (const format of FORMATS) {
    const { audio, format: file, duration } = probe(`again.${format}`);
    assert.equal(audio.codec_name, CODECS[format]);
    if (format !== "aac") {
      const tags = { ...audio.tags, ...file.tags };
      assert.equal(tags.title ?? tags.TITLE, "砂場", format);
      near(duration, 4, format === "mp3" ? 0.053 : 0.01, format);
    }
  }
});

test("lossless formats keep every sample, at 16 and 24 bits", async () => {
  for (const bits of [16, 24]) {
    ffmpeg(`-f lavfi -i anoisesrc=d=1:seed=1 -c:a pcm_s${bits}le noise.wav`);
    await succeed(
      ["convert", { input: "noise.wav", output: "noise.flac" }],
      ["convert", { input: "noise.flac", output: "back.wav" }],
    );
    assert.equal(probe("back.wav").audio.codec_name, `pcm_s${bits}le`);
    assert.ok(ffmpeg("-i back.wav -f s32le -").equals(ffmpeg("-i noise.wav -f s32le -")));
  }
});

test("convert sets the bit rate, sample rate and channels, or says what is possible", async () => {
  await succeed(
    [
      "convert",
      { input: "beeps.wav", output: "a.mp3", bitrate: "64k", sampleRate: 22050, channels: 1 },
    ],
    ["convert", { input: "beeps.wav", output: "b.mp3", bitrate: 320000 }],
  );
  const { audio } = probe("a.mp3");
  assert.deepEqual([audio.bit_rate, audio.sample_rate, audio.channels], ["64000", "22050", 1]);
  assert.equal(probe("b.mp3").audio.bit_rate, "320000");
  near(onsets(listen("a.mp3")), [0.5, 1.5, 2.5, 3.5], 0.001);

  const input = "beeps.wav";
  await refuse(
    ["convert", { input, output: "no.opus", sampleRate: 44100 }, /Opus, sampleRate .* 48000/],
    ["convert", { input, output: "no.mp3", channels: 6 }, /MP3, channels must be at most 2/],
    ["convert", { input, output: "no.mp3", bitrate: "loud" }, /bitrate must be from 8 to 512/],
    ["convert", { input, output: "no.mp3", bitrate: 100 }, /bitrate must be one of: 32, .* 320\./],
    ["convert", { input, output: "no.flac", bitrate: 128 }, /FLAC is lossless/],
    ["convert", { input, output: "no.wma" }, /must be one of: wav, mp3/],
  );
});

test("what recorders and phones write is read", async () => {
  const made = {
    "float.wav": "-c:a pcm_f32le",
    "phone.wav": "-ar 8000 -c:a pcm_mulaw",
    "surround.m4a": "-af pan=5.1|c0=c0|c1=c0|c2=c0|c3=c0|c4=c0|c5=c0",
    "lossless.m4a": "-c:a alac",
    "mac.aiff": "",
    "live.webm": "-live 1",
    "fragments.m4a": "-movflags empty_moov+delay_moov -frag_duration 500000",
    "variable.mp3": "-q:a 5 -write_id3v1 1 -metadata title=a",
    "flac.oga": "-c:a flac",
    "late.mka": "-output_ts_offset 7 -c:a flac",
  };
  ffmpeg(
    `${beeps(4)} ${Object.entries(made)
      .map(([name, args]) => `${args} ${name}`)
      .join(" ")}`,
  );
  fs.writeFileSync(real("piped.wav"), ffmpeg(`${beeps(4)} -f wav -`));
  fs.writeFileSync(real("piped.flac"), ffmpeg(`${beeps(4)} -f flac -`));

  for (const input of [...Object.keys(made), "piped.wav", "piped.flac"]) {
    const [{ duration }] = await succeed(
      ["info", { input }],
      ["trim", { input, start: 2.25, output: "read.mp3" }],
    );
    near(duration, 4, 0.05, input);
    near(onsets(listen("read.mp3")), [0.25, 1.25], 0.003, input);
  }
});

test("the sample rate and channels are those of the sound, whatever the container states", async () => {
  const cases = [
    ["a.m4a", 96000, 2],
    ["b.m4a", 44100, 1],
    ["c.m4a", 48000, 6],
    ["d.m4a", 16000, 1],
    ["e.mp3", 8000, 1],
  ];
  for (const [input, rate, count] of cases) {
    ffmpeg(`${tone(440, 2, { rate })} -ac ${count} ${input}`);
    const results = await succeed(
      ["info", { input }],
      ["convert", { input, output: "again.m4a" }],
      ["info", { input: "again.m4a" }],
    );
    for (const { sampleRate, channels, duration } of results) {
      assert.deepEqual([sampleRate, channels, duration], [rate, count, 2], input);
    }
  }
});

test("a video's sound lasts as long as the video", async () => {
  ffmpeg(`-f lavfi -i color=s=32x32:d=30:r=1 ${tone(440, 1)} short.mp4`);
  const results = await succeed(
    ["info", { input: "short.mp4" }],
    ["trim", { input: "short.mp4", start: 0.5, end: 2.5 }],
  );
  assert.deepEqual(
    results.map(({ duration }) => duration),
    [30, 2],
  );
});

test("cover art is kept, and a second track can be chosen", async () => {
  ffmpeg("-f lavfi -i color=red:s=32x32 -frames:v 1 cover.jpg");
  const cover = "-map 0 -map 1 -c:v copy -disposition:v attached_pic";
  ffmpeg(`-i low.wav -i cover.jpg ${cover} art.mp3 ${cover} art.m4a ${cover} art.flac`);
  for (const format of ["mp3", "m4a", "flac"]) {
    const [input, output] = [`art.${format}`, `kept.${format}`];
    const [{ hasCover }] = await succeed(["info", { input }], ["trim", { input, end: 1, output }]);
    assert.equal(hasCover, true);
    assert.equal(probe(output).video.disposition.attached_pic, 1, format);
  }

  ffmpeg("-i low.wav -i high.flac -map 0 -map 1 -c:a flac two.mka");
  const results = await attempt(
    ["convert", { input: "two.mka", output: "first.wav" }],
    ["convert", { input: "two.mka", output: "second.wav", track: 2 }],
    ["convert", { input: "two.mka", track: 3 }],
  );
  assert.match(results[0].message, /only track 1 of the 2/);
  assert.match(results[2].message, /no track 3/);
  near(strength(listen("first.wav"), 440, 0, 2), 0.5, 0.01);
  near(strength(listen("second.wav"), 1500, 0, 1), 0.25, 0.01);
});

test("trim is exact in every format, for any range", async () => {
  let seed = 7;
  const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
  const cases = FORMATS.filter((format) => format !== "aac").flatMap((format) =>
    [0, 2].map((second) => {
      const start = second + 0.65 + random() * 0.8;
      return {
        input: `beeps.${format}`,
        start,
        end: second + 1.65 + random() * 0.3,
        output: `cut-${second}-${format}.wav`,
      };
    }),
  );
  await succeed(...cases.map((options) => ["trim", options]));
  for (const { start, end, output } of cases) {
    const sound = listen(output);
    near(sound.duration, end - start, 0.0001, output);
    near(onsets(sound), Math.floor(end) + 0.5 - start, 0.001, output);
  }
});

test("concat and mix take sounds that differ in rate and channels", async () => {
  const inputs = ["low.wav", "high.flac"];
  await succeed(
    ["concat", { inputs, output: "joined.wav" }],
    ["mix", { inputs, volumes: [0.5, 2], offsets: [0, "00:01.5"], output: "mixed.wav" }],
    ["mix", { inputs: ["high.flac", "low.wav"], duration: "first", output: "short.wav" }],
    ["mix", { inputs: ["low.wav", "low.wav", "low.wav"], output: "loud.wav" }],
  );
  const [joined, mixed, loud] = ["joined.wav", "mixed.wav", "loud.wav"].map((name) => listen(name));
  const { audio } = probe("joined.wav");
  assert.deepEqual([audio.sample_rate, audio.channels], ["48000", 2]);
  near([joined.duration, mixed.duration, probe("short.wav").duration], [3, 2.5, 1], 0.001);
  near([strength(joined, 440, 0, 2), strength(joined, 1500, 2, 3)], [0.5, 0.25], 0.01);
  near(
    [
      [440, 0, 2],
      [1500, 0, 1.5],
      [1500, 1.5, 2.5],
    ].map((part) => strength(mixed, ...part)),
    [0.25, 0, 0.5],
    0.01,
  );
  // Clipping would add the third harmonic.
  near([strength(loud, 440, 0, 2), strength(loud, 1320, 0, 2)], [1, 0], 0.01);
  await refuse(["mix", { inputs, volumes: [1] }, /one value for each of the 2 inputs/]);
});

test("volume, fade and speed", async () => {
  const input = "low.wav";
  await succeed(
    ["volume", { input, factor: 0.5, output: "half.wav" }],
    ["volume", { input, db: 3, output: "more.wav" }],
    ["fade", { input, fadeIn: 1, fadeOut: 0.5, output: "faded.wav" }],
    ["speed", { input, rate: 2, output: "fast.wav" }],
    ["speed", { input, rate: 0.5, output: "slow.wav" }],
  );
  near(
    ["half.wav", "more.wav"].map((name) => peak(listen(name))),
    [0.25, 0.706],
    0.005,
  );
  const faded = listen("faded.wav");
  near(
    [0.05, 0.5, 1.25, 1.75].map((time) => strength(faded, 440, time - 0.05, time + 0.05)),
    [0.025, 0.25, 0.5, 0.25],
    0.01,
  );
  for (const [name, duration] of [
    ["fast.wav", 1],
    ["slow.wav", 4],
  ]) {
    const sound = listen(name);
    near(sound.duration, duration, 0.001, name);
    near(
      [0.1, duration - 0.2].map((time) => strength(sound, 440, time, time + 0.1)),
      [0.5, 0.5],
      0.03,
      name,
    );
  }

  await refuse(
    ["volume", { input }, /either factor or db/],
    ["fade", { input }, /needs fadeIn or fadeOut/],
    ["fade", { input, fadeOut: 5 }, /fadeOut is 5 s.*lasts 2\.000 s/],
  );
});

test("normalize reaches the loudness, also where peaks are in the way", async () => {
  ffmpeg("-f lavfi -i aevalsrc=0.02*sin(2*PI*300*t)+0.9*lt(mod(t\\,1)\\,0.001):d=4 clicks.wav");
  ffmpeg("-f lavfi -i anullsrc -t 1 silent.wav");
  await succeed(
    ["normalize", { input: "low.wav", loudness: -23, output: "quiet.mp3" }],
    ["normalize", { input: "clicks.wav", output: "raised.wav" }],
  );
  near([loudness("quiet.mp3"), loudness("raised.wav")], [-23, -16], 1);
  assert.ok(peak(listen("raised.wav", 44100)) < 0.85);
  await refuse(["normalize", { input: "silent.wav", output: "no.wav" }, /silent/]);
});

test("split cuts by length and at pauses", async () => {
  const [byLength, bySilence] = await attempt(
    ["split", { input: "beeps.mp3", length: 1.5, outputDir: "lengths" }],
    ["split", { input: "beeps.flac", silence: true, outputDir: "pauses", format: "wav" }],
  );
  assert.deepEqual(
    byLength.files,
    [1, 2, 3].map((n) => `/Documents/lengths/beeps-${n}.mp3`),
  );
  near(
    [1, 2, 3].map((n) => listen(`lengths/beeps-${n}.mp3`).duration),
    [1.5, 1.5, 1],
    0.001,
  );
  near(
    bySilence.data.parts.map(({ end }) => end),
    [1.05, 2.05, 3.05, 4],
    0.011,
  );
  near(onsets(listen("pauses/beeps-3.wav")), 0.45, 0.011);
  await refuse(
    ["split", { input: "low.wav", outputDir: "no" }, /either length.*or silence/],
    ["split", { input: "low.wav", length: 0, outputDir: "no" }, /length must be at least/],
  );
});

test("waveform shows where the sound is", async () => {
  await succeed([
    "waveform",
    { input: "beeps.wav", width: 400, height: 100, color: "red", output: "wave.png" },
  ]);
  const pixels = ffmpeg("-i wave.png -f rawvideo -pix_fmt rgb24 -");
  const green = ([x, y]) => pixels[3 * (400 * y + x) + 1];
  assert.equal(pixels.length, 400 * 100 * 3);
  assert.deepEqual(
    [
      [155, 40],
      [155, 10],
      [120, 40],
      [120, 50],
    ].map(green),
    [0, 255, 255, 0],
  );
});

test("voiceToText gets 85% of the words, from WAV, MP3 and a video", async () => {
  const sentences = [
    "please send the report to the office before the end of the week",
    "the meeting will start at ten in the morning and last for two hours",
    "we need to buy milk bread and coffee on the way home",
  ];
  sentences.forEach((sentence, i) => {
    fs.writeFileSync(real("say.txt"), sentence);
    shell(`flite -voice rms -f say.txt -o say${i}.wav`);
  });
  ffmpeg(`-i say0.wav -i say1.wav -i say2.wav -filter_complex
    [0]adelay=1000,apad=pad_dur=1[a];[1]apad=pad_dur=1[b];[a][b][2]concat=3:0:1 speech.wav`);
  ffmpeg("-i speech.wav -ar 44100 -af volume=0.05 speech.mp3");
  ffmpeg("-i speech.wav -f lavfi -i color=s=32x32:r=2:d=16 -ar 48000 -ac 2 speech.mp4");

  const spoken = sentences.join(" ").split(" ");
  for (const format of ["wav", "mp3", "mp4"]) {
    const [{ text, segments }] = await succeed(["voiceToText", { input: `speech.${format}` }]);
    let row = new Array(spoken.length + 1).fill(0);
    for (const word of text.split(" ")) {
      row = spoken.reduce(
        (next, each, i) => [...next, each === word ? row[i] + 1 : Math.max(next[i], row[i + 1])],
        [0],
      );
    }
    assert.ok(row.at(-1) >= 0.85 * spoken.length, text);
    assert.equal(segments.length, 3);
    assert.equal(segments.map((segment) => segment.text).join(" "), text);
    near([segments[0].start, segments[1].start], [1.15, probe("say0.wav").duration + 2.15], 0.2);
  }

  ffmpeg("-f lavfi -i anullsrc -t 2 nothing.wav");
  assert.deepEqual(await succeed(["voiceToText", { input: "nothing.wav" }]), [
    { text: "", segments: [] },
  ]);
  await refuse(["voiceToText", { input: "speech.wav", language: "ja" }, /model\.transcribe/]);
});

test("voiceToText times each word, and cuts unbroken speech into subtitles", async () => {
  const say = (voice, text) => {
    fs.writeFileSync(real("say.txt"), text);
    shell(`flite -voice ${voice} -f say.txt -o ${voice}.wav`);
    return probe(`${voice}.wav`).duration;
  };
  const turn = say(
    "rms",
    "please send the report to the office before the end of the week and tell them that the meeting will start at ten in the morning",
  );
  say("slt", "we need to buy milk and coffee on the way home");
  ffmpeg("-i rms.wav -i slt.wav -filter_complex concat=2:0:1 talk.wav");

  const [{ text, segments }] = await succeed(["voiceToText", { input: "talk.wav" }]);
  for (const { start, end, text, words } of segments) {
    assert.ok(end - start <= 7 && text.length <= 84 && words.length > 2, text);
    assert.equal(words.map((word) => word.text).join(" "), text);
    assert.deepEqual([words[0].start, words.at(-1).end], [start, end]);
  }
  const words = segments.flatMap((segment) => segment.words);
  assert.equal(words.map((word) => word.text).join(" "), text);
  assert.ok(words.every(({ start, end }, i) => start < end && start >= (words[i - 1]?.end ?? 0)));
  near(segments.at(-1).start, turn + 0.2, 0.2, "the second voice");
});

test("a bad input gets a message that names the cause, and leaves no file", async () => {
  const cut = ["wav", "mp3", "m4a", "flac", "ogg", "opus"].map((format) => {
    const whole = fs.readFileSync(real(`beeps.${format}`));
    fs.writeFileSync(real(`cut.${format}`), whole.subarray(0, Math.floor(whole.length * 0.8)));
    return [`cut.${format}`, /cut\.\w+ is cut short or damaged/];
  });
  fs.writeFileSync(real("empty.mp3"), "");
  fs.writeFileSync(real("page.mp3"), "<html>Not found</html>");
  fs.writeFileSync(real("list.m3u8"), "#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\nlow.wav\n");
  ffmpeg("-f lavfi -i color=s=32x32:d=1 mute.mp4");
  ffmpeg("-i low.wav -c:a wavpack strange.mka link.ogg");
  for (const [chain, second] of [
    ["chain.ogg", "link.ogg"],
    ["twice.ogg", "beeps.ogg"],
  ]) {
    fs.writeFileSync(
      real(chain),
      Buffer.concat(["beeps.ogg", second].map((name) => fs.readFileSync(real(name)))),
    );
  }

  await refuse(
    ...[
      ...cut,
      ["empty.mp3", /empty\.mp3 is empty/],
      ["page.mp3", /is not audio or video/],
      ["list.m3u8", /is not audio or video/],
      ["mute.mp4", /has no sound/],
      ["strange.mka", /codec Wavpack, for which there is no decoder/],
      ["chain.ogg", /is a chain of several Ogg recordings/],
      ["twice.ogg", /is a chain of several Ogg recordings/],
      ["absent.wav", /^ENOENT/],
    ].map(([input, pattern]) => ["convert", { input, output: "no.wav" }, pattern]),
    ["trim", { input: "low.wav", start: 2, output: "no.wav" }, /start is 2 s.*lasts 2\.000 s/],
    ["trim", { input: "low.wav", end: "00:00:03", output: "no.wav" }, /end is 3 s.*Leave out end/],
    ["trim", { input: "low.wav", start: 1, end: 1, output: "no.wav" }, /end must be after start/],
  );
});

test("it works on bytes alone, and in place", async () => {
  const source = tool(
    `const { data } = await audio.trim({ input: Buffer.from(input.wav, "base64"), end: 1, format: "m4a" });
    return (await audio.info({ input: data.bytes })).data;`,
    { capabilities: ["audio"] },
    'import { audio } from "@deeptask/sandbox";',
  );
  const wav = fs.readFileSync(real("low.wav"), "base64");
  const { duration, codec } = await client.value(source, { arguments: { wav } });
  assert.deepEqual([duration, codec], [1, "aac"]);

  fs.copyFileSync(real("low.wav"), real("same.wav"));
  await succeed(["trim", { input: "same.wav", start: 1.5, output: "same.wav" }]);
  near(probe("same.wav").duration, 0.5, 0.0001);
});
