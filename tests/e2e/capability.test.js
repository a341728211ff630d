// The conventions and the confinement that all capability plugins share, with the plugin in tests/trial.

import assert from "node:assert/strict";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { test } from "node:test";
import fc from "fast-check";
import { BUILD, Home, SANITIZED, isAlive, snapshot, tool, until } from "./support/home.js";
import { textOf } from "./support/mcp.js";
import { listen } from "./support/servers.js";

const WRITES = { fsWriteEnabled: true, capabilities: ["trial"] };
const trialTool = (body, metadata = WRITES) =>
  tool(body, metadata, 'import { trial, tool } from "@deeptask/sandbox";');

async function start(t, home = Home.for(t)) {
  await home.ok("plugin", "install", path.join(BUILD, "tests", "trial"));
  const client = await home.connect();
  const call = async (method, options, metadata) =>
    (
      await client.value(trialTool(`return [await trial.${method}(input)];`, metadata), {
        arguments: options,
      })
    )[0];
  return { home, client, call };
}

const staged = (home) => fs.readdirSync(path.join(home.folder, "staging"));

test("options get their defaults, and times, pages and formats one spelling", async (t) => {
  const { call, client, home } = await start(t);
  home.place("/Documents/a.txt", "a");
  const { data, ...rest } = await call("echo", {
    ...{ at: "01:02:03.5", pages: "1-3, 7,9-", output: "Temp/new/A.TAR.GZ", count: null },
    layers: [{ alpha: 0.5 }, { input: "/Temp/../Documents//a.txt" }],
  });
  assert.deepEqual(rest, { files: [], isError: false, message: "Done." });
  assert.deepEqual(data, {
    ...{
      at: 3723.5,
      pages: [
        [1, 3],
        [7, 7],
        [9, null],
      ],
      output: "Temp/new/A.TAR.GZ",
      format: "tar.gz",
      count: 3,
    },
    ...{
      layers: [{ alpha: 0.5 }, { input: "/Documents/a.txt", alpha: 1 }],
      lastInput: "/Documents/a.txt",
      nLayers: 2,
    },
  });
  assert.deepEqual(snapshot(home.real("/Temp")), {});
  assert.equal((await call("echo", { format: "TXT" })).data.format, "text");

  const cases = fc.sample(
    fc.tuple(
      fc.nat(400_000_000),
      fc.array(fc.tuple(fc.integer({ min: 1, max: 999 }), fc.nat(9)), { minLength: 1 }),
    ),
    { seed: 1, numRuns: 100 },
  );
  const two = (number) => String(Math.floor(number) % 60).padStart(2, "0");
  const options = cases.map(([ms, ranges], i) => {
    const pages = ranges.map(([first, more]) => (more ? `${first}-${first + more}` : first));
    const at = `${Math.floor(ms / 3_600_000)}:${two(ms / 60_000)}:${two(ms / 1000)}.${String(ms % 1000).padStart(3, "0")}`;
    return { at: i % 2 ? at : ms / 1000, pages: i % 3 ? pages : pages.join() };
  });
  const echoed = await client.value(
    trialTool("return Promise.all(input.options.map(trial.echo));"),
    { arguments: { options } },
  );
  assert.deepEqual(
    echoed.map(({ data }) => [Math.round(data.at * 1000), data.pages]),
    cases.map(([ms, ranges]) => [ms, ranges.map(([first, more]) => [first, first + more])]),
  );
});

