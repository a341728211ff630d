// Folders, accounts, servers and approvals in the window.

import assert from "node:assert/strict";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { browse, startProvider } from "../../plugins/accounts/tests/provider.js";
import { serveMock } from "../../plugins/mcp-client/tests/mock-http.js";
import { mockCommand } from "../../plugins/mcp-client/tests/support.js";
import { launch, testDesktop } from "./support/desktop.js";
import { fileTool, tool, until } from "./support/home.js";
import { assertError } from "./support/mcp.js";
import { listen } from "./support/servers.js";

const KEY = "sk-Zq8v3xTw9Lm2";

/** `work` starts on the Access page. */
function testAccess(name, work) {
  testDesktop(name, async (context) => {
    await launch(context.desktop, context.client);
    await context.desktop.press("Access");
    await work(context);
  });
}

async function fill(desktop, fields) {
  for (const [name, text] of Object.entries(fields)) {
    await desktop.type(name, text);
  }
}

/** A site that sets a cookie, and notes the Authorization of each request. */
async function serve(t, home) {
  const seen = [];
  const site = await listen(
    http.createServer((request, response) => {
      seen.push(request.headers.authorization);
      response.writeHead(200, { "set-cookie": "id=signed-in-here", "content-type": "text/html" });
      response.end("<title>The Site</title>");
    }),
  );
  t.after(() => site.close());
  await home.ok("config", "set", "network.allow-private", "127.0.0.1");
  return { seen, host: `127.0.0.1:${site.port}`, url: `http://127.0.0.1:${site.port}/` };
}

/** Makes the default browser one that only notes its address. Gives a function that waits for that. */
function noteAddresses(home) {
  const opened = `${home.scratch}/opened`;
  const program = home.file(
    "open",
    `#!/bin/sh\necho "$1" >${opened}.new; mv ${opened}.new ${opened}\n`,
    { mode: 0o755 },
  );
  home.file(
    ".local/share/applications/open.desktop",
    `[Desktop Entry]\nType=Application\nName=Open\nExec=${program} %u\n`,
  );
  home.file(
    ".config/mimeapps.list",
    "[Default Applications]\nx-scheme-handler/http=open.desktop\n",
  );
  return async () => {
    await until(() => fs.existsSync(opened), "the browser is opened");
    const url = fs.readFileSync(opened, "utf8").trim();
    fs.rmSync(opened);
    return url;
  };
}

testAccess(
  "files are added, and a folder is shared, opened to changes, lost and given up",
  async ({ home, desktop, client }) => {
    await desktop.press("Details: Sunaba’s Own Folder");
    await desktop.press("Add Files…");
    await desktop.chooseFile(home.file("report.txt", "x".repeat(2048)));
    await desktop.shows(/^2\.0.KiB of /);
    assert.equal(fs.statSync(home.real("/Documents/report.txt")).size, 2048);
    await desktop.press("Back");

    const photos = path.dirname(home.file("photos/a", ""));
    const write = () =>
      client.eval(fileTool("await fs.writeFile('/Shared/photos/b', ''); return 1;"));
    await desktop.press("Share a Folder…");
    await desktop.chooseFile(photos);
    await desktop.press("Share");
    await desktop.press("Details: photos");
    assert.ok((await write()).isError);
    await desktop.press("Let Tools Change It");
    await until(async () => !(await write()).isError, "a tool can write there");
    await desktop.find(["button"], "Show the Run: One-off scripts");

    fs.renameSync(photos, `${photos}-moved`);
    await desktop.press("Back");
    await desktop.shows("It has gone, or its drive is unplugged");
    await desktop.press("Details: photos");
    await desktop.press("Stop Sharing…");
    await desktop.press("Stop Sharing");
    await desktop.shows("Standing Approvals");
    assert.deepEqual((await home.json("files", "usage")).shares, {});
  },
);

testAccess(
  "a key is added and renewed, and approvals are taken back",
  async ({ t, home, desktop, client }) => {
    const site = await serve(t, home);
    const post = () => client.call("call_tool", { name: "post" });
    await desktop.press("Add an Account…");
    await desktop.press("Key");
    await fill(desktop, { "Name for Tools": "api", "Address of the Service": "*.com" });
    await desktop.press("Add");
    await desktop.press("Use a File");
    await desktop.shows(/^“\*\.com” is not the address of one site/);
    await fill(desktop, { "Address of the Service": `${site.url}v1`, "Key or Password": KEY });
    await desktop.key("Return");

    await desktop.press("Details: api");
    const body = `return (await fetch("${site.url}", { method: "POST" })).status;`;
    await home.ok(
      "install",
      home.file("post.mjs", tool(body, { name: "post", accounts: ["api"] })),
    );
    await home.ok("approve", "post", "--yes", "--for", "1m");
    await post();
    await desktop.find(["button"], "Show the Run: post");
    await desktop.press(/^Renew…/);
    await desktop.type("New Key or Password", `${KEY}-2`);
    await desktop.press("Renew");
    await desktop.hides("Renew an Account");
    await post();
    assert.deepEqual(site.seen, [`Bearer ${KEY}`, `Bearer ${KEY}-2`]);

    await desktop.press("Back");
    await desktop.press("Details: post");
    await desktop.shows("May act as you with your accounts");
    await desktop.press(/^Renew…/);
    await desktop.press("Renew");
    await until(
      async () =>
        Date.parse((await home.json("approvals")).approvals[0].editsUntil) > Date.now() + 120_000,
      "it is renewed",
    );
    await desktop.press("Remove…");
    await desktop.press("Remove");
    await desktop.shows("No approvals");
    assertError(await post(), "approval_required");

    await desktop.press("Approve a Site…");
    await desktop.type("Address of the Site", "https://Claims.example/upload");
    await desktop.key("Return");
    await desktop.press("Details: claims.example");
    await desktop.shows(/^Since /);
    await home.ok("revoke", "claims.example");
    await desktop.press("Details: api");
    await desktop.press("Ask Before Changes");
    await until(async () => !(await post()).isError, "any tool may write");
    await desktop.press("Remove…");
    await desktop.press("Remove");
    await until(
      async () => (await home.json("account", "list")).accounts.length === 0,
      "it is gone",
    );
  },
);

