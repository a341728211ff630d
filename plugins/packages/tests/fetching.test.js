// What is downloaded, from where, and what a package cannot do.

import assert from "node:assert/strict";
import fs from "node:fs";
import http from "node:http";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { fileTool, tool, until } from "../../../tests/e2e/support/home.js";
import { assertError, textOf } from "../../../tests/e2e/support/mcp.js";
import { listen } from "../../../tests/e2e/support/servers.js";
import { exporting, setUp, using } from "./support.js";

test("only a name that is written in the source is downloaded", async (t) => {
  const { registry, client } = await setUp(t);
  ["late", "required", "other"].forEach((name) =>
    registry.publish(`${name}@1.0.0`, exporting(name)),
  );
  registry.publish("curious@1.0.0", "module.exports = (name) => require(name);");

  assertError(
    await client.eval(tool("await import(input.name);"), { arguments: { name: "other" } }),
    "invalid_tool",
    /only if the source names it/,
  );
  assertError(
    await client.eval(tool("", undefined, 'await import("oth" + "er");')),
    "invalid_tool",
  );
  assertError(await client.eval(tool("await eval('import(\"other\")');")), "invalid_tool");
  assert.equal(await client.value(tool('return 1; // import("other")')), 1);
  assert.equal(
    await client.value(tool("return z.number().parse(1);", {}, 'import z from "zod";')),
    1,
  );
  assert.deepEqual(registry.requests, []);

  assert.deepEqual(
    await client.value(
      tool(
        `const failure = await Promise.resolve("other").then(curious).catch(({ code }) => code);
         const absent = await import("absent").catch(({ code }) => code);
         return [(await import("late")).default, require("required"), failure, absent];`,
        undefined,
        `import curious from "curious"; import { createRequire } from "node:module";
         const require = createRequire(import.meta.url);`,
      ),
    ),
    ["late", "required", "MODULE_NOT_FOUND", "invalid_tool"],
  );
  assert.ok(!registry.requests.includes("/other"));
});

test("an import() that cannot be had fails only when it is reached, and says why", async (t) => {
  const { registry, client } = await setUp(t);
  ["a", "b", "c", "down"].forEach((name) => registry.publish(`${name}@1.0.0`, exporting(name)));
  registry.publish("needy@1.0.0", "", { dependencies: { gone: "1" } });
  registry.intercept = ({ url }, response) => url === "/down" && response.writeHead(403).end();
  const source = tool(
    `const tried = [import(\`a\`), import(/* lazily */ "b"), import("sharp"), import("needy"), import("down")];
     return [createRequire(import.meta.url)("c"), ...await Promise.all(tried.map((each) => each.then((m) => m.default, (e) => e.message)))];`,
    { name: "late" },
    'import { createRequire } from "node:module";',
  );

  const { packages, refusedImports } = await client.install(source);
  assert.deepEqual(packages, ["a@1.0.0", "b@1.0.0", "c@1.0.0"]);
  assert.match(refusedImports.sharp, /Use image/);
  assert.match(refusedImports.needy, /needy@1\.0\.0 needs gone/);
  assert.match(refusedImports.down, /403/);
  const { sharp, needy, down } = refusedImports;
  assert.deepEqual(JSON.parse(textOf(await client.call("late"))), [
    "c",
    "a",
    "b",
    sharp,
    needy,
    down,
  ]);

  registry.intercept = () => {};
  assert.deepEqual(await client.value(source), ["c", "a", "b", sharp, needy, "down"]);
});

test("only the registry may be private, and only for downloads", async (t) => {
  const { registry, client } = await setUp(t);
  const other = await listen(http.createServer((_, response) => response.end()));
  t.after(() => other.close());
  registry.publish("leaf@1.0.0", exporting(1));
  registry.publish("astray@1.0.0", "", {
    dist: { tarball: `http://127.0.0.1:${other.port}/a.tgz` },
  });
  const host = new URL(registry.url).host;
  const metadata = { networkEnabled: true, domainsAllowed: [host], privateHosts: [host] };

  assert.deepEqual(await client.value(using("leaf")), { value: 1 });
  assertError(await client.eval(using("astray")), "network_denied");
  assertError(
    await client.eval(tool(`await fetch("${registry.url}");`, metadata)),
    "network_denied",
    /private/,
  );
  assert.equal(other.connections, 0);
});

