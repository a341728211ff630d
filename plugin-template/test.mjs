import assert from "node:assert/strict";
import { greeter as plugin } from "@deeptask/sandbox";

export const metadata = { capabilities: ["greeter"] };

export async function main() {
  assert.deepEqual((await plugin.greet({ name: "砂場" })).data, { text: "Hello, 砂場!" });
  assert.deepEqual((await plugin.greet({ name: "you", greeting: "Hi" })).data, {
    text: "Hi, you!",
  });
  assert.match((await plugin.greet({})).message, /^invalid_arguments: name is required/);
  return "Passed";
}
