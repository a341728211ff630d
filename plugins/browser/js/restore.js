// Gives the default context the items of a stored session. See common/browser-session.h.

import { Buffer } from "node:buffer";
import { writeStorage } from "./page/write-storage.js";

/**
 * @typedef {import("./main.js").Host} Host
 * @typedef {import("./puppeteer.js").Browser} Browser
 * @typedef {import("puppeteer-core").Protocol.Network.Cookie & {raw?: string}} Cookie See raw-cookies.h.
 * @typedef {import("./page/write-storage.js").Item & {origin?: string}} Stored
 * @typedef {Cookie | Stored} Item
 * @typedef {(origin: string, header?: string) => Promise<import("puppeteer-core/internal/api/Page.js").Page>} Visit
 */

/** @type {(item: Item) => item is Cookie} */
export const isCookie = (item) => "domain" in item;

/** @type {(item: Item) => item is Stored & {origin: string}} */
export const isStorage = (item) => "origin" in item;

/**
 * Otherwise it is not UTF-8, and Chromium has left bytes out of its name or value.
 * @param {Cookie} cookie
 */
const isWhole = ({ name, value, size }) => Buffer.byteLength(name + value) === size;

/** @param {Cookie} cookie */
const toParameter = ({ expires, session, ...cookie }) =>
  session ? cookie : { ...cookie, expires };

/** @param {Cookie} cookie */
const toHeader = (cookie) =>
  [
    `Set-Cookie: ${atob(cookie.raw ?? "")}`,
    `Path=${cookie.path}`,
    cookie.domain.startsWith(".") && `Domain=${cookie.domain}`,
    !cookie.session && `Expires=${new Date(cookie.expires * 1000).toUTCString()}`,
    cookie.secure && "Secure",
    cookie.httpOnly && "HttpOnly",
    cookie.sameSite && `SameSite=${cookie.sameSite}`,
    cookie.partitionKey && "Partitioned",
  ]
    .filter(Boolean)
    .join("; ");

/**
 * Lends `work` a page that shows any origin as empty. No request leaves.
 * @type {(browser: Browser, work: (visit: Visit) => Promise<void>) => Promise<void>}
 */
export async function withEmptyPage(browser, work) {
  const page = await browser.newPage();
  const session = await page.createCDPSession();
  let headers = "";

  session.on("Fetch.requestPaused", ({ requestId }) =>
    session
      .send("Fetch.fulfillRequest", {
        requestId,
        responseCode: 200,
        binaryResponseHeaders: Buffer.from(headers, "latin1").toString("base64"),
        body: "",
      })
      .catch(() => {}),
  );
  try {
    await Promise.all([session.send("Fetch.enable"), page.setBypassServiceWorker(true)]);
    await work(async (origin, header) => {
      headers = ["Content-Type: text/plain", header].filter(Boolean).join("\0");
      await page.goto(`${origin}/`);
      return page;
    });
  } finally {
    await page.close();
  }
}

/**
 * Only a response can set bytes.
 * @type {(visit: Visit, cookie: Cookie) => Promise<unknown>}
 */
function restoreRaw(visit, cookie) {
  const scheme = cookie.secure || cookie.sourceScheme === "Secure" ? "https" : "http";
  return visit(`${scheme}://${cookie.domain.replace(/^\./, "")}`, toHeader(cookie));
}

/** @param {Cookie} cookie */
const canBeRaw = (cookie) => cookie.raw !== undefined && !cookie.partitionKey?.hasCrossSiteAncestor;

/** @param {Item} item */
export const identify = (item) =>
  JSON.stringify(
    isCookie(item)
      ? [item.name, item.domain, item.path, item.partitionKey?.topLevelSite]
      : [item.origin, item.database, item.store, item.key],
  );

/**
 * @param {Host} host
 * @param {Browser} browser
 * @param {Item[]} items
 * @param {Item[]} dropped those that it has, and must not
 */
export async function restore(host, browser, items, dropped) {
  const cookies = items.filter(isCookie);
  await browser._connection.send("Storage.setCookies", {
    cookies: [
      ...dropped
        .filter(isCookie)
        .filter(isWhole)
        .map((cookie) => ({ ...toParameter(cookie), expires: 1 })),
      ...cookies.filter(isWhole).map(toParameter),
    ],
  });

  const raw = cookies.filter((cookie) => !isWhole(cookie));
  for (const { domain } of raw.filter((cookie) => !canBeRaw(cookie))) {
    host.notice(
      `The stored session left out a cookie of ${domain} that is not UTF-8. ` +
        "If the site needs it, log in again.",
    );
  }

  const [wanted, unwanted] = [items, dropped].map((list) => list.filter(isStorage));
  const origins = new Set([...wanted, ...unwanted].map(({ origin }) => origin));
  if (origins.size > 0 || raw.some(canBeRaw)) {
    await withEmptyPage(browser, async (visit) => {
      for (const cookie of raw.filter(canBeRaw)) {
        await restoreRaw(visit, cookie);
      }
      for (const origin of origins) {
        const [own, gone] = [wanted, unwanted].map((list) =>
          list.filter((item) => item.origin === origin),
        );
        await (await visit(origin)).evaluate(writeStorage, own, gone);
      }
    });
  }
}
