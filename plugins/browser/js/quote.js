// How a page's own words are written. They are always in quotes and on one line, so that they cannot
// pass for a snapshot's structure, or for what Sunaba says.

/** What JSON leaves as it is, but some readers take for a line's end, or do not show. */
const UNSEEN = /[\x7f-\x9f\u2028-\u202e\u2066-\u2069\u{e0000}-\u{e007f}]/gu;

/** What a key or a token is made of. */
const LAST_WORD = /[\w+/=.%~-]*$/;

const MAX_ADDRESS_CHARS = 300;
const SECRET_PARAMETER =
  /([?&#][^=&#]*(?:(?:pass(?:w|code|phrase)|pwd|otp|cv[cv]|card.?n)[^=&#]*|(?<![a-z])(?:pass|pw|pin|code))=)[^&#]+/gi;

/** @param {string} text */
export const quote = (text) => JSON.stringify(text.replace(UNSEEN, ""));

/**
 * The start of `text`. It never ends within a word, since half of a secret would not be masked.
 * @type {(text: string, maxChars: number) => string}
 */
export function startOf(text, maxChars) {
  if (text.length <= maxChars) {
    return text;
  }
  const start = text.slice(0, maxChars).replace(/[\ud800-\udbff]$/, "");
  return start.slice(0, start.search(LAST_WORD));
}

/** @type {(text: string, maxChars: number) => string} */
export const quoteShort = (text, maxChars) =>
  quote(text.length > maxChars ? `${startOf(text, maxChars)}…` : text);

/**
 * A form that is sent by GET puts its password into the address.
 * @param {string} url
 */
export const quoteAddress = (url) =>
  quoteShort(url.replace(SECRET_PARAMETER, "$1[hidden]"), MAX_ADDRESS_CHARS);
