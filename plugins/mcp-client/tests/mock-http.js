// The mock over Streamable HTTP.

import http from "node:http";
import { listen, readBody } from "../../../tests/e2e/support/servers.js";
import { MODERN, Mock } from "./mock.js";

const STREAM = { "content-type": "text/event-stream" };
const event = (text) => `event: message\r\ndata: ${text}\r\n\r\n`;

/** With `isJson` it answers without a stream. The site's `guard` may answer in its place. */
export async function serveMock(t, { isJson, server = http.createServer(), ...options } = {}) {
  const site = await listen(server);
  const listeners = new Set();
  const mock = new Mock(options, (message) =>
    listeners.forEach((stream) => stream.write(event(JSON.stringify(message)))),
  );
  const isLegacy = mock.revision !== MODERN;
  let lastSession = 0;

  function post(message, response) {
    const isRequest = message.method && "id" in message;
    if (!isRequest) {
      mock.receive(message);
      return response.writeHead(202).end();
    }
    if (message.method === "initialize") {
      site.sessions.add(String(++lastSession));
      response.setHeader("mcp-session-id", lastSession);
    }
    response.on("close", () => response.writableEnded || site.hungUp.push(message));
    response.writeHead(200, isJson ? { "content-type": "application/json" } : STREAM);
    mock.receive(message, (text) => {
      const isLast = !text.includes('"method":') || text.includes('"result":');
      if (isLast || !isJson) {
        response[isLast ? "end" : "write"](isJson ? text : event(text));
      }
    });
  }

  server.on("request", async (request, response) => {
    const body = await readBody(request);
    const message = request.headers["content-type"] === "application/json" && JSON.parse(body);
    const session = request.headers["mcp-session-id"];
    if (await site.guard?.(request, response, message)) {
      return;
    }
    if (isLegacy && message.method !== "initialize" && !site.sessions.has(session)) {
      response.writeHead(session ? 404 : 400).end();
    } else if (request.method === "DELETE") {
      site.sessions.delete(session);
      response.end();
    } else if (request.method === "GET") {
      listeners.add(response.on("close", () => listeners.delete(response)));
      response.writeHead(200, STREAM).flushHeaders();
    } else {
      post(message, response);
    }
  });

  t.after(site.close);
  const url = `http://127.0.0.1:${site.port}/mcp`;
  return Object.assign(site, { mock, url, listeners, sessions: new Set(), hungUp: [] });
}
