// Each test file gets a network of its own, with one web server that answers for every name.

import { createHash } from "node:crypto";
import http from "node:http";
import https from "node:https";
import path from "node:path";
import { after } from "node:test";
import { Home, tool } from "../../../tests/e2e/support/home.js";
import {
  enterPrivateNetwork,
  startNameServer,
} from "../../../tests/e2e/support/private-network.js";
import { listen, makeCertificate } from "../../../tests/e2e/support/servers.js";

enterPrivateNetwork();

/** An address for documentation, which only a proxy of the test's can reach. */
export const FAR = "198.51.100.1";

export const home = new Home();
export const { caFile, ...credentials } = makeCertificate(path.join(home.scratch, "tls"), [
  "DNS:a.test",
  "DNS:*.a.test",
  "DNS:far.test",
  "DNS:example.com",
]);
export const dns = await startNameServer((name) => (name === "far.test" ? FAR : "127.0.0.1"));

/** By path: HTML, or a function of the request and the response. */
export const pages = {};

/** The hosts that the server was asked for. */
export const asked = [];

function answer(request, response) {
  const { pathname, searchParams } = new URL(request.url, "http://any");
  const page = pages[pathname];
  asked.push(request.headers.host);
  response.setHeader(
    "content-type",
    pathname.endsWith(".js") ? "text/javascript" : "text/html; charset=utf-8",
  );
  response.setHeader("access-control-allow-origin", "*");
  if (searchParams.has("to")) {
    response.writeHead(302, { location: searchParams.get("to") }).end();
  } else if (typeof page === "function") {
    page(request, response);
  } else {
    response.end(page ?? `<title>${request.headers.host}</title>`);
  }
}

function greet(request, socket) {
  const key = `${request.headers["sec-websocket-key"]}258EAFA5-E914-47DA-95CA-C5AB0DC85B11`;
  asked.push(request.headers.host);
  socket.on("error", () => {});
  socket.write(
    "HTTP/1.1 101 OK\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n" +
      `Sec-WebSocket-Accept: ${createHash("sha1").update(key).digest("base64")}\r\n\r\n`,
  );
}

const servers = [
  await listen(http.createServer(answer).on("upgrade", greet), 80),
  await listen(https.createServer(credentials, answer).on("upgrade", greet), 443),
];

export async function trustSites(where) {
  await where.ok("config", "set", "network.allow-private", `127.0.0.1;${FAR}`);
  await where.ok("config", "set", "network.ca-file", caFile);
}

await trustSites(home);
export const client = await home.connect();

after(async () => {
  [dns, ...servers].forEach((server) => server.close());
  await home.close();
});

const METADATA = {
  type: "puppeteer",
  networkEnabled: true,
  domainsAllowed: ["a.test", "*.a.test"],
  fsWriteEnabled: true,
  defaultTimeout: 50_000,
};

/** A tool that has `browser`, `page` and `fs` in scope. */
export const script = (body, metadata) =>
  tool(
    `const page = browser.getPage();\n${body}`,
    { ...METADATA, ...metadata },
    'import fs from "node:fs/promises"; import { browser } from "@deeptask/sandbox";',
  );

/** These share one browser, to spare its start. */
export const attempt = (body, input) =>
  client.eval(script(body), { sandboxId: "shared", arguments: input });
export const value = (body, input) =>
  client.value(script(body), { sandboxId: "shared", arguments: input });
