// Which requests get an account's credential, and that no tool can see it.

import assert from "node:assert/strict";
import { once } from "node:events";
import http from "node:http";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import zlib from "node:zlib";
import { assertError, textOf } from "../../../tests/e2e/support/mcp.js";
import { listen } from "../../../tests/e2e/support/servers.js";
import { KEY, filesWith, setUp, source } from "./support.js";

const BASIC = Buffer.from(`mika:${KEY}`).toString("base64");

const KINDS = {
  bearer: [[], ({ headers }) => headers.authorization, `Bearer ${KEY}`],
  header: [["--header", "X-Api-Key"], ({ headers }) => headers["x-api-key"], KEY],
  query: [["--query", "key"], ({ url }) => url, `/p?a=%20b&key=${encodeURIComponent(KEY)}`],
  basic: [["--basic", "mika"], ({ headers }) => headers.authorization, `Basic ${BASIC}`],
};

const BY_EACH_CLIENT = `const headers = { authorization: "mine", "x-api-key": "mine" };
  const response = await fetch(input.url, { headers });
  const seen = [response.url, [...response.headers], await response.text()];
  const { default: https } = await import("node:https");
  const request = https.get(input.url, { headers });
  const message = await new Promise((resolve, reject) => request.on("response", resolve).on("error", reject));
  seen.push(request.getHeaders(), request.path, message.statusMessage, message.rawHeaders);
  for await (const chunk of message) seen.push(String(chunk));`;

for (const [kind, [options, read, expected]] of Object.entries(KINDS)) {
  test(`a ${kind} key takes the place of the tool's, and a tool that prints everything cannot find it`, async (t) => {
    const { home, client, serve, add, receiptOf } = await setUp(t);
    const site = await serve(({ url, headers }, response) => {
      const echo = JSON.stringify({ url, headers });
      response.writeHead(200, `For ${read({ url, headers })}`, {
        "x-echo": echo,
        link: `<${url}>`,
      });
      response.end(echo);
    });
    await add("api", site, ...options);

    // In hexadecimal, which no later masking would catch.
    const result = await client.eval(
      source(
        `${BY_EACH_CLIENT}
        const found = new Set([seen, response, request, message, tool, globalThis]);
        for (const value of found) {
          for (const key of Object(value) === value && found.size < 100_000 ? Reflect.ownKeys(value) : []) {
            try {
              const member = value[key];
              if (member instanceof Promise) member.catch(() => {});
              found.add(String(key)).add(member);
            } catch {}
          }
        }
        const all = [...found].filter((value) => typeof value === "string").join();
        await fs.writeFile("/Temp/all", Buffer.from(all).toString("hex"));`,
        { fsWriteEnabled: true },
      ),
      { arguments: { url: `${site.url}/p?key=mine&a=%20b` } },
    );
    assert.equal(result.isError, false, textOf(result));
    assert.deepEqual(site.requests.map(read), [expected, expected]);

    const hex = (text) => Buffer.from(text).toString("hex");
    assert.deepEqual(filesWith(home, hex("[secret]")), [home.real("/Temp/all")]);
    for (const form of [KEY, encodeURIComponent(KEY), BASIC]) {
      assert.deepEqual([...filesWith(home, form), ...filesWith(home, hex(form))], [], form);
    }
    assert.match(textOf(result), /held the key of the account api/);
    assert.deepEqual((await receiptOf(result)).accounts, [{ name: "api", reads: 2, writes: 0 }]);
  });
}

