// The sandboxes that are kept ready for capability plugins.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { BUILD, Home, familyOf, isAlive, tool, until } from "./support/home.js";

const TRIAL = path.join(BUILD, "tests", "trial");

/** Makes a call, and stays until the file /Temp/seen is there. */
const holding = (name, plugin, call) =>
  tool(
    `const { data, isError, message } = await ${plugin}.${call};
    if (isError) throw new Error(message);
    await fs.writeFile("/Temp/called", "");
    while (!(await fs.readdir("/Temp")).includes("seen")) await new Promise((wake) => setTimeout(wake, 5));
    await Promise.all([fs.rm("/Temp/called"), fs.rm("/Temp/seen")]);
    return data;`,
    { name, fsWriteEnabled: true, capabilities: [plugin] },
    `import fs from "node:fs/promises"; import {\n${plugin},\n} from "@deeptask/sandbox";`,
  );

async function start(t) {
  const home = Home.for(t);
  const client = await home.connect();
  await home.ok("plugin", "install", TRIAL);
  await client.install(holding("count", "trial", "make({})"));

  const spare = async () =>
    (await until(() => home.hosts().find(({ state }) => state === "T"), "a spare waits")).pid;

  /** Gives the call's data, and the sandbox that served it. */
  async function run(name = "count") {
    const reply = client.ok("call_tool", { name });
    await until(() => fs.existsSync(home.real("/Temp/called")), "the call has ended");
    const { pid } = await until(() => {
      const active = home.activeHosts();
      return active.length === 1 && active[0];
    }, "one sandbox is in use");
    home.place("/Temp/seen", "");
    return { ...(await reply), pid };
  }
  return { home, client, spare, run };
}

test("an import starts a spare, which serves one run and is replaced", async (t) => {
  const { home, spare, run } = await start(t);
  for (let i = 0; i < 2; i++) {
    const pid = await spare();
    assert.deepEqual(await run(), { calls: 1, pid });
    await until(() => !isAlive(pid), "the used one is gone");
  }

  const last = await spare();
  await home.ok("stop");
  await until(() => !isAlive(last), "the spare has gone with the daemon");
});

test("a spare that has died, or whose plugin has changed, serves nobody", async (t) => {
  const { home, spare, run } = await start(t);
  const module = path.join(home.folder, "plugins", "trial", "trial.so");
  for (const change of [
    () => fs.utimesSync(module, 1, 1),
    () => fs.writeFileSync(path.join(path.dirname(module), "data.txt"), ""),
    () => home.ok("plugin", "install", TRIAL),
    (pid) => {
      const [{ parent }] = familyOf(pid);
      process.kill(pid, "SIGKILL");
      return until(() => !fs.existsSync(`/proc/${parent}`), "the daemon has noticed");
    },
  ]) {
    const outdated = await spare();
    await change(outdated);
    const { calls, pid } = await run();
    assert.deepEqual([calls, pid === outdated], [1, false]);
    await until(() => !isAlive(outdated), "the outdated one is gone");
  }

  await spare();
  await home.ok("plugin", "remove", "trial");
  await until(() => home.hosts().length === 0, "a removed plugin has none");
});

test("the sandbox that has the search index is never a spare", async (t) => {
  const { home, client, spare, run } = await start(t);
  await spare();
  await home.ok("plugin", "remove", "trial");
  await until(() => home.hosts().length === 0, "there is no spare");
  home.place("/Documents/a.txt", "needle");
  await client.install(
    holding("find", "document", 'search({ path: "/Documents", query: "needle" })'),
  );

  const waiting = await spare();
  assert.notEqual((await run("find")).pid, waiting);
  assert.deepEqual([await spare(), fs.existsSync(`/proc/${waiting}/root/cache`)], [waiting, false]);
});
