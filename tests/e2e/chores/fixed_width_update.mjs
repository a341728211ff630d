import { mkdtemp, open, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";

export const metadata = {
  name: "fixed_width_update",
  description: "Updates one record of a fixed-width file in place",
  fsWriteEnabled: true,
};

const WIDTH = 16;
const record = ([name, count]) => `${name.padEnd(10)}${String(count).padStart(5, "0")}\n`;

export async function main({
  rows = [
    ["bolts", 120],
    ["nuts", 75],
    ["obsolete", 0],
  ],
  index = 1,
  add = 30,
} = {}) {
  const root = await mkdtemp(join(tmpdir(), "records-"));
  const file = join(root, "parts.dat");
  let handle;
  try {
    handle = await open(file, "wx+");
    await handle.writev(rows.map((row) => Buffer.from(record(row))));
    const { buffer, bytesRead } = await handle.read(Buffer.alloc(WIDTH), 0, WIDTH, index * WIDTH);
    const before = Number(buffer.toString("ascii", 10));
    await handle.write(record([rows[index][0], before + add]), index * WIDTH);
    await handle.truncate((rows.length - 1) * WIDTH);
    await handle.sync();
    return {
      before,
      bytesRead,
      size: (await handle.stat()).size,
      text: await readFile(file, "utf8"),
      createAgain: await open(file, "wx").catch((error) => [error.code, error.syscall]),
    };
  } finally {
    await handle?.close();
    await rm(root, { recursive: true });
  }
}
