import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import fc from "fast-check";
import { odfPart, pack } from "./office-support.js";
import { pagesOf, text } from "./pdf-fixtures.js";
import {
  at,
  callAll,
  client,
  documentTool,
  home,
  place,
  real,
  refuse,
  sh,
  succeed,
} from "./support.js";

const INDEX = path.join(home.folder, "cache", "document", "index-4.db");
const names = ({ matches }) => matches.map((match) => path.basename(match.path));
const search = (folder, query, more) => ["search", { path: at(folder), query, ...more }];
const find = async (folder, ...queries) =>
  (await succeed(...queries.map((query) => search(folder, query)))).map(names);

test("case and width do not matter, and Japanese words of any length are found", async () => {
  place("words/a.txt", "本日、東京のＡＢＣ商事へ請求書を送付。ｶﾞｲﾄﾞ参照。AI Straße");
  place("words/b.txt", "関東、京都の請求\n書。\tfoo-bar AND air ﬁle");

  const cases = {
    東京: ["a.txt"],
    請求書: ["b.txt", "a.txt"],
    "abc商事　ai": ["a.txt"],
    ガイド: ["a.txt"],
    カイト: [],
    STRASSE: ["a.txt"],
    "foo-bar": ["b.txt"],
    "bar-foo": [],
    'AND "file* (': ["b.txt"],
    "air OR 東京": [],
  };
  assert.deepEqual(await find("words", ...Object.keys(cases)), Object.values(cases));
  await refuse(
    [...search("words", "* ?"), /no letter or digit/],
    [...search("none", "a"), /^ENOENT/],
  );
});

test("any run of words is found, wherever it is in a long text", async () => {
  const word = fc.oneof(fc.stringMatching(/^[a-z]{3,9} $/), fc.stringMatching(/^[ぁ-ん亜-腕]{2}$/));
  const words = fc.sample(word, { seed: 8, numRuns: 3000 });
  const queries = words.slice(2).map((_, i) =>
    words
      .slice(i, i + 3)
      .join("")
      .replaceAll(" ", "-"),
  );
  place("long/a.txt", words.join(""));

  // Around where the first piece ends, and a sample of the rest.
  const cut = words.findIndex((_, i) => Buffer.byteLength(words.slice(0, i).join("")) > 8192);
  const chosen = queries.filter((_, i) => Math.abs(i - cut) < 60 || i % 100 === 0);
  assert.deepEqual(
    await find("long", ...chosen),
    chosen.map(() => ["a.txt"]),
  );
});

test("matches have their page and a snippet, and each document's best comes first", async () => {
  const pdf = (name, pages) => [
    "convert",
    { input: place(`.${name}.txt`, pages.join("\f")), output: at(`ranked/${name}.pdf`) },
  ];
  await succeed(
    pdf("long", ["Cover", "apple pear, apple and pear", "apple\npear", "apple"]),
    pdf("apart", ["an apple", "a pear"]),
    pdf("half", ["apple"]),
  );

  const [all, first] = await succeed(
    search("ranked", "apple pear"),
    search("ranked", "apple pear", { limit: 1 }),
  );
  assert.deepEqual(names(all), ["long.pdf", "apart.pdf", "long.pdf"]);
  assert.deepEqual([all.matches[0].page, all.matches[2].page].sort(), [2, 3]);
  assert.match(all.matches.find(({ page }) => page === 3).snippet, /^apple pear/);
  assert.deepEqual([first.matches.length, first.total], [1, 3]);
});

test("the index follows changes, is kept, and is made anew if it is damaged", async () => {
  place("live/a.txt", "one");
  place("live/b.txt", "one");
  place("live/.git/c.txt", "one");
  place("lively/d.txt", "one");
  assert.deepEqual(await find("lively", "one"), [["d.txt"]]);
  assert.deepEqual(await find("live", "one"), [["a.txt", "b.txt"]]);

  sh("cd live; cp -p a.txt .old; printf two > a.txt; touch -r .old a.txt; mv b.txt e.txt");
  assert.deepEqual(await find("live", "one", "two"), [["e.txt"], ["a.txt"]]);

  await find("live", "two");
  const [{ taskId }] = (await home.json("history")).tasks;
  assert.deepEqual((await home.json("task", taskId)).receipt.filesRead, [at("live/a.txt")]);

  fs.writeFileSync(INDEX, "No database, and long enough to be taken for one.".repeat(100));
  assert.deepEqual(await find("live", "two"), [["a.txt"]]);
});

