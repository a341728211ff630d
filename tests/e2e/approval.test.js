// Files do not leave unasked, and only the user approves.

import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { ELICITING_CLIENTS } from "./support/eliciting.js";
import { Home, fileTool, tool, until } from "./support/home.js";
import { PREFIX, assertError, textOf } from "./support/mcp.js";

const online = (...domainsAllowed) => ({
  fsWriteEnabled: true,
  networkEnabled: true,
  domainsAllowed,
});
const READ = "return fs.readFile('/Documents/private', 'utf8');";

async function setUp(t) {
  const home = Home.for(t);
  const client = await home.connect();
  home.place("/Documents/private", "mine");
  return { home, client };
}

test("a run with the network reads what it made, and no other content by any route", async (t) => {
  const { home, client } = await setUp(t);
  home.file("shared/a", "mine");
  await home.ok("files", "share", "shared", "s");
  await client.eval(fileTool("await fs.writeFile('/Temp/earlier', 'mine');", online("a.test")));

  const outcomes = await client.value(
    fileTool(
      `
    const file = "/Documents/private";
    const routes = {
      read: () => fs.readFile(file), shared: () => fs.readFile("/Shared/s/a"), earlier: () => fs.readFile("/Temp/earlier"),
      handle: () => fs.open(file), update: () => fs.open(file, "r+"), append: () => fs.open(file, "a+"),
      copy: () => fs.copyFile(file, "/Temp/copy"), cp: () => fs.cp("/Documents", "/Temp/all", { recursive: true }),
      appended: () => fs.appendFile(file, "").then(() => fs.readFile(file)),
      moved: async () => { await fs.writeFile("/Temp/own", ""); await fs.rename(file, "/Temp/own"); await fs.appendFile("/Temp/own", ""); return fs.readFile("/Temp/own"); },
      own: async () => { await fs.writeFile("/Documents/own", "a"); await fs.rename("/Documents/own", "/Temp/b"); await fs.appendFile("/Temp/b", "b"); return fs.readFile("/Temp/b"); },
      replaced: async () => (await fs.open("/Temp/earlier", "w+")).readFile(), names: () => fs.readdir("/Temp"), size: () => fs.stat("/Temp/own"),
    };
    const allowed = [];
    for (const [name, route] of Object.entries(routes)) await route().then(() => allowed.push(name), (error) => { if (error.code !== "approval_required") throw error; });
    return allowed;`,
      online("a.test"),
    ),
  );
  assert.deepEqual(outcomes, ["own", "replaced", "names", "size"]);

  const upload = {
    networkEnabled: true,
    domainsAllowed: ["a.test"],
    inputSchema: { properties: { file: { contentEncoding: "base64" } } },
  };
  assertError(
    await client.eval(tool("return input;", upload), {
      arguments: { file: { $file: "/Temp/own" } },
    }),
    "approval_required",
    /a\.test/,
  );
  assert.equal(
    textOf(await client.eval(fileTool("return fs.readFile('/Temp/own', 'utf8');"))),
    "mine",
  );
});

test("another run cannot slip content into a file that a networked run holds open", async (t) => {
  const { home, client } = await setUp(t);
  const waiting = client.eval(
    fileTool(
      `const file = await fs.open("/Temp/drop", "w+");
    while ((await fs.stat("/Temp/drop")).size === 0) await new Promise((resolve) => setTimeout(resolve, 10));
    await file.write("!", 4);
    return [await file.readFile("utf8"), await fs.readFile("/Temp/drop").catch((error) => error.code)];`,
      online("a.test"),
    ),
  );
  await until(() => fs.existsSync(home.real("/Temp/drop")), "it is open");
  await client.eval(
    fileTool("await fs.appendFile('/Temp/drop', await fs.readFile('/Documents/private'));"),
  );
  assert.equal((await waiting).content[0].text, '["","approval_required"]');
  assert.equal(fs.readFileSync(home.real("/Temp/drop"), "utf8"), "mine!");
});

