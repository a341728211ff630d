// persistSession: gives the default context its stored cookies, and masks their credentials.
// relay.c stores them as they change.

import { Buffer } from "node:buffer";
import { findCredentials } from "./credentials.js";

/**
 * @typedef {import("./main.js").Host} Host
 * @typedef {import("./puppeteer.js").Browser} Browser
 * @typedef {import("puppeteer-core").Protocol.Network.Cookie & {raw?: string}} Cookie See raw-cookies.h.
 * @typedef {{cookies: Cookie[], failure?: string}} Change
 */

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
 * Only a response can set bytes, so a page of its own is given one. No request leaves.
 * @type {(browser: Browser, cookie: Cookie) => Promise<void>}
 */
async function restoreRaw(browser, cookie) {
  const page = await browser.newPage();
  const session = await page.createCDPSession();
  const headers = Buffer.from(`Content-Type: text/plain\0${toHeader(cookie)}`, "latin1");
  const scheme = cookie.secure || cookie.sourceScheme === "Secure" ? "https" : "http";

  session.on("Fetch.requestPaused", ({ requestId }) =>
    session
      .send("Fetch.fulfillRequest", {
        requestId,
        responseCode: 200,
        binaryResponseHeaders: headers.toString("base64"),
        body: "",
      })
      .catch(() => {}),
  );
  await session.send("Fetch.enable");
  await page.goto(`${scheme}://${cookie.domain.replace(/^\./, "")}/`);
  await page.close();
}

/** @type {(host: Host, browser: Browser, cookies: Cookie[]) => Promise<void>} */
async function restore(host, browser, cookies) {
  await browser._connection.send("Storage.setCookies", {
    cookies: cookies.filter(isWhole).map(toParameter),
  });
  for (const cookie of cookies.filter((cookie) => !isWhole(cookie))) {
    if (cookie.raw !== undefined && !cookie.partitionKey?.hasCrossSiteAncestor) {
      await restoreRaw(browser, cookie);
    } else {
      host.notice(
        `persistSession left out a cookie of ${cookie.domain} that is not UTF-8. ` +
          "If the site needs it, log in again.",
      );
    }
  }
}

/** As the method vault.mask takes. */
const MAX_SECRETS = 4000;

/** What this run has masked and reported; undefined without persistSession. */
let told = /** @type {{secrets: Set<string>, failure?: string} | undefined} */ (undefined);

/**
 * What Chromium says next waits for this.
 * @type {(host: Host, change: Change) => Promise<void>}
 */
export async function onCookies(host, { cookies, failure }) {
  const run = told;
  if (!run) {
    return;
  }

  const found = new Set(cookies.flatMap(findCredentials));
  const secrets = [...found].filter((secret) => !run.secrets.has(secret));
  secrets.forEach((secret) => run.secrets.add(secret));
  while (secrets.length > 0) {
    await host.call("vault.mask", { secrets: secrets.splice(0, MAX_SECRETS) });
  }
  if (failure !== undefined && failure !== run.failure) {
    host.report(`persistSession: ${(run.failure = failure)}`);
  }
}

/** @type {(host: Host, browser: Browser, stored: string | undefined) => Promise<void>} */
export async function keepCookies(host, browser, stored) {
  const cookies = JSON.parse(stored ?? "[]");
  told = { secrets: new Set() };
  await onCookies(host, { cookies });
  await restore(host, browser, cookies);
  await host
    .call("browser.keep", {})
    .catch(({ code, message }) => onCookies(host, { cookies: [], failure: `${code}: ${message}` }));
}

/** @param {Browser} browser */
export async function settleCookies(browser) {
  if (told) {
    // Any reply comes after the cookies have been stored and masked.
    await browser._connection.send("Browser.getVersion");
    told = undefined;
  }
}
