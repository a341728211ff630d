// What a third party does: make a plugin, build it outside the tree, install and remove it.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { BUILD, Home, ROOT, execute, tool } from "./support/home.js";
import { textOf } from "./support/mcp.js";

const TRIAL = path.join(BUILD, "tests", "trial");

async function shell(home, command) {
  const env = { ...home.env, PATH: `${home.build}:${home.env.PATH}` };
  const { status, stdout, stderr } = await execute("sh", ["-ec", command], {
    env,
    cwd: home.scratch,
  });
  assert.equal(status, 0, stdout + stderr);
  return stdout;
}

const exampleOf = async (client, section) =>
  textOf(await client.call("get_tool_script_syntax", { section })).match(/```js\n(.*?)```/s)[1];

for (const [where, open] of [
  ["the build folder", (t) => Home.for(t)],
  ["an installation", (t) => Home.installed(t).home],
]) {
  test(`a new plugin builds, passes its test and installs, from ${where}`, async (t) => {
    const home = open(t);
    const client = await home.connect();
    await shell(
      home,
      "sunaba plugin new hello && cd hello && meson setup build && meson compile -C build && sunaba plugin install build",
    );
    assert.match(await shell(home, "meson test -C hello/build"), /Ok: +1/);
    const { stderr } = await home.cli("plugin", "install", path.join(home.scratch, "hello"));
    assert.match(stderr, /Did you mean its build folder/);

    const example = await exampleOf(client, "hello");
    assert.equal(textOf(await client.eval(example)), "Hello, world!");
    assert.match(await home.ok("plugin", "list"), /^hello +installed +Greets people\.$/m);
    await home.ok("plugin", "remove", "hello");
    assert.match(textOf(await client.eval(example)), /^invalid_tool: .*hello/);
    assert.deepEqual(fs.readdirSync(path.join(home.folder, "plugins")), []);
  });
}

test("the QR code example builds outside the tree, and a reader reads its code", async (t) => {
  const home = Home.for(t);
  fs.cpSync(path.join(ROOT, "examples", "qrcode"), path.join(home.scratch, "qrcode"), {
    recursive: true,
  });
  await shell(
    home,
    `cd qrcode && meson setup build -Dwerror=true '-Dpkg_config_path=${BUILD}/meson-uninstalled' && meson compile -C build && sunaba plugin install build`,
  );

  const client = await home.connect();
  const example = await exampleOf(client, "qrcode");
  const { content } = await client.eval(example, {
    arguments: { text: "https://example.com/?a=1" },
  });
  home.file("code.png", Buffer.from(content[0].data, "base64"));
  assert.equal(
    await shell(home, "zbarimg --quiet --raw --nodbus code.png"),
    "https://example.com/?a=1\n",
  );
  assert.match(
    textOf(await client.eval(example, { arguments: { text: "x".repeat(5000) } })),
    /too_large: The text does not fit/,
  );
});

/** A copy of the trial plugin in `folder`, with its manifest changed or replaced. */
function copyTrial(folder, change, module = "trial.so") {
  const text = fs.readFileSync(path.join(TRIAL, "manifest.json"), "utf8");
  const id = change.id ?? "trial";
  fs.mkdirSync(folder, { recursive: true });
  fs.copyFileSync(path.join(TRIAL, module), path.join(folder, "trial.so"));
  fs.writeFileSync(
    path.join(folder, "manifest.json"),
    typeof change === "string"
      ? change
      : JSON.stringify({
          ...JSON.parse(text.replaceAll('"trial.', `"${id}.`)),
          module: "trial.so",
          ...change,
        }),
  );
  return folder;
}

const echo = (id) =>
  tool(
    `return [(await ${id}.echo({})).message];`,
    { capabilities: [id] },
    `import { ${id} } from "@deeptask/sandbox";`,
  );

