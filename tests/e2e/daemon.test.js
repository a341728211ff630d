// The daemon's life: starting, stopping, crashing and being upgraded.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { Home, ROOT, SLOW, execute, isAlive, tool, until } from "./support/home.js";
import { assertError, textOf } from "./support/mcp.js";

const NAP = tool("await new Promise((resolve) => setTimeout(resolve, input.ms)); return 'woke';");
const startNap = async (client, ms) =>
  (await client.eval(NAP, { arguments: { ms }, waitMs: 100 })).structuredContent.taskId;

test("ten frontends that start together start one daemon", async (t) => {
  const home = Home.for(t);
  const clients = await Promise.all(Array.from({ length: 10 }, () => home.connect()));
  assert.deepEqual(
    await Promise.all(clients.map((client, i) => client.value(tool(`return ${i};`)))),
    [...clients.keys()],
  );
  assert.equal(home.daemons().length, 1);
  assert.equal(clients.map(({ stderr }) => stderr).join("") + home.log(), "");
});

test("started on demand, it stays for a client or a run, and then exits", SLOW, async (t) => {
  const home = Home.for(t);
  const client = await home.connect();
  const [daemon] = home.daemons();
  await sleep(6000);
  const taskId = await startNap(client, 7000);
  const workers = home.workers();
  await client.kill();

  await until(() => !isAlive(daemon), "it has exited");
  await until(() => !workers.some(({ pid }) => isAlive(pid)), "its workers have too");
  assert.equal(textOf((await home.json("task", taskId)).result), "woke");
});

test("started by hand, it stays in the foreground, alone, until a signal", async (t) => {
  const home = Home.for(t);
  const daemon = spawn(home.program("sunabad"), [], { env: home.env, stdio: "inherit" });
  await until(() => fs.existsSync(path.join(home.folder, "socket")), "it listens");
  await home.ok("list");
  assert.deepEqual(home.daemons(), [daemon.pid]);

  const second = await execute(home.program("sunabad"), [], { env: home.env });
  assert.equal(second.status, 1);
  assert.match(second.stderr, /Another daemon.*sunaba stop/);

  daemon.kill();
  assert.deepEqual(await once(daemon, "exit"), [0, null]);
});

test("an idle daemon and its pool never wake up", async (t) => {
  const home = Home.for(t);
  const client = await home.connect();
  await until(() => home.workers().length === 2, "the pool is full");
  const spares = home.workers();
  await client.eval(tool(""));
  await until(() => !spares.every(({ pid }) => isAlive(pid)), "the used worker has gone");
  const switches = () =>
    [...home.daemons(), ...home.workers().map(({ pid }) => pid)]
      .map((pid) => fs.readFileSync(`/proc/${pid}/status`, "utf8").match(/voluntary.*/gs)[0])
      .join();

  await until(async () => {
    const before = switches();
    await sleep(2000);
    return switches() === before;
  }, "two seconds pass without a context switch");
  assert.equal(home.workers().length, 2);
});

test("after a crash no process is left, results remain, and unfinished tasks are interrupted", async (t) => {
  const home = Home.for(t);
  const client = await home.connect();
  const done = (await client.eval(tool("return 'kept';"), { sandboxId: "frozen" }))._meta[
    "sunaba/taskId"
  ];
  const unfinished = (await client.eval(tool("for (;;);"), { waitMs: 200 })).structuredContent
    .taskId;
  const workers = home.workers();

  process.kill(home.daemons()[0], "SIGKILL");

  await until(() => !workers.some(({ pid }) => isAlive(pid)), "the workers are gone");

  const next = client;
  assert.equal((await next.call("get_call_tool_result", { taskId: done })).content[0].text, "kept");
  assertError(await next.call("get_call_tool_result", { taskId: unfinished }), "interrupted");
  assert.equal(home.sql("PRAGMA integrity_check"), "ok");
});

test("stop interrupts runs, and a connected client carries on with a new daemon", async (t) => {
  const home = Home.for(t);
  const client = await home.connect("2024-11-05");
  const waiting = client.eval(NAP, { arguments: { ms: 60_000 } });
  const installing = client.request("tools/call", {
    name: "install_tool",
    arguments: { content: "for (;;);" },
  });
  await until(async () => (await home.json("history")).tasks[0]?.status === "running", "it runs");

  await home.ok("stop");
  assert.deepEqual(home.daemons(), []);
  assertError(await waiting, "interrupted");
  assert.match((await installing).error.message, /^interrupted/);

  const result = await client.eval(tool("return { a: 1 };"));
  assert.deepEqual([textOf(result), result.structuredContent], ['{"a":1}', undefined]);
});

