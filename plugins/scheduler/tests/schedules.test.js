// Making, listing and removing schedules.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { tool } from "../../../tests/e2e/support/home.js";
import { assertError } from "../../../tests/e2e/support/mcp.js";
import { ClockedHome } from "./support.js";

const NOW = "2030-01-01T08:00:00Z";
const database = (home) => path.join(home.folder, "state/scheduler/schedules.db");
const sql = (home, statement) => execFileSync("sqlite3", [database(home), statement]);

test("an assistant makes, lists and removes a schedule, whose arguments are checked", async (t) => {
  const home = ClockedHome.at(t, NOW);
  const client = await home.connect();
  const properties = {
    n: { type: "integer" },
    file: { type: "string", contentEncoding: "base64" },
  };
  await client.install(
    tool("return input;", { name: "echo", inputSchema: { properties, required: ["n"] } }),
  );
  const request = { name: "echo", cron: "0 18 * * *", timezone: "Asia/Tokyo" };
  const refusal = (changes) => client.call("schedule_tool", { ...request, ...changes });

  assertError(await refusal({}), "invalid_arguments", /inputSchema/);
  assertError(await refusal({ arguments: { n: "x" } }), "invalid_arguments", /arguments\.n/);
  assertError(await refusal({ arguments: { n: 1, file: "!" } }), "invalid_arguments", /base64/);
  assertError(await refusal({ arguments: { file: "A".repeat(2 ** 20) } }), "too_large");
  assertError(await refusal({ name: "absent" }), "not_found");
  assertError(await refusal({ cron: "0 25 * * *" }), "invalid_arguments", /hour/);
  assert.deepEqual(await client.ok("list_schedules"), { schedules: [] });
  assert.ok(!fs.existsSync(database(home)));

  const given = { n: 1, file: { $file: "/Documents/later.txt" } };
  const { scheduleId, nextRuns } = await client.ok("schedule_tool", {
    ...request,
    arguments: given,
  });
  assert.deepEqual(
    nextRuns,
    [1, 2, 3].map((day) => `2030-01-0${day}T18:00:00+09:00`),
  );
  assert.deepEqual((await client.ok("list_schedules")).schedules, [
    { scheduleId, ...request, nextRuns, catchUp: true, paused: false, arguments: given },
  ]);

  home.place("/Documents/later.txt", "hi");
  home.setClock("2030-01-01T08:59:59.900Z");
  const { taskId } = await home.ended(scheduleId);
  assert.deepEqual(await client.ok("get_call_tool_result", { taskId }), { n: 1, file: "aGk=" });
  assert.match(await home.ok("history"), /completed +echo \(scheduled\)\n$/);
  assert.match(
    await home.ok("schedule", "list"),
    /Arguments: +\{"n":1,.*Last run: +2030-01-01 .*, completed/s,
  );

  assert.deepEqual(await client.ok("unschedule_tool", { scheduleId }), { scheduleId });
  assertError(await client.call("unschedule_tool", { scheduleId }), "not_found");
});

test("uninstalling a tool ends its schedules, says which, and can be undone", async (t) => {
  const home = ClockedHome.at(t, NOW);
  await home.install("", { name: "a" });
  await home.install("", { name: "b" });
  const [ended, kept] = [await home.add("a", "@daily"), await home.add("b", "@weekly")];
  await home.install("return 2;", { name: "b" });

  assert.equal(
    await home.ok("uninstall", "a"),
    `Uninstalled a\nEnded its schedule ${ended} (@daily)\n`,
  );
  await home.ok("stop");
  assert.equal(await home.schedule(ended), undefined);
  await home.ok("schedule", "pause", kept);
  const before = await home.schedule(kept);
  const { taskId, ...uninstalled } = await home.json("uninstall", "b");
  const schedules = [{ scheduleId: kept, cron: "@weekly" }];
  assert.deepEqual(uninstalled, { name: "b", endedSchedules: schedules });

  await home.ok("stop");
  assert.deepEqual((await home.json("undo", taskId)).restoredSchedules, schedules);
  assert.deepEqual(await home.schedule(kept), before);
  await home.ok("files", "purge");
  await home.ok("stop");
  assert.equal(String(sql(home, "SELECT id FROM schedules")).trim(), kept);
});

test("there may be 1,000 schedules", async (t) => {
  const home = ClockedHome.at(t, NOW);
  await home.install("", { name: "a" });
  const id = await home.add("a", "@daily");
  await home.ok("stop");
  sql(
    home,
    `INSERT INTO schedules (id, tool, cron, zone, settled, catches_up)
    SELECT value, tool, cron, zone, settled, 1 FROM schedules, generate_series (1, 999)`,
  );

  assert.match((await home.cli("schedule", "add", "a", "@daily")).stderr, /^too_large: .*1,000/);
  await home.ok("schedule", "rm", id);
  await home.add("a", "@daily");
  assert.equal((await home.json("schedule", "list")).schedules.length, 1000);
});

test("a zone that has gone is shown, and a newer database is left untouched", async (t) => {
  const home = ClockedHome.at(t, NOW);
  await home.install("", { name: "a" });
  const id = await home.add("a", "@daily");
  await home.ok("stop");
  sql(home, "UPDATE schedules SET zone = 'Lost/Atlantis'");
  assert.match((await home.schedule(id)).warning, /Lost\/Atlantis/);

  await home.ok("stop");
  sql(home, "PRAGMA user_version = 99");
  const before = fs.readFileSync(database(home));
  assert.match((await home.cli("schedule", "add", "a", "@daily")).stderr, /newer Sunaba/);
  await home.ok("run", "a");
  await home.ok("stop");
  assert.deepEqual(fs.readFileSync(database(home)), before);
});
