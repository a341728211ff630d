// Each benchmark prints rows of the table in docs/performance.md.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

export const NODE24 = process.env.SUNABA_NODE24;
assert.ok(NODE24, "Set SUNABA_NODE24 to a Node 24");

// The binary itself: the package's launcher would add a Node to each start.
const denoPackage = createRequire(import.meta.url).resolve(
  `@deno/linux-${process.arch}-glibc/package.json`,
);
export const DENO = path.join(path.dirname(denoPackage), "deno");

export const versionOf = (program) =>
  execFileSync(program, ["--version"], { encoding: "utf8" }).match(/\d+\.\d+\.\d+/)[0];

export const quantile = (values, q) =>
  [...values].sort((a, b) => a - b)[Math.round(q * (values.length - 1))];
export const median = (values) => quantile(values, 0.5);

/** How many milliseconds `work` takes. */
export async function time(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

export const mapValues = (object, change) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value, key)]));

/** The contenders take turns. Each checks its own answer, and may return its own time. Gives all the times of each. */
export async function takeTurns(contenders, rounds, gapMs = 150) {
  const times = mapValues(contenders, () => []);
  for (let round = 0; round < rounds; round++) {
    for (const [name, work] of Object.entries(contenders)) {
      let own;
      await sleep(gapMs);
      const elapsed = await time(async () => (own = await work(round)));
      times[name].push(typeof own === "number" ? own : elapsed);
    }
  }
  return times;
}

/** The same, giving the medians. */
export const race = async (...args) => mapValues(await takeTurns(...args), median);

export const duration = (ms) =>
  ms >= 1000 ? `${(ms / 1000).toFixed(1)} s` : `${ms.toFixed(ms < 20 ? 1 : 0)} ms`;

export const row = (work, ours, beside = "") => console.log(`| ${work} | ${ours} | ${beside} |`);

/** A row of times, each peer's also as a multiple of ours. */
export function compare(work, { Sunaba, ...peers }) {
  const beside = Object.entries(peers).map(
    ([name, ms]) => `${name}: ${duration(ms)} (${(ms / Sunaba).toFixed(ms < 2 * Sunaba ? 2 : 1)}×)`,
  );
  row(work, duration(Sunaba), beside.join("<br>"));
}

/** The number that `pattern` finds in a file of /proc, or 0 if the process has gone. */
export function readProc(file, pattern) {
  try {
    return Number(fs.readFileSync(`/proc/${file}`, "utf8").match(pattern)?.[1] ?? 0);
  } catch {
    return 0;
  }
}

/** What the processes use while nothing happens. */
export async function watchIdle(pids, seconds) {
  const threads = pids.flatMap((pid) =>
    fs.readdirSync(`/proc/${pid}/task`).map((thread) => `${pid}/task/${thread}`),
  );
  const read = () =>
    threads.map((thread) => [
      readProc(`${thread}/schedstat`, /^(\d+)/),
      readProc(`${thread}/schedstat`, /(\d+)$/m),
    ]);
  const before = read();
  await sleep(seconds * 1000);
  const after = read();
  const [ns, wakeUps] = [0, 1].map((k) =>
    after.reduce((sum, each, i) => sum + Math.max(0, each[k] - before[i][k]), 0),
  );
  return `${Math.round(ns / 1e6)} ms of CPU and ${wakeUps} wake-ups in ${seconds} s`;
}

/** The most that a field of /proc/PID/status says of a plugin's process during `work`, in MB. */
export async function watchPluginMemory(home, field, work) {
  let [hosts, peakKb] = [[], 0];
  const timer = setInterval(() => {
    hosts = hosts.length > 0 ? hosts : home.hosts();
    peakKb = Math.max(
      peakKb,
      ...hosts.map(({ pid }) => readProc(`${pid}/status`, `${field}:\\s+(\\d+)`)),
    );
  }, 100);
  await work().finally(() => clearInterval(timer));
  assert.ok(peakKb > 0);
  return Math.round(peakKb / 1024);
}

export function fillHistory(home, count) {
  home.sql(`WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ${count})
    INSERT INTO tasks (id, tool, version, caller, status, created_ms, ended_ms, receipt, result)
    SELECT lower (hex (randomblob (8))), 'add', 1, 'assistant', 'completed', ${Date.now()}, ${Date.now()}, '{"durationMs":1}', '{"structuredContent":{"sum":3}}' FROM n`);
}

export async function fillTools(client, count) {
  for (let i = 0; i < count; i++) {
    await client.install(`export const metadata = { name: "tool_${i}", description: "Does chore number ${i}" };
      export function main() { return {}; }`);
  }
}
