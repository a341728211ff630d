// Times a search of unchanged documents beside grep -r on the same text. They take turns.

import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { Home, execute, tool } from "../e2e/support/home.js";

const COUNT = Number(process.argv[2] ?? 10_000);
const WORDS_EACH = 1500;
const ROUNDS = 9;
const GAP_MS = 200;

let state = 1;
const random = () => (state = (state * 48271) % 2147483647) / 2147483647;

// The frequency of a word falls with its rank, as in real text.
const word = () => `w${Math.floor(50_000 ** random()).toString(36)}ord`;

const home = new Home();
const client = await home.connect();
for (let i = 0; i < COUNT; i++) {
  const text = Array.from({ length: WORDS_EACH }, (_, n) => word() + (n % 12 ? " " : "\n")).join(
    "",
  );
  home.place(`/Documents/${i % 100}/${i}.txt`, i % 1000 ? text : `${text}Needle 請求書`);
}

await client.install(
  tool(
    `const times = [];
    let found;
    for (let i = 0; i < input.repeat; i++) {
      const start = performance.now();
      found = await document.search({ query: "needle" });
      times.push(performance.now() - start);
    }
    return { times, total: found.data.total };`,
    { name: "find", fsEnabled: true, defaultTimeout: 60_000 },
    'import { document } from "@deeptask/sandbox";',
  ),
);

const times = {};
const record = (name, ms) => (times[name] ??= []).push(ms);

async function time(name, work) {
  await sleep(GAP_MS);
  const start = performance.now();
  const count = await work();
  record(name, performance.now() - start);
  assert.equal(count, Math.ceil(COUNT / 1000));
}

const ours = (repeat) => client.ok("call_tool", { name: "find", arguments: { repeat } });
const grep = async (flags) =>
  (
    await execute("grep", [flags, "needle", home.real("/Documents")], {
      env: { PATH: process.env.PATH, LC_ALL: "C.UTF-8" },
    })
  ).stdout.split("\n").length - 1;

await time("The first search, which makes the index", async () => (await ours(1)).total);
for (let round = 0; round < ROUNDS; round++) {
  await time("A later one, as a call of its own", async () => (await ours(1)).total);
  await time("`grep -ri`", () => grep("-ri"));
  record("A further one in the same run", (await ours(2)).times[1]);
}

console.log(`| ${COUNT} documents of ${WORDS_EACH} words | Median |\n| --- | --- |`);
for (const [name, all] of Object.entries(times)) {
  console.log(`| ${name} | ${Math.round(all.sort((a, b) => a - b)[all.length >> 1])} ms |`);
}
await home.close();
