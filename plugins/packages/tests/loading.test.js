// A package's modules are found and run as Node does it.

import assert from "node:assert/strict";
import { test } from "node:test";
import semver from "semver";
import { ROOT, tool } from "../../../tests/e2e/support/home.js";
import { assertError } from "../../../tests/e2e/support/mcp.js";
import { exporting, setUp, using } from "./support.js";

test("a tree may have two versions, aliases, peers, cycles and absent options", async (t) => {
  const { registry, client } = await setUp(t);
  registry.publish("leaf@1.0.0", "module.exports = { major: 1 };");
  registry.publish("leaf@2.0.0", "module.exports = { major: 2 };");
  registry.publish("needy@1.0.0", "", { dependencies: { absent: "1" } });
  registry.publish("binary@1.0.0", "", { os: ["linux"] });
  registry.publish("peer@1.0.0", 'exports.leaf = require("leaf"); exports.top = require("top");', {
    dependencies: { top: "1" },
    peerDependencies: { leaf: "*", absent: "*" },
    peerDependenciesMeta: { absent: { optional: true } },
  });
  registry.publish(
    "top@1.0.0",
    `const has = (name) => { try { return !!require(name); } catch { return false; } };
     exports.facts = [require("leaf").major, require("next").major, require("peer").leaf === require("leaf"),
                      require("peer").top === exports, has("binary"), has("needy")];`,
    {
      dependencies: { leaf: "1", next: "npm:leaf@2", peer: "1" },
      optionalDependencies: { binary: "1", needy: "1", absent: "1" },
    },
  );

  assert.deepEqual(await client.value(using("top")), {
    value: { facts: [1, 2, true, true, false, false] },
  });
});

test("a plugin extends the copy that the tool imports, or is refused", async (t) => {
  const { registry, client } = await setUp(t);
  registry.publish("host@1.0.0", "exports.isLibrary = !!module.parent;");
  registry.publish("host@2.0.0", "");
  registry.publish("plugin@1.0.0", 'require("host").isExtended = true;', {
    peerDependencies: { host: "^1" },
  });
  const source = (host) =>
    tool(
      `const host = require("${host}"); require("plugin"); return host;`,
      {},
      'import { createRequire } from "node:module"; const require = createRequire(import.meta.url);',
    );

  assertError(
    await client.eval(source("host")),
    "invalid_tool",
    /imports 2\.0\.0\. Import "npm:host@\^1"/,
  );
  assert.deepEqual(await client.value(source("npm:host@^1")), {
    isLibrary: true,
    isExtended: true,
  });
});

test("exports, imports, JSON and both kinds of module work together", async (t) => {
  const { registry, client } = await setUp(t);
  registry.publish("old@1.0.0", {
    "index.js":
      'exports.named = require("./lib").n; exports.modern = require("modern/sync").default;',
    "lib/index.json": '{ "n": 5 }',
  });
  registry.publish(
    "modern@1.0.0",
    {
      "node.js": `import whole, { named } from "old"; import inner from "#inner"; import data from "./data.json" with { type: "json" };
                  export default [named, whole.modern, inner, data, await import("./sync.js").then((m) => m.default)];`,
      "browser.js": 'export default "for a browser";',
      "sync.js": 'export default "sync";',
      "inner.cjs": exporting("inner"),
      "data.json": "[1]",
    },
    {
      type: "module",
      dependencies: { old: "1" },
      exports: { ".": { browser: "./browser.js", node: "./node.js" }, "./sync": "./sync.js" },
      imports: { "#inner": { node: "./inner.cjs" } },
    },
  );

  assert.deepEqual(await client.value(using("modern")), {
    value: [5, "sync", "inner", [1], "sync"],
  });
  assertError(await client.eval(using("modern/browser.js")), "invalid_tool", /does not export/);
});

test("a package reads its own files, also by a computed name", async (t) => {
  const { registry, client } = await setUp(t);
  registry.publish("reader@1.0.0", {
    "index.js": `const fs = require("fs"), path = require("path");
      module.exports = async (language) => [
        fs.readFileSync(path.join(__dirname, "data/a.bin")).toString("hex"),
        await fs.promises.readFile(require.resolve("./data/b.txt"), "utf8"),
        fs.existsSync(__dirname + "/data/none"), fs.statSync(__dirname + "/data").isDirectory(),
        require("./locale/" + language), (await import("./meta.mjs")).default, require("./package.json").version,
        fs.readdirSync(__dirname, { recursive: true }).includes("data/b.txt"),
        ...await fs.createReadStream(__dirname + "/data/b.txt", "utf8").toArray(),
      ];`,
    "meta.mjs": `import { readFileSync } from "node:fs";
      export default readFileSync(new URL("./data/b.txt", import.meta.url), "utf8");`,
    "data/a.bin": Buffer.from([0, 255]),
    "data/b.txt": "砂",
    "locale/ja.js": exporting("日本語"),
  });

  assert.deepEqual(
    await client.value(tool("return read('ja');", {}, 'import read from "reader";')),
    ["00ff", "砂", false, true, "日本語", "砂", "1.0.0", true, "砂"],
  );
});

