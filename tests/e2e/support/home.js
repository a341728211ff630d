// A Sunaba of a test's own: a data folder, and the real programs run against it.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { McpClient } from "./mcp.js";

export const ROOT = fileURLToPath(new URL("../../..", import.meta.url));
export const BUILD = path.resolve(ROOT, process.env.SUNABA_BUILD ?? "build");
export const SANITIZED = fs.readFileSync(path.join(BUILD, "sunabad")).includes("__asan_init");
export const SLOW = { skip: process.env.SUNABA_SKIP_SLOW ? "SUNABA_SKIP_SLOW is set" : false };

const WORKER = "sunaba-worker";

/** A folder that gets each home's /Documents, from which scripts/fuzz takes its seeds. */
const KEPT = process.env.SUNABA_KEEP_DOCUMENTS;

/** ASan says this even to a program that tells it of each switch of stacks, as the daemon does. */
const OF_FIBERS = /^==\d+==WARNING: ASan doesn't fully support makecontext.*\n/gm;

/** Has the leak checker pass over the known leaks of system libraries. */
export const LSAN_OPTIONS = `suppressions='${ROOT}/tests/e2e/support/leaks.txt':print_suppressions=0`;

/** Runs a program to its end. */
export async function execute(command, args, { input = "", ...options } = {}) {
  const child = spawn(command, args, options);
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) {
    child[name].setEncoding("utf8").on("data", (text) => (output[name] += text));
  }
  child.stdin.on("error", () => {}).end(input);
  const [status] = await once(child, "close");
  return { status, ...output };
}

/** Resolves to the first truthy value of `check`. */
export async function until(check, what) {
  for (const deadline = Date.now() + 30_000; Date.now() < deadline; await sleep(20)) {
    const value = await check();
    if (value) {
      return value;
    }
  }
  assert.fail(`Gave up waiting until ${what}`);
}

/** A tool's source, with `body` as the body of main(input). */
export function tool(body, metadata, topLevel = "") {
  const exported = metadata ? `export const metadata = ${JSON.stringify(metadata)};` : "";
  return `${topLevel}${exported}\nexport async function main(input) {\n${body}\n}\n`;
}

/** A tool that has `fs` and `tool` in scope. */
export function fileTool(body, metadata = { fsWriteEnabled: true }) {
  return tool(
    body,
    metadata,
    'import fs from "node:fs/promises"; import { tool } from "@deeptask/sandbox";',
  );
}

/** Each path under `folder`, with a file's content or null for a folder. */
export function snapshot(folder, prefix = "") {
  return Object.assign(
    {},
    ...fs.readdirSync(folder, { withFileTypes: true }).map((entry) => {
      const [file, name] = [path.join(folder, entry.name), `${prefix}/${entry.name}`];
      return entry.isDirectory()
        ? { [name]: null, ...snapshot(file, name) }
        : { [name]: fs.readFileSync(file, "latin1") };
    }),
  );
}

function readProcess(pid) {
  try {
    const [, name, state, parent] = fs
      .readFileSync(`/proc/${pid}/stat`, "utf8")
      .match(/\((.*)\) (.) (\d+)/);
    return state === "Z" ? [] : [{ pid: Number(pid), name, state, parent: Number(parent) }];
  } catch {
    return [];
  }
}

const processes = () =>
  fs
    .readdirSync("/proc")
    .filter((name) => /^\d+$/.test(name))
    .flatMap(readProcess);

/** A process and all that it has started. */
export const familyOf = (pid, all = processes()) => [
  ...readProcess(pid),
  ...all.filter(({ parent }) => parent === pid).flatMap((child) => familyOf(child.pid, all)),
];

export const isAlive = (pid) => readProcess(pid).length > 0;

export class Home {
  #clients = [];
  #cleanups = [];

  constructor({ build = BUILD, env = {} } = {}) {
    this.scratch = fs.mkdtempSync(path.join(tmpdir(), "sunaba-test-"));
    this.folder = path.join(this.scratch, "home");
    this.build = build;
    this.env = {
      PATH: process.env.PATH,
      HOME: this.scratch,
      SUNABA_HOME: this.folder,
      // GCC 12's leak checker crashes on the thread-local data of a library loaded with dlopen().
      ASAN_OPTIONS: "intercept_tls_get_addr=0",
      UBSAN_OPTIONS: "halt_on_error=1:print_stacktrace=1",
      G_SLICE: "always-malloc",
      // No test may reach the keyring or the desktop of whoever runs it.
      XDG_RUNTIME_DIR: this.scratch,
      ...env,
    };
  }

  /** A home that is closed when the test `t` ends. */
  static for(t, options) {
    const home = new Home(options);
    t.after(() => home.close());
    return home;
  }

  /** A home whose programs are installed under a folder of its own, and may be changed. */
  static installed(t) {
    const home = Home.for(t);
    const root = path.join(home.scratch, "root");
    execFileSync("meson", ["install", "-C", BUILD, "--no-rebuild", "--quiet", "--destdir", root]);
    const find = (name) => execFileSync("find", [root, "-name", name], { encoding: "utf8" }).trim();
    home.build = path.dirname(find("sunabad"));
    return { home, parts: path.dirname(find("sunaba-worker")) };
  }

  /** Where a path of the sandbox is on this machine. */
  real(sandboxPath) {
    return path.join(this.folder, "files", sandboxPath);
  }

