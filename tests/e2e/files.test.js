// The file tree, as tools and the command line use it.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { after, test } from "node:test";
import { Home, SLOW, execute, fileTool, snapshot, tool } from "./support/home.js";
import { assertError, textOf } from "./support/mcp.js";

const home = new Home();
const client = await home.connect();
await home.ok("files", "path");
after(() => home.close());

const CODE = "const code = (promise) => promise.then(() => 'ok', (error) => error.code);";
const value = (body, metadata, options) =>
  client.value(fileTool(CODE + body, metadata), { waitMs: 60_000, ...options });

// Each runs in an empty folder `dir`, here and on Node 24, and must give the same.
const SNIPPETS = {
  "reading and writing": `
    await fs.writeFile(dir + "/a", "砂\\0場");
    await fs.appendFile(dir + "/a", Buffer.from([255]));
    await fs.appendFile(dir + "/new", "aGk=", "base64");
    await fs.writeFile(dir + "/b", ["one", new Uint16Array([1])]);
    await fs.writeFile(dir + "/c", new Response("streamed").body);
    await fs.writeFile(dir + "/big", Buffer.alloc(3_000_001, "xyz"));
    await fs.copyFile(dir + "/big", dir + "/copy");
    await fs.truncate(dir + "/c", 6);
    await fs.writeFile(dir + "/empty", "");
    const read = (name, options) => fs.readFile(dir + "/" + name, options);
    return [await read("a", "utf8"), await read("a", { encoding: "hex" }), await read("b"), await read("c", "latin1"), await read("new", "utf-8"),
      Buffer.isBuffer(await read("empty")), (await read("copy")).equals(Buffer.alloc(3_000_001, "xyz")), await fs.readFile(new URL("file://" + dir + "/new"), "utf8")];`,
  "file handles": `
    const file = await fs.open(dir + "/a", "w+");
    await file.write("hello ");
    await file.write(Buffer.from("..world.."), 2, 5);
    await file.write("J", 0);
    await file.writev([Buffer.from("\\r\\n"), Buffer.from("two\\n\\nend")]);
    const { bytesRead, buffer } = await file.read(Buffer.alloc(8), 1, 5, 0);
    const { size } = await file.stat();
    await file.sync();
    await file.close();
    const lines = [];
    for await (const line of (await fs.open(dir + "/a")).readLines()) lines.push(line);
    const edit = await fs.open(dir + "/a", "r+");
    await edit.read(Buffer.alloc(2), 0, 2, null);
    await edit.write("LL");
    await edit.truncate(8);
    const rest = await edit.readFile("utf8");
    await edit.close();
    const reader = await fs.open(dir + "/a");
    const log = await fs.open(dir + "/a", "a");
    await log.write("!", 0);
    const codes = [await code(reader.write("x")), await code(log.read(Buffer.alloc(1))), await code(file.stat())];
    const grown = [(await reader.stat()).size, await reader.readFile("utf8")];
    await Promise.all([reader.close(), log.close()]);
    return [bytesRead, buffer, size, lines, rest, codes, grown];`,
  folders: `
    const made = [await fs.mkdir(dir + "/a/b/c", { recursive: true }), await fs.mkdir(dir + "/a/b", { recursive: true })];
    await fs.writeFile(dir + "/a/b/file", "x");
    await fs.utimes(dir + "/a/b/file", 1000, new Date(2000500));
    await fs.cp(dir + "/a", dir + "/x/copy", { recursive: true, preserveTimestamps: true, filter: (from) => !from.endsWith("/c") });
    await fs.rename(dir + "/a", dir + "/moved");
    const all = (await fs.readdir(dir, { recursive: true })).sort();
    const typed = (await fs.readdir(dir + "/moved/b", { withFileTypes: true })).map((entry) => [entry.name, entry.isFile(), entry.isDirectory(), entry.parentPath.slice(dir.length)]);
    const names = [];
    for await (const entry of await fs.opendir(dir)) names.push(entry.name);
    const stats = await fs.stat(dir + "/x/copy/b/file");
    await fs.rm(dir + "/moved", { recursive: true });
    await fs.rm(dir + "/absent", { force: true });
    return [made.map((each) => each?.slice(dir.length)), all, typed, names.sort(), stats.size, stats.mtime, stats.isFile(), await fs.readdir(dir),
      (await fs.mkdtemp(dir + "/t-")).length - dir.length, (await fs.realpath(dir + "/x/../x")).slice(dir.length)];`,
  "error codes": `
    await fs.mkdir(dir + "/folder/inner", { recursive: true });
    await fs.mkdir(dir + "/empty");
    await fs.writeFile(dir + "/file", "x");
    const [folder, file, absent] = ["/folder", "/file", "/absent"].map((name) => dir + name);
    const { message, ...error } = await fs.readFile(absent).catch((error) => ({ ...error, message: error.message }));
    const attempts = [() => fs.readFile(folder), () => fs.writeFile(folder, ""), () => fs.writeFile(absent + "/a", ""), () => fs.writeFile(file + "/a", ""),
      () => fs.writeFile(file, "", { flag: "wx" }), () => fs.writeFile(file, 5), () => fs.writeFile(file, {}), () => fs.mkdir(file), () => fs.mkdir(file, { recursive: true }),
      () => fs.mkdir(absent + "/a"), () => fs.readdir(file), () => fs.readdir(absent), () => fs.rmdir(folder), () => fs.rmdir(file), () => fs.unlink(folder),
      () => fs.unlink(absent), () => fs.rm(folder), () => fs.rm(absent), () => fs.rename(absent, file), () => fs.rename(file, folder), () => fs.rename(folder, file),
      () => fs.rename(dir + "/empty", folder), () => fs.rename(folder, folder + "/inner/a"), () => fs.copyFile(absent, file), () => fs.copyFile(file, file + "2", fs.constants.COPYFILE_EXCL),
      () => fs.copyFile(file, file + "2", fs.constants.COPYFILE_EXCL), () => fs.cp(folder, absent), () => fs.cp(folder, folder + "/a", { recursive: true }), () => fs.open(absent, "r+"),
      () => fs.access(absent), () => fs.access(file, fs.constants.W_OK), () => fs.stat(""), () => fs.stat("a\\0b"), () => fs.stat(), () => fs.stat(dir + "/" + "n".repeat(256)), () => fs.truncate(absent),
      () => fs.writeFile(file, "no", { flag: "r" }), () => fs.rmdir(file, { recursive: true }), () => fs.rename(file, absent + "/"), () => fs.readFile(file + "/"),
      () => fs.appendFile(file, "yz", { flag: undefined }), () => fs.writeFile(file, "X", { flag: fs.constants.O_WRONLY })];
    const codes = [];
    for (const attempt of attempts) codes.push(await code(attempt()));
    return [codes, message.replace(dir, ""), { ...error, path: error.path.slice(dir.length) }, await fs.readFile(file, "utf8")];`,
  "Buffer and path": `
    const path = await import("path");
    const bytes = Buffer.from("砂?>?>", "utf8");
    return [["base64", "base64url", "hex", "latin1", "utf16le", "ascii"].map((name) => [bytes.toString(name), Buffer.from(bytes.toString(name), name).length]),
      Buffer.from("a G-_k=x", "base64"), bytes.toString("utf8", 1, 5), Buffer.concat([bytes, bytes]).indexOf("?>", 6), Buffer.byteLength("砂"), bytes.readUInt16BE(1),
      bytes.subarray(3) instanceof Buffer, bytes.includes(new Uint8Array([63])), path.join("/a", "../b", "c.tar.gz"), path.parse("/a/b.tar.gz"), path.relative("/a/b", "/a/c"), path.default.resolve("/a", "b")];`,
};

