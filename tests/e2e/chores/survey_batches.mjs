import EventEmitter, { on } from "node:events";
import { PassThrough } from "node:stream";
import { json } from "node:stream/consumers";
import { stringify } from "yaml";

export const metadata = {
  name: "survey_batches",
  description: "Tallies survey answers that arrive as events, in batches",
};

async function* inBatches(source, size) {
  let batch = [];
  for await (const [answer] of source) {
    if (batch.push(answer) === size) {
      yield batch;
      batch = [];
    }
  }
  if (batch.length) {
    yield batch;
  }
}

export async function main({
  body = '[{"score":10,"from":"JP"},{"score":6,"from":"DE"},{"score":9,"from":"JP"},{"score":8,"from":"BR"},{"score":10,"from":"DE"}]',
  size = 2,
} = {}) {
  const answers = await json(new PassThrough().end(body));
  const inbox = new EventEmitter();
  const incoming = on(inbox, "answer", { close: ["end"] });
  queueMicrotask(() => {
    answers.forEach((answer) => inbox.emit("answer", answer));
    inbox.emit("end");
  });
  const batches = await Array.fromAsync(inBatches(incoming, size), (batch) =>
    batch.map((a) => a.score),
  );
  const net =
    batches.flat().reduce((sum, score) => sum + (score >= 9) - (score <= 6), 0) / answers.length;
  const regions = new Intl.DisplayNames("en", { type: "region" });
  const countries = [...new Set(answers.map((a) => regions.of(a.from)))];
  return {
    batches,
    report: stringify({
      score: net.toLocaleString("en", { style: "percent", signDisplay: "always" }),
      countries,
    }),
    listenersLeft: inbox.listenerCount("answer"),
  };
}
