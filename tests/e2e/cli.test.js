import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { after, test } from "node:test";
import tls from "node:tls";
import { Home, ROOT, execute, tool, until } from "./support/home.js";

const home = new Home();
after(() => home.close());

test("run prints the result on stdout, and logs and errors on stderr", async () => {
  const file = home.file(
    "both.mjs",
    tool("console.log('log'); if (input.fail) throw new Error('no'); return input;"),
  );
  assert.deepEqual(await home.cli("run", file, "--args", '{"a":"砂"}'), {
    status: 0,
    stdout: '{"a":"砂"}\n',
    stderr: "log\n",
  });
  assert.equal(
    await home.ok("run", "both.mjs", "--args", "-", { input: '{"b":1}\n' }),
    '{"b":1}\n',
  );
  assert.deepEqual((await home.json("run", file, '--args={"a":1}')).structuredContent, { a: 1 });

  const failed = await home.cli("run", file, "--args", '{"fail":true}');
  assert.deepEqual([failed.status, failed.stdout], [1, ""]);
  assert.match(failed.stderr, /^log\ntool_error: Error: no\nAt line 3/);
  for (const args of [[file, "--args", '{"fail":true}'], ["missing"]]) {
    const { status, stdout } = await home.cli("run", ...args, "--json");
    assert.deepEqual([status, JSON.parse(stdout).isError], [1, true]);
  }
});

test("run prints a long result whole", async () => {
  assert.equal(
    (await home.ok("run", home.file("long.mjs", tool("return 'x'.repeat(2e6);")))).length,
    2e6 + 1,
  );
});

test("the examples run", async () => {
  assert.equal(
    await home.ok("run", path.join(ROOT, "examples/hello.mjs")),
    "Hello, world, from the sandbox.\n",
  );
  assert.match(
    await home.ok("install", path.join(ROOT, "examples/page-title.mjs")),
    /page_title, version 1: reaches example\.com/,
  );
});

test("a file is read as editors save it, or refused by its cause", async () => {
  const source = `#!/usr/bin/env node\n${tool("return '砂\0';")}`;
  assert.equal(
    await home.ok("run", home.file("bom.mjs", `\ufeff${source.replaceAll("\n", "\r\n")}`)),
    "砂\0\n",
  );

  const cases = [
    [
      home.file("utf16.mjs", Buffer.from(`\ufeff${source}`, "utf16le")),
      /^invalid_tool: .*Save it as UTF-8/,
    ],
    [home.file("huge.mjs", " ".repeat(5 << 20)), /^too_large/],
    ["./absent.mjs", /^not_found: Cannot read \.\/absent\.mjs/],
    [home.scratch, /directory/],
  ];
  for (const [file, pattern] of cases) {
    const { status, stderr } = await home.cli("run", file);
    assert.equal(status, 1);
    assert.match(stderr, pattern);
  }
});

test("install, list, show, history, task and uninstall", async (t) => {
  const own = Home.for(t);
  const source = tool("console.log('said'); return 'done';", {
    name: "chore",
    description: "Does\na chore",
  });
  assert.equal(
    await own.ok("install", own.file("chore.mjs", source)),
    "Installed chore, version 1: no network; no files\n",
  );
  assert.match(await own.ok("list"), /^chore +v1 +Does a chore\n$/);
  assert.deepEqual(
    (await own.json("list")).tools.map(({ name }) => name),
    ["chore"],
  );
  assert.ok((await own.ok("show", "chore")).endsWith(source));
  assert.equal((await own.json("show", "chore")).content, source);

  await own.ok("run", "chore");
  const [{ taskId, caller }] = (await own.json("history")).tasks;
  assert.equal(caller, "user");
  assert.match(
    await own.ok("history", "chore", "--limit", "1"),
    new RegExp(`^${taskId} .* completed +chore\n$`),
  );
  assert.match(await own.ok("task", taskId), /Took: .*Console:\nsaid\n\nResult:\ndone\n$/s);

  await own.ok("uninstall", "chore");
  assert.deepEqual(await own.json("list"), { tools: [] });
  assert.equal((await own.cli("run", "chore")).status, 1);
});

