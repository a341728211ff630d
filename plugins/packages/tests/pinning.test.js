// Which versions a tool gets, and that it keeps them.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { fileTool, tool } from "../../../tests/e2e/support/home.js";
import { assertError, textOf } from "../../../tests/e2e/support/mcp.js";
import { exporting, setUp, using } from "./support.js";

const cacheOf = (home) => path.join(home.folder, "state/packages");
const listCache = (home, kind) =>
  fs
    .readdirSync(cacheOf(home))
    .filter((name) => name.startsWith(kind))
    .map((name) => path.join(cacheOf(home), name));

test("an installed tool keeps its versions, offline, until it is installed again", async (t) => {
  const { home, registry, client } = await setUp(t);
  registry.publish("top@1.0.0", 'module.exports = require("leaf");', {
    dependencies: { leaf: "^1" },
  });
  registry.publish("leaf@1.0.0", exporting("old"));
  const source = using("top", { name: "pinned" });

  const installed = await client.install(source);
  assert.deepEqual(installed.packages, ["top@1.0.0", "leaf@1.0.0"]);
  assert.deepEqual(installed.importedPackages, ["top@1.0.0"]);
  assert.match(await home.ok("show", "pinned"), /^\/\/ Packages: top@1\.0\.0, leaf@1\.0\.0$/m);

  registry.publish("leaf@1.1.0", exporting("new"));
  registry.publish("leaf@2.0.0", exporting("too new"));
  const asked = registry.requests.length;
  assert.deepEqual(await client.ok("pinned"), { value: "old" });
  assert.equal(registry.requests.length, asked);

  assert.match(
    await home.ok("install", home.file("tool.mjs", source)),
    /version 2.*\nPackages: top@1\.0\.0, leaf@1\.1\.0\n/,
  );
  assert.deepEqual(await client.ok("pinned"), { value: "new" });

  // An upgrade of Sunaba makes its images anew, from the tarballs.
  registry.close();
  listCache(home, "image").forEach((file) => fs.rmSync(file));
  await home.ok("rollback", "pinned");
  assert.deepEqual(await client.ok("pinned"), { value: "old" });

  const { taskId } = await client.ok("uninstall_tool", { name: "pinned" });
  await client.ok("undo_task", { taskId });
  assert.deepEqual(await client.ok("pinned"), { value: "old" });
});

test("a script names its packages in the reply and the receipt, and may give a range", async (t) => {
  const { home, registry, client } = await setUp(t);
  for (const version of ["1.0.0", "1.2.0", "2.0.0"]) {
    registry.publish(`@scope/thing@${version}`, {
      "index.js": exporting(version),
      "extra.js": exporting(`extra ${version}`),
    });
  }

  assert.match(
    textOf(await client.eval(using("@scope/thing"))),
    /^Packages from npm: @scope\/thing@2\.0\.0$/m,
  );
  const [{ taskId }] = (await client.ok("list_tasks", {})).tasks;
  assert.match(await home.ok("task", taskId), /Imported.*@scope\/thing@2\.0\.0/s);

  assert.deepEqual(await client.value(using("npm:@scope/thing@1")), { value: "1.2.0" });
  assert.deepEqual(await client.value(using("npm:@scope/thing@~1.0/extra.js")), {
    value: "extra 1.0.0",
  });
  assert.deepEqual(
    await client.value(
      tool(
        "return [a, b];",
        undefined,
        'import a from "npm:@scope/thing@1"; import b from "@scope/thing/extra.js";',
      ),
    ),
    ["1.2.0", "extra 1.2.0"],
  );
  assertError(
    await client.eval(`\n${using("npm:@scope/thing@3")}`),
    "invalid_tool",
    /at line 2\. No version of @scope\/thing matches 3\. The latest is 2\.0\.0/,
  );
  assertError(await client.eval(using("@scope/thin")), "invalid_tool", /has no package/);
  assertError(await client.eval(using("@scope/thing/none")), "invalid_tool", /no such file/);
});

