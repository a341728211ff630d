// Runs in the window.

import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { Desktop, SLOW_TOOL, launch, testDesktop } from "./support/desktop.js";
import { Home, fileTool, tool, until } from "./support/home.js";
import { assertError } from "./support/mcp.js";
import { fill, idOf, share } from "./support/shares.js";

const PNG =
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";

testDesktop("a run is followed, stopped, read and undone", async ({ home, desktop, client }) => {
  home.place("/Documents/notes.txt", "before");
  await launch(desktop, client);
  await client.install(SLOW_TOOL);
  const running = client.call("call_tool", { name: "slow", waitMs: 120_000 });
  await desktop.shows(/^“First step” · Assistant/);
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
  await desktop.shows("Wrote 2 files in Documents");
  // GTK would complain if Tab led into an expander that is closed.
  await desktop.key(...Array(30).fill("Tab"));
  await desktop.press("Console");
  await desktop.shows("a line");
  await desktop.press("Source Code");
  await desktop.shows(/export async function main/);
  await desktop.find(["image"], "Image in the result");
  await desktop.press("Undo…");
  await desktop.shows("Will Be Restored");
  assert.equal(fs.readFileSync(home.real("/Documents/notes.txt"), "utf8"), "after");
  await desktop.press("Undo");
  await desktop.shows(/^This has been undone \(Today/);
  assert.equal(fs.readFileSync(home.real("/Documents/notes.txt"), "utf8"), "before");
  assert.ok(!fs.existsSync(home.real("/Documents/new.txt")));

  home.place("/Documents/notes.txt", "mine");
  await desktop.press("Redo…");
  await desktop.shows("It has been changed since.");
  await desktop.press("Redo");
  await desktop.shows("Redid: Wrote 2 files in Documents");
  await desktop.shows("Left Alone");
  assert.equal(fs.readFileSync(home.real("/Documents/notes.txt"), "utf8"), "mine");
  assert.ok(fs.existsSync(home.real("/Documents/new.txt")));
});

testDesktop(
  "titles come from receipts, and a run is run again",
  async ({ home, desktop, client }) => {
    fill(await share(home, "the same file system", "Invoices"), {
      a: "",
      b: "",
      c: "",
      "old/d": "",
      "kept/e": "",
    });
    await launch(desktop, client);
    const run = (body, options) =>
      client.eval(fileTool(`const at = (name) => "/Shared/Invoices/" + name; ${body}`), options);
    const each = (call) => `for (const name of ["a", "b"]) await ${call};`;
    await run(each('fs.rename(at(name), at(name + "2"))'), { dryRun: true });
    await run('for (const name of ["old", "kept"]) await fs.rename(at(name), at(name + "2"));', {
      dryRun: true,
    });
    await run('await fs.mkdir(at("empty")); await fs.rename(at("empty"), at("bare"));');
    await run(each('fs.rename(at(name), at("old/" + name))'));
    await run('await fs.writeFile(at("t"), ""); await fs.rename(at("t"), at("report.txt"));');
    await run('await fs.rm(at("old"), { recursive: true }); return "Deleted nothing";');
    await run('await fs.rm(at("c")); await fs.writeFile("/Documents/c", "");');
    await run('await fs.readFile(at("report.txt"));');
    await run("throw new Error('broken');");
    for (const title of [
      "Ran a script",
      "Would rename 2 files in Invoices",
      "Would change 2 folders",
      "Changed empty",
      "Moved 2 files in Invoices",
      "Wrote report.txt",
      "Deleted 3 files in old",
      "Changed 2 files",
      "Read report.txt",
    ]) {
      await desktop.shows(title);
    }
    await desktop.press("Details: A script did not finish");
    await desktop.shows(/^The tool failed/);
    await desktop.press("Details");
    await desktop.shows(/^tool_error: Error: broken/);
    await desktop.press("Back");

    await client.install(
      tool("return { totalAmount: input.n, rows: [{ who: 'Ito', paid: true }] };", { name: "sum" }),
    );
    const source = tool(
      'await tools.call("sum", input);',
      { toolsAllowed: ["sum"] },
      'import { tools } from "@deeptask/sandbox";',
    );
    await desktop.activate("show-task", idOf(await client.eval(source, { arguments: { n: 42 } })));
    await desktop.press("Run Again");
    await desktop.shows(/^You · Today/);
    await desktop.press("Details: sum");
    for (const text of ["Total amount", "42", "Ito", "Paid: Yes"]) {
      await desktop.shows(text);
    }
  },
);

testDesktop("a rehearsal is compared, applied and discarded", async ({ home, desktop, client }) => {
  const folder = await share(home, "the same file system", "Notes");
  const letter = (text) =>
    `await document.convert({ input: new TextEncoder().encode("${text}"), output: at("letter.docx") });`;
  const run = async (body, dryRun = true) => {
    const imports = `import fs from "node:fs/promises"; import { document } from "@deeptask/sandbox";
      const at = (name) => "/Shared/Notes/" + name;`;
    return idOf(await client.eval(tool(body, { fsWriteEnabled: true }, imports), { dryRun }));
  };
  fill(folder, { "list.txt": "milk\ntea\n" });
  await run(letter("Dear Ito"), false);
  await launch(desktop, client);
  const edit = 'await fs.writeFile(at("list.txt"), "milk\\ncoffee\\n");';
  const [stale, id] = [await run(edit), await run(edit + letter("Dear Sato"))];

  await desktop.activate("show-task", id);
  await desktop.shows(/^In Notes \(~\/user-/);
  await desktop.press("Before and After: list.txt");
  await desktop.shows(/- tea\n\+ coffee/);
  await desktop.press("Back");
  await desktop.press("Before and After: letter.docx");
  await desktop.shows(/- Dear Ito\n\+ Dear Sato/);
  await desktop.press("Back");
  await desktop.press("Apply");
  await desktop.shows(/^This rehearsal has been applied/);
  await desktop.find(["button"], "Undo…");
  assert.equal(fs.readFileSync(`${folder}/list.txt`, "utf8"), "milk\ncoffee\n");

  await desktop.activate("show-task", stale);
  await desktop.shows(/some of its files have changed since/);
  await desktop.press("Discard…");
  await desktop.press("Discard");
  await desktop.shows(/^This rehearsal was discarded/);

  await desktop.activate(
    "show-task",
    await run("for (let i = 1000; i < 2010; i++) await fs.mkdir(at(i));"),
  );
  await desktop.press("Previous Page");
  await desktop.shows("1001–1010 of 1010");
  await desktop.type("Search the changes", "1777");
  await desktop.shows("1777");
});

testDesktop("an empty Activity offers no second assistant", async ({ home, desktop }) => {
  desktop.launch();
  await desktop.press("Back");
  await desktop.press("Connect an Assistant");
  await home.ok("connect", "codex");
  await desktop.press("Back");
  await desktop.shows(/^Ask your assistant to do something/);
  await desktop.hides(/Connect an Assistant/);
});

/** Writes two green pictures, and returns one that is cut short. */
const PICTURES_TOOL = tool(
  `const svg = new TextEncoder().encode(
    '<svg xmlns="http://www.w3.org/2000/svg" width="3000" height="300"><rect width="3000" height="300" fill="#12AB34"/></svg>');
  await image.convert({ input: svg, output: "/Documents/wide.png" });
  await image.convert({ input: svg, output: "/Shared/work/photo.jpg" });
  const data = (await fs.readFile("/Documents/wide.png")).subarray(0, 400).toString("base64");
  return { content: [{ type: "image", mimeType: "image/png", data }] };`,
  { name: "draw", fsWriteEnabled: true },
  'import fs from "node:fs/promises"; import { image } from "@deeptask/sandbox";',
);

testDesktop("pictures are shown, and a broken one is named", async ({ home, desktop, client }) => {
  await launch(desktop, client);
  await share(home, "the same file system");
  await client.install(PICTURES_TOOL);
  await client.ok("call_tool", { name: "draw" });
  await desktop.press("Details: draw");
  await desktop.shows("“Image in the result” cannot be shown.");
  await desktop.find(["image"], "wide.png");
  await desktop.find(["image"], "photo.jpg");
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
    await desktop.press("Details");
    await desktop.shows(reason);
    assert.equal(desktop.complaints, "");
  });
}

testDesktop("a run's notices are shown", async ({ home, desktop, client }) => {
  await home.useKeyFile();
  await launch(desktop, client);
  await client.install(
    fileTool('await tool.secrets.set("a", "open sesame"); return "It is open sesame";', {
      name: "tell",
    }),
  );
  await client.call("tell");
  await desktop.press("Details: tell");
  await desktop.shows("It is [secret]");
  await desktop.shows("Notices");
});
