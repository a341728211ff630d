// The daemon is killed at seeded points during installs, settings, file writes
// and undo. The file has a mount namespace of its own, for a disk that can fill.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { Home, SLOW, fileTool, isAlive, until } from "./support/home.js";
import { textOf } from "./support/mcp.js";
import { enterPrivateNetwork } from "./support/private-network.js";

enterPrivateNetwork();

const FILE_BYTES = 2_500_000;
const WRITER = fileTool(
  `await fs.writeFile(input.path, Buffer.alloc(${FILE_BYTES}, input.n + ";")); await tool.state.set(input.path, input.n);`,
  { name: "writer", fsWriteEnabled: true },
);
const READER = fileTool("return { ...tool.self.settings };", {
  name: "reader",
  settingsSchema: { properties: { n: { type: "integer" } } },
});

/** Also checks that the file is of one write, whole. */
function readNumber(file) {
  const bytes = fs.readFileSync(file);
  const n = Number.parseInt(bytes.toString("latin1", 0, 20), 10);
  assert.ok(bytes.equals(Buffer.alloc(FILE_BYTES, `${n};`)), `${file} is half replaced`);
  return n;
}

async function crashRepeatedly(home, rounds, beforeRound = () => {}, afterKill = () => {}) {
  const acknowledged = { installs: 0, settings: 0, writes: 0, undos: 0 };
  const last = { install: 0, setting: 0, write: 0 };
  let counter = 0;

  await home.useKeyFile();
  await home.ok("install", home.file("writer.mjs", WRITER));
  await home.ok("install", home.file("reader.mjs", READER));
  await home.ok("install", home.file("edited.mjs", fileTool("return 0;", { name: "edited" })));
  await home.ok("settings", "set", "reader", "n", { input: "0" });
  for (const name of ["written", "undone"]) {
    await home.ok("run", "writer", "--args", JSON.stringify({ path: `/Documents/${name}`, n: 0 }));
  }

  for (const [round, delayMs] of fc
    .sample(fc.noBias(fc.integer({ min: 0, max: 200 })), { seed: 20260101, numRuns: rounds })
    .entries()) {
    const client = await home.connect();
    const [daemon] = home.daemons();
    const call = async (name, args) => {
      const { result } = await client.request("tools/call", { name, arguments: args });
      return result?.isError === false && result;
    };

    let running = true;
    const repeat = async (kind, step) => {
      while (running) {
        acknowledged[kind] += (await step(++counter)) ? 1 : 0;
        await sleep(1);
      }
    };
    let undone = true;
    let undoneId;
    beforeRound(round);
    const work = Promise.all([
      repeat(
        "installs",
        async (n) =>
          (await call("install_tool", { content: fileTool(`return ${n};`, { name: "edited" }) })) &&
          (last.install = n),
      ),
      repeat(
        "settings",
        async (n) =>
          (await home.cli("settings", "set", "reader", "n", { input: `${n}` })).status === 0 &&
          (last.setting = n),
      ),
      repeat(
        "writes",
        async (n) => (await call("writer", { path: "/Documents/written", n })) && (last.write = n),
      ),
      repeat("undos", async (n) => {
        if (undone) {
          undoneId = (await call("writer", { path: "/Documents/undone", n }))?._meta?.[
            "sunaba/taskId"
          ];
          undone = !undoneId;
          return false;
        }
        return (undone =
          (await call("undo_task", { taskId: undoneId }))?.structuredContent?.restored.length ===
          1);
      }),
    ]);

    await sleep(delayMs);
    const processes = home.workers().flatMap(({ pid, parent }) => [pid, parent]);
    running = false;
    process.kill(daemon, "SIGKILL");
    await work;
    await client.kill();
    await until(() => !processes.some(isAlive), "no process is left");
    afterKill();

    const checker = await home.connect();
    assert.equal(home.sql("PRAGMA integrity_check"), "ok");
    assert.ok(Number(textOf(await checker.call("edited"))) >= last.install, "an install was lost");
    assert.ok((await checker.ok("reader")).n >= last.setting, "a setting was lost");
    assert.ok(readNumber(home.real("/Documents/written")) >= last.write, "a write was lost");
    assert.ok(
      Number(home.sql(`SELECT value FROM state WHERE key = '"/Documents/written"'`)) >= last.write,
      "state was lost",
    );
    assert.deepEqual(fs.readdirSync(home.real("/Documents")).sort(), ["undone", "written"]);
    assert.deepEqual(fs.readdirSync(path.join(home.folder, "staging")), []);

    // Whatever was cut off, undoing the file's changes, newest first, leads back to its first content.
    const changes = home.sql(
      "SELECT task FROM changes JOIN tasks ON id = task WHERE path = '/Documents/undone' AND before != '' ORDER BY seq DESC",
    );
    for (const taskId of changes.split("\n").filter(Boolean)) {
      await checker.ok("undo_task", { taskId });
    }
    assert.equal(readNumber(home.real("/Documents/undone")), 0);
    await checker.kill();

    home.sql("DELETE FROM changes");
    fs.readdirSync(path.join(home.folder, "kept")).forEach((name) =>
      fs.rmSync(path.join(home.folder, "kept", name)),
    );
  }
  return acknowledged;
}

