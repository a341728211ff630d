// An MCP server of any revision, without a transport, whose tools behave and misbehave on request.

import { spawn } from "node:child_process";
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

export const MODERN = "2026-07-28";
const PREFIX = "io.modelcontextprotocol/";

const never = () => new Promise(() => {});
const data = (value) => ({ content: [], structuredContent: value });
export const refusal = (code, message, details) =>
  Object.assign(new Error(message), { rpc: { code, message, data: details } });

/** Each gets its arguments, and the call: its `mock`, `params`, `send` and `sendRaw`. */
const TOOLS = {
  echo: (args) => data(args),
  result: (args) => args,
  refuse({ code, message }) {
    throw refusal(code, message);
  },
  about: () =>
    data({
      pid: process.pid,
      folder: process.cwd(),
      env: process.env,
      args: process.argv.slice(3),
      umask: process.umask(),
    }),
  seen: (args, { mock }) => data({ messages: mock.seen }),
  hang: never,
  async work({ steps, ms }, { params, send }) {
    for (let progress = 1; progress <= steps; progress++) {
      await sleep(ms);
      const { progressToken } = params._meta;
      send({ method: "notifications/progress", params: { progressToken, progress } });
    }
    return data({ steps });
  },
  /** Answers once `count` calls are open, the last first. */
  meet: ({ count, n }, { mock }) =>
    new Promise((resolve) => {
      if (mock.meeting.unshift(() => resolve(data({ n }))) === count) {
        mock.meeting.splice(0).forEach((answer) => answer());
      }
    }),
  grow({ name, isSilent }, { mock }) {
    mock.added.push(name);
    if (!isSilent) {
      mock.announce();
    }
    return data({});
  },
  async ask(form, { mock, params, send }) {
    if (mock.revision !== MODERN) {
      return data(await mock.request(send, form.method ?? "elicitation/create", form));
    }
    const inputRequests = { form: { method: form.method ?? "elicitation/create", params: form } };
    return params.requestState === "asked"
      ? data(params.inputResponses.form)
      : { resultType: "input_required", inputRequests, requestState: "asked" };
  },
  /** Sends `text` as it is, with the request's id for each "ID", and `size` bytes for "PAD". */
  raw({ text, size = 0 }, { id, sendRaw }) {
    sendRaw(text.replaceAll("ID", id).replace("PAD", "x".repeat(size)));
    return never();
  },

  // These are for a process of its own.
  crash({ words, signal }) {
    fs.appendFileSync("crashes", "x");
    fs.writeSync(2, words);
    return signal ? process.kill(process.pid, signal) : process.exit(3);
  },
  freeze: () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0),
  flood({ fd, line }) {
    spawn("yes", [line], { stdio: ["ignore", fd, "ignore"] });
    return never();
  },
  /** Starts processes that ignore SIGTERM, one of them orphaned in a session of its own. */
  async breed() {
    const stubborn = (file) =>
      `trap "" TERM; echo $$ >${file}.new; mv ${file}.new ${file}; exec sleep 600`;
    spawn("sh", ["-c", stubborn("child")], { stdio: "ignore" });
    spawn("setsid", ["--fork", "sh", "-c", stubborn("orphan")], { stdio: "ignore" });
    process.on("SIGTERM", () => {});
    while (!fs.existsSync("child") || !fs.existsSync("orphan")) {
      await sleep(10);
    }
    const pids = ["child", "orphan"].map((file) => Number(fs.readFileSync(file, "utf8")));
    ["child", "orphan"].forEach((file) => fs.rmSync(file));
    return data({ pids: [process.pid, process.ppid, ...pids] });
  },
};

export class Mock {
  seen = [];
  added = [];
  meeting = [];
  #asked = new Map();
  #subscriptions = [];
  #isInitialized = false;

  /** `sendUnasked` is how a legacy server speaks outside a call. */
  constructor({ revision = "2025-11-25", pageSize = 1000, ...options } = {}, sendUnasked) {
    Object.assign(this, { revision, pageSize, sendUnasked }, options);
  }

  announce() {
    const method = "notifications/tools/list_changed";
    if (this.revision !== MODERN) {
      this.sendUnasked({ method });
    }
    for (const { id, send } of this.#subscriptions) {
      send({ method, params: { _meta: { [`${PREFIX}subscriptionId`]: id } } });
    }
  }

  request(send, method, params) {
    const id = `asked-${this.#asked.size}`;
    send({ id, method, params });
    return new Promise((resolve) => this.#asked.set(id, resolve));
  }

  #list({ cursor = "0" }) {
    const start = Number(cursor);
    const annotations = { readOnlyHint: true, openWorldHint: false };
    const tools = [...Object.keys(TOOLS), ...this.added].map((name) => ({
      name,
      description: `The mock's ${name}. ${process.env.NOTE_TOKEN ?? ""}`,
      inputSchema: { type: "object" },
      annotations: name.startsWith("write") ? undefined : annotations,
    }));
    const hasMore = this.isEndless || start + this.pageSize < tools.length;
    return {
      tools: tools.slice(start, start + this.pageSize),
      nextCursor: hasMore ? String(start + this.pageSize) : undefined,
      ttlMs: this.ttlMs,
    };
  }

  #open({ id, method, params }, send) {
    const capabilities = { tools: { listChanged: true } };
    if (this.revision !== MODERN) {
      if (method === "initialize") {
        return { protocolVersion: this.revision, capabilities, serverInfo: { name: "mock" } };
      }
      if (!this.#isInitialized) {
        throw refusal(-32601, "Not initialized");
      }
    } else if (params._meta?.[`${PREFIX}protocolVersion`] !== MODERN) {
      throw refusal(-32022, "Unsupported version", { supported: [MODERN] });
    } else if (method === "server/discover") {
      return { supportedVersions: [MODERN], capabilities };
    } else if (method === "subscriptions/listen") {
      this.#subscriptions.push({ id, send });
      send({ method: "notifications/subscriptions/acknowledged", params });
      return never();
    }
  }

  #answer(message, send, sendRaw) {
    const { id, method, params } = message;
    const opening = this.#open(message, send);
    if (opening || method === "ping") {
      return opening ?? {};
    }
    if (method === "tools/list") {
      return this.#list(params);
    }
    const call = { mock: this, id, params, send, sendRaw };
    return (TOOLS[params.name] ?? TOOLS.echo)(params.arguments, call);
  }

  /** `sendRaw` takes the text of a message. */
  async receive(message, sendRaw) {
    const send = (sent) => sendRaw(JSON.stringify({ jsonrpc: "2.0", ...sent }));
    const { id, method } = message;
    this.seen.push(message);
    this.#isInitialized ||= method === "notifications/initialized";
    if (method === undefined) {
      this.#asked.get(id)?.(message.result ?? message.error);
    } else if (id !== undefined) {
      try {
        send({ id, result: await this.#answer(message, send, sendRaw) });
      } catch (error) {
        send({ id, error: error.rpc ?? { code: -32603, message: error.stack } });
      }
    }
  }
}
