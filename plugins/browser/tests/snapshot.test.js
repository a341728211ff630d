// browser.snapshot(), ref() and selectorFor().

import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { assertError, textOf } from "../../../tests/e2e/support/mcp.js";
import {
  click,
  open,
  refOf,
  reportOf,
  returned,
  serve,
  step,
  withoutNumbers,
} from "./exploring.js";
import { attempt, pages, value } from "./support.js";

const SHADOW = (html) => `<x-box><template shadowrootmode=open>${html}</template></x-box>`;

test("it gives roles, names, values and states, and leaves out what is hidden", async () => {
  const text = await open(`<nav aria-label=Main><a href=/ aria-current=page>Home</a></nav>
    <main><h1>Order</h1><p>Read <b>the</b> <a href=/t>terms</a> first.</p>
    <p hidden>No</p><p style="visibility:hidden">No <a href=/ style="visibility:visible">Yes</a></p>
    <div><label>Name <input value=Ada required></label></div>
    <div><label><input type=checkbox checked> Gift</label></div>
    <div><select aria-label=Size><option>S<option selected>M<option disabled>L</select></div>
    <div><button disabled>Pay</button><button class=icon-trash></button></div>
    <details><summary>More</summary>No</details><div><img alt=Logo><input type=date title=Day></div>
    <table><tr><th>Item<th>Price<tr><td>Tea<td><button aria-label=Remove>x</button></table></main>`);
  assert.equal(
    withoutNumbers(text),
    `navigation "Main"
 link "Home" e current
main
 h1 "Order"
 "Read the" link "terms" e "first."
 link "Yes" e
 textbox "Name" e value="Ada" required
 checkbox "Gift" e checked
 select "Size" e value="M" options("S" e, "M" e, "L" e disabled)
 button "Pay" e disabled button e class="icon-trash"
 button "More" e collapsed
 img "Logo" date "Day" e
 table
  "Item" | "Price"
  "Tea" | button "Remove" e text="x"`,
  );
});

test("widgets keep their nesting, and a modal dialog says that it is one", async () => {
  const text =
    await open(`<ul role=tree><li role=treeitem aria-expanded=true>Docs<ul role=group><li role=treeitem>a.txt</ul></ul>
    <svg><rect width=9 height=9 cursor=pointer><title>March</title></rect></svg>
    <div style="height:9px; overflow:auto">Long</div><dialog id=d>Sure?</dialog><script>d.showModal()</script>`);
  assert.equal(
    withoutNumbers(text),
    `tree
 treeitem e expanded
  "Docs"
  treeitem "a.txt" e
clickable "March" e
scrollable e
 "Long"
dialog modal
 "Sure?"`,
  );
});

test("all that can be acted on has a reference that works, in frames and shadow roots too", async () => {
  const button = (name) => `<button onclick="fetch('/hit?${name}')">${name}</button>`;
  const hits = [];
  pages["/hit"] = (request, response) => response.end(`${hits.push(request.url.slice(5))}`);
  pages["/inner"] = button("nested");
  pages["/far"] = `${button("cross")}<iframe src=https://a.test/inner height=50></iframe>`;
  pages["/near"] = button("same");
  const text =
    await open(`<div id=l>listener</div><div id=p style="cursor:pointer"><b>pointer</b></div>
    <div>plain</div><div contenteditable aria-label=editor onclick="fetch('/hit?editor')">Draft</div>
    <input type=checkbox id=c hidden onchange="fetch('/hit?styled')"><label for=c>styled</label>
    <select onchange="fetch('/hit?' + value)"><option>first<option>option</select>
    ${SHADOW(button("shadow") + "<iframe src=/near height=50></iframe>")}
    <iframe src=https://b.a.test/far></iframe><iframe src=http://refused.test/></iframe>
    <script>l.addEventListener("click", () => fetch("/hit?listener"));
      document.addEventListener("click", (e) => p.contains(e.target) && fetch("/hit?pointer"))</script>`);

  const names = "listener pointer editor styled option shadow same cross nested".split(" ");
  for (const name of names) {
    await click(refOf(text, name));
  }
  assert.deepEqual(hits, names);
  assert.match(text, /^"plain"$/m);
  assert.match(text, /"editor" e\d+ value="Draft"/);
  assert.match(text, /^iframe e\d+ \(failed to load\)$/m);
});

