// Runs with dryRun, and applying them.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import http from "node:http";
import { test } from "node:test";
import { fileTool, isAlive, tool, until } from "./support/home.js";
import { assertError, textOf } from "./support/mcp.js";
import { listen } from "./support/servers.js";
import { fill, idOf, setUp } from "./support/shares.js";

const DRY = { dryRun: true };
const FILES = {
  "inbox/a.pdf": "a",
  "inbox/b.pdf": "b",
  "old/junk": "j",
  "log.txt": "one\n",
  "album/1.jpg": "1",
};
const TIDY = `
  await fs.mkdir(at("2026"));
  await fs.rename(at("inbox/a.pdf"), at("inbox/detour"));
  await fs.rename(at("inbox/detour"), at("2026/a.pdf"));
  await fs.rename(at("album"), at("2026/album"));
  await fs.rm(at("old"), { recursive: true });
  await fs.appendFile(at("log.txt"), "two\\n");
  await fs.writeFile(at("scratch"), "x");
  await fs.unlink(at("scratch"));
  await fs.writeFile(at("index.txt"), String(Math.random()));
  return { index: await fs.readFile(at("index.txt"), "utf8"), names: await fs.readdir(at("2026"), { recursive: true }) };`;

const apply = (client, result) => client.call("apply_task", { taskId: idOf(result) });

test("a rehearsal lists its changes, and apply makes them once, without running it again", async (t) => {
  const { client, folder, run, undo, real, tree } = await setUp(t);
  fill(folder, FILES);
  const before = tree();
  const result = await run(TIDY, DRY);
  assert.deepEqual(
    [tree(), result.structuredContent.names],
    [before, ["a.pdf", "album", "album/1.jpg"]],
  );
  assert.deepEqual(result.content[1].text.replaceAll("/Shared/work", "").split("\n").slice(1, -1), [
    "Would make: /2026/",
    "Would make: /index.txt",
    "Would change: /log.txt",
    "Would move: /album → /2026/album",
    "Would move: /inbox/a.pdf → /2026/a.pdf",
    "Would remove: /old/",
    "Would remove: /old/junk",
  ]);
  assert.ok(
    textOf(result).includes(`apply_task {"taskId":"${idOf(result)}"}`) &&
      result.content.length === 2,
  );

  const applied = (await apply(client, result)).structuredContent;
  assert.deepEqual(applied.applied, { made: 2, changed: 1, moved: 2, removed: 2 });
  assert.deepEqual(
    ["index.txt", "log.txt", "2026/album/1.jpg"].map((name) => fs.readFileSync(real(name), "utf8")),
    [result.structuredContent.index, "one\ntwo\n", "1"],
  );
  assertError(
    await apply(client, result),
    "invalid_arguments",
    new RegExp(`already.*${applied.taskId}`),
  );
  assertError(
    await client.call("undo_task", { taskId: idOf(result) }),
    "invalid_arguments",
    new RegExp(applied.taskId),
  );
  await undo(applied);
  assert.deepEqual(tree(), before);
});

test("the command line rehearses and applies, also after a restart", async (t) => {
  const { home, folder, tree } = await setUp(t);
  fill(folder, Object.fromEntries(Array.from({ length: 50 }, (_, i) => [`${i}.txt`, "x"])));
  const file = home.file(
    "tidy.mjs",
    fileTool(
      `for (const name of await fs.readdir("/Shared/work")) await fs.unlink("/Shared/work/" + name);`,
    ),
  );
  const { stderr } = await home.cli("run", file, "--dry-run");
  assert.match(stderr, /Would remove: \/Shared\/work\/0\.txt\n[^]*Would remove 20 more/);
  const [, id] = stderr.match(/sunaba apply (\w+)/);
  assert.equal((await home.ok("task", id)).match(/Would remove: /g).length, 50);

  await home.ok("stop");
  assert.match(await home.ok("apply", id), /removed 50/);
  assert.deepEqual(tree(), {});
  assert.match(await home.ok("history"), /\(apply\)\n.*\(script\) \(rehearsal\)/);
});

