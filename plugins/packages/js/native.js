// Packages that are of no use without native code or another program, and what to use instead.

/** @type {[names: string, advice: string][]} */
const INSTEAD = [
  ["sharp gm imagemagick", "Use image from @deeptask/sandbox."],
  [
    "canvas @napi-rs/canvas skia-canvas @resvg/resvg-js",
    "Write an SVG, and convert it with image from @deeptask/sandbox.",
  ],
  ["better-sqlite3 sqlite3", "Use node:sqlite."],
  ["bcrypt", "Use bcryptjs."],
  ["argon2", "Use hash-wasm."],
  [
    "fluent-ffmpeg ffmpeg-static @ffmpeg-installer/ffmpeg",
    "Use video and audio from @deeptask/sandbox.",
  ],
  ["libreoffice-convert node-poppler pdf2pic", "Use document from @deeptask/sandbox."],
  [
    "selenium-webdriver puppeteer-extra playwright-chromium",
    'Set metadata.type to "puppeteer", and use browser from @deeptask/sandbox.',
  ],
];

const ANY_OTHER = "Use a package in plain JavaScript or WebAssembly.";

/**
 * @param {string} name
 * @param {{gypfile?: boolean, binary?: object, dependencies?: object}} [manifest]
 * @returns {string | undefined} why a tool cannot import it
 */
export function explainNative(name, manifest) {
  const [, advice] = INSTEAD.find(([names]) => names.split(" ").includes(name)) ?? [];
  const isAddon =
    manifest?.gypfile ||
    manifest?.binary ||
    ["bindings", "node-addon-api", "node-gyp-build", "nan", "prebuild-install"].some(
      (loader) => loader in (manifest?.dependencies ?? {}),
    );
  return advice || isAddon
    ? `${name} needs a native addon or another program, which cannot run here. ${advice ?? ANY_OTHER}`
    : undefined;
}
