// An MCP client that can also send what the official ones refuse to.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";

// The official modern client needs this to answer a question, and Debian's Node 18 lacks it.
Array.prototype.toReversed ??= function () {
  return [...this].reverse();
};

export const PREFIX = "io.modelcontextprotocol/";

/** What a client of 2026-07-28 puts in each request. */
export const modernMeta = (capabilities = {}) => ({
  [`${PREFIX}protocolVersion`]: "2026-07-28",
  [`${PREFIX}clientCapabilities`]: capabilities,
});

/** The text of a result's blocks, together. */
export const textOf = (result) => result.content.map(({ text }) => text ?? "").join("\n");

export function assertError(result, code, pattern = /./) {
  assert.equal(result.isError, true, textOf(result));
  assert.ok(result.content[0].text.startsWith(`${code}: `), result.content[0].text);
  assert.match(result.content[0].text, pattern);
}

export class McpClient {
  #waiting = new Map();
  #lastId = 0;
  lines = [];
  messages = [];
  stderr = "";

  /** `meta` goes into every request. */
  constructor(program, env, { meta } = {}) {
    this.meta = meta;
    this.child = spawn(program, [], { env });
    this.exited = once(this.child, "close");
    this.child.stdin.on("error", () => {});
    this.child.stderr.setEncoding("utf8").on("data", (text) => (this.stderr += text));
    createInterface(this.child.stdout).on("line", (line) => {
      const message = JSON.parse(line);
      this.lines.push(line);
      this.messages.push(message);
      this.#waiting.get(Array.isArray(message) ? "batch" : message.id)?.(message);
    });
  }

  write(data) {
    this.child.stdin.write(data);
  }

  /** Sends a line as it is, and gives the response with that id. */
  exchange(line, id) {
    const response = new Promise((resolve) => this.#waiting.set(id, resolve));
    this.write(line);
    this.write("\n");
    const early = this.exited.then(() => ({
      error: { message: `sunaba-mcp exited. ${this.stderr}` },
    }));
    return Promise.race([response, early]);
  }

  request(method, params = {}, id = ++this.#lastId) {
    const _meta = this.meta ? { ...this.meta, ...params._meta } : params._meta;
    return this.exchange(
      JSON.stringify({ jsonrpc: "2.0", id, method, params: { ...params, _meta } }),
      id,
    );
  }

  notify(method, params) {
    this.write(`${JSON.stringify({ jsonrpc: "2.0", method, params })}\n`);
  }

  notifications(method) {
    return this.messages.filter((message) => message.method === method).map(({ params }) => params);
  }

  async initialize(protocolVersion, capabilities = {}) {
    const clientInfo = { name: "test", version: "0" };
    const { result, error } = await this.request("initialize", {
      protocolVersion,
      capabilities,
      clientInfo,
    });
    assert.equal(error, undefined);
    this.notify("notifications/initialized");
    return result;
  }

  async call(name, args, _meta) {
    const { result, error } = await this.request("tools/call", { name, arguments: args, _meta });
    assert.equal(error, undefined);
    return result;
  }

  /** With arguments given as JSON text. */
  async callRaw(name, json) {
    const id = ++this.#lastId;
    const line = `{"jsonrpc":"2.0","id":${id},"method":"tools/call","params":{"name":"${name}","arguments":${json}}}`;
    return (await this.exchange(line, id)).result;
  }

  /** The structured content of a call that must succeed. */
  async ok(name, args) {
    const result = await this.call(name, args);
    assert.equal(result.isError, false, textOf(result));
    return result.structuredContent;
  }

  install(content) {
    return this.ok("install_tool", { content });
  }

  eval(content, rest) {
    return this.call("eval_tool_script", { content, ...rest });
  }

  /** What a script that must succeed returned. */
  async value(content, rest) {
    const result = await this.eval(content, rest);
    assert.equal(result.isError, false, textOf(result));
    return JSON.parse(result.content[0].text);
  }

  kill() {
    this.child.kill();
    return this.exited;
  }
}
