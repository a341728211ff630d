// Node's modules with large inputs, at their edges, and across the scripts of one sandbox.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import fc from "fast-check";
import { Home, tool } from "./support/home.js";
import { NEEDS_NODE24, runOnNode24, testAgainstNode24 } from "./support/node24.js";

const home = new Home();
const client = await home.connect();
after(() => home.close());

const IMPORTS = `import assert from "node:assert"; import crypto from "node:crypto"; import events from "node:events";
  import fs from "node:fs"; import { Readable } from "node:stream"; import { pipeline } from "node:stream/promises";
  import util from "node:util"; import zlib from "node:zlib";`;

testAgainstNode24(
  client,
  {
    "long arrays and buffers are printed within the memory limit": `
      const sparse = Object.assign([1, , 3], { name: "a", "01": 1, "-1": 2, 4294967295: 3, [Symbol("s")]: 4 });
      return [new Uint8Array(2e7), new Array(3e6).fill(7), Buffer.alloc(51), Buffer.alloc(1e6), Buffer.alloc(0), sparse]
        .map((value) => util.inspect(value)).concat(util.inspect([1], { showHidden: true }));`,

    "deep equality sees what keys, blobs and errors hold": `
      const key = (text) => crypto.subtle.importKey("raw", Buffer.from(text), { name: "HMAC", hash: "SHA-256" }, false, ["sign"]);
      const makers = [crypto.createSecretKey, key, (text) => new Blob([text]), (text) => new Error("e", text === "a" ? {} : { cause: undefined })];
      const results = [await codeOf(() => assert.deepEqual(Float64Array.of(0), Float64Array.of(-0)))];
      for (const make of makers) {
        results.push(util.isDeepStrictEqual(await make("a"), await make("a")), util.isDeepStrictEqual(await make("a"), await make("bb")));
      }
      return results;`,

    "large sets and maps of objects are compared in any order": `
      const rows = (flip) => Array.from({ length: 10000 }, (_, id) => (flip ? { tags: [id], id } : { id, tags: [id] }));
      const others = rows(true).reverse();
      const index = (list) => new Map(list.map((row) => [row, row.id]));
      const mixed = () => [new Date(1), new Date(2), Buffer.from("a"), [1], { a: [1] }, { a: [2] }, NaN];
      return [
        util.isDeepStrictEqual(new Set(rows()), new Set(others)),
        util.isDeepStrictEqual(index(rows()), index(others)),
        util.isDeepStrictEqual(new Set(rows()), new Set(others.with(0, { id: 9999, tags: [] }))),
        util.isDeepStrictEqual(new Set(mixed()), new Set(mixed().reverse())),
      ];`,

    "sets and maps are compared loosely, and by what lies deep in their members": `
      const rows = (wrap) => Array.from({ length: 300 }, (_, id) => ({ user: { ids: new Set([wrap(id)]) } }));
      const boxes = (...values) => new Set(values.map((value) => [value]));
      const index = (list) => new Map(list.map((row, i) => [{}, row]));
      const shared = { get broken() { throw new RangeError(); } };
      const sharing = () => new Set([1, 2, 3, 4, 5, 6].map((id) => ({ id, shared })));
      const pairs = [
        [new Set(rows(Number)), new Set(rows(String).reverse())],
        [index(rows(Number)), index(rows(Number).reverse())],
        [new Set(rows(Number)), new Set(rows((id) => id + 1))],
        [boxes(0, true, 16n, null, NaN, "a", 1e3), boxes("1e3", "a", NaN, undefined, "0x10", 1, "")],
        [boxes(0, 1, 2, 3, 4, null), boxes(0, 1, 2, 3, 4, false)],
        [boxes(0, 1, 2, 3, 4, sharing), boxes(String(sharing), 0, 1, 2, 3, 4)],
        [sharing(), sharing()],
      ];
      return Promise.all(pairs.map(async ([a, b]) => [await codeOf(() => assert.deepEqual(a, b, "differ")), util.isDeepStrictEqual(a, b)]));`,

    "short texts become the same bytes as long ones": `
      const texts = ["", "a\\x7f", "a\\x80", "\\u0100", "\\ud800", "😀"].flatMap((end) => [0, 94, 95, 96].map((n) => "x".repeat(n) + end));
      return texts.map((text) => Buffer.from(text).toString("hex"));`,

    "bytes are searched, compared and decoded alike at any length": `
      let seed = 1;
      const random = (below) => (seed = (seed * 48271) % 2147483647) % below;
      const pick = (length) => Buffer.from(Array.from({ length: length + 1 }, () => [0, 97, 97, 97, 98, 0xc3, 0xa9, 0xd8][random(8)])).subarray(1);
      return [0, 1, 2, 95, 96, 97, 98, 301].flatMap((length) => [0, 1, 2].map(() => {
        const [bytes, needle] = [pick(length), pick(1 + random(3))];
        const other = Buffer.concat([bytes.subarray(0, length - 1), pick(random(3))]);
        return [
          [undefined, 0, 1.5, length - 1, length, -9, Infinity, NaN].flatMap((start) => [needle, new Uint8Array(needle), "aa", "é"].map((each) => bytes.indexOf(each, start))),
          bytes.compare(other), other.compare(bytes), bytes.equals(Buffer.from(bytes)),
          ["hex", "latin1", "ascii", "utf16le", "base64"].map((name) => escape(bytes.toString(name))),
          ["utf-8", "utf-16le", "utf-16be", "iso-8859-2"].map((name) => new TextDecoder(name).decode(bytes)),
        ];
      }));`,

    "hexadecimal text is read up to its first fault": `
      return ["", "a", "09afAF", "abc", "ab c0", "abcg", "ab\\0cd", "abé0"].map((text) => [...Buffer.from(text, "hex")]);`,

    "ASCII is decoded as any legacy encoding": `
      return ["latin1", "windows-1251", "shift_jis", "gbk", "euc-kr", "big5"].flatMap((name) =>
        [1, 97, 800].map((length) => new TextDecoder(name).decode(Buffer.alloc(length, "ab"))));`,

    "text is decoded alike wherever its pieces end": `
      const bytes = Buffer.concat([Buffer.from("\\ufeffa\\ufeffé砂😀".repeat(20)), Buffer.of(0xe0, 0x80, 0, 0xf0, 0x9f)]);
      return [1, 2, 3, 5, 101].map((size) => {
        const decoder = new TextDecoder();
        let text = "";
        for (let i = 0; i < bytes.length; i += size) text += decoder.decode(bytes.subarray(i, i + size), { stream: true });
        return text + decoder.decode();
      });`,

    "a query's pairs are read and written, and its URL follows them": `
      const parts = ["a", "=", "&", "+", "%", "%2", "%2B", "%ff", "%C3%A9", "%EF%BB%BF", " ", "!'()~*", "?", "%20"];
      const seen = parts.flatMap((a) => parts.map((b) => new URLSearchParams(a + b + "=" + b))).map((params) => [[...params], String(params)]);
      seen.push(String(new URLSearchParams([["\\ud800", "é😀"]])));
      const url = new URL("https://a.example/é ^?x=%7e#h");
      for (const change of [() => {}, () => url.searchParams.append("b", "c d"), () => url.searchParams.sort(), () => (url.search = "q=1"), () => (url.search = ""),
        () => (url.href = "https://b.example/?z"), () => (url.hash = "i"), () => ["n", "z"].forEach((name) => url.searchParams.delete(name))]) {
        url.searchParams.set("n", seen.length);
        change();
        seen.push(url.href, url.search, [...url.searchParams]);
      }
      return seen;`,

    "listeners may remove each other while an event is dispatched": `
      const [target, heard] = [new EventTarget(), []];
      const leave = () => (heard.push("a"), target.removeEventListener("x", leave));
      target.addEventListener("x", leave);
      for (const name of "bc") target.addEventListener("x", () => heard.push(name), { once: true });
      target.addEventListener("x", () => heard.push("d"));
      [1, 2].forEach(() => target.dispatchEvent(new Event("x")));
      return heard;`,

    "a DOMException is cloned as one": `
      const copy = structuredClone(new DOMException("m", "AbortError"));
      return [copy.name, copy.message, copy.code, copy instanceof DOMException, Object.prototype.toString.call(copy)];`,

    "events.on() gives what it heard before an error, and then ends": `
      const emitter = new events();
      const heard = events.on(emitter, "x");
      const early = [heard.next(), heard.next()];
      [1, 2, 3].forEach((n) => emitter.emit("x", n));
      emitter.emit("error", new RangeError());
      return [JSON.stringify(await Promise.all(early)), await heard.next(), await codeOf(() => heard.next()), await heard.next(), emitter.eventNames()];`,
  },
  IMPORTS,
);

