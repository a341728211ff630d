// A Sunaba that serves HTTP.

import http from "node:http";
import { listen } from "./servers.js";

export async function freePort() {
  const site = await listen(http.createServer());
  site.close();
  return site.port;
}

/** Opens the port, and gives the `url` and `headers` for a client. */
export async function serveHttp(home) {
  await home.ok("config", "set", "mcp.http-port", String(await freePort()));
  return JSON.parse(await home.ok("connect", "--http")).mcpServers.sunaba;
}
