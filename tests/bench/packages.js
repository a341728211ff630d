// Times installed tools that use npm packages, beside a fresh Node 24 that runs the same file.

import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { Home, execute, tool } from "../e2e/support/home.js";
import { Registry } from "../e2e/support/registry.js";
import { NODE24, compare, duration, race, row, time } from "./support.js";

const HERE = fileURLToPath(new URL(".", import.meta.url));

const JOBS = {
  "exceljs: writing and reading a workbook": [
    'import ExcelJS from "exceljs";',
    `const book = new ExcelJS.Workbook();
     const sheet = book.addWorksheet("Sales");
     for (let i = 1; i <= 20; i++) sheet.addRow([\`Item \${i}\`, i * 3]).font = { bold: i === 1 };
     const read = await new ExcelJS.Workbook().xlsx.load(await book.xlsx.writeBuffer());
     return { answer: read.getWorksheet("Sales").getCell("B20").value };`,
  ],
  "pdf-lib: writing and reading a page": [
    'import { PDFDocument, StandardFonts } from "pdf-lib";',
    `const pdf = await PDFDocument.create();
     pdf.addPage().drawText("Invoice", { font: await pdf.embedFont(StandardFonts.Helvetica) });
     return { answer: (await PDFDocument.load(await pdf.save())).getPageCount() };`,
  ],
  "mathjs: a determinant and a derivative": [
    'import { derivative, evaluate } from "mathjs";',
    'return { answer: [evaluate("det([1, 2; 3, 4])"), derivative("x^3", "x").toString()] };',
  ],
};

const home = new Home();
(await Registry.for(home)).mirror(HERE);
const client = await home.connect();
const installs = [];

for (const [name, [imports, body]] of Object.entries(JOBS)) {
  const source = tool(body, { name: "job", defaultTimeout: 60_000 }, imports);
  const input = `${source} console.log(JSON.stringify(await main()));`;
  const onNode = async () =>
    JSON.parse((await execute(NODE24, ["--input-type=module"], { input, cwd: HERE })).stdout);
  const expected = await onNode();
  installs.push(duration(await time(() => client.install(source))));

  const contenders = {
    Sunaba: async () => assert.deepEqual(await client.ok("call_tool", { name: "job" }), expected),
    "Node 24": async () => assert.deepEqual(await onNode(), expected),
  };
  compare(name, await race(contenders, 11));
}

row("Installing each of those, from a registry on loopback", installs.join("; "));
await home.close();
