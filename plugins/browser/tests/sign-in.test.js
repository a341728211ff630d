// sunaba account add --browser, in a real window, and the tools that then use the login.

import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { filesWith } from "../../accounts/tests/support.js";
import { tool, until } from "../../../tests/e2e/support/home.js";
import { assertError, textOf } from "../../../tests/e2e/support/mcp.js";
import { APP, CODE, PASSWORD, app } from "./app.js";
import { openScreen } from "./screen.js";
import { asked, client, home, script } from "./support.js";

await home.useKeyFile();
const screen = await openScreen(home);

const SIGNED_IN = { accounts: ["app"], networkEnabled: false, domainsAllowed: [] };
const HEADING =
  'const heading = await (await page.waitForFunction(() => document.querySelector("h1").textContent)).jsonValue();';
const VISIT = `await page.goto("about:blank"); await page.goto("${APP}?stay"); ${HEADING}`;
const firstText = (result) => result.content[0].text;
const nameIn = (result) => textOf(result).match(/sunaba approve (\S+)/)[1];

async function reach(step) {
  await until(() => app.steps.includes(step), `the page shows "${step}"`);
  app.steps.length = 0;
}

/** Runs the command, and does `act` once its window shows the provider's page. */
async function inWindow(args, input, act) {
  const command = home.cli("account", ...args, { env: screen.env, input });
  await Promise.race([reach("password false"), command.then(({ stderr }) => assert.fail(stderr))]);
  screen.focus("Sign in");
  await act?.();
  screen.closeWindow();
  return command;
}

async function signIn() {
  screen.enter(PASSWORD);
  await reach("code");
  screen.enter(CODE);
  await reach("in");
}

