// node:sqlite on files: permissions, undo, locks, and what is left when something is killed.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { after, test } from "node:test";
import { Home, tool, until } from "./support/home.js";
import { assertError, textOf } from "./support/mcp.js";
import { idOf, needs, share } from "./support/shares.js";

const home = new Home();
const folder = await share(home, "a second file system");
const client = await home.connect();
after(() => home.close());

const WRITES = { fsWriteEnabled: true };
const READS = { fsEnabled: true };

/** In `body`, open() opens `path`, and one(db, sql) gives a single value. */
const source = (path, body, metadata = WRITES) =>
  tool(
    body,
    metadata,
    `import fs from "node:fs/promises"; import { DatabaseSync, backup } from "node:sqlite"; import { tool } from "@deeptask/sandbox";
     const path = ${JSON.stringify(path)};
     const open = (options) => new DatabaseSync(path, options);
     const one = (db, sql) => db.prepare(sql, { returnArrays: true }).get()[0];
     const fails = (work) => { try { work(); return "no error"; } catch (error) { return error.message; } };`,
  );

const start = (path, body, metadata, options) =>
  client.eval(source(path, body, metadata), { waitMs: 60_000, ...options });
const value = (path, body, metadata, options) =>
  client.value(source(path, body, metadata), { waitMs: 60_000, ...options });

async function run(...args) {
  const result = await start(...args);
  assert.equal(result.isError, false, textOf(result));
  return result;
}

const undo = (result) => client.ok("undo_task", { taskId: result.taskId ?? idOf(result) });

const real = (path) =>
  path.startsWith("/Shared/work") ? path.replace("/Shared/work", folder) : home.real(path);

/** What the sqlite3 program says. */
const shell = (file, sql) =>
  execFileSync("sqlite3", [file, sql], { encoding: "utf8", stdio: "pipe" }).trim();

/** Makes a database with one row, as another program. */
function make(path, before = "") {
  shell(real(path), `${before} CREATE TABLE t (v); INSERT INTO t VALUES (1)`);
  return path;
}

/** An sqlite3 program that has run `sql` and still has the file open. */
async function hold(t, path, sql) {
  const child = spawn("sqlite3", [real(path)]);
  const closed = once(child, "close");
  t.after(() => child.kill());
  child.stdin.write(`.output /dev/null\n${sql};\n.output\nSELECT 'ready';\n`);
  await once(child.stdout, "data");
  return {
    end: (last = "") => (child.stdin.end(last), closed),
    kill: () => (child.kill("SIGKILL"), closed),
  };
}

const ROWS = (count, bytes) =>
  `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT ${count}) SELECT randomblob(${bytes}) FROM n`;
const COUNT = `return one(open({ timeout: 0 }), "SELECT count(*) FROM t");`;
const INSERT = `open({ timeout: 0 }).exec("INSERT INTO t VALUES (2)");`;

await run("", `await fs.readdir("/Documents");`);

