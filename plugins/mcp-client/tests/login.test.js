// Signing in to a remote server, at a real OAuth server. The conformance suite has the variants.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Home } from "../../../tests/e2e/support/home.js";
import { CLIENT_SECRET, startProvider, useBrowser } from "../../accounts/tests/provider.js";
import { filesWith } from "../../accounts/tests/support.js";
import { serveMock } from "./mock-http.js";
import { assertFails, assertRefused, calling, setUp } from "./support.js";

const WELL_KNOWN = "/.well-known/oauth-protected-resource";

async function setUpLogin(t) {
  const home = Home.for(t);
  const signIn = useBrowser(home);
  const context = await setUp(t, home);
  const site = await serveMock(t);
  const provider = await startProvider(t, {
    scopes: ["offline_access", "read", "write"],
    features: {
      registration: { enabled: true },
      resourceIndicators: {
        enabled: true,
        getResourceServerInfo: (_, audience) => ({ audience, scope: "read write" }),
      },
    },
  });
  const metadata = { resource: site.url, authorization_servers: [provider.issuer] };

  // It takes only tokens that are meant for it, and that the provider still knows.
  site.guard = async ({ url, headers }, response, { params }) => {
    if (url.startsWith(WELL_KNOWN)) {
      return response.end(JSON.stringify(metadata));
    }
    const token = await provider.oidc.AccessToken.find(
      headers.authorization?.slice("Bearer ".length),
    );
    const refuse = (status, challenge) =>
      response.writeHead(status, { "www-authenticate": `Bearer ${challenge}` }).end();
    if (token?.aud !== site.url) {
      return refuse(
        401,
        `realm="scope=none", scope="read", resource_metadata="${new URL(WELL_KNOWN, site.url)}"`,
      );
    }
    return (
      params?.name === "about" &&
      !token.scopes.has("write") &&
      refuse(403, 'error="insufficient_scope", scope="write"')
    );
  };

  await home.ok("config", "set", "network.allow-private", new URL(provider.issuer).host);
  const adding = ["server", "add", "mock", "--url", site.url];
  const lastToken = () => provider.grants.at(-1).access_token;
  const endToken = async () => (await provider.oidc.AccessToken.find(lastToken())).destroy();
  return { ...context, site, provider, metadata, signIn, adding, lastToken, endToken };
}

test("it registers, signs in, refreshes once for all calls, and lapses", async (t) => {
  const { home, client, attempt, call, site, provider, signIn, adding, lastToken, endToken } =
    await setUpLogin(t);
  const { url, page, status, stderr } = await signIn(adding);
  assert.deepEqual([status, stderr], [0, ""]);
  assert.match(page, /Sunaba is signed in/);
  assert.equal(new URL(url).searchParams.get("resource"), site.url);
  assert.equal(new URL(url).searchParams.get("scope"), "read offline_access");
  assert.match(await home.ok("server", "list"), /^mock {2}http:\/\/127.0.0.1:\d+ {2}\(signed in/);

  site.mock.added.push(`holds-${lastToken()}`);
  assert.match(await home.ok("server", "check", "mock"), /holds-\[secret\]/);
  assert.deepEqual(filesWith(home, lastToken()), []);
  site.mock.added.pop();

  await endToken();
  const many = `return Promise.all([1, 2, 3].map(async (n) => (await tools.call("mock/echo", { n })).n));`;
  assert.deepEqual(await client.value(calling(many)), [1, 2, 3]);
  assert.deepEqual(
    provider.grants.map(({ type }) => type),
    ["authorization_code", "refresh_token"],
  );

  // The refresh has kept the server's address, which is in the same secret.
  await home.ok("stop");
  await home.ok("server", "check", "mock");

  await (await provider.oidc.RefreshToken.find(provider.grants.at(-1).refresh_token)).destroy();
  await endToken();
  assertFails(await attempt("mock/echo"), "settings_required", /lapsed.*sunaba server renew mock/);
  assert.match(await home.ok("server", "list"), /lapsed: sunaba server renew mock/);
  assert.equal((await signIn(["server", "renew", "mock"])).status, 0);
  await call("mock/echo");
});

test("a scope that is lacking is named, and is added to those granted", async (t) => {
  const { attempt, call, signIn, adding } = await setUpLogin(t);
  await signIn(adding);
  assertFails(
    await attempt("mock/about"),
    "settings_required",
    /server renew mock --scope 'write'$/,
  );
  const { url } = await signIn(["server", "renew", "mock", "--scope", "write"]);
  assert.equal(new URL(url).searchParams.get("scope"), "read offline_access write");
  await call("mock/about");
});

test("the user's own client is kept, and goes to no other issuer", async (t) => {
  const { home, call, metadata, signIn, adding } = await setUpLogin(t);
  await signIn([...adding, "--client-id", "private", "--client-secret"], { input: CLIENT_SECRET });
  await call("mock/echo");
  const { url, status } = await signIn(["server", "renew", "mock"]);
  assert.deepEqual([status, new URL(url).searchParams.get("client_id")], [0, "private"]);
  assert.deepEqual(filesWith(home, CLIENT_SECRET), []);

  const other = await serveMock(t);
  metadata.authorization_servers = [other.url];
  await assertRefused(home.cli("server", "renew", "mock"), /no longer signs in at/);
  assert.equal(other.connections, 0);
  await call("mock/echo");
});

test("what discovery gives is checked, and a refusal stores nothing", async (t) => {
  const { home, site, metadata, adding } = await setUpLogin(t);
  const unlisted = await serveMock(t);
  const good = { ...metadata };
  for (const [change, pattern] of [
    [{ authorization_servers: [unlisted.url] }, /^network_denied: .* private network/],
    [{ authorization_servers: ["http://issuer.example"] }, /plain http/],
    [{ authorization_servers: ["file:///issuer"] }, /must be an https address/],
    [{ authorization_servers: [] }, /names no issuer/],
    [{ resource: unlisted.url }, /not its own address/],
    [{ resource: site.url.slice(0, -1) }, /not its own address/],
  ]) {
    Object.assign(metadata, good, change);
    await assertRefused(home.cli(...adding), pattern);
  }
  assert.equal(unlisted.connections, 0);
  assert.deepEqual(await home.json("server", "list"), { servers: [] });
});
