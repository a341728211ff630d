// replaceText: what matches, what a value becomes, and what stays.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import fc from "fast-check";
import {
  chart,
  docx,
  odf,
  odfPart,
  odfSlide,
  ooxml,
  paragraph,
  part,
  points,
  relations,
  run,
  textOf,
} from "./office-support.js";
import {
  accepted,
  all,
  assertUnique,
  escape,
  lines,
  local,
  odfLines,
  pptx,
  refusal,
  rejected,
  replace,
  replaceAll,
  shape,
  slideText,
} from "./replace-support.js";
import { at, place, read, refuse, sh, succeed } from "./support.js";

const NAME = { "{{name}}": "Ito" };
const TRACK = { trackChanges: true };
const p = (...content) => `<w:p>${content.join("")}</w:p>`;
const styled = (form, text) => `<w:r><w:rPr>${form}</w:rPr><w:t>${text}</w:t></w:r>`;
const mark = (type) => `<w:r><w:fldChar w:fldCharType="${type}"/></w:r>`;
const field = (code, result) =>
  `${mark("begin")}<w:r><w:instrText>${code}</w:instrText></w:r>${mark("separate")}${run(result)}${mark("end")}`;
const control = (properties, content) =>
  `<w:sdt><w:sdtPr>${properties}</w:sdtPr><w:sdtContent>${content}</w:sdtContent></w:sdt>`;
const places = ({ data }) => data.left.map((each) => each.place).sort();

test("a key is found across Word's runs and marks, and takes its first character's form", async () => {
  const input = docx(
    "split.docx",
    p(
      run("Dear "),
      styled("<w:b/>", "{"),
      '<w:proofErr w:type="spellStart"/><w:bookmarkStart w:id="1" w:name="here"/>',
      `<w:hyperlink w:anchor="here">${run("{")}</w:hyperlink>`,
      `<w:smartTag><w:r><w:lastRenderedPageBreak/><w:t>n</w:t></w:r></w:smartTag>`,
      '<w:del w:id="2" w:author="Ann"><w:r><w:delText>{{name}}</w:delText></w:r></w:del>',
      `<w:ins w:id="3" w:author="Ann">${run("a")}</w:ins>`,
      control("", run("m")),
      '<w:bookmarkEnd w:id="1"/>',
      styled("<w:i/>", " e}},"),
    ) +
      paragraph("{{na") +
      paragraph("me}}") +
      p(run("{{na"), "<w:r><w:drawing/></w:r>", run("me}}")),
  );
  const result = await replace(input, NAME);
  assert.deepEqual(result.data.counts, { "{{name}}": 1 });
  assert.deepEqual(lines(result.xml()), ["Dear Ito{{name}},", "{{na", "me}}", "{{name}}"]);
  assert.match(result.xml(), /<w:b\/><\/w:rPr><w:t[^>]*>Ito<.*<w:i\/><\/w:rPr><w:t[^>]*>,</);
  assert.match(result.xml(), /bookmarkStart.*lastRenderedPageBreak.*bookmarkEnd/);
  assert.doesNotMatch(result.xml(), /<w:(hyperlink|ins)/);
});

test("every story of a DOCX is changed, and the other parts stay byte for byte", async () => {
  const text = paragraph("{{name}}");
  const box = `<w:txbxContent>${text}</w:txbxContent>`;
  const stories = { header: "hdr", footer: "ftr", footnotes: "footnotes", endnotes: "endnotes" };
  const input = docx(
    "stories.docx",
    `<w:tbl><w:tr><w:tc>${text}</w:tc></w:tr></w:tbl><w:p><w:r><mc:AlternateContent>
      <mc:Choice>${box}</mc:Choice><mc:Fallback>${box}</mc:Fallback></mc:AlternateContent></w:r>
      <w:r><w:drawing><a:docPr descr="Photo of {{name}}"/></w:drawing></w:r>
      <m:oMath><m:r><m:t>{{name}}</m:t></m:r></m:oMath></w:p>`,
    {
      ...Object.fromEntries(
        Object.entries(stories).map(([type, root]) => [type, part(`w:${root}`, text)]),
      ),
      comments: part("w:comments", `<w:comment  w:id='0'>${text}</w:comment>`),
    },
    { "word/_rels/header.xml.rels": relations(["hyperlink", "https://a.test/%7B%7Bname%7D%7D"]) },
  );
  const before = sh("unzip -p stories.docx word/comments.xml");
  const result = await replace(input, NAME, { output: input });

  assert.deepEqual(result.data.counts, { "{{name}}": 6 });
  assert.deepEqual(lines(result.xml()), ["Ito", "Ito", "Ito", ""]);
  for (const type of Object.keys(stories)) {
    assert.deepEqual(lines(result.xml(`word/${type}.xml`)), ["Ito"]);
  }
  assert.equal(result.xml("word/comments.xml"), before);
  assert.deepEqual(places(result), ["a comment", "a link's address", "alt text", "an equation"]);
  assert.match(result.message, /"{{name}}" was left as it is in .*alt text/);
});

