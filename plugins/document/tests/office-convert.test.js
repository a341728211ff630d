// What LibreOffice does. Each call starts it anew, so the calls of a test run side by side.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { Home, SLOW, execute, until } from "../../../tests/e2e/support/home.js";
import { docx, odf, odfSheet, odfSlide, paragraph, relations } from "./office-support.js";
import {
  at,
  client,
  documentTool,
  home,
  place,
  read,
  real,
  refuse,
  sh,
  succeed,
} from "./support.js";

const PICTURE = "/usr/lib/libreoffice/program/intro.png";
const TEXT_FILE = "/etc/fonts/fonts.conf";
const DOT =
  "iVBORw0KGgoAAAANSUhEUgAAAAMAAAACCAIAAAASFvFNAAAAEElEQVR4nGP4z8AAQQxwFgBB0gX7h/C5SAAAAABJRU5ErkJggg==";

/** Each is [input, the name of the output, further options]. */
async function convertAll(...list) {
  const calls = list.map(([input, name, more]) => ({ input, output: at(name), ...more }));
  const body = `const results = await Promise.all(input.calls.map((call) => document.convert(call)));
    return results.filter(({ isError }) => isError).map(({ message }) => message);`;
  assert.deepEqual(await client.value(documentTool(body), { arguments: { calls } }), []);
}

const textOf = (name) => sh(`pdftotext ${name} -`);
const sizeOf = (name) =>
  sh(`pdfinfo ${name}`)
    .match(/size: +([\d.]+) x ([\d.]+)/)
    .slice(1)
    .map(Math.round);

/** LibreOffice's sign for a missing picture is 32 pixels wide. */
const widthsOf = (name) =>
  [...sh(`pdfimages -list ${name}`).matchAll(/ image +(\d+)/g)]
    .map(([, width]) => Number(width))
    .filter((width) => width !== 32);

const picture = (attribute) =>
  `<w:p><w:r><w:pict><v:shape style="width:30pt;height:20pt"><v:imagedata ${attribute}/></v:shape></w:pict></w:r></w:p>`;
const letter = docx(
  "letter.docx",
  paragraph("請求書 Total") + picture('r:id="r0"') + picture('r:id="r1"'),
  {},
  {
    "word/_rels/document.xml.rels": relations(["image", "dot.png"], ["image", `file://${PICTURE}`]),
    "word/dot.png": Buffer.from(DOT, "base64"),
  },
);
const sheet = odf("sheet.ods", "spreadsheet", odfSheet("A", "売上") + odfSheet("B", "Costs"));
const deck = odf("deck.odp", "presentation", odfSlide("計画") + odfSlide("End"));

test("a DOCX becomes a PDF, and one HTML file, with its own picture and no other", async () => {
  assert.ok(fs.existsSync(PICTURE));
  await convertAll([letter, "letter.pdf"], [letter, "letter.html"]);
  assert.match(textOf("letter.pdf"), /請求書\s*Total/);
  assert.match(sh("pdffonts letter.pdf"), /CJKjp|IPA/i);
  assert.deepEqual(widthsOf("letter.pdf"), [3]);

  const html = read("letter.html", "utf8");
  const sources = [...html.matchAll(/src="([^"]*)"/g)].map(([, source]) => source);
  assert.match(html, /charset=utf-8[^]*請求書/);
  assert.ok(sources.length > 0 && html.length < 5000, html);
  sources.forEach((source) => assert.match(source, /^data:image/));
});