test("installed under a prefix, an outdated daemon is replaced once it has no run", async (t) => {
  const { home } = Home.installed(t);
  const client = await home.connect();
  const taskId = await startNap(client, 60_000);
  const [old] = home.daemons();

  const program = home.program("sunabad");
  fs.copyFileSync(program, `${program}.new`);
  fs.renameSync(`${program}.new`, program);
  await home.ok("cancel", taskId);
  assert.deepEqual(home.daemons(), [old]);

  await home.ok("list");
  assert.equal(isAlive(old), false);
  assert.equal(await client.value(tool("return 1;")), 1);
});

test("a plugin that is installed under a running daemon is found", async (t) => {
  const { home, parts } = Home.installed(t);
  const [there, away] = [path.join(parts, "plugins/archive"), path.join(home.scratch, "archive")];
  const list = tool(
    "return (await archive.list({ input: '/Documents/none' })).message;",
    { fsEnabled: true },
    'import { archive } from "@deeptask/sandbox";',
  );
  fs.renameSync(there, away);
  const client = await home.connect();
  assert.match(textOf(await client.eval(list)), /Install the package that has it/);

  fs.renameSync(away, there);
  assert.match(await home.ok("plugin", "list"), /archive/);
  assert.match(textOf(await client.eval(list)), /^ENOENT/);
});

test("the worker falls back on source when the engine's build has changed", async (t) => {
  const { home, parts } = Home.installed(t);
  const file = path.join(parts, "sunaba-worker.image");
  const image = fs.readFileSync(file);
  const id = image.indexOf("engine\0") + 8;
  image[id] = image[id] === 65 ? 66 : 65;
  fs.writeFileSync(file, image);
  assert.deepEqual(
    await (await home.connect()).value(tool("return [new URL('http://A.test').href];")),
    ["http://a.test/"],
  );
});

test("the daemon runs with a plugin missing, broken or too new", async (t) => {
  const { home, parts } = Home.installed(t);
  const folder = path.join(parts, "plugins", "network");
  const manifest = JSON.parse(fs.readFileSync(path.join(folder, "manifest.json"), "utf8"));
  const withManifest = (text) => () => fs.writeFileSync(path.join(folder, "manifest.json"), text);
  const script = home.file(
    "tool.mjs",
    tool("return fetch('http://localhost/').catch((error) => error.message);"),
  );
  const header = fs.readFileSync(path.join(ROOT, "core/include/sunaba-plugin.h"), "utf8");
  const [, minor] = header.match(/#define SUNABA_ABI_MINOR (\d+)/);
  const cases = [
    [() => {}, /no network access/],
    [
      () => fs.writeFileSync(path.join(folder, "network.so"), "junk"),
      /Cannot load the plugin network/,
    ],
    [
      withManifest(JSON.stringify({ ...manifest, abi: { major: 1, minor: 99 } })),
      new RegExp(`needs plugin ABI 1\\.99, and this Sunaba has 1\\.${minor}\\b`),
    ],
    [
      withManifest(JSON.stringify({ ...manifest, abi: { major: 2, minor: 0 } })),
      /needs plugin ABI 2\.0/,
    ],
    [withManifest("{"), /Left out the plugin in .*network: not valid JSON/],
    [() => fs.rmSync(folder, { recursive: true }), /No installed plugin offers network\.request/],
  ];
  for (const [damage, pattern] of cases) {
    await home.ok("stop");
    damage();
    const { status, stdout, stderr } = await home.cli("run", script);
    assert.equal(status, 0);
    assert.match(stdout + stderr, pattern);
  }
});

test("a database from a newer Sunaba is refused untouched", async (t) => {
  const home = Home.for(t);
  await home.ok("list");
  await home.ok("stop");
  assert.ok(Number(home.sql("PRAGMA user_version")) > 0);
  home.sql("PRAGMA user_version = 99");

  const before = fs.readFileSync(path.join(home.folder, "sunaba.db"));
  const { status, stderr } = await home.cli("list");
  assert.equal(status, 1);
  assert.match(stderr, /newer Sunaba.*Upgrade/);
  assert.ok(fs.readFileSync(path.join(home.folder, "sunaba.db")).equals(before));
});

test("with only HOME and PATH, a client finds the terminal's daemon, in a private folder of any length", async (t) => {
  const home = Home.for(t);
  delete home.env.SUNABA_HOME;
  home.env.HOME = path.join(home.scratch, "a long name ".repeat(12));
  home.folder = path.join(home.env.HOME, ".local/share/sunaba");

  await home.ok("list", { env: { ...home.env, XDG_RUNTIME_DIR: home.scratch } });
  const daemons = home.daemons();
  await (await home.connect()).install(tool("", { name: "shared" }));
  assert.equal(daemons.length, 1);
  assert.deepEqual(home.daemons(), daemons);
  for (const name of [".", ...fs.readdirSync(home.folder)]) {
    assert.equal(fs.statSync(path.join(home.folder, name)).mode & 0o077, 0, name);
  }
});
