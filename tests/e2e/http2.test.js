// fetch over HTTP/2: against Node's server, and against one that sends just the frames it is told to.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import http2 from "node:http2";
import https from "node:https";
import net from "node:net";
import path from "node:path";
import { after, test } from "node:test";
import tls from "node:tls";
import zlib from "node:zlib";
import { Home, tool, until } from "./support/home.js";
import { assertError } from "./support/mcp.js";
import { listen, makeCertificate, readBody } from "./support/servers.js";

const { NGHTTP2_CANCEL, NGHTTP2_HTTP_1_1_REQUIRED, NGHTTP2_REFUSED_STREAM } = http2.constants;
const BYTES = Buffer.alloc(3_000_000, "The quick brown fox. ");
const digest = (bytes) => createHash("sha256").update(bytes).digest("hex");

const home = new Home();
const { caFile, ...credentials } = makeCertificate(path.join(home.scratch, "tls"), [
  "IP:127.0.0.1",
  "DNS:localhost",
]);
await home.ok("config", "set", "network.allow-private", "127.0.0.1;localhost");
await home.ok("config", "set", "network.ca-file", caFile);
const client = await home.connect();
const sites = [];

after(async () => {
  await home.close();
  sites.forEach((site) => site.close());
});

async function start(server) {
  const site = await listen(server);
  sites.push(site);
  return Object.assign(site, { origin: `https://127.0.0.1:${site.port}` });
}

const PRELUDE = `const { origin } = input;
  const json = async (path, init) => (await fetch(origin + path, init)).json();
  const attempt = (path, init) => fetch(origin + path, init).then((response) => response.text())
    .catch((error) => error.cause?.code ?? error.name);
  const many = (length, make) => Promise.all(Array.from({ length }, (_, i) => make(i)));
  const streamed = (text) => ({ method: "POST", body: new Blob([text]).stream(), duplex: "half" });`;

const run = ({ origin }, body) =>
  client.value(tool(`${PRELUDE} ${body}`, { networkEnabled: true, domainsAllowed: ["*"] }), {
    arguments: { origin },
    waitMs: 50_000,
  });

const state = { resets: {}, flooded: 0, tries: {}, gathered: [] };

const ROUTES = {
  async echo(request, response) {
    const body = await readBody(request);
    const { httpVersion: version, method, url, headers } = request;
    const text = body.length > 100 ? digest(body) : `${body}`;
    response.end(JSON.stringify({ version, method, url, headers, body: text }));
  },
  bytes: (request, response) => response.end(BYTES),
  gzip: (request, response) =>
    response.writeHead(200, { "content-encoding": "gzip" }).end(zlib.gzipSync("unpacked")),
  mirror: (request, response) => request.pipe(response),
  status: (request, response, query) =>
    response.writeHead(Number(query.get("code")), { "set-cookie": ["a=1", "b=2"] }).end(),
  redirect: (request, response, query) =>
    response.writeHead(307, { location: query.get("to") }).end("moved"),
  push: (request, response) => response.end(`${request.stream.pushAllowed}`),
  hold({ stream }, response, query) {
    stream.on("close", () => (state.resets[query.get("id")] = stream.rstCode));
    if (query.has("start")) {
      response.write("first");
    }
  },
  silent() {},
  flood(request, response) {
    const piece = BYTES.subarray(0, 50_000);
    const write = (error) => {
      state.flooded += piece.length;
      return error || response.write(piece, write);
    };
    write();
  },
  flooded: (request, response) => response.end(`${state.flooded}`),
  /** Answers once `n` requests are open at the same time. */
  gather(request, response, query) {
    if (state.gathered.push(response) === Number(query.get("n"))) {
      state.gathered.splice(0).forEach((waiting) => waiting.end("all"));
    }
  },
  refuse(request, response, query) {
    state.tries[request.url] = (state.tries[request.url] ?? 0) + 1;
    if (state.tries[request.url] > Number(query.get("times"))) {
      ROUTES.echo(request, response);
    } else {
      request.stream.close(NGHTTP2_REFUSED_STREAM);
    }
  },
  old: (request, response) =>
    request.stream
      ? request.stream.close(NGHTTP2_HTTP_1_1_REQUIRED)
      : ROUTES.echo(request, response),
};

