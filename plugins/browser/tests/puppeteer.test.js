// Puppeteer's API, as assistants use it.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import fs from "node:fs";
import { test } from "node:test";
import fc from "fast-check";
import { tool } from "../../../tests/e2e/support/home.js";
import { assertError, textOf } from "../../../tests/e2e/support/mcp.js";
import { readBody } from "../../../tests/e2e/support/servers.js";
import { attempt, client, home, pages, script, value } from "./support.js";

test("goto waits for the network, and a response gives its bytes", async () => {
  const bytes = randomBytes(20_000);
  pages["/bytes"] = (_, response) =>
    setTimeout(() => response.writeHead(200, { "content-type": "image/x-raw" }).end(bytes), 100);
  pages["/late"] = `<script>fetch("/bytes").then((r) => r.arrayBuffer())
    .then((b) => (document.title = "砂場 " + b.byteLength))</script>`;

  assert.deepEqual(
    await value(`const data = page.waitForResponse((r) => r.url().endsWith("/bytes"));
      const response = await page.goto("https://a.test/late", { waitUntil: "networkidle0" });
      return [response.status(), await page.title(), (await (await data).buffer()).toString("base64")];`),
    [200, "砂場 20000", bytes.toString("base64")],
  );
});

test("the first page has Puppeteer's default viewport, as later ones do", async () => {
  assert.deepEqual(await value("return page.viewport();"), { width: 800, height: 600 });
});

test("locators, typing, frames, pop-ups and dialogs work", async () => {
  pages["/form"] = `<input id=name><select><option>a<option>b</select>
    <button onclick="out.textContent = document.querySelector('#name').value + prompt('Why?')">Send</button>
    <p id=out></p><iframe src="http://b.a.test/"></iframe><a target=_blank href="/popup">More</a>`;

  assert.deepEqual(
    await value(`await page.goto("http://a.test/form");
      await page.locator("#name").fill("山田");
      await page.type("#name", " & co");
      page.once("dialog", (dialog) => dialog.accept(dialog.message()));
      await page.locator("::-p-aria(Send)").click();
      const answered = await page.$eval("#out", (p) => p.textContent);
      await page.click("::-p-text(Send)");
      const [popup] = await Promise.all([new Promise((r) => page.once("popup", r)), page.click("a")]);
      await popup.waitForFunction(() => document.title);
      const results = [answered, await page.$eval("#out", (p) => p.textContent), await page.select("select", "b"),
        await page.frames()[1].title(), popup.url(), (await browser.pages()).length];
      await popup.close();
      return results;`),
    ["山田 & coWhy?", "山田 & conull", ["b"], "b.a.test", "http://a.test/popup", 2],
  );
});

test("cookies, interception, exposed functions and further pages work", async () => {
  pages["/cookie"] = (request, response) =>
    response.writeHead(200, { "set-cookie": "theirs=2" }).end(request.headers.cookie);

  assert.deepEqual(
    await value(`const other = await browser.newPage();
      const logged = new Promise((resolve) => other.once("console", (line) => resolve(line.text())));
      await browser.setCookie({ name: "ours", value: "1", domain: "a.test" });
      await other.exposeFunction("twice", (n) => n * 2);
      await other.setRequestInterception(true);
      other.on("request", (r) => (r.url().endsWith("/made") ? r.respond({ body: "made up" }) : r.continue()));
      const sent = await (await other.goto("http://a.test/cookie")).text();
      const got = await other.evaluate(async (n) => {
        console.log("from", "the page");
        return [await (await fetch("/made")).text(), await twice(n)];
      }, 21);
      await other.close();
      return [sent, got, await logged, (await browser.cookies()).map(({ name }) => name).sort()];`),
    ["ours=1", ["made up", 42], "from the page", ["ours", "theirs"]],
  );
});

test("text of any size and content reaches a page and comes back", async () => {
  const strings = fc.sample(fc.string({ unit: "binary", size: "medium" }), {
    seed: 7,
    numRuns: 200,
  });
  assert.deepEqual(
    await value(
      `const large = "砂\\0".repeat(1_000_000);
      const echo = (text) => page.evaluate((given) => given, text);
      return [await Promise.all(input.strings.map(echo)), (await echo(large)) === large];`,
      { strings },
    ),
    [strings, true],
  );
});

