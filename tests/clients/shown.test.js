// What the model is shown of a reply, in the real assistants.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { Home, fileTool, tool } from "../e2e/support/home.js";
import { serveHttp } from "../e2e/support/http.js";
import { NEEDS_NODE24 } from "../e2e/support/node24.js";
import { enterPrivateNetwork } from "../e2e/support/private-network.js";
import { ASSISTANTS, startAssistant } from "./assistants.js";

enterPrivateNetwork();

const png = (...args) => execFileSync("convert", [...args, "png24:-"], { maxBuffer: 1e7 });
const image = (bytes) => ({ type: "image", mimeType: "image/png", data: bytes.toString("base64") });
const DOT = image(png("-size", "8x8", "xc:red"));
const NOISE = png("-size", "600x600", "xc:", "+noise", "Random");

const SECRET = "correct-horse-battery";

/** Leaves every kind of remark, and gives `input.reply` or `input.times` of `input.text`. */
const BUSY = fileTool(
  `console.log("Logged line");
   await fetch("http://refused.test/").catch(() => {});
   await (await import("@deeptask/sandbox")).archive.list({ input: "/Documents/missing.zip" });
   await fs.writeFile("/Documents/made.txt", "made");
   console.log(tool.self.settings.key);
   if (input.fails) throw new Error("Thrown words");
   return input.reply ?? { n: input.text.repeat(input.times) };`,
  {
    name: "busy",
    fsWriteEnabled: true,
    settingsSchema: { properties: { key: { type: "string", format: "password" } } },
  },
);
const REMARKS = [
  /Console output:\nLogged line/,
  /Refused hosts: refused\.test/,
  /Failed calls:\narchive\.list/,
  /sunaba:\/\/\/Documents\/made\.txt/,
  /masked/,
];

/** Each is numbered, so that a gap or a repeat shows. */
const LINES = {
  ASCII: "the quick brown fox jumps over the lazy dog",
  Japanese: "砂場で道具を動かして結果を読む",
  emoji: "😀🏖️👩‍👩‍👧🎌",
  escapes: '"\\\t\u0001"\\"\u001f</x>',
};
const makeText = (line, bytes) =>
  Array.from(
    { length: bytes / Buffer.byteLength(JSON.stringify(line)) },
    (_, i) => `${i}:${line}`,
  ).join("|");

const READ_ON = /Read on with get_call_tool_result (\{.*?\})/;

/** Follows the notices as a model would. */
async function readPages(call, first) {
  const pages = [first];
  for (let next; (next = pages.at(-1).text.match(READ_ON));) {
    pages.push(await call("get_call_tool_result", JSON.parse(next[1])));
  }
  return pages;
}

