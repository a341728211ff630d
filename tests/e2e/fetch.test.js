// How fetch behaves once a host is allowed.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import http from "node:http";
import https from "node:https";
import path from "node:path";
import { after, test } from "node:test";
import zlib from "node:zlib";
import { Home, tool, until } from "./support/home.js";
import { assertError } from "./support/mcp.js";
import { listen, makeCertificate, readBody } from "./support/servers.js";

const BYTES = Buffer.from(Array.from({ length: 3_000_000 }, (_, i) => (i * 7) % 251));
const digest = (bytes) => createHash("sha256").update(bytes).digest("hex");
const state = { closed: [], uploads: [], accepted: [], held: [] };

const ENCODERS = {
  gzip: ["gzip", zlib.gzipSync],
  "gzip in several members": [
    "gzip",
    (data) => {
      const bytes = Buffer.from(data);
      const parts = [bytes.subarray(0, 1), "", bytes.subarray(1, 70_000), bytes.subarray(70_000)];
      return Buffer.concat(parts.map((part) => zlib.gzipSync(part)));
    },
  ],
  "deflate within gzip": ["deflate, X-Gzip", (bytes) => zlib.gzipSync(zlib.deflateSync(bytes))],
  deflate: ["deflate", zlib.deflateSync],
  "raw deflate": ["deflate", zlib.deflateRawSync],
  brotli: [
    "br",
    (bytes) =>
      zlib.brotliCompressSync(bytes, { params: { [zlib.constants.BROTLI_PARAM_QUALITY]: 2 } }),
  ],
};

const GZIP = zlib.gzipSync("text");

/** A Content-Encoding, a body, and what a tool reads. */
const ODD_BODIES = [
  ["gzip", "", ""],
  ["gzip", "not packed", "not packed"],
  ["gzip", Buffer.concat([GZIP, Buffer.from("\r\n")]), "text"],
  ["gzip", GZIP.subarray(0, -8), "Z_BUF_ERROR"],
  ["gzip", Buffer.concat([GZIP.subarray(0, -8), Buffer.alloc(8)]), "Z_DATA_ERROR"],
  ["zstd", Buffer.from("28b52ffd2003190000616263", "hex"), "abc"],
  ["unknown", "as it is", "as it is"],
  [Array(6).fill("gzip").join(), GZIP, "the response has more than 5 content encodings"],
];

