import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { Home, fileTool, isAlive, snapshot, until } from "./support/home.js";
import { assertError } from "./support/mcp.js";

async function setUp(t) {
  const home = Home.for(t);
  const client = await home.connect();
  await home.ok("files", "path");
  const run = async (body, args) =>
    (await client.eval(fileTool(body), { arguments: args, waitMs: 60_000 }))._meta["sunaba/taskId"];
  return { home, client, run, tree: () => snapshot(home.real("/Documents")) };
}

test("undo restores and removes, also after a failure, and can itself be undone", async (t) => {
  const { home, client, run, tree } = await setUp(t);
  ["replaced", "appended", "folder/deleted"].forEach((name) =>
    home.place(`/Documents/${name}`, name),
  );
  const before = tree();
  const taskId = await run(`
    await fs.writeFile("/Documents/replaced", "1");
    await fs.writeFile("/Documents/replaced", "2");
    await fs.appendFile("/Documents/appended", "+");
    await fs.rm("/Documents/folder", { recursive: true });
    await fs.mkdir("/Documents/new");
    await fs.writeFile("/Documents/new/file", "");
    await fs.writeFile("/Temp/scratch", "");
    throw new Error();`);
  const changed = tree();
  const plan = {
    restored: ["appended", "folder", "folder/deleted", "replaced"].map(
      (name) => `/Documents/${name}`,
    ),
    removed: ["/Documents/new/file", "/Documents/new"],
    skipped: [],
  };

  assert.deepEqual(await client.ok("undo_task", { taskId, dryRun: true }), plan);
  assert.match(
    await home.ok("undo", taskId, "--dry-run"),
    /^Would restore: \/Documents\/appended\n/,
  );
  assert.deepEqual(tree(), changed);

  const { taskId: undoId, ...done } = await client.ok("undo_task", { taskId });
  assert.deepEqual([done, tree()], [plan, before]);
  await home.ok("undo", undoId);
  assert.deepEqual(tree(), changed);
  assertError(await client.call("undo_task", { taskId: "nope" }), "not_found");
});

test("undo skips and names what has changed since", async (t) => {
  const { home, client, run, tree } = await setUp(t);
  ["edited", "moved", "plain"].forEach((name) => home.place(`/Documents/${name}`, "old"));
  const taskId = await run(`
    await fs.writeFile("/Documents/edited", "new");
    await fs.writeFile("/Documents/plain", "new");
    await fs.rename("/Documents/moved", "/Documents/arrived");
    await fs.mkdir("/Documents/made");`);
  await run(`await fs.writeFile("/Documents/edited", "NEW");`);
  home.place("/Documents/arrived", "by hand");
  home.place("/Documents/made/theirs", "");

  const { restored, skipped } = await client.ok("undo_task", { taskId });
  assert.deepEqual(restored, ["/Documents/plain"]);
  assert.deepEqual(skipped.map((each) => path.basename(each.path)).sort(), [
    "arrived",
    "edited",
    "made",
    "moved",
  ]);
  assert.deepEqual(tree(), {
    "/arrived": "by hand",
    "/edited": "NEW",
    "/made": null,
    "/made/theirs": "",
    "/plain": "old",
  });

  const running = (await client.eval(fileTool("for (;;);"), { waitMs: 0 })).structuredContent;
  assertError(await client.call("undo_task", { taskId: running.taskId }), "busy");
});

test("a moved file stays where it is if it cannot go back", async (t) => {
  const { home, client, run, tree } = await setUp(t);
  home.place("/Documents/a", "original");
  const taskId = await run(
    `await fs.rename("/Documents/a", "/Documents/b"); await fs.rename("/Documents/b", "/Documents/c");`,
  );
  home.place("/Documents/a", "another");
  assert.equal((await client.ok("undo_task", { taskId })).skipped.length, 2);
  assert.deepEqual(tree(), { "/a": "another", "/c": "original" });
});

