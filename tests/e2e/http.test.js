// Streamable HTTP: who gets in, and both eras through the npm clients and by hand.

import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import { test } from "node:test";
import * as modern from "@modelcontextprotocol/client";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import * as types from "@modelcontextprotocol/sdk/types.js";
import { Home, fileTool, tool, until } from "./support/home.js";
import { freePort, serveHttp } from "./support/http.js";
import { PREFIX } from "./support/mcp.js";
import { listen, readBody } from "./support/servers.js";

const INFO = { name: "test", version: "0" };
const INITIALIZE = {
  method: "initialize",
  params: { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: INFO },
};
const META = { [`${PREFIX}protocolVersion`]: "2026-07-28", [`${PREFIX}clientCapabilities`]: {} };

/** Starts a request. A header that is null is left out. */
function start(server, message, { headers, method = "POST", path, agent = false } = {}) {
  const all = {
    ...server.headers,
    "content-type": "application/json",
    accept: "application/json, text/event-stream",
    ...headers,
  };
  const request = http.request(new URL(path ?? "", server.url), {
    method,
    agent,
    headers: Object.fromEntries(Object.entries(all).filter(([, value]) => value !== null)),
  });
  return request.end(
    message?.method ? JSON.stringify({ jsonrpc: "2.0", id: 1, ...message }) : message,
  );
}

async function send(...args) {
  const [response] = await once(start(...args), "response");
  return {
    status: response.statusCode,
    headers: response.headers,
    text: String(await readBody(response)),
  };
}

const modernCall = (name, args, headers) => [
  { method: "tools/call", params: { name, arguments: args, _meta: META } },
  {
    headers: {
      "mcp-protocol-version": "2026-07-28",
      "mcp-method": "tools/call",
      "mcp-name": name,
      ...headers,
    },
  },
];

async function connect(home, server, era, capabilities = {}) {
  const options = { requestInit: { headers: server.headers } };
  const [client, transport] =
    era === "modern"
      ? [
          new modern.Client(INFO, {
            capabilities,
            versionNegotiation: { mode: { pin: "2026-07-28" } },
          }),
          new modern.StreamableHTTPClientTransport(new URL(server.url), options),
        ]
      : [
          new Client(INFO, { capabilities }),
          new StreamableHTTPClientTransport(new URL(server.url), options),
        ];
  await client.connect(transport);
  home.beforeClosing(() => client.close());
  return client;
}

test("only a local client with the token gets in", async (t) => {
  const home = Home.for(t);
  assert.match((await home.cli("connect", "--http")).stderr, /HTTP is off/);
  const server = await serveHttp(home);
  const { port } = new URL(server.url);
  const token = server.headers.Authorization.slice("Bearer ".length);
  const tokenFile = `${home.folder}/state/mcp/http-token`;
  assert.deepEqual(
    [fs.readFileSync(tokenFile, "utf8"), fs.statSync(tokenFile).mode & 0o777],
    [token, 0o600],
  );

  for (const [status, headers, options] of [
    [200, {}],
    [
      200,
      {
        Authorization: `bearer  ${token}`,
        origin: "http://localhost:3000",
        host: `LOCALHOST:${port}`,
      },
    ],
    ...[
      null,
      "Bearer ",
      `Bearer ${token}0`,
      `Bearer ${token.slice(1)}`,
      `Basic ${token}`,
      token,
    ].map((value) => [401, { Authorization: value }]),
    ...["https://a.test", "null", "http://localhost.a.test", "http://127.0.0.1@a.test"].map(
      (origin) => [403, { origin }],
    ),
    ...["a.test", `localhost.a.test:${port}`].map((host) => [403, { host }]),
    [404, {}, { path: "/other" }],
    [405, {}, { method: "PUT" }],
    [415, { "content-type": "text/plain" }],
  ]) {
    assert.equal(
      (await send(server, INITIALIZE, { headers, ...options })).status,
      status,
      JSON.stringify(headers),
    );
  }

  const large = Buffer.alloc((64 << 20) + 1, " ");
  assert.match((await send(server, large)).text, /too_large/);
  assert.match(
    (await send(server, large, { headers: { "transfer-encoding": "chunked" } })).text,
    /too_large/,
  );
  assert.deepEqual(
    await Promise.all(
      ["{", ""].map(async (text) => JSON.parse((await send(server, text)).text).error.code),
    ),
    [-32700, -32700],
  );

  const hex = Number(port).toString(16).toUpperCase().padStart(4, "0");
  const listening = ["tcp", "tcp6"].flatMap(
    (name) =>
      fs
        .readFileSync(`/proc/net/${name}`, "utf8")
        .match(new RegExp(`\\w+(?=:${hex} 0+:0000 0A)`, "g")) ?? [],
  );
  assert.ok(listening.includes("0100007F"));
  assert.deepEqual(
    listening.filter((address) => !/^(0100007F|0{24}01000000)$/.test(address)),
    [],
  );
});

