// listed-server.js FILE: a server with the tools in FILE. Each notes its call in FILE.log, and echoes.

import fs from "node:fs";
import { createInterface } from "node:readline";

const file = process.argv[2];
const METHODS = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: "listed", version: "0" },
  }),
  "tools/list": () => ({ tools: JSON.parse(fs.readFileSync(file, "utf8")) }),
  "tools/call"({ name, arguments: args }) {
    fs.appendFileSync(`${file}.log`, `${name}\n`);
    return { content: [{ type: "text", text: JSON.stringify(args) }], isError: args.fails };
  },
};

createInterface(process.stdin).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  if (id !== undefined) {
    const answer = METHODS[method]
      ? { result: METHODS[method](params) }
      : { error: { code: -32601, message: "Unknown" } };
    console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
  }
});
