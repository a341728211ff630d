// A remote server: its session, its key, and the user's rules for the network.

import assert from "node:assert/strict";
import http2 from "node:http2";
import path from "node:path";
import { test } from "node:test";
import { until } from "../../../tests/e2e/support/home.js";
import { makeCertificate } from "../../../tests/e2e/support/servers.js";
import { filesWith } from "../../accounts/tests/support.js";
import { serveMock } from "./mock-http.js";
import { SECRET, assertFails, assertRefused, setUp } from "./support.js";

const callsOf = (site, name) => site.mock.seen.filter(({ params }) => params?.name === name).length;

test("a session that has expired is replaced, and the last one is ended", async (t) => {
  const { home, addMock, call } = await setUp(t);
  const site = await addMock("http");
  await call("mock/seen");
  site.sessions.clear();
  assert.deepEqual(await call("mock/echo", { a: 1 }), { a: 1 });
  assert.equal(callsOf(site, "echo"), 1);
  assert.equal(site.requests.at(-1).headers["mcp-protocol-version"], "2025-11-25");

  assert.equal(site.sessions.size, 1);
  await home.ok("stop");
  assert.equal(site.sessions.size, 0);
});

test("a call that fails on the way is not made again", async (t) => {
  const { addMock, attempt, call } = await setUp(t);
  const site = await addMock("http");
  const stream = { "content-type": "text/event-stream" };
  for (const [answer, code, pattern] of [
    [(response) => response.destroy(), "tool_error", /request to the server mock failed/],
    [(response) => response.writeHead(503).end("Busy"), "tool_error", /HTTP 503. Try again.*Busy/s],
    [(response) => response.end("<html>"), "tool_error", /no answer in MCP/],
    [(response) => response.writeHead(200, stream).end("data: {\n\n"), "tool_error", /no answer/],
    [(response) => response.end(Buffer.alloc(65 * 2 ** 20)), "too_large", /over 64 MB/],
  ]) {
    let tries = 0;
    site.guard = (request, response, { method }) =>
      method === "tools/call" && ++tries && answer(response);
    assertFails(await attempt("mock/echo"), code, pattern);
    assert.equal(tries, 1);
  }
  site.guard = undefined;
  assert.deepEqual(await call("mock/echo", { a: 1 }), { a: 1 });
});

test("a header is sent, masked, encrypted and renewed", async (t) => {
  const { home, attempt, call } = await setUp(t);
  const site = await serveMock(t);
  let key = `Token ${SECRET}`;
  site.guard = ({ headers }, response) =>
    headers["x-api-key"] !== key && response.writeHead(401).end();
  const add = (input, header = "X-Api-Key") =>
    home.cli("server", "add", "mock", "--url", site.url, "--header", header, { input });

  await assertRefused(add("a wrong key"), /does not accept that key/);
  await assertRefused(add(key, "Mcp-Session-Id"), /belongs to MCP/);
  await assertRefused(add(key, `X-Api-Key: ${key}`), /only the header's name/);
  assert.equal((await add(key)).status, 0);
  site.mock.added.push(`holds-${SECRET}`);
  assert.match(await home.ok("server", "check", "mock"), /mock\/holds-\[secret\]/);

  key = "another key";
  assertFails(await attempt("mock/echo"), "settings_required", /sunaba server renew mock$/);
  await home.ok("server", "renew", "mock", { input: key });
  site.mock.added.pop();
  assert.deepEqual(await call("mock/echo", { a: 1 }), { a: 1 });
  assert.deepEqual(filesWith(home, key), []);
});

test("a key is not sent in the clear, nor after a redirect to another host", async (t) => {
  const { home, attempt, call } = await setUp(t);
  const [site, other] = [await serveMock(t), await serveMock(t)];
  const add = (url) =>
    home.cli("server", "add", "mock", "--url", url, "--header", "X-Key", { input: SECRET });
  await assertRefused(add("http://mcp.example/"), /plain http/);
  await assertRefused(add("ftp://mcp.example/"), /must start with https/);

  let location = "/mcp/";
  site.guard = ({ url }, response) => url === "/mcp" && response.writeHead(307, { location }).end();
  assert.equal((await add(site.url)).stderr, "");
  await call("mock/echo");
  assert.equal(site.requests.at(-1).headers["x-key"], SECRET);

  location = other.url;
  assertFails(await attempt("mock/echo"), "network_denied", /server mock/);
  assert.equal(other.connections, 0);
});

test("the user's list of blocked hosts applies", async (t) => {
  const { home, addMock, attempt, call } = await setUp(t);
  const site = await addMock("http");
  await call("mock/echo");
  await home.ok("config", "set", "network.deny", "127.0.0.1");
  assertFails(await attempt("mock/echo"), "network_denied", /network.deny/);
  await assertRefused(home.cli("server", "add", "second", "--url", site.url), /^network_denied/);
});

test("a server that is down is stored with a warning", async (t) => {
  const { home, call } = await setUp(t);
  const site = await serveMock(t);
  site.guard = (request, response) => response.writeHead(502).end();
  const { status, stderr } = await home.cli("server", "add", "mock", "--url", site.url);
  assert.equal(status, 0);
  assert.match(stderr, /stored, but does not work now.*HTTP 502/);
  site.guard = undefined;
  await call("mock/echo");
});

test("calls over HTTP/2 share a connection", async (t) => {
  const { home, call } = await setUp(t);
  const { caFile, ...identity } = makeCertificate(path.join(home.scratch, "tls"), ["IP:127.0.0.1"]);
  await home.ok("config", "set", "network.ca-file", caFile);
  const site = await serveMock(t, { server: http2.createSecureServer(identity) });
  await home.ok("server", "add", "mock", "--url", site.url.replace("http", "https"));
  await call("mock/echo");
  await until(() => site.listeners.size > 0, "it listens");

  const before = site.connections;
  await call("mock/echo");
  await call("mock/echo");
  assert.equal(site.connections, before);
});
