// node:http and node:https, as clients.

import assert from "node:assert/strict";
import http from "node:http";
import https from "node:https";
import { after, test } from "node:test";
import { gzipSync } from "node:zlib";
import { freePort } from "./support/http.js";
import { assertError, textOf } from "./support/mcp.js";
import { listen, readBody } from "./support/servers.js";
import { compareWithNode24, openLoopbackHome, socketTool } from "./support/sockets.js";

const ROUTES = {
  "/moved": (response) => response.writeHead(302, { location: "/" }).end("moved"),
  "/gzip": (response) => response.writeHead(200, { "content-encoding": "gzip" }).end(gzipSync("a")),
  "/big": (response) => response.end(Buffer.alloc(5e6, "x")),
  "/silent": () => {},
  "/endless": (response) => response.write("start"),
  "/hang-up": (response) => response.destroy(),
  "/cut": (response) =>
    response.writeHead(200, { "content-length": 9 }).write("abc", () => response.socket.end()),
  "/repeats": (response) =>
    response
      .writeHead(203, "Fine", { "Set-Cookie": ["a=1", "b=2"], "X-A": ["1", "2"], ETag: ["x", "y"] })
      .end(),
};

async function answer(request, response) {
  const { method, url, headers } = request;
  if (ROUTES[url]) {
    return ROUTES[url](response);
  }
  const body = await readBody(request).catch(() => "");
  const shown = /^(x-|content-length|transfer-encoding|authorization|cookie|accept-encoding|host)/;
  response.end(
    JSON.stringify({
      ...{ method, url, length: body.length, start: body.toString("utf8", 0, 20) },
      headers: Object.fromEntries(Object.entries(headers).filter(([name]) => shown.test(name))),
    }),
  );
}

function upgrade(request, socket) {
  socket.on("error", () => {});
  if (request.url === "/declined") {
    socket.write(
      "HTTP/1.1 403 No\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nno\r\n1\r\n!\r\n0\r\n\r\n",
    );
  } else {
    socket.write("HTTP/1.1 101 OK\r\nConnection: Upgrade\r\nUpgrade: echo\r\n\r\nfirst ");
    socket.pipe(socket);
  }
}

const setting = await openLoopbackHome();
const { client, credentials } = setting;
const web = await listen(http.createServer(answer).on("upgrade", upgrade));
const secure = await listen(https.createServer(credentials, answer).on("upgrade", upgrade));
after(() => [web, secure].forEach((site) => site.close()));

const input = {
  url: `http://127.0.0.1:${web.port}`,
  secureUrl: `https://localhost:${secure.port}`,
  port: web.port,
  closedPort: await freePort(),
};
const IMPORTS = `
  import http from "node:http";
  import https from "node:https";
  import { Readable } from "node:stream";
  import { pipeline } from "node:stream/promises";
  import { parse } from "node:url";
  const responseTo = async (request) => (await once(request, "response"))[0];
  const echoOf = async (request) => json(await responseTo(request));`;
const run = (body, metadata, rest) =>
  client.eval(socketTool(body, IMPORTS, metadata), { arguments: input, ...rest });
const value = (body) => client.value(socketTool(body, IMPORTS), { arguments: input });

