import fs from "node:fs/promises";
import { createReadStream } from "node:fs";
import { createHash } from "node:crypto";
import { pipeline } from "node:stream/promises";
import os from "node:os";
import path from "node:path";

export const metadata = {
  name: "duplicate_files",
  description: "Finds files with the same content in a folder tree",
  fsWriteEnabled: true,
};

export async function main({
  files = {
    "a.txt": "same",
    "old/a copy.txt": "same",
    "old/2024/写真.txt": "same",
    "b.txt": "other",
  },
} = {}) {
  const root = await fs.mkdtemp(path.join(os.tmpdir(), "dupes-"));
  try {
    for (const [name, text] of Object.entries(files)) {
      await fs.mkdir(path.dirname(path.join(root, name)), { recursive: true });
      await fs.writeFile(path.join(root, name), text);
    }
    const entries = await fs.readdir(root, { recursive: true, withFileTypes: true });
    const found = await Array.fromAsync(
      entries.filter((e) => e.isFile()),
      async (entry) => {
        const file = path.join(entry.parentPath, entry.name);
        const hash = createHash("md5");
        await pipeline(createReadStream(file), hash);
        return { name: path.relative(root, file), digest: hash.read().toString("hex") };
      },
    );
    const groups = Object.entries(Object.groupBy(found, (f) => f.digest)).filter(
      ([, list]) => list.length > 1,
    );
    return {
      scanned: found.length,
      duplicates: groups.map(([digest, list]) => ({
        digest,
        names: list.map((f) => f.name).sort(),
      })),
    };
  } finally {
    await fs.rm(root, { recursive: true, force: true });
  }
}