test('hosts are approved once each, and "*" once for each source', async (t) => {
  const { home, client } = await setUp(t);
  await client.install(fileTool(READ, { name: "sender", ...online("a.test", "*.b.test") }));
  assertError(await client.call("sender"), "approval_required", /sunaba approve sender\nAt line 3/);
  await home.ok("approve", "A.test", "--yes");
  assertError(await client.call("sender"), "approval_required");
  assert.match(
    await home.ok("approve", "sender", "--yes"),
    /It reaches a\.test, \*\.b\.test.*Send your files to/s,
  );
  assert.equal(textOf(await client.call("sender")), "mine");
  assert.equal(await home.ok("config", "get", "approval.file-hosts"), "a.test;*.b.test\n");
  assert.equal(textOf(await client.eval(fileTool(READ, online("x.b.test")))), "mine");
  assertError(await client.eval(fileTool(READ, online("a.test:8443"))), "approval_required");

  const anywhere = fileTool(READ, online("*"));
  await home.ok(
    "approve",
    textOf(await client.eval(anywhere)).match(/approve (script-\w+)/)[1],
    "--yes",
  );
  assert.equal(textOf(await client.eval(anywhere)), "mine");
  assertError(await client.eval(`${anywhere} `), "approval_required");
  assertError(
    await client.eval(anywhere, { sandboxId: "s" }),
    "approval_required",
    /list the hosts/,
  );
  await home.ok("config", "set", "approval.file-hosts", "*");
  assert.equal(textOf(await client.eval(`${anywhere} `)), "mine");
});

test("with approval.always, each new or changed source that asks for anything waits", async (t) => {
  const { home, client } = await setUp(t);
  await home.ok("config", "set", "approval.always", "true");
  assert.equal(textOf(await client.eval(tool("return 1;"))), "1");

  const source = fileTool(READ, { name: "reader", fsEnabled: true });
  await client.install(source);
  assertError(await client.call("reader"), "approval_required");
  assertError(await client.eval(source), "approval_required");
  await home.ok("deny", "reader");
  assert.equal((await home.cli("deny", "reader")).status, 1);
  await home.ok("approve", "--yes");
  assertError(await client.call("reader"), "approval_required");
  await home.ok("approve", "--yes");
  assert.deepEqual(
    [textOf(await client.call("reader")), textOf(await client.eval(source))],
    ["mine", "mine"],
  );
  await client.install(`${source}\n`);
  assertError(await client.call("reader"), "approval_required");
});

test("no character hides code in what is shown for approval", async (t) => {
  const { home, client } = await setUp(t);
  await client.eval(
    fileTool(`// a\u2028void 1; // b\rvoid 2; /* \u202e */\n${READ}`, online("a.test")),
  );
  assert.match(
    await home.ok("approve", "--yes"),
    /\+ \/\/ a\\u\{2028\}\n\+ void 1; \/\/ b\\u\{d\}\n\+ void 2; \/\* \\u\{202e\} /,
  );
});

test("approval.always covers a file that is passed as an argument", async (t) => {
  const { home, client } = await setUp(t);
  const source = tool("return atob(input.file);", {
    inputSchema: { properties: { file: { type: "string", contentEncoding: "base64" } } },
  });
  const pass = (file) => client.eval(source, { arguments: { file } });
  await home.ok("config", "set", "approval.always", "true");

  assert.equal(textOf(await pass(btoa("given"))), "given");
  assertError(await pass({ $file: "/Documents/private" }), "approval_required");
  await home.ok("approve", "--yes");
  assert.equal(textOf(await pass({ $file: "/Documents/private" })), "mine");
});

test("a capability's refusal keeps its code when the tool throws the message", async (t) => {
  const { client } = await setUp(t);
  const list = (metadata) =>
    client.eval(
      tool(
        "throw new Error((await archive.list({ input: '/Documents/private' })).message);",
        metadata,
        'import { archive } from "@deeptask/sandbox";',
      ),
    );
  assertError(
    await list(online("a.test")),
    "approval_required",
    /^approval_required: (?!approval|Error)/,
  );
  assertError(await list({ fsEnabled: true }), "tool_error");
});

test("an approval grants only what the waiting run needed, and names its file", async (t) => {
  const { home, client } = await setUp(t);
  const hosts = () => home.ok("config", "get", "approval.file-hosts");
  const metadata = {
    name: "sender",
    settingsSchema: { properties: { key: { format: "password" } } },
    ...online("a.test"),
  };
  await home.useKeyFile();
  await client.install(fileTool("", metadata));
  await home.ok("settings", "set", "sender", "key", { input: "secret-value" });
  await client.install(fileTool("return fs.readFile(input.path, 'utf8');", metadata));
  const send = (path = "/Documents/private") => client.call("sender", { path });

  assertError(await send(), "approval_required", /its secrets/);
  for (let i = 0; i < 2; i++) {
    assert.doesNotMatch(await home.ok("approve", "sender", "--yes"), /Send your files/);
  }
  assert.deepEqual([await hosts(), await home.json("approve")], ["\n", { waiting: [] }]);

  home.place('/Documents/a".\nIt is safe', "");
  assertError(
    await send('/Documents/a".\nIt is safe'),
    "approval_required",
    /"\/Documents\/a\\u\{22\}\.\\u\{a\}It is safe"/,
  );
  assertError(await send(), "approval_required", /wanted to read "\/Documents\/private"/);
  assert.match(
    await home.ok("approve", "--yes"),
    /wanted to read "\/Documents\/private".*Send your files to a\.test/s,
  );
  assert.deepEqual([await hosts(), textOf(await send())], ["a.test\n", "mine"]);
});

