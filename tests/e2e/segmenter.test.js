// Intl.Segmenter. The texts keep to characters whose rules no recent Unicode has changed.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import fc from "fast-check";
import { Home, tool } from "./support/home.js";
import { NEEDS_NODE24, runOnNode24, testAgainstNode24 } from "./support/node24.js";

const home = new Home();
const client = await home.connect();
after(() => home.close());

const SPLIT = `
  const split = (granularity, text, locale = "en") =>
    Array.from(new Intl.Segmenter(locale, { granularity }).segment(text), ({ input, ...rest }) => rest);`;

const SNIPPETS = {
  graphemes: String.raw`
    return ["", "e\u0301a\r\n\0", "👨‍👩‍👧‍👦👍🏽🇯🇵🇫🇷🇩", "\u1112\u1161\u11ab글", "か\u3099ｶﾞ", "น้ำ"].map((text) => split("grapheme", text));`,
  words: `
    return ["Don't pay $3,000.50 for snake_case,  e.g. well-known v2 👍!", "Привет, мир", "안녕하세요 세계", "مرحبا بالعالم"].map((text) => split("word", text));`,
  "words of scripts without spaces": `
    return Object.entries({
      ja: "吾輩は猫である。名前はまだ無い。今日は東京タワーへ行きました。コンピューターを使っています。",
      zh: "我们今天去北京大学学习中文。",
      th: "วันนี้อากาศดีมาก ฉันชอบกินข้าวผัด",
    }).flatMap(([locale, text]) => [split("word", text, locale), split("word", text)]);`,
  sentences: String.raw`
    return [split("sentence", 'It costs 3.5 yen, i.e. little. "Really?" Yes!\nNext'), split("sentence", "晴れ。雨？はい", "ja"),
      split("sentence", "Τι; Ναι.", "el"), split("sentence", "Τι; Ναι."), split("sentence", "Mr. Smith left.", "en-u-ss-standard")];`,
  "lone surrogates keep their places": String.raw`
    return ["grapheme", "word", "sentence"].map((granularity) => split(granularity, "a\ud800b \udc00\ud83d😀. C\ud83d"));`,
  "containing() finds the segment around a position": `
    const segments = new Intl.Segmenter("en", { granularity: "word" }).segment("ab 😀 cd");
    return [-1, -0.5, 0, 1.9, "2", 3, 4, 7, 8, NaN, undefined, null, Infinity, 1n].map((at) => attempt(() => segments.containing(at)));`,
  "iterators do not disturb each other": `
    const segmenter = new Intl.Segmenter();
    const segments = segmenter.segment("ab");
    const [first, second, other] = [segments, segments, segmenter.segment(12)].map((each) => each[Symbol.iterator]());
    return [[first, other, first, second, first, first, other].map((iterator) => iterator.next()), [...first], [...second], [...segmenter.segment()].length,
      [segmenter, segments, first].map(String), segments.constructor.name, Intl.Segmenter.name, Intl.Segmenter.length];`,
  "locales and options": `
    return [["ja-JP-u-ca-japanese", ["tlh", "de-ch"], "en-XX", "zh-Hant-TW", new Intl.Locale("th")].map((locales) => new Intl.Segmenter(locales).resolvedOptions()),
      new Intl.Segmenter("fr", { granularity: "sentence", localeMatcher: "lookup" }).resolvedOptions(),
      Intl.Segmenter.supportedLocalesOf(["JA-jp", "tlh", "th"]), Intl.Segmenter.supportedLocalesOf()];`,
  "bad arguments": `
    const { Segmenter } = Intl;
    const messageOf = (options) => { try { new Segmenter("en", options); } catch (error) { return String(error); } };
    return [messageOf({ granularity: "line" }), messageOf({ granularity: null }), messageOf({ localeMatcher: "any" }),
      ...[() => Segmenter(), () => new Segmenter("x_y"), () => new Segmenter(null), () => new Segmenter("en", null), () => new Segmenter("en", "word"),
        () => new Segmenter().segment(Symbol()), () => Segmenter.prototype.segment.call({}, ""), () => Segmenter.supportedLocalesOf("x_y")].map(attempt)];`,
};

testAgainstNode24(client, SNIPPETS, SPLIT);

test("random texts split as on Node", NEEDS_NODE24, async () => {
  const unit = fc.constantFrom(..."aB1 .,'?\r\n\u0301\u200d😀🇯猫はカ", "\ud800", "\udc00");
  const texts = fc.sample(fc.string({ unit, maxLength: 20 }), { seed: 1, numRuns: 200 });
  const source = tool(
    `return ${JSON.stringify(texts)}.map((text) => ["grapheme", "word", "sentence"].map((granularity) =>
      split(granularity, text).map(({ index }) => index).join()));`,
    undefined,
    SPLIT,
  );
  assert.deepEqual(await client.value(source), await runOnNode24(source));
});

test("a long text can be walked, and searched from its end", async () => {
  const source = tool(`
    const text = "The cat sat. 猫が好き。".repeat(30000);
    return ["grapheme", "word", "sentence"].map((granularity) => {
      const segments = new Intl.Segmenter("ja", { granularity }).segment(text);
      let forwards = 0, backwards = 0;
      for (const _ of segments) forwards++;
      for (let end = text.length; end > 0; end = segments.containing(end - 1).index) backwards++;
      return [forwards / 30000, backwards / 30000];
    });`);
  assert.deepEqual(await client.value(source), [
    [18, 18],
    [11, 11],
    [2, 2],
  ]);
});
