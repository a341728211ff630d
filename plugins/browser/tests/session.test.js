// persistSession: what is kept, when, and what is masked.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import path from "node:path";
import { test } from "node:test";
import { until } from "../../../tests/e2e/support/home.js";
import { assertError, textOf } from "../../../tests/e2e/support/mcp.js";
import { client, home, pages, script } from "./support.js";

const TOKEN = "k9Qz27LmXw04RbT8uVe5Hs1d";

/** Each parameter `c` is a cookie to set, with a byte for each character. */
pages["/set"] = (request, response) => {
  const query = new URL(request.url, "http://any").searchParams;
  const headers = { "set-cookie": query.getAll("c"), location: "/" };
  response.writeHead(query.has("redirect") ? 302 : 200, headers).end();
};
const setting = (...cookies) =>
  `https://a.test/set?${new URLSearchParams(cookies.map((cookie) => ["c", cookie]))}`;
const visit = (...cookies) => `await page.goto(${JSON.stringify(setting(...cookies))});`;

await home.useKeyFile();

/** Installs a tool that runs the steps of `bodies` by their index, and can tell what a site gets. */
async function install(bodies, metadata) {
  const name = `t${randomUUID().slice(0, 8)}`;
  const steps = bodies.map((body, step) => `if (input.step === ${step}) { ${body} }`).join("\n");
  await client.install(
    script(`${steps}\nif (input.url) await page.goto(input.url);`, {
      name,
      persistSession: true,
      ...metadata,
    }),
  );
  const call = (input, rest) => client.call("call_tool", { name, arguments: input, ...rest });
  return {
    name,
    run: (step, rest) => call({ step }, rest),
    isStored: () => home.sql(`SELECT count(*) FROM sealed WHERE tool = '${name}'`) === "1",
    async sent(host = "a.test") {
      let header;
      pages[`/${name}`] = (request, response) => (
        (header = request.headers.cookie),
        response.end()
      );
      const result = await call({ url: `https://${host}/${name}` });
      assert.equal(result.isError, false, textOf(result));
      return header?.split("; ").sort() ?? [];
    },
  };
}

/** A URL whose requests wait. `reached` resolves to a function that answers with cookies. */
function gate() {
  const route = `/${randomUUID()}`;
  const reached = new Promise((resolve) => {
    pages[route] = (_, response) =>
      resolve((...cookies) => response.writeHead(200, { "set-cookie": cookies }).end());
  });
  return { url: `https://a.test${route}`, reached };
}

test("a token is masked from its arrival and in later runs, and nothing else is", async () => {
  const report = `const { value } = (await browser.cookies()).find(({ name }) => name === "id");
    return { total: 1002345, status: "active in America/Los_Angeles", value };`;
  const plain = ["uid=100234; HttpOnly", "plan=active; HttpOnly", "tz=America/Los_Angeles"];
  const tool = await install([
    `${visit(...plain, `id=${TOKEN}; HttpOnly`)} ${report}`,
    report,
    `const made = await page.goto("https://a.test/").then(() =>
      page.evaluate(() => (document.cookie = "new=" + crypto.randomUUID()).slice(4)));
    (await import("@deeptask/sandbox")).tool.progress(1, 2, "Got " + made);`,
  ]);
  for (const step of [0, 1]) {
    assert.deepEqual((await tool.run(step)).structuredContent, {
      total: 1002345,
      status: "active in America/Los_Angeles",
      value: "[secret]",
    });
  }

  // Progress is passed on at once, and cannot be masked afterwards.
  await client.call("call_tool", { name: tool.name, arguments: { step: 2 } }, { progressToken: 1 });
  assert.match(client.lines.join("\n"), /Got \[secret\]/);
});

const HIGH_BYTES = Array.from({ length: 128 }, (_, i) => 128 + i);
const SPIN = "for (;;);";
const HANG = "await new Promise((resolve) => setTimeout(resolve, 1e6));";

test("cookies from every source outlive a timeout", async () => {
  const tool = await install(
    [
      `await page.goto("${setting("redirect=1")}&redirect");
      await page.evaluate((url) => fetch(url), "${setting("fetch=1; HttpOnly")}");
      await browser.setCookie({ name: "api", value: "1", domain: "a.test" });
      const other = await browser.newPage();
      await other.goto("https://a.test/");
      await other.evaluate(() => (document.cookie = "script=1"));
      ${SPIN}`,
    ],
    { defaultTimeout: 8000 },
  );
  assertError(await tool.run(0), "timeout");
  assert.deepEqual(await tool.sent(), ["api=1", "fetch=1", "redirect=1", "script=1"]);
});