for (const h2 of [false, true]) {
  test(`an echo is masked in any coding, wherever it is split, in HTTP/${h2 ? 2 : 1.1}`, async (t) => {
    const { client, serve, add } = await setUp(t);
    const text = (key) => `${"é".repeat(40_000)}<${key}>${KEY.slice(0, 9)}|${key}`;
    const CODINGS = {
      identity: Buffer.from,
      gzip: zlib.gzipSync,
      "x-gzip": (data) =>
        Buffer.concat([data.slice(0, -5), data.slice(-5)].map((part) => zlib.gzipSync(part))),
      deflate: zlib.deflateSync,
      br: zlib.brotliCompressSync,
    };
    const site = await serve(
      async ({ url }, response) => {
        const [coding, fromEnd] = url.slice(1).split("/");
        const body = CODINGS[coding](text(KEY));
        response.writeHead(200, { "content-encoding": coding, "content-length": body.length });
        response.write(body.subarray(0, -fromEnd));
        await sleep(2);
        response.end(body.subarray(-fromEnd));
      },
      { h2 },
    );
    await add("api", site);

    const paths = Object.keys(CODINGS).flatMap((coding) =>
      Array.from({ length: 60 }, (_, i) => `/${coding}/${i + 1}`),
    );
    const wrong = await client.value(
      source(`const wrong = [];
        for (const path of input.paths) {
          if ((await (await fetch(input.url + path)).text()) !== input.expected) wrong.push(path);
        }
        return wrong;`),
      { arguments: { url: site.url, paths, expected: text("[secret]") }, waitMs: 60_000 },
    );
    assert.deepEqual(wrong, []);
    assert.equal(site.requests.length, paths.length);
  });
}

test("a body that cannot be searched, or that is cut, is an error", async (t) => {
  const { serve, add, request } = await setUp(t);
  const packed = zlib.gzipSync(KEY);
  const BODIES = {
    "/twice": ["gzip, gzip", zlib.gzipSync(packed)],
    "/unknown": ["compress", packed],
    "/cut": ["gzip", packed.subarray(0, -4)],
    "/whole": ["gzip", packed],
  };
  const site = await serve(({ url }, response) =>
    response.writeHead(200, { "content-encoding": BODIES[url][0] }).end(BODIES[url][1]),
  );
  await add("api", site);

  assertError(await request(`${site.url}/twice`), "tool_error", /could not be masked/);
  assertError(await request(`${site.url}/unknown`), "tool_error", /could not be masked/);
  assertError(await request(`${site.url}/cut`), "tool_error");
  assert.equal((await request(`${site.url}/whole`)).content[0].text, '["[secret]"]');
});

test("a tool cannot get an echo in parts of its choosing", async (t) => {
  const { serve, add, request } = await setUp(t);
  const site = await serve(({ headers }, response) => response.end(headers.range ?? KEY));
  await add("api", site);

  const result = await request(site.url, { headers: { range: "Bytes=0-9" } });
  assert.equal(result.content[0].text, '["[secret]"]');
  assert.match(textOf(result), /cannot ask for a range of bytes/);
  assert.equal(
    textOf(await request(site.url, { headers: { range: "items=0-9" } })),
    '["items=0-9"]',
  );
});

test("a stream's events are not held back for the mask", async (t) => {
  const { client, serve, add } = await setUp(t);
  const site = await serve((request, response) => response.write("data: one\n\n"));
  await add("api", site);

  const first = await client.value(
    source(
      `for await (const chunk of (await fetch(input.url)).body) return [new TextDecoder().decode(chunk)];`,
    ),
    { arguments: { url: site.url } },
  );
  assert.deepEqual(first, ["data: one\n\n"]);
});

test("each redirect is decided anew", async (t) => {
  const { home, serve, add, request } = await setUp(t);
  const hop = ({ url }, response) => {
    const { searchParams } = new URL(url, "https://a.test");
    const location = `${searchParams.get("to")}&was=${encodeURIComponent(searchParams.get("key"))}`;
    response.writeHead(searchParams.has("to") ? 302 : 200, { location }).end("ok");
  };
  const [site, other] = [await serve(hop), await serve(hop)];
  await add("api", site, "--query", "key");
  const via = ({ url }, to) => `${url}/?to=${encodeURIComponent(to)}`;
  const url = via(site, via(other, `${site.url}/end?a`));

  assertError(await request(url), "network_denied");
  assert.equal(other.requests.length, 0);

  await home.ok("approve", other.host, "--yes");
  const result = await request(url, {}, { networkEnabled: true, domainsAllowed: [other.host] });
  assert.equal(result.content[0].text, '["ok"]');
  assert.match(other.requests[0].url, /^\/\?to=[^&]*&was=(\[|%5B)secret(\]|%5D)$/);
  assert.equal(site.requests.at(-1).url, `/end?a&was=null&key=${encodeURIComponent(KEY)}`);
});