/** The text of all pages, without what the clients and the notices put around each. */
const joinPages = (pages) =>
  pages
    .map(({ text }) =>
      text
        .replace(
          /^(Wall time: .*\nOutput:|Result:|The call failed:|This tool call failed\.\n)\n/,
          "",
        )
        .replace(/\n\[Preview: .*$/s, ""),
    )
    .join("");

function assertShows({ text }, ...patterns) {
  patterns.forEach((pattern) => assert.match(text, pattern));
}

async function prepare(t, assistant) {
  const home = Home.for(t);
  await home.useKeyFile();
  await home.ok("config", "set", "mcp.list-installed-tools", "true");
  await home.ok("install", home.file("busy.mjs", BUSY));
  await home.ok("settings", "set", "busy", "key", { input: SECRET });
  await home.ok("install", home.file("echo.mjs", tool("return input.value;", { name: "echo" })));
  await home.ok("connect", assistant.id);
  return home;
}

const CASES = {
  async "the remarks follow an object, by every way to call a tool"(call) {
    const args = { reply: { n: 42 } };
    const shown = [/\{"n":42\}/, ...REMARKS];
    assertShows(await call("call_tool", { name: "busy", arguments: args }), ...shown);
    assertShows(await call("busy", args), ...shown);
    assertShows(
      await call("batch_call_tools", { calls: [{ name: "busy", arguments: args }, { name: "x" }] }),
      ...shown,
      /Call 2, failed:\nnot_found/,
    );

    const pending = await call("call_tool", { name: "busy", arguments: args, waitMs: 0 });
    const [, next] = pending.text.match(/Wait for it with get_call_tool_result (\{.*?\})/);
    assertShows(await call("get_call_tool_result", JSON.parse(next)), ...shown);

    const content = tool('console.log("X"); return { n: 42 };');
    assertShows(
      await call("eval_tool_script", { content, sandboxId: "a" }),
      /\{"n":42\}\nConsole output:\nX\n.*began in a new sandbox/s,
    );
  },

  async "text, images and resources come beside structured content, also in an error"(call) {
    const content = [
      { type: "text", text: "Own words" },
      DOT,
      { type: "resource", resource: { uri: "test://a", text: "Embedded words" } },
      { type: "resource", resource: { uri: "test://b", mimeType: "image/png", blob: DOT.data } },
      { type: "resource_link", uri: "test://c", name: "c", description: "Linked words" },
    ];
    for (const isError of [false, true]) {
      const args = { reply: { content, structuredContent: { n: 42 }, isError } };
      for (const reply of [
        await call("busy", args),
        await call("batch_call_tools", { calls: [{ name: "busy", arguments: args }] }),
      ]) {
        assertShows(reply, /Own words/, /Embedded words/, /Linked words/, /"n":42/, ...REMARKS);
        assert.equal(reply.images.length, 2);
      }
    }
  },

  async "an error's text is shown, however long the call or the console"(call) {
    assertShows(await call("busy", { fails: true }), /Thrown words/, ...REMARKS);
    const content = tool(
      'throw new Error("Thrown " + "words");',
      undefined,
      "// x\n".repeat(14_000),
    );
    assertShows(await call("eval_tool_script", { content }), /Thrown words/);

    const text = makeText(LINES.ASCII, 45_000);
    const first = await call("eval_tool_script", {
      content: tool("console.log(input.text); throw new Error('no');"),
      arguments: { text },
    });
    assert.ok(joinPages(await readPages(call, first)).includes(text));
  },

  async "any value is shown"(call) {
    for (const value of [42, [1], true, '"quoted"']) {
      const text = typeof value === "string" ? value : JSON.stringify(value);
      assert.equal(joinPages([await call("echo", { value })]), text);
    }
    const content = tool('return "😀😀".slice(0, 3) + "\\\\ud83d";');
    assertShows(await call("eval_tool_script", { content }), /😀\ufffd\\ud83d/);
  },

  async "pages arrive whole, and reading on skips nothing"(call) {
    for (const [kind, line] of Object.entries(LINES)) {
      const content = tool(`return (${makeText})(input.line, 70_000);`);
      const pages = await readPages(
        call,
        await call("eval_tool_script", { content, arguments: { line } }),
      );
      assert.ok(joinPages(pages) === makeText(line, 70_000), kind);
      assertShows(pages.at(-1), /That is the end/);
    }
  },

  async "the first page of a long result has the remarks"(call) {
    assertShows(await call("busy", { text: "砂", times: 50_000 }), READ_ON, ...REMARKS);
  },

  async "large images, and many, are shown as images"(call, home) {
    home.place("/Documents/noise.png", NOISE);
    const content = fileTool(
      `const large = (${image})(await fs.readFile("/Documents/noise.png"));
       const text = { type: "text", text: "砂".repeat(15000) };
       return { content: [large, text, ...Array(20).fill(input.dot)] };`,
    );
    const first = await call("eval_tool_script", { content, arguments: { dot: DOT } });
    const pages = await readPages(call, first);
    assert.equal(pages.flatMap(({ images }) => images).length, 21);
    assert.equal(joinPages(pages).match(/砂/g).length, 15_000);
  },

  async "listings and batches can be read to their end"(call, home) {
    const description = makeText(LINES.Japanese, 900);
    const source = (i) =>
      tool("", { name: `long${i}`, description }, "// 砂\n".repeat(i ? 0 : 6000));
    const client = await home.connect();
    await home.ok("config", "set", "mcp.list-installed-tools", "false");
    for (let i = 0; i < 40; i++) {
      await client.install(source(i));
    }

    for (const [name, args] of [
      ["get_tool", { name: "long0" }],
      ["list_more_tools", { query: "long" }],
      ["list_tasks", { limit: 1000 }],
    ]) {
      const expected = await client.ok(name, args);
      const first = await call(name, args);
      await client.call("long1");
      assert.deepEqual(JSON.parse(joinPages(await readPages(call, first))), expected);
    }

    const values = Array.from({ length: 100 }, (_, i) => `${i}${"砂".repeat(150)}.`);
    const calls = values.map((value) => ({ name: "echo", arguments: { value } }));
    const text = joinPages(await readPages(call, await call("batch_call_tools", { calls })));
    assert.deepEqual(text.match(/\d+砂+\./g), values);
  },

  async "the guide is shown whole"(call, home) {
    const client = await home.connect();
    for (const args of [{}, { section: "video" }]) {
      const { text } = (await client.call("get_tool_script_syntax", args)).content[0];
      const pages = await readPages(call, await call("get_tool_script_syntax", args));
      assert.ok(joinPages(pages).includes(text.trim()));
    }
  },

  async "the session outlives a daemon that is killed"(call, home) {
    process.kill(home.daemons()[0], "SIGKILL");
    const content = tool('console.log("X"); return { n: 42 };');
    assertShows(await call("eval_tool_script", { content }), /"n":42\}\nConsole output:\nX/);
    assertShows(await call("call_tool", { name: "echo", arguments: { value: [1] } }), /^\[1\]$/m);
  },
};

for (const [name, assistant] of Object.entries(ASSISTANTS)) {
  test(name, NEEDS_NODE24, async (t) => {
    const home = await prepare(t, assistant);
    const call = await startAssistant(assistant, home);
    for (const [title, check] of Object.entries(CASES)) {
      await t.test(title, () => check(call, home));
    }
  });
}

/** Each assistant's file, for a server at `url`. */
const OVER_HTTP = {
  "Claude Code": (server) => [
    ".claude.json",
    JSON.stringify({ mcpServers: { sunaba: { ...server, type: "http" } } }),
  ],
  Codex: ({ url, headers }) => [
    ".codex/config.toml",
    `[mcp_servers.sunaba]\nurl = "${url}"\nhttp_headers.Authorization = "${headers.Authorization}"\n`,
  ],
  "Gemini CLI": ({ url, headers }) => [
    ".gemini/settings.json",
    JSON.stringify({ mcpServers: { sunaba: { httpUrl: url, headers } } }),
  ],
};

for (const [name, configure] of Object.entries(OVER_HTTP)) {
  test(`${name}, over HTTP`, NEEDS_NODE24, async (t) => {
    const home = await prepare(t, ASSISTANTS[name]);
    const [file, text] = configure(await serveHttp(home));
    fs.writeFileSync(path.join(home.scratch, file), text);

    const call = await startAssistant(ASSISTANTS[name], home);
    const pages = await readPages(call, await call("busy", { text: "砂", times: 20_000 }));
    assertShows(pages[0], ...REMARKS);
    assert.equal(joinPages(pages).match(/砂/g).length, 20_000);
  });
}