const ROUTES = {
  odd(request, response, query) {
    const [encoding, body] = ODD_BODIES[query.get("n")];
    response.writeHead(200, { "content-encoding": encoding }).end(body);
  },
  bomb(request, response) {
    const member = zlib.gzipSync(Buffer.alloc(10_000_000));
    response.writeHead(200, { "content-encoding": "gzip" });
    response.end(Buffer.concat(Array(20).fill(member)));
  },
  unframedGzip(request, response, query) {
    request.socket.write("HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Encoding: gzip\r\n\r\n");
    request.socket.end(query.has("cut") ? GZIP.subarray(0, 13) : GZIP);
  },
  packed(request, response, query) {
    const [encoding, pack] = ENCODERS[query.get("kind")];
    const packed = pack(query.has("small") ? "砂" : BYTES);
    response.writeHead(200, {
      "content-encoding": encoding,
      ...(query.has("length") && { "content-length": packed.length }),
    });
    if (query.has("cut")) {
      response.write(packed.subarray(0, packed.length / 2), () => request.socket.end());
    } else {
      response.end(packed);
    }
  },
  async mirror(request, response) {
    const body = await readBody(request);
    const { "content-type": type, "content-length": length } = request.headers;
    response.writeHead(200, { "content-type": type, "x-length": `${length}` }).end(body);
  },
  async echo(request, response) {
    const body = await readBody(request);
    const { method, url, headers } = request;
    response.end(
      JSON.stringify({ method, url, headers, body: body.length > 100 ? digest(body) : `${body}` }),
    );
  },
  upload: (request, response) =>
    readBody(request).then(
      () => state.uploads.push("whole") && response.end(),
      () => state.uploads.push("broken"),
    ),
  bytes: (request, response) => response.end(BYTES),
  status: (request, response, query) =>
    response
      .writeHead(Number(query.get("code")), {
        "set-cookie": ["a=1", "b=2"],
        "www-authenticate": 'Basic realm="x"',
      })
      .end(),
  redirect: (request, response, query) =>
    response.writeHead(Number(query.get("code")), { location: query.get("to") }).end("moved"),
  countdown(request, response, query) {
    const n = Number(query.get("n"));
    response.writeHead(n > 0 ? 302 : 200, { location: `/countdown?n=${n - 1}` }).end();
  },
  gzip: (request, response) =>
    response.writeHead(200, { "content-encoding": "gzip" }).end(zlib.gzipSync("\ufeffunpacked 砂")),
  cut(request, response, query) {
    const headers = { length: { "content-length": 100 }, gzip: { "content-encoding": "gzip" } };
    response.writeHead(200, headers[query.get("kind")]);
    response.write(
      query.get("kind") === "gzip" ? zlib.gzipSync(BYTES).subarray(0, 1000) : "part",
      () =>
        query.get("kind") === "reset"
          ? setTimeout(() => request.socket.destroy(), 30)
          : request.socket.end(),
    );
  },
  unframed(request) {
    request.socket.write("HTTP/1.1 200 OK\r\nConnection: close\r\n\r\nall", () =>
      setTimeout(() => request.socket.destroy(), 30),
    );
  },
  chunks(request, response, query) {
    const gzip = query.has("gzip");
    response
      .writeHead(200, { connection: "close", ...(gzip && { "content-encoding": "gzip" }) })
      .flushHeaders();
    query.getAll("text").forEach((text) => response.write(gzip ? zlib.gzipSync(text) : text));
    setTimeout(() => response.end(), 20);
  },
  endless(request, response, query) {
    response.on("close", () => state.closed.push(query.get("id")));
    if (query.has("gzip")) {
      response.writeHead(200, { "content-encoding": "gzip" }).write(GZIP);
    } else if (query.has("start")) {
      response.write("first");
    }
  },
  /** Answers at once, and reads the body only if it is asked to. */
  early(request, response, query) {
    if (query.has("refuse")) {
      request.socket.write("HTTP/1.1 413 Too Large\r\nContent-Length: 2\r\n\r\nno");
    } else {
      request.socket.write("HTTP/1.1 202 Accepted\r\nContent-Length: 0\r\n\r\n");
      readBody(request).then((body) => state.accepted.push(body.length));
    }
  },
  held(request, response) {
    state.held.push(response);
  },
};

function route(request, response) {
  const { pathname, searchParams } = new URL(request.url, "http://any");
  ROUTES[pathname.split("/")[1]](request, response, searchParams);
}

const home = new Home();
const { caFile, ...credentials } = makeCertificate(path.join(home.scratch, "tls"), [
  "IP:127.0.0.1",
]);
const [site, other, secure] = await Promise.all(
  [http.createServer(route), http.createServer(route), https.createServer(credentials, route)].map(
    (server) => listen(server),
  ),
);
await home.ok("config", "set", "network.allow-private", "127.0.0.1");
await home.ok("config", "set", "network.ca-file", caFile);
const client = await home.connect();

after(async () => {
  await home.close();
  [site, other, secure].forEach((server) => server.close());
});

const origins = {
  site: `http://127.0.0.1:${site.port}`,
  other: `http://127.0.0.1:${other.port}`,
  secure: `https://127.0.0.1:${secure.port}`,
};
const script = (body) =>
  tool(`const { site, other, secure } = input; ${body}`, {
    networkEnabled: true,
    domainsAllowed: ["*"],
  });
const value = (body) => client.value(script(body), { arguments: origins, waitMs: 50_000 });

