// TypeScript runs as it is, with its own line numbers.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { Home } from "./support/home.js";
import { assertError } from "./support/mcp.js";

const home = new Home();
after(() => home.close());
const client = await home.connect();

const TYPES = `import type { Stats } from "node:fs";
import { z, type ZodType } from "zod";
interface Input {
  n: number;
}
enum Colour { Red, Green }
abstract class Base<T> { constructor(protected readonly value: T) {} abstract get(): T; }
class Box<T> extends Base<T> { declare unset: string; get(): T { return this.value!; } }
`;

test("an installed tool may have types, enums and parameter properties", async () => {
  const content = `${TYPES}
    export const metadata = { name: "typed" } satisfies { name: string };
    export function main({ n }: Input): object {
      const box = new Box<number>((z.number() as ZodType<number>).parse(n));
      return { n: box.get(), colour: Colour[1], keys: Object.keys(box) };
    }`;
  await client.install(content);
  assert.deepEqual(await client.ok("typed", { n: 2 }), { n: 2, colour: "Green", keys: ["value"] });
  assert.equal((await client.ok("get_tool", { name: "typed" })).content, content);
});

test("an error has the line that was written", async () => {
  assertError(
    await client.eval(
      `${TYPES}export function main(): never {\n  throw new Error("x" as string);\n}`,
    ),
    "tool_error",
    /At line 10, column 9: throw new Error\("x" as string\);/,
  );
  assertError(
    await client.eval(`${TYPES}export function main(): number {\n  return 1 +;\n}`),
    "invalid_tool",
    /SyntaxError.*\nAt line 10, /,
  );
});

test("a call with type arguments is not taken for comparisons, nor the other way round", async () => {
  const value = (code) => client.value(`export const main = () => ${code};`);
  assert.deepEqual(await value("[1, 2].map<String>((x) => x + 1)"), [2, 3]);
  assert.equal(await value('new Map<string, number[]>([["a", [1]]]).size'), 1);
  assert.deepEqual(await value("((Ab, c) => [c<Ab,c>(0)])(2, 1)"), [true, true]);
});

test("a namespace is refused, unless it is only declared", async () => {
  const source = (keyword) =>
    `let n: number = 0; // namespace B {\n${keyword} A { }\nexport const main = () => n;`;
  assertError(
    await client.eval(source("namespace")),
    "invalid_tool",
    /namespace is not.*\nAt line 2/,
  );
  assert.equal(await client.value(source("declare namespace")), 0);
});
