// sunaba connect CLIENT edits other programs' files.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, test } from "node:test";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { parse as parseJsonc } from "jsonc-parser";
import { parse as parseToml } from "smol-toml";
import { Home } from "./support/home.js";

const home = new Home();
after(() => home.close());

const SERVER = { command: home.program("sunaba-mcp"), env: { SUNABA_HOME: home.folder } };
const TYPED = { type: "stdio", ...SERVER };
const CLIENTS = {
  "claude-desktop": [
    ".config/Claude/claude_desktop_config.json",
    { mcpServers: { sunaba: SERVER } },
  ],
  "claude-code": [".claude.json", { mcpServers: { sunaba: TYPED } }],
  cursor: [".cursor/mcp.json", { mcpServers: { sunaba: TYPED } }],
  vscode: [".config/Code/User/mcp.json", { servers: { sunaba: TYPED } }],
  codex: [".codex/config.toml", { mcp_servers: { sunaba: SERVER } }],
  gemini: [".gemini/settings.json", { mcpServers: { sunaba: SERVER } }],
};

const read = (id) => fs.readFileSync(path.join(home.scratch, CLIENTS[id][0]), "utf8");

function parse(id, text) {
  const errors = [];
  const bare = text.replace(/^\ufeff/, "");
  const value =
    id === "codex"
      ? parseToml(bare)
      : parseJsonc(bare, errors, { allowTrailingComma: true, allowEmptyContent: true });
  assert.deepEqual(errors, [], text);
  return JSON.parse(JSON.stringify(value ?? {}));
}

/** Checks that all of `before` is still there, byte for byte, and that a second time changes nothing. */
async function connectKeeping(id, before) {
  home.file(CLIENTS[id][0], before);
  const { backup } = await home.json("connect", id);
  const text = read(id);
  assert.equal(fs.readFileSync(backup, "utf8"), before);
  assert.ok(
    [...before].reduce((at, char) => (at < 0 ? at : text.indexOf(char, at) + 1 || -1), 0) >= 0,
    text,
  );

  const [[key, { sunaba }]] = Object.entries(CLIENTS[id][1]);
  const expected = parse(id, before);
  const old = expected[key]?.sunaba;
  expected[key] = {
    ...expected[key],
    sunaba: { ...old, ...sunaba, env: { ...old?.env, ...sunaba.env } },
  };
  assert.deepEqual(parse(id, text), expected, text);
  assert.equal((await home.json("connect", id)).changed, false);
  assert.equal(read(id), text);
  return text;
}

test("each client gets a private file of its own format, which starts the server", async () => {
  for (const [id, [name, expected]] of Object.entries(CLIENTS)) {
    assert.match(await home.ok("connect", id), /^Added Sunaba to .*Restart/);
    assert.deepEqual(id === "codex" ? parse(id, read(id)) : JSON.parse(read(id)), expected);
    assert.equal(fs.statSync(path.join(home.scratch, name)).mode & 0o777, 0o600);
    assert.match(await home.ok("connect", id), /already/);
  }

  const client = new Client({ name: "test", version: "0" });
  await client.connect(new StdioClientTransport(parse("codex", read("codex")).mcp_servers.sunaba));
  assert.ok((await client.listTools()).tools.length > 10);
  await client.close();

  const moved = await home.ok("connect", "codex", {
    env: { ...home.env, CODEX_HOME: "elsewhere" },
  });
  assert.ok(moved.includes(path.join(home.scratch, "elsewhere/config.toml")));
  assert.equal((await home.cli("connect", "emacs")).status, 2);
});

