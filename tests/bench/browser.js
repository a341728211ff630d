// Times a call that reads a page's title, beside puppeteer-core on Node 24 with the same Chromium.
// Both run in a network namespace with only loopback, and take turns.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import http from "node:http";
import { Home, ROOT, execute, tool } from "../e2e/support/home.js";
import { enterPrivateNetwork } from "../e2e/support/private-network.js";
import { listen } from "../e2e/support/servers.js";
import { NODE24, compare, duration, race, row } from "./support.js";

const ROUNDS = 11;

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
  (
    await client.eval(
      tool(
        `const page = browser.getPage(); ${body} return page.title();`,
        { type: "puppeteer", networkEnabled: true, domainsAllowed: [host] },
        'import { browser } from "@deeptask/sandbox";',
      ),
      { sandboxId },
    )
  ).content[0].text;

// It reports the time of the title, so that closing the browser does not count.
const chromium = `${execFileSync("which", ["chromium-headless-shell"])}`.trim();
const PEER = `import puppeteer from "puppeteer-core";
  const browser = await puppeteer.launch({ executablePath: "${chromium}", headless: "shell", pipe: true });
  const [page] = await browser.pages();
  ${GOTO}
  console.log(JSON.stringify([await page.title(), Date.now()]));
  await browser.close();`;

const title =
  (...args) =>
  async () =>
    assert.equal(await ours(...args), "Simple");

// As an ordinary user, so that Chromium's own sandbox is on for both.
async function timePeer() {
  const start = Date.now();
  const { stdout, stderr } = await execute(
    "unshare",
    ["--map-user=1000", "--map-group=1000", NODE24, "--input-type=module", "--eval", PEER],
    { cwd: ROOT, env: { PATH: process.env.PATH, HOME: home.scratch } },
  );
  assert.match(stdout, /^\["Simple"/, stderr);
  return JSON.parse(stdout)[1] - start;
}

await ours(GOTO, "kept");
const { same, again, ...times } = await race(
  {
    Sunaba: title(GOTO),
    "puppeteer-core on Node 24": timePeer,
    same: title("", "kept"),
    again: title(GOTO, "kept"),
  },
  ROUNDS,
  300,
);
compare("To a simple page's title", times);
row(
  "A follow-up script with `sandboxId`; one that loads the page again",
  `${duration(same)}; ${duration(again)}`,
);
site.close();
await home.close();
