// The globals. Each snippet runs in the sandbox and on Node 24, and must give the same.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { format } from "node:util";
import { Home, tool, until } from "./support/home.js";
import { testAgainstNode24 } from "./support/node24.js";

const home = new Home();
const client = await home.connect();
after(() => home.close());

const SNIPPETS = {
  "timers and microtasks run in order": `
    const order = [];
    setTimeout(() => order.push("late"), 200);
    setTimeout((word) => { order.push(word); Promise.resolve().then(() => order.push("its microtask")); }, 0, "first");
    setTimeout(() => order.push("second"), 0);
    clearTimeout(setTimeout(() => order.push("cleared"), 0));
    clearTimeout(Number(setTimeout(() => order.push("cleared by number"), 0)));
    queueMicrotask(() => order.push("microtask"));
    let ticks = 0;
    await new Promise((resolve) => { const timer = setInterval(() => ++ticks === 3 && resolve(clearInterval(timer)), 1); });
    await new Promise(setImmediate);
    await sleep(250);
    return [order, ticks, attempt(() => setTimeout("code"))];`,
  "URL and URLSearchParams": `
    const url = new URL("../b c?x=1&y=砂#h", "HTTPS://Bücher.test:443/a/d/e");
    url.searchParams.append("z", "a+b c");
    return [url, url.origin, [...url.searchParams], new URL("http://0x7f.1/").host, attempt(() => new URL("nope")), new URL("a:\\ud800").href];`,
  "text codecs": `
    const stream = new TextDecoder();
    const into = new Uint8Array(4);
    const decode = (label, bytes, options) => attempt(() => new TextDecoder(label, options).decode(new Uint8Array(bytes)));
    return [[...new TextEncoder().encode("a砂😀\\ud800\\0")], new TextEncoder().encodeInto("a砂砂", into), [...into],
      decode("utf-8", [0xef, 0xbb, 0xbf, 97, 0]), decode("utf-8", [0xef, 0xbb, 0xbf, 97], { ignoreBOM: true }), decode("utf-8", []),
      decode("utf-8", [0xe7, 0xa0, 97, 0xff]), decode("utf-8", [0xff], { fatal: true }), decode("shift_jis", [0x8d, 0xbb]),
      decode("utf-16le", [97, 0]), decode("nope", []), new TextDecoder().decode(),
      stream.decode(new Uint8Array([0xe7, 0xa0]), { stream: true }) + stream.decode(new Uint8Array([0x82]))];`,
  "atob and btoa": `
    return [btoa("\\xff\\0a"), btoa(""), atob(" /wBh\\n"), atob("YQ"), atob("YQ=="), atob(""), attempt(() => atob("Y")), attempt(() => atob("Y!==")),
      attempt(() => btoa("砂")), atob(btoa("x".repeat(300000))).length];`,
  "AbortController and EventTarget": `
    const controller = new AbortController();
    const heard = [];
    controller.signal.addEventListener("abort", (event) => heard.push(event.type), { once: true });
    controller.signal.onabort = () => heard.push("handler");
    controller.abort();
    controller.abort("again");
    const { reason } = controller.signal;
    const timed = AbortSignal.timeout(1);
    await sleep(30);
    return [heard, reason.name, reason.code, reason instanceof DOMException, reason instanceof Error, timed.reason.name,
      attempt(() => controller.signal.throwIfAborted()), attempt(() => new AbortSignal())];`,
  Headers: `
    const headers = new Headers([["B", "1"], ["a", " 2 "], ["b", "3"]]);
    headers.set("C", 4);
    headers.delete("A");
    return [[...headers], headers.get("b"), headers.has("a"), [...new Headers(headers).keys()], attempt(() => new Headers({ "a b": 1 })),
      attempt(() => new Headers({ a: "砂" })), attempt(() => new Headers([["a"]]))];`,
  "Request and Response": `
    const request = new Request("http://a.test/x#y", { method: "post", body: "text", headers: { a: "1" } });
    const copy = request.clone();
    const response = Response.json({ a: 1 }, { status: 201 });
    const twin = new Response(new Response("streamed").body);
    const twin2 = twin.clone();
    return [request.method, request.url, [...copy.headers], await request.text(), request.bodyUsed, await new Request(copy).text(), copy.bodyUsed,
      await request.text().catch((error) => error.name), response.status, [...response.headers], await response.json(),
      await twin.text(), await twin2.text(), (await new Response(new Uint16Array(2)).arrayBuffer()).byteLength, new Response().body,
      attempt(() => new Request("/relative")), attempt(() => new Request("http://a.test", { body: "x" })), attempt(() => new Response("", { status: 99 }))];`,
  "Blob and File": `
    const bytes = new Uint8Array([97, 98]);
    const blob = new Blob(["砂", bytes, bytes.buffer, new Blob(["\\ud800"]), 5, null], { type: "Text/X" });
    bytes[0] = (await blob.bytes())[0] = (await blob.stream().getReader().read()).value[0] = 0;
    const file = new File([blob], "a/b\\ud800", { lastModified: 7 });
    const reader = new Blob(["abc"]).stream().getReader({ mode: "byob" });
    const read = async () => { const { done, value } = await reader.read(new Uint8Array(2)); return [done, [...value]]; };
    return [blob.size, blob.type, await blob.text(), await blob.slice(3, -5).text(), blob.slice(1, 0, "A/b").type, blob.slice().type,
      (await blob.slice(3, 5).arrayBuffer()).byteLength, new Blob([], { type: "a\\r\\nb" }).type, await new Blob(["a\\r\\nb"], { endings: "native" }).text(),
      file.name, file.lastModified, file.type, file instanceof Blob, String(file), String(file.slice()), await read(), await read(), await read(),
      (await new Response(new Blob([new Uint8Array(200000)]).stream()).bytes()).length, await new Response(new Blob().stream()).text(),
      attempt(() => new Blob("text")), attempt(() => new Blob(null)), attempt(() => new Blob([], { endings: "x" })), attempt(() => new File([]))];`,
  FormData: `
    const form = new FormData();
    const file = new File(["x"], "x.txt", { type: "a/b", lastModified: 7 });
    for (const args of [["a", 1], ["b", new Blob(["y"])], ["a", 2], ["c", file], ["d", file, "new"], ["e", ""]]) form.append(...args);
    form.set("a", null);
    form.set("f", undefined);
    form.delete("e");
    return [[...form].map(([name, value]) => [name, value.name ?? value]), [...form.keys()], form.get("c") === file, form.get("d").lastModified,
      form.get("d").type, form.get("z"), form.getAll("a"), form.has("f"), String(form),
      attempt(() => form.append("a")), attempt(() => form.append("a", "text", "name")), attempt(() => new FormData({}))];`,
  "a Blob as a body": `
    const blob = new Blob(["abc"], { type: "a/b" });
    (await new Response(blob).body.getReader().read()).value[0] = 0;
    const typed = await new Response("x", { headers: { "content-type": "Text/HTML; charset=UTF-8" } }).blob();
    const request = new Request("http://a.test/", { method: "PUT", body: blob });
    return [[...request.headers], await request.clone().text(), (await request.blob()).type, request.bodyUsed, [...new Response(new Blob(["x"])).headers],
      typed.type, await typed.text(), (await new Response().blob()).size];`,
  "FormData as a body, and back": `
    const form = new FormData();
    form.append('a"\\r\\nb\\nc', "one\\ntwo\\r砂");
    form.append("砂\\\\", new Blob(["--\\r\\n\\n"], { type: "a/b" }), 'x"; name="y\\n\\\\z%41.txt');
    form.append("empty", new Blob());
    form.append("", "");
    const response = new Response(form);
    form.append("late", "1");
    const [type, boundary] = response.headers.get("content-type").split("=");
    const list = (parsed) => Promise.all([...parsed].map(async ([name, value]) => [name, value.text ? [value.name, value.type, await value.text()] : value]));
    const parse = (body, type) => new Response(body, { headers: { "content-type": type } }).formData().then(list, (error) => error.name);
    const multipart = (head, body, end = "--") => parse("--b\\r\\nContent-Disposition: form-data" + head + "\\r\\n\\r\\n" + body + "\\r\\n--b" + end, 'multipart/form-data; boundary="b"');
    return [type, (await response.clone().text()).replaceAll(boundary, "B"), await list(await response.formData()),
      await list(await new Response(new FormData()).formData()), await parse("a=1+2&a=%E7%A0%82&b", "application/x-www-form-urlencoded; charset=utf-8"),
      await multipart('; name="a"; filename="f"\\r\\nContent-Transfer-Encoding: base64', "YWJj"), await multipart("; name=a; filename*=UTF-8''%E7%A0%82", "x"),
      await multipart('; name="a"', "cut", ""), await multipart("", "nameless"), await parse("x", "multipart/form-data"), await parse("a=1", "text/plain")];`,
  "the classes of web streams": `
    let readable, writable, transform, bytes;
    const source = new ReadableStream({ start: (controller) => void (readable = controller) }, new CountQueuingStrategy({ highWaterMark: 3 }));
    const sink = new WritableStream({ start: (controller) => void (writable = controller) }, new ByteLengthQueuingStrategy({ highWaterMark: 9 }));
    new TransformStream({ start: (controller) => void (transform = controller) });
    new ReadableStreamBYOBReader(new ReadableStream({ type: "bytes", start: (controller) => void (bytes = controller) })).read(new Uint8Array(1));
    return [readable.desiredSize, new WritableStreamDefaultWriter(sink).desiredSize, source.getReader() instanceof ReadableStreamDefaultReader,
      readable instanceof ReadableStreamDefaultController, writable instanceof WritableStreamDefaultController, transform instanceof TransformStreamDefaultController,
      bytes instanceof ReadableByteStreamController, bytes.byobRequest instanceof ReadableStreamBYOBRequest];`,
  "a reviver of JSON.parse gets a number's source": `
    const { parse } = JSON;
    const exact = (key, value, context) => context?.source ?? value;
    return [parse('{"id": 9007199254740993, "all": [1.50, "a"]}', exact), attempt(() => parse("{", exact)), parse("[1]", (key, value) => value), JSON.parse === parse, parse.length];`,
  "the console writes through process.stdout and process.stderr": `
    const heard = [];
    const writes = [process.stdout, process.stderr].map((output) => [output, output.write]);
    for (const [output] of writes) output.write = (text) => heard.push([output.fd, text]);
    console.log("a", 1);
    console.error("b");
    for (const [output, write] of writes) output.write = write;
    return heard;`,
  "deep equality sees the named properties of a typed array": `
    const { isDeepStrictEqual } = await import("node:util");
    const named = (unit) => Object.assign(new Uint8Array(2), { unit });
    return [isDeepStrictEqual(named("m"), named("m")), isDeepStrictEqual(named("m"), named("s")), isDeepStrictEqual(named("m"), new Uint8Array(2))];`,
  "Intl and WebAssembly": `
    const bytes = new Uint8Array([0, 97, 115, 109, 1, 0, 0, 0, 1, 4, 1, 96, 0, 0, 3, 2, 1, 0, 7, 5, 1, 1, 102, 0, 0, 10, 5, 1, 3, 0, 0, 11]);
    const { instance } = await WebAssembly.instantiate(bytes);
    return [(1234.5).toLocaleString("de-DE"), (1234.5).toLocaleString(), attempt(instance.exports.f), new WebAssembly.Memory({ initial: 1 }).grow(1)];`,
};