for (const top of ["/Documents", "/Shared/work"]) {
  test(`a database in ${top} is made, changed, shrunk and undone`, async () => {
    const path = `${top}/whole.db`;
    const made = await run(path, `open().exec("CREATE TABLE t (v); INSERT INTO t VALUES (1)");`);
    const small = fs.readFileSync(real(path));
    const grown = await run(path, `open().exec("INSERT INTO t ${ROWS(1500, 3000)}");`);
    const large = fs.readFileSync(real(path));
    assert.equal(shell(real(path), "PRAGMA integrity_check; SELECT count(*) FROM t"), "ok\n1501");

    const shrunk = await run(
      path,
      `const db = open();
       db.exec("BEGIN; UPDATE t SET v = zeroblob(3001); ROLLBACK; DELETE FROM t WHERE rowid > 3; PRAGMA page_size = 1024; VACUUM");
       db.exec("INSERT INTO t ${ROWS(5, 900)}");`,
    );
    assert.ok(fs.statSync(real(path)).size < 40_000);
    assert.equal(
      shell(real(path), "PRAGMA integrity_check; PRAGMA page_size; SELECT count(*) FROM t"),
      "ok\n1024\n8",
    );
    const { receipt } = await home.json("task", idOf(shrunk));
    assert.deepEqual([receipt.filesWritten, receipt.filesRemoved ?? []], [[path], []]);

    assert.deepEqual((await undo(shrunk)).skipped, []);
    assert.ok(fs.readFileSync(real(path)).equals(large));
    assert.deepEqual((await undo(grown)).restored, [path]);
    assert.ok(fs.readFileSync(real(path)).equals(small));
    assert.deepEqual((await undo(made)).removed, [path]);
    assert.deepEqual(
      fs.readdirSync(real(top)).filter((name) => /whole|sunaba/.test(name)),
      [],
    );
  });

  test(`a program that has a database in ${top} open cannot spoil it after an undo`, async (t) => {
    const path = make(`${top}/cached.db`);
    const wrong = await run(path, `open().exec("INSERT INTO t VALUES ('wrong')");`);
    const program = await hold(t, path, "SELECT * FROM t");
    assert.deepEqual((await undo(wrong)).restored, [path]);
    await run(path, `open().exec("INSERT INTO t VALUES ('right')");`);

    await program.end("INSERT INTO t VALUES ('stale');");
    assert.equal(shell(real(path), "PRAGMA integrity_check; SELECT v FROM t"), "ok\n1\nright");
  });

  test(`a database in ${top} that was moved stays where it is while in use`, async (t) => {
    for (const [from, to, now] of [
      ["moved/a.db", "moved/b.db", "moved/b.db"],
      ["moved", "elsewhere", "elsewhere/a.db"],
    ]) {
      fs.rmSync(real(`${top}/moved`), { recursive: true, force: true });
      fs.mkdirSync(real(`${top}/moved`));
      const path = make(`${top}/moved/a.db`);
      const moved = await run("", `await fs.rename("${top}/${from}", "${top}/${to}");`);
      const program = await hold(t, `${top}/${now}`, "BEGIN IMMEDIATE; INSERT INTO t VALUES (2)");

      assert.match(JSON.stringify((await undo(moved)).skipped), /database that is in use/);
      assert.deepEqual(
        [fs.existsSync(real(path)), fs.existsSync(real(`${top}/${now}`))],
        [false, true],
      );
      await program.end("ROLLBACK;");
      await undo(moved);
      assert.equal(shell(real(path), "SELECT v FROM t"), "1");
    }
  });

  test(`a rehearsal in ${top} sees its own commits, and can be applied`, async () => {
    const path = make(`${top}/rehearsed.db`);
    const rehearsal = await run(path, `${INSERT} ${INSERT} ${COUNT}`, WRITES, { dryRun: true });
    assert.match(textOf(rehearsal), /^3\b/);
    assert.doesNotMatch(textOf(rehearsal), /journal/);
    assert.equal(shell(real(path), "SELECT count(*) FROM t"), "1");
    await client.ok("apply_task", { taskId: idOf(rehearsal) });
    assert.equal(shell(real(path), "SELECT count(*) FROM t"), "3");
  });
}

test("every way to a file needs the permission", async () => {
  const path = make("/Documents/guarded.db");
  const memory = `new DatabaseSync(":memory:")`;
  const attach = `const db = ${memory}; db.exec("ATTACH '${path}' AS a");`;
  for (const [body, metadata, lacking] of [
    [COUNT, {}, /fsEnabled/],
    [attach, {}, /fsEnabled/],
    [INSERT, READS, /fsWriteEnabled/],
    [`${attach} db.exec("DELETE FROM t");`, READS, /fsWriteEnabled/],
    [`new DatabaseSync("/Documents/new.db");`, READS, /fsWriteEnabled/],
    [`${memory}.exec("VACUUM INTO '/Documents/new.db'");`, READS, /fsWriteEnabled/],
    [`await backup(open(), "/Documents/new.db");`, READS, /fsWriteEnabled/],
  ]) {
    assertError(await start(path, body, metadata), "permission_denied", lacking);
  }
  assert.equal(await value(path, COUNT, READS), 1);
  assert.equal(await value(path, `${attach} return one(db, "SELECT v FROM t");`, READS), 1);

  const online = { ...WRITES, networkEnabled: true, domainsAllowed: ["example.com"] };
  assertError(await start(path, COUNT, online), "approval_required");
  const own = `open().exec("CREATE TABLE t (v)"); ${INSERT} ${COUNT}`;
  assert.equal(await value("/Documents/own.db", own, online), 1);
});

