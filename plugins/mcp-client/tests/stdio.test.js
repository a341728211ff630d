// A server that is a program: its life, its secrets, and the ways in which it goes wrong.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { SLOW, isAlive, tool, until } from "../../../tests/e2e/support/home.js";
import { textOf } from "../../../tests/e2e/support/mcp.js";
import { filesWith } from "../../accounts/tests/support.js";
import { MODERN } from "./mock.js";
import { SECRET, assertFails, assertRefused, calling, mockCommand, setUp } from "./support.js";

const untilGone = (pids) => until(() => !pids.some(isAlive), "its processes are gone");

test("it starts at first use, with the PATH, folder and umask of whoever added it", async (t) => {
  const { home, call } = await setUp(t);
  const [node, ...args] = mockCommand();
  const folder = fs.realpathSync(home.scratch) + "/project";
  home.file("project/bin/my-server", `#!/bin/sh\nexec ${node} "$@"\n`, { mode: 0o755 });
  const env = { ...home.env, PATH: `${folder}/bin:/bin`, OTHER_KEY: SECRET };
  const adding = [
    "server",
    "add",
    "mock",
    "--env",
    "A=b=c",
    "--",
    "my-server",
    ...args,
    "--json",
    "a b",
  ];

  await assertRefused(
    home.cli(...adding),
    /^not_found: There is no program "my-server" in your PATH/,
  );
  const umask = process.umask(0o027);
  const added = home.ok(...adding, { env, cwd: folder });
  process.umask(umask);
  assert.match(await added, /your own program, and runs outside the sandbox/);
  assert.ok(!fs.existsSync(`${folder}/starts`));

  const about = await call("mock/about");
  delete about.env.PWD;
  assert.deepEqual(about, {
    pid: (await call("mock/about")).pid,
    folder,
    env: { A: "b=c", HOME: home.scratch, PATH: env.PATH },
    args: ["--json", "a b"],
    umask: 0o027,
  });

  await home.ok("stop");
  fs.rmSync(`${folder}/bin/my-server`);
  await assertRefused(home.cli("server", "check", "mock"), /Cannot run .*my-server: No such file/);
});

