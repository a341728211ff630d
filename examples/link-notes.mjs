// Try: sunaba server add notes -- npx -y @modelcontextprotocol/server-filesystem ~/Notes
//      sunaba server add memory --allow-writes -- npx -y @modelcontextprotocol/server-memory
//      sunaba install examples/link-notes.mjs
//      sunaba schedule add link_notes @daily --args "{\"folder\": \"$HOME/Notes\"}"

import path from "node:path";
import { tools } from "@deeptask/sandbox";

export const metadata = {
  name: "link_notes",
  description: "Records in the memory server which of your notes mention each thing that it knows",
  toolsAllowed: [
    "notes/search_files",
    "notes/read_text_file",
    "memory/read_graph",
    "memory/add_observations",
  ],
  inputSchema: { properties: { folder: { type: "string" } }, required: ["folder"] },
};

/** @param {string} folder */
async function readNotes(folder) {
  const found = await tools.call("notes/search_files", { path: folder, pattern: "**/*.md" });
  /** @type {string[]} */
  const files = found.content.split("\n").filter(path.isAbsolute);
  return Promise.all(
    files.map(async (file) => {
      const { content } = await tools.call("notes/read_text_file", { path: file });
      return { name: path.relative(folder, file), text: content.toLowerCase() };
    }),
  );
}

/** @param {{folder: string}} input */
export async function main({ folder }) {
  const [notes, graph] = await Promise.all([readNotes(folder), tools.call("memory/read_graph")]);
  /** @type {{name: string, observations: string[]}[]} */
  const entities = graph.entities;

  const observations = entities
    .map(({ name, observations: known }) => ({
      entityName: name,
      contents: notes
        .filter(({ text }) => text.includes(name.toLowerCase()))
        .map((note) => `Mentioned in ${note.name}`)
        .filter((observation) => !known.includes(observation)),
    }))
    .filter(({ contents }) => contents.length > 0);

  if (observations.length > 0) {
    await tools.call("memory/add_observations", { observations });
  }
  return { notes: notes.length, added: observations.flatMap(({ contents }) => contents).length };
}