test("paths follow the rules of the tree and of shares", async () => {
  const path = make("/Documents/paths.db");
  await home.ok("files", "share", fs.mkdtempSync(`${home.scratch}/fixed-`), "fixed");
  const messages = await value(
    path,
    `const tries = (name, options) => fails(() => new DatabaseSync(name, options).exec("CREATE TABLE u (v)"));
     await fs.writeFile("/Documents/text.db", "not a database, whatever its name says");
     return [tries("/Shared/work/.hidden.db"), tries("/Shared/fixed/a.db"), tries("/Documents/none/a.db"), tries(${JSON.stringify(real(path))}), tries("file:" + path + "?vfs=unix"),
       tries("/Documents/none.db", { readOnly: true }), tries(path, { readOnly: true }), tries("file:" + path + "?mode=ro"), tries("/Documents/text.db"), tries(new URL("file://" + path)),
       new DatabaseSync("Temp/../Temp/a.db").location()];`,
  );
  [
    /^unable to open.*hidden/,
    /^unable to open.*--write/,
    /^unable to open/,
    /^unable to open/,
    /^no such vfs/,
    /^unable to open/,
    /^attempt to write a readonly database$/,
    /^attempt to write a readonly database$/,
    /^file is not a database$/,
    /^no error$/,
    /^\/Temp\/a\.db$/,
  ].forEach((pattern, i) => assert.match(messages[i], pattern));
});

test("copies, attached databases and the journal modes", async () => {
  const path = make("/Documents/modes.db");
  const seen = await value(
    path,
    `const db = open(), seen = [];
     for (const mode of ["wal", "off", "memory", "persist", "truncate", "delete"]) {
       seen.push(db.prepare("PRAGMA journal_mode = " + mode).get().journal_mode);
       db.exec("INSERT INTO t ${ROWS(1, 9000)}");
     }
     db.exec("PRAGMA synchronous = OFF; ATTACH '/Documents/second.db' AS b; CREATE TABLE b.u (v); PRAGMA synchronous = FULL");
     db.exec("BEGIN; INSERT INTO t VALUES (2); INSERT INTO u VALUES (2); COMMIT; VACUUM INTO '/Documents/into.db'");
     let steps = 0;
     const pages = await backup(db, "/Documents/backup.db", { rate: 2, progress: () => steps++ });
     db.exec("PRAGMA locking_mode = EXCLUSIVE; INSERT INTO t VALUES (3); INSERT INTO t VALUES (4)");
     return [...seen, pages === one(db, "PRAGMA page_count"), steps > 1, fails(() => db.exec("PRAGMA journal_mode = WAL"))];`,
  );
  assert.match(seen.pop(), /WAL mode is not available/);
  assert.deepEqual(seen, [
    "delete",
    "delete",
    "memory",
    "persist",
    "truncate",
    "delete",
    true,
    true,
  ]);
  assert.deepEqual(
    ["modes", "into", "backup"].map((name) =>
      shell(real(`/Documents/${name}.db`), "PRAGMA integrity_check; SELECT count(*) FROM t"),
    ),
    ["ok\n10", "ok\n8", "ok\n8"],
  );
  assert.equal(shell(real("/Documents/second.db"), "SELECT v FROM u"), "2");
});

