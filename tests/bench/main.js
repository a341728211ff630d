// Runs the benchmarks that are named, or all, and writes their rows into docs/performance.md.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { ROOT } from "../e2e/support/home.js";

const TITLES = {
  call: "A call",
  corpus: "Model-written tools",
  modules: "Libraries",
  packages: "npm packages",
  accounts: "Accounts",
  servers: "Other MCP servers",
  load: "Under load",
  scale: "At ten times the size",
  folders: "Your own folders",
  schedules: "Schedules",
  watch: "Watching",
  browser: "The browser",
  exploring: "Exploring a page",
  archive: "Archives",
  image: "Images",
  pdf: "PDF",
  table: "Tables",
  workbook: "Editing a workbook",
  search: "Search",
  video: "Video",
  model: "Models",
  desktop: "The window",
};

const page = path.join(ROOT, "docs/performance.md");

const labelOf = (row) => row.slice(0, row.indexOf(" | ") + 3);

/** A row that stands in the page's first table is renewed there, and the rest under `heading`. */
function putRows(text, heading, rows) {
  const start = text.indexOf("\n## ");
  const leading = text.slice(0, start).split(/^/m);
  const others = [];
  for (const row of rows.split(/^/m)) {
    const index = leading.findIndex((line) => line.startsWith(labelOf(row)));
    if (index < 0) {
      others.push(row);
    } else {
      leading[index] = row;
    }
  }

  const [before, rest] = text.slice(start).split(heading);
  return [...leading, before, heading, ...others, rest.replace(/^(\| [^*].*\n)*/, "")].join("");
}

for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(TITLES)) {
  assert.ok(name in TITLES, `The benchmarks are: ${Object.keys(TITLES).join(" ")}`);
  const rows = execFileSync(process.execPath, [path.join(ROOT, "tests/bench", `${name}.js`)], {
    encoding: "utf8",
    stdio: ["ignore", "pipe", "inherit"],
  });
  const heading = `| **${TITLES[name]}** | | |\n`;
  fs.writeFileSync(page, putRows(fs.readFileSync(page, "utf8"), heading, rows));
  console.log(heading + rows);
}
