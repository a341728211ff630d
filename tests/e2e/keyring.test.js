// With a session bus of the test's own, and a real gnome-keyring on it.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Home, fileTool, until } from "./support/home.js";
import { assertError, textOf } from "./support/mcp.js";
import { Session } from "./support/session.js";

const keyringFinding = async (home) =>
  JSON.parse((await home.cli("doctor", "--json")).stdout).findings.find(
    ({ part }) => part === "keyring",
  );
const SOURCE = fileTool("return tool.self.settings.key.length;", {
  name: "api",
  settingsSchema: { properties: { key: { type: "string", format: "password" } } },
});

test("the master key lives in the keyring, and a locked or absent one loses nothing", async (t) => {
  const home = Home.for(t);
  const session = await Session.open(home);
  const client = await home.connect();
  const set = (input) => home.cli("settings", "set", "api", "key", { input });
  await client.install(SOURCE);

  assert.match((await set("123456")).stderr, /No keyring answers.*secrets\.key-file/);
  assert.equal((await keyringFinding(home)).status, "note");

  let keyring = await session.startKeyring();
  await session.lockKeyring();
  assert.match((await set("123456")).stderr, /locked/);
  await keyring.stop();

  keyring = await session.startKeyring();
  assert.equal((await set("1234567")).status, 0);
  assert.equal(textOf(await client.call("api")), "7");
  assert.equal((await keyringFinding(home)).status, "ok");

  await session.lockKeyring();
  assertError(await client.call("api"), "settings_required", /locked\. Nothing is lost/);
  assert.match((await set("other value")).stderr, /locked/);
  assert.equal((await keyringFinding(home)).status, "failed");

  await keyring.stop();
  assertError(await client.call("api"), "settings_required", /No keyring answers/);

  await session.startKeyring();
  assert.equal(textOf(await client.call("api")), "7");
});

test("tool.notify reaches the desktop as text, five a minute, and is kept in history", async (t) => {
  const home = Home.for(t);
  const session = await Session.open(home);
  const monitor = await session.monitor("member=Notify");
  const client = await home.connect();
  await client.install(
    fileTool(
      "for (let i = 0; i < 8; i++) tool.notify('Done ' + i, '<b>&'); tool.notify(Symbol(), Object.create(null));",
      { name: "chime" },
    ),
  );

  const result = await client.call("chime");
  assert.equal(result.isError, false);
  await until(() => monitor.stdout.match(/"chime: Done \d"/g)?.length >= 5, "five are shown");
  assert.match(monitor.stdout, /"&lt;b&gt;&amp;"/);
  assert.equal(
    (await home.json("task", result._meta["sunaba/taskId"])).receipt.notifications.length,
    8,
  );
  await home.ok("stop");
  assert.equal(monitor.stdout.match(/"chime: Done \d"/g).length, 5);
});
