// A tool's JSON Schemas, draft 2020-12. As the draft says, "format" describes
// a value and does not reject one.

import { validate } from "@cfworker/json-schema";
import { refusal } from "./errors.js";
import { META_SCHEMA } from "./meta-schema.js";
import { lazy, parse, stringify } from "./native.js";

/**
 * @typedef {import("@cfworker/json-schema").Schema} Schema
 * @typedef {Record<string, Schema | boolean>} Lookup
 */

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
function findReferences(schema) {
  return stringify(schema).includes('"$ref"') ? lazy("schema-refs").dereference(schema) : {};
}

/**
 * @param {unknown} value
 * @param {Schema} schema
 * @param {Lookup} lookup
 * @param {string} name what to call the value
 * @returns {string} empty if the value is valid
 */
function findProblems(value, schema, lookup, name) {
  const { valid, errors } = validate(value, schema, "2020-12", lookup, false);
  if (valid) {
    return "";
  }

  const causes = errors.filter(({ keyword }) => !WRAPPERS.includes(keyword));
  return (causes.length > 0 ? causes : errors)
    .slice(0, MAX_PROBLEMS)
    .map(({ instanceLocation, error }) => {
      const path = decodeURIComponent(instanceLocation.slice(1)).replaceAll("/", ".");
      return `\n${name}${path}: ${error}`.slice(0, MAX_PROBLEM_CHARS);
    })
    .join("");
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
function checkUsable(schema) {
  const lookup = findReferences(schema);
  const subschemas = [schema, ...Object.values(lookup)].filter(isObject);
  for (const { $ref, __absolute_ref__: target } of /** @type {Schema[]} */ (subschemas)) {
    if (typeof $ref === "string" && lookup[target ?? $ref] === undefined) {
      throw new Error(
        `"$ref": "${$ref}" points to nothing in the schema, and none is ever fetched`,
      );
    }
  }
}

/**
 * @param {unknown} exported
 * @param {string} name
 */
export function checkSchema(exported, name) {
  if (!isObject(exported)) {
    return;
  }

  const schema = parse(stringify(exported));
  let problems = findProblems(schema, META_SCHEMA, { "#": META_SCHEMA }, name);
  if (
    !problems &&
    name !== "metadata.outputSchema" &&
    ![schema.type ?? "object"].flat().includes("object")
  ) {
    problems = `\n${name}.type must be "object", or be left out.`;
  }
  try {
    if (!problems) {
      return checkUsable(schema);
    }
  } catch (error) {
    problems = `\n${Object(error).message}.`;
  }
  throw refusal("invalid_tool", `${name} is not a valid JSON Schema (2020-12):${problems}`);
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
 * @param {Schema | undefined} schema
 * @param {object} input changed in place
 */
export function prepareArguments(schema, input) {
  if (schema === undefined) {
    return input;
  }

  const lookup = findReferences(schema);
  unwrapStrings(schema, /** @type {Record<string, unknown>} */ (input));

  // A default that breaks its own schema, such as null for a string, is not the caller's fault.
  let problems = findProblems(input, schema, lookup, "arguments");
  fillDefaults(schema, input, lookup);
  problems &&= findProblems(input, schema, lookup, "arguments");
  if (problems) {
    throw refusal(
      "invalid_arguments",
      `The arguments do not match the tool's inputSchema:${problems}`,
    );
  }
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
      ? " it has no structuredContent. Return an object."
      : findProblems(structuredContent, schema, findReferences(schema), "structuredContent");
  if (problems && !isError) {
    throw refusal("tool_error", `The result does not match the tool's outputSchema:${problems}`);
  }
}
