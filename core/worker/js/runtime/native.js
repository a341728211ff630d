// The C and C++ side. Only built-in modules have import.meta.native.

/**
 * The files of ../modules and ../node that others load on first use.
 * @typedef {{
 *   advice: typeof import("../modules/advice.js"),
 *   base64: typeof import("../modules/base64.js"),
 *   blob: typeof import("../modules/blob.js"),
 *   capability: typeof import("../modules/capability.js"),
 *   "session-plugin": typeof import("../modules/session-plugin.js"),
 *   compression: typeof import("../modules/compression.js"),
 *   "console-class": typeof import("../modules/console-class.js"),
 *   "date-parser": typeof import("../modules/date-parser.js"),
 *   "deep-equal": typeof import("../modules/deep-equal.js"),
 *   "dom-exception": typeof import("../modules/dom-exception.js"),
 *   "duration-format": typeof import("../modules/duration-format.js"),
 *   encoding: typeof import("../modules/encoding.js"),
 *   "encoding-full": typeof import("../modules/encoding-full.js"),
 *   "event-source": typeof import("../modules/event-source.js"),
 *   events: typeof import("../modules/events.js"),
 *   fetch: typeof import("../modules/fetch.js"),
 *   "file-streams": typeof import("../modules/file-streams.js"),
 *   "form-data": typeof import("../modules/form-data.js"),
 *   "form-parser": typeof import("../modules/form-parser.js"),
 *   glob: typeof import("../modules/glob.js"),
 *   "html-encoding": typeof import("../modules/html-encoding.js"),
 *   histogram: typeof import("../modules/histogram.js"),
 *   idna: typeof import("../modules/idna.js"),
 *   inspect: typeof import("../modules/inspect.js"),
 *   "locale-formats": typeof import("../modules/locale-formats.js"),
 *   leftovers: typeof import("../modules/leftovers.js"),
 *   "tool-calls": typeof import("../modules/tool-calls.js"),
 *   "http2-constants": typeof import("../modules/http2-constants.js"),
 *   "message-channel": typeof import("../modules/message-channel.js"),
 *   mime: typeof import("../modules/mime.js"),
 *   "node-buffer": typeof import("../node/buffer.js"),
 *   "node-crypto": typeof import("../node/crypto.js"),
 *   "node-events": typeof import("../node/events.js"),
 *   "node-module": typeof import("../node/module.js"),
 *   "node-perf_hooks": typeof import("../node/perf_hooks.js"),
 *   "node-readline": typeof import("../node/readline.js"),
 *   "node-stream": typeof import("../node/stream.js"),
 *   "node-timers-promises": typeof import("../node/timers-promises.js"),
 *   "node-tls": typeof import("../node/tls.js"),
 *   "node-util": typeof import("../node/util.js"),
 *   packages: typeof import("../modules/packages.js"),
 *   typescript: typeof import("../modules/typescript.js"),
 *   "parse-args": typeof import("../modules/parse-args.js"),
 *   "number-format": typeof import("../modules/number-format.js"),
 *   process: typeof import("../modules/process.js"),
 *   "returned-bytes": typeof import("../modules/returned-bytes.js"),
 *   "schema-refs": typeof import("../modules/schema-refs.js"),
 *   "schema-problems": typeof import("../modules/schema-problems.js"),
 *   segmenter: typeof import("../modules/segmenter.js"),
 *   "sqlite-callbacks": typeof import("../modules/sqlite-callbacks.js"),
 *   "stream-adapters": typeof import("../modules/stream-adapters.js"),
 *   streams: typeof import("../modules/streams.js"),
 *   subtle: typeof import("../modules/subtle.js"),
 *   "node-string_decoder": typeof import("../node/string_decoder.js"),
 *   table: typeof import("../modules/table.js"),
 *   "text-streams": typeof import("../modules/text-streams.js"),
 *   uploads: typeof import("../modules/uploads.js"),
 *   url: typeof import("../modules/url.js"),
 *   "web-crypto": typeof import("../modules/web-crypto.js"),
 *   websocket: typeof import("../modules/websocket.js"),
 * }} Modules
 */

/**
 * @typedef {object} Native
 * @property {(file: string) => any} importBuiltin
 * @property {(source: string, file: string) => {evaluation: Promise<void>, exports: Record<string, unknown>}} startTool
 * @property {(path: string, isModule: boolean, source: string) => Uint8Array} compileCode
 * @property {(path: string, isModule: boolean, source: string) => any} loadSource
 *   Gives a module that is not linked yet, or the value of a script.
 * @property {(path: string, isModule: boolean, image: number, start: number, length: number) => any} loadCode The same from bytecode.
 * @property {(fd: number, size: number) => number} mapImage
 * @property {(module: object) => string[]} listImports
 * @property {(module: object) => any} importNow Links and evaluates it, and gives its namespace.
 * @property {() => string} engineId Bytecode fits only the engine that made it.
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
 * @property {(bytes: Uint8Array) => string} decodeLatin1
 * @property {(bytes: Uint8Array) => string} decodeUtf16 An odd last byte is left out.
 * @property {(a: Uint8Array, b: Uint8Array) => number} compareBytes As memcmp(), as far as both go.
 * @property {(bytes: Uint8Array, wanted: Uint8Array | string, start: number) => number} findBytes
 *   The first place from `start` on, or -1. Nothing is found of what is empty.
 * @property {(bytes: Uint8Array) => string} encodeHex
 * @property {(text: string) => Uint8Array<ArrayBuffer>} decodeHex Up to the first pair that is not hexadecimal.
 * @property {(bytes: Uint8Array) => string} encodeBase64
 * @property {(padded: string) => Uint8Array<ArrayBuffer>} decodeBase64
 * @property {() => number} now Monotonic milliseconds.
 * @property {() => string} usage JSON: microseconds of CPU as `user` and `system`, and `peakBytes`.
 * @property {(limitMb: number) => void} fitMemory
 * @property {(value: unknown) => string | undefined} classOf The engine's name for a kind of object.
 * @property {(promise: Promise<unknown>, into: unknown[]) => void} peekPromise
 *   Puts the state (pending, fulfilled or rejected, from 0) and the value in the array.
 * @property {(buffer: ArrayBuffer) => void} detach
 * @property {(owner: object, names: string, handler: (name: string, receiver: object, ...value: unknown[]) => unknown) => void} defineAccessors
 *   For each of the space-separated names that the owner lacks. One function is both getter and setter.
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
