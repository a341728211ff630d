// What follows pages into another PDF, and what is named as lost.

import assert from "node:assert/strict";
import { test } from "node:test";
import { numbered, pagesOf, stream, text } from "./pdf-fixtures.js";
import { at, callAll, place, read, sh, succeed } from "./support.js";

const marked = (number, y, words) => `/P << /MCID ${number} >> BDC ${text(72, y, words)} EMC\n`;
const element = (type, parent, keys) => `<< /Type /StructElem /S /${type} /P @${parent} ${keys} >>`;

/** Three tagged and labelled pages, with an attachment. `role` is what its type Title means. */
const book = (word, role) =>
  pagesOf(
    [
      {
        content: marked(0, 760, `${word} title`) + marked(1, 700, "starts"),
        keys: "/StructParents 0 /Annots [@link]",
      },
      { content: marked(0, 760, "ends"), keys: "/StructParents 1" },
      { content: marked(0, 760, "head") + marked(1, 700, "cell"), keys: "/StructParents 2" },
    ],
    {
      catalog: `/StructTreeRoot @tags /MarkInfo << /Marked true >> /Lang (en)
        /PageLabels << /Nums [0 << /S /r >> 1 << /S /D /P (${word}-) /St 5 >>] >>
        /Names << /EmbeddedFiles << /Names [(data.txt) @file] >> >> /AF [@file]
        /ViewerPreferences << /Direction /R2L >>`,
      objects: {
        tags: `<< /Type /StructTreeRoot /K @all /RoleMap << /Title /${role} >>
          /ParentTree << /Nums [0 [@title @long] 1 [@long] 2 [@head @cell] 3 @anchor] >> >>`,
        all: element("Document", "tags", "/K [@title @anchor @long @table]"),
        title: element("Title", "all", "/Pg @p1 /K 0"),
        anchor: element("Link", "all", "/K << /Type /OBJR /Obj @link /Pg @p1 >>"),
        long: element("P", "all", "/Pg @p1 /K [1 << /Type /MCR /Pg @p2 /MCID 0 >>]"),
        table: element("Table", "all", "/K @row"),
        row: element("TR", "table", "/K [@head @empty @cell]"),
        head: element("TH", "row", "/Pg @p3 /K 0 /ID (h)"),
        empty: element("TD", "row", ""),
        cell: element("TD", "row", "/Pg @p3 /K 1 /A << /O /Table /Headers [(h)] >>"),
        link: "<< /Subtype /Link /Rect [0 0 9 9] /Dest [@p3 /Fit] /StructParent 3 >>",
        file: "<< /Type /Filespec /F (data.txt) /UF (data.txt) /EF << /F @data >> >>",
        data: stream(`${word} data`, "/Type /EmbeddedFile"),
      },
    },
  );

const [one, two] = [place("one.pdf", book("A", "H1")), place("two.pdf", book("B", "H2"))];
const plain = place("plain.pdf", numbered(1));

const jsonOf = (name) => JSON.parse(sh(`qpdf --check ${name} >&2; qpdf --json=2 ${name}`));
const kindsOf = ({ omitted }) => omitted.map(({ what }) => what);
const attachmentsOf = (name) => Object.keys(jsonOf(name).attachments);
const labelsOf = (name) =>
  jsonOf(name).pages.map(({ label }) =>
    [label["/P"]?.slice(2), label["/S"], label["/St"]].join(""),
  );

/** The types and the texts of the tags, as poppler reads them. */
const tagsOf = (name) =>
  sh(`pdfinfo -struct-text ${name} 2>&1`)
    .split("\n")
    .map((line) => line.trim().match(/^(\w+|".*")/)?.[0])
    .filter(Boolean)
    .join(" ");
const TABLE = 'Table TR TH "head" TD TD "cell"';
const whole = (word, role) => `Part ${role} "${word} title" Link Object P "starts" "ends" ${TABLE}`;