test("a deck's slides, notes, layouts, SmartArt and chart titles are changed", async () => {
  const text = shape(slideText("{{na", "me}}"));
  const related = ["notesSlide", "slideLayout", "slideMaster", "diagramData", "diagramDrawing"];
  const input = pptx(
    "deck.pptx",
    `<p:grpSp>${shape(`<a:p><a:r><a:rPr sz="900"/><a:t>{{two}}</a:t></a:r></a:p>
      <a:p><a:r><a:rPr sz="800"/><a:t>{{none}}</a:t></a:r></a:p>
      <a:p><a:fld type="datetime"><a:t>{{name}}</a:t></a:fld></a:p>`)}</p:grpSp>`,
    {
      ...Object.fromEntries(related.map((type) => [type, part("p:any", text)])),
      chart: chart("Sales of {{name}}", points("{{name}}"), points(1)),
    },
  );
  const result = await replace(input, { ...NAME, "{{two}}": "a\nb", "{{none}}": "" });

  assert.deepEqual(result.data.counts, { "{{name}}": 5, "{{two}}": 1, "{{none}}": 1 });
  for (const type of related) {
    assert.deepEqual(lines(result.xml(`ppt/${type}.xml`)), ["Ito"]);
  }
  assert.deepEqual(lines(result.xml("ppt/chart.xml")), ["Sales of Ito"]);
  assert.match(result.xml(), /<a:br><a:rPr sz="900"\/><\/a:br><a:r><a:rPr sz="900"\/><a:t>b</);
  assert.match(result.xml(), /<a:p><a:endParaRPr sz="800"\/><\/a:p>/);
  assert.match(places(result).join(), /^a chart's data,a field's result/);
});

