// One Sunaba for a file that tests a capability. Names of files are relative to /Documents.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { after } from "node:test";
import { Home, tool } from "./home.js";
import { useShapes } from "./shapes.js";

const PATHS = ["input", "output", "outputDir", "image", "audio", "srt"];

export async function useCapability(id) {
  const home = new Home();
  const client = await home.connect();
  after(() => home.close());
  fs.mkdirSync(home.real("/Documents"), { recursive: true });

  const checkShape = useShapes(id);
  const at = (name) => `/Documents/${name}`;
  const real = (name) => home.real(at(name));

  /** Runs a program in /Documents. Its arguments are the words of `line`. */
  function shell(line, encoding = "utf8") {
    const [program, ...args] = line.trim().split(/\s+/);
    return execFileSync(program, args, {
      cwd: real(""),
      encoding,
      stdio: "pipe",
      maxBuffer: 1 << 28,
    });
  }

  /** Makes each call, [method, options], in one run. */
  async function attempt(...calls) {
    const list = JSON.parse(JSON.stringify(calls), (key, value) =>
      PATHS.includes(key) ? at(value) : key === "inputs" ? value.map(at) : value,
    );
    const results = await client.value(
      tool(
        `const results = [];
        for (const [method, options] of input.list) results.push(await ${id}[method](options));
        return results;`,
        { fsWriteEnabled: true, defaultTimeout: 55_000 },
        `import { ${id} } from "@deeptask/sandbox";`,
      ),
      { arguments: { list } },
    );
    results.forEach((result, i) => checkShape(calls[i][0], result));
    return results;
  }

  /** Gives the data of calls that must succeed. */
  async function succeed(...calls) {
    return (await attempt(...calls)).map(({ isError, message, data }, i) => {
      assert.equal(isError, false, `${JSON.stringify(calls[i])}: ${message}`);
      return data;
    });
  }

  /** Each case is [method, options, the message]. */
  async function refuse(...cases) {
    const results = await attempt(...cases.map(([method, options]) => [method, options]));
    cases.forEach(([method, options, pattern], i) => {
      const { message, isError } = results[i];
      assert.match(message, pattern, `${JSON.stringify([method, options])}: ${message}`);
      assert.equal(isError, true);
    });
    const outputs = cases.map(([, { output, outputDir }]) => output ?? outputDir);
    assert.deepEqual(
      outputs.filter((name) => name && fs.existsSync(real(name))),
      [],
    );
  }

  return { home, client, at, real, shell, attempt, succeed, refuse };
}
