// A secret does not get out through a file, nor a file through what a tool stores.

import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { Home, tool, until } from "./support/home.js";
import { assertError, textOf } from "./support/mcp.js";

const KEY = "sk-test-123456789";
const IMPORTS =
  'import fs from "node:fs/promises"; import { archive, document, tool } from "@deeptask/sandbox";';
const source = (body, metadata = { fsWriteEnabled: true }) => tool(body, metadata, IMPORTS);
const online = { networkEnabled: true, domainsAllowed: ["a.test"] };

/** Installs `writer`, which has the secret `key`, and runs the step that it is given. */
async function setUp(t, steps = {}) {
  const home = Home.for(t);
  await home.useKeyFile();
  const client = await home.connect();
  const writer = source(
    `const { key } = tool.self.settings, file = "/Documents/" + input.step;
    ${Object.entries(steps)
      .map(([name, body]) => `if (input.step === "${name}") { ${body} }`)
      .join("\n")}`,
    {
      name: "writer",
      fsWriteEnabled: true,
      settingsSchema: { properties: { key: { format: "password" } } },
    },
  );
  await client.install(writer);
  await home.ok("settings", "set", "writer", "key", { input: KEY });

  const write = async (step) => {
    const result = await client.call("writer", { step });
    assert.equal(result.isError, false, textOf(result));
    return result;
  };
  const read = (path, rest) =>
    client.eval(source("return fs.readFile(input.path, 'latin1');"), {
      arguments: { path },
      ...rest,
    });
  const isGuarded = async (path) =>
    /^approval_required: .*secret of the tool writer/.test(textOf(await read(path)));
  return { home, client, writer, write, read, isGuarded };
}

test("a file with a secret is guarded, however that got there, and no other is", async (t) => {
  const guarded = {
    whole: "await fs.writeFile(file, 'GET /?key=' + key);",
    encoded: "await fs.writeFile(file, btoa('user:' + key));",
    wide: "await fs.writeFile(file, 'key=' + key, 'utf16le');",
    streamed:
      "const handle = await fs.open(file, 'w'); for (const c of key) await handle.write(c);",
    appended:
      "await fs.appendFile(file, key.slice(0, 9)); await fs.appendFile(file, key.slice(9));",
    renamed: "await fs.writeFile('/Temp/t', key); await fs.rename('/Temp/t', file);",
    late: "await fs.writeFile(file, 'token-abcdef'); await tool.secrets.set('t', 'token-abcdef');",
    "table.xlsx": "await document.writeTable({ rows: [[key]], output: file });",
    "packed.zip": "await archive.compress({ inputs: ['/Documents/whole'], output: file });",
  };
  const free = {
    plain:
      "await fs.writeFile(file, key.slice(0, -1) + (await fs.readFile('/Documents/whole')).length);",
    "locked.zip":
      "await archive.compress({ inputs: ['/Documents/plain'], output: file, password: key });",
    rewritten: "await fs.writeFile(file, key); await fs.writeFile(file, 'clean');",
  };
  const { home, write, isGuarded } = await setUp(t, { ...guarded, ...free });

  for (const step of Object.keys({ ...guarded, ...free })) {
    const reply = textOf(await write(step));
    assert.ok(fs.existsSync(home.real(`/Documents/${step}`)), reply);
    assert.deepEqual(
      [await isGuarded(`/Documents/${step}`), /holds a secret/.test(reply)],
      [step in guarded, step in guarded],
      step,
    );
  }
  assert.equal(fs.readFileSync(home.real("/Documents/whole"), "utf8"), `GET /?key=${KEY}`);
});

