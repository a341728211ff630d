// What works: 7-Zip and tar judge our archives, and we read theirs.

import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import fc from "fast-check";
import { snapshot } from "../../../tests/e2e/support/home.js";
import { archiveTool, makeRar4, makeRar5, makeZip, namesOf, start } from "./support.js";

const FORMATS = ["zip", "7z", "tar", "tar.gz", "tar.xz", "tar.zst"];
const TIME = new Date("2020-02-03T04:05:06Z");
const inputs = ["/Documents/src"];

function placeTree(home) {
  home.place("/Documents/src/a.txt", "alpha\n".repeat(50_000));
  home.place("/Documents/src/none", "");
  home.place("/Documents/src/請求書/①é.txt", "x");
  fs.mkdirSync(home.real("/Documents/src/hollow"));
  fs.utimesSync(home.real("/Documents/src/a.txt"), TIME, TIME);

  return (copy) => {
    assert.deepEqual(snapshot(home.real(`${copy}/src`)), snapshot(home.real("/Documents/src")));
    assert.deepEqual(fs.statSync(home.real(`${copy}/src/a.txt`)).mtime, TIME);
  };
}

test("7-Zip and tar read each format, at each end of the levels", async (t) => {
  const { home, ok, sh } = await start(t);
  const assertCopied = placeTree(home);
  for (const format of FORMATS) {
    const sizes = [];
    for (const level of [0, 9, undefined]) {
      const [name, copy] = [`${level}.${format}`, `copy-${level}-${format}`];
      const { files } = await ok("compress", { inputs, output: `/Documents/${name}`, level });
      sizes.push(fs.statSync(home.real(files[0])).size);
      sh(`mkdir ${copy}; cd ${copy}; ${/tar/.test(format) ? "tar xf" : "7zz x"} ../${name}`);
      assertCopied(`/Documents/${copy}`);
    }
    assert.ok(format === "tar" || sizes[2] < 5000, format);
    assert.ok(!["zip", "7z", "tar.gz"].includes(format) || sizes[0] > 300_000, format);
  }
  assert.match(sh("zstd -l 9.tar.zst"), /XXH64/);
  assert.match(sh("7zz l -slt 9.zip src/請求書/①é.txt"), /Characteristics = .*UTF8/);
  assert.match((await ok("compress", { inputs })).files[0], /^\/Temp\/src-\w+\.zip$/);
});

test("other programs' archives are read by their content", async (t) => {
  const { home, ok, sh } = await start(t);
  const assertCopied = placeTree(home);
  for (const [i, [format, command]] of [
    ["zip", "7zz a -tzip x.a src"],
    ["zip", "zip -r x.a src"],
    ["zip", "zip -r -fz x.a src"],
    ["zip", "zip -r - src | cat > x.a"],
    ["7z", "7zz a -t7z x.a src"],
    ["tar", "tar cf x.a ./src"],
    ["tar.gz", "tar czf x.a --format=pax src"],
    ["tar.xz", "tar cJf x.a src"],
    ["tar.bz2", "tar cjf x.a src"],
    ["tar.lz4", "tar c src | lz4 > x.a"],
    ["tar.lzma", "tar c src | xz --format=lzma > x.a"],
    ["tar.zst", "tar cf x.a --zstd src"],
  ].entries()) {
    sh(`${command}; mv x.a wrong.rar`);
    const input = "/Documents/wrong.rar";
    const { data, files } = await ok("extract", { input, outputDir: `/Temp/${i}` });
    assert.deepEqual([data, files.length], [{ format, skipped: [] }, 3]);
    assertCopied(`/Temp/${i}`);

    const { entries } = (await ok("list", { input })).data;
    assert.equal(entries.filter(({ isDirectory }) => isDirectory).length, 3);
    assert.deepEqual(
      entries.find(({ name }) => name === "src/a.txt"),
      { name: "src/a.txt", size: 300_000, modified: TIME.toISOString(), isDirectory: false },
    );
  }
});

