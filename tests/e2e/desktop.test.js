// The window and the tray, with a real daemon, keyring and tray host.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { Desktop } from "./support/desktop.js";
import { BUILD, Home, execute, fileTool, isAlive, tool, until } from "./support/home.js";
import { assertError, textOf } from "./support/mcp.js";

const PNG =
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";
const SLOW_TOOL = fileTool(
  "console.log('under way'); tool.progress(1, 4, 'First step'); await new Promise((r) => setTimeout(r, 60000));",
  { name: "slow" },
);

/** `work` gets a screen and an assistant. The app must not complain of anything. */
function testDesktop(name, work) {
  test(name, async (t) => {
    const home = Home.for(t);
    const desktop = await Desktop.open(home);
    await work({ home, desktop, client: await home.connect() });
    assert.equal(desktop.complaints, "");
  });
}

/** After a first run, so that the app does not start with its welcome. */
async function launch(desktop, client) {
  await client.eval(tool("return 1;"));
  const app = desktop.launch();
  await desktop.shows("One-Off Script");
  return app;
}

testDesktop(
  "the first run shows what is wrong, and connects an assistant",
  async ({ home, desktop }) => {
    desktop.launch();
    await desktop.shows(/^No keyring answers.*secrets\.key-file/);
    await desktop.press("Connect: Cursor");
    await desktop.shows("Connected");
    const { mcpServers } = JSON.parse(fs.readFileSync(`${home.scratch}/.cursor/mcp.json`, "utf8"));
    assert.equal(mcpServers.sunaba.command, home.program("sunaba-mcp"));

    const broken = home.file(".gemini/settings.json", "{ oops");
    await desktop.press("Connect: Gemini CLI");
    await desktop.shows("Paste Sunaba In by Hand");
    assert.equal(fs.readFileSync(broken, "utf8"), "{ oops");
  },
);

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

testDesktop("a run is followed, stopped, read and undone", async ({ home, desktop, client }) => {
  home.place("/Documents/notes.txt", "before");
  await launch(desktop, client);
  await client.install(SLOW_TOOL);
  const running = client.call("slow");
  await desktop.shows(/^First step · Assistant/);
  await desktop.press("Stop: slow");
  assertError(await running, "cancelled");

  await client.install(
    fileTool(
      `console.log("a line"); await fs.writeFile("/Documents/notes.txt", "after"); await fs.writeFile("/Documents/new.txt", "");
    return { content: [{ type: "text", text: "All done" }, { type: "image", mimeType: "image/png", data: "${PNG}" }] };`,
      { name: "edit", fsWriteEnabled: true },
    ),
  );
  await client.call("edit");
  await desktop.press("Details: edit");
  await desktop.shows("All done");
  await desktop.shows("a line");
  await desktop.find(["image"], "Image in the result");
  await desktop.press("Undo…");
  await desktop.shows("Will Be Restored");
  assert.equal(fs.readFileSync(home.real("/Documents/notes.txt"), "utf8"), "after");
  await desktop.press("Undo");
  await desktop.shows("Undone");
  assert.equal(fs.readFileSync(home.real("/Documents/notes.txt"), "utf8"), "before");
  assert.ok(!fs.existsSync(home.real("/Documents/new.txt")));
});

/** Writes two green pictures, and returns one that is cut short. */
const PICTURES_TOOL = tool(
  `const svg = new TextEncoder().encode(
    '<svg xmlns="http://www.w3.org/2000/svg" width="3000" height="300"><rect width="3000" height="300" fill="#12AB34"/></svg>');
  await image.convert({ input: svg, output: "/Documents/wide.png" });
  await image.convert({ input: svg, output: "/Documents/photo.jpg" });
  const data = (await fs.readFile("/Documents/wide.png")).subarray(0, 400).toString("base64");
  return { content: [{ type: "image", mimeType: "image/png", data }] };`,
  { name: "draw", fsWriteEnabled: true },
  'import fs from "node:fs/promises"; import { image } from "@deeptask/sandbox";',
);

