// In a network of the test's own, where it adds and removes the route to the world.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { enterPrivateNetwork } from "../../../tests/e2e/support/private-network.js";
import { ClockedHome } from "./support.js";

enterPrivateNetwork();

const route = (verb) =>
  execFileSync("ip", ["route", verb, "default", "dev", "lo"], {
    env: { PATH: `${process.env.PATH}:/usr/sbin:/sbin` },
  });

async function add(home, name, domainsAllowed) {
  await home.install("", { name, networkEnabled: true, domainsAllowed });
  return home.add(name, "0 9 * * *");
}

function start(t) {
  const home = ClockedHome.at(t, "2030-01-01T08:00:00Z");
  // NetworkManager would answer for the network outside.
  home.env.GIO_USE_NETWORK_MONITOR = "netlink";
  return home;
}

test("a missed firing waits for the network, unless its hosts are local", async (t) => {
  const home = start(t);
  const remote = await add(home, "remote", ["localhost", "example.com"]);
  const local = await add(home, "local", ["localhost:3000", "[::1]", "192.168.1.2", "nas.lan"]);

  home.setClock("2030-01-01T09:00:00Z");
  await home.ended(remote, "2030-01-01");
  await home.ended(local, "2030-01-01");

  home.setClock("2030-01-02T12:00:00Z");
  await home.ended(local, "2030-01-02");
  await home.when(remote, ({ waitingFor }) => waitingFor === "network");
  route("add");
  t.after(() => route("del"));
  await home.ended(remote, "2030-01-02");
  assert.equal((await home.runs("remote")).length, 2);
});

test("behind a proxy, where no route is needed, the wait is short", async (t) => {
  const home = start(t);
  const id = await add(home, "remote", ["*"]);
  await home.ok("config", "set", "network.proxy", "http://localhost:3128");

  for (let minute = 10; minute < 20; minute++) {
    home.setClock(`2030-01-01T12:${minute}:00Z`);
    await home.when(id, ({ waitingFor, lastRun }) => waitingFor || lastRun);
  }
  assert.equal((await home.ended(id)).status, "completed");
});
