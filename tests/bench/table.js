// Times writeTable, readTable and readCells at two sizes, to show that the time for a row does not grow.
// Every cell that is read is compared with the one that was written. Then npm's readers take turns
// with readTable on the larger file. Each starts afresh and times only its reading, with the
// library loaded; ours includes the plugin's start.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import path from "node:path";
import { Home, ROOT, tool } from "../e2e/support/home.js";
import { NODE24, compare, duration, mapValues, median, race, row } from "./support.js";

const LARGE = Number(process.argv[2] ?? 100_000);
const SIZES = [LARGE / 10, LARGE];
const ROUNDS = 3;
const LAST_NAME = `商品 ${LARGE - 1}`;

const TOOL = tool(
  `const rows = [["id", "品名", "code", "price", "day", "paid"]];
  for (let i = 1; i < input.size; i++) {
    const day = new Date(Date.UTC(2020, 0, 1 + (i % 2000))).toISOString().slice(0, 10);
    rows.push([i, "商品 " + i, String(i).padStart(8, "0"), ((i * i) % 99991) / 100, day, i % 3 === 0]);
  }
  const path = "/Documents/table." + input.format;
  const times = { writeTable: [], readTable: [], readCells: [] };
  async function time(method, options) {
    const start = performance.now();
    const result = await document[method](options);
    times[method].push(performance.now() - start);
    if (result.isError) throw new Error(result.message);
    return result.data;
  }
  await document.writeTable({ rows: [[1]], output: path });
  for (let round = 0; round < ${ROUNDS}; round++) {
    await time("writeTable", { rows, output: path });
    const read = (await time("readTable", { input: path })).rows;
    if (!rows.every((row, i) => row.every((cell, j) => cell === read[i][j]))) {
      throw new Error("The rows differ");
    }
    const { cells } = await time("readCells", { input: path, range: "1:20" });
    if (cells.C20.value !== rows[19][2]) throw new Error("The cells differ");
  }
  return times;`,
  { name: "job", fsWriteEnabled: true, defaultTimeout: 300_000 },
  'import { document } from "@deeptask/sandbox";',
);

const timed = (read) => `const start = performance.now();
  const rows = await (${read});
  const result = { ms: performance.now() - start, count: rows.length, last: rows.at(-1) };`;

const READER = tool(
  `${timed("document.readTable(input).then(({ data }) => data.rows)")} return result;`,
  { name: "read", fsEnabled: true, defaultTimeout: 300_000 },
  'import { document } from "@deeptask/sandbox";',
);

const TEXT = "new TextDecoder().decode(fs.readFileSync(file))";

// Each is a package, and what gives the rows of `file` with their numbers as numbers.
const sheetjs = (book) => [
  "xlsx",
  `lib.utils.sheet_to_json(Object.values(${book}.Sheets)[0], { header: 1 })`,
];
const exceljs = (format) => [
  "exceljs",
  `new lib.Workbook().${format}.readFile(file).then((read) =>
    (read.worksheets?.[0] ?? read).getSheetValues().slice(1).map((cells) => cells.slice(1)))`,
];
const papaparse = [
  "papaparse",
  `lib.parse(${TEXT}, { dynamicTyping: true, skipEmptyLines: true }).data`,
];
const PEERS = {
  xlsx: { SheetJS: sheetjs("lib.readFile(file, { dense: true })"), exceljs: exceljs("xlsx") },
  csv: {
    papaparse,
    SheetJS: sheetjs(`lib.read(${TEXT}, { type: "string", dense: true })`),
    exceljs: exceljs("csv"),
  },
};

const home = new Home();
const client = await home.connect();
await client.install(TOOL);
await client.install(READER);

function checked({ ms, count, last }) {
  assert.deepEqual([count, last[0], last[1]], [LARGE, LARGE - 1, LAST_NAME]);
  return ms;
}

function runPeer([name, read], file) {
  const input = `import fs from "node:fs";
    import lib from "${name}";
    const file = ${JSON.stringify(file)};
    ${timed(read)} console.log(JSON.stringify(result));`;
  const cwd = path.join(ROOT, "tests", "bench");
  return JSON.parse(execFileSync(NODE24, ["--input-type=module"], { cwd, input }));
}

async function racePeers(format) {
  const input = `/Documents/table.${format}`;
  const Sunaba = async () =>
    checked(await client.ok("call_tool", { name: "read", arguments: { input } }));
  const peers = mapValues(PEERS[format], (peer) => () => checked(runPeer(peer, home.real(input))));
  compare(
    `Reading ${LARGE.toLocaleString("en")} rows of ${format.toUpperCase()}, beside Node 24`,
    await race({ Sunaba, ...peers }, ROUNDS),
  );
}

const [small, large] = SIZES.map((size) => size.toLocaleString("en"));
for (const format of ["xlsx", "csv"]) {
  const results = [];
  for (const size of SIZES) {
    const input = JSON.stringify({ format, size });
    results.push(JSON.parse(await home.ok("run", "job", "--args", input)));
  }
  for (const method of ["writeTable", "readTable", "readCells"]) {
    const part = method === "readCells" ? " of the first 20 rows" : "";
    const times = results.map((result) => median(result[method]));
    row(
      `\`${method}\`${part}, ${format.toUpperCase()} of six columns: ${small} rows; ${large}`,
      times.map(duration).join("; "),
    );
  }
  await racePeers(format);
}
await home.close();