test("ODF's headers, notes and frames are changed, but not what is deleted or protected", async () => {
  const text = "<text:p>{{name}}</text:p>";
  const input = odf(
    "letter.odt",
    "text",
    `<text:tracked-changes><text:deletion>${text}</text:deletion></text:tracked-changes>
    <text:h>{{<text:bookmark text:name="b"/><text:span>na</text:span><office:annotation>${text}</office:annotation>me}}<text:note><text:note-body>${text}</text:note-body></text:note>
      <draw:frame><draw:text-box>${text}</draw:text-box></draw:frame><text:title>{{name}}</text:title></text:h>
    <text:section text:protected="true">${text}</text:section>
    <table:table><table:table-row><table:table-cell office:value-type="float" office:value="1">${text}</table:table-cell></table:table-row></table:table>`,
    { parts: { "styles.xml": odfPart("document-styles", `<style:header>${text}</style:header>`) } },
  );
  const [result, slides] = await replaceAll(
    [input, NAME],
    [odf("slides.odp", "presentation", odfSlide("{{name}}")), NAME],
  );
  assert.deepEqual(result.data.counts, { "{{name}}": 4 });
  assert.equal(all(result.xml(), /({{name}})/g).length, 5);
  assert.match(result.xml(), /<text:h>Ito<text:bookmark text:name="b"\/><office:annotation>/);
  assert.deepEqual(odfLines(result.xml("styles.xml")), ["Ito"]);
  assert.match(places(result).join(), /stored value,a comment,a field's.*a protected section/);
  assert.deepEqual(odfLines(slides.xml()), ["Ito"]);
});

test("a field's result is changed only where that lasts", async () => {
  const input = docx(
    "fields.docx",
    p(field('HYPERLINK "https://a.test/{{name}}"', "{{name}}")) +
      p(field(" DOCPROPERTY Client ", "{{name}}")) +
      p(`<w:fldSimple w:instr=" MERGEFIELD name ">${run("{{name}}")}</w:fldSimple>`) +
      p(mark("begin"), run("IF {{name}}")) +
      p(run("{{name}}"), mark("end"), run("{{name}}")),
  );
  const result = await replace(input, NAME);
  assert.deepEqual(lines(result.xml()), ["Ito", "{{name}}", "Ito", "IF {{name}}", "{{name}}Ito"]);
  assert.deepEqual(all(result.xml(), /(\w+) " w:fldLock="1"/g), ["name"]);
  assert.match(places(result).join(), /^a field's code,a field's result/);
  assert.match(result.message, /merge field .* is now locked/);
});

test("Word does not put back a content control's prompt or data", async () => {
  const bound = (xpath) =>
    `<w:dataBinding w:prefixMappings="xmlns:n='urn:n' " w:xpath="${xpath}" w:storeItemID="{ab}"/>`;
  const input = docx(
    "controls.docx",
    p(control("<w:showingPlcHdr/>", styled('<w:rStyle w:val="Grey"/><w:b/>', "{{name}}"))) +
      control(`${bound("/n:data[1]/n:who[1]")}<w:text/>`, paragraph("Dr {{name}}")) +
      p(control(`${bound("/n:data/@by")}<w:text/>`, run("{{name}}"))) +
      p(control(`${bound("/n:data/n:day")}<w:date w:fullDate="2020-01-01"/>`, run("{{name}}"))) +
      p(control(`${bound("/x:[")}<w:text/>`, run("{{name}}"))) +
      p(control('<w:lock w:val="sdtContentLocked"/>', run("{{name}}"))),
    { customXml: '<data xmlns="urn:n" by="x"><who>Dr {{name}}</who><day>2020</day></data>' },
    {
      "word/_rels/customXml.xml.rels": relations(["customXmlProps", "props.xml"]),
      "word/props.xml": '<datastoreItem itemID="{AB}"/>',
    },
  );
  const value = { "{{name}}": "A&B" };
  const [result, tracked] = await replaceAll([input, value], [input, value, TRACK]);

  assert.deepEqual(lines(result.xml()), ["A&B", "Dr A&B", "A&B", "A&B", "A&B", "{{name}}"]);
  assert.doesNotMatch(result.xml(), /showingPlcHdr|Grey|fullDate/);
  assert.deepEqual(all(result.xml(), /xpath="([^"]+)/g), ["/n:data[1]/n:who[1]", "/n:data/@by"]);
  assert.match(result.xml("word/customXml.xml"), /by="A&amp;B"><who>Dr A&amp;B<\/who><day>2020</);
  assert.match(result.message, /control that is locked.*no longer bound/);
  assert.doesNotMatch(tracked.xml(), /dataBinding/);
  assert.match(tracked.xml("word/customXml.xml"), /Dr {{name}}/);
});

test("a control's text goes to the datum that its XPath selects", async () => {
  const paths = {
    "/n:data[1]/n:row[2]/n:who[1]": "1",
    "/n:data/n:row/n:only": "2",
    "/n:data[1]/row[1]": "3",
    "/n:data[1]/n:row[3]/@by": "4",
    "/n:data[1]/n:名-1.x[1]": "5",
    "/n:data/n:row[last()]/n:who": "6",
    "/n:data/n:none[1]/n:a | /n:data/n:other": "7",
    "/n:data[1]/n:row[4]/n:who[1]": "missing",
    "/n:data[1]/x:row[1]": "undeclared",
    "/n:data[1]/namespace::*": "namespace",
  };
  const controls = Object.entries(paths).map(([xpath, text]) =>
    control(
      `<w:dataBinding w:prefixMappings="xmlns:n='urn:n'" w:xpath="${xpath}" w:storeItemID="{ab}"/><w:text/>`,
      paragraph(`{{name}}${text}`),
    ),
  );
  const data = (...v) =>
    `<data xmlns="urn:n"><row><who>kept</who></row><row xmlns="">${v[2]}</row><row><who>${v[0]}</who><only>${v[1]}</only></row>` +
    `<row by="${v[3]}"><who>${v[5]}</who></row><名-1.x>${v[4]}</名-1.x><other>${v[6]}</other></data>`;
  const input = docx(
    "paths.docx",
    controls.join(""),
    { customXml: data(..."abcdefg") },
    {
      "word/_rels/customXml.xml.rels": relations(["customXmlProps", "props.xml"]),
      "word/props.xml": '<datastoreItem itemID="{AB}"/>',
    },
  );
  const result = await replace(input, { "{{name}}": "" });

  assert.equal(/<data.*data>/.exec(result.xml("word/customXml.xml"))[0], data(..."1234567"));
  assert.equal(all(result.xml(), /xpath="([^"]+)/g).length, 7);
});