test("Buffer writes, compares and searches as Node's does", NEEDS_NODE24, async () => {
  const text = fc.string({ unit: fc.constantFrom(..."ab0é€😀"), maxLength: 5 });
  const place = fc.integer({ min: -1, max: 9 });
  const encoding = fc.constantFrom("utf8", "utf16le", "latin1");
  const cases = fc.sample(fc.tuple(text, text, place, place, encoding), { seed: 1, numRuns: 200 });
  const source = tool(`
    const attempt = (work) => { try { return work(); } catch (error) { return error.code; } };
    const written = (...args) => attempt(() => { const into = Buffer.alloc(8); return [into.write(...args), into.toString("hex")]; });
    return input.cases.map(([text, other, m, n, encoding]) => {
      const [a, b] = [Buffer.from(text), Buffer.from(other)];
      return [written(text, encoding), written(text, m, encoding), written(text, m, n, encoding),
        written(a.toString("hex"), m, "hex"), written(a.toString("base64url"), m, n, "base64url"),
        Buffer.compare(a, b), a.equals(b), attempt(() => a.compare(b, m, n)), attempt(() => a.compare(b, 0, b.length, m, n)),
        a.indexOf("", m), a.lastIndexOf("", m), a.lastIndexOf(""), a.includes(b)];
    });`);
  assert.deepEqual(
    await client.value(source, { arguments: { cases } }),
    await runOnNode24(source, { cases }),
  );
});

