// The order, lists, charts and comments of a PPTX's slides.

import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { chart, markdownOf, ooxml, part, points, relations, textOf } from "./office-support.js";
import { succeed } from "./support.js";

const run = (text, properties = "<a:rPr/>") => `<a:r>${properties}<a:t>${text}</a:t></a:r>`;
const line = (text, properties = "") => `<a:p>${properties}${run(text)}</a:p>`;
const frame = ([x, y, cx, cy], more = "", attributes = "") =>
  `<a:xfrm ${attributes}><a:off x="${x}" y="${y}"/><a:ext cx="${cx}" cy="${cy}"/>${more}</a:xfrm>`;
const shape = (body, { at, placeholder } = {}) =>
  `<p:sp><p:nvSpPr><p:nvPr>${placeholder ? `<p:ph ${placeholder}/>` : ""}</p:nvPr></p:nvSpPr>
  <p:spPr>${at ? frame(at) : ""}</p:spPr><p:txBody>${body}</p:txBody></p:sp>`;
const box = (text, ...at) => shape(line(text), { at });
const tree = (root, shapes, more = "") =>
  part(root, `<p:cSld><p:spTree>${shapes}</p:spTree></p:cSld>${more}`);

/** Every slide has the relations in `related`, a list of [type, content]. */
const deck = (name, slides, related = [], parts = {}) =>
  ooxml(name, "show.xml", "presentationml.presentation", {
    "show.xml": part(
      "p:presentation",
      `<p:sldIdLst>${slides.map((_, i) => `<p:sldId r:id="r${i + 2}"/>`).join("")}</p:sldIdLst>`,
    ),
    "_rels/show.xml.rels": relations(
      ["authors", "authors.xml"],
      ["commentAuthors", "old.xml"],
      ...slides.map((_, i) => ["slide", `${i}.xml`]),
    ),
    ...Object.fromEntries(
      slides.flatMap((shapes, i) => [
        [`${i}.xml`, tree("p:sld", shapes)],
        [`_rels/${i}.xml.rels`, relations(...related.map(([type], j) => [type, `part${j}.xml`]))],
      ]),
    ),
    ...Object.fromEntries(related.map(([, xml], j) => [`part${j}.xml`, xml])),
    ...parts,
  });

const wordsOf = async (input) =>
  (await succeed(["extractText", { input }]))[0].pages.map(({ text }) =>
    text.replaceAll("\n", " "),
  );

test("shapes come in reading order, however they were drawn", async () => {
  const title = shape(line("a"), { at: [0, 600, 900, 50], placeholder: 'type="title"' });
  const footer = shape(line("h"), { at: [0, 0, 900, 20], placeholder: 'type="ftr"' });
  const columns = [
    title,
    box("b", 0, 40, 900, 40),
    box("c", 0, 100, 400, 40),
    box("d", 0, 138, 400, 300),
    box("e", 500, 98, 400, 40),
    box("f", 500, 140, 400, 250),
    box("g", 0, 550, 300, 20),
    footer,
  ];
  const grid = [..."abcdefgh"].map((text, i) => box(text, (i % 2) * 500, (i >> 1) * 100, 300, 80));
  const stairs = [..."abcdefgh"].map((text, i) => box(text, 800 - i * 100, i * 50, 90, 40));
  const slides = [columns, grid, stairs].flatMap((shapes) =>
    fc.sample(fc.shuffledSubarray(shapes, { minLength: shapes.length }), { seed: 3, numRuns: 5 }),
  );
  assert.deepEqual(
    await wordsOf(
      deck(
        "order.pptx",
        slides.map((shapes) => shapes.join("")),
      ),
    ),
    slides.map(() => "a b c d e f g h"),
  );
});