test("files that cannot be read are named, and the rest are searched", async () => {
  place("mixed/good.md", "東京");
  place("mixed/cut.pdf", "%PDF-1.7\n1 0 obj\n");
  place("mixed/program", "\x7fELF\0\0");
  place("mixed/empty.docx", "");
  place("mixed/blank.txt", "");
  place("mixed/wiped.PDF", "\0".repeat(2000));
  sh("iconv -t CP932 mixed/good.md > mixed/old.txt");
  fs.mkdirSync(Buffer.concat([Buffer.from(real("mixed/")), Buffer.from([0xff])]));

  const [plain, again, encoded] = await succeed(
    search("mixed", "東京"),
    search("mixed", "東京"),
    search("mixed", "東京", { encoding: "CP932" }),
  );
  assert.deepEqual([names(plain), names(encoded)], [["good.md"], ["good.md", "old.txt"]]);
  assert.match(
    plain.unreadable.map((each) => `${path.basename(each.path)}: ${each.reason}`).join("\n"),
    /^\ufffd: .*listed.*\ncut\.pdf: .*truncated.*\nempty\.docx: .*empty.*\nold\.txt: .*encoding.*\nwiped\.PDF: .*damaged.*$/,
  );
  const sorted = ({ unreadable }) => unreadable.map((each) => each.path + each.reason).sort();
  assert.deepEqual(sorted(again), sorted(plain));
});

test("what was left unread is named each time, and is read once it can be", async () => {
  place("gaps/part.pdf", pagesOf([text(50, 700, "apple"), "50 50 200 200 re f"]));
  place("gaps/photo.png", Buffer.from("\x89PNG", "latin1"));
  place("gaps/wide", Buffer.from("apple", "utf16le"));

  const [first, second, photo, wide] = await callAll([
    search("gaps", "apple", { language: "xyz" }),
    search("gaps", "apple", { language: "xyz" }),
    search("gaps/photo.png", "apple", { language: "xyz" }),
    search("gaps", "apple", { language: "zyx", encoding: "UTF-16LE" }),
  ]);
  assert.deepEqual(names(first.data), ["part.pdf"]);
  assert.match(first.message, /Images passed over: 1.*unread on page 2 of .*part.pdf.*ocr-xyz/);
  assert.deepEqual(second, first);
  assert.match(photo.data.unreadable[0].reason, /photo.png needs OCR/);
  assert.deepEqual(names(wide.data).sort(), ["part.pdf", "wide"]);
  assert.match(wide.message, /ocr-zyx/);
});

test("the index tells nothing to a run that may not read the files", async () => {
  place("private/a.txt", "secret");
  await find("private", "secret");
  const online = documentTool(
    `await fs.writeFile("/Temp/own.txt", "secret");
    const { data, message } = await document.search({ path: input.path, query: "secret" });
    return data.matches?.[0].snippet ?? message;`,
    { networkEnabled: true, domainsAllowed: ["a.test"] },
  );
  const run = async (where) =>
    (await client.eval(online, { arguments: { path: where } })).content[0].text;

  assert.equal(await run("/Temp/own.txt"), "secret");
  assert.match(await run(at("private")), /^approval_required/);

  await home.ok("config", "set", "approval.file-hosts", "a.test");
  assert.equal(await run(at("private")), "secret");
});

test("removing a share removes its text from the disk", async () => {
  await home.ok("files", "share", path.dirname(home.file("books/a.txt", "chapter")), "books");
  const [found] = await succeed(["search", { path: "/Shared", query: "chapter" }]);
  assert.deepEqual([found.matches[0].path, fs.existsSync(INDEX)], ["/Shared/books/a.txt", true]);

  await home.ok("files", "unshare", "books");
  assert.deepEqual(fs.readdirSync(path.dirname(INDEX)), []);
});

test("quotes make a phrase", async () => {
  const long = Array.from({ length: 60 }, (_, i) => `word${i}`);
  place("phrase/a.txt", `The notice\nperiod is short. ${long.join(" ")}`);
  place("phrase/b.txt", `A period of notice is short. ${long.toReversed().join(" ")}`);
  const cases = {
    "notice period": ["a.txt", "b.txt"],
    '"notice period"': ["a.txt"],
    "short “period of  notice”": ["b.txt"],
    '"period notice"': [],
    [`"${long.join(" ")}"`]: ["a.txt"],
  };
  const found = await find("phrase", ...Object.keys(cases));
  assert.deepEqual(
    found.map((each) => each.sort()),
    Object.values(cases),
  );
});