test("its arguments and variables are encrypted, and its secrets are masked", async (t) => {
  const { home, attempt, call } = await setUp(t);
  const values = [
    "asked-for-1",
    "asked-for-2",
    "by-its-name",
    "in-an-option",
    "in-a-url",
    "not-a-secret",
  ];
  await home.ok(
    ...["server", "add", "mock", "--secret", "ONE", "--secret", "TWO"],
    ...[
      "--env",
      `NOTE_TOKEN=${values[2]}`,
      "--env",
      `MAX_TOKENS=${values[5]}`,
      "--",
      ...mockCommand(),
    ],
    ...["--api-key", values[3], `postgres://me:${values[4]}@db/`],
    { input: `${values[0]}\n${values[1]}\n` },
  );
  assert.deepEqual(
    [...values, "mock-stdio.js"].flatMap((text) => filesWith(home, text)),
    [],
  );
  const words = values.join(" ");
  const masked = `${"[secret] ".repeat(5)}not-a-secret`;

  assert.equal((await call("mock/about")).env.TWO, "[secret]");
  assert.deepEqual(await call("mock/echo", { words }), { words: masked });
  assert.ok((await attempt("mock/refuse", { code: 1, message: words })).message.endsWith(masked));
  assert.ok((await attempt("mock/crash", { words })).message.endsWith(masked));
  assert.match(await home.ok("server", "check", "mock"), /The mock's echo. \[secret\]/);

  await home.ok("server", "renew", "mock", "--secret", "ONE", "--env", "MAX_TOKENS=changed", {
    input: SECRET,
  });
  const { env } = await call("mock/about");
  assert.deepEqual([env.ONE, env.TWO, env.MAX_TOKENS], ["[secret]", "[secret]", "changed"]);
  assert.deepEqual(await call("mock/echo", { old: values[0] }), { old: values[0] });
  assert.deepEqual(filesWith(home, SECRET), []);
});

test("a crash fails the call that was open, which is not repeated, and the next starts it again", async (t) => {
  const { addMock, attempt, call, count } = await setUp(t);
  await addMock();
  const first = await call("mock/about");
  const outcome = await attempt("mock/crash", { words: "Out of tea" });
  assertFails(outcome, "tool_error", /server mock exited with status 3.*stderr:\nOut of tea$/s);
  assert.notEqual((await call("mock/about")).pid, first.pid);
  assertFails(
    await attempt("mock/crash", { words: "", signal: "SIGKILL" }),
    "tool_error",
    /by SIGKILL/,
  );
  assert.deepEqual([count("starts"), count("crashes")], [2, 2]);
});

for (const [how, end] of Object.entries({
  "it has been idle": () => {},
  "it crashes": ({ attempt }) => attempt("mock/crash", { words: "" }),
  "it is removed": ({ home }) => home.ok("server", "rm", "mock"),
  "the daemon is killed": ({ home }) => process.kill(home.daemons()[0], "SIGKILL"),
  async "the daemon stops"({ home }, pids) {
    await home.ok("stop");
    assert.deepEqual(pids.filter(isAlive), []);
  },
})) {
  test(`no process is left once ${how}`, async (t) => {
    const context = await setUp(t);
    if (how.includes("idle")) {
      await context.home.ok("config", "set", "mcp-client.idle-seconds", "3");
    }
    await context.addMock();
    const { pids } = await context.call("mock/breed");
    assert.equal(pids.filter(isAlive).length, 4);
    await end(context, pids);
    await untilGone(pids);
  });
}

test("it is not idle while a call is open", async (t) => {
  const { home, addMock, call, count } = await setUp(t);
  await home.ok("config", "set", "mcp-client.idle-seconds", "1");
  await addMock();
  await Promise.all([
    call("mock/work", { steps: 1, ms: 3000 }),
    call("mock/work", { steps: 1, ms: 1500 }).then(() => call("mock/echo")),
  ]);
  assert.equal(count("starts"), 1);
});

test("one that has frozen is replaced, but not one that is only slow at a call", async (t) => {
  const { home, addMock, attempt, call, client } = await setUp(t);
  await addMock();
  const { pid } = await call("mock/about");
  await home.ok("config", "set", "mcp-client.timeout-seconds", "1");
  assertFails(await attempt("mock/hang"), "timeout", /server mock/);
  await call("mock/work", { steps: 10, ms: 200 });
  assert.equal((await call("mock/about")).pid, pid);

  // It reads no more, so this fills its socket.
  const body = `return (await Promise.allSettled([tools.call("mock/freeze"),
    tools.call("mock/echo", { text: "x".repeat(5e6) })])).map(({ reason }) => reason.code);`;
  assert.deepEqual(await client.value(calling(body)), ["timeout", "timeout"]);
  await untilGone([pid]);
  await home.ok("config", "unset", "mcp-client.timeout-seconds");
  assert.notEqual((await call("mock/about")).pid, pid);
});

for (const [what, flood] of Object.entries({
  rubbish: { fd: 1, line: "y" },
  "broken messages": { fd: 1, line: '{"jsonrpc":"2.0","id":0,"result":' },
  notifications: { fd: 1, line: '{"method":"notifications/tools/list_changed"}' },
  requests: { fd: 1, line: '{"id":1,"method":"elicitation/create","params":{"mode":"url"}}' },
  stderr: { fd: 2, line: "Something is wrong" },
})) {
  test(`a flood of ${what} holds up nothing else`, async (t) => {
    const { home, client, addMock, call } = await setUp(t);
    await addMock();
    await home.ok("server", "add", "other", "--", ...mockCommand());
    const { pid } = await call("mock/about");
    const flooding = client.eval(calling(`await tools.call("mock/flood", input);`), {
      arguments: flood,
    });
    await until(() => fs.readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8"), "it floods");

    for (let n = 0; n < 5; n++) {
      assert.deepEqual(await call("other/echo", { n }), { n });
      assert.equal(await client.value(tool(`return ${n};`)), n);
    }
    await home.ok("server", "rm", "mock");
    assert.match(textOf(await flooding), /changed or removed the server mock/);
    await untilGone([pid]);
  });
}

test("an answer that is broken or too large fails its own call at once", async (t) => {
  const { addMock, attempt, call, count } = await setUp(t);
  await addMock();
  const raw = (text, size) => attempt("mock/raw", { text, size });
  const answer = '{"jsonrpc":"2.0","id":ID,"result":{"content":[],"pad":"PAD"}}';

  assertFails(await raw('{"jsonrpc":"2.0","id":ID,"result":NaN}'), "tool_error", /not valid JSON/);
  assertFails(
    await raw('{"jsonrpc":"2.0","id":ID,"result":[]}'),
    "tool_error",
    /not an MCP result/,
  );
  assertFails(await raw(answer, 65 * 2 ** 20), "too_large", /server mock is over 64 MB/);
  assert.deepEqual(await raw(`Hello\n[]\n7\n{"id":-1,"result":{}}\n[${answer}]`, 2 ** 20), {
    content: [],
    isError: false,
  });
  await call("mock/echo");
  assert.equal(count("starts"), 1);
});

for (const [title, options, starts] of [
  ["a legacy one that exits at the probe", { atProbe: "exits" }, 2],
  ["a legacy one that ignores the probe", { atProbe: "is silent" }, 1],
  ["a modern one that is slow to start", { revision: MODERN, startMs: 2500 }, 1],
]) {
  test(`${title} is reached`, async (t) => {
    const { home, addMock, call, count } = await setUp(t);
    await addMock("stdio", options);
    const { protocolVersion } = await home.json("server", "check", "mock");
    assert.equal(protocolVersion, options.revision ?? "2025-11-25");
    assert.deepEqual(await call("mock/echo", { a: 1 }), { a: 1 });
    assert.equal(count("starts"), starts);
  });
}

test("check says why a program is no server", async (t) => {
  const { home } = await setUp(t);
  await home.ok("server", "add", "ends", "--", "sh", "-c", "echo No database >&2; exit 2");
  await home.ok("server", "add", "talks", "--", "sh", "-c", "echo Usage: talks; cat >/dev/null");
  await assertRefused(home.cli("server", "check", "ends"), /status 2.*stderr:\nNo database\n$/s);
  await home.ok("config", "set", "mcp-client.timeout-seconds", "1");
  await assertRefused(home.cli("server", "check", "talks"), /^timeout: .*not MCP: Usage: talks/s);
});

test(
  "the assistant's list waits for no slow server, and does not restart a broken one",
  SLOW,
  async (t) => {
    const { home, client, addMock, count } = await setUp(t);
    await addMock("stdio", { waitsFor: "go" });
    await home.ok(
      "server",
      "add",
      "broken",
      "--",
      "sh",
      "-c",
      "printf x >>tries; echo No database >&2",
    );
    const list = async () => textOf(await client.call("list_more_tools", { query: "echo" }));

    assert.match(
      await list(),
      /No database.*mock is still starting|mock is still starting.*No database/s,
    );
    const tries = count("tries");
    home.file("go", "");
    await until(async () => (await list()).includes("mock/echo"), "it is listed");
    assert.deepEqual([count("starts"), count("tries")], [1, tries]);
  },
);

test("a direct call passes integers over 2^53 on as they are, both ways", async (t) => {
  const { home, addMock } = await setUp(t);
  await addMock("stdio", { notesLines: true });
  const result = '{"content":[],"structuredContent":{"n":18014398509481985}}';
  const text = JSON.stringify(`{"jsonrpc":"2.0","id":ID,"result":${result}}`);

  const args = `{"n":9007199254740993,"text":${text}}`;
  assert.match(await home.ok("run", "mock/raw", "--args", args), /18014398509481985/);
  assert.match(fs.readFileSync(path.join(home.scratch, "lines"), "utf8"), /:9007199254740993,/);
});
