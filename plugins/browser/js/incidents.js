// The dialogs, popups and downloads of a script, none of which shows in a snapshot.

import { script } from "./actions.js";
import { isAwaitingDownload } from "./downloads.js";
import { quoteAddress, quoteShort } from "./quote.js";

/**
 * @typedef {import("./actions.js").Page} Page
 * @typedef {import("./worlds.js").Session} Session
 * @typedef {(browser: import("./puppeteer.js").Browser) => string} Incident It is worded when it is over.
 */

const MAX_INCIDENTS = 10;
const MAX_TEXT_CHARS = 300;

/** @type {Incident[]} */
let incidents = [];
let untold = 0;

/** @type {WeakSet<Page>} */
const blocked = new WeakSet();

/** @param {Page} page */
export const hasOpenDialog = (page) => blocked.has(page);

/** @param {Incident} incident */
function add(incident) {
  if (incidents.length < MAX_INCIDENTS) {
    incidents.push(incident);
  } else {
    untold++;
  }
}

/** @type {(session: Session, page: Page) => void} */
function watchDialogs(session, page) {
  session.on("Page.javascriptDialogOpening", ({ type, message }) => {
    let outcome = "still open, so the page stands still";
    blocked.add(page);
    session.once("Page.javascriptDialogClosed", ({ result }) => {
      outcome = result
        ? "accepted"
        : type === "alert"
          ? "closed"
          : 'dismissed, as with Cancel. To go ahead, call page.once("dialog", (d) => d.accept()) and repeat the step';
      blocked.delete(page);
    });
    add(() => `Dialog: ${type} ${quoteShort(message, MAX_TEXT_CHARS)}, ${outcome}`);
  });
}

/** @type {(session: Session, page: Page) => void} */
export function watchIncidents(session, page) {
  watchDialogs(session, page);
  session.on("Page.downloadWillBegin", ({ suggestedFilename }) => {
    script.lastDownloadAt = Date.now();
    const outcome = isAwaitingDownload()
      ? "taken by browser.download"
      : "not saved; wrap the action as in browser.download(() => element.click())";
    add(() => `Download: ${quoteShort(suggestedFilename, MAX_TEXT_CHARS)}, ${outcome}`);
  });
}

/** @param {string} targetId */
export function notePopup(targetId) {
  add((browser) => {
    const target = browser.targets().find((each) => each._targetId === targetId);
    return target
      ? `Popup: ${quoteAddress(target.url())}, which is among await browser.pages()`
      : "Popup: one opened, and has closed";
  });
}

/**
 * @param {import("./puppeteer.js").Browser} browser
 * @returns {string[]} a line for each since forgetIncidents()
 */
export const listIncidents = (browser) => [
  ...incidents.map((incident) => incident(browser)),
  ...(untold > 0 ? [`And ${untold} more dialogs, popups or downloads`] : []),
];

export function forgetIncidents() {
  [incidents, untold] = [[], 0];
}
