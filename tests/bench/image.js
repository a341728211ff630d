// Times the image plugin: what a call adds, and resizing photos beside vipsthumbnail and sharp.
// They take turns, at the same parallelism. The argument is the number of photos.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { cpus } from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Home, ROOT, execute, tool } from "../e2e/support/home.js";

const N_PHOTOS = Number(process.argv[2] ?? 100);
const PARALLEL = Math.min(cpus().length, 4);
const WIDTH = 800;
const GAP_MS = 300;

const node24 = process.env.SUNABA_NODE24;
assert.ok(node24, "Set SUNABA_NODE24 to a Node 24");

const home = new Home();
const client = await home.connect();
const median = (times) => times.sort((a, b) => a - b)[times.length >> 1];
const magick = (line) => execFileSync("/usr/bin/convert", line.split(" "), { maxBuffer: 1 << 28 });
const install = (name, body) =>
  client.install(
    tool(
      body,
      { name, fsWriteEnabled: true, defaultTimeout: 120_000 },
      'import { image } from "@deeptask/sandbox";',
    ),
  );

async function timeCalls() {
  home.place("/Documents/tiny.png", magick("-size 16x12 gradient:red-blue -depth 8 png:-"));
  await install(
    "calls",
    `const times = [];
    for (let i = 0; i < 21; i++) {
      const start = performance.now();
      const { data } = await image[input.method]({ input: "/Documents/tiny.png", ...input.options });
      times.push([performance.now() - start, data.width]);
    }
    return { times };`,
  );

  console.log("| On a tiny image | First call | Later call |\n| --- | --- | --- |");
  for (const [method, options, width] of [
    ["info", {}, 16],
    ["resize", { width: 8, output: "/Temp/tiny.png" }, 8],
  ]) {
    const [first, later] = [[], []];
    for (let round = 0; round < 11; round++) {
      await sleep(GAP_MS);
      const { times } = await client.ok("call_tool", {
        name: "calls",
        arguments: { method, options },
      });
      times.forEach(([ms, answer], i) => {
        assert.equal(answer, width);
        (i === 0 ? first : later).push(ms);
      });
    }
    console.log(`| ${method} | ${median(first).toFixed(0)} ms | ${median(later).toFixed(1)} ms |`);
  }
}

const names = Array.from({ length: N_PHOTOS }, (_, i) => `${i}.jpg`);
const [photos, small] = [home.real("/Documents/photos"), home.real("/Documents/small")];

async function runToEnd(command, args, options) {
  const { status, stderr } = await execute(command, args, options);
  assert.equal(status, 0, stderr);
}

const PEERS = {
  Sunaba: () => client.ok("call_tool", { name: "shrink", arguments: { names }, waitMs: 50_000 }),

  vipsthumbnail: () =>
    Promise.all(
      Array.from({ length: PARALLEL }, (_, lane) => {
        const share = names.filter((_, i) => i % PARALLEL === lane);
        const options = ["--size", `${WIDTH}x`, "-o", `${small}/%s.jpg[Q=80]`];
        return runToEnd("vipsthumbnail", [...options, ...share], { cwd: photos });
      }),
    ),

  "sharp on Node 24": () =>
    runToEnd(node24, ["--input-type=module"], {
      cwd: path.join(ROOT, "tests", "bench"),
      input: `import sharp from "sharp";
        const names = ${JSON.stringify(names)};
        await Promise.all(Array.from({ length: ${PARALLEL} }, async () => {
          for (let name; (name = names.pop()); ) {
            await sharp("${photos}/" + name).autoOrient().resize(${WIDTH}).toFile("${small}/" + name);
          }
        }));`,
    }),
};

/** The time that all cores have been busy. */
const busyMs = () => cpus().reduce((sum, { times }) => sum + times.user + times.sys, 0);

async function timePhotos() {
  const photo = magick(
    "-seed 1 -size 1000x750 plasma: -sample 400% -attenuate 0.3 +noise Gaussian -quality 90 -sampling-factor 4:2:0 jpg:-",
  );
  names.forEach((name) => home.place(`/Documents/photos/${name}`, photo));
  await install(
    "shrink",
    `await Promise.all(input.names.map((name) => image.resize({
      input: "/Documents/photos/" + name, output: "/Documents/small/" + name, width: ${WIDTH} })));
    return {};`,
  );

  const runs = Object.entries(PEERS).map(([name, run]) => ({ name, run, times: [], cores: [] }));
  for (let round = 0; round < 3; round++) {
    for (const { run, times, cores } of runs) {
      fs.rmSync(small, { recursive: true, force: true });
      fs.mkdirSync(small);
      await sleep(GAP_MS);
      const [start, busy] = [performance.now(), busyMs()];
      await run();
      times.push(performance.now() - start);
      cores.push((busyMs() - busy) / times.at(-1));
      assert.equal(
        String(magick(`-ping ${small}/*.jpg -format %wx%h, info:`)),
        `${WIDTH}x600,`.repeat(N_PHOTOS),
      );
    }
  }

  const title = `${N_PHOTOS} photos of 12 MP (${(photo.length / 1e6).toFixed(1)} MB) to ${WIDTH} px, ${PARALLEL} at a time`;
  console.log(`\n| ${title} | Time | Busy cores |\n| --- | --- | --- |`);
  for (const { name, times, cores } of runs) {
    console.log(
      `| ${name} | ${(median(times) / 1000).toFixed(2)} s | ${median(cores).toFixed(1)} |`,
    );
  }
}

try {
  await timeCalls();
  await timePhotos();
} finally {
  await home.close();
}
