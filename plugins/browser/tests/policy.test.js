// What a page can reach.

import assert from "node:assert/strict";
import dgram from "node:dgram";
import { once } from "node:events";
import http from "node:http";
import net from "node:net";
import { test } from "node:test";
import { assertError, textOf } from "../../../tests/e2e/support/mcp.js";
import { listen } from "../../../tests/e2e/support/servers.js";
import { FAR, asked, attempt, caFile, client, dns, home, pages, script, value } from "./support.js";

pages["/worker.js"] = `fetch(new URLSearchParams(location.search).get("url"))
  .catch(() => {}).then(() => new BroadcastChannel("done").postMessage(1));`;

/** Each settles once the page has tried to reach `host`. */
const WAYS = {
  redirect: `fetch("/?to=https://" + host).catch(() => {})`,
  frame: `load("iframe")`,
  image: `load("img")`,
  socket: `new Promise((onclose) => Object.assign(new WebSocket("wss://" + host), { onclose, onopen: onclose }))`,
  worker: `inWorker((url) => new Worker(url))`,
  service: `inWorker((url) => navigator.serviceWorker.register(url))`,
};

const tryWays = (domain) =>
  attempt(
    `await page.goto("https://a.test/");
    for (const [way, code] of Object.entries(input.ways)) {
      await page.evaluate(\`{
        const host = "\${way}.${domain}";
        const load = (tag) => new Promise((onload) => document.body.append(
          Object.assign(document.createElement(tag), { src: "https://" + host, onload, onerror: onload })));
        const inWorker = (start) => new Promise((resolve) => {
          new BroadcastChannel("done").onmessage = () => resolve();
          start("/worker.js?url=https://" + host);
        });
        \${code}.then(() => {});
      }\`);
    }`,
    { ways: WAYS },
  );

test("a page reaches listed hosts by every way, and no others by any", async () => {
  const allowed = await tryWays("a.test");
  assert.equal(allowed.isError, false, textOf(allowed));
  assert.deepEqual(
    Object.keys(WAYS).filter((way) => !asked.includes(`${way}.a.test`)),
    [],
  );

  const refused = textOf(await tryWays("denied.test"));
  for (const way of Object.keys(WAYS)) {
    assert.match(refused, new RegExp(`\\b${way}\\.denied\\.test`));
  }
  assert.doesNotMatch([...asked, ...dns.queries].join(), /denied/);
});

test("WebRTC sends nothing over UDP, and over TCP only to a listed host", async (t) => {
  const udp = dgram.createSocket("udp4");
  const packets = [];
  await once(udp.on("message", (packet) => packets.push(packet)).bind(3478), "listening");
  const turn = await listen(
    net.createServer((socket) => socket.destroy()),
    3478,
  );
  t.after(() => [udp, turn].forEach((server) => server.close()));

  const call = (domainsAllowed) =>
    client.eval(
      script(
        `await page.evaluate(async () => {
          const urls = ["stun:127.0.0.1", "turn:127.0.0.1?transport=udp", "turn:turn.test?transport=tcp"];
          const peer = new RTCPeerConnection({ iceServers: [{ urls, username: "u", credential: "c" }] });
          peer.createDataChannel("data");
          await peer.setLocalDescription();
          await new Promise((resolve) => (peer.onicecandidateerror = ({ url }) => /tcp/.test(url) && resolve()));
        });`,
        { domainsAllowed },
      ),
    );

  assert.match(textOf(await call(["a.test"])), /turn\.test:3478/);
  assert.equal(turn.connections, 0);
  await call(["turn.test:3478", "127.0.0.1:3478"]);
  assert.deepEqual([turn.connections > 0, packets], [true, []]);
});

test("goto says why it failed, and the receipt has what was reached", async () => {
  const go = (url) => attempt("await page.goto(input.url); return page.title();", { url });

  assert.equal((await go("http://a.test/?to=https://a.test/")).content[0].text, "a.test");
  const [{ taskId }] = (await home.json("history")).tasks;
  const { receipt } = await home.json("task", taskId);
  assert.deepEqual([receipt.hosts, receipt.plugins], [["a.test"], ["browser", "network"]]);

  assertError(
    await go("http://a.test/?to=http://b.test:81/"),
    "network_denied",
    /Add "b\.test:81"/,
  );
  assertError(await go("http://[::1]/"), "network_denied", /Add "\[::1\]"/);
  assertError(await go("a.test"), "tool_error", /whole URL/);
  for (const url of ["file:///etc/fonts/", "chrome://version", " View-Source:http://a.test/"]) {
    assertError(await go(url), "network_denied", /only http: and https:/);
  }

  const anywhere = (url) =>
    client.eval(script("await page.goto(input.url);", { domainsAllowed: ["*"] }), {
      sandboxId: "anywhere",
      arguments: { url },
    });
  assertError(await anywhere("http://127.0.0.2/"), "network_denied", /allow-private/);
  assertError(await anywhere("http://a.test:81/"), "tool_error", /a\.test:81.*refused/);
});

test("raw CDP finds the system's files, and none of the user's", async () => {
  home.place("/Documents/a.txt", "mine");
  const paths = [home.real("/Documents/a.txt"), `${home.folder}/config.ini`, "/Documents/a.txt"];
  const seen = await value(
    `const cdp = await page.createCDPSession();
    const seen = [];
    for (const path of input.paths) {
      seen.push((await cdp.send("Page.navigate", { url: "file://" + path })).errorText ?? "found");
    }
    return seen;`,
    {
      paths: [
        ...paths,
        ...paths.map((path) => `/proc/1/root${path}`),
        "/etc/passwd",
        "/etc/fonts/",
      ],
    },
  );
  assert.deepEqual(seen, [...Array(7).fill("net::ERR_FILE_NOT_FOUND"), "found"]);
});

test("the user's proxy and authority hold for the browser", async (t) => {
  const tunnels = [];
  const proxy = await listen(
    http.createServer().on("connect", (request, socket) => {
      socket.on("error", () => {});
      if (request.headers["proxy-authorization"] !== `Basic ${btoa("alice:secret")}`) {
        socket.end("HTTP/1.1 407 No\r\n\r\n");
        return;
      }
      tunnels.push(request.url);
      socket.write("HTTP/1.1 200 OK\r\n\r\n");
      const site = net.connect(443, "127.0.0.1").on("error", () => {});
      socket.pipe(site).pipe(socket);
    }),
  );
  t.after(() => proxy.close());

  const go = async (password, authority) => {
    await home.ok("config", "set", "network.ca-file", authority);
    await home.ok(
      "config",
      "set",
      "network.proxy",
      `http://alice:${password}@127.0.0.1:${proxy.port}`,
    );
    return client.eval(
      script('await page.goto("https://far.test/"); return page.title();', {
        domainsAllowed: ["far.test"],
      }),
    );
  };

  assert.equal(textOf(await go("secret", caFile)), "far.test");
  assert.equal(tunnels[0], `${FAR}:443`);
  assertError(await go("wrong", caFile), "tool_error", /proxy.*407/);
  assertError(await go("secret", ""), "tool_error", /CERT_AUTHORITY_INVALID.*network\.ca-file/);
});
