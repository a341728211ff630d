// Ollama is found on any port, and is never left to cut an input.

import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import net from "node:net";
import { test } from "node:test";
import { promisify } from "node:util";
import { until } from "../../../tests/e2e/support/home.js";
import { listen } from "../../../tests/e2e/support/servers.js";
import { PNG, answer, client, fail, home, json, modelTool, server, succeed } from "./support.js";
import { makeModel } from "./tiny-model.js";

const OLLAMA = process.env.SUNABA_OLLAMA;
const WORDS = ["Hello", " from", " 砂場", "."];
const LONG = "abc ".repeat(600);
const OVER = /^too_large: .*over the model's context.*OLLAMA_CONTEXT_LENGTH/;
const prompt = "Hi";

function beOllama(version, prefix = "") {
  server.identity = {
    [`${prefix}/`]: "Ollama is running",
    [`${prefix}/api/version`]: JSON.stringify({ version }),
  };
}

const lines =
  (...values) =>
  (response) =>
    response
      .writeHead(200, { "content-type": "application/x-ndjson" })
      .end(values.map((value) => `${JSON.stringify(value)}\n`).join(""));
const piece = (content) => ({ message: { role: "assistant", content }, done: false });
const end = (done_reason) => ({
  ...piece(""),
  done: true,
  done_reason,
  prompt_eval_count: 3,
  eval_count: 5,
});
const sent = () => server.seen.map(({ url, body }) => [url, JSON.parse(body)]);

test("Ollama is asked through its own API, with the token limit and without cutting", async () => {
  home.place("/Documents/a.png", PNG);
  const schema = { type: "object" };
  for (const [provider, prefix, path] of [
    ["openai", "", "/v1"],
    ["openai", "/ollama", "/ollama/v1/"],
    ["anthropic", "", ""],
  ]) {
    beOllama("0.24.0", prefix);
    server.will(lines(piece("{"), piece("}"), end("stop")));
    const { data, pieces } = await succeed("generateText", {
      provider,
      baseUrl: server.url + path,
      system: "Be brief.",
      prompt,
      attachments: ["/Documents/a.png"],
      schema,
      maxTokens: 50,
      temperature: 0,
      onText: true,
    });
    assert.deepEqual(
      [data.object, data.usage, pieces],
      [{}, { inputTokens: 3, outputTokens: 5 }, ["{", "}"]],
    );
    assert.deepEqual(sent(), [
      [
        `${prefix}/api/chat`,
        {
          model: "m",
          messages: [
            { role: "system", content: "Be brief.", images: [] },
            { role: "user", content: prompt, images: [PNG.toString("base64")] },
          ],
          truncate: false,
          shift: false,
          format: schema,
          options: { num_predict: 50, temperature: 0 },
        },
      ],
    ]);
  }

  server.will(json({ embeddings: [[1], [2]] }));
  assert.deepEqual((await succeed("embed", { texts: ["a", "b"] })).data.vectors, [[1], [2]]);
  assert.deepEqual(sent(), [["/api/embed", { model: "m", truncate: false, input: ["a", "b"] }]]);
});

test("what Ollama refuses, cuts or breaks off is a failure", async () => {
  beOllama("0.24.0");
  server.will(json({ error: "the input length exceeds the context length" }, 400));
  await fail(OVER, "generateText", { prompt });
  await fail(OVER, "embed", { texts: ["a"] });

  for (const [last, pattern] of [
    [end("length"), /cut at the token limit/],
    [piece(""), /broke off/],
    [{ error: "Dead" }, /reported an error: Dead/],
  ]) {
    server.will(lines(piece("Start"), last));
    assert.equal((await fail(pattern, "generateText", { prompt })).data.text, "Start");
  }

  home.place("/Documents/a.pdf", "%PDF-1.4");
  await fail(/Ollama reads no PDF/, "generateText", { prompt, attachments: ["/Documents/a.pdf"] });
});

test("an Ollama that cannot be told not to cut gets only what must fit", async () => {
  server.will(lines(piece("Yes"), end("stop")));
  for (const version of ["0.9.6", "0.12.5"]) {
    beOllama(version);
    await succeed("generateText", { prompt });
    await fail(/may cut a prompt.*update it to 0\.12\.6/, "generateText", { prompt: LONG });
  }
  for (const version of ["0.12.6", "0.12.10", "0.100.0", "1.0.0", "0.0.0"]) {
    beOllama(version);
    await succeed("generateText", { prompt: LONG });
  }
});

test("another server is asked who it is once in a run, and keeps its API", async () => {
  server.identity = { "/": "<html>".repeat(50_000), "/api/version": '{"version":"0.7.0"}' };
  server.will(answer("Yes"));
  await client.value(
    modelTool(`const ask = () => model.generateText({ baseUrl: "${server.url}/v1", model: "m", prompt: "Hi" });
    return [await ask(), await ask()];`),
  );
  assert.deepEqual(
    [...server.probes, ...server.seen].map(({ url }) => url),
    ["/", "/v1/chat/completions", "/v1/chat/completions"],
  );
});

/** Serves a model "m" that says WORDS and has a context of 512 tokens. Gives its URL. */
async function startOllama() {
  const { port, close } = await listen(net.createServer());
  close();
  const url = `http://127.0.0.1:${port}`;
  const env = { HOME: home.scratch, OLLAMA_HOST: url, OLLAMA_NO_CLOUD: "1" };
  const child = spawn(OLLAMA, ["serve"], { stdio: "ignore", env });
  home.beforeClosing(() => child.kill());
  await until(
    () =>
      fetch(url).then(
        ({ ok }) => ok,
        () => false,
      ),
    "Ollama is ready",
  );

  const weights = home.file("tiny.gguf", makeModel(WORDS));
  const recipe = home.file(
    "Modelfile",
    `FROM ${weights}\nTEMPLATE "{{ range .Messages }}{{ .Content }} {{ end }}"\n`,
  );
  await promisify(execFile)(OLLAMA, ["create", "m", "--file", recipe], { env });
  return url;
}

test(
  "a real Ollama answers what fits, and nothing else",
  { skip: OLLAMA ? false : "SUNABA_OLLAMA does not name Ollama" },
  async () => {
    const url = await startOllama();
    const history = [
      { role: "user", content: LONG },
      { role: "assistant", content: "Yes" },
    ];
    for (const server of [{ baseUrl: `${url}/v1` }, { baseUrl: url, provider: "anthropic" }]) {
      const { data, pieces } = await succeed("generateText", { ...server, prompt, onText: true });
      assert.deepEqual([data.text, pieces], [WORDS.join(""), WORDS]);
      const cut = await fail(/cut at the token limit/, "generateText", {
        ...server,
        prompt,
        maxTokens: 2,
      });
      assert.equal(cut.data.usage.outputTokens, 2);
      await fail(OVER, "generateText", { ...server, prompt: LONG });
      await fail(OVER, "generateText", { ...server, messages: history, prompt });
    }

    const { data } = await succeed("embed", { baseUrl: `${url}/v1`, texts: ["a", "b"] });
    assert.deepEqual(
      data.vectors.map(({ length }) => length),
      [32, 32],
    );
    await fail(OVER, "embed", { baseUrl: `${url}/v1`, texts: ["a", LONG] });
  },
);
