// The example tools and the README's, as a reader would try them. Plugins' tests have the rest.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { after, test } from "node:test";
import { Home, ROOT, snapshot, until } from "./support/home.js";
import { assertError, textOf } from "./support/mcp.js";
import { listen, readBody } from "./support/servers.js";

const home = new Home();
const client = await home.connect();
let page = "";
let asked;
const site = await listen(
  http.createServer(async (request, response) => {
    asked = await readBody(request);
    if (request.url.startsWith("/issues")) {
      response.setHeader("link", `<http://${host}/more>; rel="next"`);
    }
    response.end(page);
  }),
);
const host = `127.0.0.1:${site.port}`;
await home.ok("config", "set", "network.allow-private", host);
await home.useKeyFile();
after(() => (site.close(), home.close()));

const read = (file) =>
  fs
    .readFileSync(path.join(ROOT, file), "utf8")
    .replace(/https:\/\/api\.\w+\.com/g, "http://example.com")
    .replaceAll("example.com", host);
const addAccount = (name, ...options) =>
  home.ok("account", "add", name, "--host", host, ...options, { input: `key-of-${name}` });
const install = async (name) => (await client.install(read(`examples/${name}.mjs`))).name;
const sh = (line) =>
  execFileSync("sh", ["-c", line], { cwd: home.real("/Documents"), encoding: "utf8" });

for (const file of ["README.md", "docs/ja.md"]) {
  test(`the tool in ${file} reads a title`, async () => {
    page = "<title>Sand</title>";
    const { name } = await client.install(read(file).match(/```js\n(.*?)```/s)[1]);
    assert.deepEqual(await client.ok(name, { url: `http://${host}/` }), { title: "Sand" });
  });
}

test("shrink-photos packs small copies, and names what it could not read", async () => {
  sh(
    "mkdir trip; cd trip; convert -size 90x60 xc:red a.JPG; convert -size 30x90 xc:red a.png; echo > bad.jpg; echo > ._a.JPG",
  );
  assert.deepEqual(
    await client.ok(await install("shrink-photos"), { folder: "/Documents/trip", size: 45 }),
    { output: "/Documents/photos.zip", photos: 2, failed: ["bad.jpg"] },
  );
  assert.equal(
    sh("unzip -q photos.zip; identify -format '%m %wx%h,' photos/*"),
    "JPEG 45x30,JPEG 15x45,",
  );
});

test("merge-tables matches columns by heading", async () => {
  home.place("/Documents/a.csv", "Item,Price\ntea,3\n");
  home.place("/Documents/b.csv", "\ufeffprice;Shop;ITEM\r\n4;Ume;rice\r\n");
  await client.ok(await install("merge-tables"), {
    files: ["/Documents/a.csv", "/Documents/b.csv"],
    output: "/Documents/c.csv",
  });
  assert.deepEqual(
    sh("cat c.csv")
      .trim()
      .split(/,?\r?\n/),
    ["Item,Price,Shop", "tea,3", "rice,4,Ume"],
  );
});

test("sort-by-month overwrites nothing", async () => {
  sh("cd ../Downloads; mkdir 2024-05; echo old > 2024-05/b; touch -d 2024-05-15 a b");
  assert.deepEqual(await client.ok(await install("sort-by-month")), { moved: 1, left: ["b"] });
  assert.equal(sh("cd ../Downloads; ls 2024-05; cat 2024-05/b"), "a\nb\nold\n");
});

test("file-pdfs files what arrives in a shared folder, and that can be undone", async () => {
  const inbox = path.dirname(home.file("inbox/old.pdf", "old"));
  home.file("inbox/2024-05/bill.PDF", "first");
  await home.ok("files", "share", inbox, "inbox", "--write");
  const name = await install("file-pdfs");
  await home.ok("schedule", "add", name, "--watch", "/Shared/inbox", "--pattern", "./*.pdf");
  sh(`echo second > bill.PDF; touch -d 2024-05-15 bill.PDF; mv bill.PDF ${inbox}`);

  const { taskId } = await until(async () => {
    const [{ lastRun }] = (await client.ok("list_schedules")).schedules;
    return lastRun?.status === "completed" && lastRun;
  }, "it has run");
  const untouched = { "/old.pdf": "old", "/2024-05": null, "/2024-05/bill.PDF": "first" };
  assert.deepEqual(snapshot(inbox), { ...untouched, "/2024-05/bill (2).PDF": "second\n" });
  await home.ok("undo", taskId);
  assert.deepEqual(snapshot(inbox), { ...untouched, "/bill.PDF": "second\n" });
});

test("watch-feed tells of each entry once", async () => {
  const name = await install("watch-feed");
  const look = (...titles) => {
    page = `<rss><channel>${titles.map((title) => `<item><title>${title}</title></item>`).join("")}</channel></rss>`;
    return client.ok(name, { url: `http://${host}/` });
  };
  assert.deepEqual(
    [await look("A"), await look("B &amp; C", "A"), await look("B &amp; C")],
    [{ titles: [] }, { titles: ["B & C"] }, { titles: [] }],
  );
  page = "<html>Log in</html>";
  assertError(await client.call(name, { url: `http://${host}/` }), "tool_error", /gave no feed/);
});

test("clip-to-gif takes the part that is asked for", async () => {
  sh("ffmpeg -v error -f lavfi -i testsrc=s=64x48:d=3 -pix_fmt yuv420p demo.mp4");
  await client.ok(await install("clip-to-gif"), {
    input: "/Documents/demo.mp4",
    start: "0:01",
    end: 2,
  });
  assert.equal(sh("identify -format '%n ' ../Images/clip.gif").split(" ")[0], "10");
});

test("my-issues reads every page with the account", async () => {
  await addAccount("github");
  page = JSON.stringify([{ title: "Leak", html_url: "/1" }]);
  const issue = { title: "Leak", link: "/1" };
  assert.deepEqual(await client.ok(await install("my-issues")), { issues: [issue, issue] });
  assert.equal(site.requests.at(-1).headers.authorization, "Bearer key-of-github");
});

test("summarize sends the document once its host is approved", async () => {
  await addAccount("openai", "--allow-writes");
  const call = async () =>
    client.call(await install("summarize"), { input: "/Documents/lease.txt", model: "m" });
  home.place("/Documents/lease.txt", "The rent is due monthly.");
  page = JSON.stringify({
    choices: [{ message: { content: "Pay monthly." }, finish_reason: "stop" }],
  });
  assertError(await call(), "approval_required");
  await home.ok("approve", host, "--yes");
  assert.equal(textOf(await call()), "Pay monthly.");
  assert.match(String(asked), /The rent is due monthly/);
});
