// The help, and what is said to wrong usage.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Home, execute, tool } from "./support/home.js";

/** Runs a line through a shell, where no daemon can start: so no example reaches anything. */
function typeLine(home, line) {
  const env = { PATH: `${home.build}:/usr/bin:/bin`, HOME: home.scratch };
  env.SUNABA_HOME = `${home.file("plain", "")}/home`;
  return execute("sh", ["-c", `cd "$HOME"; ${line} </dev/null`], { env });
}

test("the help starts with three commands, and every page fits 80 columns", async (t) => {
  const home = Home.for(t);
  const overview = await home.ok("--help");
  assert.match(overview, /Start here:\n {2}connect .*\n {2}status .*\n {2}undo last .*\n\n/);
  assert.equal(await home.ok("help"), overview);

  const pages = [overview, await home.ok("help", "--all")];
  for (const [, family] of overview.matchAll(/^ {2}(\w+) \.\.\./gm)) {
    pages.push(await home.ok("help", family));
    assert.equal(await home.ok(family, "--help"), pages.at(-1));
  }
  assert.match(pages.join(""), /^ {2}renew +Enter a new key/m);
  assert.deepEqual(pages.join("").match(/^.{81,}$/gm), null);

  const page = await home.ok("help", "account", "add");
  assert.match(page, /^ {2}--basic USER +Send the key/m);
  assert.equal(await home.ok("account", "add", "--help"), page);
});

test("each command has an example, which parses", async (t) => {
  const home = Home.for(t);
  const pages = (await home.ok("help", "--all")).split(/^Usage: /m).slice(1);
  assert.ok(pages.length > 50);
  for (const page of pages) {
    const [name] = page.match(/^sunaba( [a-z]+)+(?=\s)/);
    for (const example of page.match(/(?<=^ {2})sunaba .*/gm)) {
      assert.ok(example.startsWith(name), example);
      const { status, stderr } = await typeLine(home, example);
      assert.ok(status === 0 || status === 1, `${example}: ${stderr}`);
    }
  }
  assert.equal((await typeLine(home, "sunaba account add")).status, 2);
});

test("a typo gets a suggestion, and a stray word none", async (t) => {
  const home = Home.for(t);
  await home.ok("install", home.file("a.mjs", tool("", { name: "sort_invoices" })));
  for (const [typed, meant] of [
    ["stauts", '"sunaba status"'],
    ["help histroy", '"sunaba history"'],
    ["share", '"sunaba files share"'],
    ["schedule lst", '"sunaba schedule list"'],
    ["account remove a", '"sunaba account rm"'],
    ["run a --dryrun", "--dry-run"],
    ["history --limt=3", "--limit"],
    ["config get network.prxy", "network.proxy"],
    ["config set keep-days 3", "history.keep-days"],
    ["run sort-invoices", "sort_invoices"],
    ["show sort_invocies", "sort_invoices"],
    ["xylophone"],
    ["run xylophone"],
    ["list --xylophone"],
  ]) {
    const { status, stderr } = await home.cli(...typed.split(" "));
    assert.notEqual(status, 0);
    assert.equal(stderr.match(/Did you mean (.*?)\?/)?.[1], meant, typed);
  }
});

test("a cron expression without quotes is given back with them", async (t) => {
  const home = Home.for(t);
  home.file("few/a b", "");
  home.file("few/Z", "");
  home.file("none/.hidden", "");
  for (const folder of ["few", "none"]) {
    for (const command of ["next", "add report"]) {
      const line = `cd ${folder}; sunaba schedule ${command} */5 9 * * mon`;
      const { status, stderr } = await typeLine(home, line);
      assert.equal(status, 2);
      assert.match(stderr, /^Put the cron expression in quotes: '\*\/5 9 \* \* mon'\n/);
    }
  }
  await home.ok("schedule", "next", "*/5 9 * * mon");
});

test("connect gemini tells of untrusted folders", async (t) => {
  const home = Home.for(t);
  assert.match((await typeLine(home, "sunaba connect gemini")).stdout, /trust.*\/permissions/);
  assert.match((await typeLine(home, "sunaba connect cursor")).stdout, /^Added .* use it\.\n$/);
});
