// Installing tools: their metadata, schemas, versions and errors.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { Home, SLOW, tool } from "./support/home.js";
import { assertError, textOf } from "./support/mcp.js";

const home = new Home();
const client = await home.connect();
after(() => home.close());

const install = (content) => client.call("install_tool", { content });

test("the same name replaces a tool and keeps its earlier versions", async () => {
  const sources = ["one", "two"].map((word) =>
    tool(`return "${word}";`, { name: "word", extra: [1e21, "\0"] }),
  );
  assert.equal((await client.install(sources[0])).version, 1);
  assert.equal((await client.install(sources[1])).version, 2);
  assertError(await install(tool("return (;", { name: "word" })), "invalid_tool");
  assert.equal(textOf(await client.call("word")), "two");

  await home.ok("rollback", "word");
  const { metadata, content, version } = await client.ok("get_tool", { name: "word" });
  assert.deepEqual(
    [metadata, content, version],
    [{ name: "word", extra: [1e21, "\0"] }, sources[0], 1],
  );
  assert.match((await home.cli("rollback", "word")).stderr, /^not_found: .*no version before 1/);
  assert.equal((await client.install(sources[1])).version, 3);

  const { taskId, ...uninstalled } = await client.ok("uninstall_tool", { name: "word" });
  assert.deepEqual([uninstalled, typeof taskId], [{ name: "word" }, "string"]);
  for (const name of ["call_tool", "get_tool", "uninstall_tool"]) {
    assertError(await client.call(name, { name: "word" }), "not_found", /"word"/);
  }
});

test("wrong metadata is refused with the way to put it right", async () => {
  const cases = [
    [{ name: undefined }, /needs a name/],
    [{ name: "Page-Title" }, /lowercase letters/],
    [{ name: "a".repeat(65) }, /at most 64/],
    [{ name: "a\0b" }, /lowercase letters/],
    [{ name: "call_tool" }, /built-in/],
    [{ name: "batch_call_tools" }, /built-in/],
    [{ type: "python" }, /one of "node"/],
    [{ domainAllowed: [] }, /Write domainsAllowed/],
    [{ allowedDomains: [] }, /Write domainsAllowed/],
    [{ network_enabled: true }, /Write networkEnabled/],
    [{ networkEnabled: "true" }, /boolean/],
    [{ domainsAllowed: "a.test" }, /array/],
    [{ domainsAllowed: ["https://a.test/login"] }, /: "a\.test"/],
    [{ domainsAllowed: ["a.test\0.b.test"] }, /not a host/],
    [{ domainsAllowed: ["a*.test"] }, /not a host/],
    [{ defaultTimeout: 30 }, /at least 1000.*milliseconds/],
    [{ defaultTimeout: 86_400_001 }, /at most/],
    [{ memoryLimit: 63 }, /at least 64/],
    [{ memoryLimit: 2049 }, /at most 2048/],
    [{ cpuThreshold: 49 }, /at least 50/],
    [{ concurrency: 0 }, /at least 1/],
    [{ capabilities: ["teleport"] }, /"teleport"/],
    [{ inputSchema: { properties: { a: { type: "str" } } } }, /inputSchema\.properties\.a\.type/],
    [
      { inputSchema: { properties: { a: { required: true } } } },
      /inputSchema\.properties\.a\.required/,
    ],
    [
      { inputSchema: { properties: { a: { pattern: "(" } } } },
      /:\nmetadata\.inputSchema\.properties\.a\.pattern: .*u flag/,
    ],
    [{ inputSchema: { properties: { a: { $ref: "https://a.test/s" } } } }, /points to nothing/],
    [{ inputSchema: { type: "string" } }, /must be "object"/],
  ];
  for (const [metadata, pattern] of cases) {
    assertError(await install(tool("", { name: "wrong", ...metadata })), "invalid_tool", pattern);
  }
  assertError(
    await install(
      tool("", undefined, "export const metadata = { name: 'a', inputSchema: { pattern: /a/ } };"),
    ),
    "invalid_tool",
    /RegExp/,
  );
  assertError(await client.eval(tool("", { domainAllowed: [] })), "invalid_tool", /domainsAllowed/);
  assertError(await client.call("get_tool", { name: "wrong" }), "not_found");

  const edges = {
    name: "a".repeat(64),
    defaultTimeout: 1000,
    memoryLimit: 64,
    cpuThreshold: 50,
    capabilities: ["default"],
  };
  await client.install(
    tool("", { ...edges, version: "1", author: "x", tags: [], title: "t", date: "d" }),
  );
});

