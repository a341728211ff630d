// How a server's tools are found and called, and what waits for the user's approval.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { caught, idOf, setUp } from "../../../tests/e2e/support/calls.js";
import { assertError, textOf } from "../../../tests/e2e/support/mcp.js";
import { serveMock } from "./mock-http.js";

const SERVER = path.join(path.dirname(fileURLToPath(import.meta.url)), "listed-server.js");
const inputSchema = { type: "object", properties: { query: { type: "string" } } };
const TOOLS = [
  { name: "read", inputSchema, annotations: { readOnlyHint: true, openWorldHint: false } },
  { name: "browse", inputSchema, annotations: { readOnlyHint: true } },
  { name: "write", inputSchema, annotations: { openWorldHint: false } },
];

async function setUpServers(t) {
  const parts = await setUp(t);
  const { home } = parts;
  await home.useKeyFile();
  home.place("/Documents/a", "mine");

  async function add(name, tools = TOOLS, ...options) {
    const file = home.file(`${name}.json`, JSON.stringify(tools));
    await home.ok("server", "add", name, ...options, "--", process.execPath, SERVER, file);
  }
  const callsOf = (name) => {
    const log = path.join(home.scratch, `${name}.json.log`);
    return fs.existsSync(log) ? fs.readFileSync(log, "utf8").trim().split("\n") : [];
  };
  return { ...parts, add, callsOf };
}

test("a tool that is not read-only waits for the approval of the calling source", async (t) => {
  const { home, client, install, add, callsOf, taskOf } = await setUpServers(t);
  await add("notes");
  const edit = (version) =>
    install("user", `return tools.call(input.name, { query: "q" }); // ${version}`, {
      toolsAllowed: ["notes/*"],
    });
  const write = () => client.call("user", { name: "notes/write" });

  await edit(1);
  assert.equal(textOf(await client.call("user", { name: "notes/read" })), '{"query":"q"}');
  assertError(
    await write(),
    "approval_required",
    /"notes\/write {'query':'q'}".*server set notes --allow-writes.*approve user/,
  );
  assert.deepEqual(callsOf("notes"), ["read"]);

  assert.match(
    await home.ok("approve", "user", "--yes"),
    /It calls these tools.*notes\/\*.*as you, in: the server notes/s,
  );
  const result = await write();
  assert.deepEqual((await taskOf(idOf(result))).receipt.calls, [
    { name: "notes/write", count: 1, failures: 0 },
  ]);
  assert.match(await home.ok("history"), /user\n {2}notes\/write, 1 time\n/);

  // Neither another source nor another server of that name inherits it.
  await edit(2);
  assertError(await write(), "approval_required");
  await home.ok("approve", "user", "--yes");
  await home.ok("server", "rm", "notes");
  assertError(await write(), "not_found", /no server named notes/);
  await add("notes");
  assertError(await write(), "approval_required");

  await home.ok("server", "set", "notes", "--allow-writes");
  await edit(3);
  assert.equal((await write()).isError, false);
  assert.deepEqual(callsOf("notes"), ["read", "write", "write"]);
});

test("a rehearsal makes only read-only calls, also with --allow-writes", async (t) => {
  const { run, add, callsOf } = await setUpServers(t);
  await add("notes", TOOLS, "--allow-writes");
  const rehearse = (name) =>
    run(`return tools.call("${name}");`, { toolsAllowed: ["notes/*"] }, { dryRun: true });

  assert.equal((await rehearse("notes/read")).isError, false);
  assertError(await rehearse("notes/write"), "permission_denied", /cannot be rehearsed/);
  assert.deepEqual(callsOf("notes"), ["read"]);
});

