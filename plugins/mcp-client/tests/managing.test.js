// sunaba server: the commands, and importing from assistants.

import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { serveMock } from "./mock-http.js";
import { SECRET, assertRefused, mockCommand, setUp } from "./support.js";

const [command, ...args] = mockCommand();
const namesIn = async (home) => (await home.json("server", "list")).servers.map(({ name }) => name);

test("a server is listed, checked, changed and removed, and is no account", async (t) => {
  const { home, addMock } = await setUp(t);
  await addMock();
  assert.equal(
    await home.ok("server", "list"),
    `mock  ${command}  (not listed yet; you approve each tool that writes)\n`,
  );
  assert.match(
    await home.ok("server", "check", "mock"),
    /^mock speaks MCP 2025-11-25, and has \d+ tools.\n {2}mock\/echo {2}\(reads\)/,
  );
  await home.ok("server", "set", "mock", "--allow-writes");
  assert.match(await home.ok("server", "list"), /\(\d+ tools; any tool may read and write\)/);

  assert.deepEqual(await home.json("account", "list"), { accounts: [] });
  await assertRefused(home.cli("account", "rm", "server:mock"), /name of a server/);
  await assertRefused(
    home.cli("server", "add", "mock", "--", "sh"),
    /exists.*sunaba server rm mock/,
  );
  await assertRefused(home.cli("server", "renew", "mock"), /no secret to renew/, 2);

  await home.ok("server", "rm", "mock");
  for (const verb of ["check", "renew", "set", "rm"]) {
    await assertRefused(home.cli("server", verb, "mock"), /There is no server named mock/);
  }
});

test("a mistake is named before anything is asked or stored", async (t) => {
  const { home } = await setUp(t);
  const url = ["--url", "https://mcp.example/"];
  for (const [words, pattern, status] of [
    [["a"], /either a command or an address/, 2],
    [["a", ...url, "--", "sh"], /either a command or an address/, 2],
    [["a", ...url, "--secret", "A"], /are for a command/, 2],
    [["a", ...url, "--client-secret"], /needs --client-id/, 2],
    [["a", "--header", "A", "--", "sh"], /for a remote server/, 2],
    [["a", "--env", "A", "--", "sh"], /KEY=VALUE/, 2],
    [["a", "--secret", "A=b", "--", "sh"], /only the variable's name/, 2],
    [["a", "--secret", "A", "--", "sh"], /No value was given for A/, 1],
    [["a", "--", "sh -c true"], /words of their own/, 1],
    [["a/b", "--", "sh"], /"a\/b" cannot be/, 1],
  ]) {
    await assertRefused(home.cli("server", "add", ...words), pattern, status);
  }
  assert.deepEqual(await namesIn(home), []);
});

test("a secret is typed without echo", async (t) => {
  const { home } = await setUp(t);
  const check = ["sh", "-c", 'echo "${#A}" >&2'];
  const { status, screen } = await home.atTerminal(
    ["server", "add", "a", "--secret", "A", "--", ...check],
    [["A of a: ", SECRET]],
  );
  assert.equal(status, 0);
  assert.ok(!screen.includes(SECRET));
  await assertRefused(home.cli("server", "check", "a"), new RegExp(`stderr:\n${SECRET.length}\n`));
});

test("import takes all that work, with their variables, but not Sunaba", async (t) => {
  const { home, call } = await setUp(t);
  const site = await serveMock(t);
  const servers = {
    "My Notes": {
      command,
      args: [...args, "${WORD}", "${env:WORD}/${NONE:-else}", "$WORD"],
      env: { PORT: 80, API_KEY: "${KEY}" },
      cwd: "${userHome}/.cursor",
    },
    remote: { url: site.url, headers: { Authorization: "Bearer ${KEY}" } },
    off: { command, args, disabled: true },
    mine: { command: home.program("sunaba-mcp") },
    unset: { command, env: { A: "${NONE}" } },
    missing: { command: "no-such-program" },
    old: { type: "sse", url: site.url },
    odd: 7,
  };
  home.file(
    ".cursor/mcp.json",
    `\uFEFF// Mine\n{ "mcpServers": ${JSON.stringify(servers)}, /* end */ }`,
  );
  const run = (...words) =>
    home.cli("server", "import", "cursor", ...words, {
      env: { ...home.env, WORD: "word", KEY: SECRET },
    });

  await assertRefused(
    run(),
    /^My-Notes .*\nremote {2}\(127.0.0.1\)\noff .*disabled\)\nunset.*give --all/s,
    2,
  );
  await assertRefused(run("mine"), /Sunaba itself/);
  const { status, stdout, stderr } = await run("--all", "--json");
  assert.equal(status, 1);
  assert.deepEqual(JSON.parse(stdout), {
    added: ["My-Notes", "remote"],
    failed: ["unset", "missing", "old", "odd"],
  });
  assert.match(
    stderr,
    /outside the sandbox.*variable NONE.*no-such-program.*neither stdio.*neither a command/s,
  );

  const about = await call("My-Notes/about");
  assert.deepEqual(about.args, ["word", "word/else", "$WORD"]);
  assert.deepEqual([about.env.PORT, about.env.API_KEY], ["80", "[secret]"]);
  assert.equal(about.folder, fs.realpathSync(`${home.scratch}/.cursor`));
  await call("remote/echo");
  assert.equal(site.requests.at(-1).headers.authorization, `Bearer ${SECRET}`);

  assert.equal((await run("off")).status, 0);
  assert.deepEqual(await namesIn(home), ["My-Notes", "off", "remote"]);
});

