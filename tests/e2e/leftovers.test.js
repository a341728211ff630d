// What is under way when main() ends: file work is finished, and the rest is named.

import assert from "node:assert/strict";
import fs from "node:fs";
import http from "node:http";
import { after, test } from "node:test";
import zlib from "node:zlib";
import { Home, tool } from "./support/home.js";
import { assertError, textOf } from "./support/mcp.js";
import { listen } from "./support/servers.js";

const ROWS = Array.from({ length: 200_000 }, (_, i) => `row ${i}\n`).join("");

const site = await listen(
  http.createServer((request, response) => {
    const half = ROWS.length >> 1;
    if (!request.url.startsWith("/silent")) {
      response.write(ROWS.slice(0, request.url === "/endless" ? 10 : half));
    }
    if (request.url === "/rows") {
      setTimeout(() => response.end(ROWS.slice(half)), 30);
    } else if (request.url === "/cut") {
      setTimeout(() => response.destroy(), 30);
    }
  }),
);
const HOST = `127.0.0.1:${site.port}`;
const home = new Home();
await home.ok("config", "set", "network.allow-private", "127.0.0.1");
await home.ok("config", "set", "approval.file-hosts", HOST);
await home.useKeyFile();
const client = await home.connect();
after(() => (site.close(), home.close()));
home.place("/Documents/rows", ROWS);

const IMPORTS = [
  'import fs from "node:fs"; import fsp from "node:fs/promises"; import zlib from "node:zlib";',
  'import crypto from "node:crypto"; import readline from "node:readline";',
  'import { PassThrough, Readable, Writable } from "node:stream";',
  'import { pipeline } from "node:stream/promises"; import timers from "node:timers/promises";',
  'import { archive, tool } from "@deeptask/sandbox";',
  `const site = "http://${HOST}", IN = "/Documents/rows", OUT = "/Documents/out";`,
  "const sleep = timers.setTimeout;",
].join(" ");
const GRANTS = { fsWriteEnabled: true, networkEnabled: true, domainsAllowed: [HOST] };

/** The body is on line 3. */
const script = (body, metadata) =>
  tool(
    `const rows = await fsp.readFile(IN, "utf8");\n${body}`,
    { ...GRANTS, ...metadata },
    IMPORTS,
  ).replace("\n", " ");
const written = () => fs.readFileSync(home.real("/Documents/out"));

/** Gives the reply, with the notices of its receipt. */
async function run(body, options, metadata) {
  home.place("/Documents/out", "old");
  const reply = await client.eval(script(body, metadata), { waitMs: 50_000, ...options });
  const [{ taskId }] = (await home.json("history")).tasks;
  const { receipt } = await home.json("task", taskId);
  return { ...reply, notices: receipt.notices ?? [] };
}

const FINISHED = {
  "a write stream": "const w = fs.createWriteStream(OUT); w.write(rows); w.end();",
  "a callback": "fs.writeFile(OUT, rows, () => {});",
  "a chain of callbacks":
    'fs.readFile(IN, (_, data) => fs.writeFile(OUT + "2", data, () => fs.rename(OUT + "2", OUT, () => {})));',
  "a chain of promises":
    "fsp.rm(OUT).then(() => fsp.readFile(IN)).then((data) => fsp.appendFile(OUT, data));",
  "many promises":
    "await fsp.rm(OUT); rows.match(/[^]{1,9000}/g).forEach(async (part) => await fsp.appendFile(OUT, part));",
  "a file handle":
    'fsp.open(OUT, "w").then(async (file) => { await file.write(rows.slice(0, 9)); await file.write(rows.slice(9)); });',
  copyFile: "fsp.copyFile(IN, OUT);",
  "a pipe through zlib":
    "fs.createReadStream(IN).pipe(zlib.createGzip()).pipe(zlib.createGunzip()).pipe(fs.createWriteStream(OUT));",
  "a pipeline through a cipher": `const keys = ["aes-128-ctr", Buffer.alloc(16), Buffer.alloc(16)];
    pipeline(fs.createReadStream(IN), crypto.createCipheriv(...keys), crypto.createDecipheriv(...keys), fs.createWriteStream(OUT));`,
  "the callbacks of zlib and crypto":
    "zlib.gzip(rows, (_, packed) => crypto.randomBytes(1, () => fs.writeFile(OUT, zlib.gunzipSync(packed), () => {})));",
  "a read stream's events":
    'const all = []; fs.createReadStream(IN).on("data", (chunk) => all.push(chunk)).on("end", () => fsp.writeFile(OUT, all));',
  "a body in a pipeline":
    'pipeline((await fetch(site + "/rows")).body, fs.createWriteStream(OUT));',
  "a body in a pipe":
    'Readable.fromWeb((await fetch(site + "/rows")).body).pipe(fs.createWriteStream(OUT));',
  "a body in a web pipe":
    '(await fetch(site + "/rows")).body.pipeTo(Writable.toWeb(fs.createWriteStream(OUT)));',
  "a body in writeFile": 'fsp.writeFile(OUT, (await fetch(site + "/rows")).body);',
  "a request for an open file":
    'const w = fs.createWriteStream(OUT); fetch(site + "/rows").then(async ({ body }) => { for await (const chunk of body) w.write(chunk); w.end(); });',
  "a source that pauses":
    "pipeline(async function* () { yield rows.slice(0, 9); await sleep(30); yield rows.slice(9); }, fs.createWriteStream(OUT));",
  "a listener of beforeExit": 'process.on("beforeExit", () => fsp.writeFile(OUT, rows));',
};

