// node:zlib, CompressionStream and DecompressionStream.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import zlib from "node:zlib";
import fc from "fast-check";
import { Home, tool } from "./support/home.js";
import { assertError } from "./support/mcp.js";
import { testAgainstNode24 } from "./support/node24.js";

const home = new Home();
const client = await home.connect();
after(() => home.close());

const PRELUDE = `
  import zlib, { constants, createGunzip, createGzip, gunzipSync, gzipSync } from "node:zlib";
  const TEXT = Array.from({ length: 9000 }, (_, i) => "line " + ((i * i) % 977)).join("\\n");
  const join = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));
  const outcome = async (work) => {
    try { return String(await work()); } catch (error) { return [error.name, error.code, error.errno, error.message]; }
  };
  const drain = async (stream) => { const chunks = []; for await (const chunk of stream) chunks.push(chunk); return join(...chunks); };
  const viaNode = (stream, chunks) => { chunks.forEach((chunk) => stream.write(chunk)); return drain(stream.end()); };
  const viaWeb = (stream, chunks) => drain(ReadableStream.from(chunks).pipeThrough(stream));
  const viaCallback = (convert, ...args) =>
    new Promise((resolve, reject) => convert(...args, (error, result) => (error ? reject(error) : resolve(result))));`;

const script = (body, metadata) => tool(body, metadata, PRELUDE);
const within = (memoryLimit, body) =>
  client.value(script(body, { memoryLimit }), { waitMs: 50_000 });

