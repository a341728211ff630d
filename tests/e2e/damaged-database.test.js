// A table that cannot be read is an error, and never passes for an empty one.

import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { Home, fileTool } from "./support/home.js";

const KEEPER = fileTool(
  `await fs.readdir("/"); await tool.state.get("k"); await fs.writeFile("/Documents/a", tool.self.settings.key + Math.random());`,
  {
    name: "keeper",
    fsWriteEnabled: true,
    settingsSchema: { properties: { key: { format: "password" } } },
  },
);

/** Overwrites the first page of a table and of its indexes, and gives a function that mends them. */
async function damage(home, table) {
  const file = `${home.folder}/sunaba.db`;
  await home.ok("stop");
  const size = Number(home.sql("PRAGMA page_size"));
  const pages = home
    .sql(`SELECT rootpage FROM sqlite_master WHERE tbl_name = '${table}' AND type != 'trigger'`)
    .split("\n");
  const swap = (bytes) => {
    const database = fs.readFileSync(file);
    const old = pages.map((page) => Buffer.from(database.subarray((page - 1) * size, page * size)));
    pages.forEach((page, i) => bytes[i].copy(database, (page - 1) * size));
    fs.writeFileSync(file, database);
    return old;
  };
  const whole = swap(pages.map(() => Buffer.alloc(size, 0xff)));
  return async () => {
    await home.ok("stop");
    swap(whole);
  };
}

test("each command that needs a damaged table fails, and works once that is mended", async (t) => {
  const home = Home.for(t);
  await home.useKeyFile();
  await home.ok("install", home.file("keeper.mjs", KEEPER));
  await home.ok("settings", "set", "keeper", "key", { input: "secret-value" });
  const taskId = (await home.json("run", "keeper"))._meta["sunaba/taskId"];
  const run = ["run", "keeper"];

  for (const [table, ...commands] of [
    ["changes", ["undo", taskId], ["undo", taskId, "--dry-run"], run, ["files", "purge"]],
    ["tool_changes", ["undo", taskId]],
    ["sealed", run, ["settings", "list", "keeper"], ["approve", "keeper", "--yes"]],
    ["approvals", run],
    ["approval_requests", ["approve"]],
    ["shares", run, ["files", "ls", "/Shared"], ["files", "usage"]],
    ["secret_files", run],
    ["private_state", run],
    ["tool_versions", ["show", "keeper"]],
  ]) {
    const mend = await damage(home, table);
    for (const command of commands) {
      const { status, stderr } = await home.cli(...command);
      assert.equal(status, 1, `${table}: ${command}`);
      assert.match(stderr, /^internal_error: .*malformed/, `${table}: ${command}`);
    }
    await mend();
    for (const command of commands) {
      await home.ok(...command);
    }
  }
});

test("nothing is dropped from kept/, and no new master key is made", async (t) => {
  const home = Home.for(t);
  const key = `${home.scratch}/master.key`;
  await home.useKeyFile();
  await home.ok("install", home.file("keeper.mjs", KEEPER));
  await home.ok("settings", "set", "keeper", "key", { input: "secret-value" });
  home.place("/Documents/a", "precious");
  const taskId = (await home.json("run", "keeper"))._meta["sunaba/taskId"];

  const mend = await damage(home, "changes");
  fs.rmSync(`${home.folder}/staging`, { recursive: true });
  await home.ok("files", "path");
  await mend();
  assert.deepEqual((await home.json("undo", taskId)).restored, ["/Documents/a"]);

  await damage(home, "sealed");
  fs.rmSync(key);
  assert.equal(
    (await home.cli("settings", "set", "keeper", "key", { input: "another" })).status,
    1,
  );
  assert.ok(!fs.existsSync(key));
});