test("a wrong option is a result that names it, and follows the reply", async (t) => {
  const { call, client, home } = await start(t);
  home.place("/Documents/a.txt", "a");
  const input = "/Documents/a.txt";
  for (const [method, options, message] of [
    [
      "echo",
      { cuont: 1 },
      /^invalid_arguments: cuont is unknown\. Known: "output", "at", "pages", "count"/,
    ],
    [
      "echo",
      { layers: [{ beta: 1 }] },
      /^invalid_arguments: layers\[0\]\.beta is unknown\. Known: "input", "alpha"/,
    ],
    ["echo", { count: 0 }, /count must be at least 1/],
    ...["1:75", -1, "soon", ""].map((at) => ["echo", { at }, /at must be a number of seconds/]),
    ...["0", "3-1", "a", "", [], 1.5].map((pages) => [
      "echo",
      { pages },
      /pages must be pages that count from 1/,
    ]),
    ["copy", {}, /input is required/],
    ["copy", { input: 5 }, /input must be a path or a Uint8Array/],
    ["copy", { input: "https://a.test/a" }, /input is a URL\. Fetch it first/],
    ["copy", { input: "data:text/plain,a" }, /input is a URL\. Fetch it first/],
    [
      "copy",
      { input: "/Documents/b.txt" },
      /^ENOENT: Cannot read \/Documents\/b\.txt: No such file/,
    ],
    ["copy", { input: "/home/me/b.txt" }, /^ENOENT: .*sunaba files share/],
    ["copy", { input: "/Documents" }, /^EISDIR/],
    [
      "copy",
      { input, output: "/Temp/a.doc" },
      /extension picks its format.*txt, text, gz, tar\.gz/,
    ],
    [
      "copy",
      { input, output: "/Temp/a.txt", format: "gz" },
      /format and the output's extension differ/,
    ],
    ["copy", { input, format: "doc" }, /format must be one of/],
    ["copy", { input, output: "/a.txt" }, /^EACCES: Cannot write \/a\.txt/],
    ["copy", { input, output: "/Elsewhere/b/a.txt" }, /^EACCES/],
    ["copy", { input, output: "/Documents/a.txt/b.txt" }, /^ENOTDIR/],
  ]) {
    const result = await call(method, options);
    assert.match(result.message, message);
    assert.deepEqual(
      { ...result, message: "" },
      { files: [], data: {}, isError: true, message: "" },
    );
  }

  const reply = await client.eval(
    trialTool('await trial.echo("text"); await trial.echo({ count: 0 }); return "own";'),
  );
  assert.equal(reply.isError, false);
  assert.match(
    reply.content[1].text,
    /^Failed calls:\ntrial\.echo: invalid_arguments: .*one object.*\ntrial\.echo: .*count/,
  );
  assert.match(
    textOf(await client.eval(trialTool("await trial.ecko();"))),
    /trial has the methods: echo, copy/,
  );

  const passedOn = await client.eval(trialTool("return trial.echo({ count: 0 });"));
  assert.equal(passedOn.isError, true);
  assert.match(passedOn.content[0].text, /^invalid_arguments: count must be at least 1/);
  assert.deepEqual(JSON.parse(passedOn.content[1].text), passedOn.structuredContent);
});

