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

for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(TITLES)) {
  assert.ok(name in TITLES, `The benchmarks are: ${Object.keys(TITLES).join(" ")}`);
  const rows = execFileSync(process.execPath, [path.join(ROOT, "tests/bench", `${name}.js`)], {
    encoding: "utf8",
    stdio: ["ignore", "pipe", "inherit"],
  });
  const heading = `| **${TITLES[name]}** | | |\n`;
  const [before, rest] = fs.readFileSync(page, "utf8").split(heading);
  fs.writeFileSync(page, before + heading + rows + rest.replace(/^(\| [^*].*\n)*/, ""));
  console.log(heading + rows);
}
