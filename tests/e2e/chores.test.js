// The model-written tools in chores/ give the same result and console output here as on Node 24.

import assert from "node:assert/strict";
import fs from "node:fs";
import { after, test } from "node:test";
import { Home } from "./support/home.js";
import { NEEDS_NODE24, traceOnNode24 } from "./support/node24.js";

const ZONE = { TZ: "America/New_York" };
const home = new Home({ env: ZONE });
const client = await home.connect();
after(() => home.close());

const folder = new URL("chores/", import.meta.url);

const read = (name) => fs.readFileSync(new URL(name, folder), "utf8");

/** It needs a store to be followed across await, for which SpiderMonkey has no hook. */
const UNSUPPORTED = "import_trace.mjs";

test(`${UNSUPPORTED} is told what to write instead`, async () => {
  const { content } = await client.eval(read(UNSUPPORTED));
  assert.match(content[0].text, /^tool_error: .*AsyncLocalStorage.*Pass it as an argument/);
});

for (const name of fs.readdirSync(folder).filter((each) => each !== UNSUPPORTED)) {
  test(name, NEEDS_NODE24, async () => {
    const source = read(name);
    const [result, expected] = await Promise.all([
      client.eval(source),
      traceOnNode24(source, {}, ZONE),
    ]);
    assert.deepEqual(result.structuredContent, expected.value, result.content[0].text);

    const printed = result.content.find(({ text }) => text?.startsWith("Console output:\n"));
    assert.equal(printed?.text.slice("Console output:\n".length) ?? "", expected.output);
  });
}
