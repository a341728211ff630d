// The language as Node 24 has it, and the errors for what the engine cannot do.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import fc from "fast-check";
import { Home, tool } from "./support/home.js";
import { NEEDS_NODE24, runOnNode24, testAgainstNode24 } from "./support/node24.js";

const ZONE = { TZ: "America/New_York" };
const home = new Home({ env: ZONE });
const client = await home.connect();
after(() => home.close());

testAgainstNode24(client, {
  "arrays and typed arrays": `
    const list = [3, 1, 2];
    const bytes = Uint8Array.from(list);
    const both = (work) => [work(list), [...work(bytes)]];
    return [both((a) => a.toSorted()), both((a) => a.toReversed()), both((a) => a.with(-1, 9)), list.toSpliced(1, 1, 7, 8), list,
      both((a) => [a.findLast((n) => n > 2), a.findLastIndex((n) => n < 2)]), attempt(() => list.with(3, 0)), Object.keys(list),
      await Array.fromAsync([Promise.resolve(1), 2], async (n) => n * 2), Math.f16round(1.337)];`,
  "sets and groups": `
    const [a, b] = [new Set([1, 2, 3]), new Set([3, 4])];
    const groups = Object.groupBy([1, 2, 3], (n) => (n % 2 ? "odd" : "even"));
    return [["union", "intersection", "difference", "symmetricDifference"].map((name) => [...a[name](b)]), [...a.union(new Map([[9, 0]]))],
      a.isSubsetOf(b), a.isSupersetOf(new Set([1])), a.isDisjointFrom(b), attempt(() => a.union([1])),
      groups, Object.getPrototypeOf(groups), [...Map.groupBy("aab", (c) => c)], Map.groupBy([], String) instanceof Map];`,
  "iterator helpers": `
    let closed = false;
    function* count() { try { for (let n = 0; ; n++) yield n; } finally { closed = true; } }
    class Once extends Iterator { next() { return { done: this.done, value: (this.done = true) }; } }
    return [count().drop(1).filter((n) => n % 2).map((n, i) => n * i).flatMap((n) => [n, -n]).take(5).toArray(), closed,
      new Map([[1, 2]]).values().reduce((a, b) => a + b, 1), "a1b2".matchAll(/\\d/g).map(([d]) => d).toArray(), new Once().toArray(),
      Iterator.from([1, 2]).some((n) => n > 1), [].keys() instanceof Iterator, attempt(() => count().take(-1))];`,
  "promises, strings and errors": `
    const { promise, resolve } = Promise.withResolvers();
    const log = [];
    const stack = new DisposableStack();
    stack.use({ [Symbol.dispose]: () => log.push("used") });
    stack.defer(() => log.push("deferred"));
    stack.dispose();
    resolve(1);
    return [await promise, await Promise.try((n) => n + 1, 1), await Promise.try(() => null.a).catch((error) => error.name), log,
      "a\\ud800".isWellFormed(), "a\\ud800".toWellFormed(), RegExp.escape("a.b-c d"), Error.isError(new RangeError()), Error.isError({})];`,
  structuredClone: `
    const value = { date: new Date(5), map: new Map([[{}, new Set([1n])]]), bytes: new Uint16Array([7]), pattern: /a/gi, error: new RangeError("x", { cause: 1 }) };
    const copy = structuredClone(Object.assign(value, { self: value }));
    const [moved, grown] = [new ArrayBuffer(4), new ArrayBuffer(4)];
    return [copy !== value, copy.self === copy, copy.date, String([...[...copy.map.values()][0]]), copy.bytes, String(copy.pattern), String(copy.error), copy.error.cause,
      attempt(() => structuredClone({ f() {} })), structuredClone(new (class A { a = 1; })()).constructor.name,
      structuredClone(moved, { transfer: [moved] }).byteLength, moved.byteLength, grown.transfer(8).byteLength, grown.detached];`,
  "cloning or moving a buffer posts no message": `
    let posts = 0;
    const { postMessage } = MessagePort.prototype;
    MessagePort.prototype.postMessage = function (...args) { posts++; return postMessage.apply(this, args); };
    const sizes = [structuredClone(new ArrayBuffer(4)).byteLength, new ArrayBuffer(4).transfer(8).byteLength];
    MessagePort.prototype.postMessage = postMessage;
    return [sizes, posts];`,
  "a member that has not loaded can be shadowed and replaced": `
    const list = Object.assign([], { with: 1 });
    class Counter extends Object.getPrototypeOf(Object.getPrototypeOf([].keys())).constructor {}
    const iterator = Object.assign((function* () {})(), { take: 2 });
    Promise.try = 3;
    for (const key in [].concat()) return key;
    return [Object.keys(list), typeof [].with, iterator.take, typeof [].keys().take, typeof Counter, Promise.try];`,
  "Error.captureStackTrace": `
    class Failure extends Error { constructor() { super("no"); this.name = "Failure"; Error.captureStackTrace(this, Failure); } }
    function thrower() { return new Failure(); }
    const plain = { name: "Plain", message: "too" };
    Error.captureStackTrace(plain);
    const start = (stack) => stack.split("\\n").slice(0, 2).map((line) => line.split(" (")[0]);
    return [start(thrower().stack), start(plain.stack), Object.keys(plain)];`,
  "Date is still a class": `
    class Day extends Date { get day() { return this.getUTCDate(); } }
    const date = new Date("5 Jan 2024 10:00 +0900");
    return [date, new Day("01-05-2024 UTC").day, date.constructor === Date, Date.name, Date.length, typeof Date(), new Date(date), new Date(null), new Date(undefined),
      new Date(["January 2024 GMT"]), new Date({ valueOf: () => 5 }), new Date(new String("2024")), Date.UTC(2024), Object.prototype.toString.call(date)];`,
  "rounding in Intl.NumberFormat": `
    const modes = ["ceil", "floor", "expand", "trunc", "halfCeil", "halfFloor", "halfExpand", "halfTrunc", "halfEven"];
    const numbers = [0, 1.005, 1.015, -1.025, 2.5, -0.001, 1234.5678, 19.999, 1e21, 12n, NaN];
    const options = [{ maximumFractionDigits: 2 }, { style: "percent" }, { maximumSignificantDigits: 3 }, { style: "currency", currency: "JPY", signDisplay: "negative", useGrouping: "min2" },
      { style: "currency", currency: "USD", roundingIncrement: 5 }, { style: "currency", currency: "USD", trailingZeroDisplay: "stripIfInteger" }];
    return [modes.map((roundingMode) => options.map((each) => numbers.map(new Intl.NumberFormat("en-US", { ...each, roundingMode }).format).join(" "))),
      (1.7).toLocaleString("en-US", { maximumFractionDigits: 0, roundingMode: "floor" }), Intl.NumberFormat("de").format(1000.5),
      new Intl.NumberFormat() instanceof Intl.NumberFormat, attempt(() => new Intl.NumberFormat("en", { roundingMode: "up" }))];`,
  "Intl.DurationFormat": `
    return ["long", "short", "narrow", "digital"].map((style) => new Intl.DurationFormat("en", { style }).format({ hours: 1, minutes: 5, seconds: 9 }));`,
  "Atomics.wait sleeps": `return [Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1)];`,
});

