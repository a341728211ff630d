// The official SDK and the plugin send the same requests, and read the same from the answers.

import assert from "node:assert/strict";
import { File } from "node:buffer";
import fs from "node:fs";
import { test } from "node:test";
import { Anthropic, GoogleGenAI, OpenAI } from "./sdks/index.js";
import {
  ANSWERS,
  KEY,
  MP4,
  PNG,
  answer,
  fail,
  home,
  json,
  server,
  stream,
  succeed,
  videoDone,
} from "./support.js";

const openai = new OpenAI({ apiKey: KEY, baseURL: `${server.url}/v1` });
const anthropic = new Anthropic({ apiKey: KEY, baseURL: server.url });
const gemini = new GoogleGenAI({ apiKey: KEY, httpOptions: { baseUrl: server.url } });

const PDF = Buffer.from("%PDF-1.4\n%%EOF\n");
const WAV = Buffer.concat([Buffer.from("RIFF\0\0\0\0WAVE"), Buffer.alloc(3_000_000, "\r\n--")]);
Object.entries({ "a.png": PNG, "b.dat": PDF, 'c"\n.mp3': WAV }).forEach(([name, bytes]) =>
  home.place(`/Documents/${name}`, bytes),
);
const [png, pdf] = [PNG, PDF].map((bytes) => bytes.toString("base64"));

async function essence({ method, url, headers, body }) {
  const type = headers["content-type"] ?? "";
  const form = type.startsWith("multipart") && (await new Response(body, { headers }).formData());
  const fields = [...(form || [])].map(async ([name, value]) => [
    name,
    value.name ? [value.name, value.type, await value.text()] : value,
  ]);
  return {
    method,
    url,
    key: [
      headers.authorization,
      headers["x-api-key"],
      headers["x-goog-api-key"],
      headers["anthropic-version"],
    ],
    type: body.length > 0 && type.split(";")[0],
    body: form
      ? (await Promise.all(fields)).sort(([a], [b]) => a.localeCompare(b))
      : body.length > 0 && JSON.parse(body),
  };
}

/** Gives both results. */
async function compare(answers, theirs, ...ours) {
  server.will(...answers);
  const official = await theirs();
  const expected = await Promise.all(server.seen.map(essence));
  server.will(...answers);
  const result = await succeed(...ours);
  assert.deepEqual(await Promise.all(server.seen.map(essence)), expected);
  return [result, official];
}

async function collect(events, read) {
  let text = "";
  for await (const event of await events) {
    text += read(event) ?? "";
  }
  return text;
}

const schema = {
  type: "object",
  properties: { n: { type: "integer" } },
  required: ["n"],
  additionalProperties: false,
};
const PROMPT = 'Say "砂場"\n\0';
const QUESTION = {
  system: "Be brief.",
  messages: [
    { role: "user", content: "Hi" },
    { role: "assistant", content: "Hello" },
  ],
  prompt: PROMPT,
  attachments: ["/Documents/a.png", "/Documents/b.dat"],
  maxTokens: 50,
  schema,
};

const TEXT = {
  openai: {
    ask: (streams) =>
      openai.chat.completions.create({
        model: "m",
        messages: [
          { role: "system", content: "Be brief." },
          ...QUESTION.messages,
          {
            role: "user",
            content: [
              { type: "image_url", image_url: { url: `data:image/png;base64,${png}` } },
              {
                type: "file",
                file: { filename: "document.pdf", file_data: `data:application/pdf;base64,${pdf}` },
              },
              { type: "text", text: PROMPT },
            ],
          },
        ],
        max_completion_tokens: 50,
        temperature: 0.5,
        response_format: { type: "json_schema", json_schema: { name: "answer", schema } },
        ...(streams && { stream: true, stream_options: { include_usage: true } }),
      }),
    read: ({ choices: [choice] }) => (choice?.message ?? choice?.delta)?.content,
  },
  anthropic: {
    ask: (streams) =>
      anthropic.messages.create({
        model: "m",
        system: "Be brief.",
        messages: [
          ...QUESTION.messages.map(({ role, content }) => ({
            role,
            content: [{ type: "text", text: content }],
          })),
          {
            role: "user",
            content: [
              { type: "image", source: { type: "base64", media_type: "image/png", data: png } },
              {
                type: "document",
                source: { type: "base64", media_type: "application/pdf", data: pdf },
              },
              { type: "text", text: PROMPT },
            ],
          },
        ],
        max_tokens: 50,
        output_config: { format: { type: "json_schema", schema } },
        ...(streams && { stream: true }),
      }),
    read: ({ content, delta }) => (content?.at(-1) ?? delta)?.text,
  },
  gemini: {
    ask: (streams) =>
      gemini.models[streams ? "generateContentStream" : "generateContent"]({
        model: "m",
        contents: [
          { role: "user", parts: [{ text: "Hi" }] },
          { role: "model", parts: [{ text: "Hello" }] },
          {
            role: "user",
            parts: [
              { inlineData: { mimeType: "image/png", data: png } },
              { inlineData: { mimeType: "application/pdf", data: pdf } },
              { text: PROMPT },
            ],
          },
        ],
        config: {
          systemInstruction: "Be brief.",
          maxOutputTokens: 50,
          temperature: 0.5,
          responseMimeType: "application/json",
          responseJsonSchema: schema,
        },
      }),
    read: ({ text }) => text,
  },
};