test("RAR 4 and 5 are read, unless cut short or changed", async (t) => {
  const { home, ok, refused } = await start(t);
  const input = "/Documents/a.rar";
  for (const [make, name, endBytes] of [
    [makeRar4, "d\\b.txt", 7],
    [makeRar5, "d/b.txt", 8],
  ]) {
    const rar = make([
      ["a.txt", "first"],
      [name, "second"],
    ]);
    home.place(input, rar);
    const { data } = await ok("extract", { input, outputDir: `/Temp/${endBytes}` });
    assert.equal(data.format, "rar");
    assert.deepEqual(snapshot(home.real(`/Temp/${endBytes}`)), {
      "/a.txt": "first",
      "/d": null,
      "/d/b.txt": "second",
    });

    home.place(input, rar.subarray(0, rar.indexOf("first") + 5));
    await refused("extract", { input }, /damaged or cut short/);
    home.place(input, rar.fill("F", rar.indexOf("first"), rar.indexOf("first") + 1));
    await refused("extract", { input }, /damaged or cut short/);
  }
});

test("only ZIP takes a password, and a missing one is told from a wrong one", async (t) => {
  const { home, ok, refused, sh } = await start(t);
  const assertCopied = placeTree(home);
  await ok("compress", { inputs, output: "/Documents/ours.zip", password: "sesame" });
  assert.match(sh("7zz l -slt ours.zip src/a.txt"), /Method = AES-256/);
  assert.throws(() => sh("7zz t -pwrong ours.zip"));
  sh("7zz x -psesame -ocopy ours.zip");
  assertCopied("/Documents/copy");

  sh("7zz a -psesame -mem=AES256 aes.zip src; zip -r -P sesame old.zip src");
  for (const name of ["ours", "aes", "old"]) {
    const input = `/Documents/${name}.zip`;
    await ok("extract", { input, outputDir: `/Temp/${name}`, password: "sesame" });
    assertCopied(`/Temp/${name}`);
    assert.equal((await ok("list", { input })).data.encrypted, true);
    await refused("extract", { input }, /is encrypted\. Give the option password/);
    await refused("extract", { input, password: "barley" }, /password.* is wrong/);
  }

  for (const format of FORMATS.slice(1)) {
    const output = `/Temp/no/a.${format}`;
    await refused("compress", { inputs, output, password: "x" }, /cannot be given a password/);
  }
  sh("7zz a -psesame data.7z src; 7zz a -psesame -mhe names.7z src");
  for (const input of ["/Documents/data.7z", "/Documents/names.7z"]) {
    await refused("extract", { input, password: "sesame" }, /encrypted, and only a ZIP/);
  }
});

test("names from Japanese Windows need encoding, and unflagged UTF-8 does not", async (t) => {
  const { home, ok, refused, sh } = await start(t);
  const input = "/Documents/a.zip";

  // The second byte of 表 is a backslash.
  home.place(input, makeZip([[Buffer.from("955c5c8740955c2e747874", "hex"), "x"]]));
  sh(`mkdir d; echo > "d/$(printf '\\207\\100\\225\\134')"; tar cf a.tar d`);
  for (const encoding of ["CP932", "Shift_JIS"]) {
    const { files } = await ok("extract", { input, encoding, outputDir: "/Temp/a" });
    assert.deepEqual(files, ["/Temp/a/表/①表.txt"]);
    const listed = await ok("list", { input: "/Documents/a.tar", encoding });
    assert.deepEqual(namesOf(listed), ["d", "d/①表"]);
  }
  for (const method of ["list", "extract"]) {
    await refused(method, { input }, /not UTF-8.*encoding: "CP932"/);
    await refused(method, { input: "/Documents/a.tar" }, /not UTF-8.*encoding: "CP932"/);
    await refused(method, { input, encoding: "EUC-JP" }, /a name that is not in EUC-JP/);
    await refused(method, { input, encoding: "UTF-8" }, /a name that is not in UTF-8/);
    await refused(method, { input, encoding: "Klingon" }, /"Klingon" is unknown/);
  }
  await refused("compress", { inputs: ["/Documents/d"] }, /\/Documents\/d\/.*not UTF-8/);

  const fromMac = "ガイド.txt".normalize("NFD");
  home.place(input, makeZip([[fromMac, "x"]]));
  assert.deepEqual(namesOf(await ok("list", { input, entries: ["ガイド.txt"] })), [fromMac]);
});

