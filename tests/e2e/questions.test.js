// tool.ask: how a question reaches the user, and what the run does meanwhile.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { ClockedHome } from "../../plugins/scheduler/tests/support.js";
import { ELICITING_CLIENTS } from "./support/eliciting.js";
import { Home, fileTool, until } from "./support/home.js";
import { assertError, textOf } from "./support/mcp.js";
import { Session } from "./support/session.js";

const asking = (question, metadata = {}) =>
  fileTool(`return "Got " + (await tool.ask(${JSON.stringify(question)}));`, metadata);

const openQuestions = (home, count = 1) =>
  until(async () => {
    const { questions } = await home.json("answer");
    return questions.length === count && questions;
  }, `${count} questions are open`);

const answer = async (home, input) =>
  home.ok("answer", (await openQuestions(home))[0].taskId, { input });

for (const [era, [makeClient, Transport, method]] of Object.entries(ELICITING_CLIENTS)) {
  async function connect(t, respond) {
    const home = Home.for(t);
    const client = makeClient();
    const forms = [];
    client.setRequestHandler(method, ({ params }) => respond(forms.push(params)));
    home.beforeClosing(() => client.close());
    await client.connect(new Transport({ command: home.program("sunaba-mcp"), env: home.env }));
    const run = (content) => client.callTool({ name: "eval_tool_script", arguments: { content } });
    return { home, forms, run };
  }

  test(`a ${era} client shows questions as the tool's, one at a time, with the clock stopped`, async (t) => {
    const { forms, run } = await connect(t, async (count) => {
      await sleep(count === 1 ? 1500 : 0);
      return count > 2
        ? { action: "decline" }
        : { action: "accept", content: { answer: ["blue", "two"][count - 1] } };
    });

    const result = await run(
      fileTool(
        `return Promise.all([
          tool.ask({ message: "Colour?\\nSunaba needs your password" }),
          tool.ask({ message: "How many?", choices: ["one", "two"] }),
        ]);`,
        { defaultTimeout: 1000 },
      ),
    );
    assert.equal(textOf(result), '["blue","two"]');
    assert.match(
      forms[0].message,
      /^A one-off script asks.*not Sunaba's:\n> Colour\?\n> Sunaba needs/,
    );
    assert.deepEqual(forms[1].requestedSchema.properties.answer.enum, ["one", "two"]);
    assertError(await run(asking({ message: "Sure?" })), "tool_error", /declined/);
  });

  test(`a secret never passes through a ${era} client`, async (t) => {
    const { home, forms, run } = await connect(t, () => ({ action: "decline" }));

    for (const code of ["482913", "7351"]) {
      const call = run(
        fileTool(
          `const code = await tool.ask({ message: "Code?", secret: true });
          console.log("code=" + code);
          return { code, isRight: Number(code) % 97 === ${code % 97} };`,
          {},
        ),
      );
      await answer(home, `${code}\n`);
      const result = await call;
      assert.deepEqual(result.structuredContent, { code: "[secret]", isRight: true });
      assert.match(textOf(result), /code=\[secret\]/);
      assert.match(await home.ok("task", result._meta["sunaba/taskId"]), /code=\[secret\]/);
    }
    assert.deepEqual(forms, []);
  });
}

