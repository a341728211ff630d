// Try: sunaba run examples/page-title.mjs --args '{"url": "https://example.com"}'

export const metadata = {
  name: "page_title",
  type: "node",
  description: "Reads the title of a page on example.com",
  networkEnabled: true,
  domainsAllowed: ["example.com"],
  defaultTimeout: 30000,
  inputSchema: { properties: { url: { type: "string", format: "uri" } }, required: ["url"] },
};

/** @param {{url: string}} input */
export async function main({ url }) {
  const response = await fetch(url);
  if (!response.ok) {
    throw new Error(`HTTP ${response.status}`);
  }
  const title = (await response.text()).match(/<title[^>]*>(.*?)<\/title>/is)?.[1].trim() ?? "";
  return { content: [{ type: "text", text: title }], structuredContent: { title } };
}
