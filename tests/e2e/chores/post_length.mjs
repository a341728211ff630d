export const metadata = {
  name: "post_length",
  description: "Measures social posts and shortens them without breaking emoji",
};

const graphemes = new Intl.Segmenter("en", { granularity: "grapheme" });
const words = new Intl.Segmenter("en", { granularity: "word" });

export async function main({
  posts = ["Family day 👨‍👩‍👧 at the cafe\u0301, don't miss it!", "🇯🇵🇫🇷 Prices from 3.50 👍🏽 #sale"],
  limit = 12,
} = {}) {
  const report = posts.map((post) => {
    const short = Iterator.from(graphemes.segment(post))
      .take(limit)
      .reduce((text, s) => text + s.segment, "");
    const buffer = new Uint8Array(limit + 2);
    return {
      units: post.length,
      graphemes: [...graphemes.segment(post)].length,
      words: [...words.segment(post)].filter((s) => s.isWordLike).map((s) => s.segment),
      short,
      naive: post.slice(0, limit).toWellFormed(),
      fitsInField: new TextEncoder().encodeInto(post, buffer),
      bytes: new Blob([post]).size,
    };
  });
  return { report };
}
