// What is read from Office and ODF files without LibreOffice.

import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import {
  docx,
  odf,
  odfPart,
  odfSheet,
  odfSlide,
  ooxml,
  paragraph,
  part,
  relations,
  run,
  textOf,
} from "./office-support.js";
import { place, read, refuse, succeed } from "./support.js";

const cell = (content, properties = "") => `<w:tc><w:tcPr>${properties}</w:tcPr>${content}</w:tc>`;
const row = (...cells) => `<w:tr>${cells.join("")}</w:tr>`;
const field = (type) => `<w:r><w:fldChar w:fldCharType="${type}"/></w:r>`;

test("a DOCX gives what a reader sees, once", async () => {
  const box = `<w:txbxContent>${paragraph("Boxed")}</w:txbxContent>`;
  const input = docx(
    "all.docx",
    `${paragraph("請求書 &amp; more", '<w:tabs><w:tab w:pos="1"/></w:tabs>')}
    <w:p>${run("a")}<w:r><w:tab/><w:t>b</w:t><w:br/><w:t>c</w:t><w:noBreakHyphen/></w:r>${run("d")}</w:p>
    <w:p>${run("Pay ")}<w:del><w:r><w:tab/><w:delText>10</w:delText></w:r></w:del>
      <w:moveFrom>${run("moved")}</w:moveFrom><w:ins>${run("20")}</w:ins>
      <w:r><w:rPr><w:vanish/></w:rPr><w:t>hidden</w:t></w:r>
      <w:r><w:footnoteReference w:id="7"/><w:endnoteReference w:id="7"/></w:r></w:p>
    ${paragraph("Joi", "<w:rPr><w:del/></w:rPr>")}${paragraph("ned")}
    <w:p>${field("begin")}<w:r><w:instrText>IF </w:instrText></w:r>
      ${field("begin")}${field("separate")}${run("inner")}${field("end")}
      ${field("separate")}${run("Result")}${field("end")}</w:p>
    <w:p><w:r><w:ruby><w:rt>${run("とうきょう")}</w:rt><w:rubyBase>${run("東京")}</w:rubyBase></w:ruby></w:r></w:p>
    <w:p>${run("Before ")}<w:r><mc:AlternateContent><mc:Choice>${box}</mc:Choice>
      <mc:Fallback>${box}</mc:Fallback></mc:AlternateContent></w:r>${run("after ")}
      <mc:AlternateContent><mc:Choice/><mc:Fallback>${run("😀")}</mc:Fallback></mc:AlternateContent></w:p>
    <w:tbl>${row(cell(paragraph("Wide"), '<w:gridSpan w:val="2"/>'), cell(paragraph("C")))}
      ${row("<w:trPr><w:del/></w:trPr>", cell(paragraph("gone")))}
      ${row(cell("<w:p/>"), cell(paragraph("one") + paragraph("two")), cell(`<w:tbl>${row(cell(paragraph("x")), cell(paragraph("y")))}</w:tbl><w:p/>`))}</w:tbl>`,
    {
      footnotes: part(
        "w:footnotes",
        `<w:footnote w:id="1">${paragraph("unused")}</w:footnote><w:footnote w:id="7">${paragraph(" Net")}</w:footnote>`,
      ),
      endnotes: part("w:endnotes", `<w:endnote w:id="7">${paragraph("Last")}</w:endnote>`),
      header: part("w:hdr", paragraph("Head")),
      footer: part("w:ftr", paragraph("Foot")),
    },
  );
  assert.equal(
    await textOf(input),
    "Head\n\n請求書 & more\na\tb\nc-d\nPay 20[1][2]\nJoined\nResult\n東京\nBefore after 😀\nBoxed\n" +
      "Wide\t\tC\n\tone two\tx y\n\n[1] Net\n[2] Last\n\nFoot",
  );
});