for (const [protocol, origin] of [
  ["HTTP", "site"],
  ["HTTPS", "secure"],
]) {
  test(`${protocol}: bodies arrive whole in both directions`, async () => {
    const sent = await value(`
      const bytes = await (await fetch(${origin} + "/bytes")).bytes();
      const send = async (body, method = "POST") => {
        const echo = await (await fetch(${origin} + "/echo", { method, body })).json();
        return [echo.body, echo.headers["content-type"] ?? null];
      };
      return [
        await send(bytes, "PUT"), await send("砂"), await send(""), await send(new URLSearchParams({ a: "b c" })),
        await send((await fetch(${origin} + "/bytes")).body), await send(undefined),
      ];`);
    assert.deepEqual(sent, [
      [digest(BYTES), null],
      ["砂", "text/plain;charset=UTF-8"],
      ["", "text/plain;charset=UTF-8"],
      ["a=b+c", "application/x-www-form-urlencoded;charset=UTF-8"],
      [digest(BYTES), null],
      ["", null],
    ]);
  });

  for (const kind of Object.keys(ENCODERS)) {
    test(`${protocol}: ${kind} is decoded, and a cut connection is an error`, async () => {
      const read = await value(`
        const get = (query) => fetch(${origin} + "/packed?kind=${kind}" + query);
        const check = async (query) => (await (await fetch(site + "/echo", { method: "PUT", body: await (await get(query)).bytes() })).json()).body;
        return [await check(""), await check("&length"), await check("&small"), await check("&cut").catch((error) => error.message)];`);
      assert.deepEqual(read, [digest(BYTES), digest(BYTES), "砂", "fetch failed"]);
    });
  }

  test(`${protocol}: a body that breaks off is an error`, async () => {
    const whole = `const read = async (query) => (await fetch(${origin} + "/chunks" + query)).text();
      return [await read(""), await read("?text=a&text=b"), await read("?text=c&text=d&gzip")];`;
    assert.deepEqual(await value(whole), ["", "ab", "cd"]);
    assert.deepEqual(await value(`return [await (await fetch(${origin} + "/unframed")).text()];`), [
      "all",
    ]);

    for (const query of ["?kind=length", "?kind=chunks", "?kind=reset", "?kind=gzip"]) {
      assertError(
        await client.eval(script(`return (await fetch(${origin} + "/cut${query}")).text();`), {
          arguments: origins,
        }),
        "tool_error",
        /fetch failed/,
      );
    }
  });

  test(`${protocol}: a refusal need not wait for the upload, and an early success does not cut it`, async () => {
    const seen = await value(`
      const post = (query) => fetch(${origin} + "/early" + query, { method: "POST", body: new Uint8Array(30e6) });
      const refused = await post("?refuse");
      return [refused.status, await refused.text(), (await post("")).status];`);
    assert.deepEqual(seen, [413, "no", 202]);
    await until(() => state.accepted.length > 0, "the server has read it");
    assert.deepEqual(state.accepted.splice(0), [30e6]);
  });

  test(`${protocol}: aborting, cancelling or ending the run closes the request`, async () => {
    const url = (id) => `${origin} + "/endless?id=${protocol}${id}"`;
    const outcomes = await value(`
      const early = await fetch(${url("a")}, { signal: AbortSignal.timeout(1000) }).catch((error) => error.name);
      const controller = new AbortController();
      const text = (await fetch(${url("b&start")}, { signal: controller.signal })).text();
      controller.abort("enough");
      const late = await text.catch((reason) => reason);
      const reader = (await fetch(${url("c&start")})).body.getReader();
      const first = new TextDecoder().decode((await reader.read()).value);
      await reader.cancel();
      await fetch(${url("d&start")});
      return [early, late, first, await fetch(site, { signal: AbortSignal.abort() }).catch((error) => error.name)];`);
    assert.deepEqual(outcomes, ["TimeoutError", "enough", "first", "AbortError"]);
    await until(
      () => [..."abcd"].every((id) => state.closed.includes(protocol + id)),
      "all four are closed",
    );
  });
}

