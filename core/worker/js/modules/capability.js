// Calls to a capability plugin: bytes go out and come back as blobs, and a failure is a result.

import { Call, request } from "../runtime/bus.js";
import { viewBytes } from "../runtime/bytes.js";
import { noteFailedCall, refusal } from "../runtime/errors.js";
import { lazy, native } from "../runtime/native.js";
import { underWay } from "../runtime/pending.js";
import { Places } from "../runtime/places.js";
import { prepareObjectCheck } from "../runtime/schema.js";
import { self } from "../runtime/script.js";
import { emit, failStep, isFinishing, progress } from "../runtime/step.js";

/**
 * @typedef {object} Traits of a method
 * @property {boolean} [writes] it has outputs, and so is finished also if nobody awaits it
 * @property {boolean} [marksDates] it must tell a Date from a string, and NaN from null
 */

/** As SB_MAX_FRAME_DATA_BYTES. */
const PIECE_BYTES = 1 << 20;

/** A tool may start any number of calls at once; this many are under way. */
const places = new Places(32);
let openCalls = 0;

/** A run's progress must rise, so a call's comes on top of that of the calls before it. */
let earlier = { taskId: "", progress: 0 };

/** @type {(method: string, id: number) => Promise<Uint8Array>} */
async function takeBlob(method, id) {
  const { fd, size } = await request("blobs.take", { for: method, id });
  try {
    const bytes = lazy("node-buffer").Buffer.alloc(size);
    for (let done = 0, length = 1; done < size && length > 0; done += length) {
      length = native.readAt(fd, done, bytes.subarray(done));
    }
    return bytes;
  } finally {
    native.close(fd);
  }
}

/**
 * @param {string} method
 * @param {Uint8Array} bytes
 * @param {number[]} sent gets the blob's id
 */
async function sendBlob(method, bytes, sent) {
  const { id } = await request("blobs.append", { for: method }, bytes.subarray(0, PIECE_BYTES));
  sent.push(id);
  for (let done = PIECE_BYTES; done < bytes.length; done += PIECE_BYTES) {
    await request("blobs.append", { for: method, id }, bytes.subarray(done, done + PIECE_BYTES));
  }
  return id;
}

/**
 * @typedef {object} Found what the options hold that JSON cannot
 * @property {{source: any, standIn: {$bytes?: number}}[]} bytes
 * @property {number} nulled how many values it turns into null
 */

/** @param {unknown} value */
const becomesNull = (value) =>
  typeof value === "number"
    ? !Number.isFinite(value)
    : value instanceof Date && Number.isNaN(value.getTime());

/**
 * A copy of the options with a stand-in for each run of bytes.
 * @param {any} value
 * @param {Found} found
 * @param {boolean} [marksDates]
 * @returns {unknown}
 */
function withoutBytes(value, found, marksDates) {
  if (marksDates && value instanceof Date) {
    return { date: value.toJSON() ?? `${value}` };
  }
  if (becomesNull(value)) {
    found.nulled++;
  }
  if (typeof value !== "object" || value === null) {
    return value;
  }
  if (viewBytes(value) || typeof value.arrayBuffer === "function") {
    return found.bytes[found.bytes.push({ source: value, standIn: {} }) - 1].standIn;
  }
  if (Array.isArray(value)) {
    return value.map((item) => withoutBytes(item, found, marksDates));
  }
  return "toJSON" in value
    ? value
    : Object.fromEntries(
        Object.entries(value).map(([key, item]) => [key, withoutBytes(item, found, marksDates)]),
      );
}

/** @param {(string | number)[]} path from an option's name on */
const namePlace = (path) =>
  path.map((key, i) => (i === 0 ? key : `[${JSON.stringify(key)}]`)).join("");

/**
 * @param {any} value
 * @returns {Iterable<[string | number, unknown]>} the members that JSON takes from it
 */
