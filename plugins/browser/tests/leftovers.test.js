// What a browser tool has not awaited when main() returns.

import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { textOf } from "../../../tests/e2e/support/mcp.js";
import { client, home, pages, script } from "./support.js";

test("its files are finished, and Puppeteer's own timers are not named", async () => {
  pages["/link"] = '<a href="/file" download="file.txt">file</a>';
  pages["/file"] = "content";
  for (const [call, path, start] of [
    ['page.screenshot({ path: "/Documents/a.png" })', "/Documents/a.png", /^.PNG/],
    ['page.pdf({ path: "/Documents/a.pdf" })', "/Documents/a.pdf", /^%PDF[^]*%%EOF/],
    ['browser.download(() => page.click("a"))', "/Downloads/file.txt", /^content$/],
  ]) {
    const body = `await page.goto("http://a.test/link");
      await Promise.race([page.waitForSelector("a"), page.waitForSelector("b")]);
      ${call};
      return "saved";`;
    assert.equal(textOf(await client.eval(script(body, { fsWriteEnabled: true }))).trim(), "saved");
    assert.match(fs.readFileSync(home.real(path), "latin1"), start);
  }
});
