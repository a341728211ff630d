// A tool's JSON Schemas, draft 2020-12. As the draft says, "format" describes
// a value and does not reject one.

import { validate } from "json-schema-validate";
import { refusal } from "./errors.js";
import { makeMetaSchema } from "./meta-schema.js";
import { lazy, parse, stringify } from "./native.js";

/**
 * @typedef {import("@cfworker/json-schema").Schema} Schema
 * @typedef {import("@cfworker/json-schema").OutputUnit} Cause
 * @typedef {Record<string, Schema | boolean>} Lookup
 */

const BAD_PATTERN =
  "It is not a regular expression under the u flag, which forbids needless escapes such as \\- and \\_.";
const MAX_PROBLEMS = 10;
const MAX_PROBLEM_CHARS = 300;

/** Each says only that something beneath it failed, which has its own message. */
const WRAPPERS = [
  "$ref",
  "allOf",
  "if",
  "items",
  "patternProperties",
  "prefixItems",
  "properties",
  "false",
];

/**
 * Resolving references needs URL, which most calls can do without.
 * @param {Schema} schema
 * @returns {Lookup}
 */
export function findReferences(schema) {
  return stringify(schema).includes('"$ref"') ? lazy("schema-refs").dereference(schema) : {};
}

/**
 * @param {unknown} value
 * @param {Schema} schema
 * @param {Lookup} lookup
 */
function findCauses(value, schema, lookup) {
  const { errors } = validate(value, schema, "2020-12", lookup, false);
  const causes = errors.filter(
    ({ keyword }, i) =>
      !WRAPPERS.includes(keyword) &&
      (keyword !== "additionalProperties" || errors[i + 1]?.keyword === "false"),
  );
  return causes.length > 0 ? causes : errors;
}

/**
 * @param {Cause} cause
 * @param {string} name what to call the value
 */
function putInWords({ instanceLocation, error }, name) {
  const path = decodeURIComponent(instanceLocation.slice(1)).replaceAll("/", ".");
  return `${name}${path}: ${error.includes('"sunaba-regex"') ? BAD_PATTERN : error}`;
}

/**
 * @param {unknown} value
 * @param {Schema} schema
 * @param {Lookup} lookup
 * @param {string} name what to call the value
 * @returns {string[]} none if the value is valid
 */
function findProblems(value, schema, lookup, name) {
  return findCauses(value, schema, lookup).map((cause) => putInWords(cause, name));
}

/**
 * @param {string[]} problems
 * @param {string} code
 * @param {string} heading
 */
function refuseAny(problems, code, heading) {
  if (problems.length > 0) {
    const lines = problems.slice(0, MAX_PROBLEMS).map((line) => line.slice(0, MAX_PROBLEM_CHARS));
    throw refusal(code, [heading, ...lines].join("\n"));
  }
}

/**
 * @param {unknown} value
 * @returns {value is Record<string, any>}
 */
