// Times each model-written tool of SUNABA_TEST_DATA as one call, beside the faster of a fresh Deno
// and a fresh Node 24. A peer counts only where it gives the recorded result.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { isDeepStrictEqual } from "node:util";
import { Home, ROOT, execute } from "../e2e/support/home.js";
import { DENO, NODE24, compare, mapValues, median, race, row } from "./support.js";

assert.ok(process.env.SUNABA_TEST_DATA, "Set SUNABA_TEST_DATA to a folder that has corpus/");
const folder = path.join(process.env.SUNABA_TEST_DATA, "corpus");
const home = new Home({ env: { TZ: "UTC" } });
const client = await home.connect();
const temp = path.join(home.scratch, "Temp");

fs.symlinkSync(path.join(ROOT, "node_modules"), path.join(home.scratch, "node_modules"));
fs.copyFileSync(path.join(ROOT, "package.json"), path.join(home.scratch, "package.json"));
const runner = home.file(
  "runner.mjs",
  `const { main, metadata } = await import(process.argv[2]);
  const defaults = Object.entries(metadata.inputSchema?.properties ?? {}).filter(([, { default: value }]) => value !== undefined);
  const result = await main({ ...Object.fromEntries(defaults.map(([key, { default: value }]) => [key, value])), ...JSON.parse(process.argv[3]) });
  console.log("\\n" + JSON.stringify(result.structuredContent ?? result));`,
);

const results = [];
for (const file of fs.readdirSync(folder).filter((name) => name.endsWith(".mjs"))) {
  const source = fs.readFileSync(path.join(folder, file), "utf8");
  const recorded = JSON.parse(
    fs.readFileSync(path.join(folder, file.replace(/mjs$/, "json")), "utf8"),
  );
  const moved = home.file(file, source.replaceAll("/Temp", temp));
  const input = JSON.stringify(recorded.arguments).replaceAll("/Temp", temp);
  const { name } = await client.install(source);

  const peer =
    (program, ...args) =>
    async () => {
      fs.rmSync(temp, { recursive: true, force: true });
      fs.mkdirSync(temp);
      const env = { ...home.env, DENO_NO_UPDATE_CHECK: "1" };
      const { status, stdout } = await execute(program, [...args, runner, moved, input], {
        env,
        cwd: home.scratch,
      });
      const answer =
        status === 0 && JSON.parse(stdout.trimEnd().split("\n").at(-1).replaceAll(temp, "/Temp"));
      return isDeepStrictEqual(answer, recorded.structuredContent) ? undefined : Infinity;
    };
  const times = await race(
    {
      Sunaba: async () =>
        assert.deepEqual(
          await client.ok("call_tool", { name, arguments: recorded.arguments }),
          recorded.structuredContent,
        ),
      Deno: peer(DENO, "run", "--allow-all"),
      "Node 24": peer(NODE24),
    },
    3,
    100,
  );
  console.error(name, JSON.stringify(mapValues(times, Math.round)));
  results.push(times);
}

const wins = results.filter(({ Sunaba, ...peers }) => Sunaba < Math.min(...Object.values(peers)));
row("Faster than both Deno and Node 24", `${wins.length} of ${results.length} tools`);
compare(
  "The median of the model-written tools",
  mapValues(results[0], (_, name) => median(results.map((times) => times[name]))),
);
await home.close();