test("import reads Codex's TOML", async (t) => {
  const { home, call } = await setUp(t);
  const site = await serveMock(t);
  const run = () =>
    home.cli("server", "import", "codex", "--all", {
      env: { ...home.env, PASSED: "on", KEY: SECRET },
    });
  await assertRefused(run(), /^not_found/);
  home.file(".codex/config.toml", `model = "m"\nkey = ${SECRET}\n`);
  await assertRefused(run(), /config.toml is not valid TOML, at line 2.\n$/);

  home.file(
    ".codex/config.toml",
    `[mcp_servers]
    off = { command = "sh", enabled = false }
    [mcp_servers."local"]
    command = '${command}'
    args = [ # Several lines
      '${args[0]}', '{}', "caf\\u00e9",
    ]
    env_vars = ["PASSED"]
    env.OWN = """a"b"""
    disabled_tools = ["crash"]
    [mcp_servers.remote]
    url = "${site.url}"
    bearer_token_env_var = "KEY"
    http_headers = { X-Team = "a" }
    env_http_headers = { X-Passed = "PASSED" }`,
  );
  await assertRefused(run(), /Passed over off.*hides some tools of local/s, 0);
  const { args: given, env } = await call("local/about");
  assert.deepEqual([given, env.PASSED, env.OWN], [["café"], "on", 'a"b']);
  await call("remote/echo");
  const { headers } = site.requests.at(-1);
  assert.deepEqual(
    [headers.authorization, headers["x-team"], headers["x-passed"]],
    [`Bearer ${SECRET}`, "a", "on"],
  );
});

test("import asks for each server, and for VS Code's inputs", async (t) => {
  const { home, call } = await setUp(t);
  const servers = {
    one: { command, args },
    two: { command, args, cwd: home.scratch, env: { A: "${input:a-key}" } },
  };
  home.file(".config/Code/User/mcp.json", JSON.stringify({ servers }));
  const answers = [
    ["Add one", "n"],
    ["Add two", "y"],
    ["input a-key: ", SECRET],
  ];
  assert.equal((await home.atTerminal(["server", "import", "vscode"], answers)).status, 0);
  assert.deepEqual(await namesIn(home), ["two"]);
  assert.equal((await call("two/about")).env.A, "[secret]");
});

test("import knows Claude Code's projects, and Gemini's references", async (t) => {
  const { home, call } = await setUp(t);
  const server = (word) => ({ command, args: [...args, word] });
  const projects = {
    [fs.realpathSync(home.scratch)]: { mcpServers: { a: server("project") } },
    "/elsewhere": { mcpServers: { far: server("") } },
  };
  home.file(
    ".claude.json",
    JSON.stringify({ projects, mcpServers: { a: server("user"), b: server("") } }),
  );
  home.file(
    ".gemini/settings.json",
    JSON.stringify({ mcp: { excluded: ["d"] }, mcpServers: { c: server("$HOME"), d: server("") } }),
  );
  await home.ok("server", "import", "claude-code", "--all");
  await home.ok("server", "import", "gemini", "--all");
  assert.deepEqual(await namesIn(home), ["a", "b", "c"]);
  assert.deepEqual((await call("a/about")).args, ["project"]);
  assert.deepEqual((await call("c/about")).args, [home.scratch]);
});
