// Seeing what holds an approval, taking it back, and which tools have used what.

import assert from "node:assert/strict";
import path from "node:path";
import { test } from "node:test";
import { FETCH, setUp, source } from "../../plugins/accounts/tests/support.js";
import { calling, mockCommand } from "../../plugins/mcp-client/tests/support.js";
import { fileTool, until } from "./support/home.js";
import { assertError } from "./support/mcp.js";

const POST = { method: "POST", body: "x" };
const READ = "await fs.readFile('/Documents/a.txt');";
const namesOf = (items) => items.map(({ name }) => name);

async function setUpTools(t) {
  const context = await setUp(t);
  const { home, client } = context;
  const site = await context.serve();
  await context.add("api", site);
  await home.ok("files", "put", home.file("a.txt", "mine"), "/Documents/");
  return {
    ...context,
    site,
    install: (text) => home.ok("install", home.file("tool.mjs", text)),
    run: (name, args = { url: site.url, init: POST }) =>
      client.call("call_tool", { name, arguments: args }),
    async assertFails(pattern, ...args) {
      const { status, stderr } = await home.cli(...args);
      assert.match(stderr, pattern);
      assert.notEqual(status, 0);
    },
  };
}

test("a revoked tool is refused again, in each of its versions", async (t) => {
  const { home, install, run, assertFails } = await setUpTools(t);
  for (const [name, comment] of [
    ["other", ""],
    ["post", ""],
    ["post", "// 2"],
  ]) {
    await install(source(FETCH + comment, { name }));
    assertError(await run(name), "approval_required");
    await home.ok("approve", name, "--yes");
    assert.ok(!(await run(name)).isError);
  }
  assert.match(
    await home.ok("approvals"),
    /^post\n {2}May act as you with the accounts api\n {2}Since /,
  );

  assert.equal(await home.ok("revoke", "post"), "Revoked post\n");
  assert.deepEqual(namesOf((await home.json("approvals")).approvals), ["other"]);
  assert.deepEqual((await home.json("approve")).waiting, []);
  assertError(await run("post"), "approval_required");
  await home.ok("rollback", "post");
  assertError(await run("post"), "approval_required");
  assert.ok(!(await run("other")).isError);
  await assertFails(/^not_found: post holds no approval/, "revoke", "post");

  await home.ok("uninstall", "other");
  assert.deepEqual(await home.json("approvals"), { approvals: [], hosts: [] });
});

test("a revoked approval does not come back with an uninstalled copy of its tool", async (t) => {
  const { home, install, run } = await setUpTools(t);
  const approveAndRemove = async (revokes) => {
    await install(source(FETCH, { name: "post" }));
    assertError(await run("post"), "approval_required");
    await home.ok("approve", "post", "--yes");
    if (revokes) {
      await home.ok("revoke", "post");
    }
    await home.ok("uninstall", "post");
    return (await home.json("history")).tasks[0].taskId;
  };

  const first = await approveAndRemove(false);
  await approveAndRemove(true);
  await home.ok("undo", first);
  assertError(await run("post"), "approval_required");
});

test("a timed approval is extended, and revoking it ends its cover of edits and its run", async (t) => {
  const { home, site, install, run, assertFails } = await setUpTools(t);
  const edits = async () => (await home.json("approvals")).approvals[0].editsUntil;
  await install(source(FETCH, { name: "post" }));
  await home.ok("approve", "post", "--yes");
  await assertFails(/no timed approval/, "extend", "post");
  await home.ok("approve", "post", "--yes", "--for", "10m");
  const before = await edits();
  await home.ok("extend", "post");
  assert.ok(Date.parse(await edits()) - Date.parse(before) >= 50 * 60_000);

  const waits =
    "await fetch(input.url, input.init); await new Promise((r) => setTimeout(r, 60000));";
  await install(source(waits, { name: "post" }));
  let hasPosted = false;
  site.answer = (request, response) => response.end(String((hasPosted = true)));
  const running = run("post");
  await until(() => hasPosted, "the edited tool has posted");
  assert.equal((await home.json("revoke", "post")).stopped.length, 1);
  assertError(await running, "cancelled");
  assertError(await run("post"), "approval_required");
});

test("a revoked script is refused again", async (t) => {
  const { home, site, request } = await setUpTools(t);
  assertError(await request(site.url, POST), "approval_required");
  await home.ok("approve", "--yes");
  assert.ok(!(await request(site.url, POST)).isError);
  const [{ name, isScript }] = (await home.json("approvals")).approvals;
  assert.ok(isScript);
  await home.ok("revoke", name);
  assertError(await request(site.url, POST), "approval_required");
});

