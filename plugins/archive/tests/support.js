// What the archive plugin's tests share: a running Sunaba, and archives that no program here makes.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { gzipSync } from "node:zlib";
import { Home, tool } from "../../../tests/e2e/support/home.js";
import { useShapes } from "../../../tests/e2e/support/shapes.js";

const checkShape = useShapes("archive");

export const archiveTool = (body, metadata = { fsWriteEnabled: true }) =>
  tool(body, metadata, 'import { archive } from "@deeptask/sandbox";');

export async function start(t, metadata) {
  const home = Home.for(t);
  const client = await home.connect();
  const call = async (method, options) =>
    (
      await client.value(archiveTool(`return [await archive.${method}(input)];`, metadata), {
        arguments: options,
      })
    )[0];
  fs.mkdirSync(home.real("/Documents"), { recursive: true });

  return {
    home,
    client,

    /** Runs a command in /Documents. */
    sh: (command) =>
      execFileSync("sh", ["-ec", command], {
        cwd: home.real("/Documents"),
        env: { PATH: process.env.PATH, LC_ALL: "C.UTF-8" },
        encoding: "utf8",
        stdio: "pipe",
      }),

    async ok(method, options) {
      const result = await call(method, options);
      assert.equal(result.isError, false, `${JSON.stringify(options)}: ${result.message}`);
      checkShape(method, result);
      return result;
    },

    /** The call must fail with `pattern`, and leave nothing behind. */
    async refused(method, options, pattern) {
      const target = { extract: { outputDir: "/Temp/no" }, compress: { output: "/Temp/no/a.zip" } };
      const { isError, message } = await call(method, { ...target[method], ...options });
      assert.ok(isError, `${method} took ${JSON.stringify(options)}`);
      assert.match(message, pattern);
      assert.ok(!fs.existsSync(home.real("/Temp/no")));
      assert.deepEqual(fs.readdirSync(`${home.folder}/staging`), []);
    },
  };
}

export const namesOf = ({ data }) => data.entries.map(({ name }) => name).sort();

/** Node 18 has no zlib.crc32(), but a gzip file ends with one. */
const crc32 = (bytes) => gzipSync(bytes).subarray(-8, -4);
const join = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));
const u16 = (number) => [number & 255, (number >> 8) & 255];
const u32 = (number) => [...u16(number), ...u16(number >>> 16)];
const DOS_TIME = u32(0x50210000);

/** A stored ZIP as Windows writes it, with unflagged names, from pairs of a name and a content. */
export function makeZip(entries) {
  let [body, directory] = [join(), join()];
  for (const [name, content] of entries.map((pair) => pair.map((part) => Buffer.from(part)))) {
    const sizes = join(u32(content.length), u32(content.length), u16(name.length), u16(0));
    const common = join(u16(20), u32(0), DOS_TIME, crc32(content), sizes);
    const place = join(Buffer.alloc(10), u32(body.length));
    directory = join(directory, "PK\x01\x02", u16(20), common, place, name);
    body = join(body, "PK\x03\x04", common, name, content);
  }
  const counts = join(u32(0), u16(entries.length), u16(entries.length));
  const end = join("PK\x05\x06", counts, u32(directory.length), u32(body.length), u16(0));
  return join(body, directory, end);
}

/** A stored RAR 4. */
export function makeRar4(entries) {
  const block = (type, flags, fields) => {
    const header = join([type], u16(flags), u16(fields.length + 7), fields);
    return join(crc32(header).subarray(0, 2), header);
  };
  const files = entries.map(([name, content]) => {
    const sizes = join(u32(content.length), u32(content.length));
    const about = join([2], crc32(content), DOS_TIME, [20, 0x30], u16(name.length), u32(0x20));
    return join(block(0x74, 0x8000, join(sizes, about, name)), content);
  });
  const main = block(0x73, 0, Buffer.alloc(6));
  return join("Rar!\x1a\x07\x00", main, ...files, block(0x7b, 0x4000, join()));
}

/** A stored RAR 5, whose names and contents are short enough for sizes of one byte. */
export function makeRar5(entries) {
  const block = (fields) => {
    const header = join([fields.length], fields);
    return join(crc32(header), header);
  };
  const files = entries.map(([name, content]) => {
    const about = join([2, 2, content.length, 4, content.length, 0x20], crc32(content));
    return join(block(join(about, [0, 0, name.length], name)), content);
  });
  return join("Rar!\x1a\x07\x01\x00", block([1, 0, 0]), ...files, block([5, 4, 0]));
}
