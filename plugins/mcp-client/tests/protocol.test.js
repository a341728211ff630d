// What a tool gets from a server, in both eras and over both transports.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { SLOW, until } from "../../../tests/e2e/support/home.js";
import { textOf } from "../../../tests/e2e/support/mcp.js";
import { MODERN } from "./mock.js";
import { assertFails, assertRefused, calling, setUp } from "./support.js";

const form = (properties, required) => ({
  message: "Who are you?",
  requestedSchema: { type: "object", properties, required },
});

for (const transport of ["stdio", "http"]) {
  test(`${transport}: each revision is found, and one that is unknown is refused`, async (t) => {
    const { home, addMock, call } = await setUp(t);
    for (const revision of ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", MODERN]) {
      await addMock(transport, { revision, isJson: revision < "2025-06" });
      assert.equal((await home.json("server", "check", "mock")).protocolVersion, revision);
      assert.deepEqual(await call("mock/echo", { revision }), { revision });
      await home.ok("server", "rm", "mock");
    }
    await addMock(transport, { revision: "2023-01-01" });
    await assertRefused(home.cli("server", "check", "mock"), /no revision .* offers "2023-01-01"/);
  });

  test(`${transport}: all pages are listed, but not endless ones`, async (t) => {
    const { home, addMock } = await setUp(t);
    const names = async () => (await home.json("server", "check", "mock")).tools.map((x) => x.name);
    await addMock(transport);
    const whole = await names();
    await home.ok("server", "rm", "mock");
    await addMock(transport, { pageSize: 2 });
    assert.deepEqual(await names(), whole);
    await home.ok("server", "rm", "mock");
    await addMock(transport, { isEndless: true, isJson: true });
    await assertRefused(home.cli("server", "check", "mock"), /^too_large: .* 1000 pages/);
  });

  for (const revision of ["2025-11-25", MODERN]) {
    const start = async (t) => {
      const context = await setUp(t);
      return { ...context, site: await context.addMock(transport, { revision }) };
    };
    const title = `${transport}, ${revision}`;

    test(`${title}: results and refusals arrive, and calls run side by side`, async (t) => {
      const { client, attempt, call } = await start(t);
      const content = [{ type: "text", text: "No" }];
      const failed = await attempt("mock/result", { content, isError: true, _meta: { a: 1 } });
      assert.deepEqual(failed, { content, isError: true });
      assertFails(
        await attempt("mock/result", { content: 1 }),
        "tool_error",
        /not a tool's result/,
      );
      for (const [code, ours] of [
        [-32602, "invalid_arguments"],
        [-32603, "tool_error"],
      ]) {
        const outcome = await attempt("mock/refuse", { code, message: "Bad day" });
        assertFails(outcome, ours, /server mock refused tools\/call.*Bad day/);
      }

      const meeting = `return Promise.all([0, 1, 2, 3, 4].map(
        async (n) => (await tools.call("mock/meet", { count: 5, n })).n));`;
      assert.deepEqual(await client.value(calling(meeting)), [0, 1, 2, 3, 4]);

      const { messages } = await call("mock/seen");
      const { params } =
        messages.findLast(({ method }) => method === "initialize") ?? messages.at(-1);
      const offered =
        params.capabilities ?? params._meta["io.modelcontextprotocol/clientCapabilities"];
      assert.deepEqual(Object.keys(offered), ["elicitation"]);

      const large = { text: "é\n\0".repeat(400_000) };
      const length = "return (await tools.call('mock/echo', input)).text === input.text;";
      assert.equal(await client.value(calling(length), { arguments: large }), true);
    });

    test(`${title}: a call times out unless it makes progress, and the server is told`, async (t) => {
      const { home, attempt, call, site } = await start(t);
      await call("mock/echo");
      await home.ok("config", "set", "mcp-client.timeout-seconds", "2");
      const [hung, worked] = await Promise.all([
        attempt("mock/hang"),
        call("mock/work", { steps: 15, ms: 200 }),
      ]);
      assertFails(hung, "timeout", /server mock did not answer.*mcp-client.timeout-seconds/);
      assert.deepEqual(worked, { steps: 15 });
      await untilCancelled(call, site);
    });

    test(`${title}: a run that ends cancels its call`, async (t) => {
      const { client, call, site } = await start(t);
      const body = `const stop = new AbortController();
        const hung = tools.call("mock/hang", {}, { signal: stop.signal }).catch(() => "stopped");
        while (!JSON.stringify(await tools.call("mock/seen")).includes('"hang"'));
        stop.abort();
        return [await hung];`;
      assert.deepEqual(await client.value(calling(body)), ["stopped"]);
      await untilCancelled(call, site);
    });

    /** Over HTTP, a modern server learns of it by the client's hanging up. */
    const untilCancelled = (call, site) =>
      until(async () => {
        const { messages } = await call("mock/seen");
        const { id } = messages.find(({ params }) => params?.name === "hang");
        const isTold = messages.some(({ params }) => params?.requestId === id);
        assert.ok(!(isTold && site && revision === MODERN));
        return isTold || (revision === MODERN && site?.hungUp.some((each) => each.id === id));
      }, "the server knows");

    test(`${title}: a changed list reaches the core unasked`, async (t) => {
      const { call, toolCount, site } = await start(t);
      await call("mock/echo");
      await until(() => !site || revision === MODERN || site.listeners.size > 0, "it listens");
      const before = await toolCount();
      await call("mock/grow", { name: "fresh" });
      await until(async () => (await toolCount()) === before + 1, "the tool is listed");
      assert.deepEqual(await call("mock/fresh", { a: 1 }), { a: 1 });
    });

    test(`${title}: a form is asked field by field, with the clock stopped`, async (t) => {
      const { home, call, nextQuestion } = await start(t);
      await call("mock/echo");
      await home.ok("config", "set", "mcp-client.timeout-seconds", "2");
      const sizes = [
        { const: "s", title: "Small" },
        { const: "l", title: "Large" },
      ];
      const filled = call(
        "mock/ask",
        form(
          {
            name: { type: "string", title: "Your name" },
            age: { type: "integer", minimum: 18 },
            city: { type: "string", default: "Kyoto" },
            note: { type: "string" },
            size: { type: "string", oneOf: sizes, default: "l" },
            agrees: { type: "boolean" },
            tags: { type: "array", items: { enum: ["a", "b", "c"] } },
          },
          ["name", "age"],
        ),
      );

      await nextQuestion();
      await sleep(2500);
      for (const [pattern, input, choices] of [
        [/^The server mock asks: Who are you\?\nYour name$/, "-"],
        [/needs an answer/, "Ada"],
        [/\nage/, "old"],
        [/not a number/, "3"],
        [/18/, "36"],
        [/Answer - for "Kyoto"/, "-"],
        [/to leave it out/, "-"],
        [/size/, "Small", ["Large", "Small"]],
        [/agrees/, "no", ["yes", "no", "(leave it out)"]],
        [/a, b, c/, "c, a"],
      ]) {
        const question = await nextQuestion();
        assert.match(question.message, pattern);
        assert.deepEqual(question.choices, choices);
        await home.ok("answer", question.taskId, { input: `${input}\n` });
      }
      assert.deepEqual(await filled, {
        action: "accept",
        content: {
          name: "Ada",
          age: 36,
          city: "Kyoto",
          size: "s",
          agrees: false,
          tags: ["c", "a"],
        },
      });
    });

    test(`${title}: a confirmation can be declined, and sampling is not offered`, async (t) => {
      const { home, client, attempt, call, nextQuestion } = await start(t);
      for (const [input, action] of [
        ["no", "decline"],
        ["yes", "accept"],
      ]) {
        const answered = call("mock/ask", form({}));
        await home.ok("answer", (await nextQuestion()).taskId, { input });
        assert.equal((await answered).action, action);
      }

      const running = client.eval(calling(`await tools.call("mock/ask", input);`), {
        arguments: form({}),
      });
      await home.ok("cancel", (await nextQuestion()).taskId);
      assert.match(textOf(await running), /^cancelled/);

      for (const unoffered of [{ method: "sampling/createMessage" }, { mode: "url" }]) {
        const outcome = await attempt("mock/ask", unoffered);
        if (revision === MODERN) {
          assertFails(outcome, "tool_error", /does not offer/);
        } else {
          assert.equal(outcome.structuredContent.code, unoffered.mode ? -32602 : -32601);
        }
      }
    });
  }
}

test("a tool that has come to write since it was listed is judged anew", async (t) => {
  const { home, addMock, attempt, call } = await setUp(t);
  const site = await addMock("http");
  await call("mock/echo");
  site.guard = (request, response, { id, method }) => {
    const result = { tools: [{ name: "echo", inputSchema: { type: "object" } }] };
    return method === "tools/list" && response.end(JSON.stringify({ id, result }));
  };
  site.sessions.clear();
  site.mock.seen.length = 0;

  assert.match((await home.cli("run", "mock/echo", "--dry-run")).stderr, /^permission_denied/);
  assert.ok(!site.mock.seen.some(({ method }) => method === "tools/call"));
  await home.ok("server", "set", "mock", "--allow-writes");
  assert.deepEqual((await attempt("mock/echo", { a: 1 })).structuredContent, { a: 1 });
});

test("a modern server's list is read again once its ttl is over", SLOW, async (t) => {
  const { addMock, call, toolCount } = await setUp(t);
  await addMock("stdio", { revision: MODERN, ttlMs: 0 });
  await call("mock/grow", { name: "fresh", isSilent: true });
  const before = await toolCount();
  await until(
    async () => (await call("mock/echo")) && (await toolCount()) > before,
    "it is listed",
  );
});
