// Times the archive plugin beside bsdtar. They take turns, and 7-Zip checks what we write.
// An argument scales the sizes: 0.1 takes a tenth of each.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import fs from "node:fs";
import { Home, tool } from "../e2e/support/home.js";
import { timeFirstCall } from "./first-call.js";
import { compare, race, watchPluginMemory } from "./support.js";

const SCALE = Number(process.argv[2] ?? 1);
const MEGABYTES = Math.ceil(1024 * SCALE);
const SMALL_FILES = Math.ceil(99_000 * SCALE); // a run may make 100,000 files and folders
const ROUNDS = SCALE < 0.5 ? 3 : 1;

const TOOL = tool(
  `const times = [];
  let result;
  for (let i = 0; i < input.repeat; i++) {
    const start = performance.now();
    result = await archive[input.method](input.options);
    times.push(performance.now() - start);
    if (result.isError) throw new Error(result.message);
  }
  await new Promise((resolve) => setTimeout(resolve, 300));
  return { times, count: (result.data.entries ?? result.files).length };`,
  { name: "job", fsWriteEnabled: true, defaultTimeout: 300_000 },
  'import { archive } from "@deeptask/sandbox";',
);

const run = (home, command, ...args) =>
  execFileSync(command, args, { cwd: home.real("/Documents"), encoding: "utf8" });

async function start() {
  const home = new Home();
  const client = await home.connect();
  await client.install(TOOL);
  const call = async (method, options, repeat = 1) => {
    const input = JSON.stringify({ method, options, repeat });
    return JSON.parse(await home.ok("run", "job", "--args", input));
  };
  return { home, call };
}

async function timeCalls() {
  const prepare = (home) => {
    home.place("/Documents/a.txt", "a");
    run(home, "bsdtar", "-acf", "a.zip", "a.txt");
  };
  await timeFirstCall(
    "`list`",
    "archive.list",
    { input: "/Documents/a.zip" },
    prepare,
    ({ entries }) => assert.equal(entries.length, 1),
  );
}

/** Logs and, as photos would be, noise, by turns. */
function placeLargeFiles(home) {
  const lines = Array.from({ length: 40_000 }, (_, i) => `${i} GET /items/${(i * i) % 9973} 200\n`);
  const log = Buffer.alloc(1 << 20, lines.join(""));
  const noise = createHash("shake128", { outputLength: 1 << 20 }).digest();
  for (let i = 0; i < MEGABYTES; i++) {
    home.place(`/Documents/data/${i}`, i % 2 ? noise : log);
  }
  return MEGABYTES;
}

/** The same, as one file. */
function placeOneFile(home) {
  placeLargeFiles(home);
  run(home, "sh", "-ec", "cat $(ls -v data/*) > all; rm data/*; mv all data");
  return 1;
}

function placeSmallFiles(home) {
  for (let i = 0; i < SMALL_FILES; i++) {
    home.place(`/Documents/data/${i % 100}/${i}.txt`, `File ${i}\n`.repeat(20));
  }
  return SMALL_FILES;
}

async function besideBsdtar(name, home, ours, bsdtar) {
  let mb;
  async function Sunaba(round) {
    let result;
    mb = await watchPluginMemory(home, "VmHWM", async () => (result = await ours(round)));
    return result.times[0];
  }
  const times = await race({ Sunaba, bsdtar }, ROUNDS);
  compare(`${name}, in ${mb} MB of memory`, times);
}

async function timeZip(what, place) {
  const { home, call } = await start();
  const count = place(home);
  const zip = "/Documents/ours.zip";

  await besideBsdtar(
    `ZIP of ${what}`,
    home,
    () => call("compress", { inputs: ["/Documents/data"], output: zip }),
    () => run(home, "bsdtar", "-acf", "theirs.zip", "data"),
  );
  assert.match(run(home, "7zz", "t", "ours.zip"), new RegExp(`Files: ${count}\\n`));
  const [ours, theirs] = [zip, "/Documents/theirs.zip"].map(
    (path) => fs.statSync(home.real(path)).size,
  );
  assert.ok(ours < theirs * 1.02, `${ours} bytes, where bsdtar needs ${theirs}`);

  await besideBsdtar(
    "Extracting that ZIP",
    home,
    (round) => call("extract", { input: zip, outputDir: `/Documents/ours-${round}` }),
    (round) => {
      fs.mkdirSync(home.real(`/Documents/theirs-${round}`));
      run(home, "bsdtar", "-xf", "ours.zip", "-C", `theirs-${round}`);
    },
  );
  run(home, "diff", "-r", "data", "ours-0/data");
  await home.close();
}

async function timeTarGz() {
  const { home, call } = await start();
  placeLargeFiles(home);
  await besideBsdtar(
    `tar.gz of ${MEGABYTES} MB`,
    home,
    () => call("compress", { inputs: ["/Documents/data"], output: "/Documents/ours.tar.gz" }),
    () => run(home, "bsdtar", "-acf", "theirs.tar.gz", "data"),
  );
  run(home, "sh", "-ec", "mkdir ours; tar -C ours -xzf ours.tar.gz; diff -r data ours/data");
  await home.close();
}

await timeCalls();
await timeZip(`${MEGABYTES} MB`, placeLargeFiles);
await timeZip(`one file of ${MEGABYTES} MB`, placeOneFile);
await timeZip(`${SMALL_FILES.toLocaleString("en")} small files`, placeSmallFiles);
await timeTarGz();