const node24 = process.env.SUNABA_NODE24;
for (const [index, [name, snippet]] of Object.entries(SNIPPETS).entries()) {
  test(
    `as in Node 24: ${name}`,
    { skip: node24 ? false : "Node 24 is not here; scripts/test fetches it with micromamba" },
    async () => {
      const body = `${CODE} const { dir } = input; await fs.mkdir(dir); ${snippet}`;
      const source = tool(body, { fsWriteEnabled: true }, 'import fs from "node:fs/promises";');
      const input = `${source} console.log(JSON.stringify(await main({ dir: ${JSON.stringify(path.join(home.scratch, `node${index}`))} })));`;
      const { stdout, stderr } = await execute(node24, ["--input-type=module"], { input, env: {} });
      assert.ok(stdout, stderr);
      assert.deepEqual(
        await client.value(source, { arguments: { dir: `/Documents/${index}` } }),
        JSON.parse(stdout),
      );
    },
  );
}

test("reading needs fsEnabled, and writing fsWriteEnabled", async () => {
  home.place("/Documents/gate", "x");
  const body = `return [await code(fs.readFile("/Documents/gate")), await code(fs.readdir("/")), await code(fs.writeFile("/Temp/a", "")), await code(fs.open("/Documents/gate", "r+")), await code(fs.rm("/Temp/a"))];`;
  const denied = "permission_denied";
  assert.deepEqual(await value(body, {}), Array(5).fill(denied));
  assert.deepEqual(await value(body, { fsEnabled: true }), ["ok", "ok", denied, denied, "ENOENT"]);
  assert.deepEqual(await value(body), Array(5).fill("ok"));
  assertError(
    await client.eval(fileTool("await fs.writeFile('/Temp/a', '');", { fsEnabled: true })),
    denied,
    /fsWriteEnabled: true\nAt line 3/,
  );
  assertError(
    await client.eval(tool("readFileSync('/Temp/a');", {}, 'import { readFileSync } from "fs";')),
    "tool_error",
    /await readFile\(\)/,
  );
});