test("entries takes files and folders, and names those that are missing", async (t) => {
  const { home, ok, refused } = await start(t);
  const input = "/Documents/a.zip";
  home.place(input, makeZip(["a", "ab", "d/1", "d/e/2", "dd/3"].map((name) => [name, name])));
  const entries = ["./a", "d/", "d/1"];
  const { files } = await ok("extract", { input, entries, outputDir: "/Temp/x" });
  assert.deepEqual(files, ["/Temp/x/a", "/Temp/x/d/1", "/Temp/x/d/e/2"]);
  await refused("extract", { input, entries: ["b", "a", "e"] }, /Not in .*a\.zip: "b", "e"\./);
});

test("a lone compressed file is an archive of one entry", async (t) => {
  const { home, ok, sh } = await start(t);
  const contents = { "a.csv": "a,b\n".repeat(70_000), empty: "", zeros: "\0".repeat(200_000) };
  for (const [format, program] of Object.entries({
    gz: "gzip",
    bz2: "bzip2",
    xz: "xz",
    zst: "zstd",
    lz4: "lz4",
  })) {
    for (const [name, content] of Object.entries(contents)) {
      const input = `/Documents/${name}.${format}`;
      home.place(`/Documents/${name}`, content);
      sh(`(${program} < ${name}; ${program} < ${name}) > ${name}.${format}`);
      const { data } = await ok("list", { input });
      assert.deepEqual([data.format, data.entries[0].size], [format, content.length * 2]);
      await ok("extract", { input, outputDir: `/Temp/${format}` });
      assert.ok(
        fs.readFileSync(home.real(`/Temp/${format}/${name}`), "utf8") === content + content,
      );
    }
  }
});

test("empty archives, holes and the time 0 survive", async (t) => {
  const { home, ok, sh } = await start(t);
  home.place("/Documents/empty.zip", makeZip([]));
  sh("tar cf empty.tar -T /dev/null; gzip -k empty.tar");
  for (const name of ["empty.zip", "empty.tar", "empty.tar.gz"]) {
    assert.deepEqual(namesOf(await ok("list", { input: `/Documents/${name}` })), []);
  }

  sh("truncate -s 1M s; echo x >> s; truncate -s 2M s; tar cSf s.tar --mtime=@0 s");
  await ok("extract", { input: "/Documents/s.tar", outputDir: "/Documents/copy" });
  assert.equal(sh("cmp s copy/s; stat -c %Y copy/s"), "0\n");
});

test("bytes go in and come out without the right to write", async (t) => {
  const { client } = await start(t);
  const body = `
    const packed = await archive.compress({ inputs: [Uint8Array.of(1, 2, 3)], format: "tgz" });
    const { data } = await archive.extract({ input: packed.data.bytes });
    return [data.format, data.outputs.map(({ name, bytes }) => [name, [...bytes]])];`;
  assert.deepEqual(await client.value(archiveTool(body, { fsEnabled: true })), [
    "tar.gz",
    [["bytes-1", [1, 2, 3]]],
  ]);
});

test("any tree comes back the same from any format", async (t) => {
  const { home, ok } = await start(t);
  const letters = fc.constantFrom(..."aZ09 .-_'\"*?%#é表😀\n");
  const part = fc.array(letters, { minLength: 1, maxLength: 50, size: "max" });
  const file = fc.tuple(fc.array(part, { minLength: 1, maxLength: 4 }), fc.uint8Array());
  const trees = fc.sample(fc.array(file, { minLength: 1 }), { seed: 1, numRuns: 24 });

  for (const [i, tree] of trees.entries()) {
    for (const [n, [parts, content]] of tree.entries()) {
      home.place(`/Documents/${i}/${parts.map((name) => name.join("") + n).join("/")}`, content);
    }
    const format = FORMATS[i % FORMATS.length];
    const password = format === "zip" && i % 4 ? "合言葉" : undefined;
    const packed = await ok("compress", { inputs: [`/Documents/${i}`], format, password });
    await ok("extract", { input: packed.files[0], outputDir: "/Temp/x", password });
    assert.deepEqual(snapshot(home.real(`/Temp/x/${i}`)), snapshot(home.real(`/Documents/${i}`)));
  }
});
