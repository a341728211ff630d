// Times the first token from a local llama.cpp server, through the model plugin and through fetch.
// Each is the first call of its run. In the second row, the daemon has no sandbox ready for the plugin.

import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { startLlama } from "../../plugins/model/tests/llama.js";
import { Home, tool } from "../e2e/support/home.js";
import { compare, mapValues, race } from "./support.js";

const ROUNDS = 31;

const home = new Home();
const baseUrl = await startLlama(home, ["Hello", " there"], "key");
await home.ok("config", "set", "network.allow-private", "127.0.0.1");
let client = await home.connect();

const WAYS = {
  Sunaba: `await model.generateText({ baseUrl: "${baseUrl}", apiKey: "key", model: "m", prompt: "Hi", onText });`,
  "Plain `fetch` in a tool": `const response = await fetch("${baseUrl}/v1/chat/completions", { method: "POST", headers: { authorization: "Bearer key" },
      body: JSON.stringify({ messages: [{ role: "user", content: "Hi" }], stream: true }) });
    for await (const chunk of response.body) onText(new TextDecoder().decode(chunk));`,
};

const firstToken = (ask) => async () => {
  const ms = await client.value(
    tool(
      `const start = performance.now();
      let ms = null;
      const onText = (text) => text.includes("Hello") && (ms ??= performance.now() - start);
      ${ask}
      return ms;`,
      { networkEnabled: true, domainsAllowed: [new URL(baseUrl).host] },
      'import { model } from "@deeptask/sandbox";',
    ),
  );
  assert.ok(ms > 0);
  return ms;
};

compare("The first token from a local llama.cpp", await race(mapValues(WAYS, firstToken), ROUNDS));

const inNewDaemon = (ask) => async () => {
  await client.kill();
  await home.ok("stop");
  client = await home.connect();
  await sleep(150);
  return firstToken(ask)();
};

compare("The same, as a daemon's first run", await race(mapValues(WAYS, inNewDaemon), 7, 0));
await home.close();