test("a cookie outlives the memory limit", async () => {
  const eat = "for (const kept = []; ; ) kept.push(new Uint8Array(1e7).fill(1));";
  const tool = await install([visit("a=1") + eat]);
  assertError(await tool.run(0), "memory_limit");
  assert.deepEqual(await tool.sent(), ["a=1"]);
});

for (const [what, rest, setCookie, end] of [
  [
    "spins, and is cancelled",
    SPIN,
    `fetch("${setting("late=1")}")`,
    (taskId) => client.call("cancel_task", { taskId }),
  ],
  [
    "hangs, and its sandbox is killed",
    HANG,
    `document.cookie = "late=1"`,
    () => process.kill(home.hosts().at(-1).pid, "SIGKILL"),
  ],
]) {
  test(`a cookie is kept that comes while the script ${what}`, async () => {
    const tool = await install([
      `await page.goto("https://a.test/");
      await page.evaluate(() => void setTimeout(() => ${setCookie}, 500)); ${rest}`,
    ]);
    const { taskId } = (await tool.run(0, { waitMs: 0 })).structuredContent;
    await until(tool.isStored, "it is stored");
    await end(taskId);
    assert.deepEqual(await tool.sent(), ["late=1"]);
  });
}

test("a run does not undo the login, or the logout, of another beside it", async () => {
  const { url, reached } = gate();
  const tool = await install([
    visit("prolonged=old", "removed=old", "untouched=old", "ended=old", "gone=old"),
    `await page.goto("${url}");`,
    visit("prolonged=new", "removed=new", "untouched=new", "ended=; Max-Age=0", "added=new"),
  ]);
  await tool.run(0);
  const slow = tool.run(1);
  const answer = await reached;
  await tool.run(2);
  answer(
    ...["prolonged=old; Max-Age=999", "ended=old; Max-Age=999", "own=1"],
    ...["removed=; Max-Age=0", "gone=; Max-Age=0"],
  );
  await slow;
  assert.deepEqual(await tool.sent(), [
    "added=new",
    "own=1",
    "prolonged=new",
    "removed=new",
    "untouched=new",
  ]);
});

test("runs that store at the same moment keep each other's cookies", async () => {
  const gates = [gate(), gate()];
  const tool = await install(gates.map(({ url }) => `await page.goto("${url}");`));
  const runs = gates.map((_, step) => tool.run(step));
  const answers = await Promise.all(gates.map(({ reached }) => reached));
  answers.forEach((answer, step) => answer(`c${step}=1`));
  await Promise.all(runs);
  assert.deepEqual(await tool.sent(), ["c0=1", "c1=1"]);
});

test("a cookie that is not UTF-8 comes back byte for byte, to its own site", async () => {
  const [latin, high, utf8] = [
    "city=K\xf6ln",
    `name=${String.fromCharCode(...HIGH_BYTES)}`,
    "u=\xc3\xa9",
  ];
  const tool = await install([
    visit(`${latin}; Max-Age=999; HttpOnly`, `${high}; Domain=a.test; Secure`, utf8) +
      visit("city=K\xe4ln").replace("a.test", "b.a.test"),
    visit("more=1"),
  ]);
  await tool.run(0);
  await tool.run(1);
  assert.deepEqual(await tool.sent(), [latin, "more=1", high, utf8]);
  assert.deepEqual(await tool.sent("b.a.test"), ["city=K\xe4ln", high]);
});

test("a cookie whose name is not UTF-8 is left out, with a notice", async () => {
  const tool = await install([visit("n\xe4me=1", "other=1"), ""]);
  await tool.run(0);
  assert.match(textOf(await tool.run(1)), /left out a cookie of a\.test/);
  assert.deepEqual(await tool.sent(), ["other=1"]);
});

test("a session that is too large is reported, and leaves the stored one", async () => {
  const tool = await install([
    visit("a=1"),
    `await browser.setCookie(...Array.from({ length: 600 }, (_, i) =>
      ({ name: "c", value: "x".repeat(4000), domain: \`h\${i}.test\` })));
    return "Done";`,
  ]);
  await tool.run(0);
  assert.match(textOf(await tool.run(1)), /^Done\n.*session was not stored\. too_large/s);
  assert.deepEqual(await tool.sent(), ["a=1"]);
});

test("a plugin of the user's cannot reach a session, or take a role", async () => {
  const methods = [{ name: "mine.a", summary: "", options: {} }];
  const manifest = { id: "mine", kind: "capability", abi: { major: 1, minor: 0 }, module: "a.so" };
  for (const more of [{ uses: ["vault.swap-session"] }, { roles: { preview: "mine.a" } }]) {
    const text = JSON.stringify({ ...manifest, summary: "", methods, ...more });
    const folder = path.dirname(home.file("mine/manifest.json", text));
    assert.match((await home.cli("plugin", "install", folder)).stderr, /only a bundled plugin/);
  }
});
