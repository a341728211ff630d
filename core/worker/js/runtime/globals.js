// The globals beyond the language's own. Most are getters that load their
// module on first use, so that a tool pays only for what it touches.

import { console } from "./console.js";
import { lazy } from "./native.js";
import { define, defineLazily } from "./properties.js";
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
  "text-streams": ["TextDecoderStream", "TextEncoderStream"],
  events: ["AbortController", "AbortSignal", "CustomEvent", "Event", "EventTarget"],
  process: ["navigator", "process"],
  "node-perf_hooks": ["performance", "PerformanceEntry", "PerformanceObserver"],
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

export function defineGlobals() {
  for (const [name, value] of Object.entries({ console, global: globalThis, ...timerGlobals })) {
    define(globalThis, name, value);
  }

  for (const [module, names] of Object.entries(LAZY_GLOBALS)) {
    for (const name of names) {
      const load = () => Object(lazy(/** @type {keyof typeof LAZY_GLOBALS} */ (module)))[name];
      defineLazily(globalThis, String(name), load);
    }
  }
}
