import assert from "node:assert/strict";
import { useCapability } from "../../../tests/e2e/support/capability.js";
import { beeps, near, onsets, useFfmpeg } from "../../../tests/e2e/support/ffmpeg.js";

export const { home, client, real, shell, attempt, succeed, refuse } = await useCapability("video");
export const { ffmpeg, probe, listen } = useFfmpeg(shell);

export const [RED, LIME, BLUE, YELLOW, WHITE, BLACK] = [
  [255, 0, 0],
  [0, 255, 0],
  [0, 0, 255],
  [255, 255, 0],
  [255, 255, 255],
  [0, 0, 0],
];

export const H264 = "-c:v libx264 -preset veryfast -pix_fmt yuv420p";

/** An input that is red and lime above, and blue and yellow below. */
export const quarters = (size, seconds = 0.4) => {
  const box = (x, y, color) => `drawbox=iw*${x}:ih*${y}:iw:ih:${color}:fill`;
  return `-f lavfi -i color=red:s=${size}:r=10:d=${seconds},format=yuv444p,${box(0.5, 0, "lime")},${box(0, 0.5, "blue")},${box(0.5, 0.5, "yellow")}`;
};

/** Inputs of 64×48 whose frames show their own numbers in binary, and of beeps. */
export const counter = (seconds, fps = 30) =>
  `-f lavfi -i color=s=16x2:r=${fps}:d=${seconds},format=gray,geq=255*mod(floor(N/pow(2\\,X))\\,2),scale=64:48:flags=neighbor,setsar=1 ${beeps(seconds)}`;

/** Each stored frame, as a viewer shows it. */
export function look(name) {
  const bytes = ffmpeg(`-i ${name} -fps_mode passthrough -f image2pipe -c:v ppm -pix_fmt rgb24 -`);
  const frames = [];
  for (let start = 0; start < bytes.length;) {
    const [header, width, height] = bytes
      .toString("latin1", start, start + 20)
      .match(/P6\n(\d+) (\d+)\n255\n/);
    const data = bytes.subarray(
      start + header.length,
      (start += header.length + 3 * width * height),
    );
    const pixel = (x, y) => [
      ...data.subarray(3 * (Math.floor(y) * width + Math.floor(x))).subarray(0, 3),
    ];
    frames.push({ name, width: +width, height: +height, data, pixel });
  }
  return frames;
}

/** Which of a counter's frames a file shows. */
export const numbers = (name) =>
  look(name).map(({ pixel, width, height }) =>
    [...Array(16).keys()].reduce(
      (sum, bit) => sum + (pixel(((bit + 0.5) * width) / 16, height / 2)[1] > 128) * 2 ** bit,
      0,
    ),
  );

export const range = (from, count, step = 1) =>
  Array.from({ length: count }, (_, i) => from + Math.floor(i * step));

export function showsQuarters(frame, size, colors = [RED, LIME, BLUE, YELLOW]) {
  frame = typeof frame === "string" ? look(frame)[0] : frame;
  assert.deepEqual([frame.width, frame.height], size, frame.name);
  colors.forEach((color, i) =>
    near(
      frame.pixel(size[0] * (i % 2 ? 0.75 : 0.25), size[1] * (i > 1 ? 0.75 : 0.25)),
      color,
      10,
      `${frame.name}, quarter ${i}`,
    ),
  );
}

/** Checks the duration to a frame, and when the beeps are heard, counted from the first frame. */
export function plays(name, duration, beepTimes, tolerance = 0.008) {
  const { duration: actual, video, format } = probe(name);
  near(actual, duration, 0.034, name);
  const late = video.start_time - format.start_time;
  near(
    onsets(listen(name)).map((time) => time - late),
    beepTimes,
    tolerance,
    name,
  );
}
