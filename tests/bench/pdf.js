// Times the document plugin beside pdftotext and qpdf, which have the same libraries. They take
// turns. Each of our calls is the first of its run, so it pays for starting the plugin.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { pagesOf, text } from "../../plugins/document/tests/pdf-fixtures.js";
import { Home, tool } from "../e2e/support/home.js";
import { compare, race } from "./support.js";

const PAGES = 500;
const LINES = 50;
const INPUTS = 4;
const ROUNDS = 5;

const TOOL = tool(
  `const start = performance.now();
  const { isError, message, data } = await document[input.method](input.options);
  const ms = performance.now() - start;
  if (isError) throw new Error(message);
  return { ms, pages: data.pages.length ?? data.pages, words: data.text?.match(/\\S+/g).length };`,
  { name: "job", fsWriteEnabled: true, defaultTimeout: 300_000 },
  'import { document } from "@deeptask/sandbox";',
);

const home = new Home();
const run = (command, ...args) =>
  execFileSync(command, args, { cwd: home.real("/Documents"), maxBuffer: 1 << 26 });

function placeBook() {
  const words = "the parties agree that each invoice is due within thirty days of it".split(" ");
  const line = (seed) => words.map((_, i) => words[(seed + i * i) % words.length]).join(" ");
  const page = (number) =>
    Array.from({ length: LINES }, (_, i) => text(60, 780 - 14 * i, line(number + i))).join("");
  home.place("/Documents/raw.pdf", pagesOf(Array.from({ length: PAGES }, (_, i) => page(i))));
  run("qpdf", "raw.pdf", "book.pdf");
}

async function beside(name, method, options, command) {
  let result;
  async function Sunaba() {
    result = JSON.parse(await home.ok("run", "job", "--args", JSON.stringify({ method, options })));
    return result.ms;
  }
  compare(name, await race({ Sunaba, [command[0]]: () => run(...command) }, ROUNDS));
  return result;
}

await (await home.connect()).install(TOOL);
placeBook();

const pdftotext = ["pdftotext", "book.pdf", "-"];
const input = "/Documents/book.pdf";
const { words } = await beside(
  `The text of a PDF of ${PAGES} pages`,
  "extractText",
  { input },
  pdftotext,
);
assert.equal(words, String(run(...pdftotext)).match(/\S+/g).length);

const names = Array.from({ length: INPUTS }, (_, i) => `${i}.pdf`);
names.forEach((name) => run("cp", "book.pdf", name));
const { pages } = await beside(
  `Merging ${INPUTS} PDFs of ${PAGES} pages`,
  "mergePdf",
  { inputs: names.map((name) => `/Documents/${name}`), output: "/Documents/ours.pdf" },
  ["qpdf", "--empty", "--pages", ...names, "--", "theirs.pdf"],
);
assert.equal(pages, INPUTS * PAGES);
assert.equal(Number(run("qpdf", "--show-npages", "ours.pdf")), pages);
await home.close();
