// The real waits of 10 s and 55 s, side by side.

import assert from "node:assert/strict";
import { after, describe, test } from "node:test";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { Home, SLOW, tool, until } from "./support/home.js";
import { textOf } from "./support/mcp.js";

describe("with an official client, which gives up at 60 s", { ...SLOW, concurrency: true }, () => {
  const home = new Home();
  const client = new Client({ name: "test", version: "0" });
  const connected = client.connect(
    new StdioClientTransport({ command: home.program("sunaba-mcp"), env: home.env }),
  );
  after(async () => {
    await client.close();
    await home.close();
  });

  async function nap(seconds, metadata) {
    await connected;
    const content = tool(
      `await new Promise((resolve) => setTimeout(resolve, ${seconds}000)); return "woke";`,
      metadata,
    );
    return client.callTool({ name: "eval_tool_script", arguments: { content } });
  }

  const wait = ({ taskId }) =>
    client.callTool({ name: "get_call_tool_result", arguments: { taskId } });

  test("a tool that takes 75 s becomes a task, and then gives its result", async () => {
    const task = (await nap(75)).structuredContent;
    assert.equal(task.status, "running");
    assert.equal((await wait(task)).structuredContent.status, "running");
    assert.equal(textOf(await wait(task)), "woke");
  });

  test("a tool with a long timeout is waited for only briefly", async () => {
    assert.equal(textOf(await nap(2, { defaultTimeout: 60_001 })), "woke");
    assert.equal((await nap(20, { defaultTimeout: 60_001 })).structuredContent.status, "running");
  });

  test("a tool with a timeout of 60 s is waited for", async () => {
    assert.equal(textOf(await nap(20, { defaultTimeout: 60_000 })), "woke");
  });

  test("a long run at a terminal gives up its place to a short call", async (t) => {
    const own = Home.for(t);
    await own.ok("config", "set", "limits.concurrent-runs", "1");
    const long = own.cli(
      "run",
      own.file("long.mjs", tool("await new Promise((resolve) => setTimeout(resolve, 200000));")),
    );
    const { taskId } = await until(async () => (await own.json("history")).tasks[0], "it runs");
    assert.equal(await own.ok("run", own.file("short.mjs", tool("return 'done';"))), "done\n");
    assert.equal((await own.json("task", taskId)).status, "running");
    await own.ok("cancel", taskId);
    assert.match((await long).stderr, /cancelled/);
  });

  test("but not until the client gives up", async () => {
    const task = (await nap(58, { defaultTimeout: 60_000 })).structuredContent;
    assert.equal(task.status, "running");
    assert.equal(textOf(await wait(task)), "woke");
  });
});
