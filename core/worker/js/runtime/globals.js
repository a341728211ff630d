// The globals beyond the language's own. Most are getters that load their
// module on first use, so that a tool pays only for what it touches.

import { console } from "./console.js";
import { lazy } from "./native.js";
import { timerGlobals } from "./timers.js";

/** @type {{[Name in keyof import("./native.js").Modules]?: (keyof import("./native.js").Modules[Name])[]}} */
const LAZY_GLOBALS = {
  blob: ["Blob", "File"],
  "form-data": ["FormData"],
  base64: ["atob", "btoa"],
  "node-buffer": ["Buffer"],
  "web-crypto": ["crypto", "Crypto", "CryptoKey", "SubtleCrypto"],
  compression: ["CompressionStream", "DecompressionStream"],
  "dom-exception": ["DOMException"],
  encoding: ["TextDecoder", "TextEncoder"],
  events: ["AbortController", "AbortSignal", "Event", "EventTarget"],
  fetch: ["fetch", "Headers", "Request", "Response"],
  streams: [
    "ByteLengthQueuingStrategy",
    "CountQueuingStrategy",
    "ReadableByteStreamController",
    "ReadableStream",
    "ReadableStreamBYOBReader",
    "ReadableStreamBYOBRequest",
    "ReadableStreamDefaultController",
    "ReadableStreamDefaultReader",
    "TransformStream",
    "TransformStreamDefaultController",
    "WritableStream",
    "WritableStreamDefaultController",
    "WritableStreamDefaultWriter",
  ],
  url: ["URL", "URLSearchParams"],
};

/**
 * @template T
 * @param {string} name
 * @param {T} value
 */
function define(name, value) {
  Reflect.defineProperty(globalThis, name, { value, writable: true, configurable: true });
  return value;
}

export function defineGlobals() {
  for (const [name, value] of Object.entries({ console, global: globalThis, ...timerGlobals })) {
    define(name, value);
  }

  for (const [module, names] of Object.entries(LAZY_GLOBALS)) {
    for (const name of names) {
      Object.defineProperty(globalThis, name, {
        get() {
          const value = Object(lazy(/** @type {keyof typeof LAZY_GLOBALS} */ (module)))[name];
          return value && define(name, value);
        },
        set(value) {
          define(name, value);
        },
        configurable: true,
      });
    }
  }
}
