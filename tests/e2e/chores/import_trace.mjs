import { AsyncLocalStorage } from "node:async_hooks";
import { Console } from "node:console";
import process from "node:process";
import { Writable } from "node:stream";
import { format, stripVTControlCharacters } from "node:util";

export const metadata = {
  name: "import_trace",
  description: "Imports batches side by side and tags each log line with its batch",
};

export async function main({
  batches = { january: ["12", "x", "30"], february: ["\u001b[32m7\u001b[0m", "8.5"] },
} = {}) {
  const lines = [];
  const logger = new Console(
    new Writable({
      write(chunk, _encoding, done) {
        lines.push(chunk.toString().trimEnd());
        done();
      },
    }),
  );
  const context = new AsyncLocalStorage();
  const read = async (raw) => {
    await new Promise((resolve) => process.nextTick(resolve));
    const value = Number(stripVTControlCharacters(raw));
    logger.log("[%s] read %f", context.getStore(), value);
    return value || 0;
  };
  const totals = await Promise.all(
    Object.entries(batches).map(([name, rows]) =>
      context.run(name, async () => {
        const values = await Array.fromAsync(rows, read);
        return format(
          "%s=%d",
          context.getStore(),
          values.reduce((a, b) => a + b),
        );
      }),
    ),
  );
  return { totals, lines };
}
