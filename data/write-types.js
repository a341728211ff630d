// Prints the TypeScript declarations of @deeptask/sandbox, from the descriptions of the methods.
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
  number: "number",
  object: "object",
  string: "string",
};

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
  return KINDS[option.kind] ?? TYPES[option.type] ?? "any";
}

/** @param {Description} method */
function writeMethod({ name, summary, data, options, required }) {
  const formats = Object.values(options).find((option) => option.formats)?.formats;
  const format = formats && {
    format: { enum: [...new Set([Object.keys(formats), ...Object.values(formats)].flat())] },
  };
  const type = writeType({ properties: { ...options, ...format }, required }, "    ");
  const about = comment(data ? `${summary} \`data\`: ${data}` : summary, "    ");
  return `${about}    ${name.split(".")[1]}(options: CallOptions & ${type}): Promise<CallResult>;\n`;
}

/** @param {string} file */
function writePlugin(file) {
  const expanded = execFileSync(path.resolve(expander), [file], { encoding: "utf8" });
  const { id, summary, script, methods } = JSON.parse(expanded);

  // The methods of a plugin with a script are for that script.
  return script
    ? ""
    : `\n${comment(summary, "  ")}  export const ${id}: {\n${methods.map(writeMethod).join("")}  };\n`;
}

process.stdout.write(
  readFileSync(fixed, "utf8").replace(/\}\n$/, () => `${manifests.map(writePlugin).join("")}}\n`),
);
