// Times the image plugin: what a call adds, and resizing photos beside vipsthumbnail and sharp.
// They take turns, at the same parallelism. The argument is the number of photos.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { cpus } from "node:os";
import path from "node:path";
import { Home, ROOT, execute, tool } from "../e2e/support/home.js";
import { timeFirstCall } from "./first-call.js";
import { NODE24, compare, mapValues, race, row, time } from "./support.js";

const N_PHOTOS = Number(process.argv[2] ?? 100);
const PARALLEL = Math.min(cpus().length, 4);
const WIDTH = 800;

const home = new Home();
const client = await home.connect();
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
  const input = "/Documents/tiny.png";
  const tiny = magick("-size 16x12 gradient:red-blue -depth 8 png:-");
  for (const [method, options, width] of [
    ["info", { input }, 16],
    ["resize", { input, width: 8, output: "/Temp/tiny.png" }, 8],
  ]) {
    await timeFirstCall(
      `\`${method}\` of a tiny image`,
      `image.${method}`,
      options,
      (own) => own.place(input, tiny),
      (data) => assert.equal(data.width, width),
    );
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
    runToEnd(NODE24, ["--input-type=module"], {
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

function describeQuality(file, ideal) {
  const squares = magick(`${file} -depth 8 rgb:-`).reduce(
    (sum, value, i) => sum + (value - ideal[i]) ** 2,
    0,
  );
  const decibels = 10 * Math.log10((255 ** 2 * ideal.length) / squares);
  return `${decibels.toFixed(1)} dB, ${Math.round(fs.statSync(file).size / 1000)} KB`;
}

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

  const ideal = magick(`${photos}/0.jpg -filter Lanczos -resize ${WIDTH}x -depth 8 rgb:-`);
  const quality = {};
  const checked = (run, peer) => async () => {
    fs.rmSync(small, { recursive: true, force: true });
    fs.mkdirSync(small);
    const ms = await time(run);
    assert.equal(
      String(magick(`-ping ${small}/*.jpg -format %wx%h, info:`)),
      `${WIDTH}x600,`.repeat(N_PHOTOS),
    );
    quality[peer] = describeQuality(`${small}/0.jpg`, ideal);
    return ms;
  };
  compare(
    `${N_PHOTOS} photos of 12 MP to ${WIDTH} px, ${PARALLEL} at a time`,
    await race(mapValues(PEERS, checked), 3),
  );
  const { Sunaba, ...peers } = quality;
  row(
    "The resized photos' PSNR against ImageMagick's Lanczos filter, and size",
    Sunaba,
    Object.entries(peers)
      .map((entry) => entry.join(": "))
      .join("<br>"),
  );
}

try {
  await timeCalls();
  await timePhotos();
} finally {
  await home.close();
}