test("a reference stays with its element, and is stale once that has gone", async () => {
  const html = `<button onclick="this.before(document.createElement('input'))">Add</button>
    <button onclick="this.remove()">Go</button>`;
  const first = await open(html);
  const [add, go] = [refOf(first, "Add"), refOf(first, "Go")];
  await click(add);
  await click(go);
  assert.equal(refOf(await returned("return browser.snapshot()"), "Add"), add);
  assertError(await attempt(`await browser.ref("${go}")`), "tool_error", /e\d+ is stale/);

  for (const leave of [
    'page.goto("https://b.a.test/")',
    "page.reload()",
    "page.setContent('<a href=/>a</a>')",
  ]) {
    const old = refOf(await open(html), "Add");
    assertError(
      await attempt(`await ${leave}; await browser.ref("${old}")`),
      "tool_error",
      /stale/,
    );
    assert.notEqual(refOf(await open(html), "Add"), old);
    assertError(await attempt(`await browser.selectorFor("${old}")`), "tool_error", /stale/);
  }
  assertError(
    await attempt('await browser.ref("e99999")'),
    "tool_error",
    /No snapshot .* has given/,
  );
  assertError(await attempt('await browser.ref("#go")'), "tool_error", /such as "e12"/);
});

test("no password, code or card number shows, however the page reveals it", async () => {
  const reveals = [
    "f.type = 'text'",
    "f.replaceWith(Object.assign(document.createElement('input'), { value: f.value }))",
    "f.after(f.value); f.remove()",
    "f.type = 'text'; document.title = this.ariaLabel = f.value",
  ];
  for (const reveal of reveals) {
    const form = `<input type=password><input aria-label=User value=alice>
      <button onclick="const f = this.parentNode.querySelector('input'); ${reveal}">Show</button>`;
    for (const load of ["goto(input.url)", "setContent(input.form)", "goto(input.shadowed)"]) {
      const result = await step(
        `await page.${load}; await page.type("pierce/input", "hunter2!x"); await page.click("pierce/button");`,
        { form, url: serve(form), shadowed: serve(SHADOW(form)) },
      );
      const text = textOf(result) + (await returned("return browser.snapshot()"));
      assert.doesNotMatch(text, /hunter2/, `${reveal} ${load}`);
      assert.match(text, /value="alice"/);
    }
  }

  const text = await open(`<input autocomplete=one-time-code value=493817>
    <input autocomplete="billing cc-number" value=4242424242424242><input autocomplete=cc-csc value=737>
    <input maxlength=1 value=8><input id=p type=password value=preset><script>p.type = "text"</script>
    <input type=password><input autocomplete=postal-code value=10115>`);
  assert.doesNotMatch(withoutNumbers(text), /4938|4242|737|8|preset/);
  assert.equal(text.match(/secret filled/g).length, 5);
  assert.match(text, /value="10115"/);

  const sent = await step('await page.goto("http://a.test/?user=al&password=hunter2")');
  assert.match(reportOf(sent), /user=al&password=\[hidden\]"/);
  assert.match(
    reportOf(
      await step('await page.goto("http://a.test/?pass=hunter2&user_pin=1234&shipping=air")'),
    ),
    /pass=\[hidden\]&user_pin=\[hidden\]&shipping=air"/,
  );
});

test("whatever a page says stays within quotes", async () => {
  const pieces = [
    '"',
    "\\",
    "\n",
    "\r",
    "\u2028",
    "\u0085",
    "\0",
    "\x001\0",
    " e1 ",
    "\nbutton ",
    "[Part 1 of 2.]",
    "Page: ",
    "\u202e",
    "日本",
  ];
  const texts = fc.sample(fc.array(fc.constantFrom(...pieces), { maxLength: 8 }), {
    seed: 7,
    numRuns: 60,
  });
  await open("");
  const text = await returned(
    `await page.evaluate((texts) => {
      for (const text of texts) {
        const add = (tag, more) => document.body.appendChild(document.createElement("div")).appendChild(Object.assign(document.createElement(tag), more));
        add("pre", { textContent: "x" + text, role: "x" + text });
        add("textarea", { value: "x" + text, ariaLabel: "x" + text, ariaChecked: text });
        add("h1", { textContent: "x", ariaLevel: text });
        document.title = "x" + text;
      }
    }, input.texts);
    return browser.snapshot({ part: "all" });`,
    { texts: texts.map((each) => each.join("")) },
  );
  assert.doesNotMatch(text, /[\r\u2028\u0085\0\u202e]/);
  assert.deepEqual(
    withoutNumbers(text.replace(/"(?:[^"\\\n]|\\.)*"/g, "Q"))
      .replaceAll("h2", "h1")
      .split("\n"),
    ["Page: Q, titled Q", ...texts.flatMap(() => ["Q", "textbox Q e value=Q", "h1 Q"])],
  );
});

test("a page that replaces the built-ins cannot disturb it", async () => {
  const text = await open(`<button>Real</button><script>
    JSON.stringify = getComputedStyle = Element.prototype.getAttribute = Document.prototype.querySelectorAll = () => { throw 1; };
    window.sunabaReader = { read: () => "forged" };</script>`);
  assert.equal(withoutNumbers(text), 'button "Real" e');
});

test("a large page comes in parts, with what is in view first", async () => {
  const rows = Array.from({ length: 900 }, (_, i) => `<p><a id=r${i} href=/>Row ${i}</a>`);
  await open(`<main>${rows.join("")}</main>`);
  let part = await returned(
    'await page.evaluate("r500.scrollIntoView()"); return browser.snapshot()',
  );
  assert.match(part, /^Page: .*\nmain\n…\n link "Row 500"/);

  const seen = [];
  for (
    let next;
    ;
    part = await returned(`await page.evaluate("scrollBy(0, 999)"); return ${next}`)
  ) {
    assert.ok(part.length < 6500);
    seen.push(...part.match(/Row \d+/g));
    if (!(next = part.match(/Next: (.*)\]$/)?.[1])) {
      break;
    }
  }
  assert.deepEqual([seen.length, new Set(seen).size], [900, 900]);
  assertError(await attempt("await browser.snapshot({ part: 99 })"), "tool_error", /no part 99/);
  assertError(
    await attempt("await browser.snapshot({ part: 0 })"),
    "tool_error",
    /takes \{ page, part \}/,
  );
});

