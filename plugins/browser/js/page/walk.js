// Goes through what a document shows, and keeps what a reader needs. layout.js makes lines of that.

import { collapse, isLabelled, nameOf } from "./describe.js";
import { CELLS, CONTROLS, GAUGES, GROUPS, PHRASES, headingOf, isEditor, roleOf } from "./roles.js";

/**
 * @typedef {{kind: "text", node: Node, text: string}} Text the page's own, not yet quoted
 * @typedef {{kind: "words", node: Node, words: string, name?: string}} Words `name` is a picture's
 * @typedef {{kind: "group", node: Element, head: string, items: Item[], inlineHead?: string}} Group
 *   With an `inlineHead`, it may be written on one line after that.
 * @typedef {{kind: "frame", node: Element, head: string}} Frame
 * @typedef {Text | Words | Group | Frame | {kind: "break"}} Item
 *
 * @typedef {object} Context what an element inherits
 * @property {boolean} isVisible
 * @property {boolean} isPointer whether an ancestor already accounts for a pointer cursor
 * @property {boolean} isSilent whether its text is a field's name, and so is said there
 */

/** @type {Item} */
const BREAK = { kind: "break" };

/** Their children are not what is shown. */
const LEAVES = /^(audio|canvas|input|meter|progress|select|textarea|video)$/;
const UNSHOWN = /^(datalist|defs|desc|head|noscript|script|style|symbol|template|title)$/;

/** Without a name, these say nothing. */
const MINOR_GROUPS = /^(figure|group|region)$/;

/** On one line, it would not show which of their controls are within them. */
const NESTING_CONTROLS = /^(combobox|listbox|menuitem|treeitem)$/;

/** More text than this is a control's content, and not its name. */
const MAX_NAME_CHARS = 300;

/** @param {Element} element */
function childrenOf(element) {
  if (element instanceof HTMLDetailsElement && !element.open) {
    return element.querySelectorAll(":scope > summary");
  }
  const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
  return assigned.length > 0 ? assigned : (element.shadowRoot ?? element).childNodes;
}

/** @param {Element} element */
function canBeClicked(element) {
  const { width, height, right } = element.getBoundingClientRect();
  return (
    width > 1 &&
    height > 1 &&
    right + scrollX > 0 &&
    element.checkVisibility({ visibilityProperty: true })
  );
}

/**
 * A styled checkbox is hidden, and its label is what a person clicks.
 * @param {Element} element
 */
function findStandIn(element) {
  return element instanceof HTMLInputElement &&
    /^(checkbox|radio)$/.test(element.type) &&
    !canBeClicked(element)
    ? Array.from(element.labels ?? []).find(canBeClicked)
    : undefined;
}

/** @type {(element: Element, style: CSSStyleDeclaration) => boolean} */
const scrolls = (element, { overflowY }) =>
  (overflowY === "auto" || overflowY === "scroll") &&
  element.scrollHeight > element.clientHeight + 1 &&
  element !== document.documentElement;

/**
 * @param {Item[]} items
 * @returns {string | undefined} unless there is something to act on in them
 */
function textOf(items) {
  let text = "";
  for (const item of items) {
    const part =
      item.kind === "text"
        ? item.text
        : item.kind === "break"
          ? " "
          : item.kind === "group" && !item.head.includes("\0")
            ? textOf(item.items)
            : item.kind === "words" && !item.words.includes("\0")
              ? (item.name ?? "")
              : undefined;
    if (part === undefined) {
      return undefined;
    }
    text += item.kind === "text" ? part : ` ${part} `;
  }
  return text;
}

export class Walker {
  /**
   * @param {import("./describe.js").Describer} describer
   * @param {Set<EventTarget>} handlers the elements that listen for clicks
   */
  constructor(describer, handlers) {
    this.describer = describer;
    this.handlers = handlers;
  }

  /** @type {(element: Element, context: Context, items?: Item[]) => Item[]} */
  walkChildren(element, context, items = []) {
    for (const node of childrenOf(element)) {
      if (node instanceof Element) {
        this.#visit(node, context, items);
      } else if (node instanceof Text && context.isVisible && !context.isSilent) {
        items.push({ kind: "text", node, text: node.data });
      }
    }
    return items;
  }

  /** @type {(element: Element, outer: Context, items: Item[]) => void} */
  #visit(element, outer, items) {
    if (UNSHOWN.test(element.localName)) {
      return;
    }
    const style = getComputedStyle(element);
    const { display } = style;
    const isVisible = display !== "none" && style.visibility === "visible";

