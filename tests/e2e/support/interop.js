// Passes what one runtime makes to the other: Sunaba to Node 24, and back.

import assert from "node:assert/strict";
import { test } from "node:test";
import { tool } from "./home.js";
import { NEEDS_NODE24, runOnNode24 } from "./node24.js";

/**
 * Makes a test of each pair of bodies of main(). `take` gets as `made` what
 * `make` returned on the other side, and must return `expected`.
 */
export function testBothWays(client, cases, imports) {
  const here = (source) => client.value(source);
  for (const [name, { make, take, expected }] of Object.entries(cases)) {
    for (const [direction, maker, taker] of [
      ["to Node 24", here, runOnNode24],
      ["from Node 24", runOnNode24, here],
    ]) {
      test(`${name}, ${direction}`, NEEDS_NODE24, async () => {
        const made = JSON.stringify(await maker(tool(make, undefined, imports)));
        const taken = await taker(tool(`const made = ${made};\n${take}`, undefined, imports));
        assert.deepEqual(taken, expected);
      });
    }
  }
}