test("Ctrl-C and sunaba cancel stop a run", async () => {
  await home.ok("install", home.file("spin.mjs", tool("for (;;);", { name: "spin" })));
  const latest = async () => (await home.json("history", "spin")).tasks[0];
  for (const stop of [
    (child) => child.kill("SIGINT"),
    (child, { taskId }) => home.ok("cancel", taskId),
  ]) {
    const child = spawn(home.program("sunaba"), ["run", "spin"], { env: home.env });
    const exited = once(child, "exit");
    await until(async () => (await latest())?.status === "running", "it runs");
    await stop(child, await latest());
    assert.deepEqual(await exited, [1, null]);
    assert.equal((await latest()).status, "cancelled");
  }
});

test("a terminal gets no escape sequence from a tool, and a pipe gets the bytes", async () => {
  const file = home.file(
    "escape.mjs",
    tool("console.log('\\x1b[2J'); return '\\x1b]52;c;AA\\x07';"),
  );
  const { stdout } = await execute(
    "script",
    ["-qec", `'${home.program("sunaba")}' run '${file}'`, "/dev/null"],
    { env: home.env },
  );
  assert.equal(stdout, "\\u001b[2J\r\n\\u001b]52;c;AA\\u0007\r\n");
  assert.equal(await home.ok("run", file), "\x1b]52;c;AA\x07\n");
});

test("wrong usage exits with 2", async () => {
  const wrong = [
    [],
    ["nope"],
    ["run"],
    ["run", "a", "b"],
    ["run", "a", "--args", "{"],
    ["run", "a", "--args", "[]"],
    ["list", "--args", "{}"],
    ["config"],
    ["config", "set", "a"],
  ];
  for (const args of wrong) {
    const { status, stdout, stderr } = await home.cli(...args);
    assert.deepEqual([status, stdout, stderr.length > 0], [2, "", true], args.join(" "));
  }
  assert.match(await home.ok("--version"), /^sunaba \d+\.\d+\.\d+\n$/);
  assert.match(await home.ok("--help"), /rollback/);
  assert.match(await home.ok("run", "--help"), /--args/);
});

