// conformance-client.js URL: does with Sunaba what a scenario of the conformance suite expects of a
// client. It plays the user too, who signs in, answers questions, and runs what an error advises.

import { setTimeout as sleep } from "node:timers/promises";
import { Home } from "../../../tests/e2e/support/home.js";

const scenario = process.env.MCP_CONFORMANCE_SCENARIO;
const context = JSON.parse(process.env.MCP_CONFORMANCE_CONTEXT ?? "{}");

/** The suite's document of a client's metadata. A user would give the address of their own. */
const CLIENT_ID =
  scenario === "auth/basic-cimd"
    ? "https://conformance-test.local/client-metadata.json"
    : context.client_id;

const home = new Home();
const visit = `${process.execPath} -e 'fetch(process.argv[1])' "$1"`;
home.file("bin/xdg-open", `#!/bin/sh\nexec ${visit}\n`, { mode: 0o755 });
home.env.PATH = `${home.scratch}/bin:${home.env.PATH}`;

/** Takes each default, and agrees to the rest. */
async function answerUntil(promise) {
  let isDone = false;
  for (promise.finally(() => (isDone = true)); !isDone; await sleep(50)) {
    for (const { taskId, choices } of (await home.json("answer")).questions) {
      await home.cli("answer", taskId, { input: `${choices?.[0] ?? "-"}\n` });
    }
  }
  return promise;
}

async function run(...args) {
  const outcome = await answerUntil(home.cli(...args));
  console.error(args.join(" "), outcome);
  return outcome;
}

async function runAsAdvised(...args) {
  const outcome = await run(...args);
  const [advice, scope] = outcome.stderr.match(/sunaba server renew it(?: --scope '(.*)')?/) ?? [];
  if (!advice) {
    return outcome;
  }
  await run("server", "renew", "it", ...(scope ? ["--scope", scope] : []));
  return run(...args);
}

try {
  await home.useKeyFile();
  await home.ok("config", "set", "network.allow-private", "localhost;127.0.0.1");
  await run(
    ...["server", "add", "it", "--allow-writes", "--url", process.argv.at(-1)],
    ...(CLIENT_ID ? ["--client-id", CLIENT_ID] : []),
    ...(context.client_secret ? ["--client-secret", { input: context.client_secret }] : []),
  );
  const { tools = [] } = JSON.parse((await runAsAdvised("server", "check", "it", "--json")).stdout);
  const calls =
    context.toolCalls ??
    tools.map(({ name }) => ({ name, arguments: name === "add_numbers" ? { a: 2, b: 3 } : {} }));
  for (const call of calls) {
    await runAsAdvised("run", `it/${call.name}`, "--args", JSON.stringify(call.arguments));
  }
} finally {
  await home.close();
}