  /** Puts a file in the sandbox, as the user's file manager would. */
  place(sandboxPath, content) {
    fs.mkdirSync(path.dirname(this.real(sandboxPath)), { recursive: true });
    fs.writeFileSync(this.real(sandboxPath), content);
  }

  sql(statement) {
    return execFileSync(
      "sqlite3",
      ["-cmd", ".timeout 5000", path.join(this.folder, "sunaba.db"), statement],
      { encoding: "utf8" },
    ).trim();
  }

  useKeyFile() {
    return this.ok("config", "set", "secrets.key-file", path.join(this.scratch, "master.key"));
  }

  /** Runs a command in a terminal, and types each answer once its question has been printed. */
  async atTerminal(args, answers) {
    const child = spawn(
      "script",
      ["-qec", [this.program("sunaba"), ...args].map((arg) => `'${arg}'`).join(" "), "/dev/null"],
      { env: this.env },
    );
    const closed = once(child, "close");
    let screen = "";
    child.stdout.setEncoding("utf8").on("data", (text) => (screen += text));
    for (const [question, answer] of answers) {
      await until(() => screen.includes(question), `it asks "${question}"`);
      child.stdin.write(`${answer}\n`);
    }
    return { status: (await closed)[0], screen };
  }

  beforeClosing(cleanup) {
    this.#cleanups.push(cleanup);
  }

  program(name) {
    return path.join(this.build, name);
  }

  /** Writes a file outside the data folder, and gives its path. */
  file(name, content, options) {
    const file = path.join(this.scratch, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, content, options);
    return file;
  }

  cli(...args) {
    const options = typeof args.at(-1) === "object" ? args.pop() : {};
    return execute(this.program("sunaba"), args, { env: this.env, cwd: this.scratch, ...options });
  }

  /** The output of a command that must succeed. */
  async ok(...args) {
    const { status, stdout, stderr } = await this.cli(...args);
    assert.equal(status, 0, stderr);
    return stdout;
  }

  async json(...args) {
    return JSON.parse(await this.ok(...args, "--json"));
  }

  /** A client that has sent nothing yet. */
  spawnClient(options) {
    const client = new McpClient(this.program("sunaba-mcp"), this.env, options);
    this.#clients.push(client);
    return client;
  }

  async connect(revision = "2025-11-25") {
    const client = this.spawnClient();
    await client.initialize(revision);
    return client;
  }

  /** The daemons that hold a file of this data folder open. */
  daemons() {
    const lock = path.join(this.folder, "daemon.lock");
    const holdsLock = ({ pid }) => {
      try {
        return fs.readdirSync(`/proc/${pid}/fd`).some((fd) => {
          try {
            return fs.readlinkSync(`/proc/${pid}/fd/${fd}`) === lock;
          } catch {
            return false;
          }
        });
      } catch {
        return false;
      }
    };
    const holders = processes()
      .filter(({ name }) => name === "sunabad")
      .filter(holdsLock);

    // Until it has become bubblewrap, a daemon's child has the daemon's name and files.
    return holders
      .filter(({ parent }) => !holders.some(({ pid }) => pid === parent))
      .map(({ pid }) => pid);
  }

  /** The sandboxes of the daemon's capability plugins. */
  hosts() {
    return this.workers("sunaba-host");
  }

  /** Those of them that are not frozen, as a spare one is once it has loaded. */
  activeHosts() {
    return this.hosts().filter(({ state }) => state !== "T");
  }

  /** The daemon's workers, oldest first. Of a parent that has forked one, it is the child. */
  workers(program = WORKER) {
    const all = processes();
    const daemons = this.daemons();
    const sandboxes = all.filter(({ parent }) => daemons.includes(parent)).map(({ pid }) => pid);
    const named = all.filter(({ name }) => name === program);
    return named
      .filter(({ parent }) => sandboxes.includes(parent))
      .map(
        (first) => (program === WORKER && named.find((each) => each.parent === first.pid)) || first,
      );
  }

  log() {
    const file = path.join(this.folder, "sunabad.log");
    return fs.existsSync(file) ? fs.readFileSync(file, "utf8").replace(OF_FIBERS, "") : "";
  }

  /** Whether a package was wanted while the registry was the build's, which is a real one. */
  #usedRealRegistry() {
    const config = path.join(this.folder, "config.ini");
    return (
      fs.existsSync(path.join(this.folder, "state/packages")) &&
      !(fs.existsSync(config) && /^registry *=/m.test(fs.readFileSync(config, "utf8")))
    );
  }

  /** Stops everything, and fails if a sanitizer or GLib complained. */
  async close() {
    await Promise.all(this.#cleanups.map((cleanup) => cleanup()));
    await Promise.all(this.#clients.map((client) => client.kill()));
    await this.cli("stop");
    const log = this.log() + this.#clients.map((client) => client.stderr).join("");
    const usedRealRegistry = this.#usedRealRegistry();
    if (KEPT && fs.existsSync(this.real("/Documents"))) {
      execFileSync("mv", [this.real("/Documents"), path.join(KEPT, path.basename(this.scratch))]);
    }
    fs.rmSync(this.scratch, { recursive: true, force: true });
    assert.doesNotMatch(log, /Sanitizer|runtime error|CRITICAL|WARNING|ERROR/, log);
    assert.ok(!usedRealRegistry, "A test that imports a package needs Registry.for(home)");
  }
}
