// Adding, listing, renewing and removing accounts.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Home } from "../../../tests/e2e/support/home.js";
import { assertError, textOf } from "../../../tests/e2e/support/mcp.js";
import { FETCH, KEY, filesWith, setUp, source } from "./support.js";

test("the assistant finds names and hosts, and can neither see a key nor add one", async (t) => {
  const { home, client, serve, add } = await setUp(t);
  const site = await serve();
  await add("api", site, "--basic", "mika");

  assert.deepEqual(await client.ok("list_accounts"), {
    accounts: [
      { name: "api", hosts: [site.host], approves: "writes", isLapsed: false, kind: "basic" },
    ],
  });
  const { result } = await client.request("tools/list");
  assert.deepEqual(
    result.tools.map(({ name }) => name).filter((name) => /account/.test(name)),
    ["list_accounts"],
  );
  assert.equal(
    await home.ok("account", "list"),
    `api  ${site.host}  (basic mika; you approve each tool that writes)\n`,
  );
  assert.ok(!(await home.ok("account", "list", "--json")).includes(KEY));
  assert.deepEqual(filesWith(home, KEY), []);
  assert.notDeepEqual(filesWith(home, "mika"), []);
});

test("an unknown account names the command, and the tool runs once it is added", async (t) => {
  const { home, client, serve, add } = await setUp(t);
  const site = await serve();
  await add("other", site);
  const installed = await client.install(source(FETCH, { name: "get" }));
  const call = () => client.call("get", { url: site.url });

  assert.deepEqual(installed.missingAccounts, ["api"]);
  assertError(
    await call(),
    "settings_required",
    /The user has: other\..*sunaba account add api --host/,
  );
  await add("api", site);
  assert.equal(textOf(await call()), '["ok"]');
  assert.match(await home.ok("show", "get"), new RegExp(`api \\(${site.host}\\)`));

  await home.ok("account", "rm", "api");
  assertError(await call(), "settings_required");
  assert.equal(site.requests.length, 1);
});

test("a key is read as people paste it, and renewing replaces it at once", async (t) => {
  const { home, serve, add, request } = await setUp(t);
  const site = await serve();
  await add("api", site);

  for (const input of [
    "second-key\n",
    "\ufeffsecond-key\r\n",
    "  second-key ",
    "Bearer second-key",
  ]) {
    await home.ok("account", "renew", "api", { input });
    await request(site.url);
    assert.equal(site.requests.pop().headers.authorization, "Bearer second-key");
  }
});

test("the key is typed at a prompt that does not show it", async (t) => {
  const { home, serve, request } = await setUp(t);
  const site = await serve();
  const { status, screen } = await home.atTerminal(
    ["account", "add", "api", "--host", site.host],
    [["The key of api: ", KEY]],
  );

  assert.equal(status, 0, screen);
  assert.ok(!screen.includes(KEY));
  await request(site.url);
  assert.equal(site.requests[0].headers.authorization, `Bearer ${KEY}`);
});

test("a mistake is named, and nothing is stored or replaced", async (t) => {
  const { home, serve, add, request } = await setUp(t);
  const site = await serve();
  await add("api", site);
  const host = ["--host", "a.test"];
  const oauth = [...host, "--oauth", "--client-id", "c"];

  for (const [args, pattern, input = "another-key"] of [
    [["api", ...host], /exists.*account renew api/],
    [["x y", ...host], /cannot be the name of an account/],
    [["x"], /--host/],
    [["x", "--host", "*"], /anyone's server/],
    [["x", "--host", "*.com"], /anyone's server/],
    [["x", ...host], /No key was given/, ""],
    [["x", ...host], /line break/, "one\r\nHost: two"],
    [["x", ...host, "--header", "X-Key: abc"], /only the header's name/],
    [["x", ...host, "--header", "Host"], /belongs to the connection/],
    [["x", ...host, "--query", "key=abc"], /only the parameter's name/],
    [["x", ...host, "--basic", "me:abc"], /without a colon/],
    [["x", ...host, "--header", "A", "--query", "b"], /only one of/],
    [["x", ...host, "--allow-writes", "--ask-always"], /only one of/],
    [["x", ...host, "--scope", "read"], /Add --oauth/],
    [["x", ...host, "--oauth"], /--client-id/],
    [["x", ...oauth], /either --issuer/],
    [["x", ...oauth, "--issuer", "http://a.test"], /plain http/],
    [
      ["x", ...oauth, "--authorize-url", "file:///x", "--token-url", "https://a.test"],
      /https address/,
    ],
  ]) {
    const { status, stderr } = await home.cli("account", "add", ...args, { input });
    assert.notEqual(status, 0, args.join(" "));
    assert.match(stderr, pattern);
  }
  for (const command of ["rm", "renew", "set"]) {
    assert.match((await home.cli("account", command, "x")).stderr, /no account named x/);
  }

  assert.equal((await home.json("account", "list")).accounts.length, 1);
  await request(site.url);
  assert.equal(site.requests[0].headers.authorization, `Bearer ${KEY}`);
});

test("without a keyring, adding names the way out", async (t) => {
  const home = Home.for(t);
  const add = () => home.cli("account", "add", "api", "--host", "a.test", { input: KEY });

  assert.match((await add()).stderr, /secrets\.key-file/);
  await home.useKeyFile();
  assert.equal((await add()).status, 0);
});
