// What a DOCX says by its form and structure, and what is reported as left out.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import {
  chart,
  docx,
  markdownOf,
  omissions,
  paragraph,
  part,
  points,
  relations,
  run,
  textOf,
} from "./office-support.js";
import { callAll, place, read, refuse, succeed } from "./support.js";

const value = (name, text) => `<w:${name} w:val="${text}"/>`;
const styled = (text, properties) => `<w:r><w:rPr>${properties}</w:rPr><w:t>${text}</w:t></w:r>`;
const font = (name) => `<w:rFonts w:ascii="${name}" w:hAnsi="${name}"/>`;
const mark = (type, more = "") =>
  `<w:r><w:fldChar w:fldCharType="${type}">${more}</w:fldChar></w:r>`;
const field = (code, result, settings = "") =>
  `${mark("begin", `<w:ffData>${settings}</w:ffData>`)}<w:r><w:instrText>${code}</w:instrText></w:r>
  ${result ? mark("separate") + run(result) : ""}${mark("end")}`;
const cell = (content, properties = "") => `<w:tc><w:tcPr>${properties}</w:tcPr>${content}</w:tc>`;
const row = (...cells) => `<w:tr>${cells.join("")}</w:tr>`;
const style = (id, content) => `<w:style w:styleId="${id}">${content}</w:style>`;
const item = (level, id = 1) => `<w:numPr>${value("ilvl", level)}${value("numId", id)}</w:numPr>`;
const numbering = (...levels) =>
  part(
    "w:numbering",
    `<w:abstractNum w:abstractNumId="0">${levels
      .map(
        ([format, text, more = ""], i) =>
          `<w:lvl w:ilvl="${i}">${value("start", 1)}${value("numFmt", format)}${value("lvlText", text)}${more}</w:lvl>`,
      )
      .join("")}</w:abstractNum><w:num w:numId="1">${value("abstractNumId", 0)}</w:num>`,
  );

/** Each case is a paragraph's content and its text. */
async function checkLines(name, cases, related) {
  const input = docx(name, cases.map(([xml]) => `<w:p>${xml}</w:p>`).join(""), related);
  const [result] = await succeed(["extractText", { input }]);
  assert.deepEqual(
    result.text.split("\n"),
    cases.map(([, line]) => line),
  );
  assert.deepEqual(result.omitted, []);
}

test("raised, lowered and struck text is marked, also through styles", () =>
  checkLines(
    "form.docx",
    [
      [run("10") + styled("6", value("vertAlign", "superscript")), "10⁶"],
      [run("H") + styled("2", value("vertAlign", "subscript")) + run("O"), "H₂O"],
      [run("m") + styled("3", value("rStyle", "Child")), "m³"],
      [run("A") + styled("4", value("rStyle", "Child") + value("vertAlign", "baseline")), "A4"],
      [run("10") + styled("9", value("position", 8) + value("sz", 14)), "10⁹"],
      [run("No ") + styled("7", value("position", 1) + value("sz", 14)), "No 7"],
      [styled("90", `<w:strike/>${value("dstrike", 0)}`) + run(" 70"), "~~90~~ 70"],
      [
        `<w:pPr>${value("pStyle", "Void")}</w:pPr>${run("old")}${styled("new", value("strike", 0))}`,
        "~~old~~new",
      ],
      [styled("x", value("rStyle", "Circle")), "x"],
    ],
    {
      styles: part(
        "w:styles",
        style("Child", value("basedOn", "Up")) +
          style("Up", `<w:rPr>${value("vertAlign", "superscript")}</w:rPr>`) +
          style("Void", "<w:rPr><w:strike/></w:rPr>") +
          style("Circle", value("basedOn", "Circle")),
      ),
    },
  ));

