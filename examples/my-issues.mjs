// Try: sunaba account add github --host api.github.com
//      sunaba run examples/my-issues.mjs

export const metadata = {
  name: "my_issues",
  description: "Lists the open GitHub issues and pull requests that are assigned to the user",
  accounts: ["github"],
};

export async function main() {
  /** @type {{title: string, html_url: string}[]} */
  const issues = [];
  /** @type {string | undefined} */
  let url = "https://api.github.com/issues?per_page=100";

  while (url !== undefined) {
    /** @type {Response} */
    const response = await fetch(url);
    if (!response.ok) {
      throw new Error(`HTTP ${response.status}: ${await response.text()}`);
    }
    issues.push(...(await response.json()));
    url = response.headers.get("link")?.match(/<([^>]*)>; rel="next"/)?.[1];
  }
  return { issues: issues.map(({ title, html_url: link }) => ({ title, link })) };
}
