// Tools change the user's own folders.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { Home, fileTool, tool } from "./support/home.js";
import { assertError, textOf } from "./support/mcp.js";
import { fill, idOf, inventory, needs, setUp, share } from "./support/shares.js";

process.umask(0o027);

const BOTH = ["the same file system", "a second file system"];
const IS_ROOT = process.getuid() === 0;
const acl = (file) =>
  execFileSync("getfattr", ["--absolute-names", "-d", "-m", "-", file], { encoding: "utf8" });

test("a share is read-only without --write, and can be changed over", async (t) => {
  const { home, folder, expect, start, real } = await setUp(t);
  const write = [`fs.writeFile(at("a"), "x")`, `fs.access(at("a"), fs.constants.W_OK)`];
  await expect("ok", write);
  assert.match(await home.ok("files", "usage"), /\/Shared\/work \(writable\) is /);
  await expect("EACCES", [
    `fs.rename(at(""), "/Documents/work")`,
    `fs.rm(at(""), { recursive: true })`,
    `fs.mkdir("/Shared/other")`,
  ]);

  await home.ok("files", "share", folder, "work");
  await expect("EACCES", [...write, `fs.unlink(at("a"))`, `fs.rename(at("a"), "/Documents/a")`]);
  assert.match(
    textOf(await start(`await fs.mkdir(at("b"));`)),
    /read-only.*files share DIR work --write/,
  );

  await home.ok("files", "share", folder, "work", "--write");
  const reader = home.file(
    "reader.mjs",
    fileTool(`await fs.writeFile("/Shared/work/a", "y");`, { fsEnabled: true }),
  );
  assert.match((await home.cli("run", reader)).stderr, /fsWriteEnabled/);
  assert.equal(fs.readFileSync(real("a"), "utf8"), "x");
});

