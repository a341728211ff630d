// tools.call of installed tools: results, and how a run and its calls are one task.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { caught, idOf, setUp, source } from "./support/calls.js";
import { ELICITING_CLIENTS } from "./support/eliciting.js";
import { snapshot, until } from "./support/home.js";
import { assertError, textOf } from "./support/mcp.js";

const HANG = "await new Promise((resolve) => setTimeout(resolve, 1e6));";
const valueOf = (result) => {
  assert.equal(result.isError, false, textOf(result));
  return JSON.parse(result.content[0].text);
};

test("a call gives the structured content, or the text, or the whole result", async (t) => {
  const { install, run } = await setUp(t);
  await install("echo", "return input.value;");
  const image = { type: "image", data: "AAE=", mimeType: "image/png" };
  const text = (text) => ({ type: "text", text });

  for (const [value, plain, raw] of [
    [{ a: 1 }, { a: 1 }, { content: [text('{"a":1}')], structuredContent: { a: 1 } }],
    ["砂\0場", "砂\0場", { content: [text("砂\0場")] }],
    [[1], "[1]", { content: [text("[1]")] }],
    [undefined, "", { content: [] }],
    [
      { content: [text("a"), image, text("b")] },
      "a\nb",
      { content: [text("a"), image, text("b")] },
    ],
  ]) {
    const body =
      'return [await tools.call("echo", input), await tools.call("echo", input, { raw: true })];';
    assert.deepEqual(valueOf(await run(body, {}, { arguments: { value } })), [
      plain,
      { ...raw, isError: false },
    ]);
  }
});

test("a call rejects with the code of its failure", async (t) => {
  const { install, run } = await setUp(t);
  await install("strict", "return {};", { inputSchema: { required: ["a"] } });
  await install("thrower", 'throw new Error("No luck");');
  await install(
    "failer",
    'return { isError: true, content: [{ type: "text", text: "Sold out" }] };',
  );
  await install("fetcher", 'await fetch("https://a.test/");');
  await install("slow", HANG, { defaultTimeout: 1000 });
  await install("unset", "", { settingsSchema: { required: ["key"] } });

  const codes = {
    strict: "invalid_arguments",
    thrower: "tool_error",
    failer: "tool_error",
    fetcher: "network_denied",
    slow: "timeout",
    unset: "settings_required",
    absent: "not_found",
  };
  const result = await run(
    `const codes = {};
    for (const name of input.names) codes[name] = ${caught("tools.call(name)")};
    return codes;`,
    {},
    { arguments: { names: Object.keys(codes) } },
  );
  assert.deepEqual(valueOf(result), codes);
  assert.match(
    textOf(result),
    /Failed calls:\nsettings_required: unset: .*sunaba settings set unset key/,
  );

  assertError(
    await run('await tools.call("thrower");'),
    "tool_error",
    /^tool_error: thrower: Error: No luck/,
  );
  assertError(await run('await tools.call("strict");'), "invalid_arguments", /strict: /);
  assertError(
    await run('await tools.call("strict", [1]);'),
    "tool_error",
    /takes a string and an object/,
  );
  assert.deepEqual(
    valueOf(
      await run(`return [
        await tools.call("failer").catch((error) => [error.message, error.result.isError]),
        (await tools.call("failer", {}, { raw: true })).isError];`),
    ),
    [["failer: Sold out", true], true],
  );
});

