// Signing in at a real OAuth server, whose refresh tokens work once.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { test } from "node:test";
import { isAlive, until } from "../../../tests/e2e/support/home.js";
import { assertError, textOf } from "../../../tests/e2e/support/mcp.js";
import { Session } from "../../../tests/e2e/support/session.js";
import { ClockedHome } from "../../scheduler/tests/support.js";
import { CLIENT_SECRET, HOUR_MS, browse, startProvider, useBrowser } from "./provider.js";
import { filesWith, setUp, source } from "./support.js";

async function setUpOauth(t) {
  const home = ClockedHome.at(t, new Date().toISOString());
  const signInWith = useBrowser(home);
  const session = await Session.open(home);
  const context = await setUp(t, home);
  const provider = await startProvider(t);

  // It takes only tokens that the provider still knows.
  const api = await context.serve(async ({ headers: { authorization } }, response) => {
    const token = await provider.oidc.AccessToken.find(authorization.replace("Bearer ", ""));
    response.writeHead(token ? 200 : 401).end(token ? `${token.accountId} ${authorization}` : "no");
  });

  const signIn = (args, options) => signInWith(["account", ...args], options);
  const adding = ["add", "api", "--host", api.host, "--oauth"];
  const byIssuer = [...adding, "--issuer", provider.issuer, "--client-id", "public"];
  let hours = 0;
  return {
    ...context,
    ...{ session, provider, api, signIn, adding, byIssuer },
    expire: () => home.setClock(new Date(Date.now() + ++hours * HOUR_MS).toISOString()),
    refreshes: () => provider.grants.filter(({ type }) => type === "refresh_token"),
    async assertWorks() {
      const result = await context.request(api.url);
      assert.equal(result.content[0].text, '["user Bearer [secret]"]');
    },
  };
}

async function signedIn(t) {
  const context = await setUpOauth(t);
  const { status, stderr } = await context.signIn(context.byIssuer);
  assert.equal(status, 0, stderr);
  return context;
}

test("the command prints and opens the address, and only the right answer signs in", async (t) => {
  const { home, provider, signIn, byIssuer, assertWorks } = await setUpOauth(t);
  const { url, page, status, stdout, stderr } = await signIn(byIssuer, {
    async visit(address) {
      const redirect = new URL(address).searchParams.get("redirect_uri");
      assert.equal((await fetch(`${redirect}?code=a&state=b`)).status, 400);
      return browse(address);
    },
  });

  assert.deepEqual([status, stderr], [0, ""]);
  assert.ok(stdout.includes(`\n${url}\n`));
  assert.match(page, /is signed in/);
  await assertWorks();
  await assert.rejects(fetch(new URL(url).searchParams.get("redirect_uri")));
  for (const token of [provider.grants[0].access_token, provider.grants[0].refresh_token]) {
    assert.deepEqual(filesWith(home, token), []);
  }
});

test("an app with a secret signs in by its two addresses, refreshes and renews", async (t) => {
  const { provider, signIn, adding, expire, refreshes, assertWorks } = await setUpOauth(t);
  const { status, stderr } = await signIn(
    [
      ...adding,
      ...["--authorize-url", `${provider.issuer}/auth`, "--token-url", `${provider.issuer}/token`],
      ...[
        "--client-id",
        "private",
        "--client-secret",
        "--scope",
        "openid",
        "--scope",
        "offline_access",
      ],
    ],
    { input: CLIENT_SECRET },
  );

  assert.deepEqual([status, stderr], [0, ""]);
  expire();
  await assertWorks();
  assert.equal(refreshes().length, 1);
  assert.equal((await signIn(["renew", "api"])).status, 0);
  await assertWorks();
});

test("a refused or abandoned sign-in stores nothing", async (t) => {
  const { home, signIn, byIssuer } = await setUpOauth(t);
  const { status, stderr, page } = await signIn(byIssuer, {
    visit: (url) => browse(url, { refuses: true }),
  });
  assert.equal(status, 1);
  assert.match(stderr, /access_denied/);
  assert.match(page, /not signed in/);

  const child = spawn(home.program("sunaba"), ["account", ...byIssuer], { env: home.env });
  const [url] = String((await once(child.stdout, "data"))[0]).match(/http\S+/);
  child.kill();
  const redirect = new URL(url).searchParams.get("redirect_uri");
  await until(
    () =>
      fetch(redirect).then(
        () => false,
        () => true,
      ),
    "the port is closed",
  );
  assert.deepEqual(await home.json("account", "list"), { accounts: [] });
});

test("20 runs at once share one refresh, each time that the token ends", async (t) => {
  const { home, expire, refreshes, assertWorks } = await signedIn(t);
  await home.ok("config", "set", "limits.concurrent-runs", "20");

  for (let round = 1; round <= 3; round++) {
    expire();
    await Promise.all(Array.from({ length: 20 }, assertWorks));
    assert.deepEqual(
      refreshes().map(({ error }) => error),
      Array(round).fill(undefined),
    );
  }
});