test("compression is asked for unless the tool says otherwise, and its headers stay", async () => {
  const seen = await value(`
    const asked = async (origin, headers) => (await (await fetch(origin + "/echo", { headers })).json()).headers["accept-encoding"];
    const { headers } = await fetch(site + "/packed?kind=gzip&small&length");
    return [await asked(site), await asked(secure), await asked(site, { range: "bytes=1-" }), await asked(site, { "accept-encoding": "zstd" }),
      headers.get("content-encoding"), headers.get("content-length")];`);
  const length = `${zlib.gzipSync("砂").length}`;
  assert.deepEqual(seen, [
    "gzip, deflate",
    "br, gzip, deflate",
    "identity",
    "zstd",
    "gzip",
    length,
  ]);
});

test("a sloppy compressed body is read, and a damaged one is an error", async () => {
  const paths = [...ODD_BODIES.map((_, n) => `/odd?n=${n}`), "/unframedGzip", "/unframedGzip?cut"];
  const read = await value(`
    const read = (path) => fetch(site + path).then((response) => response.text()).catch(({ cause }) => cause.code ?? cause.message);
    return Promise.all(${JSON.stringify(paths)}.map(read));`);
  assert.deepEqual(read, [...ODD_BODIES.map((row) => row[2]), "text", "Z_BUF_ERROR"]);
});

test("a compressed body streams in bounded memory", async () => {
  const source = tool(
    `let length = 0;
    for await (const chunk of (await fetch(input.site + "/bomb")).body) length += chunk.length;
    return length;`,
    { networkEnabled: true, domainsAllowed: ["*"], memoryLimit: 64 },
  );
  assert.equal(await client.value(source, { arguments: origins, waitMs: 50_000 }), 200_000_000);
});

test("cancelling a compressed body closes the request, read or not", async () => {
  const first = await value(`
    await (await fetch(site + "/endless?gzip&id=unread")).body.cancel();
    const reader = (await fetch(site + "/endless?gzip&id=waiting")).body.getReader();
    const { value } = await reader.read();
    const waiting = reader.read();
    await fetch(site + "/echo");
    await reader.cancel();
    return [new TextDecoder().decode(value), (await waiting).done];`);
  assert.deepEqual(first, ["text", true]);
  await until(
    () => ["unread", "waiting"].every((id) => state.closed.includes(id)),
    "both are closed",
  );
});

test("an upload that breaks off never looks whole to the server", async () => {
  const body = `async function* parts() { yield "part"; await new Promise((resolve) => setTimeout(resolve, 300)); throw new Error("ran dry"); }
    return fetch(site + "/upload", { method: "POST", body: parts() }).catch((error) => [error.message]);`;
  assert.deepEqual(await value(body), ["ran dry"]);
  await until(() => state.uploads.length > 0, "the server has judged it");
  assert.deepEqual(state.uploads, ["broken"]);
});

test("the URL and headers are sent as given, but the connection's own headers are not", async () => {
  const echo = await value(`return (await fetch(site + "/echo/%7e%2f é%?q=%3a|&é#fragment", {
    headers: { "X-Name": " caf\\xe9 ", Host: "b.test", "Content-Length": "5", "User-Agent": "mine" } })).json();`);
  assert.equal(echo.url, "/echo/%7e%2f%20%C3%A9%?q=%3a|&%C3%A9");
  const { host, "x-name": name, "user-agent": agent, "content-length": length } = echo.headers;
  assert.deepEqual(
    [host, name, agent, length],
    [`127.0.0.1:${site.port}`, "café", "mine", undefined],
  );

  const injected = `return fetch(site + "/echo", { headers: { a: "b\\r\\nc: d" } }).catch((error) => [error.name]);`;
  assert.deepEqual(await value(injected), ["TypeError"]);
});

