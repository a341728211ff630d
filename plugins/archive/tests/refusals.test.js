// What is refused or left out, and the limits.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import fs from "node:fs";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { SLOW, snapshot, until } from "../../../tests/e2e/support/home.js";
import { archiveTool, makeZip, namesOf, start } from "./support.js";

const noise = (outputLength) => createHash("shake128", { outputLength }).digest();
const DAMAGED = /^invalid_arguments: \/Documents\/\S+ is damaged or cut short/;

test("an entry that would leave the folder refuses all, selected or not", async (t) => {
  const { home, ok, refused, sh } = await start(t);
  const input = "/Documents/a.zip";
  const place = (name) => home.place(input, makeZip(["fine", name].map((each) => [each, "x"])));
  for (const name of ["../x", "a/../../x", "/x", "..\\x", "a/b\\..\\..\\..\\x", "\\x", "C:\\x"]) {
    place(name);
    await refused("extract", { input }, /would leave the output folder/);
    await refused("extract", { input, entries: ["fine"] }, /would leave the output folder/);
  }
  sh("echo > f; tar cPf a.tar --transform=s,^,../, f");
  await refused("extract", { input: "/Documents/a.tar" }, /"\.\.\/f", which would leave/);

  place("..a\\b..");
  const { files } = await ok("extract", { input, outputDir: "/Temp/x" });
  assert.deepEqual(files, ["/Temp/x/fine", "/Temp/x/..a/b.."]);
});

test("a cut or changed archive is never a partial success", async (t) => {
  const { home, ok, refused, sh } = await start(t);
  home.place("/Documents/d/1", noise(100_000));
  home.place("/Documents/d/2", noise(200_000).reverse());
  sh(
    "zip -r a.zip d; 7zz a a.7z d; for e in gz bz2 xz zst; do tar caf a.tar.$e d; done; gzip -k d/2",
  );
  sh("bzip2 -k d/2; lz4 d/2 d/2.lz4");
  const input = "/Documents/bad";
  for (const name of [
    "a.zip",
    "a.7z",
    "a.tar.gz",
    "a.tar.xz",
    "a.tar.zst",
    "a.tar.bz2",
    "d/2.gz",
    "d/2.bz2",
    "d/2.lz4",
  ]) {
    await ok("extract", { input: `/Documents/${name}` });
    const bytes = fs.readFileSync(home.real(`/Documents/${name}`));
    for (const length of [40, bytes.length >> 1, bytes.length - 3]) {
      home.place(input, bytes.subarray(0, length));
      await refused("extract", { input }, DAMAGED);
      await refused("list", { input }, DAMAGED);
    }
    bytes[bytes.length >> 1] ^= 1;
    home.place(input, bytes);
    await refused("extract", { input }, DAMAGED);
    await refused("list", { input, verify: true }, DAMAGED);
  }

  const zip = fs.readFileSync(home.real("/Documents/a.zip"));
  home.place(input, zip.subarray(0, zip.indexOf("PK\x01\x02")));
  await refused("extract", { input }, /central directory is missing/);
  home.place(input, zip.fill("3", zip.indexOf("d/1") + 2, zip.indexOf("d/1") + 3));
  await refused("extract", { input }, /the two copies of a name differ/);

  sh("echo > e; tar cf a.tar e d");
  const tar = fs.readFileSync(home.real("/Documents/a.tar"));
  for (const bytes of [
    tar.subarray(0, 1024),
    tar.subarray(0, 250_000),
    gzipSync(tar.subarray(0, 1024)),
    Buffer.from(tar).fill(0, 1024, 1536),
    Buffer.from(tar).fill(1, 1024, 1030),
  ]) {
    home.place(input, bytes);
    await refused("extract", { input }, DAMAGED);
    await refused("list", { input }, DAMAGED);
  }
});

test("what is no archive of ours is told so", async (t) => {
  const { home, refused } = await start(t);
  const input = "/Documents/a.zip";
  for (const content of ["<html>Not found</html>", "!<arch>\n", noise(5000)]) {
    home.place(input, content);
    await refused("extract", { input }, /a\.zip is not an archive of a known format: ZIP/);
  }
  home.place(input, "");
  await refused("list", { input }, /a\.zip is empty/);
});

test("a sound archive that cannot be read is not called damaged", async (t) => {
  const { home, sh, ok, refused } = await start(t);
  home.place("/Documents/data", noise(100_000));
  sh(`zip -q -s 64k a.zip data; 7zz a -v64k a.7z data; 7zz a -v1m whole.7z data
      for bits in 27 28; do zstd --long=$bits <data >$bits.zst; done`);
  for (const name of ["a.z01", "a.zip", "a.7z.001", "a.7z.002"]) {
    await refused("extract", { input: `/Documents/${name}` }, /one part of a split archive/);
  }
  await refused("extract", { input: "/Documents/28.zst" }, /^too_large: .* zstd window/);
  await ok("extract", { input: "/Documents/whole.7z.001" });
  await ok("extract", { input: "/Documents/27.zst" });
});

test("links and devices are skipped and reported, both ways", async (t) => {
  const { home, ok, sh } = await start(t);
  sh("mkdir d; echo x > d/a; ln -s a d/soft; mkfifo d/pipe");
  const packed = await ok("compress", { inputs: ["/Documents/d"] });
  assert.deepEqual(namesOf(await ok("list", { input: packed.files[0] })), ["d", "d/a"]);
  assert.deepEqual(
    packed.data.skipped.map(({ name }) => name),
    ["d/pipe", "d/soft"],
  );

  sh("ln d/a d/hard; tar cf a.tar --sort=name d; zip -y a.zip d/a d/soft");
  sh("7zz a -snl a.7z d/a d/soft; zip -y -P x b.zip d/a d/soft");
  const { data } = await ok("extract", { input: "/Documents/a.tar", outputDir: "/Temp/x" });
  assert.deepEqual(data.skipped, [
    { name: "d/pipe", reason: "device" },
    { name: "d/soft", reason: "link" },
  ]);
  for (const name of ["a.zip", "b.zip", "a.7z"]) {
    const options = { input: `/Documents/${name}`, outputDir: "/Temp/x", password: "x" };
    assert.equal((await ok("extract", options)).message, 'Done, but skipped "d/soft" (link).');
  }
  assert.deepEqual(snapshot(home.real("/Temp/x")), { "/d": null, "/d/a": "x\n", "/d/hard": "x\n" });
});

