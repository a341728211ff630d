// Runs in the window.

import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { Desktop, SLOW_TOOL, launch, testDesktop } from "./support/desktop.js";
import { Home, fileTool, tool, until } from "./support/home.js";
import { assertError } from "./support/mcp.js";

const PNG =
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";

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
