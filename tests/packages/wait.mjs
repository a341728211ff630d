import { readdir } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";

export const metadata = { name: "wait", fsEnabled: true };

export async function main() {
  while (!(await readdir("/Temp")).includes("go")) {
    await sleep(100);
  }
  return "It went on.";
}
