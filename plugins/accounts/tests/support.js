// A Sunaba that can keep secrets, and https servers that it trusts.

import fs from "node:fs";
import http2 from "node:http2";
import https from "node:https";
import path from "node:path";
import { Home, tool } from "../../../tests/e2e/support/home.js";
import { listen, makeCertificate } from "../../../tests/e2e/support/servers.js";

export const KEY = "sk-Zq8+v/3xT=w9Lm2Rb7Yc";

const IMPORTS =
  'import fs from "node:fs/promises"; import { model, tool } from "@deeptask/sandbox";';

/** A tool with the account `api`, unless `metadata` says otherwise. */
export const source = (body, metadata, topLevel = "") =>
  tool(body, { accounts: ["api"], ...metadata }, IMPORTS + topLevel);

/** Fetches `input.url` with `input.init`, and gives the body as text. */
export const FETCH = "return [await (await fetch(input.url, input.init)).text()];";

export async function setUp(t, home = Home.for(t)) {
  const { caFile, ...identity } = makeCertificate(path.join(home.scratch, "tls"), ["IP:127.0.0.1"]);
  await home.useKeyFile();
  await home.ok("config", "set", "network.ca-file", caFile);
  await home.ok("config", "set", "network.allow-private", "127.0.0.1");
  const client = await home.connect();

  /** Starts a server. Its `answer` may be replaced. */
  async function serve(answer = (request, response) => response.end("ok"), { h2 = false } = {}) {
    const server = (h2 ? http2.createSecureServer : https.createServer)(identity, (...args) =>
      site.answer(...args),
    );
    const site = await listen(server);
    t.after(() => site.close());
    const host = `127.0.0.1:${site.port}`;
    return Object.assign(site, { answer, server, host, url: `https://${host}` });
  }

  const add = (name, site, ...options) =>
    home.ok("account", "add", name, "--host", site.host, ...options, { input: KEY });

  const request = (url, init, metadata, rest) =>
    client.eval(source(FETCH, metadata), { arguments: { url, init }, ...rest });

  const receiptOf = async (result) =>
    (await home.json("task", result._meta["sunaba/taskId"])).receipt;

  return { home, client, serve, add, request, receiptOf, ca: fs.readFileSync(caFile) };
}

/** The files of a home that hold `text` as it is. */
export function filesWith(home, text, folder = home.folder) {
  return fs.readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const file = path.join(folder, entry.name);
    if (entry.isDirectory()) {
      return filesWith(home, text, file);
    }
    return entry.isFile() && fs.readFileSync(file).includes(text) ? [file] : [];
  });
}