test("a token that the host turns away is refreshed once, and the request is sent again", async (t) => {
  const { provider, api, client, request, refreshes, assertWorks } = await signedIn(t);
  await (await provider.oidc.AccessToken.find(provider.grants[0].access_token)).destroy();

  const statuses = await client.value(
    source(
      "return Promise.all(Array.from({ length: 20 }, async () => (await fetch(input.url)).status));",
    ),
    { arguments: { url: api.url } },
  );
  assert.deepEqual([statuses, refreshes().length], [Array(20).fill(200), 1]);
  await assertWorks();

  api.answer = (_, response) => response.writeHead(401).end("no");
  assert.equal(textOf(await request(api.url)), '["no"]');
  assert.equal(refreshes().length, 2);
});

test("a server that fails does not end the login", async (t) => {
  const { provider, api, request, expire, assertWorks } = await signedIn(t);
  expire();

  for (const fail of [(context) => (context.status = 503), ({ req }) => req.socket.destroy()]) {
    provider.beforeToken = fail;
    assert.match(textOf(await request(api.url)), /could not be refreshed.*Try again later/);
  }
  provider.beforeToken = undefined;
  await assertWorks();
});

test("a refresh that cannot be stored is stored as soon as it can be", async (t) => {
  const { home, api, request, expire, refreshes, assertWorks } = await signedIn(t);
  const readSealed = () => JSON.stringify(home.sql("SELECT sealed FROM accounts"));
  const old = readSealed();
  home.sql("CREATE TRIGGER full BEFORE UPDATE ON accounts BEGIN SELECT RAISE (FAIL, 'full'); END");
  expire();
  assert.equal((await request(api.url)).isError, true);
  assert.equal(api.requests.length, 0);

  home.sql("DROP TRIGGER full");
  await until(() => readSealed() !== old, "it is stored");
  await home.ok("stop");
  await assertWorks();
  assert.equal(refreshes().length, 1);
});

test("a login's server that the user forbids is named, and the API's host is not", async (t) => {
  const { home, api, provider, request, receiptOf, expire } = await signedIn(t);
  const { host } = new URL(provider.issuer);
  await home.ok("config", "set", "network.deny", host);
  expire();

  const result = await request(api.url);
  assertError(result, "network_denied", new RegExp(`could not be refreshed.*${host}`));
  assert.deepEqual((await receiptOf(result)).refusedHosts ?? [], []);
});

test("a lapsed login names the command, notifies once, and is renewed", async (t) => {
  const { home, session, provider, api, request, signIn, expire, refreshes, assertWorks } =
    await signedIn(t);
  const monitor = await session.monitor("member=Notify");
  await (await provider.oidc.RefreshToken.find(provider.grants[0].refresh_token)).destroy();
  expire();

  for (let i = 0; i < 2; i++) {
    assertError(await request(api.url), "settings_required", /sunaba account renew api/);
  }
  await until(
    () => monitor.stdout.includes("api: Your sign-in has expired"),
    "the user is notified",
  );
  assert.equal(refreshes().length, 1);
  assert.match(await home.ok("account", "list"), /has lapsed/);
  assert.equal(await home.ok("dismiss"), "login:api\n");

  assert.equal((await signIn(["renew", "api"])).status, 0);
  assert.equal(await home.ok("dismiss"), "");
  await assertWorks();
  assert.equal(monitor.stdout.match(/member=Notify/g).length, 1);
});

/** Kills the daemon, and gives true once it is gone. */
async function kill(home) {
  const [pid] = home.daemons();
  process.kill(pid, "SIGKILL");
  return until(() => !isAlive(pid), "the daemon is gone");
}

test("a kill before the server has the refresh loses nothing", async (t) => {
  const { home, provider, api, request, expire, assertWorks } = await signedIn(t);
  expire();
  provider.beforeToken = () => kill(home);
  await assert.rejects(request(api.url).then(({ isError }) => assert.ok(!isError)));

  provider.beforeToken = undefined;
  await assertWorks();
});

test("new tokens are stored before they are used, so a kill then loses nothing", async (t) => {
  const { home, api, request, expire, refreshes, assertWorks } = await signedIn(t);
  const { answer } = api;
  expire();
  api.answer = () => kill(home);
  await assert.rejects(request(api.url).then(({ isError }) => assert.ok(!isError)));

  api.answer = answer;
  expire();
  await assertWorks();
  assert.deepEqual(
    refreshes().map(({ error }) => error),
    [undefined, undefined],
  );
});

test("a kill while the answer is on its way ends in a clear lapse", async (t) => {
  const { home, provider, api, request, signIn, expire, assertWorks } = await signedIn(t);
  expire();
  provider.afterToken = () => kill(home);
  await assert.rejects(request(api.url).then(({ isError }) => assert.ok(!isError)));

  provider.afterToken = undefined;
  assertError(await request(api.url), "settings_required", /sunaba account renew api/);
  await signIn(["renew", "api"]);
  await assertWorks();
});

test("a refresh is finished although its run is cancelled and the daemon stopped", async (t) => {
  const { home, client, provider, api, request, expire, assertWorks } = await signedIn(t);
  expire();
  let release;
  provider.afterToken = () => new Promise((resolve) => (release = resolve));
  const { taskId } = (await request(api.url, {}, {}, { waitMs: 0 })).structuredContent;
  await until(() => release, "the server has spent the token");
  provider.afterToken = undefined;

  await client.ok("cancel_task", { taskId });
  const stopping = home.ok("stop");
  setTimeout(release, 500);
  await stopping;
  await assertWorks();
});
