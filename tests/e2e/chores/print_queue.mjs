import { EventEmitter, once } from "events";
import { setImmediate as tick } from "timers/promises";

export const metadata = {
  name: "print_queue",
  description: "Runs print jobs with a limit on how many go at once",
};

class Queue extends EventEmitter {
  #waiting = [];
  #running = 0;
  constructor(limit) {
    super();
    this.limit = limit;
  }
  async add(name, work) {
    if (this.#running >= this.limit) {
      const turn = Promise.withResolvers();
      this.#waiting.push(turn.resolve);
      await turn.promise;
    } else {
      this.#running++;
    }
    this.emit("start", name);
    try {
      return await work();
    } finally {
      if (this.#waiting.length) {
        this.#waiting.shift()();
      } else if (--this.#running === 0) {
        process.nextTick(() => this.emit("idle"));
      }
    }
  }
}

export async function main({ jobs = { report: 4, memo: 1, blank: 0, labels: 2 }, limit = 2 } = {}) {
  const log = [];
  const queue = new Queue(limit).on("start", (name) => log.push(`start ${name}`));
  const idle = once(queue, "idle");
  const results = await Promise.allSettled(
    Object.entries(jobs).map(([name, pages]) =>
      queue.add(name, async () => {
        if (!pages) {
          throw new RangeError(`${name} has no pages`);
        }
        for (let page = 1; page <= pages; page++) {
          log.push(await tick(`${name} p${page}`));
        }
        return pages;
      }),
    ),
  );
  await idle;
  return { log, results: results.map((r) => r.value ?? String(r.reason)) };
}