test("only what toolsAllowed covers can be called", async (t) => {
  const { client, install, run } = await setUp(t);
  await install("report_a", "return 'a';");
  await install("other", "return 'b';");
  const calling = (toolsAllowed, name) =>
    run(`return [${caught("tools.call(input.name)")}];`, { toolsAllowed }, { arguments: { name } });

  for (const [allowed, name, outcome] of [
    [["report_a"], "report_a", "a"],
    [["report_*"], "report_a", "a"],
    [["*"], "other", "b"],
    [["report_*"], "other", "permission_denied"],
    [["report"], "report_a", "permission_denied"],
    [[], "other", "permission_denied"],
    [["*"], "tracker/search", "permission_denied"],
    [["tracker/*"], "tracker2/search", "permission_denied"],
    [["tracker/*"], "tracker/search", "not_found"],
  ]) {
    assert.deepEqual(valueOf(await calling(allowed, name)), [outcome], `${allowed} ${name}`);
  }
  for (const pattern of ["*/*", "a*b", "tracker/", "/a", "Page Title", "a/**"]) {
    assertError(await calling([pattern], "other"), "invalid_tool", /toolsAllowed/);
  }
  assertError(await run("", { allowedTools: [] }), "invalid_tool", /Write toolsAllowed/);
  assertError(
    await client.eval(`${source("", { toolsAllowed: ["*"] })} await tools.call("other");`),
    "permission_denied",
    /Top-level/,
  );

  await run("", { toolsAllowed: ["report_*"] }, { sandboxId: "s" });
  assert.equal((await run("", { toolsAllowed: ["report_a"] }, { sandboxId: "s" })).isError, false);
  assertError(await run("", { toolsAllowed: ["*"] }, { sandboxId: "s" }), "permission_denied");
});

test("a called tool has its own permissions and state, and its caller gets none of them", async (t) => {
  const { home, install, run } = await setUp(t);
  home.place("/Documents/a", "mine");
  await install(
    "reader",
    `await tool.state.set("n", ((await tool.state.get("n")) ?? 0) + 1);
    return { text: await fs.readFile("/Documents/a", "utf8"), n: await tool.state.get("n"), seen: typeof mark };`,
    { fsEnabled: true },
  );
  await install("bare", `return [${caught('fs.readFile("/Documents/a")')}];`);

  assert.deepEqual(
    valueOf(
      await run(`globalThis.mark = 1;
        await tools.call("reader");
        return [await tools.call("reader"), ${caught('fs.readFile("/Documents/a")')}];`),
    ),
    [{ text: "mine", n: 2, seen: "undefined" }, "permission_denied"],
  );
  assert.equal(
    textOf(await run('return tools.call("bare");', { fsEnabled: true })),
    '["permission_denied"]',
  );
});

test("a caller passes on a $file only if it may read that itself", async (t) => {
  const { home, install, run } = await setUp(t);
  home.place("/Documents/a", "mine");
  await install("decode", "return atob(input.file);", {
    inputSchema: { properties: { file: { type: "string", contentEncoding: "base64" } } },
  });
  const body = 'return tools.call("decode", { file: { $file: "/Documents/a" } });';

  assertError(await run(body), "permission_denied", /fsEnabled/);
  assert.equal(textOf(await run(body, { fsEnabled: true })), "mine");
  assert.equal(
    textOf(await run(body, {}, { arguments: { file: { $file: "/Documents/a" } } })),
    "mine",
  );
});

test("the history shows the calls under their caller, and its receipt has theirs", async (t) => {
  const { home, client, install, run, taskOf } = await setUp(t);
  await install("leaf", 'console.log("in leaf"); await fs.writeFile(input.path, "x");', {
    fsWriteEnabled: true,
  });
  await install("middle", 'await tools.call("leaf", input);', { toolsAllowed: ["leaf"] });
  const result = await run(`
    await tools.call("middle", { path: "/Documents/a" });
    for (let i = 0; i < 10; i++) await tools.call("leaf", { path: "/Temp/b" });
    await tools.call("leaf", { path: "/Nowhere/c" }).catch(() => {});`);
  const id = idOf(result);
  assert.doesNotMatch(textOf(result), /in leaf/);

  const { calls, receipt } = await taskOf(id);
  assert.deepEqual(
    calls.map(({ taskId, parentTaskId, name, caller }) => [
      taskId.slice(id.length),
      parentTaskId.slice(id.length),
      name,
      caller,
    ]),
    [
      [".1", "", "middle", "tool"],
      [".1.1", ".1", "leaf", "tool"],
      ...Array.from({ length: 11 }, (_, i) => [`.${i + 2}`, "", "leaf", "tool"]),
    ],
  );
  assert.deepEqual(receipt.calls, [
    { name: "middle", count: 1, failures: 0 },
    { name: "leaf", count: 12, failures: 1 },
  ]);
  assert.deepEqual(receipt.filesWritten, ["/Documents/a", "/Temp/b"]);
  assert.deepEqual((await taskOf(`${id}.1`)).receipt.filesWritten, ["/Documents/a"]);

  const { tasks } = await client.ok("list_tasks", {});
  assert.deepEqual([tasks.length, tasks[0].calls.length], [1, 10]);
  assert.equal((await client.ok("list_tasks", { name: "leaf" })).tasks.length, 12);
  assert.match(
    await home.ok("history"),
    new RegExp(
      `\\(script\\)\n  ${id}.1  completed  middle\n    ${id}.1.1  completed  leaf\n.*And 3 more`,
      "s",
    ),
  );
  assert.match(
    await home.ok("task", id),
    /\.12 {2}failed {2}leaf\n.*Called: {2}leaf, 12 times, 1 failed\n/s,
  );
  assert.match(await home.ok("task", `${id}.1.1`), /Console:\nin leaf/);
});