test("the port and the token follow the configuration, and a failure is named", async (t) => {
  const home = Home.for(t);
  const first = await serveHttp(home);
  await home.ok("stop");
  await home.ok("list");
  const session = { "mcp-session-id": (await send(first, INITIALIZE)).headers["mcp-session-id"] };
  const ping = async (server) =>
    (await send(server, { method: "ping" }, { headers: session })).status;
  await home.ok("connect", "--http");
  assert.equal(await ping(first), 200);

  await home.ok(
    "config",
    "set",
    "mcp.http-token-file",
    home.file("token", "a-token-of-my-own\r\n"),
  );
  const own = { ...first, headers: { Authorization: "Bearer a-token-of-my-own" } };
  assert.deepEqual(
    [(await send(first, INITIALIZE)).status, (await send(own, INITIALIZE)).status, await ping(own)],
    [401, 200, 404],
  );
  assert.match(
    (await home.cli("config", "set", "mcp.http-token-file", home.file("short", "abc"))).stderr,
    /at least 16/,
  );
  await assert.rejects(send(own, INITIALIZE), { code: "ECONNREFUSED" });
  await home.ok("config", "unset", "mcp.http-token-file");

  const taken = await listen(http.createServer());
  t.after(taken.close);
  assert.match(
    (await home.cli("config", "set", "mcp.http-port", String(taken.port))).stderr,
    /The key is saved.*already in use/,
  );
  assert.match((await home.cli("doctor")).stdout, /failed +configuration: Cannot serve HTTP/);
  await home.ok("config", "set", "network.deny", "example.org");
  await home.ok("config", "set", "mcp.http-port", String(await freePort()));
  const last = JSON.parse(await home.ok("connect", "--http")).mcpServers.sunaba;
  assert.equal((await send(last, INITIALIZE)).status, 200);
  await home.ok("config", "unset", "mcp.http-port");
  await assert.rejects(send(last, INITIALIZE), { code: "ECONNREFUSED" });
});

for (const era of ["legacy", "modern"]) {
  test(`the ${era} npm client installs, calls, hears progress and reads a link`, async (t) => {
    const home = Home.for(t);
    const client = await connect(home, await serveHttp(home), era);
    const content = fileTool(
      'tool.progress(1, 2); await fs.writeFile("/Documents/砂 1.txt", input.text); return { ok: true };',
      { name: "save", fsWriteEnabled: true },
    );
    await client.callTool({ name: "install_tool", arguments: { content } });

    const heard = [];
    const options = { onprogress: ({ progress }) => heard.push(progress) };
    const params = { name: "save", arguments: { text: "a\nb" } };
    const result = await (era === "modern"
      ? client.callTool(params, options)
      : client.callTool(params, undefined, options));
    assert.deepEqual([result.structuredContent, heard], [{ ok: true }, [1]]);
    assert.equal(
      (await client.readResource({ uri: result.content.at(-1).uri })).contents[0].text,
      "a\nb",
    );
    assert.equal((await home.json("history")).tasks[0].caller, "assistant");
  });

  test(`the ${era} npm client asks its user for approval`, async (t) => {
    const home = Home.for(t);
    await home.ok("config", "set", "approval.always", "true");
    const client = await connect(home, await serveHttp(home), era, { elicitation: {} });
    const answers = [false, true];
    client.setRequestHandler(
      era === "modern" ? "elicitation/create" : types.ElicitRequestSchema,
      () => ({ action: "accept", content: { approve: answers.shift() } }),
    );
    const run = async () =>
      (
        await client.callTool({
          name: "eval_tool_script",
          arguments: { content: tool('return "ran";', { fsEnabled: true }) },
        })
      ).content[0].text;
    assert.match(await run(), /^approval_required/);
    assert.equal(await run(), "ran");
  });

  test(`the ${era} npm client hears that the installed tools have changed`, async (t) => {
    const home = Home.for(t);
    const client = await connect(home, await serveHttp(home), era);
    let changes = 0;
    client.setNotificationHandler(
      era === "modern"
        ? "notifications/tools/list_changed"
        : types.ToolListChangedNotificationSchema,
      () => void changes++,
    );
    await client.listen?.({ toolsListChanged: true });
    const isListed = async () =>
      (await client.listTools()).tools.some(({ name }) => name === "odd");
    const inputSchema = {
      properties: { any: true, list: { type: "array" } },
      anyOf: [{ required: ["any"] }],
    };

    await home.ok("install", home.file("odd.mjs", tool("", { name: "odd", inputSchema })));
    assert.deepEqual([await isListed(), changes], [false, 0]);
    await home.ok("config", "set", "mcp.list-installed-tools", "true");
    await until(() => changes === 1, "the first change arrives");
    assert.equal(await isListed(), true);
    await home.ok("uninstall", "odd");
    await until(() => changes === 2, "the second change arrives");
    assert.equal(await isListed(), false);
  });
}

