// The parts of `process` and `navigator` that say nothing of the user or their machine.

import { console, outputs, write } from "../runtime/console.js";
import { refusal } from "../runtime/errors.js";
import { lazy, native } from "../runtime/native.js";
import { nodeError } from "../runtime/node-errors.js";
import { defineLazily } from "../runtime/properties.js";
import { timeOrigin } from "../runtime/script.js";
import { failStep, processEvents } from "../runtime/step.js";
import { nextTick } from "../runtime/ticks.js";
import { EventEmitter } from "../node/events.js";

const NS_PER_SECOND = 1_000_000_000n;

const nanoseconds = () => BigInt(Math.round(native.now() * 1000)) * 1000n;

/** @param {[number, number]} [since] */
function hrtime([seconds, rest] = [0, 0]) {
  const elapsed = nanoseconds() - BigInt(seconds) * NS_PER_SECOND - BigInt(rest);
  return [Number(elapsed / NS_PER_SECOND), Number(elapsed % NS_PER_SECOND)];
}

/** @type {() => {user: number, system: number, peakBytes: number}} */
const usage = () => JSON.parse(native.usage());

/** The engine tells only the most memory that the process has held. */
function memoryUsage() {
  const rss = usage().peakBytes;
  return { rss, heapTotal: rss, heapUsed: rss, external: 0, arrayBuffers: 0 };
}

/**
 * It only announces its end, so that a pipeline into it does not silence what follows.
 * @param {1 | 2} fd
 */
function openOutput(fd) {
  const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  const output = new (lazy("node-stream").Writable)({
    autoDestroy: false,
    write(/** @type {Uint8Array} */ chunk, _encoding, done) {
      write(decoder.decode(chunk, { stream: true }));
      done();
    },
  });

  // A tool may replace write(), to capture what the console prints.
  outputs[fd] = (text) => (Object.hasOwn(output, "write") ? output.write(text) : write(text));

  // pipeline() sets this on a stream that outlives destroy().
  Object.defineProperty(output, Symbol.for("nodejs.stream.destroyed"), { set() {} });

  return Object.assign(output.setMaxListeners(0), {
    fd,

    /** @param {...any} args [chunk[, encoding]][, callback] */
    end(...args) {
      if (typeof args.at(-1) === "function") {
        output.once("finish", args.pop());
      }
      if (args[0] !== undefined && args[0] !== null) {
        output.write(args[0], args[1]);
      }
      nextTick(() => output.emit("finish"));
      return output;
    },

    destroy() {
      nextTick(() => output.emit("close"));
      return output;
    },
  });
}

/** @type {(name: string, advice: string) => () => never} */
const absent = (name, advice) => () => {
  throw nodeError("ERR_METHOD_NOT_IMPLEMENTED", `process.${name}() is not available. ${advice}`);
};

/** Of nobody in particular. */
const USER_ID = 1000;

/** A V8 of 0 makes a polyfill test for features, rather than go by the version. */
const versions = {
  node: "24.0.0",
  modules: "137",
  napi: "10",
  openssl: "3.0.0",
  uv: "1.0.0",
  v8: "0.0.0",
  zlib: "1.0.0",
};

export const process = Object.assign(new EventEmitter(), {
  [Symbol.toStringTag]: "process",
  arch: BUILD_ARCH,
  argv: ["node", "/tool.mjs"],
  argv0: "node",
  allowedNodeEnvironmentFlags: new Set(),
  binding: absent("binding", "Use one of Node's public modules."),
  chdir: absent("chdir", "The working directory is always /. Use whole paths."),
  config: { target_defaults: {}, variables: {} },
  constrainedMemory: () => 0,
  cwd: () => "/",
  dlopen: absent("dlopen", "A tool cannot load native code. Use JavaScript or WebAssembly."),
  /** @type {Record<string, string | undefined>} */
  env: {},
  execArgv: [],
  execPath: "/node",
  features: { inspector: false, ipv6: true, require_module: false, tls: true, typescript: false },
  getegid: () => USER_ID,
  geteuid: () => USER_ID,
  getgid: () => USER_ID,
  getgroups: () => [USER_ID],
  getuid: () => USER_ID,
  hasUncaughtExceptionCaptureCallback: () => false,
  kill: absent("kill", "A tool can reach no process. Return from main(), or throw an error."),
  /** @type {number | string | undefined} */
  exitCode: undefined,
  hrtime: Object.assign(hrtime, { bigint: nanoseconds }),
  memoryUsage: Object.assign(memoryUsage, { rss: () => usage().peakBytes }),
  nextTick,
  pid: 1,
  platform: "linux",
  ppid: 0,
  release: { name: "node" },
  report: { excludeNetwork: true, getReport: () => ({ header: {}, sharedObjects: [] }) },
  title: "node",
  umask: () => 0o022,
  uptime: () => (native.now() - timeOrigin()) / 1000,
  version: "v24.0.0",
  versions,

  cpuUsage(since = { user: 0, system: 0 }) {
    const { user, system } = usage();
    return { user: user - since.user, system: system - since.system };
  },

  /** @param {string | Error} warning */
  emitWarning(warning) {
    const error =
      typeof warning === "string"
        ? Object.assign(new Error(warning), { name: "Warning" })
        : warning;
    console.warn("%s", String(error));
    nextTick(() => process.emit("warning", error));
  },

  /** @param {number} [status] */
  exit(status = 0) {
    const error = refusal(
      "tool_error",
      `The tool called process.exit(${status}), and so gave no result. Return from main(), or throw an error.`,
    );
    failStep(error);
    throw error;
  },

  /** @param {string} name */
  getBuiltinModule(name) {
    const { createRequire, isBuiltin } = lazy("node-module");
    return isBuiltin(name) ? createRequire()(name) : undefined;
  },
});

defineLazily(process, "stdin", () => lazy("node-stream").Readable.from([], { objectMode: false }));
defineLazily(process, "stdout", () => openOutput(1));
defineLazily(process, "stderr", () => openOutput(2));

processEvents.emit = (name, ...args) => process.emit(name, ...args);

// Both belong to one run, also in a sandbox that lives on.
processEvents.emitLast = (name, hasFailed) => {
  try {
    return process.emit(name, hasFailed ? 1 : Number(process.exitCode ?? 0));
  } finally {
    process.removeAllListeners(name);
  }
};
processEvents.takeExitCode = () => {
  const code = Number(process.exitCode ?? 0);
  process.exitCode = undefined;
  return code;
};

export const navigator = {
  hardwareConcurrency: 1,
  language: "en-US",
  languages: ["en-US"],
  platform: "Linux",
  userAgent: "Node.js/24",
};