test("HTML keeps its first heading and its characters, on the paper asked for", async () => {
  const page = place(
    "page.html",
    `<body background="file://${PICTURE}"><h1>見出し</h1><img src="data:image/png;base64,${DOT}">
    <img src="${PICTURE}"><iframe src="file://${TEXT_FILE}"></iframe><script>document.write("ran")</script>`,
  );
  const old = place(
    "old.html",
    Buffer.from('<!doctype html><meta charset="Shift_JIS"><p>\x93\x8c\x8b\x9e\x87\x40', "latin1"),
  );
  await convertAll([page, "page.pdf"], [old, "old.pdf", { paper: "A5", landscape: true }]);
  assert.match(textOf("page.pdf"), /^見出し/);
  assert.doesNotMatch(textOf("page.pdf"), /fontconfig|ran/);
  assert.deepEqual(widthsOf("page.pdf"), [3]);
  assert.equal(textOf("old.pdf").trim(), "東京①");
  assert.deepEqual(
    [sizeOf("page.pdf"), sizeOf("old.pdf")],
    [
      [595, 842],
      [595, 420],
    ],
  );
  await refuse([
    "convert",
    { input: place("bad.html", Buffer.from("<p>\x93\x8c", "latin1")) },
    /encoding/,
  ]);
});

test("macros do not run, and links are not followed", async () => {
  const library = 'xmlns:library="http://openoffice.org/2000/library"';
  const input = odf(
    "active.odt",
    "text",
    `<text:section text:name="s"><text:section-source xlink:href="file://${TEXT_FILE}" text:filter-name="Text"/>
      <text:p>As saved</text:p></text:section>
    <text:p><draw:frame svg:width="3cm" svg:height="3cm"><draw:image xlink:href="file://${PICTURE}"/></draw:frame></text:p>`,
    {
      head: `<office:scripts><office:event-listeners><script:event-listener script:language="ooo:script" script:event-name="dom:load"
        xlink:href="vnd.sun.star.script:Standard.M.Main?language=Basic&amp;location=document"/></office:event-listeners></office:scripts>`,
      parts: {
        "Basic/script-lc.xml": `<library:libraries ${library}><library:library library:name="Standard" library:link="false"/></library:libraries>`,
        "Basic/Standard/script-lb.xml": `<library:library ${library} library:name="Standard"><library:element library:name="M"/></library:library>`,
        "Basic/Standard/M.xml": `<script:module xmlns:script="http://openoffice.org/2000/script" script:name="M" script:language="StarBasic">Sub Main
          ThisComponent.Text.End.String = "Macro ran"
          End Sub</script:module>`,
      },
    },
  );
  const fields = place(
    "fields.rtf",
    `{\\rtf1 {\\field{\\*\\fldinst INCLUDEPICTURE "file://${PICTURE}" \\\\d}{\\fldrslt }}` +
      `{\\field{\\*\\fldinst INCLUDETEXT "${TEXT_FILE}"}{\\fldrslt As saved}}\\par}`,
  );
  await convertAll([input, "active.pdf"], [fields, "fields.pdf"]);
  for (const name of ["active.pdf", "fields.pdf"]) {
    assert.match(textOf(name), /As saved/);
    assert.doesNotMatch(textOf(name), /fontconfig|Macro ran/);
    assert.deepEqual(widthsOf(name), []);
  }
});

test("a call leaves nothing in the sandbox", async () => {
  const body = `const { data } = await document.extractText({ input: input.path });
    await fs.writeFile("/Temp/waiting", "");
    while (!(await fs.readdir("/Temp")).includes("seen")) await new Promise((wake) => setTimeout(wake, 10));
    return data;`;
  const running = client.value(documentTool(body), {
    arguments: { path: place("note.rtf", "{\\rtf1 Private\\par}") },
  });
  await until(() => fs.existsSync(home.real("/Temp/waiting")), "the call has ended");
  const left = home.hosts().map(({ pid }) => fs.readdirSync(`/proc/${pid}/root/tmp`));
  home.place("/Temp/seen", "");
  assert.equal((await running).text, "Private");
  assert.ok(left.length > 0);
  assert.deepEqual(left.flat(), []);
});

/** Has LibreOffice itself save `name` in another format. */
function save(name, extension) {
  sh(
    `soffice -env:UserInstallation=file://${home.scratch}/profile --convert-to ${extension} ${name}`,
  );
  return at(name.replace(/\w+$/, extension));
}

