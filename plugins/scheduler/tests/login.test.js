// The files that start the daemon at login.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { Home, execute, tool, until } from "../../../tests/e2e/support/home.js";
import { serveHttp } from "../../../tests/e2e/support/http.js";

const ODD = `a b "c" 'd' $e \${f} %g \\h \`i\` 砂`;
const UNIT = ".config/systemd/user/sunabad.service";
const LINK = ".config/systemd/user/default.target.wants/sunabad.service";
const ENTRY = ".config/autostart/sunabad.desktop";

async function start(t, { systemd, ownHome }) {
  const home = Home.for(t);
  home.env.HOME = path.join(home.scratch, ODD);
  fs.mkdirSync(home.env.HOME);
  if (!ownHome) {
    delete home.env.SUNABA_HOME;
    home.folder = path.join(home.env.HOME, ".local/share/sunaba");
  }
  if (systemd) {
    fs.mkdirSync(path.join(home.env.XDG_RUNTIME_DIR, "systemd"));
  }

  await home.ok("install", home.file("job.mjs", tool("", { name: "job" })));
  const at = (name) => path.join(home.env.HOME, name);
  return {
    home,
    at,
    add: async () => (await home.json("schedule", "add", "job", "@yearly")).scheduleId,
    present: () =>
      [UNIT, LINK, ENTRY].filter((name) => fs.lstatSync(at(name), { throwIfNoEntry: false })),
  };
}

test("with systemd, a unit is enabled while there are schedules", async (t) => {
  const { home, at, add, present } = await start(t, { systemd: true });
  assert.deepEqual(present(), []);
  const ids = [await add(), await add()];
  await home.ok("stop");
  assert.deepEqual(present(), [UNIT, LINK]);
  assert.ok(
    fs
      .readFileSync(at(LINK), "utf8")
      .includes(
        ` "XDG_DATA_HOME=${home.scratch}/a b \\"c\\" 'd' $$e $\${f} %%g \\\\h \`i\` 砂/.local/share" `,
      ),
  );

  await home.ok("schedule", "rm", ids[0]);
  assert.deepEqual(present(), [UNIT, LINK]);
  await home.ok("schedule", "rm", ids[1]);
  assert.deepEqual(present(), []);
});

test("without systemd, an autostart entry starts the daemon on the same data", async (t) => {
  const { home, at, add, present } = await start(t, {});
  await add();
  await home.ok("stop");
  assert.deepEqual(present(), [ENTRY]);

  const env = { ...home.env, HOME: home.scratch };
  const launch = await execute("sh", ["-c", 'gio launch "$0" >/dev/null', at(ENTRY)], { env });
  assert.equal(launch.status, 0, launch.stderr);
  await until(() => home.daemons().length === 1, "the daemon runs");

  await home.ok("uninstall", "job");
  assert.deepEqual(present(), []);
});

test("the installed unit stays enabled if the user enabled it", async (t) => {
  const { home, at, add, present } = await start(t, { systemd: true });
  fs.mkdirSync(path.dirname(at(LINK)), { recursive: true });
  fs.symlinkSync(home.file("installed/sunabad.service", "[Unit]\n"), at(LINK));
  await home.ok("schedule", "rm", await add());
  assert.deepEqual(present(), [LINK]);
});

test("a unit that the user wrote stays as it is", async (t) => {
  const { home, at, add, present } = await start(t, { systemd: true });
  home.file(path.join(ODD, UNIT), "[Unit]\n");
  await home.ok("schedule", "rm", await add());
  assert.deepEqual([fs.readFileSync(at(UNIT), "utf8"), present()], ["[Unit]\n", [UNIT]]);
});

test("each data folder starts at login by itself", async (t) => {
  const { home, at, add } = await start(t, {});
  const entries = () => fs.readdirSync(path.dirname(at(ENTRY))).sort();
  const env = { ...home.env, XDG_DATA_HOME: path.join(home.scratch, "other") };
  home.beforeClosing(() => home.cli("stop", { env }));
  await add();

  await home.ok("install", "job.mjs", { env });
  assert.deepEqual(entries(), ["sunabad.desktop"]);
  await home.ok("schedule", "add", "job", "@yearly", { env });
  assert.match(entries().join(), /^sunabad-\w{8}\.desktop,sunabad\.desktop$/);
  await home.ok("uninstall", "job", { env });
  assert.deepEqual(entries(), ["sunabad.desktop"]);
});

test("HTTP needs the entry too, and starts once a broken config.ini is mended", async (t) => {
  const { home, at, add, present } = await start(t, {});
  const id = await add();
  const { url, headers } = await serveHttp(home);
  await home.ok("schedule", "rm", id);
  await home.ok("stop");

  const config = at(".config/sunaba/config.ini");
  const mended = fs.readFileSync(config);
  const isServed = () => fetch(url, { headers }).then(Boolean, () => false);
  fs.appendFileSync(config, "nonsense\n");
  const { stderr } = await home.cli("connect", "--http");
  assert.match(stderr, /nonsense/);
  assert.doesNotMatch(stderr, /HTTP is off/);
  assert.match(home.log(), /mcp: .*nonsense/);
  assert.deepEqual([await isServed(), present()], [false, [ENTRY]]);

  fs.writeFileSync(config, mended);
  await until(isServed, "it serves, with no command");
  await home.ok("config", "unset", "mcp.http-port");
  assert.deepEqual(present(), []);
});

test("a SUNABA_HOME does not start at login", async (t) => {
  const { add, present } = await start(t, { systemd: true, ownHome: true });
  await add();
  assert.deepEqual(present(), []);
});