test("a label stays with its value, and columns stay columns", async () => {
  /** Each of `rows` is [top, height, ...texts], and each of `columns` [left, width]. */
  const lay = (columns, ...rows) =>
    rows
      .flatMap(([top, height, ...texts]) =>
        texts.map((text, i) => box(text, columns[i][0], top, columns[i][1], height)),
      )
      .join("");
  const thirds = [
    [0, 250],
    [300, 250],
    [600, 250],
  ];
  const halves = [
    [0, 400],
    [500, 400],
  ];
  const labelled = [
    [0, 100],
    [140, 500],
  ];
  const cases = [
    [lay(thirds, [0, 40, "a", "b", "c"], [45, 45, "$5", "$3", "$2"]), "a $5 b $3 c $2"],
    [
      lay(thirds, [0, 40, ..."ace"], [45, 40, ..."bdf"], [150, 40, ..."gik"], [195, 40, ..."hjl"]),
      "a b c d e f g h i j k l",
    ],
    [lay(thirds, [0, 40, ..."abc"], [45, 40, ..."def"], [90, 40, ..."123"]), "a b c d e f 1 2 3"],
    [lay(halves, [0, 40, ..."ab"], [45, 40, ..."12"]), "a 1 b 2"],
    [lay(halves, [0, 40, ..."a1"], [45, 40, ..."b2"]), "a 1 b 2"],
    ...[labelled, halves].map((columns) => [
      lay(columns, [0, 40, ..."ab"], [60, 80, ..."cd"], [160, 40, ..."ef"]),
      "a b c d e f",
    ]),
    ...[labelled, halves].map((columns) => [
      lay(columns, [0, 40, ..."ac"], [45, 300, ..."bd"]),
      "a b c d",
    ]),
    [
      lay(halves, [0, 40, ..."ae"], [45, 150, ..."bf"], [220, 40, ..."cg"], [265, 150, ..."dh"]),
      "a b c d e f g h",
    ],
  ];
  assert.deepEqual(
    await wordsOf(
      deck(
        "labels.pptx",
        cases.map(([shapes]) => shapes),
      ),
    ),
    cases.map(([, words]) => words),
  );
});

test("a group's transform and a layout's placeholders give shapes their places", async () => {
  const group = (attributes) =>
    `<p:grpSp><p:grpSpPr>${frame([0, 1000, 100, 1000], '<a:chOff x="0" y="50"/><a:chExt cx="10" cy="10"/>', attributes)}</p:grpSpPr>
    ${box("upper", 0, 50, 10, 2)}${box("lower", 0, 58, 10, 2)}</p:grpSp>${box("middle", 0, 1400, 100, 100)}`;
  const layout = tree(
    "p:sldLayout",
    shape("", { at: [500, 0, 400, 400], placeholder: 'idx="1"' }) +
      shape("", { placeholder: 'idx="2"' }),
  );
  const input = deck(
    "places.pptx",
    [
      group(""),
      group('flipV="1"'),
      group('rot="10800000"'),
      shape(line("right"), { placeholder: 'idx="1"' }) +
        shape(line("left"), { placeholder: 'idx="2"' }),
    ],
    [["slideLayout", layout]],
    {
      "_rels/part0.xml.rels": relations(["slideMaster", "master.xml"]),
      "master.xml": tree(
        "p:sldMaster",
        shape("", { at: [0, 0, 400, 400], placeholder: 'type="body"' }),
      ),
    },
  );
  assert.deepEqual(await wordsOf(input), [
    "upper middle lower",
    "lower middle upper",
    "lower middle upper",
    "left right",
  ]);
});

test("a slide's text keeps its form, and Markdown its lists", async () => {
  const numbered = '<a:pPr lvl="1"><a:buAutoNum startAt="3"/></a:pPr>';
  const input = deck(
    "form.pptx",
    [
      shape(line("Plan"), { placeholder: 'type="title"' }) +
        shape(
          line("inherited") +
            line("c", numbered) +
            line("d", numbered) +
            line("done", '<a:pPr><a:buFont typeface="Wingdings"/><a:buChar char="þ"/></a:pPr>') +
            `<a:p><a:pPr><a:buNone/></a:pPr>${run("5 \uf06dg/m", '<a:rPr><a:sym typeface="Symbol"/></a:rPr>')}${run("3", '<a:rPr baseline="30000"/>')}${run(" ")}${run("old", '<a:rPr strike="sngStrike"/>')}</a:p>`,
          { placeholder: 'idx="1"' },
        ),
    ],
    [["slideLayout", tree("p:sldLayout", "")]],
    {
      "_rels/part0.xml.rels": relations(["slideMaster", "master.xml"]),
      "master.xml": tree(
        "p:sldMaster",
        "",
        '<p:txStyles><p:bodyStyle><a:lvl1pPr><a:buChar char="•"/></a:lvl1pPr></p:bodyStyle></p:txStyles>',
      ),
    },
  );
  assert.equal(await textOf(input), "Plan\ninherited\nc\nd\n☑ done\n5 μg/m³ ~~old~~");
  assert.match(
    await markdownOf(input),
    /# Plan\n+ *- inherited\n+ +3\. +c\n+ +4\. +d\n+ *- \[x\] done\n\n5 μg\/m<sup>3<\/sup> ~~old~~\n$/,
  );
});

