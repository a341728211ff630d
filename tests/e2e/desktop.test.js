// The window as a whole, with a real daemon.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { launch, testDesktop } from "./support/desktop.js";
import { BUILD, execute, fileTool, isAlive, tool, until } from "./support/home.js";

testDesktop(
  "the first run shows what is wrong, and connects an assistant",
  async ({ home, desktop }) => {
    desktop.launch();
    await desktop.shows(/^This computer has no keyring/);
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
    await desktop.shows("<i>&");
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

testDesktop("it works on Wayland", async ({ home, desktop, client }) => {
  const options = ["--backend=headless-backend.so", "--use-pixman", "--socket=wayland-1"];
  desktop.session.start("weston", options);
  await until(() => fs.existsSync(`${home.scratch}/wayland-1`), "the compositor listens");
  await client.install(
    fileTool("await fs.writeFile('/Documents/a.txt', 'new');", {
      name: "write",
      fsWriteEnabled: true,
    }),
  );
  await client.ok("call_tool", { name: "write", dryRun: true });

  desktop.launch({ GDK_BACKEND: "wayland", WAYLAND_DISPLAY: "wayland-1" });
  await desktop.press(/^Details: /);
  await desktop.press("Apply");
  await until(() => fs.existsSync(home.real("/Documents/a.txt")), "it is applied");
  await desktop.press("Undo…");
  await desktop.press("Undo");
  await until(() => !fs.existsSync(home.real("/Documents/a.txt")), "it is undone");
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