testDesktop("pictures are shown, and a broken one is named", async ({ home, desktop, client }) => {
  await launch(desktop, client);
  await client.install(PICTURES_TOOL);
  await client.ok("call_tool", { name: "draw" });
  await desktop.press("Details: draw");
  await desktop.shows(/^Cannot show “Image in the result”.* cut short/);
  await desktop.find(["image"], "/Documents/wide.png");
  await desktop.find(["image"], "/Documents/photo.jpg");
  await until(() => desktop.hasColor("#12AB34", "1x768+400+0"), "the pixels are on the screen");
  await until(() => home.activeHosts().length === 0, "the sandboxes have gone");
  assert.equal(home.sql("SELECT count(*) FROM tasks"), "2");
});

for (const [what, change, reason] of [
  ["is missing", (folder) => fs.rmSync(folder, { recursive: true }), /need the image plugin/],
  [
    "gives a size without its pixels",
    (folder) => {
      const manifest = fs.readFileSync(`${folder}/manifest.json`, "utf8");
      fs.writeFileSync(`${folder}/manifest.json`, manifest.replace("image.preview", "image.info"));
    },
    /pixels are of the wrong size/,
  ],
]) {
  test(`if the image plugin ${what}, the window says so`, async (t) => {
    const { home, parts } = Home.installed(t);
    change(`${parts}/plugins/image`);
    const [desktop, client] = [await Desktop.open(home), await home.connect()];
    const result = { content: [{ type: "image", mimeType: "image/png", data: PNG }] };
    await launch(desktop, client);
    await client.install(tool(`return ${JSON.stringify(result)};`, { name: "dot" }));
    await client.call("dot");
    await desktop.press("Details: dot");
    await desktop.shows(reason);
    assert.equal(desktop.complaints, "");
  });
}

testDesktop("a run's notices are shown as they are", async ({ home, desktop, client }) => {
  await home.useKeyFile();
  await launch(desktop, client);
  await client.install(
    fileTool('await tool.secrets.set("a", "open sesame"); return "It is open sesame";', {
      name: "tell",
    }),
  );
  await client.call("tell");
  const [notice] = JSON.parse(home.sql("SELECT receipt FROM tasks WHERE tool = 'tell'")).notices;
  await desktop.press("Details: tell");
  await desktop.shows("It is [secret]");
  await desktop.shows(notice);
});

testDesktop(
  "a browser tool is named as one, and a setting with a default is not required",
  async ({ desktop, client }) => {
    const properties = { user: { type: "string" }, region: { type: "string", default: "eu" } };
    const settingsSchema = { properties, required: ["user", "region"] };
    await client.install(tool("", { name: "bank", type: "puppeteer", settingsSchema }));
    await launch(desktop, client);
    await desktop.activate("show-tool", "bank");
    await desktop.shows("Uses a browser");
    await desktop.activate("enter-settings", "bank");
    await desktop.find(["text box"], "user (required)");
    await desktop.find(["text box"], "region");
    await desktop.shows("Uses a browser");
  },
);

testDesktop(
  "a tool is installed, run from its form, rolled back and uninstalled",
  async ({ home, desktop, client }) => {
    const properties = {
      who: { type: "string" },
      times: { type: "integer", format: "int32" },
      code: { type: ["string", "integer"], default: 5 },
      loud: { type: "boolean" },
      tone: { enum: ["warm", "cool"], default: "cool" },
      scan: { type: "string", contentEncoding: "base64" },
    };
    const source = (body) =>
      tool(body, { name: "greet", inputSchema: { type: "object", properties, required: ["who"] } });
    await client.install(source("return 'old';"));
    await launch(desktop, client);
    await desktop.press("Tools");
    await desktop.press("Install…");
    await desktop.chooseFile(home.file("greet.mjs", source("return JSON.stringify(input);")));
    await desktop.shows("Version 2");

    await desktop.press("Run…");
    await desktop.type("who (required)", "007");
    await desktop.type("times", "many");
    await desktop.press("Run");
    await desktop.shows(/times.*integer/);
    await desktop.type("times", "2");
    await desktop.press("loud");
    await desktop.press("Choose…: scan");
    await desktop.chooseFile(home.file("scan.txt", "abc"));
    await desktop.shows("scan.txt");
    await desktop.press("Run");
    await desktop.shows('{"who":"007","times":2,"code":5,"loud":true,"tone":"cool","scan":"YWJj"}');

    await desktop.press("Back");
    await desktop.type("Search tools", "nothing like it");
    await desktop.shows("No Results");
    await desktop.type("Search tools", "greet");
    await desktop.hides("No Results");
    await desktop.press("Details: greet");
    await desktop.press("Roll Back: Version 1");
    await desktop.press("Roll Back");
    await desktop.shows(/return 'old'/);
    assert.equal(textOf(await client.call("greet", { who: "" })), "old");
    await desktop.press("Uninstall…");
    await desktop.press("Uninstall");
    await until(async () => (await client.ok("list_more_tools")).tools.length === 0, "it is gone");
  },
);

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

