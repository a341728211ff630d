// Times a call that reads a page's title, beside puppeteer-core on Node 24 with the same Chromium.
// Both run in a network namespace with only loopback, and take turns.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import http from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { Home, ROOT, execute, tool } from "../e2e/support/home.js";
import { textOf } from "../e2e/support/mcp.js";
import { enterPrivateNetwork } from "../e2e/support/private-network.js";
import { listen } from "../e2e/support/servers.js";

const ROUNDS = 11;
const GAP_MS = 300;

const node24 = process.env.SUNABA_NODE24;
assert.ok(node24, "Set SUNABA_NODE24 to a Node 24");
enterPrivateNetwork();

const site = await listen(
  http.createServer((_, response) => response.end("<!doctype html><title>Simple</title><p>Text")),
);
const host = `127.0.0.1:${site.port}`;
const home = new Home();
await home.ok("config", "set", "network.allow-private", host);
const client = await home.connect();

const GOTO = `await page.goto("http://${host}/");`;
const ours = async (body, sandboxId) =>
  textOf(
    await client.eval(
      tool(
        `const page = browser.getPage(); ${body} return page.title();`,
        { type: "puppeteer", networkEnabled: true, domainsAllowed: [host] },
        'import { browser } from "@deeptask/sandbox";',
      ),
      { sandboxId },
    ),
  );

// It reports the time of the title, so that closing the browser does not count.
const chromium = `${execFileSync("which", ["chromium-headless-shell"])}`.trim();
const PEER = `import puppeteer from "puppeteer-core";
  const launched = Date.now();
  const browser = await puppeteer.launch({ executablePath: "${chromium}", headless: "shell", pipe: true });
  const [page] = await browser.pages();
  ${GOTO}
  console.log(JSON.stringify([await page.title(), launched, Date.now()]));
  await browser.close();`;

const times = {};
const record = (name, ms) => (times[name] ??= []).push(ms);

async function timeOurs(name, ...args) {
  await sleep(GAP_MS);
  const start = performance.now();
  assert.equal(await ours(...args), "Simple");
  record(name, performance.now() - start);
}

// As an ordinary user, so that Chromium's own sandbox is on for both.
async function timePeer() {
  await sleep(GAP_MS);
  const start = Date.now();
  const { stdout, stderr } = await execute(
    "unshare",
    ["--map-user=1000", "--map-group=1000", node24, "--input-type=module", "--eval", PEER],
    { cwd: ROOT, env: { PATH: process.env.PATH, HOME: home.scratch } },
  );
  assert.match(stdout, /^\["Simple"/, stderr);
  const [, launched, done] = JSON.parse(stdout);
  record("puppeteer-core on a fresh Node 24", done - start);
  record("The same, from `launch()` on", done - launched);
}

await ours(GOTO, "kept");
for (let round = 0; round < ROUNDS; round++) {
  await timeOurs("Sunaba", GOTO);
  await timePeer();
  await timeOurs("A follow-up script with `sandboxId`, on the same page", "", "kept");
  await timeOurs("One that loads the page again", GOTO, "kept");
}

console.log("| To a simple page's title | Median |\n| --- | --- |");
for (const [name, all] of Object.entries(times)) {
  console.log(`| ${name} | ${Math.round(all.sort((a, b) => a - b)[ROUNDS >> 1])} ms |`);
}
site.close();
await home.close();