test("call_tool and sunaba run reach a server's tool under the same rules", async (t) => {
  const { home, client, run, add, callsOf } = await setUpServers(t);
  await add("notes");
  const call = (name, args, rest) => client.call("call_tool", { name, arguments: args, ...rest });

  assert.deepEqual((await call("notes/read", { query: "q" })).content, [
    { type: "text", text: '{"query":"q"}' },
  ]);
  assert.equal((await call("notes/read", { fails: true })).isError, true);
  assert.equal(await home.ok("run", "notes/read", "--args", '{"a":1}'), '{"a":1}\n');
  assertError(
    await call("notes/absent"),
    "not_found",
    /no tool "notes\/absent"\. list_more_tools finds those that it has\.$/,
  );
  assertError(await call("absent/read"), "not_found", /no server named absent/);
  assertError(await call("notes/*"), "not_found");
  assertError(await call("notes/write", {}, { dryRun: true }), "permission_denied");

  assertError(await call("notes/write"), "approval_required", /sunaba approve notes\/write$/);
  await home.ok("approve", "notes/write", "--yes");
  assert.equal((await call("notes/write")).isError, false);
  assertError(
    await run('await tools.call("notes/write");', { toolsAllowed: ["notes/write"] }),
    "approval_required",
  );
  assertError(
    await client.call("schedule_tool", { name: "notes/absent", cron: "@daily" }),
    "not_found",
  );
  await client.ok("schedule_tool", { name: "notes/read", cron: "0 0 29 2 *" });
  assertError(await client.call("uninstall_tool", { name: "notes/write" }), "not_found");

  assert.deepEqual(callsOf("notes"), ["read", "read", "read", "write"]);
  assert.equal((await client.ok("list_tasks", { name: "notes/read" })).tasks.length, 3);
});

test("what a server gives is as private as what an account reads", async (t) => {
  const { home, install, run, add } = await setUpServers(t);
  await add("notes");
  const network = { networkEnabled: true, domainsAllowed: ["a.test"] };
  await install("online", 'return input.text ?? "";', network);
  await install(
    "memo",
    'return input.text ? tool.state.set("text", input.text) : tool.state.get("text");',
  );
  const read = 'await tools.call("notes/read")';
  const allowed = { toolsAllowed: ["notes/read", "*"] };
  await run(`await tools.call("memo", { text: ${read} });`, allowed);

  const ways = [
    [`return ${read};`, { ...allowed, ...network }],
    [`return tools.call("online", { text: ${read} });`, allowed],
    ['return tools.call("memo");', network],
  ];
  for (const way of ways) {
    assertError(
      await run(...way),
      "approval_required",
      /What it reads with the server notes is private, and it could send that to a\.test/,
    );
  }
  await home.ok("approve", "a.test", "--yes");
  for (const way of ways) {
    assert.equal(textOf(await run(...way)), "{}");
  }
});

test("private data goes freely only to a local server's tools that reach no other machine", async (t) => {
  const { home, client, install, run, add, callsOf } = await setUpServers(t);
  await add("notes");
  await add("web");
  const file = 'await fs.readFile("/Documents/a", "utf8")';
  const send = (name, what, toolsAllowed = [name, "notes/read"]) =>
    run(`return ${caught(`tools.call("${name}", { query: ${what} })`)};`, {
      fsEnabled: true,
      toolsAllowed,
    });

  // The first run starts before the server has listed its tools.
  assert.equal(
    (await send("web/browse", file, ["web/browse"])).content[0].text,
    "approval_required",
  );
  assertError(
    await send("web/browse", file, ["web/browse"]),
    "approval_required",
    /any host on the internet, through a tool/,
  );
  assertError(await send("web/browse", 'await tools.call("notes/read")'), "approval_required");
  assert.deepEqual(callsOf("web"), []);

  assert.equal(textOf(await send("web/read", file)), '{"query":"mine"}');
  assert.equal(textOf(await send("web/read", 'await tools.call("notes/read")')), '{"query":"{}"}');
  assert.equal(
    (await send("web/browse", 'await tools.call("web/read")', ["web/*"])).isError,
    false,
  );

  const edit = (version) =>
    install(
      "joiner",
      `return tools.call("web/browse", { query: await tools.call("notes/read") }); // ${version}`,
      {
        toolsAllowed: ["web/*", "notes/read"],
      },
    );
  await edit(1);
  await home.ok("approve", "joiner", "--yes");
  assert.equal((await client.call("joiner", {})).isError, false);
  await edit(2);
  assertError(await client.call("joiner", {}), "approval_required");
});

