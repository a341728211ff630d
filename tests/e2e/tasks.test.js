// Waiting, queueing, cancelling, and the sandboxes that live on.

import assert from "node:assert/strict";
import { totalmem } from "node:os";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { Home, tool, until } from "./support/home.js";
import { assertError, textOf } from "./support/mcp.js";

const home = new Home();
after(() => home.close());

const NAP = "await new Promise((resolve) => setTimeout(resolve, input.ms)); return 'woke';";
const FOREVER = { ms: 600_000 };

const start = async (client, name, args) =>
  (await client.ok("call_tool", { name, arguments: args, waitMs: 0 })).taskId;
const statusOf = async (client, taskId) =>
  (await client.ok("list_tasks", { taskId })).tasks[0].status;

test("waitMs 0 gives a task, which carries its progress and outlives the client", async () => {
  const client = await home.connect();
  const source = tool(
    `tool.progress(1, 2, tool.self.taskId); ${NAP}`,
    undefined,
    'import { tool } from "@deeptask/sandbox";',
  );
  const pending = await client.eval(source, { arguments: { ms: 2000 }, waitMs: 0 });
  const { taskId, status } = pending.structuredContent;
  assert.match(status, /^(queued|running)$/);
  assert.equal(pending._meta["sunaba/taskId"], taskId);
  assert.ok(textOf(pending).includes(taskId));

  const progress = await until(
    async () => (await client.ok("get_call_tool_result", { taskId, waitMs: 10 })).progress,
    "it reports",
  );
  assert.deepEqual(progress, { progress: 1, total: 2, message: taskId });
  await client.kill();

  const other = await home.connect();
  assert.equal(textOf(await other.call("get_call_tool_result", { taskId })), "woke");
  assertError(await other.call("get_call_tool_result", { taskId: "nope" }), "not_found");
});

test("a run goes on when the client that waits for it goes away", async () => {
  const [client, other] = [await home.connect(), await home.connect()];
  await client.install(tool(NAP, { name: "orphan" }));
  client.request("tools/call", { name: "orphan", arguments: { ms: 1000 } });
  const { taskId } = await until(
    async () => (await other.ok("list_tasks", { name: "orphan" })).tasks[0],
    "it starts",
  );
  await client.kill();
  assert.equal(textOf(await other.call("get_call_tool_result", { taskId })), "woke");
});

test("cancel_task ends a run and its sandbox, and leaves a finished one alone", async (t) => {
  const own = Home.for(t);
  const client = await own.connect();
  const { taskId } = (await client.eval(tool("for (;;);"), { waitMs: 200 })).structuredContent;
  const waiting = client.call("get_call_tool_result", { taskId });
  assert.deepEqual(await client.ok("cancel_task", { taskId }), { taskId, status: "cancelled" });
  assertError(await waiting, "cancelled");
  await until(() => own.workers().every(({ state }) => state === "S"), "no worker spins");

  const done = (await client.eval(tool("")))._meta["sunaba/taskId"];
  assert.equal((await client.ok("cancel_task", { taskId: done })).status, "completed");
  assertError(await client.call("cancel_task", { taskId: "nope" }), "not_found");
});

test("background runs queue, and never keep a waited call back", async (t) => {
  const own = Home.for(t);
  await own.ok("config", "set", "limits.concurrent-runs", "1");
  const client = await own.connect();
  await client.install(tool(NAP, { name: "nap" }));

  const first = await start(client, "nap", FOREVER);
  const second = await start(client, "nap", { ms: 0 });
  assert.equal(textOf(await client.call("nap", { ms: 0 })), "woke");
  assert.deepEqual(
    [await statusOf(client, first), await statusOf(client, second)],
    ["running", "queued"],
  );

  // Nor does a queued run of the same tool, while the tool is under its own limit.
  await client.install(tool(NAP, { name: "limited", concurrency: 4 }));
  await start(client, "limited", { ms: 0 });
  assert.equal(textOf(await client.call("limited", { ms: 0 })), "woke");

  // The run that waits keeps the version that it was submitted with.
  await client.install(tool("return 'replaced';", { name: "nap" }));
  await client.ok("cancel_task", { taskId: first });
  assert.equal(textOf(await client.call("get_call_tool_result", { taskId: second })), "woke");
});

test("concurrency limits one tool's runs, and 1,000 may wait", async (t) => {
  const client = await Home.for(t).connect();
  await client.install(tool(NAP, { name: "single", concurrency: 1 }));
  const ids = await Promise.all(
    Array.from({ length: 1000 }, () => start(client, "single", FOREVER)),
  );
  await until(async () => (await statusOf(client, ids[0])) === "running", "the first runs");
  assert.equal(await statusOf(client, ids[1]), "queued");

  await start(client, "single", FOREVER);
  assertError(await client.call("single", FOREVER), "busy", /1000/);
});

test("runs queue past half of the machine's memory, also those that ask for it late", async (t) => {
  const own = Home.for(t);
  await own.ok("config", "set", "limits.concurrent-runs", "256");
  const client = await own.connect();
  const fitting = Math.max(Math.floor(totalmem() / 2 ** 32), 1);
  const source = tool(
    `tool.progress(1); ${NAP}`,
    { memoryLimit: 2048 },
    'import { tool } from "@deeptask/sandbox";',
  );
  const begin = async () =>
    (await client.eval(source, { arguments: FOREVER, waitMs: 0 })).structuredContent.taskId;
  const hasBegun = async (taskId) => (await client.ok("list_tasks", { taskId })).tasks[0].progress;

  const ids = [];
  while (ids.length < fitting) {
    ids.push(await begin());
    await until(() => hasBegun(ids.at(-1)), "it begins");
  }
  const last = await begin();
  await sleep(300);
  assert.deepEqual([await statusOf(client, last), await hasBegun(last)], ["queued", undefined]);
  await client.ok("cancel_task", { taskId: ids[0] });
  await until(() => hasBegun(last), "the last begins");
});

