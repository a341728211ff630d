// What an account needs the user's approval for.

import assert from "node:assert/strict";
import { test } from "node:test";
import { until } from "../../../tests/e2e/support/home.js";
import { assertError, textOf } from "../../../tests/e2e/support/mcp.js";
import { FETCH, setUp, source } from "./support.js";

const POST = { method: "POST", body: "x" };
const assertOk = (result) => assert.equal(result.content[0].text, '["ok"]');

test("any source reads, and one that writes waits for its own approval", async (t) => {
  const { home, client, serve, add, receiptOf } = await setUp(t);
  const site = await serve();
  await add("api", site);
  const install = (edit) => client.install(source(`${FETCH} // ${edit}`, { name: "send" }));
  const send = (init) => client.call("send", { url: `${site.url}/issues`, init });

  await install(1);
  assertOk(await send());
  assert.equal((await send({ method: "HEAD" })).isError, false);
  assertError(
    await send(POST),
    "approval_required",
    /"POST .*\/issues".*--allow-writes.*sunaba approve send/,
  );
  assert.doesNotMatch(textOf(await send({ method: "DELETE" })), /--allow-writes/);
  assertError(await send(POST), "approval_required");
  assert.equal(site.requests.length, 2);

  assert.match(
    await home.ok("approve", "send", "--yes"),
    /It wanted to send "POST .*as you, in: api/s,
  );
  const result = await send(POST);
  assertOk(result);
  assert.deepEqual((await receiptOf(result)).accounts, [{ name: "api", reads: 0, writes: 1 }]);
  assert.match(
    await home.ok("task", result._meta["sunaba/taskId"]),
    /Account: api, 0 reads and 1 write\n/,
  );

  await install(2);
  assertOk(await send());
  assertError(await send(POST), "approval_required");

  // An account that takes the name of a removed one does not inherit its approvals.
  await home.ok("approve", "send", "--yes");
  await home.ok("account", "rm", "api");
  await add("api", site);
  assertError(await send(POST), "approval_required");
});

test("a GET that stands for another method is a write", async (t) => {
  const { serve, add, request } = await setUp(t);
  const site = await serve();
  await add("api", site);

  for (const [query, headers] of [
    ["", { "X-HTTP-Method-Override": "DELETE" }],
    ["", { "x-http-method": "put" }],
    ["", { "X-Method-Override": "PURGE" }],
    ["?_method=DELETE"],
    ["?a=1&%5Fmethod=post"],
    ["?method=delete"],
  ]) {
    assertError(await request(site.url + query, { headers }), "approval_required");
  }
  assert.equal(site.connections, 0);
  for (const query of ["?method=photos.search", "?payment_method=card", "?_method=GET"]) {
    assertOk(await request(site.url + query));
  }
});

test("--allow-writes never asks, --ask-always always does, and set changes that", async (t) => {
  const { home, serve, add, request } = await setUp(t);
  const site = await serve();
  await add("api", site, "--allow-writes");
  assertOk(await request(site.url, POST));

  await home.ok("account", "set", "api", "--ask-always");
  const refused = await request(site.url);
  assertError(refused, "approval_required", /approves each source that uses/);
  await home.ok("approve", textOf(refused).match(/script-\w+/)[0], "--yes");
  assertOk(await request(site.url));

  await home.ok("account", "set", "api");
  assertOk(await request(site.url, {}, { description: "edited" }));
  assertError(await request(site.url, POST, { description: "edited" }), "approval_required");
});

