// What the history keeps of a run's input, running it again, and what became of it.

import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { Home, tool } from "./support/home.js";
import { textOf } from "./support/mcp.js";
import { fill, idOf, setUp } from "./support/shares.js";

const calling = (body, metadata) =>
  tool(body, metadata, 'import { tool, tools } from "@deeptask/sandbox";');
const describe = (home, id) => home.json("task", id, "--source");

async function assertRefused(home, args, reason) {
  const { status, stderr } = await home.cli(...args);
  assert.equal(status, 1);
  assert.match(stderr, reason);
}

async function start(t) {
  const home = Home.for(t);
  return { home, client: await home.connect() };
}

test("a script's source and arguments are kept for the user alone, and it runs again", async (t) => {
  const { home, client } = await start(t);
  const source = tool("/* remark */ return String(input.n * 2);");
  const id = idOf(await client.eval(source, { arguments: { n: 21, note: "aside" } }));

  assert.equal(await home.ok("task", id, "--source"), source);
  assert.match(await home.ok("task", id), /^Given: +\{"n":21,"note":"aside"\}$/m);
  assert.equal(await home.ok("repeat", id), "42\n");
  assert.equal((await home.json("history")).tasks[0].caller, "user");
  for (const name of ["list_tasks", "get_call_tool_result"]) {
    assert.doesNotMatch(JSON.stringify(await client.call(name, { taskId: id })), /remark|aside/);
  }
});

test("what would not be the same run is refused, with the reason", async (t) => {
  const { home, client } = await start(t);
  const source = tool("return 1;");
  await client.install(tool("return 1;", { name: "inner" }));
  const caller = idOf(
    await client.eval(calling('await tools.call("inner");', { toolsAllowed: ["inner"] })),
  );
  const run = async (...args) => idOf(await client.eval(...args));

  await home.ok("repeat", caller);
  await home.ok("repeat", await run(source, { arguments: { text: "x".repeat(65_000) } }));
  for (const [id, obstacle, reason] of [
    [await run(source, { arguments: { text: "x".repeat(66_000) } }), "not_kept", /does not have/],
    [await run(`${source}//${"x".repeat(270_000)}`), "not_kept", /does not have/],
    [await run(source, { sandboxId: "one" }), "sandbox", /sandboxId/],
    [`${caller}.1`, "called", /another tool/],
    [(await home.json("uninstall", "inner")).taskId, "operation", /no tool or script/],
  ]) {
    const described = await describe(home, id);
    assert.deepEqual([described.canRepeat, described.obstacle], [false, obstacle]);
    await assertRefused(home, ["repeat", id], reason);
  }
});

test("a tool's run shows the version that ran, and a changed one runs only if asked for", async (t) => {
  const { home, client } = await start(t);
  const version = (word) => tool(`return "${word} " + input.who;`, { name: "greet" });
  await client.install(version("Hello"));
  const id = idOf(await client.call("greet", { who: "you" }));
  assert.equal(await home.ok("repeat", id), "Hello you\n");

  await home.ok("uninstall", "greet");
  await assertRefused(home, ["repeat", id], /no longer there/);
  await client.install(version("Bye"));
  assert.equal(await home.ok("task", id, "--source"), version("Hello"));
  await assertRefused(home, ["repeat", id], /has changed since.*--current/);
  assert.equal(await home.ok("repeat", id, "--current"), "Bye you\n");

  await home.ok("files", "purge", "--yes");
  await assertRefused(home, ["task", id, "--source"], /no source/);
});

