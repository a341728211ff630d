// The official MCP conformance suite, with ordinary installed tools as its fixtures.

import assert from "node:assert/strict";
import http from "node:http";
import path from "node:path";
import { pipeline } from "node:stream";
import { test } from "node:test";
import { Home, ROOT, execute, tool } from "./support/home.js";
import { serveHttp } from "./support/http.js";
import { NEEDS_NODE24 } from "./support/node24.js";
import { listen } from "./support/servers.js";

const FOLDER = path.join(ROOT, "tests", "conformance");
const SUITE = path.join(FOLDER, "node_modules/@modelcontextprotocol/conformance/dist/index.js");

const text = (value) => ({ type: "text", text: value });
const image = { type: "image", mimeType: "image/png", data: "AAAA" };
const resource = {
  type: "resource",
  resource: { uri: "test://a", mimeType: "text/plain", text: "a" },
};
const returning = (...content) => `return ${JSON.stringify({ content })};`;
const inSteps = (step) =>
  `for (const n of [0, 50, 100]) { ${step}; await new Promise((resolve) => setTimeout(resolve, 50)); } return "Done";`;

const FIXTURES = {
  test_simple_text: 'return "Text";',
  test_image_content: returning(image),
  test_audio_content: returning({ ...image, type: "audio", mimeType: "audio/wav" }),
  test_embedded_resource: returning(resource),
  test_multiple_content_types: returning(text("Several"), image, resource),
  test_error_handling: 'throw new Error("On purpose");',
  test_logging_tool: inSteps("console.log(n)"),
  test_tool_with_logging: inSteps("console.log(n)"),
  test_tool_with_progress: inSteps("tool.progress(n, 100)"),
  test_streaming_elicitation: 'return "Done";',
  json_schema_2020_12_tool: "",
};

/** What the suite expects to be listed for that last tool. */
const INPUT_SCHEMA = {
  $schema: "https://json-schema.org/draft/2020-12/schema",
  $defs: { address: { $anchor: "addressDef", type: "object" } },
  properties: { address: { $ref: "#/$defs/address" } },
  allOf: [{ anyOf: [{ required: ["phone"] }, { required: ["email"] }] }],
  ...{
    if: { required: ["contactMethod"] },
    then: { required: ["phone"] },
    else: { required: ["email"] },
  },
  additionalProperties: false,
};

/** The suite cannot send a token, so this adds it, and changes nothing else. */
function addingToken({ url, headers }) {
  return http.createServer((request, response) => {
    const options = { method: request.method, headers: { ...request.headers, ...headers } };
    const forwarded = http.request(url, options, (answer) =>
      pipeline(answer, response.writeHead(answer.statusCode, answer.headers), () => {}),
    );
    response.on("close", () => forwarded.destroy());
    pipeline(request, forwarded, () => {});
  });
}

for (const revision of ["2025-11-25", "2026-07-28"]) {
  test(`conformance to ${revision}`, NEEDS_NODE24, async (t) => {
    const home = Home.for(t);
    await home.ok("config", "set", "mcp.list-installed-tools", "true");
    const client = await home.connect();
    for (const [name, body] of Object.entries(FIXTURES)) {
      const inputSchema = name.startsWith("json") ? INPUT_SCHEMA : undefined;
      await client.install(
        tool(
          body,
          { name, description: name, inputSchema },
          'import { tool } from "@deeptask/sandbox";',
        ),
      );
    }

    const proxy = await listen(addingToken(await serveHttp(home)));
    t.after(proxy.close);
    const { status, stdout, stderr } = await execute(
      process.env.SUNABA_NODE24,
      [
        SUITE,
        "server",
        "--url",
        `http://127.0.0.1:${proxy.port}/mcp`,
        "--requirements",
        revision,
        "--expected-failures",
        path.join(FOLDER, `${revision}.yml`),
      ],
      { cwd: home.scratch },
    );
    assert.equal(status, 0, stdout + stderr);
  });
}
