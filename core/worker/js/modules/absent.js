// What require() gives for a module of Node's that cannot work here. Packages load such modules
// for features that the tool may never use, so each has Node's exports, and fails only when used.

import { NODE_MODULES } from "../runtime/imports.js";
import { lazy } from "../runtime/native.js";
import { nodeError } from "../runtime/node-errors.js";
import { EventEmitter } from "../node/events.js";
import { explainAbsence } from "./advice.js";

/**
 * A function that can also be extended, as a class or with util.inherits().
 * @param {string} module
 * @param {string} name
 */
function failing(module, name) {
  function fail() {
    const advice = explainAbsence(module) ?? "Use the module's documented exports.";
    throw nodeError("ERR_METHOD_NOT_IMPLEMENTED", `${module}.${name} is not available. ${advice}`);
  }
  Object.setPrototypeOf(fail.prototype, EventEmitter.prototype);
  return Object.defineProperty(fail, "name", { value: name });
}

/** @type {(module: string, names: string) => Record<string, any>} */
const allFailing = (module, names) =>
  Object.fromEntries(names.split(" ").map((name) => [name, failing(module, name)]));

const nothing = () => {};

/**
 * One of Node's old internal modules, whose exports are mostly those of a public one.
 * @type {(module: string, names: string) => () => object}
 */
const partOf = (module, names) => () => {
  const whole = NODE_MODULES.includes(module) ? lazy("node-module").createRequire()(module) : {};
  return Object.fromEntries(
    names.split(" ").map((name) => [name, whole[name] ?? failing(module, name)]),
  );
};

function cluster() {
  return Object.assign(new EventEmitter(), {
    ...allFailing("cluster", "Worker disconnect fork setupMaster setupPrimary"),
    ...{ isMaster: true, isPrimary: true, isWorker: false, settings: {}, workers: {} },
    ...{ SCHED_NONE: 1, SCHED_RR: 2, schedulingPolicy: 2 },
  });
}

const http2 = () => ({
  ...allFailing("http2", "Http2ServerRequest Http2ServerResponse connect createSecureServer"),
  ...allFailing("http2", "createServer getDefaultSettings getPackedSettings"),
  ...allFailing("http2", "getUnpackedSettings performServerHandshake"),
  constants: lazy("http2-constants").constants,
  sensitiveHeaders: Symbol("sensitiveHeaders"),
});

const inspector = () => ({
  ...allFailing("inspector", "Session open waitForDebugger"),
  ...{ DOMStorage: {}, Network: {}, NetworkResources: {}, close: nothing, console, url: nothing },
});

const repl = () => ({
  ...allFailing("repl", "REPLServer Recoverable isValidSyntax start writer"),
  REPL_MODE_SLOPPY: Symbol("repl-sloppy"),
  REPL_MODE_STRICT: Symbol("repl-strict"),
});

function test() {
  return Object.assign(failing("test", "test"), {
    ...allFailing("test", "after afterEach before beforeEach describe expectFailure it only"),
    ...allFailing("test", "run skip suite test todo"),
    assert: allFailing("test", "register"),
    mock: allFailing("test", "fn getter method module property reset restoreAll setter"),
    snapshot: allFailing("test", "setDefaultSnapshotSerializers setResolveSnapshotPath"),
  });
}

function v8() {
  const hooks = "createHook onAfter onBefore onInit onSettled";
  const snapshot = "addDeserializeCallback addSerializeCallback setDeserializeMainFunction";
  return {
    ...allFailing("v8", "DefaultDeserializer DefaultSerializer Deserializer GCProfiler Serializer"),
    ...allFailing("v8", "deserialize getCppHeapStatistics getHeapCodeStatistics getHeapSnapshot"),
    ...allFailing("v8", "isStringOneByteRepresentation queryObjects serialize startCpuProfile"),
    ...allFailing("v8", "setHeapSnapshotNearHeapLimit writeHeapSnapshot"),
    ...{ setFlagsFromString: nothing, stopCoverage: nothing, takeCoverage: nothing },
    cachedDataVersionTag: () => 0,
    getHeapSpaceStatistics: () => [],
    promiseHooks: allFailing("v8", hooks),
    startupSnapshot: { ...allFailing("v8", snapshot), isBuildingSnapshot: () => false },

    getHeapStatistics() {
      const { heapTotal, heapUsed } = lazy("process").process.memoryUsage();
      return { total_heap_size: heapTotal, used_heap_size: heapUsed, heap_size_limit: 2 ** 32 };
    },
  };
}