for (const [name, body] of Object.entries(FINISHED)) {
  test(`it finishes ${name}`, async () => {
    for (const sandboxId of [undefined, "kept"]) {
      const reply = await run(`${body} return "saved";`, { sandboxId });
      assert.deepEqual([reply.isError, reply.content[0].text, reply.notices], [false, "saved", []]);
      assert.ok(written().toString() === ROWS, `${written().length} bytes`);
    }
  });
}

test("an installed tool's writes, state and secrets are finished, and their output is kept", async () => {
  await client.install(
    script(
      `if (input.read) return [await tool.state.get("b"), (await tool.secrets.get("key")).length];
      tool.state.set("a", 1).then(() => tool.state.set("b", 2)).then(() => tool.secrets.set("key", "hunter2hunter2"));
      pipeline(fs.createReadStream(IN), zlib.createGzip(), fs.createWriteStream(OUT)).then(() => console.log("packed"));`,
      { name: "lazy", inputSchema: { properties: { read: { type: "boolean" } } } },
    ),
  );
  assert.equal((await client.call("lazy", {})).content[0].text, "Console output:\npacked\n");
  assert.ok(zlib.gunzipSync(written()).toString() === ROWS);
  assert.equal((await client.call("lazy", { read: true })).content[0].text, "[2,14]");
});

test("the failure of such work fails the run, or is named if the tool catches it", async () => {
  const cut = 'pipeline((await fetch(site + "/cut")).body, fs.createWriteStream(OUT))';
  for (const [body, pattern] of [
    ['fsp.writeFile("/Documents/no/out", rows)', /ENOENT/],
    ['fs.createWriteStream("/Documents/no/out").end(rows)', /ENOENT/],
    ['fs.writeFile("/Documents/no/out", rows, (error) => { throw error; })', /ENOENT/],
    [cut, /fetch failed/],
  ]) {
    assertError(await run(`${body}; return "saved";`), "tool_error", pattern);
  }

  for (const body of [
    'fs.writeFile("/Documents/no/out", rows, () => {})',
    `${cut}.catch(() => {})`,
  ]) {
    const { isError, notices } = await run(body);
    assert.equal(isError, false);
    assert.match(
      notices.join(),
      /^A write failed after main\(\) had returned: (ENOENT|fetch failed)/,
    );
  }
  assert.deepEqual(
    (await run('await fsp.writeFile("/Documents/no/out", "").catch(() => {});')).notices,
    [],
  );
});

test("a capability's outputs are finished, and its failure fails the run", async () => {
  const packed = await run('archive.compress({ inputs: [IN], output: "/Documents/rows.zip" });');
  assert.deepEqual([packed.isError, packed.notices], [false, []]);
  const unpacked = await run(
    'archive.extract({ input: "/Documents/rows.zip" }).then(({ files }) => fsp.copyFile(files[0], OUT));',
  );
  assert.deepEqual([unpacked.isError, unpacked.notices], [false, []]);
  assert.ok(written().toString() === ROWS);

  const missing = 'archive.extract({ input: "/Documents/none.zip" });';
  assertError(await run(missing), "tool_error", /archive\.extract failed after main.*none\.zip/);
  assert.equal((await run(`await ${missing}`)).isError, false);
});

test("a timer in a sandbox that lives on is not dropped", async () => {
  const options = { sandboxId: "timers" };
  const left = await run("globalThis.later = sleep(300, 'fired');", options);
  assert.deepEqual(left.notices, []);
  assert.equal(textOf(await run("return later;", options)), "fired");
});