test("a legacy session has sandboxes of its own, and modern requests share theirs", async (t) => {
  const home = Home.for(t);
  const server = await serveHttp(home);
  const args = {
    content: tool("return String((globalThis.count = (globalThis.count ?? 0) + 1));"),
    sandboxId: "a",
  };
  const counts = [];
  for (const era of ["legacy", "legacy", "modern", "modern"]) {
    const client = await connect(home, server, era);
    await client.callTool({ name: "eval_tool_script", arguments: args });
    counts.push(
      (await client.callTool({ name: "eval_tool_script", arguments: args })).content[0].text,
    );
  }
  assert.deepEqual(counts, ["2", "2", "2", "4"]);
});

test("a legacy session is needed, known, and can be ended", async (t) => {
  const server = await serveHttp(Home.for(t));
  const open = async () => ({
    "mcp-session-id": (await send(server, INITIALIZE)).headers["mcp-session-id"],
  });
  const ping = async (headers) => (await send(server, { method: "ping" }, { headers })).status;
  const session = await open();

  assert.deepEqual(
    [
      await ping(session),
      await ping({}),
      await ping({ "mcp-session-id": "modern" }),
      await ping({ ...session, "mcp-protocol-version": "1999-01-01" }),
    ],
    [200, 400, 404, 400],
  );
  assert.equal(
    (
      await send(
        server,
        { method: "notifications/initialized", id: undefined },
        { headers: session },
      )
    ).status,
    202,
  );
  assert.equal((await send(server, undefined, { method: "GET" })).status, 405);

  const [stream] = await once(
    start(server, undefined, { method: "GET", headers: session }),
    "response",
  );
  assert.equal(stream.headers["content-type"], "text/event-stream");
  assert.equal((await send(server, undefined, { method: "DELETE", headers: session })).status, 200);
  await readBody(stream);
  assert.equal(await ping(session), 404);

  const [listening, old, used] = [await open(), await open(), await open()];
  const listener = start(server, undefined, { method: "GET", headers: listening });
  await once(listener, "response");
  for (let i = 0; i < 110; i++) {
    await Promise.all([open(), ping(used)]);
  }
  assert.deepEqual([await ping(old), await ping(used), await ping(listening)], [404, 200, 200]);
  listener.destroy();
});

test("a modern request's headers must match its body", async (t) => {
  const server = await serveHttp(Home.for(t));
  const outcome = async (headers) => {
    const { status, text } = await send(server, ...modernCall("list_more_tools", {}, headers));
    return [status, JSON.parse(text).error?.code];
  };
  assert.deepEqual(await outcome({}), [200, undefined]);
  assert.deepEqual(await outcome({ "mcp-name": `=?base64?${btoa("list_more_tools")}?=` }), [
    200,
    undefined,
  ]);
  for (const headers of [
    { "mcp-name": "get_tool" },
    { "mcp-name": null },
    { "mcp-name": "=?base64?Y?=" },
    { "mcp-method": "tools/list" },
    { "mcp-protocol-version": null },
  ]) {
    assert.deepEqual(await outcome(headers), [400, -32020]);
  }
});

test("hanging up cancels a modern call, and not a legacy one", async (t) => {
  const home = Home.for(t);
  const server = await serveHttp(home);
  const args = { content: tool("await new Promise((resolve) => setTimeout(resolve, 1500));") };
  const session = { "mcp-session-id": (await send(server, INITIALIZE)).headers["mcp-session-id"] };
  const status = async () => (await home.json("history")).tasks[0]?.status;

  for (const [call, expected] of [
    [modernCall("eval_tool_script", args), "cancelled"],
    [
      [
        { method: "tools/call", params: { name: "eval_tool_script", arguments: args } },
        { headers: session },
      ],
      "completed",
    ],
  ]) {
    const request = start(server, ...call).on("error", () => {});
    await until(async () => (await status()) === "running", "it runs");
    request.destroy();
    await until(async () => (await status()) !== "running", "it ends");
    assert.equal(await status(), expected);
  }
});

test("a connection leaves no descriptor behind, and a stop is answered", async (t) => {
  const home = Home.for(t);
  const server = await serveHttp(home);
  const port = Number(new URL(server.url).port).toString(16).toUpperCase().padStart(4, "0");
  const halfClosed = new RegExp(`:${port} \\w+:\\w+ 08 `);
  for (const headers of [{}, { Authorization: null }]) {
    const agent = new http.Agent({ keepAlive: true });
    await send(server, INITIALIZE, { headers, agent });
    agent.destroy();
  }

  const content = tool("await new Promise((resolve) => setTimeout(resolve, 60_000));");
  const reply = send(server, ...modernCall("eval_tool_script", { content }));
  await until(async () => (await home.json("history")).tasks[0]?.status === "running", "it runs");
  assert.doesNotMatch(fs.readFileSync("/proc/net/tcp", "utf8"), halfClosed);
  await home.ok("stop");
  assert.match((await reply).text, /interrupted: /);
});
