// sunaba status, and sunaba undo last.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { test } from "node:test";
import { Home, fileTool, tool, until } from "./support/home.js";

const WRITER = tool(
  `if (input.fails) throw new Error("no");
  if (input.text) await fs.writeFile(input.path ?? "/Documents/a", input.text);`,
  { name: "writer", fsEnabled: true, fsWriteEnabled: true },
  'import fs from "node:fs/promises";',
);

async function setUp(t) {
  const home = Home.for(t);
  await home.ok("install", home.file("writer.mjs", WRITER));
  const file = `${(await home.ok("files", "path")).trim()}/Documents/a`;
  const write = async (input, ...options) => {
    await home.cli("run", "writer", "--args", JSON.stringify(input), ...options);
    return (await home.json("history")).tasks[0].taskId;
  };
  return { home, file, write, read: () => fs.readFileSync(file, "utf8") };
}

test("status lists what runs, waits and has failed, until that is dealt with", async (t) => {
  const { home, write } = await setUp(t);
  const quiet = await home.ok("status");
  assert.match(quiet, /^Nothing .*\n$/);

  const rehearsal = await write({ text: "one" }, "--dry-run");
  const failure = await write({ fails: true });
  await home.ok(
    "install",
    home.file("slow.mjs", tool("await new Promise((r) => setTimeout(r, 1e5));", { name: "slow" })),
  );
  const exited = once(spawn(home.program("sunaba"), ["run", "slow"], { env: home.env }), "exit");
  await until(async () => (await home.json("status")).running.length > 0, "it runs");

  const { running, waiting, failed } = await home.json("status");
  assert.deepEqual([waiting[0].taskId, failed[0].command], [rehearsal, `sunaba task ${failure}`]);
  assert.match(
    await home.ok("status"),
    /^Running:\n {2}slow .*\n\nWaiting for you:\n {2}writer has rehearsed.*\n\nFailed in/s,
  );

  await home.ok(...running[0].command.split(" ").slice(1));
  await exited;
  await home.ok("apply", rehearsal);
  await write({});
  assert.equal(await home.ok("status"), quiet);
});

test("undo last steps back through the changes, and never redoes one", async (t) => {
  const { home, file, write, read } = await setUp(t);
  const ids = [await write({ text: "one" }), await write({ text: "two" })];
  await write({});
  await write({ text: "rehearsed" }, "--dry-run");
  await write({ text: "passing", path: "/Temp/a" });
  await home.ok("uninstall", "writer");

  assert.match(await home.ok("undo", "last"), /^Restored: writer\n$/);
  const { stdout, stderr } = await home.cli("undo", "last", "--dry-run");
  assert.deepEqual([stdout, read()], ["Would restore: /Documents/a\n", "two"]);
  assert.ok(stderr.includes(`${ids[1]}: writer`), stderr);

  const undo = await home.json("undo", "last");
  assert.deepEqual([undo.undoOf, read()], [ids[1], "one"]);
  await home.ok("undo", undo.taskId);
  assert.equal(read(), "two");
  await home.ok("undo", "last");
  assert.equal(read(), "one");

  assert.equal((await home.json("undo", "last")).undoOf, ids[0]);
  assert.match((await home.cli("undo", "last")).stderr, /^not_found: There is nothing left/);
  assert.equal(fs.existsSync(file), false);
});

test("undo last stops at a change that it cannot undo, and names the one before", async (t) => {
  const { home, file, write, read } = await setUp(t);
  const older = await write({ text: "other", path: "/Documents/b" });
  const last = await write({ text: "one" });
  fs.writeFileSync(file, "by hand");

  const { status, stdout, stderr } = await home.cli("undo", "last");
  assert.deepEqual([status, stdout, read()], [1, "", "by hand"]);
  assert.match(stderr, new RegExp(`${last}.*\\n  /Documents/a: .*\\n.*sunaba undo ${older}\\n$`));
  assert.equal(await home.ok("undo", older), "Removed: /Documents/b\n");
});

test("status gives the command that settles each thing that waits", async (t) => {
  const home = Home.for(t);
  await home.useKeyFile();
  home.place("/Documents/a", "private");
  const client = await home.connect();
  for (const [name, body, metadata] of [
    [
      "sender",
      'return fs.readFile("/Documents/a", "utf8");',
      { fsEnabled: true, networkEnabled: true, domainsAllowed: ["claims.example"] },
    ],
    ["keyed", "", { settingsSchema: { required: ["key"], properties: { key: {} } } }],
    ["banker", "", { accounts: ["bank"] }],
  ]) {
    await client.install(fileTool(body, { name, ...metadata }));
    await client.call(name);
  }
  await client.install(fileTool('return tool.ask({ message: "Why?" });', { name: "quiz" }));
  await client.call("call_tool", { name: "quiz", waitMs: 0 });
  const list = async () => (await home.json("status")).waiting;
  const [{ taskId }] = await until(async () => {
    const waiting = await list();
    return waiting.length === 4 && waiting;
  }, "it asks");

  assert.equal(
    (await home.ok("status")).replace(/since .*/, "since then."),
    `Running:
  quiz is running, since then.
      sunaba cancel ${taskId}

Waiting for you:
  quiz has a question for you.
      sunaba answer ${taskId}
  A tool needs the account bank, which is not added.
      sunaba account add bank --host HOST
  keyed needs settings: key.
      sunaba settings set keyed key
  sender wants to read "a" and could send it to claims.example.
      sunaba approve sender
`,
  );
  for (const { kind, command } of await list()) {
    const words = command.replace("HOST", "bank.example").split(" ").slice(1);
    await home.ok(...words, ...(kind === "approval" ? ["--yes"] : []), { input: "a-long-value" });
  }
  assert.deepEqual(await list(), []);
});
