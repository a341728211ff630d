// A real OAuth server, and the user's browser.

import fs from "node:fs";
import http from "node:http";
import Provider from "oidc-provider";
import { until } from "../../../tests/e2e/support/home.js";
import { listen } from "../../../tests/e2e/support/servers.js";

export const HOUR_MS = 3_600_000;
export const CLIENT_SECRET = "the app's: secret+";

/** `beforeToken` and `afterToken` may hold up a request for a token, or answer it. */
export async function startProvider(t, configuration = {}) {
  const server = http.createServer();
  const site = await listen(server);
  t.after(() => site.close());
  const issuer = `http://127.0.0.1:${site.port}`;
  const app = {
    application_type: "native",
    redirect_uris: ["http://127.0.0.1/callback"],
    grant_types: ["authorization_code", "refresh_token"],
  };
  const oidc = new Provider(issuer, {
    clients: [
      { ...app, client_id: "public", token_endpoint_auth_method: "none" },
      { ...app, client_id: "private", client_secret: CLIENT_SECRET },
    ],
    pkce: { required: () => true },
    rotateRefreshToken: true,
    ttl: { AccessToken: HOUR_MS / 1000 },
    ...configuration,
  });
  const provider = { oidc, issuer, grants: [] };

  oidc.use(async (context, next) => {
    if (context.path !== "/token") {
      await next();
    } else if (!(await provider.beforeToken?.(context))) {
      await next();
      provider.grants.push({ type: context.oidc.params.grant_type, ...context.body });
      await provider.afterToken?.(context);
    }
  });
  server.on("request", oidc.callback());
  return provider;
}

/** Does what the user does in their browser, and gives the last page. */
export async function browse(url, { refuses = false } = {}) {
  const cookies = new Map();
  for (let body; ;) {
    const response = await fetch(url, {
      method: body ? "POST" : "GET",
      body,
      redirect: "manual",
      headers: { cookie: [...cookies.values()].join("; ") },
    });
    for (const cookie of response.headers.getSetCookie()) {
      cookies.set(cookie.split("=")[0], cookie.split(";")[0]);
    }
    const page = await response.text();
    const prompt = page.match(/name="prompt" value="(\w+)"/)?.[1];
    if (!prompt && !response.headers.has("location")) {
      return page;
    }
    body =
      prompt && !refuses
        ? new URLSearchParams({ prompt, login: "user", password: "any" })
        : undefined;
    url = prompt
      ? url + (refuses ? "/abort" : "")
      : new URL(response.headers.get("location"), url).href;
  }
}

/** Gives a function that runs a command which signs in, and has `visit` follow the address that it opens. */
export function useBrowser(home) {
  const opened = `${home.scratch}/opened`;
  home.file("bin/xdg-open", `#!/bin/sh\necho "$1" >${opened}.new && mv ${opened}.new ${opened}\n`, {
    mode: 0o755,
  });
  home.env.PATH = `${home.scratch}/bin:${home.env.PATH}`;

  return async (args, { visit = browse, input } = {}) => {
    fs.rmSync(opened, { force: true });
    const command = home.cli(...args, { input });
    await until(() => fs.existsSync(opened), "the browser is opened");
    const url = fs.readFileSync(opened, "utf8").trim();
    const page = await visit(url);
    return { url, page, ...(await command) };
  };
}
