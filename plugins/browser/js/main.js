// What a tool imports as `browser`. core/worker/js/modules/companion.js runs it.

import { restoreCookies } from "./cookies.js";
import { download } from "./downloads.js";
import { attach } from "./puppeteer.js";
import { connect } from "./transport.js";

/**
 * @typedef {import("../../../core/worker/js/modules/companion.js").Host} Host
 * @typedef {import("../../../core/worker/js/modules/companion.js").Script} Script
 * @typedef {import("./puppeteer.js").Browser} Browser
 */

/** @type {Browser} */
let browser;

/** @type {import("puppeteer-core/internal/api/Page.js").Page} */
let page;

/** @type {(() => Promise<void>) | undefined} */
let saveCookies;

/** @type {Script["launch"]} */
export async function launch(host, started) {
  const launched = await attach(host, connect(await started));
  await launched.waitForTarget((target) => target.type() === "page", { timeout: 0 });
  [page] = await launched.pages();

  // Tools close their browser by habit. This one ends with the sandbox.
  browser = Object.assign(launched, {
    close: async () => {},
    disconnect: async () => {},
    getPage: () => page,

    /** @type {(action: () => unknown, options?: {timeout?: number}) => Promise<string>} */
    download: (action, options) => host.trace(() => download(host, launched, action, options)),
  });
}

/** @type {Script["prepare"]} */
export async function prepare(host, { persistSession, session }) {
  if (page.isClosed()) {
    page = await browser.newPage();
  }

  saveCookies = persistSession ? await restoreCookies(host, browser, session) : undefined;
  return browser;
}

export async function finish() {
  await saveCookies?.();
}
