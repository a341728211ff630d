// Try: sunaba run examples/merge-tables.mjs --args '{"files": ["/Documents/may.csv", "/Documents/june.xlsx"]}'

import { document } from "@deeptask/sandbox";

export const metadata = {
  name: "merge_tables",
  description:
    "Puts the rows of CSV and Excel files into one workbook, matching columns by heading",
  fsWriteEnabled: true,
  inputSchema: {
    properties: {
      files: { type: "array", items: { type: "string" }, minItems: 1 },
      output: { type: "string", default: "/Documents/merged.xlsx" },
    },
    required: ["files"],
  },
};

/** @param {{files: string[], output: string}} input */
export async function main({ files, output }) {
  /** @type {Map<string, number>} */
  const columns = new Map();
  /** @type {unknown[][]} */
  const merged = [[]];
  const notes = [];

  for (const input of files) {
    const { data, isError, message } = await document.readTable({ input });
    if (isError) {
      throw new Error(message);
    }

    if (message !== "Done.") {
      notes.push(message); // such as that only the first sheet was read
    }

    /** @type {unknown[][]} */
    const [header = [], ...rows] = data.rows;
    const keys = header.map((heading) =>
      String(heading ?? "")
        .trim()
        .toLowerCase(),
    );
    if (new Set(keys).size < keys.length) {
      throw new Error(`Two columns of ${input} have the same heading. Rename one.`);
    }
    keys.forEach((key, i) => columns.has(key) || columns.set(key, merged[0].push(header[i]) - 1));
    const sources = [...columns.keys()].map((key) => keys.indexOf(key));
    rows.forEach((row) => merged.push(sources.map((i) => row[i] ?? null)));
  }

  const { isError, message } = await document.writeTable({ rows: merged, output });
  if (isError) {
    throw new Error(message);
  }
  return { output, rows: merged.length - 1, notes };
}