test("list_tasks pages from the newest, by tool", async () => {
  const client = await home.connect();
  await client.install(tool("if (input.fail) throw new Error();", { name: "paged" }));
  const ids = [];
  for (const fail of [false, true, false]) {
    ids.unshift((await client.call("paged", { fail }))._meta["sunaba/taskId"]);
    await client.eval(tool(""));
  }

  const first = await client.ok("list_tasks", { name: "paged", limit: 2 });
  const second = await client.ok("list_tasks", { name: "paged", cursor: first.nextCursor });
  assert.deepEqual(
    [...first.tasks, ...second.tasks].map(({ taskId, status, errorCode }) => [
      taskId,
      status,
      errorCode,
    ]),
    [
      [ids[0], "completed", undefined],
      [ids[1], "failed", "tool_error"],
      [ids[2], "completed", undefined],
    ],
  );
  assert.equal(second.nextCursor, undefined);
  assert.ok(first.tasks[0].receipt.peakMemoryMb > 0);
});

const COUNT = tool("return (globalThis.count = (globalThis.count ?? 0) + 1);");
const isNew = (result) => /began in a new sandbox/.test(textOf(result));

test("scripts with one sandboxId share globalThis, in order, on one connection", async () => {
  const [client, other] = [await home.connect(), await home.connect()];
  const results = await Promise.all([1, 2, 3].map(() => client.eval(COUNT, { sandboxId: "a" })));
  assert.deepEqual(
    results.map((result) => [result.content[0].text, isNew(result)]),
    [
      ["1", true],
      ["2", false],
      ["3", false],
    ],
  );

  assert.equal(await client.value(COUNT, { sandboxId: "b" }), 1);
  assert.equal(await client.value(COUNT), 1);
  assert.equal(await other.value(COUNT, { sandboxId: "a" }), 1);

  assertError(
    await client.eval(tool("throw new Error();"), { sandboxId: "a" }),
    "tool_error",
    /line 3/,
  );
  assertError(await client.eval("(", { sandboxId: "a" }), "invalid_tool");
  assert.equal(await client.value(COUNT, { sandboxId: "a" }), 4);
  await Promise.all([client.kill(), other.kill()]);
});

test("a sandbox has the permissions of its first script", async () => {
  const client = await home.connect();
  const run = (metadata, body = "return 1;") =>
    client.eval(tool(body, metadata), { sandboxId: "p" });
  const network = (...domainsAllowed) => ({ networkEnabled: true, domainsAllowed });
  await run({ ...network("*.a.test", "localhost"), memoryLimit: 128 });

  for (const more of [
    network("a.test"),
    network("x.a.test:8443"),
    network("*"),
    { fsEnabled: true },
    { memoryLimit: 129 },
  ]) {
    assertError(await run(more), "permission_denied", /new sandboxId/);
  }
  for (const less of [undefined, network("*.x.a.test", "X.a.test:443"), { memoryLimit: 64 }]) {
    assert.equal(textOf(await run(less)), "1");
  }

  // Listed by the first script, and so refused only for being private.
  assertError(
    await run(undefined, "await fetch('http://localhost/');"),
    "network_denied",
    /private/,
  );
  assertError(
    await client.eval(tool("", undefined, "await fetch('http://localhost/');"), { sandboxId: "p" }),
    "permission_denied",
  );
  await client.kill();
});

test("nothing runs in a sandbox between scripts", async (t) => {
  const own = Home.for(t);
  const client = await own.connect();
  await client.eval(tool("globalThis.ticks = 0; setInterval(() => ticks++, 5);"), {
    sandboxId: "s",
  });
  await until(() => own.workers().some(({ state }) => state === "T"), "the worker is stopped");
  await sleep(500);
  assert.ok((await client.value(tool("return ticks;"), { sandboxId: "s" })) <= 2);
});

test("a limit, a cancellation or failing halfway ends a sandbox", async () => {
  const client = await home.connect();
  const endings = [
    () => client.eval(tool("for (;;);", { defaultTimeout: 1000 }), { sandboxId: "e" }),
    () => client.eval(tool("new Uint8Array(2 ** 30);"), { sandboxId: "e" }),
    () =>
      client.eval(
        tool("Promise.reject(1); await new Promise((r) => setTimeout(r, 10)); count = 99;"),
        { sandboxId: "e" },
      ),
    async () => {
      const { taskId } = (await client.eval(tool("for (;;);"), { sandboxId: "e", waitMs: 100 }))
        .structuredContent;
      await client.ok("cancel_task", { taskId });
    },
  ];
  await client.eval(COUNT, { sandboxId: "e" });
  for (const end of endings) {
    await end();
    const result = await client.eval(COUNT, { sandboxId: "e" });
    assert.deepEqual([result.content[0].text, isNew(result)], ["1", true]);
  }
  await client.kill();
});

test("eight sandboxes may live, and they end with their connection", async (t) => {
  const own = Home.for(t);
  const [client, other] = [await own.connect(), await own.connect()];
  for (let i = 0; i < 8; i++) {
    await client.value(COUNT, { sandboxId: `s${i}` });
  }
  assertError(await other.eval(COUNT, { sandboxId: "ninth" }), "busy", /8 sandboxIds/);
  assert.equal(await client.value(COUNT, { sandboxId: "s0" }), 2);

  await client.kill();
  await until(() => own.workers().length <= 2, "only the pool is left");
  assert.equal(await other.value(COUNT, { sandboxId: "ninth" }), 1);
});
