// Makes fixtures and judges outputs with ImageMagick and ExifTool, in one Sunaba for a test file.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { after } from "node:test";
import { Home, tool } from "../../../tests/e2e/support/home.js";

export const [RED, LIME, BLUE, YELLOW, WHITE, BLACK] = [
  [255, 0, 0],
  [0, 255, 0],
  [0, 0, 255],
  [255, 255, 0],
  [255, 255, 255],
  [0, 0, 0],
];

export const home = new Home();
export const client = await home.connect();
after(() => home.close());
home.place("/Documents/notes.txt", "BMW is no bitmap, though it starts as one does.");

export const real = (name) => home.real(`/Documents/${name}`);
export const at = (name) => `/Documents/${name}`;

const run = (program, args, encoding = "utf8") =>
  execFileSync(program, args, { cwd: real(""), encoding, stdio: "pipe", maxBuffer: 1 << 26 });

/** Runs a program in /Documents. Its arguments are the words of `line`. */
export const shell = (line, encoding) => {
  const [program, ...args] = line.trim().split(/\s+/);
  return run(program, args, encoding);
};
export const magick = (line, encoding) => shell(`/usr/bin/convert ${line}`, encoding);

/** 120×80: red and lime above, blue and yellow below. */
export const QUARTERS =
  "-size 60x40 ( xc:red xc:lime +append ) ( xc:blue xc:yellow +append ) -append +repage";

/** Three frames of 60×40, red, lime and blue, each with a black square further to the right. */
export const ANIMATION = `-size 60x40 -loop 3 ${["red", "lime", "blue"]
  .map(
    (color, i) =>
      `( -delay ${10 * (i + 2)} xc:${color} ( -size 10x10 xc:black ) -geometry +${10 * i + 10}+10
       -composite -size 60x40 )`,
  )
  .join(" ")}`;

export const imageTool = (body, metadata = { fsWriteEnabled: true }) =>
  tool(body, metadata, 'import { image } from "@deeptask/sandbox";');

/** Makes each call, [method, options], in one run. Names of files are relative to /Documents. */
export function attempt(...calls) {
  const list = JSON.parse(JSON.stringify(calls), (key, value) =>
    ["input", "output", "image"].includes(key)
      ? at(value)
      : key === "inputs"
        ? value.map(at)
        : value,
  );
  return client.value(
    imageTool(`const results = [];
      for (const [method, options] of input.list) results.push(await image[method](options));
      return results;`),
    { arguments: { list } },
  );
}

/** Gives the data of calls that must succeed. */
export async function succeed(...calls) {
  return (await attempt(...calls)).map(({ isError, message, data }, i) => {
    assert.equal(isError, false, `${JSON.stringify(calls[i])}: ${message}`);
    return data;
  });
}

/** Each case is [method, options, the message]. */
export async function refuse(...cases) {
  const results = await attempt(...cases.map(([method, options]) => [method, options]));
  cases.forEach(([method, options, pattern], i) => {
    assert.match(
      results[i].message,
      pattern,
      `${JSON.stringify([method, options])}: ${results[i].message}`,
    );
    assert.equal(results[i].isError, true);
  });
  assert.deepEqual(
    cases.filter(([, { output }]) => output && fs.existsSync(real(output))),
    [],
  );
}

/** The frames of a file as they are stored, with no regard to orientation or profile. */
export function look(name) {
  const bytes = magick(`${name} -coalesce -type TrueColorAlpha -depth 8 pam:-`, "buffer");
  const frames = [];
  for (let start = 0; start < bytes.length;) {
    const end = bytes.indexOf("ENDHDR\n", start) + 7;
    const [width, height, depth] = bytes
      .toString("latin1", start + 2, end)
      .match(/\d+/g)
      .map(Number);
    const data = bytes.subarray(end, (start = end + width * height * depth));
    const pixel = (x, y) => [...data.subarray((y * width + x) * depth).subarray(0, depth)];
    frames.push({ name, width, height, data, pixel });
  }
  return frames;
}

export function near(actual, expected, what, tolerance = 12) {
  assert.ok(
    expected.every((value, i) => value === null || Math.abs(actual[i] - value) <= tolerance),
    `${what}: [${actual}] is not near [${expected}]`,
  );
}

/** Checks a frame's size, and samples of [x, y, colour]. */
export function shows(frame, size, ...samples) {
  frame = typeof frame === "string" ? look(frame)[0] : frame;
  assert.deepEqual([frame.width, frame.height], size, frame.name);
  for (const [x, y, color] of samples) {
    near(frame.pixel(x, y), color, `${frame.name} at ${x},${y}`);
  }
}

export const CLEAR = [null, null, null, 0];

/** Checks the size, and the colour in the middle of each quarter. */
export function showsQuarters(name, [width, height], colors = [RED, LIME, BLUE, YELLOW]) {
  const middle = (side, half) => Math.floor(side * (half ? 0.75 : 0.25));
  const samples = colors.map((color, i) => [middle(width, i % 2), middle(height, i > 1), color]);
  shows(name, [width, height], ...samples);
}
