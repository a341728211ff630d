import assert from "node:assert/strict";
import { test } from "node:test";
import { pagesOf, text } from "./pdf-fixtures.js";
import { at, callAll, place, read, refuse, sh, succeed } from "./support.js";

const base64 = (bytes) => Buffer.from(bytes).toString("base64").replace(/.{76}/g, "$&\r\n");
const part = (type, body, more = "") =>
  `Content-Type: ${type}\r\n${more}Content-Transfer-Encoding: base64\r\n\r\n${base64(body)}\r\n`;
const file = (name, body, type = "application/octet-stream") =>
  part(type, body, `Content-Disposition: attachment; filename*=UTF-8''${encodeURI(name)}\r\n`);
const multipart = (kind, ...parts) =>
  `Content-Type: multipart/${kind}; boundary=${kind}\r\n\r\n${parts.map((each) => `--${kind}\r\n${each}`).join("")}--${kind}--\r\n`;
const mail = (subject, content) =>
  `From: a@example.com\r\nTo: b@example.com\r\nSubject: ${subject}\r\nMIME-Version: 1.0\r\n${content}`;
const HEAD = "From: a@example.com\nTo: b@example.com\nSubject:";

const INVOICE = mail(
  `=?UTF-8?B?${base64("請求書")}?=`,
  multipart(
    "mixed",
    multipart(
      "alternative",
      part("text/plain", "See the HTML."),
      multipart(
        "related",
        part(
          "text/html",
          `<h1>Due</h1><img src="cid:logo" alt="Logo"><table><tr><th>Item<th>Sum<tr><td>Tea<td>300</table>`,
        ),
        part("image/png", "\x89PNG", "Content-ID: <logo>\r\n"),
      ),
    ),
    file("明細.csv", "item;amount\nmatcha;300\n"),
    `Content-Type: message/rfc822\r\n\r\n${mail("Earlier", multipart("digest", file("old.txt", "sencha")))}`,
    file("broken.docx", "PK\x03\x04"),
  ),
);

