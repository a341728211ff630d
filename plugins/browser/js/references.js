// References such as e12. They are counted for the whole browser, so none is ever given twice.

import { quote } from "./quote.js";
import { callReader } from "./worlds.js";

/**
 * @typedef {import("./worlds.js").Frame} Frame
 * @typedef {import("puppeteer-core/internal/api/ElementHandle.js").ElementHandle<Element>} Handle
 * @typedef {{frame: Frame, id: string, references: Map<number, string>}} Document
 *   `references` is by an element's number in page/identities.js.
 */

/** The document that each frame had at its last snapshot. @type {Map<Frame, Document>} */
const documents = new Map();

/** @type {Map<string, {document: Document, number: number}>} */
const elements = new Map();

let count = 0;

/** @param {Document} document */
function forget({ frame, references }) {
  references.forEach((reference) => elements.delete(reference));
  documents.delete(frame);
}

/** @type {(frame: Frame, id: string) => Document} */
function enter(frame, id) {
  for (const document of documents.values()) {
    const isReplaced = document.frame === frame && document.id !== id;
    if (isReplaced || document.frame.detached || document.frame.page().isClosed()) {
      forget(document);
    }
  }
  const document = documents.get(frame) ?? { frame, id, references: new Map() };
  documents.set(frame, document);
  return document;
}

/**
 * @param {Frame} frame
 * @param {string} documentId
 * @returns {(line: string) => string} what puts references in place of the reader's marks
 */
export function referrerFor(frame, documentId) {
  const document = enter(frame, documentId);

  /** @param {number} number */
  function refer(number) {
    let reference = document.references.get(number);
    if (reference === undefined) {
      document.references.set(number, (reference = `e${++count}`));
      elements.set(reference, { document, number });
    }
    return reference;
  }
  return (line) => line.replace(/\0(\d+)\0/g, (_, number) => refer(Number(number)));
}

/** @param {string} reference */
const stale = (reference) =>
  new Error(
    `The reference ${reference} is stale: its element has left the page. Take one from the latest snapshot.`,
  );

/** @param {unknown} reference */
function lookUp(reference) {
  if (typeof reference !== "string" || !/^e[1-9]\d*$/.test(reference)) {
    throw new TypeError(`A reference is a text such as "e12", not ${quote(String(reference))}.`);
  }
  if (Number(reference.slice(1)) > count) {
    throw new Error(
      `No snapshot of this browser has given ${reference}. A reference lasts only within its sandboxId. ` +
        "For a tool that you save, use browser.selectorFor.",
    );
  }
  const element = elements.get(reference);
  if (!element || element.document.frame.detached || element.document.frame.page().isClosed()) {
    throw stale(reference);
  }
  return element;
}

/**
 * Runs in the page. The list of a closed select is not part of the page, and cannot be clicked.
 * @param {Element} element
 */
function choose(element) {
  const [option, select] = [/** @type {HTMLOptionElement} */ (element), element.closest("select")];
  if (!select || option.matches(":disabled") || select.matches(":disabled")) {
    throw new Error("That option is disabled.");
  }
  option.selected = !select.multiple || !option.selected;
  select.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  select.dispatchEvent(new Event("change", { bubbles: true }));
}

/** @type {(reference: string) => Promise<Handle>} */
export async function resolve(reference) {
  const {
    document: { frame, id },
    number,
  } = lookUp(reference);

  // It fails if the document is going away.
  const found = await callReader(frame, "find", [id, number], false).catch(() => undefined);
  if (!found?.objectId) {
    throw stale(reference);
  }
  const { node } = await frame.client.send("DOM.describeNode", { objectId: found.objectId });
  frame.client.send("Runtime.releaseObject", { objectId: found.objectId }).catch(() => {});
  const handle = /** @type {Handle} */ (
    await frame.mainRealm().adoptBackendNode(node.backendNodeId)
  );
  return node.localName === "option"
    ? Object.assign(handle, { click: () => handle.evaluate(choose) })
    : handle;
}

/**
 * Puppeteer has the last word, since it parses some selectors itself.
 * @type {(handle: Handle, selector: string) => Promise<boolean>}
 */
async function picks(handle, selector) {
  const found = await handle.frame.$$(selector).catch(() => []);
  const isSame = found.length === 1 && (await handle.evaluate((a, b) => a === b, found[0]));
  await Promise.all(found.map((each) => each.dispose()));
  return isSame;
}

/** @type {(host: import("./main.js").Host, reference: string) => Promise<string>} */
export async function selectorFor(host, reference) {
  const handle = await resolve(reference);
  const {
    document: { frame, id },
    number,
  } = lookUp(reference);
  for (const selector of (await callReader(frame, "selectorsOf", [id, number])).value) {
    if (await picks(handle, selector)) {
      if (frame.parentFrame()) {
        host.notice(
          `${reference} is in a frame, and its selector works there: (await page.waitForSelector(IFRAME)).contentFrame() ` +
            "gives the frame. For IFRAME, take the selector of the iframe's own reference.",
        );
      }
      return selector;
    }
  }
  throw new Error(`No selector picks out ${reference}. The page may be changing, so try again.`);
}