test("kill -9 at 100 points loses nothing that was acknowledged", SLOW, async (t) => {
  const acknowledged = await crashRepeatedly(Home.for(t), 100);
  assert.ok(
    Object.values(acknowledged).every((count) => count > 0),
    JSON.stringify(acknowledged),
  );
});

function onSmallDisk(t) {
  const home = Home.for(t);
  fs.mkdirSync(home.folder);
  execFileSync("mount", ["-t", "tmpfs", "-o", "size=1g", "tmpfs", home.folder]);
  home.beforeClosing(async () => {
    await home.cli("stop");
    execFileSync("umount", ["--lazy", home.folder]);
  });

  // The present options name the owner by an id that a user namespace does not know.
  const resize = (bytes) =>
    execFileSync("mount", ["--options-mode=ignore", "-o", `remount,size=${bytes}`, home.folder]);
  // Leaves it a few pages, so that it fills in the middle of the work.
  const fill = (round) => {
    const { blocks, bfree, bsize } = fs.statfsSync(home.folder);
    resize((blocks - bfree + (round % 25) * 4) * bsize);
  };
  return { home, fill, resize };
}

test("nor with a disk that fills up", SLOW, async (t) => {
  const { home, fill, resize } = onSmallDisk(t);
  await crashRepeatedly(home, 100, fill, () => resize("1g"));

  fill(0);
  const { stderr } = await home.cli("files", "put", home.file("more", "x"));
  assert.match(stderr, /^ENOSPC: .*512 MB of the disk/);
  resize("1g");
});

test("a run that ends on a full disk has its result, and keeps it once there is room", async (t) => {
  const { home, fill, resize } = onSmallDisk(t);
  const client = await home.connect();
  home.place("/Documents/wait", "");
  const body = `while (await fs.stat("/Documents/wait").catch(() => false)) await new Promise((resolve) => setTimeout(resolve, 10));
    return { size: "x".repeat(20_000) };`;
  const { taskId } = (await client.eval(fileTool(body), { waitMs: 0 })).structuredContent;
  fill(0);
  fs.rmSync(home.real("/Documents/wait"));

  const check = async () => {
    assert.equal((await client.ok("get_call_tool_result", { taskId })).size.length, 20_000);
    assert.equal((await client.ok("list_tasks", {})).tasks[0].status, "completed");
  };
  await check();
  assert.notEqual(home.sql("SELECT status FROM tasks"), "completed");
  resize("1g");
  await until(() => home.sql("SELECT status FROM tasks") === "completed", "it is stored");
  await home.ok("stop");
  await check();
});