test("no path leaves the tree, and links are not followed", async () => {
  const secret = home.file("outside/secret", "hunter2");
  fs.symlinkSync(secret, home.real("/Documents/link"));
  fs.symlinkSync(path.dirname(secret), home.real("/Documents/folder-link"));
  fs.linkSync(secret, home.real("/Documents/hard"));
  execFileSync("mkfifo", [home.real("/Documents/fifo")]);

  const outcomes = await value(`
    await fs.appendFile("/Documents/hard", "!");
    return [await fs.readdir("/Documents/../.."), ...await Promise.all([fs.readFile(${JSON.stringify(secret)}), fs.readFile("/../sunaba.db"), fs.readFile("../../config.ini"),
      fs.readFile("/Documents/link"), fs.writeFile("/Documents/link", ""), fs.readFile("/Documents/folder-link/secret"), fs.readdir("/Documents/folder-link"),
      fs.readFile("/Documents/fifo"), fs.symlink("/", "/Temp/l"), fs.writeFile("/top", ""), fs.mkdir("/home/me", { recursive: true }), fs.rm("/Documents", { recursive: true }),
      fs.rename("/Images", "/Temp/i"), fs.readFile("/Documents/hard")].map(code))];`);
  assert.deepEqual(outcomes, [
    ["Audios", "Documents", "Downloads", "Images", "Temp", "Videos"],
    ...[
      "ENOENT",
      "ENOENT",
      "ENOENT",
      "ELOOP",
      "ELOOP",
      "ELOOP",
      "ELOOP",
      "EACCES",
      "EPERM",
      "EACCES",
      "EACCES",
      "EACCES",
      "EACCES",
      "ok",
    ],
  ]);
  assert.equal(fs.readFileSync(secret, "utf8"), "hunter2");
  assertError(
    await client.eval(fileTool("await fs.readFile('/home/me/a.txt');")),
    "tool_error",
    /ENOENT.*sunaba files share/,
  );
});

test("a shared folder can be read, and no more", async () => {
  const file = home.file("project/src/a.txt", "shared");
  fs.symlinkSync(home.scratch, path.join(home.scratch, "project/up"));
  await home.ok("files", "share", "project", "work");
  const body = `return [await fs.readFile("/Shared/work/src/a.txt", "utf8"), await fs.readdir("/Shared"), (await fs.readdir("/")).includes("Shared"),
    ...await Promise.all([fs.writeFile("/Shared/work/src/a.txt", ""), fs.rm("/Shared/work/src", { recursive: true }), fs.rename("/Shared/work/src", "/Temp/s"),
      fs.readdir("/Shared/work/up/home"), fs.readdir("/Shared/work/../other"), fs.cp("/Shared/work/src", "/Temp/src", { recursive: true })].map(code))];`;
  assert.deepEqual(await value(body), [
    "shared",
    ["work"],
    true,
    "EACCES",
    "EACCES",
    "EACCES",
    "ELOOP",
    "ENOENT",
    "ok",
  ]);
  assert.equal(fs.readFileSync(file, "utf8"), "shared");

  assert.match(
    (await home.cli("files", "share", home.scratch, "all")).stderr,
    /holds Sunaba's own data/,
  );
  await home.ok("files", "unshare", "work");
  assert.deepEqual(await value(`return [await code(fs.readFile("/Shared/work/src/a.txt"))];`), [
    "ENOENT",
  ]);
});

