// Settings, secrets and state, with the master key in a file.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { Home, fileTool, snapshot, until } from "./support/home.js";
import { assertError, textOf } from "./support/mcp.js";

const SECRET = 'p@ss "wörd"/+1~';
const settingsSchema = {
  properties: {
    key: { type: "string", format: "password" },
    other: { type: "string", format: "password" },
    port: { type: "integer", minimum: 1, default: 80 },
    pin: { type: "string" },
  },
  required: ["key", "port"],
};
const version = (body, more) => fileTool(body, { name: "api", settingsSchema, ...more });
const MASKED = "Some of this output matched a secret of the tool's, and was masked.";
const LENGTH = "return tool.self.settings.key.length;";

async function setUp(t, body = LENGTH, more = {}) {
  const home = Home.for(t);
  await home.useKeyFile();
  const client = await home.connect();
  const installed = await client.install(version(body, more));
  const set = (key, input) => home.cli("settings", "set", "api", key, { input });
  return { home, client, installed, set };
}

test("the user enters settings, which are checked, and stored encrypted", async (t) => {
  const { home, client, installed, set } = await setUp(
    t,
    "return { ...tool.self.settings, key: [...tool.self.settings.key].reverse().join('') };",
  );
  assert.deepEqual(installed.missingSettings, ["key"]);
  assertError(await client.call("api"), "settings_required", /sunaba settings set api key/);

  await set("key", `${SECRET}\r\n`);
  await set("pin", "007654321");
  assert.deepEqual(await client.ok("api"), {
    key: [...SECRET].reverse().join(""),
    pin: "007654321",
    port: 80,
  });
  assert.match((await set("port", "0")).stderr, /^invalid_arguments: .*\nport: 0 is less than 1/);
  assert.match((await set("port", "many")).stderr, /^invalid_arguments/);
  assert.match((await set("prot", "1")).stderr, /^not_found/);
  await set("port", "8443\n");
  assert.equal(
    await home.ok("settings", "list", "api"),
    'key = (set)\nother = (not set)\nport = 8443\npin = "007654321"\n',
  );
  assert.ok(!(await home.ok("settings", "list", "api", "--json")).includes("p@ss"));

  assert.equal(fs.statSync(path.join(home.scratch, "master.key")).mode & 0o777, 0o600);
  assert.doesNotMatch(home.sql("SELECT * FROM sealed"), /p@ss|007654321/);
  await home.ok("settings", "unset", "api", "key");
  assertError(await client.call("api"), "settings_required");
});

test("a secret is masked in results, logs, progress, errors, receipts and history", async (t) => {
  const { home, client, set } = await setUp(
    t,
    `
    const { key } = tool.self.settings;
    const base64 = (text) => Buffer.from(text).toString("base64");
    const forms = [key, JSON.stringify(key), encodeURIComponent(key), new URLSearchParams({ key }) + "", new URL("http://a/?" + key).search, base64(key), "Basic " + base64("u:" + key), base64("me:" + key + "!")];
    console.log(forms, { key });
    tool.progress(1, 2, key);
    tool.notify(key, key);
    await fs.writeFile("/Temp/" + encodeURIComponent(key), "");
    if (input.fail) throw new Error(key);
    return { forms, [key]: 1 };`,
    { fsWriteEnabled: true },
  );
  await set("key", SECRET);

  const result = await client.call("api", {}, { progressToken: 1 });
  assert.ok(
    result.structuredContent.forms.every((form) => form.includes("[secret]")),
    textOf(result),
  );
  assertError(await client.call("api", { fail: true }), "tool_error", /Error: \[secret\]/);
  const { stdout, stderr } = await home.cli("run", "api");
  await home.ok("stop");
  const stored = fs.readFileSync(path.join(home.folder, "sunaba.db"), "utf8");
  assert.doesNotMatch(
    [...client.lines, stdout, stderr, stored, home.log()].join(),
    /p@ss|p%40ss|cEBzcy/,
  );
});

test("changed code gets no secret until the user approves, having seen the difference", async (t) => {
  const { home, client, set } = await setUp(t);
  await set("key", "123456");
  await client.install(version(LENGTH));
  assert.equal(textOf(await client.call("api")), "6");

  // Not by dropping the mark from the schema, and not by having another value entered.
  await client.install(
    version("return tool.self.settings.key.split('').join();", {
      settingsSchema: { properties: { ...settingsSchema.properties, key: {} } },
    }),
  );
  assert.match((await set("other", "abcdef")).stderr, /sunaba approve api/);
  await set("pin", "1");
  assertError(await client.call("api"), "approval_required", /sunaba approve api/);
  assert.equal(
    await client.value(fileTool("return Object.keys(tool.self.settings).length;", { name: "api" })),
    0,
  );
  assert.deepEqual(await home.json("approve"), { waiting: ["api"] });

  const unattended = await home.cli("approve", "api");
  assert.equal(unattended.status, 1);
  assert.match(
    unattended.stdout,
    /^- return tool\.self\.settings\.key\.length;\n\+ return .*split.*Use the secrets/ms,
  );
  assert.equal((await home.atTerminal(["approve"], [["[y/N]", "n"]])).status, 0);
  assertError(await client.call("api"), "approval_required");
  await home.atTerminal(["approve", "api"], [["[y/N]", "y"]]);
  assert.equal(textOf(await client.call("api")), "1,2,3,4,5,6");
  assert.deepEqual(await home.json("approve"), { waiting: [] });
});