test("a DOCX's list items have the numbers that Word shows", async () => {
  const level = (i, format, text, start = 1) =>
    `<w:lvl w:ilvl="${i}"><w:start w:val="${start}"/><w:numFmt w:val="${format}"/><w:lvlText w:val="${text}"/></w:lvl>`;
  const use = (id, i = 0) => `<w:numPr><w:ilvl w:val="${i}"/><w:numId w:val="${id}"/></w:numPr>`;
  const items = [
    [use(1), "第1条 x"],
    [use(1, 1), "  1.a) x"],
    [use(1, 1), "  1.b) x"],
    [use(2), "• x"],
    ['<w:pStyle w:val="Child"/>', "第2条 x"],
    [use(1, 1), "  2.a) x"],
    [use(1, 2), "    XLIX. x"],
    [use(1, 3), "      二十一、 x"],
    [`<w:pStyle w:val="Child"/>${use(0)}`, "x"],
    [use(3), "第1条 x"],
    [use(3), "第2条 x"],
  ];
  const input = docx(
    "lists.docx",
    items.map(([properties]) => paragraph("x", properties)).join(""),
    {
      numbering: part(
        "w:numbering",
        `<w:abstractNum w:abstractNumId="0">${level(0, "decimal", "第%1条")}${level(1, "lowerLetter", "%1.%2)")}
        ${level(2, "upperRoman", "%3.", 49)}${level(3, "japaneseCounting", "%4、", 21)}</w:abstractNum>
      <w:abstractNum w:abstractNumId="1">${level(0, "bullet", "\uf0b7")}</w:abstractNum>
      <w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>
      <w:num w:numId="2"><w:abstractNumId w:val="1"/></w:num>
      <w:num w:numId="3"><w:abstractNumId w:val="0"/>
        <w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride></w:num>`,
      ),
      styles: part(
        "w:styles",
        `<w:style w:styleId="Clause"><w:pPr>${use(1)}</w:pPr></w:style>
      <w:style w:styleId="Child"><w:basedOn w:val="Clause"/></w:style>`,
      ),
    },
  );
  assert.deepEqual(
    (await textOf(input)).split("\n"),
    items.map(([, line]) => line),
  );
});

const line = (text) => `<a:p><a:r><a:t>${text}</a:t></a:r></a:p>`;
const shape = (text, type = "body") =>
  `<p:sp><p:nvSpPr><p:nvPr><p:ph type="${type}"/></p:nvPr></p:nvSpPr><p:txBody>${line(text)}</p:txBody></p:sp>`;
const core = part("core", "<dc:title>報告 &amp; plan</dc:title><dc:creator>Aiko</dc:creator>");
const pptx = ooxml("deck.pptx", "ppt/presentation.xml", "presentationml.presentation", {
  "core.xml": core,
  "ppt/presentation.xml": part(
    "p:presentation",
    `<p:sldIdLst><p:sldId id="1" r:id="r1"/><p:sldId r:id="r0" id="2"/></p:sldIdLst>
    <p:extLst><p:sldIdLst><p:sldId id="1"/></p:sldIdLst></p:extLst>`,
  ),
  "ppt/_rels/presentation.xml.rels": relations(
    ["slide", "slides/1.xml"],
    ["slide", "slides/2.xml"],
  ),
  "ppt/slides/1.xml": part(
    "p:sld",
    `<a:tbl><a:tr><a:tc>${line("品名")}</a:tc><a:tc>${line("9")}</a:tc></a:tr></a:tbl>`,
  ),
  "ppt/slides/2.xml": part("p:sld", shape("Opening", "title") + shape("1", "sldNum")),
  "ppt/slides/_rels/2.xml.rels": relations(
    ["notesSlide", "../notes.xml"],
    ["diagramData", "../art.xml"],
  ),
  "ppt/notes.xml": part("p:notes", shape("Smile") + shape("1", "sldNum")),
  "ppt/art.xml": part("model", line("Step")),
});
const odp = odf(
  "deck.odp",
  "presentation",
  odfSlide(
    "Opening<text:page-number>1</text:page-number>",
    `<presentation:notes><draw:frame><draw:text-box><text:p>Smile</text:p></draw:text-box></draw:frame></presentation:notes>`,
  ) + odfSlide("品名"),
);

