// Schedules in the window.

import assert from "node:assert/strict";
import { launch, testDesktop } from "./support/desktop.js";
import { tool, until } from "./support/home.js";

testDesktop("a schedule is added, paused, resumed and removed", async ({ desktop, client }) => {
  const list = async () => (await client.ok("list_schedules")).schedules;
  await client.install(
    tool("return input.note;", {
      name: "remind",
      inputSchema: { type: "object", properties: { note: { type: "string" } } },
    }),
  );
  await launch(desktop, client);
  await desktop.press("Schedules");
  await desktop.press("Add Schedule…");
  await desktop.shows(/09:00\n.*09:00\n.*09:00$/);
  await desktop.type(/^Minute/, "61 * * * *");
  await desktop.shows(/minute.*61|61.*minute/);
  await desktop.type(/^Minute/, "30 7 29 2 *");
  await desktop.shows(/29 Feb \d+, 07:30\n/);
  await desktop.type("note", "leap");
  await desktop.press("Add");

  await desktop.press("Pause: remind");
  await desktop.shows(/\nPaused$/);
  const [schedule] = await list();
  assert.deepEqual(
    [schedule.cron, schedule.arguments, schedule.paused],
    ["30 7 29 2 *", { note: "leap" }, true],
  );
  await desktop.press("Resume: remind");
  await desktop.shows(/\nNext: .*29 Feb/);
  await desktop.press("Remove: remind");
  await desktop.press("Remove");
  await until(async () => (await list()).length === 0, "it is gone");
});

testDesktop("a watch is listed, paused and removed", async ({ desktop, client }) => {
  await client.install(tool("", { name: "file", fsEnabled: true }));
  await client.ok("schedule_tool", {
    name: "file",
    watch: { path: "/Downloads", pattern: "*.pdf" },
  });
  await launch(desktop, client);
  await desktop.press("Schedules");
  await desktop.shows(/^When files arrive in \/Downloads \(\*\.pdf\)\nWatching$/);
  await desktop.press("Pause: file");
  await desktop.shows(/\nPaused$/);
  await desktop.press("Remove: file");
  await desktop.press("Remove");
  await desktop.shows("No Schedules");
});
