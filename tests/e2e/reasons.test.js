// The reasons by which the user's frontends tell errors apart, and which nobody else is sent.

import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import path from "node:path";
import { test } from "node:test";
import { ClockedHome } from "../../plugins/scheduler/tests/support.js";
import { Desktop } from "./support/desktop.js";
import { Home, ROOT, fileTool, tool, until } from "./support/home.js";
import { assertError } from "./support/mcp.js";
import { Session } from "./support/session.js";

const HEADER_BYTES = 16;
const [CALL, ERROR] = [1, 5];

const read = (file) => fs.readFileSync(path.join(ROOT, file), "utf8");

/** Makes a call that fails, as a frontend does. Gives its code and its reason. */
async function refusal(home, method, params) {
  const socket = net.connect(path.join(home.folder, "socket"));
  const [header, body] = [Buffer.alloc(HEADER_BYTES), Buffer.from(JSON.stringify(params))];
  header.writeUInt32LE(body.length, 0);
  header.writeUInt32LE(1, 8);
  header.writeUInt8(CALL, 12);
  header.writeUInt16LE(method.length, 14);
  socket.write(Buffer.concat([header, Buffer.from(method), body]));

  const [frame] = await once(socket, "data");
  socket.destroy();
  assert.equal(frame.readUInt8(12), ERROR, `${method}: ${frame}`);
  const bodyStart = HEADER_BYTES + frame.readUInt16LE(14);
  const data = frame.toString("utf8", bodyStart + frame.readUInt32LE(0));
  const { name, subject } = JSON.parse(data || "{}");
  return [frame.toString("utf8", HEADER_BYTES, bodyStart), name, subject].filter(Boolean).join(" ");
}

test("every reason has a sentence with a translation, and every sentence a use", () => {
  const sources = ["core", "frontends", "plugins"].flatMap((folder) =>
    fs
      .readdirSync(path.join(ROOT, folder), { recursive: true })
      .filter((file) => file.endsWith(".c"))
      .map((file) => read(path.join(folder, file))),
  );
  const uses = [...sources.join("").matchAll(/SB_REASON \(\s*"([^"]+)"(,?)/g)];
  const table = read("core/base/words/reason-sentences.c").replace(/"\s+"/g, "");
  const rows = [...table.matchAll(/"([^"]+)",\s+N_ \(\s*"([^"]+)"/g)];
  const sentences = new Map(rows.map(([, name, text]) => [name, text]));
  const japanese = read("po/ja.po").replaceAll('"\n"', "");

  assert.deepEqual(new Set(uses.map(([, name]) => name)), new Set(sentences.keys()));
  for (const [, name, hasSubject] of uses) {
    const text = sentences.get(name);
    assert.ok(hasSubject || !text.includes("%s"), `${name} is given its subject`);
    assert.ok(japanese.includes(`msgid "${text}"\nmsgstr "`), `${name} is translated`);
  }
});

test("the user is sent the reason, from the core and through services, under the same code", async (t) => {
  const home = Home.for(t);
  const client = await home.connect();
  const account = { name: "api", hosts: ["api.test"], approves: "writes", secret: "123456" };
  const setting = (key, value) => ({ key, value, folder: "/" });
  await client.install(tool("return 1;", { name: "job" }));

  for (const [method, params, expected] of [
    ["tools.rollback", { name: "job" }, "not_found no-earlier-version"],
    ["tools.rollback", { name: "gone" }, "not_found tool-gone gone"],
    ["tools.rollback", {}, "invalid_arguments"],
    ["files.share", { name: "x", folder: "/" }, "invalid_arguments share-holds-sunaba"],
    ["config.set", setting("network.deny", "a b"), "invalid_arguments not-a-site a b"],
    ["scheduler.next", { cron: "0 25 * * *" }, "invalid_arguments cron-hour 25"],
    ["scheduler.add", { name: "gone", cron: "0 9 * * *" }, "not_found tool-gone gone"],
    ["accounts.add", { ...account, name: "a b" }, "invalid_arguments account-name"],
    ["accounts.add", account, "settings_required keyring-absent"],
  ]) {
    assert.equal(await refusal(home, method, params), expected);
  }

  await home.useKeyFile();
  await home.ok("account", "add", "api", "--host", "api.test", { input: "123456" });
  assert.equal(await refusal(home, "accounts.add", account), "invalid_arguments name-taken api");
});

test("a run keeps the reason of what it let through, for the user alone", async (t) => {
  const home = Home.for(t);
  const client = await home.connect();
  const reasonOf = async (result) =>
    (await home.json("task", result._meta["sunaba/taskId"])).receipt.reason;
  await home.ok("config", "set", "files.quota-mb", "1");
  const overfill = "await fs.writeFile('/Documents/big', Buffer.alloc(2 ** 21));";

  assert.deepEqual(await reasonOf(await client.eval(fileTool(overfill))), { name: "quota" });
  const own = await client.eval(fileTool(`try { ${overfill} } catch {} throw new Error("Jam");`));
  assert.equal(await reasonOf(own), undefined);

  const refused = await client.eval(tool("await fetch('https://a.test/');"));
  assertError(refused, "network_denied");
  assert.equal((await reasonOf(refused)).name, "site-not-declared");
  assert.doesNotMatch(JSON.stringify([refused, await client.call("list_tasks")]), /site-not-/);
});

test("Sunaba's own notification is in the user's language, and its errors stay in English", async (t) => {
  const home = ClockedHome.at(t, "2030-01-01T08:00:00Z");
  const session = await Session.open(home);
  const monitor = await session.monitor("member=Notify");
  Object.assign(home.env, await new Desktop(session).inJapanese());
  await home.install("await fetch('https://a.test/');", { name: "job" });
  const id = await home.add("job", "0 9 * * *");

  home.setClock("2030-01-01T09:00:00Z");
  assert.match((await home.ended(id)).error, /^network_denied: This tool has no network access/);
  await until(() => /許可されていない a\.test/.test(monitor.stdout), "the user is told why");
  assert.match(monitor.stdout, /job: スケジュールされた実行が失敗しました/);
});