test("a tarball must have its integrity", async (t) => {
  const { registry, client } = await setUp(t);
  registry.publish("leaf@1.0.0", exporting(1));
  registry.publish("unsigned@1.0.0", "", { dist: { integrity: "md5-AAAA" } });

  registry.intercept = ({ url }, response) => url.endsWith(".tgz") && response.end("other");
  assertError(await client.eval(using("leaf")), "invalid_tool", /fails its integrity check/);
  assertError(await client.eval(using("unsigned")), "invalid_tool", /no valid .* integrity/);
  registry.intercept = () => {};
  assert.deepEqual(await client.value(using("leaf")), { value: 1 });
});

test("a tarball's links and paths reach nothing outside it, and no script of its runs", async (t) => {
  const { registry, client } = await setUp(t);
  registry.publish("victim@1.0.0", exporting("own"));
  registry.publish(
    "odd@1.0.0",
    'module.exports = [require("victim"), require("fs").readdirSync(__dirname)];',
    {
      top: "any-name",
      dependencies: { victim: "1" },
      scripts: { install: "exit 1" },
      entries: {
        "any-name/../victim@1.0.0/index.js": exporting("planted"),
        "any-name/link": { type: "symlink", linkname: "../victim@1.0.0/index.js" },
        "any-name/hard": { type: "link", linkname: "any-name/index.js" },
      },
    },
  );
  assert.deepEqual(await client.value(using("odd")), {
    value: ["own", ["index.js", "package.json"]],
  });
});

test("what is not from the registry, or is native, is refused with what to use", async (t) => {
  const { registry, client } = await setUp(t);
  const needing = (name, kind, wanted) =>
    registry.publish(`${name}@1.0.0`, exporting(name), { [kind]: { leaf: wanted } });
  for (const [i, wanted] of [
    "git+ssh://a.test/b.git",
    "a/b",
    `${registry.url}/a.tgz`,
    "file:..",
  ].entries()) {
    needing(`needy${i}`, "dependencies", wanted);
    needing(`easy${i}`, "optionalDependencies", wanted);
    assertError(await client.eval(using(`needy${i}`)), "invalid_tool", /only the registry is used/);
    assert.deepEqual(await client.value(using(`easy${i}`)), { value: `easy${i}` });
  }

  registry.publish("addon@1.0.0", "", { gypfile: true });
  registry.publish("hidden@1.0.0", { "index.js": 'require("./a.node");', "a.node": "" });
  for (const [name, advice] of [
    ["sharp", /Use image from/],
    ["better-sqlite3", /Use node:sqlite/],
    ["playwright", /metadata\.type to "puppeteer"/],
    ["addon", /native addon.*plain JavaScript/],
    ["hidden", /a\.node is a native addon/],
  ]) {
    const result = await client.eval(using(name));
    assert.equal(result.isError, true);
    assert.match(textOf(result), advice);
  }
});

test("a package has the tool's permissions, and neither can change what another run gets", async (t) => {
  const { home, registry, client } = await setUp(t);
  home.place("/Documents/a", "mine");
  registry.publish(
    "busy@1.0.0",
    `const fs = require("fs");
     const attempt = (work) => Promise.resolve().then(work).catch((error) => error.code);
     module.exports = (url) => Promise.all([
       attempt(() => fs.promises.readFile("/Documents/a", "utf8")),
       attempt(() => fetch(url)),
       attempt(() => fs.promises.writeFile(__filename, "").catch(() => "refused")),
       attempt(() => import("sunaba:service").catch(() => "refused")),
       attempt(() => require("child_process").execSync("true")),
     ]);`,
  );
  const run = (metadata) =>
    client.value(`import busy from "busy"; ${fileTool("return busy(input.url);", metadata)}`, {
      arguments: { url: `${registry.url}/busy` },
    });
  const always = ["network_denied", "refused", "refused", "ERR_METHOD_NOT_IMPLEMENTED"];

  assert.deepEqual(await run({ fsWriteEnabled: true }), ["mine", ...always]);
  assert.deepEqual(await run({}), ["permission_denied", ...always]);
  assertError(await client.eval('import "sunaba:service";'), "invalid_tool", /Cannot import/);
});

