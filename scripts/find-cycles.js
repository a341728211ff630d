// Prints the cycles between the files under the current folder, and fails if there is one.
//
// Usage: node find-cycles.js BUILD_FOLDER

import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { build } from "esbuild";

/** @typedef {{from: string, to: string, by: string}} Use */

/** @type {(...tests: string[]) => string[]} the project's own files that pass find's tests */
const find = (...tests) =>
  run("find", [
    ".",
    "(",
    "-name",
    "node_modules",
    "-o",
    "-path",
    "./build*",
    "-o",
    "-path",
    "./.*",
    ")",
    "-prune",
    "-o",
    "(",
    ...tests,
    ")",
    "-print",
  ])
    .map((path) => relative(".", path))
    .sort();

/** @type {(program: string, args: string[]) => string[]} the lines that it prints */
const run = (program, args) =>
  execFileSync(program, args, { encoding: "utf8", maxBuffer: Infinity })
    .split("\n")
    .filter(Boolean);

/**
 * @template T
 * @param {T[]} items
 * @param {(item: T) => string} keyOf
 */
function groupBy(items, keyOf) {
  /** @type {Map<string, T[]>} */
  const groups = new Map();
  for (const item of items) {
    const group = groups.get(keyOf(item)) ?? [];
    group.push(item);
    groups.set(keyOf(item), group);
  }
  return groups;
}

/** @param {string} folder of the build */
function symbolsOf(folder) {
  /** @type {{directory: string, file: string, output: string}[]} */
  const commands = JSON.parse(readFileSync(join(folder, "compile_commands.json"), "utf8"));
  const sources = new Map(
    commands.map(({ directory, file, output }) => [
      resolve(directory, output),
      relative(".", resolve(directory, file)),
    ]),
  );
  return run("nm", ["--extern-only", "--portability", "--print-file-name", ...sources.keys()]).map(
    (line) => {
      const [, object, name, type] = /^(.*): (\S+) (\S)/.exec(line) ?? [];
      return { name, type, file: sources.get(object) ?? object, target: dirname(object) };
    },
  );
}

/**
 * Which C file uses a function or variable of which. No header can hide that.
 * @param {string} folder of the build
 * @returns {Use[]}
 */
function symbolUses(folder) {
  const symbols = symbolsOf(folder);
  const definitions = groupBy(
    symbols.filter(({ type }) => "BCDGRST".includes(type)),
    ({ name }) => name,
  );
  return symbols
    .filter(({ type }) => type === "U")
    .flatMap(({ name, file, target }) => {
      // Two programs may each have a function of one name. Choose as the linker would.
      const all = definitions.get(name) ?? [];
      const own = all.filter((definition) => definition.target === target);
      const inLibraries = all.filter((definition) => definition.target.endsWith(".a.p"));
      const chosen = [own, inLibraries].find((some) => some.length > 0) ?? all;
      return chosen.map((to) => ({ from: file, to: to.file, by: name }));
    });
}

/** @returns {Use[]} */
function includes() {
  return find("-name", "*.h").flatMap((from) =>
    [...readFileSync(from, "utf8").matchAll(/^#\s*include "(.*)"/gm)].flatMap(([, name]) => {
      const to = includeFolders(from)
        .map((folder) => join(folder, name))
        .find(existsSync);
      return to ? [{ from, to, by: "#include" }] : [];
    }),
  );
}

/** @type {(path: string) => string[]} the folders that hold it, innermost first, then the core's */
const includeFolders = (path) =>
  path === "." ? ["core", "core/include"] : [dirname(path), ...includeFolders(dirname(path))];

/** @returns {Promise<Use[]>} static imports only: import() runs when both files are ready */
async function imports() {
  const { metafile } = await build({
    entryPoints: find("-name", "*.js", "-o", "-name", "*.mjs"),
    outdir: "unused",
    format: "esm",
    write: false,
    metafile: true,
    logLevel: "error",
  });
  return Object.values(metafile.outputs).flatMap(({ entryPoint: from = "", imports }) =>
    imports
      .filter(({ kind, path }) => kind === "import-statement" && path.startsWith("."))
      .map(({ path }) => ({ from, to: join(dirname(from), path), by: "import" })),
  );
}

/**
 * @param {Map<string, Use[]>} usesOf
 * @param {string} start
 * @returns {string[] | undefined} the files on a shortest way from start back to it
 */
function shortestCycle(usesOf, start) {
  const ways = new Map([[start, [start]]]);
  for (const [file, way] of ways) {
    for (const { to } of usesOf.get(file) ?? []) {
      if (to === start) {
        return way;
      }
      if (!ways.has(to)) {
        ways.set(to, [...way, to]);
      }
    }
  }
}

/**
 * @param {Use[]} uses
 * @returns {string[]} descriptions of cycles, in which every file that is on a cycle appears
 */
function describeCycles(uses) {
  const usesOf = groupBy(
    uses.filter(({ from, to }) => from !== to),
    ({ from }) => from,
  );
  const shown = new Set();
  return [...usesOf.keys()].sort().flatMap((start) => {
    const cycle = shown.has(start) ? undefined : shortestCycle(usesOf, start);
    if (!cycle) {
      return [];
    }
    const steps = cycle.map((from, i) => {
      const next = cycle[(i + 1) % cycle.length];
      const reasons = usesOf
        .get(from)
        ?.filter(({ to }) => to === next)
        .map(({ by }) => by);
      shown.add(from);
      return `  ${from} -> ${next} (${[...new Set(reasons)].join(", ")})\n`;
    });
    return [`These files form a cycle:\n${steps.join("")}`];
  });
}

const cycles = [symbolUses(process.argv[2]), includes(), await imports()].flatMap(describeCycles);
process.stderr.write(cycles.join(""));
process.exitCode = cycles.length > 0 ? 1 : 0;
