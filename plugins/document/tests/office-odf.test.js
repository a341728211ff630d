// What an ODT or ODP says by its form and structure, and what is reported as left out.

import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { markdownOf, odf, odfPart, omissions, textOf } from "./office-support.js";
import { place, refuse, succeed } from "./support.js";

const p = (content) => `<text:p>${content}</text:p>`;
const span = (name, text) => `<text:span text:style-name="${name}">${text}</text:span>`;
const style = (name, properties, more = "") =>
  `<style:style style:name="${name}" style:family="text" ${more}><style:text-properties ${properties}/></style:style>`;
const object = (name) =>
  `<draw:frame><draw:object xlink:href="./${name}"/><draw:image xlink:href="./copy"/></draw:frame>`;
const head = `<office:font-face-decls><style:font-face style:name="F1" svg:font-family="'Wingdings 2'"/></office:font-face-decls>
  <office:automatic-styles>${style("Up", 'style:text-position="super 58%"')}${style("Down", 'style:text-position="-8% 58%"')}
  ${style("Child", "", 'style:parent-style-name="Up"')}${style("Void", 'style:text-line-through-style="solid"')}
  ${style("Greek", 'fo:font-family="Symbol"')}${style("Ticks", 'style:font-name="F1"')}
  ${style("Bold", 'fo:font-weight="bold"')}${style("Hidden", 'text:display="none"')}
  <text:list-style style:name="Todo"><text:list-level-style-bullet text:level="1" text:bullet-char="\uf0a3">
  <style:text-properties style:font-name="F1"/></text:list-level-style-bullet></text:list-style></office:automatic-styles>`;

test("an ODT keeps scripts, symbols, form fields, equations and charts", async () => {
  const parameter = (name, value) => `<ooo:param ooo:name="${name}" ooo:value="${value}"/>`;
  const row = (...cells) =>
    `<table:table-row>${cells.map((text) => `<table:table-cell>${p(text)}</table:table-cell>`).join("")}</table:table-row>`;
  const cases = [
    [p(`10${span("Child", 6)} H${span("Down", 2)}O ${span("Void", "old")}`), "10⁶ H₂O ~~old~~"],
    [p(`5 ${span("Greek", "\uf06d")}g ${span("Ticks", "R")}`), "5 μg ☑"],
    [
      `<text:list text:style-name="Todo"><text:list-item>${p("pack")}</text:list-item></text:list>`,
      "☐ pack",
    ],
    [p('<draw:control draw:control="c1"/> <draw:control draw:control="c2"/>'), "☒ Agreed Aiko"],
    [
      p(
        `<ooo:fieldmark ooo:type="vnd.oasis.opendocument.field.FORMCHECKBOX">${parameter("Checkbox_Checked", false)}</ooo:fieldmark>`,
      ),
      "☐",
    ],
    [
      p(
        `<ooo:fieldmark ooo:type="FORMDROPDOWN">${parameter("Dropdown_ListEntry", "A")}${parameter("Dropdown_ListEntry", "B")}${parameter("Dropdown_Selected", 1)}</ooo:fieldmark>`,
      ),
      "B",
    ],
    [p(`So ${object("Object 1")}.`), "So 2 3/4+√(x^2+1)."],
    [p(object("Object 2")), "[Chart: Sales]\n\tYen\nKobe\t587"],
  ];
  const forms = `<office:forms><form:form><form:checkbox form:id="c1" form:label="Agreed" form:current-state="checked"/>
    <form:text form:id="c2" form:value="Name" form:current-value="Aiko"/></form:form></office:forms>`;
  const input = odf("form.odt", "text", forms + cases.map(([xml]) => xml).join(""), {
    head,
    parts: {
      "Object 1/content.xml": `<math><semantics><mrow><mn>2</mn><mfrac><mn>3</mn> <mn>4</mn></mfrac><mo>+</mo>
        <msqrt><msup><mi>x</mi><mn>2</mn></msup><mo>+</mo><mn>1</mn></msqrt></mrow><annotation>3 over 4</annotation></semantics></math>`,
      "Object 2/content.xml": odfPart(
        "document-content",
        `<office:body><office:chart><chart:chart><chart:title>${p("Sales")}</chart:title><table:table>
        <table:table-header-rows>${row("", "Yen")}</table:table-header-rows><table:table-rows>${row("Kobe", 587)}</table:table-rows>
        </table:table></chart:chart></office:chart></office:body>`,
      ),
    },
  });
  const [result] = await succeed(["extractText", { input }]);
  assert.equal(result.text, cases.map(([, text]) => text).join("\n"));
  assert.deepEqual(result.omitted, []);
});