for (const [provider, { ask, read }] of Object.entries(TEXT)) {
  test(`${provider}: text with a history, attachments and a schema, whole and streamed`, async () => {
    const options = {
      ...QUESTION,
      provider,
      temperature: provider === "anthropic" ? undefined : 0.5,
    };
    const { events, endings } = ANSWERS[provider];
    const pairs = [
      await compare(
        [answer('{"n":1}', provider)],
        async () => read(await ask(false)),
        "generateText",
        options,
      ),
      await compare(
        [stream(events(['{"n"', ":1}"], endings.stop))],
        () => collect(ask(true), read),
        "generateText",
        { ...options, onText: true },
      ),
    ];
    for (const [{ data }, text] of pairs) {
      assert.deepEqual(data, {
        text,
        object: { n: 1 },
        finishReason: "stop",
        usage: { inputTokens: 3, outputTokens: 5 },
      });
    }
    assert.deepEqual(pairs[1][0].pieces, ['{"n"', ":1}"]);
  });
}

test("Anthropic: a request that the SDK would only stream is streamed", async () => {
  const request = {
    model: "m",
    max_tokens: 64_000,
    messages: [{ role: "user", content: [{ type: "text", text: "Hi" }] }],
  };
  await assert.rejects(async () => anthropic.messages.create(request), /Streaming is required/);
  const [{ data, pieces }, text] = await compare(
    [stream(ANSWERS.anthropic.events(["Lo", "ng"], "end_turn"))],
    () => collect(anthropic.messages.create({ ...request, stream: true }), TEXT.anthropic.read),
    "generateText",
    { provider: "anthropic", prompt: "Hi", maxTokens: 64_000 },
  );
  assert.deepEqual([data.text, text, pieces], ["Long", "Long", []]);
});

test("Anthropic: what the SDK reads as a spending limit is not called busy", async () => {
  const details = { error_code: "enforced_spend_limit_reached" };
  server.will(
    json({ type: "error", error: { type: "rate_limit_error", message: "No", details } }, 429),
  );
  await assert.rejects(
    anthropic.messages.create({ model: "m", max_tokens: 1, messages: [] }, { maxRetries: 0 }),
    (error) => error.constructor.name === "EnforcedSpendLimitReachedError",
  );
  await fail(/^permission_denied: .*spending limit/, "generateText", {
    provider: "anthropic",
    prompt: "Hi",
  });
});

test("images from OpenAI and Gemini become files", async () => {
  const [{ files }] = await compare(
    [json({ data: [{ b64_json: png }, { b64_json: png }] })],
    () => openai.images.generate({ model: "m", prompt: "A cat", size: "1024x1024", n: 2 }),
    "generateImage",
    { prompt: "A cat", size: "1024x1024", count: 2, output: "/Images/cat.png" },
  );
  assert.deepEqual(files, ["/Images/cat.png", "/Images/cat-2.png"]);
  files.forEach((file) => assert.deepEqual(fs.readFileSync(home.real(file)), PNG));

  const config = {
    responseModalities: ["IMAGE"],
    imageConfig: { aspectRatio: "16:9", imageSize: "2K" },
  };
  await compare(
    [
      json({
        candidates: [
          {
            content: {
              parts: [{ text: "Here" }, { inlineData: { mimeType: "image/png", data: png } }],
            },
          },
        ],
      }),
    ],
    () => gemini.models.generateContent({ model: "m", contents: "A cat", config }),
    "generateImage",
    { provider: "gemini", prompt: "A cat", size: "1920x1080", output: "/Images/cat.jpg" },
  );
  assert.equal(fs.readFileSync(home.real("/Images/cat.jpg"), "hex").slice(0, 6), "ffd8ff");
});

