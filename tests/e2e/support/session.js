// A session bus of a test's own, and the services of a desktop on it.

import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { execute, until } from "./home.js";

export class Session {
  #programs = [];

  /** The home's programs are not told the bus's address, as under an MCP client. */
  constructor(home) {
    this.home = home;
    this.address = `unix:path=${home.scratch}/bus`;
    this.env = { ...home.env, DBUS_SESSION_BUS_ADDRESS: this.address };
    home.beforeClosing(async () => {
      for (const program of this.#programs.reverse()) {
        await program.stop();
      }
    });
  }

  /** The bus starts no service by itself. */
  static async open(home) {
    const session = new Session(home);
    const config = home.file(
      "bus.conf",
      `<busconfig><type>session</type><listen>${session.address}</listen>
      <policy context="default"><allow send_destination="*" eavesdrop="true"/><allow eavesdrop="true"/><allow own="*"/></policy></busconfig>`,
    );
    session.start("dbus-daemon", ["--nofork", `--config-file=${config}`]);
    await until(() => fs.existsSync(`${home.scratch}/bus`), "the bus listens");
    return session;
  }

  /** Starts a program that ends with the home at the latest. */
  start(command, args = [], { input, env } = {}) {
    const child = spawn(command, args, { env: { ...this.env, ...env }, cwd: this.home.scratch });
    const exited = once(child, "exit");
    const stop = () => (child.kill(), exited);
    const program = { pid: child.pid, stdout: "", stderr: "", exited, stop };
    for (const name of ["stdout", "stderr"]) {
      child[name].setEncoding("utf8").on("data", (text) => (program[name] += text));
    }
    child.stdin.on("error", () => {}).end(input);
    this.#programs.push(program);
    return program;
  }

  run(command, ...args) {
    return execute(command, args, { env: this.env });
  }

  /** Calls a D-Bus method, with arguments in GVariant's text form. */
  call(owner, path, method, ...args) {
    return this.run("gdbus", "call", "-e", "-d", owner, "-o", path, "-m", method, "--", ...args);
  }

  waitFor(owner) {
    return this.run("gdbus", "wait", "-e", "-t", "30", owner);
  }

  /** What passes on the bus, as text. */
  async monitor(rule) {
    const monitor = this.start("dbus-monitor", [rule]);
    await until(() => monitor.stdout.includes("NameLost"), "the monitor listens");
    return monitor;
  }

  #callKeyring(method, ...args) {
    const service = "org.freedesktop.Secret.Service";
    return this.call(
      "org.freedesktop.secrets",
      "/org/freedesktop/secrets",
      `${service}.${method}`,
      ...args,
    );
  }

  async startKeyring() {
    const options = ["--foreground", "--unlock", "--components=secrets"];
    const keyring = this.start("gnome-keyring-daemon", options, { input: "password" });
    await until(
      async () => (await this.#callKeyring("ReadAlias", "default")).stdout.includes("login"),
      "the keyring answers",
    );
    return keyring;
  }

  lockKeyring() {
    return this.#callKeyring("Lock", "['/org/freedesktop/secrets/collection/login']");
  }
}
