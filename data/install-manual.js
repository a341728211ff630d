// Installs the README, the examples, and all the pages and pictures that those lead to. A link to
// anything else, such as source code, becomes plain text, so no installed link is broken.
//
// Usage, as an install script of Meson's: node install-manual.js FOLDER_IN_PREFIX

import fs from "node:fs";
import path from "node:path";

const root = /** @type {string} */ (process.env.MESON_SOURCE_ROOT);
const folder = path.resolve(
  /** @type {string} */ (process.env.MESON_INSTALL_DESTDIR_PREFIX),
  process.argv[2],
);

/** Code comes first, so that what looks like a link in it is left alone. */
const CODE_OR_LINK =
  /```.*?```|`[^`\n]*`|\[((?:`[^`\n]*`|[^\]`])*)\]\((?!https?:)([^)#]+)[^)]*\)/gs;
const IN_MANUAL = /\.(md|png|svg)$|^examples\b|^core\/include\//;

/** A Set's loop also reaches what is added during it. */
const files = new Set(["README.md"]);

/** @param {string} page */
const readPage = (page) =>
  fs.readFileSync(path.join(root, page), "utf8").replace(CODE_OR_LINK, (whole, text, link) => {
    if (link === undefined) {
      return whole;
    }

    const target = path.join(page, "..", link);
    if (!IN_MANUAL.test(target)) {
      return text;
    }
    files.add(target);
    return whole;
  });

for (const file of files) {
  const [source, target] = [path.join(root, file), path.join(folder, file)];
  if (fs.statSync(source).isDirectory()) {
    fs.readdirSync(source).forEach((name) => files.add(path.join(file, name)));
  } else {
    fs.mkdirSync(path.dirname(target), { recursive: true });
    fs.writeFileSync(target, file.endsWith(".md") ? readPage(file) : fs.readFileSync(source));
  }
}
