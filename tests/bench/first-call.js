// Times a run's first call to a plugin, with and without a sandbox that is ready for it.

import { setTimeout as sleep } from "node:timers/promises";
import { Home, tool } from "../e2e/support/home.js";
import { duration, median, row } from "./support.js";

const DAEMONS = 5;
const WARM_RUNS = 3;
const GAP_MS = 200;

/**
 * `prepare` gets the home, and places the input. `check` gets each call's data.
 * A cold call is the first of a daemon that has started since the tool was installed.
 */
export async function timeFirstCall(what, method, options, prepare, check) {
  const home = new Home();
  const [first, cold, later] = [[], [], []];
  let client = await home.connect();
  prepare(home);
  await client.install(
    tool(
      `const calls = [];
      for (let i = 0; i < 11; i++) {
        const start = performance.now();
        const { data } = await ${method}(input);
        calls.push({ ms: performance.now() - start, data });
      }
      return { calls };`,
      { name: "calls", fsWriteEnabled: true },
      `import { ${method.split(".")[0]} } from "@deeptask/sandbox";`,
    ),
  );

  for (let daemon = 0; daemon < DAEMONS; daemon++) {
    await client.kill();
    await home.ok("stop");
    client = await home.connect();
    for (let run = 0; run <= WARM_RUNS; run++) {
      await sleep(GAP_MS);
      const { calls } = await client.ok("call_tool", { name: "calls", arguments: options });
      calls.forEach(({ data }) => check(data));
      (run === 0 ? cold : first).push(calls[0].ms);
      later.push(...calls.slice(1).map(({ ms }) => ms));
    }
  }
  await home.close();
  row(
    `${what}, as the first call of a run; with no sandbox ready; a later call`,
    [first, cold, later].map((times) => duration(median(times))).join("; "),
  );
}