test("a word is found across a line's end, and a raised digit is not its neighbour's", async () => {
  place(
    "broken/a.txt",
    "By the inter-\r\nnational law of well-\nknown con\u00ad\ntracts, a re- cord.",
  );
  place(
    "broken/b.html",
    "<p>10<sup>6</sup> cells in 5 m<sup>2</sup> of CO<sub>2</sub>, as shown<sup>1</sup>",
  );
  const cases = {
    '"the international law"': ["a.txt"],
    "well-known contracts": ["a.txt"],
    record: [],
    106: [],
    "10⁶ m2 m² co2 shown": ["b.html"],
  };
  assert.deepEqual(await find("broken", ...Object.keys(cases)), Object.values(cases));
});

test("a hit in a Word file has its heading and no page", async () => {
  const filler = "Words that fill the page. ".repeat(500);
  const markdown = `first\n\n# Scope\n\n${filler}\n\n## Notice\n\nsecond\n\n## End\n\nthird ${filler}`;
  await succeed(["convert", { input: place("w.md", markdown), output: at("word/a.docx") }]);
  const found = await succeed(
    ...["first", "second", "third"].map((query) => search("word", query)),
  );
  assert.deepEqual(
    found.map(({ matches }) => matches.map(({ page, heading }) => [page, heading])),
    [[[undefined, undefined]], [[undefined, "Notice"]], [[undefined, "End"]]],
  );
});

test("each file that is passed over is listed, also when the index has it", async () => {
  place("over/a.txt", "plain");
  place("over/.git/config", "plain");
  place("over/b.bin", Buffer.alloc(9));
  sh("cd over; tar czf c.tgz a.txt; convert -size 9x9 xc:red d.png");
  pack("book.xlsb", {
    "[Content_Types].xml": `<Types><Default ContentType="application/vnd.ms-excel.sheet.binary.macroEnabled.main"/></Types>`,
  });
  sh("mv book.xlsb over");

  for (const { data, message } of await callAll([
    search("over", "plain"),
    search("over", "plain"),
  ])) {
    assert.deepEqual(
      data.skipped.map(({ path: file, reason }) => `${path.basename(file)}: ${reason}`).sort(),
      [
        ".git: It is hidden.",
        "b.bin: It is no document.",
        "c.tgz: It is an archive.",
        "d.png: It is an image.",
      ],
    );
    assert.match(
      data.unreadable[0].reason,
      /book.xlsb is an XLSB workbook, which is not read.*XLSX/,
    );
    assert.match(message, /passed over: 3\. data\.skipped/);
  }
});

test("words and phrases are found across marks, which the snippet keeps", async () => {
  place(
    "marks/a.html",
    "<h1>One</h1><p>契約<s>期間</s><h1>Two</h1><p>un<s>fair</s> to M<sup>me</sup> Roy<sup>[2]</sup> herself<h1>End</h1>",
  );
  const found = await succeed(
    ...["契約期間", "unfair", '"Mme Roy herself"', "fair"].map((query) => search("marks", query)),
  );
  assert.deepEqual(
    found.map(({ matches }) => matches[0]?.heading),
    ["One", "Two", "Two", "Two"],
  );
  assert.match(found[1].matches[0].snippet, /un~~fair~~ to M\^\(me\) Roy\[2\]/);
});

test("a hit in a footnote is under no heading", async () => {
  place("asides/a.md", "# Top\n\nbody[^1]\n\n[^1]: aside");
  pack("noted.odt", {
    mimetype: "application/vnd.oasis.opendocument.text",
    "content.xml": odfPart(
      "document-content",
      `<office:body><office:text><text:h>Top</text:h><text:p>body<text:note><text:note-citation>1</text:note-citation><text:note-body><text:p>aside</text:p></text:note-body></text:note></text:p></office:text></office:body>`,
    ),
  });
  sh("mv noted.odt asides");
  const found = await succeed(search("asides", "body"), search("asides", "aside"));
  assert.deepEqual(
    found.map(({ matches }) => matches.map(({ heading }) => heading)),
    [
      ["Top", "Top"],
      [undefined, undefined],
    ],
  );
});

test("among many files, each is indexed with its own words and marks", async () => {
  const ids = Array.from({ length: 60 }, (_, i) => i);
  ids.forEach((i) => place(`many/${i}.txt`, i % 7 ? `Cafe\u0301${i} NUMBER${i}` : "\xff\0"));
  const readable = ids.filter((i) => i % 7);
  assert.deepEqual(
    await find("many", ...readable.map((i) => `café${i} number${i}`)),
    readable.map((i) => [`${i}.txt`]),
  );
});
