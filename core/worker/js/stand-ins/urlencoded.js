// Replaces whatwg-url's reading and writing of a query's pairs, which go by way of bytes for each
// character. The texts are well-formed.

import { percentDecodeString } from "whatwg-url/lib/percent-encoding.js";

/** @param {string} text */
function decode(text) {
  const spaced = text.replaceAll("+", " ");
  try {
    return spaced.includes("%") ? decodeURIComponent(spaced) : spaced;
  } catch {
    return new TextDecoder("utf-8", { ignoreBOM: true }).decode(percentDecodeString(spaced));
  }
}

/** @param {string} text */
const encode = (text) =>
  encodeURIComponent(text).replace(/%20|[!'()~]/g, (found) =>
    found === "%20" ? "+" : `%${found.charCodeAt(0).toString(16).toUpperCase()}`,
  );

/** @param {string} query */
export function parseUrlencodedString(query) {
  const pairs = [];
  for (const pair of query.split("&")) {
    const at = pair.indexOf("=");
    if (pair !== "") {
      pairs.push(
        at < 0 ? [decode(pair), ""] : [decode(pair.slice(0, at)), decode(pair.slice(at + 1))],
      );
    }
  }
  return pairs;
}

/** @param {[string, string][]} pairs */
export const serializeUrlencoded = (pairs) =>
  pairs.map((pair) => `${encode(pair[0])}=${encode(pair[1])}`).join("&");

/**
 * Writes the query when it is next read, so that each change does not cost as much as all pairs.
 * @param {{query: string | null}} url
 * @param {[string, string][]} pairs
 */
export function deferQuery(url, pairs) {
  /** @param {string | null} value */
  const set = (value) => Object.defineProperty(url, "query", { value, writable: true }).query;
  Object.defineProperty(url, "query", { set, get: () => set(serializeUrlencoded(pairs) || null) });
}