test("symbols, tick boxes and drop-downs are the characters that Word shows", () => {
  const list = `<w:ddList>${value("result", 1)}${value("listEntry", "Basic")}${value("listEntry", "R&amp;D")}</w:ddList>`;
  const box = (content) =>
    `<w:sdt><w:sdtPr><w:checkbox>${value("checked", 1)}</w:checkbox></w:sdtPr><w:sdtContent>${content}</w:sdtContent></w:sdt>`;
  return checkLines(
    "symbols.docx",
    [
      [
        '<w:r><w:sym w:font="Symbol" w:char="F06D"/><w:sym w:font="Wingdings 2" w:char="52"/></w:r>',
        "μ☑",
      ],
      [
        styled("W\u00a0\uf0b3", font("Symbol")) + styled("o\uf0fe", font("Wingdings")),
        "Ω\u00a0≥☐☑",
      ],
      [
        styled("a", value("rStyle", "Greek")) +
          styled("a", value("rStyle", "Greek") + font("Arial")),
        "αa",
      ],
      [field(' SYMBOL 177 \\f "Symbol" \\s 12'), "±"],
      [field("FORMCHECKBOX", "", `<w:checkBox>${value("default", 1)}</w:checkBox>`), "☒"],
      [
        field(
          "FORMCHECKBOX",
          "",
          `<w:checkBox>${value("default", 1)}${value("checked", 0)}</w:checkBox>`,
        ),
        "☐",
      ],
      [field("FORMDROPDOWN", "", list) + field("FORMDROPDOWN", "R&amp;D", list), "R&DR&D"],
      [field("FORMTEXT", "Aiko", "<w:textInput/>"), "Aiko"],
      [field("MACROBUTTON NoMacro [Your name] "), "[Your name]"],
      [field("EQ \\* jc2 \\o\\ad(\\s\\up 9(とうきょう),東京)"), "東京"],
      [box("") + box(run("☑")), "☒☑"],
      [`<w:pPr>${item(0)}</w:pPr>${run("pack")}`, "☐ pack"],
      [`<w:pPr>${item(1)}</w:pPr>${run("socks")}`, "  • socks"],
      [`<w:pPr><w:framePr w:dropCap="drop"/></w:pPr>${run("O")}</w:p><w:p>${run("nce")}`, "Once"],
    ],
    {
      styles: part("w:styles", style("Greek", `<w:rPr>${font("Symbol")}</w:rPr>`)),
      numbering: numbering(
        ["bullet", "\uf0a8", `<w:rPr>${font("Wingdings")}</w:rPr>`],
        ["bullet", "\uf0a7", `<w:rPr>${font("Wingdings")}</w:rPr>`],
      ),
    },
  );
});

test("an equation is one line that keeps its meaning", () => {
  const t = (text) => `<m:r><m:t>${text}</m:t></m:r>`;
  const m = (name, parts, properties = "") =>
    `<m:${name}><m:${name}Pr>${properties}</m:${name}Pr>${Object.entries(parts)
      .map(([key, xml]) => `<m:${key}>${xml.startsWith("<") ? xml : t(xml)}</m:${key}>`)
      .join("")}</m:${name}>`;
  const half = m("f", { num: "1", den: "2" });
  const root = m("rad", { deg: "", e: m("sSup", { e: "b", sup: "2" }) + t("−4ac") });
  const cases = [
    [t("2") + m("f", { num: "3", den: "4" }) + t("5"), "2 3/4 5"],
    [t("x=") + m("f", { num: t("−b±") + root, den: "2a" }), "x=(−b±√(b^2−4ac))/(2a)"],
    [m("f", { num: half, den: "3" }), "(1/2)/3"],
    [m("f", { num: "(a)(b)", den: "(c+d)" }), "((a)(b))/(c+d)"],
    [m("sSup", { e: "5×10", sup: "-4" }), "5×10^(-4)"],
    [m("sSup", { e: half, sup: "n" }), "(1/2)^n"],
    [m("sSup", { e: "45", sup: "∘" }), "45°"],
    [m("sPre", { sub: "6", sup: "14", e: "C" }), "_6^14 C"],
    [m("rad", { deg: "n", e: "x" }), "root(n, x)"],
    [
      m("nary", { sub: "i=1", sup: "n", e: m("sSub", { e: "x", sub: "i" }) }, '<m:chr m:val="∑"/>'),
      "∑_(i=1)^n x_i",
    ],
    [m("func", { fName: "sin", e: "2x" }), "sin(2x)"],
    [
      m(
        "d",
        {
          e: `<m:m><m:mr><m:e>${t(1)}</m:e><m:e>${t(2)}</m:e></m:mr><m:mr><m:e>${t(3)}</m:e></m:mr></m:m>`,
        },
        '<m:begChr m:val="["/><m:endChr m:val="]"/>',
      ),
      "[1, 2; 3]",
    ],
    [m("acc", { e: "x" }) + `<w:del>${t("y")}</w:del>`, "x\u0302"],
  ];
  return checkLines(
    "maths.docx",
    cases.map(([xml, line]) => [`<m:oMath>${xml}</m:oMath>`, line]),
  );
});

