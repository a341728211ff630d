// What "meson install" puts beside the programs, and the manual.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { Home, ROOT, execute, tool } from "./support/home.js";

test("an installation has its manual, man pages, completion, unit, types and licences", async (t) => {
  const { home } = Home.installed(t);
  const at = (file) => path.join(home.build, "..", file);
  const read = (file) => fs.readFileSync(at(file), "utf8");
  await home.ok("install", home.file("a.mjs", tool("", { name: "tidy_up" })));

  const page = await execute("groff", [
    "-man",
    "-ww",
    "-Tascii",
    "-P-cbou",
    at("share/man/man1/sunaba.1"),
  ]);
  assert.equal(page.stderr, "");
  assert.match(
    page.stdout,
    /schedule next CRON .*\n\n? +Print when a cron expression would fire\./,
  );
  assert.match(page.stdout, /files share DIR NAME \[--write\]\n\n? +Let tools read/);

  const complete = async (...words) => {
    const script = `. "$1"; shift; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _sunaba "$1"; echo "\${COMPREPLY[*]}"`;
    const args = [at("share/bash-completion/completions/sunaba"), home.program("sunaba"), ...words];
    return (
      await execute("bash", ["-c", script, "bash", ...args], { env: home.env })
    ).stdout.trim();
  };
  assert.equal(await complete("un"), "undo uninstall");
  assert.equal(await complete("schedule", "r"), "resume rm");
  assert.equal(await complete("run", "ti"), "tidy_up");
  assert.equal(await complete("undo", "x", "--d"), "--dry-run");
  assert.equal(await complete("schedule", "next", "--"), "--help --tz --from --count --json");

  assert.match(read("lib/systemd/user/sunabad.service"), /^ExecStart="\/.*\/bin\/sunabad"$/m);
  assert.match(
    read("share/sunaba/worker-licenses.txt"),
    /==== zod [^=]*Permission is hereby granted/,
  );
  assert.match(read("share/sunaba/browser-licenses.txt"), /==== puppeteer-core .*Apache-2\.0/);

  assertLinksWork(at("share/doc/sunaba"));
  assert.match(read("share/doc/sunaba/docs/install.md"), /^`scripts\/setup` lists what is needed/m);

  const source = home.file(
    "check.ts",
    `import { image } from "@deeptask/sandbox";
    image.resize({ input: "/a.png", width: 8, fit: "cover", format: "jpg" });
    image.resize({ input: "/a.png", fit: "squash" });
    image.resize({ width: 8 });
    image.info({ input: "/a.png" }).then(({ data, isError }) => isError || data.width.toFixed());
    image.info({ input: "/a.png" }).then(({ data }) => data.width.toFixed());
    image.info({ input: "/a.png" }).then(({ data }) => data.widht);`,
  );
  const options = [
    "--noEmit",
    "--strict",
    "--skipLibCheck",
    "--lib",
    "es2022,dom",
    at("share/sunaba/sandbox.d.ts"),
    source,
  ];
  const { stdout } = await execute(path.join(ROOT, "node_modules/.bin/tsc"), options, {
    cwd: home.scratch,
  });
  assert.deepEqual(stdout.match(/(?<=check\.ts\()\d+/g), ["3", "4", "6", "7"]);
});

function assertLinksWork(root) {
  const pages = execFileSync(
    "find",
    [
      ".",
      "(",
      "-name",
      "node_modules",
      "-o",
      "-path",
      "./build*",
      "-o",
      "-path",
      "./.*",
      ")",
      "-prune",
      "-o",
      "-name",
      "*.md",
      "-print",
    ],
    { cwd: root, encoding: "utf8" },
  );
  const prose = (file) => fs.readFileSync(file, "utf8").replace(/^```.*?^```/gms, "");
  const anchors = (file) =>
    [...prose(file).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );

  const links = pages
    .trim()
    .split("\n")
    .flatMap((page) =>
      [
        ...prose(path.join(root, page))
          .replace(/`[^`\n]*`/g, "")
          .matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g),
      ].map(([, file, anchor]) => ({ page, file, anchor })),
    );
  assert.ok(links.length > 50);
  assert.deepEqual(
    links.filter(({ page, file, anchor }) => {
      const target = file ? path.join(root, page, "..", file) : path.join(root, page);
      return !fs.existsSync(target) || (anchor && !anchors(target).includes(anchor));
    }),
    [],
  );
}

test("each link of the manual leads to a file and a heading", () => assertLinksWork(ROOT));