testAgainstNode24(
  client,
  {
    "node:zlib has Node's exports and constants": `
      const { ZLIB_VERNUM, ...rest } = constants;
      return [Object.keys(zlib).sort(), rest, zlib.codes, zlib.Z_FINISH, createGzip() instanceof zlib.Gzip,
        createGzip() instanceof zlib.Gunzip, new (class extends zlib.Gzip { mine = 1 })().mine, zlib.Gzip.name];`,

    "any kind of input is taken, and crc32 continues": `
      const bytes = new Uint8Array([1, 2, 3, 4, 5, 6]);
      const inputs = ["", "砂\\ud800", bytes.buffer, new DataView(bytes.buffer, 1, 2), new Uint16Array(bytes.buffer, 2)];
      return [inputs.map((input) => gunzipSync(gzipSync(input, null)).toString("hex")), Buffer.isBuffer(gzipSync("")),
        zlib.crc32("砂"), zlib.crc32(bytes, zlib.crc32(TEXT)), zlib.crc32("", 7), await codeOf(() => zlib.crc32(1)), await codeOf(() => zlib.crc32("", -1))];`,

    "options take effect": `
      const size = (options) => zlib.deflateSync(TEXT, options).length;
      const brotli = (quality) => zlib.brotliCompressSync(TEXT, { params: { [constants.BROTLI_PARAM_QUALITY]: quality } }).length;
      const { buffer, engine } = zlib.inflateSync(join(zlib.deflateSync("a"), "rest"), { info: true });
      return [[{ level: 0 }, { windowBits: 9 }, { strategy: constants.Z_HUFFMAN_ONLY }].map((options) => size(options) > 1.5 * size()),
        size({ memLevel: 1 }) !== size(), brotli(0) > brotli(9), String(buffer), engine.bytesWritten, engine instanceof zlib.Inflate,
        (await createGunzip({ chunkSize: 64 }).end(gzipSync("x".repeat(200))).toArray()).length > 0,
        String(gunzipSync(gzipSync("abc").subarray(0, -8), { finishFlush: constants.Z_SYNC_FLUSH })),
        gunzipSync(gzipSync("abc"), { maxOutputLength: 3 }).length, await outcome(() => gunzipSync(gzipSync("abc"), { maxOutputLength: 2 })),
        await outcome(() => viaCallback(zlib.gunzip, gzipSync(TEXT), { maxOutputLength: 20000 }))];`,

    "dictionaries are used, and missed": `
      const dictionary = Buffer.from("a common phrase");
      const packed = zlib.deflateSync("a common phrase!", { dictionary });
      return Promise.all([
        () => zlib.inflateSync(packed, { dictionary }), () => zlib.inflateSync(packed), () => zlib.inflateSync(packed, { dictionary: join("x") }),
        () => zlib.inflateRawSync(zlib.deflateRawSync("a common phrase!", { dictionary }), { dictionary }),
        () => gunzipSync(gzipSync("a common phrase!", { dictionary })),
        () => zlib.zstdDecompressSync(zlib.zstdCompressSync("a common phrase!", { dictionary }), { dictionary }),
      ].map(outcome));`,

    "bad options and arguments are refused": `
      const options = [{ level: 9 }, { level: NaN }, { level: 10 }, { level: "1" }, { level: Infinity }, { windowBits: 8 }, { memLevel: 0 },
        { strategy: 5 }, { chunkSize: 63 }, { flush: 6 }, { finishFlush: -1 }, { maxOutputLength: 0 }, { dictionary: "a" }];
      return Promise.all([
        ...options.map((each) => () => gzipSync("a", each)), () => createGzip({ level: 10 }), () => gzipSync(1), () => zlib.gzip("a"),
        ...[{ 1: 5 }, { 99: 1 }, { 1: "5" }, { 4: 5 }].map((params) => () => zlib.brotliCompressSync("a", { params })),
        ...[{ 100: 5 }, { 999: 1 }, { 107: 100 }].map((params) => () => zlib.zstdCompressSync("a", { params })),
      ].map(codeOf));`,

    "members, padding, garbage and cuts": `
      const member = gzipSync("abc"), deflated = zlib.deflateSync("abc");
      const cases = [
        ...[member, [0, 0], [0, 1], [1], [1, 2, 3], [31, 139, 1, 1]].flatMap((tail) => [["Gunzip", join(member, tail)], ["Unzip", join(member, tail)]]),
        ["Gunzip", join("")], ["Gunzip", deflated], ["Gunzip", member.subarray(0, -1)], ["Gunzip", join(member.subarray(0, -8), Buffer.alloc(8))],
        ["Unzip", join(deflated, deflated)], ["Inflate", join(deflated, "rest")], ["Inflate", member], ["InflateRaw", join([7])],
        ["BrotliDecompress", join("hello world")], ["BrotliDecompress", zlib.brotliCompressSync("abc").subarray(0, -1)],
        ["BrotliDecompress", join(zlib.brotliCompressSync("abc"), "rest")], ["ZstdDecompress", join("hello world")],
      ];
      return Promise.all(cases.flatMap(([name, data]) => {
        const method = name[0].toLowerCase() + name.slice(1);
        return [() => zlib[method + "Sync"](data), () => viaCallback(zlib[method], data), () => viaNode(new zlib[name](), [data])].map(outcome);
      }));`,

    "streams flush, count and close": `
      const seen = [];
      for (const [pack, unpack] of [["Gzip", "Gunzip"], ["BrotliCompress", "BrotliDecompress"], ["ZstdCompress", "ZstdDecompress"]]) {
        const packer = new zlib[pack](), unpacker = packer.pipe(new zlib[unpack]());
        packer.write("early");
        packer.flush();
        seen.push(String(await new Promise((resolve) => unpacker.once("data", resolve))), packer.bytesWritten);
        await new Promise((resolve) => packer.close(resolve));
        seen.push(packer.destroyed);
      }
      return seen;`,

    "web streams refuse bad data, and pass on an abort or a cancel": `
      const member = gzipSync("abc");
      const inputs = [[member, member], [member, join([0])], [member.subarray(0, 9)], [], ["text"], [1]];
      const early = new CompressionStream("gzip"), writer = early.writable.getWriter();
      await writer.write("unread");
      await writer.close();
      const aborted = new CompressionStream("gzip"), cancelled = new CompressionStream("gzip");
      await aborted.writable.abort(new RangeError());
      await cancelled.readable.cancel(new RangeError());
      await sleep(5);
      return [await Promise.all(inputs.map((chunks) => codeOf(() => viaWeb(new DecompressionStream("gzip"), chunks)))),
        await outcome(() => new CompressionStream("zip")), String(early), String(gunzipSync(await drain(early.readable))),
        await codeOf(() => drain(aborted.readable)), await codeOf(() => cancelled.writable.getWriter().write("a"))];`,
  },
  PRELUDE,
);

const FORMATS = [
  ["Gzip", "Gunzip", "gzip"],
  ["Deflate", "Inflate", "deflate"],
  ["DeflateRaw", "InflateRaw", "deflate-raw"],
  ["BrotliCompress", "BrotliDecompress", "brotli"],
];
const syncName = (name) => `${name[0].toLowerCase()}${name.slice(1)}Sync`;

const CONVERT = script(`
  const data = Buffer.from(input.data, "base64");
  const ends = [...input.cuts.map((cut) => cut % (data.length + 1)).sort((a, b) => a - b), data.length];
  const chunks = ends.map((end, i) => data.subarray(ends[i - 1] ?? 0, end));
  const options = { chunkSize: input.chunkSize };
  return [
    zlib[input.sync](data, options), await viaNode(new zlib[input.name](options), chunks), await viaWeb(new globalThis[input.web](input.format), chunks),
  ].map((bytes) => bytes.toString("base64"));`);