testAccess(
  "a sign-in can be stopped, and a website's login is kept once its sites are confirmed",
  async ({ t, home, desktop }) => {
    await home.useKeyFile();
    const [site, provider, nextAddress] = [
      await serve(t, home),
      await startProvider(t),
      noteAddresses(home),
    ];
    const accounts = async () =>
      (await home.json("account", "list")).accounts.map(({ kind, hosts }) => [kind, ...hosts]);
    await desktop.activate("add-account", "work");
    await desktop.press("OAuth");
    await fill(desktop, {
      "Address of the Service": site.host,
      "Client ID": "public",
      "Address of the Issuer": provider.issuer,
    });
    await desktop.press("Add");
    const abandoned = await nextAddress();
    await desktop.press("Stop");
    await desktop.press("Add");
    await browse(await nextAddress());
    await desktop.find(["button"], "Details: work");
    await assert.rejects(browse(abandoned));

    await desktop.activate("add-account", "shop");
    await desktop.type("Address of the Website", site.url);
    await desktop.press("Add");
    await desktop.shows("Waiting for You to Sign In");
    await desktop.session.run(
      "xdotool",
      "search",
      "--sync",
      "--onlyvisible",
      "--name",
      "The Site",
      "windowactivate",
      "--sync",
      "key",
      "alt+F4",
    );
    await desktop.type("More Sites to Keep", "cdn.example");
    assert.equal((await accounts()).length, 1);
    await desktop.press("Keep");
    await desktop.find(["button"], "Details: shop");
    assert.deepEqual(await accounts(), [
      ["browser", site.host, "cdn.example"],
      ["oauth", site.host],
    ]);
  },
);

testAccess(
  "servers are added, imported, checked, renewed and removed",
  async ({ t, home, desktop }) => {
    await home.useKeyFile();
    const site = await serveMock(t);
    const keys = new Set();
    site.guard = (request) => void keys.add(request.headers.authorization);
    await desktop.press("Add a Server…");
    await fill(desktop, {
      "Name for Tools": "remote",
      "Address of the Server": site.url,
      "Key, If It Needs One": KEY,
    });
    await desktop.press("Add");
    await desktop.find(["button"], "Details: remote");
    await desktop.activate("renew-server", "remote");
    await desktop.type("New Key", `${KEY}-2`);
    await desktop.press("Renew");
    await desktop.hides("Renew a Server");
    assert.deepEqual([...keys], [`Bearer ${KEY}`, `Bearer ${KEY}-2`]);

    const [command, ...args] = mockCommand();
    await desktop.press("Add a Server…");
    await desktop.press("By Command");
    await desktop.press("Add a Secret");
    await fill(desktop, {
      "Name for Tools": "local",
      "Command That Starts It": "no-such-program",
      Name: "WORD",
      "Secret Value": KEY,
    });
    await desktop.press("Add");
    await desktop.shows(/^The program “no-such-program” was not found/);
    await desktop.type(
      "Command That Starts It",
      mockCommand()
        .map((word) => `'${word}'`)
        .join(" "),
    );
    await desktop.press("Add");
    await desktop.press("Details: local");
    await desktop.shows("It runs outside the sandbox");
    await desktop.shows("WORD");
    await desktop.press("Details: Check That It Works");
    await desktop.shows("The Server Works");
    await desktop.press("Back");
    await desktop.press("Remove…");
    await desktop.press("Remove");

    const notes = { command, args, env: { WORD: "${input:word}" } };
    const mcpServers = { "My Notes": notes, unwanted: notes, old: { type: "sse", url: site.url } };
    home.file(".cursor/mcp.json", JSON.stringify({ mcpServers }));
    await desktop.press("Add a Server…");
    await desktop.press(/^Import…/);
    await desktop.shows(/^It connects in an older way/);
    await desktop.press("My-Notes");
    await desktop.type("word", KEY);
    await desktop.press("Import");
    await desktop.find(["button"], "Details: My-Notes");
    const { servers } = await home.json("server", "list");
    assert.deepEqual(
      servers.map(({ name, secrets }) => [name, secrets]),
      [
        ["My-Notes", ["WORD"]],
        ["remote", undefined],
      ],
    );
  },
);

testDesktop("the rules are changed in Preferences", async ({ home, desktop, client }) => {
  await launch(desktop, client);
  await desktop.key("ctrl+comma");
  await desktop.press("Ask Before Running Tools");
  await until(
    async () => (await home.ok("config", "get", "approval.always")) === "true\n",
    "it is set",
  );
  await desktop.press("Network");
  await home.ok("config", "set", "network.deny", "ads.test");
  await desktop.shows("ads.test");
  await desktop.press("Abilities");
  await desktop.shows("Built In");
});
