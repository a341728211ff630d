// The daemon under load, with a long history, and with much file work.
// Usage: node load.js [calls] [history] [download] [files]

import assert from "node:assert/strict";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { Home, execute, fileTool, tool } from "../e2e/support/home.js";
import { listen } from "../e2e/support/servers.js";

const ADD = tool("return { sum: input.a + 2 };", { name: "add" });
const median = (values) => [...values].sort((a, b) => a - b)[values.length >> 1];
const add = async (client, a) => assert.deepEqual(await client.ok("add", { a }), { sum: a + 2 });

async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

const BENCHMARKS = {
  async calls(home) {
    const clients = await Promise.all(Array.from({ length: 8 }, () => home.connect()));
    const [daemon] = home.daemons();
    await clients[0].install(ADD);

    const samples = [];
    let elapsed = 0;
    for (let thousand = 0; thousand < 10; thousand++) {
      elapsed += await timed(() =>
        Promise.all(
          clients.map(async (client) => {
            for (let i = 0; i < 125; i++) {
              await add(client, i);
            }
          }),
        ),
      );
      await sleep(300);
      const kb = fs.readFileSync(`/proc/${daemon}/status`, "utf8").match(/RssAnon:\s+(\d+)/)[1];
      samples.push(
        `${(kb / 1024).toFixed(1)} MB and ${fs.readdirSync(`/proc/${daemon}/fd`).length} descriptors`,
      );
    }
    return `10,000 calls from 8 clients: ${(1e7 / elapsed).toFixed(0)} a second, none failed. The daemon held ${samples[0]} after 1,000, ${samples[4]} after 5,000, and ${samples[9]} at the end`;
  },

  async history(home) {
    const full = new Home();
    home.beforeClosing(() => full.close());
    await full.ok("list");
    full.sql(`WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 100000)
      INSERT INTO tasks (id, tool, version, caller, status, created_ms, ended_ms, receipt, result)
      SELECT lower (hex (randomblob (8))), 'add', 1, 'assistant', 'completed', ${Date.now()}, ${Date.now()}, '{"durationMs":1}', '{"structuredContent":{"sum":3}}' FROM n`);

    const clients = [await home.connect(), await full.connect()];
    const times = [[], []];
    await Promise.all(clients.map((client) => client.install(ADD)));
    for (let i = 0; i < 200; i++) {
      await sleep(75);
      times[i % 2].push(await timed(() => add(clients[i % 2], i)));
    }
    return `A call takes ${median(times[0]).toFixed(1)} ms with no history, and ${median(times[1]).toFixed(1)} ms with 100,000 rows`;
  },

  async download(home) {
    const megabyte = Buffer.alloc(1 << 20, "sand");
    const site = await listen(
      http.createServer((request, response) =>
        Readable.from(Array(1024).fill(megabyte)).pipe(response),
      ),
    );
    home.beforeClosing(() => site.close());
    await home.ok("config", "set", "network.allow-private", "127.0.0.1");

    const metadata = {
      memoryLimit: 64,
      fsWriteEnabled: true,
      networkEnabled: true,
      domainsAllowed: ["*"],
    };
    const script = home.file(
      "download.mjs",
      fileTool(
        `await fs.writeFile("/Downloads/big", (await fetch("http://127.0.0.1:${site.port}")).body);`,
        metadata,
      ),
    );
    const elapsed = await timed(() => home.ok("run", script));
    for await (const chunk of fs.createReadStream(home.real("/Downloads/big"), {
      highWaterMark: megabyte.length,
    })) {
      assert.ok(chunk.equals(megabyte));
    }
    assert.equal(fs.statSync(home.real("/Downloads/big")).size, 1 << 30);
    const [{ receipt }] = (await home.json("history")).tasks;
    return `A 1 GB download streams to a file under a 64 MB limit in ${(elapsed / 1000).toFixed(1)} s, with ${receipt.peakMemoryMb} MB resident at most`;
  },

  async files(home) {
    const node = process.env.SUNABA_NODE24 || process.execPath;
    const client = await home.connect();
    const body = `const start = Date.now();
      await fs.mkdir(input.dir);
      for (let i = 0; i < 10000; i++) await fs.writeFile(input.dir + "/" + i, "file " + i);
      for (let i = 0; i < 10000; i++) if ((await fs.readFile(input.dir + "/" + i, "utf8")) !== "file " + i) throw new Error("Wrong content");
      return Date.now() - start;`;
    const source = tool(body, { fsWriteEnabled: true }, 'import fs from "node:fs/promises";');
    const inSandbox = (dir) => client.value(source, { arguments: { dir }, waitMs: 600_000 });
    const onNode = async (dir) => {
      const input = `${source} console.log(await main({ dir: ${JSON.stringify(path.join(home.scratch, dir))} }));`;
      return JSON.parse((await execute(node, ["--input-type=module"], { input, env: {} })).stdout);
    };

    const rounds = [];
    for (let i = 0; i < 3; i++) {
      rounds.push([
        await inSandbox(`/Documents/${i}`),
        await inSandbox(`/Temp/${i}`),
        await onNode(`node${i}`),
      ]);
    }
    const [documents, temp, theirs] = [0, 1, 2].map((column) =>
      median(rounds.map((round) => round[column])),
    );
    return `10,000 small files written and read: ${documents} ms in /Documents (${(documents / theirs).toFixed(1)}× Node), ${temp} ms in /Temp, ${theirs} ms on Node`;
  },
};

for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(BENCHMARKS)) {
  const home = new Home();
  console.log(await BENCHMARKS[name](home).finally(() => home.close()));
}
