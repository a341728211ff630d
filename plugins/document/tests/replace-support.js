// Fixtures for replaceText, and plain readers of what it writes.

import assert from "node:assert/strict";
import { ooxml, part, relations } from "./office-support.js";
import { callAll, sh } from "./support.js";

export const local = (path) => path.replace("/Documents/", "");

/** Each case is [input, replacements, more options]. Gives the results, with `output` and `xml`. */
export async function replaceAll(...cases) {
  const calls = cases.map(([input, replacements, more], i) => [
    "replaceText",
    { input, output: input.replace(/\.\w+$/, `-${i}$&`), replacements, ...more },
  ]);
  return (await callAll(calls)).map((result, i) => {
    const { output } = calls[i][1];
    const main = { d: "word/document.xml", p: "ppt/slide.xml", o: "content.xml" };
    assert.equal(result.isError, false, result.message);
    return {
      ...result,
      output,
      xml: (name = main[/\.(\w)\w+$/.exec(output)[1]]) => sh(`unzip -p '${local(output)}' ${name}`),
    };
  });
}

export const replace = async (...one) => (await replaceAll(one))[0];

/** A case for refuse(). */
export const refusal = (input, replacements, pattern, more) => [
  "replaceText",
  { input, replacements, ...more },
  pattern,
];

export const escape = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
const unescape = (text) =>
  text.replace(/&(lt|gt|amp);/g, (_, name) => ({ lt: "<", gt: ">", amp: "&" })[name]);

export const all = (xml, pattern) => [...xml.matchAll(pattern)].map((match) => match[1]);

/** The text of each paragraph in Word's or DrawingML's markup. */
export const lines = (xml) =>
  xml
    .replace(/<([wa]):p\/>/g, "</$1:p>")
    .split(/<\/[wa]:p>/)
    .slice(0, -1)
    .map((paragraph) =>
      [...paragraph.matchAll(/<[wa]:(?:t|delText)(?: [^>]*)?>([^<]*)|<[wa]:(tab|br)\b/g)]
        .map(([, text, name]) => (name ? { tab: "\t", br: "\n" }[name] : unescape(text)))
        .join(""),
    );

/** The same for ODF, where white space in the markup collapses. */
export const odfLines = (xml) =>
  all(xml.replaceAll("<text:p/>", "<text:p></text:p>"), /<text:p>(.*?)<\/text:p>/gs).map((inner) =>
    unescape(
      inner
        .replace(/<(?!text:(s|tab|line-break)\b)[^>]*>/g, "")
        .replace(/\s+/g, " ")
        .replace(/^ /, "")
        .replace(/<text:s(?: text:c="(\d+)")?\/>/g, (_, count = 1) => " ".repeat(count))
        .replace(/<text:(tab|line-break)\/>/g, (_, name) => (name === "tab" ? "\t" : "\n")),
    ),
  );

/** Word's markup without the rows and runs that are marked as `kind`. */
const without = (kind) => (xml) =>
  xml
    .replace(/<w:tr[ >].*?<\/w:tr>/gs, (row) =>
      new RegExp(`<w:trPr>((?!</w:trPr>).)*<w:${kind} `).test(row) ? "" : row,
    )
    .replace(new RegExp(`<w:${kind} [^>]*Sunaba[^>]*[^/]>.*?</w:${kind}>`, "gs"), "");
export const accepted = without("del");
export const rejected = without("ins");

export function assertUnique(values) {
  assert.ok(values.length > 1);
  assert.equal(new Set(values).size, values.length, `${values}`);
}

export const slideText = (...runs) =>
  `<a:p>${runs.map((text) => `<a:r><a:t>${text}</a:t></a:r>`).join("")}</a:p>`;
export const shape = (paragraphs) => `<p:sp><p:txBody>${paragraphs}</p:txBody></p:sp>`;

/** A deck of one slide. `related` gives the content of a part by the type of its relation. */
export const pptx = (name, shapes, related = {}, settings = "") =>
  ooxml(name, "ppt/presentation.xml", "presentationml.presentation", {
    "ppt/presentation.xml": part(
      "p:presentation",
      `<p:sldIdLst><p:sldId id="256" r:id="r0"/></p:sldIdLst><p:sldSz cx="9000" cy="6000"/>${settings}`,
    ),
    "ppt/_rels/presentation.xml.rels": relations(["slide", "slide.xml"]),
    "ppt/slide.xml": part("p:sld", `<p:cSld><p:spTree>${shapes}</p:spTree></p:cSld>`),
    "ppt/_rels/slide.xml.rels": relations(
      ...Object.keys(related).map((type) => [type, `${type}.xml`]),
    ),
    ...Object.fromEntries(Object.entries(related).map(([type, xml]) => [`ppt/${type}.xml`, xml])),
  });
