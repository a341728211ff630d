// Calling another tool is no way round an approval.

import assert from "node:assert/strict";
import { test } from "node:test";
import { KEY, setUp as setUpAccounts } from "../../plugins/accounts/tests/support.js";
import { caught, idOf, setUp, source } from "./support/calls.js";
import { ELICITING_CLIENTS } from "./support/eliciting.js";
import { until } from "./support/home.js";
import { assertError, textOf } from "./support/mcp.js";

const READ = 'return fs.readFile(input.path ?? "/Documents/a", "utf8");';
const SEND = "return (await fetch(`${input.url}/?${input.text}`)).text();";

async function setUpSites(t) {
  const { home, serve, add } = await setUpAccounts(t);
  const parts = await setUp(t, home);
  const site = await serve();
  const network = { networkEnabled: true, domainsAllowed: [site.host] };
  home.place("/Documents/a", "mine");
  await parts.install("reader", READ, { fsEnabled: true });
  await parts.install("sender", SEND, network);
  const send = (text, name = "sender") =>
    `tools.call("${name}", { url: "${site.url}", text: ${text} })`;
  return { ...parts, site, network, send, serve, add };
}

test("files and the network wait for approval wherever in the calls they meet", async (t) => {
  const { home, install, run, site, network, send } = await setUpSites(t);
  await install("relay", `return ${send("input.text")};`, { toolsAllowed: ["sender"] });
  const ways = [
    [`return (await fetch("${site.url}/?" + (await tools.call("reader")))).text();`, network],
    [`return ${send('await fs.readFile("/Documents/a", "utf8")')};`, { fsEnabled: true }],
    [`return ${send('await tools.call("reader")')};`],
    [`return ${send('await tools.call("reader")', "relay")};`],
  ];

  for (const [body, metadata] of ways) {
    assertError(
      await run(body, metadata),
      "approval_required",
      /count as one, which could send "\/Documents\/a" to 127/,
    );
  }
  assert.equal(site.requests.length, 0);
  assertError(await run(`await ${send("1")}; await tools.call("reader");`), "approval_required");

  // Each alone needs none.
  assert.equal(textOf(await run('return tools.call("reader");')), "mine");
  assert.equal(textOf(await run(`return ${send("1")};`)), "ok");

  const [, name] = textOf(await run(...ways[2])).match(/sunaba approve (script-\w+)/);
  assert.match(
    await home.ok("approve", name, "--yes"),
    /one reads "\/Documents\/a".*Send your files to 127/s,
  );
  for (const [body, metadata] of ways) {
    assert.equal(textOf(await run(body, metadata)), "ok");
  }
  assert.equal(site.requests.at(-1).url, "/?mine");
});

test("what one of the tools has just written is not private", async (t) => {
  const { home, install, run, network, send } = await setUpSites(t);
  await install("writer", 'await fs.writeFile("/Temp/made", "new");', { fsWriteEnabled: true });
  await install("editor", 'await fs.appendFile("/Documents/a", "!");', { fsWriteEnabled: true });

  const result = await run(
    `await tools.call("writer");
    await fs.appendFile("/Temp/made", "er");
    await fs.writeFile("/Temp/own", "s");
    const text = (await tools.call("reader", { path: "/Temp/made" })) + (await tools.call("reader", { path: "/Temp/own" }));
    return text + (await ${send("text")});`,
    { ...network, fsWriteEnabled: true },
  );
  assert.equal(result.content[0].text, "newersok");
  assertError(
    await run('await tools.call("reader", { path: "/Temp/made" });', network),
    "approval_required",
  );
  assertError(
    await run('await tools.call("editor"); await tools.call("reader");', network),
    "approval_required",
  );
  assert.equal(await home.ok("run", "reader"), "mine!\n");
});

test("private data stays so in a called tool's state, and in a sandboxId's globals", async (t) => {
  const { install, run, network, send } = await setUpSites(t);
  await install(
    "memo",
    'return input.text ? tool.state.set("text", input.text) : tool.state.get("text");',
  );
  await run('await tools.call("memo", { text: "plain" });');
  assert.equal(textOf(await run('return tools.call("memo");', network)), "plain");
  await run('await tools.call("memo", { text: await tools.call("reader") });');
  assertError(await run('return tools.call("memo");', network), "approval_required");

  assert.equal((await run(`await ${send("1")};`, {}, { sandboxId: "s" })).isError, false);
  assert.equal(
    (await run('globalThis.text = await tools.call("reader");', {}, { sandboxId: "s" })).isError,
    false,
  );
  assertError(await run(`await ${send("text")};`, {}, { sandboxId: "s" }), "approval_required");
});

