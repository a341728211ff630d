import { promises as fs, constants } from "fs";
import os from "os";
import path from "path";

export const metadata = {
  name: "sort_downloads",
  description: "Moves downloads into folders by the month they were changed",
  fsWriteEnabled: true,
};

export async function main({
  files = {
    "scan.PDF": "2025-01-31 23:30",
    "photo.jpg": "Feb 3, 2025",
    "notes.tar.gz": "2025-03-01",
  },
} = {}) {
  const root = await fs.mkdtemp(path.join(os.tmpdir(), "downloads-"));
  try {
    const moved = [];
    for (const [name, when] of Object.entries(files)) {
      const source = path.join(root, name);
      await fs.writeFile(source, name);
      await fs.utimes(source, new Date(when), new Date(when));
      const { mtime, size } = await fs.stat(source);
      const dir = mtime.toLocaleDateString("en-US", { month: "long", year: "numeric" });
      const parsed = path.parse(name);
      const target = path.format({ dir, name: parsed.name, ext: parsed.ext.toLowerCase() });
      await fs.mkdir(path.join(root, dir), { recursive: true });
      await fs.rename(source, path.join(root, target));
      moved.push({ target, size, changed: mtime.toISOString() });
    }
    const [a, b] = moved.map((m) => path.join(root, m.target));
    const code = (error) => error.code;
    return {
      moved,
      folders: (await fs.readdir(root)).sort(),
      overwrite: await fs.copyFile(a, b, constants.COPYFILE_EXCL).catch(code),
      removeFull: await fs.rmdir(path.dirname(a)).catch(code),
      original: await fs.access(path.join(root, "scan.PDF")).catch(code),
    };
  } finally {
    await fs.rm(root, { recursive: true });
  }
}
