// Bundles the plugin's script with npm's libraries.
//
// Usage: node bundle.js OUTPUT LICENSES DEPFILE

import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { writeDepfile, writeLicenses } from "../../data/bundle-notes.js";

const [outfile, licenses, depfile] = process.argv.slice(2);

const { metafile } = await build({
  entryPoints: [fileURLToPath(new URL("js/main.js", import.meta.url))],
  outfile,
  bundle: true,
  format: "esm",
  platform: "node",
  target: "firefox102",
  external: ["sunaba:service", "@deeptask/sandbox"],
  banner: {
    js: 'import { createRequire } from "node:module"; const require = createRequire(import.meta.url);',
  },
  minifyWhitespace: true,
  legalComments: "none",
  metafile: true,
  logLevel: "warning",
});

writeDepfile(depfile, outfile, metafile);
writeLicenses(licenses, metafile);