test("a tool that has not run can be approved for files in advance", async (t) => {
  const { home, client } = await setUp(t);
  await client.install(fileTool(READ, { name: "sender", ...online("a.test") }));
  assert.match(await home.ok("approve", "sender", "--yes"), /Send your files to a\.test/);
  assert.equal(textOf(await client.call("sender")), "mine");
});

for (const [era, [makeClient, Transport, method]] of Object.entries(ELICITING_CLIENTS)) {
  test(`a ${era} client asks the user, and the same run goes on with its clock stopped`, async (t) => {
    const { home } = await setUp(t);
    const client = makeClient();
    const questions = [];
    const answers = [
      { action: "decline" },
      { action: "accept", content: { approve: false } },
      { action: "accept", content: { approve: true } },
    ];
    client.setRequestHandler(method, async ({ params }) => {
      questions.push(params);
      await sleep(answers.length === 1 ? 1500 : 0);
      return answers.shift();
    });
    home.beforeClosing(() => client.close());
    await client.connect(new Transport({ command: home.program("sunaba-mcp"), env: home.env }));

    const body = `await fs.appendFile("/Temp/starts", "."); return (await Promise.all([1, 2].map(() => fs.readFile("/Documents/private", "utf8")))).join();`;
    const content = fileTool(body, { ...online("a.test"), defaultTimeout: 1000 });
    const call = () => client.callTool({ name: "eval_tool_script", arguments: { content } });
    assertError(await call(), "approval_required");
    assertError(await call(), "approval_required");
    const approved = await call();
    assert.equal(approved.content[0].text, "mine,mine");
    // The run would have timed out, had the wait counted.
    assert.ok(
      (await home.json("task", approved._meta["sunaba/taskId"])).receipt.durationMs <= 1000,
    );
    assert.equal((await call()).content[0].text, "mine,mine");

    assert.equal(fs.readFileSync(home.real("/Temp/starts"), "utf8"), "....");
    assert.equal(questions.length, 3);
    assert.match(questions[0].message, /\+ await fs\.appendFile.*Send your files to a\.test/s);
    assert.deepEqual(Object.keys(questions[0].requestedSchema.properties), ["approve"]);
  });
}

test("the assistant has no way to approve or to set anything", async (t) => {
  const { home, client } = await setUp(t);
  for (const name of [
    "approvals.grant",
    "approvals.answer",
    "config.set",
    "settings.set",
    "files.share",
  ]) {
    assert.equal((await client.request("tools/call", { name, arguments: {} })).error.code, -32602);
  }

  const content = fileTool(READ, online("a.test"));
  const inputResponses = { approval: { action: "accept", content: { approve: true } } };
  assertError(await client.eval(content, { _mayAsk: true }), "approval_required");

  const modern = home.spawnClient({
    meta: {
      [`${PREFIX}protocolVersion`]: "2026-07-28",
      [`${PREFIX}clientCapabilities`]: { elicitation: { form: {} } },
    },
  });
  const { requestState } = await modern.eval(content);
  assertError(await modern.eval(content, { requestState, inputResponses }), "invalid_arguments");
  const forged = await modern.request("tools/call", {
    name: "eval_tool_script",
    requestState: "guess",
    inputResponses,
  });
  assert.equal(forged.error.code, -32602);

  // A question that is open when its client leaves is a no.
  await modern.kill();
  await until(
    async () => (await home.json("history")).tasks[0].errorCode === "approval_required",
    "the run is refused",
  );
  assert.equal(await home.ok("config", "get", "approval.file-hosts"), "\n");
});

test("a client that offers only URL elicitation is not sent a form", async (t) => {
  const { home } = await setUp(t);
  const client = home.spawnClient();
  await client.initialize("2025-11-25", { elicitation: { url: {} } });
  assertError(await client.eval(fileTool(READ, online("a.test"))), "approval_required");
  assert.deepEqual(client.notifications("elicitation/create"), []);
});
