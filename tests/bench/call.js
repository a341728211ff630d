// Times calls from MCP request to reply, beside programs that start afresh for the same job.

import assert from "node:assert/strict";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { SandboxManager } from "@anthropic-ai/sandbox-runtime";
import { Home, ROOT, execute, familyOf, tool } from "../e2e/support/home.js";
import { listen } from "../e2e/support/servers.js";
import { drawChart } from "./chart.js";
import {
  DENO,
  NODE24,
  compare,
  duration,
  mapValues,
  median,
  quantile,
  race,
  readProc,
  row,
  takeTurns,
  time,
  versionOf,
  watchIdle,
} from "./support.js";
import { WORKERD, startWorkerd } from "./workerd.js";

const home = new Home();
const client = await home.connect();
const options = {
  env: { HOME: home.scratch, PATH: process.env.PATH, DENO_NO_UPDATE_CHECK: "1" },
  cwd: home.scratch,
};

// The system's Node is here too, since conda-forge's build of 24 is slow to start.
const [deno, node, node24] = [
  `Deno ${versionOf(DENO)}`,
  `Node ${versionOf("node")}`,
  `Node ${versionOf(NODE24)}`,
];
const COMMANDS = { [deno]: [DENO, "run", "--allow-net"], [node]: ["node"], [node24]: [NODE24] };

/** Each peer runs a module that prints its result, and `check` sees that. */
function peers(source, argument, check) {
  const script = home.file(`peer-${source.length}.mjs`, source);
  return mapValues(COMMANDS, ([program, ...args]) => async (i) => {
    check(JSON.parse((await execute(program, [...args, script, argument(i)], options)).stdout), i);
  });
}

const inputSchema = {
  properties: { a: { type: "number" }, b: { type: "number" } },
  required: ["a", "b"],
};
const ADDING = "return { sum: input.a + input.b };";
const ADD = tool(ADDING, { name: "add", inputSchema });
const PEER_ADD = `const { a, b } = JSON.parse(globalThis.Deno?.args[0] ?? process.argv[2]);
  console.log(JSON.stringify({ sum: a + b }));`;
const checkSum = (answer, a) => assert.deepEqual(answer, { sum: a + 2 });
const call = (a) => ({ name: "add", arguments: { a, b: 2 } });
const add = async (a, through = client) => checkSum(await through.ok("call_tool", call(a)), a);
const adders = peers(PEER_ADD, (a) => JSON.stringify({ a, b: 2 }), checkSum);
const isolate = await startWorkerd(home, ADDING);
const addInIsolate = async (a) => checkSum(await isolate({ a, b: 2 }), a);
await client.install(ADD);

async function spaced() {
  const script = home.file("wrapped.mjs", PEER_ADD);
  await SandboxManager.initialize({
    network: { allowedDomains: [], deniedDomains: [] },
    filesystem: { denyRead: [], allowWrite: [], denyWrite: [] },
  });
  const wrapped = `sandbox-runtime, with ${node.replace(/\..*/, "")}`;
  const { script: scripts, ...times } = await takeTurns(
    {
      Sunaba: add,
      [WORKERD]: addInIsolate,
      ...adders,
      async [wrapped](a) {
        const line = await SandboxManager.wrapWithSandbox(`node ${script} '{"a":${a},"b":2}'`);
        checkSum(JSON.parse((await execute("sh", ["-c", line], options)).stdout), a);
      },
      script: async (a) =>
        checkSum((await client.eval(ADD, { arguments: { a, b: 2 } })).structuredContent, a),
    },
    100,
  );
  await SandboxManager.reset();

  const medians = mapValues(times, median);
  compare("A call of a tool that adds two numbers, 150 ms after the last", medians);
  row(
    "The 99th percentile of the first row above",
    duration(quantile(times.Sunaba, 0.99)),
    `${deno}: ${duration(quantile(times[deno], 0.99))}`,
  );
  compare("That call through `eval_tool_script`", {
    Sunaba: median(scripts),
    [deno]: medians[deno],
  });
  fs.writeFileSync(
    path.join(ROOT, "docs/performance.svg"),
    drawChart("From request to result, for a small tool", medians),
  );
}