test("a revoked host gets no more files, and takes with it those that it covers", async (t) => {
  const { home, site, install, run, assertFails } = await setUpTools(t);
  const metadata = {
    name: "send",
    fsEnabled: true,
    networkEnabled: true,
    domainsAllowed: [site.host],
  };
  await install(fileTool(`${READ} return 1;`, metadata));
  assertError(await run("send"), "approval_required");
  await home.ok("approve", "send", "--yes");
  await home.ok("approve", "a.example.com", "--yes");
  await home.ok("approve", "*.example.com", "--yes");
  assert.ok(!(await run("send")).isError);

  const { approvals, hosts } = await home.json("approvals");
  assert.deepEqual([approvals, namesOf(hosts)], [[], [site.host, "*.example.com"]]);
  assert.ok(hosts.every(({ since }) => Date.parse(since) > 0));
  await assertFails(/as part of \*\.example\.com/, "revoke", "a.example.com");
  await home.ok("revoke", "*.example.com");
  assert.equal(await home.ok("config", "get", "approval.file-hosts"), `${site.host}\n`);
  assert.ok(!(await run("send")).isError);

  assert.match(
    await home.ok("revoke", "send"),
    new RegExp(`To end that: sunaba revoke '${site.host}'`),
  );
  await home.ok("revoke", site.host);
  assert.deepEqual((await home.json("approve")).waiting, []);
  assertError(await run("send"), "approval_required");
});

test("a tool that is revoked loses its secrets, and the files that hold another's", async (t) => {
  const { home, install, run } = await setUpTools(t);
  const settingsSchema = {
    type: "object",
    properties: { key: { type: "string", format: "password" } },
  };
  const writes = "await fs.writeFile('/Documents/a.txt', tool.self.settings.key); return 1;";
  await install(fileTool(writes, { name: "keeper", fsWriteEnabled: true, settingsSchema }));
  await home.ok("settings", "set", "keeper", "key", { input: "a long secret" });
  assert.ok(!(await run("keeper", {})).isError);
  await install(fileTool(`${READ} return 1;`, { name: "reader", fsEnabled: true }));
  assertError(await run("reader"), "approval_required");
  await home.ok("approve", "reader", "--yes");
  assert.ok(!(await run("reader")).isError);
  assert.match(
    await home.ok("approvals"),
    /hold the secrets of keeper\n.*\nkeeper\n {2}Gets its secrets/,
  );

  for (const name of ["reader", "keeper"]) {
    await home.ok("revoke", name);
    assertError(await run(name, {}), "approval_required");
  }
});

test("each folder, account, server and host knows which tools may use it, and which have", async (t) => {
  const { home, client, site, add, install, run, assertFails } = await setUpTools(t);
  const uses = async (...args) => {
    const { allowed, uses } = await home.json("uses", ...args);
    return [namesOf(allowed), namesOf(uses)];
  };
  for (const name of ["photos", "photos2"]) {
    await home.ok("files", "share", path.dirname(home.file(`${name}/a`, "")), name);
  }
  await home.ok("server", "add", "mock", "--allow-writes", "--", ...mockCommand());
  await install(source(FETCH, { name: "get" }));
  await install(source("return 1;", { name: "idle" }));
  await install(
    fileTool("await fs.readFile('/Shared/photos/a'); return 1;", { name: "look", fsEnabled: true }),
  );
  await install(calling("return tools.call('mock/echo', {});", "mock", { name: "relay" }));
  for (const name of ["get", "idle", "look", "relay"]) {
    await run(name, { url: site.url });
  }
  const last = await run("get", { url: site.url });
  assert.deepEqual(await uses("folder"), [["look"], []]);
  await client.eval(fileTool(`${READ} return 1;`));

  assert.deepEqual(await uses("account", "api"), [["get", "idle"], ["get"]]);
  assert.deepEqual(await uses("host", site.host), [["get", "idle"], ["get"]]);
  assert.deepEqual((await uses("host", "*"))[1], ["get"]);
  assert.deepEqual(await uses("server", "mock"), [["relay"], ["relay"]]);
  assert.deepEqual(await uses("folder", "photos"), [["look"], ["look"]]);
  assert.deepEqual(await uses("folder", "photos2"), [["look"], []]);
  assert.deepEqual(await uses("folder"), [["look"], [undefined]]);
  assert.match(
    await home.ok("uses", "account", "api"),
    new RegExp(`get, last at .*, in ${last._meta["sunaba/taskId"]}`),
  );

  await home.ok("account", "rm", "api");
  await assertFails(/^not_found: There is no account named "api"/, "uses", "account", "api");
  await add("api", site);
  assert.deepEqual((await uses("account", "api"))[1], []);
  await assertFails(/Give folder, account/, "uses", "account");
});
