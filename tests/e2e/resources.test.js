// Resources, and how installed tools are listed.

import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { Home, tool, until } from "./support/home.js";
import { PREFIX } from "./support/mcp.js";

test("the guide, files and folders can be read, and nothing else", async (t) => {
  const home = Home.for(t);
  const client = await home.connect();
  const read = async (uri) => {
    const { result, error } = await client.request("resources/read", { uri });
    return error ?? result.contents[0];
  };

  const { resources } = (await client.request("resources/list")).result;
  assert.equal(resources[0].uri, "sunaba://guide/main");
  for (const { uri } of resources) {
    assert.match((await read(uri)).text, /^# /, uri);
  }

  home.place("/Documents/in/a #1%.txt", "砂\n");
  home.place("/Documents/in/b/bytes", Buffer.of(0, 255));
  home.place("/Documents/empty", "");
  home.place("/Documents/large", Buffer.alloc((7 << 20) + 1));
  fs.symlinkSync(home.file("outside/secret", "secret"), home.real("/Documents/link"));
  const [text, folder] = (await read("sunaba:///Documents/in")).text.split("\r\n");
  assert.deepEqual(await read(text), {
    uri: "sunaba:///Documents/in/a%20%231%25.txt",
    mimeType: "text/plain",
    text: "砂\n",
  });
  assert.equal((await read(`${folder}bytes`)).blob, "AP8=");
  assert.equal((await read("sunaba:///Documents/empty")).text, "");
  home.place("/Documents/escapes", Buffer.alloc(2 << 20, 1));
  assert.equal(
    Buffer.from((await read("sunaba:///Documents/escapes")).blob, "base64").length,
    2 << 20,
  );

  for (const [uri, message] of [
    ["sunaba:///Documents/link", /^ELOOP/],
    ["sunaba:///Documents/large", /^too_large: .*7 MB/],
    ...[
      "/../sunaba.db",
      "/%2e%2e%2fsunaba.db",
      `${home.scratch}/outside/secret`,
      "/Shared/out/secret",
    ].map((path) => [`sunaba://${path}`, /^ENOENT/]),
    ...[
      `file://${home.scratch}/outside/secret`,
      "sunaba:///Documents/empty%00",
      "sunaba://guide/../manifest.json",
    ].map((uri) => [uri, /^not_found/]),
  ]) {
    assert.match((await read(uri)).message, message);
  }

  await home.ok("files", "share", `${home.scratch}/outside`, "out");
  assert.equal((await read("sunaba:///Shared/out/secret")).text, "secret");
  const ref = {
    type: "ref/resource",
    uri: (await client.request("resources/templates/list")).result.resourceTemplates[0].uriTemplate,
  };
  const { result } = await client.request("completion/complete", {
    ref,
    argument: { name: "path", value: "Documents/l" },
  });
  assert.deepEqual(result.completion.values, ["Documents/large", "Documents/link"]);

  await home.ok("config", "set", "approval.always", "true");
  assert.match((await read(text)).message, /^approval_required/);
  assert.match((await read("sunaba://guide/node")).text, /^# /);
});

test("the prompt holds the job, and the console can be heard as log messages", async (t) => {
  const client = await Home.for(t).connect();
  const [{ name }] = (await client.request("prompts/list")).result.prompts;
  assert.match(
    (await client.request("prompts/get", { name, arguments: { job: 'Say "hi"' } })).result
      .messages[0].content.text,
    /install_tool.*Say "hi"$/s,
  );
  assert.equal((await client.request("prompts/get", { name })).error.code, -32602);

  for (const level of ["error", "info"]) {
    await client.request("logging/setLevel", { level });
    await client.eval(tool(`console.log("at ${level}");`));
  }
  assert.deepEqual(client.notifications("notifications/message"), [
    { level: "info", data: "at info\n" },
  ]);
});

test("installed tools are listed with schemas that clients accept", async (t) => {
  const home = Home.for(t);
  await home.ok("config", "set", "mcp.list-installed-tools", "true");
  const client = await home.connect();
  const inputSchema = {
    $defs: {
      "a/node": {
        type: "object",
        description: "Shared",
        properties: { next: { $ref: "#/$defs/a~1node" } },
      },
    },
    properties: {
      any: true,
      never: false,
      format: { type: "string", format: "uri", "x-mcp-header": "Url" },
      tags: { type: ["array", "null"], default: [{ format: 1 }] },
      tree: { $ref: "#/$defs/a~1node", description: "Own" },
    },
    required: ["any"],
    allOf: [{ required: ["format"] }],
    oneOf: [
      { properties: { left: { type: "integer" } }, required: ["left"] },
      { required: ["tree"] },
    ],
  };
  await client.install(tool("return input;", { name: "odd", description: "Odd", inputSchema }));
  await until(
    () => client.notifications("notifications/tools/list_changed").length === 1,
    "the client is told",
  );

  const listed = async (_meta) => (await client.request("tools/list", { _meta })).result.tools;
  const common = {
    any: {},
    never: { not: {} },
    tags: { ...inputSchema.properties.tags, items: {} },
  };
  assert.deepEqual((await listed()).at(-1), {
    name: "odd",
    description: "Odd",
    inputSchema: {
      type: "object",
      required: ["any", "format"],
      properties: {
        ...common,
        format: { type: "string" },
        left: { type: "integer" },
        tree: { type: "object", description: "Own", properties: { next: {} } },
      },
    },
  });
  const modern = {
    [`${PREFIX}protocolVersion`]: "2026-07-28",
    [`${PREFIX}clientCapabilities`]: {},
  };
  assert.deepEqual((await listed(modern)).at(-1).inputSchema, {
    ...inputSchema,
    type: "object",
    properties: { ...inputSchema.properties, ...common, format: { type: "string", format: "uri" } },
  });
  assert.equal((await client.call("odd", { any: 1, format: "" })).isError, true);
  assert.equal((await client.call("odd", { any: 1, format: "", left: 1 })).isError, false);

  const doubling = Object.fromEntries(
    Array.from({ length: 30 }, (_, i) => [
      i,
      {
        properties: Object.fromEntries(
          [..."abcdefgh"].map((key) => [key, { $ref: `#/$defs/${(i + 1) % 30}` }]),
        ),
      },
    ]),
  );
  await client.install(
    tool("", { name: "wide", inputSchema: { $defs: doubling, $ref: "#/$defs/0" } }),
  );
  assert.ok(JSON.stringify((await listed()).at(-1)).length < 200_000);

  const before = (await listed()).length;
  for (let i = 0; i < 55; i++) {
    await client.install(tool("", { name: `tool_${i}` }));
  }
  assert.equal(new Set((await listed()).map(({ name }) => name)).size, before + 55);
});
