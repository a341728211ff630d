// Try: sunaba install examples/download-statement.mjs
//      sunaba settings set download_statement user
//      sunaba settings set download_statement password
//      sunaba run download_statement

import { browser, tool } from "@deeptask/sandbox";

export const metadata = {
  name: "download_statement",
  type: "puppeteer",
  description: "Logs in to example.com, and downloads the latest statement",
  networkEnabled: true,
  domainsAllowed: ["example.com"],
  fsWriteEnabled: true,
  persistSession: true,
  defaultTimeout: 60000,
  settingsSchema: {
    properties: { user: { type: "string" }, password: { type: "string", format: "password" } },
    required: ["user", "password"],
  },
};

const PASSWORD = "input[type=password]";

export async function main() {
  const page = browser.getPage();
  await page.goto("https://example.com/account");

  // The cookies of the last run may still be good.
  if (await page.$(PASSWORD)) {
    await page.locator("input[name=user]").fill(tool.self.settings.user);
    await page.locator(PASSWORD).fill(tool.self.settings.password);
    await Promise.all([page.waitForNavigation(), page.keyboard.press("Enter")]);
  }
  if (await page.$(PASSWORD)) {
    throw new Error("The site did not accept the user and password.");
  }

  return { path: await browser.download(() => page.locator("::-p-text(Statement)").click()) };
}
