// tests/unit/rogue.c takes the worker's place, and sends whatever it is told to.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { BUILD, Home, ROOT, snapshot } from "./support/home.js";
import { assertError } from "./support/mcp.js";

const manifests = [
  "core/daemon",
  ...fs.readdirSync(path.join(ROOT, "plugins")).map((id) => `plugins/${id}`),
].map((folder) => path.join(ROOT, folder, "manifest.json"));
const methods = manifests
  .filter(fs.existsSync)
  .flatMap((file) => JSON.parse(fs.readFileSync(file, "utf8")).methods);

async function setUp(t) {
  const { home, parts } = Home.installed(t);
  fs.copyFileSync(path.join(BUILD, "tests/unit/rogue"), path.join(parts, "sunaba-worker"));
  const client = await home.connect();
  home.place("/Documents/a", "mine");
  return { home, run: (plan) => client.eval(JSON.stringify({ metadata: {}, ...plan })) };
}

test("a worker with no permissions gains nothing from any method", async (t) => {
  const { home, run } = await setUp(t);
  const body = {
    path: "/Documents/a",
    key: "k",
    url: "http://localhost/",
    method: "GET",
    for: "archive.list",
    id: 1,
    host: "localhost",
    port: 80,
    tls: {},
    token: "",
    integrity: "a",
    position: 0,
    account: "a",
    effect: "write",
    request: "POST",
    name: "other",
    arguments: {},
  };
  const { answers } = (await run({ frames: methods.map(({ name }) => ({ name, body })) }))
    .structuredContent;

  assert.ok(methods.length > 40);
  assert.deepEqual(
    answers.slice(0, methods.length),
    Array(methods.length).fill("permission_denied"),
  );
  assert.deepEqual(answers.slice(methods.length).sort(), [
    "invalid_arguments", // files.return, which only makes a new file in /Temp
    "invalid_arguments", // questions.ask, which any tool may call
    "network_denied", // network.request
    "network_denied", // network.socket
    "ok", // runs.time-left
    "ok", // vault.mask, which only hides more of its own output
    ...Array(methods.length - 6).fill("permission_denied"),
  ]);
  assert.deepEqual(snapshot(home.real("/Documents")), { "/a": "mine" });
});

test("a worker that returns bytes neither chooses their path nor replaces a file", async (t) => {
  const { home, run } = await setUp(t);
  const frames = [
    {},
    { base64: "dHdv" },
    { extension: "txt/../../Documents/a" },
    { number: 21 },
  ].map((body) => ({
    name: "files.return",
    body: { number: 1, extension: "txt", base64: "b25l", ...body },
  }));
  const { answers } = (await run({ frames })).structuredContent;
  assert.deepEqual(answers.slice(frames.length).sort(), [
    "EEXIST",
    "invalid_arguments",
    "invalid_arguments",
    "ok",
  ]);
  assert.deepEqual(Object.values(snapshot(home.real("/Temp"))), ["one"]);
  assert.deepEqual(snapshot(home.real("/Documents")), { "/a": "mine" });
});

test("a worker that may write gets no descriptor that writes, and no handle but its own", async (t) => {
  const { home, run } = await setUp(t);
  const frames = [
    { name: "files.read", body: { path: "/Documents/a" } },
    { name: "files.open", body: { path: "/Temp/b", flags: ["create", "read"] } },
    { name: "files.read", body: { path: "/Documents" } },
    { name: "files.read", body: { path: "/../sunaba.db" } },
    { name: "files.read", body: { path: "/Documents/a\0" } },
    { name: "files.write", body: { handle: 99 } },
    { name: "files.adjust", body: { handle: 1, length: 1e300 } },
    { name: "files.share", body: { name: "all", folder: "/" } },
  ];
  const { answers } = (await run({ metadata: { fsWriteEnabled: true }, frames })).structuredContent;
  assert.deepEqual(answers.slice(frames.length), [
    "ok",
    "ok",
    "EISDIR",
    "ENOENT",
    "ENOENT",
    "EBADF",
    "ENOSPC",
    "permission_denied",
  ]);
  assert.equal(fs.readFileSync(home.real("/Documents/a"), "utf8"), "mine");
});

test("a worker that breaks the protocol or lies ends only its own run", async (t) => {
  const { home, run } = await setUp(t);
  const [daemon] = home.daemons();
  const events = [null, 5, [], { progress: "a" }, { title: 5 }].flatMap((body) =>
    ["console", "progress", "notification", "question", "ready", "report"].map((name) => ({
      type: 3,
      name,
      body,
    })),
  );

  assert.deepEqual((await run({ frames: [...events, { type: 2 }] })).structuredContent, {
    answers: [],
  });
  assertError(await run({ junk: "x".repeat(100) }), "tool_error", /not a frame/);
  assertError(await run({ frames: [{ type: 5, name: "timeout", body: 5 }] }), "tool_error");
  assertError(await run({ metadata: { memoryLimit: 1e6 } }), "invalid_tool");
  assertError(await run({ frames: [{ type: 4, body: { content: 5 } }] }), "tool_error", /content/);
  assert.deepEqual(home.daemons(), [daemon]);
});