test("an output joins the receipt and undo, and may be the input", async (t) => {
  const { client, call, home } = await start(t);
  home.place("/Documents/a.txt", "first");
  home.place("/Documents/b.txt", "second");
  const before = snapshot(home.real("/Documents"));
  const reply = await client.eval(
    trialTool(`return [
      await trial.copy({ input: "/Documents/a.txt", output: "/Documents/new/deep/c.txt" }),
      await trial.copy({ input: "/Documents/a.txt", output: "/Documents/b.txt" }),
      await trial.copy({ input: "/Documents/b.txt", output: "/Documents/b.txt" }),
      await trial.make({ names: ["x", "y/z", "empty/", "x"], outputDir: "/Documents/new" })].map(({ files }) => files);`),
  );
  assert.deepEqual(JSON.parse(reply.content[0].text).flat(), [
    ...[
      "/Documents/new/deep/c.txt",
      "/Documents/b.txt",
      "/Documents/b.txt",
      "/Documents/new/x",
      "/Documents/new/y/z",
    ],
  ]);
  assert.deepEqual(snapshot(home.real("/Documents")), {
    ...{
      "/a.txt": "first",
      "/b.txt": "first",
      "/new": null,
      "/new/deep": null,
      "/new/deep/c.txt": "first",
    },
    ...{ "/new/empty": null, "/new/x": "x", "/new/y": null, "/new/y/z": "y/z" },
  });
  assert.equal(fs.statSync(home.real("/Documents/new/x")).mtimeMs, 1e12);

  const id = reply._meta["sunaba/taskId"];
  const { receipt } = await home.json("task", id);
  assert.deepEqual(
    [receipt.plugins, receipt.filesRead, receipt.filesWritten.length],
    [["trial"], ["/Documents/a.txt", "/Documents/b.txt"], 4],
  );
  await home.ok("undo", id);
  assert.deepEqual(snapshot(home.real("/Documents")), before);

  const { files, message } = await call("copy", { input: "/Documents/a.txt" });
  assert.match(files[0], /^\/Temp\/a-[\da-f]{12}\.txt$/);
  assert.equal(message, `Wrote ${files[0]}.`);
  const many = await call("make", {
    names: Array.from({ length: 700 }, (_, i) => `${i % 90}/${i}`),
  });
  assert.deepEqual(
    many.files.filter((file) => !file.endsWith(fs.readFileSync(home.real(file), "utf8"))),
    [],
  );
  assert.equal(new Set(many.files).size, 700);
});

test("a call that fails leaves no file and changes none", async (t) => {
  const { call, home } = await start(t);
  home.place("/Documents/a.txt", "first");
  home.place("/Documents/large", Buffer.alloc(3 << 20));
  home.place("/Documents/out/folder/inside", "");
  const before = snapshot(home.real("/"));
  const outputDir = "/Documents/out";
  await home.ok("config", "set", "files.quota-mb", "5");

  for (const [method, options, message] of [
    [
      "copy",
      { input: "/Documents/out/folder/inside", output: "/Documents/a.txt", end: "fail" },
      /^invalid_arguments: As asked/,
    ],
    [
      "make",
      { names: ["a", "b/c"], outputDir: "/Documents/new", end: "crash" },
      /^tool_error: The plugin trial failed.*crashed/,
    ],
    ["make", { names: ["a", "../b"], outputDir }, /"\.\.\/b" would leave the output folder/],
    ["make", { names: ["a", "/Temp/b"], outputDir }, /would leave the output folder/],
    [
      "make",
      { names: ["a", "folder"], outputDir },
      /^EISDIR: Cannot write \/Documents\/out\/folder/,
    ],
    ["make", { names: ["a", "a/b"], outputDir }, /^ENOTDIR/],
    ["make", { names: ["b/c", "b"], outputDir }, /^EISDIR/],
    [
      "copy",
      { input: "/Documents/large", output: "/Documents/copy.txt" },
      /^ENOSPC: .*quota of 5 MB/,
    ],
  ]) {
    assert.match((await call(method, options)).message, message);
    assert.deepEqual(snapshot(home.real("/")), before);
    assert.deepEqual(staged(home), []);
  }
  assert.equal((await call("make", { names: ["a", "folder/b"], outputDir })).isError, false);
});

const NOT_ROOT = { skip: process.getuid() === 0 && "root may write to any folder" };

test("a read-only folder fails a call before any output is in place", NOT_ROOT, async (t) => {
  const { call, home } = await start(t);
  const outputDir = "/Documents/out";
  fs.mkdirSync(home.real(`${outputDir}/locked`), { recursive: true });
  fs.chmodSync(home.real(`${outputDir}/locked`), 0o555);
  const before = snapshot(home.real("/"));

  for (const last of ["locked/b", "locked/new/b"]) {
    const { message } = await call("make", { names: ["new/a", last], outputDir });
    assert.match(message, /^EACCES: .*The folder \/Documents\/out\/locked is read-only/);
    assert.deepEqual(snapshot(home.real("/")), before);
  }
  assert.equal((await call("make", { names: ["new/a", "locked/"], outputDir })).isError, false);
});

