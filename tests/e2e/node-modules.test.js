// Node's modules and the libraries. Each snippet must give the same here and on Node 24.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { Home, tool } from "./support/home.js";
import { NEEDS_NODE24, runOnNode24, testAgainstNode24 } from "./support/node24.js";

const home = new Home();
const client = await home.connect();
after(() => home.close());

const MODULES =
  `assert assert/strict buffer crypto events fs fs/promises module os path path/posix perf_hooks process
  querystring readline readline/promises stream stream/consumers stream/promises stream/web string_decoder timers
  timers/promises url util util/types zlib async_hooks console constants diagnostics_channel domain path/win32 punycode
  sys tty`.split(/\s+/);

test("each module loads first, by either name, and its default has its named exports", async () => {
  for (const name of MODULES) {
    const source = tool(
      `const dynamic = await import("${name}");
       const names = Object.keys(all).filter((key) => key !== "default");
       return [dynamic === all, names.length > 0, names.filter((key) => whole[key] !== all[key])];`,
      undefined,
      `import whole, * as all from "node:${name}";`,
    );
    assert.deepEqual(await client.value(source), [true, true, []], name);
  }
});

testAgainstNode24(
  client,
  {
    "the order of ticks, microtasks, immediates and timers": `
      const order = [];
      const queueAll = (where) => {
        setTimeout(() => order.push(where + " timeout"));
        for (const start = Date.now(); Date.now() < start + 3; );
        setImmediate(() => { order.push(where + " immediate"); process.nextTick(() => order.push("its tick")); });
        setImmediate(() => order.push(where + " second immediate"));
        Promise.resolve().then(() => { order.push(where + " promise"); process.nextTick(() => order.push("tick of promise")); });
        queueMicrotask(() => order.push(where + " microtask"));
        process.nextTick((word) => { order.push(word); queueMicrotask(() => order.push("microtask of tick")); process.nextTick(() => order.push("tick of tick")); }, where + " tick");
      };
      const settled = () => sleep(30).then(() => sleep(1));
      await new Promise((resolve) => setTimeout(() => resolve(queueAll("in a timer"))));
      await settled();
      queueAll("after await");
      await settled();
      return order;`,
    "listeners for uncaught errors": `
      const heard = [];
      process.once("unhandledRejection", (reason, promise) => heard.push([reason, promise instanceof Promise]));
      process.on("uncaughtException", (error, origin) => heard.push([error.message, origin]));
      const late = Promise.reject("handled in a tick");
      process.nextTick(() => late.catch(() => {}));
      Promise.reject("first");
      await sleep(5);
      Promise.reject(new Error("second"));
      setTimeout(() => { throw new Error("third"); });
      await sleep(20);
      return heard;`,
    buffer: `
      const encodings = ["utf8", "UTF-8", "hex", "base64", "base64url", "latin1", "binary", "ascii", "utf16le", "ucs-2"];
      const bytes = Buffer.from([0, 65, 0xe7, 0xa0, 0x82, 0xfb, 0xff]);
      const target = new Uint8Array(3);
      const written = Buffer.alloc(6);
      return [encodings.map((name) => [bytes.toString(name), bytes.toString(name, 1, 4), [...Buffer.from("4a6Fé砂-_z", name)], Buffer.byteLength("4a6F", name)]),
        bytes.copy(target, 1), [...target], written.write("砂砂", 1), written, Buffer.alloc(5, "6162", "hex"), bytes.subarray(1).readUInt16BE(0), bytes.indexOf("砂"),
        Buffer.concat([bytes, target], 8), Buffer.compare(bytes, target), Buffer.copyBytesFrom(new Uint16Array([1, 2]), 1), bytes.subarray(1) instanceof Buffer,
        buffer.isUtf8(bytes), buffer.isUtf8(bytes.subarray(0, 5)), buffer.isAscii(bytes), buffer.transcode(Buffer.from("é砂"), "utf8", "latin1"),
        await Promise.all([() => Buffer.from(5), () => Buffer.from(), () => Buffer.from("a", "sjis"), () => bytes.toString("sjis"), () => Buffer.alloc(-1), () => Buffer.alloc("1"),
          () => bytes.readUInt32LE(5), () => bytes.writeUInt8(256)].map(codeOf))];`,
    path: `
      const paths = ["", ".", "/", "a/b/../c.tar.gz", "/a//b/", ".env", "../a.", "/a/b.c/"];
      return [["normalize", "dirname", "basename", "extname", "parse", "isAbsolute"].map((name) => paths.map((each) => path[name](each))),
        path.relative("/a/b", "/a/c/d"), path.format({ name: "a", ext: "txt" }), path.matchesGlob("a/b/c.md", "**/*.{md,txt}"), path.matchesGlob("a/b.md", "*.md"),
        path.win32.basename("C:\\\\a\\\\b.txt"), await codeOf(() => path.join("a", undefined)), await codeOf(() => path.extname(1))];`,
    "url and querystring": `
      const full = new URL("https://user:pw@xn--bcher-kva.example/a?b#c");
      return [{ ...url.parse("HTTP://u:p@Example.com:8080/a b?x=1&x=2#h", true) }, url.resolve("http://a.test/b/c", "../d"), url.format({ protocol: "https", hostname: "a.test", query: { a: "砂" } }),
        url.format(full, { unicode: true, auth: false, fragment: false }), url.domainToASCII("Bücher.example"), url.domainToUnicode("xn--bcher-kva.example"), url.domainToASCII("a b"),
        ["/a b/砂#?%.txt", "/a/", "/a\\\\b[~]"].map((each) => url.pathToFileURL(each).href), url.fileURLToPath("file:///a%20b"), url.URL === URL,
        querystring.parse("a=1&a=2&b=%E7%A0%82+x&c&d=%zz"), querystring.stringify({ a: [1, 2], b: "砂 '", c: null }), querystring.unescape("%e7%a0"),
        await codeOf(() => new URL("nope")), await codeOf(() => url.fileURLToPath("http://a.test/")), await codeOf(() => { full.href = "nope"; })];`,
    util: `
      const mime = new util.MIMEType("Text/HTML; Charset=UTF-8");
      const viaCallback = await new Promise((resolve) => util.callbackify(async (n) => n + 1)(1, (...args) => resolve(args)));
      const samples = [new Date(), /a/, new Map(), new Set(), Promise.resolve(), new TypeError(), new Uint8Array(), new DataView(new ArrayBuffer(1)), new ArrayBuffer(1), async () => {},
        function* () {}, (function* () {})(), Object(1), Object(""), Object(1n), Object(Symbol()), new WeakMap(), new Map().keys(), Object.create(Date.prototype), null];
      const checks = ["Date", "RegExp", "Map", "Set", "Promise", "NativeError", "TypedArray", "Uint8Array", "DataView", "AnyArrayBuffer", "AsyncFunction", "GeneratorFunction", "GeneratorObject", "BoxedPrimitive", "WeakMap", "MapIterator"];
      return [await util.promisify((a, done) => done(null, a))(1), await util.promisify(setTimeout)(1, "value"), viaCallback, await codeOf(() => util.promisify(5)),
        samples.map((sample) => checks.filter((name) => util.types["is" + name](sample))), util.format("%s %d %j %o", "a", "5", { a: 1 }, [1]),
        util.parseArgs({ args: ["-v", "--name=a", "b"], options: { v: { type: "boolean", short: "v" }, name: { type: "string" } }, allowPositionals: true }),
        (await codeOf(() => util.parseArgs({ args: ["--no"] })))[1], mime.essence, mime.params.get("charset"), mime.params.get("x"), mime, await codeOf(() => new util.MIMEType("x")),
        Object.entries(util.parseEnv('# note\\nZ=1 # one\\r\\nexport B = "a\\\\nb #"\\nC=\\'x\\ny\\'\\nD=\\nnothing\\nZ=a=b')),
        util.styleText("red", "a"), util.styleText(["bold", "red"], "a", { validateStream: false }), util.stripVTControlCharacters("\\x1b[1ma")];`,
    "deep equality": `
      const cyclic = () => { const value = { list: [] }; value.list.push(value); return value; };
      const pairs = [[{ a: 1 }, { a: "1" }], [NaN, NaN], [0, -0], [[1, , 2], [1, undefined, 2]], [new Map([[{}, 1]]), new Map([[{}, 1]])], [new Set([1]), new Set([2])], [cyclic(), cyclic()],
        [new Date(1), new Date(2)], [Buffer.from("a"), Buffer.from("a")], [Buffer.from("a"), Uint8Array.of(97)], [Object.create(null), {}], [new Error("a"), new Error("a")], [/a/g, /a/],
        [new Error("a", { cause: 1 }), new Error("a", { cause: 2 })], [new URL("http://a.test/"), new URL("http://b.test/")], [new URL("http://a.test/"), new URL("http://A.test")]];
      return pairs.map(([a, b]) => [util.isDeepStrictEqual(a, b), attempt(() => nodeAssert.deepEqual(a, b)) ?? "equal"]);`,
    assert: `
      const failure = async (work) => { try { await work(); return "passed"; } catch ({ name, code, operator, actual, expected, message }) { return [name, code, operator, actual, expected, message.split("\\n")[0]]; } };
      return Promise.all([() => nodeAssert(1), () => nodeAssert.ok(0, "own words"), () => nodeAssert.equal(1, "1"), () => nodeAssert.strict.equal(1, "1"), () => nodeAssert.deepStrictEqual({ a: 1 }, { a: 2 }),
        () => nodeAssert.throws(() => {}), () => nodeAssert.throws(() => null.a, TypeError), () => nodeAssert.throws(() => { throw new Error("abc"); }, { message: /b/ }),
        () => nodeAssert.rejects(Promise.reject(new Error("abc")), /b/), () => nodeAssert.match("a", /b/), () => nodeAssert.fail("why")].map(failure));`,
    events: `
      const emitter = new EventEmitter();
      const heard = [];
      emitter.on(events.errorMonitor, () => heard.push("monitored"));
      const [first, aborted] = [events.once(emitter, "a"), codeOf(() => events.once(emitter, "b", { signal: AbortSignal.timeout(1) }))];
      const all = events.on(emitter, "a", { close: ["end"] });
      emitter.emit("a", 1, 2);
      emitter.emit("a", 3);
      emitter.emit("end");
      const target = new EventTarget();
      const custom = events.once(target, "x");
      target.dispatchEvent(new CustomEvent("x", { detail: 5 }));
      await sleep(20);
      const failing = events.on(emitter, "c");
      emitter.emit("c", 4);
      emitter.emit("error", new RangeError());
      return [await first, await Array.fromAsync(all), await aborted, (await custom)[0].detail, await failing.next(), await codeOf(() => failing.next()),
        emitter.listenerCount("error"), await codeOf(() => emitter.emit("error", "text")), await codeOf(() => emitter.emit("error", new TypeError())), heard];`,
    stream: `
      const { Readable, Writable, Transform, PassThrough } = stream;
      const upper = () => new Transform({ transform: (chunk, encoding, done) => done(null, String(chunk).toUpperCase()) });
      const collected = [];
      await stream.promises.pipeline(Readable.from(["a", "b"]), upper(), async function* (source) { for await (const chunk of source) yield chunk + "!"; },
        new Writable({ write: (chunk, encoding, done) => done(void collected.push(chunk)) }));
      const ended = new PassThrough().end().on("error", () => {});
      return [collected, await Readable.from([1, 2, 3]).map((n) => n * 2).filter((n) => n > 2).toArray(), new PassThrough().readableHighWaterMark, upper() instanceof EventEmitter,
        await consumers.json(Readable.from(['{"a"', Buffer.from(":1}")])), await consumers.buffer(new Blob(["ab"]).stream()), (await consumers.blob(Readable.from(["ab"]))).size,
        await consumers.text(stream.compose(upper(), new PassThrough()).end("x")), await codeOf(() => util.promisify(ended.write).call(ended, "a")),
        await codeOf(() => stream.promises.finished(new PassThrough().destroy())), await codeOf(() => new PassThrough().write(5)),
        await codeOf(() => stream.promises.pipeline(new PassThrough(), new PassThrough(), { signal: AbortSignal.abort() }))];`,
    "Node's streams and the web's": `
      const { Readable, Writable, Duplex, PassThrough } = stream;
      const [written, cancelled] = [[], []];
      await stream.promises.pipeline(Readable.fromWeb(new Blob(["ab"]).stream()), Writable.fromWeb(new WritableStream({ write: (chunk) => void written.push(...chunk) })));
      const through = new PassThrough();
      const [text] = await Promise.all([new Response(Readable.toWeb(through)).text(), new Blob(["砂"]).stream().pipeTo(Writable.toWeb(through))]);
      Readable.fromWeb(new ReadableStream({ cancel: (reason) => void cancelled.push(reason.message) })).on("error", () => {}).destroy(new Error("enough"));
      const broken = new ReadableStream({ pull: (controller) => controller.error(new RangeError()) });
      const direct = new PassThrough();
      await stream.promises.pipeline(new Response("direct").body, direct);
      const pieces = (...chunks) => ReadableStream.from(chunks);
      return [written, text, await consumers.text(Duplex.fromWeb(new TransformStream()).end("both")), await codeOf(() => consumers.text(Readable.fromWeb(broken))), cancelled,
        await codeOf(() => Readable.toWeb(new stream.Readable({ read() { this.destroy(new RangeError()); } })).getReader().read()), await consumers.text(direct), await new Response(Readable.from([Buffer.from("body")])).text(),
        await Array.fromAsync(pieces(Uint8Array.of(0x8d), Uint8Array.of(0xbb, 0x8d)).pipeThrough(new TextDecoderStream("shift_jis"))),
        await Array.fromAsync(pieces("a\\ud83d", "\\ude00", "", "\\ud83d").pipeThrough(new TextEncoderStream()), (chunk) => [...chunk])];`,
    "readline and string_decoder": `
      const lines = (...chunks) => Array.fromAsync(readline.createInterface({ input: stream.Readable.from(chunks), crlfDelay: Infinity }));
      const bytes = Buffer.from("砂\\r\\n\\n場😀");
      const decode = (encoding) => { const decoder = new StringDecoder(encoding); return [...bytes].map((byte) => decoder.write(Uint8Array.of(byte))).join("") + decoder.end(); };
      const typed = new stream.PassThrough();
      const answer = readline.promises.createInterface({ input: typed }).question("?");
      typed.write("yes\\n");
      const failing = stream.Readable.from((async function* () { yield "a\\n"; throw new RangeError(); })());
      return [await lines("a\\r", "\\nb\\rc\\n\\n", "d"), await lines(...[...bytes].map((byte) => Buffer.of(byte))), await lines(), (await lines(...Array(9).fill("x\\n".repeat(900)))).length, await answer,
        await codeOf(() => Array.fromAsync(readline.createInterface(failing))), ["utf8", "utf16le", "base64", "base64url", "hex", "latin1"].map(decode),
        new StringDecoder().end(bytes.subarray(0, 2)), await codeOf(() => new StringDecoder("sjis"))];`,
    "timers/promises and perf_hooks": `
      let ticks = 0;
      for await (const step of timers.setInterval(1, 2)) if ((ticks += step) > 4) break;
      const observed = new Promise((resolve) => new PerformanceObserver((list) => resolve(list.getEntries())).observe({ entryTypes: ["measure"] }));
      performance.mark("a", { startTime: 2 });
      performance.mark("b", { startTime: 5, detail: 1 });
      const measures = [performance.measure("m", "a", "b"), performance.measure("n", { start: "b", duration: 4 }), performance.measure("o", { end: 9, duration: 1 })];
      performance.clearMarks("a");
      const histogram = (await import("perf_hooks")).createHistogram();
      [5, 9, 70000, 123456789, 2049, 8, 8].forEach((value) => histogram.record(value));
      return [histogram.count, histogram.min, histogram.max, histogram.mean, Math.round(histogram.stddev), [1, 25, 50, 60, 75, 99].map((each) => histogram.percentile(each)),
        ticks, await timers.setTimeout(1, "a"), await timers.setImmediate("b"), await codeOf(() => timers.setTimeout(1e6, 0, { signal: AbortSignal.timeout(1) })),
        measures, await observed, performance.getEntriesByType("mark"), attempt(() => performance.measure("x", "a")), Math.abs(performance.timeOrigin + performance.now() - Date.now()) < 1000];`,
    "process, os and module": `
      const start = process.hrtime();
      const require = createRequire(import.meta.url);
      return [process.platform, process.arch, os.EOL, os.type(), os.endianness(), process.version.split(".")[0], process.env.SECRET, process.hrtime(start)[0], typeof process.hrtime.bigint(),
        process.memoryUsage().heapUsed > 0, process.cpuUsage().user > 0, require("node:path") === path, process.getBuiltinModule("events") === events, require("papaparse").parse("a").data];`,
    "the libraries": `
      const { z } = await import("zod");
      const { default: chunk } = await import("lodash-es/chunk.js");
      const { default: _ } = await import("lodash-es");
      const { enGB } = await import("date-fns/locale/en-GB");
      const { format } = await import("date-fns/format");
      const { default: Papa } = await import("papaparse");
      const { default: YAML } = await import("yaml");
      const cheerio = await import("cheerio");
      const rows = stream.Readable.from(["a,b\\n1,", "2\\n"]).pipe(Papa.parse(Papa.NODE_STREAM_INPUT, { header: true }));
      return [z.object({ site: z.url(), n: z.coerce.number() }).safeParse({ site: "nope", n: "x" }).error.issues, z.url().parse("https://a.test"), (await import("zod/v3")).z.string().parse("a"),
        (await import("zod/mini")).string().parse("b"), chunk([1, 2, 3], 2), _([1, 2]).map((n) => n * 2).value(), _.template("<%- a %>")({ a: "<" }), _.cloneDeep(new Date(0)), _.isEqual(Buffer.of(1), Buffer.of(1)),
        format(new Date(2024, 0, 5), "PPPP", { locale: enGB }), await rows.toArray(), YAML.parse("a: !!binary YQ==").a, YAML.stringify({ a: [1] }), (await import("marked")).marked("# a *b*"),
        cheerio.load("<p>a &eacute;")("p").text(), cheerio.loadBuffer(Buffer.concat([Buffer.from("<meta charset=shift_jis><p>"), Buffer.of(0x8d, 0xbb)]))("p").text(),
        new (await import("fast-xml-parser")).XMLParser().parse("<a><b>1</b></a>")];`,
    "what the console prints": `
      class Point { x = 1; #hidden = 2; get y() { return this.#hidden; } }
      const rejected = Promise.reject(3);
      rejected.catch(() => {});
      const error = Object.assign(new RangeError("a", { cause: "b" }), { code: "C", stack: "RangeError: a" });
      return [new Point(), Point, [function named() {}, async () => {}], Buffer.from("ab"), new Uint8Array(200), new ArrayBuffer(2), Promise.resolve({ a: [1] }), rejected, new Promise(() => {}),
        new URL("https://a.test/b?c=1"), new URLSearchParams("a=1&b=2"), new Headers({ a: "1" }), new Blob(["a"], { type: "a/b" }), new Date(0), error, { a: { b: { c: { d: 1 } } } },
        Object.groupBy([1], String), new WeakSet(), (function* () {})(), { [util.inspect.custom]: () => "own" }, Array.from({ length: 120 }, (_, i) => i), ["砂場", -0, 1n, Symbol("s")],
        new AbortController().signal, new Proxy({ a: 1 }, {})].map((value) => util.inspect(value));`,
  },
  `import nodeAssert from "assert"; import buffer from "buffer"; import events, { EventEmitter } from "events"; import { createRequire } from "module";
   import os from "os"; import path from "path"; import querystring from "querystring"; import readline from "readline"; import stream from "stream";
   import consumers from "stream/consumers"; import { StringDecoder } from "string_decoder"; import timers from "timers/promises"; import url from "url"; import util from "util";`,
);

