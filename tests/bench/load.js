// The daemon under load, and with much file work.
// Usage: node load.js [calls] [download] [files]

import assert from "node:assert/strict";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { Home, execute, fileTool, tool } from "../e2e/support/home.js";
import { listen } from "../e2e/support/servers.js";
import { NODE24, compare, duration, race, readProc, row, time } from "./support.js";

const ADD = tool("return { sum: input.a + 2 };", { name: "add" });
const add = async (client, a) => assert.deepEqual(await client.ok("add", { a }), { sum: a + 2 });

const BENCHMARKS = {
  async calls(home) {
    const clients = await Promise.all(Array.from({ length: 8 }, () => home.connect()));
    const [daemon] = home.daemons();
    await clients[0].install(ADD);

    const samples = [];
    let elapsed = 0;
    for (let thousand = 0; thousand < 10; thousand++) {
      elapsed += await time(() =>
        Promise.all(
          clients.map(async (client) => {
            for (let i = 0; i < 125; i++) {
              await add(client, i);
            }
          }),
        ),
      );
      await sleep(300);
      samples.push(
        `${(readProc(`${daemon}/status`, /RssAnon:\s+(\d+)/) / 1024).toFixed(1)} MB and ${fs.readdirSync(`/proc/${daemon}/fd`).length} descriptors`,
      );
    }
    row("10,000 calls from 8 clients", `${(1e7 / elapsed).toFixed(0)} a second`);
    row("The daemon after 1,000 of them; at the end", `${samples[0]}; ${samples[9]}`);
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
    const elapsed = await time(() => home.ok("run", script));
    for await (const chunk of fs.createReadStream(home.real("/Downloads/big"), {
      highWaterMark: megabyte.length,
    })) {
      assert.ok(chunk.equals(megabyte));
    }
    assert.equal(fs.statSync(home.real("/Downloads/big")).size, 1 << 30);
    const [{ receipt }] = (await home.json("history")).tasks;
    row(
      "A 1 GB download to a file, under a 64 MB limit",
      `${duration(elapsed)}, in ${receipt.peakMemoryMb} MB`,
    );
  },

  async files(home) {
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
      return JSON.parse(
        (await execute(NODE24, ["--input-type=module"], { input, env: {} })).stdout,
      );
    };

    const { temp, ...times } = await race(
      {
        Sunaba: (i) => inSandbox(`/Documents/${i}`),
        temp: (i) => inSandbox(`/Temp/${i}`),
        "Node 24": (i) => onNode(`node${i}`),
      },
      3,
    );
    compare("Writing, then reading, 10,000 small files, with undo", times);
    compare("The same in `/Temp`, without", { ...times, Sunaba: temp });
  },
};

for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(BENCHMARKS)) {
  const home = new Home();
  await BENCHMARKS[name](home).finally(() => home.close());
}
