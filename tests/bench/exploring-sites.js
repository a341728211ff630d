// Five kinds of page, each with a job. A step names its element, and a text that must then appear.

const WORDS =
  `river stone market window garden letter harbour winter copper lantern meadow signal timber
  valley canvas orchard bridge ledger marble engine`.split(/\s+/);

let state = 1;
const random = (limit) => (state = (state * 48271) % 2147483647) % limit;
const times = (count, make) => Array.from({ length: count }, (_, i) => make(i)).join("");
const words = (count) => times(count, () => `${WORDS[random(WORDS.length)]} `).trim();
const title = (count) => words(count).replace(/^./, (first) => first.toUpperCase());
const slug = () => words(2).replace(" ", "-");
const links = (count) =>
  `<ul>${times(count, () => `<li><a href="/${slug()}">${title(2)}</a></li>`)}</ul>`;
const options = (names) => names.map((name) => `<option>${name}</option>`).join("");
const PIXEL = "data:image/gif;base64,R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw==";

const frame = (name, main, code = "") => `<!doctype html><title>${name}</title>
  <style>body { font: 15px sans-serif } nav ul, .bar { display: flex; gap: 1em; flex-wrap: wrap; list-style: none }
    .grid { display: grid; grid-template-columns: repeat(4, 1fr); gap: 1em } .tap { cursor: pointer }</style>
  <header><div class=bar><a href="/"><img alt="${name}" src="${PIXEL}" width=40></a><nav aria-label=Main>${links(7)}</nav></div></header>
  <main><div class=container><h1>${name}</h1>${main}<div role=status id=note></div></div></main>
  <footer><div class=bar>${times(3, () => `<div><h3>${title(1)}</h3>${links(5)}</div>`)}</div><p>© 2027 ${name}</p></footer>
  <script>const api = (path) => fetch("/api/" + path, { method: "POST" }).then((reply) => reply.text());${code}</script>`;

const shop = frame(
  "Shop",
  `<aside><fieldset><legend>Brand</legend>${times(10, (i) => `<div><label><input type=checkbox> Brand ${i}</label></div>`)}</fieldset>
    <label>Sort <select id=sort>${options(["Popular", "Cheapest", "Newest"])}</select></label><p id=order></p></aside>
  <div class=grid>${times(
    48,
    (
      i,
    ) => `<div class=card><a href="/p/${slug()}"><img alt="${title(3)}" src="${PIXEL}" width=120 height=90></a>
    <div><h3><a href="/p/${slug()}">${title(3)}</a></h3><div><span>€${10 + random(90)}.99</span> <span>${random(400)} reviews</span></div>
    <button onclick="api('cart').then(() => (note.textContent = 'Item ${i} is in the cart'))">Add item ${i}</button></div></div>`,
  )}</div>`,
  `sort.onchange = () => api("sort").then(() => (order.textContent = "Sorted by " + sort.value));`,
);

const orders = frame(
  "Orders",
  `<div class=bar><input type=search aria-label=Filter id=filter><button>Export</button></div>
  <table><thead><tr>${["", "Order", "Customer", "Date", "Total", "Status", ""].map((name) => `<th>${name}</th>`).join("")}</tr></thead>
  <tbody>${times(
    100,
    (
      i,
    ) => `<tr><td><input type=checkbox aria-label="Select ${1000 + i}"></td><td><a href="/orders/${1000 + i}">#${1000 + i}</a></td>
    <td>${title(2)}</td><td>2027-01-${10 + random(18)}</td><td>€${random(900)}.00</td><td><span>Open</span></td>
    <td><button aria-label="Ship ${1000 + i}" onclick="api('ship').then(() => (this.closest('tr').cells[5].textContent = 'Shipped'))">Ship</button></td></tr>`,
  )}</tbody></table>`,
  `filter.oninput = () => { for (const row of document.querySelector("tbody").rows) row.hidden = !row.cells[1].textContent.includes(filter.value); };`,
);

const paragraph = () =>
  `<p>${times(4, () => `${title(9)} <a href="/wiki/${slug()}">${words(2)}</a> ${words(6)}. `)}</p>`;
const article = (name) =>
  frame(
    name,
    `<nav aria-label=Contents>${links(10)}</nav><p><a href="/history">History of the harbour</a></p>
    <article>${times(10, () => `<section><h2>${title(2)}</h2>${times(3, paragraph)}</section>`)}
    <details><summary>Sources</summary><p>Printed sources</p>${links(12)}</details></article>`,
  );