test("config set checks the key and the value, and keeps the rest of the file", async (t) => {
  const own = Home.for(t);
  const file = own.file("home/config.ini", "\ufeff# mine\r\n[limits]\r\nconcurrent-runs = 3 \r\n");
  assert.equal(await own.ok("config", "path"), `${file}\n`);
  assert.equal(await own.ok("config", "get", "limits.concurrent-runs"), "3\n");
  assert.equal(await own.ok("config", "get", "limits.cpu-window-seconds"), "30\n");

  own.file("ca.pem", tls.rootCertificates[0]);
  await own.ok("config", "set", "network.ca-file", "ca.pem");
  assert.equal(await own.ok("config", "get", "network.ca-file"), `${own.scratch}/ca.pem\n`);
  assert.match(await own.ok("config", "list"), /^limits\.concurrent-runs=3$/m);

  const before = fs.readFileSync(file, "utf8");
  assert.match(before, /# mine/);
  for (const [key, value] of [
    ["network.alow", "a"],
    ["limits.concurrent-runs", "0"],
    ["network.deny", "http://a"],
    ["network.ca-file", "absent"],
  ]) {
    const { status, stderr } = await own.cli("config", "set", key, value);
    assert.equal(status, 1);
    assert.ok(stderr.startsWith("invalid_arguments: ") && stderr.includes(key), stderr);
  }
  assert.equal(fs.readFileSync(file, "utf8"), before);
});

test("nothing runs under a configuration with a mistake in it", async (t) => {
  const own = Home.for(t);
  const script = own.file("one.mjs", tool("return 1;"));
  for (const [text, key] of [
    ["[network]\ndney=a.test", "network.dney"],
    ["[limits]\nconcurrent-runs=many", "limits.concurrent-runs"],
  ]) {
    own.file("home/config.ini", text);
    const { status, stderr } = await own.cli("run", script);
    assert.equal(status, 1);
    assert.ok(
      stderr.startsWith("invalid_config: ") && stderr.includes(`config unset ${key}`),
      stderr,
    );
    assert.ok((await own.cli("list")).stderr.includes(key));

    await own.ok("config", "unset", key);
    assert.equal(await own.ok("run", script), "1\n");
  }
});

test("a key that stands twice is refused, also in two sections of one name", async (t) => {
  const own = Home.for(t);
  const script = own.file("one.mjs", tool("return 1;"));
  for (const [text, cause] of [
    ["[network]\ndeny=a.test\ndeny=b.test", /network\.deny is set more than once/],
    ["[network]\ndeny=a.test\n[limits]\n[network]\ndeny = b.test", /network\.deny is set more/],
    ["[network]\ndeny=a.test\ndeny[x]=b.test", /network\.deny\[x\]/],
  ]) {
    own.file("home/config.ini", text);
    const { status, stderr } = await own.cli("run", script);
    assert.equal(status, 1);
    assert.match(stderr, cause);
  }

  own.file("home/config.ini", "[network]\ndeny=a.test;b.test\n[network]\nallow=c.test");
  assert.equal(await own.ok("run", script), "1\n");
});

test("connect prints the block, with the data folder that this terminal uses", async () => {
  const command = home.program("sunaba-mcp");
  assert.deepEqual(await home.json("connect"), {
    mcpServers: { sunaba: { command, env: { SUNABA_HOME: home.folder } } },
  });
  assert.deepEqual(JSON.parse(await home.ok("connect", { env: {} })), {
    mcpServers: { sunaba: { command } },
  });
});

test("progress is a bar at a terminal, and lines elsewhere", async (t) => {
  const home = Home.for(t);
  const script = home.file(
    "steps.mjs",
    tool(
      `tool.progress(1, 4, "copying\\n\\x1b[2J");
      await new Promise((resolve) => setTimeout(resolve, 300));
      console.log("said");`,
      undefined,
      'import { tool } from "@deeptask/sandbox";',
    ),
  );
  const { screen } = await home.atTerminal(["run", script], []);
  assert.ok(
    screen.startsWith(`[${"#".repeat(7).padEnd(30)}]  25% copying \\u001b[2J\r\x1b[Ksaid\r\n`),
    screen,
  );
  assert.match((await home.cli("run", script)).stderr, /^\[1\/4\] copying\n/);
});

test("config set refuses a value with which runs would fail", async (t) => {
  const own = Home.for(t);
  const plain = own.file("plain", "words");
  const shared = path.dirname(own.file("shared/a", ""));
  await own.ok("files", "share", shared, "mine", "--write");
  for (const [key, bad, cause, good] of [
    ["files.root", own.folder, /holds Sunaba's own data/],
    ["files.root", plain, /Not a directory/],
    ["files.root", path.dirname(own.file("odd/Temp", "")), /Not a directory/],
    ["files.root", `${shared}/below`, /overlaps the writable share mine/, "new/root"],
    ["network.proxy", "proxy.test:3128", /http:\/\/HOST:PORT/, "direct"],
    ["network.ca-file", plain, /not a file of certificates/],
    ["packages.registry", "registry.test", /https or http URL/, "https://registry.test"],
    ["browser.chromium", plain, /cannot run/, "/bin/true"],
    ["browser.window-chromium", shared, /Is a directory/],
    ["secrets.key-file", plain, /not a master key/],
    ["secrets.key-file", `${plain}/key`, /Not a directory/, "keys/of/mine"],
    ["mcp.http-token-file", shared, /Is a directory/, "token"],
  ]) {
    const before = await own.json("config", "get", key);
    const { status, stderr } = await own.cli("config", "set", key, bad);
    assert.ok(status === 1 && stderr.includes(key), stderr);
    assert.match(stderr, cause);
    assert.deepEqual(await own.json("config", "get", key), before);
    if (good) {
      await own.ok("config", "set", key, good);
    }
  }

  assert.match((await own.cli("config", "set", "files.root", "root")).stderr, /sunaba stop/);
  await own.ok("stop");
  assert.equal(await own.ok("files", "path"), `${own.scratch}/root\n`);
  assert.equal(await own.ok("run", own.file("one.mjs", tool("return 1;"))), "1\n");
});