test("screenshots and PDFs show Japanese, and go to the sandbox's files", async () => {
  const [isBuffer, shots] = await value(`const shots = [];
    for (const text of ["砂", "場", "\\u{10fffd}"]) {
      await page.setContent("<p style='font-size: 60px'>" + text);
      shots.push(await page.screenshot());
    }
    await page.setContent("<h1>請求書</h1>");
    await page.screenshot({ path: "/Documents/a.jpg" });
    await page.pdf({ path: "/Documents/a.pdf" });
    return [Buffer.isBuffer(shots[0]), new Set(shots.map((shot) => shot.toString("base64"))).size];`);

  // Characters that have no glyph all give the same box.
  assert.deepEqual([isBuffer, shots], [true, 3]);
  assert.match(`${execFileSync("pdftotext", [home.real("/Documents/a.pdf"), "-"])}`, /請求書/);
  assert.match(
    `${execFileSync("/usr/bin/identify", [home.real("/Documents/a.jpg")])}`,
    /JPEG 800x600/,
  );
});

test("uploads come from the sandbox's files, under its permissions and approvals", async () => {
  pages["/upload"] =
    "<form method=post enctype=multipart/form-data action=/sent><input type=file name=f multiple>";
  pages["/sent"] = async (request, response) => {
    const parts = `${await readBody(request)}`.matchAll(/filename="(.*?)".*?\r\n\r\n(.*?)\r\n--/gs);
    response.end(JSON.stringify([...parts].map(([, name, text]) => [name, text.length])));
  };
  const upload = `await page.goto("http://a.test/upload");
    const [chooser] = await Promise.all([page.waitForFileChooser(), page.click("input")]);
    await chooser.accept(input.paths);
    const [response] = await Promise.all([page.waitForNavigation(), page.$eval("form", (f) => f.submit())]);
    return response.json();`;

  assert.deepEqual(
    await value(
      `await fs.writeFile("/Temp/請求 1.txt", "x".repeat(2_500_000)); await fs.writeFile("/Temp/empty", ""); ${upload}`,
      { paths: ["/Temp/請求 1.txt", "/Temp/empty"] },
    ),
    [
      ["請求 1.txt", 2_500_000],
      ["empty", 0],
    ],
  );
  assertError(await attempt(upload, { paths: ["/etc/fonts/fonts.conf"] }), "tool_error", /ENOENT/);

  home.place("/Documents/private.txt", "mine");
  assertError(await attempt(upload, { paths: ["/Documents/private.txt"] }), "approval_required");
});

test("a download gets a new name, and one that breaks off leaves nothing", async () => {
  const bytes = randomBytes(3_000_000);
  const attach = (name, more) => ({
    "content-disposition": `attachment; filename*=UTF-8''${encodeURIComponent(name)}`,
    "content-type": "application/octet-stream",
    ...more,
  });
  pages["/broken"] = (_, response) =>
    response
      .writeHead(200, attach("broken.bin", { "content-length": 9e6 }))
      .write(bytes, () => response.destroy());

  // These two have no length, so only how the connection ends tells whether all came.
  pages["/reset"] = ({ socket }) => {
    socket.write("HTTP/1.1 200 OK\r\nContent-Disposition: attachment; filename=reset.bin\r\n\r\n");
    socket.write(bytes, () => socket.resetAndDestroy());
  };
  pages["/file"] = ({ socket }) =>
    socket.end(
      Buffer.concat([
        Buffer.from(
          `HTTP/1.1 200 OK\r\nContent-Disposition: ${attach("../明細.bin")["content-disposition"]}\r\n\r\n`,
        ),
        bytes,
      ]),
    );
  pages["/links"] = `<a href=/file>File</a><a download=made.csv href="data:text/csv,a,b">Made</a>`;

  const paths = await value(`await page.goto("http://a.test/links");
    return Promise.all([
      browser.download(() => page.click("a")),
      browser.download(() => page.click("a[download]")),
      browser.download(() => page.goto("http://a.test/file")),
    ]);`);
  const [first, made, second] = paths.map((path) => fs.readFileSync(home.real(path)));
  assert.deepEqual([first, `${made}`, second], [bytes, "a,b", bytes]);
  assert.match(paths.sort().join(), /^\/Downloads\/[^/]*明細 \(1\)\.bin,/);

  for (const name of ["broken", "reset"]) {
    assertError(
      await attempt(`await browser.download(() => page.goto("http://a.test/${name}"));`),
      "tool_error",
      new RegExp(`${name}\\.bin broke off`),
    );
  }
  assertError(
    await attempt("await browser.download(() => {}, { timeout: 50 });"),
    "tool_error",
    /No download began within 50 ms/,
  );
  assert.equal(fs.readdirSync(home.real("/Downloads")).length, 3);
  assertError(
    await client.eval(script("await browser.download(() => {});", { fsWriteEnabled: false })),
    "permission_denied",
    /fsWriteEnabled/,
  );
});

