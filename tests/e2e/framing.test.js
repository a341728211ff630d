// A response that is cut or misframed is an error. Each case is the server's exact bytes.

import assert from "node:assert/strict";
import net from "node:net";
import path from "node:path";
import { after, test } from "node:test";
import tls from "node:tls";
import zlib from "node:zlib";
import { Home, tool } from "./support/home.js";
import { NEEDS_NODE24, runOnNode24 } from "./support/node24.js";
import { listen, makeCertificate } from "./support/servers.js";

const FAILS = null;
const bytes = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));
const OK = "HTTP/1.1 200 OK\r\n";
const CLOSE = `${OK}Connection: close\r\n`;
const CHUNKED = `${OK}Transfer-Encoding: chunked\r\n\r\n`;
const encoded = (coding, ...parts) => {
  const body = bytes(...parts);
  return bytes(`${OK}Content-Encoding: ${coding}\r\nContent-Length: ${body.length}\r\n\r\n`, body);
};

const TEXT = Array.from({ length: 50 }, (_, i) => i).join();
const PACKED = {
  gzip: zlib.gzipSync(TEXT),
  deflate: zlib.deflateSync(TEXT),
  br: zlib.brotliCompressSync(TEXT),
  // One frame of one raw block.
  zstd: bytes(
    [0x28, 0xb5, 0x2f, 0xfd, 0x20, TEXT.length],
    Buffer.from(Uint32Array.of(TEXT.length * 8 + 1).buffer, 0, 3),
    TEXT,
  ),
};
const eachCoding = (make) =>
  Object.fromEntries(Object.entries(PACKED).map((entry) => make(...entry)));

