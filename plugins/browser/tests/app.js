// A single-page app at app.a.test, whose users sign in at example.com with a password and a one-time
// code. It keeps a cookie, a token in localStorage and one in IndexedDB, and changes all three on
// each visit. A token that is used twice ends the login.

import { randomUUID } from "node:crypto";
import { readBody } from "../../../tests/e2e/support/servers.js";
import { pages } from "./support.js";

export const APP = "https://app.a.test/app";
export const [PASSWORD, CODE] = ["hunter2", "482913"];

/** `steps` has what the pages say that they show. */
export const app = { login: undefined, steps: [], userAgents: new Set() };

const TELL = 'const tell = (step) => fetch("/step", { method: "POST", body: step });';

pages["/step"] = async (request, response) => {
  app.steps.push(String(await readBody(request)));
  response.end();
};

pages["/idp"] = (request, response) =>
  response.setHeader("set-cookie", "idp=everything-of-the-user; Secure").end(`<title>Sign in</title>
    <form><input name="answer" type="password" autofocus></form>
    <script>
      ${TELL}
      const [form] = document.forms;
      let password;
      localStorage.idp = "of the provider";
      form.onsubmit = (event) => {
        event.preventDefault();
        if (password) {
          location = "${APP}#" + password + "-" + form.answer.value;
        } else {
          [password, form.answer.value] = [form.answer.value, ""];
          tell("code");
        }
      };
      form.answer.focus();
      tell("password " + navigator.webdriver);
    </script>`);

pages["/rotate"] = async (request, response) => {
  const { proof, local, indexed } = JSON.parse(await readBody(request));
  const cookie = request.headers.cookie?.match(/sid=([^;]*)/)?.[1];
  const { login } = app;
  app.userAgents.add(request.headers["user-agent"]);

  if (proof === `${PASSWORD}-${CODE}` || (login && `${[cookie, local, indexed]}` === `${login}`)) {
    app.login = [randomUUID(), randomUUID(), randomUUID()];
    response.setHeader("set-cookie", `sid=${app.login[0]}; HttpOnly; Secure`);
    response.end(JSON.stringify(app.login.slice(1)));
  } else {
    app.login = local ? undefined : login;
    response.writeHead(401).end("[]");
  }
};

pages["/app"] = `<title>App</title><img src="https://cdn.a.test/logo.js"><h1></h1>
  <script type="module">
    ${TELL}
    const outcome = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
    const opening = indexedDB.open("auth");
    opening.onupgradeneeded = () => opening.result.createObjectStore("tokens");
    const database = await outcome(opening);
    const store = () => database.transaction("tokens", "readwrite").objectStore("tokens");

    const body = JSON.stringify({
      proof: location.hash.slice(1),
      local: localStorage.refreshToken,
      indexed: (await outcome(store().get(1)))?.deviceToken,
    });
    const [local, indexed] = await (await fetch("/rotate", { method: "POST", body })).json();
    if (local) {
      localStorage.refreshToken = local;
      await outcome(store().put({ deviceToken: indexed }, 1));
      document.querySelector("h1").textContent = "Signed in";
      onpagehide = () => {
        if (location.hash) {
          localStorage.lastWords = "bye";
          navigator.sendBeacon("/step", "hidden");
        }
      };
      tell("in");
    } else if (location.search === "?stay") {
      document.querySelector("h1").textContent = "Signed out";
    } else {
      location = "https://example.com/idp";
    }
  </script>`;