test("what packages probe for, or call for speed, is as on Node", async (t) => {
  const { registry, client } = await setUp(t);
  registry.publish(
    "prober@1.0.0",
    `const read = (Kind, name) => Object.getOwnPropertyDescriptor(Kind.prototype, name).get.call(new Kind(1));
    const bytes = Buffer.alloc(5);
    module.exports = [read(ArrayBuffer, "resizable"), read(SharedArrayBuffer, "growable"), "TYPED_ARRAY_SUPPORT" in Buffer,
      bytes.utf8Write("砂場", 1), Buffer.prototype.utf8Slice.call(new Uint8Array(bytes), 1, 4), require("url").parse("/a?b").query];`,
  );

  const { structuredContent, content } = await client.eval(using("prober"));
  assert.deepEqual(structuredContent, { value: [false, false, false, 3, "砂", "b"] });
  assert.doesNotMatch(JSON.stringify(content), /Deprecation/);
});

test("an error gives the tool's line, and the package's file", async (t) => {
  const { registry, client } = await setUp(t);
  registry.publish("thrower@1.0.0", "\nmodule.exports = () => {\n  throw new Error('inside');\n};");
  registry.publish("broken@1.0.0", "\n\nlet a = ;");
  registry.publish("lost@1.0.0", 'require("./gone");');

  const thrown = await client.eval(tool("fail();", undefined, 'import fail from "thrower";'));
  assertError(thrown, "tool_error", /inside/);
  assertError(thrown, "tool_error", /thrower@1\.0\.0\/index\.js, line 3/);
  assertError(thrown, "tool_error", /At line 3, column 1/);
  assertError(
    await client.eval(using("broken")),
    "tool_error",
    /broken@1\.0\.0\/index\.js, line 3/,
  );
  assertError(await client.eval(using("lost")), "tool_error", /\.\/gone.*lost@1\.0\.0\/index\.js/s);
});

test("scripts of one sandbox each bring their packages, and share them", async (t) => {
  const { registry, client } = await setUp(t);
  registry.publish("counter@1.0.0", "let n = 0; module.exports = () => ++n;");
  registry.publish("leaf@1.0.0", exporting("leaf"));
  const run = (body, imports) => client.value(tool(body, undefined, imports), { sandboxId: "s" });

  assert.equal(await run("return (globalThis.a = 1);", ""), 1);
  assert.equal(await run("return count();", 'import count from "counter";'), 1);
  assert.deepEqual(
    await run(
      "return [a, count(), leaf];",
      'import count from "counter"; import leaf from "leaf";',
    ),
    [1, 2, "leaf"],
  );

  registry.publish("leaf@2.0.0", exporting("new"));
  registry.publish("top@1.0.0", 'module.exports = require("leaf");', {
    dependencies: { leaf: "*" },
  });
  assert.deepEqual(await run("return [top];", 'import top from "top"; import "npm:leaf@1";'), [
    "leaf",
  ]);
  assertError(
    await client.eval(using("top"), { sandboxId: "s" }),
    "invalid_tool",
    /another sandboxId/,
  );
  assert.deepEqual(await client.value(using("top"), { sandboxId: "t" }), { value: "new" });
});

test("a package from npm gives Node's answers, also to TypeScript and at the command line", async (t) => {
  const { home, registry } = await setUp(t);
  registry.mirror(ROOT);
  const versions = ["1.10.0", "1.2.0", "1.2.0-rc.1", "0.9.9"];
  const file = home.file(
    "sort.ts",
    `import semver, { type SemVer } from "semver"; import type { Other } from "never-fetched";
     export const main = ({ versions }: { versions: string[] }) => ({ sorted: semver.sort(versions) });`,
  );

  assert.deepEqual(JSON.parse(await home.ok("run", file, "--args", JSON.stringify({ versions }))), {
    sorted: semver.sort(versions),
  });
  assert.ok(!registry.requests.includes("/never-fetched"));
});