/** Two connections take turns at random changes, which a database in memory gets too. */
const AT_RANDOM = `const model = new DatabaseSync(":memory:"), pair = [open(), open()];
  let seed = input.seed;
  const below = (n) => (seed = (seed * 48271) % 2147483647) % n;
  const change = () => [
    "INSERT INTO t WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT " + (1 + below(60)) + ") SELECT printf('%." + below(9000) + "c', 'a') FROM n",
    "UPDATE t SET v = printf('%." + below(5000) + "c', 'b') WHERE length(v) % 3 = " + below(3),
    "DELETE FROM t WHERE length(v) % 2 = " + below(2),
  ][below(3)];
  const read = (db) => one(db, "SELECT count(*) || ' ' || total(length(v)) || ' ' || total(unicode(v)) FROM t");
  model.exec("CREATE TABLE t (v); INSERT INTO t VALUES (1)");
  pair.forEach((db) => db.exec("PRAGMA cache_size = 8; PRAGMA synchronous = OFF"));
  for (let i = 0; i < input.rounds; i++) {
    const sql = [change(), "VACUUM", "BEGIN;" + change() + "; SAVEPOINT s;" + change() + "; ROLLBACK TO s; COMMIT", "BEGIN;" + change() + "; ROLLBACK", change()][below(5)];
    model.exec(sql);
    pair[below(2)].exec(sql);
    if (read(pair[below(2)]) !== read(model)) throw new Error("They differ after " + sql);
  }
  return [read(model)];`;

async function changeAtRandom(path, file, before, seed) {
  shell(file, `${before} CREATE TABLE t (v); INSERT INTO t VALUES (1)`);
  const original = fs.readFileSync(file);
  const result = await run(path, AT_RANDOM, WRITES, { arguments: { seed, rounds: 60 } });
  const [count] = JSON.parse(result.content[0].text)[0].split(" ");
  assert.equal(shell(file, "PRAGMA integrity_check; SELECT count(*) FROM t"), `ok\n${count}`);
  assert.deepEqual((await undo(result)).skipped, []);
  assert.ok(fs.readFileSync(file).equals(original));
}

test("random changes give what they give in memory, whatever the file's settings", async () => {
  for (const [i, before] of [
    "PRAGMA page_size = 512; PRAGMA auto_vacuum = FULL;",
    "PRAGMA page_size = 65536;",
    "PRAGMA auto_vacuum = FULL; PRAGMA journal_mode = WAL;",
    "PRAGMA journal_mode = PERSIST;",
  ].entries()) {
    const path = `${i % 2 ? "/Documents" : "/Shared/work"}/random-${i}.db`;
    await changeAtRandom(path, real(path), before, i + 1);
  }
});

test("and on a drive with coarse times", needs("exFAT"), async () => {
  const drive = await share(home, "exFAT", "stick");
  await changeAtRandom("/Shared/stick/a.db", `${drive}/a.db`, "", 5);
});

test("runs at once lose none of each other's commits", async () => {
  const path = make("/Documents/counter.db");
  const adding = `const db = open({ timeout: 30000 });
    db.exec("PRAGMA synchronous = OFF");
    await fs.writeFile("/Temp/ready-" + tool.self.taskId, "");
    while ((await fs.readdir("/Temp")).filter((name) => name.startsWith("ready-")).length < 2);
    for (let i = 0; i < 60; i++) {
      db.exec("BEGIN IMMEDIATE");
      const before = one(db, "SELECT v FROM t");
      await fs.stat(path);
      db.prepare("UPDATE t SET v = ?").run(before + 1);
      db.exec("COMMIT");
      await new Promise((resolve) => setTimeout(resolve, 1));
    }`;
  await Promise.all([run(path, adding), run(path, adding)]);
  assert.equal(shell(real(path), "PRAGMA integrity_check; SELECT v FROM t"), "ok\n121.0");
});