test("what another wrote between two of a run's writes is kept too", async (t) => {
  const { home, client, run, tree } = await setUp(t);
  home.place("/Documents/a", "original");
  const slow = run(`await fs.writeFile("/Documents/a", "first");
    while ((await fs.readFile("/Documents/a", "utf8")) === "first") await new Promise((resolve) => setTimeout(resolve, 10));
    await fs.writeFile("/Documents/a", "second");`);
  await until(() => tree()["/a"] === "first", "it has written once");
  const between = await run(`await fs.writeFile("/Documents/a", "between");`);

  for (const [taskId, content] of [
    [await slow, "between"],
    [between, "first"],
    [await slow, "original"],
  ]) {
    await client.ok("undo_task", { taskId });
    assert.deepEqual(tree(), { "/a": content });
  }
});

test("a file that another deleted between two of a run's appends is not restored from the new one", async (t) => {
  const { home, client, run, tree } = await setUp(t);
  home.place("/Documents/a", "old");
  const slow = run(`await fs.appendFile("/Documents/a", "+");
    while (await fs.stat("/Documents/a").catch(() => false)) await new Promise((resolve) => setTimeout(resolve, 10));
    await fs.appendFile("/Documents/a", "something else");`);
  await until(() => tree()["/a"] === "old+", "it has appended once");
  const between = await run(`await fs.rm("/Documents/a");`);

  for (const [taskId, expected] of [
    [await slow, {}],
    [between, { "/a": "old+" }],
    [await slow, { "/a": "old" }],
  ]) {
    await client.ok("undo_task", { taskId });
    assert.deepEqual(tree(), expected);
  }
});

const TIME = 1_700_000_000;

/** Writes by hand, and leaves the size and the time as they were. */
function forge(file, content) {
  execFileSync("sh", [
    "-c",
    'cp -p "$1" "$1~" && printf %s "$2" >"$1" && touch -r "$1~" "$1" && rm "$1~"',
    "sh",
    file,
    content,
  ]);
}

test("a file with the size and time of the one that a run left is not taken for it", async (t) => {
  const { home, client, run, tree } = await setUp(t);
  const names = ["appended", "edited", "moved", "replaced", "untouched"];
  names.forEach((name) => home.place(`/Documents/${name}`, "old"));
  const taskId = await run(`
    await fs.appendFile("/Documents/appended", "+");
    await fs.writeFile("/Documents/edited", "n", { flag: "r+" });
    await fs.rename("/Documents/moved", "/Documents/arrived");
    for (const name of ["made", "replaced", "untouched"]) await fs.writeFile("/Documents/" + name, "new");`);

  const theirs = { "/appended": "old!", "/edited": "Xld", "/made": "NEW", "/replaced": "NEW" };
  Object.entries(theirs).forEach(([name, text]) => forge(home.real(`/Documents${name}`), text));
  execFileSync("sh", ["-c", "printf OLD >new && touch -r arrived new && mv new arrived"], {
    cwd: home.real("/Documents"),
  });

  const { skipped } = await client.ok("undo_task", { taskId });
  assert.deepEqual(
    skipped.map((each) => path.basename(each.path)),
    ["appended", "arrived", "edited", "made", "replaced"],
  );
  assert.deepEqual(tree(), { ...theirs, "/arrived": "OLD", "/moved": "old", "/untouched": "old" });
});

test("nor is a later run's, and both can be undone in turn", async (t) => {
  const { client, run, tree } = await setUp(t);
  const write = (text) =>
    run(
      `await fs.writeFile("/Documents/a", "${text}"); await fs.utimes("/Documents/a", ${TIME}, ${TIME});`,
    );
  const [first, second] = [await write("1.0.1"), await write("1.0.2")];
  for (const [taskId, skipped, expected] of [
    [first, 1, { "/a": "1.0.2" }],
    [second, 0, { "/a": "1.0.1" }],
    [first, 0, {}],
  ]) {
    assert.deepEqual(
      [(await client.ok("undo_task", { taskId })).skipped.length, tree()],
      [skipped, expected],
    );
  }
});

