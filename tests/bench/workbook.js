// Changes three cells of a long workbook, against exceljs on Node 24. A second size shows that the
// memory does not grow with the rows. Each result is read back.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { Home, tool } from "../e2e/support/home.js";
import { NODE24, compare, race, row, watchPluginMemory } from "./support.js";

const SIZES = [100_000, 400_000];
const ROUNDS = 3;
const CELLS = { B2: "changed", D50000: 1.5, F99999: false };

const WRITE = `const book = new ExcelJS.stream.xlsx.WorkbookWriter({ filename: input, useSharedStrings: true });
  const sheet = book.addWorksheet("Sales");
  for (let i = 1; i <= size; i++) {
    const price = ((i * i) % 99991) / 100;
    sheet.addRow([i, "Item " + i, i % 97, price, { formula: "C" + i + "*D" + i, result: (i % 97) * price }, i % 3 === 0]).commit();
  }
  await book.commit();`;

const EDIT = `const start = performance.now();
  const book = await new ExcelJS.Workbook().xlsx.readFile(input);
  for (const [address, value] of Object.entries(cells)) book.getWorksheet("Sales").getCell(address).value = value;
  await book.xlsx.writeFile(output);
  console.log(performance.now() - start);`;

const TOOL = tool(
  `const start = performance.now();
  const result = await document.editWorkbook(input);
  if (result.isError) throw new Error(result.message);
  return { ms: performance.now() - start };`,
  { name: "job", fsWriteEnabled: true, defaultTimeout: 300_000 },
  'import { document } from "@deeptask/sandbox";',
);

/** Runs `body` with exceljs and the members of `values` in scope. */
function withExcelJs(body, values) {
  const program = `import ExcelJS from "exceljs";
    const { ${Object.keys(values)} } = ${JSON.stringify(values)}; ${body}`;
  const cwd = fileURLToPath(new URL(".", import.meta.url));
  return Number(execFileSync(NODE24, ["--input-type=module", "-e", program], { cwd }));
}

function check(file) {
  const options = { encoding: "utf8", maxBuffer: 1 << 28 };
  const xml = execFileSync("unzip", ["-p", file, "xl/worksheets/sheet1.xml"], options);
  assert.match(xml, /<c r="D50000"[^>]*><v>1.5</);
  assert.match(xml, /<c r="F99999"[^>]*><v>0</);
}

const home = new Home();
await (await home.connect()).install(TOOL);
const output = "/Documents/edited.xlsx";
const inputs = SIZES.map((size) => {
  const input = `/Documents/${size}.xlsx`;
  home.place(input, "");
  withExcelJs(WRITE, { input: home.real(input), size });
  return input;
});

async function edit(input) {
  const args = JSON.stringify({ input, output, cells: CELLS });
  return JSON.parse(await home.ok("run", "job", "--args", args)).ms;
}

const checking = (work) => async () => {
  const ms = await work();
  check(home.real(output));
  return ms;
};

const files = { input: home.real(inputs[0]), output: home.real(output), cells: CELLS };
const contenders = {
  Sunaba: checking(() => edit(inputs[0])),
  "exceljs on Node 24": checking(() => withExcelJs(EDIT, files)),
};
compare(
  "`editWorkbook`: three cells in 100,000 rows of six columns, one of formulas",
  await race(contenders, ROUNDS),
);

const peaks = [];
for (const input of inputs) {
  peaks.push(`${await watchPluginMemory(home, "RssAnon", () => edit(input))} MB`);
}
row("The plugin's memory for `editWorkbook`: 100,000 rows; 400,000", peaks.join("; "));
await home.close();
