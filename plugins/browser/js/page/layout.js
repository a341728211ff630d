// Makes lines of what walk.js has found.

import { quote, startOf } from "../quote.js";
import { collapse } from "./describe.js";

/**
 * @typedef {import("./walk.js").Item} Item
 * @typedef {{depth: number, text: string, isInView: boolean, frameId?: string}} Line
 *   A frame's content belongs below the line that has its `frameId`.
 */

/** A change shows its whole line, so lines are kept short. */
const MAX_LINE_CHARS = 400;
const MAX_TEXT_CHARS = 1500;
const MAX_INLINE_ITEMS = 150;

const range = document.createRange();

/** @param {Node} node */
function isInView(node) {
  if (!(node instanceof Element)) {
    range.selectNode(node);
  }
  const { top, bottom, left, right } = (
    node instanceof Element ? node : range
  ).getBoundingClientRect();
  return bottom > 0 && right > 0 && top < innerHeight && left < innerWidth;
}

/**
 * A word that is longer than a piece is data, and is left out.
 * @param {string} text
 */
function* split(text) {
  while (text !== "") {
    const piece = startOf(text, MAX_TEXT_CHARS);
    yield piece.trim() || "…";
    text = piece ? text.slice(piece.length) : text.replace(/^[\w+/=.%~-]+/, "");
  }
}

/** @type {(group: import("./walk.js").Group) => boolean} */
const fitsInline = ({ inlineHead, items }) =>
  inlineHead !== undefined &&
  items.length <= MAX_INLINE_ITEMS &&
  items.every(
    (item) =>
      item.kind !== "frame" &&
      (item.kind !== "group" || (item.inlineHead !== "" && fitsInline(item))),
  );

export class Layout {
  /** @type {Line[]} */
  lines = [];
  #depth = 0;

  /** The line that words are being added to. @type {Line | undefined} */
  #open;

  /** The text that has yet to be quoted, and where it starts. */
  #text = "";
  /** @type {Node | undefined} */
  #textNode;

  /**
   * @param {(text: string) => string} hideSecrets
   * @param {WeakMap<Element, string>} frameIds
   */
  constructor(hideSecrets, frameIds) {
    this.hideSecrets = hideSecrets;
    this.frameIds = frameIds;
  }

  /** @type {(node: Node, words: string) => void} */
  #addWords(node, words) {
    if (this.#open && this.#open.text.length + words.length < MAX_LINE_CHARS) {
      this.#open.text += ` ${words}`;
    } else {
      this.lines.push((this.#open = { depth: this.#depth, text: words, isInView: isInView(node) }));
    }
  }

  #endText() {
    const node = this.#textNode;
    if (node) {
      for (const piece of split(collapse(this.hideSecrets(this.#text)))) {
        this.#addWords(node, quote(piece));
      }
    }
    [this.#text, this.#textNode] = ["", undefined];
  }

  endLine() {
    this.#endText();
    this.#open = undefined;
  }

  /** @param {import("./walk.js").Group} group */
  #addBlock({ node, head, items }) {
    this.endLine();
    this.#addWords(node, head);
    this.endLine();
    const count = this.lines.length;
    this.#depth++;
    this.add(items);
    this.endLine();
    this.#depth--;
    if (this.lines.length === count && !head.includes("\0")) {
      this.lines.pop();
    }
  }

  /** @param {import("./walk.js").Group} group */
  #addInline({ node, inlineHead, items }) {
    const isEmpty = items.every(
      (item) => item.kind === "break" || (item.kind === "text" && !/\S/.test(item.text)),
    );
    this.#endText();
    if (inlineHead && (!isEmpty || inlineHead.includes("\0"))) {
      this.#addWords(node, inlineHead);
    }
    this.add(items, true);
    this.#endText();
  }

  /** @type {(items: Item[], isInline?: boolean) => void} */
  add(items, isInline = false) {
    for (const item of items) {
      if (item.kind === "text") {
        this.#text += item.text;
        this.#textNode ??= /\S/.test(item.text) ? item.node : undefined;
      } else if (item.kind === "words") {
        this.#endText();
        this.#addWords(item.node, item.words);
      } else if (item.kind === "group") {
        fitsInline(item) ? this.#addInline(item) : this.#addBlock(item);
      } else if (item.kind === "frame") {
        this.endLine();
        this.#addWords(item.node, item.head);
        Object.assign(this.#open ?? {}, { frameId: this.frameIds.get(item.node) ?? "" });
        this.endLine();
      } else {
        isInline ? this.#endText() : this.endLine();
      }
    }
  }
}
