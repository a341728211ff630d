// Does five jobs step by step, as an assistant would, through Sunaba and through Playwright MCP.
// Both drive the same Chromium, in a network namespace with only loopback, and take turns.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { Home, tool } from "../e2e/support/home.js";
import { McpClient, textOf } from "../e2e/support/mcp.js";
import { enterPrivateNetwork } from "../e2e/support/private-network.js";
import { listen } from "../e2e/support/servers.js";
import { JOBS, makePages } from "./exploring-sites.js";
import { NODE24, compare, duration, mapValues, median, row, time } from "./support.js";

const ROUNDS = 5;
const PEER = "Playwright MCP";

enterPrivateNetwork();

const site = await listen(
  http.createServer((request, response) =>
    response
      .writeHead(200, { "content-type": "text/html; charset=utf-8" })
      .end(pages[request.url] ?? "ok"),
  ),
);
const hosts = [`127.0.0.1:${site.port}`, `localhost:${site.port}`];
const pages = makePages(`http://${hosts[1]}`);
const home = new Home();
await home.ok("config", "set", "network.allow-private", hosts.join(";"));
const client = await home.connect();

// As an ordinary user, so that Chromium's own sandbox is on for both.
const chromium = `${execFileSync("which", ["chromium-headless-shell"])}`.trim();
const cli = fileURLToPath(new URL("node_modules/@playwright/mcp/cli.js", import.meta.url));
const launcher = `#!/bin/sh
  cd "$HOME" && exec unshare --map-user=1000 --map-group=1000 "${NODE24}" "${cli}" \\
    --headless --isolated --sandbox --viewport-size 800x600 --executable-path "${chromium}"`;
const peer = new McpClient(home.file("peer", launcher, { mode: 0o755 }), home.env);
await peer.initialize("2025-11-25");

async function callText(server, name, args) {
  const result = await server.call(name, args);
  assert.ok(!result.isError, textOf(result));
  return textOf(result);
}

/** The last of the `pattern`'s references on a line that has `name`. */
function findReference(text, name, pattern) {
  const matches = [...text.matchAll(pattern(name.replaceAll(".", "\\.")))];
  assert.ok(matches.length > 0, `${name} is not in:\n${text}`);
  return matches.at(-1)[1];
}

/** Each gives the time of the step's own call, and all that the assistant has to read for it. */
const sunaba = {
  run: (body) =>
    callText(client, "eval_tool_script", {
      sandboxId: "bench",
      content: tool(
        body,
        { type: "puppeteer", networkEnabled: true, domainsAllowed: hosts },
        'import { browser } from "@deeptask/sandbox";',
      ),
    }),

  async step(step, seen) {
    const name = step.option ?? step.click ?? step.type;
    const reference =
      name &&
      findReference(seen, name, (name) => RegExp(`"[^"\\n]*${name}(?: [^"\\n]*)?" (e\\d+)`, "g"));
    const action = step.text ? `type("${step.text}")` : "click()";
    const body = step.open
      ? `await browser.getPage().goto("http://${hosts[0]}${step.open}");`
      : `await (await browser.ref("${reference}")).${action};`;

    let first;
    const ms = await time(async () => (first = await this.run(body)));
    let text = first;
    for (let last = first, next; (next = last.match(/Next: (.*)\]$/m)?.[1]); text += `\n${last}`) {
      last = await this.run(`return ${next};`);
    }
    return { ms, text };
  },
};

const playwright = {
  snapshot: "",

  request({ open, click, type, select, text, option }) {
    if (open) {
      return ["browser_navigate", { url: `http://${hosts[0]}${open}` }];
    }
    const target = findReference(this.snapshot, click ?? type ?? select, (name) =>
      RegExp(
        `(?<=(?=.*(?:(?:box|button|link|radio) "${name}"|\\]: ${name}(?: |$)|generic "${name}"))^.*?)\\[ref=(\\w+)\\]`,
        "gm",
      ),
    );
    return click
      ? ["browser_click", { target }]
      : type
        ? ["browser_type", { target, text }]
        : ["browser_select_option", { target, values: [option] }];
  },

  // A new page's snapshot is in a file, which counts as read. Later ones count only by their diffs.
  async step(step) {
    let reply;
    const ms = await time(async () => (reply = await callText(peer, ...this.request(step))));
    const file = reply.match(/\[Snapshot\]\((.*)\)/)?.[1];
    this.snapshot = file ? fs.readFileSync(path.join(home.scratch, file), "utf8") : this.snapshot;
    const needsFile = file && !reply.includes("```diff");
    const text = needsFile ? `${reply}\n${this.snapshot}` : reply;
    return { ms, text };
  },
};

