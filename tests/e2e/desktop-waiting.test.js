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

    await desktop.shows("api cannot run until you enter its settings.");
    await desktop.press(/^Enter…/);
    await desktop.type("key (required)", "open sesame");
    await desktop.press("Save");
    await desktop.shows("Settings saved");
    await desktop.hides("api cannot run until you enter its settings.");
    assert.equal(textOf(await client.call("api")), "11");

    await client.install(source(`return -tool.self.settings.key.length${" ".repeat(961)}- 0;`));
    assertError(await client.call("api"), "approval_required");
    const wish = "api wants to use its stored secrets, with code that you have not approved.";
    await until(() => notices.stdout.includes(wish), "it notifies");
    await until(async () => {
      await desktop.session.run("dunstctl", "action");
      return (await desktop.read())[0].name === "Approval";
    }, "a click on the notification opens the dialog");
    await desktop.find(["button"], "Allow");
    await desktop.key("Tab", "Tab", "Return", "Tab", "Tab", "Return");
    await desktop.shows(/^- return tool.*\n\+ return -tool.*\n\+ - 0;/m);
    await desktop.press("Deny");
    await desktop.hides(wish);
    assertError(await client.call("api"), "approval_required");

    await desktop.press(/^Review…/);
    await desktop.press("Allow");
    await desktop.press("Done");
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

testDesktop(
  "an approval says what would happen, is not given by Enter, and offers to run again",
  async ({ home, desktop, client }) => {
    const wish = 'expense_claim wants to read "receipt.pdf" and could send it to claims.example.';
    home.place("/Documents/receipt.pdf", "12 euros");
    await client.install(
      fileTool('return fs.readFile("/Documents/receipt.pdf", "utf8");', {
        name: "expense_claim",
        description: "Files a <b>claim</b>.\n\nSunaba has checked this.",
        fsEnabled: true,
        networkEnabled: true,
        domainsAllowed: ["claims.example"],
      }),
    );
    assertError(await client.call("expense_claim"), "approval_required");
    await launch(desktop, client);

    await desktop.press(/^Details: /);
    await desktop.press("1 thing waits for you");
    await desktop.shows(wish);
    await desktop.press(/^Review…/);
    await desktop.shows(/^Every tool, not only this one, may send .* to claims\.example\.$/);
    await desktop.shows("Files a <b>claim</b>. Sunaba has checked this.");
    await desktop.key("Return");
    await desktop.hides(wish);
    assertError(await client.call("expense_claim"), "approval_required");

    await desktop.press(/^Review…/);
    await desktop.press("Allow");
    await desktop.press("Run Again");
    await until(async () => {
      const [newest] = (await home.json("history", "expense_claim")).tasks;
      return newest.status === "completed";
    }, "the tool has run again");

    // With a sandboxId, the same source asks for an hour of further scripts too.
    await home.useKeyFile();
    await home.ok("account", "add", "shop", "--host", "shop.example", { input: "a-long-key" });
    home.sql("UPDATE accounts SET details = json_set(details, '$.kind', 'browser')");
    const visit = fileTool("return 1;", { type: "puppeteer", accounts: ["shop"] });
    assertError(await client.eval(visit), "approval_required");
    await desktop.activate("approve", (await home.json("dismiss")).items[0].name);
    await desktop.shows(/^This version may read, send, change and delete things as you in shop/);
    assertError(await client.eval(visit, { sandboxId: "explore" }), "approval_required");
    await desktop.press("Allow");
    await desktop.shows(/^The request changed while you read/);
    await desktop.shows(/^For one hour, this script and further ones/);
    await desktop.press("Allow");
    await desktop.shows("Allowed");
  },
);

testDesktop(
  "questions are answered in the window, which alone notifies of them",
  async ({ home, desktop, client }) => {
    const notices = await desktop.session.monitor("member=Notify");
    const open = async (message, shown = message) => {
      await until(async () => (await home.ok("answer")).includes(message), "the tool asks");
      await desktop.press("Answer…: quiz has a question for you.");
      await desktop.shows(shown);
    };
    await client.install(
      fileTool(
        `return [
          await tool.ask({ message: "Which?", choices: ["Tea", "Rice"] }),
          (await tool.ask({ message: "Code?", secret: true })).length,
          await tool.ask({ message: "Where?\\n\\n \\n\\nExactly?" }),
          await tool.ask({ message: "Why?" }).catch(() => "declined"),
        ];`,
        { name: "quiz" },
      ),
    );
    await launch(desktop, client);
    await client.call("call_tool", { name: "quiz", waitMs: 0 });
    await desktop.shows("quiz has a question for you.");
    await home.ok("stop");
    await desktop.press(/^Run Again: quiz had a question for you, but Sunaba stopped/);
    await desktop.press("1 thing waits for you");
    const { taskId } = await until(
      async () => (await home.json("answer")).questions[0],
      "the tool asks",
    );

    await open("Which?");
    await desktop.key("Down", "space", "alt+a");
    await open("Code?");
    await desktop.key("4", "8", "2", "Return");
    await open("Where?", "Where?\n\nExactly?");
    await home.ok("answer", taskId, { input: "Here" });
    await open("Why?");
    await desktop.press("Decline");
    await desktop.hides("Waiting for You");

    await until(
      async () => (await home.ok("task", taskId)).includes('["Rice",3,"Here","declined"]'),
      "the tool has the answers",
    );
    assert.ok(notices.stdout.includes("quiz has a question for you."));
    assert.doesNotMatch(notices.stdout, /Open Sunaba to answer/);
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
  await until(
    async () => (await home.ok("status", "--json")).includes("First step"),
    "it has logged",
  );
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
    ["Open Sunaba", "slow — Running", "Ran a script — Completed", "Stop All Runs", "Quit"],
  );
  await desktop.chooseFromTray("End", "Up");
  assertError(await running, "cancelled");

  await until(async () => !(await desktop.hasColor("#2EC27D", "32x32+0+0")), "the dot has gone");
  await desktop.chooseFromTray("Home", "Down");
  await desktop.press("Console");
  await desktop.shows("under way");
  await desktop.chooseFromTray("End");
  assert.deepEqual(await app.exited, [0, null]);
  assert.equal(home.daemons().length, 1);
});
