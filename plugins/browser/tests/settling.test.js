// What a script has set off in the page finishes before its connections are closed.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { textOf } from "../../../tests/e2e/support/mcp.js";
import { readBody } from "../../../tests/e2e/support/servers.js";
import { open, reportOf, serve, step } from "./exploring.js";
import { client, pages, script } from "./support.js";

const POST = "fetch('/post', { method: 'POST', body: 'a=1' })";
const form = (more) =>
  `<form method=post action=/post ${more}><input type=hidden name=a value=1><button>Go</button></form>`;
const button = (code) => `<button onclick="${code}">Go</button>`;

const WAYS = {
  "a form": form(""),
  "a form for a new window": form("target=_blank"),
  "a form that a timer sends": form(
    'onsubmit="setTimeout(() => this.submit(), 120); return false"',
  ),
  "a popup that posts as it loads": button(
    `window.open('${serve(`<script>document.write("<form method=post action=/post><input name=a value=1></form>"); document.forms[0].submit()</script>`)}')`,
  ),
  fetch: button(POST),
  "a beacon": button("navigator.sendBeacon('/post', 'a=1')"),
  "a beacon before leaving": button(
    "navigator.sendBeacon('/post', 'a=1'); location = 'https://b.a.test/'",
  ),
  "a timer": button(`setTimeout(() => ${POST}, 150)`),
  "a frame of animation": button(`requestAnimationFrame(() => ${POST})`),
  "a request after another": button(`fetch('/token').then((r) => r.text()).then(() => ${POST})`),
};

/** Those whose sender was still there for the answer. */
let posts = 0;
pages["/post"] = async (request, response) => {
  const body = `${await readBody(request)}`;
  await sleep(30);
  posts += body === "a=1" && !request.socket.destroyed ? 1 : 0;
  response.end("<p>Thanks");
};
pages["/token"] = (_, response) => setTimeout(() => response.end("token"), 30);
pages["/never"] = () => {};

const ROUNDS = Number(process.env.SUNABA_SETTLING_ROUNDS ?? 4);

for (const [way, html] of Object.entries(WAYS)) {
  test(`no post is lost or sent twice: ${way}`, async () => {
    const body = `await page.goto("${serve(html)}"); await page.click("button");`;
    const tidy = "for (const each of await browser.pages()) if (each !== page) await each.close();";
    posts = 0;
    for (let round = 1; round <= ROUNDS; round++) {
      const result = await (round % 4 === 0 ? client.eval(script(body)) : step(tidy + body));
      assert.doesNotMatch(textOf(result), /Cut off/);
      assert.equal(posts, round);
    }
  });
}

test("so is none that the script's own code, or a frame of another site, sends", async () => {
  pages["/framed"] = WAYS["a timer"];
  const url = serve("<iframe src=https://example.com/framed></iframe>");
  for (const action of [
    `page.evaluate(() => void ${POST})`,
    `page.evaluate(() => void setTimeout(() => ${POST}, 100))`,
    'page.frames()[1].click("button")',
  ]) {
    posts = 0;
    await client.eval(
      script(`await page.goto("${url}"); await ${action};`, {
        domainsAllowed: ["a.test", "example.com"],
      }),
    );
    assert.equal(posts, 1, action);
  }
});

test("the report, and a snapshot, show the page that the click led to", async () => {
  await open(form(""));
  assert.match(reportOf(await step('await page.click("button")')), /\/post"\n"Thanks"$/);
  await open(form(""));
  assert.match(
    (await step('await page.click("button"); return browser.snapshot()')).content[0].text,
    /"Thanks"$/,
  );
});

test("what does not finish is named without its query, and is not sent again", async () => {
  let count = 0;
  pages["/stuck"] = () => count++;
  for (const html of [
    form("").replace("/post", "/stuck?key=1"),
    button(POST.replace("/post", "/stuck?key=1")),
  ]) {
    count = 0;
    const body = `await page.goto("${serve(html)}"); await page.click("button");`;
    for (const result of [await client.eval(script(body)), await step(body)]) {
      assert.equal(result.isError, false);
      assert.match(textOf(result), /Cut off as the script ended: POST http:\/\/a.test\/stuck\. /);
    }
    assert.doesNotMatch(
      textOf(await step('await page.evaluate(() => fetch("/token"))')),
      /Cut off/,
    );
    assert.equal(count, 2);
  }
});

test("a handle is disposed of while its click's navigation waits for the server", async () => {
  pages["/never"] = () => {};
  const result = await client.eval(
    script(`await page.goto("${serve(form("").replace("/post", "/never"))}");
      const handle = await page.$("button");
      await Promise.all([page.waitForRequest("http://a.test/never"), handle.click()]);
      await handle.dispose();`),
  );
  assert.equal(result.isError, false, textOf(result));
});

test("an answer that the page does not read is not said to be cut, but one that stalls is", async () => {
  const headers = { "cache-control": "no-store", "content-length": 2 };
  pages["/whole"] = (_, response) => response.writeHead(200, headers).end("ok");
  pages["/half"] = (_, response) => response.writeHead(200, headers).write("o");
  await open("");
  assert.doesNotMatch(textOf(await step('await page.evaluate(() => void fetch("/whole"))')), /Cut/);
  assert.match(
    textOf(await step('await page.evaluate(() => void fetch("/half"))')),
    /rest of the answer to GET \S+half/,
  );
});

/** Were the page waited for, the server would hear of it. */
const TELLS_IF_KEPT = "setTimeout(() => fetch('/kept'), 2000)";

test("streams, a known long poll and a page's own loop are named, and not waited for", async () => {
  let kept = 0;
  pages["/kept"] = (_, response) => response.end(`${kept++}`);
  pages["/events"] = (_, response) =>
    response.writeHead(200, { "content-type": "text/event-stream" }).write("data: 1\n\n");
  const polls =
    "fetch('/never?t=' + Date.now()); setTimeout(() => fetch('/never?later=' + Date.now()), 50)";
  const url = serve(`<script>(function tick() { setTimeout(tick, 50); })();</script>
    ${button(`new EventSource('/events'); new WebSocket('ws://a.test/live'); ${polls}; ${TELLS_IF_KEPT}`)}`);
  const body = `await page.goto("${url}"); await page.click("button");`;

  await step(body);
  assert.equal(kept, 1);
  const text = textOf(await step(body));
  assert.equal(kept, 1);
  for (const name of [
    "GET http://a.test/events",
    "WebSocket ws://a.test/live",
    "GET http://a.test/never",
  ]) {
    assert.ok(text.includes(name), text);
  }
});

test("a tool that only reads does not wait for what the page does of itself", async () => {
  const url = serve(
    `<title>Read</title><script>fetch("/never"); setTimeout(() => ${POST.replace("post", "never")}, 5000)</script>`,
  );
  assert.equal(
    textOf(await client.eval(script(`await page.goto("${url}"); return page.title()`))),
    "Read",
  );
});

test("waiting does not turn a result into a timeout", async () => {
  const body = `await page.goto("${serve(button("fetch('/never')"))}");
    await new Promise((resolve) => setTimeout(resolve, 5500 - performance.now()));
    await page.click("button");
    return "Done";`;
  assert.match(textOf(await client.eval(script(body, { defaultTimeout: 8000 }))), /^Done\nCut off/);
});
