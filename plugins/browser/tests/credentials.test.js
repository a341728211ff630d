// Which cookies are masked.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { test } from "node:test";
import { findCredentials } from "../js/credentials.js";

const find = (pair) => {
  const [, name, value] = pair.match(/^(.*?)=(.*)$/);
  return findCredentials({ name, value });
};
const JWT = "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiI0MiJ9.dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk";
const TOKEN = "k9Qz27LmXw04RbT8uVe5Hs1d";

test("ordinary values are not masked", () => {
  const pairs = `plan=active uid=100234 tz=America/Los_Angeles tz=America%2FArgentina%2FBuenos_Aires
    tz=Asia/Srednekolymsk lang=en-US lang=zh-Hant-TW lang=ja_JP.UTF-8 langs=en-GB,en;q=0.9,es-419
    seen=2026-03-14 seen=2026-03-14T09:26:53.589Z seen=2026-03-14T09:26:53+09:00 seen=14/03/2026
    seen=Sat,%2014%20Mar%202026%2009:26:53%20GMT at=1773480413 at=1773480413589 total=1299.95
    next=https://shop.test/dp/B08N5WRWNW?ref=home&page=2 next=https%3A%2F%2Fshop.test%2Forders
    next=/account/orders theme=darkMode theme=solarized-light screen=1920x1080 accent=#1a2b3c
    user=alice@example.com name=Alice%20Smith name=山田太郎さん city=Birmingham ab=variant2
    role=ADMINISTRATOR billing=monthly consent=necessary,preferences,statistics ip=192.0.2.10
    prefs={"sort":"price","perPage":50} version=v2.14.0 _ga=GA1.2.1234567890.1700000000
    session=active auth=logged_in token=undefined sid=deleted session_start=1773480413
    sort_key=price_asc token_type=Bearer auth_provider=google session=2026-03-14`;
  assert.deepEqual(
    pairs.split(/\s+/).filter((pair) => find(pair).length > 0),
    [],
  );
});

test("tokens are masked, whatever the cookie's name", () => {
  const values = `${JWT} ${TOKEN} 3f2504e0-4f89-41d3-9a0c-0305e82c3301 el4ukv0kqbvoirg7nkp4dncpk3
    1A530637289A03B07199A44E8D531427 1A530637289A03B07199A44E8D531427.node1 lit3py55t21z5v55vlm25s55
    s%3AUx9PqTkR2vB7nW4sYhE1.c2lnbmF0dXJl%2Bb2Y CfDJ8NrAkSldwD5LlG8kT1 dXNlcjoxMjM0NQ==--9f86d081884c
    alice%7C1773480413%7CaB3dE5fG7hJ9kL1m 8410293847561029384 4821-9930-1174-6652 x7Kq2m a1b2c3d4
    f00dfeed Zk3-9Qp_ ab3d-9fk2-x7q1 qhxzkwvj abc123`;
  for (const value of values.split(/\s+/)) {
    assert.ok(find(`c=${value}`).includes(value), value);
  }
});

test("a credential's name is enough for a value that looks plain", () => {
  const pairs = `sessionid=48213377 PHPSESSID=opensesame connect.sid=banana-split XSRF-TOKEN=letmein
    password=correcthorse api_key=mysecret remember_me=alice:100234`;
  for (const pair of pairs.split(/\s+/)) {
    assert.deepEqual(find(pair)[0], pair.split("=")[1]);
  }
});

test("a token is also masked as a tool would take it out of its cookie", () => {
  for (const [pair, token] of [
    [`c="${TOKEN}"`, TOKEN],
    [`c=s%3A${TOKEN}.c2lnbmF0dXJl`, TOKEN],
    [`c=user=alice&token=${TOKEN}`, TOKEN],
    [`c=${encodeURIComponent(JSON.stringify({ access_token: JWT, plan: "enterprise" }))}`, JWT],
    [`next=https://a.test/reset?code=${TOKEN}`, TOKEN],
  ]) {
    assert.ok(find(pair).includes(token), pair);
    assert.ok(!find(pair).some((text) => ["alice", "enterprise"].includes(text)), pair);
  }
});

test("random tokens are not taken for words", () => {
  for (const [encoding, length, mostMissed] of [
    ["hex", 32, 0],
    ["base64url", 22, 0],
    ["base64", 16, 2],
    ["base64url", 8, 100],
  ]) {
    const missed = Array.from({ length: 10_000 }, (_, seed) =>
      createHash("sha256").update(`${seed}`).digest(encoding).slice(0, length),
    ).filter((value) => find(`c=${value}`).length === 0);
    assert.ok(missed.length <= mostMissed, `${missed.length} ${missed.slice(0, 20)}`);
  }
});
