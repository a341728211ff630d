// A home with tools that call tools.

import { Home, tool } from "./home.js";

const IMPORTS =
  'import fs from "node:fs/promises"; import { tool, tools } from "@deeptask/sandbox";';

/** A tool that has `fs`, `tool` and `tools` in scope. */
export const source = (body, metadata = {}) => tool(body, metadata, IMPORTS);

/** Gives the code with which `call` is rejected, or else its result. */
export const caught = (call) => `await ${call}.catch((error) => error.code)`;

export const idOf = (result) => result._meta["sunaba/taskId"];

export async function setUp(t, home = Home.for(t)) {
  const client = await home.connect();
  const install = (name, body, metadata) => client.install(source(body, { name, ...metadata }));
  const run = (body, metadata, rest) =>
    client.eval(source(body, { toolsAllowed: ["*"], ...metadata }), rest);
  const taskOf = async (id) => (await client.ok("list_tasks", { taskId: id })).tasks[0];
  return { home, client, install, run, taskOf };
}