test("a Gemini video is started, polled and downloaded", async () => {
  const name = "models/m/operations/1";
  await compare(
    [
      json({ name }),
      json({ name }),
      videoDone(`${server.url}/v1beta/files/abc:download?alt=media`),
      (response) => response.end(MP4),
    ],
    async () => {
      let operation = await gemini.models.generateVideos({
        model: "m",
        source: { prompt: "Waves", image: { imageBytes: png, mimeType: "image/png" } },
        config: { durationSeconds: 4, aspectRatio: "16:9" },
      });
      while (!operation.done) {
        operation = await gemini.operations.getVideosOperation({ operation });
      }
      await gemini.files.download({ file: "files/abc", downloadPath: home.file("video.mp4", "") });
    },
    "generateVideo",
    {
      provider: "gemini",
      prompt: "Waves",
      image: "/Documents/a.png",
      duration: 4,
      aspectRatio: "16:9",
      output: "/Videos/waves.mp4",
    },
  );
  assert.deepEqual(fs.readFileSync(home.real("/Videos/waves.mp4")), MP4);
});

// The SDK looks for it there, and Debian's Node 18 has it only in node:buffer.
globalThis.File ??= File;

test("gpt-transcribe gets a list of languages, even of one", async () => {
  const model = "gpt-transcribe";
  for (const [options, languages] of [
    [{ language: "ja" }, ["ja"]],
    [{ languages: ["ja", "en"] }, ["ja", "en"]],
  ]) {
    await compare(
      [json({ text: "はい" })],
      () =>
        openai.audio.transcriptions.create({
          model,
          languages,
          file: new File([WAV], "audio.wav", { type: "audio/wav" }),
        }),
      "transcribe",
      { model, input: '/Documents/c"\n.mp3', ...options },
    );
  }
});

test("transcription names the file by its content", async () => {
  const [{ data }, { text }] = await compare(
    [json({ text: "こんにちは" })],
    () =>
      openai.audio.transcriptions.create({
        model: "m",
        language: "ja",
        file: new File([WAV], "audio.wav", { type: "audio/wav" }),
      }),
    "transcribe",
    { input: '/Documents/c"\n.mp3', language: "ja" },
  );
  assert.deepEqual(data, { text });
});

test("embeddings come in the order of the texts", async () => {
  const [texts, vectors] = [
    ["a", "砂"],
    [
      [0.25, -1e-7],
      [1, 2],
    ],
  ];
  const results = [
    await compare(
      [json({ data: [1, 0].map((index) => ({ index, embedding: vectors[index] })) })],
      () => openai.embeddings.create({ model: "m", input: texts, encoding_format: "float" }),
      "embed",
      { texts },
    ),
    await compare(
      [json({ embeddings: vectors.map((values) => ({ values })) })],
      () => gemini.models.embedContent({ model: "m", contents: texts }),
      "embed",
      { provider: "gemini", model: "models/m", texts },
    ),
  ];
  results.forEach(([{ data }]) => assert.deepEqual(data, { vectors }));
});

test("Gemini: a text that may be too long to embed is counted first", async () => {
  const texts = ["short", "long ".repeat(1000)];
  const answers = (totalTokens) => [
    json({ inputTokenLimit: 2048 }),
    json({ totalTokens }),
    json({ embeddings: [{ values: [1] }, { values: [2] }] }),
  ];
  await compare(
    answers(2048),
    async () => {
      await gemini.models.get({ model: "m" });
      await gemini.models.countTokens({ model: "m", contents: texts[1] });
      await gemini.models.embedContent({ model: "m", contents: texts });
    },
    "embed",
    { provider: "gemini", texts },
  );

  server.will(...answers(2049));
  await fail(/^too_large: .*"long long .* has 2049 tokens/, "embed", { provider: "gemini", texts });
  assert.equal(server.seen.length, 2);
});
