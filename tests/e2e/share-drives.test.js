// Shares on drives that fill up and are unplugged. The file has a mount namespace of its own.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { test } from "node:test";
import { assertError } from "./support/mcp.js";
import { enterPrivateNetwork } from "./support/private-network.js";
import { DRIVES, fill, idOf, setUp } from "./support/shares.js";

enterPrivateNetwork();

const mount = (...args) => execFileSync("mount", args);

/** The drive stays mounted at `${folder}-drive`, so that it can be plugged in again. */
DRIVES.stick = (home) => {
  const [folder, drive] = [`${home.scratch}/stick`, `${home.scratch}/stick-drive`];
  [folder, drive].forEach((each) => fs.mkdirSync(each));
  mount("-t", "tmpfs", "-o", "size=4m", "tmpfs", drive);
  mount("--bind", drive, folder);
  return [folder, () => execFileSync("umount", ["--lazy", "--recursive", folder, drive])];
};

test("nothing is written where a drive was, and undo and apply work once it is back", async (t) => {
  const { client, folder, run, expect, undo, tree } = await setUp(t, "stick");
  fill(folder, { a: "a", b: "b", c: "c" });
  const before = tree();
  const result = await run(`await fs.unlink(at("a")); await fs.rename(at("b"), at("b2"));`);
  const both = await run(
    `await fs.writeFile(at("c"), "new"); await fs.writeFile("/Documents/log", "x");`,
  );
  const rehearsal = await run(`await fs.writeFile(at("d"), "d");`, { dryRun: true });

  // It fails if the daemon holds anything on the drive open.
  execFileSync("umount", [folder]);
  await expect("ENODEV", [
    `fs.writeFile(at("x"), "x")`,
    `fs.mkdir(at("x/y"), { recursive: true })`,
    `fs.readdir(at(""))`,
  ]);
  assertError(
    await client.call("undo_task", { taskId: idOf(result) }),
    "not_found",
    /tried again.*plugged in/,
  );
  assertError(
    await client.call("apply_task", { taskId: idOf(rehearsal) }),
    "not_found",
    /plugged in/,
  );
  const { removed, skipped } = await undo(both);
  assert.deepEqual(
    [removed, skipped.map(({ path }) => path), tree()],
    [["/Documents/log"], ["/Shared/work/c"], {}],
  );

  mount("--bind", `${folder}-drive`, folder);
  await undo(both);
  await undo(result);
  assert.deepEqual([tree(), (await undo(result)).skipped], [before, []]);
  await client.ok("apply_task", { taskId: idOf(rehearsal) });
  assert.deepEqual(Object.keys(tree()).sort(), ["/a", "/b", "/c", "/d"]);
});

test("a drive that is only read is missing, not empty, while it is unplugged", async (t) => {
  const { home, folder, expect } = await setUp(t, "stick");
  const missing = async () => (await home.json("files", "usage")).missingShares;
  await home.ok("files", "unshare", "work");
  await home.ok("files", "share", folder, "work");

  execFileSync("umount", [folder]);
  await expect("ENODEV", [`fs.readdir(at(""))`]);
  assert.deepEqual(await missing(), ["work"]);
  mount("--bind", `${folder}-drive`, folder);
  assert.deepEqual(await missing(), []);
});

test("on a full drive, a write, a move and an apply change nothing", async (t) => {
  const { home, client, folder, run, expect, real, tree } = await setUp(t, "stick");
  fill(folder, { a: "a", b: "b", filler: "x".repeat(3 * 2 ** 20) });
  ["first", "large"].forEach((name, i) =>
    home.place(`/Documents/in/${name}`, "x".repeat(i * 2 ** 21)),
  );
  home.place("/Temp/t", "t");
  const before = tree();

  await expect("ENOSPC", [
    `fs.writeFile(at("a"), Buffer.alloc(2 ** 21))`,
    `fs.rename("/Documents/in", at("in"))`,
  ]);
  const rehearsal = await run(
    `
    await fs.rename(at("b"), at("b2"));
    await fs.rename("/Temp/t", at("t"));
    await fs.writeFile(at("a"), "new");
    await fs.writeFile(at("large"), Buffer.alloc(2 ** 21));`,
    { dryRun: true },
  );
  assertError(
    await client.call("apply_task", { taskId: idOf(rehearsal) }),
    "ENOSPC",
    /Nothing was applied.*work\/large/,
  );
  assert.deepEqual(
    [tree(), fs.readdirSync(home.real("/Documents/in")), fs.readdirSync(home.real("/Temp"))],
    [before, ["first", "large"], ["t"]],
  );

  fs.unlinkSync(real("filler"));
  await client.ok("apply_task", { taskId: idOf(rehearsal) });
  assert.deepEqual(Object.keys(tree()).sort(), ["/a", "/b2", "/large", "/t"]);
});

test("a drive that is mounted inside a share is not emptied with its folder", async (t) => {
  const { home, folder, expect, real } = await setUp(t, "stick");
  fill(folder, { "media/note": "n", "media/usb/.keep": "" });
  mount("-t", "tmpfs", "tmpfs", real("media/usb"));
  fill(folder, { "media/usb/photo": "p" });

  await expect("EBUSY", [
    `fs.rm(at("media"), { recursive: true })`,
    `fs.rename(at("media"), "/Documents/media")`,
  ]);
  await expect("EACCES", [`fs.writeFile(at("media/usb/note"), "x")`]);
  await home.ok("files", "share", real("media/usb"), "usb", "--write");
  await expect("ok", [
    `fs.readFile(at("media/usb/photo"))`,
    `fs.rename(at("media/note"), "/Shared/usb/note")`,
  ]);
  assert.deepEqual(fs.readdirSync(real("media/usb")).sort(), ["note", "photo"]);
});

test("a file that was moved off a drive stays where it is while the drive has no room for it", async (t) => {
  const { home, folder, run, undo, real } = await setUp(t, "stick");
  fill(folder, { photo: "x".repeat(3 * 2 ** 20) });
  const result = await run(
    `await fs.mkdir("/Documents/new"); await fs.rename(at("photo"), "/Documents/new/photo");`,
  );
  fill(folder, { filler: "x".repeat(3 * 2 ** 20) });

  const { removed, skipped } = await undo(result);
  assert.deepEqual(
    [removed, skipped[0].reason, fs.readdirSync(home.real("/Documents/new"))],
    [[], "No space left on device.", ["photo"]],
  );
  fs.unlinkSync(real("filler"));
  await undo(result);
  assert.deepEqual(
    [fs.readdirSync(folder), fs.readdirSync(home.real("/Documents"))],
    [["photo"], []],
  );
});