const EDITS = {
  append: 'await fs.appendFile("/Documents/log", input.text);',
  move: 'await fs.rename("/Documents/old", "/Documents/new"); await tool.state.set("moved", true);',
  count:
    'await tool.state.set("n", ((await tool.state.get("n")) ?? 0) + 1); return tool.state.get("n");',
};
const EDIT_ALL = `
  await tools.call("append", { text: "1" });
  await fs.appendFile("/Documents/log", "2");
  await Promise.all([tools.call("append", { text: "3" }), tools.call("move")]);
  await fs.appendFile("/Documents/new", "!");
  await fs.writeFile("/Documents/gone", "");
  await fs.rm("/Documents/gone");
  return [await tools.call("count"), await tools.call("count"), await fs.readFile("/Documents/log", "utf8")];`;

async function setUpEdits(t) {
  const parts = await setUp(t);
  const { home, install } = parts;
  home.place("/Documents/log", "0");
  home.place("/Documents/old", "old");
  for (const [name, body] of Object.entries(EDITS)) {
    await install(name, body, { fsWriteEnabled: true });
  }
  const tree = () => snapshot(home.real("/Documents"));
  return { ...parts, tree, before: tree(), after: { "/log": "0123", "/new": "old!" } };
}

test("undoing a run takes back what its calls changed", async (t) => {
  const { client, run, tree, before, after } = await setUpEdits(t);
  const id = idOf(await run(EDIT_ALL, { fsWriteEnabled: true }));
  assert.deepEqual(tree(), after);

  assertError(
    await client.call("undo_task", { taskId: `${id}.1` }),
    "invalid_arguments",
    new RegExp(`Undo the task ${id},`),
  );
  const { taskId, skipped } = await client.ok("undo_task", { taskId: id });
  assert.deepEqual([skipped, tree()], [[], before]);
  await client.ok("undo_task", { taskId });
  assert.deepEqual(tree(), after);

  // Also when the caller has no files of its own.
  await client.ok("undo_task", {
    taskId: idOf(await run('await tools.call("append", { text: "x" });')),
  });
  assert.deepEqual(tree(), after);
});

test("a rehearsal covers its calls, with each tool's state", async (t) => {
  const { client, install, run, tree, before, after } = await setUpEdits(t);
  const rehearse = () => run(EDIT_ALL, { fsWriteEnabled: true }, { dryRun: true });
  const stale = await rehearse();
  assert.deepEqual([valueOf(stale), tree()], [["1", "2", "0123"], before]);

  await install("count", `${EDITS.count} // Edited`);
  assertError(await client.call("apply_task", { taskId: idOf(stale) }), "busy", /source of count/);

  const { taskId } = await client.ok("apply_task", { taskId: idOf(await rehearse()) });
  assert.deepEqual([tree(), textOf(await client.call("count", {}))], [after, "3"]);
  await client.ok("undo_task", { taskId });
  assert.deepEqual(tree(), before);

  await install("poster", 'await fetch("https://a.test/", { method: "POST" });', {
    networkEnabled: true,
    domainsAllowed: ["a.test"],
  });
  assertError(
    await run('await tools.call("poster");', {}, { dryRun: true }),
    "permission_denied",
    /rehearsed/,
  );
});

