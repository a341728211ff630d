// What a worker loads once it has waited a while in the pool, so that its tool need not. A tool
// behaves the same without it.

import { lazy, native } from "./native.js";

/** @param {string} file */
const load = (file) => () => native.importBuiltin(file);

/**
 * The commonest first. A call that arrives meanwhile waits for one step, so each is short.
 * @type {(() => unknown)[]}
 */
const STEPS = [
  () => lazy("node-buffer").Buffer.from("a").toString("base64"),
  () => new TextDecoder().decode(new TextEncoder().encode("a")),
  () => new URL("https://a.example/b?c=d").searchParams.get("c"),
  () => new Request("https://a.example/", { headers: { a: "b" } }).headers.get("a"),
  () => new Response("{}").json(),
  load("node-fs-promises.js"),
  load("node-path.js"),
  load("sandbox.js"),
  () => lazy("capability"),
  () => lazy("node-util").inspect({ a: [1] }),
  () => lazy("node-crypto"),
  load("node-fs.js"),
  () => lazy("node-stream"),
  () => lazy("streams"),
  load("node-zlib.js"),
  load("node-url.js"),
  () => structuredClone({}),
  () => [Array.prototype.toSorted, Object.groupBy],
  () => new Intl.NumberFormat().format(1),
  () => new Intl.DateTimeFormat().format(0),
];

/** Takes the next step. @returns {boolean} whether another is left */
export function onIdle() {
  STEPS.shift()?.();
  return STEPS.length > 0;
}
