import assert from "node:assert/strict";
import path from "node:path";
import { test } from "node:test";
import { Cron } from "croner";
import fc from "fast-check";
import { BUILD, Home, execute } from "../../../tests/e2e/support/home.js";

const HOUR = 3_600_000;

/** Each with a day on which its clocks change, or would elsewhere. */
const CHANGES = [
  ["UTC", "2024-02-29"],
  ["Asia/Kathmandu", "2023-12-31"],
  ["America/New_York", "2024-03-10"],
  ["America/New_York", "2024-11-03"],
  ["America/St_Johns", "2023-11-05"],
  ["America/Havana", "2023-03-12"],
  ["America/Santiago", "2023-04-02"],
  ["Europe/Berlin", "2024-03-31"],
  ["Europe/Berlin", "2041-10-27"],
  ["Europe/Dublin", "2023-10-29"],
  ["Australia/Lord_Howe", "2023-10-01"],
  ["Pacific/Chatham", "2024-04-07"],
];

function field(min, max, names = []) {
  const value = fc.integer({ min, max });
  const step = fc.integer({ min: 1, max: max - min });
  const range = fc.tuple(value, value).map((ends) => ends.sort((a, b) => a - b).join("-"));
  const item = fc.oneof(
    value.map(String),
    value.map((n) => names[n - min] ?? `${n}`),
    range,
    fc.tuple(range, step).map((parts) => parts.join("/")),
  );
  return fc.oneof(
    fc.constant("*"),
    step.map((n) => `*/${n}`),
    fc.array(item, { minLength: 1, maxLength: 3 }).map(String),
  );
}

const often = (arbitrary) => fc.oneof(fc.constant("*"), arbitrary);
const CASE = fc.record({
  fields: fc.tuple(
    field(0, 59),
    field(0, 23),
    often(field(1, 31)),
    often(field(1, 12, "JAN feb Mar apr may jun jul aug sep oct nov dec".split(" "))),
    often(field(0, 7, "sun MON tue Wed thu fri sat".split(" "))),
  ),
  change: fc.constantFrom(...CHANGES),
  seconds: fc.oneof(fc.integer({ min: -86_400, max: 43_200 }), fc.integer({ min: 0, max: 2e7 })),
});

// croner makes a formatter for each conversion, which would take most of the time.
const formats = new Map();
Intl.DateTimeFormat = new Proxy(Intl.DateTimeFormat, {
  construct(Format, args) {
    const key = JSON.stringify(args);
    return formats.get(key) ?? formats.set(key, new Format(...args)).get(key);
  },
});

const offsetAt = (timeZone, time) =>
  new Intl.DateTimeFormat("en", { timeZone, timeZoneName: "longOffset" })
    .format(time)
    .split(" ")
    .at(-1);

test("firing times agree with croner on 5,000 expressions", async (t) => {
  const cases = fc
    .sample(CASE, { seed: 6, numRuns: 5000, unbiased: true })
    .map(({ fields, change: [zone, day], seconds }) => ({
      cron: fields.join(" "),
      zone,
      from: Date.parse(day) / 1000 + seconds,
    }));
  const input = cases.map(({ cron, zone, from }) => `${cron}|${zone}|${from}\n`).join("");
  const { status, stdout, stderr } = await execute(path.join(BUILD, "tests/unit/cron-times"), [], {
    input,
  });
  assert.equal(status, 0, stderr);

  const lines = stdout.split("\n");
  const counts = { agreed: 0, acrossChange: 0, excused: 0 };
  for (const [i, { cron, zone, from }] of cases.entries()) {
    const reference = new Cron(cron, { timezone: zone });
    const ours = lines[i].split(" ").filter(Boolean);
    const isNearChange = (time) => offsetAt(zone, time - HOUR - 1) !== offsetAt(zone, time + HOUR);
    let after = from * 1000;
    if (ours.length === 0) {
      assert.equal(reference.nextRun(new Date(after)), null, cron);
    }

    for (const time of ours.map((seconds) => seconds * 1000)) {
      const expected = reference.nextRun(new Date(after))?.getTime();
      if (expected === time) {
        counts.agreed++;
        counts.acrossChange += offsetAt(zone, after) !== offsetAt(zone, time);
      } else {
        // A fixed time that is skipped or repeated has a rule of its own, which the next test has.
        const [a, b, c] = [after, time, expected ?? 0].map((ms) => new Date(ms).toISOString());
        assert.ok(
          !cron.split(" ")[1].startsWith("*") && isNearChange(Math.min(time, expected)),
          `"${cron}" in ${zone} after ${a}: ${b}, and croner has ${c}`,
        );
        counts.excused++;
      }
      after = time;
    }
  }
  t.diagnostic(JSON.stringify(counts));
  assert.ok(counts.excused < counts.agreed / 100 && counts.acrossChange > 300);
});

