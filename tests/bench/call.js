// Times a trivial installed tool from MCP request to reply, beside a fresh Deno
// and a fresh Node that do the same sum. They take turns, and every answer
// is checked.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { createRequire } from "node:module";
import { cpus } from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Home, execute, tool } from "../e2e/support/home.js";

const ROUNDS = 5;
const GAP_MS = 150;
const SPACED_CALLS = 20;
const BURST_CALLS = 60;
const IDLE_SECONDS = 10;

// The binary itself: the package's launcher would add a Node to each start.
const deno = path.join(
  path.dirname(
    createRequire(import.meta.url).resolve(`@deno/linux-${process.arch}-glibc/package.json`),
  ),
  "deno",
);
const nodes = [process.execPath, process.env.SUNABA_NODE24].filter(Boolean);
const versionOf = (program) =>
  execFileSync(program, ["--version"], { encoding: "utf8" }).match(/\d+\.\d+\.\d+/)[0];

const home = new Home();
const client = await home.connect();
const inputSchema = {
  properties: { a: { type: "number" }, b: { type: "number" } },
  required: ["a", "b"],
};
await client.install(tool("return { sum: input.a + input.b };", { name: "add", inputSchema }));

function fresh(program, args, argument) {
  const script = home.file(
    `${path.basename(program)}.mjs`,
    `const { a, b } = JSON.parse(${argument}); console.log(JSON.stringify({ sum: a + b }));`,
  );
  const env = { HOME: home.scratch, DENO_NO_UPDATE_CHECK: "1" };
  return async (input) =>
    JSON.parse(
      (await execute(program, [...args, script, JSON.stringify(input)], { env, cwd: home.scratch }))
        .stdout,
    );
}

const contenders = [
  { name: "Sunaba", add: (input) => client.ok("call_tool", { name: "add", arguments: input }) },
  { name: `Deno ${versionOf(deno)}`, add: fresh(deno, ["run"], "Deno.args[0]") },
  ...nodes.map((node) => ({
    name: `Node ${versionOf(node)}`,
    add: fresh(node, [], "process.argv[2]"),
  })),
].map((contender) => ({ ...contender, spaced: [], burst: [] }));

async function time({ add }, a) {
  const start = performance.now();
  const answer = await add({ a, b: 2 });
  const elapsed = performance.now() - start;
  assert.deepEqual(answer, { sum: a + 2 });
  return elapsed;
}

for (const contender of contenders) {
  await time(contender, 0);
}
for (let round = 0; round < ROUNDS; round++) {
  for (let i = 0; i < SPACED_CALLS; i++) {
    for (const contender of contenders) {
      await sleep(GAP_MS);
      contender.spaced.push(await time(contender, i));
    }
  }
  for (const contender of contenders) {
    await sleep(GAP_MS);
    for (let i = 0; i < BURST_CALLS; i++) {
      contender.burst.push(await time(contender, i));
    }
  }
}

const quantile = (times, q) => [...times].sort((a, b) => a - b)[Math.floor(q * (times.length - 1))];
const mean = (times) => times.reduce((sum, each) => sum + each) / times.length;

console.log(`${cpus().length} cores, ${cpus()[0].model}\n`);
console.log(
  `| | ${GAP_MS} ms apart: median | 99th percentile | Back to back: mean |\n| --- | --- | --- | --- |`,
);
for (const { name, spaced, burst } of contenders) {
  console.log(
    `| ${name} | ${[quantile(spaced, 0.5), quantile(spaced, 0.99), mean(burst)].map((ms) => `${ms.toFixed(1)} ms`).join(" | ")} |`,
  );
}

const [ours, theirs] = contenders;
console.log(
  `\nAgainst Deno: ${(quantile(theirs.spaced, 0.5) / quantile(ours.spaced, 0.5)).toFixed(1)}× apart, ${(mean(theirs.burst) / mean(ours.burst)).toFixed(1)}× back to back`,
);

await sleep(1000);
const pids = [...home.daemons(), ...home.workers().flatMap(({ pid, parent }) => [pid, parent])];
const sum = (files, pattern) =>
  files.reduce((total, file) => total + Number(fs.readFileSync(file, "utf8").match(pattern)[1]), 0);
const threads = pids.flatMap((pid) =>
  fs.readdirSync(`/proc/${pid}/task`).map((thread) => `/proc/${pid}/task/${thread}/schedstat`),
);
const cpuMs = () => sum(threads, /^(\d+)/) / 1e6;

const before = cpuMs();
await sleep(IDLE_SECONDS * 1000);
const pssMb =
  sum(
    pids.map((pid) => `/proc/${pid}/smaps_rollup`),
    /^Pss: +(\d+)/m,
  ) / 1024;
console.log(
  `Idle daemon and pool (${pids.length} processes): ${pssMb.toFixed(1)} MB PSS, ${(cpuMs() - before).toFixed(2)} ms of CPU in ${IDLE_SECONDS} s`,
);

await home.close();
