// The globals WebSocket and EventSource.

import assert from "node:assert/strict";
import http from "node:http";
import https from "node:https";
import { after, test } from "node:test";
import { WebSocketServer } from "ws";
import { assertError, textOf } from "./support/mcp.js";
import { listen } from "./support/servers.js";
import { compareWithNode24, openLoopbackHome, socketTool } from "./support/sockets.js";

function stream({ url, headers }, response) {
  if (url !== "/events") {
    return response.writeHead(404).end();
  }
  response.writeHead(200, { "content-type": "text/event-stream" });
  if (headers["last-event-id"]) {
    response.write(`event: last\ndata: after ${headers["last-event-id"]}\n\n`);
  } else {
    response.end("retry: 10\n: remark\ndata: 砂\ndata: 場\n\nid: 7\ndata: two\n\n");
  }
}

function serve(server) {
  const verifyClient = ({ req }) => req.url !== "/refused";
  new WebSocketServer({ server, verifyClient, perMessageDeflate: true }).on(
    "connection",
    (socket, { url, headers }) => {
      socket.on("error", () => {}).on("message", (data, binary) => socket.send(data, { binary }));
      if (url === "/farewell") {
        socket.once("pong", () => socket.close(4001, "done")).ping();
        socket.send(`${headers["x-key"]}`);
        socket.send("in ", { fin: false });
        socket.send("parts");
      } else if (url === "/broken") {
        socket.terminate();
      }
    },
  );
  return listen(server);
}

const setting = await openLoopbackHome();
const web = await serve(http.createServer(stream));
const secure = await serve(https.createServer(setting.credentials));
after(() => [web, secure].forEach((site) => site.close()));

const input = {
  url: `ws://127.0.0.1:${web.port}`,
  secureUrl: `wss://localhost:${secure.port}`,
  events: `http://127.0.0.1:${web.port}/events`,
};
const HELPERS = `
  const next = (target, type) => new Promise((resolve) => target.addEventListener(type, resolve, { once: true }));
  async function follow(socket) {
    const log = [];
    socket.onopen = socket.onerror = ({ type }) => log.push(type);
    socket.onmessage = ({ data }) => log.push(data);
    const { code, reason, wasClean } = await next(socket, "close");
    return [log, code, reason, wasClean, socket.readyState];
  }`;

compareWithNode24(setting, HELPERS, input, {
  "a WebSocket carries text and bytes": `
    const log = [];
    for (const url of [input.url, input.secureUrl]) {
      const socket = new WebSocket(url + "/a?b", ["one", "two"]);
      log.push(socket.url, socket.readyState, socket.binaryType);
      await next(socket, "open");
      const echo = async (data) => (socket.send(data), (await next(socket, "message")).data);
      log.push(socket.protocol, await echo("砂場"), await echo(12), (await echo("x".repeat(1e6))).length, await (await echo(new Blob(["blob"]))).text());
      socket.binaryType = "arraybuffer";
      const bytes = new Uint8Array(3000).fill(1), echoed = echo(bytes.subarray(1));
      bytes.fill(2);
      log.push(new Uint8Array(await echoed).join("") === "1".repeat(2999));
      socket.close(3000, "enough");
      log.push(socket.readyState === WebSocket.CLOSING, await follow(socket));
    }
    return log;`,

  "a WebSocket tells how it ended": `
    return [await follow(new WebSocket(input.url + "/farewell", { headers: { "x-key": "k" } })),
      await follow(new WebSocket(input.url + "/refused")), (await follow(new WebSocket(input.url + "/broken"))).slice(1)];`,

  "a WebSocket checks its arguments": `
    const socket = new WebSocket(input.url.replace("ws", "http"));
    const errors = [() => new WebSocket("ftp://127.0.0.1"), () => new WebSocket(input.url + "#a"), () => new WebSocket(input.url, ["a", "a"]),
      () => socket.send("early"), () => socket.close(1001), () => socket.close(1000, "x".repeat(124))].map(thrown);
    await next(socket, "open");
    socket.close();
    const event = await next(socket, "close");
    return [errors, socket.url, event instanceof CloseEvent, event.code];`,

  "an EventSource reads events, and resumes": `
    const source = new EventSource(input.events), log = [];

    // On Node, the wait before it resumes does not keep the process alive.
    const alive = setInterval(() => {}, 1000);
    source.onopen = () => log.push("open");
    source.onmessage = (event) => log.push([event.data, event.lastEventId, event instanceof MessageEvent]);
    log.push((await next(source, "last")).data);
    source.close();
    const missing = new EventSource(input.events + "/missing");
    await next(missing, "error");
    clearInterval(alive);
    return [log, source.readyState, missing.readyState];`,
});

const run = (body, metadata, rest) =>
  setting.client.eval(socketTool(body, HELPERS, metadata), { arguments: input, ...rest });
const OPEN = `return new Promise((resolve, reject) =>
  Object.assign(new WebSocket(input.url), { onopen: () => resolve("open"), onerror: ({ error }) => reject(error) }));`;
const LISTEN = `const source = new EventSource(input.events);
  const event = await Promise.race([next(source, "message"), next(source, "error")]);
  source.close();
  return event.data ?? event.message;`;

test("both are under domainsAllowed", async () => {
  const only = (host) => ({ networkEnabled: true, domainsAllowed: [host] });
  const before = web.connections;
  assertError(await run(OPEN, only("127.0.0.1")), "network_denied", /Add "127.0.0.1:\d+"/);
  assert.match(textOf(await run(LISTEN, only("127.0.0.1"))), /not among this tool's hosts/);
  assert.equal(web.connections, before);
  assert.equal(textOf(await run(OPEN, only(`127.0.0.1:${web.port}`))), "open");
});

test("closing either without waiting leaves no remark", async () => {
  const result = await run(`
    const [socket, source] = [new WebSocket(input.url), new EventSource(input.events)];
    await Promise.all([next(socket, "open"), next(source, "last")]);
    socket.send("a");
    const { data } = await next(socket, "message");
    socket.close();
    source.close();
    return data;`);
  assert.equal(textOf(result), "a");
});

test("a rehearsal refuses a WebSocket, and reads an EventSource", async () => {
  assertError(await run(OPEN, undefined, { dryRun: true }), "permission_denied", /WebSocket/);
  assert.match(textOf(await run(LISTEN, undefined, { dryRun: true })), /^砂\n場/);
});
