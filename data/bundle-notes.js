// What the bundlers write beside a bundle.

import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";

/** @param {import("esbuild").Metafile} metafile */
const inputsOf = (metafile) => Object.keys(metafile.inputs).filter((path) => !path.includes(":"));

/**
 * Tells ninja when to bundle again.
 * @param {string} file
 * @param {string} target
 * @param {import("esbuild").Metafile} metafile
 * @param {string[]} folders whose lists of files matter too
 */
export function writeDepfile(file, target, metafile, folders = []) {
  const paths = [...folders, ...inputsOf(metafile)].map((path) =>
    resolve(path).replaceAll(" ", "\\ "),
  );
  writeFileSync(file, `${target}: ${paths.join(" ")}\n`);
}

/** @param {string} folder of a package */
function describeLicense(folder) {
  const { name, version, license, author } = JSON.parse(
    readFileSync(join(folder, "package.json"), "utf8"),
  );
  const files = readdirSync(folder).filter((file) => /^(licen[cs]e|copying|notice)/i.test(file));
  if (files.length === 0 && !license) {
    throw new Error(`${name} states no licence, so it cannot be bundled`);
  }
  const texts = files.map((file) => readFileSync(join(folder, file), "utf8").trim());
  const credit = author ? `, by ${author.name ?? author}` : "";
  return [`==== ${name} ${version}${credit} (${license ?? "see below"})`, ...texts].join("\n\n");
}

/**
 * The licence of each npm package that went into the bundle.
 * @param {string} file
 * @param {import("esbuild").Metafile} metafile
 */
export function writeLicenses(file, metafile) {
  const folders = inputsOf(metafile).flatMap(
    (path) => path.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? [],
  );
  writeFileSync(file, `${[...new Set(folders)].sort().map(describeLicense).join("\n\n")}\n`);
}
