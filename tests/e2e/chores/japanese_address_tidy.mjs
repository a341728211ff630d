export const metadata = {
  name: "japanese_address_tidy",
  description: "Normalizes a Japanese mailing list and sorts it by reading",
};

const toHiragana = (text) =>
  text.replace(/[ァ-ヶ]/g, (c) => String.fromCodePoint(c.codePointAt(0) - 0x60));

export async function main({
  rows = [
    ["ﾐﾎﾝｼｮｳｼﾞ", "〒１０００００１　東京都見本区１－２－３", 1280000],
    ["ｻﾝﾌﾟﾙﾃﾞﾝｷ", "530-0001 大阪府例示市４ー５", 45000],
    ["ガクシュウシャ", "〒060-0001 北海道仮名町⑥", 320000000],
  ],
  sent = "2025-05-01T00:00:00+09:00",
} = {}) {
  const yen = new Intl.NumberFormat("ja-JP", { notation: "compact" });
  const list = rows.map(([name, address, sales]) => {
    const clean = address.normalize("NFKC").replace(/(?<=\d)[ー−](?=\d)/g, "-");
    const [, a, b, prefecture, rest] = clean.match(
      /(\d{3})-?(\d{4})\s*(\p{Script=Han}{2,3}[都道府県])(.*)/u,
    );
    return {
      reading: toHiragana(name.normalize("NFKC")),
      zip: `${a}-${b}`,
      prefecture,
      rest,
      sales: `${yen.format(sales)}円`,
    };
  });
  list.sort((a, b) => a.reading.localeCompare(b.reading, "ja"));
  console.table(list);
  return {
    list,
    dated: new Date(sent).toLocaleDateString("ja-JP-u-ca-japanese", {
      dateStyle: "long",
      timeZone: "Asia/Tokyo",
    }),
  };
}