test("a merge keeps attachments, page labels and tags", async () => {
  const [{ message, data }] = await callAll([
    ["mergePdf", { inputs: [one, plain, two], output: at("all.pdf") }],
  ]);
  assert.deepEqual(data.omitted, []);
  assert.match(message, /renamed.*Only some inputs have tags/);
  assert.deepEqual(labelsOf("all.pdf"), ["/r1", "A-/D5", "A-/D6", "/D4", "/r1", "B-/D5", "B-/D6"]);
  assert.equal(tagsOf("all.pdf"), `Document ${whole("A", "H1")} ${whole("B", "H2")}`);

  sh("pdfdetach -saveall all.pdf");
  assert.deepEqual([read("data.txt", "utf8"), read("data (3).txt", "utf8")], ["A data", "B data"]);

  const { pages, qpdf } = jsonOf("all.pdf");
  const get = (reference) => qpdf[1][`obj:${reference}`]?.value ?? reference;
  const catalog = get(qpdf[1].trailer.value["/Root"]);
  const tags = get(catalog["/StructTreeRoot"]);
  const parents = tags["/ParentTree"]["/Nums"];
  const number = get(pages[6].object)["/StructParents"];
  const [head, cell] = get(parents[parents.indexOf(number) + 1]).map(get);
  assert.deepEqual([head["/Pg"], get(cell["/A"])["/Headers"]], [pages[6].object, [head["/ID"]]]);
  assert.equal(get(tags["/IDTree"])["/Names"].length, 4);
  assert.equal(catalog["/AF"].length, 2);
  assert.equal(catalog["/ViewerPreferences"]["/Direction"], "/R2L");
});

test("pages that are picked or split off keep their own labels and tags", async () => {
  const [picked, split] = await callAll([
    ["extractPages", { input: one, pages: [3, 2], output: at("some.pdf") }],
    ["splitPdf", { input: one, outputDir: at("parts") }],
  ]);
  assert.deepEqual(labelsOf("some.pdf"), ["A-/D6", "A-/D5"]);
  assert.equal(tagsOf("some.pdf"), `Document ${TABLE} P "ends"`);
  assert.deepEqual(attachmentsOf("some.pdf"), []);
  assert.match(picked.message, /Left out: .*attachment \(1\)/);

  assert.equal(tagsOf("parts/one-1.pdf"), 'Document H1 "A title" P "starts"');
  assert.deepEqual(labelsOf("parts/one-3.pdf"), ["A-/D6"]);
  assert.deepEqual(["parts/one-1.pdf", "parts/one-2.pdf"].map(attachmentsOf), [[], []]);
  assert.match(split.message, /Left out: (?=.*attachment \(1\))(?=.*link to a page)/);
});

test("an edit names what it cannot keep", async () => {
  const input = place(
    "signed.pdf",
    pagesOf([{ content: "", keys: "/Annots [@name]" }], {
      catalog: `/AcroForm << /Fields [@sign @name] /XFA @xml >> /Metadata @xmp
        /Names << /JavaScript << /Names [(a) << /S /JavaScript /JS (1) >>] >> >>`,
      objects: {
        sign: "<< /T (sign) /FT /Sig /V << /ByteRange [0 1 2 3] /Contents <00> >> >>",
        name: "<< /T (name) /FT /Tx /Subtype /Widget /Rect [9 9 99 29] >>",
        xml: stream("<xdp/>"),
        xmp: stream("<pdfaid:part>2</pdfaid:part>"),
      },
    }),
  );
  const [merged, turned, filled, untouched] = await succeed(
    ["mergePdf", { inputs: [plain, input] }],
    ["rotatePdf", { input, angle: 90 }],
    ["fillForm", { input, fields: { name: "Ann" } }],
    ["rotatePdf", { input: one, angle: 90 }],
  );
  assert.match(kindsOf(merged).join(), /script.*XFA.*PDF\/A.*signature/);
  assert.match(kindsOf(turned).join(), /^validity of a digital signature$/);
  assert.match(kindsOf(filled).join(), /signature.*XFA/);
  assert.deepEqual(untouched.omitted, []);
});

test("tags that form a loop, or have wild numbers, do no harm", async () => {
  const input = place(
    "loop.pdf",
    numbered(2, "Page", {
      catalog: "/StructTreeRoot @tags /PageLabels << /Nums [(x) 1 9 null] /Kids [1 0 R] >>",
      objects: {
        tags: "<< /K [@loop 7] >>",
        loop: "<< /S /P /Pg @p1 /K [@loop @tags 2000000000 -1 (x) << /Obj 5 >> << /MCID 1 /Pg 3 >>] >>",
      },
    }),
  );
  await succeed(["mergePdf", { inputs: [input, input], output: at("loops.pdf") }]);
  assert.ok(read("loops.pdf").length < 10_000);
});
