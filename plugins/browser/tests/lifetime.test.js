// How a browser starts, rests and ends.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { Home, execute, familyOf, isAlive, until } from "../../../tests/e2e/support/home.js";
import { assertError, textOf } from "../../../tests/e2e/support/mcp.js";
import { client, home, pages, script, trustSites } from "./support.js";

const browserProcesses = (where = home) => where.hosts().flatMap(({ pid }) => familyOf(pid));
const untilGone = (processes) =>
  until(() => !processes.some(({ pid }) => isAlive(pid)), "the browser has gone");

/** Runs `body` on a page, and gives the browser's processes once that has loaded. */
async function begin(body, metadata, where = home, through = client) {
  const loading = new Promise((resolve) => {
    pages["/begun"] = (_, response) => {
      resolve(browserProcesses(where));
      response.end("<title>Begun</title>");
    };
  });
  const result = through.eval(script(`await page.goto("http://a.test/begun"); ${body}`, metadata));
  return { result, processes: await loading };
}

const FOREVER = "await page.waitForSelector('#never', { timeout: 0 });";

for (const [what, body, metadata, code, message] of [
  ["hangs", "await page.evaluate('for (;;);');", { defaultTimeout: 4000 }, "timeout", /4000 ms/],
  [
    "eats memory",
    "await page.evaluate('for (const kept = []; ; ) kept.push(new Uint8Array(1e7).fill(1));');",
    {},
    "memory_limit",
    /its browser used more than 512 MB/,
  ],
  [
    "crashes",
    `(await page.createCDPSession()).send("Page.crash"); ${FOREVER}`,
    {},
    "tool_error",
    /A page crashed/,
  ],
]) {
  test(`a page that ${what} ends its run, and leaves no process`, async () => {
    const { result, processes } = await begin(body, metadata);
    assertError(await result, code, message);
    assert.ok(processes.length > 3);
    await untilGone(processes);
  });
}

test("a browser that crashes ends its run, and its renderers were in its own sandbox", async () => {
  const { result, processes } = await begin(FOREVER);
  const read = ({ pid }, file) => fs.readFileSync(`/proc/${pid}/${file}`, "utf8");
  const filters = (process) => Number(read(process, "status").match(/Seccomp_filters:\s(\d+)/)[1]);
  const main = processes.find(({ pid }) => /chromium/.test(fs.readlinkSync(`/proc/${pid}/exe`)));
  const renderer = processes.find(
    (process) => isAlive(process.pid) && read(process, "cmdline").includes("--type=renderer"),
  );
  assert.ok(filters(renderer) > filters(main));

  process.kill(main.pid, "SIGKILL");
  assertError(await result, "tool_error", /plugin browser failed.*Chromium ended/s);
  await untilGone(processes);
});

test("killing the daemon leaves no process and no profile", async (t) => {
  const doomed = Home.for(t);
  await trustSites(doomed);
  const { result, processes } = await begin(FOREVER, {}, doomed, await doomed.connect());
  result.catch(() => {});

  process.kill(doomed.daemons()[0], "SIGKILL");
  await untilGone(processes);
  assert.doesNotMatch((await execute("find", [doomed.scratch])).stdout, /profile/i);
});

test("a script-heavy page fits the default memory, which counts the browser", async () => {
  pages["/app.js"] = Array.from(
    { length: 30_000 },
    (_, i) => `function f${i}(row) { return { ...row, cell${i}: row.id * ${i} }; }`,
  ).join("\n");
  pages["/app"] = `<script src=/app.js></script><table id=t></table><script>
    window.rows = Array.from({ length: 100_000 }, (_, id) => window["f" + (id % 30_000)]({ id }));
    t.innerHTML = rows.slice(0, 3000).map((row) => "<tr><td>" + row.id + "<td><input>").join("");
    </script>`;
  const visit = (metadata) =>
    client.eval(
      script(
        `await page.goto("http://a.test/app", { waitUntil: "networkidle0" });
        await page.screenshot();
        return page.$$eval("tr", (all) => all.length);`,
        metadata,
      ),
    );

  assert.equal(textOf(await visit({})), "3000");
  assertError(await visit({ memoryLimit: 128 }), "memory_limit", /128 MB/);
});

test("a response that is open takes no more memory than it has brought", async () => {
  pages["/open"] = (_, response) => response.write("x".repeat(2000));
  const body = `await page.goto("http://a.test/");
    await page.evaluate(async () => {
      window.kept = await Promise.all(Array.from({ length: 100 }, (_, i) => fetch(\`//h\${i}.a.test/open\`)));
    });
    return (await page.goto("http://a.test/used")).text();`;
  pages["/used"] = (_, response) => {
    const { blocks, bfree, bsize } = fs.statfsSync(`/proc/${home.hosts().at(-1).pid}/root/tmp`);
    response.end(`${(blocks - bfree) * bsize}`);
  };
  assert.ok(Number(textOf(await client.eval(script(body)))) < 50e6);
});

test("Chromium is found on PATH or by the setting, and without it the error has the command", async (t) => {
  const bare = Home.for(t);
  bare.env.PATH = path.dirname(bare.file("bin/other", ""));
  fs.symlinkSync("/usr/bin/bwrap", path.join(bare.env.PATH, "bwrap"));
  const run = () => bare.cli("run", bare.file("tool.mjs", script("return page.url();")));

  assert.match((await run()).stderr, /^not_found: .*sudo apt install chromium-headless-shell/);
  assert.match(await bare.ok("doctor"), /note +plugin browser: .*apt install/);

  // Of a folder that is not Chromium's own, the sandbox must see no more than the program.
  const wrapper = `#!/bin/sh\n[ -e /program/other ] || exec chromium-headless-shell "$@"\n`;
  await bare.ok(
    "config",
    "set",
    "browser.chromium",
    bare.file("bin/mine", wrapper, { mode: 0o755 }),
  );
  assert.equal((await run()).stdout.trim(), "about:blank");

  bare.file("bin/icudtl.dat", "");
  assert.match((await run()).stderr, /Chromium ended with status 0/);
});

const FULL = "/usr/lib/chromium/chromium";

test(
  "the full Chromium asks for no host of its own",
  { skip: !fs.existsSync(FULL) && "it is not installed" },
  async (t) => {
    const full = Home.for(t);
    await trustSites(full);
    await full.ok("config", "set", "browser.chromium", FULL);
    const visit = script(
      `await page.goto("http://a.test/", { waitUntil: "networkidle0" }); return page.title();`,
    );

    // The reply would name a refused host.
    assert.equal(textOf(await (await full.connect()).eval(visit)), "a.test");
  },
);

test("a sandboxId keeps the page, frozen between scripts, and other runs start empty", async () => {
  const step = (body, sandboxId) => client.value(script(body), { sandboxId });
  const read = `await page.goto("http://a.test/");
    return page.evaluate(() => [document.cookie, localStorage.length]);`;

  // The first script ends before its browser is prepared.
  const strict = script("", { inputSchema: { required: ["absent"] } });
  assertError(await client.eval(strict, { sandboxId: "walk" }), "invalid_arguments");

  await step(
    `await page.goto("http://a.test/");
    return page.evaluate(() => (document.cookie = "a=1", localStorage.b = 2, window.kept = 3));`,
    "walk",
  );
  await until(() => browserProcesses().every(({ state }) => state === "T"), "it is frozen");
  assert.ok(browserProcesses().length > 3);

  assert.equal(await step("return page.evaluate(() => window.kept);", "walk"), 3);
  assert.deepEqual(await step(read, "walk"), ["a=1", 1]);
  assert.deepEqual(await step(read), ["", 0]);
});