test("Markdown has an ODT's headings, lists, links and pictures", async () => {
  const list = (content) => `<text:list><text:list-item>${content}</text:list-item></text:list>`;
  const input = odf(
    "outline.odt",
    "text",
    `<text:h text:outline-level="2">Goals</text:h>${list(p("one") + list(p("sub")))}
    ${p(`${span("Bold", "See")} <text:a xlink:href="https://example.com/">this</text:a> <draw:frame><draw:image xlink:href="a.png"/><svg:desc>A map</svg:desc></draw:frame>`)}`,
    { head },
  );
  assert.match(
    await markdownOf(input),
    /^## Goals\n\n *- one\n +- sub\n\n\*\*See\*\* \[this\]\(https:\/\/example.com\/\) !\[A map\]\(\)\n$/,
  );
});

test("what an ODT has that is not read is reported", async () => {
  const input = odf(
    "unknown.odt",
    "text",
    `${p(`a${span("Hidden", "secret")}<ooo:future>b</ooo:future>${object("Object 9")}<draw:frame><draw:plugin/></draw:frame>`)}
    <ooo:novel>words</ooo:novel><ooo:linked xlink:href="x"/>`,
    { head },
  );
  const [result] = await succeed(["extractText", { input }]);
  assert.equal(result.text, "ab");
  assert.deepEqual(omissions(result), {
    "hidden text": 1,
    "embedded object": 1,
    "video or sound": 1,
    "unknown element novel": 1,
    "unknown element linked": 1,
  });
});

test("an ODP's slides are read in reading order, and only those that are asked for", async () => {
  const frame = (text, place) =>
    `<draw:frame svg:width="5cm" svg:height="2cm" ${place}><draw:text-box>${p(text)}</draw:text-box></draw:frame>`;
  const input = odf(
    "order.odp",
    "presentation",
    `<presentation:footer-decl presentation:name="f">Foot</presentation:footer-decl>
    <draw:page presentation:use-footer-name="f">${frame("right", 'svg:x="4in" svg:y="5cm"')}
    <draw:g>${frame("left", 'svg:x="20mm" svg:y="51mm"')}${frame("last", 'draw:transform="rotate (0.1) translate (1cm 12cm)"')}</draw:g>
    ${frame("Title", 'presentation:class="title" svg:y="15cm"')}<presentation:notes>${frame("Smile", "")}</presentation:notes></draw:page>
    <draw:page><draw:frame><draw:plugin/></draw:frame></draw:page>`,
  );
  const [first, second] = await succeed(
    ["extractText", { input, pages: "1" }],
    ["extractText", { input, pages: "2" }],
  );
  assert.deepEqual([first.text, first.omitted], ["Title\nleft\nright\nlast\nFoot\nSmile", []]);
  assert.deepEqual(second.omitted, [{ what: "video or sound", count: 1, pages: [2] }]);
  assert.match(await markdownOf(input), /^# Title$/m);
});

test("repeats within repeats are refused, and plain repeats are read", async () => {
  const table = (count, content) =>
    `<table:table><table:table-row table:number-rows-repeated="${count}"><table:table-cell table:number-columns-repeated="${count}">${content}</table:table-cell></table:table-row></table:table>`;
  assert.equal(await textOf(odf("twice.odt", "text", table(2, p("x")))), "x\tx\nx\tx");
  await refuse([
    "extractText",
    { input: odf("endless.odt", "text", table(1000, table(1000, "<text:p/>".repeat(50)))) },
    /too_large/,
  ]);
});

test(
  "an RTF keeps its symbols, and its equations are read or reported",
  { skip: !fs.existsSync("/usr/lib/libreoffice/program/libswlo.so") },
  async () => {
    const input = place(
      "form.rtf",
      String.raw`{\rtf1\ansi{\fonttbl{\f0 Arial;}{\f1\fcharset2 Symbol;}}\f0 10{\super 6} {\f1 m}g
    {\mmath{\*\moMath{\mf{\mnum{\mr 3}}{\mden{\mr 4}}}}{\mmathPict}}\par}`,
    );
    const [result, converted] = await succeed(["extractText", { input }], ["convert", { input }]);
    assert.deepEqual(converted.omitted, result.omitted);
    assert.match(result.text, /^10⁶ μg/);
    assert.deepEqual(omissions(result), result.text.includes("3/4") ? {} : { equation: 1 });
  },
);
