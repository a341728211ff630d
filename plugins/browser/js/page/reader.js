// What the plugin calls in a frame's isolated world, where the page's scripts cannot reach it.

import { Describer } from "./describe.js";
import { HANDLER_EVENT, forEachElement } from "./elements.js";
import { documentId, find } from "./identities.js";
import { Layout } from "./layout.js";
import { getSecretFields } from "./secret-fields.js";
import { listSelectors } from "./selectors.js";
import { Walker } from "./walk.js";

/** @typedef {{documentId: string, title: string, lines: import("./layout.js").Line[]}} Reading */

export { find };

/** @type {WeakMap<Element, string>} */
export const frameIds = new WeakMap();

/** @type {Set<EventTarget>} */
const handlers = new Set();

/** @param {Event} event */
const onHandler = (event) => handlers.add(event.composedPath()[0]);

/** Call before handlers.js runs. */
export const listen = () => addEventListener(HANDLER_EVENT, onHandler, true);

function inspectFields() {
  /** @type {import("./secret-fields.js").Field[]} */
  const fields = [];
  forEachElement(document, (element) => {
    if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) {
      fields.push(element);
    }
  });
  getSecretFields().inspect(fields);
}

/** @returns {string} a Reading as JSON, which crosses the protocol faster than an object does */
export function read() {
  inspectFields();
  const hideSecrets = getSecretFields().makeFilter();
  const describer = new Describer(hideSecrets);
  const layout = new Layout(hideSecrets, frameIds);
  const context = { isVisible: true, isPointer: false, isSilent: false };

  if (document.documentElement) {
    layout.add(new Walker(describer, handlers).walkChildren(document.documentElement, context));
    layout.endLine();
  }
  handlers.clear();
  return JSON.stringify({
    documentId,
    title: describer.quote(document.title),
    lines: layout.lines,
  });
}

/** @type {(id: string, number: number) => string[]} */
export function selectorsOf(id, number) {
  const element = find(id, number);
  return element ? listSelectors(element) : [];
}