test("bytes go in and come back without any permission for files", async (t) => {
  const { client, call, home } = await start(t);
  const bare = { capabilities: ["trial"] };
  const source = trialTool(
    `const large = Uint8Array.from({ length: 2_500_000 }, (_, i) => i % 251);
     const back = async (input) => (await trial.copy({ input })).data.bytes;
     const { data, files } = await trial.make({ names: ["a", "b/", "b/c"] });
     await trial.copy({ input: large, unknown: 1 });
     return [(await back(large)).equals(large), String(await back(new Blob(["砂"]))), String(await back(Buffer.from("abc").subarray(1))), (await back(new ArrayBuffer(0))).length,
       data.outputs.map(({ name, bytes }) => [name, String(bytes)]), files];`,
    bare,
  );
  assert.deepEqual(await client.value(source), [
    true,
    "砂",
    "bc",
    0,
    [
      ["a", "a"],
      ["b/c", "b/c"],
    ],
    [],
  ]);
  assert.deepEqual([staged(home), snapshot(home.real("/Temp"))], [[], {}]);

  home.place("/Documents/a.txt", "a");
  const input = "/Documents/a.txt";
  const reads = { ...bare, fsEnabled: true };
  assert.match(
    (await call("copy", { input }, bare)).message,
    /^permission_denied: .*fsEnabled: true/,
  );
  assert.match(
    (await call("copy", { input: "/Documents/none" }, bare)).message,
    /^permission_denied/,
  );
  assert.match(
    (await call("copy", { input, output: "/Temp/a.txt" }, reads)).message,
    /^permission_denied: .*fsWriteEnabled: true.*data\.bytes/,
  );
  assert.deepEqual((await call("copy", { input }, reads)).data.bytes.data, [97]);
});

test("a tool gets only the plugins that its metadata names", async (t) => {
  const { client, call, home } = await start(t);
  for (const metadata of [
    {},
    { fsWriteEnabled: true },
    { fsEnabled: true, capabilities: ["default"] },
  ]) {
    assert.match(
      (await call("echo", {}, metadata)).message,
      /^permission_denied: .*capabilities: \["default", "trial"\]/,
    );
  }
  assert.equal((await call("echo", {}, { capabilities: ["default", "trial"] })).isError, false);
  assert.match(
    textOf(await client.eval(trialTool("", { capabilities: ["trail"] }))),
    /^invalid_tool: .*"trail", but no such plugin/,
  );
  assert.match(
    await client
      .value(
        tool(
          "return [early.message];",
          WRITES,
          'import { trial } from "@deeptask/sandbox"; const early = await trial.echo({});',
        ),
      )
      .then(String),
    /^permission_denied: Top-level code/,
  );

  await client.eval(trialTool("", {}), { sandboxId: "a" });
  assert.match(
    textOf(await client.eval(trialTool("", { capabilities: ["trial"] }), { sandboxId: "a" })),
    /did not ask for the plugin "trial"/,
  );
  assert.match(
    await home.ok(
      "install",
      home.file("a.mjs", trialTool("", { name: "a", capabilities: ["trial"] })),
    ),
    /plugins: trial/,
  );
});

test("a plugin that crashes, hangs or eats memory fails one call", async (t) => {
  const { client, home } = await start(t);
  await home.ok("config", "set", "limits.cpu-window-seconds", "1");
  const source = trialTool(`
    const both = async (end) => (await Promise.all([trial.make({ end }), trial.make({})])).map(({ message }) => message);
    const stop = await trial.make({ end: "spin", signal: AbortSignal.timeout(1500) });
    return [await both("crash"), await both("hang"), await both("eat"), await both("eat in a child"), [stop.message, (await trial.make({})).message]];`);
  const results = await client.value(source, { waitMs: 50_000 });
  const memory = /^memory_limit: The plugin trial used more than its own 100 MB/;
  [
    /^tool_error: The plugin trial failed\. The sandbox crashed/,
    /^timeout: The plugin trial hung for 1 s/,
    memory,
    memory,
    /^cancelled: /,
  ].forEach((message, i) => {
    assert.match(results[i][0], message);
    assert.equal(results[i][1], "Done.");
  });
});

