// What a reply says of the page, after a script with a sandboxId or after an error.

import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { tool } from "../../../tests/e2e/support/home.js";
import { assertError, textOf } from "../../../tests/e2e/support/mcp.js";
import { listChanges } from "../js/changes.js";
import { divide, indent, writePart } from "../js/parts.js";
import { click, open, refOf, reportOf, serve, step, withoutNumbers } from "./exploring.js";
import { client, home, pages, script } from "./support.js";

const FORM = serve("<title>Shop</title><button>Buy</button>");
const SEEN = /^Page: "http:\/\/a.test\/page-1", titled "Shop"\nbutton "Buy" e\d+$/m;
const GOTO = `await page.goto("${FORM}");`;

test("a new page is shown whole, and then only what changes", async () => {
  const url = serve(`<title>List</title><p>Stays</p><input aria-label=Item><p id=old>Old</p>
    <main><button onclick="old.remove(); this.after(document.createElement('hr'), 'New')">Add</button></main>`);
  const first = reportOf(await step(`await page.goto("${url}")`));
  assert.equal(
    withoutNumbers(first),
    `Page: "${url}", titled "List"\n"Stays"\ntextbox "Item" e\n"Old"\nmain\n button "Add" e`,
  );

  const body = (result) => withoutNumbers(reportOf(result)).split("\n").slice(1);
  assert.deepEqual(body(await step('await page.type("input", "tea")')), [
    "Changes:",
    '~ textbox "Item" e value="tea"',
  ]);
  assert.deepEqual(body(await click(refOf(first, "Add"))), [
    "Changes:",
    '- "Old"',
    "  main",
    '+  "New"',
  ]);
  assert.deepEqual(body(await step("")), ["No change."]);

  // A snapshot counts as seen only if it is returned.
  assert.deepEqual(body(await step(`${GOTO} return browser.snapshot()`)), ["No change."]);
  assert.match(reportOf(await step(`${GOTO} await browser.snapshot()`)), SEEN);
});

test("dialogs, popups, downloads and refused hosts are told, once", async () => {
  pages["/data.csv"] = (_, response) =>
    setTimeout(() => response.writeHead(200, { "content-type": "text/csv" }).end("1"), 100);
  const text =
    await open(`<button onclick="confirm('Sure?\\nPage: x')">Ask</button><a href=/data.csv>Get</a>
    <a href=/data.csv download>Save</a>
    <a href=/other target=_blank>Open</a><button onclick="fetch('http://refused.test/')">Out</button>`);
  const ask = `(await browser.ref("${refOf(text, "Ask")}")).click()`;

  assert.match(
    reportOf(await step(`await ${ask}`)),
    /^Dialog: confirm "Sure\?\\nPage: x", dismissed/m,
  );
  assert.match(
    reportOf(await step(`page.once("dialog", (d) => d.accept()); await ${ask}`)),
    /x", accepted$/m,
  );
  assert.match(reportOf(await click(refOf(text, "Get"))), /^Download: "data.csv", not saved/m);
  assert.match(reportOf(await click(refOf(text, "Save"))), /^Download: "data.csv", not saved/m);
  assert.match(
    reportOf(await step('await browser.download(() => page.click("a"))')),
    /^Download: "data.csv", taken/m,
  );
  assert.match(textOf(await click(refOf(text, "Out"))), /^Refused hosts: refused.test/m);
  assert.match(
    textOf(await click(refOf(text, "Open"))),
    /^Page: .*\nPopup: "http:\/\/a.test\/other"/,
  );

  const later = await step(
    "await browser.newPage(); for (const each of await browser.pages()) if (each !== page) await each.close();",
  );
  assert.doesNotMatch(textOf(later), /Dialog|Download|Popup|Refused/);
});

test("without a sandboxId, only a failure is reported", async () => {
  assert.equal(textOf(await client.eval(script(`${GOTO} return "Done"`))), "Done");
  for (const failure of [
    'throw new Error("No")',
    'await page.waitForSelector("#none", { timeout: 50 })',
    "return { isError: true }",
  ]) {
    const result = await client.eval(script(GOTO + failure));
    assert.equal(result.isError, true);
    assert.match(reportOf(result), SEEN);
  }
  assert.equal((await client.eval(script('throw new Error("Blank")'))).content.length, 1);

  const uncaught = `${GOTO} Promise.reject(new Error("No")); await page.waitForSelector("#none")`;
  assert.equal(reportOf(await client.eval(script(uncaught))), `Page: "${FORM}"`);
});

test("a stuck page, a server that never answers and the run's timeout leave a report", async () => {
  pages["/never"] = () => {};
  const spin =
    'await page.evaluate("setTimeout(() => { for (;;); })"); await page.waitForSelector("a", { timeout: 200 })';
  const stuck = reportOf(await client.eval(script(GOTO + spin)));
  assert.match(stuck, /script was stopped\.\nbutton "Buy"/);

  const waiting = await client.eval(
    script(`${GOTO} await page.goto("http://a.test/never", { timeout: 200 })`),
  );
  assert.match(reportOf(waiting), SEEN);

  const late = await client.eval(
    script(`${GOTO} await page.waitForSelector("a")`, { defaultTimeout: 8000 }),
  );
  assertError(late, "timeout");
  assert.match(reportOf(late), SEEN);
});

