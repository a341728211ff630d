// Bytes that main() returns.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { after, test } from "node:test";
import fc from "fast-check";
import { Home, tool } from "./support/home.js";
import { assertError, textOf } from "./support/mcp.js";

const home = new Home();
await home.useKeyFile();
const client = await home.connect();
after(() => home.close());

const picture = (format, size = "3x2", ...more) =>
  execFileSync("convert", ["-size", size, "xc:red", ...more, `${format}:-`], {
    maxBuffer: 1 << 24,
  });
const PNG = picture("png");
const DECODE = 'const bytes = Buffer.from(input.base64, "base64");';

const run = (expression, bytes, metadata, rest) =>
  client.eval(tool(`${DECODE} return ${expression};`, metadata), {
    arguments: { base64: bytes.toString("base64") },
    ...rest,
  });

const linksOf = (result) => result.content.filter(({ type }) => type === "resource_link");

async function read({ uri }) {
  const { result, error } = await client.request("resources/read", { uri });
  assert.equal(error, undefined);
  const [{ blob, text }] = result.contents;
  return blob === undefined ? Buffer.from(text) : Buffer.from(blob, "base64");
}

test("a picture becomes an image block, whatever holds it", async () => {
  const holders = [
    "bytes",
    "new Uint8Array(bytes)",
    "new Uint8Array(bytes).buffer",
    "new Blob([bytes])",
  ];
  for (const [i, format] of ["png", "jpeg", "gif", "webp"].entries()) {
    const bytes = picture(format);
    assert.deepEqual((await run(holders[i], bytes)).content, [
      { type: "image", mimeType: `image/${format}`, data: bytes.toString("base64") },
    ]);
  }
});

test("other bytes become a file that a client can read, with no permission", async () => {
  const samples = fc.sample(fc.uint8Array({ maxLength: 5000, size: "max" }), {
    seed: 5,
    numRuns: 12,
  });
  const large = Buffer.alloc(3_000_001, "\xff\x00abcd", "latin1");
  for (const bytes of [
    ...samples.map((each) => Buffer.from(each)),
    Buffer.of(),
    PNG.subarray(0, 12),
    large,
  ]) {
    const result = await run("bytes", bytes);
    assert.match(result.content[0].text, new RegExp(`^${bytes.length} bytes are in /Temp/result-`));
    assert.ok(bytes.equals(await read(linksOf(result)[0])));
  }
  assert.match(linksOf(await run("bytes", Buffer.from("%PDF-1.7")))[0].name, /\.pdf$/);
});

test("that gives the tool no other access to files", async () => {
  const [{ name }] = linksOf(await run("bytes", Buffer.from("mine")));
  for (const call of [`readFile("${name}")`, `writeFile("${name}", "x")`]) {
    assertError(
      await client.eval(tool(`await (await import("node:fs/promises")).${call}`)),
      "permission_denied",
    );
  }
  assert.equal(fs.readFileSync(home.real(name), "utf8"), "mine");
});

test("a picture that is too large for a client becomes a file", async () => {
  for (const bytes of [
    picture("png", "1x8001"),
    picture("png", "700x700", "-seed", "1", "+noise", "Random"),
  ]) {
    const result = await run("bytes", bytes);
    assert.match(result.content[0].text, /\.png, for a day\. That picture is too large/);
    assert.ok(bytes.equals(await read(linksOf(result)[0])));
  }
  assert.equal((await run("bytes", picture("png", "1x8000"))).content[0].type, "image");
});

test("inside an object or an array, a name takes their place, and a few bytes stay data", async () => {
  const result = await run(
    "{ a: 1, shots: [{ bytes }], file: Buffer.alloc(1025), hash: Buffer.of(7) }",
    PNG,
  );
  const [link] = linksOf(result);
  assert.deepEqual(result.structuredContent, {
    a: 1,
    shots: [{ bytes: "[image 1]" }],
    file: link.name,
    hash: { type: "Buffer", data: [7] },
  });
  assert.equal(result.content[1].data, PNG.toString("base64"));
  assert.equal((await read(link)).length, 1025);

  assert.equal((await run("[bytes, 2]", PNG)).content[0].text, '["[image 1]",2]');
  assertError(await run("Array.from({ length: 21 }, () => Buffer.from(bytes))", PNG), "too_large");
  assertError(await run("new Uint8Array(33 << 20)", PNG), "too_large", /32 MB/);
});

test("a program that reads the result still gets the bytes", async () => {
  const json = PNG.toJSON();
  const outputSchema = { properties: { bytes: { type: "object" } } };
  assert.deepEqual((await run("{ bytes }", PNG, { outputSchema })).structuredContent, {
    bytes: json,
  });
  assert.deepEqual((await run("{ structuredContent: { bytes } }", PNG)).structuredContent, {
    bytes: json,
  });

  await client.install(
    tool(`${DECODE} return input.asBlob ? new Blob([bytes]) : bytes;`, { name: "gives" }),
  );
  for (const asBlob of [false, true]) {
    const caller = tool(
      'return Buffer.from(await tools.call("gives", input)).toString("base64");',
      { toolsAllowed: ["gives"] },
      'import { tools } from "@deeptask/sandbox";',
    );
    const base64 = PNG.toString("base64");
    assert.equal(textOf(await client.eval(caller, { arguments: { base64, asBlob } })), base64);
  }
});

test("a rehearsal's bytes can be read, and are not among its changes", async () => {
  const result = await run(
    "bytes",
    Buffer.from("draft"),
    { fsWriteEnabled: true },
    { dryRun: true },
  );
  assert.equal(`${await read(linksOf(result)[0])}`, "draft");
  assert.doesNotMatch(textOf(result), /apply_task/);
});

test("bytes that hold a secret are kept from the assistant", async () => {
  const secret = "sk-4f9a8b7c6d5e4f3a2b1c";
  const settingsSchema = { properties: { key: { type: "string", format: "password" } } };
  const body = 'return Buffer.from(`key: ${input.tells ? tool.self.settings.key : "none"}`);';
  await client.install(
    tool(body, { name: "keyed", settingsSchema }, 'import { tool } from "@deeptask/sandbox";'),
  );
  await home.ok("settings", "set", "keyed", "key", { input: secret });
  const call = (tells) => client.call("call_tool", { name: "keyed", arguments: { tells } });

  assert.equal(`${await read(linksOf(await call(false))[0])}`, "key: none");
  const result = await call(true);
  assert.match(textOf(result), /holds a secret/);
  const { error } = await client.request("resources/read", { uri: linksOf(result)[0].uri });
  assert.match(error.message, /secret of the tool keyed/);
});