/** Each is what the server sends before it closes, and the text that a tool reads. */
const AS_ON_NODE = {
  counted: [`${CLOSE}Content-Length: 2\r\n\r\nok`, "ok"],
  "until the close": [`${CLOSE}\r\nall of it`, "all of it"],
  "until the close, on HTTP/1.0": ["HTTP/1.0 200 OK\r\n\r\nall of it", "all of it"],
  "empty, until the close": [`${CLOSE}\r\n`, ""],
  "HEAD with a length": [`${CLOSE}Content-Length: 9\r\n\r\n`, ""],
  "HEAD with chunks": [CHUNKED, ""],
  204: ["HTTP/1.1 204 No Content\r\n\r\n", ""],
  "304 with a length": ["HTTP/1.1 304 Not Modified\r\nContent-Length: 9\r\n\r\n", ""],
  "after 103": [
    `HTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\n${OK}Content-Length: 2\r\n\r\nok`,
    "ok",
  ],
  chunks: [`${CHUNKED}0A;a=b\r\n01234\r\n789\r\n1\r\n!\r\n000\r\nSum: 1\r\n\r\n`, "01234\r\n789!"],

  short: [`${OK}Content-Length: 9\r\n\r\nok`, FAILS],
  "short, with Connection: close": [`${CLOSE}Content-Length: 9\r\n\r\nok`, FAILS],
  "short, on HTTP/1.0": ["HTTP/1.0 200 OK\r\nContent-Length: 9\r\n\r\nok", FAILS],
  "no body at all": [`${CLOSE}Content-Length: 9\r\n\r\n`, FAILS],
  "no response": ["", FAILS],
  "no HTTP": ["Hello\r\n\r\n", FAILS],
  "cut in a header": [`${OK}Content-Ty`, FAILS],
  "cut after a header": [CLOSE, FAILS],
  "cut after 103": ["HTTP/1.1 103 Early Hints\r\n\r\n", FAILS],
  "switched protocols": ["HTTP/1.1 101 Switching Protocols\r\n\r\nok", FAILS],
  "a header without a colon": [`${OK}Content-Length 9\r\n\r\nok`, FAILS],
  "a space before the colon": [`${OK}Content-Length : 9\r\n\r\nok`, FAILS],
  "a NUL in a header": [`${OK}Content-Length: 1\x002\r\n\r\nok`, FAILS],
  "endless headers": [`${OK}${"A: b\r\n".repeat(20_000)}\r\nok`, FAILS],
  "two lengths": [`${OK}Content-Length: 4\r\nContent-Length: 2\r\n\r\nokay`, FAILS],
  "a list of lengths": [`${OK}Content-Length: 2, 4\r\n\r\nokay`, FAILS],
  ...Object.fromEntries(
    ["", "-2", "+2", "2x", "0x2", "2 2", "18446744073709551618"].map((length) => [
      `the length "${length}"`,
      [`${OK}Content-Length: ${length}\r\n\r\nok`, FAILS],
    ]),
  ),
  "a length and chunks": [
    `${OK}Content-Length: 2\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nok\r\n0\r\n\r\n`,
    FAILS,
  ],
  ...Object.fromEntries(
    ["", "zz", "-0", " 0", "0x0", "0g", "10000000000000000"].map((size) => [
      `the chunk size "${size}"`,
      [`${CHUNKED}2\r\nok\r\n${size}\r\n\r\n`, FAILS],
    ]),
  ),
  "a chunk longer than it says": [`${CHUNKED}2\r\nokay\r\n0\r\n\r\n`, FAILS],
  "a chunk shorter than it says": [`${CHUNKED}3\r\nok\r\n0\r\n\r\n`, FAILS],
  "data after a chunk of size 0": [`${CHUNKED}2\r\nok\r\n0\r\nmore\r\n\r\n`, FAILS],
  ...Object.fromEntries(
    Array.from("2\r\nok\r\n0\r\n\r\n", (_, length) => [
      `chunks cut after ${length} bytes`,
      [CHUNKED + "2\r\nok\r\n0\r\n\r\n".slice(0, length), FAILS],
    ]),
  ),

  ...eachCoding((coding, packed) => [coding, [encoded(coding, packed), TEXT]]),
  "two gzip members": [encoded("gzip", PACKED.gzip, PACKED.gzip), TEXT + TEXT],
  "gzip and zeros": [encoded("gzip", PACKED.gzip, [0, 0]), TEXT],
  "a damaged second gzip member": [encoded("gzip", PACKED.gzip, PACKED.gzip.subarray(1)), FAILS],
};

/** Node gives a part of these as if it were the whole. */
const STRICTER = {
  ...eachCoding((coding, packed) => [
    `cut ${coding}`,
    [encoded(coding, packed.subarray(0, -9)), FAILS],
  ]),
  "a cut second gzip member": [encoded("gzip", PACKED.gzip, PACKED.gzip.subarray(0, 30)), FAILS],
  "a gzip member after zeros": [encoded("gzip", PACKED.gzip, [0], PACKED.gzip), FAILS],
  "two deflate streams": [encoded("deflate", PACKED.deflate, PACKED.deflate), FAILS],
  "chunks cut, with Connection: close": [
    `${CLOSE}Transfer-Encoding: chunked\r\n\r\n2\r\nok\r\n`,
    FAILS,
  ],
  "a transfer coding that stays": [
    `${OK}Transfer-Encoding: gzip, chunked\r\n\r\n2\r\nok\r\n0\r\n\r\n`,
    FAILS,
  ],
};

/** Node refuses these, though they can be read in one way only. */
const KINDER = {
  "a length twice": [`${OK}Content-Length: 2\r\nContent-Length: 2\r\n\r\nok`, "ok"],
  "a head without CRs": ["HTTP/1.1 200 OK\nContent-Length: 2\n\nok", "ok"],
  "a padded chunk size": [`${CHUNKED}2  \r\nok\r\n0\r\n\r\n`, "ok"],
};

const CASES = { ...AS_ON_NODE, ...STRICTER, ...KINDER };

/** What the connections of /reuse answer to their requests, in turn; null closes. */
let script = [];

