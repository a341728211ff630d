// A Sunaba that has servers, and tools that call them.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { Home, tool, until } from "../../../tests/e2e/support/home.js";
import { listen } from "../../../tests/e2e/support/servers.js";
import { serveMock } from "./mock-http.js";

export const HERE = path.dirname(fileURLToPath(import.meta.url));
export const SECRET = "s3cr3t-Zq8v3xTw9Lm2";

export const mockCommand = (options = {}) => [
  process.execPath,
  path.join(HERE, "mock-stdio.js"),
  JSON.stringify(options),
];

/** The script of one of the official servers. */
export const official = (name) =>
  path.join(HERE, `node_modules/@modelcontextprotocol/server-${name}/dist/index.js`);

/** server-everything would listen on every address. */
const ON_LOOPBACK = `data:text/javascript,import { Server } from "node:net";
  const { listen } = Server.prototype;
  Server.prototype.listen = function (port, done) { return listen.call(this, port, "127.0.0.1", done); };`;

async function findFreePort() {
  const { port, close } = await listen(net.createServer());
  close();
  return port;
}

/** Runs server-everything over HTTP. */
export async function serveEverything(t, port) {
  port ??= await findFreePort();
  const args = ["--import", ON_LOOPBACK, official("everything"), "streamableHttp"];
  const child = spawn(process.env.SUNABA_NODE24, args, {
    env: { PORT: port },
    stdio: ["ignore", "ignore", "pipe"],
  });
  const closed = once(child, "close");
  const stop = () => (child.kill("SIGKILL"), closed);
  t.after(stop);
  await once(child.stderr, "data");
  return { port, url: `http://127.0.0.1:${port}/mcp`, stop };
}

/** A tool that may call those of `server`. */
export const calling = (body, server = "mock", metadata = {}) =>
  tool(
    body,
    { toolsAllowed: [`${server}/*`], ...metadata },
    'import { tools } from "@deeptask/sandbox";',
  );

const CALL = `return tools.call(input.name, input.args, { raw: true }).catch(
  ({ code, message }) => ({ code, message })).then((outcome) => ({ outcome }));`;

export function assertFails(outcome, code, pattern) {
  assert.equal(outcome.code, code, JSON.stringify(outcome));
  assert.match(outcome.message, pattern);
}

export async function assertRefused(command, pattern, status = 1) {
  const outcome = await command;
  assert.match(outcome.stderr, pattern);
  assert.equal(outcome.status, status);
}

export async function setUp(t, home = Home.for(t)) {
  await home.useKeyFile();
  const client = await home.connect();

  /** The whole result of "SERVER/TOOL", or the `code` and `message` of its failure. */
  const attempt = async (name, args = {}) =>
    (await client.value(calling(CALL, name.split("/")[0]), { arguments: { name, args } })).outcome;

  return {
    home,
    client,
    attempt,

    /** The structured content of a call that must succeed. */
    async call(name, args) {
      const outcome = await attempt(name, args);
      assert.ok(outcome.content && !outcome.isError, JSON.stringify(outcome));
      return outcome.structuredContent;
    },

    /** Adds the server "mock". Over HTTP, gives its site. */
    async addMock(transport = "stdio", options = {}) {
      const site = transport === "http" ? await serveMock(t, options) : undefined;
      const where = site ? ["--url", site.url] : ["--", ...mockCommand(options)];
      await home.ok("server", "add", "mock", ...where);
      return site;
    },

    /** How often the stdio mock has noted one of its "starts" or "crashes". */
    count(what) {
      const file = path.join(home.scratch, what);
      return fs.existsSync(file) ? fs.statSync(file).size : 0;
    },

    toolCount: async () => (await home.json("server", "list")).servers[0].toolCount,

    nextQuestion: () =>
      until(async () => (await home.json("answer")).questions[0], "a question is open"),
  };
}