test("answers that arrive during a synchronous call wait their turn", async () => {
  const path = make("/Documents/mixed.db");
  const order = await value(
    path,
    `const order = [];
     const reads = Array.from({ length: 20 }, () => fs.readFile(path).then(({ length }) => order.push(length > 0)));
     await null; await null; await null;
     ${INSERT} order.push("inserted");
     await Promise.all(reads);
     await new Promise((resolve) => setTimeout(() => { ${INSERT} resolve(); }));
     return order;`,
  );
  assert.deepEqual(order, ["inserted", ...Array(20).fill(true)]);
});

test("locks hold against another program, both ways", async (t) => {
  const path = make("/Shared/work/locked.db");
  const writer = await hold(t, path, "BEGIN IMMEDIATE; INSERT INTO t VALUES (5)");
  assert.equal(await value(path, COUNT), 1);
  assertError(await start(path, INSERT), "tool_error", /database is locked/);
  await writer.end("COMMIT;\n");
  assert.equal(await value(path, INSERT + COUNT), 3);

  const holding = run(
    path,
    `open().exec("BEGIN EXCLUSIVE; DELETE FROM t");
     await fs.writeFile("/Temp/held", "");
     while (await fs.stat("/Temp/held").catch(() => false)) await new Promise((resolve) => setTimeout(resolve, 10));`,
  );
  await until(() => fs.existsSync(real("/Temp/held")), "the tool has the lock");
  assert.throws(() => shell(real(path), "SELECT * FROM t"), /database is locked/);
  fs.rmSync(real("/Temp/held"));
  await holding;
  assert.equal(shell(real(path), "SELECT count(*) FROM t"), "3");
});

test("a database in WAL mode is used while it is closed, and stays in that mode", async (t) => {
  const path = make("/Shared/work/wal.db", "PRAGMA journal_mode = WAL;");
  const changed = await run(path, INSERT);
  const rehearsal = await run(path, INSERT, WRITES, { dryRun: true });
  assert.equal(shell(real(path), "PRAGMA journal_mode; SELECT count(*) FROM t"), "wal\n2");

  const reader = await hold(t, path, "SELECT * FROM t");
  assert.equal(await value(path, COUNT, READS), 2);
  assertError(await start(path, INSERT), "tool_error", /database is locked/);
  assert.match((await undo(changed)).skipped[0].reason, /in use/);
  assertError(await client.call("apply_task", { taskId: idOf(rehearsal) }), "busy", /in use/);
  await reader.end();
  assert.deepEqual((await undo(changed)).restored, [path]);

  const writer = await hold(t, path, "INSERT INTO t VALUES (3)");
  assertError(await start(path, COUNT), "tool_error", /locked.*WAL mode/);
  await writer.kill();
  assertError(await start(path, COUNT), "tool_error", /left changes in its -wal/);
  shell(real(path), "SELECT * FROM t");
  assert.equal(await value(path, COUNT), 2);
});

test("a reader notices a program in WAL mode that starts to write", async () => {
  const path = make("/Documents/late.db", "PRAGMA journal_mode = WAL;");
  const reading = value(
    path,
    `const db = open();
     db.exec("BEGIN; SELECT * FROM sqlite_schema");
     await fs.writeFile("/Temp/begun", "");
     while (await fs.stat("/Temp/begun").catch(() => false)) await new Promise((resolve) => setTimeout(resolve, 10));
     return [fails(() => one(db, "SELECT v FROM t"))];`,
  );
  await until(() => fs.existsSync(real("/Temp/begun")), "the tool has begun");
  shell(real(path), "UPDATE t SET v = 2; PRAGMA wal_checkpoint(TRUNCATE)");
  fs.rmSync(real("/Temp/begun"));
  assert.match((await reading)[0], /Something else changed/);
});

