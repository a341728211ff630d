// mock-stdio.js OPTIONS: the mock as a program. `atProbe` is what it does at server/discover.

import fs from "node:fs";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { Mock } from "./mock.js";

const options = JSON.parse(process.argv[2]);
const write = (text) => process.stdout.write(`${text}\n`);
const mock = new Mock(options, (message) => write(JSON.stringify({ jsonrpc: "2.0", ...message })));

fs.appendFileSync("starts", "x");
write("The mock is listening. This line is not JSON.");
while (options.waitsFor && !fs.existsSync(options.waitsFor)) {
  await sleep(20);
}
await sleep(options.startMs ?? 0);

createInterface(process.stdin).on("line", (line) => {
  const message = JSON.parse(line);
  if (options.notesLines) {
    fs.appendFileSync("lines", `${line}\n`);
  }
  const quirk = message.method === "server/discover" && options.atProbe;
  if (quirk === "exits") {
    process.exit(1);
  } else if (quirk !== "is silent") {
    mock.receive(message, write);
  }
});
