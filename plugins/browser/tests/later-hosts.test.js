// A later script of a sandboxId may add a host, and keeps its page.

import assert from "node:assert/strict";
import { test } from "node:test";
import { tool } from "../../../tests/e2e/support/home.js";
import { assertError, textOf } from "../../../tests/e2e/support/mcp.js";
import { asked, client, home, script } from "./support.js";

const reach = (host) =>
  `return page.evaluate(() => fetch("https://${host}/").then(() => window.mark + " reached", () => window.mark + " refused"));`;
const step = (sandboxId, body, domainsAllowed, more) =>
  client.eval(script(body, { domainsAllowed, ...more }), { sandboxId });
const firstText = (result) => result.content[0].text;

test("the host is there for that script and the next, and the page stays", async () => {
  await step(
    "a",
    'await page.goto("https://a.test/"); await page.evaluate(() => (window.mark = "kept"));',
    ["a.test"],
  );
  assert.equal(firstText(await step("a", reach("b.a.test"), ["a.test"])), "kept refused");
  assert.equal(firstText(await step("a", reach("b.a.test"), ["b.a.test"])), "kept reached");
  assert.equal(firstText(await step("a", reach("b.a.test"), [])), "kept reached");
  assert.equal(firstText(await step("a", reach("a.test"), [])), "kept reached");
  assertError(await step("a", "", [], { memoryLimit: 1024 }), "permission_denied");
});

test("after an earlier script has read a file, the host waits for approval", async () => {
  home.place("/Documents/a", "mine");
  const read =
    'await page.evaluate((text) => (window.mark = text), await fs.readFile("/Documents/a", "utf8"));';
  assert.equal((await step("b", read, [], { networkEnabled: false })).isError, false);

  const refused = await step("b", reach("c.a.test"), ["c.a.test"]);
  assertError(
    refused,
    "approval_required",
    /earlier script of this sandbox read "\/Documents\/a".*to c\.a\.test/,
  );
  assert.equal(
    firstText(await step("b", reach("c.a.test"), [], { networkEnabled: false })),
    "mine refused",
  );
  assert.ok(!asked.includes("c.a.test"));
  assertError(await step("b", "", ["*"]), "approval_required", /cannot be approved/);

  await home.ok("approve", textOf(refused).match(/sunaba approve (\S+)/)[1], "--yes");
  assert.equal(firstText(await step("b", reach("c.a.test"), ["c.a.test"])), "mine reached");
});

test("a sandbox without a browser keeps the hosts of its first script", async () => {
  const plain = (host) =>
    client.eval(tool("", { networkEnabled: true, domainsAllowed: [host] }), { sandboxId: "c" });
  assert.equal((await plain("a.test")).isError, false);
  assertError(await plain("b.a.test"), "permission_denied", /Use a new sandboxId/);
});