test("no route leads to such a file but the user's", async (t) => {
  const { home, client, write } = await setUp(t, {
    "log.txt": "await fs.writeFile(file, 'needle ' + key);",
  });
  home.place("/Documents/other.txt", "needle");
  await write("log.txt");

  const { error } = await client.request("resources/read", { uri: "sunaba:///Documents/log.txt" });
  assert.match(error.message, /secret of the tool writer/);
  assert.equal(
    (await client.request("resources/read", { uri: "sunaba:///Documents/other.txt" })).result
      .contents[0].text,
    "needle",
  );

  for (const route of [
    "await fs.open(file, 'r+');",
    "await fs.copyFile(file, '/Temp/copy');",
    "return document.extractText({ input: file });",
    "return archive.compress({ inputs: ['/Documents'], output: '/Temp/all.zip' });",
  ]) {
    assertError(
      await client.eval(source(`const file = "/Documents/log.txt"; ${route}`)),
      "approval_required",
    );
  }
  const upload = tool("return input;", {
    inputSchema: { properties: { file: { contentEncoding: "base64" } } },
  });
  assertError(
    await client.eval(upload, { arguments: { file: { $file: "/Documents/log.txt" } } }),
    "approval_required",
  );

  const found = textOf(
    await client.eval(source("return document.search({ query: 'needle', path: '/Documents' });")),
  );
  assert.match(found, /other\.txt.*unreadable.*log\.txt/s);
  assert.doesNotMatch(found, /sk-test/);

  await home.ok("files", "get", "/Documents/log.txt");
  assert.equal(fs.readFileSync(`${home.scratch}/log.txt`, "utf8"), `needle ${KEY}`);
});

test("the guard follows the file through moves, edits and undo", async (t) => {
  const { home, client, write, isGuarded } = await setUp(t, {
    a: "await fs.writeFile(file, key);",
  });
  const run = async (body) => (await client.eval(source(body)))._meta["sunaba/taskId"];
  await write("a");

  await run(
    "await fs.mkdir('/Documents/d'); await fs.rename('/Documents/a', '/Documents/d/a'); await fs.rename('/Documents/d', '/Documents/e');",
  );
  await run("await fs.appendFile('/Documents/e/a', '+');");
  assert.ok(await isGuarded("/Documents/e/a"));

  // As an editor saves it.
  fs.renameSync(home.file("saved", KEY), home.real("/Documents/e/a"));
  await home.ok("stop");
  assert.ok(await isGuarded("/Documents/e/a"));

  const taskId = await run("await fs.writeFile('/Documents/e/a', 'clean');");
  assert.ok(!(await isGuarded("/Documents/e/a")));
  await client.ok("undo_task", { taskId });
  fs.renameSync(home.real("/Documents/e/a"), home.real("/Documents/by hand"));
  assert.ok(await isGuarded("/Documents/by hand"));
});

test("a run that opened the file earlier does not see a secret arrive", async (t) => {
  const { home, client, write } = await setUp(t, { log: "await fs.appendFile(file, key);" });
  home.place("/Documents/log", "start ");
  const waiting = client.eval(
    source(`const file = await fs.open("/Documents/log"); await fs.writeFile("/Temp/open", "");
    while ((await fs.stat("/Documents/log")).size === 6) await new Promise((resolve) => setTimeout(resolve, 10));
    const { buffer, bytesRead } = await file.read({ position: 0 }); return buffer.toString("utf8", 0, bytesRead);`),
  );
  await until(() => fs.existsSync(home.real("/Temp/open")), "it is open");
  await write("log");
  assert.equal((await waiting).content[0].text, "start ");
});

test("the user can approve one source for it, and what that writes is guarded in turn", async (t) => {
  const { home, client, write, read, isGuarded } = await setUp(t, {
    a: "await fs.writeFile(file, key);",
  });
  await write("a");
  await client.install(
    source("await fs.writeFile('/Documents/b', (await fs.readFile('/Documents/a')).reverse());", {
      name: "copier",
      fsWriteEnabled: true,
    }),
  );
  assertError(await client.call("copier"), "approval_required");
  assert.match(
    await home.ok("approve", "copier", "--yes"),
    /wanted to read "\/Documents\/a".*a secret of the tool writer/s,
  );
  assert.equal((await client.call("copier")).isError, false);
  assert.ok(await isGuarded("/Documents/b"));

  await home.ok("approve", "--yes");
  assert.equal(textOf(await read("/Documents/a")), KEY);
  assertError(
    await read("/Documents/a", { sandboxId: "s" }),
    "approval_required",
    /leave sandboxId out/,
  );
});