test("each slide is a page, in the order of the show", async () => {
  const results = await succeed(
    ["extractText", { input: pptx }],
    ["extractText", { input: pptx, pages: "2" }],
    ["extractText", { input: odp }],
    ["extractText", { input: odp, pages: "2" }],
  );
  assert.deepEqual(
    results.map(({ pages }) => pages.map(({ page, text }) => `${page}:${text}`)),
    [
      ["1:Opening\nStep\nSmile", "2:品名\t9"],
      ["2:品名\t9"],
      ["1:Opening\nSmile", "2:品名"],
      ["2:品名"],
    ],
  );
  await refuse(["extractText", { input: pptx, pages: "3" }, /no page 3/]);
});

test("an ODT gives what a reader sees, once", async () => {
  const item = (text, more = "") =>
    `<text:list-item><text:p>${text}</text:p>${more}</text:list-item>`;
  const input = odf(
    "all.odt",
    "text",
    `<text:tracked-changes><text:deletion><text:p>gone</text:p></text:deletion></text:tracked-changes>
    <text:h text:outline-level="1">Title</text:h><text:h text:style-name="Plain">Annex</text:h>
    <text:p> a <text:span> b</text:span>
      c<text:s text:c="2"/>d<text:tab/>e<text:line-break/>f<office:annotation><text:p>Why?</text:p></office:annotation></text:p>
    <text:p><text:ruby><text:ruby-base>東京</text:ruby-base><text:ruby-text>とうきょう</text:ruby-text></text:ruby><draw:frame>
      <svg:title>no</svg:title><draw:text-box><text:p>Boxed</text:p></draw:text-box>
      </draw:frame>駅<text:note><text:note-citation>i</text:note-citation><text:note-body><text:p>Net</text:p></text:note-body></text:note></text:p>
    <text:list text:style-name="L">${item("one", `<text:list>${item("sub")}</text:list>`)}</text:list>
    <text:list text:style-name="L" text:continue-numbering="true">${item("two")}</text:list>
    <text:list text:style-name="L">${item("anew")}</text:list><text:list>${item("dot")}</text:list>
    <table:table><table:table-row><table:table-cell><text:p>x</text:p><text:p>y</text:p></table:table-cell>
      <table:covered-table-cell/><table:table-cell table:number-columns-repeated="2"><text:p>z</text:p></table:table-cell>
    </table:table-row></table:table>`,
    {
      parts: {
        "styles.xml": odfPart(
          "document-styles",
          `<style:style style:name="Plain" style:list-style-name=""/>
          <text:outline-style><text:outline-level-style text:level="1" style:num-format="I"/></text:outline-style>
          <text:list-style style:name="L"><text:list-level-style-number text:level="1" style:num-format="1" style:num-suffix="."/>
            <text:list-level-style-number text:level="2" style:num-format="a" text:display-levels="2"/></text:list-style>
          <style:header><text:p>Head</text:p></style:header><style:header-left><text:p>Head</text:p></style:header-left>
          <style:footer><text:p>Foot</text:p></style:footer>
          <style:footer-left style:display="false"><text:p>no</text:p></style:footer-left>`,
        ),
      },
    },
  );
  assert.equal(
    await textOf(input),
    "Head\n\nI Title\nAnnex\na b c  d\te\nf\n[Comment] Why?\n東京駅[1]\nBoxed\n1. one\n  1.a sub\n2. two\n1. anew\n• dot\n" +
      "x y\t\tz\tz\n\n[1] Net\n\nFoot",
  );
});