test("fs with callbacks, streams and glob", NEEDS_NODE24, async () => {
  const source = tool(
    `const folder = await fsp.mkdtemp(os.tmpdir() + "/fs-");
     const at = (name) => folder + "/" + name;
     const call = (method, ...args) => new Promise((resolve) => fs[method](...args, (error, ...results) => resolve(error?.code ?? results)));
     const order = [];
     const out = fs.createWriteStream(at("a.txt"));
     for (const name of ["open", "ready", "finish", "close"]) out.on(name, () => order.push(name));
     for (let i = 0; i < 3000; i++) out.write("line " + i + " 砂場 ".repeat(9) + "\\n");
     await once(out.end("end"), "close");
     await pipeline(["x", "y"], fs.createWriteStream(at("a.txt"), { flags: "a" }));
     await pipeline(["LI"], fs.createWriteStream(at("a.txt"), { flags: "r+", start: 0 }));
     await fsp.mkdir(at("b/c"), { recursive: true });
     await pipeline(fs.createReadStream(at("a.txt")), (await fsp.open(at("b/c/d.txt"), "w")).createWriteStream());
     await call("writeFile", at("b/.e.md"), "e");
     const [fd] = await call("open", at("b/f.md"), "w+");
     const glob = async (pattern, options) => (await Array.fromAsync(fsp.glob(pattern, { cwd: folder, ...options }))).sort();
     const failure = (stream) => once(stream, "error").then(([error]) => [error.code, error.syscall]);
     const results = [order, out.bytesWritten, (await fs.createReadStream(at("a.txt")).toArray()).map((chunk) => chunk.length),
       await fs.createReadStream(at("a.txt"), { start: 1, end: 9, encoding: "utf8", highWaterMark: 4 }).toArray(),
       (await Array.fromAsync((await fsp.open(at("b/c/d.txt"))).readLines())).slice(-2),
       await call("write", fd, "abc"), await call("read", fd, Buffer.alloc(2), 0, 2, 1), (await call("fstat", fd))[0].size, await call("close", fd), await call("close", fd),
       await call("readFile", at("b/f.md"), "utf8"), await call("readFile", at("none")), await call("readdir", folder), await promisify(fs.readFile)(at("b/f.md")),
       await failure(fs.createReadStream(at("none"))), await failure(fs.createWriteStream(at("none/a"))), (await failure(fs.createReadStream(folder).resume()))[0],
       await glob("**/*.txt"), await glob(["*/*.md", "b/f.*"]), await glob("**/*", { exclude: ["b/c"] }), await glob("a.txt"), await glob("b/*"), await glob("none/*"), await glob("./*.txt"),
       (await glob(at("*.txt"))).map((each) => each.slice(folder.length)), (await (await fs.openAsBlob(at("b/f.md"))).text())];
     await fsp.rm(folder, { recursive: true });
     return results;`,
    { fsWriteEnabled: true },
    `import { once } from "events"; import fs from "fs"; import fsp from "fs/promises"; import os from "os";
     import { pipeline } from "stream/promises"; import { promisify } from "util";`,
  );
  assert.deepEqual(await client.value(source), await runOnNode24(source));
});

test("nothing describes the user or their machine", async () => {
  const source = tool(
    `return [process.env, os.hostname(), os.homedir(), os.tmpdir(), process.cwd(), os.totalmem(), os.release(),
       os.networkInterfaces(), os.userInfo().username, process.report.getReport().header];`,
    undefined,
    'import os from "node:os";',
  );
  assert.deepEqual(await client.value(source), [
    {},
    "sunaba",
    "/",
    "/Temp",
    "/",
    0,
    "0.0.0",
    {},
    "sandbox",
    {},
  ]);
});

test("an uncaught error in a tick, and process.exit(), fail the run", async () => {
  const outcome = async (body) =>
    (await client.eval(tool(`${body}; await new Promise(setImmediate); return "done";`))).content[0]
      .text;
  assert.match(
    await outcome('process.nextTick(() => { throw new Error("tick"); })'),
    /^tool_error: Error: tick/,
  );
  assert.match(
    await outcome("try { process.exit(3); } catch {}"),
    /^tool_error: .*process\.exit\(3\)/,
  );
  assert.equal(await outcome("process.nextTick(() => {})"), "done");
});
