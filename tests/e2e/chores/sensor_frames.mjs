export const metadata = {
  name: "sensor_frames",
  description: "Decodes binary frames from a temperature logger",
};

function* frames(bytes) {
  for (let at = 0; at < bytes.length; at += 15) {
    const view = new DataView(bytes.buffer, bytes.byteOffset + at, 15);
    yield {
      at: new Date(Number(view.getBigUint64(0))),
      celsius: view.getInt16(8, true) / 100,
      volts: Number(view.getFloat32(10).toFixed(2)),
      flags: view.getUint8(14),
    };
  }
}

export async function main({
  hex = "000001941f297c00 6608 40533333 05 000001941f2a6660 f3fd 40466666 02",
} = {}) {
  const bytes = Buffer.from(hex.replaceAll(" ", ""), "hex");
  const readings = frames(bytes).toArray();
  let truncated;
  try {
    bytes.readDoubleBE(bytes.length - 2);
  } catch (error) {
    truncated = { name: error.name, code: error.code };
  }
  console.log(
    readings,
    Int16Array.from(readings, (r) => r.celsius * 100),
    bytes.readBigUInt64BE(),
  );
  return {
    readings: readings.map((r) => ({
      ...r,
      at: r.at.toISOString(),
      flags: r.flags.toString(2).padStart(4, "0"),
    })),
    lastFrost: readings.findLastIndex((r) => r.celsius < 0),
    truncated,
  };
}
