// Times the video plugin beside ffmpeg with the same encoder settings. They take turns. Each of
// our calls is the first of its run, so it pays for starting the plugin.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { near, useFfmpeg } from "../e2e/support/ffmpeg.js";
import { Home, tool } from "../e2e/support/home.js";
import { compare, race, row, watchPluginMemory } from "./support.js";

const ROUNDS = 3;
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

const besideFfmpeg = async (name, Sunaba, theirs) =>
  compare(name, await race({ Sunaba, ffmpeg: () => ffmpeg(theirs) }, ROUNDS));

ffmpeg(
  `-f lavfi -i testsrc2=s=1280x720:d=20:r=30 -f lavfi -i anoisesrc=d=20:c=pink:seed=1 -ac 2 ${SETTINGS} short.mp4`,
);
ffmpeg("-stream_loop 89 -i short.mp4 -c copy long.mp4");

await besideFfmpeg(
  "Transcoding 20 s of 720p",
  () => call("convert", "short.mp4", "ours.mp4"),
  `-i short.mp4 ${SETTINGS} theirs.mp4`,
);
near(probe("ours.mp4").duration, 20, 0.034);
near(probe("ours.mp4").format.size / probe("theirs.mp4").format.size, 1, 0.05);

for (const [where, start] of [
  ["start", 2],
  ["end", 1782],
]) {
  await besideFfmpeg(
    `A thumbnail near the ${where} of 30 minutes`,
    () => call("thumbnail", "long.mp4", "ours.jpg", { at: start }),
    `-ss ${start} -i long.mp4 -frames:v 1 theirs.jpg`,
  );
  await besideFfmpeg(
    `A trim of 5 s near its ${where}`,
    () => call("trim", "long.mp4", "ours.mp4", { start, end: start + 5 }),
    `-ss ${start} -t 5 -i long.mp4 ${SETTINGS} theirs.mp4`,
  );
  assert.deepEqual([probe("ours.jpg").video.width, probe("ours.mp4").duration], [1280, 5]);
}

ffmpeg(`-i short.mp4 -s 320x180 ${SETTINGS} small.mp4`);
for (const minutes of [1, 10]) {
  ffmpeg(`-stream_loop ${3 * minutes - 1} -i small.mp4 -c copy minutes.mp4`);
  const memory = await watchPluginMemory(home, "RssAnon", () =>
    call("convert", "minutes.mp4", "ours.mp4"),
  );
  near(probe("ours.mp4").duration, probe("minutes.mp4").duration, 0.1);
  row(`Memory for transcoding ${minutes} min of 180p`, `${memory} MB`);
}
await home.close();
