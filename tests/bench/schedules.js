// What 1,000 idle schedules cost, and how late a firing starts. Takes up to two minutes.

import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { Home, tool, until } from "../e2e/support/home.js";
import { duration, row, watchIdle } from "./support.js";

const IDLE_S = 20;

const home = new Home();
try {
  const client = await home.connect();
  const farMonth = ((new Date().getMonth() + 6) % 12) + 1;
  const add = (cron) => client.ok("schedule_tool", { name: "now", cron });
  await client.install(tool("return { now: Date.now() };", { name: "now" }));

  let last;
  for (let i = 0; i < 1000; i++) {
    last = await add(`${i % 60} ${i % 24} * ${farMonth} *`);
  }

  await sleep(3000);
  row("1,000 idle schedules", await watchIdle(home.daemons(), IDLE_S));

  await client.ok("unschedule_tool", { scheduleId: last.scheduleId });
  const due = Date.parse((await add("* * * * *")).nextRuns[0]);
  await sleep(due + 1500 - Date.now());
  const { taskId } = await until(async () => (await client.ok("list_tasks")).tasks[0], "it fires");
  const lateMs = (await client.ok("get_call_tool_result", { taskId })).now - due;
  row("From the time of a firing among them to `main()`", duration(lateMs));
  assert.ok(lateMs >= 0 && lateMs < 1000);
} finally {
  await home.close();
}