function isObject(value) {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/**
 * Finds the faults that the validator would only meet during a call.
 * @param {Schema} schema
 */
function findBadReferences(schema) {
  try {
    const lookup = findReferences(schema);
    return /** @type {Schema[]} */ (Object.values(lookup).filter(isObject))
      .filter(
        ({ $ref, __absolute_ref__: target }) =>
          typeof $ref === "string" && lookup[target ?? $ref] === undefined,
      )
      .map(
        ({ $ref }) =>
          `"$ref": "${$ref}" points to nothing in the schema, and none is ever fetched.`,
      );
  } catch (error) {
    return [Object(error).message];
  }
}

/**
 * @param {object} given
 * @param {string} name
 * @param {string} code
 * @returns {Schema} a copy
 */
function readSchema(given, name, code) {
  const json = stringify(given);
  const [schema, meta] = [parse(json), makeMetaSchema(json)];
  const heading = `${name} is not a valid JSON Schema (2020-12):`;
  refuseAny(findProblems(schema, meta, { "#": meta }, name), code, heading);
  refuseAny(findBadReferences(schema), code, heading);
  return parse(json);
}

/**
 * Gives a function that refuses a `data.object` unless it matches a capability's option `schema`.
 * @param {object} given
 */
export function prepareObjectCheck(given) {
  const schema = {
    ...("properties" in given && { type: /** @type {const} */ ("object") }),
    ...readSchema(given, "schema", "invalid_arguments"),
  };
  return (/** @type {unknown} */ object) =>
    refuseAny(
      findProblems(object, schema, findReferences(schema), "object"),
      "tool_error",
      "The answer does not match the schema:",
    );
}

/**
 * @param {unknown} exported
 * @param {string} name
 */
export function checkSchema(exported, name) {
  if (!isObject(exported)) {
    return;
  }

  const schema = readSchema(exported, name, "invalid_tool");
  if (![schema.type ?? "object"].flat().includes("object")) {
    throw refusal("invalid_tool", `${name}.type must be "object", or be left out.`);
  }
}

/**
 * @param {Schema | boolean | undefined} schema
 * @param {unknown} value
 * @param {Lookup} lookup
 */
function fillDefaults(schema, value, lookup) {
  if (!isObject(schema) || typeof value !== "object" || value === null) {
    return;
  }

  for (const part of [lookup[schema.__absolute_ref__ ?? ""], ...(schema.allOf ?? [])]) {
    fillDefaults(part, value, lookup);
  }

  if (Array.isArray(value)) {
    value.forEach((item, index) =>
      fillDefaults(schema.prefixItems?.[index] ?? schema.items, item, lookup),
    );
    return;
  }

  for (const [key, property] of Object.entries(schema.properties ?? {})) {
    const source =
      isObject(property) && !("default" in property)
        ? lookup[property.__absolute_ref__ ?? ""]
        : property;
    if (!Object.hasOwn(value, key) && isObject(source) && "default" in source) {
      const copy = parse(stringify(source.default));
      Object.defineProperty(value, key, {
        value: copy,
        writable: true,
        enumerable: true,
        configurable: true,
      });
    }
    if (Object.hasOwn(value, key)) {
      fillDefaults(property, Object(value)[key], lookup);
    }
  }
}

/**
 * @param {Schema | undefined} schema
 * @param {object} value changed in place
 */
export function withDefaults(schema, value) {
  fillDefaults(schema, value, schema ? findReferences(schema) : {});
  return value;
}

/**
 * @param {Schema | boolean | undefined} schema
 * @param {any} value
 * @param {Lookup} lookup
 * @param {string} name
 * @returns {Promise<unknown>} the value, with each upload in it as plain base64
 */
async function resolveUploads(schema, value, lookup, name) {
  if (!isObject(schema) || value === undefined) {
    return value;
  }
  if (schema.contentEncoding === "base64") {
    return lazy("uploads").readUpload(value, name, schema);
  }

  for (const part of [lookup[schema.__absolute_ref__ ?? ""], ...(schema.allOf ?? [])]) {
    value = await resolveUploads(part, value, lookup, name);
  }
  for (const key of typeof value === "object" && value !== null ? Object.keys(value) : []) {
    const part = Array.isArray(value)
      ? (schema.prefixItems?.[Number(key)] ?? schema.items)
      : (schema.properties?.[key] ?? schema.additionalProperties);
    if (isObject(part)) {
      value[key] = await resolveUploads(part, value[key], lookup, `${name}.${key}`);
    }
  }
  return value;
}

/**
 * Some clients send an object or an array as a string of JSON.
 * @param {Schema} schema
 * @param {Record<string, unknown>} input
 */
function unwrapStrings(schema, input) {
  for (const [key, property] of Object.entries(schema.properties ?? {})) {
    const text = input[key];
    const opening = { object: "{", array: "[" }[String(Object(property).type)];
    try {
      if (typeof text === "string" && text.trimStart()[0] === opening) {
        input[key] = parse(text);
      }
    } catch {
      // It stays a string, and validation says that it should not be one.
    }
  }
}

/**
 * @param {Schema} schema
 * @param {object} input gets its uploads and defaults
 * @param {Lookup} lookup
 */
export async function checkArguments(schema, input, lookup = findReferences(schema)) {
  unwrapStrings(schema, /** @type {Record<string, unknown>} */ (input));

  if (stringify(schema).includes('"contentEncoding"')) {
    await resolveUploads(schema, input, lookup, "arguments");
  }

  // The caller answers neither for what a default supplies, nor for a default
  // that breaks its own schema, such as null for a string.
  const asGiven = findCauses(input, schema, lookup);
  fillDefaults(schema, input, lookup);
  const asFilled = new Set(asGiven.length > 0 ? findProblems(input, schema, lookup, "") : []);
  return asGiven.filter((cause) => asFilled.has(putInWords(cause, "")));
}

/**
 * @param {Schema | undefined} schema
 * @param {object} input changed in place
 */
export async function prepareArguments(schema, input) {
  const causes = schema === undefined ? [] : await checkArguments(schema, input);
  refuseAny(
    causes.map((cause) => putInWords(cause, "arguments")),
    "invalid_arguments",
    "The arguments do not match the tool's inputSchema:",
  );
  return input;
}

/**
 * @param {Schema | undefined} schema
 * @param {string} json the result
 */
export function validateOutput(schema, json) {
  if (schema === undefined) {
    return;
  }

  const { structuredContent, isError } = parse(json);
  const problems =
    structuredContent === undefined
      ? ["It has no structuredContent. Return an object."]
      : findProblems(structuredContent, schema, findReferences(schema), "structuredContent");
  refuseAny(
    isError ? [] : problems,
    "tool_error",
    "The result does not match the tool's outputSchema:",
  );
}