test("schedule next follows the rules for days and for daylight saving", async (t) => {
  const home = Home.for(t);
  const SPRING = ["America/New_York", "2024-03-10T01:15:00"];
  const AUTUMN = ["America/New_York", "2024-11-03T00:45:00"];
  for (const [cron, [zone, from], expected] of [
    ["30 2 * * *", SPRING, "03-10T03:00-04:00 03-11T02:30-04:00"],
    ["0,30 2,3 * * *", SPRING, "03-10T03:00-04:00 03-10T03:30-04:00 03-11T02:00-04:00"],
    ["30 * * * *", SPRING, "03-10T01:30-05:00 03-10T03:30-04:00"],
    ["30 */2 * * *", SPRING, "03-10T04:30-04:00"],
    ["30 1 * * *", AUTUMN, "11-03T01:30-04:00 11-04T01:30-05:00"],
    ["*/30 1 * * *", AUTUMN, "11-03T01:00-04:00 11-03T01:30-04:00 11-04T01:00-05:00"],
    ["30 1 * * *", ["America/New_York", "2024-11-03T01:10:00-05:00"], "11-04T01:30-05:00"],
    ["30 * * * *", AUTUMN, "11-03T01:30-04:00 11-03T01:30-05:00 11-03T02:30-05:00"],
    ["0 0-23 * * *", AUTUMN, "11-03T01:00-04:00 11-03T01:00-05:00"],
    ["@daily", ["America/Havana", "2024-03-09"], "03-10T01:00-04:00 03-11T00:00-04:00"],
    ["15 2 * * *", ["Australia/Lord_Howe", "2024-10-06"], "10-06T02:30+11:00 10-07T02:15+11:00"],
    ["0 9 * * *", ["Pacific/Apia", "2011-12-29T12:00:00"], "12-31T00:00+14:00 12-31T09:00+14:00"],
    ["0 0 13 * friday", ["UTC", "2024-02-08"], "02-09T00:00+00:00 02-13T00:00+00:00"],
    ["0 0 * * sat-sun", ["UTC", "2024-02-08"], "02-10T00:00+00:00 02-11T00:00+00:00"],
    ["50/5 0 29 2 *", ["UTC", "2097-01-01"], "02-29T00:50+00:00 02-29T00:55+00:00"],
  ]) {
    const count = `${expected.split(" ").length}`;
    const out = await home.ok(
      "schedule",
      "next",
      cron,
      "--tz",
      zone,
      "--from",
      from,
      "--count",
      count,
    );
    assert.equal(
      out
        .replace(/^\d{4}-(.{11}):00/gm, "$1")
        .trim()
        .replaceAll("\n", " "),
      expected,
      cron,
    );
  }
});

test("a wrong expression, zone or time is refused by name", async (t) => {
  const home = Home.for(t, { env: { TZ: "Asia/Tokyo" } });
  for (const [args, pattern] of [
    [["60 * * * *"], /minute field.*"60".*0 to 59/],
    [["*/90 * * * *"], /minute field.*step from 1 to 60/],
    [["1,,2 * * * *"], /minute field.*lacks a value/],
    [["* 22-2 * * *"], /hour field.*backwards/],
    [["* * L * *"], /day of month field/],
    [["0 0 30 feb *"], /day of month field.*never fire/],
    [["* * * 0 *"], /the month field.*such as jan/],
    [["* * * * mon#2"], /day of week field/],
    [["0 0 9 * * *"], /needs 5 fields, and has 6/],
    [[""], /has 0/],
    [["@reboot"], /short forms/],
    ...["Mars/Olympus", "CET1", "+02:00", "Europe", "localtime", "/etc/localtime", ""].map(
      (zone) => [["@daily", "--tz", zone], /timezone .* is unknown/],
    ),
    [["@daily", "--from", "soon"], /"soon" is not a time/],
    [["@daily", "--count", "0"], /count/],
  ]) {
    const { status, stderr } = await home.cli("schedule", "next", ...args);
    assert.equal(status, 1, `${args}`);
    assert.match(stderr, /^invalid_arguments: /);
    assert.match(stderr, pattern);
  }

  assert.deepEqual(
    await home.json("schedule", "next", "0 0 30 feb mon", "--from", "2030-01-01", "--count", "1"),
    { timezone: "Asia/Tokyo", nextRuns: ["2030-02-04T00:00:00+09:00"] },
  );
});