test("a client's prompt approves a write, and the run goes on", async (t) => {
  const { home, serve, add } = await setUp(t);
  const site = await serve();
  await add("api", site);
  const client = home.spawnClient();
  await client.initialize("2025-11-25", { elicitation: {} });

  const call = client.eval(source(FETCH), { arguments: { url: site.url, init: POST } });
  const { id, params } = await until(
    () => client.messages.find(({ method }) => method === "elicitation/create"),
    "it asks",
  );
  assert.match(params.message, /It wanted to send "POST/);
  assert.equal(site.connections, 0);
  client.write(
    `${JSON.stringify({ jsonrpc: "2.0", id, result: { action: "accept", content: { approve: true } } })}\n`,
  );
  assertOk(await call);

  // It is not asked for what could not be granted.
  const shared = { arguments: { url: site.url, init: POST }, sandboxId: "a" };
  assertError(await client.eval(source(FETCH), shared), "approval_required", /leave sandboxId out/);
  assert.equal(client.messages.filter(({ method }) => method === "elicitation/create").length, 1);
});

test("an approval does not cover an account that became guarded after it", async (t) => {
  const { home, client, serve, add } = await setUp(t);
  const [site, other] = [await serve(), await serve()];
  await add("api", site);
  await add("second", other, "--allow-writes");
  await client.install(source(FETCH, { name: "send", accounts: ["api", "second"] }));
  const send = ({ url }) => client.call("send", { url, init: POST });
  await home.ok("approve", "send", "--yes");
  await send(site);
  await home.ok("approve", "send", "--yes");

  await home.ok("account", "set", "second", "--allow-writes");
  assertOk(await send(site));
  await home.ok("account", "set", "second");
  assertError(await send(other), "approval_required");
});

test("a new account of the same name does not get what the old one gave", async (t) => {
  const { home, client, serve, add, request } = await setUp(t);
  const [site, other] = [await serve(), await serve()];
  await add("api", site);
  assertOk(await request(site.url, {}, {}, { sandboxId: "a" }));
  await client.install(
    source(`return input.sets ? tool.state.set("a", "ok") : [await tool.state.get("a")];`, {
      name: "keep",
    }),
  );
  const rehearsal = await client.call("call_tool", {
    name: "keep",
    arguments: { sets: true },
    dryRun: true,
  });

  await home.ok("account", "rm", "api");
  await add("api", other);
  await home.ok("apply", rehearsal._meta["sunaba/taskId"]);
  assertError(await client.call("keep"), "approval_required", /account api \(removed\)/);
  assertError(
    await request(other.url, {}, {}, { sandboxId: "a" }),
    "permission_denied",
    /replaced/,
  );
  assertOk(await request(other.url, {}, {}, { sandboxId: "b" }));
});

test("a watch keeps its files until the account is there, and may be written with", async (t) => {
  const { home, client, serve, add } = await setUp(t);
  const site = await serve();
  await client.install(
    source(`await fetch("${site.url}", { method: "POST", body: JSON.stringify(input) });`, {
      name: "send",
      fsEnabled: true,
    }),
  );
  await client.ok("schedule_tool", { name: "send", watch: { path: "/Downloads" } });
  home.place("/Downloads/a.txt", "a");
  const waitsFor = (reason) =>
    until(
      async () => (await client.ok("list_schedules")).schedules[0].waitingFor === reason,
      `it waits for ${reason}`,
    );

  await waitsFor("settings");
  await add("api", site);
  await waitsFor("approval");
  assert.match(await home.ok("approve", "send", "--yes"), /as you, in: api.*Send your files/s);
  await until(() => site.requests.length === 1, "the file is sent");
});

test("a rehearsal reads with an account, and never writes", async (t) => {
  const { serve, add, request } = await setUp(t);
  const site = await serve();
  await add("api", site, "--allow-writes");
  const rehearse = (init) => request(site.url, init, {}, { dryRun: true });

  assertOk(await rehearse());
  assert.match(textOf(await rehearse(POST)), /rehearsed/);
  assert.match(
    textOf(await rehearse({ headers: { "x-http-method-override": "PUT" } })),
    /rehearsed/,
  );
  assert.equal(site.requests.length, 1);
});

test("an account with any other host, or another account, waits before it starts", async (t) => {
  const { home, serve, add, request } = await setUp(t);
  const [site, other] = [await serve(), await serve()];
  await add("api", site);
  await add("second", other);
  const withHosts = (...domainsAllowed) =>
    request(site.url, {}, { networkEnabled: true, domainsAllowed });
  const withBoth = () => request(site.url, {}, { accounts: ["api", "second"] });

  assertError(await withHosts(other.host), "approval_required", /reads with api is private/);
  assertError(await withHosts("*"), "approval_required", /any host/);
  assertError(await withBoth(), "approval_required");
  assert.equal(site.connections, 0);
  assertOk(await withHosts(site.host));

  await home.ok("approve", other.host, "--yes");
  assertOk(await withHosts(other.host));
  assertError(await withHosts("*"), "approval_required");
  const refused = await withBoth();
  await home.ok("approve", textOf(refused).match(/script-\w+/)[0], "--yes");
  assertOk(await withBoth());
});

test("what a run with an account stores does not get out by a later run", async (t) => {
  const { home, client, serve, add } = await setUp(t);
  const [site, other] = [await serve(), await serve()];
  await add("api", site);
  const run = async (body, metadata) => {
    await client.install(source(body, { name: "keep", fsWriteEnabled: true, ...metadata }));
    return client.call("keep", { url: site.url });
  };
  const READ_STATE = "return [await tool.state.get('a')];";
  const READ_FILE = "return [await fs.readFile('/Documents/a', 'utf8')];";
  const online = ({ host }) => ({ accounts: [], networkEnabled: true, domainsAllowed: [host] });

  await run(`const text = await (await fetch(input.url)).text();
    await tool.state.set("a", text);
    await fs.writeFile("/Documents/a", text);`);
  assertOk(await run(READ_STATE));
  assertOk(await run(READ_STATE, { accounts: [] }));
  assertOk(await run(READ_FILE, { accounts: [] }));
  assertError(await run(READ_FILE, online(other)), "approval_required");

  // Without the account, its host may be reached as someone else.
  assertError(await run(READ_STATE, online(site)), "approval_required");
  assertError(
    await run(READ_STATE, online(other)),
    "approval_required",
    /after using the account api/,
  );
  await home.ok("approve", "keep", "--yes");
  assertOk(await client.call("keep"));
});

test("the user's files do not get out through an account unasked", async (t) => {
  const { home, client, serve, add } = await setUp(t);
  const site = await serve();
  await add("api", site, "--allow-writes");
  home.place("/Documents/a", "ok");
  const read = () =>
    client.eval(source("return [await fs.readFile('/Documents/a', 'utf8')];", { fsEnabled: true }));

  assertError(await read(), "approval_required", new RegExp(`send it to ${site.host}`));
  await home.ok("approve", site.host, "--yes");
  assertOk(await read());
});

test("a sandboxId keeps the accounts of its first script, and cannot be approved to write", async (t) => {
  const { serve, add, request } = await setUp(t);
  const site = await serve();
  await add("api", site);
  const online = { accounts: [], networkEnabled: true, domainsAllowed: [site.host] };

  assertOk(await request(site.url, {}, online, { sandboxId: "a" }));
  assertError(
    await request(site.url, {}, {}, { sandboxId: "a" }),
    "permission_denied",
    /account "api"/,
  );
  assertOk(await request(site.url, {}, {}, { sandboxId: "b" }));
  assertError(
    await request(site.url, POST, {}, { sandboxId: "b" }),
    "approval_required",
    /leave sandboxId out/,
  );
});
