// Replies for the clients that are known to hand them to a model. tests/clients has the real ones.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { Home, tool, until } from "./support/home.js";
import { PREFIX, assertError, modernMeta, textOf } from "./support/mcp.js";

const home = new Home();
after(() => home.close());

const clientNamed = (name, capabilities) =>
  home.spawnClient({
    meta: { ...modernMeta(capabilities), [`${PREFIX}clientInfo`]: { name, version: "0" } },
  });
const LOGGING = tool('console.log("X"); return { n: 42 };');
const image = (bytes) => `{ type: "image", mimeType: "image/png", data: "A".repeat(${bytes}) }`;

async function readPages(client, first, meta = () => {}) {
  const pages = [first];
  for (let next; (next = textOf(pages.at(-1)).match(/Read on with \w+ (\{.*?\})/));) {
    pages.push(await client.call("get_call_tool_result", JSON.parse(next[1]), meta(pages.length)));
  }
  return pages;
}

test("only a known client goes without structured content", async () => {
  const known = await clientNamed("claude-code").eval(LOGGING);
  const other = await clientNamed("claude-code-like").eval(LOGGING);
  assert.deepEqual([known.structuredContent, other.structuredContent], [undefined, { n: 42 }]);
  assert.deepEqual(known.content, other.content);
});

test("a protocol task's result is a page too", async () => {
  const client = clientNamed("claude-code", { extensions: { [`${PREFIX}tasks`]: {} } });
  const content = tool('console.log("X"); return { text: "砂".repeat(30000) };');
  const { taskId } = await client.eval(content, { waitMs: 0 });
  const result = await until(
    async () => (await client.request("tasks/get", { taskId })).result.result,
    "it completes",
  );
  assert.equal(result.structuredContent, undefined);
  assert.match(textOf(result), /Console output:\nX/);
  assert.equal((await readPages(client, result)).map(textOf).join("").match(/砂/g).length, 30_000);
});

test("an offset keeps its meaning when the size of a page changes", async () => {
  const client = clientNamed("codex-mcp-client");
  const texts = Array.from({ length: 3000 }, (_, i) => `<${i}砂">`);
  const first = await client.eval(
    tool(
      `console.log("X"); return { content: input.texts.map((text) => ({ type: "text", text })) };`,
    ),
    { arguments: { texts } },
  );
  const pages = await readPages(client, first, (n) => ({
    "x-codex-turn-metadata": { model: n % 2 ? "gpt-6-sol" : "other" },
  }));
  const blocks = pages.flatMap(({ content }) => content.slice(0, -1)).map(({ text }) => text);
  assert.equal(blocks.filter((text) => !text.startsWith("Console")).join(""), texts.join(""));
  pages.forEach((page, n) =>
    assert.ok(Buffer.byteLength(JSON.stringify(page)) < (n % 2 ? 40_000 : 12_000)),
  );
});

test("no page is over the 10 MB that clients take, and an image that cannot fit is named", async () => {
  const client = clientNamed("claude-code");
  const images = [7e6, 4e6, 4e6, 8e6, 1e6, 1e6].map(image);
  const first = await client.eval(tool(`return { content: [${images}] };`, { memoryLimit: 1024 }));
  const pages = await readPages(client, first);
  pages.forEach((page) => assert.ok(JSON.stringify(page).length < 10e6));
  assert.deepEqual(
    pages.flatMap(({ content }) => content.flatMap(({ data }) => data?.length ?? [])).sort(),
    [1e6, 1e6, 4e6, 4e6, 7e6],
  );
  assert.match(pages.map(textOf).join(), /left out since it is over 7 MB/);
});

test("the newest long listings are kept, and reading on in an older one says what to do", async () => {
  const client = clientNamed("claude-code");
  await client.install(tool("", { name: "bulky" }, `// ${"x".repeat(500_000)}\n`));
  const readOn = [];
  for (let i = 0; i < 20; i++) {
    const [, next] = textOf(await client.call("get_tool", { name: "bulky" })).match(
      /(\{[^{]*)\.]$/,
    );
    readOn.push(JSON.parse(next));
  }
  assert.match(textOf(await client.call("get_call_tool_result", readOn.at(-2))), /^x{30000}/);
  assertError(await client.call("get_call_tool_result", readOn[0]), "not_found", /Repeat the call/);
});
