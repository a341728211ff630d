// Seeded sequences of file operations, in the tree and in shares: run, rehearsed, applied and undone.

import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import fc from "fast-check";
import { fileTool } from "./support/home.js";
import { textOf } from "./support/mcp.js";
import { fill, idOf, inventory, needs, setUp } from "./support/shares.js";

const ROUNDS = Number(process.env.SUNABA_UNDO_ROUNDS ?? 40);
const KINDS = [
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
  "rename",
  "swap",
  "mkdir",
  "rm",
  "unlink",
  "rmdir",
];

/** It gives what each step saw, so that a rehearsal can be compared with a run. */
const TOOL = fileTool(`
  const held = [];
  const seen = [];
  for (const { kind, from, to, text } of input.steps) {
    seen.push(await {
      write: () => fs.writeFile(from, text),
      append: () => fs.appendFile(from, text),
      edit: () => fs.writeFile(from, text, { flag: "r+" }),
      hold: async () => held.push(await fs.open(from, text === "x" ? "w" : "a")),
      truncate: () => fs.truncate(from, 0),
      touch: () => fs.utimes(from, 1e9, 1e9),
      copy: () => fs.copyFile(from, to),
      cp: () => fs.cp(from, to, { recursive: true }),
      rename: () => fs.rename(from, to),
      swap: async () => { for (const pair of [[from, from + "t"], [to, from], [from + "t", to]]) await fs.rename(...pair); },
      mkdir: () => fs.mkdir(from, { recursive: true }),
      rm: () => fs.rm(from, { recursive: true }),
      unlink: () => fs.unlink(from),
      rmdir: () => fs.rmdir(from),
    }[kind]().then(() => "ok", (error) => { if (!error.code?.startsWith("E")) throw error; return error.code; }));
    for (const handle of held) await (text === "zz" && kind === "touch" ? handle.truncate(1) : handle.write(text));
    for (const path of [from, to]) seen.push(await fs.readFile(path, "utf8").catch(() => fs.readdir(path)).catch((error) => error.code));
  }
  return { seen };`);

function sample(tops, names, kinds, seed, numRuns) {
  const place = fc
    .tuple(
      fc.constantFrom(...tops),
      fc.array(fc.constantFrom(...names), { minLength: 1, maxLength: 3, size: "xsmall" }),
    )
    .map(([top, parts]) => [top, ...parts.slice(0, parts[0] === parts[1] ? 1 : 3)].join("/"));
  const steps = fc.array(
    fc.record({
      kind: fc.constantFrom(...kinds),
      from: place,
      to: place,
      text: fc.constantFrom("x", "y", "zz"),
    }),
    { minLength: 8, maxLength: 25 },
  );
  return fc.sample(fc.tuple(steps, steps, steps), { seed, numRuns });
}

async function check(
  t,
  { drive, tops, names = ["a", "b", "a b"], kinds = KINDS, seed, rounds = ROUNDS },
) {
  const { home, client, folder } = await setUp(t, drive);
  const roots = {
    "/Documents": home.real("/Documents"),
    "/Shared/work": folder,
    "/Temp": home.real("/Temp"),
  };
  const all = () =>
    Object.assign({}, ...Object.entries(roots).map(([top, root]) => inventory(root, top)));
  const lasting = () =>
    Object.fromEntries(Object.entries(all()).filter(([name]) => !name.startsWith("/Temp")));
  const run = async (steps, dryRun) => {
    const result = await client.eval(TOOL, { arguments: { steps }, dryRun, waitMs: 60_000 });
    assert.equal(result.isError, false, textOf(result));
    return result;
  };

  let changes = 0;
  for (const [round, runs] of sample(tops, names, kinds, seed, rounds).entries()) {
    const undo = async (taskId, tree, expected) => {
      const result = await client.ok("undo_task", { taskId });
      assert.deepEqual(
        [tree(), result.skipped],
        [expected, []],
        `Round ${round}: ${JSON.stringify([runs, result])}`,
      );
      changes += result.restored.length + result.removed.length;
      return result.taskId;
    };

    for (const [top, root] of Object.entries(roots)) {
      fs.readdirSync(root).forEach((name) =>
        fs.rmSync(`${root}/${name}`, { recursive: true, force: true, maxRetries: 5 }),
      );
      fill(
        root,
        Object.fromEntries(["a/a", "a/b/a", "b", "a b"].map((each) => [each, top + each])),
      );
      // As the daemon makes them, since undo does not give the tree's folders their modes.
      ["a", "a/b"].forEach(
        (each) => top.startsWith("/Shared") || fs.chmodSync(`${root}/${each}`, 0o700),
      );
    }

    const trees = [lasting()];
    const ids = [];
    for (const steps of runs) {
      const context = `Round ${round}: ${JSON.stringify(runs.slice(0, ids.length + 1))}`;
      const before = all();
      const rehearsal = await run(steps, true);
      assert.deepEqual(all(), before, context);
      const { taskId } = await client.ok("apply_task", { taskId: idOf(rehearsal) });
      const applied = all();
      await undo(taskId, all, before);

      const result = await run(steps, false);
      assert.deepEqual(
        [rehearsal.structuredContent, applied],
        [result.structuredContent, all()],
        context,
      );
      ids.push(idOf(result));
      trees.push(lasting());
    }

    // Back through all three, and forward again by undoing the undos.
    const undos = [];
    for (const [i, taskId] of [...ids.entries()].reverse()) {
      undos[i] = await undo(taskId, lasting, trees[i]);
    }
    for (const [i, taskId] of undos.entries()) {
      await undo(taskId, lasting, trees[i + 1]);
    }
  }
  assert.ok(changes > 10 * rounds);
}

const SHARE = "/Shared/work";
const MIXED = [SHARE, SHARE, SHARE, SHARE, "/Documents", "/Temp"];

for (const [name, options] of Object.entries({
  "the tree": { tops: ["/Documents", "/Documents", "/Documents", "/Temp"], seed: 20260101 },
  "a share": { tops: MIXED, seed: 1, rounds: ROUNDS / 2 },
  "a share on a second file system": {
    drive: "a second file system",
    tops: MIXED,
    seed: 2,
    rounds: ROUNDS / 2,
  },
  // FUSE keeps a removed file that is open under a hidden name.
  "a share that ignores case": {
    drive: "exFAT",
    tops: [SHARE],
    names: ["a", "A", "b", "B"],
    kinds: KINDS.filter((kind) => kind !== "hold"),
    seed: 3,
    rounds: Math.ceil(ROUNDS / 3),
  },
})) {
  test(
    `in ${name}, rehearsing and applying does what running does, and undo takes back either`,
    needs(options.drive),
    (t) => check(t, options),
  );
}
