// Markdown, HTML and plain text, judged by poppler, qpdf and LibreOffice.

import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { at, callAll, place, read, refuse, sh, succeed } from "./support.js";

/** A call that converts `content`, saved as `name`, to a file with another extension. */
const convert = (name, content, extension, options) => [
  "convert",
  { input: place(name, content), output: at(name.replace(/\w+$/, extension)), ...options },
];
const extract = (name, content) => ["extractText", { input: place(name, content) }];
const pagesOf = (name) => sh(`pdftotext -layout ${name} -`).split("\f").slice(0, -1);
const lines = (count, make) => Array.from({ length: count }, (_, i) => make(i)).join("\n");
const bodyOf = (name) => read(name, "utf8").match(/<body>\n(.*)<\/body>/s)[1];

const REPORT = `---
title: "Report: Q3"
author:
  - Ann
  - 山田
---
# Sales

See [the site](https://a.test/?q='x'&r), [below](#請求書) and a note.[^n] List<String> &lt;b&gt;

3. third
   - [x] nested
4. fourth

> quoted

\`\`\`js
if (a < b) ${"wrapped ".repeat(20)}end
\`\`\`

## 請求書

これは**「重要」**な
書類です。

| Name | Amount |
|---|--:|
| one<br>two | 5 |
${lines(60, (i) => `| row${i} | ${i} |`)}

\\newpage

Last.

[^n]: The note.
`;

test("Markdown becomes a PDF with an outline, links, page numbers and a repeated header", async () => {
  await succeed(convert("report.md", REPORT, "pdf"));
  const pages = pagesOf("report.pdf");
  const { outlines } = JSON.parse(sh("qpdf --json --json-key=outlines report.pdf"));

  sh("qpdf --check report.pdf");
  assert.match(sh("pdfinfo report.pdf"), /Title: +Report: Q3\nAuthor: +Ann, 山田\n.*\(A4\)/s);
  assert.deepEqual([outlines[0].title, outlines[0].kids[0].title], ["Sales", "請求書"]);
  assert.match(sh("pdfinfo -url report.pdf"), /https:\/\/a\.test\/\?q=%27x%27&r\n/);
  assert.match(sh("pdffonts report.pdf"), /CJKjp/);
  assert.doesNotMatch(sh("pdffonts report.pdf"), /CJK(sc|tc|kr)/);

  assert.match(pages[0], /^\s*Sales\n.*List<String> <b>\n.*3\. +third.*4\. +fourth/s);
  assert.match(pages[0], /wrapped end\n.*これは「重要」な書類です。.*one +5\n\s*two/s);
  assert.match(pages[1], /^\s*Name +Amount\n/);
  assert.match(pages.at(-1), /^\s*Last\.\n.*1\. +The note\./s);
  assert.equal(pages.join().match(/row\d+/g).length, 60);
  pages.forEach((page, i) => assert.match(page, new RegExp(`\\n +${i + 1}\\n$`)));
});

test("a PDF has only as much of a Japanese font as it uses", async () => {
  // Cairo alone embeds all of the font's subroutines for these.
  const codes = Array.from({ length: 1600 }, (_, i) => [0xb0 + i / 94, 0xa1 + (i % 94)]);
  const kanji = new TextDecoder("euc-jp").decode(Uint8Array.from(codes.flat()));
  await succeed(convert("kanji.md", kanji, "pdf"));

  assert.ok(read("kanji.pdf").length < 600_000);
  assert.equal(sh("pdftotext kanji.pdf -").replace(/[\s\d]/g, ""), kanji);
  assert.equal(
    sh("qpdf --check kanji.pdf >/dev/null; pdftoppm -r 10 kanji.pdf 2>&1 >/dev/null"),
    "",
  );
});

