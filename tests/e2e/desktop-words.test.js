// The daemon's failures in the person's words, and Preferences.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { tool, until } from "./support/home.js";
import { testDesktop } from "./support/desktop.js";

/** By keyboard, since a row offers Apply only for what is typed while it has the focus. */
async function apply(desktop, row, text) {
  await until(async () => {
    await desktop.key("ctrl+a", ...text);
    const isThere = (await desktop.find(["text box"], row)).text === text;
    await desktop.key(isThere ? "Return" : "Tab");
    return isThere;
  }, `${text} is typed`);
}

testDesktop(
  "a refused preference is explained, and stays to be corrected",
  async ({ home, desktop, client }) => {
    const row = "Space for Files, in MB";
    await client.eval(tool("return 1;"));
    desktop.launch();
    await desktop.find(["tab"], /Activity/);
    await desktop.activate("preferences");
    await until(async () => (await desktop.find(["text box"], row)).text, "it has its value");

    await desktop.key("Tab", "Tab", "Tab", "Tab", "Tab");
    await apply(desktop, row, "many");
    await desktop.shows(/^Enter a whole number in the range \d+–\d+\.$/);
    await desktop.hides(/files\.quota-mb/);
    await desktop.press("Details");
    await desktop.shows(/The value of files\.quota-mb is wrong/);
    await desktop.press("Close");
    assert.equal((await desktop.find(["text box"], row)).text, "many");

    await desktop.key("Return");
    await apply(desktop, row, "12");
    await until(
      async () => /12/.test(await home.ok("config", "get", "files.quota-mb")),
      "it is saved",
    );

    await desktop.press("Abilities");
    await desktop.shows("Web Browser");
    await desktop.shows("No add-ons are installed");
    await desktop.hides("mcp-client");
  },
);

testDesktop("why the daemon cannot start is told in Japanese", async ({ home, desktop }) => {
  const blocked = path.join(home.scratch, "blocked");
  fs.writeFileSync(blocked, "");
  desktop.launch({ ...(await desktop.inJapanese()), SUNABA_HOME: blocked });

  await desktop.shows(/^データフォルダー .*blocked に書き込めません。/);
  await desktop.press("詳細");
  await desktop.shows(/^Cannot use the data folder/);
});
