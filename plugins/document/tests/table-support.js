// Workbooks built from their XML, so that tests choose each detail as Excel or Calc would save it.

import assert from "node:assert/strict";
import { at, place, sh, succeed } from "./support.js";

const OFFICE = "http://schemas.openxmlformats.org";
const MAIN = `xmlns="${OFFICE}/spreadsheetml/2006/main"`;
const RELATIONS = `${OFFICE}/officeDocument/2006/relationships`;

let count = 0;

/** Zips `parts`, texts by their names, into a new file, and gives its path. */
function pack(extension, parts) {
  const name = `book-${++count}`;
  Object.entries(parts).forEach(([part, text]) => place(`${name}/${part}`, text));
  sh(`cd ${name} && zip -qr ../${name}.${extension} .`);
  return at(`${name}.${extension}`);
}

const relate = (list) =>
  `<Relationships xmlns="${OFFICE}/package/2006/relationships">${list
    .map(([type, to], i) => `<Relationship Id="r${i}" Type="${RELATIONS}/${type}" Target="${to}"/>`)
    .join("")}</Relationships>`;

function makeStyles(formats) {
  const isCode = (format) => typeof format === "string";
  const codes = formats.map((code, i) =>
    isCode(code) ? `<numFmt numFmtId="${164 + i}" formatCode='${code}'/>` : "",
  );
  const styles = formats.map(
    (format, i) => `<xf numFmtId="${isCode(format) ? 164 + i : format}"/>`,
  );
  return `<styleSheet ${MAIN}><numFmts>${codes.join("")}</numFmts>
    <cellStyleXfs><xf numFmtId="14"/></cellStyleXfs>
    <cellXfs><xf numFmtId="0"/>${styles.join("")}</cellXfs></styleSheet>`;
}

/** `sheets` has each one's rows by its name. The style s="1" is the first of `formats`. */
export function xlsx(sheets, { formats = [], strings = [], hidden = [], settings = "" } = {}) {
  const names = Object.keys(sheets);
  const list = names.map((name, i) => {
    const state = hidden.includes(name) ? "hidden" : "visible";
    return `<sheet name="${name}" sheetId="${i + 1}" state="${state}" r:id="r${i}"/>`;
  });
  const parts = names.map((name, i) => [
    `xl/s${i}.xml`,
    `<worksheet ${MAIN}><sheetData>${sheets[name]}</sheetData></worksheet>`,
  ]);
  return pack("xlsx", {
    "[Content_Types].xml": `<Types><Override PartName="/xl/workbook.xml"
      ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.sheet.main+xml"/></Types>`,
    "_rels/.rels": relate([["officeDocument", "xl/workbook.xml"]]),
    "xl/_rels/workbook.xml.rels": relate([
      ...names.map((_, i) => ["worksheet", `s${i}.xml`]),
      ["styles", "styles.xml"],
      ["sharedStrings", "/xl/strings.xml"],
    ]),
    "xl/workbook.xml": `<workbook ${MAIN} xmlns:r="${RELATIONS}">${settings}
      <sheets>${list.join("")}</sheets></workbook>`,
    "xl/styles.xml": makeStyles(formats),
    "xl/strings.xml": `<sst ${MAIN}>${strings.map((text) => `<si>${text}</si>`).join("")}</sst>`,
    ...Object.fromEntries(parts),
  });
}

function toCell(value) {
  if (value === null) {
    return "<c/>";
  }
  if (typeof value === "number") {
    return `<c><v>${value}</v></c>`;
  }
  return value.startsWith("<") ? value : `<c t="inlineStr"><is><t>${value}</t></is></c>`;
}

/** A sheet's XML. A cell is a value, or XML. */
export const toRows = (rows) =>
  rows.map((row) => `<row>${row.map(toCell).join("")}</row>`).join("");
export const styled = (style, number) => `<c s="${style}"><v>${number}</v></c>`;

/** The table style "hidden" hides a sheet. */
export function ods(tables) {
  const spaces = ["office", "table", "text", "style"].map(
    (name) => `xmlns:${name}="urn:oasis:names:tc:opendocument:xmlns:${name}:1.0"`,
  );
  return pack("ods", {
    "META-INF/manifest.xml": `<manifest><file-entry full-path="/"
      media-type="application/vnd.oasis.opendocument.spreadsheet"/></manifest>`,
    "content.xml": `<office:document-content ${spaces.join(" ")}><office:automatic-styles>
      <style:style style:name="hidden"><style:table-properties table:display="false"/></style:style>
      </office:automatic-styles><office:body><office:spreadsheet>${tables}</office:spreadsheet>
      </office:body></office:document-content>`,
  });
}

export const csv = (content) => place(`table-${++count}.csv`, content);

/** Each case is [input, its rows, options]. Gives each one's `data`. */
export async function expectRows(...cases) {
  const calls = cases.map(([input, , options]) => ["readTable", { input, ...options }]);
  const results = await succeed(...calls);
  results.forEach(({ rows }, i) =>
    assert.deepEqual({ case: i, rows }, { case: i, rows: cases[i][1] }),
  );
  return results;
}
