// sdk-client.js URL|COMMAND ARGS…: connects, and times each piece of work that its parent sends.

import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { echoMany } from "./echo-many.js";

const [command, ...args] = process.argv.slice(2);
const client = new Client({ name: "bench", version: "0" });
await client.connect(
  args.length > 0
    ? new StdioClientTransport({ command, args, stderr: "ignore" })
    : new StreamableHTTPClientTransport(new URL(command)),
);

const call = async (input) =>
  (await client.callTool({ name: "echo", arguments: input })).content[0].text;

process.on("message", async (work) => {
  const start = performance.now();
  const count = await echoMany(call, work);
  process.send({ count, ms: performance.now() - start });
});
process.on("disconnect", () => client.close());
process.send("ready");
