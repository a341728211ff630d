// The plugin's own ZIP and gzip writers, and its own reader of large entries.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import fs from "node:fs";
import { test } from "node:test";
import fc from "fast-check";
import { archiveTool, makeZip, start } from "./support.js";

const MIB = 1 << 20;
const inputs = ["/Documents/src"];
const noise = (length) => createHash("shake128", { outputLength: length }).digest();
const LOG = Array.from({ length: 9000 }, (_, i) => `${i} GET /${(i * i) % 997}\n`).join("");
const KINDS = [noise, (length) => Buffer.alloc(length, LOG), (length) => Buffer.alloc(length)];

test("pieces of any content join into entries that other programs read", async (t) => {
  const { home, ok, sh } = await start(t);
  const run = fc.tuple(fc.constantFrom(...KINDS), fc.noBias(fc.nat(MIB)));
  const runs = fc.sample(fc.array(run, { minLength: 3, maxLength: 5 }), { seed: 1, numRuns: 5 });
  for (const [i, parts] of runs.entries()) {
    home.place(`/Documents/src/${i}`, Buffer.concat(parts.map(([make, length]) => make(length))));
  }
  for (const length of [0, 1, 1023, 1024, MIB - 1, MIB, MIB + 1, 2 * MIB]) {
    home.place(`/Documents/src/log-${length}`, Buffer.alloc(length, LOG));
  }
  home.place("/Documents/src/noise", noise(5000));

  for (const level of [0, 1, undefined]) {
    const { files } = await ok("compress", { inputs, output: `/Documents/${level}.zip`, level });
    await ok("extract", { input: files[0], outputDir: `/Documents/ours-${level}` });
    sh(`7zz x -otheirs-${level} ${level}.zip`);
    sh(`diff -r src theirs-${level}/src; diff -r src ours-${level}/src`);
  }
  sh("python3 -m zipfile -e undefined.zip python; diff -r src python/src");
  assert.match(sh("7zz l -slt 1.zip src/noise"), /Method = Store/);
  assert.match(sh("7zz l -slt 1.zip src/log-1024"), /Method = Deflate/);
});

test("a tar.gz is whole, wherever its last piece ends", async (t) => {
  const { home, ok, sh } = await start(t);

  // A tar of one file is 1,536 bytes longer than the file.
  for (const length of [0, 2 * MIB - 1536, 2 * MIB - 1535]) {
    home.place("/Documents/a", Buffer.concat([noise(MIB), Buffer.alloc(MIB, LOG)], length));
    for (const level of [0, undefined]) {
      await ok("compress", { inputs: ["/Documents/a"], output: "/Documents/a.tar.gz", level });
      sh("gzip -t a.tar.gz; tar xzOf a.tar.gz a | cmp - a");
    }
  }
});

test("a large entry is refused wherever it is damaged", async (t) => {
  const { home, ok, refused, sh } = await start(t);
  home.place("/Documents/a", Buffer.alloc(300_000, LOG));
  for (const flags of ["-0", "-6", "-fz"]) {
    sh(`rm -f a.zip; zip ${flags} a.zip a`);
    const input = "/Documents/a.zip";
    const zip = fs.readFileSync(home.real(input));
    await ok("extract", { input, outputDir: `/Documents/copy${flags}` });
    sh(`cmp a copy${flags}/a`);

    const directory = zip.lastIndexOf("PK\x01\x02");
    for (const places of [[200], [directory - 9], [14, directory + 16]]) {
      const damaged = Buffer.from(zip);
      for (const at of places) {
        damaged[at] ^= 0x10;
      }
      home.place(input, damaged);
      await refused("extract", { input }, /damaged or cut short/);
    }
  }
});

test("a new folder is filled and undone, also if it is deep or two calls make it", async (t) => {
  const { home, client } = await start(t);
  const deep = `${"d/".repeat(70)}e`;
  const zips = { plain: ["a", "b/c"], deep: ["a", deep], one: ["x/1"], two: ["x/2"] };
  for (const [name, names] of Object.entries(zips)) {
    home.place(`/Temp/${name}.zip`, makeZip(names.map((each) => [each, each])));
  }
  const body = `
    const extract = (name, to = name) =>
      archive.extract({ input: "/Temp/" + name + ".zip", outputDir: "/Documents/" + to });
    const calls = [extract("plain"), extract("deep"), extract("one", "both"), extract("two", "both")];
    return { files: (await Promise.all(calls)).flatMap(({ files }) => files) };`;
  const reply = await client.eval(archiveTool(body));

  assert.deepEqual(
    reply.structuredContent.files.map((path) => fs.readFileSync(home.real(path), "utf8")),
    Object.values(zips).flat(),
  );
  assert.deepEqual(fs.readdirSync(`${home.folder}/staging`), []);
  await home.ok("undo", reply._meta["sunaba/taskId"]);
  assert.deepEqual(fs.readdirSync(home.real("/Documents")), []);
});
