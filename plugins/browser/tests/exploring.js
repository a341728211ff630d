// For the tests that explore a page step by step, in one sandbox.

import assert from "node:assert/strict";
import { textOf } from "../../../tests/e2e/support/mcp.js";
import { attempt, pages } from "./support.js";

let count = 0;

/** The reply's last block, which is the report. */
export const reportOf = (result) => result.content.at(-1).text;

/** The result of a script that must succeed. */
export async function step(body, input) {
  const result = await attempt(body, input);
  assert.equal(result.isError, false, textOf(result));
  return result;
}

export const returned = async (body, input) => (await step(body, input)).content[0].text;

/** Serves `html`, and gives its address. */
export function serve(html) {
  pages[`/page-${++count}`] = `<!doctype html>${html}`;
  return `http://a.test/page-${count}`;
}

/** The lines of the whole snapshot of a new page, without the first. */
export const open = async (html) =>
  (
    await returned('await page.goto(input.url); return browser.snapshot({ part: "all" });', {
      url: serve(html),
    })
  ).replace(/^.*\n?/, "");

/** The reference that follows a name. */
export function refOf(text, name) {
  const [, reference] = text.split(`${JSON.stringify(name)} `)[1]?.match(/^(e\d+)/) ?? [];
  assert.ok(reference, `No reference for ${name} in:\n${text}`);
  return reference;
}

export const withoutNumbers = (text) => text.replace(/\be\d+\b/g, "e");

export const click = (reference) => step(`await (await browser.ref("${reference}")).click();`);
