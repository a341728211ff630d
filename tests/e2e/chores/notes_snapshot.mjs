import fs from "fs";
import os from "os";
import path from "path";
import { promisify } from "util";

export const metadata = {
  name: "notes_snapshot",
  description: "Copies a notes folder without its drafts and lists the snapshot",
  fsWriteEnabled: true,
};

export async function main({
  notes = { "todo.md": "- milk\n", "ideas.md": "# Ideas\n", "draft.tmp": "x" },
} = {}) {
  const root = await promisify(fs.mkdtemp)(path.join(os.tmpdir(), "notes-"));
  const [live, copy] = ["live", "snapshot"].map((name) => path.resolve(root, name));
  try {
    await promisify(fs.mkdir)(live);
    await Promise.all(
      Object.entries(notes).map(([name, text]) =>
        promisify(fs.writeFile)(path.join(live, name), text),
      ),
    );
    await fs.promises.cp(live, copy, {
      recursive: true,
      filter: (source) => !path.basename(source).endsWith(".tmp"),
    });
    await promisify(fs.appendFile)(path.join(live, "todo.md"), `- eggs${os.EOL}`);
    const sizes = [];
    for await (const entry of await fs.promises.opendir(copy)) {
      const stats = await Promise.all(
        [copy, live].map((dir) => fs.promises.lstat(path.join(dir, entry.name))),
      );
      sizes.push([entry.name, ...stats.map((s) => s.size)]);
    }
    const markdown = await Array.fromAsync(fs.promises.glob("**/*.md", { cwd: root }));
    const draft = await new Promise((resolve) =>
      fs.readFile(path.join(copy, "draft.tmp"), (error) => resolve(error?.code)),
    );
    return { sizes: sizes.sort(), markdown: markdown.sort(), draft };
  } finally {
    await promisify(fs.rm)(root, { recursive: true });
  }
}
