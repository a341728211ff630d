import { StringDecoder } from "string_decoder";

export const metadata = {
  name: "subtitle_shift",
  description: "Shifts the cues of a UTF-16 subtitle file that arrives in pieces",
};

const sample = `1
00:00:58,900 --> 00:01:01,250
こんにちは 🎬

2
00:59:59,000 --> 01:00:02,000
<i>The end</i>`;

export async function main({ srt = sample, shiftMs = 1500 } = {}) {
  const bytes = Buffer.from(srt, "utf16le");
  const decoder = new StringDecoder("utf16le");
  let text = "";
  for (let at = 0; at < bytes.length; at += 7) {
    text += decoder.write(bytes.subarray(at, at + 7));
  }
  text += decoder.end();
  const shifted = text.replace(/(\d\d):(\d\d):(\d\d),(\d{3})/g, (_, h, m, s, ms) =>
    new Date(Date.UTC(1970, 0, 1, h, m, s, Number(ms) + shiftMs)).toISOString().slice(11, 23),
  );
  const bigEndian = new TextDecoder("utf-16be").decode(Buffer.from(bytes).swap16());
  return { vtt: `WEBVTT\n\n${shifted}\n`, bytes: bytes.length, firstCue: bigEndian.split("\n")[2] };
}
