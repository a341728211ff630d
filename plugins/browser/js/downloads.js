// browser.download(): Chromium saves to its own /tmp, and the file then moves to /Downloads.

import { Buffer } from "node:buffer";
import fs from "node:fs/promises";
import { parse } from "node:path";

/**
 * @typedef {import("./main.js").Host} Host
 * @typedef {import("./puppeteer.js").Browser} Browser
 * @typedef {{guid: string, suggestedFilename: string}} Begun
 */

/** As in transfers.c. */
const STAGING = "/tmp/downloads";
const FOLDER = "/Downloads";
const PIECE_BYTES = 1 << 20;
const MAX_NAME_BYTES = 255;
const BEGIN_TIMEOUT_MS = 30_000;

/** A download does not say what caused it, so one action at a time waits for its own to begin. */
let turn = Promise.resolve();

/**
 * At other times a page may not download, since that takes memory.
 * @type {(browser: Browser, behavior: "allowAndName" | "deny") => Promise<unknown>}
 */
const setBehavior = (browser, behavior) =>
  Promise.all(
    browser.browserContexts().map(({ id }) =>
      browser._connection.send("Browser.setDownloadBehavior", {
        behavior,
        browserContextId: id,
        downloadPath: STAGING,
        eventsEnabled: true,
      }),
    ),
  );

/** @type {(browser: Browser, action: () => unknown, timeout: number) => Promise<Begun>} */
async function begin(browser, action, timeout) {
  const { promise, resolve, reject } = Promise.withResolvers();
  const late = () =>
    reject(new Error(`No download began within ${timeout} ms. Check that the action starts one.`));
  const timer = timeout > 0 ? setTimeout(late, timeout) : undefined;

  browser._connection.on("Browser.downloadWillBegin", resolve);
  try {
    await setBehavior(browser, "allowAndName");

    // goto() fails so if its URL turns out to be a download.
    Promise.try(action).catch((error) => /net::ERR_ABORTED/.test(error?.message) || reject(error));
    return await promise;
  } finally {
    clearTimeout(timer);
    browser._connection.off("Browser.downloadWillBegin", resolve);
  }
}

/**
 * @param {Host} host
 * @param {number} fd
 */
function* read(host, fd) {
  for (let position = 0, length = 1; length > 0; position += length) {
    const piece = new Uint8Array(PIECE_BYTES);
    length = host.readAt(fd, position, piece);
    yield piece.subarray(0, length);
  }
}

/**
 * Shortens a name that no file system would take, and keeps its extension.
 * @type {(suggested: string, copy: number) => string}
 */
function nameOf(suggested, copy) {
  const { name, ext } = parse(suggested || "download");
  const [stem, end] = Buffer.byteLength(ext) < MAX_NAME_BYTES / 2 ? [name, ext] : [suggested, ""];
  const tail = copy > 0 ? ` (${copy})${end}` : end;
  const room = new Uint8Array(MAX_NAME_BYTES - Buffer.byteLength(tail));
  return stem.slice(0, new TextEncoder().encodeInto(stem, room).read) + tail;
}

/** @type {(host: Host, begun: Begun) => Promise<string>} */
async function save(host, { guid, suggestedFilename }) {
  const { fd } = await host.call("browser.take", { guid });
  try {
    for (let copy = 0; ; copy++) {
      const path = `${FOLDER}/${nameOf(suggestedFilename, copy)}`;
      try {
        await fs.writeFile(path, read(host, fd), { flag: "wx" });
        return path;
      } catch (error) {
        if (Object(error).code !== "EEXIST") {
          throw error;
        }
      }
    }
  } finally {
    host.close(fd);
  }
}

let active = 0;

export const isAwaitingDownload = () => active > 0;

/**
 * Until this, Chromium drops a download without a word.
 * @param {Browser} browser
 */
export const hearOfDownloads = (browser) => setBehavior(browser, "deny");

/**
 * For a context that is made while a download is awaited.
 * @param {Browser} browser
 */
export const admitNewContexts = (browser) => active > 0 && setBehavior(browser, "allowAndName");

/**
 * Chromium would accept a folder of the tool's, which it cannot see, and save nothing.
 * @type {(method: string, params?: {behavior?: string, downloadPath?: string}) => boolean}
 */
export const divertsDownloads = (method, params) =>
  method.endsWith(".setDownloadBehavior") &&
  /^allow/.test(params?.behavior ?? "") &&
  params?.downloadPath !== STAGING;

/** @type {(host: Host, browser: Browser, action: () => unknown, options?: {timeout?: number}) => Promise<string>} */
export async function download(host, browser, action, { timeout = BEGIN_TIMEOUT_MS } = {}) {
  if (typeof action !== "function") {
    throw new TypeError('browser.download takes a function, such as () => page.click("a")');
  }

  // Refuses a tool that may not write, before anything is clicked.
  await fs.mkdir(FOLDER, { recursive: true });

  /** @type {Record<string, PromiseWithResolvers<string>>} */
  const endings = {};

  /** @param {string} guid */
  const ending = (guid) => (endings[guid] ??= Promise.withResolvers());

  /** @param {{guid: string, state: string}} progress */
  const onProgress = ({ guid, state }) => state === "inProgress" || ending(guid).resolve(state);

  const beginning = turn.then(() => begin(browser, action, timeout));
  turn = beginning.then(ignore, ignore);
  active++;
  browser._connection.on("Browser.downloadProgress", onProgress);
  try {
    const begun = await beginning;
    if ((await ending(begun.guid).promise) !== "completed") {
      throw new Error(`The download of ${begun.suggestedFilename} broke off. Try again.`);
    }
    return await save(host, begun);
  } finally {
    browser._connection.off("Browser.downloadProgress", onProgress);
    if (--active === 0) {
      await setBehavior(browser, "deny");
    }
  }
}

function ignore() {}