test("a mail gives its headers, its richest body once, and the list of its attachments", async () => {
  const input = place("invoice.eml", INVOICE);
  const [plain, tables, info] = await callAll([
    ["extractText", { input }],
    ["extractTables", { input }],
    ["info", { input }],
    ["convert", { input, output: at("invoice.md") }],
  ]);
  assert.equal(
    plain.data.text,
    `${HEAD} 請求書\n\nDue\n\nItem\tSum\nTea\t300\n\nAttachments:\n\n- 明細.csv\n- attachment-3.eml\n- broken.docx`,
  );
  assert.deepEqual(plain.data.attachments[1], {
    name: "明細.csv",
    type: "application/octet-stream",
    size: 23,
  });
  assert.match(plain.message, /give its name as attachment/);
  assert.deepEqual(tables.data.tables, [
    {
      page: null,
      rows: [
        ["Item", "Sum"],
        ["Tea", "300"],
      ],
    },
  ]);
  assert.deepEqual([info.data.format, info.data.title], ["eml", "請求書"]);
  assert.match(read("invoice.md", "utf8"), /# Due\n\n!\[Logo\]\(\)\n\n\| Item \| Sum \|/);
});

test("an attachment is read by its name or number", async () => {
  const input = place("invoice.eml", INVOICE);
  const [table, inner] = await succeed(
    ["readTable", { input, attachment: "明細.csv" }],
    ["extractText", { input, attachment: 3 }],
  );
  assert.deepEqual(table.rows, [
    ["item", "amount"],
    ["matcha", 300],
  ]);
  assert.match(inner.text, /Subject: Earlier.*old\.txt/s);
  await refuse(
    ["extractText", { input, attachment: "x" }, /no such attachment.*2: 明細\.csv/],
    ["extractText", { input: place("a.txt", "a"), attachment: 1 }, /no mail/],
  );
});

test("attachments are searched, at any depth, and one that cannot be is named", async () => {
  place("box/invoice.eml", INVOICE);
  const pdf = Buffer.from(pagesOf([text(50, 50, "one"), text(50, 50, "gyokuro")]), "latin1");
  place("box/terms", mail("Terms", multipart("mixed", file("terms.pdf", pdf))));
  const found = await succeed(
    ...["tea", "matcha", "sencha", "gyokuro"].map((query) => [
      "search",
      { path: at("box"), query },
    ]),
  );
  assert.deepEqual(
    found.map(({ matches: [{ page, heading, attachment }] }) => [page, heading, attachment]),
    [
      [undefined, "Due", undefined],
      [undefined, undefined, "明細.csv"],
      [undefined, undefined, "attachment-3.eml"],
      [undefined, undefined, "terms.pdf"],
    ],
  );
  assert.match(found[0].unreadable[0].reason, /not searched: broken\.docx is damaged/);
});

test("a body is read in its charset, or the call says what to give", async () => {
  const body = (name, label, encoding, words) => ({
    input: place(
      name,
      mail(
        "x",
        part(
          `text/plain${label && `; charset=${label}`}`,
          sh(`printf '${words}' | iconv -t ${encoding}`, "buffer"),
        ),
      ),
    ),
  });
  const unlabelled = body("d.eml", "", "CP932", "請求");
  const found = await succeed(
    ["extractText", body("a.eml", "iso-2022-jp", "ISO-2022-JP", "請求")],
    [
      "extractText",
      {
        input: place(
          "w.eml",
          mail("x", part("text/plain; charset=ISO-2022-JP", "\x1b$B-!|b\x1b(I6\x1b(B1")),
        ),
      },
    ],
    ["extractText", body("b.eml", "Shift_JIS", "CP932", "①請求")],
    ["extractText", body("c.eml", "iso-8859-1", "CP1252", "5 €")],
    ["extractText", { ...unlabelled, encoding: "CP932" }],
  );
  assert.deepEqual(
    found.map((each) => each.text),
    ["請求", "①髙ｶ1", "①請求", "5 €", "請求"].map((words) => `${HEAD} x\n\n${words}`),
  );
  await refuse(["extractText", unlabelled, /Give its encoding/]);
});

test("what is encrypted or cut off is named, and a letter is no mail", async () => {
  const whole = mail("x", multipart("mixed", part("text/plain", "Hello")));
  const [sealed, cut, uncut, letter] = await callAll(
    Object.entries({
      "sealed.eml": mail("x", multipart("encrypted", part("application/pgp-encrypted", "1"))),
      "cut.eml": whole.slice(0, -15),
      "uncut.eml": whole,
      letter: "From: Ann\nTo: Bob\nX: kept\n\nHello",
    }).map(([name, content]) => ["extractText", { input: place(name, content) }]),
  );
  assert.deepEqual(sealed.data.omitted, [
    { what: "encrypted or sealed part", count: 1, pages: [] },
  ]);
  assert.match(cut.message, /cut short/);
  assert.doesNotMatch(uncut.message, /cut short/);
  assert.match(letter.data.text, /X: kept/);
});

test("a BOM and other line ends change nothing", async () => {
  const forms = [
    INVOICE,
    `\uFEFF${INVOICE}`,
    INVOICE.replaceAll("\r", ""),
    INVOICE.replaceAll("\n", ""),
  ];
  const found = await succeed(
    ...forms.map((form, i) => ["extractText", { input: place(`${i}.eml`, form) }]),
  );
  assert.deepEqual(
    found.map((each) => each.text),
    forms.map(() => found[0].text),
  );
});

test("the plain body is read if the HTML has no text", async () => {
  const body = multipart(
    "alternative",
    part("text/plain", "The PIN is 4711"),
    multipart("related", part("text/html", '<img src="cid:x">&nbsp;')),
  );
  const input = place("picture.eml", mail("PIN", body));
  assert.match((await succeed(["extractText", { input }]))[0].text, /The PIN is 4711$/);
});