test("revisions have ids of their own, and are not put inside another's", async () => {
  const changed = '<w:b/><w:rPrChange w:id="2" w:author="Ann"><w:rPr/></w:rPrChange>';
  const input = docx(
    "tracked.docx",
    p(`<w:ins w:id="1" w:author="Ann">${styled(changed, "a{{name}}b")}</w:ins>`) +
      p(run("{{na"), "<w:proofErr/>", run("me}}")),
    { chart: chart("{{name}}", "", "") },
  );
  const result = await replace(input, NAME, TRACK);
  const outline = result
    .xml()
    .replace(/<(\/?)w:(ins|del)\b[^>]*>/g, (_, end, name) => (end ? ")" : `${name}(`))
    .replace(/<[^>]*>|\n/g, "");

  assert.equal(outline, "ins(adel({{name}}))ins(Ito)ins(b)del({{na)del(me}})ins(Ito)");
  assertUnique(all(result.xml(), /w:id="(\d+)"/g));
  assert.match(result.xml(), /<w:del w:id="\d+" w:author="Sunaba" w:date="\d{4}-[-\d]+T[:\d]+Z">/);
  assert.match(result.message, /a chart or SmartArt, where Word tracks no changes/);
});

test("any keys give what one pass with the longest key first gives, in each format", async () => {
  const text = (constraints) =>
    fc.string({ unit: fc.constantFrom(..."aab  <é\t\n"), ...constraints });
  const seed = { seed: 26 };
  const paragraphs = fc.sample(fc.array(text({ maxLength: 5 })), { ...seed, numRuns: 80 });
  const sets = fc.sample(
    fc.dictionary(text({ minLength: 1, maxLength: 4 }), text({ maxLength: 4 }), { minKeys: 3 }),
    { ...seed, numRuns: 10 },
  );
  const markup = (wrap, piece) => paragraphs.map((runs) => wrap(runs.map(piece).join(""))).join("");
  const word = docx(
    "any.docx",
    markup(p, (each) =>
      run(
        escape(each).replace(
          /[\t\n]/g,
          (c) => `</w:t><w:${c === "\t" ? "tab" : "br"}/><w:t xml:space="preserve">`,
        ),
      ),
    ),
  );
  const deck = pptx(
    "any.pptx",
    markup(
      (inner) => `<a:p>${inner}</a:p>`,
      (each) =>
        `<a:r><a:t>${escape(each).replaceAll("\n", "</a:t></a:r><a:br/><a:r><a:t>")}</a:t></a:r>`,
    ),
  );
  const body = markup(
    (inner) => `<text:p>${inner}</text:p>`,
    (each, i) => {
      const inner = escape(each)
        .replaceAll("\t", '<text:s text:c="2"/>')
        .replace("\n", "<text:tab/>");
      return i % 2 ? `<text:span>${inner}</text:span>` : inner;
    },
  );
  const open = odf("any.odt", "text", body);
  const original = paragraphs.map((runs) => runs.join(""));

  for (const set of sets) {
    const values = { b: "a b", ...set };
    const keys = Object.keys(values).sort((a, b) => b.length - a.length);
    const pattern = new RegExp(keys.join("|"), "g");
    const expect = (texts) => texts.map((each) => each.replace(pattern, (key) => values[key]));
    const found = original.flatMap((each) => each.match(pattern) ?? []);
    const [plain, tracked, slides, odt] = await replaceAll(
      [word, values],
      [word, values, TRACK],
      [deck, values],
      [open, values],
    );

    assert.deepEqual(lines(plain.xml()), expect(original));
    assert.deepEqual(lines(accepted(tracked.xml())), expect(original));
    assert.deepEqual(lines(rejected(tracked.xml())), original);
    assert.deepEqual(lines(slides.xml()), expect(original));
    assert.deepEqual(odfLines(odt.xml()), expect(odfLines(body)));
    for (const key of keys) {
      assert.equal(plain.data.counts[key], found.filter((each) => each === key).length);
    }
  }
});

