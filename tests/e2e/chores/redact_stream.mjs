import { TransformStream } from "node:stream/web";

export const metadata = {
  name: "redact_stream",
  description: "Masks addresses and card numbers in a compressed support chat",
};

function splitLines() {
  let rest = "";
  return new TransformStream({
    transform(chunk, controller) {
      const lines = (rest + chunk).split("\n");
      rest = lines.pop();
      lines.forEach((line) => controller.enqueue(line));
    },
    flush(controller) {
      controller.enqueue(rest);
    },
  });
}

export async function main({
  chunks = ["Write to buyer@exam", "ple.com\nCard 4242 4242 ", "4242 4242 declined\nありがとう"],
} = {}) {
  const packed = await new Response(
    ReadableStream.from(chunks)
      .pipeThrough(new TextEncoderStream())
      .pipeThrough(new CompressionStream("gzip")),
  ).blob();
  const [original, toMask] = packed
    .stream()
    .pipeThrough(new DecompressionStream("gzip"))
    .pipeThrough(new TextDecoderStream())
    .pipeThrough(splitLines())
    .tee();
  const masked = [];
  await toMask.pipeTo(
    new WritableStream({
      write(line) {
        masked.push(line.replace(/\S+(?=@)/g, "***").replace(/(?:\d{4} ){3}/g, "**** "));
      },
    }),
  );
  return { masked, originalLengths: await Array.fromAsync(original, (line) => line.length) };
}