test("writeFile replaces a file whole or not at all", async () => {
  home.place("/Documents/whole", "before");
  const parts =
    "async function* parts() { yield 'part'; await input.then; throw new Error('dry'); }";
  assertError(
    await client.eval(fileTool(`${parts} await fs.writeFile("/Documents/whole", parts());`)),
    "tool_error",
    /dry/,
  );
  const spinning = `await fs.writeFile("/Documents/whole", (function* () { yield "part"; for (;;); })());`;
  assertError(
    await client.eval(fileTool(spinning, { fsWriteEnabled: true, defaultTimeout: 1000 })),
    "timeout",
  );
  assert.equal(fs.readFileSync(home.real("/Documents/whole"), "utf8"), "before");
  assert.deepEqual(fs.readdirSync(path.join(home.folder, "staging")), []);
});

test("256 files may be open, and any number of operations may be started", async () => {
  const outcome = await value(`
    await fs.mkdir("/Temp/many");
    const names = Array.from({ length: 2000 }, (_, i) => "/Temp/many/" + i);
    await Promise.all(names.map((name) => fs.writeFile(name, name)));
    const same = (await Promise.all(names.map((name) => fs.readFile(name, "utf8")))).every((text, i) => text === names[i]);
    const handles = await Promise.all(names.slice(0, 256).map((name, i) => fs.open(name, i % 2 ? "r" : "r+")));
    const full = await code(fs.open(names[256]));
    await handles[0].close();
    return [same, full, await code(fs.open(names[256]))];`);
  assert.deepEqual(outcome, [true, "EMFILE", "ok"]);

  const leaveOpen = `return (await Promise.all(Array.from({ length: 200 }, () => fs.open("/Temp/many/0")))).length;`;
  for (let script = 0; script < 2; script++) {
    assert.equal(await value(leaveOpen, undefined, { sandboxId: "careless" }), 200);
  }
});

test("a run may make 100,000 files and folders", SLOW, async (t) => {
  const root = fs.mkdtempSync("/dev/shm/sunaba-test-");
  const own = Home.for(t);
  t.after(() => fs.rmSync(root, { recursive: true }));
  own.file("home/config.ini", `[files]\nroot=${root}\n`);
  const body = `for (let i = 0; i < 100000; i += 500) await Promise.all(Array.from({ length: 500 }, (_, j) => fs.writeFile("/Temp/" + (i + j), "")));
    await fs.writeFile("/Temp/0", "again");
    await fs.writeFile("/Temp/more", "");`;
  const result = await (await own.connect()).eval(fileTool(body), { waitMs: 200_000 });
  assertError(result, "tool_error", /ENOSPC.*'\/Temp\/more'.*100000/);
  const { receipt } = await own.json("task", result._meta["sunaba/taskId"]);
  assert.equal(receipt.truncated, true);
  assert.ok(receipt.filesWritten.length > 1000 && receipt.filesWritten.length <= 10_000);
});

test("a folder of any name counts towards the quota", async (t) => {
  const own = Home.for(t);
  await own.ok("config", "set", "files.quota-mb", "3");
  await own.ok("stop");
  own.place("/Documents/.sunaba/large", Buffer.alloc(2 << 20, 1));
  const ownClient = await own.connect();
  const write = (bytes) =>
    ownClient.eval(fileTool(`await fs.writeFile("/Temp/a", new Uint8Array(${bytes}).fill(1));`));

  assertError(await write(2 << 20), "tool_error", /ENOSPC.*quota of 3 MB/);
  assert.equal((await write(1 << 19)).isError, false);
});

