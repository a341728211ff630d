// Workbooks built from their XML, so that tests choose each detail as Excel or Calc would save it.

import assert from "node:assert/strict";
import { at, place, sh, succeed } from "./support.js";

const OFFICE = "http://schemas.openxmlformats.org";
const MAIN = `xmlns="${OFFICE}/spreadsheetml/2006/main"`;
const RELATIONS = `${OFFICE}/officeDocument/2006/relationships`;

let count = 0;

/** Zips `parts`, texts by their names, into a new file, and gives its path. */
function pack(extension, parts, slash = "/") {
  const name = `book-${++count}`;
  Object.entries(parts).forEach(([part, text]) =>
    place(`${name}/${part.replaceAll("/", slash)}`, text),
  );
  sh(`cd ${name} && zip -qr ../${name}.${extension} .`);
  return at(`${name}.${extension}`);
}

/** Each of `list` is [type, target]. Their ids are r0, r1 and so on. */
export function relate(list) {
  const items = list.map(([type, to], i) => {
    const mode = to.includes(":") ? 'TargetMode="External"' : "";
    return `<Relationship Id="r${i}" Type="${RELATIONS}/${type}" Target="${to}" ${mode}/>`;
  });
  return `<Relationships xmlns="${OFFICE}/package/2006/relationships">${items.join("")}</Relationships>`;
}

/** In place of a format: a font that is struck out. */
export const STRUCK = 0;

function makeStyles(formats) {
  const isCode = (format) => typeof format === "string";
  const codes = formats.map((code, i) =>
    isCode(code) ? `<numFmt numFmtId="${164 + i}" formatCode='${code}'/>` : "",
  );
  const styles = formats.map(
    (format, i) =>
      `<xf numFmtId="${isCode(format) ? 164 + i : format}" fontId="${format === STRUCK ? 1 : 0}"/>`,
  );
  return `<styleSheet ${MAIN}><numFmts>${codes.join("")}</numFmts>
    <fonts><font><strike val="0"/></font><font><strike/></font></fonts>
    <cellStyleXfs><xf numFmtId="14"/></cellStyleXfs>
    <cellXfs><xf numFmtId="0"/>${styles.join("")}</cellXfs></styleSheet>`;
}

/**
 * `sheets` has each one's rows by its name. The style s="1" is the first of `formats`. `kinds` has
 * the type of each sheet that is no worksheet, `tail` follows the rows and `workbookTail` the
 * sheets, and `related` and `parts` are added to the workbook's own.
 */
export function xlsx(sheets, options = {}) {
  const { formats = [], strings = [], hidden = [], settings = "" } = options;
  const { kinds = {}, tail = "", workbookTail = "", related = [], parts = {}, slash } = options;
  const names = Object.keys(sheets);
  const list = names.map((name, i) => {
    const state = hidden.includes(name) ? "hidden" : "visible";
    return `<sheet name="${name}" sheetId="${i + 1}" state="${state}" r:id="r${i}"/>`;
  });
  const contents = names.map((name, i) => [
    `xl/s${i}.xml`,
    `<worksheet ${MAIN} xmlns:r="${RELATIONS}"><sheetData>${sheets[name]}</sheetData>${tail}</worksheet>`,
  ]);
  const all = {
    "[Content_Types].xml": `<Types xmlns="${OFFICE}/package/2006/content-types"><Override PartName="/xl/workbook.xml"
      ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.sheet.main+xml"/></Types>`,
    "_rels/.rels": relate([["officeDocument", "xl/workbook.xml"]]),
    "xl/_rels/workbook.xml.rels": relate([
      ...names.map((name, i) => [kinds[name] ?? "worksheet", `s${i}.xml`]),
      ["styles", "styles.xml"],
      ["sharedStrings", "/xl/strings.xml"],
      ...related,
    ]),
    "xl/workbook.xml": `<workbook ${MAIN} xmlns:r="${RELATIONS}">${settings}
      <sheets>${list.join("")}</sheets>${workbookTail}</workbook>`,
    "xl/styles.xml": makeStyles(formats),
    "xl/strings.xml": `<sst ${MAIN}>${strings.map((text) => `<si>${text}</si>`).join("")}</sst>`,
    ...Object.fromEntries(contents),
    ...parts,
  };
  return pack("xlsx", all, slash);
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
export function ods(tables, { styles = "", parts = {} } = {}) {
  const spaces = ["office", "table", "text", "style", "drawing", "of"].map(
    (name) =>
      `xmlns:${name}="urn:oasis:names:tc:opendocument:xmlns:${name}:${name === "of" ? 1.2 : "1.0"}"`,
  );
  const type = "application/vnd.oasis.opendocument.spreadsheet";
  return pack("ods", {
    mimetype: type,
    "META-INF/manifest.xml": `<m:manifest xmlns:m="urn:oasis:names:tc:opendocument:xmlns:manifest:1.0">
      <m:file-entry m:full-path="/" m:media-type="${type}"/>
      <m:file-entry m:full-path="content.xml" m:media-type="text/xml"/></m:manifest>`,
    "content.xml": `<office:document-content ${spaces.join(" ")}><office:automatic-styles>${styles}
      <style:style style:name="hidden"><style:table-properties table:display="false"/></style:style>
      </office:automatic-styles><office:body><office:spreadsheet>${tables}</office:spreadsheet>
      </office:body></office:document-content>`,
    ...parts,
  });
}

/** A sheet of an ODS. A cell is [its attributes, its content]. */
export function toTable(name, rows) {
  const spell = ([attributes, content = ""]) =>
    `<table:table-cell ${attributes}>${content}</table:table-cell>`;
  const all = rows.map((row) => `<table:table-row>${row.map(spell).join("")}</table:table-row>`);
  return `<table:table table:name="${name}">${all.join("")}</table:table>`;
}

/** The `data` of extractText for each of `inputs`. */
export const extract = (...inputs) => succeed(...inputs.map((input) => ["extractText", { input }]));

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
