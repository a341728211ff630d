// A screen on which a test plays the person.

import { execFileSync, spawn } from "node:child_process";
import { randomBytes, randomInt } from "node:crypto";
import { once } from "node:events";
import { hostname } from "node:os";

/** An entry of an X authority file, for a local display. */
function writeAuthority(number) {
  const field = (bytes) => Buffer.concat([Buffer.from([0, bytes.length]), Buffer.from(bytes)]);
  const fields = [hostname(), String(number), "MIT-MAGIC-COOKIE-1", randomBytes(16)];
  return Buffer.concat([Buffer.from([1, 0]), ...fields.map(field)]);
}

/** Only a program with its cookie gets in. Its number is high, since other tests take low ones. */
export async function openScreen(home) {
  const number = randomInt(1000, 30_000);
  const XAUTHORITY = home.file("authority", writeAuthority(number));
  const env = { ...home.env, DISPLAY: `:${number}`, XAUTHORITY };
  const server = spawn(
    "Xvfb",
    [
      env.DISPLAY,
      "-auth",
      XAUTHORITY,
      "-displayfd",
      "1",
      "-nolisten",
      "tcp",
      "-noreset",
      "-screen",
      "0",
      "1024x768x24",
    ],
    { stdio: ["ignore", "pipe", "ignore"] },
  );
  await once(server.stdout, "data");
  const manager = spawn("openbox", { env, stdio: "ignore" });
  home.beforeClosing(() => [manager, server].forEach((child) => child.kill()));

  const xdotool = (...args) => execFileSync("xdotool", args, { env, encoding: "utf8" });
  return {
    env,
    focus: (title) =>
      xdotool("search", "--sync", "--onlyvisible", "--name", title, "windowactivate", "--sync"),
    enter: (text) => xdotool("type", `${text}\n`),
    closeWindow: () => xdotool("key", "alt+F4"),
  };
}
