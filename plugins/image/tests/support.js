// Makes fixtures and judges outputs with ImageMagick and ExifTool, in one Sunaba for a test file.

import assert from "node:assert/strict";
import { useCapability } from "../../../tests/e2e/support/capability.js";
import { tool } from "../../../tests/e2e/support/home.js";

export const [RED, LIME, BLUE, YELLOW, WHITE, BLACK] = [
  [255, 0, 0],
  [0, 255, 0],
  [0, 0, 255],
  [255, 255, 0],
  [255, 255, 255],
  [0, 0, 0],
];

export const { home, client, real, at, shell, attempt, succeed, refuse } =
  await useCapability("image");
home.place("/Documents/notes.txt", "BMW is no bitmap, though it starts as one does.");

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
