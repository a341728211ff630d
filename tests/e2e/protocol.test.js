// JSON-RPC, the revisions of MCP, and the stdio transport.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { Home, execute, tool, until } from "./support/home.js";
import { PREFIX, assertError, modernMeta, textOf } from "./support/mcp.js";

const home = new Home();
after(() => home.close());

const SLEEP = "await new Promise((resolve) => setTimeout(resolve, input.ms)); return 'woke';";

test("a legacy revision is accepted, and an unknown one gets the latest", async () => {
  const answers = {
    "2024-11-05": 0,
    "2025-03-26": 0,
    "2025-06-18": 0,
    "2025-11-25": 0,
    "2031-01-01": "2025-11-25",
    "2026-07-28": "2025-11-25",
  };
  for (const [asked, other] of Object.entries(answers)) {
    const result = await home.spawnClient().initialize(asked);
    assert.equal(result.protocolVersion, other || asked);
    assert.deepEqual(result.capabilities, {
      tools: { listChanged: true },
      resources: {},
      prompts: {},
      completions: {},
      logging: {},
    });
    assert.equal(result.serverInfo.name, "sunaba");
  }
});

test("a result holds only what the client's revision knows", async () => {
  const content = [
    { type: "audio", data: "AAEC", mimeType: "audio/wav" },
    { type: "resource_link", uri: "test://b", name: "b" },
  ];
  const source = tool(
    `return { content: ${JSON.stringify(content)}, structuredContent: { a: 1 } };`,
  );
  const expected = {
    "2024-11-05": ["text", "text", "text"],
    "2025-03-26": ["audio", "text", "text"],
    "2025-06-18": ["audio", "resource_link"],
  };

  for (const [revision, types] of Object.entries(expected)) {
    const client = await home.connect(revision);
    const result = await client.eval(source);
    assert.deepEqual(
      result.content.map(({ type }) => type),
      types,
    );
    assert.deepEqual(result.structuredContent ?? JSON.parse(result.content[2].text), { a: 1 });
    assert.equal("structuredContent" in result, revision === "2025-06-18");

    const { tools } = (await client.request("tools/list")).result;
    assert.equal(
      tools.some(({ annotations }) => annotations),
      revision !== "2024-11-05",
    );
  }
});

test("JSON-RPC batches work in 2025-03-26 and in no other revision", async () => {
  const batch = JSON.stringify([
    {
      jsonrpc: "2.0",
      id: "a",
      method: "tools/call",
      params: { name: "eval_tool_script", arguments: { content: tool("return 1") } },
    },
    { jsonrpc: "2.0", method: "notifications/initialized" },
    { jsonrpc: "2.0", id: "b", method: "ping" },
  ]);
  const responses = await (await home.connect("2025-03-26")).exchange(batch, "batch");
  assert.deepEqual(responses.map(({ id }) => id).sort(), ["a", "b"]);
  assert.equal((await (await home.connect()).exchange(batch, null)).error.code, -32600);
});

test("modern requests stand alone", async () => {
  const client = home.spawnClient({ meta: modernMeta() });
  for (const method of ["server/discover", "tools/list"]) {
    const { result } = await client.request(method);
    assert.equal(result.resultType, "complete");
    assert.equal(result._meta[`${PREFIX}serverInfo`].name, "sunaba");
    assert.deepEqual([result.ttlMs, result.cacheScope], [0, "private"]);
  }
  assert.deepEqual((await client.request("server/discover")).result.supportedVersions, [
    "2026-07-28",
  ]);
  assert.equal((await client.request("ping")).error.code, -32601);

  const { error } = await client.request("tools/list", {
    _meta: { [`${PREFIX}protocolVersion`]: "2031-01-01" },
  });
  assert.deepEqual(
    [error.code, error.data],
    [-32022, { supported: ["2026-07-28"], requested: "2031-01-01" }],
  );
  const bare = await client.request("tools/list", {
    _meta: { [`${PREFIX}clientCapabilities`]: undefined },
  });
  assert.equal(bare.error.code, -32602);

  client.request(
    "subscriptions/listen",
    { notifications: { toolsListChanged: true, promptsListChanged: true } },
    "s",
  );
  const ack = await until(
    () => client.notifications("notifications/subscriptions/acknowledged")[0],
    "it is acknowledged",
  );
  assert.deepEqual(ack, {
    notifications: { toolsListChanged: true },
    _meta: { [`${PREFIX}subscriptionId`]: "s" },
  });
});

