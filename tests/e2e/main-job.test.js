// The job that Sunaba is for, done through both official clients.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import https from "node:https";
import path from "node:path";
import { test } from "node:test";
import { Client as ModernClient } from "@modelcontextprotocol/client";
import { StdioClientTransport as ModernTransport } from "@modelcontextprotocol/client/stdio";
import { Client as LegacyClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as LegacyTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { Home, ROOT, tool } from "./support/home.js";
import { textOf } from "./support/mcp.js";
import { Registry } from "./support/registry.js";
import { listen, makeCertificate, readBody } from "./support/servers.js";

const info = { name: "test", version: "0" };
const CLIENTS = {
  "@modelcontextprotocol/sdk": [() => new LegacyClient(info), LegacyTransport],
  "@modelcontextprotocol/client at 2026-07-28": [
    () => new ModernClient(info, { versionNegotiation: { mode: { pin: "2026-07-28" } } }),
    ModernTransport,
  ],
};

const KEY = "key-of-the-guide";

const examplesIn = (guide) => [...guide.matchAll(/```js\n(.*?)```/gs)].map(([, source]) => source);

function answer(request) {
  const value = {
    "/v1/chat/completions": { choices: [{ message: { content: '{"mood":"good"}' } }] },
    "/user": { login: request.headers.authorization === `Bearer ${KEY}` && "mika" },
  }[request.url];
  if (value) {
    return JSON.stringify(value);
  }
  return request.method === "POST" ? readBody(request) : "<title>\n砂場 & sand</title>";
}

async function startSite(home) {
  const { caFile, ...credentials } = makeCertificate(path.join(home.scratch, "tls"), [
    "DNS:localhost",
  ]);
  const site = await listen(
    https.createServer(credentials, async (request, response) =>
      response.setHeader("content-type", "text/html; charset=utf-8").end(await answer(request)),
    ),
  );
  home.beforeClosing(() => site.close());

  const host = `localhost:${site.port}`;
  await home.ok("config", "set", "network.ca-file", caFile);
  await home.ok("config", "set", "network.allow-private", host);
  return host;
}

for (const [name, [makeClient, Transport]] of Object.entries(CLIENTS)) {
  test(`${name} reads the guide, installs a tool and gets a page's title`, async (t) => {
    const home = Home.for(t);
    const host = await startSite(home);
    const { mcpServers } = JSON.parse(await home.ok("connect"));
    const client = makeClient();
    home.beforeClosing(() => client.close());
    await client.connect(new Transport(mcpServers.sunaba));

    const { tools } = await client.listTools();
    assert.deepEqual(tools.map((each) => each.name).sort(), [
      "apply_task",
      "batch_call_tools",
      "call_tool",
      "cancel_task",
      "eval_tool_script",
      "get_call_tool_result",
      "get_tool",
      "get_tool_script_syntax",
      "install_tool",
      "list_accounts",
      "list_more_tools",
      "list_schedules",
      "list_tasks",
      "schedule_tool",
      "undo_task",
      "uninstall_tool",
      "unschedule_tool",
    ]);

    const guide = textOf(await client.callTool({ name: "get_tool_script_syntax", arguments: {} }));
    const content = examplesIn(guide)[0].replace("example.com", host);
    const installed = await client.callTool({ name: "install_tool", arguments: { content } });
    assert.deepEqual(installed.structuredContent, {
      name: "page_title",
      version: 1,
      permissions: {
        networkEnabled: true,
        domainsAllowed: [host],
        fsEnabled: false,
        fsWriteEnabled: false,
      },
      missingSettings: [],
    });
    assert.deepEqual(JSON.parse(textOf(installed)), installed.structuredContent);

    const url = `https://${host}/`;
    const result = await client.callTool({
      name: "call_tool",
      arguments: { name: "page_title", arguments: { url } },
    });
    assert.deepEqual(result.structuredContent, { title: "砂場 & sand" });
    assert.deepEqual(result.content, [{ type: "text", text: "砂場 & sand" }]);

    const taskId = result._meta["sunaba/taskId"];
    const listed = await client.callTool({ name: "list_tasks", arguments: { taskId } });
    assert.deepEqual(listed.structuredContent.tasks[0].receipt.hosts, [host]);

    const blocks = [
      { type: "image", data: "AAE=", mimeType: "image/png" },
      { type: "audio", data: "AAEC", mimeType: "audio/wav" },
      { type: "resource", resource: { uri: "test://a", text: "a" } },
      { type: "resource_link", uri: "test://b", name: "b" },
    ];
    const script = { content: tool(`return { content: ${JSON.stringify(blocks)} };`) };
    assert.deepEqual(
      (await client.callTool({ name: "eval_tool_script", arguments: script })).content,
      blocks,
    );
  });
}

test("every example in the guide runs", async (t) => {
  const home = Home.for(t);
  const host = await startSite(home);
  const client = await home.connect();
  (await Registry.for(home)).mirror(ROOT);
  await home.useKeyFile();
  await home.ok("account", "add", "example", "--host", host, "--allow-writes", { input: KEY });
  const read = async (section) => textOf(await client.call("get_tool_script_syntax", { section }));

  const main = await read();
  const sections = main.match(/Further sections: (.*)\./)[1].split(", ");
  assert.deepEqual(sections, [
    "files",
    "node",
    "office",
    "settings",
    "tools",
    "accounts",
    "archive",
    "audio",
    "browser",
    "document",
    "image",
    "model",
    "network",
    "packages",
    "scheduler",
    "video",
  ]);

  // The guide's own tests run the recipes of "office", with their packages.
  const others = sections.filter((section) => section !== "office");
  const results = [];
  for (const guide of [main, ...(await Promise.all(others.map(read)))]) {
    for (const example of examplesIn(guide)) {
      const args = { url: `https://${host}/`, value: [1], file: "aGk=" };
      const content = example.replaceAll("example.com", host);
      const result = /^ {2}name: /m.test(content)
        ? await client.call((await client.install(content)).name, args)
        : await client.eval(content, { arguments: args });
      results.push(result.structuredContent ?? textOf(result));
    }
  }

  assert.deepEqual(results, [
    { title: "砂場 & sand" },
    { counts: { b: 2, a: 1 } },
    { lines: 2 },
    { total: 7 },
    { bytes: 2 },
    {
      items: ["場", "砂"],
      sha256: createHash("sha256").update("<ul><li>砂<li>場</ul>").digest("hex"),
    },
    { runs: 1, greeting: "Hello", hasPassword: false },
    { titles: ["砂場 & sand", "砂場 & sand"] },
    { login: "mika" },
    { files: ["/Temp/copy/report/total.txt"] },
    { seconds: 1, codec: "mp3" },
    { status: 200, title: "砂場 & sand", links: [] },
    { pdf: "/Documents/invoice.pdf", look: "[image 1]" },
    "",
    { found: ["/Temp/invoices/tea.pdf, page 1"] },
    { width: 300, height: 300 },
    { mood: "good" },
    { status: 200, body: "[1]" },
    { newest: "1.10.0" },
    { reminded: true },
    { seconds: 2, size: "320×180" },
  ]);
  assert.match(await read("teleport"), /^not_found: .*node, office, settings/);
});

test("the guide's list of globals is true", async (t) => {
  const client = await Home.for(t).connect();
  const guide = textOf(await client.call("get_tool_script_syntax", { section: "node" }));
  const names = (label) =>
    [...guide.match(new RegExp(`- ${label}: .*`))[0].matchAll(/`(\w{2,})`/g)].map(
      ([, name]) => name,
    );
  const present = (list) =>
    client.value(tool("return input.list.filter((name) => globalThis[name]);"), {
      arguments: { list },
    });

  assert.ok(names("Globals").length > 10);
  assert.deepEqual(await present(names("Globals")), names("Globals"));
  assert.deepEqual(await present(names("Missing")), []);

  for (const label of ["Modules", "Libraries"]) {
    const list = guide.match(new RegExp(`- ${label}.*`))[0].match(/(?<=`)[\w/-]+(?=`)/g);
    const source = tool(
      "return (await Promise.all(input.list.map((name) => import(name)))).length;",
    );
    assert.equal(await client.value(source, { arguments: { list } }), list.length);
  }
});
