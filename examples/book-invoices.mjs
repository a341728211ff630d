// Try: sunaba files share ~/Invoices invoices --write
//      sunaba files share ~/Books books --write
//      sunaba run examples/book-invoices.mjs
// The workbook needs the columns in COLUMNS. An invoice starts with its vendor's name, and has the
// labels in readInvoice(). Any other file stays where it is, and the result says why.

import { mkdir, readdir, rename, stat } from "node:fs/promises";
import path from "node:path";
import { document } from "@deeptask/sandbox";
import { format, isValid, parse } from "date-fns";

export const metadata = {
  name: "book_invoices",
  description: "Adds a folder's new PDF invoices to a workbook, and files them by vendor and month",
  fsWriteEnabled: true,
  concurrency: 1, // Two runs at once would both find an invoice new.
  inputSchema: {
    additionalProperties: false,
    properties: {
      folder: { type: "string", default: "/Shared/invoices" },
      workbook: { type: "string", default: "/Shared/books/Invoices.xlsx" },
      vendors: {
        type: "object",
        description: "By file name, for invoices that do not start with a vendor of the workbook",
        additionalProperties: { type: "string", pattern: "\\S" },
        default: {},
      },
    },
  },
};

/** @typedef {{Date: string, Vendor: string, Number: string, Net: number, Tax: number}} Invoice */
const COLUMNS = ["Date", "Vendor", "Number", "Net", "Tax"];

/**
 * A spreadsheet may have turned 0057 into 57.
 * @type {(a: unknown, b: unknown) => boolean}
 */
const same = (a, b) =>
  new Set([a, b].map((x) => `${x}`.trim().toLowerCase().replace(/^0+/, ""))).size === 1;

/**
 * Without slashes or dots, a name cannot lead out of its folder.
 * @param {string} name
 */
const fileName = (name) =>
  name
    .slice(0, 60)
    .replace(/[^\p{L}\p{M}\p{N}&-]+/gu, " ")
    .trim() || "_";

/** @param {string} input */
async function readBook(input) {
  const { data, isError, message } = await document.readTable({ input });
  if (isError) {
    throw new Error(message);
  }
  const [header = [], ...rows] = data.rows;
  if (!COLUMNS.every((column) => header.includes(column))) {
    throw new Error(`${input} needs the columns ${COLUMNS.join(", ")}`);
  }
  /** @type {Invoice[]} */
  const invoices = rows.map((/** @type {unknown[]} */ row) =>
    Object.fromEntries(row.map((cell, i) => [header[i], cell])),
  );
  return { sheet: data.sheet ?? "", invoices };
}

/**
 * What follows a label on its line. It must be there once, and have the given form.
 * @param {string} text
 * @param {string} label
 * @param {RegExp} form
 */
function field(text, label, form) {
  const values = [...text.matchAll(new RegExp(`^${label}[:\t](.*)`, "gim"))].map(([, value]) =>
    value.trim(),
  );
  if (values.length !== 1 || !form.test(values[0])) {
    throw new Error(`Cannot read "${label}": found ${values.join(" and ") || "none"}`);
  }
  return values[0];
}

/**
 * @param {string} input
 * @param {Invoice[]} known
 * @param {string} [named] The vendor, as the user gave it.
 * @returns {Promise<Invoice>}
 */
async function readInvoice(input, known, named) {
  const { data, isError, message } = await document.extractText({ input });
  // Without an error, a message names the pages that were left unread.
  if (isError || message !== "Done.") {
    throw new Error(message);
  }

  const number = field(data.text, "Invoice number", /^[\w/.-]+$/);
  // Not 03/04/2026, which is in March or in April.
  const date = field(data.text, "Date", /^(\d{4}-\d\d-\d\d|\w+ \d\d?, \d{4})$/);
  const day = ["yyyy-MM-dd", "MMMM d, yyyy"].map((form) => parse(date, form, 0)).find(isValid);
  if (!day) {
    throw new Error(`There is no date ${date}`);
  }
  const [net, tax, total] = ["Subtotal", "Tax", "Total"].map((label) =>
    Number(field(data.text, label, /^\$\d+(,\d{3})*\.\d\d$/).replace(/\D/g, "")),
  );
  if (net + tax !== total) {
    throw new Error("The subtotal and the tax do not add up to the total");
  }

  const [heading] = data.text.trim().split("\n");
  /** @param {string} [name] */
  const spelling = (name) => known.find((row) => row.Vendor && same(row.Vendor, name))?.Vendor;
  const vendor = spelling(heading) ?? spelling(named) ?? named;
  if (!vendor) {
    throw new Error(`"${heading}" is no vendor of the workbook: name this file's in vendors`);
  }
  return {
    Date: format(day, "yyyy-MM-dd"),
    Vendor: `${vendor}`,
    Number: number,
    Net: net / 100,
    Tax: tax / 100,
  };
}

/**
 * Throws if a row may be this invoice, but differs from it.
 * @param {Invoice} invoice
 * @param {Invoice[]} known
 */
function isBooked(invoice, known) {
  const matches = known
    .filter((row) => same(row.Number, invoice.Number))
    .map((row) => [
      same(row.Vendor, invoice.Vendor),
      row.Date === invoice.Date && row.Net === invoice.Net && row.Tax === invoice.Tax,
    ]);
  if (matches.some(([vendor, figures]) => vendor && figures)) {
    return true;
  }
  if (matches.some(([vendor, figures]) => vendor || figures)) {
    throw new Error(`${invoice.Number} is booked already, with other figures or another vendor`);
  }
  return false;
}

/** @param {{folder: string, workbook: string, vendors: Record<string, string>}} input */
export async function main({ folder, workbook, vendors }) {
  const { sheet, invoices } = await readBook(workbook);
  const names = (await readdir(folder)).filter((name) => /^[^.].*\.pdf$/i.test(name)).sort();
  const booked = [];
  const targets = new Map();
  /** @type {Record<string, string>} */
  const left = {};

  for (const name of names) {
    try {
      const invoice = await readInvoice(`${folder}/${name}`, invoices, vendors[name]);
      if (!isBooked(invoice, invoices)) {
        invoices.push(invoice);
        booked.push(invoice);
      }
      const month = `${folder}/${fileName(invoice.Vendor)}/${invoice.Date.slice(0, 7)}`;
      targets.set(name, `${month}/${fileName(invoice.Number)}.pdf`);
    } catch (error) {
      left[name] = `Not booked. ${/** @type {Error} */ (error).message}`;
    }
  }

  // The workbook comes first: if it cannot be changed, no file has moved.
  if (booked.length > 0) {
    const rows = booked.map((invoice) => ({ ...invoice, Date: { date: invoice.Date } }));
    const { isError, message } = await document.editWorkbook({
      input: workbook,
      output: workbook,
      appendRows: { [sheet]: rows },
    });
    if (isError) {
      throw new Error(message);
    }
  }

  const filed = [];
  for (const [name, target] of targets) {
    if (await stat(target).catch(() => null)) {
      left[name] = `In the workbook, but not filed: ${target} exists`;
    } else {
      await mkdir(path.dirname(target), { recursive: true });
      await rename(`${folder}/${name}`, target);
      filed.push(target);
    }
  }
  return { booked, filed, left };
}
