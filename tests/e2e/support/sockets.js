// For tools that connect to a test's own servers on loopback, here and on Node 24.

import assert from "node:assert/strict";
import path from "node:path";
import { after, test } from "node:test";
import { Home, tool } from "./home.js";
import { NEEDS_NODE24, runOnNode24 } from "./node24.js";
import { makeCertificate } from "./servers.js";

export const ANY_HOST = { networkEnabled: true, domainsAllowed: ["*"] };

const HELPERS = `
  import { once } from "node:events";
  import { buffer, json, text } from "node:stream/consumers";
  const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
  const thrown = (work) => { try { work(); } catch (error) { return [error.name, error.code]; } };
  const failure = (emitter) => new Promise((resolve) => emitter.on("error", (error) => resolve(error.code)));
  const closed = (emitter) => new Promise((resolve) => emitter.on("close", resolve));
  const trace = (log, label, emitter, names) =>
    names.split(" ").forEach((name) => emitter.on(name, (value) => log.push(label + name + (value?.code ? " " + value.code : ""))));
`;

/** A home that may reach loopback, and that trusts a certificate for localhost. */
export async function openLoopbackHome() {
  const home = new Home();
  const { caFile, ...credentials } = makeCertificate(path.join(home.scratch, "tls"), [
    "DNS:localhost",
  ]);
  after(() => home.close());
  await home.ok("config", "set", "network.allow-private", "localhost;127.0.0.1");
  await home.ok("config", "set", "network.ca-file", caFile);
  return { home, client: await home.connect(), caFile, credentials };
}

/** Makes a test of each body of main(), which must return the same here and on Node 24. */
export function compareWithNode24({ client, caFile }, imports, input, snippets) {
  const env = { NODE_EXTRA_CA_CERTS: caFile, NODE_OPTIONS: "--experimental-eventsource" };
  for (const [name, snippet] of Object.entries(snippets)) {
    test(name, NEEDS_NODE24, async () => {
      const source = socketTool(snippet, imports);
      const [here, onNode] = await Promise.all([
        client.value(source, { arguments: input }),
        runOnNode24(source, input, env),
      ]);
      assert.deepEqual(here, onNode);
    });
  }
}

export const socketTool = (body, imports, metadata = ANY_HOST) =>
  tool(body, metadata, imports + HELPERS);
