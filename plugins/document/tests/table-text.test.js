// A workbook as text and as Markdown.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import fc from "fast-check";
import { at, callAll, place, read, succeed } from "./support.js";
import { csv, expectRows, extract, ods, relate, STRUCK, styled } from "./table-support.js";
import { toRows, toTable, xlsx } from "./table-support.js";

/** Each case is [format, number]. Gives the text of each. */
async function show(cases) {
  const rows = toRows(cases.map(([, number], i) => [styled(i + 1, number)]));
  const [{ text }] = await extract(xlsx({ A: rows }, { formats: cases.map(([code]) => code) }));
  return text.split("\n").slice(1);
}

async function toMarkdown(input) {
  await succeed(["convert", { input, output: at("out.md") }]);
  return read("out.md", "utf8");
}

test("a number is shown in its format where that has a meaning", async () => {
  const accounting = '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)';
  const sizes = '[>=1000000]0.0,,"M";[>=1000]0.0,"k";0';
  const cases = [
    ["0.0%", 0.125, "12.5%"],
    [9, 0.07, "7%"],
    [10, -0.5, "-50.00%"],
    [9, -0.001, "0%"],
    [7, -1.005, "($1.01)"],
    ["#,##0.00\\ [$€-407]", 999.999, "1,000.00 €"],
    ['"¥"#,##0;"▲"#,##0', -1234567, "▲1,234,567"],
    ["$0;[Red]$0", -5, "-$5"],
    ['0" CR";0" DR"', -5, "5 DR"],
    [accounting, -1234.5, "$(1,234.50)"],
    [accounting, 0, "$-"],
    ['0.0#" kg"', 2, "2.0 kg"],
    ['General" m²"', -2.5, "-2.5 m²"],
    ["0 days", 3, "3 days"],
    ["#,##0,", 1234567, "1,235"],
    [sizes, 2500000, "2.5M"],
    [sizes, 2500, "2.5k"],
    [sizes, -25, "-25"],
    ['0.00E+00" Pa"', 0.00099999, "1.00E-03 Pa"],
    ['##0.0E+0" Ω"', 47000, "47.0E+3 Ω"],
    ['# ?/?" in"', 1.75, "1 3/4 in"],
    ['# ??/??" in"', Math.PI, "3 14/99 in"],
    ['# ??/??" in"', -0.5, "-1/2 in"],
    ['?/16" in"', 0.5, "8/16 in"],
    ["(000) 000-0000", 5551234567, "(555) 123-4567"],
    ['"Yes";"Yes";"No"', 0, "No"],
    // These would only round or hide it.
    ["#,##0.00", 1234.5678, "1234.5678"],
    ["#,##0;[Red]-#,##0", -1234.5, "-1234.5"],
    ["$0;;", -3, "-3"],
    ['d"日"', 45296, "2024-01-05"],
  ];
  assert.deepEqual(
    await show(cases),
    cases.map(([, , shown]) => shown),
  );
});

test("any amount is rounded and grouped as Intl does it", async () => {
  const amount = fc.tuple(fc.integer(), fc.nat(7), fc.nat(4), fc.boolean());
  const samples = fc.sample(amount, { seed: 1, numRuns: 300 });
  const shown = await show(
    samples.map(([digits, scale, places, isPercent]) => [
      `$#,##${(0).toFixed(places)}${isPercent ? "%" : ""}`,
      `${digits}e-${scale}`,
    ]),
  );
  samples.forEach(([digits, scale, places, isPercent], i) => {
    const expected = new Intl.NumberFormat("en-US", {
      style: isPercent ? "percent" : "decimal",
      minimumFractionDigits: places,
      maximumFractionDigits: places,
      signDisplay: "negative",
    }).format(`${digits}e-${scale}`);
    assert.equal(shown[i], expected.replace(/^-?/, "$&$$"));
  });
});

test("any format code gives a line for its cell", async () => {
  const piece = fc.constantFrom(...'0#?.,%/;"\\_*[]$@ -1€', "E+", "[>", "General");
  const code = fc.array(piece, { minLength: 1, maxLength: 12 }).map((list) => list.join(""));
  const number = fc.double({ noNaN: true, noDefaultInfinity: true });
  const cases = fc.sample(fc.tuple(code, number), { seed: 1, numRuns: 1000 });
  cases.push([`0${"%".repeat(254)}`, Number.MAX_VALUE], [`?/?${"%".repeat(250)}`, 1e300]);
  assert.equal((await show(cases)).length, cases.length);
});