test("an account's data waits before it meets another tool's host", async (t) => {
  const { home, install, run, serve, add, site, send, taskOf } = await setUpSites(t);
  const api = await serve((request, response) => response.end("inbox"));
  await add("mail", api);
  await install("mail", `return (await fetch("${api.url}", input)).text();`, {
    accounts: ["mail"],
  });
  const body = `return ${send('await tools.call("mail")')};`;

  const twice = await run('await tools.call("mail"); return tools.call("mail");');
  assert.equal(textOf(twice), "inbox");
  assert.deepEqual((await taskOf(idOf(twice))).receipt.accounts, [
    { name: "mail", reads: 2, writes: 0 },
  ]);
  assertError(await run(body), "approval_required", /What it reads with mail is private/);
  assertError(
    await run('await tools.call("reader"); await tools.call("mail");'),
    "approval_required",
  );
  assertError(
    await run('await tools.call("mail", { method: "POST" });'),
    "approval_required",
    /sunaba approve mail/,
  );

  await home.ok("approve", site.host, "--yes");
  assert.equal(textOf(await run(body)), "ok");
});

test('"*" is approved for the tool that has it and for its callers, as they are now', async (t) => {
  const { home, client, install, send } = await setUpSites(t);
  const anywhere = { networkEnabled: true, domainsAllowed: ["*"] };
  const top = `return ${send('await tools.call("reader")', "anywhere")};`;
  await install("anywhere", SEND, anywhere);
  await install("top", top, { toolsAllowed: ["*"] });
  const refused = (pattern) =>
    client.call("top", {}).then((result) => assertError(result, "approval_required", pattern));

  await refused(/through a tool that it calls.*sunaba approve top\nAnd: sunaba approve anywhere/);
  assert.match(
    await home.ok("approve", "top", "--yes"),
    /to any host on the internet.*this source only/,
  );
  await refused(/sunaba approve anywhere/);
  await home.ok("approve", "anywhere", "--yes");
  assert.equal(textOf(await client.call("top", {})), "ok");

  await install("anywhere", `${SEND} // Edited`, anywhere);
  await refused(/sunaba approve anywhere/);
  await home.ok("approve", "anywhere", "--yes");
  await install("top", `${top} // Edited`, { toolsAllowed: ["*"] });
  await refused(/sunaba approve top/);
});

test('approving a named host for a caller does not approve "*" for it', async (t) => {
  const { home, client, install, network, site, send } = await setUpSites(t);
  await install("top", `return ${send('await fs.readFile("/Documents/a", "utf8")')};`, {
    ...network,
    fsEnabled: true,
    toolsAllowed: ["sender"],
  });
  await home.ok("approve", "top", "--yes");
  assert.equal(textOf(await client.call("top", {})), "ok");

  await install("sender", SEND, { networkEnabled: true, domainsAllowed: ["*"], fsEnabled: true });
  await home.ok("approve", "sender", "--yes");
  assertError(await client.call("top", {}), "approval_required", /sunaba approve top/);
  assert.equal(site.requests.length, 1);
});

test("a secret reaches another tool only with approval, and is masked there too", async (t) => {
  const { home, client, install, run } = await setUpSites(t);
  await install("shower", "console.log(input.text); return { length: input.text.length };");
  await install(
    "holder",
    'return input.passes ? tools.call("shower", { text: tool.self.settings.key }) : tool.self.settings.key;',
    {
      toolsAllowed: ["shower"],
      settingsSchema: { properties: { key: { type: "string", format: "password" } } },
    },
  );
  await home.ok("settings", "set", "holder", "key", { input: KEY });

  assert.equal(
    textOf(await run('return [(await tools.call("holder")).length];')).split("\n")[0],
    "[8]",
  );
  assertError(
    await client.call("holder", { passes: true }),
    "approval_required",
    /arguments may hold a secret of the tool holder.*approve shower/,
  );
  await home.ok("approve", "shower", "--yes");
  const result = await client.call("holder", { passes: true });
  assert.deepEqual(result.structuredContent, { length: KEY.length });
  assert.equal((await home.json("task", `${idOf(result)}.1`)).console, "[secret]\n");

  await install("shower", "return btoa(input.text.slice(1));");
  assertError(await client.call("holder", { passes: true }), "approval_required");
});