test("folders from which programs are run cannot be shared for writing", async (t) => {
  const home = Home.for(t);
  const at = (name) => path.join(home.scratch, name);
  ["user/.config/app", "user/tools/bin", "user/plain/inner", "user/later"].forEach((each) =>
    fs.mkdirSync(at(each), { recursive: true }),
  );
  fs.symlinkSync(at("user/.config"), at("user/settings"));
  await home.ok("files", "share", at("user/plain"), "plain", "--write");

  const env = {
    ...home.env,
    PATH: `${at("user/tools/bin")}:${at("user/later/bin")}:.:${home.env.PATH}`,
  };
  for (const [i, [folder, reason]] of [
    ["user/.config", /hidden/],
    ["user/.config/app", /hidden/],
    ["user/settings", /hidden/],
    ["user/tools/bin", /PATH/],
    ["user/tools", /PATH/],
    ["user/later", /PATH/],
    ["user/plain/inner", /overlaps the writable share plain/],
    ["home/files/Documents", /Sunaba's own/],
  ].entries()) {
    assert.match(
      (await home.cli("files", "share", at(folder), `s${i}`, "--write", { env })).stderr,
      reason,
      folder,
    );
    await home.ok("files", "share", at(folder), `s${i}`, { env });
  }
  assert.deepEqual(fs.readdirSync(at("user/plain")), ["inner"]);
});

for (const dryRun of [false, true]) {
  test(`nothing that another program would run can be made or changed${dryRun ? " in a rehearsal" : ""}`, async (t) => {
    const { home, folder, expect, real, tree } = await setUp(t);
    fill(folder, {
      "app/.git/config": "c",
      "app/run.sh": "#!/bin/sh",
      ".envrc": "e",
      "app/start.desktop": "d",
      "notes.txt": "n",
    });
    fs.chmodSync(real("app/run.sh"), 0o755);
    ["a/.git/hooks/pre-commit", "b/x.desktop", "c/run"].forEach((each) =>
      home.place(`/Documents/${each}`, "x"),
    );
    fs.chmodSync(home.real("/Documents/c/run"), 0o700);
    const before = tree();

    await expect(
      "EACCES",
      [
        ...[
          ".bashrc",
          ".envrc",
          "app/.git/config",
          "app/.git/hooks/x",
          "new/.vscode/tasks.json",
          "app/run.sh",
          "x.desktop",
          "x.DeskTop",
          "app/start.desktop",
        ].flatMap((name) => [
          `fs.writeFile(at("${name}"), "x")`,
          `fs.appendFile(at("${name}"), "x")`,
          `fs.copyFile(at("notes.txt"), at("${name}"))`,
          `fs.rename(at("notes.txt"), at("${name}"))`,
        ]),
        ...[".envrc", "app/.git", "app/.git/config", "app/run.sh", "app/start.desktop"].flatMap(
          (name) => [
            `fs.rename(at("${name}"), at("out"))`,
            `fs.rm(at("${name}"), { recursive: true })`,
          ],
        ),
        `fs.mkdir(at(".vscode"))`,
        `fs.mkdir(at("new/.vscode/deep"), { recursive: true })`,
        `fs.rename(at("app"), at(".app"))`,
        `fs.truncate(at("app/run.sh"))`,
        `fs.utimes(at(".envrc"), 1, 1)`,
        `fs.open(at("app/run.sh"), "r+")`,
        `fs.writeFile(at("app/../.x"), "x")`,
        ...["a", "b", "c", "c/run"].map((name) => `fs.rename("/Documents/${name}", at("in"))`),
      ],
      { dryRun },
    );
    assert.deepEqual(tree(), before);

    await expect(
      "ok",
      [
        `fs.writeFile(at("app/main.sh"), "#!/bin/sh", { mode: 0o755 })`,
        `fs.chmod(at("app/main.sh"), 0o755)`,
        `fs.writeFile(at("desktop"), "x")`,
        `fs.readFile(at("app/.git/config"))`,
        `fs.rename(at("app"), at("moved"))`,
        `fs.rename("/Documents/a/.git/hooks", at("hooks"))`,
      ],
      { dryRun },
    );
    assert.equal(dryRun ? undefined : "100640 #!/bin/sh", tree()["/moved/main.sh"]);
  });
}

test("a capability writes to a share under the same rules, all or nothing", async (t) => {
  const { home, client, real, tree, undo } = await setUp(t, "a second file system");
  const extract = (names) => {
    const source = fs.mkdtempSync(path.join(home.scratch, "source-"));
    fill(source, Object.fromEntries(names.map((name) => [name, name])));
    fs.chmodSync(path.join(source, names[0]), 0o755);
    execFileSync("tar", ["-cf", home.real("/Documents/in.tar"), "-C", source, ...names]);
    return client.eval(
      tool(
        `const { success, message } = await archive.extract({ input: "/Documents/in.tar", outputDir: "/Shared/work/out" });
      if (!success) throw new Error(message);`,
        { fsWriteEnabled: true },
        'import { archive } from "@deeptask/sandbox";',
      ),
    );
  };

  for (const name of ["deep/.git/hooks/pre-commit", "deep/er/x.desktop", ".envrc"]) {
    assert.match(textOf(await extract(["a.txt", name])), /a tool cannot make/);
    assert.deepEqual(tree(), {});
  }

  const result = await extract(["run.sh", "deep/b.txt"]);
  assert.deepEqual(
    tree(),
    {
      "/out": "40750 ",
      "/out/run.sh": "100640 run.sh",
      "/out/deep": "40750 ",
      "/out/deep/b.txt": "100640 deep/b.txt",
    },
    textOf(result),
  );
  await undo(result);
  assert.ok(!fs.existsSync(real("out")));
});

for (const drive of BOTH) {
  test(`on ${drive}, a folder with hidden files, programs and links can be moved or removed, and comes back`, async (t) => {
    const { home, folder, run, undo, real, tree } = await setUp(t, drive);
    fill(folder, { "app/.git/config": "c", "app/run.sh": "#!/bin/sh", "app/private/key": "k" });
    fs.writeFileSync(
      Buffer.concat([Buffer.from(real("app/")), Buffer.from("caf\xe9", "latin1")]),
      "x",
    );
    fs.symlinkSync("run.sh", real("app/link"));
    fs.chmodSync(real("app/run.sh"), 0o755);
    fs.chmodSync(real("app/private"), 0o700);
    const listing = () =>
      execFileSync(
        "find",
        [
          folder,
          "-mindepth",
          "1",
          "-printf",
          "%P %M %l\\n",
          "-type",
          "f",
          "-printf",
          "%P %s %T@\\n",
        ],
        { encoding: "latin1" },
      )
        .split("\n")
        .sort();
    const before = listing();
    const other = await share(
      home,
      BOTH.find((each) => each !== drive),
      "other",
    );

    for (const change of [
      `rename(at("app"), at("new"))`,
      `rm(at("app"), { recursive: true })`,
      `rename(at("app"), "/Documents/app")`,
      `rename(at("app"), "/Shared/other/app")`,
    ]) {
      const result = await run(`await fs.${change};`);
      assert.ok(!fs.existsSync(real("app")));
      assert.ok(!change.includes("other") || fs.statSync(`${other}/app/run.sh`).mode === 0o100755);
      assert.deepEqual([(await undo(result)).skipped, listing()], [[], before], change);
    }
    assert.deepEqual([inventory(other), inventory(home.real("/Documents"))], [{}, {}]);

    // What a tool changes while the folder is in the tree never comes back in it.
    fs.unlinkSync(Buffer.concat([Buffer.from(real("app/")), Buffer.from("caf\xe9", "latin1")]));
    const clean = tree();
    await undo(
      await run(
        `await fs.rename(at("app"), "/Documents/app"); await fs.writeFile("/Documents/app/.git/config", "E", { flag: "r+" });`,
      ),
    );
    assert.deepEqual(tree(), clean);
  });

  test(`on ${drive}, a replaced file keeps its attributes, and links are not written through`, async (t) => {
    const { folder, run, expect, undo, real, tree } = await setUp(t, drive);
    const names = ["whole", "stream", "edited", "renamed-over", "from-temp", "linked"];
    fill(folder, {
      ...Object.fromEntries(names.map((name) => [name, "old"])),
      "elsewhere/file": "old",
    });
    fs.linkSync(real("linked"), real("elsewhere/twin"));
    fs.symlinkSync("elsewhere/file", real("to-file"));
    fs.symlinkSync("elsewhere", real("to-folder"));
    for (const name of names) {
      fs.chmodSync(real(name), 0o604);
      execFileSync("setfacl", ["-m", `u:${process.getuid()}:r`, real(name)]);
      if (drive === BOTH[0]) {
        execFileSync("setfattr", ["-n", "user.tag", "-v", "paid", real(name)]);
      }
      if (IS_ROOT) {
        fs.chownSync(real(name), 1234, 5678);
      }
    }
    const attributes = () =>
      names.map((name) => {
        const { mode, uid, gid } = fs.statSync(real(name));
        return [name, mode, uid, gid, acl(real(name))];
      });
    const [before, old] = [attributes(), tree()];

    await expect("ELOOP", [
      `fs.writeFile(at("to-file"), "x")`,
      `fs.appendFile(at("to-file"), "x")`,
      `fs.writeFile(at("to-folder/file"), "x")`,
      `fs.unlink(at("to-folder/file"))`,
    ]);
    const result = await run(`
      await fs.writeFile(at("whole"), "new");
      const stream = await fs.open(at("stream"), "w");
      await stream.write("new");
      await fs.writeFile(at("edited"), "new", { flag: "r+" });
      await fs.writeFile(at("linked"), "new", { flag: "r+" });
      for (const [temporary, name] of [[at("tmp"), "renamed-over"], ["/Temp/tmp", "from-temp"]]) {
        await fs.writeFile(temporary, "new");
        await fs.rename(temporary, at(name));
      }
      await fs.mkdir(at("folder"));
      await fs.writeFile(at("folder/file"), "new");`);

    assert.deepEqual(
      [attributes(), names.map((name) => fs.readFileSync(real(name), "utf8"))],
      [before, names.map(() => "new")],
    );
    assert.deepEqual(
      ["/elsewhere/twin", "/elsewhere/file", "/folder", "/folder/file"].map((name) => tree()[name]),
      [old["/linked"], old["/elsewhere/file"], "40750 ", "100640 new"],
    );
    await undo(result);
    assert.deepEqual([attributes(), tree()], [before, old]);
  });

  test(`on ${drive}, undo spares what the user has changed since`, async (t) => {
    const { folder, run, undo, real } = await setUp(t, drive);
    fill(folder, {
      edited: "old",
      forged: "old",
      removed: "old",
      moved: "old",
      blocked: "old",
      first: "1",
      second: "2",
      plain: "old",
    });
    const result = await run(`
      for (const name of ["edited", "forged", "made"]) await fs.writeFile(at(name), "new");
      await fs.unlink(at("removed"));
      for (const [from, to] of [["moved", "moved2"], ["blocked", "blocked2"], ["second", "third"], ["first", "second"], ["plain", "plain2"]]) await fs.rename(at(from), at(to));`);
    execFileSync("touch", ["-r", real("forged"), real("stamp")]);
    fill(folder, {
      edited: "mine",
      forged: "own",
      made: "mine",
      removed: "mine",
      moved2: "mine",
      blocked: "mine",
      third: "mine",
    });
    execFileSync("touch", ["-r", real("stamp"), real("forged")]);
    fs.unlinkSync(real("stamp"));

    const { restored, skipped } = await undo(result);
    assert.deepEqual(restored, ["/Shared/work/plain"]);
    assert.equal(skipped.length, 11);
    assert.deepEqual(
      Object.fromEntries(
        fs.readdirSync(folder).map((name) => [name, fs.readFileSync(real(name), "utf8")]),
      ),
      {
        edited: "mine",
        forged: "own",
        made: "mine",
        removed: "mine",
        moved2: "mine",
        blocked: "mine",
        blocked2: "old",
        second: "1",
        third: "mine",
        plain: "old",
      },
    );
  });

  test(`on ${drive}, a move keeps nothing, and what cannot be kept is refused`, async (t) => {
    const { home, client, folder, run, expect, undo, real, tree } = await setUp(t, drive);
    fill(folder, { "videos/a": "a", "videos/large": "x".repeat(3 * 2 ** 20), "videos/z": "z" });
    await home.ok("config", "set", "files.quota-mb", "2");
    const before = tree();

    await expect("ENOSPC", [
      `fs.rm(at("videos"), { recursive: true })`,
      `fs.writeFile(at("videos/large"), "x")`,
      `fs.rename(at("videos/a"), at("videos/large"))`,
      `fs.rename(at("videos"), "/Documents/videos")`,
    ]);
    assert.deepEqual(
      [tree(), fs.readdirSync(`${home.folder}/kept`), fs.readdirSync(home.real("/Documents"))],
      [before, [], []],
    );

    const result = await run(
      `await fs.rename(at("videos"), at("films")); await fs.rename(at("films/large"), at("large"));`,
    );
    const { receipt } = (await client.ok("list_tasks", { taskId: idOf(result) })).tasks[0];
    assert.ok(
      receipt.filesWritten.includes("/Shared/work/large") &&
        receipt.filesRemoved.includes("/Shared/work/videos/large"),
    );
    assert.deepEqual(
      [fs.statSync(real("large")).nlink, fs.readdirSync(`${home.folder}/kept`)],
      [1, []],
    );
    await home.ok("files", "purge");
    await undo(result);
    assert.deepEqual(tree(), before);

    await expect("ENOSPC", [
      `{ for (const n of [1, 2, 3]) await fs.writeFile(at("part" + n), Buffer.alloc(900_000)); }`,
    ]);
    await expect("ok", [`fs.writeFile(at("part3"), Buffer.alloc(900_000))`]);
  });
}

test("a renamed folder goes back whole, with what the user has done in it", async (t) => {
  const { folder, run, undo, real, tree } = await setUp(t);
  fill(folder, { "app/.git/index": "1", "app/.git/objects/a": "a", "app/notes": "old" });
  const { ino } = fs.statSync(real("app"));
  const result = await run(`await fs.mkdir(at("done")); await fs.rename(at("app"), at("done/app"));
    await fs.writeFile(at("done/app/notes"), "new"); await fs.writeFile(at("done/app/made"), "x");`);
  fill(folder, { "done/app/.git/index": "22", "done/app/.git/objects/b": "b" });

  const { skipped } = await undo(result);
  const files = Object.entries(tree())
    .filter(([, entry]) => entry.startsWith("100"))
    .map(([name, entry]) => `${name} ${entry.split(" ")[1]}`);
  assert.deepEqual(files.sort(), [
    "/app/.git/index 22",
    "/app/.git/objects/a a",
    "/app/.git/objects/b b",
    "/app/notes old",
  ]);
  assert.deepEqual(
    [fs.readdirSync(folder), fs.statSync(real("app")).ino, skipped.map((each) => each.path)],
    [["app"], ino, ["/Shared/work/done/app/.git/index"]],
  );
});

test("undo brings back a file that another program went on writing, and spares a change of mode", async (t) => {
  const { folder, run, undo, real } = await setUp(t);
  fill(folder, { log: "one", linked: "old", "run.sh": "first" });
  fs.linkSync(real("linked"), real("twin"));
  const log = fs.openSync(real("log"), "a");
  const result = await run(
    `await fs.unlink(at("log")); await fs.writeFile(at("linked"), "new"); await fs.writeFile(at("run.sh"), "other", { flag: "r+" });`,
  );
  fs.writeSync(log, " two");
  fs.closeSync(log);
  fs.appendFileSync(real("twin"), "er");
  fs.chmodSync(real("run.sh"), 0o755);

  assert.deepEqual(
    (await undo(result)).skipped.map((each) => each.path),
    ["/Shared/work/run.sh"],
  );
  assert.deepEqual(
    ["log", "linked", "twin", "run.sh"].map((name) => fs.readFileSync(real(name), "utf8")),
    ["one two", "old", "older", "other"],
  );
});

for (const dryRun of [false, true]) {
  test(`what is private stays so${dryRun ? " through a rehearsal" : ""}`, async (t) => {
    const { home, client, folder, run, expect, real } = await setUp(t);
    await share(home, "a second file system", "other");
    const replaced = ["by-temp", "by-stale", "by-other"];
    fill(
      folder,
      Object.fromEntries([...replaced, "key", "stale.tmp"].map((name) => [name, "old"])),
    );
    [...replaced, "key"].forEach((name) => fs.chmodSync(real(name), 0o600));

    const result = await run(
      `
      for (const [name, ...way] of [["by-temp", "/Temp/t", at("t.tmp")], ["by-stale", at("stale.tmp")], ["by-other", "/Shared/other/t"]]) {
        await fs.writeFile(way[0], "new");
        for (const [i, from] of way.entries()) await fs.rename(from, way[i + 1] ?? at(name));
      }
      await fs.copyFile(at("key"), at("copy"));
      await fs.writeFile(at("asked"), "x", { mode: 0o600 });
      await fs.writeFile("/Temp/plain", "x");
      await fs.copyFile("/Temp/plain", at("plain"));`,
      { dryRun },
    );
    if (dryRun) {
      await client.ok("apply_task", { taskId: idOf(result) });
    }
    assert.deepEqual(
      [...replaced, "copy", "asked", "plain"].map((name) => fs.statSync(real(name)).mode & 0o777),
      [...Array(5).fill(0o600), 0o640],
    );
    await expect("EPERM", [`fs.chmod(at("plain"), 0o600)`]);
    await expect("ok", [`fs.chmod(at("asked"), 0o600)`]);
  });
}

test("undo does not put files in another folder that has taken the share's name", async (t) => {
  const { home, client, folder, run, undo, tree } = await setUp(t);
  fill(folder, { a: "old" });
  const before = tree();
  const result = await run(`await fs.unlink(at("a"));`);

  await home.ok("files", "unshare", "work");
  const other = await share(home, "the same file system");
  assertError(
    await client.call("undo_task", { taskId: idOf(result) }),
    "not_found",
    /tried again.*no longer shared/,
  );
  await home.ok("files", "unshare", "work");
  await home.ok("files", "share", folder, "work", "--write");
  await undo(result);
  assert.deepEqual([tree(), inventory(other)], [before, {}]);
});

test("a secret stays marked when its file is copied to a share, and back by undo", async (t) => {
  const { home, client, start, run, undo, real } = await setUp(t, "a second file system");
  await home.useKeyFile();
  await client.install(
    fileTool(
      `await tool.secrets.set("k", "hunter2-hunter2");
    await fs.writeFile("/Shared/work/a", "hunter2-hunter2");
    await fs.writeFile("/Temp/b", "hunter2-hunter2");
    await fs.writeFile("/Shared/work/clean", "clean");`,
      { name: "keeper", fsWriteEnabled: true },
    ),
  );
  await client.ok("call_tool", { name: "keeper" });
  await run(`await fs.rename("/Temp/b", at("b"));`);
  await undo(await run(`await fs.unlink(at("a"));`));

  for (const dryRun of [false, true]) {
    for (const body of [
      `at("a")`,
      `at("b")`,
      `await fs.rename(at("a"), at("c")).then(() => at("c"))`,
    ].slice(0, dryRun ? 3 : 2)) {
      assert.match(
        textOf(await start(`return fs.readFile(${body}, "utf8");`, { dryRun })),
        /approval_required/,
        body,
      );
    }
  }
  assert.match(textOf(await run(`return fs.readFile(at("clean"), "utf8");`)), /clean/);

  // Only its identity tells it now, and pruning cannot look for that in a share.
  fs.renameSync(real("a"), real("renamed"));
  await run(`await fs.writeFile(at("a"), "clean");`);
  await home.ok("stop");
  home.sql("UPDATE secret_files SET time_ms = time_ms - 1e10");
  fs.rmSync(`${home.folder}/staging/tidy`, { force: true });
  const reader = home.file(
    "reader.mjs",
    fileTool(`return fs.readFile("/Shared/work/renamed", "utf8");`),
  );
  assert.match((await home.cli("run", reader)).stderr, /approval_required/);
});

test("on a drive that ignores case and marks all as executable", needs("exFAT"), async (t) => {
  const { home, folder, run, expect, undo, tree } = await setUp(t, "exFAT");
  fill(await share(home, "the same file system", "plain"), {
    script: "#!/bin/sh",
    "times/12:30": "x",
  });
  await expect("EACCES", [`fs.rename("/Shared/plain/script", at("script"))`]);
  await expect("EINVAL", [`fs.rename("/Shared/plain/times", at("times"))`]);
  fill(folder, {
    "Photos/IMG_1.JPG": "1",
    "Photos/IMG_2.JPG": "2",
    "README.txt": "r",
    install: "#!/bin/sh",
  });
  const before = tree();

  await expect("EACCES", [
    `fs.writeFile(at("INSTALL"), "x")`,
    `fs.writeFile(at("new"), "#!/bin/sh")`,
    `fs.writeFile(at("readme.txt"), "\\x7fELF", { flag: "r+" })`,
  ]);
  await expect("EINVAL", [
    `fs.writeFile(at("x.desktop."), "x")`,
    `fs.rename(at("README.txt"), at("12:30.txt"))`,
  ]);
  await expect("EEXIST", [`fs.writeFile(at("readme.TXT"), "x", { flag: "wx" })`]);
  assert.deepEqual(tree(), before);

  const result = await run(`
    await fs.rename(at("photos/img_1.jpg"), at("PHOTOS/img_1.jpg"));
    await fs.unlink(at("photos/img_2.jpg"));
    await fs.rename(at("Photos"), at("photos"));
    await fs.writeFile(at("readme.txt"), "new");`);
  assert.deepEqual(Object.keys(tree()).sort(), [
    "/README.txt",
    "/install",
    "/photos",
    "/photos/img_1.jpg",
  ]);
  await undo(result);
  assert.deepEqual(tree(), before);

  const removal = await run(`await fs.unlink(at("README.txt"));`);
  fill(folder, { "readme.TXT": "mine" });
  assert.deepEqual(
    [(await undo(removal)).skipped.length, tree()["/readme.TXT"].split(" ")[1]],
    [1, "mine"],
  );
});