test("it reads the page that was used last, or a given one", async () => {
  await open("<p>First");
  const texts = await value(`const other = await browser.newPage();
    await other.setContent("<p>Second");
    const texts = [await browser.snapshot(), await browser.snapshot(page), await browser.snapshot({ page: other })];
    await other.close();
    return [...texts, await browser.snapshot()];`);
  assert.deepEqual(
    texts.map((text) => text.split("\n")[1]),
    ['"Second"', '"First"', '"Second"', '"First"'],
  );
});

test("a selector finds its element again after ids, classes and the order have changed", async () => {
  const build = (id, rows) => `${rows.length > 2 ? "<button>New</button><input>" : ""}
    <button id="${id}" class="css-${id}" data-is=save>Save "all"</button>
    <label for="${id}-f">Town</label><input id="${id}-f" data-is=town>
    <input id=firstName data-is=first><input name=address2 data-is=address>
    <input type=radio name=pay value=card data-is=card><input type=radio name=pay value=cash data-is=cash>
    <select name=size data-is=size><option value=s data-is=small>S</select>
    <table>${rows.map((row) => `<tr><td>${row}<td><button id="${id}${row}" data-is=${row}>Delete</button>`).join("")}</table>
    ${SHADOW(`<button aria-label='a ] "b"' data-is=deep></button><i onclick=1 data-is=bare>x</i>`)}`;
  for (const ids of [
    [":r1:", ":r7:"],
    ["mui-12", "mui-31"],
    ["xKqzTw", "bWnrPd"],
  ]) {
    const references = (await open(build(ids[0], ["Tea", "Rice"]))).match(/\be\d+\b/g);
    const pairs = await value(
      `const found = [];
      const read = (handle) => handle.evaluate((element) => element.dataset.is);
      for (const each of input.references) found.push([await browser.selectorFor(each), await read(await browser.ref(each))]);
      await page.goto(input.url);
      for (const each of found) each.push((await page.$$(each[0])).length, await read(await page.locator(each[0]).setTimeout(5000).waitHandle()));
      return found;`,
      { references, url: serve(build(ids[1], ["Salt", "Rice", "Tea"])) },
    );
    assert.equal(pairs.length, 12);
    for (const [selector, before, ...after] of pairs) {
      assert.deepEqual(after, [1, before], selector);
    }
  }
});

test("in a frame, the selector is for that frame, and the reply says so", async () => {
  pages["/pay"] = "<button name=pay>Pay</button>";
  const text = await open(
    "<button name=out>Out</button><iframe title=Card src=https://b.a.test/pay></iframe>",
  );
  const result = await step(`const iframe = await browser.selectorFor("${refOf(text, "Card")}");
    const frame = await (await page.waitForSelector(iframe)).contentFrame();
    return frame.$eval(await browser.selectorFor("${refOf(text, "Pay")}"), (e) => e.textContent);`);
  assert.match(textOf(result), /^Pay\ne\d+ is in a frame/);
  assert.doesNotMatch(
    textOf(await step(`await browser.selectorFor("${refOf(text, "Out")}")`)),
    /frame/,
  );
});