test("an equation does not run into the digits beside it", () => {
  const t = (text) => `<w:r><w:t>${text}</w:t></w:r>`;
  const half =
    "<m:oMath><m:f><m:num><m:r><m:t>1</m:t></m:r></m:num><m:den><m:r><m:t>2</m:t></m:r></m:den></m:f></m:oMath>";
  return checkLines("beside.docx", [
    [t("1") + half, "1 1/2"],
    [half + t("5") + t("0"), "1/2 50"],
    [half + half, "1/2 1/2"],
    [t("(") + half + t(")."), "(1/2)."],
    [t("約") + half + t("です"), "約1/2です"],
  ]);
});

test("Markdown has a DOCX's headings, lists, links, pictures and notes", async () => {
  const input = docx(
    "outline.docx",
    `${paragraph("Plan", value("pStyle", "a1"))}${paragraph("Goals", value("pStyle", "Mine"))}
    ${paragraph("Contents", value("pStyle", "Toc"))}${paragraph("Deep", value("outlineLvl", 2))}
    ${paragraph("one", item(0))}${paragraph("sub", item(1))}${paragraph("two", item(0))}
    <w:p>${styled("Bold", "<w:b/>")}${run(" ")}<w:hyperlink r:id="r3">${run("safe")}</w:hyperlink>${run(" ")}
      <w:hyperlink r:id="r4">${run("unsafe")}</w:hyperlink>${run(" ")}${field('HYPERLINK "https://example.org/" \\l "top"', "field")}
      <w:r><w:footnoteReference w:id="2"/></w:r></w:p>
    <w:p><w:r><w:drawing><a:inline><a:docPr descr="A map"/><a:graphic><a:graphicData><a:pic/></a:graphicData></a:graphic></a:inline></w:drawing></w:r></w:p>`,
    {
      styles: part(
        "w:styles",
        style("a1", `${value("name", "見出し 1")}<w:rPr><w:i/></w:rPr>`) +
          style("Mine", value("basedOn", "Heading2")) +
          style(
            "Toc",
            `${value("basedOn", "a1")}<w:pPr>${value("outlineLvl", 9)}</w:pPr><w:rPr>${value("i", 0)}</w:rPr>`,
          ),
      ),
      numbering: numbering(["decimal", "%1."], ["bullet", "o"]),
      footnotes: part("w:footnotes", `<w:footnote w:id="2">${paragraph(" Net")}</w:footnote>`),
    },
    {
      "word/_rels/document.xml.rels": relations(
        ...["styles", "numbering", "footnotes"].map((type) => [type, `${type}.xml`]),
        ["hyperlink", "https://example.com/?a=1"],
        ["hyperlink", "javascript:alert(1)"],
      ),
    },
  );
  assert.deepEqual(
    (await markdownOf(input))
      .split(/\n+/)
      .map((line) => line.replace(/(\S) +/g, "$1 ").replace(/^ +/, " ")),
    [
      "# Plan",
      "## Goals",
      "Contents",
      "### Deep",
      "1. one",
      " - sub",
      "2. two",
      "**Bold** [safe](https://example.com/?a=1) unsafe [field](https://example.org/#top)[^1]",
      "![A map]()",
      "[^1]: Net",
      "",
    ],
  );
});

