// Times the video plugin beside ffmpeg with the same encoder settings. They take turns. Each of
// our calls is the first of its run, so it pays for starting the plugin.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { near, useFfmpeg } from "../e2e/support/ffmpeg.js";
import { Home, tool } from "../e2e/support/home.js";
import { median, row, time } from "./support.js";

const ROUNDS = 5;
const SETTINGS = "-c:v libx264 -preset veryfast -crf 23 -g 150 -c:a aac -aac_coder fast -b:a 192k";

const home = new Home();
await (
  await home.connect()
).install(
  tool(
    `const { isError, message } = await video[input.method](input.options);
    if (isError) throw new Error(message);`,
    { name: "job", fsWriteEnabled: true, defaultTimeout: 900_000 },
    'import { video } from "@deeptask/sandbox";',
  ),
);

const { ffmpeg, probe } = useFfmpeg((line, encoding = "utf8") => {
  const [program, ...args] = line.trim().split(/\s+/);
  return execFileSync(program, args, { cwd: home.real("/Videos"), encoding });
});
const call = (method, name, output, options) =>
  home.ok(
    "run",
    "job",
    "--args",
    JSON.stringify({
      method,
      options: { input: `/Videos/${name}`, output: `/Videos/${output}`, ...options },
    }),
  );

async function compare(name, ours, theirs) {
  const times = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    times[0].push(await time(ours));
    times[1].push(await time(() => ffmpeg(theirs)));
  }
  const [here, there] = times.map(median);
  row(name, `${here.toFixed(0)} ms`, `${there.toFixed(0)} ms`, `${(here / there).toFixed(2)}×`);
}

async function peakMb(work) {
  let peak = 0;
  const timer = setInterval(() => {
    for (const { pid } of home.hosts()) {
      fs.readFile(`/proc/${pid}/status`, "utf8", (error, text) => {
        peak = Math.max(peak, (text?.match(/RssAnon:\s+(\d+)/)?.[1] ?? 0) / 1024);
      });
    }
  }, 250);
  await work();
  clearInterval(timer);
  assert.ok(peak > 0);
  return `${peak.toFixed(0)} MB`;
}

ffmpeg(
  `-f lavfi -i testsrc2=s=1280x720:d=20:r=30 -f lavfi -i anoisesrc=d=20:c=pink:seed=1 -ac 2 ${SETTINGS} short.mp4`,
);
ffmpeg("-stream_loop 89 -i short.mp4 -c copy long.mp4");

row("720p at 30 frames a second", "Sunaba", "ffmpeg", "Ratio");
row(...Array(4).fill("---"));
await compare(
  "Transcoding 20 s",
  () => call("convert", "short.mp4", "ours.mp4"),
  `-i short.mp4 ${SETTINGS} theirs.mp4`,
);
near(probe("ours.mp4").duration, 20, 0.034);
near(probe("ours.mp4").format.size / probe("theirs.mp4").format.size, 1, 0.05);

for (const [where, start] of [
  ["start", 2],
  ["end", 1782],
]) {
  await compare(
    `A thumbnail near the ${where} of 30 minutes`,
    () => call("thumbnail", "long.mp4", "ours.jpg", { at: start }),
    `-ss ${start} -i long.mp4 -frames:v 1 theirs.jpg`,
  );
  await compare(
    `A trim of 5 s near its ${where}`,
    () => call("trim", "long.mp4", "ours.mp4", { start, end: start + 5 }),
    `-ss ${start} -t 5 -i long.mp4 ${SETTINGS} theirs.mp4`,
  );
  assert.deepEqual([probe("ours.jpg").video.width, probe("ours.mp4").duration], [1280, 5]);
}

ffmpeg(`-i short.mp4 -s 320x180 ${SETTINGS} small.mp4`);
for (const minutes of [1, 10]) {
  ffmpeg(`-stream_loop ${3 * minutes - 1} -i small.mp4 -c copy minutes.mp4`);
  const memory = await peakMb(() => call("convert", "minutes.mp4", "ours.mp4"));
  near(probe("ours.mp4").duration, probe("minutes.mp4").duration, 0.1);
  console.log(`\nThe plugin's peak memory for ${minutes} min of 180p: ${memory}`);
}
await home.close();
