// Schedules that fire on files. That something does not fire is shown by a later file that does.

import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { Home, fileTool, isAlive, tool, until } from "../../../tests/e2e/support/home.js";
import { assertError } from "../../../tests/e2e/support/mcp.js";

const UNSHARE = ["--user", "--map-root-user", "--mount"];
const NAMESPACE = { skip: spawnSync("unshare", [...UNSHARE, "true"]).status !== 0 };

/** A watch, and the files that its tool has been given. */
class Watch {
  #checked = 0;
  #marks = 0;

  static async add(home, { name = "note", body = "", metadata, real, ...watch } = {}) {
    const self = Object.assign(new Watch(), { home, name, path: watch.path ?? "/Downloads" });
    self.client = await home.connect();
    self.real = real ?? home.real(self.path);
    await self.install(body, metadata);
    const request = { name, watch: { ...watch, path: self.path } };
    self.id = (await self.client.ok("schedule_tool", request)).scheduleId;
    return self;
  }

  install(body, metadata) {
    const note = `await fs.appendFile("/Audios/${this.name}", JSON.stringify(input.files) + "\\n");`;
    return this.client.install(
      fileTool(note + body, { name: this.name, fsWriteEnabled: true, ...metadata }),
    );
  }

  write(name, content = name) {
    fs.mkdirSync(path.dirname(`${this.real}/${name}`), { recursive: true });
    fs.writeFileSync(`${this.real}/${name}`, content);
  }

  runs() {
    const log = this.home.real(`/Audios/${this.name}`);
    const lines = fs.existsSync(log) ? fs.readFileSync(log, "utf8").split("\n").slice(0, -1) : [];
    return lines.map((line) => JSON.parse(line).map((file) => path.relative(this.path, file)));
  }

  /** The listing, once `check` holds for it. */
  when(check) {
    return until(async () => {
      const { schedules } = await this.home.json("schedule", "list");
      const listed = schedules.find(({ scheduleId }) => scheduleId === this.id);
      return check(listed) ? listed : sleep(200);
    }, `${check}`);
  }