test("no heading ends a page, and no word is lost from a long paragraph or cell", async () => {
  const words = lines(2500, (i) => `w${i}`).replaceAll("\n", " ");
  const sections = lines(60, (i) => `## Head${i}\n\n${"Some text. ".repeat(1 + ((i * 7) % 40))}\n`);
  await succeed(
    convert("heads.md", sections, "pdf", { paper: "A5", landscape: true }),
    convert("long.md", `${words}\n\n| a | b |\n|-|-|\n| c | ${words} |`, "pdf"),
  );

  assert.match(sh("pdfinfo heads.pdf"), /595\.\d+ x 419\.\d+ pts/);
  for (const page of pagesOf("heads.pdf")) {
    assert.match(page, /text\.\s+\d+\n$/);
  }
  assert.equal(pagesOf("long.pdf").join().match(/w\d+/g).join(" "), `${words} ${words}`);
});

test("plain text keeps its lines, and a form feed starts a page", async () => {
  await succeed(convert("plain.txt", "# not <b>bold</b>\r\n\r\n**two**\fnext\n", "pdf"));
  const [first, second, third] = pagesOf("plain.pdf");

  assert.match(first, /^# not <b>bold<\/b>\n+\*\*two\*\*\n/);
  assert.match(second, /^next\n/);
  assert.equal(third, undefined);
});

test("Markdown becomes a DOCX with real styles", async () => {
  sh("convert -size 40x20 xc:red dot.png");
  await succeed(convert("word.md", `${REPORT}\n![a dot](dot.png)`, "docx", { assets: [at("")] }));
  sh("soffice -env:UserInstallation=file://$PWD/profile --headless --convert-to fodt word.docx");
  const odf = read("word.fodt", "utf8");

  assert.match(odf, /<dc:title>Report: Q3</);
  assert.match(odf, /<text:h [^>]*outline-level="2">.*請求書/);
  assert.match(odf, /<text:list-item[^>]*>\s*<text:p [^>]*>third/);
  assert.match(odf, /text:start-value="3"/);
  assert.match(odf, /<table:table-header-rows>.*Amount.*<\/table:table-header-rows>/s);
  assert.match(odf, /xlink:href="https:\/\/a\.test\//);
  assert.match(odf, /fo:break-before="page"/);
  assert.match(odf, /<draw:image.*a dot/s);
});

test("nothing in Markdown becomes active in its HTML", async () => {
  const source = `[a](javascript:alert(1)) [b](JaVa&#9;Script:x) [c](data:text/html,x) [ok](https://a.test/)
<a href=" javascript:x" onclick="x()">d</a> <img src="https://a.test/i.png" onerror="x()" alt="e">

<script>x()</script>

<iframe src="https://a.test/"></iframe>

<div onmouseover="x()">kept <textarea> <!-- open

last`;
  await succeed(convert("active.md", source, "html"));

  assert.match(read("active.html", "utf8"), /^<!DOCTYPE html>.*<meta charset="utf-8">/s);
  assert.equal(
    bodyOf("active.html"),
    `<p>a b c <a href="https://a.test/">ok</a> d e</p>
<p>&lt;iframe src=&quot;https://a.test/&quot;&gt;&lt;/iframe&gt;</p>
<p>kept &lt;textarea&gt; &lt;!-- open</p>
<p>last</p>
`,
  );
});

test("images come from data: URIs and assets alone", async () => {
  sh(`mkdir -p art; convert -size 3000x300 gradient: 'art/wide one.jpg'
    convert -size 8x8 xc:blue small.png; head -c 60 small.png > art/cut.png; echo x > art/x.png
    head -c -200 art/wide*.jpg > art/cut.jpg`);
  const source = `![wide](art/wide%20one.jpg) ![far](https://a.test/far.png)
    ![](data:image/png;base64,${read("small.png", "base64")})`;
  const assets = [at("art")];
  const [given, withheld] = await callAll([
    convert("given.md", source, "pdf", { assets }),
    convert("withheld.md", source, "html", { assets: [] }),
  ]);

  assert.match(given.message, /never fetched/);
  assert.match(sh("pdfimages -list given.pdf"), /3000 +300 .* jpeg .* 459 +459 .*\n.* 8 +8 /);
  assert.match(pagesOf("given.pdf")[0], /far/);
  assert.match(withheld.message, /left out.*: 1/);
  assert.match(bodyOf("withheld.html"), /^<p>wide far <img [^>]*src="data:image\/png;[^>]*><\/p>/);
  await refuse(
    [...convert("none.md", source, "pdf"), /wide one\.jpg.*assets: \["\/Documents\/art"\]/],
    [...convert("beside.md", "![](art/../small.png)", "docx", { assets }), /option assets/],
    [...convert("gone.md", "![](art/gone.png)", "pdf", { assets }), /gone\.png.*no such file/],
    [...convert("cut.md", "![](art/cut.png)", "pdf", { assets }), /cut\.png.*damaged/],
    [...convert("short.md", "![](art/cut.jpg)", "pdf", { assets }), /cut\.jpg.*cut short/],
    [...convert("other.md", "![](art/x.png)", "pdf", { assets }), /x\.png.*not PNG, JPEG/],
  );
});

const PAGE = `<!doctype html><title> A  &amp; B </title><meta name=author content=Ann>
<style>p { color: red }</style><script>secret()</script>
<h2>Head</h2><div>one<div>two</div></div><p hidden>hidden</p>
<p># not *a* [heading](x), <b>bold </b><a href="/x y">link</a><br>next
<ol start=2><li>first<ul><li><input type=checkbox checked> inner</ul><li>second</ol>
<pre class=language-c>  a\n    b</pre>
<table><tr><th>A<th>B|C<tr><td rowspan=2>1<td align=right>2<tr><td align=right><p>3<p>4</table>`;

test("HTML gives its text, its facts and Markdown", async () => {
  const [{ text }, facts, markdown] = await succeed(
    extract("page.html", PAGE),
    ["info", { input: at("page.html") }],
    ["info", { input: place("facts.md", "---\n\nProse\n\n---\n# The *title*") }],
    convert("page.html", PAGE, "md"),
  );

  assert.equal(
    text,
    "Head\n\none\n\ntwo\n\n# not *a* [heading](x), bold link\nnext\n\n" +
      "2. first\n  - [x] inner\n3. second\n\n  a\n    b\n\nA\tB|C\n1\t2\n\t3 4",
  );
  assert.deepEqual([facts.title, facts.author, markdown.title], ["A & B", "Ann", "The title"]);
  for (const part of [
    /^## Head\n/,
    /\n\\# not \\\*a\\\* \\\[heading\\\]\(x\), \*\*bold\*\* \[link\]\(\/x%20y\) {2}\nnext\n/,
    /\n2\. +first\n +- \[x\] inner\n3\. +second\n/,
    /\n``` ?c\n {2}a\n {4}b\n```\n/,
    /\n\| A \| B\\\|C \|\n\| --- \| --: \|\n\| 1 \| 2 \|\n\| +\| 3<br>4 \|\n/,
  ]) {
    assert.match(read("page.md", "utf8"), part);
  }
});

test("HTML is read in the charset that it declares", async () => {
  const declared = "<meta http-equiv=Content-Type content='text/html; charset=Shift_JIS'>";
  const cp932 = (head) => Buffer.from(`${head}<p>\x87\x40\x93\x8c\x8b\x9e`, "latin1");
  const results = await succeed(
    extract("sjis.html", cp932(declared)),
    extract("resaved.html", `${declared}<p>①東京`),
    ["extractText", { input: place("bare.html", cp932("")), encoding: "CP932" }],
  );

  for (const { text } of results) {
    assert.equal(text, "①東京");
  }
  await refuse([...extract("bare.html", cp932("")), /Give its encoding/]);
});

test("HTML keeps its text through Markdown", async () => {
  const pieces = [..."ab1 *_`~#>-+=|\\[]()!<&:.「あ", "1. ", "&amp;", "---", "[^a]", "[x] ", "**"];
  const escape = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
  const text = fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 4 });
  const wrap = fc.constantFrom(
    "%",
    "%",
    "<b>%</b>",
    "<i>%</i>",
    "<s>%</s>",
    "<b><i>%</i></b>",
    "<code>%</code>",
    "%<br>",
    "<a href=/u>%</a>",
  );
  const setting = fc.constantFrom(
    "<p>%",
    "<h2>%</h2>",
    "<ul><li>%</ul><hr>",
    "<blockquote>%</blockquote>",
    "<table><tr><th>a<th>b<tr><td>%<td>c</table>",
  );
  const fill = (frame, inner) => frame.replace("%", () => inner);
  const span = fc.tuple(wrap, text).map(([frame, parts]) => fill(frame, escape(parts.join(""))));
  const block = fc
    .tuple(setting, fc.array(span, { minLength: 1, maxLength: 4 }))
    .map(([frame, spans]) => fill(frame, spans.join("")));
  const blocks = fc.sample(block, { seed: 8, numRuns: 2000 });
  const html = `<body>${blocks.join("<p>NEXT</p>")}`;
  const [before, , after] = await succeed(
    extract("random.html", html),
    convert("random.html", html, "md"),
    ["extractText", { input: at("random.md") }],
  );

  const parts = after.text.split("NEXT");
  const wrong = before.text
    .split("NEXT")
    .flatMap((part, i) => (part === parts[i] ? [] : [[blocks[i], parts[i]]]));
  assert.deepEqual(wrong.slice(0, 12), []);
});

test("what cannot be read or set is refused with its cause", async () => {
  const table = (count) => `${"|ab".repeat(count)}\n${"|-".repeat(count)}\n`;
  await succeed(
    convert("fine.md", `${"> - ".repeat(40)}deep\n\n${table(25)}`, "pdf"),
    extract("links.md", `${"- [a] *b*\n".repeat(5001)}\n${"[a]: b\n".repeat(5001)}`),
    extract("fine.html", `${"<div>".repeat(300)}deep`),
  );

  assert.match(pagesOf("fine.pdf")[0], /deep/);
  await refuse(
    [...convert("deep.md", `${">".repeat(100_000)} x`, "pdf"), /nested over 400 levels/],
    [...extract("deep.html", "<div>".repeat(500)), /nested over 400 levels/],
    [...extract("deeper.html", "<b><span>".repeat(200_000)), /nested over 400 levels/],
    [...extract("linked.md", "[a](b) *c*\n".repeat(5001)), /over 5000 links .* one paragraph/],
    [...convert("wide.md", table(80), "pdf"), /80 columns.*landscape/],
    [...convert("glyph.md", "a \u{10fffd}", "pdf"), /U\+10FFFD.*sudo apt install fonts-noto/],
  );
});

test("a list's labels are the same in every output", async () => {
  const source = `<ol type=a start=26><li>p<li>q</ol>\n<ol reversed><li>r<li>s</ol>\n<ol type=I><li>t<li value=9>u<li>v</ol>`;
  const labels = /z\.\s+p.*aa\.\s+q.*2\.\s+r.*1\.\s+s.*I\.\s+t.*IX\.\s+u.*X\.\s+v/s;
  await succeed(
    ...["pdf", "docx", "html"].map((format) => convert("labels.md", source, format)),
    convert("labelled.html", source, "md"),
  );
  const texts = await succeed(
    ...["md", "docx", "html"].map((format) => ["extractText", { input: at(`labels.${format}`) }]),
  );

  texts.forEach(({ text }) => assert.match(text, labels));
  assert.match(pagesOf("labels.pdf")[0], labels);
  assert.match(read("labelled.md", "utf8"), labels);
});

test("the cells that a Markdown row has beyond its header are reported", async () => {
  const table = "| a | b |\n|---|---|\n| 1 \\| 2 | 3 | |\n";
  const [whole, cut] = await succeed(
    extract("whole.md", table),
    extract("cut.md", `${table}| 1 | 2 | 3 | 4 |\r\n\n> a|b\n> -|-\n> 1|2|3\n`),
  );
  assert.deepEqual(whole.omitted, []);
  assert.deepEqual(cut.omitted, [{ what: "surplus table cell", count: 3, pages: [] }]);
});
