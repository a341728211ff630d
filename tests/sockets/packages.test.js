// Popular clients from npm, unchanged, against real servers.

import assert from "node:assert/strict";
import http from "node:http";
import https from "node:https";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { WebSocketServer } from "ws";
import { tool } from "../e2e/support/home.js";
import { Registry } from "../e2e/support/registry.js";
import { listen, readBody } from "../e2e/support/servers.js";
import { openLoopbackHome } from "../e2e/support/sockets.js";
import { PASSWORD, Servers } from "./servers.js";

const { home, client, credentials } = await openLoopbackHome();
const servers = new Servers(credentials);
after(() => servers.close());

(await Registry.for(home)).mirror(fileURLToPath(new URL(".", import.meta.url)));

/** Installs `body` as a tool that reaches only `port` of localhost, and runs it. */
async function run(imports, port, body) {
  const metadata = {
    name: "job",
    networkEnabled: true,
    domainsAllowed: [`localhost:${port}`],
    defaultTimeout: 60_000,
  };
  await client.install(
    tool(`return { value: await (async () => { ${body} })() };`, metadata, imports),
  );
  const input = { port, password: PASSWORD, url: `https://localhost:${port}` };
  return (await client.ok("job", input)).value;
}

test("mail is sent with nodemailer and read with imapflow, over STARTTLS", async () => {
  const sent = await run(
    'import nodemailer from "nodemailer";',
    await servers.smtp(),
    `const send = (pass) => nodemailer
       .createTransport({ host: "localhost", port: input.port, requireTLS: true, auth: { user: "alice", pass } })
       .sendMail({ from: "tool@a.test", to: "alice@a.test", subject: "砂場から", text: "Hello",
                   attachments: [{ filename: "a.bin", content: Buffer.alloc(300000, 7) }] });
     return [(await send(input.password)).accepted, await send("wrong").catch((error) => error.code)];`,
  );
  assert.deepEqual(sent, [["alice@a.test"], "EAUTH"]);

  const read = await run(
    'import { ImapFlow } from "imapflow"; import { buffer } from "node:stream/consumers";',
    await servers.imap(),
    `const imap = new ImapFlow({ host: "localhost", port: input.port, secure: false, doSTARTTLS: true, logger: false,
                                 auth: { user: "alice", pass: input.password } });
     await imap.connect();
     const { exists } = await imap.mailboxOpen("INBOX");
     const { envelope } = await imap.fetchOne("1", { envelope: true });
     const attachment = await buffer((await imap.download("1", "2")).content);
     const isSecure = imap.secureConnection;
     await imap.logout();
     return [isSecure, exists, envelope.subject, attachment.equals(Buffer.alloc(300000, 7))];`,
  );
  assert.deepEqual(read, [true, 1, "砂場から", true]);
});

test("pg queries PostgreSQL, over TLS that starts after its greeting", async () => {
  const answers = await run(
    'import pg from "pg";',
    await servers.postgres(),
    `const options = { host: "localhost", port: input.port, user: "alice", password: input.password, database: "postgres" };
     const pool = new pg.Pool({ ...options, ssl: true, enableChannelBinding: true });
     const [one, many] = await Promise.all([
       pool.query("select $1::text as word, ssl from pg_stat_ssl where pid = pg_backend_pid()", ["砂場"]),
       pool.query("select generate_series(1, 20000)"),
     ]);
     await pool.end();
     return [one.rows, many.rows.length, await new pg.Client(options).connect().catch((error) => error.code)];`,
  );
  assert.deepEqual(answers, [[{ word: "砂場", ssl: true }], 20000, "28000"]);
});

const server = https.createServer(credentials, async (request, response) => {
  const body = `${await readBody(request)}`;
  if (request.url === "/moved") {
    response.writeHead(307, { location: "/echo" }).end();
  } else if (request.url === "/echo") {
    response.writeHead(200, { "content-encoding": "gzip", "content-type": "application/json" });
    response.end(gzipSync(JSON.stringify({ method: request.method, body })));
  } else if (request.url !== "/silent") {
    response.writeHead(404).end(http.STATUS_CODES[404]);
  }
});
new WebSocketServer({ server, perMessageDeflate: true, path: "/" }).on("connection", (socket) =>
  socket.on("message", (data, binary) => socket.send(data, { binary })),
);
const site = await listen(server);
after(() => site.close());

const ECHO = { method: "POST", body: '{"a":"砂"}' };

test("axios follows, decodes and times out", async () => {
  const answers = await run(
    'import axios from "axios"; import { Agent } from "node:https";',
    site.port,
    `const api = axios.create({ baseURL: input.url, httpsAgent: new Agent({ keepAlive: true }) });
     return [(await api.post("/moved", { a: "砂" })).data, await api.get("/missing").catch((error) => error.status),
       await api.get("/silent", { timeout: 50 }).catch((error) => error.code)];`,
  );
  assert.deepEqual(answers, [ECHO, 404, "ECONNABORTED"]);
});

test("got follows, decodes and times out", async () => {
  const answers = await run(
    'import got from "got";',
    site.port,
    `const api = got.extend({ prefixUrl: input.url, retry: { limit: 0 } });
     return [await api.post("moved", { json: { a: "砂" } }).json(), await api("missing").catch((error) => error.response.statusCode),
       await api("silent", { timeout: { request: 50 } }).catch((error) => error.code)];`,
  );
  assert.deepEqual(answers, [ECHO, 404, "ETIMEDOUT"]);
});

test("node-fetch follows, decodes and aborts", async () => {
  const answers = await run(
    'import fetch from "node-fetch";',
    site.port,
    `const moved = await fetch(input.url + "/moved", { method: "POST", body: '{"a":"砂"}' });
     return [await moved.json(), await (await fetch(input.url + "/missing")).text(),
       await fetch(input.url + "/silent", { signal: AbortSignal.timeout(50) }).catch((error) => error.name)];`,
  );
  assert.deepEqual(answers, [ECHO, "Not Found", "AbortError"]);
});

test("the requests of axios, got and node-fetch are signed for an account", async () => {
  await home.useKeyFile();
  await home.ok("account", "add", "api", "--host", `localhost:${site.port}`, { input: PASSWORD });
  await client.value(
    tool(
      `const options = { headers: { authorization: "Bearer any text" } };
       await Promise.all([axios, got, fetch].map((send) => send(input.url, options)));
       return [];`,
      { accounts: ["api"] },
      'import axios from "axios"; import got from "got"; import fetch from "node-fetch";',
    ),
    { arguments: { url: `https://localhost:${site.port}/echo` }, waitMs: 60_000 },
  );
  assert.deepEqual(
    site.requests.slice(-3).map(({ headers }) => headers.authorization),
    Array(3).fill(`Bearer ${PASSWORD}`),
  );
});

test("ws talks, and hears a refusal", async () => {
  const answers = await run(
    'import WebSocket from "ws"; import { once } from "node:events";',
    site.port,
    `const socket = new WebSocket(input.url);
     await once(socket, "open");
     socket.send("砂".repeat(100000));
     const [echo] = await once(socket, "message");
     socket.close(1000);
     return [echo.length, (await once(socket, "close"))[0], (await once(new WebSocket(input.url + "/other"), "error"))[0].message];`,
  );
  assert.deepEqual(answers, [300000, 1000, "Unexpected server response: 400"]);
});