test("writes stop at the quota, where kept files count until the user purges them", async (t) => {
  const own = Home.for(t);
  await own.ok("config", "set", "files.quota-mb", "3");
  const ownClient = await own.connect();
  const write = (name, mb, byte = 1) =>
    ownClient.eval(
      fileTool(`await fs.writeFile("${name}", new Uint8Array(${mb} * 2 ** 20).fill(${byte}));`),
    );

  assertError(await write("/Temp/a", 4), "tool_error", /ENOSPC.*quota of 3 MB/);
  assertError(
    await ownClient.eval(
      fileTool(`await (await fs.open("/Temp/sparse", "w")).write("x", 2 ** 40);`),
    ),
    "tool_error",
    /ENOSPC/,
  );
  for (let i = 0; i < 4; i++) {
    assert.equal((await write("/Temp/a", 1.4)).isError, false);
  }
  await ownClient.eval(fileTool("await fs.rm('/Temp/a');"));

  await write("/Documents/a", 1.4);
  const second = await write("/Documents/a", 1.4, 2);
  assertError(await write("/Documents/b", 1), "tool_error", /ENOSPC.*sunaba files purge/);
  assertError(
    await ownClient.eval(fileTool("await fs.truncate('/Documents/a', 1e6);")),
    "tool_error",
    /cannot be kept for undo/,
  );
  assert.equal(fs.statSync(own.real("/Documents/a")).size, Math.floor(1.4 * 2 ** 20));

  // Neither does a write that could never fit cost anything, nor an append a copy.
  own.sql(`UPDATE tasks SET ended_ms = ended_ms - 25 * 3600 * 1000`);
  assertError(
    await ownClient.eval(fileTool(`await (await fs.open("/Temp/t", "w")).truncate(1e12);`)),
    "tool_error",
    /ENOSPC/,
  );
  const appended = await ownClient.eval(fileTool("await fs.appendFile('/Documents/a', 'x');"));
  assert.equal(appended.isError, false);

  assert.deepEqual(
    (await ownClient.ok("undo_task", { taskId: appended._meta["sunaba/taskId"] })).restored,
    ["/Documents/a"],
  );
  assertError(await write("/Documents/b", 1), "tool_error", /ENOSPC/);
  assert.match(await own.ok("files", "usage"), /kept for undo.*sunaba files purge/);
  await own.ok("files", "purge", "--older-than", "2d");
  assert.match(await own.ok("undo", second._meta["sunaba/taskId"], "--dry-run"), /^Would restore/);
  assert.match(await own.ok("files", "purge", "--older-than", "1d"), /^Freed 1\.\d MB/);
  assert.equal((await write("/Documents/b", 1)).isError, false);
  assert.match(
    (await ownClient.ok("undo_task", { taskId: second._meta["sunaba/taskId"] })).skipped[0].reason,
    /no longer kept/,
  );
});

test("the reply links to the files written, by folder past 20, and the receipt lists them", async () => {
  home.place("/Documents/source", "x");
  const result = await client.eval(
    fileTool(
      `await fs.copyFile("/Documents/source", "/Temp/draft"); await fs.rename("/Temp/draft", "/Documents/請求 1"); throw new Error();`,
    ),
  );
  assert.deepEqual(result.content.slice(1), [
    {
      type: "resource_link",
      uri: `sunaba://${encodeURI("/Documents/請求 1")}`,
      name: "/Documents/請求 1",
    },
  ]);
  assert.match(
    await home.ok("task", result._meta["sunaba/taskId"]),
    /Read: \/Documents\/source\nWrote: \/Documents\/請求 1\n(?!Removed)/,
  );

  const many = await client.eval(
    fileTool(
      `await fs.mkdir("/Images/set"); for (let i = 0; i < 21; i++) await fs.writeFile("/Images/set/" + i, "");`,
    ),
  );
  assert.deepEqual(
    many.content.map(({ name, description }) => [name, description]),
    [["/Images/set", "21 files written"]],
  );
});

test("a 20 MB file reaches a tool through files put and $file, and none of it enters the conversation", async () => {
  const bytes = randomBytes(20 << 20);
  assert.equal(
    await home.ok("files", "put", home.file("請求書 1.pdf", bytes)),
    "/Documents/請求書 1.pdf\n",
  );
  const upload = {
    type: "string",
    contentEncoding: "base64",
    contentMediaType: "application/pdf",
    maxLength: 30_000_000,
  };
  const inputSchema = {
    properties: { file: upload, small: { type: "array", items: { ...upload, maxLength: 4 } } },
  };
  await client.install(
    tool(
      "const bytes = Buffer.from(input.file, 'base64'); return [bytes.length, bytes.subarray(-8).toString('hex'), input.small];",
      { name: "receive", inputSchema },
    ),
  );

  const $file = "/Documents/請求書 1.pdf";
  home.place("/Temp/tiny", "hi");
  const result = await client.call("receive", {
    file: { $file },
    small: [{ $file: "/Temp/tiny" }, "data:text/plain;base64,aG\nk="],
  });
  assert.deepEqual(JSON.parse(textOf(result)), [
    bytes.length,
    bytes.subarray(-8).toString("hex"),
    ["aGk=", "aGk="],
  ]);
  assertError(
    await client.call("receive", { file: { $file: "/Documents/absent" } }),
    "not_found",
    /arguments\.file/,
  );
  assertError(
    await client.call("receive", { small: [{ $file }] }),
    "invalid_arguments",
    /maxLength/,
  );
  assertError(
    await client.call("receive", { file: "/Documents/a.pdf" }),
    "invalid_arguments",
    /\$file/,
  );
});

