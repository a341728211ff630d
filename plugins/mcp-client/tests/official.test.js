// The official servers, Sunaba's own, and the example that joins two.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { Home, ROOT, familyOf, isAlive, tool, until } from "../../../tests/e2e/support/home.js";
import { serveHttp } from "../../../tests/e2e/support/http.js";
import { textOf } from "../../../tests/e2e/support/mcp.js";
import { NEEDS_NODE24 } from "../../../tests/e2e/support/node24.js";
import { ClockedHome } from "../../scheduler/tests/support.js";
import { HERE, SECRET, official, serveEverything, setUp } from "./support.js";

const NODE = process.env.SUNABA_NODE24;

async function useEverything({ home, attempt, call, nextQuestion }) {
  assert.equal(textOf(await attempt("all/get-sum", { a: 2, b: 3 })), "The sum of 2 and 3 is 5.");
  assert.equal(
    typeof (await call("all/get-structured-content", { location: "Chicago" })).humidity,
    "number",
  );
  assert.ok((await attempt("all/get-tiny-image")).content.some(({ type }) => type === "image"));
  await call("all/trigger-long-running-operation", { duration: 0.2, steps: 2 });

  // It lists these by what its client offers.
  const names = (await home.json("server", "check", "all")).tools.map(({ name }) => name);
  assert.ok(!names.includes("trigger-sampling-request"));
  let outcome;
  attempt("all/trigger-elicitation-request").then((result) => (outcome = result));
  for (let isFirst = true; !outcome; isFirst = false) {
    const question = isFirst ? await nextQuestion() : (await home.json("answer")).questions[0];
    if (question) {
      await home.ok("answer", question.taskId, {
        input: `${question.choices?.[0] ?? (isFirst ? "Ada" : "-")}\n`,
      });
    }
  }
  assert.match(textOf(outcome), /Name: Ada/);
}

test("server-everything, under npx", NEEDS_NODE24, async (t) => {
  const context = await setUp(t);
  const { home, attempt } = context;
  const env = { ...home.env, PATH: `${path.dirname(NODE)}:${home.env.PATH}` };
  await home.ok(
    ...[
      "server",
      "add",
      "all",
      "--allow-writes",
      "--secret",
      "MINE",
      "--env",
      "npm_config_update_notifier=false",
    ],
    ...["--", "npx", "--offline", "--no", "mcp-server-everything"],
    { env, cwd: HERE, input: SECRET },
  );
  await useEverything(context);
  assert.equal(JSON.parse(textOf(await attempt("all/get-env"))).MINE, "[secret]");

  const [daemon] = home.daemons();
  const family = familyOf(familyOf(daemon).find(({ name }) => name === "sunaba-keeper").pid);
  assert.ok(family.length >= 3);
  process.kill(daemon, "SIGKILL");
  await until(() => !family.some(({ pid }) => isAlive(pid)), "its processes are gone");
});

test("server-everything, over HTTP and across its restart", NEEDS_NODE24, async (t) => {
  const context = await setUp(t);
  const first = await serveEverything(t);
  await context.home.ok("server", "add", "all", "--allow-writes", "--url", first.url);
  await useEverything(context);
  await first.stop();
  await serveEverything(t, first.port);
  assert.equal(textOf(await context.attempt("all/echo", { message: "again" })), "Echo: again");
});

test(
  "a server on the current SDK is spoken to in the current revision",
  NEEDS_NODE24,
  async (t) => {
    const { home, attempt, call, toolCount } = await setUp(t);
    await home.ok("server", "add", "sdk", "--", NODE, path.join(HERE, "sdk-server.js"));
    assert.equal((await home.json("server", "check", "sdk")).protocolVersion, "2026-07-28");
    await call("sdk/grow");
    await until(async () => (await toolCount()) === 2, "the tool is listed");
    assert.equal(textOf(await attempt("sdk/grown")), "Grown");
  },
);

test("another Sunaba, over HTTP", async (t) => {
  const { home, attempt } = await setUp(t);
  const other = Home.for(t);
  await other.connect();
  const { url, headers } = await serveHttp(other);
  const [[name, input]] = Object.entries(headers);
  await home.ok("server", "add", "far", "--allow-writes", "--url", String(url), "--header", name, {
    input,
  });
  assert.equal((await home.json("server", "check", "far")).protocolVersion, "2026-07-28");
  assert.equal(
    textOf(await attempt("far/eval_tool_script", { content: tool("return 6 * 7;") })),
    "42",
  );
});

test(
  "the example joins server-filesystem and server-memory, on a schedule",
  NEEDS_NODE24,
  async (t) => {
    const { home, call } = await setUp(t, ClockedHome.at(t, "2030-01-01T12:00:00Z"));
    const folder = path.dirname(home.file("notes/monday.md", "Lunch with Ada Lovelace."));
    home.file("notes/old/friday.md", "ada lovelace and Alan Turing called.");
    const memory = `MEMORY_FILE_PATH=${home.scratch}/memory.jsonl`;
    await home.ok("server", "add", "notes", "--", NODE, official("filesystem"), folder);
    await home.ok(
      "server",
      "add",
      "memory",
      "--allow-writes",
      "--env",
      memory,
      "--",
      NODE,
      official("memory"),
    );
    const entities = ["Ada Lovelace", "Alan Turing", "Grace Hopper"].map((name) => ({
      name,
      entityType: "person",
      observations: [],
    }));
    await call("memory/create_entities", { entities });

    await home.ok("install", path.join(ROOT, "examples/link-notes.mjs"));
    const args = ["--args", JSON.stringify({ folder: fs.realpathSync(folder) })];
    const schedule = await home.add("link_notes", "@daily", ...args);
    home.setClock("2030-01-02T00:00:00Z");
    assert.equal((await home.ended(schedule)).status, "completed");
    const known = async () =>
      (await call("memory/read_graph")).entities.map(({ observations }) => observations.sort());
    assert.deepEqual(await known(), [
      ["Mentioned in monday.md", "Mentioned in old/friday.md"],
      ["Mentioned in old/friday.md"],
      [],
    ]);
    assert.deepEqual(JSON.parse(await home.ok("run", "link_notes", ...args)), {
      notes: 2,
      added: 0,
    });
  },
);
