import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { ROOT } from "../../../tests/e2e/support/home.js";
import { assertError } from "../../../tests/e2e/support/mcp.js";
import { fill, idOf, inventory, share } from "../../../tests/e2e/support/shares.js";
import { at, client, documentTool, home, place, refuse, succeed } from "./support.js";

const example = (name) => fs.readFileSync(path.join(ROOT, "examples", `${name}.mjs`), "utf8");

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

  const { output, ...counts } = await client.value(example("invoice-totals"), {
    arguments: { folder: at("invoices") },
    waitMs: 50_000,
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

test("the example books new invoices once, and files them by vendor and month", async (t) => {
  const inbox = await share(home, "the same file system", "invoices");
  const books = await share(home, "the same file system", "books");
  const workbook = "/Shared/books/Invoices.xlsx";
  const tree = () => [inventory(inbox), inventory(books)];
  const pdfs = () =>
    fs
      .readdirSync(inbox, { recursive: true })
      .filter((name) => name.endsWith(".pdf"))
      .sort();

  const page = (vendor, number, date, [net, tax, total] = ["$10.00", "$1.00", "$11.00"]) =>
    `# ${vendor}\n\nInvoice number: ${number}\n\nDate: ${date}\n\n| Item | Amount |\n|-|-:|
| Subtotal | ${net} |\n| Tax | ${tax} |\n| Total | ${total} |\n\n`;
  const good = {
    a: page("BIRCH PAPER", "0063", "2026-11-18"),
    b: page("Harbor", "H/912", "December 4, 2026", ["$2,400.50", "$240.05", "$2,640.55"]),
    c: page("Birch Paper", "0057", "2026-11-02", ["$50.00", "$5.00", "$55.00"]),
    d: page("Invoice", "0063", "2026-12-09"),
  };
  const left = {
    a2: [good.a, /^In the workbook, but not filed: .*0063\.pdf exists/],
    changed: [page("Birch Paper", "0057", "2026-11-02"), /0057 is booked already/],
    day: [page("Harbor", "1", "2026-02-30"), /no date 2026-02-30/],
    euros: [
      page("Harbor", "2", "2026-12-01", ["€10.00", "€1.00", "€11.00"]),
      /"Subtotal": found €/,
    ],
    menu: ["Soup $4", /"Invoice number": found none/],
    month: [page("Harbor", "3", "03/04/2026"), /"Date": found 03/],
    renamed: [good.c.replace("Birch Paper", "Birch Paper Ltd"), /0057 is booked already/],
    stranger: [page("Cedar", "4", "2026-12-01"), /"Cedar" is no vendor/],
    sum: [page("Harbor", "5", "2026-12-01", ["$10.00", "$1.00", "$12.00"]), /do not add up/],
    two: [page("Harbor", "6", "2026-12-01") + page("Harbor", "7", "2026-12-01"), /found 6 and 7/],
  };
  const vendors = {
    "a.pdf": "Harbor",
    "d.pdf": "../../books/=1+1",
    "renamed.pdf": "Birch Paper Ltd",
  };

  const sum = (column) => ({ formula: `SUM(${column}2:${column}3)` });
  const rows = [
    ["Date", "Vendor", "Number", "Net", "Tax", "Gross"],
    [{ date: "2026-10-20" }, "Harbor", "H-880", 1000, 100, { formula: "D2+E2" }],
    [{ date: "2026-11-02" }, "Birch Paper", 57, 50, 5, { formula: "D3+E3" }],
    ["Total", null, null, sum("D"), sum("E"), sum("F")],
  ];
  const charts = [{ type: "column", categories: "Number", values: "Gross" }];
  await succeed(
    ["writeTable", { rows, charts, output: workbook }],
    ["writeTable", { rows: [["Date", "Vendor", "No."]], output: "/Shared/books/Other.xlsx" }],
    ...Object.entries({ ...good, ...left }).map(([name, entry]) => [
      "convert",
      { input: place(`${name}.md`, [entry].flat()[0]), output: `/Shared/invoices/${name}.pdf` },
    ]),
  );
  fill(inbox, { "broken.pdf": "%PDF-1.4\n" });
  left.broken = [null, /^Not booked.*truncated/];

  const { name } = await client.install(example("book-invoices"));
  const run = (args) => client.call("call_tool", { name, arguments: args, waitMs: 120_000 });
  const before = tree();
  const first = await run({ vendors });
  const after = tree();
  assert.equal(first.isError, false, first.content[0].text);

  await t.test("the rows, the totals and the chart have the new invoices", async () => {
    const [table, { text }] = await succeed(
      ["readTable", { input: workbook }],
      ["extractText", { input: workbook }],
    );
    assert.deepEqual(table.rows.slice(1), [
      ["2026-10-20", "Harbor", "H-880", 1000, 100, 1100],
      ["2026-11-02", "Birch Paper", 57, 50, 5, 55],
      ["2026-11-18", "Birch Paper", "0063", 10, 1, 11],
      ["2026-12-04", "Harbor", "H/912", 2400.5, 240.05, 2640.55],
      ["2026-12-09", "../../books/=1+1", "0063", 10, 1, 11],
      ["Total", null, null, 3470.5, 347.05, 3817.55],
    ]);
    assert.equal(
      text.split("\tGross\n").at(-1),
      "H-880\t1100\n57\t55\n0063\t11\nH/912\t2640.55\n0063\t11",
    );
  });

  await t.test("the originals are filed, and the rest stay with a reason", () => {
    const filed = {
      a: "Birch Paper/2026-11/0063.pdf",
      b: "Harbor/2026-12/H 912.pdf",
      c: "Birch Paper/2026-11/0057.pdf",
      d: "books 1 1/2026-12/0063.pdf",
    };
    assert.deepEqual(
      pdfs(),
      [...Object.values(filed), ...Object.keys(left).map((file) => `${file}.pdf`)].sort(),
    );
    for (const [file, target] of Object.entries(filed)) {
      assert.equal(after[0][`/${target}`], before[0][`/${file}.pdf`]);
    }
    for (const [file, [, reason]] of Object.entries(left)) {
      assert.match(first.structuredContent.left[`${file}.pdf`], reason);
    }
  });

  await t.test("a second run changes nothing", async () => {
    assert.deepEqual((await run({ vendors })).structuredContent, {
      ...first.structuredContent,
      booked: [],
      filed: [],
    });
    assert.deepEqual(tree(), after);
  });

  await t.test("undo puts back the workbook and the originals", async () => {
    await client.ok("undo_task", { taskId: idOf(first) });
    assert.deepEqual(tree(), before);
  });

  await t.test("no file moves if the workbook cannot take the rows", async () => {
    assertError(
      await run({ workbook: "/Shared/books/Other.xlsx" }),
      "tool_error",
      /needs the columns/,
    );
    await home.ok("files", "share", books, "books");
    assertError(await run({ vendors }), "tool_error", /read-only/);
    assert.deepEqual(tree(), before);
  });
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
