// Runs a real assistant against a mock model, whose part the test plays.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { listen, readBody } from "../e2e/support/servers.js";
import { anthropic, google, openai, openaiWithScripts } from "./model-apis.js";

const installed = (file) => fileURLToPath(new URL(`node_modules/${file}`, import.meta.url));
const node = process.env.SUNABA_NODE24;

const codex = (api, ...options) => ({
  id: "codex",
  api,
  launch: (url) => ({
    command: [
      ...[node, installed(".bin/codex"), "exec", "--skip-git-repo-check", ...options],
      ...[
        'model_provider="mock"',
        `model_providers.mock={name="mock",base_url="${url}/v1",wire_api="responses"}`,
        "analytics.enabled=false",
        "features.plugins=false",
        "mcp_servers.sunaba.required=true",
        'mcp_servers.sunaba.default_tools_approval_mode="approve"',
      ].flatMap((setting) => ["-c", setting]),
      "go",
    ],
  }),
});

/** `id` is the name that `sunaba connect` takes. */
export const ASSISTANTS = {
  "Claude Code": {
    id: "claude-code",
    api: anthropic,
    launch: (url) => ({
      command: [
        installed(`@anthropic-ai/claude-code-linux-${process.arch}/claude`),
        ...["-p", "go", "--allowedTools", "mcp__sunaba"],
      ],
      env: {
        ANTHROPIC_BASE_URL: url,
        ANTHROPIC_API_KEY: "mock",
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      },
    }),
  },
  Codex: codex(openai, "--model", "gpt-5.5"),
  "Codex, calling from a script": codex(openaiWithScripts),
  "Codex, with a model that it does not know": codex(openai, "--model", "unknown-to-codex"),
  "Gemini CLI": {
    id: "gemini",
    api: google,
    launch(url, folder) {
      const file = path.join(folder, ".gemini", "settings.json");
      const settings = JSON.parse(fs.readFileSync(file, "utf8"));
      settings.mcpServers.sunaba.trust = true;
      settings.security = { auth: { selectedType: "gemini-api-key" } };
      settings.privacy = { usageStatisticsEnabled: false };
      settings.general = { enableAutoUpdate: false };
      settings.model = { disableLoopDetection: true };
      fs.writeFileSync(file, JSON.stringify(settings));
      return {
        command: [node, installed(".bin/gemini"), "--model", "gemini-2.5-pro", "-p", "go"],
        env: {
          GOOGLE_GEMINI_BASE_URL: url,
          GEMINI_API_KEY: "mock",
          GEMINI_CLI_TRUST_WORKSPACE: "true",
          GEMINI_CLI_NO_RELAUNCH: "true",
        },
      };
    },
  },
};

/** Emits "turn" with a request's body and its response. */
async function startModel(api) {
  const turns = new EventEmitter();
  const site = await listen(
    http.createServer(async (request, response) => {
      const body = await readBody(request);
      if (api.path.test(request.url)) {
        turns.emit("turn", JSON.parse(body), response);
      } else if (request.url.includes("count_tokens")) {
        // No tokenizer makes more tokens of a text than it has bytes.
        response.setHeader("content-type", "application/json");
        response.end(JSON.stringify({ input_tokens: body.length }));
      } else {
        response.writeHead(404).end();
      }
    }),
  );
  return { turns, url: `http://127.0.0.1:${site.port}`, close: site.close };
}

/**
 * Starts an assistant that `home` has been connected to. `call(name, args)` makes the model use one
 * of Sunaba's tools, and gives the `text` and `images` that the model is then sent.
 */
export async function startAssistant({ api, launch }, home) {
  const model = await startModel(api);
  const { command, env } = launch(model.url, home.scratch);
  const cwd = fs.mkdtempSync(path.join(home.scratch, "project-"));
  const child = spawn(command[0], command.slice(1), {
    cwd,
    env: { ...home.env, ...env },
    stdio: ["ignore", "pipe", "pipe"],
  });
  const exited = once(child, "exit");
  let output = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding("utf8").on("data", (text) => (output += text));
  }

  const nextTurn = async () => {
    const signal = AbortSignal.timeout(120_000);
    const turn = await Promise.race([once(model.turns, "turn", { signal }), exited.then(() => {})]);
    assert.ok(turn, `The assistant has exited. ${output.slice(-2000)}`);
    return turn;
  };
  let response;
  let calls = 0;
  const answer = (call) => {
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of api.write(call)) {
      response.write(event.type ? `event: ${event.type}\n` : "");
      response.write(`data: ${JSON.stringify(event)}\n\n`);
    }
    response.end();
  };

  home.beforeClosing(async () => {
    if (response?.headersSent === false) {
      answer();
    } else {
      child.kill();
    }
    await exited;
    model.close();
  });
  [, response] = await nextTurn();

  return async function call(name, args = {}) {
    let body;
    answer({ id: `call_${++calls}`, name, args });
    [body, response] = await nextTurn();
    return api.read(body);
  };
}
