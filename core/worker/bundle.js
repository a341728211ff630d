// Bundles the worker's JavaScript: main.js, and each file of the entry folders,
// with what they share split into chunks. js/node/fs.js becomes node-fs.js.
//
// Usage: node bundle.js OUTPUT_FOLDER DEPFILE TARGET

import { readdirSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const root = fileURLToPath(new URL("js", import.meta.url));
const [outdir, depfile, target] = process.argv.slice(2);

/** @type {(name: string, path: string) => string} a file near a package's entry for Node */
const near = (name, path) => join(createRequire(import.meta.url).resolve(name), "..", path);

const ENTRY_FOLDERS = ["language", "libraries", "modules", "node"];

/** An importer, what it imports, and the file of js/stand-ins that it gets instead. */
const STAND_INS = [
  ["@cfworker/json-schema/dist/esm/validate.js", "./dereference.js", "json-schema.js"],
  ["@cfworker/json-schema/dist/esm/validate.js", "./format.js", "json-schema.js"],
  ["assert/build/assert.js", "./internal/util/comparisons", "../modules/deep-equal.js"],
  ["core-js/internals/array-buffer-transfer.js", "../internals/detach-transferable", "detach.cjs"],
  ["core-js/modules/web.structured-clone.js", "../internals/detach-transferable", "detach.cjs"],
  ["path-unified/src/path.js", "./validators.js", "path-validators.js"],
  ["whatwg-url/lib/url-miscellaneous.js", "tr46", "tr46.js"],
  ["whatwg-url/lib/url-state-machine.js", "@exodus/bytes/encoding.js", "url-encoding.js"],
  ["whatwg-url/lib/url-state-machine.js", "@exodus/bytes/whatwg.js", "url-encoding.js"],
];

/** What libraries import of Node's, or of other copies of it, and the built-in module that they get. */
const BUILT_INS = new Map([
  ["abort-controller", "events"],
  ["buffer", "node-buffer"],
  ["events", "node-events"],
  ["node:path", "node-path"],
  ["node:querystring", "node-querystring"],
  ["process", "process"],
  ["process/", "process"],
  ["safe-buffer", "node-buffer"],
  ["stream", "node-stream"],
  ["string_decoder/", "node-string_decoder"],
  ["util/", "node-util"],
]);

const unused = new Set(STAND_INS);

/** @type {import("esbuild").Plugin} */
const standIns = {
  name: "stand-ins",
  setup(bundler) {
    bundler.onResolve({ filter: /./ }, ({ importer, path }) => {
      const match = STAND_INS.find(
        ([from, specifier]) => importer.endsWith(from) && path === specifier,
      );
      if (match) {
        unused.delete(match);
        return { path: join(root, "stand-ins", match[2]) };
      }
    });
    bundler.onEnd(() => ({
      errors: [...unused].map(([from, specifier]) => ({
        text: `${from} no longer imports ${specifier}`,
      })),
    }));
  },
};

/**
 * Going through lazy() keeps a require() inside a function from loading its module early.
 * @type {import("esbuild").Plugin}
 */
const builtIns = {
  name: "built-ins",
  setup(bundler) {
    bundler.onResolve({ filter: /^[^.]/ }, ({ importer, path }) => {
      const name = importer.includes("node_modules") ? BUILT_INS.get(path) : undefined;
      return name === undefined ? undefined : { path: name, namespace: "built-in" };
    });
    bundler.onLoad({ filter: /./, namespace: "built-in" }, ({ path }) => ({
      contents: `const loaded = require("./runtime/native.js").lazy("${path}");
        module.exports = loaded.default ?? loaded.process ?? loaded;`,
      resolveDir: root,
    }));
  },
};

const entries = ENTRY_FOLDERS.flatMap((folder) =>
  readdirSync(join(root, folder))
    .filter((name) => name.endsWith(".js"))
    .map((name) => ({
      in: join(root, folder, name),
      out: `${folder === "modules" ? "" : `${folder}-`}${name.slice(0, -".js".length)}`,
    })),
);

rmSync(outdir, { recursive: true, force: true });
const { metafile } = await build({
  entryPoints: [{ in: join(root, "main.js"), out: "main" }, ...entries],
  outdir,
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "neutral",
  mainFields: ["module", "main"],
  alias: { cheerio: near("cheerio", "../browser/index.js"), yaml: near("yaml", "index.js") },
  // Libraries take these for Node's native ones, and would build on what is built on them.
  define: {
    "globalThis.Buffer": "undefined",
    "globalThis.Buffer.allocUnsafe": "Buffer.allocUnsafe",
    "globalThis.TextDecoder": "undefined",
    "globalThis.TextEncoder": "undefined",
    "process.platform": '"linux"',
    BUILD_ARCH: JSON.stringify(process.arch),
  },
  target: "firefox102",
  legalComments: "none",
  keepNames: true,
  plugins: [standIns, builtIns],
  metafile: true,
  logLevel: "warning",
});

const inputs = [
  ...ENTRY_FOLDERS.map((folder) => join(root, folder)),
  ...Object.keys(metafile.inputs).filter((path) => !path.includes(":")),
];
writeFileSync(
  depfile,
  `${target}: ${inputs.map((path) => resolve(path).replaceAll(" ", "\\ ")).join(" ")}\n`,
);
writeFileSync(target, "");
