// What a released Sunaba stored opens whole. released/make-home.js wrote the home.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { test } from "node:test";
import { Home, ROOT, snapshot, tool, until } from "./support/home.js";

function unpack(t) {
  const home = Home.for(t);
  fs.mkdirSync(home.folder);
  execFileSync("tar", [
    "--no-same-owner",
    "-xzf",
    `${ROOT}/tests/e2e/released/0.1.0.tar.gz`,
    "-C",
    home.folder,
  ]);
  return { home, tasks: JSON.parse(fs.readFileSync(`${home.folder}/tasks.json`, "utf8")) };
}

test("the tasks of 0.1.0 can be read, undone and redone", async (t) => {
  const { home, tasks } = unpack(t);
  const tree = () => snapshot(home.real("/Documents"));
  const changed = tree();
  const task = await home.json("task", tasks.files);
  assert.deepEqual([task.console, task.result.content[0].text.length], ["printed\n", 100_000]);
  assert.ok(!fs.existsSync(`${home.folder}/kept/stray`));

  const { taskId, skipped } = await home.json("undo", tasks.files);
  const names = ["replaced", "appended", "edited", "removed", "folder/moved", "undone"];
  assert.deepEqual(
    [skipped, tree()],
    [[], { "/folder": null, ...Object.fromEntries(names.map((name) => [`/${name}`, name])) }],
  );
  await home.ok("undo", taskId);
  await home.ok("undo", tasks.undo);
  assert.deepEqual(tree(), { ...changed, "/undone": "new" });
});

test("its tools keep their settings, secrets, state, schedules and requests", async (t) => {
  const { home } = unpack(t);
  const counted = async () => (await home.json("run", "counter")).structuredContent;
  assert.deepEqual([await counted(), (await counted()).n], [{ n: 2, token: "t", key: 12 }, 3]);
  const [{ name, cron, arguments: given }] = (await home.json("schedule", "list")).schedules;
  assert.deepEqual([name, cron, given], ["counter", "0 0 29 2 *", { a: 1 }]);

  assert.match(await home.ok("approve", "--yes"), /^waiting asks.*Send your files to b\.test/s);
  assert.equal(await home.ok("run", "waiting"), "undone\n");
});

test("its schedules get a watch beside them", async (t) => {
  const { home } = unpack(t);
  const list = async () => (await home.json("schedule", "list")).schedules;
  const [before] = await list();
  await home.ok("install", home.file("new.mjs", tool("", { name: "new", fsEnabled: true })));
  await home.ok("schedule", "add", "new", "--watch", "/Downloads");
  home.place("/Downloads/a", "a");
  await until(async () => (await list())[1].lastRun?.status === "completed", "it has fired");
  assert.deepEqual((await list())[0], before);
});

test("state that may have come from a file needs approval to reach a later version's network", async (t) => {
  const { home } = unpack(t);
  assert.match(
    (await home.cli("run", "reader")).stderr,
    /^approval_required: .*stored after reading files/,
  );
  await home.ok("approve", "reader", "--yes");
  assert.equal(await home.ok("run", "reader"), "undone\n");
});
