// scripts/check-layers, on small trees that each break one of its rules.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { test } from "node:test";
import { ROOT } from "./support/home.js";

/** A C file that defines one function, which calls the others. */
const calling = (name, ...others) =>
  `${others.map((other) => `void ${other} (void);`).join("")}
   void ${name} (void) { ${others.map((other) => `${other} ();`).join("")} }`;

const CLEAN = {
  "core/base/text.h": "",
  "core/daemon/daemon.h": '#include "daemon/run/run.h"',
  "core/daemon/bus/bus.h": '#include "base/text.h"',
  "core/daemon/run/run.h": '#include "daemon/bus/bus.h"',
  "plugins/one/a.c": calling("a", "b"),
  "plugins/one/b.c": calling("b", "c"),
  "plugins/one/c.c": calling("c"),
  // The same names the other way round, in another program.
  "plugins/two/a.c": calling("a"),
  "plugins/two/c.c": calling("c", "a"),
  "frontends/web/a.js": 'import "./b.js";',
  "frontends/web/b.js": 'export const later = () => import("./a.js");',
};

function check(t, changes) {
  const root = fs.mkdtempSync(path.join(os.tmpdir(), "sunaba-layers-"));
  t.after(() => fs.rmSync(root, { recursive: true }));
  const commands = [];
  for (const [file, text] of Object.entries({ ...CLEAN, ...changes })) {
    fs.mkdirSync(path.join(root, path.dirname(file)), { recursive: true });
    fs.writeFileSync(path.join(root, file), text);
    if (file.endsWith(".c")) {
      commands.push({ directory: root, file, output: `${file}.o` });
      execFileSync("cc", ["-c", file, "-o", `${file}.o`], { cwd: root });
    }
  }
  fs.writeFileSync(path.join(root, "compile_commands.json"), JSON.stringify(commands));
  const { status, stdout, stderr } = spawnSync(
    path.join(ROOT, "scripts/check-layers"),
    [root, root],
    { encoding: "utf8" },
  );
  return { status, output: stdout + stderr };
}

test("a tree in layers passes", (t) => {
  assert.deepEqual(check(t, {}), { status: 0, output: "" });
});

for (const [what, changes, message] of [
  [
    "an include from a higher folder",
    { "core/base/up.h": '#include "daemon/daemon.h"' },
    /core\/base may not/,
  ],
  [
    "an include from a higher layer",
    { "core/daemon/bus/up.h": '#include "daemon/run/run.h"' },
    /daemon\/bus may not/,
  ],
  [
    "an include of the whole daemon",
    { "core/daemon/run/up.h": '#include "daemon/daemon.h"' },
    /daemon\/run may not/,
  ],
  [
    "an include through ..",
    { "core/daemon/bus/up.h": '#include "../run/run.h"' },
    /may not include/,
  ],
  ["a folder that is no layer", { "core/daemon/other/x.h": "" }, /none of the daemon's layers/],
  [
    "a cycle of calls",
    { "plugins/one/c.c": calling("c", "a") },
    /a\.c -> \S+b\.c \(b\)\n.*b\.c -> \S+c\.c \(c\)\n.*c\.c -> \S+a\.c \(a\)/,
  ],
  [
    "a cycle of headers",
    { "core/base/text.h": '#include "base/list.h"', "core/base/list.h": '#include "text.h"' },
    /list\.h -> \S+text\.h.*\n.*text\.h -> \S+list\.h/,
  ],
  [
    "a cycle of imports",
    { "frontends/web/b.js": 'export * from "./a.js";' },
    /a\.js -> \S+b\.js.*\n.*b\.js -> \S+a\.js/,
  ],
]) {
  test(`${what} is refused`, (t) => {
    const { status, output } = check(t, changes);
    assert.match(output, message);
    assert.equal(status, 1);
  });
}
