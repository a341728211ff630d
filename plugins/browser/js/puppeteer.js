// puppeteer-core, fitted to the sandbox's files, network and errors.

import { createWriteStream } from "node:fs";
import fs from "node:fs/promises";
import { Browser as BaseBrowser } from "puppeteer-core/internal/api/Browser.js";
import { BrowserContext } from "puppeteer-core/internal/api/BrowserContext.js";
import { ElementHandle } from "puppeteer-core/internal/api/ElementHandle.js";
import { Frame } from "puppeteer-core/internal/api/Frame.js";
import { Locator } from "puppeteer-core/internal/api/locators/locators.js";
import { Page } from "puppeteer-core/internal/api/Page.js";
import { CdpBrowser } from "puppeteer-core/internal/cdp/Browser.js";
import { _connectToCdpBrowser } from "puppeteer-core/internal/cdp/BrowserConnector.js";
import { Connection } from "puppeteer-core/internal/cdp/Connection.js";
import { CdpElementHandle } from "puppeteer-core/internal/cdp/ElementHandle.js";
import { CdpFrame } from "puppeteer-core/internal/cdp/Frame.js";
import { CdpPage } from "puppeteer-core/internal/cdp/Page.js";
import { environment } from "puppeteer-core/internal/environment.js";
import { admitNewContexts, divertsDownloads } from "./downloads.js";
import { navigate } from "./navigation.js";
import { stageUploads } from "./uploads.js";

/**
 * @typedef {CdpBrowser} Browser
 * @typedef {import("./main.js").Host} Host
 */

/** The classes whose methods wait, or look for elements. */
const TRACED = [
  BaseBrowser,
  BrowserContext,
  Page,
  CdpPage,
  Frame,
  CdpFrame,
  ElementHandle,
  CdpElementHandle,
  Locator,
];

/**
 * @param {any} prototype
 * @param {string} name
 * @param {(original: (...args: any[]) => any, self: any, ...args: any[]) => unknown} replacement
 */
export function wrap(prototype, name, replacement) {
  const original = prototype[name];

  /** @type {(this: unknown, ...args: unknown[]) => unknown} */
  const value = function (...args) {
    return replacement(original.bind(this), this, ...args);
  };
  Object.defineProperty(prototype, name, { value, writable: true, configurable: true });
}

/**
 * Makes a failure point at the tool's line, as V8's stack traces do across await.
 * @type {(host: Host, prototype: object) => void}
 */
function traceCalls(host, prototype) {
  for (const [name, { value }] of Object.entries(Object.getOwnPropertyDescriptors(prototype))) {
    if (typeof value === "function" && !/^(_|constructor$)/.test(name)) {
      wrap(prototype, name, (original, _, ...args) => {
        const result = original(...args);
        if (!(result instanceof Promise)) {
          return result;
        }
        const writes = ["pdf", "screenshot"].includes(name) && Object(args[0]).path;
        return host.trace(() => (writes ? host.complete(name, () => result) : result));
      });
    }
  }
}

/**
 * With no listener for these, Puppeteer would wait until the run's timeout.
 * @type {(host: Host, type: string, event: any) => void}
 */
function handleUnheard(host, type, event) {
  if (type === "dialog") {
    (event.type() === "beforeunload" ? event.accept() : event.dismiss()).catch(() => {});
  } else if (type === "error") {
    host.fail(host.refusal("tool_error", "A page crashed in the browser. Try again."));
  }
}

function fitDownloads() {
  const advice =
    'In place of setDownloadBehavior, use: const path = await browser.download(() => page.click("a"))';

  wrap(Connection.prototype, "_rawSend", (send, _, callbacks, method, params, ...rest) =>
    divertsDownloads(method, params)
      ? Promise.reject(new Error(advice))
      : send(callbacks, method, params, ...rest),
  );
  wrap(CdpBrowser.prototype, "createBrowserContext", async (create, browser, options) => {
    const context = await create(options);
    await admitNewContexts(browser);
    return context;
  });
}

/** @param {Host} host */
function fit(host) {
  Object.assign(environment.value, {
    readFile: fs.readFile,
    writeFile: fs.writeFile,
    openFileForWriting: (/** @type {string} */ path) => fs.open(path, "w"),
    createWriteStream,
    mkdir: fs.mkdir,
  });

  wrap(CdpFrame.prototype, "goto", (goto, frame, url, options) =>
    navigate(host, frame, url, () => goto(url, options)),
  );
  wrap(CdpElementHandle.prototype, "uploadFile", async (uploadFile, _, ...paths) =>
    uploadFile(...(await stageUploads(host, paths))),
  );
  for (const { prototype } of TRACED) {
    traceCalls(host, prototype);
  }
  wrap(CdpPage.prototype, "emit", (emit, page, type, event) =>
    page.listenerCount(type) > 0
      ? emit(type, event)
      : (handleUnheard(host, type, event), emit(type, event)),
  );
}

/**
 * @param {Host} host
 * @param {import("./transport.js").Transport} transport
 */
export function attach(host, transport) {
  fit(host);
  fitDownloads();

  // Only the run's timeout bounds a command.
  return _connectToCdpBrowser(transport, "", { protocolTimeout: 0 }, () => undefined);
}