test("charts, SmartArt and comments are read, and media are reported", async () => {
  const point = (id, text) => `<dgm:pt modelId="${id}"><dgm:t>${line(text)}</dgm:t></dgm:pt>`;
  const link = (from, to, order) => `<dgm:cxn srcId="${from}" destId="${to}" srcOrd="${order}"/>`;
  const art = part(
    "dgm:dataModel",
    `<dgm:ptLst><dgm:pt modelId="0"/>${point(1, "Ship")}${point(2, "Sketch")}${point(3, "Design")}</dgm:ptLst>
    <dgm:cxnLst>${link(0, 1, 1)}${link(0, 3, 0)}${link(3, 2, 0)}</dgm:cxnLst>`,
  );
  const levels = `<c:multiLvlStrRef><c:multiLvlStrCache><c:lvl>${points("Q1", "Q2")}</c:lvl><c:lvl>${points("2024")}</c:lvl></c:multiLvlStrCache></c:multiLvlStrRef>`;
  const waterfall = part(
    "c:chartSpace",
    `<c:chartData><c:data id="0"><c:strDim><c:lvl><c:pt idx="0">Tax</c:pt></c:lvl></c:strDim><c:numDim><c:lvl><c:pt idx="0">-7</c:pt></c:lvl></c:numDim></c:data></c:chartData>
    <c:chart><c:plotArea><c:plotAreaRegion><c:series><c:tx><c:txData><c:v>Cash</c:v></c:txData></c:tx><c:dataId val="0"/></c:series></c:plotAreaRegion>
    <c:axis><c:title><c:tx><c:txData><c:v>Yen</c:v></c:txData></c:tx></c:title></c:axis></c:plotArea></c:chart>`,
  );
  const graphic = (content) =>
    `<p:graphicFrame><a:graphic><a:graphicData>${content}</a:graphicData></a:graphic></p:graphicFrame>`;
  const input = deck(
    "parts.pptx",
    [
      `${graphic('<dgm:relIds r:dm="r0"/>')}${graphic('<c:chart r:id="r1"/>')}
    <mc:AlternateContent><mc:Choice>${graphic('<c:chart r:id="r2"/>')}</mc:Choice><mc:Fallback>${shape(line("Not available"))}</mc:Fallback></mc:AlternateContent>
    <p:pic><p:nvPicPr><p:nvPr><a:videoFile r:link="r9"/></p:nvPr></p:nvPicPr></p:pic>`,
    ],
    [
      ["diagramData", art],
      ["chart", chart("Sales", levels, points("4.4000000000000004", 5))],
      ["chartEx", waterfall],
      ["comments", part("p:cmLst", '<p:cm authorId="0"><p:text>Old</p:text></p:cm>')],
      [
        "comments",
        part(
          "p:cmLst",
          `<p:cm authorId="{B}"><p:replyLst><p:reply authorId="{B}"><p:txBody>${line("Reply")}</p:txBody></p:reply></p:replyLst><p:txBody>${line("New")}</p:txBody></p:cm>`,
        ),
      ],
    ],
    {
      "old.xml": part("p:cmAuthorLst", '<p:cmAuthor id="0" name="Ann"/>'),
      "authors.xml": part("p:authorLst", '<p:author id="{B}" name="Ben"/>'),
    },
  );
  const [{ text, omitted }] = await succeed(["extractText", { input }]);
  assert.equal(
    text,
    "Design\nSketch\nShip\n[Chart: Sales]\n\t\tShare\n2024\tQ1\t4.4\n\tQ2\t5\n[Chart]\nAxis: Yen\n\tCash\nTax\t-7\n" +
      "[Comment by Ann] Old\n[Comment by Ben] New\n[Comment by Ben] Reply",
  );
  assert.deepEqual(omitted, [{ what: "video", count: 1, pages: [1] }]);
  assert.match(await markdownOf(input), /- Design\n +- Sketch\n *- Ship/);
});