test("a JSON file keeps its comments, numbers, commas and line ends", async () => {
  const text = await connectKeeping(
    "vscode",
    '\ufeff// Mine\r\n{\r\n\t"servers": {\r\n\t\t"a": { "n": 1.50e3 } // "sunaba": {\r\n\t},\r\n}\r\n',
  );
  assert.match(text, /\{ "n": 1\.50e3 \}, \/\/ "sunaba": \{\r\n\t\t"sunaba": \{\r\n\t\t\t"type"/);

  let seed = 3;
  const pick = (...choices) => choices[(seed = (seed * 48271) % 2147483647) % choices.length];
  const gap = () => pick("", "", " ", "\n  ", "/* }, */", " // ,\n");
  const object = (...members) => {
    const kept = members.filter(() => pick(true, true, false));
    const list = kept
      .map(([key, value]) => `${gap()}"${key}"${gap()}:${gap()}${value}${gap()}`)
      .join(",");
    return `{${list}${kept.length > 0 ? pick("", ",") : ""}${gap()}}`;
  };
  for (let i = 0; i < 60; i++) {
    const own = object(["timeout", "1E2"], ["env", object(["A", '"//b\\"/*"'])]);
    const servers = object(["other", object(["command", '"x"'])], ["sunaba", own]);
    await connectKeeping(
      "gemini",
      gap() +
        object(["big", "12345678901234567890"], ["mcpServers", servers], ["list", "[{},[],]"]) +
        gap(),
    );
  }
  await connectKeeping("cursor", "");
});

test("a TOML file keeps everything, whatever its strings hold", async () => {
  for (const before of [
    'model = "a" # [mcp_servers.sunaba]',
    'note = """\n[mcp_servers.sunaba]\ncommand = "x""""\nraw = \'\'\'\n[x]\\\'\'\'\r\nat = 1979-05-27 07:32:00Z\n',
    '[mcp_servers.other]\nargs = [\n  ["a", \']\'], # ]\n  { b = 1_000 },\n]\n\n[[lists]]\n"a.b" = 1e3\n',
    'mcp_servers.other.command = "x"\n',
    '[ mcp_servers . "sunaba" ]\nenabled = false\n\n# Next\n[mcp_servers.sunaba.env]\nA = "b"\n[z]\n',
  ]) {
    await connectKeeping("codex", before);
  }
});

test("an older command is replaced, and a link and a mode are kept", async () => {
  const target = home.file(
    "dotfiles/claude.json",
    '{"mcpServers":{"sunaba":{"command":"/old","timeout":5}}}',
    { mode: 0o640 },
  );
  const link = path.join(home.scratch, ".claude.json");
  fs.rmSync(link, { force: true });
  fs.symlinkSync(target, link);
  await home.ok("connect", "claude-code");
  assert.deepEqual(JSON.parse(fs.readFileSync(target)).mcpServers.sunaba, { ...TYPED, timeout: 5 });
  assert.deepEqual([fs.readlinkSync(link), fs.statSync(target).mode & 0o777], [target, 0o640]);

  home.file(CLIENTS.codex[0], "[mcp_servers.sunaba]\ncommand = '/old' # mine\n");
  await home.ok("connect", "codex");
  assert.ok(read("codex").includes(`command = "${SERVER.command}" # mine\n`));
});

test("a file that cannot be edited safely is left alone, and the block is printed", async () => {
  for (const [id, before, pattern] of [
    ["cursor", '{"mcpServers": {', /not valid JSON/],
    ["cursor", '{"mcpServers": []}', /mcpServers is not an object/],
    ["cursor", '{"mcpServers": {"sunaba": {"url": "http://localhost:1/mcp"}}}', /already sets url/],
    [
      "cursor",
      '{"mcpServers": {"sunaba": {"command": "ssh", "args": ["box"]}}}',
      /already sets args/,
    ],
    [
      "cursor",
      '{"mcpServers": {"sunaba": {"args": [], "env": {"XDG_DATA_HOME": "/a"}}}}',
      /already sets XDG_DATA_HOME/,
    ],
    ["codex", "[mcp_servers.sunaba]\nargs = []\ncommand.x = 1\n", /no table of its own/],
    ["cursor", Buffer.from("\ufeff{}", "utf16le"), /not UTF-8/],
    ["codex", 'mcp_servers = { a = { command = "x" } }\n', /no table of its own/],
    ["codex", "[mcp_servers]\nsunaba.enabled = true\n", /no table of its own/],
    ["codex", 'a = "unfinished\n', /TOML cannot be read/],
    ["gemini", "{}", /read-only/],
  ]) {
    const file = home.file(CLIENTS[id][0], before);
    fs.chmodSync(file, id === "gemini" ? 0o400 : 0o600);
    const { status, stdout, stderr } = await home.cli("connect", id);
    assert.match(stderr, pattern);
    assert.deepEqual(
      [status, parse(id, stdout), fs.readFileSync(file)],
      [1, CLIENTS[id][1], Buffer.from(before)],
    );
  }
});
