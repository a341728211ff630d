// Holds what a capability's method gives to the types that sandbox.d.ts promises.

import assert from "node:assert/strict";
import fs from "node:fs";
import { Validator } from "@cfworker/json-schema";
import { ROOT } from "./home.js";

/** A member that the types do not name is a fault too. */
const closed = (_, value) =>
  value?.properties ? { additionalProperties: false, ...value } : value;

export function useShapes(id) {
  const schema = JSON.parse(fs.readFileSync(`${ROOT}/plugins/${id}/data.json`, "utf8"), closed);
  const validator = new Validator(schema, "2020-12");

  return (method, { isError, data }) => {
    if (isError) {
      return;
    }

    // Any method with an output may have these two.
    const members = Object.fromEntries(
      Object.entries(data).filter(([key]) => !["bytes", "outputs"].includes(key)),
    );
    const { errors } = validator.validate({ [method]: members });
    const faults = errors.map(({ instanceLocation, error }) => `${instanceLocation}: ${error}`);
    assert.equal(faults.join("\n"), "", `plugins/${id}/data.json is wrong:\n${faults.join("\n")}`);
  };
}
