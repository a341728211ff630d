// What is wrong with a value, as facts that a form can put in words at its fields.

import { checkArguments, findReferences } from "../runtime/schema.js";

/**
 * @typedef {import("../runtime/schema.js").Schema} Schema
 * @typedef {import("../runtime/schema.js").Lookup} Lookup
 * @typedef {{path: string[], keyword: string, expected?: unknown}} Problem
 */

const MAX_PROBLEMS = 500;

/** In one of several alternatives, these only say that another was meant. */
const SELECTORS = ["type", "required", "const", "enum"];

/** @param {string} pointer */
const split = (pointer) =>
  pointer
    .split("/")
    .slice(1)
    .map((part) => decodeURIComponent(part).replaceAll("~1", "/").replaceAll("~0", "~"));

/**
 * @param {any} node
 * @param {string[]} path
 * @param {Lookup} [lookup] for a path within a schema, which leads through its references
 */
function follow(node, path, lookup) {
  for (const key of path) {
    node = key === "$ref" && lookup ? lookup[node?.__absolute_ref__] : node?.[key];
  }
  return node;
}

/**
 * @param {Schema} schema
 * @param {object} input
 * @returns {Promise<Problem[]>} a missing member is a problem at its own path
 */
export async function listProblems(schema, input) {
  const lookup = findReferences(schema);
  const causes = await checkArguments(schema, input, lookup);
  const distinct = new Map(
    causes.map((it) => [`${it.instanceLocation} ${it.keywordLocation}`, it]),
  );

  return [...distinct.values()]
    .filter(
      (it) => !(SELECTORS.includes(it.keyword) && /\/(any|one)Of\/\d/.test(it.keywordLocation)),
    )
    .flatMap(({ instanceLocation, keywordLocation, keyword }) => {
      const path = split(instanceLocation);
      const expected = follow(schema, split(keywordLocation), lookup);
      return keyword === "required"
        ? /** @type {string[]} */ (expected)
            .filter((key) => !Object.hasOwn(follow(input, path), key))
            .map((key) => ({ path: [...path, key], keyword }))
        : [
            {
              path,
              keyword,
              ...(keyword === "type" || typeof expected === "number" ? { expected } : {}),
            },
          ];
    })
    .slice(0, MAX_PROBLEMS);
}
