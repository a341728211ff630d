// sunaba schedule edit, and how a listing reads.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { until } from "../../../tests/e2e/support/home.js";
import { ClockedHome } from "./support.js";

const NOON = "2030-01-07T12:00:30Z";
const edit = (home, id, ...args) => home.json("schedule", "edit", id, ...args);

test("an edit changes what is given, keeps the rest, and fires for no time that is past", async (t) => {
  const home = ClockedHome.at(t, "2030-01-07T06:00:00Z");
  await home.install("return input.n;", { name: "job" });
  const id = await home.add("job", "0 20 * * *", "--args", '{"n":1}');
  home.setClock(NOON);

  const edited = await edit(home, id, "0 9 * * *");
  assert.deepEqual(
    [edited.scheduleId, edited.timezone, edited.arguments, edited.catchUp, edited.nextRuns[0]],
    [id, "UTC", { n: 1 }, true, "2030-01-08T09:00:00+00:00"],
  );
  await edit(home, id, "--args", '{"n":2}');
  await home.kill();
  assert.equal((await home.schedule(id)).lastRun, undefined);
  home.setClock("2030-01-08T09:00:01Z");
  const { taskId } = await home.ended(id, "2030-01-08");
  assert.match(await home.ok("task", taskId), /^2$/m);
  assert.equal((await home.runs("job")).length, 1);

  await home.ok("schedule", "pause", id);
  const moved = await edit(home, id, "--tz", "Asia/Tokyo", "--no-catch-up");
  assert.deepEqual(
    [moved.cron, moved.timezone, moved.catchUp, moved.paused, moved.lastRun.taskId],
    ["0 9 * * *", "Asia/Tokyo", false, true, taskId],
  );
  assert.equal((await edit(home, id, "--catch-up")).catchUp, true);
});

test("an edit is checked as a new schedule is", async (t) => {
  const home = ClockedHome.at(t, NOON);
  await home.install("", { name: "job", inputSchema: { properties: { n: { type: "number" } } } });
  const id = await home.add("job", "0 20 * * *");
  const before = await home.schedule(id);
  for (const [args, expected] of [
    [[id, "61 * * * *"], /minute field/],
    [[id, "--tz", "Mars/Olympus"], /timezone "Mars\/Olympus" is unknown/],
    [[id, "--args", '{"n":"x"}'], /inputSchema/],
    [[id, "--watch", "/Downloads"], /no access to files/],
    [[id, "--pattern", "*.pdf"], /give a folder too/],
    [[id], /Give what is to change/],
    [["absent", "@daily"], /No schedule has the id/],
  ]) {
    assert.match((await home.cli("schedule", "edit", ...args)).stderr, expected);
  }
  assert.deepEqual(await home.schedule(id), before);
});

test("an edited watch gives no file twice, and none that was there before", async (t) => {
  const home = ClockedHome.at(t, NOON);
  const body = "return input.files.join();";
  await home.install(body, { name: "job", fsEnabled: true });
  const root = (await home.ok("files", "path")).trim();
  const write = (name) => fs.writeFileSync(path.join(root, name), "x");
  const id = await home.add("job", "@yearly");
  const given = async (count) => {
    const tasks = await until(async () => {
      const ended = (await home.runs("job")).filter(({ endedAt }) => endedAt);
      return ended.length >= count && ended;
    }, "it has run");
    return (await home.ok("task", tasks[0].taskId)).trim().split("\n").at(-1);
  };

  ["Downloads/old.txt", "Documents/old.pdf"].forEach(write);
  const watch = await edit(home, id, "--watch", "/Downloads", "--pattern", "*.pdf");
  assert.deepEqual(
    [watch.cron, watch.watch],
    [undefined, { path: "/Downloads", pattern: "*.pdf" }],
  );
  write("Downloads/a.pdf");
  await edit(home, id, "--args", '{"n":1}');
  assert.equal(await given(1), "/Downloads/a.pdf");

  // It is held for a setting, so a file is due as the pattern widens.
  await home.install(body, { name: "job", fsEnabled: true, settingsSchema: { required: ["key"] } });
  write("Downloads/b.pdf");
  await home.when(id, ({ waitingFor }) => waitingFor === "settings");
  assert.deepEqual((await edit(home, id, "--pattern", "")).watch, { path: "/Downloads" });
  await home.ok("rollback", "job");
  assert.equal(await given(2), "/Downloads/b.pdf");
  write("Downloads/c.txt");
  assert.equal(await given(3), "/Downloads/c.txt");

  await edit(home, id, "--watch", "/Documents");
  ["Downloads/d.pdf", "Documents/e.pdf"].forEach(write);
  assert.equal(await given(4), "/Documents/e.pdf");

  const timed = await edit(home, id, "30 7 * * *", "--tz", "UTC");
  assert.deepEqual([timed.watch, timed.nextRuns[0]], [undefined, "2030-01-08T07:30:00+00:00"]);
});

test("a listing reads an expression in words, where it can", async (t) => {
  const home = ClockedHome.at(t, NOON);
  home.env.TZ = "Etc/UTC";
  await home.install("", { name: "job" });
  const id = await home.add("job", "@yearly");
  const read = async (...args) =>
    (await home.ok("schedule", "edit", id, ...args)).match(/When: +(.*)/)?.[1];

  for (const [cron, words] of [
    ["30 7 * * 1-5", "Weekdays at 7:30"],
    ["0 18 * * 7,3", "Every Wed, Sun at 18:00"],
    ["@weekly", "Every Sunday at 0:00"],
    ["0,15,30,45 * * * *", "Every 15 minutes"],
    ["5 */6 * * *", "Every 6 hours, at 5 past"],
    ["0 9 1 * *", "On the 1st of each month at 9:00"],
    ["0 9 12 * *", "On the 12th of each month at 9:00"],
    ["0 9 31 * *", "On the 31st of each month that has one, at 9:00"],
    ["*/7 * * * *", undefined],
    ["0 9 13 * fri", undefined],
  ]) {
    assert.equal(await read(cron), words);
  }
  assert.equal(await read("@daily", "--tz", "Asia/Tokyo"), "Every day at 0:00 (Asia/Tokyo)");
});
