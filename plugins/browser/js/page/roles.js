// What an element is, and what state it is in. All words that come from here are our own, since they
// are written without quotes.

import { getRole, isDisabled } from "dom-accessibility-api";

/** @param {string} words */
const setOf = (words) => new Set(words.split(" "));

/** What can be acted on. */
export const CONTROLS = setOf(
  "button checkbox combobox link listbox menuitem menuitemcheckbox menuitemradio option radio " +
    "scrollbar searchbox slider spinbutton switch tab textbox treeitem " +
    "file color date datetime-local month time week select canvas video audio",
);

/** What gets a line of its own, with its content indented below. */
export const GROUPS = setOf(
  "alertdialog article banner complementary contentinfo dialog figure form grid group main menu " +
    "menubar navigation radiogroup region search table tablist tabpanel toolbar tree treegrid",
);

/** What is written on one line with its content, if that is short. */
export const PHRASES = setOf("alert heading listitem row status tooltip");

export const CELLS = setOf("cell columnheader gridcell rowheader");

/** What has a value and no content. */
export const GAUGES = setOf("meter progressbar");

/** Those that ARIA has no role for, or only one that hides how to act on them. */
const OWN_ROLES = setOf("audio canvas meter search select video");

/** @param {Element} element */
export const isEditor = (element) =>
  element instanceof HTMLElement &&
  element.isContentEditable &&
  !element.parentElement?.isContentEditable;

/**
 * @param {Element} element
 * @returns {string} which may be the page's invention, unless it is in one of the sets above
 */
export function roleOf(element) {
  if (OWN_ROLES.has(element.localName)) {
    return element.localName;
  }
  const role = getRole(element) ?? "";
  if (CONTROLS.has(role)) {
    return role;
  }
  if (element instanceof HTMLInputElement) {
    return CONTROLS.has(element.type) ? element.type : "textbox";
  }
  if (element.localName === "textarea" || isEditor(element)) {
    return "textbox";
  }
  return element.matches("a[href], a[*|href]") ? "link" : role;
}

/** @param {Element} element */
export function headingOf(element) {
  const level = element.getAttribute("aria-level") ?? element.localName.slice(1);
  return /^[1-6]$/.test(level) ? `h${level}` : "h2";
}

/** @type {[string, Record<string, string>][]} */
const ARIA_STATES = [
  ["aria-checked", { true: "checked", mixed: "mixed" }],
  ["aria-pressed", { true: "pressed", mixed: "mixed" }],
  ["aria-expanded", { true: "expanded", false: "collapsed" }],
  ["aria-selected", { true: "selected" }],
  ["aria-current", { true: "current", page: "current", step: "current" }],
  ["aria-modal", { true: "modal" }],
  ["aria-invalid", { true: "invalid" }],
  ["aria-required", { true: "required" }],
  ["aria-readonly", { true: "readonly" }],
  ["aria-sort", { ascending: "ascending", descending: "descending" }],
];

/** @param {Element} element */
function nativeStates(element) {
  const { localName, parentElement } = element;
  if (localName === "summary" && parentElement instanceof HTMLDetailsElement) {
    return [parentElement.open ? "expanded" : "collapsed"];
  }
  if (localName === "dialog") {
    return [element.matches(":modal") && "modal"];
  }
  if (!/^(input|select|textarea)$/.test(localName)) {
    return [];
  }
  const field = /** @type {HTMLInputElement} */ (element);
  return [
    field.indeterminate ? "mixed" : field.checked && "checked",
    field.multiple && "multiple",
    field.required && "required",
    field.readOnly && "readonly",
    field.matches(":user-invalid") && "invalid",
  ];
}

/** @param {Element} element */
export function statesOf(element) {
  const states = new Set(nativeStates(element));
  for (const [attribute, words] of ARIA_STATES) {
    const value = element.getAttribute(attribute);
    states.add(value !== null && Object.hasOwn(words, value) && words[value]);
  }
  states.add((isDisabled(element) || element.matches(":disabled")) && "disabled");
  return /** @type {string[]} */ ([...states].filter(Boolean));
}
