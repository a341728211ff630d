// @deeptask/sandbox

import { request } from "../runtime/bus.js";
import { refusal, withCallSite } from "../runtime/errors.js";
import { lazy } from "../runtime/native.js";
import { self } from "../runtime/script.js";
import { emit, progress } from "../runtime/step.js";

/**
 * @param {string} method
 * @param {unknown} key
 * @param {unknown} [value]
 */
function call(method, key, value) {
  return withCallSite(async () => {
    const result = await request(method, { key, value }).catch((failure) => {
      throw failure instanceof Error ? failure : refusal(failure.code, failure.message);
    });
    return result.value;
  });
}

/** @param {"state" | "vault"} store */
const openStore = (store) => ({
  /** @param {string} key */
  get: (key) => call(`${store}.get`, key),

  /** @type {(key: string, value: unknown) => Promise<void>} */
  set: (key, value) => call(`${store}.set`, key, value),

  /** @param {string} key */
  delete: (key) => call(`${store}.set`, key),
});

/**
 * @param {string} id
 * @param {string[] | null} methods null if the plugin is not installed, so that any call says so
 */
export function capability(id, methods) {
  /** @param {string} name */
  const method = (name) => (/** @type {unknown} */ options) =>
    lazy("capability").callCapability(`${id}.${name}`, options);

  return methods
    ? Object.fromEntries(methods.map((name) => [name, method(name)]))
    : new Proxy(
        {},
        {
          get: (_, name) =>
            typeof name === "string" && !["then", "toJSON"].includes(name)
              ? method(name)
              : undefined,
        },
      );
}

export const tool = {
  self,
  state: openStore("state"),
  secrets: openStore("vault"),

  /**
   * @param {number} done
   * @param {number} [total]
   * @param {string} [message]
   */
  progress(done, total, message) {
    if (!Number.isFinite(done)) {
      throw new TypeError("tool.progress(done, total?, message?) takes a number first");
    }
    progress.ownedBy = self.taskId;
    emit("progress", { progress: done, total, message });
  },

  /**
   * @param {unknown} title
   * @param {unknown} [body]
   */
  notify(title, body = "") {
    try {
      emit("notification", { title: String(title), body: String(body) });
    } catch {
      // A notification is never worth failing a run for.
    }
  },
};
