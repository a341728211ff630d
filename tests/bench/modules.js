// Times tools that use libraries, hashing, compression and SQLite, beside a fresh Node 24 that runs the
// same file. They take turns, and must give the same answer.

import assert from "node:assert/strict";
import { Home, ROOT, execute, tool } from "../e2e/support/home.js";
import { NODE24, compare, race } from "./support.js";

const LOG_OF_100_MB = `
  const data = Buffer.alloc(100 << 20);
  for (let at = 0, i = 0, seed = 1; at < 4 << 20; i++) {
    seed = (seed * 48271) % 2147483647;
    at += data.write(\`\${new Date(i * 1000).toISOString()} INFO GET /items/\${seed % 9973} \${seed % 500} ms\\n\`, at, "latin1");
  }
  for (let at = 4 << 20; at < data.length; at += 4 << 20) data.copyWithin(at, 0, 4 << 20);
  const start = performance.now();`;

/** A job on a new database in a file, of which `work` is timed. */
const inDatabase = (name, work) => ({
  name: `SQLite: ${name}`,
  rounds: 5,
  imports: `import fs from "node:fs/promises"; import { tmpdir } from "node:os"; import { DatabaseSync } from "node:sqlite";`,
  body: `const folder = await fs.mkdtemp(tmpdir() + "/sunaba-bench-");
    const db = new DatabaseSync(folder + "/a.db");
    db.exec("CREATE TABLE t (id INTEGER PRIMARY KEY, name TEXT, price REAL)");
    const insert = db.prepare("INSERT INTO t VALUES (?, ?, ?)");
    const fill = (count) => { for (let i = 0; i < count; i++) insert.run(i, "Item " + i, i / 4); };
    const start = performance.now();
    ${work}
    const answer = db.prepare("SELECT * FROM t").all().length;
    const ms = performance.now() - start;
    db.close();
    await fs.rm(folder, { recursive: true });
    return { answer, ms };`,
});

/** With `ms`, a job times its own work. The others are timed from request to reply. */
const JOBS = [
  {
    name: "A tool that validates with zod",
    rounds: 11,
    imports: 'import { z } from "zod";',
    body: "return { answer: z.object({ a: z.email() }).safeParse({ a: 'a@example.com' }).data };",
  },
  {
    name: "A tool that reads a page with cheerio",
    rounds: 11,
    imports: 'import { load } from "cheerio";',
    body: "return { answer: load('<ul><li>a<li>b</ul>')('li').last().text() };",
  },
  {
    name: "SHA-256 of 100 MB",
    rounds: 3,
    imports: 'import { createHash } from "node:crypto";',
    body: `${LOG_OF_100_MB}
      const answer = createHash("sha256").update(data).digest("hex");
      return { answer, ms: performance.now() - start };`,
  },
  {
    name: "gzip of 100 MB of log",
    rounds: 3,
    imports: 'import { crc32, gunzipSync, gzipSync } from "node:zlib";',
    body: `${LOG_OF_100_MB}
      const packed = gzipSync(data);
      const ms = performance.now() - start;
      return { answer: [crc32(gunzipSync(packed)), packed.length < data.length / 4], ms };`,
  },
  {
    name: "`toLocaleString` of 10,000 dates and prices",
    rounds: 5,
    imports: "",
    body: `const start = performance.now();
      const answer = Array.from({ length: 10_000 }, (_, i) => [
        new Date(i * 864e5).toLocaleDateString("de-DE", { timeZone: "UTC" }),
        (i / 4).toLocaleString("en-US", { style: "currency", currency: "USD" }),
      ]).at(-1);
      return { answer, ms: performance.now() - start };`,
  },
  inDatabase(
    "writing 100,000 rows in one transaction, and reading them",
    'db.exec("BEGIN"); fill(100_000); db.exec("COMMIT");',
  ),
  inDatabase("200 commits", "fill(200);"),
];

const home = new Home();
const client = await home.connect();

for (const { name, rounds, imports, body } of JOBS) {
  const source = tool(
    body,
    { name: "job", fsWriteEnabled: true, memoryLimit: 1024, defaultTimeout: 60_000 },
    imports,
  );
  const input = `${source} console.log(JSON.stringify(await main()));`;
  let agreed;
  const check = ({ answer, ms }) => (assert.deepEqual(answer, (agreed ??= answer)), ms);
  await client.install(source);

  compare(
    name,
    await race(
      {
        Sunaba: async () => check(await client.ok("call_tool", { name: "job" })),
        "Node 24": async () =>
          check(
            JSON.parse(
              (await execute(NODE24, ["--input-type=module"], { input, cwd: ROOT })).stdout,
            ),
          ),
      },
      rounds,
    ),
  );
}

await home.close();