  /** Exactly these have been given since the last time. Resolves to the last run, once it ends. */
  async gets(...names) {
    const given = () => this.runs().flat().slice(this.#checked);
    await until(() => given().length >= names.length, `it has been given ${names.slice(0, 20)}`);
    const { lastRun } = await this.when(
      (it) => !it.waitingFiles && it.lastRun.status !== "running",
    );
    assert.deepEqual(given().sort(), names.sort());
    this.#checked += names.length;
    return lastRun;
  }

  /** Only these, and nothing else that has happened so far. */
  getsOnly(...names) {
    const mark = `mark${this.#marks++}.pdf`;
    this.write(mark);
    return this.gets(mark, ...names);
  }
}

async function watchShare(home, options) {
  const real = path.dirname(home.file("outer/inbox/old", "old"));
  await home.ok("files", "share", real, "inbox", "--write");
  return Watch.add(home, { path: "/Shared/inbox", real, ...options });
}

async function kill(home) {
  const [pid] = home.daemons();
  process.kill(pid, "SIGKILL");
  await until(() => !isAlive(pid), "the daemon is dead");
}

/** Starts the daemon in namespaces of its own. Gives a function that runs a shell line there. */
async function isolate(home) {
  await home.ok("stop");
  execFileSync("unshare", [...UNSHARE, home.program("sunaba"), "list"], {
    env: home.env,
    stdio: "ignore",
  });
  const enter = ["-t", home.daemons()[0], "--user", "--mount", "--preserve-credentials"];
  return (line) => execFileSync("nsenter", [...enter, "sh", "-ec", line]);
}

function seeded(seed) {
  return (n) => Math.floor(((seed = (seed * 48271) % 2147483647) / 2147483647) * n);
}

describe("a watch", { concurrency: 8 }, () => {
  test("is checked as it is made", async (t) => {
    const home = Home.for(t);
    const client = await home.connect();
    const install = (name, inputSchema, fsEnabled = true) =>
      client.install(tool("", { name, inputSchema, fsEnabled }));
    const files = { type: "array", items: { type: "string", pattern: "\\.pdf$" } };
    await install("fits", { properties: { files }, required: ["files", "to"] });
    await install("closed", { properties: {}, additionalProperties: false });
    await install("blind", {}, false);
    home.place("/Downloads/file", "");
    fs.symlinkSync(home.scratch, home.real("/Downloads/link"));

    const watch = { path: "/Downloads", pattern: "*.{pdf,PDF}" };
    const request = { name: "fits", watch, arguments: { to: 1 } };
    for (const [changes, message, code = "invalid_arguments"] of [
      [{ watch: undefined }, /either cron.*or watch/],
      [{ cron: "@daily" }, /either cron.*or watch/],
      [{ catchUp: false }, /always catches up/],
      [{ arguments: {} }, /\bto\b/],
      [{ arguments: { to: 1, files: [] } }, /"files" itself/],
      [{ name: "closed", arguments: {} }, /adds "files".*\/Downloads\/example\.pdf/],
      [{ name: "blind" }, /fsEnabled: true/, "permission_denied"],
      [{ name: "absent" }, /absent/, "not_found"],
      [{ watch: { path: "/Documents/../Temp/x" } }, /\/Temp cannot/],
      [{ watch: { path: "/Shared" } }, /as a whole/],
      [{ watch: { path: "/Downloads/file" } }, /not a folder/],
      [{ watch: { path: "/Downloads/link" } }, /not a folder/],
      [{ watch: { path: "/Downloads/absent" } }, /Make it first/, "not_found"],
      [{ watch: { path: home.scratch } }, /sunaba files share/, "not_found"],
      ...["", "[a", "{a,b", "a}", "a\\", "[z-a]", "/a", "a/", "../a", ".pdf", "[[:digit:]]"].map(
        (pattern) => [{ watch: { ...watch, pattern } }, /Cannot use the pattern/],
      ),
    ]) {
      assertError(await client.call("schedule_tool", { ...request, ...changes }), code, message);
    }
    for (const words of [[], ["@daily", "--watch", "/Downloads"], ["@daily", "--pattern", "*"]]) {
      assert.equal((await home.cli("schedule", "add", "fits", ...words)).status, 2);
    }

    const { scheduleId } = await client.ok("schedule_tool", request);
    assert.deepEqual((await client.ok("list_schedules")).schedules, [
      { scheduleId, ...request, paused: false },
    ]);
    assert.match(await home.ok("schedule", "list"), /fits {2}watches \/Downloads for \*\.{.*}\n/);
  });

  test("gives what is new or changed, and nothing hidden, partial or linked", async (t) => {
    const home = Home.for(t);
    ["old", "changed", "touched"].forEach((name) => home.place(`/Downloads/${name}`, name));
    const watch = await Watch.add(home);
    const at = (name) => `${watch.real}/${name}`;

    const partial = ["a.crdownload", "b.pdf.part", "c.Xy12Ab_z.pdf.part", "~$d.docx", "e.part"];
    [...partial, ".hidden", ".git/config", "new", "deep/er/新\n規"].forEach((n) => watch.write(n));
    ["b.pdf", "c.pdf", "e", "empty"].forEach((name) => watch.write(name, ""));
    fs.appendFileSync(at("changed"), "more");
    fs.chmodSync(at("touched"), 0o600);
    fs.writeFileSync(Buffer.concat([Buffer.from(at("latin")), Buffer.of(0xe9)]), "x");
    fs.symlinkSync(path.dirname(home.file("outside/secret", "x")), at("folder-link"));
    fs.symlinkSync(at("old"), at("file-link"));
    execFileSync("mkfifo", [at("pipe")]);
    fs.utimesSync(home.file("box/ancient", "x"), 1000, 1000);
    fs.renameSync(`${home.scratch}/box`, at("box"));
    await watch.gets("new", "changed", "empty", "deep/er/新\n規", "box/ancient");

    fs.renameSync(at("a.crdownload"), at("a"));
    fs.renameSync(at("b.pdf.part"), at("b.pdf"));
    fs.rmSync(at("e.part"));
    fs.renameSync(at("deep"), at("moved"));
    await watch.gets("a", "b.pdf", "e", "moved/er/新\n規");
    watch.write("moved/er/later");
    await home.ok("files", "put", home.file("put", "x"), "/Downloads/put");
    await watch.gets("moved/er/later", "put");
  });

  test("waits until a file is still", async (t) => {
    const watch = await Watch.add(Home.for(t));
    const writer = `for (;;) require("fs").appendFileSync(process.argv[1], "x"),
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 50);`;
    const child = spawn(process.execPath, ["-e", writer, `${watch.real}/growing`]);
    watch.home.beforeClosing(() => child.kill());
    await until(() => fs.existsSync(`${watch.real}/growing`), "it is being written");
    await watch.getsOnly();
    child.kill();
    await watch.gets("growing");
  });

  test("takes the files that its pattern matches", async (t) => {
    const home = Home.for(t);
    const long = "a".repeat(200);
    const cases = {
      "*.pdf": ["a.pdf", "SCAN.PDF", "in/b1.pdf", "in/x/c.pdf"],
      "./*.pdf": ["a.pdf", "SCAN.PDF"],
      "in/*": ["in/b1.pdf", "in/b2.png"],
      "in/**/*.pdf": ["in/b1.pdf", "in/x/c.pdf"],
      "in/**": ["in/b1.pdf", "in/b2.png", "in/x/c.pdf"],
      "?[0-9].{pdf,p{n,x}g}": ["in/b1.pdf", "in/b2.png"],
      "[!a-c]*.???": ["SCAN.PDF", "e\u0301te\u0301.txt", "[x].txt"],
      "ÉT?.*": ["e\u0301te\u0301.txt"],
      "\\[x].txt": ["[x].txt"],
      "*a*a*a*a*a*a*a*a*b": [`${long}b`],
    };
    const watches = [];
    for (const pattern of Object.keys(cases)) {
      watches.push(await Watch.add(home, { name: `p${watches.length}`, pattern }));
    }

    [long, "a.pdfx", "a-pdf", ...Object.values(cases).flat()].forEach((n) => watches[0].write(n));
    for (const [i, names] of Object.values(cases).entries()) {
      await watches[i].gets(...names);
    }
  });

  test("is not fired by its own run or an undo, but by the user and other runs", async (t) => {
    const home = Home.for(t);
    const body = `for (const file of input.files.filter((file) => file.endsWith("/a"))) {
      await fs.mkdir("/Shared/inbox/new", { recursive: true });
      await fs.writeFile("/Shared/inbox/new/made", "x");
      await fs.rename(file, "/Shared/inbox/new/a");
      await fs.rename("/Shared/inbox/new", "/Shared/inbox/done");
    }`;
    const watch = await watchShare(home, { body });
    watch.write("a");
    const { taskId } = await watch.gets("a");
    await watch.getsOnly();
    await home.cli("undo", taskId);
    assert.ok(fs.existsSync(`${watch.real}/a`));
    await watch.getsOnly();

    // The file that the undo put back is the user's again.
    await watch.install("");
    fs.renameSync(`${watch.real}/a`, `${home.scratch}/a`);
    const write = (name) => home.file("w.mjs", fileTool(`await fs.writeFile("${name}", "x");`));
    await home.ok("run", write("/Shared/inbox/manual"));
    await home.ok("run", "--dry-run", write("/Shared/inbox/rehearsed"));
    const rehearsal = await home.json("run", "--dry-run", write("/Shared/inbox/applied"));
    await home.ok("apply", rehearsal._meta["sunaba/taskId"]);
    await watch.gets("manual", "applied");
    await watch.getsOnly();
    fs.renameSync(`${home.scratch}/a`, `${watch.real}/a`);
    await watch.gets("a");
  });

  test("is not fired by a file that its run puts aside and back, but by a new copy", async (t) => {
    const body = `if (input.files.includes("/Downloads/a")) {
      await fs.rename("/Downloads/a", "/Documents/a");
      await new Promise((resolve) => setTimeout(resolve, 3500));
      await fs.rename("/Documents/a", "/Downloads/a");
    }`;
    const watch = await Watch.add(Home.for(t), { body });
    watch.write("a");
    await watch.gets("a");
    await watch.getsOnly();

    await watch.install("");
    fs.renameSync(`${watch.real}/a`, `${watch.home.scratch}/a`);
    await watch.getsOnly();
    execFileSync("cp", ["-p", `${watch.home.scratch}/a`, watch.real]);
    await watch.gets("a");
  });

  test("a name that the tool's schema refuses takes no other file with it", async (t) => {
    const files = { type: "array", items: { pattern: "\\.pdf$" } };
    const metadata = { inputSchema: { properties: { files } } };
    const watch = await Watch.add(Home.for(t), { metadata, pattern: "*.pdf" });
    ["a.pdf", "b.PDF", "c.pdf", "d.pdf"].forEach((name) => watch.write(name));
    await watch.gets("a.pdf", "c.pdf", "d.pdf");

    await watch.install("", { inputSchema: { properties: { files }, required: ["more"] } });
    watch.write("e.pdf");
    await watch.when(({ waitingFor }) => waitingFor === "another try");
    await watch.install("", metadata);
    await watch.gets("e.pdf");
  });

  test("knows its own writes under another share's name", async (t) => {
    const home = Home.for(t);
    const real = path.dirname(path.dirname(home.file("all/out/old", "x")));
    await home.ok("files", "share", real, "all");
    await home.ok("files", "share", `${real}/out`, "out", "--write");
    const body = `await fs.appendFile("/Shared/out/log", "x");`;
    const watch = await Watch.add(home, { path: "/Shared/all", real, body });
    await watch.getsOnly();
    await watch.getsOnly();
  });

  test("feeds another, but never in a circle", async (t) => {
    const home = Home.for(t);
    const copyTo = (folder) =>
      `for (const file of input.files) if (!file.includes("mark"))
        await fs.writeFile("${folder}/" + file.split("/").pop() + "+", "x");`;
    const first = await Watch.add(home, { name: "first", body: copyTo("/Documents") });
    const second = await Watch.add(home, {
      name: "second",
      path: "/Documents",
      body: copyTo("/Downloads"),
    });
    first.write("a");
    second.write("b");
    await Promise.all([first.gets("a", "b+"), second.gets("b", "a+")]);
    await kill(home);
    await home.ok("list");
    await Promise.all([first.getsOnly(), second.getsOnly()]);
    assert.ok(fs.existsSync(`${first.real}/a++`) && fs.existsSync(`${second.real}/b++`));
  });

  test("gives what came while the daemon was off, and nothing twice after a kill", async (t) => {
    const home = Home.for(t);
    const body = `if (input.files.includes("/Downloads/hang")) {
      await fs.writeFile("/Downloads/own", "x");
      await new Promise((resolve) => setTimeout(resolve, 60000));
    }`;
    const watch = await Watch.add(home, { body });
    watch.write("hang");
    await until(() => fs.existsSync(`${watch.real}/own`), "it runs");
    watch.write("next");
    await watch.when((it) => it.waitingFiles === 1 && it.waitingFor === "last run");
    await kill(home);
    watch.write("meanwhile");
    await home.ok("list");
    await watch.gets("hang", "next", "meanwhile");
    assert.equal((await home.json("history", "note")).tasks.at(-1).status, "interrupted");
  });

  test("keeps the files of a run that was still queued at a kill", async (t) => {
    const home = Home.for(t);
    await home.ok("config", "set", "limits.concurrent-runs", "1");
    const hang = "await new Promise((resolve) => setTimeout(resolve, 60000));";
    const blocker = await Watch.add(home, { name: "blocker", path: "/Documents", body: hang });
    const watch = await Watch.add(home);
    blocker.write("a");
    await until(() => blocker.runs().length > 0, "the only place is taken");
    watch.write("a");
    await watch.when((it) => it.lastRun?.taskId);
    await kill(home);
    assert.deepEqual(watch.runs(), []);
    await home.ok("list");
    await watch.gets("a");
  });

  test("keeps its files while the tool lacks a setting, an approval or access", async (t) => {
    const home = Home.for(t);
    await home.useKeyFile();
    const settingsSchema = { properties: { to: { type: "string" } }, required: ["to"] };
    const watch = await Watch.add(home, { metadata: { settingsSchema } });
    ["a", "removed"].forEach((name) => watch.write(name));
    await watch.when((it) => it.waitingFor === "settings" && it.waitingFiles === 2);
    fs.rmSync(`${watch.real}/removed`);
    await watch.install("", { fsWriteEnabled: false });
    await watch.when((it) => it.waitingFor === "tool" && it.waitingFiles === 1);
    await watch.install("", { settingsSchema });
    await home.ok("settings", "set", "note", "to", { input: "me" });
    await watch.gets("a");

    const metadata = { networkEnabled: true, domainsAllowed: ["localhost"] };
    const sender = await Watch.add(home, { name: "send", path: "/Documents", metadata });
    sender.write("b");
    assert.equal((await sender.when((it) => it.waitingFor === "approval")).lastRun, undefined);
    assert.match(await home.ok("approve", "--yes"), /Send your files to localhost/);
    await sender.gets("b");
  });

  test("keeps the files of a run that fails before main(), but not after", async (t) => {
    const home = Home.for(t);
    const watch = await Watch.add(home);
    await watch.install(`throw new Error("broken");`);
    watch.write("a");
    assert.equal((await watch.gets("a")).status, "failed");

    home.sql(`UPDATE tool_versions SET source = '"throw new Error();"'`);
    watch.write("b");
    await watch.when((it) => it.waitingFor === "another try" && it.waitingFiles === 1);
    await watch.install("");
    await watch.gets("b");
  });

  test("skips what falls in a pause, or while its tool is uninstalled", async (t) => {
    const home = Home.for(t);
    const watch = await Watch.add(home);
    await home.ok("schedule", "pause", watch.id);
    watch.write("paused");
    await home.ok("schedule", "resume", watch.id);
    await watch.getsOnly();

    const { taskId, endedSchedules } = await home.json("uninstall", "note");
    assert.deepEqual(endedSchedules, [{ scheduleId: watch.id, watch: { path: "/Downloads" } }]);
    watch.write("uninstalled");
    await home.ok("undo", taskId);
    await watch.getsOnly();

    await home.ok("schedule", "rm", watch.id);
    const count = [`${home.folder}/state/scheduler/schedules.db`, "SELECT count (*) FROM files"];
    await until(() => `${spawnSync("sqlite3", count).stdout}` === "0\n", "its files are forgotten");
  });

  test("survives its folder being removed, replaced and unshared", async (t) => {
    const home = Home.for(t);
    const watch = await watchShare(home);
    const sh = (line) => execFileSync("sh", ["-ec", line], { cwd: home.scratch });
    const isMissing = (it) => it.waitingFor === "folder";

    sh("mv outer away");
    await watch.when(isMissing);
    sh("mkdir -p outer/inbox");
    await watch.getsOnly();
    sh("rm -r outer/inbox");
    await watch.when(isMissing);
    sh("ln -s ../away/inbox outer; echo > away/inbox/added");
    await home.ok("stop");
    await watch.when(isMissing);
    sh("rm outer/inbox; cp -a away/inbox outer");
    await watch.gets("added");

    await home.ok("files", "unshare", "inbox");
    await watch.when(isMissing);
    watch.write("unshared");
    await home.ok("files", "share", watch.real, "inbox");
    await watch.gets("unshared");

    await home.ok("files", "unshare", "inbox");
    await watch.when(isMissing);
    watch.real = path.dirname(home.file("another/there-before", "x"));
    await home.ok("files", "share", watch.real, "inbox");
    await watch.when((it) => !isMissing(it));
    await watch.getsOnly();
  });

  test("survives a drive being unplugged", NAMESPACE, async (t) => {
    const home = Home.for(t);
    const watch = await watchShare(home);
    const drive = path.dirname(home.file("drive/first", "x"));
    const sh = await isolate(home);
    sh(`mount --bind ${drive} ${watch.real}`);
    await watch.gets("first");
    sh(`umount --lazy ${watch.real}`);
    home.file("drive/second", "x");
    await watch.getsOnly();
    sh(`mount --bind ${drive} ${watch.real}`);
    await watch.gets("second");
  });

  test("says so when inotify runs out, and goes on", NAMESPACE, async (t) => {
    const home = Home.for(t);
    const watch = await Watch.add(home);
    const sh = await isolate(home);
    sh("echo 1 > /proc/sys/user/max_inotify_watches");
    await home.ok("schedule", "pause", watch.id);
    await home.ok("schedule", "resume", watch.id);
    await watch.when((it) => /max_user_watches/.test(it.warning));
    assert.match(home.log(), /watch-in-trouble/);
    watch.write("deep/a");
    sh("echo 1000 > /proc/sys/user/max_inotify_watches");
    await watch.gets("deep/a");
    await watch.when((it) => !it.warning);
  });

  test("splits a burst into runs, also one that overflows inotify's queue", async (t) => {
    const home = Home.for(t);
    const watch = await Watch.add(home, { pattern: "*.pdf" });
    const inputSchema = { properties: { files: { type: "array", maxItems: 2 } } };
    const pairs = await Watch.add(home, {
      name: "two",
      pattern: "?.pdf",
      metadata: { inputSchema },
    });
    const names = Array.from({ length: 1100 }, (_, i) => `${i}.pdf`);
    const room = Number(fs.readFileSync("/proc/sys/fs/inotify/max_queued_events", "utf8"));
    const [pid] = home.daemons();

    process.kill(pid, "SIGSTOP");
    try {
      ["x", "y"].forEach((name) => watch.write(name));
      for (let i = 0; i < Math.min(room, 100_000); i++) {
        fs.utimesSync(`${watch.real}/${"xy"[i % 2]}`, i, i);
      }
      names.forEach((name) => watch.write(name));
    } finally {
      process.kill(pid, "SIGCONT");
    }

    await watch.gets(...names);
    await pairs.gets(...names.slice(0, 10));
    const sizes = (it) => it.runs().map((files) => files.length);
    assert.deepEqual([sizes(watch), sizes(pairs)], [[500, 500, 100], Array(5).fill(2)]);
  });

  test("misses and repeats nothing, however files arrive between kills", async (t) => {
    const home = Home.for(t);
    const watch = await Watch.add(home);
    const random = seeded(20301);
    const expected = [];

    // Every path is used once, so each that is left at the end must have been given once.
    for (let step = 0; step < 60; step++) {
      const name = `${["", "a/", "a/b/", "c d/"][random(4)]}${step}`;
      const at = `${watch.real}/${name}`;
      watch.write(`${name}.part`);
      [
        () => watch.write(name),
        () => fs.renameSync(`${at}.part`, at),
        () => fs.renameSync(home.file("outside", name), at),
        () => fs.renameSync(path.dirname(home.file("box/inner", name)), at),
      ][random(4)]();
      expected.push(fs.statSync(at).isFile() ? name : `${name}/inner`);

      await sleep(random(200));
      if (step % 25 === 24) {
        // A run that is cut off may have been given files that it has not yet written down.
        const [pid] = home.daemons();
        await until(async () => {
          process.kill(pid, "SIGSTOP");
          const isIdle = home.sql("SELECT count (*) FROM tasks WHERE ended_ms IS NULL") === "0";
          return isIdle || !process.kill(pid, "SIGCONT");
        }, "no run is under way");
        await kill(home);
        await home.ok("list");
      }
    }
    await watch.getsOnly(...expected);
  });
});