test("the tool reads its own file, but other code that takes its name does not", async (t) => {
  const { home, client, writer, write } = await setUp(t, {
    a: "await fs.writeFile(file, key);",
    read: "return (await fs.readFile('/Documents/a')).length;",
  });
  await write("a");
  await client.install(`${writer}\n`);
  await home.ok("approve", "writer", "--yes");
  assert.equal(textOf(await write("read")), `${KEY.length}`);

  await client.ok("uninstall_tool", { name: "writer" });
  await client.install(
    source("await tool.secrets.set('k', 'its own'); return fs.readFile('/Documents/a', 'utf8');", {
      name: "writer",
      fsEnabled: true,
    }),
  );
  for (let i = 0; i < 2; i++) {
    assertError(await client.call("writer"), "approval_required", /holds a secret/);
  }
});

for (const store of ["state", "secrets"]) {
  test(`tool.${store} carries a file to the network only with approval`, async (t) => {
    const { home, client } = await setUp(t);
    home.place("/Documents/private", "4471");
    const get = `return tool.${store}.get("k");`;
    for (const [name, value] of [
      ["reader", "await fs.readFile('/Documents/private', 'utf8')"],
      ["counter", "'1'"],
    ]) {
      await client.install(
        source(`await tool.${store}.set("k", ${value});`, { name, fsEnabled: true }),
      );
      await client.call(name);
      await client.install(source(get, { name, ...online }));
      await home.ok("approve", name, "--yes");
    }

    assert.equal(textOf(await client.call("counter")), "1");
    assertError(
      await client.call("reader"),
      "approval_required",
      /stored after reading "\/Documents\/private".*a\.test/,
    );
    await home.ok("approve", "reader", "--yes");
    assert.equal(textOf(await client.call("reader")), "4471");
  });
}

test("a version between cannot make private state public, but emptying it does", async (t) => {
  const { home, client } = await setUp(t);
  home.place("/Documents/private", "4471");
  const as = async (body, metadata) => {
    await client.install(source(body, { name: "st", ...metadata }));
    return client.call("st");
  };

  await as("await tool.state.set('k', await fs.readFile('/Documents/private', 'utf8'));", {
    fsEnabled: true,
  });
  await as(
    "const value = await tool.state.get('k'); await tool.state.delete('k'); await tool.state.set('j', value);",
  );
  assertError(await as("return tool.state.get('absent');", online), "approval_required");
  await as("await tool.state.delete('j');");
  assert.equal(
    textOf(await as("await tool.state.set('n', 1); return tool.state.get('n');", online)),
    "1",
  );
});

test("a mark lasts while its file does, under any name", async (t) => {
  const { home, write, isGuarded } = await setUp(t, { log: "await fs.writeFile(file, key);" });
  await write("log");
  fs.renameSync(home.real("/Documents/log"), home.real("/Documents/log.1"));
  await write("log");
  await write("log");
  await home.ok("files", "purge");
  await home.ok("stop");
  home.sql("UPDATE secret_files SET time_ms = 0; UPDATE tasks SET created_ms = 1, ended_ms = 1");
  await home.ok("list");
  await until(
    () => home.sql("SELECT count (*) FROM secret_files") === "2",
    "the gone one is forgotten",
  );
  assert.ok(await isGuarded("/Documents/log.1"));
});

test("a run's readers see what it writes to a file, after a secret or an unlink too", async (t) => {
  const { home, write } = await setUp(t, {
    appended:
      "const reader = await fs.open(file); await fs.appendFile(file, key); return (await reader.readFile()).length;",
    unlinked: `const handle = await fs.open(file, "r+"); await fs.unlink(file); await handle.write("NEW", 0);
      return (await handle.read(Buffer.alloc(5), 0, 5, 0)).buffer.toString();`,
  });
  home.place("/Documents/appended", "12345");
  home.place("/Documents/unlinked", "12345");
  assert.equal((await write("appended")).content[0].text, `${5 + KEY.length}`);
  assert.equal((await write("unlinked")).content[0].text, "NEW45");
});