function route(request, response) {
  const { pathname, searchParams } = new URL(request.url, "http://any");
  ROUTES[pathname.split("/")[1]](request, response, searchParams);
}

const startNode = (options) =>
  start(http2.createSecureServer({ ...credentials, allowHTTP1: true, ...options }, route));

test("bodies arrive whole in both directions, on one connection", async () => {
  const site = await startNode();
  const seen = await run(
    site,
    `const bytes = await (await fetch(origin + "/bytes")).bytes();
    const send = async (body, path = "/echo") => {
      const echo = await json(path, { method: "POST", body });
      return [echo.version, echo.body, echo.headers["content-length"] ?? null];
    };
    const mirrored = await (await fetch(origin + "/mirror", { method: "PUT", body: bytes })).bytes();
    return [await send(mirrored), await send((await fetch(origin + "/bytes")).body), await send(""),
      await send(undefined), await send(bytes, "/redirect?to=/echo"), await attempt("/gzip"), await attempt("/push")];`,
  );
  assert.deepEqual(seen, [
    ["2.0", digest(BYTES), "3000000"],
    ["2.0", digest(BYTES), null],
    ["2.0", "", "0"],
    ["2.0", "", "0"],
    ["2.0", digest(BYTES), "3000000"],
    "unpacked",
    "false",
  ]);
  assert.equal(site.connections, 1);
});

test("heads read as they do in HTTP/1.1", async () => {
  const site = await startNode({ maxHeaderSize: 200_000 });
  const [echo, ...rest] = await run(
    site,
    `const headers = { Host: "b.test", Connection: "close", "Proxy-Connection": "close", TE: "gzip", "X-Name": "caf\\xe9" };
    const phrase = async (code) => (await fetch(origin + "/status?code=" + code)).statusText;
    return [await json("/echo/%7e?q=%3a|", { headers }), await Promise.all([200, 204, 404, 429, 599].map(phrase)),
      (await fetch(origin + "/status?code=200")).headers.getSetCookie(), await attempt("/bytes", { method: "HEAD" }),
      (await json("/echo", { headers: { upgrade: "websocket" } })).version,
      await attempt("/echo", { headers: { large: "x".repeat(70_000) } }).then(() => json("/echo")).then((echo) => echo.version)];`,
  );
  assert.equal(echo.url, "/echo/%7e?q=%3a|");
  assert.equal(echo.headers[":authority"], `127.0.0.1:${site.port}`);
  assert.equal(echo.headers["x-name"], "café");
  assert.deepEqual(
    Object.keys(echo.headers).filter((name) => /host|connection|^te$/.test(name)),
    [],
  );
  assert.deepEqual(rest, [
    ["OK", "No Content", "Not Found", "Too Many Requests", ""],
    ["a=1", "b=2"],
    "",
    "1.1",
    "2.0",
  ]);
});

test("a run's parallel requests share a connection, but no other run or origin does", async () => {
  const site = await startNode();
  const burst = `return [...new Set(await many(40, (i) => attempt("/gather?n=80", i % 2 ? streamed("x") : {})))];`;
  assert.deepEqual(await Promise.all([run(site, burst), run(site, burst)]), [["all"], ["all"]]);
  assert.equal(site.connections, 2);

  const echo = await run(
    site,
    `return json("/redirect?to=https://localhost:${site.port}/echo", { headers: { authorization: "key" } });`,
  );
  assert.equal(echo.headers.authorization, undefined);
  assert.equal(site.connections, 4);
});

test("an open connection does not make another of its server's names allowed", async () => {
  const site = await startNode();
  const [allowed, other] = [`127.0.0.1:${site.port}`, `localhost:${site.port}`];
  const result = await client.eval(
    tool(`await fetch("${site.origin}/redirect?to=https://${other}/echo");`, {
      networkEnabled: true,
      domainsAllowed: [allowed],
    }),
  );
  assertError(result, "network_denied", /localhost/);
  const { tasks } = await client.ok("list_tasks", { taskId: result._meta["sunaba/taskId"] });
  assert.deepEqual([tasks[0].receipt.hosts, tasks[0].receipt.refusedHosts], [[allowed], [other]]);
  assert.equal(site.requests.length, 1);
});

test("a server without HTTP/2 gets a connection for each parallel request", async () => {
  const site = await start(https.createServer(credentials, route));
  assert.deepEqual(
    await run(site, `return many(5, () => attempt("/gather?n=5"));`),
    Array(5).fill("all"),
  );
  assert.equal(site.connections, 5);
});