test("a mistake is named before a window opens", async () => {
  for (const [args, env, pattern] of [
    [["app", "--browser", "a.test"], screen.env, /https address/],
    [["app", "--browser", "http://a.test/"], screen.env, /plain http/],
    [["a b", "--browser", APP], screen.env, /cannot be the name/],
    [["app", "--browser", APP, "--allow-writes"], screen.env, /approve each source/],
    [["app", "--browser", APP, "--host", "*"], screen.env, /anyone's server/],
    [["app", "--browser", APP], home.env, /needs a screen/],
    [["app", "--browser", APP], { ...home.env, DISPLAY: "localhost:10.0" }, /needs a screen/],
  ]) {
    assert.match((await home.cli("account", "add", ...args, { env })).stderr, pattern);
  }
  assert.deepEqual(asked, []);
});

test("a window that is closed without signing in stores nothing", async () => {
  const { status, stderr } = await inWindow([
    "add",
    "app",
    "--browser",
    "https://example.com/idp",
    "--host",
    "a.test",
  ]);
  assert.deepEqual([status, (await home.json("account", "list")).accounts], [1, []]);
  assert.match(stderr, /no cookie or storage of a\.test/);
});

test("the person signs in with a one-time code, and confirms the site's hosts", async () => {
  const { status, stdout, stderr } = await inWindow(
    ["add", "app", "--browser", APP],
    "what?\ny\n",
    signIn,
  );
  assert.equal(status, 0, stderr);
  assert.match(
    stdout,
    /are kept: app\.a\.test, cdn\.a\.test\n.*nothing is kept: example\.com\n.*Stored app/s,
  );
  assert.deepEqual((await client.ok("list_accounts", {})).accounts, [
    {
      name: "app",
      hosts: ["app.a.test", "cdn.a.test"],
      approves: "all",
      isLapsed: false,
      kind: "browser",
    },
  ]);
  assert.deepEqual(
    app.login.flatMap((token) => filesWith(home, token)),
    [],
  );
  assert.match(
    (await home.cli("account", "set", "app", "--allow-writes")).stderr,
    /approve each source/,
  );
});

test("each source waits for approval, and then starts signed in, with the site's cookies only", async () => {
  const body = `${VISIT} return { heading, cookies: (await browser.cookies()).map(({ name, value }) => [name, value]),
    token: await page.evaluate(() => localStorage.refreshToken), lastWords: await page.evaluate(() => localStorage.lastWords) };`;
  const before = asked.length;
  await client.install(script(body, { name: "visit", ...SIGNED_IN }));
  assertError(
    await client.call("visit", {}),
    "approval_required",
    /signed in as the user.*approve visit$/,
  );
  assert.equal(asked.length, before);

  await home.ok("approve", "visit", "--yes");
  for (let run = 0; run < 2; run++) {
    const { lastWords, ...seen } = await client.ok("visit", {});
    assert.deepEqual(seen, {
      heading: "Signed in",
      cookies: [["sid", "[secret]"]],
      token: "[secret]",
    });

    // Chromium does not always run a page's handler as its window closes.
    if (app.steps.includes("hidden")) {
      assert.equal(lastWords, "bye");
    }
  }
  assert.equal(app.userAgents.size, 1);
  assertError(await client.eval(script(body, SIGNED_IN)), "approval_required");
});

test("a login needs a browser of its own", async () => {
  assertError(
    await client.eval(tool("", { accounts: ["app"] })),
    "permission_denied",
    /type: "puppeteer"/,
  );
  assertError(
    await client.eval(script("", { ...SIGNED_IN, persistSession: true })),
    "invalid_tool",
    /Leave out persistSession/,
  );
});

test("runs at once, and one that is cut off, do not lose the login", async () => {
  const results = await Promise.all(
    [0, 1, 2].map(() => client.ok("call_tool", { name: "visit", waitMs: 50_000 })),
  );
  assert.deepEqual(
    results.map(({ heading }) => heading),
    Array(3).fill("Signed in"),
  );

  await client.install(
    script(`${VISIT} for (;;);`, { name: "spin", ...SIGNED_IN, defaultTimeout: 8000 }),
  );
  await home.ok("approve", "spin", "--yes");
  const before = app.login;
  assertError(await client.call("spin", {}), "timeout");
  assert.notDeepEqual(app.login, before);
  assert.equal((await client.ok("visit", {})).heading, "Signed in");
});

test("one approval covers an hour of exploring, beside other runs, and no sandbox of it has the display", async () => {
  const step = (body, metadata) =>
    client.eval(script(body, { ...SIGNED_IN, ...metadata }), { sandboxId: "explore" });
  const refused = await step(`${VISIT} return heading;`);
  assertError(refused, "approval_required", /--for 1h$/);
  assert.match(
    await home.ok("approve", nameIn(refused), "--yes"),
    /further scripts that ask for no more/,
  );

  assert.equal(firstText(await step(`${VISIT} return heading;`)), "Signed in");
  assert.equal((await client.ok("visit", {})).heading, "Signed in");
  assert.equal(firstText(await step(`${VISIT} return heading + " still";`)), "Signed in still");
  assert.equal((await client.ok("visit", {})).heading, "Signed in");

  // The page has rested while the other run changed the token.
  const woken = await step(`globalThis.kept = await browser.cookies(); ${HEADING} return heading;`);
  assert.equal(firstText(woken), "Signed in");
  assert.match(textOf(woken), /pages were loaded again/);
  assert.doesNotMatch(textOf(await step("")), /loaded again/);
  assert.match(textOf(await step("}\nthrow new Error(kept[0].value);\n{")), /Error: \[secret\]/);

  const resting = home.hosts().find(({ state }) => state === "T");
  assert.doesNotMatch(
    fs.readFileSync(`/proc/${resting.pid}/mountinfo`, "utf8"),
    /X11-unix|display/,
  );

  // A further host could get what the account shows.
  const more = { networkEnabled: true, domainsAllowed: ["example.com"] };
  const body =
    'return page.evaluate(async () => document.title + (await fetch("https://example.com/")).status);';
  const again = await step(body, more);
  assertError(again, "approval_required", /could send that to example\.com/);
  await home.ok("approve", nameIn(again), "--yes");
  assert.equal(firstText(await step(body, more)), "App200");

  assertError(
    await client.eval(
      script("", { ...SIGNED_IN, accounts: ["app"], domainsAllowed: ["*"], networkEnabled: true }),
    ),
    "approval_required",
  );
  await client.install(script("", { name: "saved", ...SIGNED_IN }));
  assertError(await client.call("saved", {}), "approval_required");
  home.sql("UPDATE approvals SET until_ms = 1 WHERE until_ms > 0");
  assertError(await step(body, more), "approval_required");

  // The hour is shared, so it ends with the approval of any of its scripts.
  await home.ok("extend", nameIn(again));
  assert.equal(firstText(await step('return "again";', more)), "again");
  await home.ok("revoke", nameIn(refused));
  assertError(await step('return "again";', more), "approval_required");
});

test("a tool with the login can be called, but not by another with it", async () => {
  for (const [name, metadata] of [
    ["plain", {}],
    ["signed", { type: "puppeteer", ...SIGNED_IN }],
  ]) {
    const body = 'return (await import("@deeptask/sandbox")).tools.call("visit", {});';
    await client.install(tool(body, { name, toolsAllowed: ["visit"], ...metadata }));
    await home.cli("approve", name, "--yes");
  }
  assert.equal((await client.ok("plain", {})).heading, "Signed in");
  assert.match(textOf(await client.call("signed", {})), /one browser at a time/);
});

test("renew signs in again, and keeps the approvals", async () => {
  const declined = await inWindow(["renew", "app"], "n\n");
  assert.match(declined.stderr, /Nothing was stored/);
  assert.equal((await client.ok("visit", {})).heading, "Signed in");

  app.login = undefined;
  assert.equal((await client.ok("visit", {})).heading, "Signed out");
  assert.equal((await inWindow(["renew", "app", "--yes"], "", signIn)).status, 0);
  assert.equal((await client.ok("visit", {})).heading, "Signed in");
});

test("the window also opens on Wayland", async () => {
  const env = await screen.openWayland();
  let ended;
  const args = ["add", "idp", "--browser", "https://example.com/idp", "--yes"];
  const command = home.cli("account", ...args, { env }).then((outcome) => (ended = outcome));
  await Promise.race([reach("password false"), command]);
  screen.focus("Weston");

  // The compositor does not say when the window has the keyboard.
  await until(() => ended ?? (screen.press("ctrl+w"), false), "it is closed");
  assert.match(ended.stdout, /Stored idp/, ended.stderr);
});
