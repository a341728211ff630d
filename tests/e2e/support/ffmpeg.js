// Makes fixtures and judges outputs with FFmpeg.

import assert from "node:assert/strict";

export function near(actual, expected, tolerance, what = "") {
  const [got, wanted] = [[actual].flat(), [expected].flat()];
  assert.ok(
    got.length === wanted.length &&
      wanted.every((value, i) => Math.abs(got[i] - value) <= tolerance),
    `${what}: ${actual} is not within ${tolerance} of ${expected}`,
  );
}

/** How strong a frequency is between two times, as a sine's amplitude. */
export function strength({ samples, rate }, hertz, from, to) {
  const part = samples.subarray(Math.round(from * rate), Math.round(to * rate));
  const sum = (wave) =>
    part.reduce((total, value, i) => total + value * wave((2 * Math.PI * hertz * i) / rate), 0);
  return (2 * Math.hypot(sum(Math.sin), sum(Math.cos))) / part.length;
}

/** The times at which sound sets in after a silence. */
export function onsets({ samples, rate }) {
  const found = [];
  let last = -Infinity;
  samples.forEach((value, i) => {
    if (Math.abs(value) > 0.15) {
      if (i - last > 0.05 * rate) {
        found.push(i / rate);
      }
      last = i;
    }
  });
  return found;
}

/** An input of a sine. */
export const tone = (hertz, seconds, { rate = 44100, level = 0.5 } = {}) =>
  `-f lavfi -i aevalsrc=${level}*sin(2*PI*${hertz}*t):s=${rate}:d=${seconds}`;

/** An input with a beep of 0.1 s in the middle of each second. */
export const beeps = (seconds, rate = 48000) =>
  `-f lavfi -i aevalsrc=0.5*sin(2*PI*1000*t)*between(mod(t\\,1)\\,0.5\\,0.6):s=${rate}:d=${seconds}`;

export function useFfmpeg(shell) {
  const ffmpeg = (line) => shell(`ffmpeg -nostdin -v error -y ${line}`, "buffer");

  function probe(name) {
    const { format, streams } = JSON.parse(
      shell(`ffprobe -v error -of json -show_format -show_streams ${name}`),
    );
    const find = (type) => streams.find((stream) => stream.codec_type === type);
    return {
      format,
      streams,
      duration: +format.duration,
      video: find("video"),
      audio: find("audio"),
    };
  }

  /** The first channel, placed by its timestamps. */
  function listen(name, rate = 48000) {
    const bytes = ffmpeg(
      `-i ${name} -af pan=mono|c0=c0,aresample=${rate}:async=1:min_hard_comp=0.005:first_pts=0 -f f32le -`,
    );
    const samples = new Float32Array(new Uint8Array(bytes).buffer);
    return { samples, rate, duration: samples.length / rate };
  }

  return { ffmpeg, probe, listen };
}