test("files put and get copy folders, and overwrite only with --force", async () => {
  home.file("album/a/one.txt", "1");
  const two = home.file("album/two.txt", "2");
  assert.equal(await home.ok("files", "put", "album", "/Images"), "/Images/album\n");
  assert.equal(await home.ok("files", "ls", "/Images/album"), "a/\ntwo.txt\n");

  fs.writeFileSync(two, "changed");
  assert.match((await home.cli("files", "put", two, "/Images/album")).stderr, /^EEXIST: .*--force/);
  await home.ok("files", "get", "/Images/album", "out");
  assert.deepEqual(snapshot(path.join(home.scratch, "out")), {
    "/a": null,
    "/a/one.txt": "1",
    "/two.txt": "2",
  });

  await home.ok("files", "put", two, "/Images/album/two.txt", "--force");
  assert.match(
    (await home.cli("files", "get", "/Images/album/two.txt", "out")).stderr,
    /^EEXIST: .*--force/,
  );
  await home.ok("files", "get", "/Images/album/two.txt", "out", "--force");
  assert.equal(fs.readFileSync(path.join(home.scratch, "out/two.txt"), "utf8"), "changed");
  assert.match(
    (await home.cli("files", "put", home.real("/Images"), "/Images/backup")).stderr,
    /into itself/,
  );
  assert.match(
    (await home.cli("files", "get", "/Images/absent")).stderr,
    /^ENOENT: \/Images\/absent: No such file/,
  );
});

test("a standard folder that the user has removed comes back", async () => {
  fs.rmSync(home.real("/Audios"), { recursive: true });
  assert.deepEqual(
    await value(`await fs.writeFile("/Audios/a", ""); return fs.readdir("/Audios");`),
    ["a"],
  );
});

test("files.root moves the tree, also to another file system", async (t) => {
  const own = Home.for(t);
  const root = fs.mkdtempSync("/dev/shm/sunaba-test-");
  t.after(() => fs.rmSync(root, { recursive: true }));
  own.file("home/config.ini", `[files]\nroot=${root}\n`);
  assert.equal(await own.ok("files", "path"), `${root}\n`);

  fs.writeFileSync(path.join(root, "Documents/a"), "before");
  const ownClient = await own.connect();
  const result = await ownClient.eval(
    fileTool(
      `${CODE} await fs.rm("/Documents/a"); return [(await fs.readdir("/")).length, await code(fs.readdir("/.sunaba/kept"))];`,
    ),
  );
  assert.equal(result.content[0].text, '[6,"ENOENT"]');
  await ownClient.ok("undo_task", { taskId: result._meta["sunaba/taskId"] });
  assert.equal(fs.readFileSync(path.join(root, "Documents/a"), "utf8"), "before");
});

test("what a run frees can be used again at once, however often", async (t) => {
  const own = Home.for(t);
  await own.ok("config", "set", "files.quota-mb", "3");
  const body = `const big = new Uint8Array(2 ** 21);
    for (let i = 0; i < 10; i++) {
      await fs.writeFile("/Temp/a", big);
      await fs.truncate("/Temp/a", 0);
      await fs.writeFile("/Temp/b", big);
      await fs.rename("/Temp/a", "/Temp/b");
      await fs.writeFile("/Temp/c", big);
      await fs.rm("/Temp/c");
    }
    await fs.writeFile("/Temp/a", big);
    return fs.writeFile("/Temp/d", big).catch((error) => error.code);`;
  assert.equal((await (await own.connect()).eval(fileTool(body))).content[0].text, "ENOSPC");
  assert.equal(fs.statSync(own.real("/Temp/a")).size, 2 ** 21);
});
