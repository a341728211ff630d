export const metadata = {
  name: "sitemap_build",
  description: "Builds a sitemap from page files and their query options",
};

export async function main({
  site = "https://bücher.example.com",
  pages = [
    { file: "content/index.md" },
    { file: "content/shop/../guides/お茶.md", query: { lang: ["ja", "en"], q: "a&b c" } },
    { file: "content/drafts/new.md" },
  ],
} = {}) {
  const { posix } = await import("path");
  const { default: querystring } = await import("node:querystring");
  const { domainToUnicode, format, pathToFileURL } = await import("url");
  const { XMLBuilder } = await import("fast-xml-parser");
  const urls = pages
    .filter(({ file }) => !posix.matchesGlob(file, "**/drafts/*"))
    .map(({ file, query }) => {
      const url = new URL(
        posix.relative("/content", `/${file}`).replace(/(index)?\.md$/, ""),
        site,
      );
      url.search = querystring.stringify(query);
      return url;
    });
  const xml = new XMLBuilder({ format: true }).build({
    urlset: { url: urls.map((url) => ({ loc: url.href })) },
  });
  return {
    xml,
    host: domainToUnicode(urls[0].hostname),
    readable: urls.map((url) => decodeURI(format(url, { unicode: true, search: false }))),
    query: { ...querystring.parse(urls[1].search.slice(1)) },
    preview: pathToFileURL("/site/page #1.html").href,
  };
}