test("calls share a sandbox in turn, get more in parallel, and lose them with the run", async (t) => {
  const { client, home } = await start(t);
  const counts = trialTool(`
    const count = async () => (await trial.make({})).data.calls;
    return [await count(), await count(), (await Promise.all(Array.from({ length: 50 }, count))).filter((n) => n === 1).length];`);
  assert.deepEqual(await client.value(counts), [1, 2, 1]);
  assert.deepEqual(await client.value(counts), [1, 2, 1]);

  const spinning = (metadata) =>
    trialTool('await trial.make({ names: ["a"], end: "spin" });', { ...WRITES, ...metadata });
  const { taskId } = (await client.eval(spinning(), { waitMs: 0 })).structuredContent;
  const { progress } = await until(async () => {
    const { structuredContent } = await client.call("get_call_tool_result", { taskId, waitMs: 0 });
    return structuredContent.progress && structuredContent;
  }, "progress arrives");
  assert.deepEqual(
    [progress.total, progress.message, home.hosts().length],
    [1e15, "trial.make", 1],
  );
  const [used] = home.hosts();
  await client.call("cancel_task", { taskId });
  await until(() => !isAlive(used.pid), "the plugin is gone");
  assert.deepEqual(staged(home), []);

  const { content } = await client.eval(spinning({ defaultTimeout: 1000 }));
  assert.match(content[0].text, /^timeout: /);
  assert.match(content[1].text, /trial\.make had not answered when the run ended/);
});

test("of spares that are too large together, the latest stays", { skip: SANITIZED }, async (t) => {
  const home = Home.for(t);
  const client = await home.connect();
  const importing = (names) =>
    client.value(tool("return 1;", {}, `import { ${names} } from "@deeptask/sandbox";`));
  const has = ({ pid }, id) => fs.existsSync(`/proc/${pid}/root/plugin/${id}.so`);

  await importing("image, video, document");
  await importing("archive");
  await until(() => home.hosts().some((host) => has(host, "archive")), "the last has started");
  await until(() => home.hosts().length < 4 && home.activeHosts().length === 0, "some have gone");
  assert.ok(home.hosts().some((host) => has(host, "archive")));
});

