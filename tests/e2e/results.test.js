// What comes back from a tool.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import fc from "fast-check";
import { Home, tool } from "./support/home.js";
import { assertError, textOf } from "./support/mcp.js";

const home = new Home();
const client = await home.connect();
after(() => home.close());
await client.install(tool("return { value: input.value };", { name: "echo" }));

const nested = (depth) => `${"[".repeat(depth)}${"]".repeat(depth)}`;

/** Reads every page, and gives the text without the notices. */
async function readAll(
  first,
  readOn = (offset) =>
    client.call("get_call_tool_result", { taskId: first._meta["sunaba/taskId"], offset }),
) {
  let text = "";
  for (let page = first; ;) {
    const notice = page.content.at(-1).text;
    assert.ok(Buffer.byteLength(JSON.stringify(page)) < 900_000);
    text += page.content
      .slice(0, -1)
      .map((block) => block.text ?? "")
      .join("");
    const offset = notice.match(/"offset":(\d+)/)?.[1];
    if (offset === undefined) {
      return text;
    }
    page = await readOn(Number(offset));
  }
}

test("a returned value becomes an MCP result", async () => {
  const text = (value) => [{ type: "text", text: value }];
  const cases = [
    ["'plain'", text("plain")],
    ["42", text("42")],
    ["null", text("null")],
    ["[1]", text("[1]")],
    ["undefined", []],
    ["new Date(0)", text('"1970-01-01T00:00:00.000Z"')],
    ["{ a: 1, b: undefined }", text('{"a":1}'), { a: 1 }],
    ["{ content: 'a page' }", text('{"content":"a page"}'), { content: "a page" }],
    ["{ content: [], id: 1 }", text('{"content":[],"id":1}'), { content: [], id: 1 }],
    [
      "{ isError: true, error: 'no' }",
      text('{"isError":true,"error":"no"}'),
      { isError: true, error: "no" },
      true,
    ],
    ["{ structuredContent: { a: 1 } }", text('{"a":1}'), { a: 1 }],
    ["{ content: [{ type: 'text', text: 'no' }], isError: true }", text("no"), undefined, true],
  ];
  for (const [expression, content, structured, isError = false] of cases) {
    const result = await client.eval(tool(`return ${expression};`));
    assert.deepEqual(
      [result.content, result.structuredContent, result.isError],
      [content, structured, isError],
      expression,
    );
  }
});

