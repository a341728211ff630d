// A source that is run back to back gets its workers from parents, which fork them.

import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { Home, familyOf, isAlive, tool, until } from "./support/home.js";
import { assertError } from "./support/mcp.js";

const BODY = `const found = [globalThis.mark, Object.prototype.mark, runs++];
  globalThis.mark = Object.prototype.mark = 1;
  if (input.hold) await new Promise((resolve) => setTimeout(resolve, input.hold));
  if (input.mb) new Uint8Array(input.mb << 20).fill(1);
  return { found, random: Math.random(), id: crypto.randomUUID() };`;

const sourceOf = (name) => tool(BODY, { name, memoryLimit: 100 }, "let runs = 0;");

function readProc(pid, name) {
  try {
    return fs.readFileSync(`/proc/${pid}/${name}`, "utf8");
  } catch {
    return "";
  }
}

async function setUp(t) {
  const home = Home.for(t);
  const client = await home.connect();
  for (const name of ["one", "other"]) {
    await client.install(sourceOf(name));
  }

  const forked = () =>
    home.workers().filter(({ pid }) => readProc(pid, "cmdline").includes("--parent"));
  const burst = async (name) => {
    const calls = Array.from({ length: 12 }, () => ({ name }));
    const { results } = await client.ok("batch_call_tools", { calls, waitMs: 50_000 });
    return results.map(({ structuredContent }) => structuredContent);
  };

  /** Starts a run that waits in a forked worker. Only a worker with a run has its memory limit. */
  const holdForked = (name, args) =>
    until(async () => {
      await burst(name);
      const known = forked().filter(({ pid }) => / 104857600 /.test(readProc(pid, "limits")));
      const call = { name, arguments: { hold: 20_000, ...args }, waitMs: 300 };
      const { taskId } = await client.ok("call_tool", call);
      const worker = forked().find(
        ({ pid }) =>
          / 104857600 /.test(readProc(pid, "limits")) && !known.some((each) => each.pid === pid),
      );
      return worker ? { taskId, ...worker } : void (await client.ok("cancel_task", { taskId }));
    }, "a run has a forked worker");

  return { home, client, forked, burst, holdForked };
}

test("each run has a fresh process and random numbers of its own, and idle parents leave", async (t) => {
  const { home, forked, burst } = await setUp(t);
  const results = [];
  for (let rounds = 0; rounds < 4; rounds++) {
    await until(async () => {
      results.push(...(await burst("one")));
      return forked().length > 0;
    }, "there are parents");
  }

  results.forEach(({ found }) => assert.deepEqual(found, [null, null, 0]));
  assert.equal(new Set(results.map(({ random }) => random)).size, results.length);
  assert.equal(new Set(results.map(({ id }) => id)).size, results.length);
  await until(() => forked().length === 0 && home.workers().length === 2, "only the pool is left");
});

test("a forked worker is confined as any other, and is its parent's only child", async (t) => {
  const { client, holdForked } = await setUp(t);
  const { pid, parent, taskId } = await holdForked("one");

  const filters = (id, thread = id) =>
    Number(readProc(id, `task/${thread}/status`).match(/Seccomp_filters:\t(\d+)/)[1]);
  for (const thread of fs.readdirSync(`/proc/${pid}/task`)) {
    assert.equal(filters(pid, thread), filters(parent) + 1);
  }
  const socketsOf = (id) =>
    fs
      .readdirSync(`/proc/${id}/fd`)
      .map((fd) => fs.readlinkSync(`/proc/${id}/fd/${fd}`))
      .filter((name) => name.startsWith("socket:"));
  assert.equal(socketsOf(pid).length, 1);
  assert.notDeepEqual(socketsOf(pid), socketsOf(parent));
  assert.equal(familyOf(parent).length, 2);

  await client.ok("cancel_task", { taskId });
  await until(() => !isAlive(parent), "the parent of a run that was stopped has gone");
});

test("a parent serves one source, and no script with a sandboxId", async (t) => {
  const { home, client, forked, holdForked } = await setUp(t);
  const layoutOf = ({ pid }) => readProc(pid, "maps").split(" ")[0];

  // Each has just left idle parents, which the next must not get.
  const one = await holdForked("one");
  const layouts = forked().map(layoutOf);
  assert.ok(layouts.includes(layoutOf(one)));
  await client.eval(sourceOf("one"), { sandboxId: "kept" });
  const kept = await until(() => home.workers().find(({ state }) => state === "T"), "it rests");
  const other = await holdForked("other");

  assert.ok(!layouts.includes(layoutOf(kept)));
  assert.ok(!layouts.includes(layoutOf(other)));
});

test("a forked worker's limit or crash fails its own run only, and ends its parent", async (t) => {
  const { client, holdForked, burst } = await setUp(t);
  const outcomeOf = ({ taskId }) => client.call("get_call_tool_result", { taskId });

  const greedy = await holdForked("one", { hold: 1500, mb: 200 });
  assertError(await outcomeOf(greedy), "memory_limit", /100 MB/);
  for (const signal of ["SIGTERM", "SIGKILL"]) {
    const held = await holdForked("one");
    process.kill(held.pid, signal);
    assertError(await outcomeOf(held), "tool_error", /crashed/);
    await until(() => ![greedy.parent, held.parent].some(isAlive), "their parents have gone");
  }
  assert.ok((await burst("one")).every(({ id }) => id));
});

test("no parent or child outlives the daemon", async (t) => {
  const { home, holdForked } = await setUp(t);
  const { pid, parent } = await holdForked("one");
  process.kill(home.daemons()[0], "SIGKILL");
  await until(() => ![pid, parent].some(isAlive), "they are gone");
});
