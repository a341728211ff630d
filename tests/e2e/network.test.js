// Which hosts a tool reaches. Every server here, the name server too, is this file's own.

import assert from "node:assert/strict";
import http from "node:http";
import https from "node:https";
import path from "node:path";
import { after, test } from "node:test";
import { Home, tool } from "./support/home.js";
import { assertError, textOf } from "./support/mcp.js";
import { enterPrivateNetwork, startNameServer } from "./support/private-network.js";
import { listen, makeCertificate } from "./support/servers.js";

enterPrivateNetwork();

const home = new Home();
const { caFile, ...credentials } = makeCertificate(path.join(home.scratch, "tls"), ["DNS:a.test"]);

function answer(request, response) {
  const to = new URL(request.url, "http://any").searchParams.get("to");
  response.writeHead(to ? 302 : 200, to ? { location: to } : {}).end(request.headers.host);
}

let rebindLookups = 0;
const dns = await startNameServer((name) => {
  if (name === "rebind.test") {
    return rebindLookups++ === 0 ? "127.0.0.1" : "127.0.0.2";
  }
  return name === "missing.test" ? undefined : "127.0.0.1";
});
const web = await listen(http.createServer(answer), 80);
const secure = await listen(https.createServer(credentials, answer), 443);
const odd = await listen(http.createServer(answer), 8080);
const inner = await listen(http.createServer(answer), 80, "127.0.0.2");
const client = await home.connect();

after(async () => {
  [dns, web, secure, odd, inner].forEach((server) => server.close());
  await home.close();
});

async function configure(settings) {
  for (const key of ["allow-private", "allow", "deny", "ca-file"]) {
    await home.ok("config", "set", `network.${key}`, settings[key] ?? "");
  }
}

const FETCH = "return (await fetch(input.url)).text();";
const get = (url, domainsAllowed, rest) =>
  client.eval(tool(FETCH, { networkEnabled: true, domainsAllowed, ...rest }), {
    arguments: { url },
  });
const traffic = () => [
  dns.queries.length,
  web.connections,
  secure.connections,
  odd.connections,
  inner.connections,
];

async function assertReaches(url, domains, host) {
  assert.equal(textOf(await get(url, domains)), host, url);
}

/** Also that nothing at all was sent, not even a DNS query. */
async function assertBlocked(url, domains, pattern, rest) {
  const before = traffic();
  assertError(await get(url, domains, rest), "network_denied", pattern);
  assert.deepEqual(traffic(), before, url);
}

test("both networkEnabled and a list are needed", async () => {
  await configure({ "allow-private": "127.0.0.1" });
  await assertBlocked("http://a.test/", [], /Add "a\.test"/);
  await assertBlocked("http://a.test/", undefined, /Add "a\.test"/);
  await assertBlocked("http://a.test/", ["a.test"], /networkEnabled: true/, {
    networkEnabled: false,
  });
  await assertReaches("http://a.test/", ["a.test"], "a.test");
});

test("a wildcard is any depth of subdomain, without the bare domain", async () => {
  await configure({ "allow-private": "127.0.0.1" });
  await assertBlocked("http://a.test/", ["*.a.test"], /Add "a\.test"/);
  await assertReaches("http://x.y.a.test/", ["*.a.test"], "x.y.a.test");
  await assertBlocked("http://xa.test/", ["*.a.test"], /Add "xa\.test"/);
  await assertReaches("http://X.A.TEST./", ["*.a.test"], "x.a.test");
  await assertBlocked("http://x.a.test.b.test/", ["*.a.test"]);
  await assertBlocked("http://x.a.test/", ["a.test"]);
});

test("an entry is ports 80 and 443, or the port that it names", async () => {
  await configure({ "allow-private": "127.0.0.1", "ca-file": caFile });
  await assertReaches("https://a.test/", ["a.test"], "a.test");
  await assertBlocked("http://a.test:8080/", ["a.test"], /Add "a\.test:8080"/);
  await assertReaches("http://a.test:8080/", ["a.test:8080"], "a.test:8080");
  await assertBlocked("http://a.test/", ["a.test:8080"]);
  await assertReaches("http://a.test:8080/", ["*"], "a.test:8080");
});

test("letter case, a final dot and Unicode or punycode do not matter", async () => {
  await configure({ "allow-private": "127.0.0.1" });
  await assertReaches("http://a.test/", ["A.Test."], "a.test");
  await assertReaches("http://xn--bcher-kva.test/", ["BÜCHER.test"], "xn--bcher-kva.test");
  await assertReaches("http://bücher.test/", ["xn--bcher-kva.test"], "xn--bcher-kva.test");
  await assertReaches("http://faß.test/", ["faß.test"], "xn--fa-hia.test");
  await assertBlocked("http://fass.test/", ["faß.test"]);
});

