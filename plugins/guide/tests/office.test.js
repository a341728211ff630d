// The recipes of the section "office", run as an assistant reads them.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";
import { Home } from "../../../tests/e2e/support/home.js";
import { textOf } from "../../../tests/e2e/support/mcp.js";
import { Registry } from "../../../tests/e2e/support/registry.js";

const home = new Home();
after(() => home.close());
(await Registry.for(home)).mirror(fileURLToPath(new URL(".", import.meta.url)));
const client = await home.connect();

const read = async (section) => textOf(await client.call("get_tool_script_syntax", { section }));
const guide = await read("office");
const recipes = [...guide.matchAll(/```js\n(.*?)```/gs)].map(([, source]) => source);
const [deck, report, chart] = recipes;

/** Runs a recipe, and gives the real path of its file. */
const make = async (recipe, args) =>
  home.real((await client.value(recipe, { arguments: args, waitMs: 50_000 })).output);

const run = (program, ...args) =>
  execFileSync(program, args, { cwd: home.scratch, encoding: "utf8", stdio: "pipe" });

/** The text of each page as LibreOffice lays it out, without white space. */
function show(file) {
  const profile = `-env:UserInstallation=file://${home.scratch}/profile`;
  const [, pdf] = run("soffice", profile, "--convert-to", "pdf", file).match(/-> (.*\.pdf)/);
  const pages = run("pdftotext", "-layout", pdf, "-").split("\f").slice(0, -1);
  return pages.map((page) => page.replace(/\s/g, ""));
}

test("the guides lead to the recipes, of which each has a test", async () => {
  for (const section of ["main", "document", "packages"]) {
    assert.match(await read(section), /`office`/, section);
  }
  assert.equal(recipes.length, 3);
});

test("the deck has its titles, list, table, chart and notes", async () => {
  const file = await make(deck);
  const [first, second, ...rest] = show(file);
  for (const part of ["第3四半期の報告", "売上は前年比12%増", "Tokyo&Osakalead", "福岡45"]) {
    assert.ok(first.includes(part), `${part} in ${first}`);
  }
  assert.match(second, /^支店別の売上.*120.*80.*45.*東京大阪福岡2$/);
  assert.deepEqual(rest, []);
  assert.match(run("unzip", "-p", file, "ppt/notesSlides/notesSlide1.xml"), /Thank the team\./);
});

test("the document has its styles, table and page number", async () => {
  const file = await make(report);
  assert.match(show(file)[0], /^第3四半期の報告売上は前年比12%増.*支店売上東京120大阪801$/);

  const script = `import docx, json, sys
d = docx.Document(sys.argv[1])
heading, stressed = d.paragraphs[0].style, d.paragraphs[1].runs[1]
print(json.dumps([heading.name, heading.font.size.pt, stressed.text, stressed.bold,
                  str(stressed.font.color.rgb), [c.text for c in d.tables[0].rows[1].cells]]))`;
  assert.deepEqual(JSON.parse(run("/usr/bin/python3", "-c", script, file)), [
    "Heading 1",
    18,
    "12% 増",
    true,
    "C00000",
    ["東京", "120"],
  ]);
});

test("the chart has bars to scale, and Japanese that is whole", async () => {
  const file = await make(chart);
  const measure = (format, ...steps) => run("convert", file, ...steps, "-format", format, "info:");

  const areas = ["#4c78a8", "#f58518", "#e45756"].map((colour) =>
    measure("%[fx:mean]", "-alpha", "off", "-fill", "black", "+opaque", colour, "-threshold", "0"),
  );
  for (const [i, sales] of [120, 80, 45].entries()) {
    assert.ok(Math.abs((areas[i] / areas[0]) * 120 - sales) < 2, `${areas}`);
  }

  // The legend is at the right edge, which has no ink unless a label is cut off.
  assert.equal(measure("%k", "-gravity", "east", "-crop", "4x0+0+0"), "1");
  run("convert", file, "-crop", "0x50+0+0", "title.png");
  const title = run("tesseract", "title.png", "-", "-l", "jpn", "--psm", "7");
  assert.match(title.replaceAll(" ", ""), /支店別の売上/);
});

test("a picture goes into a deck and a document as the guide says", async () => {
  const picture = await make(chart, { output: "/Temp/chart.png" });
  const snippet = (start) => guide.match(new RegExp(`\`(${start}.*?)\``))[1];
  const prelude = `import { readFile } from "node:fs/promises"; import { ImageRun } from "npm:docx@9";
    let bytes; const [x, y, w, h, width, height] = [1, 1, 4, 2, 400, 200];`;
  const adapt = (recipe, place, addition) =>
    prelude +
    recipe
      .replace(/^export async function main.*/m, '$& bytes = await readFile("/Temp/chart.png");')
      .replace(place, `${addition}$&`);

  for (const recipe of [
    adapt(deck, "await writeFile", `const slide = deck.addSlide(); ${snippet("slide.addImage")};`),
    adapt(report, 'new TextRun("売上', `${snippet("new ImageRun")}, `),
  ]) {
    run("sh", "-c", 'unzip -p "$0" "*/media/*.png" | cmp - "$1"', await make(recipe), picture);
  }
});