test("whatever ends a run ends its calls", async (t) => {
  const { home, client, install, run, taskOf } = await setUp(t);
  await install("leaf", `await fs.writeFile("/Temp/began", ""); ${HANG}`, { fsWriteEnabled: true });
  await install("middle", 'await Promise.all([tools.call("leaf"), tools.call("leaf")]);', {
    toolsAllowed: ["leaf"],
  });
  const statuses = async (id) => {
    const task = await taskOf(id);
    return [task, ...(task.calls ?? [])].map(({ status }) => status);
  };
  const start = async () => {
    const { taskId } = (await run('await tools.call("middle");', {}, { waitMs: 0 }))
      .structuredContent;
    await until(
      async () => `${await statuses(taskId)}` === `${Array(4).fill("running")}`,
      "all run",
    );
    return taskId;
  };

  const cancelled = await start();
  await client.ok("cancel_task", { taskId: cancelled });
  assert.deepEqual(await statuses(cancelled), Array(4).fill("cancelled"));

  const late = await run('await tools.call("leaf");', { defaultTimeout: 1000 });
  assertError(late, "timeout");
  assert.deepEqual(await statuses(idOf(late)), ["failed", "cancelled"]);

  const hasty = await run(
    'tools.call("leaf"); await new Promise((resolve) => setTimeout(resolve, 50));',
  );
  assert.match(textOf(hasty), /did not happen: a call of leaf\. Await/);
  assert.deepEqual(await statuses(idOf(hasty)), ["completed", "cancelled"]);

  const aborted = await run(
    'return tools.call("leaf", {}, { signal: AbortSignal.timeout(50) }).catch((error) => error.name);',
  );
  assert.equal(aborted.content[0].text, "TimeoutError");
  assert.deepEqual(await statuses(idOf(aborted)), ["completed", "cancelled"]);

  const interrupted = await start();
  await home.ok("stop");
  const [task] = (await home.json("history")).tasks;
  assert.deepEqual(
    [task.taskId, ...[task, ...task.calls].map(({ status }) => status)],
    [interrupted, ...Array(4).fill("interrupted")],
  );
});

test("a rehearsal's queued calls can be cancelled while the files are busy", async (t) => {
  const { home, install, run } = await setUp(t);
  await home.ok("config", "set", "limits.concurrent-runs", "3");
  await install("brief", "");
  await install(
    "busy",
    'for (let i = 0; i < 20; i++) await fs.writeFile("/Temp/a", new Uint8Array(4e6));',
    { fsWriteEnabled: true },
  );
  const body = `const busy = tools.call("busy");
    for (let round = 0; round < 10; round++) {
      const signal = AbortSignal.timeout(5);
      await Promise.allSettled(Array.from({ length: 20 }, () => tools.call("brief", {}, { signal })));
    }
    await busy;
    return "survived";`;
  assert.equal((await run(body, {}, { dryRun: true, waitMs: 50_000 })).content[0].text, "survived");
});

test("calls nest 8 deep, also of a tool that runs one at a time", async (t) => {
  const { client, install } = await setUp(t);
  await install("down", 'return input.n > 0 ? tools.call("down", { n: input.n - 1 }) : "bottom";', {
    toolsAllowed: ["down"],
    concurrency: 1,
  });
  assert.equal(textOf(await client.call("down", { n: 8 })), "bottom");
  assertError(await client.call("down", { n: 9 }), "too_large", /nest 8 deep/);
});

