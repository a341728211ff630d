import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { Home, tool, until } from "./support/home.js";

test("doctor finds a healthy installation healthy", async (t) => {
  const home = Home.for(t);
  await home.useKeyFile();
  const { findings } = await home.json("doctor");
  assert.deepEqual(
    findings.map(({ part, status }) => `${status} ${part}`),
    [
      "configuration",
      "disk",
      "plugin accounts",
      "plugin archive",
      "plugin audio",
      "plugin autostart",
      "plugin browser",
      "plugin doctor",
      "plugin document",
      "plugin guide",
      "plugin image",
      "plugin mcp",
      "plugin mcp-client",
      "plugin model",
      "plugin network",
      "plugin notify",
      "plugin packages",
      "plugin scheduler",
      "plugin secrets",
      "plugin video",
      "sandbox",
      "engine",
      "keyring",
    ].map((part) => `ok ${part}`),
  );
  assert.equal(fs.existsSync(path.join(home.scratch, "master.key")), false);
});

test("doctor names the fix for each failure", async (t) => {
  const { home, parts } = Home.installed(t);
  await home.ok("config", "set", "files.quota-mb", "1");
  await home.ok("stop");
  home.place("/Documents/big", Buffer.alloc(2 << 20));
  fs.writeFileSync(path.join(parts, "plugins/network/network.so"), "junk");
  home.env.PATH = path.dirname(
    home.file("bin/bwrap", "#!/bin/sh\necho 'bwrap: loopback: Failed RTM_NEWADDR' >&2\n", {
      mode: 0o755,
    }),
  );

  const { status, stdout } = await home.cli("doctor");
  assert.equal(status, 1);
  assert.match(stdout, /^failed +disk: .*config set files\.quota-mb/m);
  assert.match(stdout, /^failed +plugin network: .*Reinstall/m);
  assert.match(stdout, /^failed +sandbox: .*AppArmor.*apparmor_parser/m);
  assert.match(
    fs.readFileSync(stdout.match(/sudo cp '(.*)' /)[1], "utf8"),
    /^profile sunaba "\/.*\/bin\/sunabad" /m,
  );
  assert.match(stdout, /^note +keyring: .*config set secrets\.key-file/m);
});

test("tools run without the guide, the doctor and the start at login", async (t) => {
  const { home, parts } = Home.installed(t);
  for (const id of ["autostart", "doctor", "guide"]) {
    fs.rmSync(path.join(parts, "plugins", id), { recursive: true });
  }

  await home.ok("install", home.file("job.mjs", tool('return "ran";', { name: "job" })));
  await home.ok("schedule", "add", "job", "@yearly");
  assert.equal(await home.ok("run", "job"), "ran\n");
  assert.match((await home.cli("doctor")).stderr, /No installed plugin offers doctor\.check/);
});

/** What has failed, as lines. The exit status must agree. */
async function listFailures(home) {
  const { status, stdout } = await home.cli("doctor", "--json");
  const failed = JSON.parse(stdout).findings.filter((finding) => finding.status === "failed");
  assert.equal(status, failed.length > 0 ? 1 : 0);
  return failed.map(({ part, text }) => `${part}: ${text}`);
}

test("doctor blames a mistake in the configuration on that alone, with its line", async (t) => {
  const home = Home.for(t);
  const plain = home.file("plain", "not a key");
  for (const [text, cause] of [
    ["[network]\ndney=a.test", /line 3: .*Did you mean network\.deny\?/],
    ["[limits]\n\nconcurrent-runs=many\n", /line 4: .*limits\.concurrent-runs/],
    ["[network]\ndeny=a.test\nnonsense\nallow=b.test", /line 4: .*nonsense/],
    ["[network]\ndeny=a.test\ndeny=b.test", /line 4: .*more than once/],
    [`[files]\nroot=${plain}/below`, /line 3: .*files\.root.*Not a directory/],
    [`[browser]\nchromium=${plain}`, /line 3: .*browser\.chromium.*cannot run/],
  ]) {
    home.file("home/config.ini", `# mine\n${text}`);
    const [failure, ...others] = await listFailures(home);
    assert.match(failure, /^configuration: .*config\.ini, line/);
    assert.match(failure, cause);
    assert.deepEqual(others, []);
  }
});

test("doctor finds a shared folder that is gone, and a schedule that fails or is held", async (t) => {
  const home = Home.for(t);
  const inbox = path.dirname(home.file("inbox/old.txt", ""));
  const source = tool('throw new Error("out of paper");', { name: "job", fsEnabled: true });
  await home.ok("files", "share", inbox, "inbox");
  await home.ok("install", home.file("job.mjs", source));
  const { scheduleId } = await home.json("schedule", "add", "job", "--watch", "/Shared/inbox");
  const listed = async () => (await home.json("schedule", "list")).schedules[0];
  assert.match(await home.ok("doctor"), /^ok +folders: .*\nok +schedules: .*\n\nAll is well/m);

  home.file("inbox/new.txt", "");
  await until(async () => (await listed()).lastRun?.status === "failed", "its run fails");
  const { taskId } = (await listed()).lastRun;
  assert.match(
    (await listFailures(home)).join(),
    new RegExp(`^schedule job: Its last run failed: .*out of paper.*sunaba task ${taskId}$`),
  );

  fs.rmSync(inbox, { recursive: true });
  await until(async () => (await listed()).waitingFor === "folder", "it is held");
  assert.match(
    (await listFailures(home)).join("\n"),
    /^folder inbox: .*files unshare inbox\nschedule job: It is held back.*folder/,
  );

  await home.ok("files", "unshare", "inbox");
  await home.ok("schedule", "pause", scheduleId);
  assert.match((await listFailures(home)).join(), /^schedule job: It is paused, and its last/);
});