test("the tool cannot send the key to another site at the same address", async (t) => {
  const { client, serve, add } = await setUp(t);
  const site = await serve();
  await add("api", site);

  await client.value(
    source(`const headers = { host: "b.test", "x-forwarded-host": "b.test", "x-own": "1" };
      await fetch(input.url, { headers });
      const { default: https } = await import("node:https");
      await new Promise((resolve) => https.get(input.url, { headers }, resolve).on("error", resolve));
      return [];`),
    { arguments: { url: site.url } },
  );
  assert.ok(site.requests.length > 0);
  for (const { headers } of site.requests) {
    assert.deepEqual(
      [headers.host, headers["x-forwarded-host"], headers["x-own"]],
      [site.host, undefined, "1"],
    );
  }
});

test("only a run that names the account is signed, and only for its hosts", async (t) => {
  const { serve, add, request } = await setUp(t);
  const [site, other] = [await serve(), await serve()];
  await add("api", site);
  await add("twin", site);

  await request(site.url, {}, { accounts: [], networkEnabled: true, domainsAllowed: [site.host] });
  assert.equal(site.requests.pop().headers.authorization, undefined);
  assertError(await request(other.url), "network_denied");
  assert.equal(other.connections, 0);
  assert.equal((await request(site.url, {}, { accounts: ["api", "twin"] })).isError, true);
  assert.equal(site.requests.length, 0);
});

test("plain http gets the key only at a host in network.allow-private", async (t) => {
  const { home, add, request } = await setUp(t);
  const site = await listen(http.createServer((_, response) => response.end("ok")));
  t.after(() => site.close());
  const host = `127.0.0.1:${site.port}`;
  await add("api", { host });

  await request(`http://${host}`);
  assert.equal(site.requests[0].headers.authorization, `Bearer ${KEY}`);
  await home.ok("config", "unset", "network.allow-private");
  assertError(await request(`http://${host}`), "network_denied", /not sent over plain http/);
  assert.equal(site.connections, 1);
});

test("a socket to an account's host waits for approval, and is never signed", async (t) => {
  const { home, client, serve, add } = await setUp(t);
  const site = await serve();
  await add("api", site);
  await client.install(
    source(
      `const socket = new WebSocket(input.url);
      await new Promise((resolve) => (socket.onerror = resolve));`,
      { name: "live" },
    ),
  );
  const call = () => client.call("live", { url: `wss://${site.host}` });

  assert.match(textOf(await call()), /approval_required: .*on a socket to/);
  assert.equal(site.connections, 0);
  await home.ok("approve", "live", "--yes");
  const [[{ headers }]] = await Promise.all([once(site.server, "request"), call()]);
  assert.deepEqual([headers.upgrade, headers.authorization], ["websocket", undefined]);
});

test("model needs no apiKey with an account", async (t) => {
  const { client, serve, add, receiptOf } = await setUp(t);
  const site = await serve((request, response) =>
    response.setHeader("content-type", "application/json").end(
      JSON.stringify({
        type: "message",
        content: [{ type: "text", text: "Hi" }],
        stop_reason: "end_turn",
      }),
    ),
  );
  await add("api", site, "--header", "x-api-key", "--allow-writes");
  const ask = (options) =>
    client.eval(
      source(`const { isError, message, data } = await model.generateText(input);
        return isError ? message : data.text;`),
      { arguments: { provider: "anthropic", model: "m", prompt: "Hello", ...options } },
    );

  const result = await ask({ baseUrl: site.url });
  assert.equal(textOf(result), "Hi");
  assert.equal(site.requests.at(-1).headers["x-api-key"], KEY);
  assert.equal((await receiptOf(result)).accounts[0].writes, 1);
  assert.match(
    textOf(await ask()),
    /sunaba account add anthropic --host api\.anthropic\.com --header x-api-key --allow-writes/,
  );
});