testDesktop(
  "files are added and shared, and the rules are changed",
  async ({ home, desktop, client }) => {
    await launch(desktop, client);
    await desktop.press("Files");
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

testDesktop(
  "a tool's text is never markup, and the window outlives the daemon",
  async ({ home, desktop, client }) => {
    const text = "<b>bold</b> & <a href='x'>_link";
    const field = { type: "string", title: text, description: text };
    await client.install(
      fileTool(
        `tool.progress(1, 2, ${JSON.stringify(text)}); await fs.writeFile("/Documents/<i>&", ""); throw new Error(${JSON.stringify(text)});`,
        {
          name: "marks",
          description: text,
          fsWriteEnabled: true,
          inputSchema: {
            type: "object",
            properties: { a: field, b: { title: `${text}!`, enum: [text] } },
          },
        },
      ),
    );
    await client.call("marks");
    const app = await launch(desktop, client);
    await desktop.press("Details: marks");
    await desktop.shows("/Documents/<i>&");
    await desktop.press("Back");
    await desktop.press("Tools");
    await desktop.shows(text);

    const [daemon] = home.daemons();
    process.kill(app.pid, "SIGSTOP");
    await client.kill();
    process.kill(daemon, "SIGKILL");
    await until(() => !isAlive(daemon), "the daemon is dead");
    fs.renameSync(`${home.folder}/sunaba.db`, `${home.folder}/kept.db`);
    fs.mkdirSync(`${home.folder}/sunaba.db`);
    process.kill(app.pid, "SIGCONT");
    await desktop.find(["button"], "Reconnect");
    fs.rmdirSync(`${home.folder}/sunaba.db`);
    fs.renameSync(`${home.folder}/kept.db`, `${home.folder}/sunaba.db`);
    await desktop.hides("Reconnect");

    await home.ok("install", home.file("later.mjs", tool("", { name: "later", description: "i" })));
    await desktop.press("Details: later");
    await desktop.press("Back");
    await desktop.press("Activity");
    await desktop.key("ctrl+f");
    await desktop.type("Search tools", "marks");
    await desktop.hides("Details: later");
    await desktop.activate("show-tool", "marks");
    await desktop.press("Run…");
    await desktop.shows(`${text}!`);
    await desktop.find(["text box"], text);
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

testDesktop("it speaks Japanese", async ({ desktop }) => {
  desktop.launch(await desktop.inJapanese());
  await desktop.shows("Sunaba へようこそ");
});

test("the desktop data is valid", async () => {
  const data = path.join(BUILD, "frontends/desktop/io.sunaba.Sunaba");
  const check = async (...command) => {
    const { status, stdout, stderr } = await execute(command[0], command.slice(1));
    assert.equal(status, 0, stdout + stderr);
  };
  await check("desktop-file-validate", `${data}.desktop`);
  // Sunaba has no home page to name.
  const { stdout } = await execute("appstreamcli", [
    "validate",
    "--no-net",
    `${data}.metainfo.xml`,
  ]);
  assert.match(stdout, /Validation/);
  assert.doesNotMatch(stdout, /^[EW]: (?!.*url-homepage-missing)/m);
});