test("requests over the server's limit get another connection", async () => {
  for (const init of ["{}", `{ method: "POST", body: "x" }`, `streamed("x")`]) {
    const site = await startNode({ settings: { maxConcurrentStreams: 4 } });
    const read = await run(site, `return many(12, () => attempt("/gather?n=12", ${init}));`);
    assert.deepEqual(read, Array(12).fill("all"), init);
    assert.equal(site.connections, 3, init);
  }
});

test("an unread body holds back its own server, and no other request", async () => {
  const site = await startNode();
  const [length, flooded] = await run(
    site,
    `const unread = await many(10, () => fetch(origin + "/flood"));
    let length = 0;
    for (let i = 0; i < 5; i++) length += (await (await fetch(origin + "/bytes")).bytes()).length;
    return [length, await json("/flooded")];`,
  );
  assert.equal(length, 5 * BYTES.length);
  assert.ok(flooded < 10 * 1_000_000, `${flooded} bytes were taken`);
  assert.equal(site.connections, 1);
});

test("an unread upload holds back its tool, and no other request", async () => {
  const [sent, outcome] = await run(
    await startNode(),
    `let sent = 0;
    async function* endless() { for (;;) yield new Uint8Array((sent += 50_000, 50_000)); }
    const controller = new AbortController();
    const upload = attempt("/silent", { method: "POST", body: endless(), signal: controller.signal });
    const body = await (await fetch(origin + "/bytes")).bytes();
    await json("/echo", { method: "POST", body });
    controller.abort();
    return [sent, await upload];`,
  );
  assert.ok(sent < 1_000_000, `${sent} bytes were taken`);
  assert.equal(outcome, "AbortError");
});

test("aborting, a broken upload or the run's end resets only that stream", async () => {
  const site = await startNode();
  const seen = await run(
    site,
    `const controller = new AbortController();
    const early = attempt("/hold?id=early", { signal: controller.signal });
    await json("/echo");
    controller.abort();
    await (await fetch(origin + "/hold?id=late&start")).body.cancel();
    async function* parts() { yield "part"; await json("/echo"); await json("/echo"); throw new RangeError(); }
    const broken = await attempt("/hold?id=upload", { method: "POST", body: parts() });
    await fetch(origin + "/hold?id=left&start");
    return [await early, broken, (await json("/echo")).version];`,
  );
  assert.deepEqual(seen, ["AbortError", "RangeError", "2.0"]);
  await until(() => Object.keys(state.resets).length === 4, "all four are closed");
  assert.deepEqual(Object.values(state.resets), Array(4).fill(NGHTTP2_CANCEL));
  assert.equal(site.connections, 1);
});

test("requests that wait for a connection can be aborted, and outlive the one that opens it", async () => {
  const site = await startNode();
  let isFirst = true;
  const front = await start(
    net.createServer((socket) => {
      socket.on("error", () => {});
      if (!isFirst) {
        const back = net.connect(site.port, "127.0.0.1").on("error", () => {});
        socket.pipe(back).pipe(socket);
      }
      isFirst = false;
    }),
  );
  const seen = await run(
    front,
    `const limited = (ms) => attempt("/gzip", { signal: AbortSignal.timeout(ms) });
    const first = limited(900);
    await new Promise((resolve) => setTimeout(resolve, 200));
    return Promise.all([first, limited(100), attempt("/gzip"), attempt("/gzip")]);`,
  );
  assert.deepEqual(seen, ["TimeoutError", "TimeoutError", "unpacked", "unpacked"]);

  front.close();
  assert.deepEqual(
    await run(front, `return many(3, () => attempt("/"));`),
    Array(3).fill("ECONNREFUSED"),
  );
});

test("a server may answer without reading the upload", async () => {
  const seen = await run(
    await startNode(),
    `return many(2, async (i) => (await fetch(origin + "/status?code=" + [202, 413][i], { method: "POST", body: new Uint8Array(5e6) })).status);`,
  );
  assert.deepEqual(seen, [202, 413]);
});