test("info gives the title, the author and the pages of each package", async () => {
  const parts = {
    "meta.xml": odfPart(
      "document-meta",
      `<dc:creator>Ben</dc:creator><meta:initial-creator>Aiko</meta:initial-creator>
      <dc:title>報告 &amp; plan</dc:title><meta:document-statistic meta:page-count="4"/>`,
    ),
  };
  const sheets = part("x:workbook", "<x:sheets><x:sheet/><x:sheet/><x:sheet/></x:sheets>");
  const named = ["報告 & plan", "Aiko"];
  const cases = [
    [
      docx("info.docx", "", {}, { "core.xml": core, "app.xml": part("app", "<Pages>5</Pages>") }),
      "docx",
      5,
      ...named,
    ],
    [docx("bare.docx", ""), "docx", null, null, null],
    [
      ooxml("info.xlsx", "book.xml", "spreadsheetml.sheet", {
        "core.xml": core,
        "book.xml": sheets,
      }),
      "xlsx",
      3,
      ...named,
    ],
    [pptx, "pptx", 2, ...named],
    [odf("info.odt", "text", "", { parts }), "odt", 4, ...named],
    [
      odf("info.ods", "spreadsheet", odfSheet("A", "a") + odfSheet("B", "b"), { parts }),
      "ods",
      2,
      ...named,
    ],
    [odp, "odp", 2, null, null],
  ];
  const results = await succeed(...cases.map(([input]) => ["info", { input }]));
  assert.deepEqual(
    results.map(({ format, pages, title, author }) => [format, pages, title, author]),
    cases.map((facts) => facts.slice(1)),
  );
});

test("a damaged or locked package is refused with the cause", async () => {
  docx("whole.docx", paragraph("Pay 100"));
  const whole = read("whole.docx", "latin1");
  const bytes = (text) => Buffer.from(text, "latin1");
  const spaces = `<text:p>a${'<text:s text:c="1000"/>'.repeat(70)}b</text:p>`;
  const cases = [
    [place("cut.docx", bytes(whole.slice(0, -100))), /cut short/],
    [
      place("changed.docx", bytes(whole.replace("Pay 100", "Pay 900"))),
      /damaged: its part word\/document.xml/,
    ],
    [docx("open.docx", "<w:p>"), /damaged: its part word\/document.xml/],
    [odf("locked.odt", "text", "", { entry: "<manifest:encryption-data/>" }), /password/],
    [place("cut.rtf", "{\\rtf1 {\\b Pay} 100 \\}"), /cut short/],
  ];
  await refuse(
    ...["extractText", "convert"].flatMap((method) =>
      cases.map(([input, cause]) => [method, { input }, cause]),
    ),
    [
      "extractText",
      {
        input: odf(
          "bomb.odt",
          "text",
          `<table:table-cell table:number-columns-repeated="1000">${spaces}</table:table-cell>`,
        ),
      },
      /too_large.*MB of text/,
    ],
  );
  assert.equal(await textOf(place("copy.docx", bytes(whole))), "Pay 100");
});

test("an entity is not loaded", async () => {
  const document = part("w:document", paragraph("a&file;b"));
  const input = docx(
    "entity.docx",
    "",
    {},
    {
      "word/document.xml": `<!DOCTYPE d [<!ENTITY file SYSTEM "file:///etc/fonts/fonts.conf">]>${document}`,
    },
  );
  assert.equal(await textOf(input), "ab");
});

test("any table comes back as its rows", async () => {
  const word = fc
    .array(fc.constantFrom(..."a1<&é表😀"), { maxLength: 4 })
    .map((list) => list.join(""));
  const rows = fc.sample(fc.array(word, { minLength: 2, maxLength: 5 }), { seed: 8, numRuns: 200 });
  const escape = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
  const table = (makeRow, makeCell) =>
    rows.map((cells) => makeRow(cells.map(escape).map(makeCell).join(""))).join("");
  const inputs = [
    docx(
      "any.docx",
      table(row, (text) => cell(paragraph(text))),
    ),
    odf(
      "any.odt",
      "text",
      table(
        (cells) => `<table:table-row>${cells}</table:table-row>`,
        (text) => `<table:table-cell><text:p>${text}</text:p></table:table-cell>`,
      ),
    ),
  ];
  for (const input of inputs) {
    assert.deepEqual(
      (await textOf(input)).split("\n").map((text) => text.split("\t")),
      rows,
    );
  }
});
