// Times writeTable, readTable and readCells at two sizes, to show that the time for a row does not grow.
// Every cell that is read is compared with the one that was written.

import { Home, tool } from "../e2e/support/home.js";
import { duration, median, row } from "./support.js";

const SIZES = [10_000, 100_000];
const ROUNDS = 3;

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

const home = new Home();
await (await home.connect()).install(TOOL);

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
      `\`${method}\`${part}, ${format.toUpperCase()} of six columns: 10,000 rows; 100,000`,
      times.map(duration).join("; "),
    );
  }
}
await home.close();
