import assert from "node:assert/strict";
import { test } from "node:test";
import { LLAMA_SERVER, startLlama } from "./llama.js";
import { KEY, fail, home, succeed } from "./support.js";

const WORDS = ["Hello", " from", " 砂場", "."];
const skip = LLAMA_SERVER
  ? false
  : "llama.cpp is not here; scripts/test fetches it with micromamba";

test("a real llama.cpp server answers through both of its APIs", { skip }, async () => {
  const baseUrl = await startLlama(home, WORDS, KEY);
  for (const provider of ["openai", "anthropic"]) {
    const options = { provider, baseUrl, system: "Be brief.", prompt: "Hi" };
    for (const onText of [undefined, true]) {
      const { data, pieces } = await succeed("generateText", { ...options, onText });
      assert.deepEqual(
        [data.text, data.finishReason, pieces],
        [WORDS.join(""), "stop", onText ? WORDS : []],
      );
      assert.ok(
        data.usage.inputTokens > 10 && data.usage.outputTokens === 5,
        JSON.stringify(data.usage),
      );

      const cut = await fail(/cut at the token limit/, "generateText", {
        ...options,
        onText,
        maxTokens: 2,
      });
      assert.equal(cut.data.text, "Hello from");
    }
    await fail(/^permission_denied: .*rejected the API key/, "generateText", {
      ...options,
      apiKey: "wrong",
    });
  }
});