for (const who of ["another run", "the user"]) {
  test(`a line that ${who} appends while a run has the file open survives`, async (t) => {
    const { home, client, run, tree } = await setUp(t);
    home.place("/Documents/log", "old,");
    const slow = run(`const file = await fs.open("/Documents/log", "a"); await file.write("A1,");
      while ((await file.stat()).size < 9) await new Promise((resolve) => setTimeout(resolve, 10));
      await file.write("A2,");`);
    await until(() => tree()["/log"] === "old,A1,", "it has appended once");
    if (who === "the user") {
      fs.appendFileSync(home.real("/Documents/log"), "B,");
    } else {
      await run(`await fs.appendFile("/Documents/log", "B,");`);
    }

    const { skipped } = await client.ok("undo_task", { taskId: await slow });
    assert.deepEqual(tree(), { "/log": "old,A1,B," });
    assert.match(skipped[0].reason, /Something else changed it during the task/);
  });
}

test("after a crash, undo takes back the run's half but spares a repair by hand", async (t) => {
  const { home, client, tree } = await setUp(t);
  ["left", "repaired"].forEach((name) => home.place(`/Documents/${name}`, "old"));
  const body = `for (const name of ["left", "repaired"]) await (await fs.open("/Documents/" + name, "w")).write("half");
    tool.progress(1); await new Promise((resolve) => setTimeout(resolve, 60_000));`;
  const { taskId } = (await client.eval(fileTool(body), { waitMs: 0 })).structuredContent;
  await until(async () => (await home.json("task", taskId)).progress, "it has written both");
  await sleep(100);
  const [daemon] = home.daemons();
  process.kill(daemon, "SIGKILL");
  await until(() => !isAlive(daemon), "the daemon is gone");
  home.place("/Documents/repaired", "good");

  const { restored, skipped } = await home.json("undo", taskId);
  assert.deepEqual([restored, skipped[0].path], [["/Documents/left"], "/Documents/repaired"]);
  assert.deepEqual(tree(), { "/left": "old", "/repaired": "good" });
});

test("only what changes is kept", async (t) => {
  const { home, client, run } = await setUp(t);
  const original = randomBytes(4_000_000);
  const file = home.real("/Documents/a");
  home.place("/Documents/a", original);
  fs.utimesSync(file, TIME, TIME);

  const ids = [];
  for (const body of [
    "await (await fs.open(a, 'r+')).close();",
    "await fs.utimes(a, 5, 5);",
    "await fs.writeFile(a, await fs.readFile(a));",
    "const file = await fs.open(a, 'r+'); for (let i = 0; i < 300; i++) await file.write('edit' + i, 2e6);",
    "await fs.appendFile(a, 'more');",
    "await fs.truncate(a, 3.99e6);",
    "await fs.rename(a, b); await fs.utimes(b, 6, 6);",
    "await fs.utimes(b, 7, 7); await (await fs.open(b, 'r+')).close(); await fs.rename(b, a);",
  ]) {
    ids.unshift(await run(`const [a, b] = ["/Documents/a", "/Documents/b"]; ${body}`));
    assert.equal((await home.json("task", ids[0])).status, "completed");
    assert.ok((await home.json("files", "usage")).usedBytes < 4_100_000, body);
  }
  for (const taskId of ids) {
    assert.deepEqual((await client.ok("undo_task", { taskId })).skipped, []);
  }
  assert.deepEqual(
    [fs.readFileSync(file).equals(original), fs.statSync(file).mtimeMs],
    [true, TIME * 1000],
  );
});

test("any edits in place, then undo, give back the file byte for byte", async (t) => {
  const { home, client, run } = await setUp(t);
  const file = home.real("/Documents/a");
  const step = fc.tuple(
    fc.constantFrom("write", "write", "truncate", "move"),
    fc.nat(1_500_000),
    fc.nat(70_000),
  );
  const body = `const file = await fs.open("/Documents/a", "r+"), reader = await fs.open("/Documents/a");
    for (const [kind, at, length] of input.steps) {
      if (kind === "write") await file.write(Buffer.alloc(length, at), 0, length, at);
      else if (kind === "truncate") await file.truncate(at);
      else { await fs.rename("/Documents/a", "/Documents/b"); await fs.rename("/Documents/b", "/Documents/a"); }
    }
    const now = await fs.readFile("/Documents/a");
    if (!now.equals(await file.readFile()) || !now.equals(await reader.readFile())) throw new Error("A handle reads old content");`;

  for (const steps of fc.sample(fc.noBias(fc.array(step, { minLength: 1, maxLength: 6 })), {
    seed: 20270101,
    numRuns: 25,
  })) {
    const original = Buffer.alloc(1_200_000, JSON.stringify(steps));
    fs.rmSync(file, { force: true });
    home.place("/Documents/a", original);
    let taskId = await run(body, { steps });
    assert.equal((await home.json("task", taskId)).status, "completed", `${steps}`);
    const edited = fs.readFileSync(file);
    for (const expected of [original, edited, original]) {
      ({ taskId } = await client.ok("undo_task", { taskId }));
      assert.ok(fs.readFileSync(file).equals(expected), `${steps}`);
    }
  }
});

