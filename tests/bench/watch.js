// What a watch on a large folder costs, and how it takes a burst.

import assert from "node:assert/strict";
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { Home, fileTool } from "../e2e/support/home.js";
import { duration, row, watchIdle } from "./support.js";

const IDLE_S = 20;

const home = new Home();
try {
  const client = await home.connect();
  const note = 'await fs.appendFile("/Documents/runs", input.files.length + "\\n");';
  await client.install(fileTool(note, { name: "note", fsWriteEnabled: true }));
  home.place("/Documents/runs", "");
  const runs = () => fs.readFileSync(home.real("/Documents/runs"), "utf8").match(/\d+/g) ?? [];
  const given = () => runs().reduce((sum, count) => sum + Number(count), 0);

  for (let i = 0; i < 50_000; i++) {
    home.place(`/Downloads/${i % 100}/${i}.pdf`, "");
  }
  let start = performance.now();
  await client.ok("schedule_tool", { name: "note", watch: { path: "/Downloads" } });
  row("Starting to watch 50,000 files", duration(performance.now() - start));

  // GLib keeps a spare thread for 15 s.
  await sleep(17_000);
  row("That watch, idle", await watchIdle(home.daemons(), IDLE_S));

  for (let i = 0; i < 10_000; i++) {
    fs.writeFileSync(home.real(`/Downloads/new-${i}.pdf`), "x");
  }
  start = performance.now();
  while (given() < 10_000) {
    await sleep(20);
  }
  row(
    "From the end of a burst of 10,000 files until all are given, with the 2 s of stillness",
    `${duration(performance.now() - start)}, in ${runs().length} runs`,
  );
  assert.equal(given(), 10_000);
} finally {
  await home.close();
}
