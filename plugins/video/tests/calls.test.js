// Failures, progress, cancelling, and playing in a browser.

import assert from "node:assert/strict";
import fs from "node:fs";
import http from "node:http";
import { test } from "node:test";
import { tool, until } from "../../../tests/e2e/support/home.js";
import { listen } from "../../../tests/e2e/support/servers.js";
import { H264, client, counter, ffmpeg, home, real, refuse, succeed } from "./support.js";

ffmpeg(
  `${counter(2)} ${H264} a.mp4 ${H264} -movflags faststart web.mp4 ${H264} a.mkv ${H264} -c:a aac a.flv`,
);

const videoTool = (body) =>
  tool(body, { fsWriteEnabled: true }, 'import { video } from "@deeptask/sandbox";');
const slowly = (rate, size) =>
  videoTool(`await video.resize({ input: "/Documents/a.mp4", width: ${size}, output: "/Temp/big.mp4" });
    return video.speed({ input: "/Temp/big.mp4", rate: ${rate}, output: "/Documents/slow.webm" });`);

test("a bad input gets a message that names the cause, and leaves no file", async () => {
  const change = (from, to, edit) => fs.writeFileSync(real(to), edit(fs.readFileSync(real(from))));
  for (const name of ["a.mp4", "web.mp4", "a.mkv", "a.flv"]) {
    change(name, `cut-${name}`, (bytes) => bytes.subarray(0, Math.floor(bytes.length * 0.7)));
  }
  change("web.mp4", "zeroed.mp4", (bytes) => bytes.fill(0, bytes.indexOf("mdat") + 4));
  change("web.mp4", "head.mp4", (bytes) => bytes.subarray(0, 32));
  fs.writeFileSync(real("empty.mp4"), "");
  fs.writeFileSync(real("text.mp4"), "Not found\n");
  ffmpeg("-i a.mp4 -c copy -hls_playlist_type vod list.m3u8 -c copy -f dash list.mpd");
  fs.writeFileSync(real("list.ffconcat"), "ffconcat version 1.0\nfile a.mp4\n");
  ffmpeg("-i a.mp4 -vn a.m4a -c:v cinepak -frames:v 2 -an old.mov");

  await refuse(
    ...[
      ...["cut-a.mp4", "cut-web.mp4", "cut-a.mkv", "cut-a.flv", "zeroed.mp4", "head.mp4"].map(
        (name) => [name, /is cut short or damaged/],
      ),
      ["empty.mp4", /empty\.mp4 is empty/],
      ...["text.mp4", "list.m3u8", "list.mpd", "list.ffconcat"].map((name) => [
        name,
        /is not audio or video/,
      ]),
      ["a.m4a", /has sound but no video/],
      ["old.mov", /codec Cinepak Video, for which there is no decoder/],
    ].map(([input, pattern]) => ["convert", { input, output: "no.mp4" }, pattern]),
    ["info", { input: "cut-web.mp4" }, /is cut short/],
    [
      "concat",
      { inputs: ["a.mp4", "zeroed.mp4"], output: "no.mp4" },
      /zeroed\.mp4 is cut short or damaged/,
    ],
    ["trim", { input: "a.mp4", start: 3, output: "no.mp4" }, /start is 3 s.*lasts 2\.000 s/],
    ["trim", { input: "a.mp4", end: 3, copy: true, output: "no.mp4" }, /end is 3 s/],
    ["thumbnail", { input: "a.mp4", at: "01:00", output: "no.jpg" }, /at is 60 s/],
    ["frames", { input: "a.mp4", every: 0.0001, outputDir: "no" }, /^too_large: .*limit is 10000/],
  );
  await succeed(
    ["convert", { input: "web.mp4", output: "yes.mp4" }],
    ["convert", { input: "a.flv" }],
  );
});

test("damage anywhere gives a result or a message, and neither a crash nor a hang", async () => {
  let seed = 5;
  const random = (below) => (seed = (seed * 48271) % 2147483647) % below;
  const calls = [];
  for (let i = 0; i < 40; i++) {
    const bytes = fs.readFileSync(real(i % 2 ? "web.mp4" : "a.mkv"));
    const start = random(i % 4 < 2 ? 4000 : bytes.length);
    bytes.fill(random(256), start, Math.min(start + 1 + random(40), bytes.length));
    home.place(`/Documents/damaged${i}`, bytes);
    calls.push({ input: `/Documents/damaged${i}`, start: 0.5, end: 1, copy: i % 5 === 0 });
  }

  const messages = await client.value(
    videoTool(
      "const all = []; for (const call of input.calls) all.push((await video.trim(call)).message); return all;",
    ),
    { arguments: { calls }, waitMs: 55_000 },
  );
  assert.deepEqual(
    messages.filter(
      (message) => !/^(Wrote|invalid_arguments|tool_error: Cannot encode)/.test(message),
    ),
    [],
  );
});

test("progress reaches the MCP client, and cancelling leaves no file or process", async () => {
  const reply = client.request("tools/call", {
    name: "eval_tool_script",
    arguments: { content: slowly(0.1, 1920), waitMs: 50_000 },
    _meta: { progressToken: "p" },
  });
  const reports = () =>
    client
      .notifications("notifications/progress")
      .filter(({ message }) => message === "video.speed");
  await until(() => reports().length > 1, "progress comes");
  assert.ok(reports()[1].progress > reports()[0].progress);

  const [{ taskId }] = (await client.ok("list_tasks", {})).tasks;
  await client.ok("cancel_task", { taskId });
  assert.match((await reply).result.content[0].text, /^cancelled: /);
  await until(() => home.activeHosts().length === 0, "the plugin has stopped");
  assert.equal(fs.existsSync(real("slow.webm")), false);
});

test("Chromium plays the MP4 and the WebM", async (t) => {
  await succeed(
    ...["mp4", "webm"].map((format) => ["convert", { input: "a.mkv", output: `play.${format}` }]),
  );
  const site = await listen(
    http.createServer((request, response) => response.end("<video muted>")),
  );
  t.after(() => site.close());
  await home.ok("config", "set", "network.allow-private", `localhost:${site.port}`);

  const source = tool(
    `const results = [];
    await browser.getPage().goto("http://localhost:${site.port}/");
    for (const url of input.urls) {
      results.push(await browser.getPage().evaluate(async (url) => {
        const video = Object.assign(document.createElement("video"), { src: url, muted: true, playbackRate: 4 });
        await new Promise((resolve, reject) => Object.assign(video, { onended: resolve, onerror: reject }).play());
        return [video.videoWidth, Math.round(video.currentTime * 10), video.webkitAudioDecodedByteCount > 0];
      }, url));
    }
    return results;`,
    { type: "puppeteer", networkEnabled: true, domainsAllowed: [`localhost:${site.port}`] },
    'import { browser } from "@deeptask/sandbox";',
  );
  const urls = ["mp4", "webm"].map(
    (format) => `data:video/${format};base64,${fs.readFileSync(real(`play.${format}`), "base64")}`,
  );
  assert.deepEqual(await client.value(source, { arguments: { urls }, waitMs: 50_000 }), [
    [64, 20, true],
    [64, 20, true],
  ]);
});