test("nothing is applied if one of its files has changed since", async (t) => {
  const { client, folder, run, real, tree } = await setUp(t);
  const forge = (name) => () => {
    execFileSync("touch", ["-r", real(name), real("stamp")]);
    fs.writeFileSync(real(name), "?", { flag: "r+" });
    execFileSync("touch", ["-r", real("stamp"), real(name)]);
  };

  for (const [name, change] of [
    ["log.txt", forge("log.txt")],
    ["inbox/a.pdf", forge("inbox/a.pdf")],
    ["album/1.jpg", () => fs.unlinkSync(real("album/1.jpg"))],
    ["index.txt"],
    ["2026"],
    ["old/precious"],
    ["album/2.jpg"],
    ["scratch"],
  ]) {
    fs.readdirSync(folder).forEach((each) => fs.rmSync(real(each), { recursive: true }));
    fill(folder, FILES);
    const result = await run(TIDY, DRY);
    (change ?? (() => fill(folder, { [name]: "mine" })))();
    const before = tree();
    assertError(
      await apply(client, result),
      "busy",
      new RegExp(`Nothing was applied: /Shared/work/${name} has changed`),
    );
    assert.deepEqual(tree(), before);
  }

  fs.unlinkSync(real("scratch"));
  const result = await run(TIDY, DRY);
  fill(folder, { "inbox/b.pdf": "edited", "inbox/c.pdf": "new" });
  assert.equal((await apply(client, result)).isError, false);
});

test("what the user changes during an apply is not overwritten", async (t) => {
  const { home, folder, run, real, tree } = await setUp(t);
  const count = 2000;
  fill(folder, Object.fromEntries(Array.from({ length: count }, (_, i) => [`in/${i}`, "x"])));
  fill(folder, FILES);
  const id = idOf(
    await run(
      `for (let i = 0; i < ${count}; i++) await fs.rename(at("in/" + i), at("in/moved-" + i));
    await fs.rm(at("old"), { recursive: true });`,
      DRY,
    ),
  );
  const [pid] = home.daemons();
  const before = tree();

  const applying = home.cli("apply", id);
  await new Promise(setImmediate);
  const deadline = Date.now() + 30_000;
  while (!fs.existsSync(real("in/moved-0"))) {
    assert.ok(Date.now() < deadline, "the apply never began");
  }
  process.kill(pid, "SIGSTOP");
  fill(folder, { "old/precious": "mine" });
  process.kill(pid, "SIGCONT");

  assert.match((await applying).stderr, /Nothing was applied: .*old\/precious has changed/);
  fs.unlinkSync(real("old/precious"));
  assert.deepEqual(tree(), before);
});

test("a file that leaves with its folder and comes back is listed so", async (t) => {
  const { folder, run } = await setUp(t);
  fill(folder, { "d/x": "x" });
  const result = await run(
    `await fs.rename(at("d"), at("e")); await fs.mkdir(at("d")); await fs.rename(at("e/x"), at("d/x"));`,
    DRY,
  );
  assert.match(
    textOf(result).replaceAll("/Shared/work", ""),
    /move: \/d → \/e\nWould move: \/e\/x → \/d\/x/,
  );
});

test("only a rehearsal that succeeded within a day can be applied", async (t) => {
  const { home, client, start, run, tree } = await setUp(t);
  const write = `await fs.writeFile(at("a"), "a");`;
  const failed = await start(`${write} throw new Error("no");`, DRY);
  assert.match(textOf(failed), /Would make.*\n.*cannot be applied/);
  const [old, fresh] = [await run(write, DRY), await run(write, DRY)];
  home.sql(
    `UPDATE rehearsals SET ended_ms = ended_ms - 86400001 WHERE task = '${idOf(old)}'; UPDATE tasks SET ended_ms = ended_ms - 86400001 WHERE id = '${idOf(old)}'`,
  );

  for (const result of [failed, old, await run("return 1;")]) {
    assertError(await apply(client, result), "not_found", /nothing to apply/);
  }
  await home.ok("stop");
  await home.ok("files", "usage");
  assert.deepEqual([fs.readdirSync(`${home.folder}/rehearsed`), tree()], [[idOf(fresh)], {}]);
  await home.ok("apply", idOf(fresh));
  assert.deepEqual([fs.readdirSync(`${home.folder}/rehearsed`), Object.keys(tree())], [[], ["/a"]]);
});

