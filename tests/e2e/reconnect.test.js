// An MCP client's session on stdio outlives the daemon.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { Home, isAlive, tool, until } from "./support/home.js";
import { PREFIX, assertError, modernMeta, textOf } from "./support/mcp.js";

const NAP = {
  name: "eval_tool_script",
  arguments: { content: tool("await new Promise((resolve) => setTimeout(resolve, 60000));") },
};
const ERAS = {
  legacy: (home) => home.connect(),
  modern: (home) => home.spawnClient({ meta: modernMeta() }),
};
const ENDINGS = {
  killed: (home) => process.kill(home.daemons()[0], "SIGKILL"),
  stopped: (home) => home.ok("stop"),
};

async function untilRunning(client, count = 1) {
  const running = async () =>
    (await client.ok("list_tasks")).tasks.filter(({ status }) => status === "running");
  await until(async () => (await running()).length === count, "it runs");
}

for (const [era, connect] of Object.entries(ERAS)) {
  test(`an idle ${era} client carries on after each kill`, async (t) => {
    const home = Home.for(t);
    const client = await connect(home);
    for (let round = 0; round < 4; round++) {
      assert.equal(await client.value(tool(`return ${round};`)), round);
      ENDINGS.killed(home);
    }
    const ids = client.messages.map(({ id }) => id);
    assert.deepEqual(ids, [...new Set(ids)]);
  });

  test(`a ${era} request that was under way gets an error, and is not run again`, async (t) => {
    const home = Home.for(t);
    const client = await connect(home);
    client.request("tools/call", NAP, "cancelled");
    const open = client.request("tools/call", NAP, 0);
    await untilRunning(client, 2);
    client.notify("notifications/cancelled", { requestId: "cancelled" });
    await untilRunning(client);

    ENDINGS.killed(home);
    const { error } = await open;
    assert.equal(error.code, -32603);
    assert.match(error.message, /^interrupted: The daemon ended unexpectedly.*list_tasks/);

    const { tasks } = await client.ok("list_tasks");
    assert.deepEqual(tasks.map(({ status }) => status).sort(), ["cancelled", "interrupted"]);
    assert.ok(!client.messages.some(({ id }) => id === "cancelled"));
  });
}

for (const [how, end] of Object.entries(ENDINGS)) {
  test(`the handshake and the log level hold after the daemon is ${how}`, async (t) => {
    const home = Home.for(t);
    await home.ok("config", "set", "approval.always", "true");
    const client = home.spawnClient();
    await client.initialize("2025-06-18", { elicitation: {} });
    await client.request("logging/setLevel", { level: "error" });
    await client.request("logging/setLevel", { level: "info" });
    await end(home);

    await client.eval(tool("console.log('heard');"));
    assert.match(client.notifications("notifications/message")[0].data, /heard/);
    const content = tool("", { fsEnabled: true });
    client.request("tools/call", { name: "eval_tool_script", arguments: { content } });
    const question = await until(() => client.notifications("elicitation/create")[0], "it asks");
    assert.equal(question.mode, undefined);
  });

  test(`a subscription holds after the daemon is ${how}, unless it was cancelled`, async (t) => {
    const home = Home.for(t);
    await home.ok("config", "set", "mcp.list-installed-tools", "true");
    const client = ERAS.modern(home);
    for (const id of ["kept", "cancelled"]) {
      client.request("subscriptions/listen", { notifications: { toolsListChanged: true } }, id);
    }
    await client.request("tools/list");
    client.notify("notifications/cancelled", { requestId: "cancelled" });
    await client.request("tools/list");
    await end(home);

    await client.install(tool("", { name: "fresh" }));
    const changes = () => client.notifications("notifications/tools/list_changed");
    await until(() => changes().length > 0, "it hears of the tool");
    await client.request("tools/list");
    assert.deepEqual(changes(), [{ _meta: { [`${PREFIX}subscriptionId`]: "kept" } }]);
    assert.equal(client.notifications("notifications/subscriptions/acknowledged").length, 2);
  });
}

test("a request that the killed daemon had not read goes to the next one", async (t) => {
  const home = Home.for(t);
  const client = await home.connect();
  const [daemon] = home.daemons();
  process.kill(daemon, "SIGSTOP");

  const short = client.value(tool("return 1;"));
  const long = client.value(tool("return input.text.length;"), {
    arguments: { text: "x".repeat(3_000_000) },
  });
  await until(() => client.child.stdin.writableLength === 0, "sunaba-mcp has read both");
  process.kill(daemon, "SIGKILL");
  assert.deepEqual([await short, await long], [1, 3_000_000]);
});

test("each request of a JSON-RPC batch gets its error", async (t) => {
  const home = Home.for(t);
  const client = await home.connect("2025-03-26");
  const call = (id) => ({ jsonrpc: "2.0", id, method: "tools/call", params: NAP });
  await client.exchange('[{"jsonrpc":"2.0","id":"done","method":"ping"}]', "batch");
  client.write(`${JSON.stringify([call("a"), call("b")])}\n`);
  await client.request("ping");

  ENDINGS.killed(home);
  await client.request("ping");
  const failed = client.messages.filter(({ error }) => error).map(({ id }) => id);
  assert.deepEqual(failed, ["a", "b"]);
});

test("while no daemon can start, requests are told why, and the session stays", async (t) => {
  const home = Home.for(t);
  const client = await home.connect();
  const [daemon] = home.daemons();
  const lock = path.join(home.folder, "start.lock");
  ENDINGS.killed(home);
  await until(() => !isAlive(daemon), "it is gone");

  fs.rmSync(lock);
  fs.mkdirSync(lock);
  assert.match((await client.request("ping")).error.message, /Cannot write in the data folder/);
  fs.rmdirSync(lock);
  assert.equal(textOf(await client.eval(tool("return 'back';"))), "back");
  assertError(await client.call("call_tool", { name: "missing" }), "not_found");
});