testAgainstNode24(client, SNIPPETS);

test("console formats as Node does", async () => {
  const args =
    '"%s has %d", "it", 2, -0, 1.5, null, [1, "a"], { a: new Map([[1, new Set([2n])]]) }, new Uint8Array(2), Symbol("s"), /a/g';
  const { content } = await client.eval(tool(`console.log(${args}); console.log("plain", 1);`));
  assert.equal(content[0].text, `Console output:\n${format(...(0, eval)(`[${args}]`))}\nplain 1\n`);
});

test("globals load on first use, and can be replaced", async () => {
  const source = tool(
    `
    const isLazy = (name) => "get" in Object.getOwnPropertyDescriptor(globalThis, name);
    const before = ["WebSocket", "fetch", "TextDecoderStream"].map(isLazy);
    new TextDecoderStream();
    globalThis.fetch = JSON.stringify = JSON.parse = 5;
    return [before, isLazy("TextDecoderStream"), fetch];`,
    { inputSchema: { properties: { a: { type: "string" } } } },
  );
  assert.deepEqual(await client.value(source), [[true, true, true], false, 5]);
});

test("a worker that has waited has the common built-ins loaded, and runs a tool the same", async (t) => {
  const own = Home.for(t);
  const ownClient = await own.connect();
  const source = tool(
    `const isLoaded = "value" in Object.getOwnPropertyDescriptor(globalThis, "structuredClone");
    const seen = [Object.keys(globalThis).filter((name) => name !== "structuredClone"), performance.now() < 400, inspect(new URL("http://a/").searchParams)];
    return { isLoaded, seen };`,
    undefined,
    'import { inspect } from "node:util";',
  );
  const once = (isLoaded, waitMs) =>
    until(
      async () => {
        await sleep(waitMs);
        const value = await ownClient.value(source);
        return value.isLoaded === isLoaded && value.seen[1] && value.seen;
      },
      `a worker ${isLoaded ? "has" : "has not"} waited`,
    );

  assert.deepEqual(await once(true, 800), await once(false, 0));
});

