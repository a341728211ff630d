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

function addAll(parent) {
  for (const entry of fs.readdirSync(parent, { withFileTypes: true })) {
    const file = path.join(parent, entry.name);
    const among = (kinds) =>
      Object.keys(kinds).find((name) => kinds[name].includes(path.extname(file).slice(1)));
    if (entry.isDirectory()) {
      addAll(file);
    } else if (entry.isFile() && fs.statSync(file).size <= MAX_BYTES) {
      const name = among(PLAIN) ?? among(PACKAGES);
      if (name) {
        add(name, name in PLAIN ? fs.readFileSync(file) : unpack(file));
      }
    }
  }
}

addAll(fixtures);
add("response", "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nab\r\n0\r\n\r\n");
add("response", "HTTP/1.0 200 OK\r\nContent-Length: 2\r\n\r\nab");
add("subtitles", "1\r\n00:00:01,000 --> 00:00:02,500\r\n{\\an8}<i>a</i>&amp;&#x3042;<br>\\Nb\r\n");
add(
  "subtitles",
  "WEBVTT\n\nNOTE a\n\n00:00.500 --> 00:01.000 line:0\n<v A><ruby>漢<rt>かん</rt>\n",
);
