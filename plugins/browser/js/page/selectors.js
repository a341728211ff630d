// Selectors for an element that rest on what its author wrote, and so outlast a reload or a release.

import { getSecretFields } from "./secret-fields.js";

/** The best first. Classes are never used, since build tools make them up. */
const ATTRIBUTES = [
  "data-testid",
  "data-test",
  "data-qa",
  "data-cy",
  "id",
  "name",
  "aria-label",
  "placeholder",
  "for",
  "title",
  "alt",
  "href",
];
const MAX_TEXT_CHARS = 80;
const MAX_ROW_KEYS = 8;

/** A page that has one of these is likely to keep it at one. Those with a hyphen are custom elements. */
const TELLING_TAG = /^(html|body|main|nav|form|dialog|table|iframe|.*-.*)$/;
const ROWS = "tr, li, article, fieldset, section, [role=row], [role=listitem]";

/**
 * Or a short abbreviation, such as "btn" or "URL".
 * @param {string} word
 */
const isWord = (word) =>
  /^([a-z]{0,3}|[A-Z]{2,4}|Btn)$/.test(word) ||
  (/^[A-Z]?[a-z]+$/.test(word) && /[aeiouy]/i.test(word) && !/[^aeiouy]{5}|q[^u]/i.test(word));

/**
 * Whether a person chose it: as "billing-address" or "firstName", but not ":r5:", "mui-12" or "xKqzTw".
 * @param {string} name
 */
const isChosen = (name) =>
  /^[a-z][a-z_.[\]-]*$/i.test(name) &&
  !/^_?r_|^(radix|react-aria|headlessui)/.test(name) &&
  name.split(/[^a-zA-Z]+|(?<=[a-z])(?=[A-Z])/).every(isWord);

/** @type {(attribute: string, value: string) => boolean} */
function lasts(attribute, value) {
  if (value === "" || value.length > MAX_TEXT_CHARS || /[\0-\x1f]/.test(value)) {
    return false;
  }
  if (attribute === "id" || attribute === "for") {
    return isChosen(value);
  }

  // A form's field may be numbered, as "address2" is. An address may hold a session's token.
  return attribute === "name"
    ? isChosen(value.replace(/\d{1,2}(?![\da-z])/gi, ""))
    : attribute !== "href" || !/[\w-]{24}|[\da-f]{12}/i.test(value);
}

/** @type {(attribute: string, value: string) => string} */
const attributeTest = (attribute, value) => `[${attribute}="${value.replace(/["\\]/g, "\\$&")}"]`;

/** @param {Element} element */
const tagOf = (element) => CSS.escape(element.localName);

/**
 * What could pick it out without its ancestors, by attributes alone.
 * @param {Element} element
 */
function listOwn(element) {
  const own = ATTRIBUTES.flatMap((attribute) => {
    const value = element.getAttribute(attribute) ?? "";
    if (!lasts(attribute, value)) {
      return [];
    }
    return attribute === "id"
      ? `#${CSS.escape(value)}`
      : tagOf(element) + attributeTest(attribute, value);
  });
  const value = element.getAttribute("value") ?? "";
  const isChoice = element.matches("option, button, [type=radio], [type=checkbox], [type=submit]");
  return isChoice && lasts("value", value)
    ? [...own, ...[...own, tagOf(element)].map((each) => each + attributeTest("value", value))]
    : own;
}

/** @param {Element} element */
const rootOf = (element) => /** @type {Document | ShadowRoot} */ (element.getRootNode());

/** @type {(element: Element, selector: string) => boolean} */
function picks(element, selector) {
  const found = rootOf(element).querySelectorAll(selector);
  return found.length === 1 && found[0] === element;
}

/** @param {Element} element */
const findOwn = (element) =>
  [...listOwn(element), ...(TELLING_TAG.test(element.localName) ? [tagOf(element)] : [])].find(
    (selector) => picks(element, selector),
  );

