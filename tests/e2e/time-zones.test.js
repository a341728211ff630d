// A tool's clock follows the system's tz database, as zdump reads it.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { test } from "node:test";
import { Home, tool } from "./support/home.js";

const DATABASE = "/usr/share/zoneinfo";
const run = (program, args, env) =>
  execFileSync(program, args, {
    encoding: "utf8",
    maxBuffer: 1 << 26,
    env: { PATH: `${process.env.PATH}:/usr/sbin`, ...env },
  });

const toSeconds = (digits) =>
  digits.match(/\d\d/g).reduce((sum, pair, i) => sum + pair * 60 ** (2 - i), 0);

/** The offsets of a zone before and at each change, as [time, offset] in seconds. */
function readOffsets(zone, [from, to], env) {
  const lines = run("zdump", ["-i", "-c", `${from},${to}`, zone], env)
    .trim()
    .split("\n");
  const points = [];
  for (const [date, time, written] of lines.slice(1).map((line) => line.split("\t"))) {
    const offset = (written[0] === "-" ? -1 : 1) * toSeconds(written) || 0;
    if (date === "-") {
      points.push([Date.UTC(from, 0, 2) / 1000, offset]);
    } else {
      const start = Date.parse(date) / 1000 + toSeconds(time) - offset;
      points.push([start - 1, points.at(-1)[1]], [start, offset]);
    }
  }
  return [...points, [Date.UTC(to - 1, 11, 30) / 1000, points.at(-1)[1]]];
}

/** Gives the first point of each zone at which Intl is wrong. */
const INTL = tool(
  `return Object.entries(input.zones).flatMap(([timeZone, points]) => {
    const options = { dateStyle: "short", timeStyle: "medium" };
    const [there, utc] = [timeZone, "UTC"].map((timeZone) => new Intl.DateTimeFormat("sv", { ...options, timeZone }));
    const wrong = points.find(([time, offset]) => there.format(time * 1000) !== utc.format((time + offset) * 1000));
    return wrong ? [[timeZone, utc.format(wrong[0] * 1000), wrong[1], there.format(wrong[0] * 1000)].join(" ")] : [];
  });`,
  { cpuThreshold: 100, defaultTimeout: 120_000 },
);

/** Gives the points at which Date or toLocaleString is wrong in the sandbox's own zone. */
const LOCAL = tool(`return input.points.filter(([time, offset]) => {
  const [date, shifted] = [new Date(time * 1000), new Date((time + offset) * 1000)];
  const fields = ["FullYear", "Month", "Date", "Hours", "Minutes", "Seconds"];
  const rebuilt = new Date(...fields.map((field) => shifted["getUTC" + field]()));
  return [date, rebuilt].some((each) => fields.some((field) => each["get" + field]() !== shifted["getUTC" + field]())) ||
    date.toLocaleString("sv") !== shifted.toLocaleString("sv", { timeZone: "UTC" });
});`);

test("Intl has the system's rules for every zone, from 1880 to 2050", async (t) => {
  const client = await Home.for(t).connect();
  const catalogue = fs.readFileSync(path.join(DATABASE, "tzdata.zi"), "utf8");
  const zones = {};
  for (const [, name] of catalogue.matchAll(/^Z (?!Factory)(\S+)/gm)) {
    if (fs.existsSync(path.join(DATABASE, name))) {
      zones[name] = readOffsets(name, [1880, 2050]);
    }
  }

  // The engine has its own idea of what an old name, such as "Iceland", stands for. The database
  // links only zones that agree since 1970.
  for (const [, target, name] of catalogue.matchAll(/^L (\S+) (\S+)/gm)) {
    zones[name] = zones[target].filter(([time]) => time > 0);
  }

  assert.ok(Object.keys(zones).length > 500);
  assert.deepEqual(await client.value(INTL, { arguments: { zones }, waitMs: 50_000 }), []);
});

