// What a tool imports as `browser`. core/worker/js/modules/companion.js runs it.

import { restoreCookies } from "./cookies.js";
import { download } from "./downloads.js";
import { connect } from "./transport.js";

/**
 * @typedef {import("../../../core/worker/js/modules/companion.js").Host} Host
 * @typedef {import("./puppeteer.js").Browser} Browser
 */

/** @type {Browser | undefined} */
let browser;

/** @type {import("puppeteer-core/internal/api/Page.js").Page} */
let page;

/** @type {(() => Promise<void>) | undefined} */
let saveCookies;

/** @param {Host} host */
async function launch(host) {
  const transport = await connect(host);

  // Puppeteer is evaluated while Chromium starts.
  const launched = await (await import("./puppeteer.js")).attach(host, transport);
  await launched.waitForTarget((target) => target.type() === "page", { timeout: 0 });
  [page] = await launched.pages();

  // Tools close their browser by habit. This one ends with the sandbox.
  return Object.assign(launched, {
    close: async () => {},
    disconnect: async () => {},
    getPage: () => page,

    /** @type {(action: () => unknown, options?: {timeout?: number}) => Promise<string>} */
    download: (action, options) => host.trace(() => download(host, launched, action, options)),
  });
}

/** @type {import("../../../core/worker/js/modules/companion.js").Script["prepare"]} */
export async function prepare(host, { persistSession, session }) {
  browser ??= await launch(host);
  if (page.isClosed()) {
    page = await browser.newPage();
  }

  saveCookies = persistSession ? await restoreCookies(host, browser, session) : undefined;
  return browser;
}

export async function finish() {
  await saveCookies?.();
}