test("a file that is kept, or has a name outside, is not written through an open handle", async (t) => {
  const { home, client, run, tree } = await setUp(t);
  const outside = home.file("outside", "mine");
  fs.linkSync(outside, home.real("/Documents/linked"));
  home.place("/Documents/removed", "old");
  const { mtimeMs } = fs.statSync(outside);
  const taskId =
    await run(`await fs.utimes("/Documents/linked", 5, 5); await fs.appendFile("/Documents/linked", "+");
    const file = await fs.open("/Documents/removed", "r+"); await fs.rm("/Documents/removed"); await file.write("new");`);
  assert.deepEqual(
    [tree(), fs.readFileSync(outside, "utf8"), fs.statSync(outside).mtimeMs],
    [{ "/linked": "mine+" }, "mine", mtimeMs],
  );
  await client.ok("undo_task", { taskId });
  assert.deepEqual(tree(), { "/linked": "mine", "/removed": "old" });
});

test("files put --force is a task, also when it fails halfway", async (t) => {
  const { home, tree } = await setUp(t);
  ["a", "b"].forEach((name) => home.place(`/Documents/in/${name}`, "old"));
  ["a", "b", "c"].forEach((name) => home.file(`in/${name}`, "new"));
  const before = tree();

  const { stdout, stderr } = await home.cli("files", "put", "in", "--force");
  assert.deepEqual([stdout, tree()["/in/a"]], ["/Documents/in\n", "new"]);
  assert.match(await home.ok("history"), /completed +\(put \/Documents\/in\)/);
  await home.ok("undo", stderr.match(/sunaba undo (\w+)/)[1]);
  assert.deepEqual(tree(), before);

  home.place("/Documents/in/c/in the way", "");
  const failed = await home.cli("files", "put", "in", "--force");
  assert.equal(failed.status, 1);
  assert.match(await home.ok("history", "--limit", "1"), /failed/);
  await home.ok("undo", failed.stderr.match(/sunaba undo (\w+)/)[1]);
  assert.deepEqual([tree()["/in/a"], tree()["/in/b"]], ["old", "old"]);

  await home.ok("files", "put", home.file("fresh", "new"));
  assert.equal(tree()["/fresh"], "new");
  await home.ok("undo", "last");
  assert.equal(tree()["/fresh"], undefined);
});

test("a kill during a folder's move leaves nothing in kept/ that no task owns", async (t) => {
  const { home, client, run } = await setUp(t);
  const kept = () => fs.readdirSync(path.join(home.folder, "kept"));
  home.place("/Documents/precious", "old");
  const earlier = await run(`await fs.rm("/Documents/precious");`);
  for (let i = 0; i < 5000; i++) {
    home.place(`/Documents/many/${i}`, "");
  }

  const [daemon] = home.daemons();
  const { taskId } = (
    await client.eval(fileTool(`await fs.rename("/Documents/many", "/Documents/moved");`), {
      waitMs: 0,
    })
  ).structuredContent;
  await until(() => kept().length > 1, "the move has begun");
  process.kill(daemon, "SIGKILL");
  await until(() => !isAlive(daemon), "the daemon is gone");

  await home.ok("files", "path");
  assert.equal(kept().length, Number(home.sql("SELECT count (kept) FROM changes")));
  assert.deepEqual((await home.json("undo", taskId)).skipped, []);
  assert.equal(fs.readdirSync(home.real("/Documents/many")).length, 5000);
  assert.deepEqual((await home.json("undo", earlier)).restored, ["/Documents/precious"]);
});

