// Compares the sandbox with the Node that tools are written for.

import assert from "node:assert/strict";
import { test } from "node:test";
import { ROOT, execute, tool } from "./home.js";

const node24 = process.env.SUNABA_NODE24;

export const NEEDS_NODE24 = {
  skip: node24 ? false : "Node 24 is not here; scripts/test fetches it with micromamba",
};

const HELPERS = `
  const attempt = (work) => { try { return work(); } catch (error) { return error.name; } };
  const codeOf = async (work) => { try { await work(); return "no error"; } catch (error) { return [error.name, error.code]; } };
  const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));`;

/** What a tool's main() returns on Node 24, as JSON, and what it prints to either stream. */
export async function traceOnNode24(source, args = {}, env = {}) {
  const input = `${source}
    globalThis.process.stderr.write = (text) => globalThis.process.stdout.write(text);
    globalThis.process.stdout.write("\\0" + JSON.stringify(await main(${JSON.stringify(args)})));`;
  const { status, stdout, stderr } = await execute(
    node24,
    ["--no-warnings", "--input-type=module"],
    { input, env, cwd: ROOT },
  );
  assert.equal(status, 0, stdout + stderr);
  const end = stdout.lastIndexOf("\0");
  return { output: stdout.slice(0, end), value: JSON.parse(stdout.slice(end + 1)) };
}

export const runOnNode24 = async (...args) => (await traceOnNode24(...args)).value;

/** Makes a test of each body of main(), which must return the same here and on Node 24. */
export function testAgainstNode24(client, snippets, imports = "") {
  for (const [name, snippet] of Object.entries(snippets)) {
    test(name, NEEDS_NODE24, async () => {
      const source = tool(snippet, undefined, imports + HELPERS);
      assert.deepEqual(await client.value(source), await runOnNode24(source));
    });
  }
}