test("a refused request is sent again, unless its body was a stream", async () => {
  const seen = await run(
    await startNode(),
    `const body = await (await fetch(origin + "/bytes")).bytes();
    return [(await json("/refuse?times=1")).method, (await json("/refuse?times=3", { method: "POST", body, redirect: "manual" })).body,
      await attempt("/refuse?times=1&stream", streamed("x")), await attempt("/refuse?times=99")];`,
  );
  assert.deepEqual(seen, ["GET", digest(BYTES), "ECONNRESET", "ECONNRESET"]);
  assert.deepEqual(Object.values(state.tries), [2, 4, 1, 5]);
});

test("a server that requires HTTP/1.1 gets it from then on", async () => {
  const seen = await run(
    await startNode(),
    `const echoes = [await json("/echo"), await json("/old", { method: "POST", body: "x" }), await json("/old", streamed("y"))];
    return echoes.map(({ version, body }) => version + body);`,
  );
  assert.deepEqual(seen, ["2.0", "1.1x", "1.1y"]);
});

const END = 1;

function frame(type, flags, id, payload = Buffer.alloc(0)) {
  const head = Buffer.from([0, 0, 0, type, flags, 0, 0, 0, 0]);
  head.writeUIntBE(payload.length, 0, 3);
  head.writeUInt32BE(id, 5);
  return Buffer.concat([head, payload]);
}

const words = (...numbers) => Buffer.from(new Uint32Array(numbers).buffer).swap32();
const literal = (text) => [text.length, ...Buffer.from(text)];
const block = (fields) =>
  Buffer.from(fields.flatMap(([name, value]) => [0, ...literal(name), ...literal(`${value}`)]));

/**
 * Calls `answer` with the means to send each kind of frame, and the numbers of the request and of
 * its connection. A client that does not offer HTTP/2 is told "old".
 */
async function startScripted(answer) {
  let requests = 0;
  let connections = 0;
  const options = { ...credentials, ALPNProtocols: ["h2", "http/1.1"] };
  const server = tls.createServer(options, (socket) => {
    const connection = connections++;
    socket.on("error", () => {});
    if (socket.alpnProtocol !== "h2") {
      socket.once("data", () => socket.end("HTTP/1.1 200 OK\r\nContent-Length: 3\r\n\r\nold"));
      return;
    }

    const send = (...args) => socket.write(frame(...args));
    const meansFor = (id) => ({
      id,
      send,
      socket,
      fields: (fields, flags = 0) => send(1, 4 | flags, id, block(fields)),
      head: (fields = {}, flags = 0) =>
        send(1, 4 | flags, id, block(Object.entries({ ":status": 200, ...fields }))),
      data: (text, flags = 0) => send(0, flags, id, Buffer.from(text)),
      reset: (code) => send(3, 0, id, words(code)),
      goAway: (code, last = id) => send(7, 0, 0, words(last, code)),
      close: () => socket.end(),
    });

    let input = Buffer.alloc(0);
    let at = "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n".length;
    send(4, 0, 0);
    socket.on("data", (chunk) => {
      input = Buffer.concat([input, chunk]);
      for (; at + 9 <= input.length; at += 9 + input.readUIntBE(at, 3)) {
        if (input[at + 3] === 4 && input[at + 4] === 0) {
          send(4, 1, 0);
        } else if (input[at + 3] === 1) {
          answer(meansFor(input.readUInt32BE(at + 5)), requests++, connection);
        }
      }
    });
  });
  return start(server);
}

const whole = (s) => [s.head(), s.data("all", END)];
const part = (s, fields) => [s.head(fields), s.data("part")];

