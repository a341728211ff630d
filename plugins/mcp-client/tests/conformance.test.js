// The client scenarios of the official MCP conformance suite.

import assert from "node:assert/strict";
import path from "node:path";
import { test } from "node:test";
import { BUILD, Home, ROOT, execute } from "../../../tests/e2e/support/home.js";
import { NEEDS_NODE24 } from "../../../tests/e2e/support/node24.js";
import { HERE } from "./support.js";

const NODE = process.env.SUNABA_NODE24;
const FOLDER = path.join(ROOT, "tests", "conformance");
const SUITE = path.join(FOLDER, "node_modules/@modelcontextprotocol/conformance/dist/index.js");

/** Those that the revision requires. The suite would run them all at once, with a daemon each. */
async function listScenarios(revision) {
  const { stdout } = await execute(NODE, [SUITE, "list", "--requirements", revision]);
  const names = stdout.match(/^Client scenarios.*\n((?: {2}- .*\n)+)/m)[1].match(/\S+$/gm);
  assert.ok(names.includes("tools_call"));
  return names;
}

for (const revision of ["2025-11-25", "2026-07-28"]) {
  test(`the client conforms to ${revision}`, NEEDS_NODE24, async (t) => {
    const { scratch } = Home.for(t);
    for (const scenario of await listScenarios(revision)) {
      await t.test(scenario, async () => {
        const { status, stdout, stderr } = await execute(
          NODE,
          [
            ...[SUITE, "client", "--scenario", scenario, "--spec-version", revision],
            ...["--command", `${NODE} ${path.join(HERE, "conformance-client.js")}`],
            ...["--expected-failures", path.join(FOLDER, `${revision}.yml`)],
            ...["--timeout", "120000"],
          ],
          { cwd: scratch, env: { ...process.env, SUNABA_BUILD: BUILD } },
        );
        assert.equal(status, 0, stdout + stderr);
        assert.doesNotMatch(stdout + stderr, /Client exited with code/i);
      });
    }
  });
}