test("it leaves structuredContent and tools.call alone, and is kept with the task", async () => {
  const result = await step(`${GOTO} return { a: 1 }`);
  assert.deepEqual(result.structuredContent, { a: 1 });
  const taskId = result._meta["sunaba/taskId"];
  assert.match(reportOf(await client.call("get_call_tool_result", { taskId })), SEEN);
  assert.match(await home.ok("task", taskId), SEEN);
  assert.doesNotMatch(textOf(await client.call("list_tasks", { taskId })), /Buy/);

  await client.install(script(`${GOTO} return { isError: true, a: 1 }`, { name: "fails" }));
  const caller = tool(
    'return { got: await tools.call("fails", {}, { raw: true }) }',
    { toolsAllowed: ["fails"] },
    'import { tools } from "@deeptask/sandbox";',
  );
  assert.doesNotMatch(textOf(await client.eval(caller)), /Page:/);
  assert.match((await home.cli("run", "fails")).stderr, SEEN);
});

test("the clients that drop or cut blocks get it", async () => {
  for (const name of ["claude-code", "codex-mcp-client", "gemini-cli-mcp-client"]) {
    const other = home.spawnClient();
    const clientInfo = { name, version: "0" };
    await other.request("initialize", {
      protocolVersion: "2025-11-25",
      capabilities: {},
      clientInfo,
    });
    const result = await other.eval(script(`${GOTO} return { long: "x ".repeat(50000) }`), {
      sandboxId: "s",
    });
    assert.match(textOf(result), SEEN);
    assert.equal(result.structuredContent, undefined);
    await other.kill();
  }
});

test("a secret on the page is masked, also where a text is shortened", async () => {
  const secret = "sk-4f9a8b7c6d5e4f3a2b1c";
  const body = `await page.setContent(\`<p>Key: \${tool.self.settings.key}</p><button aria-label="\${"a ".repeat(243)}\${tool.self.settings.key}">\`);
    throw new Error("No");`;
  const settingsSchema = { properties: { key: { type: "string", format: "password" } } };
  await home.useKeyFile();
  await client.install(
    `import { tool } from "@deeptask/sandbox";${script(body, { name: "leaks", settingsSchema })}`,
  );
  await home.ok("settings", "set", "leaks", "key", { input: secret });
  const text = textOf(await client.call("call_tool", { name: "leaks" }));
  assert.match(text, /"Key: \[secret\]"/);
  assert.doesNotMatch(text + home.sql(".dump"), /sk-4f9a/);
});

/** Lines whose depths make a tree. */
const outlines = fc
  .array(fc.tuple(fc.nat(3), fc.nat(40), fc.boolean()), { maxLength: 60, size: "max" })
  .map((entries) => {
    let depth = -1;
    return entries.map(([wanted, length, isInView], i) => ({
      depth: (depth = Math.min(wanted, depth + 1)),
      text: `"${i}${"x".repeat(length)}"`,
      isInView,
    }));
  });

test("the parts hold each line once, within their size, and what is in view comes first", () => {
  const holds = fc.property(outlines, fc.integer({ min: 50, max: 400 }), (lines, maxChars) => {
    const parts = divide(lines, maxChars);
    assert.deepEqual(
      parts.flat().sort((a, b) => a - b),
      [...lines.keys()],
    );
    assert.match(
      parts
        .flat()
        .map((i) => Number(lines[i].isInView))
        .join(""),
      /^1*0*$/,
    );
    for (const part of parts) {
      const [own, written] = [part.map((i) => indent(lines[i])), writePart(lines, part)];
      assert.ok(own.join("\n").length <= maxChars);
      assert.ok(own.every((line) => written.includes(line)));
    }
  });
  fc.assert(holds, { seed: 11 });
});

test("the changes are exactly the lines that are new, and count those that have gone", () => {
  const holds = fc.property(outlines, fc.infiniteStream(fc.nat(5)), (all, dice) => {
    const lines = all.map((line) => ({ ...line, depth: 0, fate: dice.next().value }));
    const without = (fate) => lines.filter((line) => line.fate !== fate);
    const changes = listChanges(without(0), without(1));
    const gone = changes
      .filter((line) => line.startsWith("-"))
      .map((line) => Number(line.match(/^- and (\d+)/)?.[1] ?? 1));
    assert.deepEqual(
      changes.filter((line) => !line.startsWith("-")),
      lines.filter(({ fate }) => fate === 0).map(({ text }) => `+ ${text}`),
    );
    assert.equal(
      gone.reduce((a, b) => a + b, 0),
      lines.length - without(1).length,
    );
  });
  fc.assert(holds, { seed: 12 });
});