/** What the server does, and what a tool reads. */
const RESPONSES = {
  "a plain one": [whole, "all"],
  "a right length": [(s) => [s.head({ "content-length": 3 }), s.data("all", END)], "all"],
  "an interim head": [(s) => [s.head({ ":status": 103 }), whole(s)], "all"],
  "a padded value": [(s) => [s.head({ a: " b " }), s.data("all", END)], "all"],
  trailers: [(s) => [part(s), s.fields([["a", "b"]], END)], "part"],
  "a reset after the end": [(s) => [whole(s), s.reset(2)], "all"],
  "a close after the end": [(s) => [whole(s), s.close()], "all"],
  "a GOAWAY that lets it end": [(s) => [part(s), s.goAway(0), s.data("s", END)], "parts"],
  "a reset before the head": [(s) => s.reset(2), "ECONNRESET"],
  "a reset": [(s) => [part(s), s.reset(2)], "ECONNRESET"],
  "a reset without an error": [(s) => [part(s), s.reset(0)], "ECONNRESET"],
  "a reset in place of the end": [
    (s) => [part(s, { "content-length": 4 }), s.reset(0)],
    "ECONNRESET",
  ],
  "a refusal after the head": [(s) => [part(s), s.reset(NGHTTP2_REFUSED_STREAM)], "ECONNRESET"],
  "a GOAWAY that leaves it out": [(s) => [part(s), s.goAway(0, 0)], "ECONNRESET"],
  "a GOAWAY and a close": [(s) => [part(s), s.goAway(0), s.close()], "ECONNRESET"],
  "a close before the head": [(s) => s.close(), "ECONNRESET"],
  "a close": [(s) => [part(s), s.close()], "ECONNRESET"],
  "a close within the last frame": [
    (s) => [s.head(), s.socket.end(frame(0, END, s.id, Buffer.from("all")).subarray(0, -1))],
    "ECONNRESET",
  ],
  "too few bytes": [(s) => [s.head({ "content-length": 4 }), s.data("all", END)], "EPROTO"],
  "too many bytes": [(s) => [s.head({ "content-length": 2 }), s.data("all", END)], "EPROTO"],
  "no bytes": [(s) => s.head({ "content-length": 2 }, END), "EPROTO"],
  "too few bytes before trailers": [
    (s) => [part(s, { "content-length": 9 }), s.fields([["a", "b"]], END)],
    "EPROTO",
  ],
  "only an interim head": [(s) => s.head({ ":status": 103 }, END), "EPROTO"],
  "no status": [(s) => s.fields([["a", "b"]], END), "EPROTO"],
  "a status under 100": [(s) => s.head({ ":status": "099" }, END), "EPROTO"],
  "a malformed header": [(s) => s.head({ a: "b\r\nc: d" }, END), "EPROTO"],
  "a head of over 100 KB": [
    (s) => s.fields([[":status", 200], ...Array(3100).fill(["a", "b"])], END),
    "EPROTO",
  ],
  "a push": [
    (s) => [s.send(5, 4, s.id, Buffer.concat([words(2), block([[":path", "/"]])])), whole(s)],
    "EPROTO",
  ],
  "what is not HTTP/2": [(s) => s.socket.write("HTTP/1.1 200 OK\r\n\r\n"), "EPROTO"],
};

test("only a response that has ended, at its length, is whole", async () => {
  const rows = Object.entries(RESPONSES);
  const scripted = await Promise.all(rows.map(([, [answer]]) => startScripted(answer)));
  const read = await run(
    { origin: "" },
    `return Promise.all(${JSON.stringify(scripted.map(({ origin }) => origin))}.map((url) => attempt(url)));`,
  );
  assert.deepEqual(
    rows.map(([name], i) => [name, read[i], scripted[i].connections]),
    rows.map(([name, [, expected]]) => [name, expected, 1]),
  );
});

test("requests that a GOAWAY leaves out go to another connection", async () => {
  const site = await startScripted((s) => s.id === 1 && [s.goAway(0), whole(s)]);
  const read = await run(
    site,
    `return many(8, () => attempt("/", { method: "POST", body: "x" }));`,
  );
  assert.deepEqual(read, Array(8).fill("all"));

  const old = await startScripted((s) => s.goAway(NGHTTP2_HTTP_1_1_REQUIRED, 0));
  assert.deepEqual(await run(old, `return [await attempt("/", { method: "POST", body: "x" })];`), [
    "old",
  ]);
});

test("when a used connection closes unanswered, only a harmless request is repeated", async () => {
  const site = await startScripted((s) => (s.id === 1 ? whole(s) : s.close()));
  const read = await run(
    site,
    `return [await attempt("/"), await attempt("/"), await attempt("/", { method: "POST" })];`,
  );
  assert.deepEqual(read, ["all", "all", "ECONNRESET"]);
  assert.equal(site.connections, 2);
});

test("after a timeout on a silent connection, the next request gets a new one", async () => {
  const site = await startScripted((s) => s.id === 1 && whole(s));
  const read = await run(
    site,
    `return [await attempt("/"), await attempt("/", { signal: AbortSignal.timeout(2000) }), await attempt("/")];`,
  );
  assert.deepEqual(read, ["all", "TimeoutError", "all"]);
});