test("a client with the tasks extension gets protocol tasks, and others never do", async () => {
  const client = home.spawnClient({ meta: modernMeta({ extensions: { [`${PREFIX}tasks`]: {} } }) });
  const task = await client.eval(tool(SLEEP), { arguments: { ms: 50 }, waitMs: 0 });
  assert.deepEqual([task.resultType, task.status], ["task", "working"]);

  const get = async ({ taskId }) => (await client.request("tasks/get", { taskId })).result;
  await until(async () => (await get(task)).status === "completed", "it completes");
  assert.equal(textOf((await get(task)).result), "woke");

  const long = await client.eval(tool(SLEEP), { arguments: { ms: 60_000 }, waitMs: 0 });
  assert.equal(
    (await client.request("tasks/cancel", { taskId: long.taskId })).result.resultType,
    "complete",
  );
  assert.equal((await get(long)).status, "cancelled");
  assert.equal((await client.request("tasks/get", { taskId: "nope" })).error.code, -32602);

  const plain = home.spawnClient({ meta: modernMeta() });
  assert.equal((await plain.eval(tool("return 1"), { waitMs: 0 })).resultType, "complete");
  assert.equal((await plain.request("tasks/get", { taskId: task.taskId })).error.code, -32021);
});

test("ids may be 0, negative or strings", async () => {
  const client = await home.connect();
  for (const id of [0, -7, "", 'a"\u0000b']) {
    assert.deepEqual(await client.request("ping", {}, id), { jsonrpc: "2.0", id, result: {} });
  }
});

test("a malformed message gets its error, and the next one is served", async () => {
  const client = await home.connect();
  const cases = [
    ["{nope", null, -32700, /^invalid_arguments: .*not valid JSON at byte 2/],
    ["{'jsonrpc':'2.0'}", null, -32700],
    ['{"jsonrpc":"2.0","id":71,"method":"ping","params":{"a":01}}', 71, -32700],
    ['{"method":"ping","params":{"id":3,"a":NaN},"jsonrpc":"2.0","id":"z"}', "z", -32700],
    [
      Buffer.from('{"jsonrpc":"2.0","id":72,"method":"ping","params":{"a":"\xff"}}', "latin1"),
      72,
      -32700,
      /UTF-8/,
    ],
    ["[".repeat(1_000_000), null, -32700],
    ["42", null, -32600],
    ["[]", null, -32600],
    ['{"id":73,"method":"ping"}', 73, -32600],
    ['{"jsonrpc":"2.0","id":{},"method":"ping"}', null, -32600],
    ['{"jsonrpc":"2.0","id":74,"method":"ping\\u0000"}', 74, -32601],
    ['{"jsonrpc":"2.0","id":75,"method":"tools/call","params":[]}', 75, -32602],
    ['{"jsonrpc":"2.0","id":76,"method":"tools/call","params":{}}', 76, -32602],
    [
      '{"jsonrpc":"2.0","id":77,"method":"tools/call","params":{"name":"nope"}}',
      77,
      -32602,
      /^not_found/,
    ],
    [
      '{"jsonrpc":"2.0","id":78,"method":"tools/call","params":{"name":"list_tasks\\u0000x"}}',
      78,
      -32602,
    ],
  ];
  for (const [line, id, code, pattern = /./] of cases) {
    const { error } = await client.exchange(line, id);
    assert.equal(error.code, code, `${line}`.slice(0, 100));
    assert.match(error.message, pattern);
  }

  const count = client.messages.length;
  client.write(
    '\r\n\n{"jsonrpc":"2.0","id":1,"result":{}}\n{"jsonrpc":"2.0","method":"notifications/unheard"}\n',
  );
  assert.deepEqual(
    (await client.exchange('{"jsonrpc":"2.0","id":79,"method":"ping"}\r', 79)).result,
    {},
  );
  assert.equal(client.messages.length, count + 1);
});

test("a message over 64 MB is refused by its id", async () => {
  const client = await home.connect();
  const line = (mb) =>
    JSON.stringify({ method: "ping", params: { a: "x".repeat(mb << 20) }, jsonrpc: "2.0", id: mb });
  assert.match((await client.exchange(line(65), 65)).error.message, /^too_large: /);
  assert.deepEqual((await client.exchange(line(63), 63)).result, {});
});

