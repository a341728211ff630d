// A server on the official SDK, which speaks the current revision too.

import { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";

serveStdio(() => {
  const server = new McpServer({ name: "sdk", version: "0" });
  const add = (name, run) =>
    server.registerTool(name, { annotations: { readOnlyHint: true } }, run);
  add("grow", () => {
    add("grown", () => ({ content: [{ type: "text", text: "Grown" }] }));
    return { content: [] };
  });
  return server;
});
