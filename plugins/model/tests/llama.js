import { spawn } from "node:child_process";
import net from "node:net";
import { until } from "../../../tests/e2e/support/home.js";
import { listen } from "../../../tests/e2e/support/servers.js";
import { makeModel } from "./tiny-model.js";

export const LLAMA_SERVER = process.env.SUNABA_LLAMA_SERVER;

/** Serves a model that says `words`, until `home` closes. Gives its URL. */
export async function startLlama(home, words, key) {
  const { port, close } = await listen(net.createServer());
  close();
  const url = `http://127.0.0.1:${port}`;
  const model = home.file("tiny.gguf", makeModel(words));
  const child = spawn(
    LLAMA_SERVER,
    [
      "--offline",
      "--model",
      model,
      "--host",
      "127.0.0.1",
      "--port",
      port,
      "--api-key",
      key,
      "--threads",
      1,
    ],
    { stdio: "ignore", env: { HOME: home.scratch } },
  );
  home.beforeClosing(() => child.kill("SIGKILL"));
  await until(
    () =>
      fetch(`${url}/health`).then(
        ({ ok }) => ok,
        () => false,
      ),
    "llama.cpp is ready",
  );
  return url;
}
