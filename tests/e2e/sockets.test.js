// node:net, node:tls and node:dns. Every server here, the name server too, is this file's own.

import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import net from "node:net";
import path from "node:path";
import { after, test } from "node:test";
import tls from "node:tls";
import { until } from "./support/home.js";
import { assertError, textOf } from "./support/mcp.js";
import { enterPrivateNetwork, startNameServer } from "./support/private-network.js";
import { listen, makeCertificate } from "./support/servers.js";
import { compareWithNode24, openLoopbackHome, socketTool } from "./support/sockets.js";

enterPrivateNetwork();

// An address for documentation, which has no route here.
const FAR = "198.51.100.1";
const ADDRESSES = { "far.test": FAR, "hidden.test": undefined, "missing.test": undefined };
const dns = await startNameServer((name) => (name in ADDRESSES ? ADDRESSES[name] : "127.0.0.1"));

const setting = await openLoopbackHome();
const { home, client, credentials } = setting;
const stranger = makeCertificate(path.join(home.scratch, "stranger"), [
  "DNS:localhost",
  "DNS:hidden.test",
]);
const strangerCa = fs.readFileSync(stranger.caFile, "utf8");

const quietly = (socket) => socket.on("error", () => {});
const echo = (socket) => quietly(socket).pipe(socket);
const halfOpen = { allowHalfOpen: true };
const heard = [];

/** Answers only after the client's end. */
async function count(socket) {
  const chunks = [];
  await once(
    quietly(socket).on("data", (chunk) => chunks.push(chunk)),
    "end",
  ).catch(() => {});
  heard.push(`${Buffer.concat(chunks).subarray(0, 20)}`);
  socket.end(`${Buffer.concat(chunks).length}`);
}

function offerTls(socket) {
  quietly(socket).write("hello\n");
  socket.once("data", (command) => {
    socket.write(`${command}`.includes("inject") ? "go\ninjected" : "go\n");
    echo(new tls.TLSSocket(socket, { isServer: true, ...credentials }));
  });
}

const sites = {
  echo: await listen(net.createServer(echo), 7),
  web: await listen(net.createServer(echo), 80),
  count: await listen(net.createServer(halfOpen, count)),
  greet: await listen(net.createServer(halfOpen, (socket) => count(socket.end("bye")))),
  flood: await listen(net.createServer((socket) => quietly(socket).end(Buffer.alloc(2e7)))),
  reset: await listen(
    net.createServer((socket) => socket.once("data", () => socket.resetAndDestroy())),
  ),
  starttls: await listen(net.createServer(offerTls)),
  secure: await listen(tls.createServer({ ...credentials, ALPNProtocols: ["b"] }, echo)),
  secureCount: await listen(tls.createServer({ ...credentials, ...halfOpen }, count)),
  stranger: await listen(tls.createServer(stranger, echo), 443),
  mutual: await listen(
    tls.createServer({ ...credentials, requestCert: true, rejectUnauthorized: false }, (socket) =>
      quietly(socket).end(`${socket.getPeerCertificate().subjectaltname}`),
    ),
  ),
};

const asked = [];
const proxy = await listen(
  http.createServer().on("connect", ({ url }, socket) => {
    const site = quietly(net.connect(Number(url.split(":")[1]), "127.0.0.1"));
    asked.push(url);
    quietly(socket).write("HTTP/1.1 200 OK\r\n\r\n");
    socket.on("close", () => site.destroy());
    socket.pipe(site).pipe(socket);
  }),
);
after(() => [dns, proxy, ...Object.values(sites)].forEach((server) => server.close()));

const input = {
  ...Object.fromEntries(Object.entries(sites).map(([name, { port }]) => [name, port])),
  ...{ ca: strangerCa, cert: `${stranger.cert}`, key: `${stranger.key}` },
};
const IMPORTS = `
  import dns from "node:dns";
  import net from "node:net";
  import tls from "node:tls";
  const HOST = "127.0.0.1";
  const say = (socket, words = "hi") => text(socket.end(words)).catch((error) => error.code);
  async function startTls(port, options, command = "STARTTLS") {
    const plain = net.connect(port, "localhost");
    await once(plain, "data");
    plain.write(command);
    await once(plain, "data");
    return [tls.connect({ socket: plain, ...options }), plain];
  }`;
const allowing = (...domainsAllowed) => ({ networkEnabled: true, domainsAllowed });
const run = (body, metadata, rest) =>
  client.eval(socketTool(body, IMPORTS, metadata), { arguments: input, ...rest });
