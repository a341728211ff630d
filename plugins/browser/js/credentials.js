// Tells what in a cookie, or in a site's storage, can be a credential. The rest, such as a plan, an amount or a time zone,
// may well be in a result for reasons of its own.

import { unescape } from "node:querystring";

/** As in sessionid, connect.sid, XSRF-TOKEN or remember_me; but not session_start or theme. */
const CREDENTIAL_NAME =
  /(sess(ion)?|sid|token|auth|jwt|secret|passw(or)?d|pwd|(api|access|auth|secret|session).?key|ticket|[cx]srf|nonce|remember(.?me)?)(.?id)?\d*$/i;

/** What such a cookie holds when it only tells a state. */
const STATE =
  /^((in)?active|(un)?authenticated|(un)?authori[sz]ed|(logged|signed).?(in|out)|anonymous|default|deleted|disabled|enabled|expired|invalid|pending|present|success|undefined|unknown|\d{1,7})$/i;

const DATE =
  /\b(\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:?\d\d)?)?|\w{3}, \d\d[ -]\w{3}[ -]\d{4} [\d:]{8} GMT)\b/g;
const EMAIL = /^[\w.+-]+@[a-z\d-]+(\.[a-z\d-]+)+$/i;
const COLOR = /^#[\da-f]{6}$/i;
const ZONE =
  /^(Africa|America|Antarctica|Arctic|Asia|Atlantic|Australia|Etc|Europe|Indian|Pacific)\/[\w/+-]+$/;

/** An amount, an account's number, a time in milliseconds, a screen's size, "v2" or "24h". */
const NUMBER = /^(\d{1,13}|\d+x\d+|([a-z]{1,3}|[A-Z]{1,3})\d{1,2}|\d{1,4}[a-z]{1,2})$/;

/** As in "en", "EUR" or "Los". */
const CODE = /^([A-Z]?[a-z]{0,2}|[a-z]{3}|[A-Z]{2,3})$/;

/** As in "active", "ADMIN", "darkMode" or "variant2", but not "abc123". */
const WORDS = /^(?=[a-zA-Z]{4})([A-Z]?[a-z]{2,}([A-Z][a-z]{2,})*|[A-Z]+)\d{0,4}$/;

const MAX_WORDS_CHARS = 20;
const MAX_PLAIN_DIGITS = 15;

/** A part of a value is masked by itself from this length on. */
const MIN_PART_CHARS = 16;

/** @param {string} word */
function canBeSpoken(word) {
  const sounds = word.toLowerCase().replace(/[cgpst]h|ck|ng|s[pt]|[bcdfgpt][lr]|(.)\1/g, "$1c");
  return /[aeiouy]/.test(sounds) && !/[^aeiouy\d]{5}|q[^u]|[jqxz][^aeiouycpt\d]/.test(sounds);
}

/** @param {string} piece */
const isPlain = (piece) =>
  CODE.test(piece) ||
  NUMBER.test(piece) ||
  (piece.length <= MAX_WORDS_CHARS &&
    WORDS.test(piece) &&
    piece.split(/(?=[A-Z][a-z])/).every(canBeSpoken));

/** @param {string} text */
const looksRandom = (text) =>
  (/^[\d-]+$/.test(text) && text.replaceAll("-", "").length > MAX_PLAIN_DIGITS) ||
  !text.split(/[^a-z\d]+/i).every(isPlain);

/**
 * The tokens inside JSON, a query or a signed value, which a tool may take out.
 * @param {string} text
 */
const findParts = (text) =>
  [...text.split(/[^\w+/.~-]+/), ...text.split(/[^\w+/-]+/)].filter(
    (part) => part.length >= MIN_PART_CHARS && looksRandom(part),
  );

/**
 * @param {{name: string, value: string}} cookie
 * @returns {string[]} the texts to mask
 */
export function findCredentials({ name, value }) {
  const text = unescape(value).replace(/^"(.*)"$/, "$1");
  const undated = text.replace(DATE, "");
  if (/^https?:\/\//.test(text)) {
    return findParts(text.replace(/^[^?#]*/, ""));
  }
  if (!undated || [STATE, EMAIL, COLOR, ZONE].some((plain) => plain.test(text))) {
    return [];
  }
  return CREDENTIAL_NAME.test(name) || looksRandom(undated)
    ? [value, text, ...findParts(text)]
    : [];
}

const JWT = /\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*/g;

/** The members in which a wrapper, such as {value, expires}, has what it wraps. */
const CONTENT_NAME = /^_*(value|val|v|data|content)$/i;

/**
 * In an IndexedDB record, an object is an array: its type, then each name and value.
 * @type {(value: object) => [unknown, unknown][]}
 */
function listMembers(value) {
  if (!Array.isArray(value)) {
    return Object.entries(value);
  }
  return ["Object", "Map"].includes(value[0])
    ? value.flatMap((name, index) => (index % 2 === 1 ? [[name, value[index + 1]]] : []))
    : value
        .filter((each) => typeof each !== "string" || looksRandom(each))
        .map((each) => ["value", each]);
}

/**
 * @param {string} name under which `value` is found
 * @param {unknown} value
 * @returns {string[]}
 */
function findNamed(name, value) {
  if (typeof value === "object" && value !== null) {
    return listMembers(value).flatMap(([key, member]) =>
      findNamed(CONTENT_NAME.test(String(key)) ? name : String(key), member),
    );
  }
  if (typeof value !== "string") {
    return [];
  }
  try {
    const parsed = JSON.parse(value);
    if (typeof parsed !== "number") {
      return findNamed(name, parsed);
    }
  } catch {
    // It is plain text.
  }
  return CREDENTIAL_NAME.test(name) ? findCredentials({ name, value }) : (value.match(JWT) ?? []);
}

/**
 * Storage also holds a site's data, whose ids belong in results. So here only a name, or the form of
 * a JWT, makes a credential.
 * @param {{key?: string, value: string}} item
 */
export const findStoredCredentials = ({ key = "", value }) =>
  findNamed(key.replaceAll('"', ""), value);
