// The example tools, and with them persistSession.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { ROOT } from "../../../tests/e2e/support/home.js";
import { assertError, textOf } from "../../../tests/e2e/support/mcp.js";
import { readBody } from "../../../tests/e2e/support/servers.js";
import { client, home, pages, script } from "./support.js";

const TOKEN = "f00dfeedc0ffee42";
const example = (name) => fs.readFileSync(path.join(ROOT, "examples", `${name}.mjs`), "utf8");
const call = (name) => client.call("call_tool", { name });

let logins = 0;
pages["/account"] = async (request, response) => {
  if (`${await readBody(request)}` === "user=alice&password=open+sesame") {
    logins++;
    response.writeHead(303, { location: "/account", "set-cookie": `id=${TOKEN}; HttpOnly` }).end();
  } else if (request.headers.cookie === `id=${TOKEN}`) {
    response.end("<a href=/statement.csv download>Statement</a>");
  } else {
    response.end("<form method=post><input name=user><input name=password type=password><button>");
  }
};
pages["/statement.csv"] = (_, response) =>
  response.writeHead(200, { "content-type": "text/csv" }).end("total,42\n");
pages["/prices"] = `<title>Prices</title><table id=t><tr><th>Item<th>Price</table>
  <script>setTimeout(() => (t.insertRow().innerHTML = "<td>茶<td> 300 "), 50)</script>`;

await home.useKeyFile();

test("one example scrapes a table, and one prints it", async () => {
  const rest = { arguments: { url: "https://example.com/prices" } };
  assert.deepEqual(await client.value(example("scrape-table"), rest), {
    header: ["Item", "Price"],
    rows: [["茶", "300"]],
  });

  const { path: pdf } = await client.value(example("page-to-pdf"), rest);
  assert.match(`${execFileSync("pdftotext", ["-layout", home.real(pdf), "-"])}`, /茶 +300/);
});

test("one logs in once for two runs, and its cookies are kept as secrets are", async () => {
  const { name } = await client.install(example("download-statement"));
  await home.ok("settings", "set", name, "user", { input: "alice" });
  await home.ok("settings", "set", name, "password", { input: "open sesame" });

  for (const file of ["/Downloads/statement.csv", "/Downloads/statement (1).csv"]) {
    assert.deepEqual(await client.ok("call_tool", { name }), { path: file });
    assert.equal(fs.readFileSync(home.real(file), "utf8"), "total,42\n");
  }
  assert.equal(logins, 1);
  assert.doesNotMatch(home.sql(".dump"), new RegExp(TOKEN));

  const peek = "return (await browser.cookies()).map(({ value }) => value).join();";
  await client.install(script(peek, { name: "other", persistSession: true }));
  assert.equal(textOf(await call("other")), "");

  await client.install(script(peek, { name, persistSession: true }));
  assertError(await call(name), "approval_required");
  await home.ok("approve", name, "--yes");
  assert.match(textOf(await call(name)), /^\[secret\]\n.*was masked\.$/);
});

test("a kept cookie stays in its partition, and keeps its expiry", async () => {
  const setting = (cookies, html) => (_, response) =>
    response.writeHead(200, { "set-cookie": cookies }).end(html);
  pages["/outer"] = setting(
    ["a=1; Max-Age=999", "b=2; Secure; Partitioned"],
    "<iframe credentialless src=/inner></iframe>",
  );
  pages["/inner"] = setting("c=3; Secure; SameSite=None");
  const body = `if (input.url) await page.goto(input.url);
    const all = await browser.cookies();
    return Object.fromEntries(all.map((c) => [c.name, [Math.round(c.expires), c.partitionKey ?? null]]));`;
  const { name } = await client.install(script(body, { name: "jar", persistSession: true }));

  const { c, ...kept } = await client.ok("call_tool", {
    name,
    arguments: { url: "https://a.test/outer" },
  });
  assert.ok(c && kept.a[0] > 0 && kept.b[1]);
  assert.deepEqual(await client.ok("call_tool", { name }), kept);
});

test("a one-off script is told that its session is not kept", async () => {
  const body =
    'await browser.setCookie({ name: "a", value: "1", domain: "a.test" }); return "Done";';
  assert.match(
    textOf(await client.eval(script(body, { persistSession: true }))),
    /^Done\n.*persistSession.*Install it first/s,
  );
});