test("a ZIP from Finder gives only the real files", async (t) => {
  const { ok, sh } = await start(t);
  sh(
    "mkdir -p d __MACOSX/d; echo x > d/a.jpg; echo y > __MACOSX/d/._a.jpg; zip -r a.zip d __MACOSX",
  );
  const { files, message } = await ok("extract", {
    input: "/Documents/a.zip",
    outputDir: "/Temp/x",
  });
  assert.deepEqual(files, ["/Temp/x/d/a.jpg"]);
  assert.match(message, /macOS metadata/);
});

test("no name is lost in silence", async (t) => {
  const { home, ok, refused, sh } = await start(t);
  sh("mkdir -p d/a d/b; echo 1 > d/a/x; echo 2 > d/b/x; tar cf twice.tar -C d/a x -C ../b x");
  const inputs = ["/Documents/d/a/x", "/Documents/d/b/x"];
  await refused("compress", { inputs }, /d\/a\/x and .*d\/b\/x would both be named "x"/);

  const options = { inputs: ["/Documents/d"], output: "/Documents/d/all.zip" };
  await ok("compress", options);
  assert.match((await ok("compress", options)).message, /"d\/all\.zip" \(the output itself\)/);
  assert.equal(sh("7zz e -so d/all.zip"), "1\n2\n");

  const { message, files } = await ok("extract", { input: "/Documents/twice.tar" });
  assert.match(message, /"x" \(replaced by a later entry\)/);
  assert.equal(fs.readFileSync(home.real(files[0]), "utf8"), "2\n");

  home.place("/Documents/a\\b", "");
  await refused("compress", { inputs: ["/Documents/a\\b"] }, /backslash/);
  const tar = await ok("compress", { inputs: ["/Documents/a\\b"], format: "tar" });
  assert.deepEqual(namesOf(await ok("list", { input: tar.files[0] })), ["a\\b"]);
});

test("a file or folder whose name is not UTF-8 is named as the cause", async (t) => {
  const { sh, refused } = await start(t);
  sh(`name=$(printf 'caf\\351'); mkdir a b "b/$name"; touch "a/$name"`);
  for (const input of ["/Documents/a", "/Documents/b"]) {
    await refused("compress", { inputs: [input] }, /caf\ufffd has a name that is not UTF-8/);
  }
});

test("the quota stops a bomb, and nothing is left", async (t) => {
  const { home, ok, refused, sh } = await start(t);
  await home.ok("config", "set", "files.quota-mb", "5");
  sh("echo > a; truncate -s 50M b; zip a.zip a b; gzip b");
  await refused("extract", { input: "/Documents/a.zip" }, /quota of 5 MB/);
  await refused("extract", { input: "/Documents/b.gz" }, /quota of 5 MB/);
  await ok("extract", { input: "/Documents/a.zip", entries: ["a"] });
});

test("a ZIP's own count of entries is checked", async (t) => {
  const { home, ok, refused, sh } = await start(t);
  const input = "/Documents/a.zip";
  sh("echo > a; zip -fz a.zip a");
  const zip = fs.readFileSync(home.real(input));
  await ok("list", { input });
  for (const [count, pattern] of [
    [1_000_001, /^too_large: .* over 1,000,000 entries/],
    [2, DAMAGED],
  ]) {
    [24, 32].forEach((at) => zip.writeUInt32LE(count, zip.indexOf("PK\x06\x06") + at));
    home.place(input, zip);
    await refused("extract", { input }, pattern);
  }
});

test("a tar of over 1,000,000 entries is refused", SLOW, async (t) => {
  // Under the sanitizers, a busy machine takes longer than a call waits by default.
  const { home, refused, sh } = await start(t, { fsWriteEnabled: true, defaultTimeout: 55_000 });
  sh("touch a; tar cf a.tar a");
  const header = fs.readFileSync(home.real("/Documents/a.tar")).subarray(0, 512);
  const thousand = gzipSync(Buffer.concat(Array(1000).fill(header)));
  home.place("/Documents/a.tgz", Buffer.concat(Array(1001).fill(thousand)));
  await refused("extract", { input: "/Documents/a.tgz" }, /^too_large: .* 1,000,000 entries/);
});

test("long calls report progress", async (t) => {
  const { home, client, sh } = await start(t);
  const zeros = Buffer.concat(Array(1000).fill(gzipSync(Buffer.alloc(10 << 20))));
  home.place("/Documents/a.gz", zeros);
  sh("truncate -s 10G big");
  for (const [call, total] of [
    ['compress({ inputs: ["/Documents/big"] })', 10 * 2 ** 30],
    ['list({ input: "/Documents/a.gz" })', zeros.length],
  ]) {
    const started = await client.eval(archiveTool(`await archive.${call};`), { waitMs: 0 });
    const { taskId } = started.structuredContent;
    const progress = await until(async () => {
      const result = await client.call("get_call_tool_result", { taskId, waitMs: 0 });
      return result.structuredContent.progress;
    }, "progress arrives");
    assert.equal(progress.total, total);
    await client.call("cancel_task", { taskId });
  }
});
