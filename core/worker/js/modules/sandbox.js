// @deeptask/sandbox

import { request } from "../runtime/bus.js";
import { refusal, withCallSite } from "../runtime/errors.js";
import { lazy } from "../runtime/native.js";
import { self } from "../runtime/script.js";
import { emit, progress } from "../runtime/step.js";

/**
 * @param {string} method
 * @param {object} params
 * @param {string} member of the result
 */
function call(method, params, member = "value") {
  return withCallSite(async () => {
    const result = await request(method, params).catch((failure) => {
      throw failure instanceof Error ? failure : refusal(failure.code, failure.message);
    });
    return result[member];
  });
}

/** @param {"state" | "vault"} store */
const openStore = (store) => ({
  /** @param {string} key */
  get: (key) => call(`${store}.get`, { key }),

  /** @type {(key: string, value: unknown) => Promise<void>} */
  set: (key, value) => call(`${store}.set`, { key, value }),

  /** @param {string} key */
  delete: (key) => call(`${store}.set`, { key }),
});

/** @param {(name: string) => unknown} get */
const anyMember = (get) =>
  new Proxy(
    {},
    {
      get: (_, name) =>
        typeof name === "string" && !["then", "toJSON"].includes(name) ? get(name) : undefined,
    },
  );

/**
 * @param {string} id
 * @param {string} line of metadata that grants it
 */
function sessionPlugin(id, line) {
  const refuse = () => {
    throw refusal(
      "permission_denied",
      self.taskId && !(id in lazy("session-plugin").prepared)
        ? `This tool may not use ${id}. Add to its metadata: ${line}, or capabilities: ["default", "${id}"]`
        : "Top-level code has no permissions. Move this call into main().",
    );
  };

  return anyMember((name) => {
    const { prepared } = lazy("session-plugin");
    const member = prepared[id]?.[name];

    // A method may be taken at the top level, and called in main().
    return prepared[id] && typeof member !== "function"
      ? member
      : (/** @type {unknown[]} */ ...args) =>
          prepared[id] ? prepared[id][name](...args) : refuse();
  });
}

/**
 * @param {string} id
 * @param {Record<string, import("./capability.js").Traits> | string | null} methods null if the plugin is not installed, so that any call says so
 */
export function capability(id, methods) {
  if (typeof methods === "string") {
    return sessionPlugin(id, methods);
  }
  /** @param {string} name */
  const method = (name) => (/** @type {unknown} */ options) =>
    lazy("capability").callCapability(`${id}.${name}`, methods?.[name] ?? {}, options);

  return methods
    ? Object.fromEntries(Object.keys(methods).map((name) => [name, method(name)]))
    : anyMember(method);
}

export const tools = {
  /** @param {Parameters<typeof import("./tool-calls.js").callTool>} args */
  call: (...args) => lazy("tool-calls").callTool(...args),
};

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
   * @param {{message: string, choices?: string[], secret?: boolean} | string} question
   * @returns {Promise<string>}
   */
  ask: (question) =>
    call(
      "questions.ask",
      typeof question === "object" ? { ...question } : { message: question },
      "answer",
    ),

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