const data = process.env.SUNABA_TEST_DATA && path.join(process.env.SUNABA_TEST_DATA, "data");
const needsData = { skip: data ? false : "SUNABA_TEST_DATA is not set" };
const readData = (...names) => JSON.parse(fs.readFileSync(path.join(data, ...names), "utf8"));

test("URL passes the web-platform-tests", needsData, async () => {
  const cases = readData("url", "urltestdata.json").filter((entry) => typeof entry === "object");
  const source = tool(`return input.cases.filter((expected) => {
    const url = URL.parse(expected.input, expected.base ?? undefined);
    const parts = ["href", "origin", "protocol", "username", "password", "host", "hostname", "port", "pathname", "search", "hash"];
    return expected.failure ? url !== null : parts.some((part) => part in expected && url?.[part] !== expected[part]);
  }).map((failed) => failed.input);`);
  assert.ok(cases.length > 800);
  assert.deepEqual(await client.value(source, { arguments: { cases } }), []);
});

test("inputSchema passes the JSON Schema test suite", needsData, async () => {
  const files = fs
    .readdirSync(path.join(data, "json-schema"))
    .filter((name) => name.endsWith(".json"));
  const failed = [];
  assert.ok(files.length > 10);
  for (const { description, schema, tests } of files.flatMap((name) =>
    readData("json-schema", name),
  )) {
    const value = typeof schema === "object" ? { $id: "https://a.test/value", ...schema } : schema;
    const metadata = JSON.stringify(
      JSON.stringify({ inputSchema: { properties: { value: { allOf: [value] } } } }),
    );
    for (const each of tests) {
      const result = await client.eval(
        tool("", undefined, `export const metadata = JSON.parse(${metadata});`),
        { arguments: { value: each.data }, sandboxId: "suite" },
      );
      if (
        result.isError === each.valid ||
        (result.isError && !result.content[0].text.startsWith("invalid_arguments"))
      ) {
        failed.push(`${description}: ${each.description}: ${result.content[0]?.text}`);
      }
    }
  }
  assert.deepEqual(failed, []);
});
