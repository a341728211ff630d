// The words for one element: its role, name, reference, value and states.

import { computeAccessibleName } from "dom-accessibility-api";
import { quoteShort } from "../quote.js";
import { markOf } from "./identities.js";
import { isEditor, statesOf } from "./roles.js";
import { getSecretFields } from "./secret-fields.js";

const MAX_NAME_CHARS = 500;
const MAX_VALUE_CHARS = 1000;
const MAX_HINT_CHARS = 80;
const WITHOUT_VALUE = /^(button|checkbox|image|radio|reset|submit)$/;

/** @param {string} text */
export const collapse = (text) => text.replace(/\s+/g, " ").trim();

/** @param {Element} element */
export const isLabelled = (element) =>
  element.hasAttribute("aria-label") || element.hasAttribute("aria-labelledby");

/**
 * The library knows the title of a whole SVG, but not that of a shape in it.
 * @param {Element} element
 */
export const nameOf = (element) =>
  computeAccessibleName(element, {
    computedStyleSupportsPseudoElements: false,
    hidden: !element.checkVisibility({ visibilityProperty: true }),
  }) ||
  (element.querySelector(":scope > title")?.textContent ?? "");

/**
 * @param {Element} element
 * @returns {string | null}
 */
function valueOf(element) {
  if (element instanceof HTMLSelectElement) {
    return Array.from(element.selectedOptions, ({ label }) => label).join(", ");
  }
  if (element instanceof HTMLInputElement && element.files) {
    return Array.from(element.files, ({ name }) => name).join(", ");
  }
  if (element.matches("input, textarea, progress, meter")) {
    const { type, value } = /** @type {HTMLInputElement} */ (element);
    return WITHOUT_VALUE.test(type) ? null : `${value}`;
  }
  return isEditor(element)
    ? /** @type {HTMLElement} */ (element).innerText.trim()
    : (element.getAttribute("aria-valuetext") ?? element.getAttribute("aria-valuenow"));
}

/** @param {Element} element */
const isSecret = (element) =>
  element.matches("input, textarea") &&
  (getSecretFields().has(/** @type {HTMLInputElement} */ (element)) ||
    getComputedStyle(element).getPropertyValue("-webkit-text-security") !== "none");

export class Describer {
  /** @param {(text: string) => string} hideSecrets */
  constructor(hideSecrets) {
    this.hideSecrets = hideSecrets;
  }

  /** @type {(text: string, maxChars?: number) => string} */
  quote(text, maxChars = MAX_NAME_CHARS) {
    return quoteShort(this.hideSecrets(text), maxChars);
  }

  /** @param {Element} element */
  #value(element) {
    const value = valueOf(element);
    if (isSecret(element)) {
      return value ? "secret filled" : "secret";
    }
    return value ? `value=${this.quote(value, MAX_VALUE_CHARS)}` : "";
  }

  /**
   * An icon has no name, but its markup often tells what it is for.
   * @param {Element} element
   */
  #hint(element) {
    for (const attribute of ["href", "name", "data-testid", "id", "class"]) {
      const value =
        element.getAttribute(attribute) ?? element.firstElementChild?.getAttribute(attribute);
      if (value) {
        return `${attribute}=${this.quote(value, MAX_HINT_CHARS)}`;
      }
    }
    return "";
  }

  /**
   * @param {Element} element
   * @param {object} facts
   * @param {string} facts.role
   * @param {string} facts.name
   * @param {Element} [facts.target] what to act on, if anything
   * @param {boolean} [facts.hasContent] whether what follows says what it is
   */
  describe(element, { role, name, target, hasContent }) {
    return [
      role,
      name && this.quote(name),
      target && markOf(target),
      target && !name && !hasContent && this.#hint(element),
      this.#value(element),
      ...statesOf(element),
    ]
      .filter(Boolean)
      .join(" ");
  }

  /** @param {HTMLSelectElement} select */
  listOptions(select) {
    const options = Array.from(select.options).filter(({ hidden }) => !hidden);
    return options.map(
      (option, i) =>
        `${i === 0 ? "options(" : ""}${this.quote(option.label)} ${markOf(option)}` +
        `${option.matches(":disabled") && !select.disabled ? " disabled" : ""}${i === options.length - 1 ? ")" : ","}`,
    );
  }
}
