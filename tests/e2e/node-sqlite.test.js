// The API of node:sqlite, in memory. Each snippet must give the same here and on Node 24.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { Home, tool } from "./support/home.js";
import { assertError } from "./support/mcp.js";
import { testAgainstNode24 } from "./support/node24.js";

const home = new Home({ env: { TZ: "America/New_York" } });
const client = await home.connect();
after(() => home.close());

const PRELUDE = `import * as sqlite from "node:sqlite";
  const { DatabaseSync, StatementSync, constants } = sqlite;
  const db = new DatabaseSync(":memory:");
  db.exec("CREATE TABLE t (id INTEGER PRIMARY KEY, v UNIQUE)");
  const fill = (...values) => values.forEach((v) => db.prepare("INSERT INTO t (v) VALUES (?)").run(v));
  const one = (sql, ...args) => db.prepare(sql, { returnArrays: true }).get(...args)[0];
  const show = (v) => (typeof v === "bigint" ? v + "n" : v instanceof Uint8Array ? [v.constructor.name, ...v] : v);
  const fails = (work) => { try { work(); return "no error"; } catch (e) { return [e.name, e.code, e.message, e.errcode, e.errstr]; } };
  const kind = (work) => fails(work).slice(0, 2);`;

testAgainstNode24(
  client,
  {
    "exports and members": `
      const names = (value) => Object.getOwnPropertyNames(Object.getPrototypeOf(value)).concat(Object.keys(value)).sort();
      return [Object.keys(sqlite), constants, [db, db.prepare("SELECT 1"), db.createSession(), db.createTagStore()].map(names),
        await import("node:sqlite".slice(5)).catch(() => "only with node:"), process.getBuiltinModule("node:sqlite").DatabaseSync === DatabaseSync, fails(() => new StatementSync())];`,

    values: `
      const values = [null, 1, 1.5, -0, NaN, 2n ** 40n, "", "砂\\0場😀", new Uint8Array(), Buffer.from("ab"), new Uint16Array([1, 2]).subarray(1), new DataView(new ArrayBuffer(1))];
      const big = db.prepare("SELECT ? AS n", { readBigInts: true });
      return [values.map((v) => [show(one("SELECT ?", v)), one("SELECT typeof(?)", v)]), show(big.get(-(2n ** 63n)).n), one("SELECT CAST(x'61ff62' AS TEXT)"),
        [undefined, true, () => {}, Symbol(), 2n ** 63n].map((v) => fails(() => one("SELECT ?", v))), fails(() => one("SELECT 9007199254740992")), one("SELECT 9007199254740991")];`,

    parameters: `
      const named = db.prepare("SELECT $a a, :b b, ? c, @d d");
      const results = [named.get({ $a: 1, b: 2, d: 4 }, 3), named.get(), db.prepare("SELECT ?2 a, ?1 b").get(1, 2), fails(() => named.get({ z: 1 })), fails(() => named.get(1, 2)),
        fails(() => db.prepare("SELECT $k, @k").get({ k: 1 })), named.get({ a: "x" }) && named.expandedSQL, named.sourceSQL];
      named.setAllowBareNamedParameters(false);
      results.push(fails(() => named.get({ a: 1 })));
      named.setAllowUnknownNamedParameters(true);
      return [results, named.get({ a: 1, ":b": 2 }), fails(() => named.setReadBigInts(1))];`,

    "rows and iterators": `
      fill("a", "b", "c");
      const select = db.prepare("SELECT id, v AS __proto__, 1 + 1 FROM t");
      const iterator = select.iterate();
      const results = [select.columns(), Object.getPrototypeOf(select.get()), select.all(), db.prepare("SELECT 1 WHERE 0").get() ?? "none", kind(() => iterator.next()),
        select.iterate().map(({ id }) => id).toArray(), db.prepare("UPDATE t SET v = v || 1").run(), show(db.prepare("INSERT INTO t (v) VALUES (1) RETURNING id", { readBigInts: true }).run().lastInsertRowid)];
      const stopped = select.iterate();
      results.push(stopped.next(), stopped.return(), stopped.next(), stopped instanceof Iterator);
      const every = db.prepare("SELECT * FROM t");
      every.get(); db.exec("ALTER TABLE t ADD w"); every.all();
      select.setReturnArrays(true);
      return [results, every.all()[0], select.all()];`,

    "errors and states": `
      fill("a");
      const select = db.prepare("SELECT 1");
      const results = [fails(() => fill("a")), fails(() => db.exec("SELEC")), fails(() => db.prepare("SELECT * FROM none")), fails(() => db.exec(1)), fails(() => db.open()), db.location(), db.isTransaction,
        (db.exec("BEGIN"), db.isTransaction), fails(() => new DatabaseSync()), fails(() => new DatabaseSync(":memory:", { open: 1 })), fails(() => new DatabaseSync(":memory:", { timeout: 0.5 })),
        fails(() => new DatabaseSync(new URL("http://a/"))), kind(() => db.loadExtension("a")), kind(() => db.enableLoadExtension(true)), fails(() => one("SELECT load_extension('a')"))];
      db.close();
      results.push(db.isOpen, [() => db.close(), () => db.exec(""), () => select.get(), () => select.sourceSQL, () => db.isTransaction].map(fails));
      db.open();
      results.push(fails(() => select.get()), one("SELECT count(*) FROM sqlite_schema"));
      db[Symbol.dispose](); db[Symbol.dispose]();
      return [results, db.isOpen, new DatabaseSync(":memory:", { open: false }).isOpen];`,

    options: `
      const tries = (options, sql) => kind(() => new DatabaseSync(":memory:", options).exec(sql));
      const orphan = "CREATE TABLE p (id PRIMARY KEY); CREATE TABLE c (p REFERENCES p); INSERT INTO c VALUES (1)";
      const tamper = "CREATE TABLE a (b); PRAGMA writable_schema = ON; DELETE FROM sqlite_schema";
      db.limits.length = 100;
      return [tries({}, orphan), tries({ enableForeignKeyConstraints: false }, orphan), tries({}, 'SELECT "a"'), tries({ enableDoubleQuotedStringLiterals: true }, 'SELECT "a"'),
        tries({}, tamper), tries({ defensive: false }, tamper), tries({ limits: { column: 1 } }, "SELECT 1, 2"), Object.keys(db.limits), db.limits.length, kind(() => fill("a".repeat(200))), kind(() => (db.limits.column = -1)),
        new DatabaseSync(":memory:", { returnArrays: true, readBigInts: true }).prepare("SELECT 1").get().map(show)];`,

    functions: `
      db.function("twice", { deterministic: true }, (v) => v * 2);
      db.function("kinds", { varargs: true, useBigIntArguments: true }, (...all) => JSON.stringify(all.map(show)));
      db.function("pick", (i) => [undefined, 1n, Buffer.from("a"), {}, Promise.resolve()][i]);
      db.function("raise", () => { throw new RangeError("mine"); });
      db.function("nested", () => one("SELECT twice(4)"));
      return [one("SELECT twice(21)"), one("SELECT kinds(1, 1.5, 'a', x'01', NULL)"), [0, 1, 2].map((i) => show(one("SELECT pick(?)", i))), [3, 4].map((i) => fails(() => one("SELECT pick(?)", i))),
        fails(() => one("SELECT raise_()")), fails(() => db.exec('SELECT "raise"()')), one("SELECT nested()"), fails(() => one("SELECT twice(1, 2)")), kind(() => one("SELECT twice(9007199254740993)")), fails(() => db.function("f"))];`,

    aggregates: `
      fill(1, 2, 3, 4);
      db.aggregate("list", { start: () => [], step: (all, v) => [...all, v], result: (all) => all.join() });
      db.aggregate("total2", { start: 0, step: (sum, v) => sum + v, inverse: (sum, v) => sum - v });
      db.aggregate("broken", { start: 0, step: (sum, v) => { throw new RangeError("mine"); } });
      return [db.prepare("SELECT list(v) l FROM t GROUP BY v % 2").all(), one("SELECT list(v) FROM t WHERE 0"), db.prepare("SELECT total2(v) OVER (ORDER BY v ROWS 1 PRECEDING) s FROM t").all(),
        fails(() => one("SELECT broken(v) FROM t")), one("SELECT total2(v) FROM t"), fails(() => db.aggregate("a", { step() {} }))];`,

    "the authorizer": `
      fill("secret");
      const seen = [];
      db.setAuthorizer((...args) => (seen.push(args), args[0] === constants.SQLITE_DELETE ? constants.SQLITE_DENY : args[2] === "v" ? constants.SQLITE_IGNORE : constants.SQLITE_OK));
      const results = [one("SELECT v FROM t"), fails(() => db.exec("DELETE FROM t")), seen];
      for (const answer of ["a", 9]) { db.setAuthorizer(() => answer); results.push(fails(() => one("SELECT 1"))[2]); }
      db.setAuthorizer(null);
      return [results, one("SELECT v FROM t")];`,

    "sessions and images": `
      const copy = new DatabaseSync(":memory:");
      copy.deserialize(db.serialize());
      const session = db.createSession();
      fill("a", "b");
      const changes = session.changeset();
      const kinds = [];
      const results = [show(changes), show(session.patchset()), copy.applyChangeset(changes, { filter: () => false }), copy.prepare("SELECT * FROM t").all(), copy.applyChangeset(changes), copy.applyChangeset(changes),
        copy.applyChangeset(changes, { onConflict: (k) => (kinds.push(k), constants.SQLITE_CHANGESET_OMIT) }), kinds, fails(() => copy.applyChangeset(changes, { onConflict() { throw new RangeError("mine"); } })), copy.prepare("SELECT * FROM t").all()];
      session.close();
      const old = copy.prepare("SELECT 1");
      copy.deserialize(db.serialize());
      return [results, fails(() => session.changeset()), fails(() => old.get()), kind(() => copy.deserialize(new Uint8Array()))];`,

    "the tag store": `
      const sql = db.createTagStore(2);
      const results = ["a", "b'"].map((v) => sql.run\`INSERT INTO t (v) VALUES (\${v})\`);
      results.push(sql.size, sql.get\`SELECT * FROM t WHERE id = \${2}\`, sql.all\`SELECT v FROM t\`, [...sql.iterate\`SELECT id FROM t\`], sql.size, sql.capacity, sql.db === db);
      sql.clear();
      return [results, sql.size];`,

    "what is built in, and temporary files": `
      db.exec(\`CREATE VIRTUAL TABLE f USING fts5(body); INSERT INTO f VALUES ('sand box'); CREATE VIRTUAL TABLE r USING rtree(id, a, b);
        PRAGMA cache_size = 10; CREATE TEMP TABLE big AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 30000) SELECT i, hex(randomblob(50)) h FROM n; CREATE INDEX by_h ON big (h)\`);
      const unnamed = new DatabaseSync("");
      unnamed.exec("PRAGMA cache_size = 1; CREATE TABLE a AS SELECT zeroblob(500000) b; VACUUM");
      return [one("SELECT body FROM f WHERE f MATCH 'sand'"), one("SELECT '{\\"a\\":2}' ->> 'a'"), one("SELECT sqrt(16)"), one("SELECT count(DISTINCT h) FROM big"), Math.abs(one("SELECT unixepoch()") - Date.now() / 1000) < 60,
        unnamed.prepare("SELECT length(b) n FROM a").get()];`,
  },
  PRELUDE,
);

