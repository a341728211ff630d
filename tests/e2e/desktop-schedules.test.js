// Schedules in the window.

import assert from "node:assert/strict";
import { launch, testDesktop } from "./support/desktop.js";
import { tool, until } from "./support/home.js";

const list = async (client) => (await client.ok("list_schedules")).schedules;

testDesktop(
  "a schedule is made of days and a time, edited and removed",
  async ({ desktop, client }) => {
    const inputSchema = { properties: { note: { type: "string" } }, required: ["note"] };
    await client.install(tool("return input.note;", { name: "remind", inputSchema }));
    await launch(desktop, client);
    await desktop.press("Schedules");
    await desktop.press("Add Schedule…");
    await desktop.press("Saturday");
    await desktop.press("Sunday");
    await desktop.type("Time", "25:00");
    await desktop.shows(/^Enter a time/);
    await desktop.type("Time", "7:30 am");
    await desktop.shows("Weekdays at 7:30");
    await desktop.press("Add");
    await desktop.shows("This is required.");
    await desktop.key("h", "i", "Return");

    await desktop.press("Pause: remind");
    await desktop.shows("Weekdays at 7:30\nPaused");
    const [added] = await list(client);
    assert.deepEqual([added.cron, added.arguments], ["30 7 * * mon-fri", { note: "hi" }]);
    await desktop.press("Edit: remind");
    await desktop.type("Time", "18");
    await desktop.press("Save");
    await desktop.shows("Weekdays at 18:00\nPaused");
    assert.deepEqual(await list(client), [{ ...added, cron: "0 18 * * mon-fri" }]);

    await desktop.press("Resume: remind");
    await desktop.shows(/\nNext: /);
    await desktop.press("Remove: remind");
    await desktop.press("Remove");
    await desktop.shows("No Schedules");
  },
);

testDesktop("opening a schedule and saving it changes nothing", async ({ desktop, client }) => {
  const properties = { n: { type: "number" }, unit: { type: "string", default: "kg" } };
  for (const [name, trigger] of Object.entries({
    odd: { cron: "*/7 9 29 2 *", timezone: "Pacific/Chatham", catchUp: false },
    plain: { cron: "@monthly" },
    scans: { watch: { path: "/Documents", pattern: "scan-*" } },
  })) {
    await client.install(tool("", { name, fsEnabled: true, inputSchema: { properties } }));
    await client.ok("schedule_tool", { name, ...trigger, arguments: { n: 1.5, other: [null] } });
  }
  const before = await list(client);
  await launch(desktop, client);
  await desktop.press("Schedules");
  await desktop.shows(/^\*\/7 9 29 2 \* \(Pacific\/Chatham\)\n/);
  await desktop.shows(/^On the 1st of each month at 0:00\n/);
  for (const { name } of before) {
    await desktop.press(`Edit: ${name}`);
    await desktop.press("Save");
  }
  await desktop.shows("When a file like scan-* arrives in Documents");
  assert.deepEqual(await list(client), before);
});

testDesktop(
  "a watch gets its folder by choice, and tells what holds it",
  async ({ home, desktop, client }) => {
    await client.install(
      tool("throw new Error('x');", {
        name: "file",
        fsEnabled: true,
        inputSchema: { properties: { files: { type: "array" } }, required: ["files"] },
      }),
    );
    await client.ok("schedule_tool", {
      name: "file",
      watch: { path: "/Documents", pattern: "*.pdf" },
    });
    await home.ok(
      "files",
      "share",
      home.file("inbox/old.pdf", "").replace("/old.pdf", ""),
      "inbox",
    );
    await launch(desktop, client);
    await desktop.press("Schedules");
    await desktop.shows("When a PDF arrives in Documents");
    await desktop.press("Edit: file");
    await desktop.press("Choose…: Folder");
    await desktop.press("Open: inbox (shared)");
    await desktop.press("Use Folder");
    await desktop.press("Save");
    await until(async () => (await list(client))[0].watch.path === "/Shared/inbox", "it has moved");

    home.file("inbox/new.pdf", "x");
    await desktop.shows(/^Last: .*Failed/);
    await home.ok("files", "unshare", "inbox");
    await desktop.shows("The folder is missing, or is no longer shared.");
    await desktop.find(["button"], "Last Run: file");
  },
);
