import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import fc from "fast-check";
import { Home, fileTool, snapshot, until } from "./support/home.js";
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

test("any sequence of file operations, then undo, gives back the tree as it was", async (t) => {
  const { home, client, run, tree } = await setUp(t);
  const name = fc.constantFrom("a", "b", "a b");
  const place = fc
    .tuple(
      fc.constantFrom("/Documents", "/Documents", "/Documents", "/Temp"),
      fc.array(name, { minLength: 1, maxLength: 3, size: "xsmall" }),
    )
    .map(([top, names]) => [top, ...names].join("/"));
  const kinds = [
    "write",
    "append",
    "edit",
    "hold",
    "truncate",
    "touch",
    "copy",
    "cp",
    "rename",
    "rename",
    "mkdir",
    "rm",
    "unlink",
    "rmdir",
  ];
  const steps = fc.array(
    fc.record({
      kind: fc.constantFrom(...kinds),
      from: place,
      to: place,
      text: fc.constantFrom("x", "y", "zz"),
    }),
    { minLength: 8, maxLength: 25 },
  );
  const body = `
    const held = [];
    for (const { kind, from, to, text } of input.steps) {
      await {
        write: () => fs.writeFile(from, text),
        append: () => fs.appendFile(from, text),
        edit: () => fs.writeFile(from, text, { flag: "r+" }),
        hold: async () => held.push(await fs.open(from, text === "x" ? "w" : "a")),
        truncate: () => fs.truncate(from, 0),
        touch: () => fs.utimes(from, 5, 5),
        copy: () => fs.copyFile(from, to),
        cp: () => fs.cp(from, to, { recursive: true }),
        rename: () => fs.rename(from, to),
        mkdir: () => fs.mkdir(from, { recursive: true }),
        rm: () => fs.rm(from, { recursive: true }),
        unlink: () => fs.unlink(from),
        rmdir: () => fs.rmdir(from),
      }[kind]().catch((error) => { if (!error.code?.startsWith("E")) throw error; });
      for (const handle of held) await (text === "zz" && kind === "touch" ? handle.truncate(1) : handle.write(text));
    }`;

  let changes = 0;
  for (const [round, runs] of fc
    .sample(fc.tuple(steps, steps, steps), {
      seed: 20260101,
      numRuns: Number(process.env.SUNABA_UNDO_ROUNDS ?? 40),
    })
    .entries()) {
    for (const top of ["/Documents", "/Temp"]) {
      fs.rmSync(home.real(top), { recursive: true });
      ["a/a", "a/b/a", "b"].forEach((each) => home.place(`${top}/${each}`, top + each));
    }

    const trees = [tree()];
    const ids = [];
    for (const each of runs) {
      ids.push(await run(body, { steps: each }));
      trees.push(tree());
    }

    // Back through all three, and forward again by undoing the undos.
    const undos = [];
    for (const [taskIds, expected] of [
      [ids, (i) => trees[2 - i]],
      [undos, (i) => trees[i + 1]],
    ]) {
      for (const [i, taskId] of [...taskIds].reverse().entries()) {
        const result = await client.ok("undo_task", { taskId });
        assert.deepEqual(
          [tree(), result.skipped],
          [expected(i), []],
          `Round ${round}, undo ${i}: ${JSON.stringify([runs, result])}`,
        );
        changes += result.restored.length + result.removed.length;
        undos.push(result.taskId);
      }
    }
  }
  assert.ok(changes > 400);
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

  assert.deepEqual(
    (await home.json("history")).tasks.map(({ taskId }) => taskId),
    [recent],
  );
  assert.deepEqual(Object.values(snapshot(path.join(home.folder, "kept"))), ["new"]);
  assert.deepEqual((await home.json("undo", recent)).restored, ["/Documents/new"]);
});
