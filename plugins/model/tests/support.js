// A Sunaba, and two servers that record what they are asked and answer as they are told.

import assert from "node:assert/strict";
import http from "node:http";
import { after } from "node:test";
import { Home, tool } from "../../../tests/e2e/support/home.js";
import { listen, readBody } from "../../../tests/e2e/support/servers.js";
import { useShapes } from "../../../tests/e2e/support/shapes.js";

const checkShape = useShapes("model");

export const KEY = "sk-0123456789abcdef";
export const PNG = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGP4z8AAAAMBAQDJ/pLvAAAAAElFTkSuQmCC",
  "base64",
);
export const MP4 = Buffer.concat([Buffer.from("\0\0\0\x18ftypisom"), Buffer.alloc(300_000, 7)]);

export const home = new Home();
export const client = await home.connect();
await home.ok("config", "set", "network.allow-private", "127.0.0.1");
await home.ok("config", "set", "approval.file-hosts", "*");
after(() => home.close());

export const json =
  (value, status = 200, headers = {}) =>
  (response) =>
    response
      .writeHead(status, { "content-type": "application/json", ...headers })
      .end(JSON.stringify(value));

export const toEvents = (events) =>
  events
    .map(
      (event) =>
        `${event.type ? `event: ${event.type}\n` : ""}data: ${typeof event === "string" ? event : JSON.stringify(event)}\n\n`,
    )
    .join("");

export const openStream = (response) =>
  response.writeHead(200, { "content-type": "text/event-stream" });
export const stream = (events) => (response) => openStream(response).end(toEvents(events));

async function startServer() {
  const server = {
    seen: [],
    answers: [],

    /** What it says to the questions that tell which server it is. They are not in `seen`. */
    identity: {},
    probes: [],

    /** Forgets what was asked. The last answer is repeated. */
    will(...answers) {
      Object.assign(server, { seen: [], probes: [], answers });
    },
  };
  const site = await listen(
    http.createServer(async (request, response) => {
      const { method, url, headers } = request;
      const asked = { method, url, headers, body: await readBody(request), at: performance.now() };
      if (method === "GET" && /\/(api\/version)?$/.test(url)) {
        server.probes.push(asked);
        response.writeHead(url in server.identity ? 200 : 404).end(server.identity[url]);
        return;
      }
      server.answers[Math.min(server.seen.push(asked), server.answers.length) - 1](response, asked);
    }),
  );
  after(() => site.close());
  return Object.assign(server, { url: `http://127.0.0.1:${site.port}` });
}

export const [server, other] = [await startServer(), await startServer()];

export const modelTool = (body, metadata) =>
  tool(
    body,
    {
      networkEnabled: true,
      domainsAllowed: ["*"],
      fsWriteEnabled: true,
      defaultTimeout: 55_000,
      ...metadata,
    },
    'import { model } from "@deeptask/sandbox";',
  );

/**
 * With `onText: true`, the result also has the `pieces` that came. Its bytes come as JSON, since a
 * returned picture would become an image block.
 */
export const call = async (method, options, metadata) =>
  (
    await client.value(
      modelTool(
        `const pieces = [];
      const onText = input.options.onText && ((piece) => pieces.push(piece));
      const result = await model[input.method]({ ...input.options, onText });
      return [JSON.parse(JSON.stringify({ ...result, pieces }))];`,
        metadata,
      ),
      {
        arguments: {
          method,
          options: { baseUrl: server.url, apiKey: KEY, model: "m", ...options },
        },
      },
    )
  )[0];

export async function succeed(...args) {
  const result = await call(...args);
  assert.equal(result.isError, false, result.message);
  checkShape(args[0], result);
  return result;
}

export async function fail(pattern, ...args) {
  const result = await call(...args);
  assert.match(result.message, pattern);
  assert.equal(result.isError, true);
  return result;
}

/** Each provider's answer, whole and as a stream, from its pieces and how it ends. */
export const ANSWERS = {
  openai: {
    endings: { stop: "stop", length: "length", refusal: "content_filter", other: "tool_calls" },
    whole: (text, finish_reason) => ({
      choices: [
        { index: 0, message: { role: "assistant", content: text, refusal: null }, finish_reason },
      ],
      usage: { prompt_tokens: 3, completion_tokens: 5 },
    }),
    events: (pieces, finish_reason) => [
      ...pieces.map((content) => ({
        choices: [{ delta: { content }, finish_reason: null }],
        usage: null,
      })),
      { choices: [{ delta: {}, finish_reason }] },
      { choices: [], usage: { prompt_tokens: 3, completion_tokens: 5 } },
      "[DONE]",
    ],
  },
  anthropic: {
    endings: { stop: "end_turn", length: "max_tokens", refusal: "refusal", other: "pause_turn" },
    whole: (text, stop_reason) => ({
      type: "message",
      content: [
        { type: "thinking", thinking: "Hmm" },
        { type: "text", text },
      ],
      stop_reason,
      usage: { input_tokens: 2, cache_read_input_tokens: 1, output_tokens: 5 },
    }),
    events: (pieces, stop_reason) => [
      {
        type: "message_start",
        message: { content: [], stop_reason: null, usage: { input_tokens: 3, output_tokens: 1 } },
      },
      { type: "content_block_start", index: 0, content_block: { type: "text", text: "" } },
      { type: "ping" },
      ...pieces.map((text) => ({
        type: "content_block_delta",
        index: 0,
        delta: { type: "text_delta", text },
      })),
      {
        type: "message_delta",
        delta: { stop_reason },
        usage: { input_tokens: null, output_tokens: 5 },
      },
      { type: "message_stop" },
    ],
  },
  gemini: {
    endings: { stop: "STOP", length: "MAX_TOKENS", refusal: "SAFETY", other: "LANGUAGE" },
    whole: (text, finishReason) => ({
      candidates: [
        { content: { parts: [{ text: "Hmm", thought: true }, { text }] }, finishReason },
      ],
      usageMetadata: { promptTokenCount: 3, candidatesTokenCount: 4, thoughtsTokenCount: 1 },
    }),
    events: (pieces, reason) => [
      ...pieces.map((text) => ANSWERS.gemini.whole(text)),
      ANSWERS.gemini.whole("", reason),
    ],
  },
};

export const answer = (text, provider = "openai") =>
  json(ANSWERS[provider].whole(text, ANSWERS[provider].endings.stop));

export const videoDone = (uri) =>
  json({
    done: true,
    response: { generateVideoResponse: { generatedSamples: [{ video: { uri } }] } },
  });