test("raised, lowered and struck-out text keeps its meaning", async () => {
  const run = (text, font) => `<r>${font ? `<rPr>${font}</rPr>` : ""}<t>${text}</t></r>`;
  const strings = [
    run("10") + run("6", '<vertAlign val="superscript"/>'),
    run("5") + run(" 7", "<b/>"),
  ];
  const cells = [
    '<c t="s"><v>0</v></c>',
    `<c t="inlineStr"><is>${run("CO")}${run("2", '<vertAlign val="subscript"/>')}</is></c>`,
    '<c t="s" s="1"><v>1</v></c>',
    styled(1, 40),
  ];
  const style = (name, properties) =>
    `<style:style style:name="${name}"><style:text-properties ${properties}/></style:style>`;
  const styles =
    style("up", 'style:text-position="super 58%"') +
    style("down", 'style:text-position="-33% 58%"') +
    style("gone", 'style:text-line-through-style="solid"') +
    style("kept", 'style:text-line-through-style="none"');
  const spanned = (text, name, rest) =>
    `<text:p>${text}<text:span text:style-name="${name}">${rest}</text:span></text:p>`;
  const row = [
    ["", spanned(10, "up", 6)],
    ["", spanned("CO", "down", 2)],
    ['table:style-name="gone"', spanned(5, "kept", " 7")],
    ['table:style-name="gone" office:value-type="float" office:value="40"'],
  ];
  const inputs = [
    xlsx({ A: toRows([cells]) }, { strings, formats: [STRUCK] }),
    ods(toTable("A", [row]), { styles }),
  ];
  for (const { text } of await extract(...inputs)) {
    assert.equal(text, "A\n10⁶\tCO₂\t~~5~~ 7\t~~40~~");
  }
  await expectRows(...inputs.map((input) => [input, [["10⁶", "CO₂", "~~5~~ 7", 40]]]));
  assert.match((await callAll([["readTable", { input: inputs[0] }]]))[0].message, /D1 .* struck/);
});

test("an XLSX's comments, text boxes and charts follow its cells", async () => {
  const anchor = (row, content) =>
    `<anchor><from><col>0</col><row>${row}</row></from>${content}</anchor>`;
  const box = (text) => `<sp><txBody><p><r><t>${text}</t></r></p></txBody></sp>`;
  const comment = (ref, text) =>
    `<comment ref="${ref}" authorId="0"><text><t>${text}</t></text></comment>`;
  const reply = (text) =>
    `<threadedComment ref="A1" personId="p"><text>${text}</text></threadedComment>`;
  const parts = {
    "xl/_rels/s0.xml.rels": relate([["drawing", "charts.xml"]]),
    "xl/_rels/s1.xml.rels": relate([
      ["hyperlink", "https://example.com/"],
      ["comments", "comments.xml"],
      ["threadedComment", "threads.xml"],
      ["drawing", "boxes.xml"],
      ["drawing", "missing.xml"],
      ["oleObject", "object.bin"],
      ["novelty", "novelty.xml"],
    ]),
    "xl/persons.xml": '<personList><person id="p" displayName="Bo"/></personList>',
    "xl/threads.xml": `<threads>${reply("Sure?")}${reply("Yes.")}</threads>`,
    "xl/comments.xml": `<comments><authors><author>Ann</author></authors><commentList>
      ${comment("B1", "Ann:\nToo low")}${comment("A1", "[Threaded comment]")}</commentList></comments>`,
    "xl/boxes.xml": `<wsDr>${anchor(9, box("Lower"))}${anchor(2, `<grpSp>${box("Upper")}</grpSp>`)}</wsDr>`,
    "xl/charts.xml": `<wsDr>${anchor(0, '<graphicFrame><graphicData><chart id="r0"/></graphicData></graphicFrame>')}</wsDr>`,
    "xl/_rels/charts.xml.rels": relate([["chart", "chart.xml"]]),
    "xl/chart.xml": `<chartSpace><chart><title><tx><rich><p><r><t>Sales</t></r></p></rich></tx></title></chart></chartSpace>`,
  };
  const tail = `<hyperlinks><hyperlink ref="A1" r:id="r0"/></hyperlinks>
    <headerFooter><oddFooter>&amp;L&amp;"Arial,Bold"&amp;12R&amp;&amp;D only&amp;RPage &amp;P of &amp;N</oddFooter></headerFooter>`;
  const input = xlsx(
    { Plot: "", A: toRows([["two\nlines", 1]]), Old: "" },
    {
      parts,
      tail,
      kinds: { Plot: "chartsheet", Old: "dialogsheet" },
      related: [["person", "persons.xml"]],
    },
  );
  const [{ pages, omitted }] = await extract(input);
  assert.deepEqual(
    pages.map(({ text }) => text),
    [
      `A\ntwo lines\t1\n
[Comment by Bo] A1: Sure?\n[Comment by Bo] A1: Yes.\n[Comment by Ann] B1: Too low\nUpper\nLower\nR&D only`,
      "Plot\n\n[Chart: Sales]",
    ],
  );
  assert.deepEqual(
    omitted.map(({ what }) => what.split(",")[0]),
    ["sheet of macros", "damaged part", "embedded object", "novelty"],
  );
  assert.match(await toMarkdown(input), /A1: \[two\W+lines\]\(https:\/\/example.com\/\)/);
});

