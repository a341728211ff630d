import { setTimeout as sleep } from "node:timers/promises";

export const metadata = {
  name: "mirror_failover",
  description: "Picks the first simulated mirror that answers and cancels the rest",
};

class MirrorError extends Error {
  name = "MirrorError";
  code = "E_MIRROR";
}

async function ask(host, state, signal) {
  if (state === "down") {
    throw new MirrorError(`${host} is down`, { cause: { status: 503 } });
  }
  return sleep(state === "hung" ? 60_000 : 1, host, { signal });
}

export async function main({
  mirrors = { "a.example.com": "down", "b.example.com": "hung", "c.example.com": "up" },
} = {}) {
  const controller = new AbortController();
  const signal = AbortSignal.any([controller.signal, AbortSignal.timeout(30_000)]);
  const attempts = Object.entries(mirrors).map(([host, state]) => ask(host, state, signal));
  const winner = await Promise.any(attempts);
  controller.abort("have a winner");
  const losers = (await Promise.allSettled(attempts))
    .filter((r) => r.reason)
    .map(({ reason }) => [reason.name, reason.code, reason.cause]);
  const allDown = await Promise.any([ask("d.example.com", "down")]).catch((e) => [
    e.name,
    ...e.errors.map(String),
  ]);
  const timedOut = await ask("b.example.com", "hung", AbortSignal.timeout(2)).catch(
    (e) => e.cause.name,
  );
  return { winner, losers, allDown, timedOut };
}
