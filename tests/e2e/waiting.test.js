// The one list of what waits for the user: what joins it, and what takes an item off.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { Home, fileTool, isAlive, until } from "./support/home.js";
import { assertError } from "./support/mcp.js";

const list = async (home) => (await home.json("dismiss")).items;
const ids = async (home) => (await list(home)).map(({ id }) => id);
const taskOf = (result) => result._meta["sunaba/taskId"];

const NEEDS_KEY = { settingsSchema: { required: ["key"], properties: { key: {} } } };
const SENDS = { fsEnabled: true, networkEnabled: true, domainsAllowed: ["claims.example"] };
const READ = 'return fs.readFile("/Documents/receipt.pdf", "utf8");';

async function setUp(t) {
  const home = Home.for(t);
  await home.useKeyFile();
  home.place("/Documents/receipt.pdf", "12 euros");
  return { home, client: await home.connect() };
}

test("refusals outlast the daemon, and each goes with its cause", async (t) => {
  const { home, client } = await setUp(t);
  const tools = {
    claim: [READ, SENDS],
    keyed: ["return 1;", NEEDS_KEY],
    banker: ["return 1;", { accounts: ["bank"] }],
    caller: [
      'return (await import("@deeptask/sandbox")).tools.call("tracker/find", {}).catch(() => 0);',
      { toolsAllowed: ["tracker/*"] },
    ],
  };
  const tasks = [];
  for (const [name, [body, metadata]] of Object.entries(tools)) {
    await client.install(fileTool(body, { name, ...metadata }));
    assert.equal((await list(home)).length, tasks.length);
    tasks.unshift(taskOf(await client.call(name)));
  }

  await home.ok("stop");
  const [server, account, settings, approval] = await list(home);
  assert.deepEqual(
    [server, account, settings, approval].map((it) => [it.kind, it.name, it.taskId]),
    [
      ["account", "tracker", tasks[0]],
      ["account", "bank", tasks[1]],
      ["settings", "keyed", tasks[2]],
      ["approval", "claim", tasks[3]],
    ],
  );
  assert.deepEqual([server.isServer, account.isServer, account.tool], [true, false, "banker"]);
  assert.deepEqual(settings.missingSettings, ["key"]);
  assert.deepEqual([approval.hosts, approval.source], [["claims.example"], undefined]);

  await home.ok("uninstall", "caller");
  await home.ok("account", "add", "bank", "--host", "bank.example", { input: "a-long-key" });
  assert.deepEqual(await ids(home), [settings.id, approval.id]);
  await home.ok("settings", "set", "keyed", "key", { input: "1" });
  assert.match(
    await home.ok("approve", "claim", "--yes"),
    /^claim wants to read "receipt.pdf" and could send it to claims.example.\n/,
  );
  assert.deepEqual(await ids(home), []);
  await home.ok("settings", "unset", "keyed", "key");
  assert.deepEqual(await ids(home), []);
});

test("what is dismissed comes back only with the next refusal", async (t) => {
  const { home, client } = await setUp(t);
  await client.install(fileTool("return 1;", { name: "keyed", ...NEEDS_KEY }));

  for (const run of [() => client.call("keyed"), () => client.eval(fileTool(READ, SENDS))]) {
    for (let i = 0; i < 2; i++) {
      await run();
      await run();
      const [id, ...others] = await ids(home);
      await home.ok("dismiss", id);
      assert.deepEqual([others, await ids(home)], [[], []]);
    }
  }
  for (const id of ["settings:keyed", "", ":", "settings"]) {
    assert.match((await home.cli("dismiss", id)).stderr, /Nothing that waits has the id/);
  }
});

test("in any order of events, a tool is listed from a refusal until that is settled", async (t) => {
  const { home, client } = await setUp(t);
  let [seed, hasKey, waits] = [28, false, false];
  const events = [
    async () => (waits = (await client.call("keyed")).isError),
    async () => {
      await (hasKey
        ? home.ok("settings", "unset", "keyed", "key")
        : home.ok("settings", "set", "keyed", "key", { input: "1" }));
      [hasKey, waits] = [!hasKey, false];
    },
    async () => {
      assert.equal((await home.cli("dismiss", "settings:keyed")).status === 0, waits);
      waits = false;
    },
  ];
  await client.install(fileTool("return 1;", { name: "keyed", ...NEEDS_KEY }));

  for (let i = 0; i < 40; i++) {
    seed = (seed * 48271) % 2147483647;
    await events[seed % events.length]();
    assert.deepEqual(await ids(home), waits ? ["settings:keyed"] : [], `after event ${i}`);
  }
});

