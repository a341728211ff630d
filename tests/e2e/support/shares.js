// Writable shares, on the home's file system and on others.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { Home, fileTool } from "./home.js";
import { textOf } from "./mcp.js";

/** Each makes an empty folder, and gives it with the function that removes it. */
export const DRIVES = {
  "the same file system": (home) => [fs.mkdtempSync(path.join(home.scratch, "user-")), () => {}],
  "a second file system": (home) => {
    const folder = fs.mkdtempSync("/dev/shm/sunaba-test-");
    assert.notEqual(fs.statSync(folder).dev, fs.statSync(home.scratch).dev);
    return [folder, () => fs.rmSync(folder, { recursive: true })];
  },
  exFAT: (home) => {
    const image = home.file("drive.img", "");
    const folder = fs.mkdtempSync(path.join(home.scratch, "drive-"));
    fs.truncateSync(image, 64 * 2 ** 20);
    execFileSync("mkfs.exfat", [image], { stdio: "ignore" });
    execFileSync("mount", ["-t", "exfat-fuse", "-o", "loop", image, folder], { stdio: "ignore" });
    return [folder, () => execFileSync("umount", ["--lazy", folder])];
  },
};

const canMountImages =
  process.getuid() === 0 &&
  fs.existsSync("/dev/fuse") &&
  spawnSync("losetup", ["--find"]).status === 0;

/** The options of a test that uses `drive`. */
export const needs = (drive) => ({
  skip:
    drive === "exFAT" &&
    !canMountImages &&
    "only root can mount an image, with FUSE and a loop device",
});

/** Shares a new folder as /Shared/NAME. */
export async function share(home, drive, name = "work") {
  const [folder, remove] = DRIVES[drive](home);
  home.beforeClosing(remove);
  await home.ok("files", "share", folder, name, "--write");
  return folder;
}

/** Makes files from an object of paths and contents. */
export function fill(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), content);
  }
}

/** Each path under `folder`, with its mode and its content or target. What FUSE is about to remove is left out. */
export function inventory(folder, prefix = "") {
  return Object.assign(
    {},
    ...fs
      .readdirSync(folder)
      .filter((entry) => !entry.startsWith(".fuse_hidden"))
      .map((entry) => {
        const [file, name] = [path.join(folder, entry), `${prefix}/${entry}`];
        const status = fs.lstatSync(file);
        const content = status.isFile()
          ? fs.readFileSync(file, "latin1")
          : status.isSymbolicLink()
            ? fs.readlinkSync(file)
            : "";
        return {
          [name]: `${status.mode.toString(8)} ${content}`,
          ...(status.isDirectory() ? inventory(file, name) : {}),
        };
      }),
  );
}

export const idOf = (result) => result._meta["sunaba/taskId"];

/** A home with /Shared/work. In the bodies of scripts, `at("a")` is /Shared/work/a. */
export async function setUp(t, drive = "the same file system") {
  const home = Home.for(t);
  const folder = await share(home, drive);
  const client = await home.connect();
  const start = (body, options) =>
    client.eval(fileTool(`const at = (name) => "/Shared/work/" + name;\n${body}`), {
      waitMs: 120_000,
      ...options,
    });
  const run = async (body, options) => {
    const result = await start(body, options);
    assert.equal(result.isError, false, textOf(result));
    return result;
  };
  /** The error code of each expression, or "ok". */
  const codes = async (expressions, options) => {
    const tries = expressions.map(
      (each) => `await (async () => ${each})().then(() => "ok", (error) => error.code)`,
    );
    const found = JSON.parse((await run(`return [${tries}];`, options)).content[0].text);
    return Object.fromEntries(expressions.map((each, i) => [each, found[i]]));
  };
  const expect = async (code, expressions, options) =>
    assert.deepEqual(
      await codes(expressions, options),
      Object.fromEntries(expressions.map((each) => [each, code])),
    );
  const undo = (result) => client.ok("undo_task", { taskId: result.taskId ?? idOf(result) });

  return {
    home,
    client,
    folder,
    start,
    run,
    expect,
    undo,
    real: (name) => path.join(folder, name),
    tree: () => inventory(folder),
  };
}