test("a built-in tool's parameters are checked, and common slips are accepted", async () => {
  const client = await home.connect();
  await client.install(
    tool("return input;", {
      name: "echo",
      inputSchema: { properties: { list: { type: "array" } } },
    }),
  );

  assertError(await client.call("call_tool", {}), "invalid_arguments", /name is required/);
  assertError(
    await client.call("call_tool", { name: "echo", args: {} }),
    "invalid_arguments",
    /args is unknown.*"arguments"/,
  );
  assertError(
    await client.call("call_tool", { name: "echo", waitMs: -1 }),
    "invalid_arguments",
    /at least 0/,
  );
  assertError(
    await client.call("call_tool", { name: "echo", arguments: "{nope" }),
    "invalid_arguments",
    /object/,
  );
  assertError(await client.call("call_tool", { name: "echo\u0000x" }), "not_found");

  assert.deepEqual(
    await client.ok("call_tool", { name: "echo", arguments: '{"a":null}', waitMs: null }),
    { a: null },
  );
  assert.deepEqual(await client.ok("echo", { list: "[1]", text: "[1]" }), {
    list: [1],
    text: "[1]",
  });
  const calls = JSON.stringify([{ name: "echo", arguments: '{"b":2}' }]);
  assert.deepEqual((await client.ok("batch_call_tools", { calls })).results[0].structuredContent, {
    b: 2,
  });
});

test("progress rises, needs a token, and ends with the response", async () => {
  const client = await home.connect();
  const content = tool(
    "for (const step of [1, 2, 2, 1, 3]) tool.progress(step, 3, `step ${step}`);",
    undefined,
    'import { tool } from "@deeptask/sandbox";',
  );
  await client.call("eval_tool_script", { content });
  await client.call("eval_tool_script", { content }, { progressToken: 0 });
  assert.deepEqual(
    client.notifications("notifications/progress"),
    [1, 2, 3].map((progress) => ({
      progressToken: 0,
      progress,
      total: 3,
      message: `step ${progress}`,
    })),
  );
  assert.ok(client.messages.at(-1).result);
});

test("notifications/cancelled stops the run, and nothing is sent for it", async () => {
  const client = await home.connect();
  await client.install(tool("for (;;);", { name: "spin" }));
  const status = async () => (await client.ok("list_tasks", { name: "spin" })).tasks[0]?.status;

  client.request("tools/call", { name: "spin" }, "doomed");
  await until(async () => (await status()) === "running", "it runs");
  client.notify("notifications/cancelled", { requestId: "unknown" });
  assert.equal(await status(), "running");
  client.notify("notifications/cancelled", { requestId: "doomed" });
  await until(async () => (await status()) === "cancelled", "it is cancelled");
  assert.ok(!client.messages.some(({ id }) => id === "doomed"));
});

test("cancelling a wait for a task leaves the task running", async () => {
  const client = await home.connect();
  const { taskId } = (await client.eval(tool(SLEEP), { arguments: { ms: 500 }, waitMs: 0 }))
    .structuredContent;
  client.request("tools/call", { name: "get_call_tool_result", arguments: { taskId } }, "wait");
  await client.request("ping");
  client.notify("notifications/cancelled", { requestId: "wait" });
  assert.equal(textOf(await client.call("get_call_tool_result", { taskId })), "woke");
});

test("at the end of its input, sunaba-mcp answers what is open and exits", async () => {
  const params = {
    name: "eval_tool_script",
    arguments: { content: tool(SLEEP), arguments: { ms: 100 } },
  };
  const input = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params });
  const { status, stdout } = await execute(home.program("sunaba-mcp"), [], {
    env: home.env,
    input,
  });
  assert.equal(status, 0);
  assert.equal(textOf(JSON.parse(stdout).result), "woke");
});

test("stdout holds only the protocol, whatever a tool logs and with GLib debugging on", async (t) => {
  const client = await Home.for(t, { env: { G_MESSAGES_DEBUG: "all" } }).connect();
  const forged = '{"jsonrpc":"2.0","id":2,"result":{"content":[]}}';
  const metadata = { networkEnabled: true, domainsAllowed: ["localhost"] };
  const result = await client.eval(
    tool(
      `console.log("\\n" + ${JSON.stringify(forged)}); await fetch("http://localhost/").catch(() => {}); return "real";`,
      metadata,
    ),
  );
  assert.equal(result.content[0].text, "real");
  assert.ok(result.content[1].text.includes(forged));
  assert.deepEqual(
    client.messages.map(({ id }) => id),
    [1, 2],
  );
});

test("a new tool is callable at once by a client that never lists again", async () => {
  const client = await home.connect();
  const before = (await client.request("tools/list")).result;
  await client.install(tool("return 'here';", { name: "fresh" }));
  assert.equal(textOf(await client.call("call_tool", { name: "fresh" })), "here");
  assert.equal(textOf(await client.call("fresh")), "here");
  assert.deepEqual((await (await home.connect()).request("tools/list")).result, before);
});