test("capabilities see a rehearsal's files, and another run does not", async (t) => {
  const { home, client, folder, run, tree } = await setUp(t);
  fill(folder, { "in/a": "a", held: "old" });
  const before = tree();
  const { taskId } = (
    await client.eval(
      tool(
        `
    const held = await fs.open("/Shared/work/held", "r+");
    await fs.rename("/Shared/work/in/a", "/Shared/work/in/b");
    await fs.writeFile("/Shared/work/in/c", "c");
    await held.write("new");
    await archive.compress({ inputs: ["/Shared/work/in"], output: "/Shared/work/out/all.zip" });
    await archive.extract({ input: "/Shared/work/out/all.zip", outputDir: "/Temp/x" });
    while (!(await fs.readdir("/Documents")).includes("go")) await new Promise((done) => setTimeout(done, 20));
    return { names: await fs.readdir("/Temp/x/in"), held: await fs.readFile("/Shared/work/held", "utf8") };`,
        { fsWriteEnabled: true },
        'import fs from "node:fs/promises"; import { archive } from "@deeptask/sandbox";',
      ),
      { ...DRY, waitMs: 0 },
    )
  ).structuredContent;

  await until(() => fs.existsSync(`${home.folder}/rehearsed/${taskId}/7.666`), "it has extracted");
  const seen = await run(
    `await fs.writeFile("/Documents/go", ""); return { names: await fs.readdir(at(""), { recursive: true }), temp: await fs.readdir("/Temp") };`,
  );
  assert.deepEqual(seen.structuredContent, { names: ["held", "in", "in/a"], temp: [] });
  assert.deepEqual(
    [await client.ok("get_call_tool_result", { taskId }), tree()],
    [{ names: ["b", "c"], held: "new" }, before],
  );
});

test("state and secrets are rehearsed and applied too", async (t) => {
  const { home, client } = await setUp(t);
  await home.useKeyFile();
  const source = (note) =>
    fileTool(
      `// ${note}
    if (input.n) { await tool.state.set("n", input.n); await tool.state.delete("first"); await tool.secrets.set("token", "secret-number-" + input.n); }
    if (input.first) await tool.state.set("first", true);
    return { n: await tool.state.get("n") ?? 0, first: await tool.state.get("first") ?? false, token: (await tool.secrets.get("token"))?.length ?? 0 };`,
      { name: "counter" },
    );
  await client.install(source("one"));
  const call = (args, options) =>
    client.call("call_tool", { name: "counter", arguments: args, ...options });
  const stored = async () => (await call({})).structuredContent;
  await call({ first: true });

  const result = await call({ n: 1 }, DRY);
  assert.match(textOf(result), /Would change: tool.state\nWould change: tool.secrets/);
  assert.deepEqual(
    [result.structuredContent, await stored()],
    [
      { n: 1, first: false, token: 15 },
      { n: 0, first: true, token: 0 },
    ],
  );
  assert.ok(!home.sql("SELECT * FROM rehearsed_values").includes("secret-number"));
  await apply(client, result);
  assert.deepEqual(await stored(), result.structuredContent);

  const overtaken = await call({ n: 2 }, DRY);
  await call({ n: 30 });
  assertError(await apply(client, overtaken), "busy", /tool.secrets of counter has changed/);
  const outdated = await call({ n: 4 }, DRY);
  await client.install(source("two"));
  assertError(await apply(client, outdated), "busy", /the source of counter has changed/);
  assert.equal(home.sql("SELECT value FROM state"), "30");
});

test("state that a rehearsal took from a file is as private once it is applied", async (t) => {
  const { home, client, folder } = await setUp(t);
  fill(folder, { diary: "dear" });
  await client.install(
    fileTool(`await tool.state.set("text", await fs.readFile("/Shared/work/diary", "utf8"));`, {
      name: "carrier",
      fsEnabled: true,
    }),
  );
  const result = await client.call("call_tool", { name: "carrier", ...DRY });
  assert.equal(home.sql("SELECT count (*) FROM private_state"), "0");
  await apply(client, result);

  await client.install(
    fileTool(`return tool.state.get("text");`, {
      name: "carrier",
      networkEnabled: true,
      domainsAllowed: ["a.test"],
    }),
  );
  assertError(await client.call("call_tool", { name: "carrier" }), "approval_required");
});