const repetitive = fc
  .array(fc.tuple(fc.uint8Array({ maxLength: 60, size: "max" }), fc.constantFrom(1, 2, 64, 1024)))
  .map((runs) => Buffer.concat(runs.flatMap(([bytes, count]) => Array(count).fill(bytes))));

for (const [pack, unpack, format] of FORMATS) {
  test(`${format} makes round trips with Node's zlib, split anywhere`, async () => {
    const convert = async (name, web, data, rest) => {
      const input = { name, web, format, sync: syncName(name), data: data.toString("base64") };
      const results = await client.value(CONVERT, {
        arguments: { ...input, ...rest },
        sandboxId: "z",
      });
      return results.map((text) => Buffer.from(text, "base64"));
    };
    const splitting = fc.record({
      cuts: fc.array(fc.nat()),
      chunkSize: fc.constantFrom(64, 1000, 4096),
    });

    await fc.assert(
      fc.asyncProperty(repetitive, splitting, async (whole, rest) => {
        const data = whole.subarray(0, 9000);
        const members = format === "gzip" ? [data.subarray(0, 64), data.subarray(64)] : [data];
        const packed = Buffer.concat(members.map((member) => zlib[syncName(pack)](member)));
        const ours = await convert(pack, "CompressionStream", data, rest);
        assert.deepEqual(
          ours.map((each) => zlib[syncName(unpack)](each)),
          [data, data, data],
        );
        assert.deepEqual(await convert(unpack, "DecompressionStream", packed, rest), [
          data,
          data,
          data,
        ]);
      }),
      { seed: 1, numRuns: 15, endOnFailure: true },
    );
  });
}

test("params() changes the level between two writes", async () => {
  const seen = await client.value(
    script(`
      const gzip = createGzip({ level: 0 }), packed = drain(gzip);
      gzip.write(TEXT);
      await new Promise((resolve) => gzip.params(9, 0, resolve));
      gzip.end(TEXT);
      return [Math.round((await packed).length / TEXT.length), String(gunzipSync(await packed)) === TEXT + TEXT, gzip.bytesWritten / TEXT.length];`),
  );
  assert.deepEqual(seen, [1, true, 2]);
});

test("zstd reads every frame, and a cut one is an error", async () => {
  const read = await client.value(
    script(`
      const frames = join(zlib.zstdCompressSync(TEXT), zlib.zstdCompressSync("!"));
      const bytes = [...frames].map((byte) => Uint8Array.of(byte));
      return [String(zlib.zstdDecompressSync(frames)) === TEXT + "!", String(await viaNode(zlib.createZstdDecompress(), bytes)) === TEXT + "!",
        (await outcome(() => zlib.zstdDecompressSync(frames.subarray(0, -1))))[1]];`),
  );
  assert.deepEqual(read, [true, true, "Z_BUF_ERROR"]);
});

const BOMB = `const bomb = join(...Array(150).fill(gzipSync(Buffer.alloc(1e6))));`;

test("one write that expands past the memory limit waits for its reader", async () => {
  const lengths = await within(
    64,
    `${BOMB}
    const count = async (stream) => {
      await new Promise((resolve) => setTimeout(resolve, 300));
      let length = 0;
      for await (const chunk of stream) length += chunk.length;
      return length;
    };
    return Promise.all([createGunzip().end(bomb), ReadableStream.from([bomb]).pipeThrough(new DecompressionStream("gzip"))].map(count));`,
  );
  assert.deepEqual(lengths, [150e6, 150e6]);
  assertError(
    await client.eval(script(`${BOMB} return gunzipSync(bomb).length;`, { memoryLimit: 64 })),
    "memory_limit",
  );
});

test("a busy stream lets timers run, and can be stopped", async () => {
  const stopped = await within(
    64,
    `${BOMB}
    const gunzip = createGunzip().end(join(...Array(50).fill(bomb))).resume();
    const web = new DecompressionStream("gzip"), writer = web.writable.getWriter();
    const written = writer.write(bomb).catch((reason) => reason);
    await new Promise((resolve) => setTimeout(resolve, 30));
    gunzip.destroy();
    await writer.abort("enough");
    return [gunzip.readableEnded, await written];`,
  );
  assert.deepEqual(stopped, [false, "enough"]);
});

test("codecs do not pile up, whether finished, failed, queued or dropped", async () => {
  const count = await within(
    64,
    `for (let i = 0; i < 1000; i++) {
      await outcome(() => gunzipSync(gzipSync("a" + i).subarray(0, -1)));
      createGzip();
    }
    return (await Promise.all(Array.from({ length: 1000 }, () => viaCallback(zlib.gzip, "a")))).length;`,
  );
  assert.equal(count, 1000);
});
