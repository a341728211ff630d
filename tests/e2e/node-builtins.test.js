// The modules of Node's that packages load in passing: the small ones, and those that cannot work.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { Home, tool } from "./support/home.js";
import { NEEDS_NODE24, runOnNode24, testAgainstNode24 } from "./support/node24.js";

const home = new Home();
const client = await home.connect();
after(() => home.close());

const REQUIRE = `import { builtinModules, createRequire, isBuiltin } from "node:module";
  const require = createRequire("/tool.mjs");`;

const value = (body) => client.value(tool(body, undefined, REQUIRE));

test("require() loads every module of Node's", NEEDS_NODE24, async () => {
  const names = await runOnNode24(tool("return builtinModules;", undefined, REQUIRE));
  const failed = await value(
    `return ${JSON.stringify(names)}.filter((name) => !isBuiltin(name) || !builtinModules.includes(name) ||
       require(name) !== process.getBuiltinModule(name.replace(/^(node:)?/, "node:")));`,
  );
  assert.deepEqual(failed, []);
});

test("a module that cannot work fails when it is used, and says what to write", async () => {
  const messages = await value(
    `class Pool extends require("worker_threads").Worker {}
     const exec = require("util").promisify(require("child_process").exec);
     const uses = [() => exec("ls"), () => new Pool("a.js"), () => require("vm").runInNewContext("1"), () => require("dgram").createSocket("udp4")];
     return Promise.all(uses.map(async (use) => { try { await use(); } catch (error) { return error.code + " " + error.message; } }));`,
  );
  assert.match(messages[0], /^ERR_METHOD_NOT_IMPLEMENTED child_process\.exec .*start programs/);
  assert.match(messages[1], /worker_threads\.Worker .*one thread/);
  assert.match(messages[2], /vm\.runInNewContext .*new Function/);
  assert.match(messages[3], /dgram\.createSocket .*fetch/);
});

test("AsyncLocalStorage fails where it cannot know its store", async () => {
  const outcomes = await value(
    `const { AsyncLocalStorage } = require("async_hooks");
     const [storage, unused] = [new AsyncLocalStorage(), new AsyncLocalStorage()];
     const read = () => { try { return storage.getStore(); } catch (error) { return error.message; } };
     const later = (schedule) => storage.run("a", () => new Promise((resolve) => schedule(() => resolve(read()))));
     const lost = await Promise.all([queueMicrotask, process.nextTick, setTimeout].map(later));
     return [...lost, AsyncLocalStorage.bind(read)(), storage.run("b", read), unused.getStore() ?? "none"];`,
  );
  assert.deepEqual(outcomes.splice(4), ["b", "none"]);
  outcomes.forEach((message) => assert.match(message, /does not know its store.*as an argument/));
});