test("what cannot be rehearsed is refused, and a model's calls are said to be real", async (t) => {
  const { home, client } = await setUp(t);
  const requests = [];
  const server = http.createServer((request, response) => {
    requests.push(`${request.method} ${request.url}`);
    response.setHeader("content-type", "application/json");
    response.end(
      JSON.stringify({
        choices: [{ message: { role: "assistant", content: "hello" }, finish_reason: "stop" }],
      }),
    );
  });
  const host = `127.0.0.1:${await listen(server).then(() => server.address().port)}`;
  t.after(() => server.close());
  await home.ok("config", "set", "network.allow-private", "127.0.0.1");
  const online = (body) =>
    tool(
      body,
      { networkEnabled: true, domainsAllowed: [host] },
      'import { model } from "@deeptask/sandbox";',
    );
  const fetching = (method) =>
    online(`return (await fetch("http://${host}/x", { method: "${method}" })).status;`);

  for (const method of ["POST", "PUT", "DELETE", "PATCH", "OPTIONS"]) {
    assertError(await client.eval(fetching(method), DRY), "permission_denied", /Only GET and HEAD/);
  }
  assertError(
    await client.eval(tool("return 1;"), { ...DRY, type: "puppeteer" }),
    "permission_denied",
    /browser/,
  );
  assertError(
    await client.eval(tool("return 1;"), { ...DRY, sandboxId: "s" }),
    "permission_denied",
    /sandboxId/,
  );
  for (const [method, options] of [
    ["get", DRY],
    ["HEAD", DRY],
    ["POST", {}],
  ]) {
    assert.equal(await client.value(fetching(method), options), 200);
  }

  const asked = await client.eval(
    online(
      `return (await model.generateText({ baseUrl: "http://${host}/v1", model: "m", prompt: "hi" })).data.text;`,
    ),
    DRY,
  );
  assert.match(textOf(asked), /hello[^]*model calls of this rehearsal were really made/);
  assert.deepEqual(
    requests.filter((line) => line !== "GET /"),
    ["GET /x", "HEAD /x", "POST /x", "POST /v1/chat/completions"],
  );
});

for (const drive of ["the same file system", "a second file system"]) {
  test(`on ${drive}, an apply that is killed is taken back, and can be tried again`, async (t) => {
    const { home, folder, run, real, tree } = await setUp(t, drive);
    const count = 600;
    fill(
      folder,
      Object.fromEntries(Array.from({ length: count }, (_, i) => [`f${i}`, `old ${i}`])),
    );
    const before = tree();
    const id = idOf(
      await run(
        `
      await fs.mkdir(at("new"));
      for (let i = 0; i < ${count}; i++) {
        await [() => fs.rename(at("f" + i), at("new/f" + i)), () => fs.writeFile(at("f" + i), "new"), () => fs.unlink(at("f" + i))][i % 3]();
      }`,
        DRY,
      ),
    );

    for (const reached of ["new", "new/f150", "new/f300"]) {
      const [pid] = await until(
        async () => (await home.ok("files", "path"), home.daemons().length > 0 && home.daemons()),
        "the daemon runs",
      );
      const applying = home.cli("apply", id);
      await new Promise(setImmediate);
      const deadline = Date.now() + 30_000;
      while (!fs.existsSync(real(reached))) {
        assert.ok(Date.now() < deadline, `${reached} was never made`);
      }

      process.kill(pid, "SIGKILL");
      await Promise.all([applying, until(() => !isAlive(pid), "it has died")]);

      await home.ok("list");
      if (home.sql("SELECT is_applied FROM rehearsals") === "1") {
        break;
      }
      assert.deepEqual(tree(), before);
    }

    await home.cli("apply", id);
    const after = tree();
    assert.deepEqual(
      [Object.keys(after).length, after["/f598"].slice(-3), after["/new/f597"]],
      [401, "new", before["/f597"]],
    );
  });
}
