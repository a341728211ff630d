// The formatter's own version of this describes every item of an array, to print a hundred.

/** Listing an array's keys makes a string of each index, so a longer one shows only its items. */
const MAX_LISTED_ITEMS = 100_000;

const ONLY_ENUMERABLE = 2;

/** @param {string | symbol} key */
const isIndex = (key) =>
  typeof key === "string" && key === `${Number(key) >>> 0}` && Number(key) < 2 ** 32 - 1;

/** @type {(array: ArrayLike<unknown>, filter?: number) => (string | symbol)[]} */
export function getOwnNonIndexProperties(array, filter = ONLY_ENUMERABLE) {
  const keys = array.length > MAX_LISTED_ITEMS ? [] : Reflect.ownKeys(array);
  return keys.filter(
    (key) =>
      !isIndex(key) &&
      (filter !== ONLY_ENUMERABLE || Object.prototype.propertyIsEnumerable.call(array, key)),
  );
}
