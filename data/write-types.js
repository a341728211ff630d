// Prints the TypeScript declarations of @deeptask/sandbox, from each plugin's manifest and the
// data.json beside it.
//
// Usage: node write-types.js EXPAND_MANIFEST FIXED_PART MANIFEST...

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import path from "node:path";

/** @typedef {Record<string, any>} Description */

const [expander, fixed, ...manifests] = process.argv.slice(2);

/** @type {Record<string, string>} */
const KINDS = {
  input: "string | Uint8Array",
  "input-tree": "string",
  output: "string",
  "output-folder": "string",
  time: "number | string",
  pages: "number | string | number[]",
};

/** @type {Record<string, string>} */
const TYPES = {
  array: "unknown[]",
  boolean: "boolean",
  integer: "number",
  null: "null",
  number: "number",
  object: "object",
  string: "string",
};

/** @type {Record<string, string>} */
const BYTES = { output: "OutputBytes", "output-folder": "FolderBytes" };

/** @param {unknown[]} values */
const union = (values) => values.map((value) => JSON.stringify(value)).join(" | ");

/** @type {(text: string | undefined, indent: string) => string} */
const comment = (text, indent) =>
  text ? `${indent}/** ${text.replaceAll("*/", "*\\/")} */\n` : "";

/** @type {(option: Description, indent: string) => string} */
function writeType(option, indent) {
  if (option.enum) {
    return union(option.enum);
  }
  if (option.anyOf) {
    return option.anyOf
      .map((/** @type {Description} */ each) => writeType(each, indent))
      .join(" | ");
  }
  if (option.additionalProperties && !option.properties) {
    return `Record<string, ${writeType(option.additionalProperties, indent)}>`;
  }
  if (option.items) {
    return `Array<${writeType(option.items, indent)}>`;
  }
  if (option.properties) {
    const members = Object.entries(option.properties).map(([name, member]) => {
      const mark = option.required?.includes(name) ? "" : "?";
      return `${comment(member.description, `${indent}  `)}${indent}  ${name}${mark}: ${writeType(member, `${indent}  `)};\n`;
    });
    return `{\n${members.join("")}${indent}}`;
  }
  return (
    KINDS[option.kind] ??
    [option.type]
      .flat()
      .map((type) => TYPES[type] ?? "any")
      .join(" | ")
  );
}

/** @type {(method: Description, shapes: Description) => string} */
function writeMethod({ name, summary, options, required }, shapes) {
  const [, shortName] = name.split(".");
  const formats = Object.values(options).find((option) => option.formats)?.formats;
  const format = formats && {
    format: { enum: [...new Set([Object.keys(formats), ...Object.values(formats)].flat())] },
  };
  const type = writeType({ properties: { ...options, ...format }, required }, "    ");
  const data = [
    writeType(shapes.properties[shortName] ?? shapes.additionalProperties, "    "),
    ...Object.values(options).flatMap(({ kind }) => BYTES[kind] ?? []),
  ];
  return `${comment(summary, "    ")}    ${shortName}(options: CallOptions & ${type}): Promise<CallResult<${data.join(" & ")}>>;\n`;
}

/**
 * The schemas of a plugin's `data`, with each reference replaced by what it names.
 * @param {string} manifest
 * @returns {Description}
 */
function readShapes(manifest) {
  const text = readFileSync(path.join(manifest, "../data.json"), "utf8");
  const { $defs } = JSON.parse(text);
  /** @type {(text: string) => Description} */
  const parse = (json) =>
    JSON.parse(json, (_, value) =>
      value?.$ref ? parse(JSON.stringify($defs[path.basename(value.$ref)])) : value,
    );
  return parse(text);
}

/** @param {string} file */
function writePlugin(file) {
  const expanded = execFileSync(path.resolve(expander), [file], { encoding: "utf8" });
  const { id, summary, script, methods } = JSON.parse(expanded);

  // The methods of a plugin with a script are for that script.
  if (script) {
    return "";
  }

  const shapes = readShapes(file);
  const members = methods.map((/** @type {Description} */ method) => writeMethod(method, shapes));
  return `\n${comment(summary, "  ")}  export const ${id}: {\n${members.join("")}  };\n`;
}

process.stdout.write(
  readFileSync(fixed, "utf8").replace(/\}\n$/, () => `${manifests.map(writePlugin).join("")}}\n`),
);
