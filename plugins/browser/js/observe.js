// Connects what follows a script's doings to Puppeteer: actions.js, traffic.js and incidents.js.

import { CDPSessionEvent } from "puppeteer-core/internal/api/CDPSession.js";
import { Connection } from "puppeteer-core/internal/cdp/Connection.js";
import { FrameManager } from "puppeteer-core/internal/cdp/FrameManager.js";
import { noteCommand, pagesBySession, script } from "./actions.js";
import { hearOfDownloads } from "./downloads.js";
import { notePopup, watchIncidents } from "./incidents.js";
import { wrap } from "./puppeteer.js";
import { PATIENCE_MS, awaitPopup, forgetTraffic, watchTraffic } from "./traffic.js";
import { installWatchers } from "./worlds.js";

/**
 * @typedef {import("./puppeteer.js").Browser} Browser
 * @typedef {import("./worlds.js").Session} Session
 */

/**
 * Resolves once the popup has its document. From then on it settles as the script's own pages do.
 * @type {(browser: Browser, targetId: string) => Promise<void>}
 */
async function adoptPopup(browser, targetId) {
  const firstAt = Date.now();
  const target = await browser.waitForTarget((each) => Object(each)._targetId === targetId, {
    timeout: PATIENCE_MS,
  });
  const page = await target.page();
  if (page) {
    script.actions.set(/** @type {import("./actions.js").Page} */ (page), { firstAt });
  }
}

/** @type {(browser: Browser, session: Session, targetId: string) => void} */
function onPopup(browser, session, targetId) {
  notePopup(targetId);

  // Puppeteer would do this only once the script asks for the page, and miss its first request.
  session.send("Network.enable").catch(() => {});
  awaitPopup(session, targetId, adoptPopup(browser, targetId));
}

/** @type {(browser: Browser, session: Session) => void} */
function watch(browser, session) {
  watchTraffic(session);
  session.on(
    "Target.attachedToTarget",
    ({ sessionId, targetInfo: { type, openerId, targetId } }) => {
      const attached = browser._connection.session(sessionId);
      if (attached && type === "page" && openerId) {
        onPopup(browser, attached, targetId);
      }
    },
  );
}

/**
 * Call before Puppeteer has made a page.
 * @param {Browser} browser
 * @param {() => void} onNavigated
 */
export function observe(browser, onNavigated) {
  const connection = browser._connection;
  hearOfDownloads(browser).catch(() => {});
  connection._sessions.forEach((session) => watch(browser, session));
  connection.on(CDPSessionEvent.SessionAttached, (session) => watch(browser, session));
  connection.on(CDPSessionEvent.SessionDetached, (session) => {
    forgetTraffic(session);
    pagesBySession.delete(session.id());
  });

  wrap(
    Connection.prototype,
    "_rawSend",
    (send, _, callbacks, method, params, sessionId, options) => {
      noteCommand(method, params, sessionId);
      const answer = send(callbacks, method, params, sessionId, options);

      // page.click ends with this, which a page does not answer while the click's navigation lasts.
      if (method === "Runtime.releaseObject") {
        answer.catch(() => {});
        return Promise.resolve({});
      }
      return answer;
    },
  );

  // It runs for each page, and for each frame that is in another process, before their scripts do.
  wrap(FrameManager.prototype, "initialize", (initialize, frames, session, frame) => {
    const initialized = initialize(session, frame);
    const page = frames.page();
    if (!frame) {
      page.on("framenavigated", onNavigated);
    }
    pagesBySession.set(session.id(), page);
    watchIncidents(session, page);
    installWatchers(session);
    return initialized;
  });
}