test("a connection that outlives its script keeps no lock and no stale page", async () => {
  const path = make("/Documents/kept.db");
  const kept = (body) => start(path, body, WRITES, { sandboxId: "sqlite" });
  const read = async () => textOf(await kept(`return one(db, "SELECT v FROM t");`));
  const second = await kept(`(globalThis.db = open()).exec("UPDATE t SET v = 2");`);
  assert.match(await read(), /^2/);

  // The counter of changes is then the same again.
  await undo(second);
  await run(path, `open().exec("UPDATE t SET v = 3");`);
  assert.match(await read(), /^3/);

  await kept(`db.exec("BEGIN IMMEDIATE; UPDATE t SET v = 4");`);
  await run(path, `open({ timeout: 0 }).exec("UPDATE t SET v = 5");`);
  assertError(await kept(`db.exec("COMMIT");`), "tool_error", /ends with the script/);
  assert.match(await read(), /^5/);
});

test("a file that is replaced during a transaction is not written", async () => {
  const path = make("/Documents/replaced.db");
  const [message, count] = await value(
    path,
    `const db = open();
     db.exec("BEGIN; INSERT INTO t VALUES (2)");
     await fs.writeFile(path, await fs.readFile(path));
     return [fails(() => db.exec("COMMIT")), one(db, "SELECT count(*) FROM t")];`,
  );
  assert.match(message, /Something else changed/);
  assert.equal(count, 1);
});

/** Each commit gives all rows one new value. */
const REWRITING = `const db = open();
  for (let i = 2; ; i++) db.exec("UPDATE t SET v = " + i + " || printf('%.3000c', 'x')");`;
const FILL = `INSERT INTO t ${ROWS(700, 3000)}; UPDATE t SET v = printf('%.3001c', 'x')`;
const WHOLE = "PRAGMA integrity_check; SELECT count(*), count(DISTINCT v) FROM t";

test("a run that times out while it commits leaves a whole database and no journal", async () => {
  const path = make("/Documents/timed.db");
  shell(real(path), FILL);
  const before = fs.readFileSync(real(path));
  const result = await start(path, REWRITING, { ...WRITES, defaultTimeout: 1000 });
  assertError(result, "timeout");
  assert.equal(fs.existsSync(`${real(path)}-journal`), false);
  assert.equal(shell(real(path), WHOLE), "ok\n701|1");
  await undo(result);
  assert.ok(fs.readFileSync(real(path)).equals(before));
});

test("what a program that crashed left half done is rolled back", async (t) => {
  const path = make("/Shared/work/hot.db");
  shell(real(path), FILL);
  await (await hold(t, path, "PRAGMA cache_size = 5; BEGIN; UPDATE t SET v = rowid")).kill();
  const distinct = `return one(open({ readOnly: !input.writes }), "SELECT count(DISTINCT v) FROM t");`;
  assertError(await start(path, distinct), "tool_error", /unfinished transaction/);
  assert.equal(await value(path, distinct, WRITES, { arguments: { writes: true } }), 1);
  assert.equal(fs.existsSync(`${real(path)}-journal`), false);
  assert.equal(shell(real(path), WHOLE), "ok\n701|1");
});