test("statuses, cookies and compressed bodies are the tool's to see", async () => {
  const seen = await value(`
    const denied = await fetch(site + "/status?code=401");
    return [denied.status, denied.ok, denied.statusText, denied.headers.getSetCookie(),
      (await fetch(site + "/status?code=204")).body, (await fetch(site + "/bytes", { method: "HEAD" })).body,
      (await (await fetch(site + "/echo")).json()).headers.cookie ?? null, await (await fetch(site + "/gzip")).text()];`);
  assert.deepEqual(seen, [
    401,
    false,
    "Unauthorized",
    ["a=1", "b=2"],
    null,
    null,
    null,
    "unpacked 砂",
  ]);
});

test("redirects follow the fetch standard, and credentials stay with their origin", async () => {
  const followed = await value(`
    const post = async (code, to) => {
      const response = await fetch(site + "/redirect?code=" + code + "&to=" + to, { method: "POST", body: "x", headers: { authorization: "key" } });
      const echo = await response.json();
      return [echo.method, echo.body, echo.headers.authorization ?? null, response.redirected, response.url];
    };
    const attempt = (path, init) => fetch(site + path, init).then((response) => response.status, (error) => error.cause.message);
    return [await post(302, "/echo"), await post(307, "/echo"), await post(308, other + "/echo"),
      await attempt("/countdown?n=1", { redirect: "manual" }), await attempt("/countdown?n=1", { redirect: "error" }),
      await attempt("/countdown?n=20"), await attempt("/countdown?n=21")];`);
  assert.deepEqual(followed, [
    ["GET", "", "key", true, `${origins.site}/echo`],
    ["POST", "x", "key", true, `${origins.site}/echo`],
    ["POST", "x", null, true, `${origins.other}/echo`],
    302,
    'the server redirected, and redirect is "error"',
    200,
    "more than 20 redirects",
  ]);
});

test("a Location is resolved as the URL standard says", async (t) => {
  const unsent = new Map();
  const server = await listen(
    http.createServer(({ url, headers }, response) => {
      const location = unsent.get(headers["x-case"]);
      if (unsent.delete(headers["x-case"])) {
        response.writeHead(302, { location: Buffer.from(location).toString("latin1") });
      }
      response.end(url);
    }),
  );
  t.after(() => server.close());

  const host = `127.0.0.1:${server.port}`;
  const base = `http://${host}/a/b?q`;
  const locations = [
    ..."c ./c ../c ../../../c . .. c/.. c/%2E%2e/d /c//d/./ ... ? ?r #f /c?%2f%zz#f /%41%2f".split(
      " ",
    ),
    ...[
      "/c d?e f",
      "/砂?砂",
      "\\c\\d?\\",
      "/\"<'{|}?\"<'{|}",
      "http:c",
      "http:/c",
      "c/d:e",
      "/@?@",
    ],
    ...["c/d/..\t/e", `/\t/${host}/c`, `ht\ttp://${host}/c\td?e\tf`],
    ...[`//${host}`, `//${host}?r`, `///${host}/c`, `\\\\${host}\\c`, `HTTP://${host}/C`],
    `http://127.1:${server.port}/c`,
  ];
  locations.forEach((location, i) => unsent.set(`${i}`, location));
  const reached = await value(`
    return Promise.all(Array.from({ length: ${locations.length} }, async (_, i) => {
      const response = await fetch("${base}", { headers: { "x-case": i } });
      return [response.url, "http://${host}" + await response.text()];
    }));`);
  assert.deepEqual(
    reached,
    locations.map((location) => Array(2).fill(new URL(location, base).href.split("#")[0])),
  );
});