test("a download may have any name and a new context, and other ways point to it", async () => {
  pages["/long"] = (_, response) =>
    response
      .writeHead(200, {
        "content-disposition": `attachment; filename*=UTF-8''${encodeURIComponent("明".repeat(90))}.csv`,
      })
      .end("a,b");

  assert.deepEqual(
    await value(`let context;
      const paths = [
        await browser.download(() => page.goto("http://a.test/long")),
        await browser.download(async () => {
          context = await browser.createBrowserContext();
          await (await context.newPage()).goto("http://a.test/long");
        }),
      ];
      await context.close();
      return paths;`),
    [`/Downloads/${"明".repeat(83)}.csv`, `/Downloads/${"明".repeat(82)} (1).csv`],
  );
  for (const body of [
    `await page.goto("http://a.test/long");`,
    `const cdp = await page.createCDPSession();
    await cdp.send("Page.setDownloadBehavior", { behavior: "allow", downloadPath: "/Downloads" });`,
  ]) {
    assertError(await attempt(body), "tool_error", /use: .*browser\.download/);
  }
});

test("a failure has Puppeteer's name, and the tool's line", async () => {
  assertError(
    await attempt(`await page.title();\nawait page.waitForSelector("#none", { timeout: 20 });`),
    "tool_error",
    /^tool_error: TimeoutError: Waiting for selector `#none`[^]*At line 5, .*waitForSelector/,
  );
  assertError(await attempt(`await page.mainFrame().click("#none");`), "tool_error", /At line 4, /);
});

test("a wait that an earlier script left does not fail a later one", async () => {
  await value(`globalThis.waits = [0, 1, 2].map(() => new AbortController());
    page.waitForNavigation({ signal: waits[0].signal });
    page.mainFrame().waitForSelector("#none", { signal: waits[1].signal });
    browser.waitForTarget(() => false, { signal: waits[2].signal });
    return 1;`);
  assert.equal(
    await value("waits.forEach((wait) => wait.abort()); return page.evaluate(() => 6 * 7);"),
    42,
  );
});

test("a script may close its page and its browser, and the next has both", async () => {
  assert.equal(
    await value("await page.close(); await browser.close(); return page.isClosed();"),
    true,
  );
  assert.equal(await value("return page.evaluate(() => 6 * 7);"), 42);
});

test("the browser comes with the type or by name, and only in main()", async () => {
  const top = 'import { browser } from "@deeptask/sandbox";';
  const body = "return browser.getPage().url();";

  assertError(await client.eval(tool(body, {}, top)), "permission_denied", /type: "puppeteer"/);
  assertError(
    await client.eval(tool(body, { type: "puppeteer", capabilities: [] }, top)),
    "permission_denied",
    /capabilities/,
  );
  assertError(
    await client.eval(tool(body, { type: "puppeteer" }, `${top} browser.getPage();`)),
    "permission_denied",
    /Top-level/,
  );
  assertError(await client.eval(tool("", {}, 'import "puppeteer";')), "invalid_tool", /getPage/);

  assert.equal(
    textOf(await client.eval(tool(body, null, top), { type: "puppeteer" })),
    "about:blank",
  );
  assert.equal(
    textOf(await client.eval(tool(body, { capabilities: ["browser"], memoryLimit: 512 }, top))),
    "about:blank",
  );
});