test("a secret entered for one source is not given to an earlier one, nor to a new tool of that name", async (t) => {
  const { client, set } = await setUp(t);
  await set("key", "first-key");
  await client.install(version("return 2;"));
  await set("key", "second-key");
  assert.equal(textOf(await client.call("api")), "2");
  await client.install(version(LENGTH));
  assertError(await client.call("api"), "approval_required");

  await client.ok("uninstall_tool", { name: "api" });
  await client.install(version("return 2;"));
  assertError(await client.call("api"), "settings_required");
});

test("a setting becomes a secret when a later version marks it", async (t) => {
  const { home, client, set } = await setUp(t, "return tool.self.settings.key;", {
    settingsSchema: { properties: { key: {} } },
  });
  await set("key", "Plain-At-First");
  assert.equal(textOf(await client.call("api")), "Plain-At-First");

  await client.install(
    version(
      "console.log({ a: 'x'.repeat(9990) + tool.self.settings.key }); await fetch(`http://${tool.self.settings.key}.test`);",
    ),
  );
  await home.ok("approve", "api", "--yes");
  assert.doesNotMatch(
    textOf(await client.call("api")) + (await home.ok("settings", "list", "api")),
    /plain-at/i,
  );
});

test("a run that outlives its tool stores nothing under its name", async (t) => {
  const { home, client } = await setUp(t);
  const body =
    "for (;;) { await tool.state.set('k', 1); await new Promise((resolve) => setTimeout(resolve, 10)); }";
  await client.install(fileTool(body, { name: "lingering" }));
  const { taskId } = await client.ok("call_tool", { name: "lingering", waitMs: 100 });
  await client.ok("uninstall_tool", { name: "lingering" });
  assertError(await client.call("get_call_tool_result", { taskId }), "permission_denied");
  assert.equal(home.sql("SELECT count (*) FROM state WHERE tool = 'lingering'"), "0");
});

test("approve --for covers edits with the same permissions, for that long", async (t) => {
  const { home, client, set } = await setUp(t);
  await set("key", "123456");
  await home.ok("approve", "api", "--yes", "--for", "1h");
  await client.install(version("return 'edited';"));
  assert.equal(textOf(await client.call("api")), "edited");

  await client.install(version("return 1;", { networkEnabled: true, domainsAllowed: ["a.test"] }));
  assertError(await client.call("api"), "approval_required");
  home.sql("UPDATE approvals SET until_ms = until_ms - 3600 * 1000");
  await client.install(version("return 'late';"));
  assertError(await client.call("api"), "approval_required");
  assert.equal((await home.cli("approve", "api", "--for", "soon")).status, 2);
});

test("no new master key is made while encrypted settings exist", async (t) => {
  const { home, client, set } = await setUp(t);
  await set("key", "123456");
  const file = path.join(home.scratch, "master.key");
  const key = fs.readFileSync(file);

  fs.rmSync(file);
  assert.match((await set("pin", "1")).stderr, /no new one is made/);
  assertError(await client.call("api"), "settings_required", /no new one is made/);
  assert.equal(fs.existsSync(file), false);
  fs.writeFileSync(file, Buffer.alloc(32).toString("base64"));
  assert.match((await set("pin", "1")).stderr, /not the one/);

  fs.writeFileSync(file, key);
  assert.equal(textOf(await client.call("api")), "6");
});

test("with no keyring, settings set offers a key file, and never shows what is typed", async (t) => {
  const home = Home.for(t);
  await home.ok("install", home.file("api.mjs", version(LENGTH)));
  assert.match(
    (await home.cli("settings", "set", "api", "key", { input: "x" })).stderr,
    /config set secrets\.key-file/,
  );

  const { status, screen } = await home.atTerminal(
    ["settings", "set", "api", "key"],
    [
      ["Value of key", "typed-secret"],
      ["[y/N]", "y"],
    ],
  );
  assert.deepEqual([status, screen.includes("typed-secret")], [0, false]);
  assert.equal(await home.ok("run", "api"), "12\n");
});