test("a plugin that cannot work is refused by name, and the installed one stays", async (t) => {
  const home = Home.for(t);
  await home.ok("plugin", "install", TRIAL);
  const method = { name: "trial.a", summary: "", options: {} };
  for (const [change, message, module] of [
    [{ abi: { major: 2, minor: 0 } }, /needs plugin ABI 2\.0, and this Sunaba has 1\.6/],
    [{ abi: { major: 1, minor: 7 } }, /needs plugin ABI 1\.7, and this Sunaba has 1\.6/],
    [{}, /plugin trial: it needs plugin ABI 1\.99, and this Sunaba has 1\.6/, "too-new.so"],
    [{}, /plugin trial: its module does not export a valid sunaba_plugin_v1/, "no-symbol.so"],
    [{}, /plugin trial: .*ELF/, "manifest.json"],
    [{ module: "gone.so" }, /gone\.so.*No such file/],
    [{ module: "../trial.so" }, /a file beside the manifest/],
    ["{", /broken: not valid JSON/],
    ["[]", /kind must be "capability"/],
    [{ kind: "service" }, /services come only with Sunaba/],
    [{ memoryMB: 1 }, /manifest\.memoryMB is unknown/],
    [{ grantedBy: "fsEnabled" }, /only a bundled plugin/],
    [{ uses: ["files.read"] }, /uses\[0\] must be one of/],
    ...["/etc", "/home/me", "/usr/../root"].map((each) => [
      { systemPaths: [each] },
      /systemPaths has/,
    ]),
    [{ methods: [method, method] }, /trial\.a is there twice/],
    [{ methods: [{ ...method, name: "files.read" }] }, /start with "trial\."/],
    [{ shared: {} }, /names saved, which is not in "shared"/],
    [{ shared: { saved: { $use: "saved" } } }, /goes in a circle/],
    ...["image", "video", "network", "files", "tool"].map((id) => [
      { id },
      new RegExp(`id "${id}" is Sunaba's own`),
    ]),
    [{ id: "class" }, /word of JavaScript/],
    [{ profile: "browser" }, /only a bundled plugin may have the profile/],
    [{ script: "trial.js" }, /only a bundled plugin may have "script"/],
    ...["My-Plugin", "../up"].map((id) => [{ id }, /cannot be an id/]),
  ]) {
    const { status, stderr } = await home.cli(
      "plugin",
      "install",
      copyTrial(path.join(home.scratch, "broken"), change, module),
    );
    assert.equal(status, 1);
    assert.match(stderr, message);
  }

  assert.deepEqual(fs.readdirSync(path.join(home.folder, "plugins")), ["trial"]);
  const client = await home.connect();
  assert.deepEqual(await client.value(echo("trial")), ["Done."]);
  await home.ok(
    "plugin",
    "install",
    copyTrial(path.join(home.scratch, "newer"), { summary: "Newer." }),
  );
  assert.match(await home.ok("plugin", "list"), /^trial +installed +Newer\.\n$/m);
  assert.deepEqual(await client.value(echo("trial")), ["Done."]);

  assert.match((await home.cli("plugin", "new", "image")).stderr, /Sunaba's own/);
  assert.match(
    (await home.cli("plugin", "new", "newer")).stderr,
    /^EEXIST: Cannot make the folder newer/,
  );
  assert.match((await home.cli("plugin", "remove", "network")).stderr, /comes with Sunaba/);
  assert.match((await home.cli("plugin", "remove", "../files")).stderr, /^not_found/);
});

test("a broken plugin in the data folder is named, and the rest keep working", async (t) => {
  const home = Home.for(t);
  const folder = (id) => path.join(home.folder, "plugins", id);
  copyTrial(folder("good"), { id: "good" });
  copyTrial(folder("bare"), { id: "bare" }, "no-symbol.so");
  copyTrial(folder("cut"), "{");
  copyTrial(folder("mcp"), { id: "mcp" });

  const client = await home.connect();
  assert.deepEqual(await client.value(echo("good")), ["Done."]);
  assert.match(
    (await client.value(echo("bare")))[0],
    /Cannot load the plugin bare: .*does not export/,
  );
  assert.match(
    textOf(await client.eval(tool("", { capabilities: ["cut"] }))),
    /"cut", but it is broken.*not valid JSON/,
  );
  assert.match(
    await home.ok("plugin", "list"),
    /^cut +broken +Left out.*\ngood +installed.*\nmcp +broken .*Sunaba's own/m,
  );
  const { stdout } = await home.cli("doctor");
  assert.match(stdout, /plugin bare.*sunaba plugin remove bare/);
  assert.match(stdout, /ok +plugin good: It loads/);

  await home.ok("plugin", "remove", "mcp");
  assert.deepEqual(await (await home.connect()).value(echo("good")), ["Done."]);
});

test("a bundled capability that is missing can still be imported, and says so", async (t) => {
  const { home, parts } = Home.installed(t);
  fs.rmSync(path.join(parts, "plugins", "image"), { recursive: true });
  const source = tool(
    "return [(await image.info({})).message, (await archive.list({})).message];",
    {},
    'import { archive, image } from "@deeptask/sandbox";',
  );
  const [missing, ungranted] = await (await home.connect()).value(source);
  assert.match(missing, /^not_found: No installed plugin offers image\.info/);
  assert.match(
    ungranted,
    /^permission_denied: .*Add to its metadata: fsEnabled: true, or capabilities/,
  );
});

test("each reference page is what the plugin's descriptions give", async (t) => {
  const home = Home.for(t);
  const ids = (await home.json("plugin", "list")).plugins
    .filter(({ methods }) => methods)
    .map(({ id }) => id);
  const folder = path.join(ROOT, "docs", "reference");
  assert.deepEqual(
    fs.readdirSync(folder),
    ids.map((id) => `${id}.md`),
  );
  for (const id of ids) {
    assert.equal(
      fs.readFileSync(path.join(folder, `${id}.md`), "utf8"),
      await home.ok("plugin", "show", id),
      `Run: sunaba plugin show ${id} > docs/reference/${id}.md`,
    );
  }
});

test("the ABI's baseline fails a header whose member has moved or changed", async (t) => {
  const home = Home.for(t);
  const header = fs.readFileSync(path.join(ROOT, "core", "include", "sunaba-plugin.h"), "utf8");
  const compile = async (text) => {
    home.file("sunaba-plugin.h", text);
    return (
      await execute("cc", [
        "-fsyntax-only",
        `-I${home.scratch}`,
        path.join(ROOT, "tests", "unit", "abi.c"),
      ])
    ).stderr;
  };
  assert.equal(await compile(header), "");
  assert.match(
    await compile(header.replace("  void (*cancel)", "  void *added;\n$&")),
    /sunaba_host\.cancel has moved/,
  );
  assert.match(
    await compile(header.replace("int64_t offset", "int offset")),
    /sunaba_host\.write_output has changed/,
  );
  assert.match(
    await compile(header.replace("} sunaba_host;", "void *added;\n$&")),
    /Raise SUNABA_ABI_MINOR/,
  );
});
