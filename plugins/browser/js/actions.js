// What the script has done to which page, as its commands to Chromium tell.

import { OWN_GROUP } from "./worlds.js";

/**
 * @typedef {import("puppeteer-core/internal/cdp/Page.js").CdpPage} Page
 * @typedef {{firstAt: number, lastInputAt?: number}} Actions by Date.now(), which a page shares
 */

const NAVIGATES = /^Page\.(navigate|reload|navigateToHistoryEntry|setDocumentContent)$/;
const RUNS_CODE = /^Runtime\.(evaluate|callFunctionOn)$/;

/** @type {Map<string | undefined, Page>} */
export const pagesBySession = new Map();

/**
 * Puppeteer's own mainFrame() throws while a page is being set up.
 * @type {(session: import("./worlds.js").Session, frameId: string | undefined) => boolean}
 */
export const isMainFrame = (session, frameId) =>
  frameId !== undefined && pagesBySession.get(session.id())?.target()._targetId === frameId;

/** The script that is running, or that ran last. */
export const script = {
  isRunning: false,
  keepsSandbox: false,
  lastDownloadAt: 0,

  /** @type {Map<Page, Actions>} */
  actions: new Map(),

  /** The page that it, or an earlier one, used last. @type {Page | undefined} */
  page: undefined,
};

/** @type {(method: string, params: any, sessionId: string | undefined) => void} */
export function noteCommand(method, params, sessionId) {
  const page = script.isRunning ? pagesBySession.get(sessionId) : undefined;
  const [isInput, navigates] = [method.startsWith("Input."), NAVIGATES.test(method)];
  if (
    !page ||
    !(isInput || navigates || RUNS_CODE.test(method)) ||
    params?.objectGroup === OWN_GROUP
  ) {
    return;
  }

  script.page = page;
  if (navigates && !script.keepsSandbox) {
    // What a page does of itself as it loads matters only if a later script will see it.
    script.actions.delete(page);
    return;
  }
  const actions = script.actions.get(page) ?? { firstAt: Date.now() };
  script.actions.set(page, isInput ? { ...actions, lastInputAt: Date.now() } : actions);
}
