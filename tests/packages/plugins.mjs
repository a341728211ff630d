// One method of each plugin.

import { archive, audio, browser, document, image, model, tool, video } from "@deeptask/sandbox";

export const metadata = {
  name: "plugins",
  fsWriteEnabled: true,
  networkEnabled: true,
  domainsAllowed: ["127.0.0.1:8471"],
  capabilities: ["default", "browser"],
  memoryLimit: 512,
  settingsSchema: { properties: { key: { type: "string", format: "password" } } },
};

function ok({ isError, message, data, files }) {
  if (isError) {
    throw new Error(message);
  }
  return { ...data, file: files[0] };
}

/** A second of silence. */
function makeWav() {
  const wav = Buffer.alloc(44 + 16_000);
  wav.write("RIFF....WAVEfmt ");
  wav.write("data", 36);
  [
    [4, wav.length - 8],
    [16, 16],
    [20, 0x10001],
    [24, 8000],
    [28, 16_000],
    [32, 0x100002],
    [40, 16_000],
  ].forEach(([at, value]) => wav.writeUInt32LE(value, at));
  return wav;
}

export async function main() {
  const page = browser.getPage();
  await page.goto("http://127.0.0.1:8471/");
  const pdf = ok(await document.convert({ input: Buffer.from("Sand"), format: "pdf" })).file;
  const small = ok(await image.resize({ input: await page.screenshot(), width: 8 }));
  const zip = ok(await archive.compress({ inputs: [pdf] })).file;
  const refused = await model.embed({
    baseUrl: "http://127.0.0.1:8471/v1",
    model: "m",
    texts: ["a"],
  });
  tool.notify("Done");

  return {
    text: ok(await document.extractText({ input: pdf })).text.trim(),
    title: await page.title(),
    width: small.width,
    sound: Math.round(ok(await audio.convert({ input: makeWav(), format: "mp3" })).duration),
    video: Math.round(
      ok(await video.fromImages({ inputs: [small.file], duration: 1, width: 64, height: 64 }))
        .duration,
    ),
    entries: ok(await archive.list({ input: zip })).entries.length,
    model: /\b(404|501)\b/.test(refused.message),
    key: tool.self.settings.key.length,
  };
}
