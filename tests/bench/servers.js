// Times calls from one tool to server-everything, beside the official SDK's client on Node 24.

import assert from "node:assert/strict";
import { fork } from "node:child_process";
import { once } from "node:events";
import {
  calling,
  official,
  serveEverything,
  setUp,
} from "../../plugins/mcp-client/tests/support.js";
import { Home } from "../e2e/support/home.js";
import { echoMany } from "./servers/echo-many.js";
import { NODE24, compare, race } from "./support.js";

const ROUNDS = 15;

const home = new Home();
const closing = { after: (close) => home.beforeClosing(close) };
const { client } = await setUp(closing, home);

/** Gives the contenders for a piece of work. Without `urls`, each starts a program. */
async function connect(name, urls) {
  const command = [NODE24, official("everything")];
  await home.ok("server", "add", name, ...(urls ? ["--url", urls[0]] : ["--", ...command]));
  const body = `const call = (args) => tools.call("${name}/echo", args);
    return { count: await (${echoMany})(call, input) };`;
  await client.install(calling(body, name, { name }));

  const sdk = fork(new URL("servers/sdk-client.js", import.meta.url), urls ? [urls[1]] : command, {
    execPath: NODE24,
  });
  closing.after(() => sdk.disconnect());
  await once(sdk, "message");

  return (work) => ({
    Sunaba: async () => assert.deepEqual(await client.ok(name, work), { count: work.count }),
    async "The SDK on Node 24"() {
      sdk.send(work);
      const [{ count, ms }] = await once(sdk, "message");
      assert.equal(count, work.count);
      return ms;
    },
  });
}

const stdio = await connect("stdio");
const http = await connect("http", [
  (await serveEverything(closing)).url,
  (await serveEverything(closing)).url,
]);

for (const [title, contenders, rounds] of [
  ["1,000 calls in a row from one tool, over stdio", stdio({ count: 1000 }), ROUNDS],
  ["The same, 20 at a time", stdio({ count: 1000, lanes: 20 }), ROUNDS],
  ["20 calls of 1 MB each way", stdio({ count: 20, size: 1e6 }), ROUNDS],
  ["1,000 in a row over HTTP/1.1, on loopback", http({ count: 1000 }), 5],
]) {
  compare(title, await race(contenders, rounds));
}
await home.close();
