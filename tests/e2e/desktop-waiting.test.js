// What waits for the user: in the window, in notifications and in a real tray.

import assert from "node:assert/strict";
import fs from "node:fs";
import { SLOW_TOOL, launch, testDesktop } from "./support/desktop.js";
import { fileTool, until } from "./support/home.js";
import { assertError, textOf } from "./support/mcp.js";

testDesktop(
  "a secret that is entered lets a call succeed, and changed code waits for approval",
  async ({ home, desktop, client }) => {
    const source = (body) =>
      fileTool(body, {
        name: "api",
        networkEnabled: true,
        domainsAllowed: ["api.test"],
        settingsSchema: {
          required: ["key"],
          properties: { key: { type: "string", format: "password" } },
        },
      });
    await desktop.session.startKeyring();
    const notices = await desktop.session.monitor("member=Notify");
    await launch(desktop, client);
    await client.install(source("return tool.self.settings.key.length;"));
    assertError(await client.call("api"), "settings_required");

    await desktop.shows("api needs its settings");
    await desktop.press("Enter…");
    await desktop.type("key (required)", "open sesame");
    await desktop.press("Save");
    await desktop.shows("Settings saved");
    await desktop.hides("api needs its settings");
    assert.equal(textOf(await client.call("api")), "11");

    await client.install(source(`return -tool.self.settings.key.length${" ".repeat(961)}- 0;`));
    assertError(await client.call("api"), "approval_required");
    await until(() => notices.stdout.includes("api waits for your approval"), "it notifies");
    await until(async () => {
      await desktop.session.run("dunstctl", "action");
      return (await desktop.read())[0].name === "api";
    }, "a click on the notification opens the dialog");
    await desktop.shows(/^- return tool.*\n\+ return -tool.*\n\+ - 0;/m);
    await desktop.shows("api.test");
    await desktop.press("Deny");
    await desktop.hides("Approving Lets It");
    await desktop.hides("api waits for your approval");
    assertError(await client.call("api"), "approval_required");

    await desktop.press("Review…");
    await desktop.shows("Use the secrets that are stored for it");
    await desktop.press("Approve");
    await desktop.shows(/^Approved/);
    assert.equal(textOf(await client.call("api")), "-11");
    assert.ok(!fs.existsSync(`${home.folder}/master.key`));

    // A stored secret goes by its own button, and not by a stray key.
    const isSet = async () => (await home.json("settings", "list", "api")).settings[0].set;
    for (const removes of [false, true]) {
      await desktop.activate("enter-settings", "api");
      await desktop.type("key (required)", "x");
      await desktop.type("key (required)", "");
      if (removes) {
        await desktop.press("Remove: key (required)");
      }
      await desktop.press("Save");
      await desktop.hides("The Tool That Gets These");
      assert.equal(await isSet(), !removes);
    }
  },
);

testDesktop("a real tray shows the icon and its menu", async ({ home, desktop, client }) => {
  const { session } = desktop;
  const app = await launch(desktop, client);
  const item = await desktop.startTray();
  const status = async () =>
    (
      await session.call(
        item,
        "/StatusNotifierItem",
        "org.freedesktop.DBus.Properties.Get",
        "org.kde.StatusNotifierItem",
        "ToolTip",
      )
    ).stdout;
  await desktop.key("ctrl+w");
  await until(async () => (await desktop.read()).length === 0, "the window is closed");
  assert.match(await status(), /'Idle'/);

  await client.install(SLOW_TOOL);
  const running = client.call("slow");
  await until(async () => (await status()).includes("'Running'"), "the icon says so");
  await until(() => desktop.hasColor("#2EC27D", "32x32+0+0"), "the icon has its green dot");
  const menu = await session.call(
    item,
    "/StatusNotifierItem/Menu",
    "com.canonical.dbusmenu.GetLayout",
    "0",
    "-1",
    "['label']",
  );
  assert.deepEqual(
    [...menu.stdout.matchAll(/'label': <'(.*?)'>/g)].map(([, label]) => label).slice(-5),
    ["Open Sunaba", "slow — Running", "One-Off Script — Completed", "Stop All Runs", "Quit"],
  );
  await desktop.chooseFromTray("End", "Up");
  assertError(await running, "cancelled");

  await until(async () => !(await desktop.hasColor("#2EC27D", "32x32+0+0")), "the dot has gone");
  await desktop.chooseFromTray("Home", "Down");
  await desktop.shows("under way");
  await desktop.chooseFromTray("End");
  assert.deepEqual(await app.exited, [0, null]);
  assert.equal(home.daemons().length, 1);
});