const value = async (body, metadata) =>
  (
    await client.value(
      socketTool(`return [await (async () => { ${body} })()];`, IMPORTS, metadata),
      { arguments: input },
    )
  )[0];

async function configured(settings, work) {
  const before = { "allow-private": "localhost;127.0.0.1", "ca-file": setting.caFile };
  const set = async (get) => {
    for (const key of Object.keys(settings)) {
      await home.ok("config", "set", `network.${key}`, get(key));
    }
  };
  await set((key) => settings[key]);
  await work().finally(() => set((key) => before[key] ?? ""));
}

compareWithNode24(setting, IMPORTS, input, {
  "a socket has Node's events and states": `
    const log = [], socket = new net.Socket();
    const note = () => log.push([socket.readyState, socket.connecting, socket.pending, socket.destroyed]);
    trace(log, "", socket, "connect ready finish end error");
    note();
    socket.connect(input.echo, HOST, note).setEncoding("utf8").setNoDelay().setKeepAlive(true).write("砂");
    note();
    log.push(await once(socket, "data"), socket.remoteAddress, socket.remotePort, socket.bytesRead, socket.bytesWritten);
    log.push(await closed(socket.end()));
    note();
    socket.connect({ host: HOST, port: String(input.echo) }).write("again");
    log.push(await once(socket, "data"), await closed(socket.destroy()));
    return log;`,

  "each direction ends by itself, and much data passes": `
    const big = Buffer.alloc(8e6, "abcdefg");
    const late = net.connect({ host: HOST, port: input.greet, allowHalfOpen: true }).resume();
    await once(late, "end");
    const state = late.readyState;
    await closed(late.end("still"));
    const flooded = net.connect(input.flood, HOST);
    await sleep(100);
    return [state, flooded.readableLength < 1e6, (await buffer(flooded)).length,
      await say(net.connect(input.count, HOST), big), await say(tls.connect(input.secureCount, "localhost"), big),
      big.equals(await buffer(net.connect(input.echo, HOST).end(big))), big.equals(await buffer(tls.connect(input.secure, "localhost").end(big)))];`,

  "failures have Node's codes": `
    const refused = net.connect(9, HOST), reset = net.connect(input.reset, HOST), idle = net.connect({ host: HOST, port: input.echo, timeout: 30 });
    reset.write("x");
    return Promise.all([failure(refused), closed(refused), failure(reset), once(idle, "timeout").then(() => say(idle)),
      failure(net.connect(7, "missing.test")), failure(net.connect({ host: HOST, port: 7, signal: AbortSignal.timeout(20) })),
      new Promise((resolve) => { const socket = net.connect(7, HOST); socket.write("a", (error) => resolve(error.code)); socket.destroy(); }),
      thrown(() => net.connect(70000, HOST)), thrown(() => net.connect({ host: HOST }))]);`,

  "addresses are told from names": `
    return ["1.2.3.4", "01.2.3.4", "1.2.3", "256.1.1.1", "::", "::1", "1::", "1:2:3:4:5:6:7:8", "1:2:3:4:5:6:7", "1:2:3:4:5:6:7::",
      "1::2::3", ":::", ":1", "::ffff:1.2.3.4", "::1.2.3", "1:2:3:4:5:6:1.2.3.4", "fe80::1%eth0", "[::1]", "12345::", "a.test", "", undefined].map(net.isIP);`,

  "TLS tells what was agreed on": `
    const socket = tls.connect({ host: "localhost", port: input.secure, ALPNProtocols: ["a", "b"] });
    await once(socket, "secureConnect");
    const cert = socket.getPeerCertificate();
    return [socket.authorized, socket.encrypted, socket.alpnProtocol, socket.getProtocol(), socket instanceof net.Socket,
      ...["subject", "issuer", "subjectaltname", "valid_from", "valid_to", "fingerprint", "fingerprint256"].map((key) => cert[key]), cert.raw.length,
      tls.checkServerIdentity("localhost", cert) ?? null, tls.checkServerIdentity("a.test", cert).code,
      ["a.b.test", "b.test", "c.a.b.test"].map((host) => !tls.checkServerIdentity(host, { subjectaltname: "DNS:*.b.test" })), await say(socket)];`,

  "a certificate is checked as the options say": `
    const attempt = async (port, options) => {
      const socket = tls.connect({ host: "localhost", port, ...options });
      const answer = await text(socket.end("hi")).catch(() => "refused");
      return [answer, socket.authorized];
    };
    const { ca, cert, key } = input;
    return [
      await attempt(443), await attempt(443, { rejectUnauthorized: false }), await attempt(443),
      await attempt(443, { ca }), await attempt(443, { secureContext: tls.createSecureContext({ ca: [Buffer.from(ca)] }) }), await attempt(443),
      await attempt(input.secure, { ca }), await attempt(443, { ca, servername: "a.test" }),
      await attempt(input.secure, { host: HOST }), await attempt(input.secure, { host: HOST, servername: "localhost" }),
      await attempt(input.secure, { host: HOST, checkServerIdentity() {} }), await attempt(443, { checkServerIdentity() {} }),
      await attempt(input.secure, { checkServerIdentity: () => new Error("pinned") }),
      await text(tls.connect({ host: "localhost", port: input.mutual, cert, key })),
      await text(tls.connect({ host: "localhost", port: input.mutual })),
    ];`,

  "TLS starts on a socket that is open": `
    const [secure, plain] = await startTls(input.starttls, { servername: "localhost" });
    const [wrong] = await startTls(input.starttls, { servername: "a.test" });
    const refusal = text(wrong.end("hi")).catch(() => "refused");
    const early = tls.connect({ socket: net.connect(input.secure, "localhost") });
    return Promise.all([say(secure), closed(plain).then(() => secure.authorized), refusal, say(early)]);`,
});