function membersOf(value) {
  if (typeof value !== "object" || value === null || viewBytes(value) || "toJSON" in value) {
    return [];
  }
  return Array.isArray(value) ? value.entries() : Object.entries(value);
}

/**
 * @param {unknown} value
 * @param {(string | number)[]} path to it
 * @returns {string | undefined} the place of the first value that becomes null, and what it is
 */
function describeNulled(value, path) {
  for (const [key, item] of membersOf(value)) {
    const first = describeNulled(item, [...path, key]);
    if (first) {
      return first;
    }
  }
  return becomesNull(value) ? `${namePlace(path)}, which is ${value}` : undefined;
}

/**
 * Refuses what JSON would turn into null, an empty object or nothing. Below an option's own members,
 * undefined counts as left out.
 * @param {any} value
 * @param {(string | number)[]} path to it, from the option's name on
 */
function checkExact(value, path) {
  const isCollection = value instanceof Map || value instanceof Set;
  if (
    isCollection ||
    ["function", "symbol", "bigint"].includes(typeof value) ||
    (typeof value === "number" && !Number.isFinite(value)) ||
    (value === undefined && path.length === 2)
  ) {
    const what =
      value === undefined || typeof value === "number" ? value : `a ${value.constructor.name}`;
    const remedy = isCollection ? "a plain object or a list" : "a value, or null for none";
    throw new TypeError(`${namePlace(path)} is ${what}. Give ${remedy}.`);
  }
  for (const [key, item] of membersOf(value)) {
    path.push(key);
    checkExact(item, path);
    path.pop();
  }
}

/**
 * The tool's callbacks run one after the other, and one that throws stops the call.
 * @param {string} method
 * @param {object} params
 * @param {Record<string, any>} options as the tool gave them
 * @param {Record<string, unknown>} heard gets the strings of each kind of event, joined
 * @returns {Promise<any>}
 */
function invoke(method, params, options, heard) {
  /** @type {AbortSignal | undefined} */
  const signal = options.signal;
  const base = earlier.taskId === self.taskId ? earlier.progress : 0;
  let callbacks = Promise.resolve();
  return new Promise((resolve, reject) => {
    const cancel = () => call.cancel();
    const call = new Call(method, params, {
      event(name, event) {
        if (name === "emit") {
          const key = `on${event.name[0].toUpperCase()}${event.name.slice(1)}`;
          if (typeof event.value === "string") {
            heard[event.name] = `${heard[event.name] ?? ""}${event.value}`;
          }
          callbacks = callbacks.then(() => options[key]?.(event.value));
          callbacks.catch((error) => {
            cancel();
            reject({ code: "tool_error", message: `${key} threw ${error}` });
          });
        } else if (openCalls === 1 && progress.ownedBy !== self.taskId) {
          const total = event.total && base + event.total;
          earlier = { taskId: `${self.taskId}`, progress: total ?? base + event.progress };
          emit("progress", { progress: base + event.progress, total, message: method });
        }
      },
      done(failure, result) {
        signal?.removeEventListener("abort", cancel);
        callbacks.then(() => (failure ? reject(failure) : resolve(result)), reject);
      },
    });
    signal?.addEventListener("abort", cancel);
  });
}

/**
 * @param {string} method
 * @param {Record<string, any>} options
 * @param {object} params
 * @param {Found} found
 * @param {Record<string, unknown>} heard
 */
async function exchange(method, options, params, found, heard) {
  /** @type {number[]} */
  const sent = [];
  try {
    for (const { source, standIn } of found.bytes) {
      standIn.$bytes = await sendBlob(
        method,
        viewBytes(source) ?? new Uint8Array(await source.arrayBuffer()),
        sent,
      );
    }
    options.signal?.throwIfAborted();
    const { files, data, blob, blobs } = await invoke(method, params, options, heard);
    if (blob !== undefined) {
      data.bytes = await takeBlob(method, blob);
    }
    for (const { name, id } of blobs ?? []) {
      (data.outputs ??= []).push({ name, bytes: await takeBlob(method, id) });
    }
    return { files, data: blobs ? { outputs: [], ...data } : data };
  } catch (failure) {
    // A call that was refused has not used them up.
    await Promise.allSettled(
      sent.map((id) =>
        request("blobs.take", { for: method, id }).then(({ fd }) => native.close(fd)),
      ),
    );
    throw failure;
  }
}

