// Try: sunaba files share ~/Downloads inbox --write
//      sunaba install examples/file-pdfs.mjs
//      sunaba schedule add file_pdfs --watch /Shared/inbox --pattern './*.pdf'
// The "./" leaves the subfolders alone. "sunaba history" lists the runs, and each can be undone.

import { mkdir, rename, stat } from "node:fs/promises";
import path from "node:path";
import { format } from "date-fns";

export const metadata = {
  name: "file_pdfs",
  description: "Moves each file into a folder beside it, for the month that it last changed",
  fsWriteEnabled: true,
  inputSchema: {
    properties: { files: { type: "array", items: { type: "string" } } },
    required: ["files"],
  },
};

/** @param {string} file */
const statusOf = (file) => stat(file).catch(() => null);

/** @param {{files: string[]}} input */
export async function main({ files }) {
  const filed = [];

  for (const file of files) {
    // The user may have taken it away since.
    const status = await statusOf(file);
    if (!status) {
      continue;
    }

    const { dir, name, ext } = path.parse(file);
    const month = `${dir}/${format(status.mtime, "yyyy-MM")}`;
    let target = `${month}/${name}${ext}`;
    for (let n = 2; await statusOf(target); n++) {
      target = `${month}/${name} (${n})${ext}`;
    }

    await mkdir(month, { recursive: true });
    await rename(file, target);
    filed.push(target);
  }
  return { filed };
}