/** What needs no second global scope works. */
function vm() {
  const contexts = allFailing("vm", "createContext measureMemory runInContext runInNewContext");

  /** @param {string} code */
  const runInThisContext = (code) => (0, eval)(String(code));

  class Script {
    #code;

    /** @param {string} code */
    constructor(code) {
      this.#code = String(code);

      // Packages make a Script just to see whether it parses.
      new Function(this.#code.replace(/^#!.*/, ""));
    }

    runInThisContext() {
      return runInThisContext(this.#code);
    }
  }
  const { runInContext, runInNewContext } = contexts;
  Object.assign(Script.prototype, { runInContext, runInNewContext });

  return {
    ...contexts,
    ...{ Script, isContext: () => false, runInThisContext },
    constants: {
      DONT_CONTEXTIFY: Symbol("vm_context_no_contextify"),
      USE_MAIN_CONTEXT_DEFAULT_LOADER: Symbol("vm_dynamic_import_main_context_default"),
    },
    createScript: (/** @type {string} */ code) => new Script(code),

    /** @type {(code: string, names?: string[], options?: {contextExtensions?: object[]}) => unknown} */
    compileFunction: (code, names = [], options = {}) =>
      options.contextExtensions?.length ? contexts.createContext() : new Function(...names, code),
  };
}

function workerThreads() {
  const { MessageChannel, MessagePort, receiveMessageOnPort } = lazy("message-channel");
  const environment = new Map();
  return {
    ...allFailing("worker_threads", "BroadcastChannel Worker moveMessagePortToContext"),
    ...allFailing("worker_threads", "postMessageToThread"),
    ...{ MessageChannel, MessagePort, receiveMessageOnPort },
    ...{ isInternalThread: false, isMainThread: true, threadId: 0, threadName: "" },
    ...{ parentPort: null, resourceLimits: {}, workerData: null },
    ...{ markAsUncloneable: nothing, markAsUntransferable: nothing },
    SHARE_ENV: Symbol.for("nodejs.worker_threads.SHARE_ENV"),
    getEnvironmentData: (/** @type {unknown} */ key) => environment.get(key),
    isMarkedAsUntransferable: () => false,
    locks: allFailing("worker_threads", "query request"),

    /** @type {(key: unknown, value: unknown) => void} */
    setEnvironmentData: (key, value) => void environment.set(key, value),
  };
}

/** @param {"Duplex" | "PassThrough" | "Readable" | "Transform" | "Writable"} name */
const streamClass = (name) => () => lazy("node-stream")[name];

/** @type {Record<string, () => unknown>} By the name in `builtinModules`. */
const MAKERS = {
  _http_agent: partOf("http", "Agent globalAgent"),
  _http_client: partOf("http", "ClientRequest"),
  _http_common: partOf("http", "HTTPParser _checkInvalidHeaderChar _checkIsHttpToken freeParser"),
  _http_incoming: partOf("http", "IncomingMessage readStart readStop"),
  _http_outgoing: partOf("http", "OutgoingMessage validateHeaderName validateHeaderValue"),
  _http_server: partOf("http", "STATUS_CODES Server ServerResponse"),
  _stream_duplex: streamClass("Duplex"),
  _stream_passthrough: streamClass("PassThrough"),
  _stream_readable: streamClass("Readable"),
  _stream_transform: streamClass("Transform"),
  _stream_wrap: () => failing("stream", "JSStreamSocket"),
  _stream_writable: streamClass("Writable"),
  _tls_common: partOf("tls", "SecureContext createSecureContext translatePeerCertificate"),
  _tls_wrap: partOf("tls", "Server TLSSocket connect createServer"),
  child_process: () => ({
    ...allFailing("child_process", "ChildProcess _forkChild exec execFile execFileSync execSync"),
    ...allFailing("child_process", "fork spawn spawnSync"),
  }),
  cluster,
  dgram: () => allFailing("dgram", "Socket _createSocketHandle createSocket"),
  http2,
  inspector,
  "inspector/promises": inspector,
  repl,
  trace_events: () => ({
    ...allFailing("trace_events", "createTracing"),
    getEnabledCategories: nothing,
  }),
  v8,
  vm,
  wasi: () => allFailing("wasi", "WASI"),
  worker_threads: workerThreads,
  "node:sea": () => ({
    ...allFailing("sea", "getAsset getAssetAsBlob getAssetKeys getRawAsset"),
    isSea: () => false,
  }),
  "node:test": test,
  "node:test/reporters": () => allFailing("test", "dot junit lcov spec tap"),
};

export const ABSENT_MODULES = Object.keys(MAKERS);

/** @type {Record<string, unknown>} */
const made = {};

/** @param {string} name one of ABSENT_MODULES */
export const requireAbsent = (name) => (made[name] ??= MAKERS[name]());