function serve(socket) {
  socket.setNoDelay().on("error", () => {});
  socket.on("data", async (request) => {
    const [, way, name] = `${request}`.split(" ")[1].split("/").map(decodeURIComponent);
    if (way === "reuse") {
      const reply = script.shift();
      return reply === null ? socket.end() : socket.write(reply);
    }

    // The next request may come before the close, which would then cut its answer short.
    socket.removeAllListeners("data").resume();
    const reply = Buffer.from(CASES[name][0]);
    const step = way === "dripped" && reply.length < 1000 ? 1 : reply.length;
    for (let i = 0; i < reply.length; i += step) {
      await new Promise((resolve) =>
        socket.write(reply.subarray(i, i + step), () => setImmediate(resolve)),
      );
    }
    socket.end();
  });
}

const home = new Home();
const { caFile, ...credentials } = makeCertificate(path.join(home.scratch, "tls"), [
  "IP:127.0.0.1",
]);
const [site, secure] = await Promise.all(
  [net.createServer(serve), tls.createServer(credentials, serve)].map((server) => listen(server)),
);
await home.ok("config", "set", "network.allow-private", "127.0.0.1");
await home.ok("config", "set", "network.ca-file", caFile);
const client = await home.connect();

after(async () => {
  await home.close();
  [site, secure].forEach((server) => server.close());
});

const [SITE, SECURE] = [`http://127.0.0.1:${site.port}`, `https://127.0.0.1:${secure.port}`];
const run = (body) =>
  client.value(tool(body, { networkEnabled: true, domainsAllowed: ["*"] }), { waitMs: 50_000 });

const readAll = (base) => `
  const texts = {};
  for (const name of ${JSON.stringify(Object.keys(CASES))}) {
    texts[name] = await fetch("${base}/" + encodeURIComponent(name), { method: name.startsWith("HEAD") ? "HEAD" : "GET" })
      .then((response) => response.text())
      .catch((error) => (error instanceof TypeError && error.cause ? null : String(error)));
  }
  return texts;`;
const EXPECTED = Object.fromEntries(Object.entries(CASES).map(([name, [, text]]) => [name, text]));

for (const [way, base] of Object.entries({
  "at once": `${SITE}/whole`,
  "a byte at a time": `${SITE}/dripped`,
  "over TLS": `${SECURE}/whole`,
})) {
  test(`only a whole response is read, when it comes ${way}`, async () => {
    assert.deepEqual(await run(readAll(base)), EXPECTED);
  });
}

test("Node 24 judges the same bytes alike, except where that is listed", NEEDS_NODE24, async () => {
  const texts = await runOnNode24(tool(readAll(`${SITE}/whole`)));
  const differing = Object.keys(CASES).filter((name) => texts[name] !== EXPECTED[name]);
  assert.deepEqual(differing, Object.keys({ ...STRICTER, ...KINDER }));
});

test("a connection is used again only while it is in step", async () => {
  const counted = (text) => `${OK}Content-Length: ${text.length}\r\n\r\n${text}`;
  for (const [first, connections] of [
    [[counted("a")], 1],
    [[`${CHUNKED}1\r\na\r\n0\r\n\r\n`], 1],
    [[counted("a") + counted("stray")], 2],
    [[`${CLOSE}Content-Length: 1\r\n\r\na`], 2],
    [["HTTP/1.0 200 OK\r\nContent-Length: 1\r\n\r\na"], 2],
    [[counted("a"), null], 2],
  ]) {
    for (const [server, origin] of [
      [site, SITE],
      [secure, SECURE],
    ]) {
      script = [...first, counted("b")];
      server.connections = 0;
      const texts = await run(`const get = async () => (await fetch("${origin}/reuse")).text();
        return [await get(), await get()];`);
      assert.deepEqual([texts, server.connections], [["a", "b"], connections], first[0]);
    }
  }
});