    // A file is given to its input without a click, and that is usually hidden.
    if (!isVisible && (element.matches("input[type=file], area") || findStandIn(element))) {
      this.#addControl(element, roleOf(element), outer, items);
    } else if (display !== "none" && style.contentVisibility !== "hidden") {
      const isBlock =
        element.localName === "br" || !/^(inline|contents|ruby|table-cell)/.test(display);
      items.push(...(isBlock ? [BREAK] : []));
      this.#addElement(element, style, { ...outer, isVisible }, items);
      items.push(...(isBlock ? [BREAK] : []));
    }
  }

  /** @type {(element: Element, style: CSSStyleDeclaration, context: Context, items: Item[]) => void} */
  #addElement(element, style, outer, items) {
    const isPointer = style.cursor === "pointer";
    const context = { ...outer, isPointer };
    const role = context.isVisible ? roleOf(element) : "";
    const field = element instanceof HTMLLabelElement ? element.control : null;

    if (!context.isVisible) {
      this.walkChildren(element, { ...context, isPointer: outer.isPointer }, items);
    } else if (element.matches("iframe, frame")) {
      items.push({ kind: "frame", node: element, head: this.#head(element, "iframe", element) });
    } else if (CONTROLS.has(role)) {
      this.#addControl(element, role, context, items);
    } else if (field && (canBeClicked(field) || findStandIn(field))) {
      this.walkChildren(element, { ...context, isSilent: !isLabelled(field) }, items);
    } else {
      const isClickable = (isPointer && !outer.isPointer) || this.#takesInput(element);
      this.#addContent(element, role, isClickable, scrolls(element, style), context, items);
    }
  }

  /** @param {Element} element */
  #takesInput(element) {
    return (
      this.handlers.has(element) ||
      element.matches('[onclick], [draggable=true], [tabindex]:not([tabindex^="-"])')
    );
  }

  /** @type {(element: Element, role: string, target?: Element) => string} */
  #head(element, role, target) {
    const isNamed = isLabelled(element) || element.matches("iframe, frame");
    const name = isNamed ? nameOf(element) : "";
    return this.describer.describe(element, { role, name, target, hasContent: true });
  }

  /** @type {(element: Element, role: string, isClickable: boolean, isScrollable: boolean, context: Context, items: Item[]) => void} */
  #addContent(element, role, isClickable, isScrollable, context, items) {
    const target = isClickable || isScrollable ? element : undefined;
    if (CELLS.has(role) && element.previousElementSibling) {
      items.push({ kind: "words", node: element, words: "|" });
    }

    if (
      PHRASES.has(role) ||
      (GROUPS.has(role) && (target || !MINOR_GROUPS.test(role) || isLabelled(element)))
    ) {
      items.push(this.#group(element, role, target, context));
    } else if (isClickable) {
      this.#addControl(element, "clickable", context, items);
    } else if (isScrollable) {
      items.push(this.#group(element, "scrollable", element, context));
    } else if (
      role === "img" ||
      GAUGES.has(role) ||
      (element.localName === "svg" && isLabelled(element))
    ) {
      this.#addFigure(element, GAUGES.has(role) ? role : "img", context, items);
    } else {
      this.walkChildren(element, context, items);
    }
  }

  /** @type {(element: Element, role: string, target: Element | undefined, context: Context) => Group} */
  #group(element, role, target, context) {
    const word = role === "heading" ? headingOf(element) : role;
    const head = this.#head(element, word, target);

    // On one line, a row or an item is plain to see.
    const inlineHead = head === "row" || head === "listitem" ? "" : head;
    const items = this.walkChildren(element, context);
    return { kind: "group", node: element, head, items, ...(PHRASES.has(role) && { inlineHead }) };
  }

  /** @type {(element: Element, role: string, context: Context, items: Item[]) => void} */
  #addFigure(element, role, context, items) {
    const name = nameOf(element);
    if (name || role !== "img") {
      const words = this.describer.describe(element, { role, name });
      items.push({ kind: "words", node: element, words, name });
    }

    // A chart can have parts to click.
    if (!LEAVES.test(element.localName)) {
      this.walkChildren(element, context, items);
    }
  }

  /** @type {(element: Element, role: string, context: Context, items: Item[]) => void} */
  #addControl(element, role, context, items) {
    const isLeaf = LEAVES.test(element.localName);
    const inner = { ...context, isPointer: true, isSilent: isEditor(element) };
    const content = isLeaf ? [] : this.walkChildren(element, inner);
    const text = textOf(content);
    const target = findStandIn(element) ?? element;

    if (text === undefined || text.length > MAX_NAME_CHARS) {
      items.push({ kind: "group", node: element, ...this.#heads(element, role), items: content });
      return;
    }

    const shown = collapse(text);
    const name =
      (!isLabelled(element) && shown) ||
      nameOf(element) ||
      element.getAttribute("placeholder") ||
      shown;
    const words = this.describer.describe(element, { role, name, target });
    items.push({ kind: "words", node: target, words });
    if (!name.includes(shown)) {
      items.push({ kind: "words", node: target, words: `text=${this.describer.quote(shown)}` });
    }
    if (element instanceof HTMLSelectElement) {
      for (const option of this.describer.listOptions(element)) {
        items.push({ kind: "words", node: element, words: option });
      }
    }
  }

  /** @type {(element: Element, role: string) => {head: string, inlineHead?: string}} */
  #heads(element, role) {
    const head = this.#head(element, role, element);
    return NESTING_CONTROLS.test(role) ? { head } : { head, inlineHead: head };
  }
}