test("callers that fill every place and all of the memory still get their calls", async (t) => {
  const { home, client, install, run } = await setUp(t);
  await home.ok("config", "set", "limits.concurrent-runs", "2");
  await install(
    "fan",
    `const parts = input.n > 0 ? await Promise.all([0, 1].map(() => tools.call("fan", { n: input.n - 1 }))) : [];
    return { size: parts.reduce((sum, { size }) => sum + size, 1) };`,
    { toolsAllowed: ["fan"], memoryLimit: 2048, defaultTimeout: 60000 },
  );
  const results = await Promise.all(Array.from({ length: 6 }, () => client.ok("fan", { n: 2 })));
  assert.deepEqual(results, Array(6).fill({ size: 7 }));

  // One chain that is over any budget of up to 16 GB.
  await install("chain", 'return input.n > 0 ? tools.call("chain", { n: input.n - 1 }) : {};', {
    toolsAllowed: ["chain"],
    memoryLimit: 2048,
  });
  await Promise.all([client.ok("chain", { n: 8 }), client.ok("chain", { n: 8 })]);

  await install("same", "return input;");
  const many = await run(
    `const arg = {};
    const all = await Promise.all(Array.from({ length: 100 }, (_, i) => tools.call("same", Object.assign(arg, { i }))));
    return all.map(({ i }) => i);`,
    { defaultTimeout: 60000 },
  );
  assert.deepEqual(valueOf(many), [...Array(100).keys()]);
});

test("concurrency holds for called tools, and a circle of turns fails one call", async (t) => {
  const { client, install, run } = await setUp(t);
  await install(
    "counter",
    `const n = (await tool.state.get("n")) ?? 0;
    await new Promise((resolve) => setTimeout(resolve, 10));
    await tool.state.set("n", n + 1);
    return n + 1;`,
    { concurrency: 1 },
  );
  const counts = await Promise.all(
    [0, 1].map(async () =>
      valueOf(await run('return Promise.all([0, 1, 2].map(() => tools.call("counter")));')),
    ),
  );
  assert.deepEqual(counts.flat().sort(), ["1", "2", "3", "4", "5", "6"]);

  // Each waits until the other holds its turn, and then calls it.
  for (const [name, other] of [
    ["ping", "pong"],
    ["pong", "ping"],
  ]) {
    await install(
      name,
      `if (input.isCalled) return "called";
      await fs.writeFile("/Temp/${name}", "");
      while (!(await fs.stat("/Temp/${other}").catch(() => false)));
      return ${caught(`tools.call("${other}", { isCalled: true })`)};`,
      { toolsAllowed: [other], concurrency: 1, fsWriteEnabled: true },
    );
  }
  const outcomes = await Promise.all(["ping", "pong"].map((name) => client.call(name, {})));
  assert.deepEqual(outcomes.map(({ content }) => content[0].text).sort(), ["busy", "called"]);
});

for (const [era, [makeClient, Transport, method]] of Object.entries(ELICITING_CLIENTS)) {
  test(`a ${era} client is asked the questions of called tools, with all clocks stopped`, async (t) => {
    const { home, install } = await setUp(t);
    await install("asker", "return tool.ask({ message: input.message });", {
      defaultTimeout: 1500,
    });
    const client = makeClient();
    const messages = [];
    client.setRequestHandler(method, async ({ params }) => {
      await sleep(messages.push(params.message) === 1 ? 2500 : 0);
      return { action: "accept", content: { answer: params.message.at(-1) } };
    });
    home.beforeClosing(() => client.close());
    await client.connect(new Transport({ command: home.program("sunaba-mcp"), env: home.env }));

    const content = source(
      'return Promise.all(["a", "b"].map((message) => tools.call("asker", { message })));',
      {
        toolsAllowed: ["asker"],
        defaultTimeout: 2000,
      },
    );
    assert.equal(
      textOf(await client.callTool({ name: "eval_tool_script", arguments: { content } })),
      '["a","b"]',
    );
    assert.match(messages[0], /asker asks/);
  });
}

test("when a call that asks is cancelled, the next question is put", async (t) => {
  const { home, client, install, run } = await setUp(t);
  await install("asker", "return tool.ask({ message: input.message });");
  const call = run(
    `return Promise.all(["a", "b"].map(async (message) => ${caught('tools.call("asker", { message })')}));`,
  );
  const open = (other) =>
    until(
      async () => (await home.json("answer")).questions.find(({ message }) => message !== other),
      "it asks",
    );

  const first = await open();
  await client.ok("cancel_task", { taskId: `${first.taskId}.${first.message === "a" ? 1 : 2}` });
  await home.ok("answer", (await open(first.message)).taskId, { input: "yes\n" });
  assert.deepEqual(valueOf(await call).sort(), ["cancelled", "yes"]);
});