testAgainstNode24(
  client,
  {
    "modules that cannot work have Node's exports": `
      const names = "child_process cluster dgram http2 inspector inspector/promises repl sea test test/reporters trace_events v8 vm wasi worker_threads async_hooks diagnostics_channel domain os punycode tty";
      return names.split(" ").map((name) => Object.entries(require("node:" + name)).filter(([key]) => key[0] !== "_").map(([key, value]) => name + "." + key + " " + typeof value).sort());`,

    "harmless probes": `
      const { isMainThread, parentPort, threadId } = require("worker_threads");
      const vm = require("vm");
      return [isMainThread, parentPort, threadId, require("cluster").isPrimary, require("tty").isatty(99), require("http2").constants.HTTP2_HEADER_PATH,
        require("inspector").url(), require("node:sea").isSea(), require("v8").startupSnapshot.isBuildingSnapshot() || false, vm.isContext({}), vm.runInThisContext("1 + 1"),
        new vm.Script("6 * 7").runInThisContext(), attempt(() => new vm.Script("1 +")), vm.compileFunction("return a * 2", ["a"])(4),
        ["test", "node:test", "node:node:test", "sea", "vm", "node:vm", "toString"].map(isBuiltin), require("_stream_readable") === require("stream").Readable];`,

    "constants, punycode, sys and path/win32": `
      const { O_RDWR, ENOENT, SIGTERM, S_IFDIR } = require("constants");
      const { toASCII, toUnicode, ucs2 } = require("punycode");
      return [O_RDWR, ENOENT, SIGTERM, S_IFDIR, require("os").constants.signals.SIGINT, toASCII("砂場.example"), toUnicode("xn--maana-pta.com"), ucs2.decode("a😀"),
        require("sys") === require("util"), require("path/win32").join("C:", "a", "..", "b"), require("path/win32") === require("path").win32];`,

    Console: `
      const lines = [];
      const into = (tag) => new (require("stream").Writable)({ write(chunk, _, done) { lines.push(tag + chunk); done(); } });
      const own = new console.Console({ stdout: into("1:"), stderr: into("2:"), groupIndentation: 4, inspectOptions: { depth: 0 } });
      own.group("a"); own.log("%d", 1, { a: { b: 1 } }); own.groupEnd(); own.error("b"); own.count(); own.count();
      new (require("console").Console)(into("3:")).warn("c");
      return [lines, require("console") === console, own instanceof console.Console, console instanceof console.Console, await codeOf(() => new console.Console())];`,

    "AsyncLocalStorage and AsyncResource, where the store is known": `
      const { AsyncLocalStorage, AsyncResource } = require("async_hooks");
      const storage = new AsyncLocalStorage();
      const read = () => storage.getStore() ?? "none";
      class Job extends AsyncResource { constructor() { super("Job"); } }
      const outside = AsyncLocalStorage.bind(read);
      const [bound, job, snapshot, nested] = storage.run(1, () => [AsyncResource.bind(read), new Job(), AsyncLocalStorage.snapshot(), [storage.run(2, read), read(), storage.exit(read)]]);
      const after = read();
      await sleep(1);
      return [nested, after, bound(), job.runInAsyncScope(read), snapshot(read), storage.run(3, outside), storage.run(3, bound), new AsyncLocalStorage({ defaultValue: 4 }).getStore()];`,

    diagnostics_channel: `
      const dc = require("diagnostics_channel");
      const seen = [];
      const note = (message, name) => seen.push([name, { ...message, error: message.error?.message }]);
      dc.subscribe("a", note); dc.channel("a").publish({ n: 1 });
      seen.push(dc.hasSubscribers("a"), dc.unsubscribe("a", note), dc.unsubscribe("a", note), dc.hasSubscribers("a"));
      const tracing = dc.tracingChannel("t");
      seen.push(tracing.hasSubscribers, tracing.traceSync(() => 0));
      tracing.subscribe({ start: note, end: note, asyncStart: note, asyncEnd: note, error: note });
      const storage = new (require("async_hooks").AsyncLocalStorage)();
      tracing.start.bindStore(storage, ({ id }) => id);
      tracing.traceSync(() => storage.getStore(), { id: 7 });
      await tracing.tracePromise(async () => 2);
      await codeOf(() => tracing.tracePromise(async () => { throw new Error("no"); }));
      await new Promise((resolve) => tracing.traceCallback((done) => setTimeout(done, 1, null, 3), 0, {}, null, resolve));
      return seen;`,

    domain: `
      const domain = require("domain").create();
      const seen = [];
      domain.on("error", (error) => seen.push([error.message, error.domainThrown]));
      const emitter = new (require("events"))();
      domain.add(emitter); emitter.emit("error", new Error("emitted")); domain.remove(emitter);
      domain.intercept(() => {})(new Error("passed")); domain.intercept((n) => seen.push(n))(null, 1);
      setTimeout(domain.bind(() => { throw new Error("thrown"); }));
      await sleep(20);
      return [seen, domain.run(() => process.domain === domain), attempt(() => emitter.emit("error", new TypeError()))];`,

    MessageChannel: `
      const { port1, port2 } = new MessageChannel();
      const [seen, sent, buffer] = [[], { at: new Date(0) }, new ArrayBuffer(4)];
      port1.postMessage("first"); port1.postMessage(sent); port1.postMessage(buffer, [buffer]);
      seen.push(require("worker_threads").receiveMessageOnPort(port2), buffer.byteLength);
      port2.on("message", (data) => seen.push(data === sent, data.at ?? data.byteLength));
      port2.postMessage("back");
      const event = await new Promise((resolve) => (port1.onmessage = resolve));
      await new Promise((resolve) => { port2.once("close", resolve); port1.close(); });
      return [seen, event.data, event instanceof MessageEvent, attempt(() => new MessagePort())];`,
  },
  REQUIRE,
);
