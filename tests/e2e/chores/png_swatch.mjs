import zlib from "node:zlib";
import { Buffer } from "node:buffer";

export const metadata = {
  name: "png_swatch",
  description: "Builds a PNG colour swatch and reads its chunks back",
};

function chunk(type, data) {
  const out = Buffer.alloc(data.length + 12);
  out.writeUInt32BE(data.length);
  out.write(type, 4, "ascii");
  data.copy(out, 8);
  out.writeUInt32BE(zlib.crc32(out.subarray(4, -4)), out.length - 4);
  return out;
}

export async function main({ color = "#3366cc", size = 3 } = {}) {
  const header = Buffer.from([0, 0, 0, size, 0, 0, 0, size, 8, 2, 0, 0, 0]);
  const row = Buffer.concat([Buffer.of(0), Buffer.alloc(size * 3, color.slice(1), "hex")]);
  const png = Buffer.concat([
    Buffer.from("\x89PNG\r\n\x1a\n", "latin1"),
    chunk("IHDR", header),
    chunk("IDAT", zlib.deflateSync(Buffer.concat(Array(size).fill(row)))),
    chunk("IEND", Buffer.alloc(0)),
  ]);
  const chunks = new Map();
  for (let at = 8; at < png.length; at += png.readUInt32BE(at) + 12) {
    chunks.set(
      png.toString("ascii", at + 4, at + 8),
      png.subarray(at + 8, at + 8 + png.readUInt32BE(at)),
    );
  }
  console.log("Header of %d x %d:", size, size, chunks.get("IHDR"));
  return {
    types: [...chunks.keys()],
    start: png.toString("base64", 0, 33),
    pixels: zlib.inflateSync(chunks.get("IDAT")).toString("hex"),
  };
}
