// persistSession keeps localStorage and IndexedDB as they change.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { test } from "node:test";
import { until } from "../../../tests/e2e/support/home.js";
import { textOf } from "../../../tests/e2e/support/mcp.js";
import { client, home, pages, script } from "./support.js";

await home.useKeyFile();

/** Its `run(work, name)` gives the outcome of a request on the stores of the database `name`. */
pages["/db"] = `<script>
  const outcome = (request) => new Promise((resolve, reject) =>
    Object.assign(request, { onsuccess: () => resolve(request.result), onerror: () => reject(request.error) }));
  async function run(work, name = "d") {
    const request = indexedDB.open(name, 3);
    request.onupgradeneeded = () => {
      request.result.createObjectStore("s");
      request.result.createObjectStore("people", { keyPath: "id", autoIncrement: true }).createIndex("mail", "mail", { unique: true });
    };
    const database = await outcome(request);
    const transaction = database.transaction(["s", "people"], "readwrite");
    const ended = new Promise((resolve) => (transaction.oncomplete = resolve));
    const result = await outcome(work(transaction.objectStore("s"), transaction.objectStore("people")));
    await ended;
    database.close();
    return result;
  }
</script>`;

/** Installs a tool that goes to a page, evaluates `code` there, and then runs `after`. */
async function install(metadata) {
  const name = `t${randomUUID().slice(0, 8)}`;
  await client.install(
    script(
      `await page.goto(input.url ?? "https://a.test/db");
      const value = await page.evaluate(\`(async () => { \${input.code} })()\`);
      await new (async () => {}).constructor("page", "browser", input.after ?? "")(page, browser);
      return { value };`,
      { name, persistSession: true, ...metadata },
    ),
  );
  const call = (code, more, rest) =>
    client.call("call_tool", { name, arguments: { code, ...more }, waitMs: 50_000, ...rest });
  return {
    call,
    isStored: () => home.sql(`SELECT count(*) FROM sealed WHERE tool = '${name}'`) === "1",
    async value(code, more) {
      const result = await call(code, more);
      assert.equal(result.isError, false, textOf(result));
      return result.structuredContent.value;
    },
  };
}

const READ = "return [{ ...localStorage }, await run((s) => s.getAll())];";

test("what a site stores, changes and removes is so in the next run, for its own origin", async () => {
  const tool = await install();
  await tool.value(
    'localStorage.a = "砂\\0"; localStorage.b = 2; await run((s) => s.put("one", 1)); await run((s) => s.put("two", 2));',
  );
  assert.deepEqual(await tool.value(READ), [{ a: "砂\0", b: "2" }, ["one", "two"]]);
  assert.deepEqual(await tool.value(READ, { url: "https://b.a.test/db" }), [{}, []]);

  await tool.value(
    'delete localStorage.b; await run((s) => s.delete(1)); await run((s) => s.put("new", 2));',
  );
  assert.deepEqual(await tool.value(READ), [{ a: "砂\0" }, ["new"]]);

  await tool.value('localStorage.clear(); await outcome(indexedDB.deleteDatabase("d"));');
  assert.deepEqual(await tool.value("return [localStorage.length, await indexedDB.databases()];"), [
    0,
    [],
  ]);
});

test("a record keeps its types, and a store its keys and indexes", async () => {
  const tool = await install();
  const SHOW = `const show = async (value) =>
      value instanceof Blob ? [value.constructor.name, value.type, value.name, await value.text()]
      : value instanceof CryptoKey ? [value.usages, (await crypto.subtle.exportKey("jwk", value)).k]
      : value instanceof ArrayBuffer ? [...new Uint8Array(value)]
      : value instanceof Map || value instanceof Set || ArrayBuffer.isView(value) ? [value.constructor.name, ...value]
      : [Object.prototype.toString.call(value), String(value), typeof value === "bigint" || JSON.stringify(value)];
    const record = await run((s) => s.get([new Date(5), "k"]));
    return [await Promise.all(record.map(show)), await run((_, people) => people.index("mail").get("a@a.test"))];`;
  const before = await tool.value(`
    const key = await crypto.subtle.generateKey({ name: "AES-GCM", length: 128 }, true, ["encrypt"]);
    await run((s) => s.put([
      undefined, null, NaN, 1.5, 10n ** 30n, "Date", new Date(7), /a/gi, ["Set", [1]], { Map: { x: [] } }, new Set([1]),
      new Map([[[1], "a"]]), new Uint16Array([1, 2, 3]).subarray(1), new Uint8Array([255]).buffer,
      new Blob(["砂"], { type: "text/plain" }), new File(["f"], "f.txt"), key,
    ], [new Date(5), "k"]));
    await run((_, people) => people.add({ mail: "a@a.test" }));
    ${SHOW}`);

  assert.equal(before[0].length, 17);
  assert.deepEqual(await tool.value(SHOW), before);
  assert.equal(await tool.value('return run((_, people) => people.add({ mail: "b@a.test" }));'), 2);
});

