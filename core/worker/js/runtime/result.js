// Turns what main() returned into an MCP result.

import { failedCalls, refusal } from "./errors.js";
import { stringify } from "./native.js";
import { tooLarge } from "./step.js";

const BLOCK_TYPES = ["text", "image", "audio", "resource", "resource_link"];
const RESULT_KEYS = ["content", "structuredContent", "isError", "_meta"];

/**
 * Tells a result from data that happens to have a `content`, such as a page or
 * a model's reply. Taking those for results would drop their other members.
 * @param {any} value
 */
export function isResult(value) {
  if (typeof value !== "object" || value === null) {
    return false;
  }
  if (value.content === undefined) {
    return value.structuredContent !== undefined && hasOnlyResultKeys(value);
  }
  return (
    Array.isArray(value.content) &&
    value.content.every((/** @type {any} */ block) => BLOCK_TYPES.includes(block?.type)) &&
    (hasOnlyResultKeys(value) || "isError" in value || "structuredContent" in value)
  );
}

/** @param {object} value */
function hasOnlyResultKeys(value) {
  return Object.keys(value).every((key) => RESULT_KEYS.includes(key));
}

/**
 * @param {unknown} value
 * @returns {string | undefined}
 */
function toJson(value) {
  try {
    return stringify(value);
  } catch (error) {
    if (Object(error).name === "InternalError") {
      throw tooLarge();
    }
    if (error instanceof TypeError) {
      throw refusal(
        "tool_error",
        `What main() returned cannot be written as JSON: ${error.message}.`,
      );
    }
    throw error;
  }
}

/** @param {(string | undefined)[]} texts */
function textContent(...texts) {
  return stringify(texts.flatMap((text) => (text === undefined ? [] : [{ type: "text", text }])));
}

/**
 * Without content, the structured content's text stands for it. That halves what is sent and stored.
 * @param {string | undefined} content
 * @param {string | undefined} structured
 * @param {unknown} isError
 */
function join(content, structured, isError) {
  const member = structured === undefined ? "" : `,"structuredContent":${structured}`;
  return `{"isError":${Boolean(isError)}${content === undefined ? "" : `,"content":${content}`}${member}}`;
}

/**
 * The value is serialized once, so getters and toJSON() run once.
 * @param {any} value
 * @returns {string} JSON
 */
export function serializeResult(value) {
  if (typeof value === "string") {
    return join(textContent(value), undefined, false);
  }
  if (!isResult(value)) {
    const json = toJson(value);
    if (!json?.startsWith("{")) {
      return join(textContent(json), undefined, false);
    }
    // The text of an error starts with its code.
    const failure = failedCalls.get(value);
    return join(failure && textContent(failure, json), json, value.isError === true);
  }

  const structured = toJson(value.structuredContent ?? undefined);
  const content =
    value.content?.length > 0 || structured === undefined ? toJson(value.content ?? []) : undefined;
  return join(content, structured, value.isError);
}
