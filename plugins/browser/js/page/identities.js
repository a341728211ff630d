// A number for each element that a snapshot has shown. ../references.js makes references of them.

/** Tells this document from any other that its frame has shown. */
export const documentId = `${performance.timeOrigin}-${Math.random()}`;

/** @type {WeakMap<Element, number>} */
const numbers = new WeakMap();

/** @type {WeakRef<Element>[]} */
const elements = [];

/**
 * What stands in a line where the reference goes. No quoted text can hold a NUL.
 * @param {Element} element
 */
export function markOf(element) {
  if (!numbers.has(element)) {
    numbers.set(element, elements.push(new WeakRef(element)) - 1);
  }
  return `\0${numbers.get(element)}\0`;
}

/** @type {(id: string, number: number) => Element | undefined} */
export function find(id, number) {
  const element = id === documentId ? elements[number]?.deref() : undefined;
  return element?.isConnected ? element : undefined;
}
