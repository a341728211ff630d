import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { Home, SLOW, tool, until } from "../../../tests/e2e/support/home.js";
import { ClockedHome } from "./support.js";

const FOREVER = "await new Promise((resolve) => setTimeout(resolve, 200_000));";
const SECRET = { properties: { key: { type: "string", format: "password" } } };

/** The tool "job" at nine every day, with the clock at eight on the first. */
async function daily(t, body = "", metadata = {}) {
  const home = ClockedHome.at(t, "2030-01-01T08:00:00Z");
  await home.install(body, { name: "job", ...metadata });
  return { home, id: await home.add("job", "0 9 * * *") };
}

async function enterSecret(home) {
  await home.useKeyFile();
  await home.ok("settings", "set", "job", "key", { input: "123456" });
}

test("a week of sleep or downtime gives one firing, or with catchUp off, none", async (t) => {
  const { home, id } = await daily(t);
  await home.install("", { name: "punctual" });
  const strict = await home.add("punctual", "0 9 * * *", "--no-catch-up");

  home.setClock("2030-01-08T12:00:00Z");
  await until(() => home.sql("SELECT count (*) FROM tasks") === "1", "it fires with no client");
  assert.equal((await home.ended(id)).status, "completed");
  await home.ok("stop");
  home.setClock("2030-01-15T12:00:00Z");
  await home.ended(id, "2030-01-15");
  assert.equal((await home.runs("job")).length, 2);
  assert.equal((await home.schedule(strict)).lastSkipped, "2030-01-09T09:00:00+00:00");
  assert.deepEqual(await home.runs("punctual"), []);

  home.setClock("2030-01-20T08:59:59.900Z");
  await home.ended(strict, "2030-01-20T09:00");
});

test("a clock that is set back fires nothing twice", async (t) => {
  const { home, id } = await daily(t);
  home.setClock("2030-01-01T09:00:00Z");
  await home.ended(id);

  home.setClock("2030-01-01T08:30:00Z");
  await home.ok("schedule", "pause", id);
  await home.ok("schedule", "resume", id);
  await home.ok("stop");
  assert.equal((await home.schedule(id)).nextRuns[0], "2030-01-02T09:00:00+00:00");
  home.setClock("2030-01-01T09:00:01Z");
  assert.equal((await home.schedule(id)).warning, undefined);

  home.setClock("2030-01-02T09:00:00Z");
  await home.ended(id, "2030-01-02");
  assert.equal((await home.runs("job")).length, 2);
});

test("after a clock that was years ahead, the user is told, and can resume", async (t) => {
  const { home, id } = await daily(t);
  home.setClock("2037-01-01T12:00:00Z");
  await home.ended(id);

  home.setClock("2030-01-02T08:00:00Z");
  await until(() => home.log().includes(`sunaba schedule resume ${id}`), "the user is told");
  assert.match(await home.ok("schedule", "list"), /Next run: +2037.*Warning: +The clock/s);
  assert.equal((await home.json("schedule", "resume", id)).warning, undefined);
  home.setClock("2030-01-02T09:00:00Z");
  await home.ended(id, "2030-01-02");
});

test("a paused schedule does not fire, and does not catch up", async (t) => {
  const { home, id } = await daily(t);
  assert.match(await home.ok("schedule", "pause", id), /\(paused\)/);
  await home.ok("stop");
  home.setClock("2030-01-03T09:00:00Z");
  assert.deepEqual((await home.schedule(id)).nextRuns, []);
  await home.ok("schedule", "resume", id);

  home.setClock("2030-01-04T09:00:00Z");
  await home.ended(id, "2030-01-04");
  assert.equal((await home.runs("job")).length, 1);
});

test("a kill at the moment of firing gives no duplicate", async (t) => {
  const { home, id } = await daily(t);
  for (const [i, delay] of [0, 1, 2, 3, 5, 8, 13, 30].entries()) {
    const day = `2030-01-0${i + 1}`;
    const [pid] = home.daemons();
    home.setClock(`${day}T09:00:00Z`);
    await sleep(delay);
    await home.kill(pid);

    const { status } = await home.ended(id, day);
    const runs = (await home.runs("job")).filter(({ createdAt }) => createdAt.startsWith(day));
    assert.ok(runs.length === 1 || (runs.length === 0 && status === "interrupted"), day);
  }
});

test("a slow run is not overlapped, and one that is cut off is not run again", async (t) => {
  const { home, id } = await daily(t, FOREVER);
  home.setClock("2030-01-01T09:00:00Z");
  const { lastRun } = await home.when(id, (schedule) => schedule.lastRun?.taskId);
  for (const day of ["02", "03"]) {
    home.setClock(`2030-01-${day}T09:00:00Z`);
    assert.equal((await home.schedule(id)).waitingFor, "last run");
  }
  assert.equal((await home.runs("job")).length, 1);

  await home.ok("cancel", lastRun.taskId);
  await home.when(id, (schedule) => (schedule.lastRun.taskId ?? lastRun.taskId) !== lastRun.taskId);
  await home.kill();
  assert.equal((await home.ended(id)).status, "interrupted");
  assert.deepEqual(
    (await home.runs("job")).map(({ status }) => status),
    ["interrupted", "cancelled"],
  );

  home.setClock("2030-01-04T09:00:00Z");
  await home.when(id, (schedule) => schedule.lastRun.status === "running");
  await home.ok("stop");
  assert.equal((await home.ended(id, "2030-01-04")).status, "interrupted");
});