test("a redirect takes along what it may, and says why it cannot be followed", async () => {
  const seen = await value(`
    const via = (code, to, origin = site) => origin + "/redirect?code=" + code + "&to=" + encodeURIComponent(to);
    const attempt = (url, init) => fetch(url, init).then((response) => response.json(), (error) => (error.cause ?? error).message);
    const stream = () => ({ method: "POST", body: new Blob(["x"]).stream(), duplex: "half", headers: { "content-type": "a/b" } });
    const bytes = await (await fetch(site + "/bytes")).bytes();
    const dropped = await attempt(via(303, "/echo"), stream());
    const back = await attempt(via(307, via(307, site + "/echo", other)), { method: "PUT", body: bytes, headers: { cookie: "a", "x-own": "b" } });
    return [
      [dropped.method, dropped.body, Object.keys(dropped.headers).filter((name) => /^content|^transfer/.test(name))],
      [back.body, back.headers.cookie ?? null, back.headers["x-own"]],
      (await attempt(via(302, secure + "/echo"))).headers["accept-encoding"],
      await attempt(via(307, "/echo"), stream()),
      await attempt(via(302, site.replace("//", "//user@"))),
      await attempt(via(302, "http://[")),
      await attempt(via(302, "data:,x")),
    ];`);
  assert.match(seen.pop(), /Only http: and https:/);
  assert.deepEqual(seen, [
    ["GET", "", []],
    [digest(BYTES), null, "b"],
    "br, gzip, deflate",
    "a streamed body cannot be sent again after a redirect",
    "the server redirected to a URL that cannot be used",
    "the server redirected to a URL that cannot be used",
  ]);
});

test("a Blob or FormData is sent with its length, and again after a 307", async () => {
  const seen = await value(`
    const blob = await (await fetch(site + "/bytes")).blob();
    const form = new FormData();
    form.append("text", "砂");
    form.append("file", blob, 'a"\\r\\n.bin');
    const post = (path, body) => fetch(site + "/redirect?code=307&to=" + path, { method: "POST", body });
    const mirrored = await post("/mirror", form);
    const { size } = await mirrored.clone().blob();
    const back = await mirrored.formData();
    const { body, headers } = await (await post("/echo", back.get("file"))).json();
    return [mirrored.headers.get("x-length") - size, back.get("text"), back.get("file").name, body, headers["content-length"], headers["content-type"]];`);
  assert.deepEqual(seen, [
    0,
    "砂",
    'a"\r\n.bin',
    digest(BYTES),
    `${BYTES.length}`,
    "application/octet-stream",
  ]);
});

test("no value can hold a form's boundary", async () => {
  const fields = await value(`
    Math.random = () => 0.5;
    const form = new FormData();
    const boundary = new Response(form).headers.get("content-type").split("=")[1];
    form.append("a", "\\r\\n--" + boundary + '\\r\\nContent-Disposition: form-data; name="b"\\r\\n\\r\\n');
    return [...(await new Response(form).formData()).keys()];`);
  assert.deepEqual(fields, ["a"]);
});

test("past 64 requests that await headers, more wait", async () => {
  const all = value(
    `return (await Promise.all(Array.from({ length: 70 }, () => fetch(site + "/held")))).length;`,
  );
  await until(() => state.held.length >= 64, "64 have arrived");
  await value(`return (await fetch(site + "/echo")).status;`);
  assert.equal(state.held.length, 64);

  state.held.splice(0).forEach((response) => response.end());
  await until(() => state.held.length === 6, "the rest have arrived");
  state.held.splice(0).forEach((response) => response.end());
  assert.equal(await all, 70);
});

test("a run reuses its connection, never another run's, and may leave bodies unread", async () => {
  const many = `for (let i = 0; i < 1500; i++) await fetch(other + "/echo"); return 1;`;
  await value(many);

  const before = other.connections;
  const twice = `await (await fetch(other + "/echo")).text(); return (await (await fetch(other + "/echo")).json()).method.length;`;
  await value(twice);
  await value(twice);
  assert.equal(other.connections - before, 2);
});

test("an unread body does not hide a promise that can never settle", async () => {
  const stuck = script(`await fetch(site + "/endless?start"); await new Promise(() => {});`);
  assertError(await client.eval(stuck, { arguments: origins }), "tool_error", /never settle/);
});

test("a request left open by one script does not fail the next in its sandbox", async () => {
  const options = { arguments: origins, sandboxId: "s" };
  await client.value(
    script(`fetch(site + "/endless"); await fetch(site + "/echo"); return 1;`),
    options,
  );
  assert.equal(
    await client.value(script(`return (await fetch(site + "/echo")).status;`), options),
    200,
  );
});