const field = (label, more = "") =>
  `<div class=field><label for="${label}">${label}</label><div><input id="${label}" ${more}></div></div>`;
const checkout = (cardOrigin) =>
  frame(
    "Checkout",
    `<form method=post action=/thanks><fieldset><legend>Address</legend>
      ${["Full name", "Email", "Phone", "Street", "Town", "Postcode"].map((label) => field(label)).join("")}
      <label>Country <select>${options(Array.from({ length: 120 }, (_, i) => (i === 70 ? "Japan" : title(2))))}</select></label></fieldset>
    <fieldset><legend>Delivery</legend>${["Standard", "Express", "Collect"].map((name) => `<div><label><input type=radio name=way> ${name}</label> <small>${words(6)}</small></div>`).join("")}</fieldset>
    <gift-note><template shadowrootmode=open><label>Gift note <textarea></textarea></label></template></gift-note>
    <iframe title=Payment src="${cardOrigin}/card"></iframe><p>${title(30)}</p><button>Place order</button></form>`,
  );

const mail = frame(
  "Mail",
  "<div id=app></div>",
  `api("mail").then((html) => {
    app.innerHTML = html;
    for (const row of app.querySelectorAll(".row")) {
      row.addEventListener("click", () => api("message").then((message) => (pane.innerHTML = message)));
    }
  });`,
);

const API = {
  mail: `<div class=bar>${["Inbox", "Starred", "Sent", "Drafts", "Archive"].map((name) => `<div class=tap><span>${name}</span></div>`).join("")}</div>
    <div id=pane></div>${times(50, (i) => `<div class="row tap bar"><div><span>${title(2)}</span></div><div><b>Subject ${i}.</b> <span>${words(9)}</span></div><div>${1 + random(12)}:30</div></div>`)}`,
  message: `<h2>About the invoice</h2>${times(3, () => `<p>${title(40)}</p>`)}<div contenteditable role=textbox aria-label=Reply></div>
    <button onclick="api('send').then(() => (note.textContent = 'Reply sent: ' + this.previousElementSibling.textContent))">Send</button>`,
};

/** By path. The payment frame is from `cardOrigin`. */
export const makePages = (cardOrigin) => ({
  "/shop": shop,
  "/orders": orders,
  "/article": article("Harbour"),
  "/history": article("Early years"),
  "/checkout": checkout(cardOrigin),
  "/card": `<!doctype html>${field("Name on card")}${field("Expiry")}`,
  "/thanks": frame("Thank you", "<p>Your order is on its way.</p>"),
  "/mail": mail,
  ...Object.fromEntries(Object.entries(API).map(([name, html]) => [`/api/${name}`, html])),
});

export const JOBS = {
  "A shop with 48 products": [
    { open: "/shop", expect: "Add item 47" },
    { click: "Brand 3", expect: "checked" },
    { select: "Sort", option: "Cheapest", expect: "Sorted by Cheapest" },
    { click: "Add item 30", expect: "Item 30 is in the cart" },
  ],
  "A table of 100 orders": [
    { open: "/orders", expect: "#1099" },
    { type: "Filter", text: "104", expect: "104" },
    { click: "Select 1042", expect: "checked" },
    { click: "Ship 1042", expect: "Shipped" },
  ],
  "Two long articles": [
    { open: "/article", expect: "Sources" },
    { click: "Sources", expect: "Printed sources" },
    { click: "History of the harbour", isNewPage: true, expect: "Early years" },
  ],
  "A checkout, with a frame of another site and a shadow root": [
    { open: "/checkout", expect: "Name on card" },
    { type: "Full name", text: "Ada Lovelace", expect: "Ada Lovelace" },
    { select: "Country", option: "Japan", expect: "Japan" },
    { type: "Gift note", text: "Enjoy", expect: "Enjoy" },
    { type: "Name on card", text: "A King", expect: "A King" },
    { click: "Express", expect: "checked" },
    { click: "Place order", isNewPage: true, expect: "on its way" },
  ],
  "A mail app made of divs": [
    { open: "/mail", expect: "Subject 49." },
    { click: "Subject 7.", expect: "About the invoice" },
    { type: "Reply", text: "Paid today", expect: "Paid today" },
    { click: "Send", expect: "Reply sent" },
  ],
};