const value = (body) => client.value(tool(body, undefined, PRELUDE));

test("'localtime' is the user's", async () => {
  assert.deepEqual(
    await value(
      `return ["2026-01-15", "2026-07-15"].map((day) => one("SELECT datetime(?, 'localtime')", day + " 12:00"));`,
    ),
    ["2026-01-15 07:00:00", "2026-07-15 08:00:00"],
  );
});

test("a function cannot pull its statement or its database from under SQLite", async () => {
  const messages = await value(
    `let action;
     db.function("act", () => void action());
     const select = db.prepare("SELECT act()");
     const actions = [() => db.close(), () => select.get(), () => db.deserialize(db.serialize()), () => new DatabaseSync(":memory:").close()];
     return [...actions.map((each) => ((action = each), fails(() => select.get()))), fails(() => one("SELECT fts3_tokenizer('simple')"))].map(String);`,
  );
  assert.match(messages[0], /cannot close the database while/);
  assert.match(messages[1], /already running/);
  assert.match(messages[2], /cannot replace the database while/);
  assert.equal(messages[3], "no error");
  assert.match(messages[4], /fts3_tokenizer/);
});

test("statements and databases that are dropped are freed, and the memory limit holds", async () => {
  const limited = (body) => client.eval(tool(body, { memoryLimit: 128 }, PRELUDE));
  const dropping = await limited(
    `for (let i = 0; i < 1500; i++) new DatabaseSync(":memory:").exec("CREATE TABLE a AS SELECT zeroblob(200000)");
     for (let i = 0; i < 100000; i++) db.prepare("SELECT * FROM t WHERE v = 1").get();
     return "done";`,
  );
  assert.equal(dropping.content[0].text, "done");
  assertError(
    await limited(`for (;;) db.exec("INSERT INTO t (v) VALUES (randomblob(4000000))");`),
    "memory_limit",
  );
});
