// Folders, accounts, servers and approvals in the window.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { launch, testDesktop } from "./support/desktop.js";
import { until } from "./support/home.js";

testDesktop(
  "files are added and shared, and the rules are changed",
  async ({ home, desktop, client }) => {
    await launch(desktop, client);
    await desktop.press("Access");
    await desktop.press("Add Files…");
    await desktop.chooseFile(home.file("report.txt", "x".repeat(2048)));
    await desktop.shows(/^2\.0.KiB of /);
    assert.equal(fs.statSync(home.real("/Documents/report.txt")).size, 2048);

    await home.ok("files", "share", path.dirname(home.file("photos/a", "")), "photos");
    await desktop.press("Stop Sharing: /Shared/photos");
    await desktop.hides("/Shared/photos");
    const { usedBytes, shares } = await home.json("files", "usage");
    assert.deepEqual([usedBytes, shares], [2048, {}]);

    await desktop.key("ctrl+comma");
    await desktop.press("Ask Before Running Tools");
    await until(
      async () => (await home.ok("config", "get", "approval.always")) === "true\n",
      "it is set",
    );
    await desktop.press("Network");
    await home.ok("config", "set", "network.deny", "ads.test");
    await desktop.shows("ads.test");
    await desktop.press("Plugins");
    await desktop.shows("scheduler");
  },
);