test("a result that a client would choke on is the tool's error", async () => {
  const cases = [
    ["{ content: [{ type: 'text', text: 5 }] }", /content\[0\]\.text must be of type "?string/],
    ["{ content: [{ type: 'image', data: 'AAE=' }] }", /mimeType is required/],
    [
      "{ content: [{ type: 'image', data: 'data:image/png;base64,AA', mimeType: 'image/png' }] }",
      /plain base64/,
    ],
    ["{ content: [{ type: 'resource', resource: { uri: 'a:b' } }] }", /text or a blob/],
    ["{ n: 1n }", /cannot be written as JSON.*BigInt/],
    ["(input.self = input)", /cannot be written as JSON.*cyclic/],
  ];
  for (const [expression, pattern] of cases) {
    assertError(await client.eval(tool(`return ${expression};`)), "tool_error", pattern);
  }
});

test("JSON comes back as JSON.parse and JSON.stringify would give it", async () => {
  const awkward = [
    '"a\\u0000b"',
    '{"name\\u0000x":1,"name":2}',
    '"\\u001f\\u007f\u2028"',
    '"\\ud800"',
    '"\\udc00\\ud800x"',
    '"\\ud83d\\ude00😀"',
    "1e21",
    "1e-8",
    "0.1",
    "1.0",
    "-0",
    "1E400",
    "9223372036854775808",
    "100000000000000000000",
    '{"a":1,"a":2}',
    '{"__proto__":{"x":1},"2":0,"1":0}',
    " [ 1 ,\t{ } ]\r",
    '"\\/\\\\\\""',
    '"\uffff\ufeff"',
    nested(255),
  ];
  const anyString = fc.string({ unit: fc.nat(0xffff).map((unit) => String.fromCharCode(unit)) });
  const generated = fc.sample(
    fc.array(fc.oneof(fc.jsonValue({ stringUnit: "binary" }), anyString), { minLength: 20 }),
    { seed: 1, numRuns: 30 },
  );

  for (const json of [...awkward, ...generated.map((value) => JSON.stringify(value))]) {
    const expected = JSON.stringify({ value: JSON.parse(json) });
    const result = await client.callRaw("echo", `{"value":${json}}`);
    assert.equal(result.content[0].text, expected);
    assert.equal(JSON.stringify(result.structuredContent), expected);

    const stored = await client.call("get_call_tool_result", {
      taskId: result._meta["sunaba/taskId"],
    });
    assert.equal(JSON.stringify(stored.structuredContent), expected);
  }
});

test("nesting past 256 is too large, going in and coming out", async () => {
  for (const depth of [256, 200_000]) {
    assertError(await client.callRaw("echo", `{"value":${nested(depth)}}`), "too_large", /256/);
  }
  const wrap = tool("let value = {}; while (--input.depth) value = { value }; return value;");
  assert.equal((await client.eval(wrap, { arguments: { depth: 256 } })).isError, false);
  for (const depth of [257, 1000, 200_000]) {
    assertError(await client.eval(wrap, { arguments: { depth } }), "too_large", /256/);
  }
});

test("a result over 64 MB is too large", async () => {
  const repeat = (mb) =>
    client.eval(tool(`return "x".repeat(${mb} << 20);`, { memoryLimit: 1024 }), { waitMs: 50_000 });
  assertError(await repeat(65), "too_large", /64 MB/);
  assert.equal(
    (
      await client.eval(tool("return { a: 'x'.repeat(40 << 20) };", { memoryLimit: 1024 }), {
        waitMs: 50_000,
      })
    ).isError,
    false,
  );

  const blocks = (count) =>
    client.eval(tool(`return { content: Array(${count}).fill({ type: "text", text: "a" }) };`));
  assertError(await blocks(10_001), "too_large", /10000 content blocks/);
  assert.equal((await blocks(10_000)).content.length, 10_000);
  assert.equal((await repeat(63)).structuredContent.totalCharacters, 63 << 20);
});

test("5 MB comes as a preview, and the rest by offset", async () => {
  const make = "Array.from({ length: 330000 }, (_, i) => `${i} 砂😀\"\\n\\ud800`).join('')";
  const expected = (0, eval)(make);
  assert.ok(Buffer.byteLength(expected) > 5_000_000);

  const first = await client.eval(tool(`return ${make};`));
  assert.equal([...first.content[0].text].length, 40_000);
  assert.equal(first.structuredContent.preview, first.content[0].text);
  assert.equal(first.structuredContent.nextOffset, 40_000);
  assert.ok((await readAll(first)) === expected);
});

test("text of exactly 40,000 characters is not cut", async () => {
  assert.equal((await client.eval(tool("return '😀'.repeat(40000);"))).content.length, 1);
  assert.match(textOf(await client.eval(tool("return '😀'.repeat(40001);"))), /"offset":40000/);
});

test("large structured content and images can be read by offset too", async () => {
  const rows = { rows: Array.from({ length: 200_000 }, (_, i) => i) };
  const make = "{ rows: Array.from({ length: 200000 }, (_, i) => i) }";
  assert.deepEqual(JSON.parse(await readAll(await client.eval(tool(`return ${make};`)))), rows);

  const both = await client.eval(
    tool(`return { content: [{ type: "text", text: "rows" }], structuredContent: ${make} };`),
  );
  assert.ok((await readAll(both)) === `rows${JSON.stringify(rows)}`);

  const old = await home.connect("2025-03-26");
  const asText = await old.eval(
    tool(
      `return { content: [{ type: "text", text: "ok" }], structuredContent: { a: "a".repeat(800000) } };`,
    ),
  );
  assert.ok(textOf(asText).length < 41_000);

  const image = (length) =>
    client.eval(
      tool(
        `return { content: [{ type: "image", mimeType: "image/png", data: "A".repeat(${length}) }] };`,
      ),
    );
  assert.equal((await image(800_000)).content[0].data.length, 800_000);
  const cut = await image(1_000_000);
  assert.ok(textOf(cut).length < 1000);
  assert.equal(JSON.parse(await readAll(cut)).data.length, 1_000_000);
});

test("a large source is read from get_tool by offset", async () => {
  const content = tool("", { name: "bulky" }, `// ${"x".repeat(500_000)}\n`);
  await client.install(content);
  const readOn = (offset) => client.call("get_tool", { name: "bulky", offset });
  assert.ok(JSON.parse(await readAll(await readOn(), readOn)).content === content);
});

test("console output follows the result, also after an error, and keeps both ends", async () => {
  const logged = await client.eval(
    tool(
      "console.log('in %s', 'main', { a: [1] }); throw new Error('no');",
      undefined,
      "console.warn('top');",
    ),
  );
  assertError(logged, "tool_error");
  assert.equal(logged.content[1].text, "Console output:\ntop\nin main { a: [ 1 ] }\n");

  const flood = await client.eval(
    tool("for (let i = 0; i < 20000; i++) console.log(i, '砂'.repeat(20)); return { ok: true };"),
  );
  assert.equal(flood.content[0].text, '{"ok":true}');
  assert.deepEqual(flood.structuredContent, { ok: true });
  const all = await readAll(flood);
  assert.match(all, /\n0 砂.*\[\d+ bytes left out\].*\n19999 砂+\n$/s);
  assert.ok(Math.abs(Buffer.byteLength(all) - 256 * 1024) < 100);
  assert.ok(!all.includes("\ufffd"));
});

test("a batch gives its results in order, and they fail separately", async () => {
  const calls = Array.from({ length: 100 }, (_, value) => ({
    name: value === 7 ? "missing" : "echo",
    arguments: { value },
  }));
  const result = await client.call("batch_call_tools", { calls, waitMs: 50_000 });
  const { results } = result.structuredContent;
  assertError(results[7], "not_found");
  results.forEach(
    (each, value) => value === 7 || assert.deepEqual(each.structuredContent, { value }),
  );
  assert.deepEqual(JSON.parse(textOf(result)), result.structuredContent);

  assertError(
    await client.call("batch_call_tools", { calls: [...calls, calls[0]] }),
    "too_large",
    /100/,
  );
  assert.deepEqual(await client.ok("batch_call_tools", { calls: [] }), { results: [] });
});

test("a batch cuts only its long results, and gives unfinished ones as tasks", async () => {
  const values = ["x".repeat(30_000), "short", "y".repeat(2_000_000)];
  const calls = values.map((value) => ({ name: "echo", arguments: { value } }));
  const result = await client.call("batch_call_tools", { calls });
  const [long, short] = result.structuredContent.results;
  assert.ok(textOf(result).length < 40_000);
  assert.deepEqual(short.structuredContent, { value: "short" });
  assert.deepEqual(
    await client.ok("get_call_tool_result", { taskId: long._meta["sunaba/taskId"] }),
    { value: values[0] },
  );

  const [task] = (await client.ok("batch_call_tools", { calls: [calls[1]], waitMs: 0 })).results;
  assert.match(task.status, /queued|running/);
  assert.deepEqual(await client.ok("get_call_tool_result", { taskId: task.taskId }), {
    value: "short",
  });
});
