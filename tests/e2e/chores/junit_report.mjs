import { XMLBuilder, XMLParser, XMLValidator } from "fast-xml-parser";

export const metadata = {
  name: "junit_report",
  description: "Summarizes a JUnit report and writes its failures as XML",
};

const sample = `<?xml version="1.0"?>
<testsuite name="cart">
  <testcase name="adds &amp; removes" time="0.12"/>
  <testcase name="discount" time="1.5"><failure><![CDATA[want 9 < 10]]></failure></testcase>
  <testcase name="gift wrap" time="0"><skipped/></testcase>
</testsuite>`;

export async function main({ xml = sample } = {}) {
  const options = { ignoreAttributes: false, parseAttributeValue: true };
  const parser = new XMLParser({ ...options, isArray: (name) => name === "testcase" });
  const cases = parser.parse(xml).testsuite.testcase;
  const groups = Map.groupBy(cases, (c) =>
    "failure" in c ? "failed" : "skipped" in c ? "skipped" : "passed",
  );
  const builder = new XMLBuilder({ ...options, format: true });
  return {
    counts: Object.fromEntries(groups.entries().map(([key, list]) => [key, list.length])),
    seconds: cases.reduce((sum, c) => sum + c["@_time"], 0).toFixed(2),
    failures: builder.build({ failures: { testcase: groups.get("failed") } }),
    ifTruncated: XMLValidator.validate(xml.slice(0, -12)).err,
  };
}
