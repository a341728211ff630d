import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { Home, tool } from "./support/home.js";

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