test("a long reply of undo can be read on", async (t) => {
  const { client, run } = await setUp(t);
  const taskId = await run(
    `await Promise.all(Array.from({ length: 2500 }, (_, i) => fs.writeFile("/Documents/" + String(i).padStart(200, "0"), "")));`,
  );
  const { structuredContent: first } = await client.call("undo_task", { taskId });
  const { structuredContent: next } = await client.call("get_call_tool_result", {
    taskId: first.taskId,
    offset: first.nextOffset,
  });
  assert.match(first.preview, /^\{"taskId":"\w+","skipped":\[\]/);
  assert.match(
    (first.preview + next.preview).slice(39_000, 41_000),
    /^[^,]*(,"\/Documents\/\d{200}")+,[^,]*$/,
  );
});

test("history and its kept files go after keep-days", async (t) => {
  const { home, run } = await setUp(t);
  ["old", "new"].forEach((name) => home.place(`/Documents/${name}`, name));
  const [old, recent] = [
    await run("await fs.rm('/Documents/old');"),
    await run("await fs.rm('/Documents/new');"),
  ];
  await home.ok("stop");
  const age = (id, days) =>
    home.sql(
      `UPDATE tasks SET created_ms = created_ms - ${days * 864e5}, ended_ms = ended_ms - ${days * 864e5} WHERE id = '${id}'`,
    );
  age(old, 31);
  age(recent, 29);

  // A new daemon clears up beside its first calls.
  await home.ok("history");
  await until(() => fs.readdirSync(path.join(home.folder, "kept")).length === 1, "one has gone");
  assert.deepEqual(
    (await home.json("history")).tasks.map(({ taskId }) => taskId),
    [recent],
  );
  assert.deepEqual(Object.values(snapshot(path.join(home.folder, "kept"))), ["new"]);
  assert.deepEqual((await home.json("undo", recent)).restored, ["/Documents/new"]);
});

test("an undo that lacks room leaves the file whole, and can be tried again", async (t) => {
  const { home, client, run } = await setUp(t);
  const content = () => new Set(fs.readFileSync(home.real("/Documents/a")));
  const fill = (byte) =>
    run(`await (await fs.open("/Documents/a", "r+")).write(Buffer.alloc(2 ** 21, ${byte}));`);
  await home.ok("config", "set", "files.quota-mb", "5");
  home.place("/Documents/a", Buffer.alloc(2 ** 21, 1));
  await fill(1);
  assert.deepEqual(fs.readdirSync(path.join(home.folder, "kept")), []);

  const taskId = await fill(2);
  assert.match((await client.ok("undo_task", { taskId })).skipped[0].reason, /quota/);
  assert.deepEqual(content(), new Set([2]));
  await home.ok("config", "set", "files.quota-mb", "9");
  assert.deepEqual((await client.ok("undo_task", { taskId })).skipped, []);
  assert.deepEqual(content(), new Set([1]));
});

test("other runs go on during a long move, and a run that is cancelled in it ends whole", async (t) => {
  const { home, client, tree } = await setUp(t);
  for (let i = 0; i < 4000; i++) {
    home.place(`/Documents/from/${i}`, `${i}`);
  }
  const before = tree();
  const body = `await fs.rename("/Documents/from", "/Documents/to"); await new Promise((resolve) => setTimeout(resolve, 1e5));`;
  const { taskId } = (await client.eval(fileTool(body), { waitMs: 0 })).structuredContent;

  // What the move keeps for undo shows how far it is.
  await until(
    () => fs.readdirSync(path.join(home.folder, "kept")).length > 0,
    "the move has begun",
  );
  const [other, cancelled] = await Promise.all([
    client.eval(
      fileTool(`await fs.writeFile("/Temp/a", "a"); return fs.readFile("/Temp/a", "utf8");`),
    ),
    client.ok("cancel_task", { taskId }),
  ]);
  assert.deepEqual([other.content[0].text, cancelled.status], ["a", "cancelled"]);
  assert.equal(fs.readdirSync(home.real("/Documents/to")).length, 4000);

  await client.ok("undo_task", { taskId });
  assert.deepEqual(tree(), before);
});
