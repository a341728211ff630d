// What both worlds of a page need in order to tell each other of elements.

/** Sent to an element that has a listener for clicks. */
export const HANDLER_EVENT = "sunaba-has-handler";

/**
 * @param {ParentNode} root
 * @param {(element: Element) => void} visit gets those in open shadow roots too
 */
export function forEachElement(root, visit) {
  const elements = root.querySelectorAll("*");
  for (let i = 0; i < elements.length; i++) {
    const { shadowRoot } = elements[i];
    visit(elements[i]);
    if (shadowRoot) {
      forEachElement(shadowRoot, visit);
    }
  }
}