test("a redirect is checked again, and the other host gets nothing", async () => {
  await configure({ "allow-private": "127.0.0.1" });
  const url = "http://a.test/?to=http://other.test:8080/";
  const before = odd.connections;
  const result = await get(url, ["a.test"]);
  assertError(result, "network_denied", /Add "other\.test:8080"/);
  assert.equal(odd.connections, before);
  assert.ok(!dns.queries.includes("other.test"));

  const { receipt } = (await client.ok("list_tasks", { taskId: result._meta["sunaba/taskId"] }))
    .tasks[0];
  assert.deepEqual([receipt.hosts, receipt.refusedHosts], [["a.test"], ["other.test:8080"]]);
  await assertReaches(url, ["a.test", "other.test:8080"], "other.test:8080");

  assertError(await get("http://a.test/?to=http://127.0.0.2/", ["*"]), "network_denied", /private/);
  assertError(
    await get("http://a.test/?to=file:///etc/hostname", ["*"]),
    "network_denied",
    /Only http/,
  );
  assert.equal(inner.connections, 0);
});

test("a private address is refused in every spelling, until the user runs the command given", async () => {
  for (const host of [
    "a.test",
    "localhost",
    "127.0.0.1",
    "127.1",
    "2130706433",
    "0x7f.1",
    "[::ffff:127.0.0.1]",
  ]) {
    await configure({});
    const url = `http://${host}:8080/`;
    const before = odd.connections;
    const refusal = await get(url, ["*"]);
    assertError(refusal, "network_denied", /private network/);
    assert.equal(odd.connections, before);

    await home.ok(...refusal.content[0].text.match(/sunaba (config set \S+ \S+)/)[1].split(" "));
    assert.equal((await get(url, ["*"])).isError, false, host);
    assertError(await get(`http://${host}/`, ["*"]), "network_denied", /:8080;.*:80'/);
    await assertBlocked(url, ["b.test"], /domainsAllowed/);
  }
});

test("the address that was checked is the one connected to", async () => {
  await configure({ "allow-private": "127.0.0.1" });
  await assertReaches("http://rebind.test/", ["rebind.test"], "rebind.test");
  assertError(await get("http://rebind.test/", ["rebind.test"]), "network_denied", /private/);
  assert.deepEqual([rebindLookups, inner.connections], [2, 0]);
});

test("the user's allow and deny lists cap every tool", async () => {
  await configure({ "allow-private": "127.0.0.1", allow: "*.a.test", deny: "bad.a.test" });
  await assertReaches("http://good.a.test:8080/", ["*"], "good.a.test:8080");
  await assertBlocked("http://bad.a.test:8080/", ["*"], /network\.deny/);
  await assertBlocked("http://b.test/", ["*"], /config set network\.allow /);
});

test("a certificate needs a trusted authority and the right name", async () => {
  await configure({ "allow-private": "127.0.0.1" });
  const before = secure.requests.length;
  assertError(await get("https://a.test/", ["*"]), "tool_error", /certificate.*network\.ca-file/);

  await configure({ "allow-private": "127.0.0.1", "ca-file": caFile });
  assertError(await get("https://b.test/", ["*"]), "tool_error", /certificate/);
  assert.equal(secure.requests.length, before);
  await assertReaches("https://a.test/", ["*"], "a.test");
  assert.equal(secure.requests.at(-1).socket.servername, "a.test");
});

test("a refusal can be caught, and the reply still names the host", async () => {
  await configure({ "allow-private": "127.0.0.1" });
  const body =
    "return fetch(input.url).catch((error) => [error.name, error.code ?? error.cause.code]);";
  const run = (url) =>
    client.eval(
      tool(body, { networkEnabled: true, domainsAllowed: ["missing.test", "a.test:81"] }),
      { arguments: { url } },
    );

  const refused = await run("http://b.test/secret?key=1");
  assert.deepEqual(JSON.parse(refused.content[0].text), ["TypeError", "network_denied"]);
  assert.match(refused.content[1].text, /^Refused hosts: b\.test\./);
  assert.equal(textOf(await run("http://missing.test/")), '["TypeError","ENOTFOUND"]');
  assert.equal(textOf(await run("http://a.test:81/")), '["TypeError","ECONNREFUSED"]');
});
