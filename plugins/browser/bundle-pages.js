// Bundles the scripts that run in a page, each into a text that the plugin's script sends there.

import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const ENTRIES = ["handlers", "reader", "timers", "watch"];

/** @param {string} name */
const bundle = (name) =>
  build({
    entryPoints: [fileURLToPath(new URL(`js/page/${name}.js`, import.meta.url))],
    bundle: true,
    write: false,
    format: "iife",
    globalName: "exported",
    minify: true,
    legalComments: "none",
    metafile: true,
    logLevel: "warning",
  });

/** Each of `scripts` is an expression that gives the file's exports, and leaves no global behind. */
export async function bundlePages() {
  const built = await Promise.all(ENTRIES.map(bundle));
  const scripts = built.map(({ outputFiles: [{ text }] }, i) => [
    ENTRIES[i],
    `(()=>{${text};return exported})()`,
  ]);
  return {
    scripts: Object.fromEntries(scripts),
    inputs: Object.assign({}, ...built.map(({ metafile }) => metafile.inputs)),
  };
}