test("it is finished within the run's limits", async () => {
  const body = 'pipeline((await fetch(site + "/endless")).body, fs.createWriteStream(OUT));';
  assertError(await run(body, {}, { defaultTimeout: 1000 }), "timeout");
});

test("when main() throws, what is at hand is written, and the error is kept", async () => {
  const thrown = 'throw new Error("mine");';
  assertError(await run(`fs.createWriteStream(OUT).end(rows); ${thrown}`), "tool_error", /mine/);
  assert.ok(written().toString() === ROWS);

  const waiting = await run(
    `pipeline((await fetch(site + "/endless")).body, fs.createWriteStream(OUT)); ${thrown}`,
  );
  assertError(waiting, "tool_error", /mine/);
  assert.match(waiting.notices[0], /may be incomplete: \/Documents\/out\./);

  const endless = await run(`(async () => { for (;;) await fsp.stat(IN); })(); ${thrown}`);
  assertError(endless, "tool_error", /mine/);
  assert.match(endless.notices[0], /an operation on a file/);
});

test("what is dropped is named", async () => {
  const request = `a request to ${HOST}`;
  for (const [body, ...names] of [
    ['fetch(site + "/silent?key=1");', request],
    ['(await fetch(site + "/endless")).text();', request],
    ["setTimeout(() => fsp.writeFile(OUT, rows), 60000);", "setTimeout at line 3"],
    ["sleep(60000); await Promise.race([sleep(1), sleep(60000)]);", "setTimeout at line 3"],
    ["setInterval(() => fsp.appendFile(OUT, rows), 1); await sleep(20);", "setInterval at line 3"],
    ["(function again() { setImmediate(again); })();", "setImmediate at line 3"],
    ["archive.list({ input: IN });", "archive.list"],
    ["fs.createWriteStream(OUT).write(rows);", "/Documents/out"],
    [
      "const log = new PassThrough(); log.pipe(fs.createWriteStream(OUT)); setTimeout(() => log.end(), 60000);",
      ...["/Documents/out", "setTimeout at line 3"],
    ],
    [
      'pipeline(timers.setInterval(1, "tick"), fs.createWriteStream(OUT));',
      ...["/Documents/out", "setInterval at line 3"],
    ],
    ['fs.createWriteStream(OUT); fetch(site + "/silent?");', ...["/Documents/out", request]],
  ]) {
    const { isError, notices } = await run(body);
    assert.equal(isError, false, body);
    assert.deepEqual(
      notices.map((notice) => /: (.*?)\. /.exec(notice)[1]),
      names,
      body,
    );
  }
});

test("what is harmless is not", async () => {
  for (const body of [
    "AbortSignal.timeout(60000);",
    "setTimeout(() => {}, 60000).unref();",
    'await fetch(site + "/endless");',
    'await (await fetch(site + "/endless")).body.getReader().read();',
    'const stop = new AbortController(); fetch(site + "/silent", stop).catch(() => {}); stop.abort();',
    "await Promise.race([fsp.stat(IN), new Promise((_, reject) => setTimeout(reject, 60000))]);",
    "await Promise.race([sleep(60000), sleep(1)]);",
    "for await (const tick of timers.setInterval(1)) break;",
    'await (await fsp.open(OUT, "w")).write(rows);',
    'await new Promise((resolve) => fs.createWriteStream(OUT, { autoClose: false }).end("", resolve));',
  ]) {
    const { isError, notices } = await run(body);
    assert.deepEqual([isError, notices], [false, []], body);
  }
});

test("the rest of a file is not read for a loop over its lines that was left", async () => {
  const { content } = await run(`
    const file = fs.createReadStream(IN).on("end", () => console.log("read it all"));
    for await (const line of readline.createInterface(file)) return line;`);
  assert.deepEqual(
    content.map(({ text }) => text),
    ["row 0"],
  );
});

test("process.exitCode fails its run, and the exit event comes last", async () => {
  const options = { sandboxId: "exits" };
  const failed = await run(
    `process.on("exit", (code) => console.log("exit", code));
    fsp.stat(IN).then(() => (process.exitCode = 2));
    return "partly";`,
    options,
  );
  assert.deepEqual([failed.isError, failed.content[0].text], [true, "partly"]);
  assert.match(textOf(failed), /Console output:\nexit 2\n/);
  assert.match(failed.notices[0], /process\.exitCode to 2/);

  const next = await run('return "fine";', options);
  assert.deepEqual([next.isError, textOf(next)], [false, "fine"]);
});
