// What a tool cannot reach, and the limits that it runs under.
// tests/unit/test-sandbox.c tries the system calls themselves.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, test } from "node:test";
import { Home, isAlive, tool, until } from "./support/home.js";
import { assertError, textOf } from "./support/mcp.js";

const home = new Home({ env: { SECRET_TOKEN: "hunter2", TZ: "Asia/Tokyo" } });
const client = await home.connect();
after(() => home.close());

test("a tool finds no way to files, sockets, processes or the environment", async () => {
  const secret = home.file("secret.mjs", "export default 'hunter2';");
  const specifiers = [
    secret,
    `file://${secret}`,
    "./main.js",
    "main.js",
    "fetch.js",
    "node:dgram",
    "node:child_process",
  ];
  const attempts = await client.value(
    tool(
      `const attempt = (work) => work().then(() => "reached", (error) => error.code);
      return {
        imports: await Promise.all(input.specifiers.map((name) => attempt(() => import(name)))),
        viaEval: await attempt(() => new Promise((resolve) => { globalThis.resolve = resolve; setTimeout(eval, 0, "resolve(import('./main.js'))"); })),
        allowed: await attempt(() => import("@deeptask/sandbox")),
        file: await attempt(() => fetch("file://" + input.secret)),
        native: typeof import.meta.native,
        globals: ["require", "os", "read", "system", "Deno", "native"].filter((name) => name in globalThis),
        environment: JSON.stringify(globalThis.process?.env ?? {}),
      };`,
      { networkEnabled: true, domainsAllowed: ["*"] },
    ),
    { arguments: { specifiers, secret } },
  );
  assert.deepEqual(attempts, {
    imports: specifiers.map(() => "invalid_tool"),
    viaEval: "invalid_tool",
    allowed: "reached",
    file: "network_denied",
    native: "undefined",
    globals: [],
    environment: "{}",
  });
});

test("a worker is confined as the kernel sees it", async () => {
  await client.eval(tool(""), { sandboxId: "inspected" });
  const { pid } = await until(() => home.workers().find(({ state }) => state === "T"), "it rests");
  const read = (name) => fs.readFileSync(`/proc/${pid}/${name}`, "utf8");

  for (const thread of fs.readdirSync(`/proc/${pid}/task`)) {
    assert.match(read(`task/${thread}/status`), /CapEff:\t0+\n.*NoNewPrivs:\t1\nSeccomp:\t2\n/s);
  }
  for (const namespace of ["user", "net", "mnt", "pid", "ipc", "uts"]) {
    assert.notEqual(
      fs.readlinkSync(`/proc/${pid}/ns/${namespace}`),
      fs.readlinkSync(`/proc/self/ns/${namespace}`),
    );
  }
  assert.deepEqual(read("environ").split("\0").filter(Boolean).sort(), ["PWD=/", "TZ=Asia/Tokyo"]);
  assert.match(read("limits"), /Max data size +268435456 /);
  for (const mount of read("mountinfo").trim().split("\n")) {
    assert.match(
      mount,
      /^\S+ \S+ \S+ \S+ (\/|\/sunaba-worker|\/etc\/ld\.so\.cache|(\/usr)?\/lib(64)?(\/\S*)?) ro,/,
    );
  }
});

test("a tool has the user's time zone", async () => {
  const source = tool(
    "return [new Date(0).getHours(), Intl.DateTimeFormat().resolvedOptions().timeZone];",
  );
  assert.deepEqual(await client.value(source), [9, "Asia/Tokyo"]);
});

test("one run leaves nothing for the next", async () => {
  await client.install(
    tool(
      `const found = [globalThis.mark, Object.prototype.mark, URL.mark, runs++];
       globalThis.mark = Object.prototype.mark = URL.mark = 1;
       return JSON.stringify([found, Math.random()]);`,
      { name: "marker" },
      "let runs = 0;",
    ),
  );
  const randoms = new Set();
  for (let i = 0; i < 5; i++) {
    const [found, random] = JSON.parse(textOf(await client.call("marker")));
    assert.deepEqual(found, [null, null, null, 0]);
    randoms.add(random);
  }
  assert.equal(randoms.size, 5);
});

test("the timeout ends a run, busy or waiting, and its output is kept", async () => {
  for (const body of [
    "for (;;);",
    "for (;;) await 0;",
    "await new Promise((resolve) => setTimeout(resolve, 60000));",
  ]) {
    const result = await client.eval(
      tool(`console.log("began"); ${body}`, { defaultTimeout: 1000 }),
    );
    assertError(result, "timeout", /1000 ms.*defaultTimeout/);
    assert.match(textOf(result), /began/);
  }
});

