// Bundles the worker's JavaScript: main.js, and each file of the entry folders,
// with what they share split into chunks. js/node/fs.js becomes node-fs.js.
//
// Usage: node bundle.js OUTPUT_FOLDER DEPFILE LICENSES

import { mkdirSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { writeDepfile, writeLicenses } from "../../data/bundle-notes.js";

const root = fileURLToPath(new URL("js", import.meta.url));
const [outdir, depfile, licenses] = process.argv.slice(2);

/** @type {(name: string, path: string) => string} a file near a package's entry for Node */
const near = (name, path) => join(createRequire(import.meta.url).resolve(name), "..", path);

const ENTRY_FOLDERS = ["language", "libraries", "modules", "node"];

/** An importer, what it imports, and the file of js/stand-ins that it gets instead. */
const STAND_INS = [
  ["@cfworker/json-schema/dist/esm/validate.js", "./dereference.js", "json-schema.js"],
  ["@cfworker/json-schema/dist/esm/validate.js", "./format.js", "json-schema.js"],

  [
    "core-js/internals/array-buffer-is-detached.js",
    "../internals/message-channel-post",
    "no-port.cjs",
  ],
  ["core-js/internals/array-buffer-transfer.js", "../internals/detach-transferable", "detach.cjs"],
  ["core-js/modules/web.structured-clone.js", "../internals/detach-transferable", "detach.cjs"],
  ["path-unified/src/path.js", "./validators.js", "path-validators.js"],
  ["whatwg-url/lib/URL-impl.js", "./urlencoded", "urlencoded.js"],
  ["whatwg-url/lib/URLSearchParams-impl.js", "./urlencoded", "urlencoded.js"],
  ["whatwg-url/lib/url-miscellaneous.js", "tr46", "tr46.js"],
  ["whatwg-url/lib/url-state-machine.js", "@exodus/bytes/encoding.js", "url-encoding.js"],
  ["whatwg-url/lib/url-state-machine.js", "@exodus/bytes/whatwg.js", "url-encoding.js"],
];

/** What libraries import of Node's, or of other copies of it, and the built-in module that they get. */
const BUILT_INS = new Map([
  ["./internal/util/comparisons", "deep-equal"],
  ["abort-controller", "events"],
  ["buffer", "node-buffer"],
  ["crypto", "node-crypto"],
  ["events", "node-events"],
  ["http", "node-http"],
  ["https", "node-https"],
  ["net", "node-net"],
  ["node:path", "node-path"],
  ["node:querystring", "node-querystring"],
  ["process", "process"],
  ["process/", "process"],
  ["querystring", "node-querystring"],
  ["safe-buffer", "node-buffer"],
  ["stream", "node-stream"],
  ["string_decoder/", "node-string_decoder"],
  ["tls", "node-tls"],
  ["url", "node-url"],
  ["util", "node-util"],
  ["util/", "node-util"],
  ["zlib", "node-zlib"],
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
    bundler.onResolve({ filter: /./ }, ({ importer, path }) => {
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

const NATIVE = `require(${JSON.stringify(join(root, "runtime/native.js"))}).native`;

/** Where there is no import to redirect: a file, a text that it holds once, and its replacement. */
const EDITS = [
  [
    "node-inspect-extracted/dist/inspect.js",
    ",getExternalValue:()=>",
    `,...require(${JSON.stringify(join(root, "stand-ins/inspect-bindings.js"))})$&`,
  ],
  // The warning holds the emitter, which would be printed whole.
  ["events/events.js", "console.warn(warning)", 'console.warn("%s", String(warning))'],
  // Many packages call url.parse(), and Node does not warn of it in those.
  ["unenv/dist/runtime/node/url.mjs", "let urlParseWarned = false", "let urlParseWarned = true"],
  // With a Buffer it counts on a native TextDecoder too, and `define` below does not reach this form.
  [
    "@exodus/bytes/fallback/platform.native.js",
    "const { Buffer } = globalThis",
    "const Buffer = undefined",
  ],
  // These decode in JavaScript what C does many times as fast.
  ["@exodus/bytes/utf8.js", "js.decodeFast(arr, loose)", `${NATIVE}.decodeUtf8(arr) ?? $&`],
  [
    "@exodus/bytes/fallback/latin1.js",
    "if (total > maxFunctionArgs) {",
    `if (total > 96) return ${NATIVE}[arr.BYTES_PER_ELEMENT === 1 ? "decodeLatin1" : "decodeUtf16"](arr.subarray(start, stop)); $&`,
  ],
  [
    "@exodus/bytes/fallback/single-byte.js",
    "decode2string(arr, prefix.length, arr.length, strings)",
    "arr.length > 96 ? decodeLatin1(encodingMapper(encoding).mapper(arr, prefix.length)) : $&",
  ],
  // Most characters stay as they are, and need not become bytes first.
  [
    "whatwg-url/lib/percent-encoding.js",
    "const bytes = utf8Encode(codePoint);",
    "if (!percentEncodePredicate(codePoint.codePointAt(0))) return codePoint; $&",
  ],
  [
    "whatwg-url/lib/URLSearchParams-impl.js",
    "if (this._url !== null) {",
    "$& return urlencoded.deferQuery(this._url._url, this._list);",
  ],
  // Once a listener has changed the list, the index is of the old copy.
  [
    "event-target-shim/index.mjs",
    "removeListenerAt(list, i, !cow)",
    "(list.listeners === listeners ? $& : void removeListenerAt(list, list.listeners.indexOf(listener)))",
  ],
];

/** @type {import("esbuild").Plugin} */
const edits = {
  name: "edits",
  setup(bundler) {
    const unread = new Set(EDITS.map(([file]) => file));
    bundler.onEnd(() => ({
      errors: [...unread].map((file) => ({ text: `${file} is no longer bundled` })),
    }));
    for (const [file, text, replacement] of EDITS) {
      bundler.onLoad({ filter: new RegExp(`/node_modules/${file}$`) }, ({ path }) => {
        unread.delete(file);
        const source = readFileSync(path, "utf8");
        return source.split(text).length === 2
          ? { contents: source.replace(text, replacement) }
          : { errors: [{ text: `${file} no longer holds ${text} once` }] };
      });
    }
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

/**
 * Files that the same entries reach share a chunk. If all reach the whole
 * runtime, a worker starts by loading one chunk, not a dozen.
 * @type {import("esbuild").Plugin}
 */
const oneRuntime = {
  name: "one-runtime",
  setup(bundler) {
    bundler.onLoad({ filter: /\.js$/ }, ({ path }) =>
      entries.some((entry) => entry.in === path)
        ? { contents: `import "../main.js";${readFileSync(path, "utf8")}` }
        : undefined,
    );
  },
};

rmSync(outdir, { recursive: true, force: true });
const { metafile, outputFiles } = await build({
  entryPoints: [{ in: join(root, "main.js"), out: "main" }, ...entries],
  outdir,
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "neutral",
  mainFields: ["module", "main"],
  alias: {
    // The package's index would bring the rest of it into every worker's start.
    "json-schema-validate": near("@cfworker/json-schema", "../esm/validate.js"),
    cheerio: near("cheerio", "../browser/index.js"),
    "ws-client": near("ws", "lib/websocket.js"),
    yaml: near("yaml", "index.js"),
  },
  // Libraries take these for Node's native ones, and would build on what is built on them.
  define: {
    "globalThis.Buffer": "undefined",
    "globalThis.Buffer.allocUnsafe": "Buffer.allocUnsafe",
    "globalThis.TextDecoder": "undefined",
    "globalThis.TextEncoder": "undefined",
    "process.env.WS_NO_BUFFER_UTIL": "true",
    "process.env.WS_NO_UTF_8_VALIDATE": "true",
    "process.platform": '"linux"',
    BUILD_ARCH: JSON.stringify(process.arch),
  },
  target: "firefox102",
  legalComments: "none",
  write: false,
  plugins: [standIns, builtIns, edits, oneRuntime],
  metafile: true,
  logLevel: "warning",
});

// A class that refers to itself comes out as `var Blob = class _Blob`, and would be printed so.
// esbuild's keepNames would mend that, but at a cost for every function that is loaded.
const RENAMED_CLASS = /= class _(\w+) (?:extends [\w$.]+ )?\{$/gm;
const NAME_IT = '$& static { Object.defineProperty(this, "name", { value: "$1" }); }';

const wholeText = outputFiles.map(({ text }) => text).join("\n");
const unmatched = /^.*\bclass _\w.*/m.exec(wholeText.replace(RENAMED_CLASS, ""));
if (unmatched || !wholeText.match(RENAMED_CLASS)) {
  throw new Error(
    `RENAMED_CLASS no longer matches what esbuild writes: ${unmatched?.[0] ?? "nowhere"}`,
  );
}

mkdirSync(outdir, { recursive: true });
for (const { path, text } of outputFiles) {
  writeFileSync(path, text.replace(RENAMED_CLASS, NAME_IT));
}

writeDepfile(
  depfile,
  licenses,
  metafile,
  ENTRY_FOLDERS.map((folder) => join(root, folder)),
);
writeLicenses(licenses, metafile);
