// A screen on which a test plays the person.

import { execFileSync, spawn } from "node:child_process";
import { randomBytes, randomInt } from "node:crypto";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { hostname } from "node:os";
import { until } from "../../../tests/e2e/support/home.js";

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

  const xdotool = (...args) =>
    execFileSync("xdotool", args, { env, encoding: "utf8", timeout: 30_000 });
  return {
    env,
    focus: (title) =>
      xdotool(
        "search",
        "--sync",
        "--onlyvisible",
        "--name",
        "--class",
        title,
        "windowactivate",
        "--sync",
      ),
    /** Starts a compositor in a window of this screen, and gives the environment of its clients. */
    async openWayland() {
      const options = ["--backend=x11-backend.so", "--use-pixman", "--socket=wayland-1"];
      const compositor = spawn("weston", options, { env, stdio: "ignore" });
      home.beforeClosing(() => compositor.kill());
      await until(() => existsSync(`${home.scratch}/wayland-1`), "the compositor listens");
      return { ...home.env, WAYLAND_DISPLAY: "wayland-1" };
    },
    press: (keys) => xdotool("key", keys),
    enter: (text) => xdotool("type", `${text}\n`),
    closeWindow: () => xdotool("key", "alt+F4"),
  };
}