test("the memory limit holds for every kind of allocation, and cannot be caught", async () => {
  const hogs = [
    "({ i, a: [i] })",
    "new Uint8Array(1 << 20).fill(1)",
    "JSON.parse(`\"${'x'.repeat(1e5)}${i}\"`)",
    "new Map([[i, i]])",
  ];
  for (const hog of hogs) {
    const body = `const all = []; try { for (let i = 0; ; i++) all.push(${hog}); } catch { return "caught"; }`;
    assertError(
      await client.eval(tool(body, { memoryLimit: 64 }), { waitMs: 50_000 }),
      "memory_limit",
      /64 MB.*memoryLimit/,
    );
  }

  const take = "new Uint8Array(400 << 20).fill(1);";
  assertError(await client.eval(tool("", undefined, take)), "memory_limit", /256 MB/);
  assertError(await client.eval(tool(take)), "memory_limit", /256 MB/);
  assert.equal(await client.value(tool(`${take} return 1;`, { memoryLimit: 512 })), 1);
});

test("a run that keeps a core busy over the whole window is ended, unless it says 100", async (t) => {
  const own = Home.for(t);
  await own.ok("config", "set", "limits.cpu-window-seconds", "1");
  const ownClient = await own.connect();
  const run = (body, cpuThreshold) =>
    ownClient.eval(tool(body, { cpuThreshold }), { waitMs: 120_000 });

  assertError(await run("for (;;);", 50), "cpu_limit", /50%.*cpuThreshold/);
  assert.equal(
    (await run("for (const end = Date.now() + 2000; Date.now() < end; );", 100)).isError,
    false,
  );
  assert.equal(
    (await run("await new Promise((resolve) => setTimeout(resolve, 1600));", 50)).isError,
    false,
  );
});

test("garbage alone never reaches a small limit", async () => {
  const body = `let total = 0;
    for (let i = 0; i < 300; i++) {
      total += JSON.parse(JSON.stringify(Array.from({ length: 5000 }, (_, n) => ({ n, s: "row" + n })))).length;
      total += new Uint8Array(2 << 20).fill(1).length;
    }
    return total;`;
  assert.equal(
    await client.value(tool(body, { memoryLimit: 64 }), { waitMs: 50_000 }),
    300 * (5000 + (2 << 20)),
  );
});

test("a worker's crash fails its run, and the daemon carries on", async (t) => {
  const own = Home.for(t);
  const ownClient = await own.connect();
  const { taskId } = (await ownClient.eval(tool("for (;;);"), { waitMs: 500 })).structuredContent;
  const [daemon] = own.daemons();

  // The spare workers die too.
  const workers = await until(
    () => own.workers().length === 3 && own.workers(),
    "the pool is full",
  );
  workers.forEach(({ pid }) => process.kill(pid, "SIGKILL"));
  assertError(await ownClient.call("get_call_tool_result", { taskId }), "tool_error", /crashed/);
  await until(() => workers.every(({ parent }) => !isAlive(parent)), "they are gone");
  assert.equal(await ownClient.value(tool("return 1;")), 1);
  assert.deepEqual(own.daemons(), [daemon]);
});

test("with a broken bubblewrap nothing runs, and the error names the fix", async (t) => {
  const cases = [
    [
      "echo 'bwrap: loopback: Failed RTM_NEWADDR: Operation not permitted' >&2; exit 1",
      /RTM_NEWADDR.*sunaba-apparmor.*apparmor_parser/,
    ],
    ["exit 0", /did not start.*bubblewrap 0\.8/],
    [undefined, /apt install bubblewrap/],
  ];
  for (const [script, pattern] of cases) {
    const own = Home.for(t);
    const file = own.file(`bin/${script ? "bwrap" : "other"}`, `#!/bin/sh\n${script}\n`, {
      mode: 0o755,
    });
    own.env.PATH = path.dirname(file);
    const ownClient = await own.connect();
    const source = tool("return 1;", { name: "never" }, "console.log('ran');");

    for (const name of ["eval_tool_script", "install_tool", "eval_tool_script"]) {
      const result = await ownClient.call(name, { content: source });
      assertError(result, "sandbox_unavailable", pattern);
      assert.equal(result.content.length, 1);
    }
    assert.deepEqual((await ownClient.ok("list_more_tools")).tools, []);
  }
});

test("a sandbox that is still starting does not outlive a killed daemon", async (t) => {
  const own = Home.for(t);
  const pids = own.file("pids", "");
  const script = `#!/bin/sh\n/bin/sleep 60 &\necho $! >>'${pids}'\nwait\n`;
  own.env.PATH = `${path.dirname(own.file("bin/bwrap", script, { mode: 0o755 }))}:${own.env.PATH}`;
  const children = () => fs.readFileSync(pids, "utf8").split("\n").filter(Boolean);

  await own.ok("list");
  await until(() => children().length > 0, "a sandbox to start");
  await own.ok("list");
  assert.ok(children().every(isAlive));
  process.kill(own.daemons()[0], "SIGKILL");
  await until(() => !children().some(isAlive), "the sandboxes to end");
});
