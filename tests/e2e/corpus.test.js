// Model-written tools, each with the result that it gave on Node 24.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, test } from "node:test";
import { Home } from "./support/home.js";

const home = new Home({ env: { TZ: "UTC" } });
const client = await home.connect();
after(() => home.close());

const data = process.env.SUNABA_TEST_DATA;

test("the corpus", { skip: data ? false : "SUNABA_TEST_DATA is not set" }, async (t) => {
  const folder = path.join(data, "corpus");
  const read = (name) => fs.readFileSync(path.join(folder, name), "utf8");
  const names = fs.readdirSync(folder).filter((name) => name.endsWith(".mjs"));
  assert.ok(names.length >= 30);

  for (const name of names) {
    await t.test(name, async () => {
      const recorded = JSON.parse(read(name.replace(/mjs$/, "json")));
      const result = await client.eval(read(name), { arguments: recorded.arguments });
      assert.deepEqual(
        result.structuredContent,
        recorded.structuredContent,
        result.content[0].text,
      );
    });
  }
});