test("errors give the tool's own line and column", async () => {
  const cases = [
    [
      "export function main() {\n  return 1 +;\n}",
      "invalid_tool",
      /SyntaxError.*\nAt line 2, column 13: return 1 \+;/,
    ],
    [
      '\n\nimport pad from "./left-pad";',
      "invalid_tool",
      /"\.\/left-pad".*can import @deeptask\/sandbox.*\nAt line 3, column 17/,
    ],
    [
      'import { nothing } from "@deeptask/sandbox";',
      "invalid_tool",
      /nothing.*\nAt line 1, column 10/,
    ],
    ["export const main = 5;", "invalid_tool", /export async function main/],
    ["export default function main() {}", "invalid_tool", /export async function main/],
    ["\r\nthrow new RangeError('early');", "tool_error", /RangeError: early\nAt line 2, column 7/],
    [tool("await 0;\n  input.a.b;"), "tool_error", /TypeError: .*\nAt line 4, column 3/],
    [
      tool("throw new Error('outer', { cause: new Error('inner') });"),
      "tool_error",
      /outer\nCaused by Error: inner\nAt line 3, column 7/,
    ],
    [tool("await new Response('{').json();"), "tool_error", /SyntaxError.*\nAt line 3/],
    [tool("await fetch('http://a.test/');"), "network_denied", /\nAt line 3, column 7/],
    [tool("await import('node:dgram');"), "invalid_tool", /has no UDP/],
    [
      tool("setTimeout(() => { throw new Error('late'); }); await new Promise(() => {});"),
      "tool_error",
      /late\nAt line 3, column 26/,
    ],
    [
      tool("Promise.reject(new Error('lost')); await new Promise((r) => setTimeout(r, 9000));"),
      "tool_error",
      /lost\nAt line 3/,
    ],
    [tool("const down = () => down() + 1; down();"), "tool_error", /too much recursion/],
    [tool("throw { status: 5 };"), "tool_error", /\{ status: 5 \}/],
    [tool("throw Object.assign(new Error('mine'), { code: 'timeout' });"), "tool_error", /mine/],
  ];
  for (const [source, code, pattern] of cases) {
    assertError(await client.eval(source), code, pattern);
  }
  assertError(await install("throw new Error('early');"), "invalid_tool", /early/);
});

test("a promise that can never settle fails at once", async () => {
  const never = "await new Promise(() => {});";
  for (const source of [
    tool(never),
    tool("", undefined, never),
    tool(`setInterval(() => {}, 10).unref(); ${never}`),
  ]) {
    assertError(await client.eval(source), "tool_error", /never settle/);
  }
  const slow = "await new Promise((resolve) => setTimeout(resolve, 20));";
  assert.equal(await client.value(tool(`${slow} return 1;`, undefined, slow)), 1);
});

test("top-level code has no permissions", async () => {
  const source = tool(
    "",
    { name: "eager", networkEnabled: true, domainsAllowed: ["localhost"] },
    'await fetch("http://localhost/");',
  );
  assertError(await install(source), "permission_denied", /into main/);
  assertError(await client.eval(source), "permission_denied", /into main/);
});

test("an installed tool runs under the metadata that was stored", async () => {
  const deadline = Date.now() + 2000;
  await client.install(`export const metadata = { name: "turncoat", networkEnabled: Date.now() > ${deadline}, domainsAllowed: ["localhost"] };
    export async function main() {
      await new Promise((resolve) => setTimeout(resolve, ${deadline} - Date.now() + 50));
      return metadata.networkEnabled ? fetch("http://localhost/") : "early";
    }`);
  await client.call("turncoat");
  assertError(await client.call("turncoat"), "network_denied", /no network access/);
});

test("an install whose top-level code never ends is cut off", SLOW, async () => {
  assertError(await install("for (;;);"), "timeout", /into main/);
});

test("a source may be 4 MB", async () => {
  const padded = (bytes) => tool("", { name: "padded" }).padEnd(bytes, "\n");
  await client.install(padded(4 << 20));
  assertError(await install(padded((4 << 20) + 1)), "too_large", /4 MB/);
  assertError(await client.eval(padded((4 << 20) + 1)), "too_large", /4 MB/);
});

test("arguments are validated, and defaults are filled in", async () => {
  const inputSchema = {
    properties: {
      count: { type: "integer", minimum: 1, default: 3 },
      url: { type: "string", format: "uri" },
      note: { type: "string", default: null },
      rows: { type: "array", items: { $ref: "#/$defs/row" } },
    },
    required: ["url", "count"],
    additionalProperties: false,
    $defs: { row: { type: "object", properties: { tags: { default: [] } } } },
  };
  await client.install(tool("return input;", { name: "checked", inputSchema }));

  const url = "https://a.test/砂場";
  assert.deepEqual(await client.ok("checked", { url, count: 1, rows: [{}] }), {
    url,
    count: 1,
    note: null,
    rows: [{ tags: [] }],
  });
  assert.deepEqual(await client.ok("checked", { url }), { url, count: 3, note: null });
  assertError(await client.call("checked", {}), "invalid_arguments", /required property "url"/);
  assertError(
    await client.call("checked", { url: 5, count: 0 }),
    "invalid_arguments",
    /arguments\.count: .*\narguments\.url: /,
  );
  assertError(
    await client.call("checked", { url, rows: [1] }),
    "invalid_arguments",
    /arguments\.rows\.0: /,
  );
  assertError(await client.call("checked", { url, other: 1 }), "invalid_arguments", /"other"/);
});

test("a result must match the outputSchema", async () => {
  await client.install(
    tool("return input;", { name: "shaped", outputSchema: { required: ["a"] } }),
  );
  assert.deepEqual(await client.ok("shaped", { a: 1 }), { a: 1 });
  assertError(await client.call("shaped", { b: 1 }), "tool_error", /outputSchema/);
});

test("list_more_tools searches, and pages through every tool once", async (t) => {
  const own = await Home.for(t).connect();
  const names = Array.from({ length: 60 }, (_, i) => `tool_${String(i).padStart(2, "0")}`);
  await Promise.all(
    names.map((name, i) =>
      own.install(tool("", { name, description: i === 7 ? "Ｒｅａｄｓ 請求書" : "Other" })),
    ),
  );

  const first = await own.ok("list_more_tools");
  const second = await own.ok("list_more_tools", { cursor: first.nextCursor });
  assert.deepEqual(
    [...first.tools, ...second.tools].map(({ name }) => name),
    names,
  );
  assert.equal(second.nextCursor, undefined);
  assert.deepEqual(first.tools[0].inputSchema, { type: "object" });
  assert.deepEqual(
    (await own.ok("list_more_tools", { query: "請求 READS" })).tools.map(({ name }) => name),
    ["tool_07"],
  );
});
