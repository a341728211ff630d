// Try: sunaba run examples/sort-by-month.mjs
//      sunaba history, then sunaba undo ID

import { mkdir, readdir, rename, stat } from "node:fs/promises";
import { format } from "date-fns";

export const metadata = {
  name: "sort_by_month",
  description:
    "Moves a folder's files into a folder for the month that each arrived or last changed",
  fsWriteEnabled: true,
  inputSchema: { properties: { folder: { type: "string", default: "/Downloads" } } },
};

/** @param {{folder: string}} input */
export async function main({ folder }) {
  const files = (await readdir(folder, { withFileTypes: true })).filter((entry) => entry.isFile());
  const left = [];

  for (const { name } of files) {
    const month = `${folder}/${format((await stat(`${folder}/${name}`)).mtime, "yyyy-MM")}`;
    await mkdir(month, { recursive: true });
    if (await stat(`${month}/${name}`).catch(() => null)) {
      left.push(name);
    } else {
      await rename(`${folder}/${name}`, `${month}/${name}`);
    }
  }
  return { moved: files.length - left.length, left };
}