test("a key that matched nothing is named, with what the document has instead", async () => {
  const input = docx(
    "near.docx",
    paragraph("{{ Name }} isn’t {{n}} {{sum}} {{sum}}") + paragraph("next"),
  );
  const result = await replace(input, {
    "{{name}}": "x",
    "isn't": "x",
    "}}\nnext": "x",
    absent: "x",
    "{{n}}": 1.5,
    next: "a\r\nb",
    "{{sum}}": undefined,
  });
  assert.deepEqual(lines(result.xml()), ["{{ Name }} isn’t 1.5 {{sum}} {{sum}}", "a\nb"]);
  assert.deepEqual(result.data.unfilled, ["{{ Name }}", "{{sum}}"]);
  assert.deepEqual(result.data.unmatched, ["{{name}}", "isn't", "}}\nnext", "absent"]);
  assert.match(result.message, /has "{{ Name }}".*has "isn’t".*end of a paragraph.*"absent"\./s);
  assert.match(result.message, /No value was given for "{{ Name }}", "{{sum}}"\./);
});

test("a key without its placeholder's braces is refused", async () => {
  const input = docx("braces.docx", paragraph("name {{name}} {{ city }}"));
  await refuse(
    refusal(input, { name: "Ito" }, /would leave the braces of "{{name}}"/),
    refusal(input, { city: "Kobe" }, /would leave the braces of "{{ city }}"/),
  );
  const result = await replace(input, { name: "Name", "{{name}}": "{{client}}" });
  assert.deepEqual(lines(result.xml()), ["Name {{client}} {{ city }}"]);
});

test("Word shows what the result says", async () => {
  const title = `<w:dataBinding w:prefixMappings="xmlns:dc='http://purl.org/dc/elements/1.1/'"
    w:xpath="/*/dc:title" w:storeItemID="{6C3C8BC8-F283-45AE-878A-BAB7291924A1}"/><w:text/>`;
  const box = '<w:checkbox><w:checked w:val="0"/><w:checkedState w:val="2612"/></w:checkbox>';
  const input = docx(
    "shown.docx",
    p(control(title, run("Acme"))) +
      p(control(box, run("☐"))) +
      paragraph("one\nline Acme") +
      p(`<w:r><mc:AlternateContent><mc:Choice><w:symEx w:char="1F60A"/></mc:Choice>
        <mc:Fallback><w:t>😊</w:t></mc:Fallback></mc:AlternateContent></w:r>`),
    {},
    { "core.xml": part("coreProperties", "<dc:title>Acme</dc:title>") },
  );
  const result = await replace(input, { Acme: "Acme Ltd", "☐": "☒", "😊": "" });

  assert.deepEqual(lines(result.xml()), ["Acme Ltd", "☒", "one line Acme Ltd", "😊"]);
  assert.match(result.xml("core.xml"), />Acme Ltd</);
  assert.match(result.xml(), /<w:checked w:val="1"/);
  assert.deepEqual(places(result), ["an emoji that Word saved as a symbol"]);
  assert.deepEqual(result.data.unmatched, ["😊"]);
});

test("LibreOffice's placeholder, merge and input fields are filled in", async () => {
  const input = odf(
    "blanks.odt",
    "text",
    `<text:p>To <text:placeholder text:placeholder-type="text">&lt;Name></text:placeholder>,
      <text:database-display>&lt;City></text:database-display></text:p>
    <text:p><text:text-input>&lt;City></text:text-input><text:placeholder>&lt;Other></text:placeholder></text:p>`,
  );
  const result = await replace(input, { "<Name>": "Ito", "<City>": "Kobe\nJapan" });
  assert.deepEqual(odfLines(result.xml()), ["To Ito, Kobe\nJapan", "Kobe Japan<Other>"]);
  assert.match(result.xml(), /<text:text-input>Kobe\nJapan</);
  assert.deepEqual(all(result.xml(), /<text:(placeholder|database)/g), ["placeholder"]);
});

test("a change that is not tracked in a document under review is pointed out", async () => {
  const make = (name, setting) =>
    docx(name, paragraph("{{name}}"), { settings: part("w:settings", setting) });
  const on = make("on.docx", "<w:trackRevisions/>");
  const results = await replaceAll(
    [on, NAME],
    [on, NAME, TRACK],
    [make("off.docx", '<w:trackRevisions w:val="false"/>'), NAME],
    [docx("pending.docx", p(`<w:ins w:author="Ann">${run("{{name}}")}</w:ins>`)), NAME],
  );
  assert.deepEqual(
    results.map(({ message }) => /uses Track Changes/.test(message)),
    [true, false, false, true],
  );
});