/** @param {string[]} files */
const describeFiles = (files) =>
  files.length === 0
    ? "Done."
    : `Wrote ${files.length === 1 ? files[0] : `${files.length} files`}.`;

/**
 * The option `schema` as JSON Schema, which zod can make of its own.
 * @param {Record<string, any>} options
 */
const withPlainSchema = (options) =>
  options.schema?.toJSONSchema
    ? { ...options, schema: options.schema.toJSONSchema({ io: "input" }) }
    : options;

/**
 * @param {string} method
 * @param {Traits} traits
 * @param {any} [options]
 */
export async function callCapability(method, { writes, marksDates }, options = {}) {
  /** @type {{files: string[], data: Record<string, unknown>}} what a failure still gives */
  let kept = { files: [], data: {} };

  /** @type {import("../runtime/pending.js").Active} */
  const active = {
    get activity() {
      /** @type {"work" | "request"} */
      const kind = writes ? "work" : "request";
      return options?.signal?.aborted ? undefined : { kind, name: method };
    },
  };
  underWay.add(active);
  openCalls++;
  try {
    if (typeof options !== "object" || options === null || viewBytes(options)) {
      throw new TypeError(
        `${method} takes one object of options, such as { input: "/Documents/a" }.`,
      );
    }

    for (const [key, value] of Object.entries(options)) {
      if (/^on[A-Z]/.test(key) && value && typeof value !== "function") {
        throw new TypeError(`${key} must be a function.`);
      }
      if (marksDates && key !== "signal" && typeof value !== "function") {
        checkExact(value, [key]);
      }
    }

    /** @type {Found} */
    const found = { bytes: [], nulled: 0 };
    const params = Object.fromEntries(
      Object.entries(withPlainSchema(options))
        .filter(([key, value]) => key !== "signal" && value !== null)
        .map(([key, value]) => [
          key,
          typeof value === "function" || withoutBytes(value, found, marksDates),
        ]),
    );
    const checkObject =
      params.schema instanceof Object ? prepareObjectCheck(params.schema) : undefined;
    const {
      files,
      data: { message, errorCode, ...data },
    } = await places.run(() => exchange(method, options, params, found, kept.data), options.signal);

    const { object, ...unchecked } = data;
    kept = { files, data: unchecked };
    if (errorCode !== undefined) {
      throw Object.assign(new Error(message), { code: errorCode });
    }
    if (object !== undefined) {
      checkObject?.(object);
      data.object = options.schema?.toJSONSchema ? await options.schema.parseAsync(object) : object;
    }

    const outcome = message ?? describeFiles(files);
    if (found.nulled === 0) {
      return { files, data, isError: false, message: outcome };
    }
    const loss =
      `Values that were left empty, since they are NaN, infinite or an invalid Date: ` +
      `${found.nulled}. The first is ${describeNulled(params, [])}.`;
    emit("notice", `${method}: ${loss}`);
    return { files, data, isError: false, message: `${outcome} ${loss}` };
  } catch (failure) {
    const { code = "invalid_arguments", message: cause } = Object(failure);
    const message = options?.signal?.aborted
      ? "cancelled: The call was cancelled."
      : `${code}: ${cause}`;
    emit("failure", `${method}: ${message}`);
    const result = noteFailedCall({ ...kept, isError: true, message });

    // A failure is a result, and main() is no longer there to look at it.
    if (writes && isFinishing() && !options?.signal?.aborted) {
      failStep(refusal("tool_error", `${method} failed after main() had returned: ${message}`));
    }
    return result;
  } finally {
    underWay.delete(active);
    openCalls--;
  }
}