test("the other formats convert, and the old ones are read", SLOW, async () => {
  const text = odf("text.odt", "text", "<text:p>契約</text:p>");
  const [doc, rtf] = ["doc", "rtf"].map((extension) => save("text.odt", extension));
  const [xls, xlsx] = ["xls", "xlsx"].map((extension) => save("sheet.ods", extension));
  const [ppt, pptx] = ["ppt", "pptx"].map((extension) => save("deck.odp", extension));
  const html = place("text.html", "<h1>契約</h1>");
  const pdfs = [
    ...[text, doc, rtf].map((input) => [input, /契約/]),
    ...[sheet, xls, xlsx].map((input) => [input, /売上[^]*Costs/]),
    ...[deck, ppt, pptx].map((input) => [input, /計画[^]*End/]),
  ];
  await convertAll(...pdfs.map(([input], i) => [input, `${i}.pdf`]));
  pdfs.forEach(([, pattern], i) => assert.match(textOf(`${i}.pdf`), pattern));

  await convertAll(
    ...[text, doc, rtf, html].map((input, i) => [input, `${i}.docx`]),
    ...[text, doc, rtf].map((input, i) => [input, `${i}.html`]),
    [xls, "new.xlsx"],
  );
  [0, 1, 2].forEach((i) => assert.match(read(`${i}.html`, "utf8"), /契約/));
  assert.match(sh("unzip -p new.xlsx xl/sharedStrings.xml"), /売上/);

  const texts = await succeed(
    ...[doc, rtf, ...[0, 1, 2, 3].map((i) => at(`${i}.docx`))].map((input) => [
      "extractText",
      { input },
    ]),
    ...[xls, ppt, pptx].map((input) => ["extractText", { input, pages: "2" }]),
  );
  texts.slice(0, 6).forEach((data) => assert.equal(data.text, "契約"));
  assert.match(texts[6].text, /Costs/);
  texts.slice(7).forEach((data) => assert.equal(data.text, "End"));

  const locked = read("text.doc");
  const start = locked.indexOf(Buffer.from([0xec, 0xa5]));
  const garbled = Buffer.from(locked).fill(0x41, start, start + 64);
  const sealed = Buffer.from(locked);
  sealed.write("EncryptedPackage", sealed.indexOf("WordDocument", 0, "utf16le"), "utf16le");
  locked[start + 11] |= 1;
  await refuse(
    ["convert", { input: place("locked.doc", locked) }, /password/],
    ["convert", { input: place("sealed.docx", sealed) }, /password/],
    ["convert", { input: place("garbled.doc", garbled) }, /damaged/],
    ...["text.doc", "sheet.xls", "deck.ppt"].map((name) => [
      "extractText",
      { input: place(`cut-${name}`, read(name).subarray(0, -1024)) },
      /cut short/,
    ]),
  );
});

test("without LibreOffice, the message gives the command", SLOW, async (t) => {
  const bare = Home.for(t);
  const hide = 'mount -t tmpfs none /usr/lib/libreoffice && exec "$0"';
  const daemon = execute("unshare", ["-rm", "sh", "-c", hide, bare.program("sunabad")], {
    env: bare.env,
  });
  t.after(() => daemon);
  await until(() => fs.existsSync(path.join(bare.folder, "socket")), "the daemon listens");
  for (const name of ["letter.docx", "deck.odp"]) {
    bare.place(at(name), fs.readFileSync(real(name)));
  }

  const body = `return [
    (await document.convert({ input: "${letter}" })).message,
    (await document.convert({ input: "${deck}" })).message,
    (await document.extractText({ input: "${letter}" })).data.text];`;
  const [writer, impress, text] = await (await bare.connect()).value(documentTool(body));
  assert.match(writer, /^not_found.*sudo apt install libreoffice-writer-nogui$/);
  assert.match(impress, /sudo apt install libreoffice-impress-nogui$/);
  assert.equal(text, "請求書 Total");
});