test("Date and toLocaleString have them in the user's zone", async (t) => {
  const zones = ["Asia/Almaty", "America/Asuncion", "America/Nuuk", "Europe/Dublin", "Asia/Gaza"];
  const short = ["Iran", "CET", "UTC"].filter((name) => fs.existsSync(path.join(DATABASE, name)));
  for (const TZ of [...zones, ...short]) {
    const client = await Home.for(t, { env: { TZ } }).connect();
    const points = readOffsets(TZ, [1900, 2040]);
    assert.deepEqual(await client.value(LOCAL, { arguments: { points } }), [], TZ);
  }
});

test("zones keep their names, in summer and in winter", async (t) => {
  const client = await Home.for(t).connect();
  const source = tool(`
    const name = (timeZone, date, timeZoneName) => new Intl.DateTimeFormat("en-GB", { timeZone, timeZoneName }).formatToParts(new Date(date)).at(-1).value;
    return [["Europe/Dublin", "Europe/Berlin", "Australia/Sydney"].flatMap((zone) => ["2024-01-15", "2024-07-15", "2090-07-15"].map((date) => name(zone, date, "long"))),
      name("Asia/Tokyo", "2024-01-15", "shortGeneric"), new Intl.DateTimeFormat("en", { timeZone: "us/eastern" }).resolvedOptions().timeZone];`);
  assert.deepEqual(await client.value(source), [
    [
      ...["Greenwich Mean Time", "Irish Standard Time", "Irish Standard Time"],
      ...["Standard", "Summer", "Summer"].map((season) => `Central European ${season} Time`),
      ...["Daylight", "Standard", "Standard"].map((season) => `Australian Eastern ${season} Time`),
    ],
    "Japan Time",
    "America/New_York",
  ]);
});

test("an upgrade of the rules reaches the next run, also with a zone that is new", async (t) => {
  const TZDIR = fs.mkdtempSync(path.join(os.tmpdir(), "sunaba-zones-"));
  t.after(() => fs.rmSync(TZDIR, { recursive: true }));
  function install(rules) {
    const catalogue = path.join(TZDIR, "tzdata.zi");
    fs.writeFileSync(`${catalogue}.new`, `Z Etc/UTC 0 - UTC\nL Etc/UTC UTC\n${rules}\n`);
    run("zic", ["-b", "slim", "-d", TZDIR, `${catalogue}.new`]);
    fs.renameSync(`${catalogue}.new`, catalogue);
  }

  install("Z Asia/Tokyo 9 - JST");
  const client = await Home.for(t, { env: { TZDIR, TZ: "Asia/Tokyo" } }).connect();
  const hour = tool('return new Date("2040-07-01T00:00Z").getHours();');
  assert.equal(await client.value(hour), 9);

  install(`R A 2030 ma - Mar Sun>=8 26 1 D\nR A 2030 ma - O lastSun -1 0 S
R B 2030 ma - Mar 21 24 0:30 D\nR B 2030 ma - S 21 24 0 S
Z Asia/Tokyo 9 - JST 2030\n9 A J%sT\nZ Asia/Sunaba 5:45 - LMT 2030\n-3:30 B S%sT`);
  assert.equal(await client.value(hour), 10);
  const zones = Object.fromEntries(
    ["Asia/Tokyo", "Asia/Sunaba"].map((name) => [name, readOffsets(name, [2020, 2060], { TZDIR })]),
  );
  assert.ok(zones["Asia/Sunaba"].length > 100);
  assert.deepEqual(await client.value(INTL, { arguments: { zones } }), []);
});

test("without a tz database, tools run on the engine's rules", async (t) => {
  const home = Home.for(t, { env: { TZDIR: "/nonexistent" } });
  const source = tool(
    'return +new Date(0).toLocaleString("en", { timeZone: "Asia/Tokyo", hour: "2-digit", hour12: false });',
  );
  assert.equal(await (await home.connect()).value(source), 9);
});
