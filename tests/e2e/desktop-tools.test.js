// Tools and their forms in the window.

import assert from "node:assert/strict";
import { launch, testDesktop } from "./support/desktop.js";
import { tool, until } from "./support/home.js";
import { textOf } from "./support/mcp.js";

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
    await desktop.press("Whole Result");
    await desktop.shows('{"who":"007","times":2,"code":5,"loud":true,"tone":"cool","scan":"YWJj"}');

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
    await desktop.shows(/return 'old'/);
    assert.equal(textOf(await client.call("greet", { who: "" })), "old");
    await desktop.press("Uninstall…");
    await desktop.press("Uninstall");
    await until(async () => (await client.ok("list_more_tools")).tools.length === 0, "it is gone");
  },
);