test("tool.state is private to a tool, durable across versions, and at most 1 MB", async (t) => {
  const { home, client } = await setUp(t);
  const body = "return { got: await tool.state[input.method](input.key ?? 'k', input.value) };";
  await Promise.all(["one", "two"].map((name) => client.install(fileTool(body, { name }))));
  const value = { text: "a\0\ud800", list: [1e21, null] };

  await client.ok("one", { method: "set", value });
  await home.ok("stop");
  await client.install(fileTool(`${body} // changed`, { name: "one" }));
  assert.deepEqual(await client.ok("one", { method: "get" }), { got: value });
  assert.deepEqual(await client.ok("two", { method: "get" }), {});
  assertError(
    await client.eval(fileTool(body, { name: "one" }), { arguments: { method: "get" } }),
    "permission_denied",
    /installed/,
  );

  await client.ok("one", { method: "set", value: "x".repeat(700_000) });
  assertError(
    await client.call("one", { method: "set", key: "more", value: "x".repeat(400_000) }),
    "too_large",
    /1 MB/,
  );
  await client.ok("one", { method: "delete" });
  await client.ok("one", { method: "set", key: "more", value: "x".repeat(400_000) });
});

test("tool.secrets are encrypted, masked and approved as secret settings are", async (t) => {
  const { home, client } = await setUp(t);
  const body = `const old = await tool.secrets.get("token"); const next = "token-" + (old?.length ?? 0) + "-abc"; console.log(next);
    await tool.secrets.set("token", next); return { old, length: old?.length };`;
  await client.install(fileTool(body, { name: "rotating" }));

  assert.equal(textOf(await client.call("rotating")), `{}\nConsole output:\n[secret]\n\n${MASKED}`);
  assert.deepEqual(await client.ok("rotating"), { old: "[secret]", length: 11 });
  await client.install(
    fileTool(
      "await tool.secrets.delete('token'); return { old: await tool.secrets.get('token') };",
      { name: "rotating" },
    ),
  );
  assertError(await client.call("rotating"), "approval_required");
  await home.ok("approve", "rotating", "--yes");
  assert.deepEqual(await client.ok("rotating"), {});

  await home.ok("stop");
  assert.doesNotMatch(Object.values(snapshot(home.folder)).join(), /token-\d+-abc/);
});

test("a secret that is written in pieces is masked in the live output too", async (t) => {
  const home = Home.for(t);
  await home.useKeyFile();
  const source = fileTool(
    `const token = "token-砂-abcdef";
     await tool.secrets.set("token", token);
     for (const piece of [..."a " + token + token + " b ", token.slice(0, 8), "! ", token.slice(0, 3)]) process.stdout.write(piece);`,
    { name: "pieces" },
  );
  await home.ok("install", home.file("pieces.mjs", source));
  assert.match(
    (await home.cli("run", "pieces")).stderr,
    /^a (\[secret\])+ b token-砂-! tok\nNote: .*masked\.\n$/,
  );
});

test("masking keeps each value's type, and the reply says when it happened", async (t) => {
  const { client, set } = await setUp(t, "return input;");
  await set("key", "100234");

  const clean = await client.call("api", { total: 1002345 });
  assert.deepEqual([clean.structuredContent, clean.content.length], [{ total: 1002345 }, 1]);
  const masked = await client.call("api", { pin: 100234, text: "pin 100234" });
  assert.deepEqual(masked.structuredContent, { pin: 0, text: "pin [secret]" });
  assert.match(textOf(masked), /was masked: a number is shown as 0/);
});

test("tool.secrets calls at once take effect in order, and within the limit", async (t) => {
  const { client } = await setUp(t);
  const body = `const { get, set, delete: remove } = tool.secrets;
    const seen = await Promise.all([1, 2, 3, 4, 5].flatMap((n) => [set("k", "v" + n), get("k"), remove("k"), get("k")]));
    const outcomes = await Promise.allSettled(Array.from({ length: 110 }, (_, i) => set("k" + i, "v")));
    return { seen: seen.join(""), refused: outcomes.flatMap(({ reason }, i) => reason?.code === "too_large" ? i : []) };`;
  await client.install(fileTool(body, { name: "many" }));
  assert.deepEqual(await client.ok("many"), {
    seen: "v1v2v3v4v5",
    refused: Array.from({ length: 10 }, (_, i) => 100 + i),
  });
});

test("no tool.secrets call lands after an uninstall", async (t) => {
  const { home, client } = await setUp(t);
  const body = `const set = (i) => tool.secrets.set("k" + i % 90, "value-" + i);
    for (;;) await Promise.all(Array.from({ length: 200 }, (_, i) => set(i)));`;
  const count = () => home.sql("SELECT count (*) FROM sealed WHERE tool = 'busy'");
  await client.install(fileTool(body, { name: "busy" }));
  const { taskId } = await client.ok("call_tool", { name: "busy", waitMs: 0 });
  await until(() => count() !== "0", "it has stored one");
  await client.ok("uninstall_tool", { name: "busy" });
  assertError(await client.call("get_call_tool_result", { taskId }), "permission_denied");
  await home.ok("stop");
  assert.equal(count(), "0");
});

test("the command line tells of a setting's default, and of a tool's browser", async (t) => {
  const { home } = await setUp(t, LENGTH, { type: "puppeteer" });
  assert.equal(
    await home.ok("settings", "list", "api"),
    "key = (required, not set)\nother = (not set)\nport = 80 (the default)\npin = (not set)\n",
  );
  assert.match(await home.ok("show", "api"), /: uses a browser; no network; no files\n/);
});