test("an ODS shows its amounts, comments, text boxes and charts", async () => {
  const typed = (type, value) => `office:value-type="${type}" office:value="${value}"`;
  const frame = (content) => `<drawing:frame>${content}</drawing:frame>`;
  const note = "<office:annotation><creator>Ann</creator><text:p>Why?</text:p></office:annotation>";
  const row = [
    [typed("percentage", 0.125), `${note}<text:p>12,5 %</text:p>`],
    [typed("percentage", 0.07)],
    [typed("currency", -40), "<text:p>40 €</text:p>"],
    [typed("float", 1234.56), "<text:p>1,235</text:p>"],
    ["", frame("<drawing:text-box><text:p>Draft</text:p></drawing:text-box>")],
    ["", frame('<drawing:object href="./Object 1"/>') + frame("<drawing:object-ole/>")],
  ];
  const chart = "<all><body><chart><chart><title><p>Sales</p></title></chart></chart></body></all>";
  const [{ text, omitted }] = await extract(
    ods(toTable("A", [row]), { parts: { "Object 1/content.xml": chart } }),
  );
  assert.equal(
    text,
    "A\n12,5 %\t7%\t-40 €\t1234.56\n\n[Comment by Ann] A1: Why?\nDraft\n[Chart: Sales]",
  );
  assert.deepEqual(omitted.at(-1), { what: "embedded object", count: 1, pages: [1] });
});

test("Markdown has titles above the table, and a CSV's fields as they are written", async () => {
  const rows = [["Prices"], [], [null, "a", "b", "c"], [null, "x", 1, styled(1, 0.5)]];
  assert.match(
    await toMarkdown(xlsx({ A: toRows(rows) }, { formats: [9] })),
    /# A\n\nPrices\n\n\| a \| b \| c \|\n.*\n\| x \| 1 \| 50% \|\n$/,
  );
  assert.equal(
    await toMarkdown(csv("Prices\n\na;b;c\n1.10;1.234;2024/1/5\n")),
    "Prices\n\n| a | b | c |\n| --- | --- | --- |\n| 1.10 | 1.234 | 2024/1/5 |\n",
  );
});

const folder = path.join(process.env.SUNABA_TEST_DATA ?? "", "data/office");

test("nothing is left out of public workbooks", { skip: !fs.existsSync(folder) }, async () => {
  const names = fs
    .readdirSync(folder, { recursive: true })
    .filter((name) => name.endsWith(".xlsx"));
  const inputs = names.map((name) => place(name, fs.readFileSync(path.join(folder, name))));
  (await extract(...inputs)).forEach(({ omitted }, i) => assert.deepEqual(omitted, [], names[i]));
});