test("a table keeps each cell in its column", async () => {
  const inner = `<w:tbl>${row(cell(paragraph("a")), cell(paragraph("b")))}${row(cell(paragraph("c")))}</w:tbl>`;
  const input = docx(
    "table.docx",
    `<w:tbl>${row(cell(paragraph("Wide"), value("gridSpan", 2)), cell(paragraph("Tall"), value("vMerge", "restart")))}
    ${row(`<w:trPr>${value("gridBefore", 1)}</w:trPr>`, `<w:sdt><w:sdtContent>${cell(inner)}</w:sdtContent></w:sdt>`, cell("<w:p/>", "<w:vMerge/>"))}
    ${row(cell(paragraph("one") + paragraph("two")))}</w:tbl><w:tbl>${row(cell(paragraph("Next")))}</w:tbl>`,
  );
  const [{ tables }] = await succeed(["extractTables", { input }]);
  assert.deepEqual(
    tables.map(({ rows }) => rows),
    [
      [
        ["Wide", null, "Tall"],
        [null, "a b\nc", null],
        ["one\ntwo", null, null],
      ],
      [["Next"]],
    ],
  );
  assert.match(
    await markdownOf(input),
    /^\| Wide \| +\| Tall \|\n.*\n\| +\| a b<br>c \| +\|\n\| one<br>two \| +\| +\|\n\n/,
  );
});

test("comments, charts and inserted files come where they belong", async () => {
  docx("inner.docx", paragraph("Inner"));
  const dates = `<c:numRef><c:numCache><c:formatCode>m/d/yyyy</c:formatCode>${points(45292, 45293, 45294)}</c:numCache></c:numRef>`;
  const input = docx(
    "parts.docx",
    `<w:p>${run("Pay")}<w:r><w:commentReference w:id="4"/></w:r>${run(" now")}</w:p>
    <w:p><w:r><w:drawing><c:chart r:id="r1"/><c:chart r:id="r1"/></w:drawing></w:r></w:p>
    <w:altChunk r:id="r2"/><w:tbl>${row(cell(paragraph("In")), cell('<w:altChunk r:id="r3"/><w:p/>'))}</w:tbl>${paragraph("End")}`,
    {},
    {
      "word/_rels/document.xml.rels": relations(
        ["comments", "comments.xml"],
        ["chart", "chart.xml"],
        ["aFChunk", "a.html"],
        ["aFChunk", "b.docx"],
      ),
      "word/comments.xml": part(
        "w:comments",
        `<w:comment w:id="4" w:author="Ann">${paragraph("Too soon")}</w:comment>`,
      ),
      "word/chart.xml": chart(
        "Growth",
        dates,
        `<c:formatCode>0.0%</c:formatCode>${points("0.25600000000000001", null, 1)}`,
      ),
      "word/a.html": "<html><body><p>Web</p><p>page</p></body></html>",
      "word/b.docx": read("inner.docx"),
    },
  );
  const [result] = await succeed(["extractText", { input }]);
  assert.equal(
    result.text,
    "Pay now\n[Comment by Ann] Too soon\n[Chart: Growth]\n\tShare\n2024-01-01\t25.6%\n2024-01-02\t\n2024-01-03\t100.0%\n" +
      "Web\npage\nIn\tInner\nEnd",
  );
  assert.deepEqual(result.omitted, []);
});

