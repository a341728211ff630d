// Cloudflare's workerd, which runs each request's module in a fresh isolate. It has no process sandbox.

import { spawn } from "node:child_process";
import fs from "node:fs";
import http from "node:http";
import { createRequire } from "node:module";
import { json } from "node:stream/consumers";
import { until } from "../e2e/support/home.js";

const { default: program, compatibilityDate, version } = createRequire(import.meta.url)("workerd");

export const WORKERD = `workerd ${version}`;

const loaderOf = (source) => `export default {
  fetch: (request, env) =>
    env.LOADER.load({
      compatibilityDate: "${compatibilityDate}",
      mainModule: "tool.js",
      modules: { "tool.js": ${JSON.stringify(source)} },
      globalOutbound: null,
    }).getEntrypoint().fetch(request),
};`;

const configOf = (socket) => `using Workerd = import "/workerd/workerd.capnp";
const config :Workerd.Config = (
  services = [(name = "main", worker = (
    modules = [(name = "loader.js", esModule = embed "loader.js")],
    compatibilityDate = "${compatibilityDate}",
    bindings = [(name = "LOADER", workerLoader = ())],
  ))],
  sockets = [(name = "http", address = "unix:${socket}", http = (), service = "main")],
);`;

/** Gives a function that runs `body`, the body of an async function of `input`. It ends with `home`. */
export async function startWorkerd(home, body) {
  const socketPath = `${home.scratch}/workerd.socket`;
  home.file(
    "loader.js",
    loaderOf(`async function main(input) { ${body} }
      export default { fetch: async (request) => Response.json(await main(await request.json())) };`),
  );
  const config = home.file("config.capnp", configOf(socketPath));
  const child = spawn(program, ["serve", "--experimental", config], { stdio: "inherit" });
  const agent = new http.Agent({ keepAlive: true });
  home.beforeClosing(() => (agent.destroy(), child.kill("SIGKILL")));
  await until(() => fs.existsSync(socketPath), "workerd listens");

  return (input) =>
    new Promise((resolve, reject) =>
      http
        .request({ socketPath, agent, method: "POST" }, (response) => resolve(json(response)))
        .on("error", reject)
        .end(JSON.stringify(input)),
    );
}
