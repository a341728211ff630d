// persistSession and logins: gives the browser its stored session, and masks the credentials in it.
// relay.c stores it as it changes.

import { createHash } from "node:crypto";
import { findCredentials, findStoredCredentials } from "./credentials.js";
import { identify, isCookie, isStorage, restore, withEmptyPage } from "./restore.js";
import { PATIENCE_MS } from "./traffic.js";

/**
 * @typedef {import("./main.js").Host} Host
 * @typedef {import("./puppeteer.js").Browser} Browser
 * @typedef {import("./restore.js").Item} Item
 * @typedef {{items: Item[], leftOut?: string[], stored?: string, failure?: string}} Change See relay.h.
 */

/** As the method vault.mask takes. */
const MAX_SECRETS = 4000;

/** What this run has masked and reported; undefined unless it keeps a session. */
let told = /** @type {{secrets: Set<string>, failure?: string} | undefined} */ (undefined);

/** The last change of all of the sandbox's scripts. */
let last = /** @type {Change | undefined} */ (undefined);

/** From the end of a script until the next has the session, since pages wake up before that. */
let isHeld = false;

/** What has been named as left out. */
const named = new Set();

/** @type {(host: Host, secrets: Set<string>, items: Item[]) => Promise<void>} */
async function mask(host, secrets, items) {
  const found = items.flatMap((item) =>
    isCookie(item) ? findCredentials(item) : isStorage(item) ? findStoredCredentials(item) : [],
  );
  const fresh = [...new Set(found)].filter((secret) => !secrets.has(secret));
  fresh.forEach((secret) => secrets.add(secret));
  while (fresh.length > 0) {
    await host.call("vault.mask", { secrets: fresh.splice(0, MAX_SECRETS) });
  }
}

/** @type {(host: Host, failure: string | undefined) => void} */
function report(host, failure) {
  // What the end of an earlier script has cut off is stored with the next change.
  if (told && failure && failure !== told.failure && !failure.startsWith("cancelled")) {
    host.report(`The browser's session was not stored. ${(told.failure = failure)}`);
  }
}

/**
 * What Chromium says next waits for this.
 * @type {(host: Host, change: Change) => Promise<void>}
 */
export async function onChange(host, change) {
  last = change;
  if (!told) {
    return;
  }

  await mask(host, told.secrets, change.items);
  report(host, change.failure);
  for (const part of change.leftOut ?? []) {
    if (!named.has(part)) {
      named.add(part);
      host.notice(`The stored session leaves out ${part}.`);
    }
  }
}

/**
 * What the browser has of a session that another run, or a new sign-in, has since taken out of it.
 * @type {(items: Item[]) => Item[]}
 */
function findDropped(items) {
  const kept = new Set(items.map(identify));
  return (last?.items ?? []).filter((item) => !kept.has(identify(item)));
}

/**
 * A page may hold a token that another run has used up, and must not send it.
 * @param {Browser} browser
 */
async function leavePages(browser) {
  const pages = (await browser.pages()).filter((page) => page.url().startsWith("http"));
  const left = pages.map((page) => ({ page, url: page.url() }));
  /** @param {import("puppeteer-core/internal/api/Dialog.js").Dialog} dialog which asks whether to leave */
  const agree = (dialog) => void dialog.accept().catch(() => {});
  for (const page of pages) {
    page.on("dialog", agree);
    await page.goto("about:blank").finally(() => page.off("dialog", agree));
  }
  return left;
}

/**
 * @param {import("puppeteer-core/internal/api/Page.js").Page} page
 * @param {string} url
 * @returns {Promise<boolean>} whether it has loaded
 */
async function loadAgain(page, url) {
  try {
    await page.goto(url);
  } catch {
    return false;
  }

  // A page may renew its token as it loads, and would lose it if the script left meanwhile.
  await page.waitForNetworkIdle({ timeout: PATIENCE_MS }).catch(() => {});
  return true;
}

/** @param {Host} host */
export async function releaseConnections(host) {
  if (isHeld) {
    await host.call("browser.release", {});
    isHeld = false;
  }
}

/** @type {(host: Host, browser: Browser, stored: string | undefined) => Promise<void>} */
export async function keepSession(host, browser, stored) {
  /** @type {Item[]} */
  const items = JSON.parse(stored ?? "[]");
  told = { secrets: new Set() };
  await mask(host, told.secrets, [...items, ...(last?.items ?? [])]);

  // A later script of a sandboxId has it already, unless it has been changed elsewhere.
  const isStale =
    !last || last.stored !== (stored && createHash("sha256").update(stored).digest("hex"));
  const left = isStale ? await leavePages(browser) : [];
  if (isStale) {
    await restore(host, browser, items, findDropped(items));
  }
  await host
    .call("browser.keep", { session: stored })
    .catch(({ code, message }) => report(host, `${code}: ${message}`));
  await releaseConnections(host);

  if (left.length > 0) {
    const hasLoaded = await Promise.all(left.map(({ page, url }) => loadAgain(page, url)));
    host.notice(
      "Another run has changed the session, so the pages were loaded again." +
        (hasLoaded.includes(false) ? " One of them failed to load: go to it again." : ""),
    );
  }
}

/** @type {(host: Host, browser: Browser) => Promise<void>} */
export async function settleSession(host, browser) {
  if (!told) {
    return;
  }

  /** @type {{unread: string[]}} */
  const { unread } = await host.call("browser.flush", {});
  if (unread.length > 0) {
    await withEmptyPage(browser, async (visit) => {
      for (const origin of unread) {
        await visit(origin);
        await host.call("browser.flush", {});
      }
    });
  }

  isHeld = true;
  await host.call("browser.hold", {});

  // Any reply comes after the session has been stored and masked.
  await browser._connection.send("Browser.getVersion");
  told = undefined;
}
