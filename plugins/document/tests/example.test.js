import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { ROOT } from "../../../tests/e2e/support/home.js";
import { at, client, documentTool, place, refuse, succeed } from "./support.js";

test("the example writes a folder's invoice totals to a workbook", async () => {
  const invoice = (name, markdown) => [
    "convert",
    { input: place(`${name}.md`, markdown), output: at(`invoices/${name}.pdf`) },
  ];
  await succeed(
    invoice(
      "a",
      "# Invoice\n\n| Item | Amount |\n|-|-:|\n| Subtotal | $1,000.00 |\n| Total | $1,080.50 |",
    ),
    invoice("b", "# 請求書\n\n小計 10,000円\n\n合計金額（税込）　１１，０００円"),
    invoice("c", "Total: €1.080,50"),
    invoice("e", "Total 1 234,56 €"),
    invoice("f", "Total\n\n2 Tea 6.00\n\nTotal: USD 6.00\n\nAmount due: $0.00"),
  );
  place("invoices/d.pdf", "%PDF-1.4\n");

  const source = fs.readFileSync(path.join(ROOT, "examples", "invoice-totals.mjs"), "utf8");
  const { output, ...counts } = await client.value(source, {
    arguments: { folder: at("invoices") },
  });
  assert.deepEqual(counts, { invoices: 6, problems: 3 });

  const [{ rows }] = await succeed(["readTable", { input: output }]);
  assert.deepEqual(
    rows.slice(1, 3).map((row) => row.slice(0, 3)),
    [
      ["a.pdf", 1080.5, "$"],
      ["b.pdf", 11000, "¥"],
    ],
  );
  assert.deepEqual(rows[6].slice(0, 3), ["f.pdf", 6, "USD"]);
  assert.match(`${rows[3][3]} ${rows[4][3]}`, /amount 1\.080,50 .*truncated/);
});

test("a format is read from the content, and what cannot be read is told apart", async () => {
  const info = (name, content) => ["info", { input: place(name, content) }];
  assert.deepEqual(
    (
      await succeed(
        info("page.txt", "\ufeff<!DOCTYPE html><title>A</title>"),
        info("about.pdf", "A PDF starts with %PDF-1.7."),
        info("notes.MD", "# A"),
      )
    ).map(({ format }) => format),
    ["html", "text", "markdown"],
  );

  // Bytes have no name to tell a table from Markdown, whose lines would be joined.
  const bytes = documentTool(
    `const given = new TextEncoder().encode("a,*b*\\nc,d");
    const { data } = await document.convert({ input: given, format: "text" });
    const { text } = (await document.extractText({ input: given })).data;
    return { read: text, made: String(data.bytes) };`,
    { fsWriteEnabled: false, fsEnabled: true },
  );
  assert.deepEqual(await client.value(bytes), { read: "a,*b*\nc,d", made: "a,*b*\nc,d" });
  await refuse(
    [...info("empty.pdf", ""), /empty\.pdf is empty/],
    [...info("cut.docx", "PK\x03\x04\x14\0"), /cut short/],
    [...info("program.pdf", "\x7fELF\x02\x01\x01\0"), /no document/],
    ["extractText", { input: place("old.txt", Buffer.from([0x93, 0x8c])) }, /not UTF-8.*encoding/],
    ["extractText", { input: at("old.txt"), encoding: "nonesuch" }, /"nonesuch" is unknown/],
    [
      "convert",
      { input: at("page.txt"), format: "xlsx" },
      /html, which cannot become xlsx.*markdown/,
    ],
  );
});