async function backToBack() {
  const hundred = (work) => async () => {
    for (let i = 0; i < 100; i++) {
      await work(i);
    }
  };
  await client.install(
    tool(
      `const sums = [];
      for (let a = 0; a < 100; a++) sums.push(await tools.call("add", { a, b: 2 }));
      return { sums };`,
      { name: "add_all", toolsAllowed: ["add"] },
      'import { tools } from "@deeptask/sandbox";',
    ),
  );
  const { batch, nested, ...times } = await race(
    {
      Sunaba: hundred(add),
      [WORKERD]: hundred(addInIsolate),
      [deno]: hundred(adders[deno]),
      async batch() {
        const { results } = await client.ok("batch_call_tools", {
          calls: Array.from({ length: 100 }, (_, a) => call(a)),
          waitMs: 50_000,
        });
        assert.equal(results.length, 100);
        results.forEach(({ structuredContent }, a) => checkSum(structuredContent, a));
      },
      async nested() {
        const { sums } = await client.ok("call_tool", { name: "add_all" });
        assert.equal(sums.length, 100);
        sums.forEach(checkSum);
      },
    },
    3,
    // Each burst starts from the pool alone: the parents of the last have left by then.
    2500,
  );
  compare("100 such calls back to back", times);
  compare("100 calls as one batch", { ...times, Sunaba: batch });
  compare("100 from a tool, one after another", { ...times, Sunaba: nested });
}

async function coldStart() {
  const other = new Home();
  await other.ok("install", other.file("add.mjs", ADD));
  await other.ok("stop");
  compare(
    "With no daemon running, from starting `sunaba-mcp` to the first result",
    await race(
      {
        async Sunaba(a) {
          let first;
          const ms = await time(async () => add(a, (first = await other.connect())));
          await first.kill();
          await other.ok("stop");
          return ms;
        },
        [node]: adders[node],
        [node24]: adders[node24],
      },
      15,
    ),
  );
  await other.close();
}

async function oneFetch() {
  const site = await listen(http.createServer((request, response) => response.end('{"sum":3}')));
  const host = `127.0.0.1:${site.port}`;
  const get = `(await fetch("http://${host}/")).json()`;
  await home.ok("config", "set", "network.allow-private", host);
  await client.install(
    tool(`return ${get};`, { name: "get", networkEnabled: true, domainsAllowed: [host] }),
  );
  compare(
    "A tool that makes one `fetch`",
    await race(
      {
        Sunaba: async () => checkSum(await client.ok("call_tool", { name: "get" }), 1),
        ...peers(
          `console.log(JSON.stringify(await ${get}));`,
          () => "",
          (answer) => checkSum(answer, 1),
        ),
      },
      15,
    ),
  );
  site.close();
}

// Through the command line, since an MCP client gets only a preview of such a result.
async function tenMegabytes() {
  const rows = Array.from({ length: 130_000 }, (_, id) => ({
    id,
    name: `Item number ${id}`,
    price: id / 8,
    tags: ["new", "blue"],
  }));
  const input = JSON.stringify({ rows });
  const echo =
    (program, ...args) =>
    async () => {
      let output;
      const ms = await time(
        async () => (output = await execute(program, args, { ...options, env: home.env, input })),
      );
      assert.deepEqual(JSON.parse(output.stdout), { rows });
      return ms;
    };
  const script = home.file(
    "echo.cjs",
    'console.log(JSON.stringify(JSON.parse(require("fs").readFileSync(0, "utf8"))));',
  );
  await client.install(tool("return input;", { name: "echo" }));
  compare(
    `An argument and a result of ${Math.round(input.length / 1e6)} MB`,
    await race(
      {
        Sunaba: echo(home.program("sunaba"), "run", "echo", "--args", "-"),
        [node]: echo("node", script),
        [node24]: echo(NODE24, script),
      },
      7,
    ),
  );
}

async function atRest() {
  await client.kill();
  await home.ok("stop");
  await add(1, await home.connect());
  await sleep(2000);
  const pids = familyOf(home.daemons()[0]).map(({ pid }) => pid);
  const use = await watchIdle(pids, 10);
  const kb = pids.reduce((sum, pid) => sum + readProc(`${pid}/smaps_rollup`, /^Pss: +(\d+)/m), 0);
  row("The idle daemon and its pool", `${Math.round(kb / 1024)} MB PSS; ${use}`);
}

const PARTS = { spaced, backToBack, coldStart, oneFetch, tenMegabytes, atRest };
try {
  for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS)) {
    await PARTS[name]();
  }
} finally {
  await home.close();
}
