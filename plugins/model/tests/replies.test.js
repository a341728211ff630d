// What a server may answer, and where the key goes.

import assert from "node:assert/strict";
import fs from "node:fs";
import net from "node:net";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { until } from "../../../tests/e2e/support/home.js";
import { textOf } from "../../../tests/e2e/support/mcp.js";
import { listen } from "../../../tests/e2e/support/servers.js";
import {
  ANSWERS,
  KEY,
  MP4,
  PNG,
  answer,
  client,
  fail,
  home,
  json,
  modelTool,
  openStream,
  other,
  server,
  stream,
  succeed,
  toEvents,
  videoDone,
} from "./support.js";

const prompt = "Hi";
const AT_ONCE = { "retry-after-ms": "1" };
const problem = (status, error, headers = AT_ONCE) => json({ error }, status, headers);
const page = (status) => (response) =>
  response.writeHead(status, AT_ONCE).end("<!DOCTYPE html><TITLE>Bad Gateway</TITLE>");
const redirect = (status, location) => (response) => response.writeHead(status, { location }).end();
const hasKey = ({ headers, url, body }) => (JSON.stringify(headers) + url + body).includes(KEY);

test("each failed request has its own message, and is retried only if that can help", async () => {
  const cases = [
    [
      problem(401, { message: `Wrong key ${KEY}` }),
      /^permission_denied: .*rejected the API key.*Wrong key \[the key\]/,
      1,
    ],
    [
      problem(400, { message: "Bad", details: [{ reason: "API_KEY_INVALID" }] }),
      /rejected the API key/,
      1,
    ],
    [problem(429, { message: "Slow down" }), /^busy: .*limiting the rate.*Slow down/, 3],
    [problem(429, { message: "Later" }, { "retry-after": "3600" }), /^busy: .*in 3600 s/, 1],
    [
      problem(429, { message: "Later", details: [{ retryDelay: "90s" }] }, {}),
      /^busy: .*in 90 s/,
      1,
    ],
    [problem(429, { message: "Pay", code: "insufficient_quota" }), /no credit left/, 1],
    ...[
      ...[
        "credit_balance_exhausted",
        "project_spend_limit_exceeded",
        "organization_spend_limit_exceeded",
        "organization_usage_limit_exceeded",
        "billing_not_active",
      ].map((code) => problem(429, { code })),
      ...["enforced_spend_limit_reached", "contract_spend_limit_reached"].map((error_code) =>
        problem(429, { type: "rate_limit_error", details: { error_code } }),
      ),
      problem(429, { code: 429, message: "Your prepayment credits are depleted." }),
      problem(402, {}, { ...AT_ONCE, "x-should-retry": "true" }),
    ].map((reply) => [reply, /^permission_denied: .*no credit left/, 1]),
    [problem(429, { code: "rate_limit_exceeded" }), /^busy: /, 3],
    [problem(429, { details: { error_code: "ramp_limit_exceeded" } }), /^busy: /, 3],
    [
      problem(400, { message: "No", code: "moderation_blocked" }),
      /safety filter blocked it \(No\)/,
      1,
    ],
    [problem(400, "Too long"), /^invalid_arguments: .*did not accept.*Too long/, 1],
    [problem(404, { message: "No m" }), /^not_found: .*no such model/, 1],
    [problem(529, { message: "Overloaded" }), /failed \(HTTP 529, attempt 3: Overloaded/, 3],
    [problem(500, { message: "No" }, { "x-should-retry": "false" }), /HTTP 500/, 1],
    [page(502), /web page \(HTTP 502: Bad Gateway\)/, 3],
    [page(200), /web page \(HTTP 200/, 1],
    [(response) => response.end(), /reply of 127\.0\.0\.1 is empty/, 1],
    [(response) => response.end("OK"), /not a JSON object: OK/, 1],
    [problem(200, { message: "Upstream" }), /reported an error: Upstream/, 1],
    [(response) => response.destroy(), /request got no reply \(ECONNRESET/, 1],
    [
      (response) =>
        response.writeHead(200, { "content-length": 99 }).write("{", () => response.destroy()),
      /reply broke off/,
      1,
    ],
    [redirect(301, "/elsewhere"), /redirects the request \(HTTP 301\)/, 1],
    [redirect(307, "/again"), /redirects the request \(HTTP 307\)/, 21],
  ];
  for (const [reply, pattern, requests] of cases) {
    server.will(reply);
    await fail(pattern, "generateText", { prompt });
    assert.equal(server.seen.length, requests, pattern);
  }

  server.will(
    problem(429, {}, { "retry-after-ms": "300", "retry-after": "50" }),
    problem(408, {}),
    answer("Yes"),
  );
  assert.equal((await succeed("generateText", { prompt })).data.text, "Yes");
  assert.ok(server.seen[1].at - server.seen[0].at >= 300);
});

for (const [provider, { whole, events, endings }] of Object.entries(ANSWERS)) {
  test(`${provider}: a partial answer is never passed off as whole`, async () => {
    const patterns = {
      length: /^too_large: .*cut at the token limit/,
      refusal: /model refused/,
      other: /stopped before/,
    };
    for (const onText of [undefined, true]) {
      const reply = (text, ending) =>
        server.will(
          onText ? stream(events([text], endings[ending])) : json(whole(text, endings[ending])),
        );
      for (const [ending, pattern] of Object.entries(patterns)) {
        reply("The start", ending);
        const { data } = await fail(pattern, "generateText", { provider, prompt, onText });
        assert.deepEqual([data.text, data.finishReason], ["The start", ending]);
      }
      reply(" \n", "stop");
      await fail(/answer is empty/, "generateText", { provider, prompt, onText });
    }

    const all = events(["The start", "never"], endings.stop);
    const start = toEvents(
      all.slice(
        0,
        all.findIndex((event) => JSON.stringify(event).includes("never")),
      ),
    );
    for (const [reply, pattern] of [
      [(response) => openStream(response).end(start), /stream .* broke off/],
      [
        (response) => openStream(response).write(`${start}data: {"cho`, () => response.destroy()),
        /stream .* broke off/,
      ],
      [
        (response) =>
          openStream(response).end(
            start + toEvents([{ type: "error", error: { message: "Overloaded" } }]),
          ),
        /reported an error: Overloaded/,
      ],
    ]) {
      server.will(reply);
      const { data } = await fail(pattern, "generateText", { provider, prompt, onText: true });
      assert.deepEqual(
        [data.text, data.finishReason, server.seen.length],
        ["The start", "error", 1],
      );
    }
  });

  test(`${provider}: a stream that is cut after the answer's last word is an error`, async () => {
    const text = toEvents(events(["All"], endings.stop).filter((event) => event !== "[DONE]"));
    for (const reply of [
      (response) => openStream(response).write(text, () => response.socket.end()),
      (response) => openStream(response).end(`${text}data: {"error":{"mess`),
    ]) {
      server.will(reply);
      const { data } = await fail(/stream .* broke off/, "generateText", {
        provider,
        prompt,
        onText: true,
      });
      assert.deepEqual([data.text, data.finishReason], ["All", "error"]);
    }
    server.will((response) => openStream(response).end(text));
    await succeed("generateText", { provider, prompt, onText: true });
  });

  test(`${provider}: a stream that is split at any byte gives the same text`, async () => {
    const pieces = ["砂", '"\n\ndata: ', "\ud83d", "\ude00\0"];
    for (const newline of ["\n", "\r\n", "\r"]) {
      const text = `\ufeff${toEvents(events(pieces, endings.stop)).replace("\n\n", "\n\n: ping\n\n")}`;
      server.will(async (response) => {
        openStream(response).socket.setNoDelay();
        for (const byte of Buffer.from(text.replaceAll("\n", newline))) {
          await new Promise((resolve) =>
            response.write(Buffer.of(byte), () => setImmediate(resolve)),
          );
        }
        response.end();
      });
      const result = await succeed("generateText", { provider, prompt, onText: true });
      assert.deepEqual([result.data.text, result.pieces], [pieces.join(""), pieces]);
    }
  });
}

test("a refusal in words, and a blocked prompt, give their reasons", async () => {
  server.will(
    json({
      choices: [{ message: { content: null, refusal: "I cannot." }, finish_reason: "stop" }],
    }),
  );
  await fail(/model refused.*I cannot/, "generateText", { prompt });
  server.will(json({ promptFeedback: { blockReason: "PROHIBITED_CONTENT" } }));
  await fail(/safety filter.*PROHIBITED_CONTENT/, "generateText", { provider: "gemini", prompt });
  await fail(/safety filter.*PROHIBITED_CONTENT/, "generateImage", { provider: "gemini", prompt });
});

test("the habits of compatible servers are understood", async () => {
  const start = toEvents(ANSWERS.openai.events(["Start"]).slice(0, 1));
  for (const error of [
    'event: error\ndata: {"message":"Dead"}',
    'error: {"message":"Dead"}',
    'data: {"object":"error","message":"Dead"}',
    'data: {"choices":[{"error":{"message":"Dead"},"finish_reason":null}]}',
  ]) {
    server.will((response) => openStream(response).end(`${start}${error}\n\ndata: [DONE]\n\n`));
    await fail(/reported an error: Dead/, "generateText", { prompt, onText: true });
  }

  for (const reply of [
    (response) => openStream(response).write(`${start}data: [DONE]\n\njunk\n\n`),
    (response) =>
      openStream(response).end(`${start}data: {"choices":[{"finish_reason":"eos_token"}]}`),
    answer([
      { type: "thinking", thinking: [] },
      { type: "text", text: "Start" },
    ]),
  ]) {
    server.will(reply);
    assert.equal((await succeed("generateText", { prompt, onText: true })).data.text, "Start");
  }

  server.will(answer('<think>{}</think>\n{"n":3}'));
  assert.deepEqual((await succeed("generateText", { prompt, schema: {} })).data.object, { n: 3 });
  await fail(/lacks an answer/, "generateText", { provider: "anthropic", prompt });
  await fail(/For a map/, "generateText", {
    provider: "anthropic",
    prompt,
    schema: { type: "object" },
  });
});

test("callbacks are awaited in turn, and a throw or an abort keeps what came", async () => {
  const { events } = ANSWERS.openai;
  const open = (response) => openStream(response).write(toEvents(events(["a"]).slice(0, 1)));
  server.will(stream(events(["30", "1"], "stop")), open);
  const source =
    modelTool(`const ask = (rest) => model.generateText({ baseUrl: "${server.url}", model: "m", prompt: "Hi", ...rest });
    const [order, stop] = [[], new AbortController()];
    await ask({ onText: async (ms) => order.push(await new Promise((resolve) => setTimeout(resolve, ms, ms))) });
    const failures = [await ask({ onText() { throw new Error("No"); } }), await ask({ onText: () => stop.abort(), signal: stop.signal }), await ask({ onText: "x" })];
    return [order, ...failures.map(({ message, data }) => [message, data.text])];`);
  assert.deepEqual(await client.value(source), [
    ["30", "1"],
    ["tool_error: onText threw Error: No", "a"],
    ["cancelled: The call was cancelled.", "a"],
    ["invalid_arguments: onText must be a function.", null],
  ]);
});

test("onText hears a piece before the stream ends", async () => {
  const [first, ...rest] = ANSWERS.openai.events(["a", "b"], "stop");
  other.will((response) => response.end());
  server.will(async (response) => {
    openStream(response).write(toEvents([first]));
    await until(() => other.seen.length > 0, "the tool has heard it");
    response.end(toEvents(rest));
  });
  const source =
    modelTool(`return (await model.generateText({ baseUrl: "${server.url}", model: "m", prompt: "Hi",
    onText: (piece) => piece === "a" && fetch("${other.url}/heard") })).data;`);
  assert.equal((await client.value(source)).text, "ab");
});

test("data.object has been checked against the schema", async () => {
  const schema = {
    properties: { n: { type: "integer", maximum: 9, description: "A digit" } },
    required: ["n"],
  };
  server.will(answer('```json\n{"n": 7}\n```', "anthropic"));
  assert.deepEqual(
    (await succeed("generateText", { provider: "anthropic", prompt, schema })).data.object,
    { n: 7 },
  );
  assert.deepEqual(JSON.parse(server.seen[0].body).output_config.format.schema, {
    type: "object",
    properties: { n: { type: "integer", description: "A digit\nmaximum: 9" } },
    required: ["n"],
    additionalProperties: false,
  });

  for (const [text, pattern] of [
    ['{"n":10}', /does not match the schema:\nobject\.n/],
    ["7", /does not match/],
    ["Seven", /not the JSON/],
  ]) {
    server.will(answer(text));
    const { data } = await fail(pattern, "generateText", { prompt, schema });
    assert.deepEqual([data.text, data.object], [text, undefined]);
  }

  server.will(answer('{"n":7}'));
  await fail(/^invalid_arguments: schema is not a valid/, "generateText", {
    prompt,
    schema: { type: "text" },
  });
  assert.equal(server.seen.length, 0);
  const withZod = modelTool(`const { z } = await import("zod");
    return (await model.generateText({ baseUrl: "${server.url}", model: "m", prompt: "Hi", schema: z.object({ n: z.number(), m: z.number().default(1) }) }));`);
  assert.deepEqual((await client.value(withZod)).data.object, { n: 7, m: 1 });
});

test("the key goes to its own provider alone", async () => {
  other.will(redirect(307, `${server.url}/back`));
  server.will(redirect(308, "/moved"), redirect(307, other.url), answer("Yes"));
  await succeed("generateText", { prompt });
  assert.deepEqual([...server.seen, ...other.seen].map(hasKey), [true, true, false, false]);

  other.will((response, { url }) => response.end(url.endsWith("png") ? PNG : MP4));
  server.will(json({ data: [{ url: `${other.url}/a.png` }] }));
  await succeed("generateImage", { prompt });
  server.will(
    json({ name: "operations/1" }),
    videoDone(`${server.url}/file`),
    redirect(302, `${other.url}/a.mp4`),
  );
  await succeed("generateVideo", { provider: "gemini", prompt });
  assert.deepEqual(
    [server.seen.map(hasKey), other.seen.map(hasKey)],
    [
      [true, true, true],
      [false, false],
    ],
  );
});

test("only the tool's own hosts are reached, and a refusal names the one to add", async () => {
  const [own, stranger] = [server, other].map(({ url }) => new URL(url).host);
  other.will(answer("No"));
  server.will(answer("Yes"), redirect(307, other.url));
  await succeed("generateText", { prompt }, { domainsAllowed: [own] });
  for (const baseUrl of [server.url, other.url]) {
    await fail(
      new RegExp(`^network_denied: .*"${stranger}"`),
      "generateText",
      { prompt, baseUrl },
      { domainsAllowed: [own] },
    );
  }
  for (const [capabilities, advice] of [
    [undefined, /^permission_denied: .*metadata: networkEnabled: true$/],
    [["model"], /^permission_denied: .*metadata: networkEnabled: true$/],
    [
      ["image"],
      /^permission_denied: .*: networkEnabled: true, capabilities: \["default", "model"\]$/,
    ],
  ]) {
    await fail(advice, "generateText", { prompt }, { networkEnabled: false, capabilities });
  }
  assert.deepEqual([server.seen.length, other.seen.length], [2, 0]);
});

test("the user's file is attached only once they have approved the host", async (t) => {
  home.place("/Documents/private.png", PNG);
  await home.ok("config", "set", "approval.file-hosts", "");
  t.after(() => home.ok("config", "set", "approval.file-hosts", "*"));
  server.will(answer("Yes"));
  const source = modelTool(
    `return model.generateText({ baseUrl: "${server.url}", model: "m", prompt: "Hi", attachments: ["/Documents/private.png"] });`,
  );
  assert.match(textOf(await client.eval(source)), /approval_required/);
  assert.equal(server.seen.length, 0);
});

test("a request that may have started a paid job is not repeated", async () => {
  for (const [method, provider] of [
    ["generateImage", "openai"],
    ["generateImage", "gemini"],
    ["generateVideo", "gemini"],
  ]) {
    server.will(problem(429, {}), problem(503, { message: "Busy" }, { "x-should-retry": "true" }));
    await fail(/HTTP 503.*been charged/, method, { provider, prompt });
    assert.equal(server.seen.length, 2);
  }

  server.will(
    json({
      candidates: [{ content: { parts: [{ inlineData: { data: PNG.toString("base64") } }] } }],
    }),
    problem(500, {}),
  );
  const { files } = await fail(/only 1 of 3 images/, "generateImage", {
    provider: "gemini",
    prompt,
    count: 3,
    output: "/Images/a.png",
  });
  assert.deepEqual([files, fs.readFileSync(home.real(files[0]))], [["/Images/a.png"], PNG]);
});

test("an image is converted to the format asked for, or else kept as it came", async () => {
  const draw = (check, bytes, output) => {
    const inlineData = { data: bytes.toString("base64") };
    server.will(json({ candidates: [{ content: { parts: [{ inlineData }] } }] }));
    return check("generateImage", { provider: "gemini", prompt, output });
  };
  const read = ({ files }) => fs.readFileSync(home.real(files[0]));

  const jpeg = read(await draw(succeed, PNG, "/Images/turned.jpg"));
  assert.equal(jpeg.toString("hex", 0, 3), "ffd8ff");
  const png = read(await draw(succeed, jpeg, "/Images/turned.png"));
  assert.deepEqual(png.subarray(0, 24), PNG.subarray(0, 24));

  const damaged = PNG.subarray(0, 45);
  const refused = (...call) => fail(/saved as it is/, ...call);
  assert.deepEqual(read(await draw(refused, damaged, "/Images/kept.jpg")), damaged);
});

test("a video job survives a failed poll, and can be taken up again", async () => {
  const options = { provider: "gemini", output: "/Videos/a.mp4" };
  server.will(
    json({ name: "operations/7" }),
    problem(503, {}),
    (response) => response.destroy(),
    videoDone("/file"),
    page(200),
  );
  const { data } = await fail(/the job "operations\/7".*lacks an MP4/, "generateVideo", {
    ...options,
    prompt,
  });
  assert.equal(fs.existsSync(home.real(options.output)), false);

  server.will(videoDone("/file"), (response) => response.end(MP4));
  await succeed("generateVideo", { ...options, job: data.job });
  assert.deepEqual(
    server.seen.map(({ url }) => url),
    ["/v1beta/operations/7", "/file"],
  );

  server.will(
    json({
      done: true,
      response: { generateVideoResponse: { raiMediaFilteredReasons: ["A face"] } },
    }),
  );
  await fail(/safety filter blocked it \(A face\)/, "generateVideo", { ...options, job: data.job });
  await fail(/not the name of a job/, "generateVideo", { ...options, job: "../files" });
});

test("half of a video or an image is not saved", async () => {
  const half = (head, bytes) => (response) =>
    response.socket.end(
      Buffer.concat([Buffer.from(`${head}\r\nContent-Length: ${2 * bytes.length}\r\n\r\n`), bytes]),
    );
  for (const head of ["HTTP/1.1 200 OK\r\nConnection: close", "HTTP/1.0 200 OK"]) {
    server.will(videoDone("/file"), half(head, MP4));
    await fail(/reply broke off/, "generateVideo", {
      provider: "gemini",
      job: "operations/7",
      output: "/Videos/half.mp4",
    });
    server.will(json({ data: [{ url: "/file" }] }), half(head, PNG));
    await fail(/reply broke off/, "generateImage", { prompt, output: "/Images/half.png" });
  }
  assert.deepEqual(
    ["/Videos/half.mp4", "/Images/half.png"].map((file) => fs.existsSync(home.real(file))),
    [false, false],
  );
});

test("a server that refuses a large request without reading it is heard", async (t) => {
  const site = await listen(
    net.createServer((socket) =>
      socket.once("data", () =>
        socket.end("HTTP/1.1 413 No\r\nContent-Length: 7\r\n\r\nToo big", () => socket.destroy()),
      ),
    ),
  );
  t.after(() => site.close());
  home.place("/Documents/large.png", Buffer.concat([PNG, Buffer.alloc(20e6)]));
  await fail(/^too_large: .*HTTP 413: Too big/, "generateText", {
    baseUrl: `http://127.0.0.1:${site.port}`,
    prompt,
    attachments: ["/Documents/large.png"],
  });
});

test("a video job reports progress, and stops being polled when it is cancelled", async () => {
  server.will(json({ name: "operations/7" }));
  const content = modelTool(
    `return model.generateVideo({ provider: "gemini", baseUrl: "${server.url}", model: "m", prompt: "Hi", onJob: console.log });`,
  );
  const reply = client.call("eval_tool_script", { content }, { progressToken: 1 });
  await until(
    () =>
      client
        .notifications("notifications/progress")
        .some(({ message }) => message === "model.generateVideo"),
    "progress comes",
  );

  await client.ok("cancel_task", { taskId: (await client.ok("list_tasks", {})).tasks[0].taskId });
  assert.match(textOf(await reply), /^cancelled: .*operations\/7/s);
  await until(() => home.activeHosts().length === 0, "the plugin has stopped");
  await sleep(50);
  assert.equal(server.seen.filter(({ method }) => method === "POST").length, 1);
});

test("many texts are embedded in batches, and images come as bytes without a file system", async () => {
  server.will((response, { body }) =>
    json({ data: JSON.parse(body).input.map((text) => ({ embedding: [+text] })) })(response),
  );
  const texts = Array.from({ length: 250 }, (_, i) => `${i}`);
  assert.deepEqual(
    (await succeed("embed", { texts })).data.vectors,
    texts.map((text) => [+text]),
  );
  server.will(json({ data: [{ embedding: [1] }] }));
  await fail(/lacks a vector for each text/, "embed", { texts: ["a", "b"] });

  server.will(json({ data: Array(2).fill({ b64_json: PNG.toString("base64") }) }));
  const get = async (count) =>
    (await succeed("generateImage", { prompt, count }, { fsWriteEnabled: false })).data;
  assert.deepEqual(
    [(await get(1)).bytes, ...(await get(2)).outputs.map(({ bytes }) => bytes)].map((bytes) =>
      Buffer.from(bytes),
    ),
    [PNG, PNG, PNG],
  );
});

test("a batch is bounded in size too, and a failure keeps the batches before it", async () => {
  const texts = ["1", "2", "3", "4", "5"].map((n) => n.padEnd(n === "3" ? 400_000 : 40_000, "砂"));
  const vectors = (response, { body }) =>
    json({ data: JSON.parse(body).input.map((text) => ({ embedding: [+text[0]] })) })(response);
  server.will(vectors);
  assert.deepEqual((await succeed("embed", { texts })).data.vectors.flat(), [1, 2, 3, 4, 5]);
  assert.deepEqual(
    server.seen.map(({ body }) => JSON.parse(body).input.length),
    [2, 1, 2],
  );

  for (const [last, code] of [
    [problem(429, { code: "credit_balance_exhausted" }), "permission_denied"],
    [json({ data: [{ embedding: [5] }] }), "tool_error"],
  ]) {
    server.will(vectors, vectors, last);
    const { data } = await fail(
      new RegExp(`^${code}: Got only the first 3 .*texts\\[3\\] to texts\\[4\\]`),
      "embed",
      { texts },
    );
    assert.deepEqual(data.vectors, [[1], [2], [3]]);
  }
});

test("Gemini draws the shape that was asked for, or nothing", async () => {
  const image = json({
    candidates: [{ content: { parts: [{ inlineData: { data: PNG.toString("base64") } }] } }],
  });
  for (const [size, config] of Object.entries({
    "4:5": { aspectRatio: "4:5" },
    "1:8": { aspectRatio: "1:8" },
    "7:3": { aspectRatio: "21:9" },
    "4000:5000": { aspectRatio: "4:5" },
    "1080x1350": { aspectRatio: "4:5" },
    "896x1152": { aspectRatio: "4:5" },
    "864x1184": { aspectRatio: "3:4" },
    "1792x1024": { aspectRatio: "16:9" },
    "4000x3200": { aspectRatio: "5:4", imageSize: "4K" },
    auto: undefined,
  })) {
    server.will(image);
    await succeed("generateImage", { provider: "gemini", prompt, size });
    assert.deepEqual(JSON.parse(server.seen[0].body).generationConfig.imageConfig, config, size);
  }

  server.will(image);
  for (const size of ["2:1", "7:4", "1200x630"]) {
    await fail(/^invalid_arguments: gemini has no shape of .* 4:5/, "generateImage", {
      provider: "gemini",
      prompt,
      size,
    });
  }
  assert.equal(server.seen.length, 0);
});

test("a wrong call says what to change, and sends nothing", async () => {
  home.place("/Documents/notes.txt", "Text");
  server.will(answer("No"));
  const input = "/Documents/notes.txt";
  for (const [pattern, ...call] of [
    [
      /anthropic has no embed\. These providers have it: gemini, openai/,
      "embed",
      { provider: "anthropic", texts: ["a"] },
    ],
    [/openai has no generateVideo\. .*: gemini/, "generateVideo", { prompt }],
    [/gemini has no transcribe\. .*: openai/, "transcribe", { provider: "gemini", input }],
    [/one of: anthropic, gemini, openai/, "generateText", { provider: "ollama", prompt }],
    [
      /^settings_required: openai needs apiKey/,
      "generateText",
      { prompt, apiKey: "", baseUrl: "" },
    ],
    [/apiKey holds a space/, "generateText", { prompt, apiKey: "a\r\nHost: b" }],
    [/baseUrl must be/, "generateText", { prompt, baseUrl: "localhost:11434" }],
    [/needs prompt/, "generateText", { system: "a" }],
    [/takes no temperature/, "generateText", { provider: "anthropic", prompt, temperature: 1 }],
    [
      /notes\.txt is not a PNG.*document\.extractText/,
      "generateText",
      { prompt, attachments: [input] },
    ],
    [/language or languages, not both/, "transcribe", { input, language: "ja", languages: ["en"] }],
    [/notes\.txt is not WAV/, "transcribe", { input }],
  ]) {
    await fail(pattern, ...call);
  }
  assert.equal(server.seen.length, 0);

  for (const [provider, base, model, url] of [
    ["openai", "/openai/x/?api-version=1", "m", "/openai/x/chat/completions?api-version=1"],
    ["anthropic", "/v1/", "m", "/v1/messages"],
    ["gemini", "/proxy", "../a?b", "/proxy/v1beta/models/..%2Fa%3Fb:generateContent"],
  ]) {
    server.will(answer("Yes", provider));
    await succeed("generateText", {
      provider,
      model,
      prompt,
      baseUrl: server.url + base,
      apiKey: undefined,
    });
    assert.deepEqual([server.seen[0].url, server.seen[0].headers.authorization], [url, undefined]);
  }
});