test("a daemon that is killed in a commit leaves a journal that any SQLite plays back", async (t) => {
  const own = Home.for(t);
  const first = await own.connect();
  const path = "/Documents/crash.db";
  const file = own.real(path);
  await first.value(source(path, `open().exec("CREATE TABLE t (v); ${FILL}"); return 0;`));
  const before = fs.readFileSync(file);
  first
    .request("tools/call", {
      name: "eval_tool_script",
      arguments: { content: source(path, REWRITING) },
    })
    .catch(() => {});

  const [daemon] = own.daemons();
  const copy = own.file("copy.db", "");
  const isTorn = () => {
    fs.copyFileSync(file, copy);
    return shell(copy, "SELECT count(DISTINCT v) > 1 FROM t") === "1";
  };
  for (const deadline = Date.now() + 30_000; ; process.kill(daemon, "SIGCONT")) {
    await new Promise((resolve) => setTimeout(resolve, Math.random() * 4));
    assert.ok(Date.now() < deadline, "the daemon was never caught in a commit");
    process.kill(daemon, "SIGSTOP");
    if (
      fs.existsSync(`${file}-journal`) &&
      isTorn() &&
      isTorn() &&
      fs.existsSync(`${file}-journal`)
    ) {
      break;
    }
  }
  process.kill(daemon, "SIGKILL");
  await first.kill();

  fs.copyFileSync(`${file}-journal`, `${copy}-journal`);
  assert.equal(shell(copy, WHOLE), "ok\n700|1");
  const second = await own.connect();
  const killed = own.sql("SELECT task FROM changes WHERE path LIKE '%-journal' AND after != ''");
  const recovery = await second.eval(source(path, COUNT));
  assert.equal(recovery.content[0].text, "700");
  assert.ok(fs.readFileSync(file).equals(fs.readFileSync(copy)));

  // Undone in turn, the recovery brings the journal back, and the killed run takes it along.
  for (const taskId of [idOf(recovery), killed]) {
    assert.deepEqual((await second.ok("undo_task", { taskId })).skipped, []);
  }
  assert.deepEqual(fs.readdirSync(own.real("/Documents")), ["crash.db"]);
  assert.ok(fs.readFileSync(file).equals(before));
});

test("a commit past the quota changes nothing, and a smaller one goes through", async (t) => {
  const own = Home.for(t);
  await own.ok("config", "set", "files.quota-mb", "3");
  const limited = await own.connect();
  const path = "/Documents/full.db";
  const messages = await limited.value(
    source(
      path,
      `const db = open();
       db.exec("CREATE TABLE t (v)");
       return [700, 2000, 1].map((count) => fails(() => db.exec("INSERT INTO t ${ROWS('" + count + "', 3000)}")));`,
    ),
  );
  assert.match(messages[0], /^database or disk is full.*quota/);
  assert.match(messages[1], /^database or disk is full.*quota/);
  assert.equal(messages[2], "no error");
  assert.equal(shell(own.real(path), WHOLE), "ok\n1|1");
  assert.deepEqual(fs.readdirSync(own.real("/Documents")), ["full.db"]);
});

test("a large commit that meets the quota half way leaves the very same file", async (t) => {
  const own = Home.for(t);
  await own.ok("config", "set", "files.quota-mb", "10");
  const limited = await own.connect();
  const path = "/Documents/full.db";
  await limited.value(
    source(path, `open().exec("CREATE TABLE t (v); INSERT INTO t VALUES (1)"); return 1;`),
  );
  const describe = () => [
    fs.statSync(own.real(path)).ino,
    fs.readFileSync(own.real(path)),
    fs.readdirSync(own.real("/Documents")),
  ];
  const before = describe();

  assertError(
    await limited.eval(source(path, `open().exec("INSERT INTO t ${ROWS(1700, 3000)}");`)),
    "tool_error",
    /full/,
  );
  assert.deepEqual(describe(), before);
});

test("a database into which a secret is written is guarded", async (t) => {
  const own = Home.for(t);
  await own.useKeyFile();
  const other = await own.connect();
  const path = "/Documents/secret.db";
  await other.install(
    source(
      path,
      `const db = open();
       db.exec("CREATE TABLE IF NOT EXISTS t (v)");
       for (const v of input.values) db.prepare("INSERT INTO t VALUES (?)").run(v || tool.self.settings.key);
       return { count: one(db, "SELECT count(*) FROM t") };`,
      {
        ...WRITES,
        name: "keeper",
        settingsSchema: { properties: { key: { format: "password" } } },
      },
    ),
  );
  await own.ok("settings", "set", "keeper", "key", { input: "sk-0123456789abcdef" });
  await other.ok("keeper", { values: ["plain"] });
  assert.equal(await other.value(source(path, COUNT)), 1);
  assert.deepEqual(await other.ok("keeper", { values: ["", "more"] }), { count: 3 });
  assertError(await other.eval(source(path, COUNT)), "approval_required", /secret/);
});
