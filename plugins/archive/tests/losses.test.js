// Whatever a file holds is either extracted or named in the result.

import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { snapshot } from "../../../tests/e2e/support/home.js";
import { archiveTool, makeRar4, makeRar5, makeZip, start } from "./support.js";

const surplus = (name, bytes, where = "end") => [
  { name, reason: `${bytes} bytes of other data at its ${where}` },
];

test("zeros between and after members are passed over, and other data is named", async (t) => {
  const { home, ok, refused, sh } = await start(t);
  const extract = async (name) => {
    const { data, files } = await ok("extract", { input: `/Documents/${name}` });
    return [fs.readFileSync(home.real(files[0]), "utf8"), data.skipped];
  };
  for (const program of ["gzip", "bzip2", "zstd", "lz4", "xz"]) {
    sh(`for n in 4 70000 512; do echo $n | ${program}; head -c $n /dev/zero; done > padded
        (cat padded; printf 'a signature, or anything') > signed`);
    assert.deepEqual(await extract("padded"), ["4\n70000\n512\n", []], program);
    if (program === "xz") {
      await refused("extract", { input: "/Documents/signed" }, /is damaged/);
    } else {
      assert.deepEqual(await extract("signed"), ["4\n70000\n512\n", surplus("signed", 24)]);
    }
  }

  sh(`seq 5000 > a; tar cf a.tar a
      (head -c 999 a.tar | gzip; head -c 3 /dev/zero; tail -c +1000 a.tar | gzip; printf end) > a.tgz`);
  assert.deepEqual(await extract("a.tgz"), [sh("cat a"), surplus("a.tgz", 3)]);
  assert.match((await ok("list", { input: "/Documents/a.tgz" })).message, /3 bytes of other data/);
});

test("lzip and compress are read, and a tar is not mistaken for bzip2", async (t) => {
  const { home, ok, sh } = await start(t);
  for (const [format, hex] of Object.entries({
    lz: "4c5a4950011700341a3d502bdffffff80200007a7a6fed03000000000000002700000000000000",
    Z: "1f9d9068d22800",
  })) {
    home.place(`/Documents/a.${format}`, Buffer.from(hex, "hex"));
    const input = `/Documents/a.${format}`;
    const { data } = await ok("extract", { input, outputDir: `/Temp/${format}` });
    assert.deepEqual(data, { format, skipped: [] });
    assert.deepEqual(snapshot(home.real(`/Temp/${format}`)), { "/a": "hi\n" });
  }
  sh("echo > BZh9; tar cf a.tar BZh9");
  assert.equal((await ok("list", { input: "/Documents/a.tar" })).data.format, "tar");
});

test("of two archives in one file, the one that is not read is named", async (t) => {
  const { home, ok, sh } = await start(t);
  const input = "/Documents/x";
  const skipped = async (...parts) => {
    home.place(input, Buffer.concat(parts));
    return (await ok("extract", { input })).data.skipped;
  };
  sh("echo 1 > a; 7zz a a.7z a");
  const [zip, ...rars] = [makeZip, makeRar4, makeRar5].map((make) => make([["a", "1"]]));
  for (const bytes of [zip, ...rars, fs.readFileSync(home.real("/Documents/a.7z"))]) {
    assert.deepEqual(await skipped(bytes, Buffer.alloc(100)), []);
    assert.deepEqual(await skipped(bytes, Buffer.from("more")), surplus("x", 4));
    assert.deepEqual(
      await skipped(bytes, bytes),
      surplus("x", bytes.length, bytes === zip ? "start" : "end"),
    );
  }
});

test("hard links become copies, also without their original", async (t) => {
  const { home, ok, sh } = await start(t);
  const input = "/Documents/a.tgz";
  sh(`mkdir d; seq 9 > d/a; echo b > d/b; ln d/b d/c; for i in $(seq 70); do ln d/a d/a$i; done
      touch -d @86400 d/a; tar czf a.tgz --sort=name d`);
  const { data } = await ok("extract", { input, outputDir: "/Temp/all" });
  assert.deepEqual(data.skipped, []);
  assert.deepEqual(snapshot(home.real("/Temp/all/d")), snapshot(home.real("/Documents/d")));
  const { nlink, mtimeMs } = fs.statSync(home.real("/Temp/all/d/a70"));
  assert.deepEqual([nlink, mtimeMs], [1, 86_400_000]);

  await ok("extract", { input, entries: ["d/c"], outputDir: "/Temp/one" });
  assert.deepEqual(snapshot(home.real("/Temp/one/d")), { "/c": "b\n" });
  assert.equal(
    (await ok("list", { input, entries: ["d/c"], verify: true })).data.entries[0].size,
    2,
  );

  sh(`cd d; tar cf ../later.tar b c; tar cf ../lost.tar b c; tar --delete -f ../lost.tar b
      rm c; echo new > c; tar rf ../later.tar c`);
  await ok("extract", { input: "/Documents/later.tar", outputDir: "/Temp/later" });
  assert.deepEqual(snapshot(home.real("/Temp/later")), { "/b": "b\n", "/c": "new\n" });
  assert.deepEqual((await ok("list", { input: "/Documents/lost.tar" })).data.skipped, [
    { name: "c", reason: "link" },
  ]);
});

test("a program is packed as one, and extract says that it no longer is", async (t) => {
  const { client, ok, sh } = await start(t);
  sh("mkdir d; echo > d/run; echo > d/text; chmod 700 d/run");
  for (const format of ["zip", "7z", "tar"]) {
    const input = `/Documents/a.${format}`;
    await ok("compress", { inputs: ["/Documents/d"], output: input });
    const { data, message } = await ok("extract", { input });
    assert.deepEqual(data.notExecutable, ["d/run"]);
    assert.match(message, /1 file lost the permission to be run/);
  }
  assert.match(sh("tar tvf a.tar"), /-rwxr-xr-x .* d\/run\n-rw-r--r-- .* d\/text/);

  const body = `
    const { data } = await archive.compress({ inputs: [Uint8Array.of(1)], format: "tar" });
    return Object.keys((await archive.extract({ input: data.bytes })).data);`;
  assert.ok(!(await client.value(archiveTool(body))).includes("notExecutable"));
});

test("list says whether it has read the content", async (t) => {
  const { ok, sh } = await start(t);
  sh("mkdir d; echo > d/a; zip -r a.zip d; tar czf a.tgz d");
  const verified = async (name, verify) =>
    (await ok("list", { input: `/Documents/${name}`, verify })).data.verified;
  assert.deepEqual(
    [await verified("a.zip"), await verified("a.zip", true), await verified("a.tgz")],
    [false, true, true],
  );
});
