// Runs in the page's own world before each snapshot, since only there are its listeners seen. A page
// that disturbs it loses no more than the references that it would have added.

import { HANDLER_EVENT, forEachElement } from "./elements.js";

/** These have a reference anyway, or listen on behalf of all that is in them. */
const SKIPPED = /^(html|body|button|input|select|option|textarea|script|style)$/;

/** A framework's root listens for every kind of event. */
const MAX_KINDS = 20;

/** @param {(element: Element) => Record<string, unknown>} getEventListeners as in DevTools' console */
export function announce(getEventListeners) {
  forEachElement(document, (element) => {
    const kinds = SKIPPED.test(element.localName) ? {} : getEventListeners(element);
    if (
      (kinds.click ||
        kinds.dblclick ||
        kinds.mousedown ||
        kinds.mouseup ||
        kinds.pointerdown ||
        kinds.pointerup) &&
      Object.keys(kinds).length <= MAX_KINDS
    ) {
      element.dispatchEvent(new CustomEvent(HANDLER_EVENT, { composed: true }));
    }
  });
}
