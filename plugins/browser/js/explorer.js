// What lets an assistant see: browser.snapshot() and its kin, and the report that follows a script.

import { script } from "./actions.js";
import { forgetIncidents, listIncidents } from "./incidents.js";
import { observe } from "./observe.js";
import { timeLeft } from "./patience.js";
import { resolve, selectorFor } from "./references.js";
import { noteShown, writeReport } from "./report.js";
import { cutRest, settle } from "./settle.js";
import { headingOf, takeSnapshot, writeSnapshot } from "./snapshot.js";
import { requests } from "./traffic.js";

/**
 * @typedef {import("./actions.js").Page} Page
 * @typedef {import("../../../core/worker/js/modules/session-plugin.js").Outcome} Outcome
 * @typedef {{page?: Page, part?: number | "all"}} Options
 */

const MAX_REPORT_MS = 4000;

/** How long before the run's timeout the page is read, since afterwards nothing can be. */
const WARNING_MS = 1000;

/** The shortest timeout is a second, so a script that is quicker than this need not ask for its own. */
const FIRST_LOOK_MS = 250;

/** For a report to reach the daemon. */
const MARGIN_MS = 100;

/** For what follows the last report, such as storing the session. */
const ENDING_MS = 200;

/** @param {Page | Options} given */
function readOptions(given) {
  const { page, part = 1 } =
    "mainFrame" in Object(given)
      ? { page: /** @type {Page} */ (given) }
      : /** @type {Options} */ (given);
  const isPart = part === "all" || (Number.isInteger(part) && part >= 1);
  if (
    typeof given !== "object" ||
    !isPart ||
    (page !== undefined && !("mainFrame" in Object(page)))
  ) {
    throw new TypeError(
      'browser.snapshot takes { page, part }, where part is a number from 1, or "all".',
    );
  }
  return { page, part };
}

export class Explorer {
  #host;
  #browser;
  #getMainPage;

  /** The last that the script took, with its text. @type {{snapshot: import("./snapshot.js").Snapshot, text: string} | undefined} */
  #taken;

  /** @type {NodeJS.Timeout | undefined} */
  #alarm;

  /**
   * @param {import("./main.js").Host} host
   * @param {import("./puppeteer.js").Browser} browser before it has a page
   * @param {() => unknown} getMainPage
   */
  constructor(host, browser, getMainPage) {
    this.#host = host;
    this.#browser = browser;
    this.#getMainPage = getMainPage;
    observe(browser, () => this.#leaveAddress());
  }

  get #page() {
    return script.page?.isClosed() === false
      ? script.page
      : /** @type {Page} */ (this.#getMainPage());
  }

  /** What a tool finds on `browser`. */
  methods = {
    /** @param {Page | Options} [options] */
    snapshot: (options = {}) => this.#host.trace(() => this.#snapshot(options)),

    /** @param {string} reference */
    ref: (reference) => this.#host.trace(() => resolve(reference)),

    /** @param {string} reference */
    selectorFor: (reference) => this.#host.trace(() => selectorFor(this.#host, reference)),
  };

  /** @param {Page | Options} options */
  async #snapshot(options) {
    const { page = this.#page, part } = readOptions(options);
    script.page = page;
    await settle(this.#host);
    const snapshot = await takeSnapshot(page, page.getDefaultTimeout() || 2 ** 30);
    const text = [snapshot.heading, ...writeSnapshot(snapshot, part)].join("\n");
    this.#taken = { snapshot, text };
    return text;
  }

  /** In case the run is ended from outside, or by an uncaught error. */
  #leaveAddress() {
    if (script.isRunning && this.#page.url() !== "about:blank") {
      this.#host.setReport(headingOf(this.#page));
    }
  }

  /** @type {(occasion: "step" | "error" | "timeout", leftMs: number) => Promise<string | null>} */
  #writeReport(occasion, leftMs) {
    const ms = Math.min(MAX_REPORT_MS, leftMs - MARGIN_MS);
    return writeReport(this.#page, { occasion, incidents: listIncidents(this.#browser), ms });
  }

  /**
   * The run's clock stops while it waits for the user, so the time that is left is asked anew.
   * @param {number} delayMs
   */
  #watchTimeout(delayMs) {
    const alarm = setTimeout(async () => {
      const leftMs = await timeLeft(this.#host).catch(() => Infinity);
      const report = leftMs <= WARNING_MS && (await this.#writeReport("timeout", leftMs));
      if (this.#alarm === alarm && report) {
        this.#host.setReport(report);
      } else if (this.#alarm === alarm && leftMs > WARNING_MS && leftMs < Infinity) {
        this.#watchTimeout(leftMs - WARNING_MS * 0.8);
      }
    }, delayMs);
    this.#alarm = alarm.unref();
  }

  /** @param {boolean} keepsSandbox */
  begin(keepsSandbox) {
    Object.assign(script, { isRunning: true, keepsSandbox, actions: new Map() });
    this.#taken = undefined;
    requests.clear();
    forgetIncidents();
    this.#leaveAddress();
    this.#watchTimeout(FIRST_LOOK_MS);
  }

  async settle() {
    clearTimeout(this.#alarm);
    this.#alarm = undefined;
    script.isRunning = false;
    await settle(this.#host);
    await cutRest(this.#host);
  }

  /** @param {Outcome} outcome */
  async report({ hasFailed, value }) {
    if (!hasFailed && !script.keepsSandbox) {
      this.#host.setReport(null);
      return;
    }
    if (this.#taken && typeof value === "string" && value.includes(this.#taken.text)) {
      noteShown(this.#taken.snapshot);
    }
    this.#host.setReport(
      await this.#writeReport(
        hasFailed ? "error" : "step",
        (await timeLeft(this.#host)) - ENDING_MS,
      ),
    );
  }
}