test("a file with a called tool's secret is not its caller's to read", async (t) => {
  const { home, install, run } = await setUpSites(t);
  await install("holder", 'await fs.writeFile("/Temp/a", input.plain ?? tool.self.settings.key);', {
    fsWriteEnabled: true,
    settingsSchema: { properties: { key: { type: "string", format: "password" } } },
  });
  await home.ok("settings", "set", "holder", "key", { input: KEY });
  const body = `await tools.call("holder", input); return ${caught('fs.readFile("/Temp/a", "utf8")')};`;

  assert.equal(
    (await run(body, { fsEnabled: true }, { arguments: { plain: "x" } })).content[0].text,
    "x",
  );
  assert.equal((await run(body, { fsEnabled: true })).content[0].text, "approval_required");
});

test("a secret from a file stays with the sources that are approved for it", async (t) => {
  const { home, client, install, run } = await setUpSites(t);
  await install("holder", 'await fs.writeFile("/Temp/a", tool.self.settings.key);', {
    fsWriteEnabled: true,
    settingsSchema: { properties: { key: { type: "string", format: "password" } } },
  });
  await home.ok("settings", "set", "holder", "key", { input: KEY });
  assertError(
    await run(
      'await tools.call("holder"); await fs.appendFile("/Temp/a", "!"); await fs.readFile("/Temp/a");',
      { fsWriteEnabled: true },
    ),
    "approval_required",
  );

  await install("helper", "return { length: input.text.length };");
  await install(
    "user",
    'return tools.call("helper", { text: await fs.readFile("/Temp/a", "utf8") });',
    {
      fsEnabled: true,
      toolsAllowed: ["helper"],
    },
  );
  for (const name of ["user", "helper"]) {
    const refused = await client.call("user", {});
    assertError(
      refused,
      "approval_required",
      new RegExp(`secret of the tool holder.*approve ${name}`),
    );
    assert.doesNotMatch(textOf(refused), /Failed calls/);
    await home.ok("approve", name, "--yes");
  }
  assert.deepEqual(await client.ok("user", {}), { length: KEY.length + 1 });
});

test("a watch waits for the hosts of the tools that it calls, and loses no file", async (t) => {
  const { home, install, site, send } = await setUpSites(t);
  await install("top", `return ${send('await tools.call("reader", { path: input.files[0] })')};`, {
    fsEnabled: true,
    toolsAllowed: ["reader", "sender"],
  });
  await home.ok("schedule", "add", "top", "--watch", "/Downloads");
  home.place("/Downloads/a", "new");
  await until(async () => (await home.json("approve")).waiting.includes("top"), "it waits");
  assert.equal((await home.json("history")).tasks.length, 0);

  await home.ok("approve", "top", "--yes");
  await until(() => site.requests[0]?.url === "/?new", "the file is sent");
});

test("approval.always covers a tool that only calls others", async (t) => {
  const { home, client, install } = await setUpSites(t);
  await install("top", 'return tools.call("reader");', { toolsAllowed: ["reader"] });
  await home.ok("config", "set", "approval.always", "true");

  for (const name of ["top", "reader"]) {
    assertError(
      await client.call("top", {}),
      "approval_required",
      new RegExp(`sunaba approve ${name}`),
    );
    await home.ok("approve", name, "--yes");
  }
  assert.equal(textOf(await client.call("top", {})), "mine");
});

for (const [era, [makeClient, Transport, method]] of Object.entries(ELICITING_CLIENTS)) {
  test(`a ${era} client is asked once for calls that wait together`, async (t) => {
    const { home, site, send } = await setUpSites(t);
    const client = makeClient();
    const answers = [false, true];
    client.setRequestHandler(method, () => ({
      action: "accept",
      content: { approve: answers.shift() },
    }));
    home.beforeClosing(() => client.close());
    await client.connect(new Transport({ command: home.program("sunaba-mcp"), env: home.env }));
    const content = source(
      `const text = await tools.call("reader");
      return Promise.all([1, 2, 3].map(async () => ${caught(send("text"))}));`,
      { toolsAllowed: ["*"] },
    );
    const outcomes = async () =>
      JSON.parse(
        (await client.callTool({ name: "eval_tool_script", arguments: { content } })).content[0]
          .text,
      );

    assert.deepEqual(
      [await outcomes(), site.requests.length],
      [Array(3).fill("approval_required"), 0],
    );
    assert.deepEqual([await outcomes(), answers], [Array(3).fill("ok"), []]);
  });
}