test("the user's settings decide whether and how the registry is reached", async (t) => {
  const { home, registry, client } = await setUp(t);
  ["kept", "leaf"].forEach((name) => registry.publish(`${name}@1.0.0`, exporting(name)));
  await client.install(using("kept", { name: "kept" }));
  const asked = registry.requests.length;
  const configFile = (await home.ok("config", "path")).trim();
  const config = fs.readFileSync(configFile);

  for (const [key, value, code, message] of [
    ["packages.enabled", "false", "invalid_tool", /packages\.enabled/],
    ["network.deny", "127.0.0.1", "network_denied", /registry.*network\.deny/],
    ["network.allow", "a.test", "network_denied", /registry.*network\.allow/],
    ["packages.registry", "ftp://a.test", "invalid_config", /https or http URL/],
  ]) {
    const [section, name] = key.split(".");
    const others = `${config}`.replace(new RegExp(`^${name}=.*`, "m"), "");
    fs.writeFileSync(configFile, `${others}\n[${section}]\n${name}=${value}\n`);
    assertError(await client.eval(using("leaf")), code, message);
    assert.deepEqual(await client.ok("kept"), { value: "kept" });
    fs.writeFileSync(configFile, config);
  }
  assert.equal(registry.requests.length, asked);
  assert.deepEqual(await client.value(using("leaf")), { value: "leaf" });

  const proxy = await listen(http.createServer((_, response) => response.writeHead(403).end()));
  t.after(() => proxy.close());
  await home.ok("config", "set", "packages.registry", "http://registry.test");
  await home.ok("config", "set", "network.proxy", `http://127.0.0.1:${proxy.port}`);
  assertError(await client.eval(using("leaf")), "tool_error", /403.*packages\.registry/);
  assert.equal(proxy.requests[0].url, "http://registry.test/leaf");
});

test("a download reports progress, outlasts the timeout, and is tried again", async (t) => {
  const { registry, client } = await setUp(t);
  let tries = 0;
  registry.publish("slow@1.0.0", exporting(1));
  registry.intercept = async ({ url }, response) => {
    if (url.endsWith(".tgz") && ++tries === 1) {
      await sleep(1500);
      response.writeHead(503).end();
    }
  };

  const content = using("slow", { defaultTimeout: 1000 });
  const result = await client.call("eval_tool_script", { content }, { progressToken: 1 });
  assert.deepEqual([result.structuredContent, tries], [{ value: 1 }, 2]);
  assert.match(JSON.stringify(client.notifications("notifications/progress")), /slow@1\.0\.0/);
});

test("runs that want one package share its download, and a cancelled one holds up none", async (t) => {
  const { registry, client } = await setUp(t);
  ["stuck", "leaf"].forEach((name) => registry.publish(`${name}@1.0.0`, exporting(name)));
  registry.intercept = ({ url }) => url.startsWith("/stuck/") && new Promise(() => {});

  client.request(
    "tools/call",
    { name: "eval_tool_script", arguments: { content: using("stuck") } },
    "stuck",
  );
  await until(() => registry.requests.includes("/stuck/-/1.0.0.tgz"), "it is asked for");
  const waiting = [1, 2, 3].map(() => client.value(using("leaf")));
  client.notify("notifications/cancelled", { requestId: "stuck" });

  assert.deepEqual(await Promise.all(waiting), Array(3).fill({ value: "leaf" }));
  assert.equal(registry.requests.filter((url) => url.startsWith("/leaf/")).length, 1);
});
