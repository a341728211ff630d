// What 1,000 idle schedules cost, and how late a firing starts. Takes up to two minutes.

import assert from "node:assert/strict";
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { Home, tool, until } from "../e2e/support/home.js";

const IDLE_S = 30;

/** Of all threads together. */
function usage(pid) {
  const total = { cpuNs: 0, wakeUps: 0 };
  for (const thread of fs.readdirSync(`/proc/${pid}/task`)) {
    const read = (name) => fs.readFileSync(`/proc/${pid}/task/${thread}/${name}`, "utf8");
    total.cpuNs += Number(read("schedstat").split(" ")[0]);
    total.wakeUps += Number(read("status").match(/^voluntary_ctxt_switches:\s+(\d+)/m)[1]);
  }
  return total;
}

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
  const [daemon] = home.daemons();
  const before = usage(daemon);
  await sleep(IDLE_S * 1000);
  const after = usage(daemon);
  console.log(
    `1,000 idle schedules, over ${IDLE_S} s: ${(after.cpuNs - before.cpuNs) / 1e6} ms of CPU, ${after.wakeUps - before.wakeUps} wake-ups`,
  );

  await client.ok("unschedule_tool", { scheduleId: last.scheduleId });
  const due = Date.parse((await add("* * * * *")).nextRuns[0]);
  await sleep(due + 1500 - Date.now());
  const { taskId } = await until(async () => (await client.ok("list_tasks")).tasks[0], "it fires");
  const lateMs = (await client.ok("get_call_tool_result", { taskId })).now - due;
  console.log(`A firing among them: main() started ${lateMs} ms after its time`);
  assert.ok(lateMs >= 0 && lateMs < 1000);
} finally {
  await home.close();
}
