// seeds.js FIXTURES FOLDER: sorts the files that the tests made into FOLDER/NAME.corpus.

import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";

const MAX_BYTES = 48 * 1024;

const PLAIN = {
  csv: ["csv", "tsv"],
  html: ["html", "htm"],
  mail: ["eml", "mht"],
  ole: ["doc", "xls", "ppt", "msg"],
  pdf: ["pdf"],
  subtitles: ["srt"],
};
const PACKAGES = { docx: ["docx"], odf: ["odt", "ods", "odp"], pptx: ["pptx"], xlsx: ["xlsx"] };

const [fixtures, folder] = process.argv.slice(2);

/** The tests' repeats within repeats, which are refused only after seconds. */
const SLOW = /-repeated="1000"/;

function add(name, content) {
  if (content.length > 0 && content.length <= MAX_BYTES && !SLOW.test(content)) {
    const corpus = path.join(folder, `${name}.corpus`);
    fs.mkdirSync(corpus, { recursive: true });
    fs.writeFileSync(path.join(corpus, createHash("sha1").update(content).digest("hex")), content);
  }
}

/** In the form that parts.h describes. */
function unpack(file) {
  const unzip = (...args) => spawnSync("unzip", args, { encoding: "latin1" }).stdout;
  const parts = unzip("-Z1", file)
    .split("\n")
    .filter((name) => /(\.xml|\.rels|^mimetype)$/.test(name))
    .map((name) => `${name}\0${unzip("-p", file, name.replace(/[[\]\\]/g, "\\$&"))}\0`);
  return Buffer.from(parts.join(""), "latin1");
}

/** No change to a compressed stream would get as far as the page's layout. */
function inflate(file) {
  const { stdout } = spawnSync("qpdf", [
    "--stream-data=uncompress",
    "--object-streams=disable",
    "--deterministic-id",
    file,
    "-",
  ]);
  return stdout.length > 0 ? stdout : fs.readFileSync(file);
}

function addAll(parent) {
  for (const entry of fs.readdirSync(parent, { withFileTypes: true })) {
    const file = path.join(parent, entry.name);
    const among = (kinds) =>
      Object.keys(kinds).find((name) => kinds[name].includes(path.extname(file).slice(1)));
    if (!fs.existsSync(file)) {
      continue; // Its name is not UTF-8.
    } else if (entry.isDirectory()) {
      addAll(file);
    } else if (entry.isFile() && fs.statSync(file).size <= MAX_BYTES) {
      const name = among(PLAIN) ?? among(PACKAGES);
      if (name === "pdf") {
        add(name, inflate(file));
      } else if (name) {
        add(name, name in PLAIN ? fs.readFileSync(file) : unpack(file));
      }
    }
  }
}

addAll(fixtures);
add(
  "html",
  `<!doctype html><style media="screen">.a{display:none} b::before{content:"x"}</style>
  <blockquote><ruby><rb>漢</rb><rp>(</rp><rt>かん</rt></ruby><hr><pre>a<wbr>b</pre></blockquote>
  <select><optgroup label="a"><option selected="">b</option></optgroup></select>
  <input type="checkbox" checked="" value="a"><dl><dt>a</dt><dd class="a">b</dd></dl>
  <ol start="3" type="i" reversed=""><li value="9"><ol type="A"><li>a</li></ol></li></ol>
  <table><caption>a</caption><tr><th colspan="2">b</th><td rowspan="2">c</td></tr><tr></tr></table>
  <math><mfrac><msup><mi>x</mi><mn>2</mn></msup><mover><mi>y</mi><mo>^</mo></mover></mfrac></math>`,
);
add("location", "http://example.org:80/a/%2e./b?c#d\n../e\n//example.net\\f\n?g");
add("response", "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nab\r\n0\r\n\r\n");
add("response", "HTTP/1.0 200 OK\r\nContent-Length: 2\r\n\r\nab");
add("subtitles", "1\r\n00:00:01,000 --> 00:00:02,500\r\n{\\an8}<i>a</i>&amp;&#x3042;<br>\\Nb\r\n");
add(
  "subtitles",
  "WEBVTT\n\nNOTE a\n\n00:00.500 --> 00:01.000 line:0\n<v A><ruby>漢<rt>かん</rt>\n",
);