/** @param {Element} element */
function* ancestorsOf(element) {
  for (let each = element.parentElement; each; each = each.parentElement) {
    yield each;
  }
}

/**
 * By its attributes, within the nearest ancestor that can be named.
 * @param {Element} element
 */
function findScoped(element) {
  for (const ancestor of ancestorsOf(element)) {
    const scope = findOwn(ancestor);
    const found = scope && listOwn(element).find((own) => picks(element, `${scope} ${own}`));
    if (found) {
      return `${scope} ${found}`;
    }
  }
  return undefined;
}

/**
 * The last resort: by its position.
 * @param {Element} element
 * @returns {string}
 */
function findPath(element) {
  const { parentElement, parentNode, localName } = element;
  const alike = Array.from(parentNode?.children ?? []).filter(
    (each) => each.localName === localName,
  );
  const step =
    tagOf(element) + (alike.length > 1 ? `:nth-of-type(${alike.indexOf(element) + 1})` : "");
  if (parentElement) {
    return `${findOwn(parentElement) ?? findPath(parentElement)} > ${step}`;
  }
  return picks(element, step) ? step : `${step}:not(* *)`;
}

/**
 * An XPath step that finds an element by its text, if that is short and can be quoted.
 * @param {Element} element
 */
function stepByText(element) {
  const text = (element.textContent ?? "").replace(/[ \t\r\n]+/g, " ").replace(/^ | $/g, "");
  const mark = text.includes('"') ? "'" : '"';
  const isUsable =
    lasts("text", text) &&
    !text.includes(mark) &&
    getSecretFields().makeFilter()(text) === text &&
    !element.matches("textarea, select, :read-write");
  return isUsable ? `${stepByTag(element)}[normalize-space()=${mark}${text}${mark}]` : undefined;
}

/** @param {Element} element */
const stepByTag = (element) =>
  element instanceof HTMLElement && /^[\w-]+$/.test(element.localName) ? element.localName : "*";

/**
 * By its text or its label's, and failing that also by a text in its row.
 * @param {Element} element
 */
function* listPaths(element) {
  const own = stepByText(element);
  const label = Object(element).labels?.[0];
  const byLabel = label && stepByText(label);
  if (own) {
    yield `//${own}`;
  }
  if (byLabel) {
    yield label.contains(element)
      ? `//${byLabel}//${stepByTag(element)}`
      : `//${stepByTag(element)}[@id=//${byLabel}/@for]`;
  }

  const row = element.parentElement?.closest(ROWS);
  const leaves = Array.from(row?.querySelectorAll("*") ?? []).filter(
    (each) => !each.firstElementChild,
  );
  for (const key of leaves.slice(0, MAX_ROW_KEYS).map(stepByText)) {
    if (row && key) {
      yield `//${stepByTag(row)}[.//${key}]//${own ?? stepByTag(element)}`;
    }
  }
}

/** @param {Element} element */
function findByText(element) {
  for (const path of listPaths(element)) {
    const found = document.evaluate(path, document, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
    if (found.snapshotLength === 1 && found.snapshotItem(0) === element) {
      return `xpath/${path}`;
    }
  }
  return undefined;
}

/**
 * @param {Element} element
 * @param {boolean} mayUseText XPath neither enters a shadow root nor leads to one
 * @returns {string[]} the best first
 */
export function listSelectors(element, mayUseText = true) {
  const root = rootOf(element);
  const isShadowed = root instanceof ShadowRoot;
  const inRoot = [
    findOwn(element),
    mayUseText && !isShadowed && element.localName !== "option" ? findByText(element) : undefined,
    findScoped(element),
    findPath(element),
  ].filter((selector) => selector !== undefined);

  return isShadowed
    ? listSelectors(root.host, false).flatMap((host) =>
        inRoot.map((each) => `${host} >>>> ${each}`),
      )
    : inRoot;
}