test("Date reads strings as Node does", NEEDS_NODE24, async () => {
  const part = fc.constantFrom(
    ...[
      "2024",
      "1999",
      "24",
      "99",
      "0",
      "1",
      "01",
      "5",
      "05",
      "12",
      "13",
      "30",
      "31",
      "32",
      "60",
      "100",
      "0001",
      "+002024",
      "123456789012",
    ],
    ...[
      "2024-01-05",
      "2024-02-30",
      "2024-03-10",
      "2024-11-03",
      "2024-13",
      "1/5/2024",
      "5.1.2024",
      "2024/1/5",
      "20240105",
    ],
    ...[
      "10:00",
      "1:30",
      "02:30:15",
      "24:00",
      "23:59:60",
      "10:00:00.5",
      "10:00:00.123456",
      "T10:00",
      "T02:30:00",
      "T24:00:00",
      "T1:00",
    ],
    ...[
      "Jan",
      "january",
      "SEPT",
      "Mayday",
      "Fri",
      "of",
      "1st",
      "年",
      "AM",
      "pm",
      "T",
      "Z",
      "UTC",
      "GMT",
      "EST",
      "PDT",
      "JST",
      "(a (b))",
    ],
    ...["+0900", "-05:00", "+9", "+09:30", "-0", "(", ")"],
  );
  const joint = fc.constantFrom(
    " ",
    " ",
    " ",
    " ",
    "",
    "",
    ", ",
    "-",
    "/",
    ".",
    ":",
    "+",
    "\u00a0",
  );
  const text = fc
    .array(fc.tuple(joint, part), { minLength: 1, maxLength: 5 })
    .map((pairs) => pairs.flat().slice(1).join(""));
  const texts = [
    ...[
      "2024-01-05 10:00:00 +0900",
      "01-05-2024",
      "January 2024",
      "",
      " ",
      "1970-01-01",
      "1970-01-01T00:00Z",
    ],
    ...fc.sample(text, { seed: 1, numRuns: Number(process.env.SUNABA_DATE_CASES ?? 20_000) }),
  ];

  const source = tool("return input.texts.map((text) => Date.parse(text));");
  const expected = await runOnNode24(source, { texts }, ZONE);
  const actual = [];
  for (let start = 0; start < texts.length; start += 2000) {
    actual.push(
      ...(await client.value(source, { arguments: { texts: texts.slice(start, start + 2000) } })),
    );
  }
  assert.ok(expected.filter((time) => time !== null).length > texts.length / 10);
  assert.deepEqual(
    texts
      .map((each, i) => [each, actual[i], expected[i]])
      .filter(([, a, b]) => a !== b)
      .slice(0, 10),
    [],
  );
});