test("storage outlives a script that spins, and a page that has left", async () => {
  const tool = await install();
  const write = (text) => `localStorage.a = "${text}"; await run((s) => s.put("${text}", 1));`;
  const pending = await tool.call(
    `setTimeout(async () => { ${write("late")} }, 300);`,
    { after: "for (;;);" },
    { waitMs: 0 },
  );
  await until(tool.isStored, "it is stored");
  await until(async () => (await tool.value(READ))[1][0] === "late", "the record is stored too");
  await client.ok("cancel_task", { taskId: pending.structuredContent.taskId });
  assert.deepEqual(await tool.value(READ), [{ a: "late" }, ["late"]]);

  for (const [text, after] of [
    ["moved", 'await page.goto("https://b.a.test/");'],
    ["closed", "await page.close();"],
    ["thrown", 'throw new Error("No");'],
  ]) {
    await tool.call(write(text), { after });
    assert.deepEqual(await tool.value(READ), [{ a: text }, [text]]);
  }
});

test("a run does not undo what another has stored beside it", async () => {
  const tool = await install();
  await tool.value('localStorage.token = "old"; await run((s) => s.put("old", 1));');
  const reached = new Promise((resolve) => (pages["/gate"] = (_, response) => resolve(response)));
  const slow = tool.value(
    'await fetch("/gate"); localStorage.own = "1"; await run((s) => s.put("own", 2));',
  );
  const response = await reached;
  await tool.value('localStorage.token = "new"; await run((s) => s.put("new", 1));');
  response.end();
  await slow;
  assert.deepEqual(await tool.value(READ), [{ token: "new", own: "1" }, ["new", "own"]]);
});

test("a large cache is left out and named, and costs no login", async () => {
  const tool = await install();
  const result = await tool.call(`
    localStorage.cache = "x".repeat(200000);
    for (let i = 0; i < 30; i++) localStorage["part" + i] = "x".repeat(100000);
    localStorage.small = "kept";
    document.cookie = "a=1";
    await run((s) => s.put("x".repeat(300000), 1), "large");
    const key = await crypto.subtle.generateKey({ name: "AES-GCM", length: 128 }, false, ["encrypt"]);
    await run((s) => s.put(key, 1), "locked");
    await run((s) => s.put("x".repeat(300000), 2));
    for (let i = 0; i < 4; i++) await run((_, people) => people.add({ notes: ["x".repeat(100000)] }));
    await run((s) => s.put("kept", 1));`);
  for (const words of [
    /a large value in/,
    /since it is too large/,
    /key that cannot leave/,
    /largest parts/,
  ]) {
    assert.match(textOf(result), words);
  }
  assert.deepEqual(
    await tool.value(
      "return [localStorage.small, localStorage.cache ?? null, document.cookie, await run((s) => s.getAll())];",
    ),
    ["kept", null, "a=1", ["kept"]],
  );
});

test("a token in storage is masked, and the ids of a site's data are not", async () => {
  const tool = await install();
  const [token, other, id] = [randomUUID(), randomUUID(), randomUUID()];
  const jwt = "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxMjM0NTY3ODkwIn0.c2lnbmF0dXJl";
  const SHOW = `const { auth, orders } = JSON.parse(localStorage.state);
    return [auth.refreshToken, orders[0].id, localStorage.x, (await run((s) => s.get(1))).accessToken];`;
  const write = `localStorage.state = JSON.stringify({ auth: { refreshToken: "${token}" }, orders: [{ id: "${id}" }] });
    localStorage.x = "${jwt}";
    await run((s) => s.put({ accessToken: "${other}" }, 1));`;

  for (const code of [write + SHOW, SHOW]) {
    assert.deepEqual(await tool.value(code), ["[secret]", id, "[secret]", "[secret]"]);
  }
});

test("a wrapped token is masked, and a word beside a credential's name is not", async () => {
  const tool = await install();
  const code = `localStorage.access_token = JSON.stringify({ value: "${randomUUID()}", expires: 1 });
    localStorage.tabs = '["auth","billing"]';
    await run((s) => s.put({ id: "token", value: "${randomUUID()}" }, "token"));
    await run((s) => s.put({ type: "ticket", subject: "Printer" }, 1));
    return [JSON.parse(localStorage.access_token).value, (await run((s) => s.get("token"))).value,
      "billing", await run((s) => s.get(1))];`;
  assert.deepEqual(await tool.value(code), [
    "[secret]",
    "[secret]",
    "billing",
    { type: "ticket", subject: "Printer" },
  ]);
});

test("without persistSession, and in another context, nothing is kept", async () => {
  const plain = await install({ persistSession: false });
  await plain.value("localStorage.a = 1;");
  assert.equal(await plain.value("return localStorage.length;"), 0);

  const tool = await install();
  await tool.value("", {
    after: `const other = await (await browser.createBrowserContext()).newPage();
      await other.goto("https://a.test/db");
      await other.evaluate("localStorage.a = 1");`,
  });
  assert.equal(await tool.value("return localStorage.length;"), 0);
});