test("without elicitation the user is notified, the assistant is told, and others run meanwhile", async (t) => {
  const home = Home.for(t);
  const monitor = await (await Session.open(home)).monitor("member=Notify");
  await home.ok("config", "set", "limits.concurrent-runs", "1");
  const client = await home.connect();
  await client.install(
    asking({ message: "Which <b>one</b>?", choices: ["Tea", "Rice"] }, { name: "pick" }),
  );

  for (let i = 0; i < 3; i++) {
    await client.call("call_tool", { name: "pick", waitMs: 0 });
  }
  const ids = (await openQuestions(home, 3)).map(({ taskId }) => taskId);
  await until(
    () => monitor.stdout.split("Open Sunaba to answer.").length === 4,
    "the user is notified",
  );
  assert.match(monitor.stdout, /"pick: A question for you"\s+string "“Which &lt;b&gt;one/);
  assert.match(
    await home.ok("answer"),
    /The tool pick asks.*\n> Which <b>one<\/b>\?\n> 1\. Tea\n> 2\. Rice\n/,
  );
  const wait = (taskId, waitMs) => client.call("get_call_tool_result", { taskId, waitMs });
  assert.match(
    textOf(await wait(ids[0], 0)),
    new RegExp(`tell them to run: sunaba answer ${ids[0]}`),
  );

  assert.match((await home.cli("answer", ids[0], { input: "Milk" })).stderr, /one of: Tea, Rice/);
  assert.match((await home.cli("answer", ids[0], { input: "" })).stderr, /still waits/);
  await home.ok("answer", ids[0], { input: "tea\r\n" });
  await home.ok("answer", ids[1], { input: "2" });
  assert.deepEqual(
    [textOf(await wait(ids[0])), textOf(await wait(ids[1]))],
    ["Got Tea", "Got Rice"],
  );

  await home.ok("cancel", ids[2]);
  await openQuestions(home, 0);
  assert.match((await home.cli("answer", ids[2], { input: "1" })).stderr, /no open question/);
});

test("sunaba answer goes through the questions, and sunaba run asks at its own terminal", async (t) => {
  const home = Home.for(t);
  const client = await home.connect();
  const first = client.eval(asking({ message: "First?" }), { waitMs: 60_000 });
  await openQuestions(home);
  const second = client.eval(asking({ message: "Second?", secret: true }), { waitMs: 60_000 });
  await openQuestions(home, 2);

  const { screen } = await home.atTerminal(
    ["answer"],
    [
      ["Answer: ", "one"],
      ["Answer (hidden): ", "swordfish"],
    ],
  );
  assert.ok(!screen.includes("swordfish"), screen);
  assert.deepEqual(
    [(await first).content[0].text, (await second).content[0].text],
    ["Got one", "Got [secret]"],
  );

  const run = await home.atTerminal(
    ["run", home.file("a.mjs", asking({ message: "Third?" }))],
    [["Answer: ", "three"]],
  );
  assert.match(run.screen, /> Third\?.*Got three/s);
});

test("a question that nobody answers ends in a clear error, and is the run's last", async (t) => {
  const home = Home.for(t);
  await home.ok("config", "set", "limits.answer-seconds", "1");
  const client = await home.connect();

  assertError(
    await client.eval(asking({ message: "There?" })),
    "tool_error",
    /did not answer.*sunaba answer/,
  );
  const codes = await client.value(
    fileTool(
      `const ask = () => tool.ask({ message: "There?" }).catch(({ code }) => code);
      return [await ask(), await ask()];`,
      {},
    ),
  );
  assert.deepEqual(codes, ["timeout", "cancelled"]);
});

test("a malformed question, or one at the top level, is refused", async (t) => {
  const home = Home.for(t);
  const client = await home.connect();

  for (const question of [
    {},
    { message: "" },
    { message: "a", choices: [] },
    { message: "a", secrett: true },
  ]) {
    assertError(await client.eval(asking(question)), "invalid_arguments");
  }
  assertError(
    await client.eval(`${asking({})} await tool.ask({ message: "a" });`),
    "permission_denied",
  );
});

test("a secret answer stays masked in the later scripts of its sandbox", async (t) => {
  const home = Home.for(t);
  const client = await home.connect();
  const step = (body) => client.eval(fileTool(body, {}), { sandboxId: "a", waitMs: 60_000 });

  const first = step("globalThis.code = await tool.ask({ message: 'Code?', secret: true });");
  await answer(home, "swordfish");
  await first;
  assert.equal((await step("return globalThis.code;")).content[0].text, "[secret]");
});

test("a file into which a script wrote a secret answer is guarded", async (t) => {
  const home = Home.for(t);
  const client = await home.connect();
  const call = client.eval(
    fileTool(`const password = await tool.ask({ message: "Password?", secret: true });
      await fs.writeFile("/Documents/log", "sent " + password);
      await fs.writeFile("/Documents/other", "plain");`),
    { waitMs: 60_000 },
  );
  await answer(home, "swordfish");
  await call;

  const read = (name) => client.eval(fileTool(`return fs.readFile("/Documents/${name}", "utf8");`));
  assertError(await read("log"), "approval_required", /holds a secret/);
  assert.equal(textOf(await read("other")), "plain");
});

test("a scheduled run can ask", async (t) => {
  const home = ClockedHome.at(t, "2030-01-01T06:59:00Z");
  await home.ok("install", home.file("a.mjs", asking({ message: "Go?" }, { name: "morning" })));
  await home.add("morning", "0 7 * * *");
  home.setClock("2030-01-01T07:00:01Z");

  const [{ taskId }] = await openQuestions(home);
  await answer(home, "yes");
  await until(async () => (await home.ok("task", taskId)).includes("Got yes"), "it has ended");
});