compareWithNode24(setting, IMPORTS, input, {
  "a request takes each form of arguments": `
    const at = { host: "127.0.0.1", port: input.port };
    return Promise.all([
      http.get(input.url + "/a?b=1#c"),
      http.get(new URL(input.url.replace("//", "//u%40:p@")), { headers: { "X-N": 1, cookie: ["a=1", "b=2"], "x-l": ["1", "2"] } }),
      http.get(parse(input.url + "/parsed?x")),
      http.get({ ...at, path: "/a/../%2f//b?c=%7e", auth: "a:b", agent: false }),
      http.request({ ...at, method: "delete", headers: ["Host", "127.0.0.1:" + input.port, "X-A", "1", "X-A", "2", "Content-Length", "0"] }).end(),
      new http.ClientRequest(input.url).end(),
      https.get(input.secureUrl, { agent: new https.Agent({ keepAlive: true }) }),
    ].map(echoOf));`,

  "a body is sent whole, counted or in chunks": `
    const post = (headers) => http.request(input.url, { method: "POST", headers });
    const [chunked, counted, piped] = [post(), post({ "Content-Length": 4, Connection: "close" }), post()];
    const echoes = [post().end("砂場"), post().end(), post().end("6869", "hex"), chunked, counted, piped].map(echoOf);
    chunked.write("a"); chunked.write(""); chunked.end(new Uint8Array([98]));
    counted.write("ab"); await sleep(10); counted.end("cd");
    await pipeline(Readable.from(Array(50).fill(Buffer.alloc(1e5, "y"))), piped);
    const waiting = post({ Expect: "100-continue", "Content-Length": 2 });
    waiting.on("continue", () => waiting.end("go"));
    const [blank, flushed] = [http.request(input.url), http.request(input.url)];
    blank.write(""); flushed.flushHeaders();
    return Promise.all([...echoes, ...[waiting, blank.end(), flushed.end()].map(echoOf)]);`,

  "a response is neither followed nor decoded": `
    const get = (path, options) => responseTo(http.get(input.url + path, options));
    const [moved, gzip, repeats, big, head] = await Promise.all([get("/moved"), get("/gzip"), get("/repeats"), get("/big"), get("/big", { method: "HEAD" })]);
    const { "set-cookie": cookies, "x-a": a, etag } = repeats.resume().headers;
    return [moved.statusCode, moved.headers.location, await text(moved), moved.complete, (await buffer(gzip)).toString("hex"),
      repeats.statusMessage, cookies, a, etag, repeats.headersDistinct.etag, repeats.httpVersion, (await buffer(big)).length, await text(head)];`,

  "events come in Node's order": `
    async function follow(url, act, options) {
      const log = [], request = http.get(url, options), ends = [closed(request)];
      trace(log, "", request, "socket response timeout abort error close");
      request.on("response", (response) => (trace(log, "response ", response.resume(), "aborted error end close"), ends.push(closed(response))));
      act?.(request);
      await ends[0]; await ends[1];
      return log;
    }
    const atData = (work) => (request) => request.on("response", (response) => response.once("data", () => work(request, response)));
    return Promise.all([
      follow(input.url),
      follow("http://127.0.0.1:" + input.closedPort),
      follow(input.url + "/hang-up"),
      follow(input.url + "/cut"),
      follow(input.url + "/silent", (request) => request.on("timeout", () => request.destroy()), { timeout: 50 }),
      follow(input.url + "/silent", (request) => request.setTimeout(50, () => request.abort())),
      follow(input.url + "/silent", undefined, { signal: AbortSignal.timeout(50) }),
      follow(input.url + "/endless", atData((request) => request.destroy())),
      follow(input.url + "/endless", atData((request, response) => response.destroy())).then((log) => log.sort()),
    ]);`,

  "headers and options are checked": `
    const request = http.request(input.url, { headers: { "X-A": "1" } });
    request.appendHeader("x-a", "2").setHeader("X-B", "3").removeHeader("x-b");
    return [{ ...request.getHeaders() }, request.hasHeader("HOST"), request.headersSent, request.method, request.path,
      ...[() => request.setHeader("a b", "c"), () => request.setHeader("a", "b\\r\\nc: d"), () => request.setHeader("a"),
        () => request.end().setHeader("a", "b"), () => http.get(input.secureUrl), () => https.get(input.url), () => http.get("nonsense"),
        () => http.get(input.url, { path: "/a b" }), () => http.get(input.url, { method: "A B" })].map(thrown),
      http.STATUS_CODES[404], http.METHODS.includes("PATCH"), https.globalAgent.protocol, await echoOf(request)];`,

  "an upgrade gives the socket, and a refusal of it the response": `
    const headers = { Connection: "Upgrade", Upgrade: "echo" };
    const talk = (request) => new Promise((resolve) => request.on("upgrade", async (response, socket, head) =>
      resolve([response.statusCode, response.headers.upgrade, head + await text(socket.end("second"))])));
    const declined = await responseTo(http.get(input.url + "/declined", { headers, agent: false }));
    const refusal = [declined.statusCode, await text(declined)];
    return [refusal, await talk(http.get(input.url, { headers })), await talk(https.get(input.secureUrl, { headers }))];`,
});

test("the caller's Host and agent do not change where a request goes", async () => {
  const { headers } = await value(`
    class Elsewhere extends http.Agent { createConnection() { throw new Error("used"); } }
    return echoOf(http.get(input.url, { headers: { Host: "other.test" }, agent: new Elsewhere() }));`);
  assert.equal(headers.host, `127.0.0.1:${web.port}`);
});

test("a request is under domainsAllowed, and in the receipt", async () => {
  const only = (host) => ({ networkEnabled: true, domainsAllowed: [host] });
  const before = web.connections;
  const refused = await run("await echoOf(http.get(input.url));", only("127.0.0.1"));
  assertError(refused, "network_denied", /Add "127.0.0.1:\d+" to metadata.domainsAllowed/);
  assert.equal(web.connections, before);

  const allowed = await run("await echoOf(http.get(input.url));", only(`127.0.0.1:${web.port}`));
  assert.equal(allowed.isError, false, textOf(allowed));
  const [task] = (await client.ok("list_tasks", {})).tasks;
  const { receipt } = await setting.home.json("task", task.taskId);
  assert.deepEqual(receipt.hosts, [`127.0.0.1:${web.port}`]);
});

test("a request's certificate check cannot be turned off", async () => {
  const url = input.secureUrl.replace("localhost", "127.0.0.1");
  const result = await run(`return failure(https.get("${url}", { rejectUnauthorized: false }));`);
  assert.equal(textOf(result), "CERT_UNTRUSTED");
});

test("a rehearsal makes a GET, and refuses a POST and an upgrade", async () => {
  const rehearse = (request) => run(`return echoOf(${request});`, undefined, { dryRun: true });
  assert.match(textOf(await rehearse("http.get(input.url)")), /"method": ?"GET"/);

  const before = web.connections;
  const post = await rehearse('http.request(input.url, { method: "POST" }).end("a")');
  assertError(post, "permission_denied", /Only GET and HEAD/);
  const upgraded = await rehearse('http.get(input.url, { headers: { Upgrade: "echo" } })');
  assertError(upgraded, "permission_denied", /cannot be rehearsed/);
  assert.equal(web.connections, before);
});

test("what cannot work says why", async () => {
  for (const [body, pattern] of [
    ["http.createServer();", /http.createServer is not available: a tool cannot be a server/],
    ["class Mine extends https.Server {} new Mine();", /cannot be a server/],
    ['http.get({ socketPath: "/Temp/a.sock" });', /cannot use Unix sockets/],
    ["await echoOf(http.get(input.url, { path: input.url }));", /cannot choose a proxy/],
    ['await echoOf(https.get(input.secureUrl, { cert: "a" }));', /client certificate/],
  ]) {
    assertError(await run(body), "tool_error", pattern);
  }
});
