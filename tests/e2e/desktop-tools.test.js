// Tools and their forms in the window.

import assert from "node:assert/strict";
import fs from "node:fs";
import { launch, testDesktop } from "./support/desktop.js";
import { fileTool, tool, until } from "./support/home.js";
import { textOf } from "./support/mcp.js";

testDesktop(
  "a browser tool is named as one, and its settings are checked before any is stored",
  async ({ home, desktop, client }) => {
    await home.useKeyFile();
    const properties = {
      user: { type: "string" },
      key: { format: "password", minLength: 8 },
      region: { type: "string", default: "eu" },
    };
    const settingsSchema = { properties, required: ["user", "region"] };
    await client.install(tool("", { name: "bank", type: "puppeteer", settingsSchema }));
    await launch(desktop, client);
    await desktop.activate("show-tool", "bank");
    await desktop.shows("Uses a browser");
    await desktop.activate("enter-settings", "bank");
    await desktop.find(["text box"], "user (required)");
    await desktop.find(["text box"], "region");
    await desktop.shows("Uses a browser");

    const stored = async () =>
      (await home.json("settings", "list", "bank")).settings
        .filter((it) => it.set)
        .map((it) => it.key);
    await desktop.type("user (required)", "me");
    await desktop.type("key", "short");
    await desktop.press("Save");
    await desktop.shows("Too short. Enter at least 8 characters.");
    assert.deepEqual(await stored(), []);
    await desktop.key("End", "e", "s", "t", "Return");
    await desktop.shows("Settings saved");
    assert.deepEqual(await stored(), ["user", "key"]);
  },
);

testDesktop(
  "a tool is installed, run from its form, rolled back, removed and restored",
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
    await desktop.type("times", "2");
    await desktop.press("loud");
    await desktop.press("Choose…: scan");
    await desktop.chooseFile(home.file("scan.txt", "abc"));
    await desktop.shows("scan.txt");
    await desktop.press("Run");
    await desktop.press("Whole Result");
    await desktop.shows('{"who":"007","times":2,"loud":true,"scan":"YWJj","code":5,"tone":"cool"}');

    await desktop.press("Back");
    await desktop.shows("Version 2");
    await desktop.press("Back");
    await desktop.type("Search tools", "nothing like it");
    await desktop.shows("No Results");
    await desktop.type("Search tools", "greet");
    await desktop.hides("No Results");
    await desktop.press("Details: greet");
    await desktop.press("Roll Back: Version 1");
    await desktop.press("Roll Back");
    await desktop.find(["button"], "Show Source");
    await until(
      async () => (await client.ok("get_tool", { name: "greet" })).version === 1,
      "it is back",
    );
    await desktop.press("Show Source");
    await desktop.shows(/return 'old'/);
    await desktop.press("Back");
    assert.equal(textOf(await client.call("greet", { who: "" })), "old");
    await desktop.press("Remove…");
    await desktop.press("Remove");
    await desktop.press("Undo");
    await desktop.find(["button"], "Details: greet");
    await home.ok("uninstall", "greet");
    await desktop.press("Restore: greet");
    await desktop.hides("Removed Tools");
    assert.equal(textOf(await client.call("greet", { who: "" })), "old");
  },
);

testDesktop(
  "a form says what is wrong at each field, and offers a preview",
  async ({ home, desktop, client }) => {
    const properties = {
      count: { $ref: "#/$defs/count", type: "integer" },
      price: { anyOf: [{ type: "null" }, { type: "number" }] },
      day: { type: "string", format: "date" },
      tags: { type: "array", items: { type: "string", pattern: "^[a-z]+$" } },
      path: { type: "string" },
    };
    const inputSchema = { properties, required: ["path"], $defs: { count: { minimum: 3 } } };
    const body = "await fs.writeFile(input.path, 'new'); return JSON.stringify(input);";
    await client.install(fileTool(body, { name: "note", fsWriteEnabled: true, inputSchema }));
    await launch(desktop, client);
    home.place("/Documents/a.txt", "old");
    await desktop.activate("show-tool", "note");
    await desktop.press("Run…");
    await desktop.type("count", "2");
    await desktop.type("price", "1,5");
    await desktop.type("day", "2030-02-30");
    await desktop.press("Add: tags");
    await desktop.type("tags 2", "NO");
    await desktop.press("Run");
    for (const text of [
      "Too small. Enter 3 or more.",
      /^Enter a number/,
      /^Enter a date/,
      /not in the format/,
      "This is required.",
    ]) {
      await desktop.shows(text);
    }
    assert.deepEqual((await home.json("history", "note")).tasks, []);

    await desktop.type("count", "００７");
    await desktop.type("price", "-.5");
    await desktop.type("day", "2030/2/3");
    await desktop.type("tags 2", "yes");
    await desktop.press("Choose…: path (required)");
    await desktop.press("Open: Documents");
    await desktop.press("Choose: a.txt");
    await desktop.press("Preview Changes");
    await desktop.press("Whole Result");
    await desktop.shows(
      /\{"count":7,"price":-0.5,"day":"2030-02-03","tags":\["yes"\],"path":"\/Documents\/a.txt"\}/,
    );
    assert.equal(fs.readFileSync(home.real("/Documents/a.txt"), "utf8"), "old");
  },
);