test("what is not read is reported, even if it is unknown", async () => {
  const input = docx(
    "unknown.docx",
    `<w:p><w:future>${run("Wrapped")}</w:future><w:ins>${run("!")}</w:ins><w:novel>words</w:novel><w:linked r:id="r9"/>
      ${styled("secret", "<w:vanish/>")}<w:r><w:footnoteReference w:id="1"/><c:chart r:id="r9"/>
      <w:object><v:OLEObject ProgID="Excel.Sheet.12"/></w:object><w:object><v:OLEObject ProgID="Equation.3"/></w:object>
      <mc:AlternateContent><mc:Choice><w:contentPart r:id="r9"/></mc:Choice><mc:Fallback><w:contentPart/></mc:Fallback></mc:AlternateContent>
      <w:sym w:font="Rare" w:char="F041"/><w:pict><v:shape><v:textpath string="DRAFT"/></v:shape></w:pict></w:r></w:p>
    <w:altChunk r:id="r9"/><w:p>${mark("begin")}</w:p>${paragraph("swallowed")}`,
    { footer: part("w:ftr", paragraph("Foot")) },
  );
  const [result] = await succeed(["extractText", { input }]);
  assert.equal(result.text, "Wrapped!\ufffd\nDRAFT\n\nFoot");
  assert.deepEqual(
    Object.entries(omissions(result)),
    [
      "unknown element novel",
      "unknown element linked",
      "hidden text",
      "missing note",
      "chart",
      "embedded object",
      "embedded equation",
      "ink",
      "unknown symbol",
      "inserted file",
      "text in a field that has no end",
    ].map((what) => [what, 1]),
  );
});

test("tracked changes are said to be read as accepted", async () => {
  const input = docx("tracked.docx", `<w:p><w:del>${run("10")}</w:del>${run("20")}</w:p>`);
  const [{ message }] = await callAll([["extractText", { input }]]);
  assert.match(message, /Tracked changes were read as accepted/);
});

test("a small file cannot ask for endless depth or memory", async () => {
  const note = (id) => `<w:r><w:footnoteReference w:id="${id}"/></w:r>`;
  const notes = (next) => ({
    footnotes: part(
      "w:footnotes",
      Array.from(
        { length: 5000 },
        (_, i) => `<w:footnote w:id="${i}"><w:p>${run("n")}${note(next(i))}</w:p></w:footnote>`,
      ).join(""),
    ),
  });
  assert.equal(
    await textOf(
      docx(
        "circle.docx",
        `<w:p>${note(0)}</w:p>`,
        notes(() => 0),
      ),
    ),
    "[1]\n\n[1] n[1]",
  );
  const [chain] = await succeed([
    "extractText",
    {
      input: docx(
        "chain.docx",
        `<w:p>${note(0)}</w:p>`,
        notes((i) => i + 1),
      ),
    },
  ]);
  assert.deepEqual(omissions(chain), { "deeply nested content": 1 });

  const ragged = docx(
    "ragged.docx",
    `<w:tbl>${row(cell(paragraph("a")).repeat(2000))}${"<w:tr/>".repeat(2000)}</w:tbl>`,
  );
  await refuse(
    ["convert", { input: ragged, format: "markdown" }, /too_large.*paragraphs and cells/],
    [
      "extractText",
      { input: docx("deep.docx", "<w:x>".repeat(300) + "</w:x>".repeat(300)) },
      /damaged/,
    ],
  );
});

const corpus = path.join(process.env.SUNABA_TEST_DATA ?? "", "data/office");

test("ordinary files have nothing left out", { skip: !fs.existsSync(corpus) }, async () => {
  const names = fs
    .readdirSync(corpus, { recursive: true })
    .filter((name) => /\.(docx|pptx)$/.test(name));
  const results = await succeed(
    ...names.map((name) => [
      "extractText",
      { input: place(name, fs.readFileSync(path.join(corpus, name))) },
    ]),
  );
  const kinds = new Set(results.flatMap((result) => Object.keys(omissions(result))));
  kinds.delete("video");
  assert.deepEqual([...kinds], []);
});