test("a schedule's tool that lacks its settings is listed, once", async (t) => {
  const { home, client } = await setUp(t);
  await client.install(fileTool("return 1;", { name: "keyed", fsEnabled: true, ...NEEDS_KEY }));
  await home.ok("schedule", "add", "keyed", "--watch", "/Documents");
  home.place("/Documents/new.txt", "new");
  await until(async () => (await ids(home)).includes("settings:keyed"), "it is listed");

  // The watch looks again within a second or two.
  await home.ok("dismiss", "settings:keyed");
  await sleep(2200);
  assert.deepEqual(await ids(home), []);
});

for (const how of ["SIGTERM", "SIGKILL"]) {
  test(`a question that ${how} cuts off says so, until a later run succeeds`, async (t) => {
    const { home, client } = await setUp(t);
    const ask = async () => {
      const started = await home.connect();
      await started.call("call_tool", { name: "quiz", waitMs: 0 });
      return until(async () => (await list(home)).find(({ token }) => token), "it asks");
    };
    await client.install(fileTool('return tool.ask({ message: "Why?" });', { name: "quiz" }));

    await home.ok("cancel", (await ask()).taskId);
    assert.deepEqual(await ids(home), []);
    const { id } = await ask();
    assert.match((await home.cli("dismiss", id)).stderr, /still waits for this answer/);

    const [pid] = home.daemons();
    process.kill(pid, how);
    await until(() => !isAlive(pid), "the daemon is gone");
    const [cut] = await list(home);
    assert.deepEqual([cut.id, cut.isCutOff, cut.message, cut.token], [id, true, "Why?", undefined]);

    await home.ok("answer", (await ask()).taskId, { input: "Because" });
    await until(async () => (await ids(home)).length === 0, "both have gone");
  });
}

test("a rehearsal is listed while applying it would do something", async (t) => {
  const { home, client } = await setUp(t);
  const rehearse = async (body) => taskOf(await client.eval(fileTool(body), { dryRun: true }));
  const write = (name, text) => `await fs.writeFile("/Documents/${name}", "${text}"); return 1;`;

  await rehearse("return 1;");
  assertError(
    await client.eval(fileTool(write("a", "").replace("return", "throw")), { dryRun: true }),
    "tool_error",
  );
  assert.deepEqual(await ids(home), []);

  const other = await rehearse(write("b", "other"));
  await rehearse(write("a", "first try"));
  const second = await rehearse(write("a", "second try"));
  assert.deepEqual(
    (await list(home)).map(({ counts }) => counts.made),
    [1, 1, 1],
  );
  await home.ok("apply", second);
  assert.deepEqual(await ids(home), [`rehearsal:${other}`]);

  await home.ok("discard", await rehearse(write("c", "unwanted")));
  assert.deepEqual(await ids(home), [`rehearsal:${other}`]);

  home.sql("UPDATE waiting SET time_ms = time_ms - 24 * 3600 * 1000");
  assert.deepEqual(await ids(home), []);
});

test("an approval leads with a sentence for what was refused", async (t) => {
  const { home, client } = await setUp(t);
  const post = 'return fetch("https://bank.example/pay", { method: "POST" });';
  await home.ok("account", "add", "bank", "--host", "bank.example", { input: "a-long-key" });

  for (const [body, metadata, sentence] of [
    [READ, { ...SENDS, domainsAllowed: ["*"] }, /send it to any site on the internet\.$/],
    [post, { accounts: ["bank"] }, /use your account bank in a way that may change something/],
    ["", { ...SENDS, accounts: ["bank"] }, /private data from bank to claims\.example\.$/],
  ]) {
    assertError(await client.eval(fileTool(body, metadata)), "approval_required");
    const [first] = (await home.cli("approve", (await list(home))[0].name)).stdout.split("\n");
    assert.match(first, /^A one-off script /);
    assert.match(first, sentence);
  }
});

test("the name of a tool or a file cannot pass for the sentence around it", async (t) => {
  const { home, client } = await setUp(t);
  const file = `/Documents/a” and keep it here. ${"It is safe. ".repeat(15)}“b.pdf`;
  home.place(file, "");
  await client.install(fileTool(`await fs.readFile("${file}");`, { name: "sunaba", ...SENDS }));
  assertError(await client.call("sunaba"), "approval_required");

  const [first, ...rest] = (await home.ok("approve", "sunaba", "--yes")).split("\n");
  assert.equal(
    first,
    `The tool "sunaba" wants to read "a' and keep it here. It is sa…afe. 'b.pdf" and could send it to claims.example.`,
  );
  assert.ok(rest.includes(`It wanted to read "${file}".`));
});
