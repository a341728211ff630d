// Requests through an upstream proxy. The proxies, the sites and the name server are this file's
// own, and the proxies take every request to those sites, whatever address they are asked for.

import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import http2 from "node:http2";
import https from "node:https";
import net from "node:net";
import path from "node:path";
import { after, test } from "node:test";
import { Home, LSAN_OPTIONS, tool, until } from "./support/home.js";
import { assertError, textOf } from "./support/mcp.js";
import { enterPrivateNetwork, startNameServer } from "./support/private-network.js";
import { listen, makeCertificate, readBody } from "./support/servers.js";

enterPrivateNetwork();

// Addresses for documentation, which have no route here. Only FAR is allowed.
const FAR = "198.51.100.1";
const PRIVATE = "198.51.100.2";
const LOGIN = "alice:s3cr%40t%3A%2F";
const BASIC = `Basic ${btoa("alice:s3cr@t:/")}`;
const SECRETS = new RegExp(`alice|s3cr|${BASIC.slice(6, 20)}`);

const home = new Home();
const { caFile, ...credentials } = makeCertificate(path.join(home.scratch, "tls"), [
  "DNS:a.test",
  "DNS:hidden.test",
  "DNS:silent.test",
]);

const ADDRESSES = {
  "a.test": FAR,
  "b.test": FAR,
  "mixed.test": [FAR, PRIVATE],
  "private.test": PRIVATE,
  "near.test": "127.0.0.1",
  "proxy.test": "127.0.0.1",
  "silent.test": null,
};
const dns = await startNameServer((name) => ADDRESSES[name]);

async function answer(request, response) {
  const { host, "proxy-authorization": leaked = "" } = request.headers;
  const to = new URL(request.url, "http://any").searchParams.get("to");
  const body = await readBody(request);
  const text = `${host}${leaked}${body}`;
  response
    .writeHead(to ? 302 : 200, to ? { location: to } : {})
    .end(
      request.url === "/v1/chat/completions"
        ? JSON.stringify({ choices: [{ message: { content: text } }] })
        : text,
    );
}

/** What the proxies were asked for, and how the HTTP one behaves. */
const asked = [];
let rules = {};

function join(socket, port) {
  const site = net.connect([443, 8443].includes(port) ? port : 80, "127.0.0.1");
  site.on("error", () => socket.destroy());
  socket
    .on("close", () => site.destroy())
    .pipe(site)
    .pipe(socket);
}

const isLoggedIn = ({ headers }) => !rules.login || headers["proxy-authorization"] === BASIC;

const proxyServer = http.createServer((request, response) => {
  asked.push(`${request.method} ${request.url}`);
  if (isLoggedIn(request)) {
    delete request.headers["proxy-authorization"];
    answer(request, response);
  } else {
    response.writeHead(407).end(request.headers["proxy-authorization"]);
  }
});
proxyServer.on("connect", (request, socket) => {
  asked.push(`CONNECT ${request.url}`);
  socket.on("error", () => {});
  const status = isLoggedIn(request) ? (rules.tunnel?.(request.url, socket) ?? 200) : 407;
  if (status === 200) {
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    join(socket, Number(request.url.split(":").pop()));
  } else if (typeof status === "number") {
    socket.end(`HTTP/1.1 ${status} ${request.headers["proxy-authorization"]}\r\n\r\n`);
  }
});

