// Times tools that use libraries, hashing and compression, beside a fresh Node 24 that runs the
// same file. They take turns, and must give the same answer.

import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { Home, ROOT, execute, tool } from "../e2e/support/home.js";

const GAP_MS = 150;

const LOG_OF_100_MB = `
  const data = Buffer.alloc(100 << 20);
  for (let at = 0, i = 0, seed = 1; at < 4 << 20; i++) {
    seed = (seed * 48271) % 2147483647;
    at += data.write(\`\${new Date(i * 1000).toISOString()} INFO GET /items/\${seed % 9973} \${seed % 500} ms\\n\`, at, "latin1");
  }
  for (let at = 4 << 20; at < data.length; at += 4 << 20) data.copyWithin(at, 0, 4 << 20);
  const start = performance.now();`;

/** With `ms`, a job times its own work. The others are timed from request to reply. */
const JOBS = [
  {
    name: "A tool that validates with zod",
    rounds: 30,
    imports: 'import { z } from "zod";',
    body: "return { answer: z.object({ a: z.email() }).safeParse({ a: 'a@example.com' }).data };",
  },
  {
    name: "A tool that reads a page with cheerio",
    rounds: 30,
    imports: 'import { load } from "cheerio";',
    body: "return { answer: load('<ul><li>a<li>b</ul>')('li').last().text() };",
  },
  {
    name: "SHA-256 of 100 MB",
    rounds: 5,
    imports: 'import { createHash } from "node:crypto";',
    body: `${LOG_OF_100_MB}
      const answer = createHash("sha256").update(data).digest("hex");
      return { answer, ms: performance.now() - start };`,
  },
  {
    name: "gzip of 100 MB of log",
    rounds: 5,
    imports: 'import { crc32, gunzipSync, gzipSync } from "node:zlib";',
    body: `${LOG_OF_100_MB}
      const packed = gzipSync(data);
      const ms = performance.now() - start;
      return { answer: [crc32(gunzipSync(packed)), packed.length < data.length / 4], ms };`,
  },
];

const node24 = process.env.SUNABA_NODE24;
assert.ok(node24, "Set SUNABA_NODE24 to a Node 24");

const home = new Home();
const client = await home.connect();
const median = (times) => times.sort((a, b) => a - b)[times.length >> 1];

async function time(run) {
  await sleep(GAP_MS);
  const start = performance.now();
  const { answer, ms = performance.now() - start } = await run();
  return { answer, ms };
}

console.log("| | Sunaba | Node 24 |\n| --- | --- | --- |");
for (const { name, rounds, imports, body } of JOBS) {
  const source = tool(body, { name: "job", memoryLimit: 1024, defaultTimeout: 60_000 }, imports);
  const input = `${source} console.log(JSON.stringify(await main()));`;
  await client.install(source);

  const [ours, theirs] = [[], []];
  for (let round = 0; round < rounds; round++) {
    const here = await time(() => client.ok("call_tool", { name: "job" }));
    const there = await time(async () =>
      JSON.parse((await execute(node24, ["--input-type=module"], { input, cwd: ROOT })).stdout),
    );
    assert.deepEqual(here.answer, there.answer);
    ours.push(here.ms);
    theirs.push(there.ms);
  }
  console.log(`| ${name} | ${median(ours).toFixed(0)} ms | ${median(theirs).toFixed(0)} ms |`);
}

await home.close();