test("no version is taken that is too young, or of unknown age", async (t) => {
  const { home, registry, client } = await setUp(t);
  registry.publish("leaf@1.0.0", exporting("aged"), { ageDays: 8 });
  registry.publish("leaf@1.1.0", exporting("young"), { ageDays: 6 });
  registry.publish("top@1.0.0", 'module.exports = require("leaf");', {
    dependencies: { leaf: "^1.1" },
  });

  assert.deepEqual(await client.value(using("leaf")), { value: "aged" });
  assertError(await client.eval(using("npm:leaf@1.1.0")), "invalid_tool", /7 days old/);
  assertError(await client.eval(using("top")), "invalid_tool", /top@1\.0\.0 needs leaf.*7 days/);

  registry.intercept = ({ url }, response) =>
    url === "/timeless" &&
    response.end('{"dist-tags":{"latest":"1.0.0"},"versions":{"1.0.0":{"version":"1.0.0"}}}');
  assertError(await client.eval(using("timeless")), "invalid_tool", /known to be 7 days old/);

  await home.ok("config", "set", "packages.min-age-days", "5");
  assert.deepEqual((await client.install(using("leaf", { name: "a" }))).packages, ["leaf@1.1.0"]);
  assert.deepEqual(await client.value(using("leaf")), { value: "young" });
  assert.deepEqual(await client.value(using("top")), { value: "young" });
});

test("secrets and approvals are bound to the lock, and the user is shown it", async (t) => {
  const { home, registry, client } = await setUp(t);
  registry.publish("sdk@1.0.0", exporting(1), { dependencies: { leaf: "*" } });
  registry.publish("leaf@1.0.0", "");
  const settingsSchema = { properties: { key: { type: "string", format: "password" } } };
  const keyed = using("sdk", { name: "keyed", settingsSchema });
  const sender = fileTool("return fs.readFile('/Documents/a', 'utf8');", {
    name: "sender",
    fsEnabled: true,
    networkEnabled: true,
    domainsAllowed: ["*"],
  }).concat('import "sdk";');
  const installBoth = () => client.install(keyed).then(() => client.install(sender));

  await home.useKeyFile();
  home.place("/Documents/a", "mine");
  await installBoth();
  await home.ok("settings", "set", "keyed", "key", { input: "123456" });
  await home.ok("approve", "sender", "--yes");
  await installBoth();
  assert.deepEqual(await client.ok("keyed"), { value: 1 });
  assert.equal(textOf(await client.call("sender")), "mine");

  registry.publish("leaf@1.0.1", "");
  await installBoth();
  for (const name of ["keyed", "sender"]) {
    assertError(await client.call(name), "approval_required");
    assert.match(
      await home.ok("approve", name, "--yes"),
      /npm packages.*: sdk@1\.0\.0\nWith all that they need: sdk@1\.0\.0, leaf@1\.0\.1\n/,
    );
    assert.equal((await client.call(name)).isError, false);
  }

  const [, script] = textOf(await client.eval(sender)).match(/approve (script-\w+)/);
  assert.match(await home.ok("approve", script, "--yes"), /leaf@1\.0\.1/);
  assert.match(textOf(await client.eval(sender)), /^mine\n/);
});

test("the cache is bounded, and keeps what installed tools need", async (t) => {
  const { home, registry, client } = await setUp(t);
  const ageCache = () => listCache(home, "").forEach((file) => fs.utimesSync(file, 1000, 1000));
  ["kept", "a", "b", "c"].forEach((name) => registry.publish(`${name}@1.0.0`, exporting(name)));
  await client.install(using("kept", { name: "kept" }));

  await client.value(using("a"));
  ageCache();
  await client.value(using("b"));
  assert.equal(listCache(home, "tarball").length, 3);

  await home.ok("config", "set", "packages.cache-mb", "0");
  ageCache();
  await client.value(using("c"));
  assert.deepEqual([listCache(home, "tarball").length, listCache(home, "image").length], [2, 2]);
  assert.deepEqual(await client.value(using("a")), { value: "a" });

  registry.close();
  assert.deepEqual(await client.ok("kept"), { value: "kept" });
});

test("a damaged or lost tarball of the cache is fetched again", async (t) => {
  const { home, registry, client } = await setUp(t);
  registry.publish("leaf@1.0.0", exporting("whole"));
  await client.install(using("leaf", { name: "leaf" }));
  const [tarball] = listCache(home, "tarball");
  const whole = fs.readFileSync(tarball);

  fs.appendFileSync(tarball, "more");
  listCache(home, "image").forEach((file) => fs.rmSync(file));
  assert.deepEqual(await client.ok("leaf"), { value: "whole" });
  assert.deepEqual(fs.readFileSync(tarball), whole);

  fs.rmSync(tarball);
  await client.install(using("leaf", { name: "leaf" }));
  assert.deepEqual(fs.readFileSync(tarball), whole);
});