test("a server with a URL counts as its host, which a tool's own requests do not get", async (t) => {
  const { home, run } = await setUpServers(t);
  const { url } = await serveMock(t);
  await home.ok("server", "add", "far", "--url", url);
  await home.ok("config", "set", "network.allow-private", "127.0.0.1");
  const metadata = { fsEnabled: true, toolsAllowed: ["far/echo"] };
  const body =
    'return tools.call("far/echo", { text: await fs.readFile("/Documents/a", "utf8") });';

  assertError(await run(body, metadata), "approval_required", new RegExp(new URL(url).host));
  await home.ok("approve", new URL(url).host, "--yes");
  assert.deepEqual((await run(body, metadata)).structuredContent, { text: "mine" });
  assertError(
    await run(`await fetch("${url}");`, { ...metadata, networkEnabled: true }),
    "network_denied",
  );
  await run('await tools.call("far/grow", { name: "write_page" });', {
    toolsAllowed: ["far/grow"],
  });
  await home.ok("server", "check", "far");
  assertError(
    await run(body, { ...metadata, toolsAllowed: ["far/*"] }),
    "approval_required",
    /any host/,
  );
  assertError(await run("", { accounts: ["server:far"] }), "invalid_tool");
});

test("500 tools are found best match first, and give their schemas only when asked", async (t) => {
  const { home, client, install, add } = await setUpServers(t);
  const filler = Array.from({ length: 495 }, (_, i) => ({
    name: `thing_${i}`,
    description: `Does job ${i}. ${"More words. ".repeat(100)}`,
    inputSchema,
  }));
  await add("tracker", [
    ...filler,
    { name: "add_comment", description: "Comments on an issue that a search found.", inputSchema },
    { name: "create_issue", description: "Makes a ticket.", inputSchema },
    { name: "search_issue_comments", description: "Finds comments.", inputSchema },
    {
      name: "search_issues",
      description: "Finds tickets.",
      inputSchema,
      outputSchema: inputSchema,
    },
    { name: "research", description: "Looks into an issue.", inputSchema },
    { name: "odd*name", inputSchema },
    { description: "It has no name." },
  ]);
  await home.ok("server", "add", "broken", "--", "false");
  await install("local_issue_search", "", { description: "Searches notes." });
  const find = async (query) =>
    (await client.ok("list_more_tools", { query })).tools.map(({ name }) => name);

  const { unavailableServers } = await client.ok("list_more_tools", { query: "x" });
  assert.deepEqual(
    unavailableServers.map(({ server }) => server),
    ["broken"],
  );
  assert.deepEqual(await find("tracker Search issues"), [
    "tracker/search_issues",
    "tracker/search_issue_comments",
    "tracker/research",
    "tracker/add_comment",
  ]);
  assert.ok((await find("search issues")).slice(0, 3).includes("local_issue_search"));
  assert.equal((await find("create a new issue"))[0], "tracker/create_issue");
  assert.deepEqual(await find("zebra"), []);
  assert.match(
    await home.ok("list", "create", "issue"),
    /^tracker\/create_issue +Makes a ticket\.\n$/,
  );

  for (const [query, count] of [
    [undefined, 501],
    ["job", 495],
  ]) {
    const names = new Set();
    for (let cursor, page; !page || cursor; cursor = page.nextCursor) {
      page = await client.ok("list_more_tools", { query, cursor });
      assert.ok(JSON.stringify(page).length < 20_000);
      page.tools.forEach(({ name }) => names.add(name));
    }
    assert.equal(names.size, count);
  }

  assert.deepEqual(await client.ok("get_tool", { name: "tracker/search_issues" }), {
    name: "tracker/search_issues",
    needsApproval: true,
    description: "Finds tickets.",
    inputSchema,
    outputSchema: inputSchema,
  });
  assert.match(
    await home.ok("show", "tracker/create_issue"),
    /needs your approval\nMakes a ticket\.\nInput: +{"type"/,
  );
  assertError(await client.call("get_tool", { name: "tracker/absent" }), "not_found");
  assert.doesNotMatch(await home.ok("list"), /tracker/);
});
