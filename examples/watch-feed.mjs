// Try: sunaba install examples/watch-feed.mjs
//      sunaba schedule add watch_feed @hourly --args '{"url": "https://example.com/feed.xml"}'

import { load } from "cheerio";
import { tool } from "@deeptask/sandbox";

export const metadata = {
  name: "watch_feed",
  description: "Notifies you of new entries in an RSS or Atom feed on example.com",
  networkEnabled: true,
  domainsAllowed: ["example.com"],
  inputSchema: { properties: { url: { type: "string", format: "uri" } }, required: ["url"] },
};

/** @param {{url: string}} input */
export async function main({ url }) {
  const response = await fetch(url);
  const $ = load(await response.text(), { xml: true });
  if (!response.ok || $("channel, feed").length === 0) {
    throw new Error(`${url} gave no feed (status ${response.status}).`);
  }

  const entries = $("item, entry")
    .toArray()
    .map((entry) => ({
      id: $(entry).children("guid, id, link, title").text(),
      title: $(entry).children("title").text(),
    }));

  // At the first look, nothing is new.
  const ids = entries.map(({ id }) => id);
  const seen = new Set((await tool.state.get(url)) ?? ids);
  const titles = entries.filter(({ id }) => !seen.has(id)).map(({ title }) => title);
  await tool.state.set(url, ids);
  if (titles.length > 0) {
    tool.notify(`${titles.length} new`, titles.join("\n"));
  }
  return { titles };
}
