// Office and ODF files, written by hand.

import { at, place, read, sh, succeed } from "./support.js";

const OPEN = "http://schemas.openxmlformats.org";
const TYPE = "application/vnd.openxmlformats-officedocument";
const declare = (names) =>
  Object.entries(names)
    .map(([prefix, name]) => `xmlns:${prefix}="${name}"`)
    .join(" ");

const OFFICE = declare({
  w: `${OPEN}/wordprocessingml/2006/main`,
  p: `${OPEN}/presentationml/2006/main`,
  a: `${OPEN}/drawingml/2006/main`,
  x: `${OPEN}/spreadsheetml/2006/main`,
  r: `${OPEN}/officeDocument/2006/relationships`,
  m: `${OPEN}/officeDocument/2006/math`,
  c: `${OPEN}/drawingml/2006/chart`,
  dgm: `${OPEN}/drawingml/2006/diagram`,
  mc: `${OPEN}/markup-compatibility/2006`,
  dc: "http://purl.org/dc/elements/1.1/",
  v: "urn:schemas-microsoft-com:vml",
});

const oasis = (name) => `urn:oasis:names:tc:opendocument:xmlns:${name}:1.0`;
const ODF = declare({
  ...Object.fromEntries(
    ["office", "text", "table", "style", "meta", "presentation", "script", "manifest"].map(
      (name) => [name, oasis(name)],
    ),
  ),
  draw: oasis("drawing"),
  svg: oasis("svg-compatible"),
  fo: oasis("xsl-fo-compatible"),
  form: oasis("form"),
  chart: oasis("chart"),
  xlink: "http://www.w3.org/1999/xlink",
  dc: "http://purl.org/dc/elements/1.1/",
  dom: "http://www.w3.org/2001/xml-events",
  ooo: "http://openoffice.org/2004/office",
});

export const part = (root, content) => `<${root} ${OFFICE}>${content}</${root}>`;
export const odfPart = (root, content) =>
  `<office:${root} ${ODF} office:version="1.2">${content}</office:${root}>`;

/** Zips `parts` without compression, and gives the path. */
export function pack(name, parts) {
  for (const [path, content] of Object.entries(parts)) {
    place(`${name}.parts/${path}`, content);
  }
  const paths = Object.keys(parts).map((path) => `'${path}'`);
  sh(`cd '${name}.parts'; zip -q0X -nw '../${name}' ${paths.join(" ")}; rm -r "$PWD"`);
  return at(name);
}

/** Each is [type, target], and has the id "r" and its index. */
export const relations = (...list) =>
  `<Relationships xmlns="${OPEN}/package/2006/relationships">${list
    .map(
      ([type, target], i) =>
        `<Relationship Id="r${i}" Type="${OPEN}/officeDocument/2006/relationships/${type}"
          Target="${target}" ${/^(file|https|javascript):/.test(target) ? 'TargetMode="External"' : ""}/>`,
    )
    .join("")}</Relationships>`;

export const ooxml = (name, main, type, parts) =>
  pack(name, {
    "[Content_Types].xml": `<Types xmlns="${OPEN}/package/2006/content-types">
      <Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
      <Default Extension="xml" ContentType="application/xml"/>
      <Default Extension="png" ContentType="image/png"/>
      <Override PartName="/${main}" ContentType="${TYPE}.${type}.main+xml"/></Types>`,
    "_rels/.rels": relations(
      ["officeDocument", main],
      ["core-properties", "core.xml"],
      ["extended-properties", "app.xml"],
    ),
    ...parts,
  });

/** `related` gives the content of a part by the type of its relation. */
export const docx = (name, body, related = {}, parts = {}) =>
  ooxml(name, "word/document.xml", "wordprocessingml.document", {
    "word/document.xml": part("w:document", `<w:body>${body}</w:body>`),
    "word/_rels/document.xml.rels": relations(
      ...Object.keys(related).map((type) => [type, `${type}.xml`]),
    ),
    ...Object.fromEntries(Object.entries(related).map(([type, xml]) => [`word/${type}.xml`, xml])),
    ...parts,
  });

export const run = (text) => `<w:r><w:t xml:space="preserve">${text}</w:t></w:r>`;
export const paragraph = (text, properties = "") =>
  `<w:p><w:pPr>${properties}</w:pPr>${run(text)}</w:p>`;

export function odf(name, kind, body, { head = "", parts = {}, entry = "" } = {}) {
  const mimetype = `application/vnd.oasis.opendocument.${kind}`;
  const all = {
    "content.xml": odfPart(
      "document-content",
      `${head}<office:body><office:${kind}>${body}</office:${kind}></office:body>`,
    ),
    ...parts,
  };
  const list = (path, type, content = "") =>
    `<manifest:file-entry manifest:full-path="${path}" manifest:media-type="${type}">${content}</manifest:file-entry>`;
  const entries = Object.keys(all).map((path) => list(path, "text/xml", entry));
  return pack(name, {
    mimetype,
    "META-INF/manifest.xml": `<manifest:manifest ${ODF} manifest:version="1.2">${list("/", mimetype)}${entries.join("")}</manifest:manifest>`,
    ...all,
  });
}

export const odfSlide = (text, more = "") =>
  `<draw:page><draw:frame svg:width="20cm" svg:height="3cm" svg:x="2cm" svg:y="2cm">
    <draw:text-box><text:p>${text}</text:p></draw:text-box></draw:frame>${more}</draw:page>`;

export const odfSheet = (name, text) =>
  `<table:table table:name="${name}"><table:table-row><table:table-cell office:value-type="string">
    <text:p>${text}</text:p></table:table-cell></table:table-row></table:table>`;

export const textOf = async (input) => (await succeed(["extractText", { input }]))[0].text;

export async function markdownOf(input) {
  const name = `${input.split("/").at(-1)}.md`;
  await succeed(["convert", { input, format: "markdown", output: at(name) }]);
  return read(name, "utf8");
}

/** What a result left out, as counts by kind. */
export const omissions = ({ omitted }) =>
  Object.fromEntries(omitted.map(({ what, count }) => [what, count]));

/** A chart with one series. `values` is the content of its number cache. */
export const chart = (title, categories, values) =>
  part(
    "c:chartSpace",
    `<c:chart><c:title><c:tx><c:rich><a:p><a:r><a:t>${title}</a:t></a:r></a:p></c:rich></c:tx></c:title>
    <c:plotArea><c:barChart><c:ser><c:tx><c:v>Share</c:v></c:tx><c:cat>${categories}</c:cat>
    <c:val><c:numRef><c:numCache>${values}</c:numCache></c:numRef></c:val></c:ser></c:barChart></c:plotArea></c:chart>`,
  );
export const points = (...values) =>
  values.map((v, i) => (v === null ? "" : `<c:pt idx="${i}"><c:v>${v}</c:v></c:pt>`)).join("");