test("a plugin reads what its call names, and nothing else", async (t) => {
  const { home: installed, parts } = Home.installed(t);
  const { call, home } = await start(t, installed);
  for (const name of ["in/b", "in/a/c", "input", "other"]) {
    home.place(`/Documents/${name}`, name);
  }
  fs.symlinkSync("../other", home.real("/Documents/in/link"));

  const { data } = await call("walk", { input: "/Documents/in" });
  assert.deepEqual(Object.entries(data), [
    ["/Documents/in", 1],
    ["/Documents/in/a", 1],
    ["/Documents/in/a/c", "in/a/c"],
    ["/Documents/in/b", "in/b"],
    ["/Documents/in/link", 2],
  ]);

  const asked = {
    ...{
      "/Documents/in/b": "ok",
      "/Documents/in/link": "ELOOP",
      "/Documents/in/a": "EISDIR",
      "bytes-1": "EACCES",
    },
    ...{
      "/Documents/other": "EACCES",
      "/Documents/input": "EACCES",
      "/Documents/in/../other": "EACCES",
    },
  };
  assert.deepEqual(
    (await call("pry", { input: "/Documents/in", ask: Object.keys(asked) })).data,
    asked,
  );

  const hidden = [
    home.real("/Documents/in/b"),
    "/Documents/in/b",
    home.folder,
    path.join(parts, "plugins"),
    "/etc/hostname",
    "/proc/self",
    "/home",
    "/usr/bin",
  ];
  const opened = {
    "/plugin/trial.so": "ok",
    "/etc/passwd": "ok",
    ...Object.fromEntries(hidden.map((each) => [each, "ENOENT"])),
  };
  assert.deepEqual(
    (await call("pry", { input: "/Documents/in", open: Object.keys(opened) })).data,
    opened,
  );

  assert.deepEqual((await call("pry", { input: "/Documents/input" })).data, {
    ...{
      "read input": "ok",
      "write input": "EBADF",
      "chmod input": "EPERM",
      "chmod input by the newer call": "ENOSYS",
    },
    ...{ "touch input": "EPERM", "flag input": "EPERM", "lease input": "EPERM" },
    ...{
      "create in /tmp": "ok",
      "overfill /tmp": "ENOSPC",
      "create in /": "EROFS",
      "create in /dev/shm": "EROFS",
      "create in /plugin": "EROFS",
    },
    ...{
      "inet socket": "EPERM",
      "netlink socket": "EPERM",
      "unix socket": "ok",
      unshare: "EPERM",
      clone3: "ENOSYS",
    },
    ...{
      ptrace: "EPERM",
      io_uring: "EPERM",
      memfd: "EPERM",
      "set limit": "EPERM",
      "get limit": "ok",
    },
  });
});

test("a plugin has the network only by its manifest and the tool's own hosts", async (t) => {
  const { client, call, home } = await start(t);
  const { port, requests, close } = await listen(
    http.createServer((request, response) => response.end()),
  );
  const host = `127.0.0.1:${port}`;
  t.after(close);
  await home.ok("config", "set", "network.allow-private", host);
  const online = { ...WRITES, networkEnabled: true, domainsAllowed: [host] };
  const request = {
    method: "network.request",
    params: { url: `http://${host}/`, method: "GET", headers: [] },
  };

  assert.equal((await call("call", request)).data.outcome, "network_denied");
  assert.equal(
    (await call("call", { method: "files.list", params: { path: "/" } }, online)).data.outcome,
    "permission_denied",
  );
  assert.equal(requests.length, 0);
  const source = trialTool(
    "const events = []; return [(await trial.call({ ...input, onEvent: (event) => events.push(event) })).data, events];",
    online,
  );
  assert.deepEqual(await client.value(source, { arguments: request }), [
    { outcome: "ok" },
    [{ name: "response" }],
  ]);

  home.place("/Documents/in/private.txt", "private");
  const own = trialTool(
    "const { files } = await trial.make({ names: ['a'] }); return trial.copy({ input: files[0] });",
    online,
  );
  assert.equal((await client.value(own)).isError, false);
  assert.match(
    (await call("copy", { input: "/Documents/in/private.txt" }, online)).message,
    /^approval_required: /,
  );
  assert.match(
    (await call("walk", { input: "/Documents/in" }, online)).message,
    /^approval_required: /,
  );
  await home.ok("approve", host, "--yes");
  assert.equal(
    (await call("walk", { input: "/Documents/in" }, online)).data["/Documents/in/private.txt"],
    "private",
  );
});

test("a sanitizer's report from a plugin reaches the log", { skip: !SANITIZED }, async (t) => {
  const { home, client } = await start(t);
  for (const [end, report] of [
    ["read past a block", /AddressSanitizer: heap-buffer-overflow[^]*trial\.so/],
    ["overflow", /runtime error: signed integer overflow/],
  ]) {
    await client.value(trialTool("await trial.make(input).catch(() => {}); return 0;"), {
      arguments: { end },
    });
    assert.match(home.log(), report);
  }
  // Closing the home would fail the test.
  fs.truncateSync(path.join(home.folder, "sunabad.log"));
});