test("a reset during an upload is never taken for the end", async () => {
  const codes = await value(`
    return Promise.all(Array.from({ length: 20 }, (_, i) => say(net.connect(input.reset, HOST), Buffer.alloc(1 + i * 30000))));`);
  codes.forEach((code) => assert.match(code, /^(ECONNRESET|EPIPE)$/));
});

test("what came before the handshake never passes for what came under TLS", async () => {
  assert.equal(await value('return say((await startTls(input.starttls, {}, "inject"))[0]);'), "hi");
});

test("nothing is sent to a server that the tool's own check refuses", async () => {
  heard.length = 0;
  await value(`
    const socket = tls.connect({ host: "localhost", port: input.secureCount, checkServerIdentity: () => new Error("no") });
    socket.on("connect", () => socket.write("late")).write("early");
    await failure(socket);
    return say(tls.connect(input.secureCount, "localhost"), "after");`);
  assert.deepEqual(heard.filter(Boolean), ["after"]);
});

test("an authority that the user has removed is trusted no longer", async () => {
  const talk = () => value('return say(tls.connect(input.secure, "localhost"));');
  assert.equal(await talk(), "hi");
  await configured({ "ca-file": "" }, async () => assert.equal(await talk(), "CERT_UNTRUSTED"));
});

test("last words are sent, and a run's connections end with it", async () => {
  heard.length = 0;
  const result = await run(`
    const write = (socket, words) => new Promise((resolve) => socket.write(words, () => resolve(socket)));
    (await write(net.connect(input.count, HOST), "destroyed")).destroy();
    await write(tls.connect(input.secureCount, "localhost"), "left open");
    return 1;`);
  assert.equal(textOf(result), "1");
  await until(() => heard.length === 2, "both connections have ended");
  assert.deepEqual(heard.sort(), ["destroyed", "left open"]);

  const hasty = await run('net.connect(7, HOST).end("lost");');
  assert.match(textOf(hasty), /ended before this had finished.*a connection to 127.0.0.1:7/);
});

test("what a write has called back for reaches a slow server, though the run ends", async (t) => {
  const received = [];
  const slow = await listen(
    net.createServer((socket) => {
      quietly(socket).on("data", () => setTimeout(() => socket.resume(), 2, socket.pause()));
      socket.on("close", () => received.push(socket.bytesRead));
    }),
  );
  t.after(() => slow.close());

  const sizes = [4_100_000, 5_500_000, 7_000_000, 9_300_000];
  for (const size of sizes) {
    await run(
      `await new Promise((resolve) => net.connect(${slow.port}, HOST).write(Buffer.alloc(${size}), resolve));`,
    );
  }
  await until(() => received.length === sizes.length, "all connections have ended");
  assert.deepEqual(received.sort(), sizes);
});

test("a connection that an earlier script left does not fail the next", async () => {
  const inSandbox = async (body) => textOf(await run(body, undefined, { sandboxId: "kept" }));
  await inSandbox('await once(globalThis.left = net.connect(7, HOST), "connect");');
  assert.equal(
    await inSandbox("return [await say(net.connect(7, HOST)), left.destroyed].join();"),
    "hi,true",
  );
});