const socksServer = net.createServer(async (socket) => {
  socket.on("error", () => {});
  await once(socket, "data");
  socket.write(Buffer.from([5, rules.login ? 2 : 0]));
  if (rules.login) {
    const [login] = await once(socket, "data");
    const isRight = `${login}` === "\x01\x05alice\x08s3cr@t:/";
    socket.write(Buffer.from([1, isRight ? 0 : 1]));
    if (!isRight) {
      return;
    }
  }
  const [request] = await once(socket, "data");
  const host = request[3] === 1 ? request.subarray(4, 8).join(".") : request.subarray(5, -2);
  const port = request.readUInt16BE(request.length - 2);
  asked.push(`SOCKS ${host}:${port}`);
  socket.write(Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
  join(socket, port);
});

const servers = [
  await listen(http.createServer(answer), 80),
  await listen(https.createServer(credentials, answer), 443),
  await listen(
    http2.createSecureServer(credentials, (request, response) =>
      response.end(request.authority + (request.headers["proxy-authorization"] ?? "")),
    ),
    8443,
  ),
  await listen(proxyServer, 3128),
  await listen(socksServer, 1080),
];
const client = await home.connect();

after(async () => {
  await home.close();
  [dns, ...servers].forEach((server) => server.close());
});

const PROXY = "http://proxy.test:3128";
const WITH_LOGIN = `http://${LOGIN}@proxy.test:3128`;
const namesOnly = (target) => (/^[a-z.]+:443$/.test(target) ? 200 : 403);

async function configure(proxy, newRules = {}, settings = {}, where = home) {
  const all = { proxy, "allow-private": `${FAR};127.0.0.1`, "ca-file": caFile, ...settings };
  for (const [key, value] of Object.entries(all)) {
    await where.ok("config", "set", `network.${key}`, value);
  }
  rules = newRules;
}

function run(body, input, through = client) {
  asked.length = 0;
  return through.eval(tool(body, { networkEnabled: true, domainsAllowed: ["*"] }), {
    arguments: input,
  });
}

const get = (url, init, through) =>
  run("return (await fetch(input.url, input.init)).text();", { url, init }, through);

async function assertReaches(url, requests, through) {
  assert.equal(textOf(await get(url, {}, through)), new URL(url).host);
  assert.deepEqual(asked, requests);
}

async function assertRefused(url, pattern) {
  assertError(await get(url), "network_denied", pattern);
  assert.deepEqual(asked, []);
}

/** Also that neither the reply, the receipt nor the log has the credentials. */
async function assertFails(url, pattern, code = "tool_error") {
  const result = await get(url);
  assertError(result, code, pattern);
  const task = await client.ok("list_tasks", { taskId: result._meta["sunaba/taskId"] });
  assert.doesNotMatch(JSON.stringify([result, task, home.log()]), SECRETS);
}

test("the proxy is asked for the address that was checked, and the server sees no credentials", async () => {
  await configure(WITH_LOGIN, { login: true });
  await assertReaches("http://a.test/", [`CONNECT ${FAR}:80`]);
  await assertReaches("https://a.test/", [`CONNECT ${FAR}:443`]);
  assert.equal(textOf(await get("https://a.test/", { method: "POST", body: "!" })), "a.test!");

  await configure(PROXY, {}, { "allow-private": "[2001:db8::1]" });
  await assertReaches("http://[2001:db8::1]/", ["CONNECT [2001:db8::1]:80"]);
});

test("parallel requests in HTTP/2 share one tunnel", async () => {
  const burst = `const read = async () => (await fetch("https://a.test:8443/")).text();
    return (await Promise.all([read(), read(), read()])).join();`;
  const byName = (target) => (target.startsWith("a.test") ? 200 : 403);
  for (const [proxy, tunnel, requests] of [
    [WITH_LOGIN, undefined, [`CONNECT ${FAR}:8443`]],
    [WITH_LOGIN, byName, ["CONNECT a.test:8443"]],
    [`socks5://${LOGIN}@proxy.test`, undefined, [`SOCKS ${FAR}:8443`]],
  ]) {
    await configure(proxy, { login: true, tunnel });
    assert.equal(textOf(await run(burst, {})), Array(3).fill("a.test:8443").join());
    assert.deepEqual(tunnel ? asked.filter((line) => !line.includes(FAR)) : asked, requests);
  }
});

test("a certificate is checked through a tunnel too", async () => {
  await configure(WITH_LOGIN, { login: true });
  await assertFails("https://b.test/", /certificate is for another host/);
  await assertReaches("https://a.test/", [`CONNECT ${FAR}:443`]);
  await configure(WITH_LOGIN, { login: true }, { "ca-file": "" });
  await assertFails("https://a.test/", /network\.ca-file/);
});

test("a proxy that refuses the address is given the name, with the body intact", async () => {
  await configure(WITH_LOGIN, { login: true, tunnel: namesOnly });
  await assertReaches("https://a.test/", [`CONNECT ${FAR}:443`, "CONNECT a.test:443"]);
  await assertReaches("http://a.test/%7e?q=%3a|", [
    `CONNECT ${FAR}:80`,
    "GET http://a.test/%7e?q=%3a|",
  ]);

  for (const url of ["http://a.test/", "https://a.test/"]) {
    const posts = `const post = async (body) => (await fetch(input.url, { method: "POST", body })).text();
      return [...(await Promise.all(["1", "2", "3"].map(post))), await post("4")].join();`;
    assert.equal(textOf(await run(posts, { url })), "a.test1,a.test2,a.test3,a.test4");
    assert.doesNotMatch(asked.at(-1), /198/);
  }
});

test("the name is not given if the server was at fault, or if it has a private address too", async () => {
  await configure(WITH_LOGIN, { tunnel: () => 502 });
  await assertFails("http://a.test/", /proxy\.test:3128 \(network\.proxy\).*502/);
  assert.deepEqual(asked, [`CONNECT ${FAR}:80`]);

  await configure(WITH_LOGIN, { tunnel: namesOnly });
  await assertFails("http://mixed.test/", /network\.proxy.*403/);
  assert.deepEqual(asked, [`CONNECT ${FAR}:80`]);
  await configure(WITH_LOGIN);
  await assertReaches("http://mixed.test/", [`CONNECT ${FAR}:80`]);
});

test("private hosts are refused before the proxy hears of them", async () => {
  await configure(PROXY);
  await assertRefused("http://private.test/", /private network/);
  await assertRefused(`https://${PRIVATE}/`, /private network/);
  assertError(await get("http://a.test/?to=http://private.test/"), "network_denied", /private/);
  assert.deepEqual(asked, [`CONNECT ${FAR}:80`]);

  await configure(PROXY, {}, { "allow-private": "private.test" });
  await assertReaches("http://private.test/", [`CONNECT ${PRIVATE}:80`]);
  await assertRefused("http://proxy.test:3128/", /private network/);
});

test("this machine is never reached through the proxy", async () => {
  await configure(PROXY);
  for (const host of ["localhost", "127.0.0.1", "near.test"]) {
    await assertReaches(`http://${host}/`, []);
  }
});

test("a name that only the proxy can resolve needs https, or the user's consent", async () => {
  await configure(WITH_LOGIN, { login: true });
  await assertReaches("https://hidden.test/", ["CONNECT hidden.test:443"]);
  await assertReaches("https://silent.test/", ["CONNECT silent.test:443"]);
  await assertRefused("http://hidden.test/", /Use https.*network\.allow-private/);
  await assertRefused("https://wiki/", /network\.allow-private/);
  await assertRefused("https://wiki.internal/", /network\.allow-private/);

  await configure(WITH_LOGIN, { login: true }, { "allow-private": "hidden.test;wiki" });
  await assertReaches("http://hidden.test/", ["GET http://hidden.test/"]);
  await assertReaches("http://wiki/", ["GET http://wiki/"]);
});

test("model works through a proxy with a login and a private authority", async () => {
  const ask = async () =>
    textOf(
      await run(`const { model } = await import("@deeptask/sandbox");
        const { data, message } = await model.generateText({ baseUrl: "https://a.test", model: "m", prompt: "hi" });
        return data.text ?? message;`),
    );

  await configure(WITH_LOGIN, { login: true });
  assert.match(await ask(), /^a\.test\{"model":"m"/);
  // The first asks which server it is.
  assert.deepEqual(asked, [`CONNECT ${FAR}:443`, `CONNECT ${FAR}:443`]);
  await configure(PROXY, { login: true });
  assert.match(await ask(), /^tool_error: .*ERR_PROXY_AUTH/);
});

test("a 407 names the cause and the key", async () => {
  for (const [proxy, pattern] of [
    [PROXY, /needs a user name and password.*407.*network\.proxy/],
    ["http://alice:s3cr-wrong@proxy.test:3128", /refused the user name.*407.*network\.proxy/],
  ]) {
    await configure(proxy, { login: true }, { "allow-private": `${FAR};hidden.test` });
    for (const url of ["http://a.test/", "https://a.test/", "http://hidden.test/"]) {
      await assertFails(url, pattern);
      assert.equal(asked.length, 1);
    }
  }
});

test("a proxy that is absent or broken is named, with the key", async () => {
  await configure(`http://${LOGIN}@proxy.test:3129`);
  await assertFails("https://a.test/", /proxy proxy\.test:3129 \(network\.proxy\).*refused/);
  await configure(`http://${LOGIN}@missing.test:3128`);
  await assertFails("https://a.test/", /find the proxy missing\.test:3128 \(network\.proxy\)/);
  for (const reply of ["", "nonsense\r\n\r\n", "x".repeat(100_000)]) {
    await configure(WITH_LOGIN, { tunnel: (target, socket) => socket.end(reply) });
    await assertFails("https://a.test/", /network\.proxy.*HTTP/);
  }
});

test("a request that waits for the proxy can be aborted", async () => {
  let isClosed = false;
  await configure(PROXY, {
    tunnel: (target, socket) => socket.on("end", () => (isClosed = true)).resume(),
  });
  const body = `return fetch(input.url, { signal: AbortSignal.timeout(1000) }).catch((error) => error.name);`;
  for (const url of ["https://a.test/", "https://silent.test/"]) {
    assert.equal(textOf(await run(body, { url })), "TimeoutError");
  }
  await until(() => isClosed, "the proxy's connection is closed");
});

test("a bad value is refused, and not repeated", async () => {
  for (const value of [
    "proxy.test:3128",
    `ftp://${LOGIN}@proxy.test`,
    `https://${LOGIN}@proxy.test`,
    `http://${LOGIN}@proxy.test:99999`,
    "http://alice:1/s3cr@proxy.test:3128",
    "http://alice:s3cr@t@proxy.test:3128",
    "http://",
  ]) {
    await configure(PROXY);
    const { status, stderr } = await home.cli("config", "set", "network.proxy", value);
    assert.equal(status, 1);
    assert.match(stderr, /value of network\.proxy is wrong/);
    assert.doesNotMatch(stderr, /s3cr/);

    const file = (await home.ok("config", "path")).trim();
    fs.writeFileSync(file, fs.readFileSync(file, "utf8").replace(PROXY, value));
    await assertFails("http://a.test/", /value of network\.proxy is wrong/, "invalid_config");
  }
  await configure(`${PROXY}/`);
  await assertReaches("http://a.test/", [`CONNECT ${FAR}:80`]);
});

test("a SOCKS proxy is asked for the address too", async () => {
  await configure("socks5://proxy.test");
  await assertReaches("http://a.test/", [`SOCKS ${FAR}:80`]);
  await assertReaches("https://hidden.test/", ["SOCKS hidden.test:443"]);
  await assertRefused("http://private.test/", /private network/);

  await configure(`socks5://${LOGIN}@proxy.test`, { login: true });
  await assertReaches("https://a.test/", [`SOCKS ${FAR}:443`]);
  await configure("socks5://alice:s3cr-wrong@proxy.test", { login: true });
  await assertFails("https://a.test/", /refused the user name.*network\.proxy/);
});

test("the system's proxy is the default, and direct turns it off", async (t) => {
  const env = { http_proxy: WITH_LOGIN, https_proxy: WITH_LOGIN, no_proxy: "b.test" };
  const system = Home.for(t, { env });
  // Only the slow unwinder sees through GLib to the library that a suppression names.
  system.env.ASAN_OPTIONS += ":fast_unwind_on_malloc=0";
  system.env.LSAN_OPTIONS = LSAN_OPTIONS;
  await configure("", { login: true }, {}, system);
  const through = await system.connect();
  const assertGoesDirect = async (url) => {
    assertError(await get(url, {}, through), "tool_error", /unreachable/);
    assert.deepEqual(asked, []);
  };

  await assertReaches("http://a.test/", [`CONNECT ${FAR}:80`], through);
  await assertReaches("https://a.test/", [`CONNECT ${FAR}:443`], through);
  await assertReaches("http://localhost/", [], through);
  await assertGoesDirect("http://b.test/");
  await configure("direct", {}, {}, system);
  await assertGoesDirect("http://a.test/");
});
