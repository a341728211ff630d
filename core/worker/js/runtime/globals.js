// The globals beyond the language's own. Most are getters that load their
// module on first use, so that a tool pays only for what it touches.

import { console } from "./console.js";
import { lazy } from "./native.js";
import { define, defineLazily } from "./properties.js";
import { timerGlobals } from "./timers.js";

/** @type {[module: keyof import("./native.js").Modules, names: string][]} */
const LAZY_GLOBALS = [
  ["base64", "atob btoa"],
  ["blob", "Blob File"],
  ["compression", "CompressionStream DecompressionStream"],
  ["dom-exception", "DOMException"],
  ["encoding", "TextDecoder TextEncoder"],
  ["event-source", "EventSource"],
  ["events", "AbortController AbortSignal CustomEvent Event EventTarget"],
  ["fetch", "fetch Headers Request Response"],
  ["form-data", "FormData"],
  ["message-channel", "MessageChannel MessageEvent MessagePort"],
  ["node-buffer", "Buffer"],
  ["node-perf_hooks", "performance PerformanceEntry PerformanceObserver"],
  ["process", "navigator process"],
  ["streams", "ByteLengthQueuingStrategy CountQueuingStrategy"],
  ["streams", "ReadableByteStreamController ReadableStreamBYOBReader ReadableStreamBYOBRequest"],
  ["streams", "ReadableStream ReadableStreamDefaultController ReadableStreamDefaultReader"],
  ["streams", "TransformStream TransformStreamDefaultController"],
  ["streams", "WritableStream WritableStreamDefaultController WritableStreamDefaultWriter"],
  ["text-streams", "TextDecoderStream TextEncoderStream"],
  ["url", "URL URLSearchParams"],
  ["web-crypto", "crypto Crypto CryptoKey SubtleCrypto"],
  ["websocket", "CloseEvent WebSocket"],
];

export function defineGlobals() {
  for (const [name, value] of Object.entries({ console, global: globalThis, ...timerGlobals })) {
    define(globalThis, name, value);
  }
  defineLazily(console, "Console", () => lazy("console-class").Console);
  for (const [module, names] of LAZY_GLOBALS) {
    defineLazily(globalThis, names, (name) => Object(lazy(module))[name]);
  }
}
