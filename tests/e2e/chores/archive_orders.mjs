import { createReadStream, createWriteStream } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import os from "node:os";
import path from "node:path";
import { Readable, Transform } from "node:stream";
import { text } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { promisify } from "node:util";
import { createGunzip, createGzip, gunzip } from "node:zlib";

export const metadata = {
  name: "archive_orders",
  description: "Archives orders as compressed JSON lines and totals the archive",
  fsWriteEnabled: true,
};

export async function main({ count = 200 } = {}) {
  const root = await mkdtemp(path.join(os.tmpdir(), "orders-"));
  try {
    const file = path.join(root, "orders.jsonl.gz");
    const orders = Array.from({ length: count }, (_, id) => ({ id, cents: (id * 7919) % 5000 }));
    const serialize = new Transform({
      writableObjectMode: true,
      transform(order, _encoding, done) {
        done(null, `${JSON.stringify(order)}\n`);
      },
    });
    await pipeline(
      Readable.from(orders),
      serialize,
      createGzip({ level: 9 }),
      createWriteStream(file),
    );
    const lines = (await text(createReadStream(file).pipe(createGunzip()))).trimEnd().split("\n");
    const largeTotal = await Readable.from(lines)
      .map((line) => JSON.parse(line))
      .filter((o) => o.cents > 4000)
      .reduce((sum, o) => sum + o.cents, 0);
    return {
      lines: lines.length,
      last: lines.at(-1),
      largeTotal,
      notAnArchive: await promisify(gunzip)("plain text").catch((error) => error.code),
    };
  } finally {
    await rm(root, { recursive: true });
  }
}