test("a socket is under domainsAllowed and the user's lists, and in the receipt", async () => {
  const talk = (port, metadata) =>
    run(`return text(net.connect(${port}, "a.test").end("hi"));`, metadata);
  const traffic = () => [dns.queries.length, sites.echo.connections];
  const lastReceipt = async () => {
    const [task] = (await client.ok("list_tasks", {})).tasks;
    return (await home.json("task", task.taskId)).receipt;
  };

  const before = traffic();
  assertError(await talk(7, {}), "network_denied", /no network access/);
  assertError(await talk(7, allowing("a.test")), "network_denied", /Add "a.test:7"/);
  assert.deepEqual((await lastReceipt()).refusedHosts, ["a.test:7"]);
  for (const settings of [{ deny: "a.test" }, { allow: "b.test" }]) {
    await configured(settings, async () => assertError(await talk(7), "network_denied", /user/));
  }
  assert.deepEqual(traffic(), before);
  await configured({ "allow-private": "" }, async () =>
    assertError(await talk(7), "network_denied", /network.allow-private/),
  );
  assert.equal(sites.echo.connections, before[1]);

  await configured({ "allow-private": "a.test" }, async () => {
    assert.equal(textOf(await talk(80, allowing("a.test"))), "hi");
    assert.equal(textOf(await talk(7, allowing("a.test:7"))), "hi");
    assert.deepEqual((await lastReceipt()).hosts, ["a.test:7"]);
  });
});

test("a socket goes through the proxy, which gets a hidden name only for checked TLS", async () => {
  const settings = {
    proxy: `http://127.0.0.1:${proxy.port}`,
    "allow-private": "far.test",
    "ca-file": stranger.caFile,
  };
  await configured(settings, async () => {
    const answers = await value(`
      const hidden = (options) => say(tls.connect(443, "hidden.test", options));
      return [await say(net.connect(7, "far.test")), await hidden(), await say(net.connect(443, "hidden.test")),
        await hidden({ rejectUnauthorized: false }), await hidden({ ca: input.ca }),
        await hidden({ servername: "localhost" }), await hidden({ checkServerIdentity() {} })];`);
    assert.deepEqual(answers, ["hi", "hi", ...Array(5).fill("network_denied")]);
    assert.deepEqual(asked, [`${FAR}:7`, "hidden.test:443"]);
  });
});

test("a rehearsal opens no socket", async () => {
  const before = sites.echo.connections;
  for (const module of ["net", "tls"]) {
    const result = await run(`await text(${module}.connect(7, HOST));`, undefined, {
      dryRun: true,
    });
    assertError(result, "permission_denied", /cannot be rehearsed/);
  }
  assert.equal(sites.echo.connections, before);
});

test("dns makes no query, and what it gives can be connected to", async () => {
  const before = dns.queries.length;
  const answers = await value(`
    const call = (object, name, ...args) => new Promise((resolve) => object[name](...args, (error, ...found) => resolve(error?.code ?? found)));
    return [await call(dns, "lookup", "secret.a.test"), await dns.promises.lookup("::1", { all: true }),
      await call(new dns.Resolver(), "resolve4", "a.test"), await call(dns, "resolveTxt", "a.test"),
      await dns.promises.resolveMx("a.test").catch((error) => error.code === dns.NOTIMP && /DNS-over-HTTPS/.test(error.message))];`);
  assert.deepEqual(answers, [
    ["secret.a.test", 4],
    [{ address: "::1", family: 6 }],
    "ENOTIMP",
    "ENOTIMP",
    true,
  ]);
  assert.equal(dns.queries.length, before);

  const connecting =
    'return say(net.connect(7, (await dns.promises.lookup("localhost")).address));';
  assert.equal(await value(connecting, allowing("localhost:7")), "hi");
});

test("what cannot work says why", async () => {
  for (const [body, pattern] of [
    ["net.createServer();", /net.createServer is not available: a tool cannot be a server/],
    ["new tls.Server();", /cannot be a server/],
    ["new tls.TLSSocket(undefined, { isServer: true });", /cannot be a server/],
    ['net.connect("/Temp/a.sock");', /cannot use Unix sockets/],
    ['tls.connect(443, "localhost", { pfx: "a" });', /Give cert and key/],
    [
      'await text(tls.connect({ socket: new (await import("node:stream")).PassThrough() }));',
      /only on a socket of node:net/,
    ],
    [
      'await text(tls.connect({ socket: tls.connect(input.secure, "localhost") }));',
      /has TLS already/,
    ],
  ]) {
    assertError(await run(body), "tool_error", pattern);
  }
  const ca = "-----BEGIN CERTIFICATE----- a -----END CERTIFICATE-----";
  const result = await run(`await text(tls.connect(443, "localhost", { ca: "${ca}" }));`);
  assertError(result, "invalid_arguments", /Cannot read an authority's certificate/);
});