/** Whatever has a control's role or a pointer cursor in the peer's snapshot has a reference in ours. */
function checkNothingIsLeftOut(theirs, ours) {
  const CONTROL =
    /^ *- '?(button|checkbox|combobox|link|option|radio|searchbox|textbox)(?: "(.*?)")?/;
  const lines = theirs.split("\n");
  const wanted = lines.filter((line) => CONTROL.test(line) || line.includes("[cursor=pointer]"));
  const named = [...ours.matchAll(/"((?:[^"\\\n]|\\.)*)" e\d+/g)].map(([, name]) => name);
  assert.ok(wanted.length > 0 && ours.match(/\be\d+\b/g).length >= wanted.length);
  for (const line of wanted) {
    // One that has no name goes by its first text.
    const below = lines.slice(lines.indexOf(line)).join("\n");
    const name =
      line.match(CONTROL)?.[2] ??
      below
        .match(/(?:\]|text): (.+)|img "(.*)"/)
        .slice(1)
        .join("");
    const index = named.includes(name)
      ? named.indexOf(name)
      : named.findIndex((each) => each.startsWith(name));
    assert.ok(index >= 0, `Left out: ${line}`);
    named.splice(index, 1);
  }
  return wanted.length;
}

async function doJob(steps) {
  const results = { Sunaba: [], [PEER]: [] };
  let [seen, snapshots, controls] = ["", "", 0];
  for (const step of steps) {
    const [ours, theirs] = [await sunaba.step(step, seen), await playwright.step(step)];
    seen = step.open || step.isNewPage ? ours.text : `${seen}\n${ours.text}`;
    assert.ok(ours.text.includes(step.expect), ours.text);
    snapshots += playwright.snapshot;
    controls +=
      step.open || step.isNewPage ? checkNothingIsLeftOut(playwright.snapshot, ours.text) : 0;
    results.Sunaba.push({ ...ours, kind: kindOf(step) });
    results[PEER].push({ ...theirs, kind: kindOf(step) });
  }

  // The peer shows what typing or choosing has led to only with a later step.
  steps.forEach(({ expect }) => assert.ok(snapshots.includes(expect), expect));
  return { results, controls };
}

const kindOf = (step) => ["open", "click", "type", "select"].find((kind) => kind in step);
const sum = (values) => values.reduce((a, b) => a + b, 0);
const count = (number) => Math.round(number).toLocaleString("en");

// The first round starts the browsers.
await doJob(Object.values(JOBS)[0]);

const all = { Sunaba: [], [PEER]: [] };
for (const [name, steps] of Object.entries(JOBS)) {
  const rounds = [];
  while (rounds.length < ROUNDS) {
    rounds.push(await doJob(steps));
  }
  const { Sunaba: ours, [PEER]: theirs } = mapValues(all, (list, who) => {
    const runs = rounds.map(({ results }) => results[who]);
    list.push(...runs.flat());
    return {
      chars: sum(runs[0].map(({ text }) => text.length)),
      ms: median(runs.map((run) => sum(run.map(({ ms }) => ms)))) / steps.length,
    };
  });
  row(
    `${name}: ${steps.length} steps, ${rounds[0].controls} controls. Characters; a step`,
    `${count(ours.chars)}; ${duration(ours.ms)}`,
    `${PEER}: ${count(theirs.chars)} (${(theirs.chars / ours.chars).toFixed(1)}×); ` +
      `${duration(theirs.ms)} (${(theirs.ms / ours.ms).toFixed(1)}×)`,
  );
}

const KINDS = {
  open: "Opening a page",
  click: "A click",
  type: "Typing",
  select: "Choosing an option",
};
for (const [kind, label] of Object.entries(KINDS)) {
  compare(
    label,
    mapValues(all, (steps) =>
      median(steps.filter((step) => step.kind === kind).map(({ ms }) => ms)),
    ),
  );
}

await callText(peer, "browser_close", {});
await peer.kill();
site.close();
await home.close();