test("a failure reaches the desktop, and a success does not", async (t) => {
  const home = ClockedHome.at(t, "2030-01-01T08:00:00Z");
  const address = `unix:path=${home.scratch}/bus`;
  const config = home.file(
    "bus.conf",
    `<busconfig><type>session</type><listen>${address}</listen><policy context="default">
    <allow send_destination="*" eavesdrop="true"/><allow eavesdrop="true"/></policy></busconfig>`,
  );
  const bus = spawn("dbus-daemon", ["--nofork", `--config-file=${config}`], { stdio: "ignore" });
  t.after(() => bus.kill());
  await until(() => fs.existsSync(`${home.scratch}/bus`), "the bus listens");
  const monitor = spawn("dbus-monitor", ["--address", address, "member=Notify"]);
  t.after(() => monitor.kill());
  let seen = "";
  monitor.stdout.on("data", (text) => (seen += text));
  await until(() => seen.includes("NameLost"), "the monitor listens");

  await home.install("if (input.fails) throw new Error('out of paper');", { name: "job" });
  const good = await home.add("job", "0 9 * * *");
  const bad = await home.add("job", "0 10 * * *", "--args", '{"fails":true}');
  home.setClock("2030-01-01T09:00:00Z");
  await home.ended(good);
  home.setClock("2030-01-01T10:00:00Z");
  assert.match((await home.ended(bad)).error, /^tool_error: .*out of paper/);
  await until(() => seen.includes("out of paper"), "the user is told");
  assert.equal(seen.match(/job: A scheduled run failed/g).length, 1);
});

test("a tool that awaits approval runs in its last approved version", async (t) => {
  const { home, id } = await daily(t, "return 1;", { settingsSchema: SECRET });
  await enterSecret(home);
  await home.install("return 2;", { name: "job", settingsSchema: SECRET });
  await home.install("return 3;", { name: "job", settingsSchema: SECRET });
  const fire = async (day) => {
    home.setClock(`${day}T09:00:00Z`);
    const { status, taskId } = await home.ended(id, day);
    return status === "completed" && (await home.json("task", taskId)).result.content[0].text;
  };

  assert.equal(await fire("2030-01-01"), "1");
  await home.ok("approve", "job", "--yes");
  assert.equal(await fire("2030-01-02"), "3");
});

test("approval to read files holds back only a tool that has needed it", async (t) => {
  const metadata = { name: "job", fsEnabled: true, networkEnabled: true, domainsAllowed: ["*"] };
  const { home, id } = await daily(t);
  const fire = async (day) => {
    home.setClock(`${day}T09:00:00Z`);
    return (await home.ended(id, day)).version;
  };

  await home.install("return 2;", metadata);
  assert.equal(await fire("2030-01-01"), 2);
  await home.ok("approve", "job", "--yes");
  await home.install("return 3;", metadata);
  assert.equal(await fire("2030-01-02"), 2);
});

test("a missed firing waits for the master key, if its tool needs it", async (t) => {
  const { home, id } = await daily(t, "", { settingsSchema: SECRET });
  await enterSecret(home);
  await home.install("", { name: "plain" });
  const plain = await home.add("plain", "0 9 * * *");
  const key = path.join(home.scratch, "master.key");
  fs.renameSync(key, `${key}.away`);

  home.setClock("2030-01-01T12:00:00Z");
  await home.ended(plain);
  await home.when(id, ({ waitingFor }) => waitingFor === "keyring");
  fs.renameSync(`${key}.away`, key);
  home.setClock("2030-01-01T12:02:00Z");
  assert.equal((await home.ended(id)).status, "completed");

  fs.rmSync(key);
  home.setClock("2030-01-02T12:00:00Z");
  await home.when(id, ({ waitingFor }) => waitingFor === "keyring");
  home.setClock("2030-01-03T09:00:00Z");
  assert.match((await home.ended(id, "2030-01-03")).error, /^settings_required/);
});

test("a mistake in config.ini is told, and firing goes on once it is mended by hand", async (t) => {
  const { home } = await daily(t);
  const config = path.join(home.folder, "config.ini");
  await home.ok("stop");
  fs.writeFileSync(config, "[limits]\nconcurent-runs=2\n");
  home.setClock("2030-01-01T09:00:00Z");
  await home.cli("list");
  await until(() => /waits-for-configuration.*concurent-runs/.test(home.log()), "the user is told");

  fs.writeFileSync(config, "[limits]\nconcurrent-runs=2\n");
  home.setClock("2030-01-01T09:02:00Z");
  await until(() => home.sql("SELECT status FROM tasks") === "completed", "it has run");
});

test("a schedule keeps the daemon alive, and fires by the real clock", SLOW, async (t) => {
  const home = Home.for(t);
  await home.ok("install", home.file("job.mjs", tool("", { name: "job" })));
  const { nextRuns } = await home.json("schedule", "add", "job", "* * * * *");
  const due = Date.parse(nextRuns[0]);

  await sleep(Math.max(due - Date.now(), 6000));
  await until(() => home.sql("SELECT status FROM tasks") === "completed", "it has run");
  assert.ok(Number(home.sql("SELECT created_ms FROM tasks")) >= due);
  assert.equal(home.daemons().length, 1);
});
