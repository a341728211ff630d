// One Sunaba for a test file, and other programs to make fixtures and to judge outputs.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { after } from "node:test";
import { Home, tool } from "../../../tests/e2e/support/home.js";
import { useShapes } from "../../../tests/e2e/support/shapes.js";

const checkShape = useShapes("document");

export const home = new Home();
export const client = await home.connect();
after(() => home.close());

export const at = (name) => `/Documents/${name}`;
export const real = (name) => home.real(at(name));
export const read = (name, encoding) => fs.readFileSync(real(name), encoding);

/** Writes a file in /Documents, and gives its path there. */
export function place(name, content) {
  home.place(at(name), content);
  return at(name);
}

fs.mkdirSync(real(""), { recursive: true });

/** Runs a command line in /Documents. */
export const sh = (line, encoding = "utf8") =>
  execFileSync("sh", ["-ec", line], { cwd: real(""), encoding, stdio: "pipe", maxBuffer: 1 << 26 });

/** A tool that has `document` and `fs` in scope. */
export const documentTool = (body, metadata) =>
  tool(
    body,
    { fsWriteEnabled: true, defaultTimeout: 55_000, ...metadata },
    'import fs from "node:fs/promises"; import { document } from "@deeptask/sandbox";',
  );

/** Makes each of `calls`, a list of [method, options], in one run, and gives their results. */
export async function callAll(calls) {
  const body = `const results = [];
    for (const [method, options] of input.calls) results.push(await document[method](options));
    await fs.writeFile("/Temp/results.json", JSON.stringify(results));
    return 0;`;
  await client.value(documentTool(body), { arguments: { calls } });
  const results = JSON.parse(fs.readFileSync(home.real("/Temp/results.json"), "utf8"));
  results.forEach((result, i) => checkShape(calls[i][0], result));
  return results;
}

/** The `data` of each call. */
export async function succeed(...calls) {
  return (await callAll(calls)).map(({ isError, message, data }) => {
    assert.equal(isError, false, message);
    return data;
  });
}

/** Each case is [method, options, the pattern of its message]. */
export async function refuse(...cases) {
  for (const [i, { isError, message }] of (await callAll(cases)).entries()) {
    assert.equal(isError, true, `${JSON.stringify(cases[i][1])} was accepted`);
    assert.match(message, cases[i][2]);
  }
}
