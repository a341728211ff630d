// Bundles the plugin's script with puppeteer-core.
//
// Usage: node bundle.js OUTPUT LICENSES DEPFILE

import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { writeDepfile, writeLicenses } from "../../data/bundle-notes.js";
import { bundlePages } from "./bundle-pages.js";

const [outfile, licenses, depfile] = process.argv.slice(2);

/**
 * Node 24 has no Uint8Array.fromBase64, so tools expect a Buffer from screenshot().
 * @type {import("esbuild").Plugin}
 */
const buffers = {
  name: "buffers",
  setup(bundler) {
    bundler.onLoad({ filter: /puppeteer\/util\/encoding\.js$/ }, ({ path }) => ({
      contents: readFileSync(path, "utf8").replace("'fromBase64' in Uint8Array", "false"),
    }));
  },
};

const pages = await bundlePages();

// Puppeteer sends the source of its functions to the page, and names errors after their classes.
// So names stay, and the target is one that needs no helpers.
const { metafile } = await build({
  entryPoints: [fileURLToPath(new URL("js/main.js", import.meta.url))],
  outfile,
  bundle: true,
  format: "esm",
  platform: "browser",
  target: "firefox102",
  external: ["node:*"],
  define: { "process.version": "undefined", PAGE_SCRIPTS: JSON.stringify(pages.scripts) },
  minifyWhitespace: true,
  legalComments: "none",
  plugins: [buffers],
  metafile: true,
  logLevel: "warning",
});

Object.assign(metafile.inputs, pages.inputs);
writeDepfile(depfile, outfile, metafile);
writeLicenses(licenses, metafile);
