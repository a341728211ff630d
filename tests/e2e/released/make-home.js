// Has the build in SUNABA_BUILD write a home, and packs it for upgrade.test.js:
//   SUNABA_BUILD=RELEASED/build node tests/e2e/released/make-home.js tests/e2e/released/VERSION.tar.gz

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { Home, fileTool } from "../support/home.js";

const home = new Home();
const install = (body, metadata) =>
  home.ok("install", home.file("tool.mjs", fileTool(body, metadata)));
const run = async (body) =>
  (await home.json("run", home.file("script.mjs", fileTool(body))))._meta["sunaba/taskId"];

fs.mkdirSync(home.folder);
fs.writeFileSync(
  `${home.folder}/config.ini`,
  "[secrets]\nkey-file=key\n[history]\nkeep-days=36500\n",
);
await home.ok("files", "path");
for (const name of ["replaced", "appended", "edited", "removed", "folder/moved", "undone"]) {
  home.place(`/Documents/${name}`, name);
}

const tasks = {
  files: await run(`await fs.writeFile("/Documents/replaced", "new");
    await fs.appendFile("/Documents/appended", "+");
    await fs.writeFile("/Documents/edited", "E", { flag: "r+" });
    await fs.rm("/Documents/removed");
    await fs.rename("/Documents/folder", "/Documents/elsewhere");
    await fs.writeFile("/Documents/made", "");
    console.log("printed");
    return "x".repeat(100_000);`),
  undo: (await home.json("undo", await run(`await fs.writeFile("/Documents/undone", "new");`)))
    .taskId,
};

await install(
  `const n = ((await tool.state.get("n")) ?? 0) + 1; await tool.state.set("n", n);
  const token = await tool.secrets.get("token"); await tool.secrets.set("token", "t");
  return { n, token, key: tool.self.settings.key.length };`,
  {
    name: "counter",
    fsEnabled: true,
    networkEnabled: true,
    domainsAllowed: ["a.test"],
    settingsSchema: { properties: { key: { format: "password" } } },
  },
);
await home.ok("settings", "set", "counter", "key", { input: "secret-value" });
await home.ok("run", "counter");
await home.ok(
  "schedule",
  "add",
  "counter",
  "0 0 29 2 *",
  "--tz",
  "UTC",
  "--no-catch-up",
  "--args",
  '{"a":1}',
);

await install(`await tool.state.set("k", await fs.readFile("/Documents/undone", "utf8"));`, {
  name: "reader",
  fsEnabled: true,
});
await home.ok("run", "reader");
await install(`return tool.state.get("k");`, {
  name: "reader",
  networkEnabled: true,
  domainsAllowed: ["a.test"],
});

await install(`return fs.readFile("/Documents/undone", "utf8");`, {
  name: "waiting",
  fsEnabled: true,
  networkEnabled: true,
  domainsAllowed: ["b.test"],
});
await home.cli("run", "waiting");

await home.ok("stop");
fs.writeFileSync(`${home.folder}/kept/stray`, "");
fs.writeFileSync(`${home.folder}/tasks.json`, JSON.stringify(tasks));
execFileSync("tar", [
  ...[
    "--format=posix",
    "--owner=0",
    "--group=0",
    "--numeric-owner",
    "-czf",
    process.argv[2],
    "-C",
    home.folder,
  ],
  ...["config.ini", "key", "sunaba.db", "files", "kept", "state", "tasks.json"],
]);
await home.close();
