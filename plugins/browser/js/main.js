// What a tool imports as `browser`. core/worker/js/modules/session-plugin.js runs it.

import { download } from "./downloads.js";
import { Explorer } from "./explorer.js";
import { attach } from "./puppeteer.js";
import { keepSession, onChange, releaseConnections, settleSession } from "./session.js";
import { connect } from "./transport.js";

/**
 * @typedef {import("../../../core/worker/js/modules/session-plugin.js").Host} Host
 * @typedef {import("../../../core/worker/js/modules/session-plugin.js").Script} Script
 * @typedef {import("./puppeteer.js").Browser} Browser
 */

/** @type {Browser} */
let browser;

/** @type {import("puppeteer-core/internal/api/Page.js").Page} */
let page;

/** @type {Explorer} */
let explorer;

/** @type {Script["launch"]} */
export async function launch(host, started) {
  const transport = connect(await started, (change) => onChange(host, change).catch(host.fail));
  const launched = await attach(host, transport);
  explorer = new Explorer(host, launched, () => page);
  await launched.waitForTarget((target) => target.type() === "page", { timeout: 0 });
  [page] = await launched.pages();

  // Tools close their browser by habit. This one ends with the sandbox.
  browser = Object.assign(launched, {
    close: async () => {},
    disconnect: async () => {},
    getPage: () => page,
    ...explorer.methods,

    /** @type {(action: () => unknown, options?: {timeout?: number}) => Promise<string>} */
    download: (action, options) =>
      host.trace(() =>
        host.complete("browser.download", () => download(host, launched, action, options)),
      ),
  });
}

/** @type {Script["prepare"]} */
export async function prepare(host, { persistSession, keepsSandbox, session }) {
  if (page.isClosed()) {
    page = await browser.newPage();
  }

  if (persistSession) {
    await keepSession(host, browser, session);
  } else {
    await releaseConnections(host);
  }
  explorer.begin(keepsSandbox);
  return browser;
}

/** @type {Script["finish"]} */
export async function finish(host, outcome) {
  await explorer.settle();

  // The session is still masked while the page is read.
  await explorer.report(outcome).finally(() => settleSession(host, browser));
}