test("no password or secret is kept, also when it is passed on", async (t) => {
  const { home, client } = await start(t);
  const password = { type: "string", format: "password" };
  await home.useKeyFile();
  await client.install(tool("return 1;", { name: "plain" }));
  await client.install(
    calling(
      `await tool.secrets.set("key", ["stored", "secret"].join("-"));
      await tools.call("plain", { a: input.login.pin + "!", b: await tool.secrets.get("key") })
        .catch(() => "It needs approval, but is in the history.");`,
      {
        name: "signs",
        toolsAllowed: ["plain"],
        inputSchema: {
          type: "object",
          $defs: { password },
          properties: {
            login: { type: "object", properties: { pin: password } },
            other: { $ref: "#/$defs/password" },
          },
        },
      },
    ),
  );
  const given = { login: { user: "ito", pin: "typed-secret" }, other: "xy", page: 2 };
  const call = `await tools.call("signs", ${JSON.stringify(given)});`;
  const result = await client.eval(calling(call, { toolsAllowed: ["signs"] }));
  assert.equal(result.isError, false, textOf(result));

  const id = idOf(result);
  assert.deepEqual((await describe(home, `${id}.1`)).arguments, {
    login: { user: "ito", pin: "[secret]" },
    other: "[secret]",
    page: 2,
  });
  assert.deepEqual((await describe(home, `${id}.1.1`)).arguments, {
    a: "[secret]!",
    b: "[secret]",
  });
  await assertRefused(home, ["repeat", id], /held a secret/);

  // Its schema is never known.
  const broken = tool("", { inputSchema: { properties: { pin: password } } }, "throw 1;");
  await client.eval(broken, { arguments: { pin: "typed-secret" } });
  assert.doesNotMatch(home.sql("SELECT input FROM tasks"), /typed-secret|stored-secret/);
});

test("a run is undone while the latest of its chain of undos takes it back", async (t) => {
  const { home, run, real, undo } = await setUp(t);
  const id = idOf(await run('await fs.writeFile(at("a"), "new");'));
  let [latest, seed] = [id, 7];
  for (let i = 0; i < 8; i++) {
    // Undoing the run itself does nothing while it is undone, and must not count then.
    seed = (seed * 48271) % 2147483647;
    const { taskId, restored, removed } = await undo({ taskId: seed % 3 === 0 ? id : latest });
    latest = restored.length + removed.length > 0 ? taskId : latest;
    const [{ undoneBy, redoneBy }] = (await home.json("history")).tasks.slice(-1);
    assert.deepEqual(
      [undoneBy, redoneBy],
      fs.existsSync(real("a")) ? [undefined, latest] : [latest, undefined],
    );
    const { original, isRedo } = await describe(home, latest);
    assert.deepEqual([original.taskId, isRedo], [id, fs.existsSync(real("a"))]);
  }
});

test("a receipt tells moves from removals, and a skipped path has a code", async (t) => {
  const { home, run, folder, undo } = await setUp(t);
  fill(folder, { a: "a", gone: "", "old/b": "b" });
  const result = await run(`await fs.rename(at("a"), at("x")); await fs.rename(at("x"), at("y"));
    await fs.rename(at("old"), at("new")); await fs.rm(at("gone"));
    await fs.writeFile(at("tmp"), ""); await fs.rename(at("tmp"), at("made"));`);
  const { receipt } = await describe(home, idOf(result));
  const at = (name) => `/Shared/work/${name}`;
  assert.deepEqual(receipt.filesMoved, [
    { from: at("old/b"), to: at("new/b") },
    { from: at("a"), to: at("y") },
  ]);
  assert.deepEqual(receipt.filesRemoved, ["a", "old", "old/b", "gone"].map(at));
  assert.deepEqual([receipt.foldersMoved, receipt.foldersRemoved], [[at("old")], undefined]);

  fill(folder, { made: "mine" });
  assert.deepEqual(
    (await undo(result)).skipped.map(({ path, code }) => [path, code]),
    [[at("made"), "changed"]],
  );
});

test("a rehearsal is listed in full, repeated as one, and discarded or applied", async (t) => {
  const { home, run, tree } = await setUp(t);
  const body = 'for (let i = 0; i < 1010; i++) await fs.writeFile(at(String(i)), "");';
  const id = idOf(await run(body, { dryRun: true }));
  assert.equal((await home.ok("task", id)).match(/^Would make: /gm).length, 1010);

  await home.ok("discard", id);
  await assertRefused(home, ["apply", id], /nothing to apply/);
  assert.deepEqual(fs.readdirSync(`${home.folder}/rehearsed`), []);
  const again = idOf(await home.json("repeat", id));
  assert.deepEqual(tree(), {});

  const { taskId } = await home.json("apply", again);
  await assertRefused(home, ["discard", again], /applied already/);
  await assertRefused(home, ["discard", taskId], /no rehearsal/);
  const undone = await home.json("undo", taskId);
  const { appliedBy, undoneBy } = await describe(home, again);
  assert.deepEqual([appliedBy, undoneBy], [taskId, undone.taskId]);
});
