// Times a search of unchanged documents beside grep -r on the same text. They take turns.

import assert from "node:assert/strict";
import { Home, execute, tool } from "../e2e/support/home.js";
import { compare, duration, race, row, time } from "./support.js";

const COUNT = Number(process.argv[2] ?? 10_000);
const WORDS_EACH = 1500;
const ROUNDS = 9;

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
    `return { total: (await document.search({ query: "needle" })).data.total };`,
    { name: "find", fsEnabled: true, defaultTimeout: 60_000 },
    'import { document } from "@deeptask/sandbox";',
  ),
);

const checked = (count) => async () => assert.equal(await count(), Math.ceil(COUNT / 1000));

const Sunaba = checked(async () => (await client.ok("call_tool", { name: "find" })).total);
const grep = async () =>
  (
    await execute("grep", ["-ri", "needle", home.real("/Documents")], {
      env: { PATH: process.env.PATH, LC_ALL: "C.UTF-8" },
    })
  ).stdout.split("\n").length - 1;

const documents = `${COUNT.toLocaleString("en")} documents of 1,500 words`;
row(`The first search of ${documents}, which makes the index`, duration(await time(Sunaba)));
compare("A later one", await race({ Sunaba, "grep -ri": checked(grep) }, ROUNDS));
await home.close();
