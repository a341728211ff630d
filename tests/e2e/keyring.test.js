// With a session bus of the test's own, and a real gnome-keyring on it.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { test } from "node:test";
import { Home, execute, fileTool, until } from "./support/home.js";
import { assertError, textOf } from "./support/mcp.js";

function start(t, home, command, args, input) {
  const env = { ...home.env, DBUS_SESSION_BUS_ADDRESS: `unix:path=${home.scratch}/bus` };
  const child = spawn(command, args, { env, stdio: [input ? "pipe" : "ignore", "pipe", "ignore"] });
  const exited = once(child, "exit");
  const handle = { output: "", stop: () => (child.kill(), exited) };
  child.stdout.setEncoding("utf8").on("data", (text) => (handle.output += text));
  child.stdin?.end(input);
  t.after(handle.stop);
  return handle;
}

/** The programs are not told the bus's address, as under an MCP client. It starts no service by itself. */
async function startBus(t) {
  const home = Home.for(t);
  const config = home.file(
    "bus.conf",
    `<busconfig><type>session</type><listen>unix:path=${home.scratch}/bus</listen>
    <policy context="default"><allow send_destination="*" eavesdrop="true"/><allow eavesdrop="true"/><allow own="*"/></policy></busconfig>`,
  );
  start(t, home, "dbus-daemon", ["--nofork", `--config-file=${config}`]);
  await until(() => fs.existsSync(`${home.scratch}/bus`), "the bus listens");
  return home;
}

const callKeyring = (home, method, ...args) =>
  execute("gdbus", [
    "call",
    "--address",
    `unix:path=${home.scratch}/bus`,
    "--dest",
    "org.freedesktop.secrets",
    "--object-path",
    "/org/freedesktop/secrets",
    "--method",
    `org.freedesktop.Secret.Service.${method}`,
    ...args,
  ]);

async function startKeyring(t, home) {
  const keyring = start(
    t,
    home,
    "gnome-keyring-daemon",
    ["--foreground", "--unlock", "--components=secrets"],
    "password",
  );
  await until(
    async () => (await callKeyring(home, "ReadAlias", "default")).stdout.includes("login"),
    "the keyring answers",
  );
  return keyring;
}

const lock = (home) => callKeyring(home, "Lock", "['/org/freedesktop/secrets/collection/login']");
const keyringFinding = async (home) =>
  JSON.parse((await home.cli("doctor", "--json")).stdout).findings.find(
    ({ part }) => part === "keyring",
  );
const SOURCE = fileTool("return tool.self.settings.key.length;", {
  name: "api",
  settingsSchema: { properties: { key: { type: "string", format: "password" } } },
});

test("the master key lives in the keyring, and a locked or absent one loses nothing", async (t) => {
  const home = await startBus(t);
  const client = await home.connect();
  const set = (input) => home.cli("settings", "set", "api", "key", { input });
  await client.install(SOURCE);

  assert.match((await set("123456")).stderr, /No keyring answers.*secrets\.key-file/);
  assert.equal((await keyringFinding(home)).status, "note");

  let keyring = await startKeyring(t, home);
  await lock(home);
  assert.match((await set("123456")).stderr, /locked/);
  await keyring.stop();

  keyring = await startKeyring(t, home);
  assert.equal((await set("1234567")).status, 0);
  assert.equal(textOf(await client.call("api")), "7");
  assert.equal((await keyringFinding(home)).status, "ok");

  await lock(home);
  assertError(await client.call("api"), "settings_required", /locked\. Nothing is lost/);
  assert.match((await set("other value")).stderr, /locked/);
  assert.equal((await keyringFinding(home)).status, "failed");

  await keyring.stop();
  assertError(await client.call("api"), "settings_required", /No keyring answers/);

  await startKeyring(t, home);
  assert.equal(textOf(await client.call("api")), "7");
});

test("tool.notify reaches the desktop as text, five a minute, and is kept in history", async (t) => {
  const home = await startBus(t);
  const monitor = start(t, home, "dbus-monitor", ["member=Notify"]);
  await until(() => monitor.output.includes("NameLost"), "the monitor listens");
  const client = await home.connect();
  await client.install(
    fileTool(
      "for (let i = 0; i < 8; i++) tool.notify('Done ' + i, '<b>&'); tool.notify(Symbol(), Object.create(null));",
      { name: "chime" },
    ),
  );

  const result = await client.call("chime");
  assert.equal(result.isError, false);
  await until(() => monitor.output.match(/"chime: Done \d"/g)?.length >= 5, "five are shown");
  assert.match(monitor.output, /"&lt;b&gt;&amp;"/);
  assert.equal(
    (await home.json("task", result._meta["sunaba/taskId"])).receipt.notifications.length,
    8,
  );
  await home.ok("stop");
  assert.equal(monitor.output.match(/"chime: Done \d"/g).length, 5);
});