async function errorOf(source) {
  const result = await client.eval(source);
  assert.equal(result.isError, true);
  return result.content[0].text;
}

test("syntax that the engine lacks is named, with what to write instead", async () => {
  const engineHasIt = async (body) => !(await client.eval(tool(body))).isError;
  const cases = [
    [
      "return /[\\p{L}--[a-z]]/v.test('A');",
      /flag v is not supported\. Use u/,
      "return /(?![a-z])\\p{L}/u.test('A');",
    ],
    [
      "return new RegExp('a', 'v').test('a');",
      /flag v is not supported/,
      "return new RegExp('a', 'u').test('a');",
    ],
    ["return /(?i:a)b/.test('Ab');", /Modifiers such as \(\?i:…\)/, "return /[aA]b/.test('Ab');"],
    [
      "return /(?<y>a)|(?<y>b)/.test('a');",
      /cannot have one name/,
      "return /(?<y>a)|(?<z>b)/.test('a');",
    ],
    ["using file = null;", /using are not supported.*finally/, "const using = 1; return using;"],
    ["await using file = null;", /using are not supported/, "return 1;"],
    ["@logged class A {}", /Decorators are not supported/, "class A {}"],
    ["const fs = require('fs');", /is an ES module\. Write import/, "await import('fs');"],
    ["return __dirname;", /no folder of its own/, "return import.meta.dirname;"],
  ];
  for (const [body, advice, replacement] of cases) {
    // SpiderMonkey 128 has the flag v, and 140 all of these regular expressions.
    if (body.includes(".test(") && (await engineHasIt(body))) {
      assert.equal(await client.value(tool(body)), true, body);
    } else {
      const message = await errorOf(tool(body));
      assert.match(message, /At line 3, column \d+/);
      assert.match(message, advice);
    }
    assert.ok(await engineHasIt(replacement), replacement);
  }
  assert.doesNotMatch(await errorOf(tool("return 1 +;")), /not supported|TypeScript/);
  assert.match(
    await errorOf(tool("", undefined, 'import data from "./data.json" with { type: "json" };')),
    /a tool is one file/i,
  );
});

test("an import that is absent says why, and what there is", async () => {
  const importing = (line) => errorOf(tool("", undefined, line));
  assert.match(
    await importing('import "node:child_process";'),
    /^invalid_tool: .*cannot start programs/,
  );
  assert.match(await importing('import "http2";'), /fetch\(\) or node:https/);
  assert.match(await importing('import "worker_threads";'), /one thread.*Promise\.all/);
  for (const name of [
    "./other.js",
    "lodash-es/nothing",
    "date-fns/default",
    "node:zod",
    "lodash-es/a';b",
  ]) {
    assert.match(await importing(`import "${name}";`), /can import .*cheerio.*zod.*zlib/);
  }
  assert.match(await importing('import {\n  nothing,\n} from "os";'), /os exports: EOL, arch/);
  assert.match(await errorOf(tool('await import("dgram");')), /no UDP/);
});