test("process.stdout still prints after a pipeline has ended in it", async () => {
  const source = tool(
    `await pipeline(Readable.from(["a"]), process.stdout);
     await pipeline(Readable.from(["b"]), process.stdout);
     await pipeline(async function* () { throw new Error("lost"); }, process.stdout).catch(() => {});
     for (let i = 0; i < 2; i++) await pipeline(fs.createReadStream("/Temp/none"), process.stdout).catch(() => {});
     await pipeline(async function* () { yield "c"; }, process.stdout);
     await new Promise((resolve) => process.stdout.end("d", resolve));
     process.stdout.write("e");
     return 1;`,
    undefined,
    IMPORTS,
  );
  assert.equal((await client.eval(source)).content[1].text, "Console output:\nabcde");
});

test("too many listeners are warned of in a line", async () => {
  const source = tool(
    'const emitter = new events(); for (let i = 0; i < 11; i++) emitter.on("x", () => {}); return 1;',
    undefined,
    IMPORTS,
  );
  assert.match(
    (await client.eval(source)).content[1].text,
    /^Console output:\nMaxListenersExceededWarning: .* 11 x listeners .*\n$/,
  );
});

test("streams that a script leaves running do not fail the next, but writing to one does", async () => {
  home.place("/Temp/large", Buffer.alloc(2e7));
  const run = async (body) =>
    (await client.eval(tool(body, { fsWriteEnabled: true }, IMPORTS), { sandboxId: "streams" }))
      .content[0].text;

  const leave = `
    globalThis.log = fs.createWriteStream("/Temp/log");
    await events.once(log, "ready");
    globalThis.reader = fs.createReadStream("/Temp/large");
    const piped = fs.createReadStream("/Temp/large");
    piped.pipe(zlib.createGzip({ level: 0 })).pipe(fs.createWriteStream("/Temp/copy"));
    await Promise.all([events.once(reader, "data"), events.once(piped, "data")]);
    return "left";`;
  assert.equal(await run(leave), "left");

  const next = `
    await fs.promises.readFile("/Temp/log");
    while (!reader.closed) await new Promise(setImmediate);
    return "unharmed";`;
  assert.equal(await run(next), "unharmed");
  assert.match(
    await run('log.write("late"); await new Promise((resolve) => log.on("close", resolve));'),
    /EBADF/,
  );
});

test("a locale's formatter that is kept answers as the first call did", async () => {
  const answers = await client.value(
    tool(`
      const date = Object.assign(new Date(1e12 + 7), { valueOf: () => 0 });
      const calls = [
        ...["toLocaleString", "toLocaleDateString", "toLocaleTimeString"].map((name) => (...args) => date[name](...args)),
        (...args) => new Date(NaN).toLocaleString(...args),
        (...args) => (-1234.5).toLocaleString(...args),
        (...args) => ["a10", "A9", "á9"].map((text) => text.localeCompare("a9", ...args)).join(),
      ];
      const choices = [undefined, null, {}, { year: undefined }, { weekday: "long" }, { era: "short" }, { hour: "2-digit" }, { dayPeriod: "long" },
        { fractionalSecondDigits: 2 }, { dateStyle: "full" }, { timeStyle: "short" }, { timeZone: "Asia/Tokyo", timeZoneName: "short" }, { hour12: false },
        { month: "bad" }, Object.create({ month: "long" }), { numeric: true }, { numeric: "" }, { sensitivity: "base" }, { style: "currency", currency: "EUR" },
        { style: "currency" }, { maximumFractionDigits: 0, roundingMode: "halfEven" }];
      const attempt = (work) => { try { return work(); } catch (error) { return error.message; } };
      const answers = calls.flatMap((call) => [undefined, "de", ["ja"], "no such"].flatMap((locales) =>
        choices.map((options) => [1, 2, 3].map(() => attempt(() => call(locales, options))))));

      let reads = 0;
      for (let i = 0; i < 9; i++) (1).toLocaleString("en", { get minimumFractionDigits() { return ++reads % 5; } });

      const changing = {};
      return [answers, [1, 1, 1, 2].map((digits) => (1).toLocaleString("en", Object.assign(changing, { minimumFractionDigits: digits })))];`),
  );
  for (const [first, ...later] of answers[0]) {
    assert.deepEqual(later, [first, first]);
  }
  assert.deepEqual(answers[1], ["1.0", "1.0", "1.0", "1.00"]);
});
