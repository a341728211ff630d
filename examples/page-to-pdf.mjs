// Try: sunaba run examples/page-to-pdf.mjs --args '{"url": "https://example.com"}'

import { browser } from "@deeptask/sandbox";

export const metadata = {
  name: "page_to_pdf",
  type: "puppeteer",
  description: "Prints a page of any public site to a PDF",
  networkEnabled: true,
  domainsAllowed: ["*"],
  fsWriteEnabled: true,
  defaultTimeout: 60000,
  inputSchema: {
    properties: {
      url: { type: "string" },
      path: { type: "string", default: "/Documents/page.pdf" },
    },
    required: ["url"],
  },
};

/** @param {{url: string, path: string}} input */
export async function main({ url, path }) {
  const page = browser.getPage();
  const response = await page.goto(url, { waitUntil: "networkidle2" });
  if (!response?.ok()) {
    throw new Error(`HTTP ${response?.status()}`);
  }

  await page.pdf({ path, format: "A4", printBackground: true });
  return { path, title: await page.title() };
}
