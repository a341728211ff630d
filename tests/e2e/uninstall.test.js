// Uninstalling is a task that can be undone, until the user purges it.

import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { Home, fileTool } from "./support/home.js";
import { assertError } from "./support/mcp.js";

const COUNTER = fileTool(
  `const n = ((await tool.state.get("n")) ?? 0) + 1; await tool.state.set("n", n);
  const token = await tool.secrets.get("token"); await tool.secrets.set("token", "t");
  return { n, token, key: tool.self.settings.key?.length };`,
  { name: "counter", settingsSchema: { properties: { key: { format: "password" } } } },
);

async function setUp(t) {
  const home = Home.for(t);
  await home.useKeyFile();
  const client = await home.connect();
  await client.install(`${COUNTER}// first`);
  await client.install(COUNTER);
  await home.ok("settings", "set", "counter", "key", { input: "secret-value" });
  await client.ok("counter");
  const { taskId } = await client.ok("uninstall_tool", { name: "counter" });
  const rows = () =>
    home.sql(
      "SELECT count (*) FROM (SELECT 1 FROM tool_versions UNION ALL SELECT 1 FROM state UNION ALL SELECT 1 FROM sealed UNION ALL SELECT 1 FROM approvals)",
    );
  return { home, client, taskId, rows };
}

test("undo brings back versions, settings, secrets, state and approvals, and can be undone", async (t) => {
  const { home, client, taskId } = await setUp(t);
  const isGone = async () =>
    assertError(await client.call("get_tool", { name: "counter" }), "not_found");
  assert.match(await home.ok("history"), /completed +\(uninstall counter\)/);
  assert.deepEqual((await client.ok("undo_task", { taskId, dryRun: true })).restored, ["counter"]);
  await isGone();

  await home.ok("stop");
  const undone = await client.ok("undo_task", { taskId });
  assert.deepEqual(await client.ok("counter"), { n: 2, token: "t", key: 12 });
  assert.equal((await client.ok("get_tool", { name: "counter" })).versions.length, 2);
  assert.deepEqual((await client.ok("undo_task", { taskId })).restored, []);

  assert.deepEqual((await client.ok("undo_task", { taskId: undone.taskId })).removed, ["counter"]);
  await isGone();
  await client.ok("undo_task", { taskId });
  assert.equal((await client.ok("counter")).n, 3);
});

test("a new tool of that name inherits nothing, and is not overwritten", async (t) => {
  const { client, taskId } = await setUp(t);
  await client.install(COUNTER);
  assert.deepEqual(await client.ok("counter"), { n: 1 });
  assert.match((await client.ok("undo_task", { taskId })).skipped[0].reason, /installed since/);

  await client.ok("uninstall_tool", { name: "counter" });
  await client.ok("undo_task", { taskId });
  assert.equal((await client.ok("counter")).key, 12);
});

for (const purge of [
  ["uninstall", "counter", "--purge"],
  ["files", "purge"],
]) {
  test(`"sunaba ${purge.join(" ")}" deletes it for good`, async (t) => {
    const { home, client, taskId, rows } = await setUp(t);
    assertError(
      await client.call("uninstall_tool", { name: "counter", purge: true }),
      "invalid_arguments",
    );
    assert.notEqual(rows(), "0");
    await home.ok(...purge);
    assert.equal(rows(), "0");
    assert.match((await client.ok("undo_task", { taskId })).skipped[0].reason, /no longer kept/);
    assert.match((await home.cli("uninstall", "counter", "--purge")).stderr, /^not_found/);
  });
}

test("it is kept for history.keep-days", async (t) => {
  const { home, rows } = await setUp(t);
  for (const [days, isKept] of [
    [29, true],
    [2, false],
  ]) {
    await home.ok("stop");
    home.sql(
      `UPDATE tasks SET created_ms = created_ms - ${days * 864e5}, ended_ms = ended_ms - ${days * 864e5}`,
    );
    await home.ok("history");
    assert.equal(rows() !== "0", isKept);
  }
});

test("its secrets still keep a new master key from being made", async (t) => {
  const { home, client } = await setUp(t);
  const set = () => home.cli("settings", "set", "counter", "key", { input: "another" });
  fs.rmSync(`${home.scratch}/master.key`);
  await client.install(COUNTER);
  assert.match((await set()).stderr, /no new one is made.*--purge/);
  await home.ok("files", "purge");
  assert.equal((await set()).status, 0);
});

test("the assistant can bring back what the user uninstalled, but not its approvals", async (t) => {
  const { home, client, taskId } = await setUp(t);
  await client.ok("undo_task", { taskId });
  await home.ok("undo", (await home.json("uninstall", "counter")).taskId);
  await client.ok("counter");

  await client.ok("undo_task", { taskId: (await home.json("uninstall", "counter")).taskId });
  assertError(await client.call("counter"), "approval_required");
  await home.ok("approve", "counter", "--yes");
  assert.equal((await client.ok("counter")).key, 12);
});

test("the removed tools are listed for as long as they can be brought back", async (t) => {
  const { home, client, taskId } = await setUp(t);
  const removed = async () =>
    (await home.json("list", "--removed")).tools.map((it) => [it.name, it.taskId, it.isReplaced]);
  assert.deepEqual(await removed(), [["counter", taskId, false]]);
  assert.match(await home.ok("list", "--removed"), new RegExp(`counter  sunaba undo ${taskId}\n$`));

  const back = await home.json("undo", taskId);
  assert.deepEqual(await removed(), []);
  const again = await home.json("undo", back.taskId);
  await client.install(COUNTER);
  assert.deepEqual(await removed(), [["counter", again.taskId, true]]);
  await home.ok("uninstall", "counter", "--purge");
  assert.deepEqual(await removed(), []);
});
