import * as cheerio from "cheerio";

export const metadata = {
  name: "newsletter_prepare",
  description: "Prepares an HTML newsletter for sending",
};

const sample = `<h1>Spring&nbsp;news</h1><script>track()</script>
<p class="lead" onclick="go()">See <a href="/sale?x=1#top">the sale</a> &amp; more
<p><img src="img/a b.png"><a href="mailto:help@example.com">Write to us</a>`;

export async function main({
  html = sample,
  base = "https://example.com/news/",
  campaign = "spring 25",
} = {}) {
  const $ = cheerio.load(html, null, false);
  $("script").remove();
  $("[onclick]").removeAttr("onclick");
  $(".lead").css("font-size", "18px").removeClass("lead");
  $("img:not([alt])")
    .attr("alt", "")
    .attr("src", (_, src) => new URL(src, base).href);
  const links = $("a[href]:not([href^='mailto:'])")
    .toArray()
    .map((a) => {
      const url = new URL($(a).attr("href"), base);
      url.searchParams.set("utm_campaign", campaign);
      $(a).attr("href", url.href);
      return url;
    });
  console.log("First link:", links[0]);
  return { html: $.html(), text: $.root().text().replace(/\s+/g, " "), links: links.map(String) };
}
