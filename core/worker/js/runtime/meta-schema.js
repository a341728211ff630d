// What a tool's schemas must look like. The draft's own meta-schema is built on
// $dynamicRef, which the validator lacks; so this one refuses that keyword.

/** @typedef {import("@cfworker/json-schema").Schema} Schema */

const TYPES = ["array", "boolean", "integer", "null", "number", "object", "string"];

/** @type {Schema} */
const one = { $ref: "#" };

/** @type {Schema} */
const names = { type: "array", items: { type: "string" } };

/**
 * @param {string} keywords
 * @param {Schema | boolean} schema
 */
function each(keywords, schema) {
  return Object.fromEntries(keywords.split(" ").map((keyword) => [keyword, schema]));
}

/** @type {Record<string, Schema | boolean>} */
const KEYWORDS = {
  ...each("additionalProperties contains else if items not propertyNames then", one),
  ...each("unevaluatedItems unevaluatedProperties", one),
  ...each("allOf anyOf oneOf prefixItems", { type: "array", minItems: 1, items: one }),
  ...each("$defs definitions dependentSchemas properties", {
    type: "object",
    additionalProperties: one,
  }),
  ...each("exclusiveMaximum exclusiveMinimum maximum minimum", { type: "number" }),
  ...each("maxContains maxItems maxLength maxProperties", { type: "integer", minimum: 0 }),
  ...each("minContains minItems minLength minProperties", { type: "integer", minimum: 0 }),
  ...each("$anchor $id $ref contentEncoding contentMediaType description format title", {
    type: "string",
  }),
  dependentRequired: { type: "object", additionalProperties: names },
  enum: { type: "array" },
  multipleOf: { type: "number", exclusiveMinimum: 0 },
  pattern: { type: "string", format: "sunaba-regex" },
  patternProperties: {
    type: "object",
    propertyNames: { format: "sunaba-regex" },
    additionalProperties: one,
  },
  required: names,
  type: { if: { type: "array" }, then: { items: { enum: TYPES } }, else: { enum: TYPES } },
  uniqueItems: { type: "boolean" },
};

/**
 * It has only the keywords that occur, since the validator goes through all of them at each level.
 * @param {string} json the schema to check
 * @returns {Schema}
 */
export function makeMetaSchema(json) {
  /** @type {Record<string, Schema | boolean>} */
  const properties = {};
  for (const keyword in KEYWORDS) {
    if (json.includes(`"${keyword}"`)) {
      properties[keyword] = KEYWORDS[keyword];
    }
  }
  const names = json.includes("$dynamicRef") && {
    propertyNames: { not: { const: "$dynamicRef" } },
  };
  return { type: ["object", "boolean"], ...names, properties };
}
