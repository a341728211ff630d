// Sorting a shared folder, beside Node doing the same renames.

import assert from "node:assert/strict";
import fs from "node:fs";
import { Home, execute, fileTool } from "../e2e/support/home.js";
import { DRIVES, idOf, share } from "../e2e/support/shares.js";
import { NODE24, compare, duration, race, row, time } from "./support.js";

const COUNT = 10_000;
const BODY = `
  const names = await fs.readdir(input.dir);
  for (let month = 1; month <= 12; month++) await fs.mkdir(input.dir + "/" + month);
  for (const name of names) await fs.rename(input.dir + "/" + name, input.dir + "/" + ((parseInt(name) % 12) + 1) + "/" + name);`;

function fill(folder) {
  fs.rmSync(folder, { recursive: true, force: true });
  fs.mkdirSync(folder);
  for (let i = 0; i < COUNT; i++) {
    fs.writeFileSync(`${folder}/${i}.pdf`, `file ${i}`);
  }
}

for (const drive of Object.keys(DRIVES).slice(0, 2)) {
  const home = new Home();
  try {
    const folder = `${await share(home, drive)}/in`;
    const client = await home.connect();
    const run = (dryRun) =>
      client.eval(fileTool(BODY), {
        arguments: { dir: "/Shared/work/in" },
        dryRun,
        waitMs: 600_000,
      });
    const timeSorting = async (work) => {
      fill(folder);
      const elapsed = await time(work);
      assert.equal(fs.readdirSync(folder).length, 12);
      return elapsed;
    };

    let result;
    const { rehearsed, undo, ...times } = await race(
      {
        Sunaba: () => timeSorting(async () => (result = await run(false))),
        undo: async () => {
          const elapsed = await time(() => client.call("undo_task", { taskId: idOf(result) }));
          assert.equal(fs.readdirSync(folder).length, COUNT);
          return elapsed;
        },
        rehearsed: () =>
          timeSorting(async () => client.ok("apply_task", { taskId: idOf(await run(true)) })),
        "Node 24": () =>
          timeSorting(() =>
            execute(NODE24, ["--input-type=module"], {
              input: `import fs from "node:fs/promises"; const input = ${JSON.stringify({ dir: folder })}; ${BODY}`,
              env: {},
            }),
          ),
      },
      3,
    );
    compare(`Sorting 10,000 files in a share on ${drive}, with undo`, times);
    row("Rehearsing and applying that; undoing it", `${duration(rehearsed)}; ${duration(undo)}`);
  } finally {
    await home.close();
  }
}
