// Try: sunaba run examples/scrape-table.mjs --args '{"url": "https://example.com/prices"}'

import { browser } from "@deeptask/sandbox";

export const metadata = {
  name: "scrape_table",
  type: "puppeteer",
  description: "Reads a table on example.com, also one that the page's scripts fill",
  networkEnabled: true,
  domainsAllowed: ["example.com"],
  defaultTimeout: 60000,
  inputSchema: {
    properties: { url: { type: "string" }, selector: { type: "string", default: "table" } },
    required: ["url"],
  },
};

/** @param {{url: string, selector: string}} input */
export async function main({ url, selector }) {
  const page = browser.getPage();
  await page.goto(url);
  await page.waitForSelector(`${selector} td`);

  const [header, ...rows] = await page.$eval(selector, (table) =>
    [.../** @type {HTMLTableElement} */ (table).rows].map((row) =>
      [...row.cells].map((cell) => cell.innerText.trim()),
    ),
  );
  return { header, rows };
}
