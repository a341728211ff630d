// Times the same requests over https with an account and without one. Only the first is signed and masked.

import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import zlib from "node:zlib";
import { setUp, source } from "../../plugins/accounts/tests/support.js";
import { Home } from "../e2e/support/home.js";
import { compare, mapValues, race } from "./support.js";

const ROUNDS = 41;

const records = (count) =>
  Buffer.from(
    JSON.stringify(
      Array.from({ length: count }, (_, id) => ({
        id,
        title: `Task ${id} is stuck`,
        sha: randomBytes(20).toString("hex"),
      })),
    ),
  );
const [small, large] = [records(20), records(220_000)];
const BODIES = { "/small": small, "/large": large, "/packed": zlib.gzipSync(large) };

const home = new Home();
const { client, serve, add } = await setUp({ after: (close) => home.beforeClosing(close) }, home);
const site = await serve(({ url }, response) =>
  response.writeHead(200, url === "/packed" ? { "content-encoding": "gzip" } : {}).end(BODIES[url]),
);
await add("api", site);

const READ = `let bytes = 0;
  for (let i = 0; i < input.count; i++) bytes += (await (await fetch(input.url)).arrayBuffer()).byteLength;
  return { bytes };`;
await client.install(source(READ, { name: "signed" }));
await client.install(
  source(READ, { name: "plain", accounts: [], networkEnabled: true, domainsAllowed: [site.host] }),
);

for (const [work, path, count, body] of [
  ["A tool that makes one signed request", "/small", 1, small],
  ["200 in a row", "/small", 200, small],
  ["A response of 20 MB", "/large", 1, large],
  ["The same in gzip", "/packed", 1, large],
]) {
  const call = (name) => async () =>
    assert.deepEqual(await client.ok(name, { url: site.url + path, count }), {
      bytes: count * body.length,
    });
  compare(work, await race(mapValues({ Sunaba: "signed", Unsigned: "plain" }, call), ROUNDS));
}
await home.close();
