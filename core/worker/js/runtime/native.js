// The C and C++ side. Only built-in modules have import.meta.native.

/**
 * The files of ../modules, each of which is evaluated on first use.
 * @typedef {{
 *   blob: typeof import("../modules/blob.js"),
 *   "form-data": typeof import("../modules/form-data.js"),
 *   "form-parser": typeof import("../modules/form-parser.js"),
 *   base64: typeof import("../modules/base64.js"),
 *   "node-buffer": typeof import("../node/buffer.js"),
 *   "dom-exception": typeof import("../modules/dom-exception.js"),
 *   encoding: typeof import("../modules/encoding.js"),
 *   "encoding-full": typeof import("../modules/encoding-full.js"),
 *   events: typeof import("../modules/events.js"),
 *   fetch: typeof import("../modules/fetch.js"),
 *   idna: typeof import("../modules/idna.js"),
 *   inspect: typeof import("../modules/inspect.js"),
 *   "schema-refs": typeof import("../modules/schema-refs.js"),
 *   streams: typeof import("../modules/streams.js"),
 *   uploads: typeof import("../modules/uploads.js"),
 *   url: typeof import("../modules/url.js"),
 * }} Modules
 */

/**
 * @typedef {object} Native
 * @property {(file: string) => any} importBuiltin
 * @property {(source: string, file: string) => {evaluation: Promise<void>, exports: Record<string, unknown>}} startTool
 * @property {(type: number, id: number, name: string, json: string, data: Uint8Array) => number} send
 *   Gives 0, and sends nothing, if the JSON is too long or too deep.
 * @property {() => void} awaitDaemon Blocks until the daemon has sent something.
 * @property {(id: number, delayMs: number) => void} startTimer
 * @property {(id: number) => void} stopTimer
 * @property {(fd: number, forWriting: number) => number} watch Calls onReady once.
 * @property {(watch: number) => void} unwatch
 * @property {(fd: number) => Uint8Array<ArrayBuffer> | undefined} receive
 *   Empty at the end; undefined if nothing has arrived yet.
 * @property {(fd: number, bytes: Uint8Array) => number} transmit
 *   The number of bytes taken, or -1 if the other end is closed.
 * @property {(fd: number, position: number, into: Uint8Array) => number} readAt
 * @property {(fd: number) => void} finish Ends the writing half of a socket.
 * @property {(fd: number) => void} close
 * @property {(text: string) => Uint8Array<ArrayBuffer>} encodeUtf8
 * @property {(bytes: Uint8Array) => string | undefined} decodeUtf8
 *   Undefined unless the bytes are valid and free of NUL.
 * @property {(bytes: Uint8Array) => string} encodeBase64
 * @property {(padded: string) => Uint8Array<ArrayBuffer>} decodeBase64
 * @property {() => number} now Monotonic milliseconds.
 * @property {(limitMb: number) => void} fitMemory
 */

export const { native } = /** @type {ImportMeta & {native: Native}} */ (import.meta);

/** @type {Partial<Modules>} */
const loaded = Object.create(null);

/**
 * While a module loads, it has no exports. So a library that looks for the
 * global that it is about to become finds none, as it expects.
 * @template {keyof Modules} Name
 * @param {Name} name
 * @returns {Modules[Name]}
 */
export function lazy(name) {
  if (!(name in loaded)) {
    try {
      loaded[name] = undefined;
      loaded[name] = native.importBuiltin(`${name}.js`);
    } catch (error) {
      delete loaded[name];
      throw error;
    }
  }
  return /** @type {Modules[Name]} */ (loaded[name]);
}

// Taken now, since a tool may replace the global ones.
export const { parse, stringify } = JSON;
