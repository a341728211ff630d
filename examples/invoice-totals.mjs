// Try: sunaba files share ~/Invoices invoices
//      sunaba run examples/invoice-totals.mjs --args '{"folder": "/Shared/invoices"}'

import fs from "node:fs/promises";
import { document } from "@deeptask/sandbox";

export const metadata = {
  name: "invoice_totals",
  description: "Reads a folder of PDF invoices, scans too, and writes their totals to a workbook",
  fsWriteEnabled: true,
  inputSchema: {
    properties: {
      folder: { type: "string" },
      output: { type: "string", default: "/Documents/totals.xlsx" },
    },
    required: ["folder"],
  },
};

/** A label, and what follows it on its line. */
const TOTAL =
  /(?:\btotal(?: due)?|合計(?:金額)?|請求金額)(?: ?\([^)\n]*\))?[ \t:]*([$€£¥]|USD|EUR|GBP|JPY)? ?(\d(?:[\d,.' ]*\d)?)(円?)/giu;

/** With commas between thousands, if any. Other spellings are left for a person to read. */
const AMOUNT = /^(\d+|\d{1,3}(,\d{3})+)(\.\d\d?)?$/;

/** @param {string} input */
async function readTotal(input) {
  const { data, isError, message } = await document.extractText({ input });
  // Without an error, a message names the pages that were left unread.
  if (isError || message !== "Done.") {
    return { problem: message };
  }

  // The grand total comes last.
  const [, symbol, amount, yen] = [...data.text.normalize("NFKC").matchAll(TOTAL)].at(-1) ?? [];
  return AMOUNT.test(amount)
    ? { total: Number(amount.replaceAll(",", "")), currency: yen ? "¥" : symbol }
    : { problem: amount ? `Cannot read the amount ${amount}` : "No total found" };
}

/** @param {{folder: string, output: string}} input */
export async function main({ folder, output }) {
  const names = (await fs.readdir(folder)).filter((name) => /\.pdf$/i.test(name)).sort();
  const invoices = await Promise.all(names.map((name) => readTotal(`${folder}/${name}`)));
  const rows = invoices.map(({ total, currency, problem }, i) => [
    names[i],
    total,
    currency,
    problem,
  ]);

  const { isError, message } = await document.writeTable({
    rows: [["Invoice", "Total", "Currency", "Problem"], ...rows],
    output,
  });
  if (isError) {
    throw new Error(message);
  }
  return {
    output,
    invoices: names.length,
    problems: invoices.filter(({ problem }) => problem).length,
  };
}
