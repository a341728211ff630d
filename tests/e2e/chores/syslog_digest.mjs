import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import readline from "node:readline";
import { finished } from "node:stream/promises";

export const metadata = {
  name: "syslog_digest",
  description: "Counts the messages of a system log by service",
  fsWriteEnabled: true,
};

export async function main({
  year = 2025,
  lines = [
    "Mar  9 01:59:10 web cron[12]: started",
    "Mar  9 03:00:05 web mail[7]: deferred",
    "garbage",
    "Mar  9 03:10:00 web cron[13]: finished",
  ],
} = {}) {
  const root = await fs.promises.mkdtemp(path.join(os.tmpdir(), "syslog-"));
  try {
    const file = path.join(root, "messages");
    const out = fs.createWriteStream(file);
    lines.forEach((line) => out.write(`${line}\r\n`));
    await finished(out.end());
    const services = {};
    const input = fs.createReadStream(file, { highWaterMark: 16 });
    for await (const line of readline.createInterface({ input, crlfDelay: Infinity })) {
      const match = /^(\w+ +\d+) (\S+) \S+ (\w+)\[/.exec(line);
      if (!match) {
        console.warn("Skipped %o", line);
        continue;
      }
      console.count(match[3]);
      (services[match[3]] ??= []).push(new Date(`${match[1]} ${year} ${match[2]}`).toISOString());
    }
    return { bytes: out.bytesWritten, services };
  } finally {
    await fs.promises.rm(root, { recursive: true });
  }
}
