// Talks to the registry, and picks versions as npm does.

import pickManifest from "npm-pick-manifest";
import { refusal } from "sunaba:service";

const DAY_MS = 24 * 60 * 60 * 1000;
const SHORT_FORM = "application/vnd.npm.install-v1+json; q=1.0, application/json; q=0.8";
const TRIES = 3;
const SILENCE_MS = 30_000;

/** @param {string} message */
export const invalid = (message) => refusal("invalid_tool", message);

/**
 * A download may take long, but not stand still: others wait for their turn behind it.
 * @param {string} url
 * @param {string} accept
 */
async function tryDownload(url, accept) {
  const aborter = new AbortController();
  const giveUp = () =>
    aborter.abort(Object.assign(new Error("It has stopped answering"), { isFinal: true }));
  let timer = setTimeout(giveUp, SILENCE_MS);

  try {
    const response = await fetch(url, { headers: { accept }, signal: aborter.signal });
    if (response.status === 404) {
      return undefined;
    }
    if (!response.ok) {
      throw Object.assign(new Error(`It answered ${response.status}`), {
        isFinal: response.status < 500 && response.status !== 429,
      });
    }

    const chunks = [];
    for await (const chunk of Object(response.body ?? [])) {
      clearTimeout(timer);
      timer = setTimeout(giveUp, SILENCE_MS);
      chunks.push(chunk);
    }
    return Buffer.concat(chunks);
  } finally {
    clearTimeout(timer);
  }
}

/**
 * @param {string} url
 * @param {string} accept
 * @returns {Promise<Uint8Array | undefined>} nothing if it is not there
 */
export async function download(url, accept) {
  for (let tried = 1; ; tried++) {
    try {
      return await tryDownload(url, accept);
    } catch (error) {
      const { code, message, cause, isFinal } = Object(error);
      if (code === "network_denied" || code === "invalid_config") {
        throw refusal(code, `Cannot reach the registry of packages. ${message}`);
      }
      if (isFinal || tried === TRIES) {
        throw refusal(
          "tool_error",
          `Cannot get ${url} from the registry of packages: ${cause?.message ?? message}. Try again, or have the user check packages.registry.`,
        );
      }
      await new Promise((resolve) => setTimeout(resolve, 300 * tried));
    }
  }
}

export class Registry {
  #url;
  #minAgeDays;
  #cutOff;
  /** @type {Map<string, Promise<any>>} */
  #packuments = new Map();

  /** @param {import("./main.js").Settings} settings */
  constructor({ registry, minAgeDays }) {
    this.#url = registry.replace(/\/*$/, "/");
    this.#minAgeDays = minAgeDays;
    this.#cutOff = Date.now() - minAgeDays * DAY_MS;
  }

  /**
   * @param {string} name
   * @param {string} accept
   */
  async #fetch(name, accept) {
    const bytes = await download(this.#url + name.replace("/", "%2f"), accept);
    try {
      return bytes && JSON.parse(new TextDecoder().decode(bytes));
    } catch {
      throw refusal(
        "invalid_config",
        `${this.#url} does not answer as a registry of packages does. Have the user check packages.registry.`,
      );
    }
  }

  /**
   * The short form has no times of release. They are not needed if nothing has changed since the cut-off.
   * @param {string} name
   */
  async #describe(name) {
    const short = await this.#fetch(name, SHORT_FORM);
    if (
      !short ||
      this.#minAgeDays === 0 ||
      (!short.time && Date.parse(short.modified) <= this.#cutOff)
    ) {
      return short && { ...short, time: undefined };
    }

    // npm takes a version without a time for an old one.
    const { time = {} } = short.time
      ? short
      : ((await this.#fetch(name, "application/json")) ?? {});
    const now = new Date().toISOString();
    return {
      ...short,
      time: Object.fromEntries(
        Object.keys(short.versions ?? {}).map((version) => [version, time[version] ?? now]),
      ),
    };
  }

  /** @param {string} name */
  prefetch(name) {
    if (!this.#packuments.has(name)) {
      const packument = this.#describe(name);
      packument.catch(() => {});
      this.#packuments.set(name, packument);
    }
    return this.#packuments.get(name);
  }

  /**
   * @param {string} name
   * @param {string} range or a tag
   * @returns {Promise<any>} the manifest of a version
   */
  async pick(name, range) {
    const packument = await this.prefetch(name);
    if (!packument) {
      throw invalid(`The registry has no package ${name}. Check the name.`);
    }

    /** @param {number} [before] */
    const tryPicking = (before) => {
      try {
        return pickManifest({ ...packument, name }, range, { before, nodeVersion: "24.0.0" });
      } catch {
        return undefined;
      }
    };
    const manifest = tryPicking(this.#cutOff);
    if (manifest) {
      return manifest;
    }

    throw invalid(
      tryPicking()
        ? `No version of ${name} that matches ${range} is known to be ${this.#minAgeDays} days old. A new release may be an attack that has yet to be found. Name an older one, or the user can lower packages.min-age-days.`
        : `No version of ${name} matches ${range}. The latest is ${packument["dist-tags"]?.latest}.`,
    );
  }
}