test("what cannot be done is refused, and nothing is written", async () => {
  const text = paragraph("{{name}}");
  const guarded = (name, setting) => docx(name, text, { settings: part("w:settings", setting) });
  const protection = (edit, on = 1) =>
    guarded(`${edit}${on}.docx`, `<w:documentProtection w:edit="${edit}" w:enforcement="${on}"/>`);
  const input = docx("plain.docx", text);
  const reviewed = protection("trackedChanges");
  const slide = shape(slideText("{{name}}"));
  const template = ooxml("letter.dotx", "word/document.xml", "wordprocessingml.template", {
    "word/document.xml": part("w:document", `<w:body>${text}</w:body>`),
  });

  await refuse(
    refusal(input, { "{{Name}}": "x" }, /unchanged.*has "{{name}}"/, { output: at("no.docx") }),
    refusal(input, {}, /replacements is empty/),
    refusal(input, { "": "x" }, /A key is empty/),
    refusal(input, { "a\0": "x" }, /A key has the character U\+0000/),
    refusal(input, { a: "\x1b" }, /"a" has the character U\+001B/),
    refusal(input, { a: null }, /null or NaN/),
    refusal(input, { a: {} }, /takes text or a number/),
    refusal(input, { a: ["x"] }, /takes objects/),
    refusal(input, { ["k".repeat(2 ** 20 + 1)]: "x" }, /keys are over 1 MB/),
    refusal(input, { "{{name}}": "\n".repeat(1e6) }, /over 3 million XML nodes/),
    refusal(template, NAME, /ends in \.dotx/, { output: at("no.docx") }),
    refusal(place("a.txt", "{{name}}"), NAME, /not a DOCX, PPTX, ODT or ODP file/),
    refusal(pptx("a.pptx", slide), NAME, /Leave out trackChanges/, TRACK),
    refusal(pptx("b.pptx", slide, {}, "<p:modifyVerifier/>"), NAME, /protected against/),
    refusal(protection("readOnly"), NAME, /protected against editing/),
    refusal(guarded("hash.docx", '<w:writeProtection w:hashValue="AA"/>'), NAME, /protected/),
    refusal(reviewed, NAME, /Give trackChanges: true/),
  );
  assert.throws(() => read("no.docx"), /ENOENT/);

  const allowed = await replaceAll(
    [template, NAME],
    [reviewed, NAME, TRACK],
    [protection("readOnly", 0), NAME],
  );
  for (const { output } of allowed) {
    assert.equal(await textOf(output), "Ito");
  }
});

const corpus = path.join(process.env.SUNABA_TEST_DATA ?? "", "data/office");

test(
  "public files get the edit, and keep their other text",
  { skip: !fs.existsSync(corpus) },
  async () => {
    const inputs = fs
      .readdirSync(corpus, { recursive: true })
      .filter((name) => /\.(docx|pptx)$/.test(name))
      .map((name) => place(name, fs.readFileSync(path.join(corpus, name))));
    const texts = async (files) =>
      (await succeed(...files.map((input) => ["extractText", { input }]))).map(({ text }) => text);
    const before = await texts(inputs);
    const worded = inputs.filter((input, i) => /[eu]/.test(before[i]) && !/cht-/.test(input));
    const results = await replaceAll(...worded.map((input) => [input, { e: "ẽ", u: "ũ" }]));

    assert.ok(worded.length > 15);
    for (const [i, text] of (await texts(results.map(({ output }) => output))).entries()) {
      assert.equal(
        text.replaceAll("ẽ", "e").replaceAll("ũ", "u"),
        before[inputs.indexOf(worded[i])],
        local(worded[i]),
      );
      assert.ok(results[i].data.counts.e >= text.split("ẽ").length - 1);
    }
  },
);

test("a placeholder is filled in the file's title too, and a plain word is not", async () => {
  const input = at("titled.docx");
  const [, filled, { title }, plain] = await succeed(
    ["convert", { input: place("titled.md", "# Bill for {{name}}"), output: input }],
    ["replaceText", { input, output: input, replacements: { "{{name}}": "Ito & <Co>" } }],
    ["info", { input }],
    ["replaceText", { input, replacements: { Bill: "Invoice" } }],
  );
  assert.deepEqual([title, filled.left], ["Bill for Ito & <Co>", []]);
  assert.deepEqual(plain.left, [{ key: "Bill", place: "the document's properties" }]);
});
