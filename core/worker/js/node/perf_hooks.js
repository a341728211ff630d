// node:perf_hooks and the global `performance`: the clock, marks and measures.

import { lazy, native } from "../runtime/native.js";
import { timeOrigin } from "../runtime/script.js";
import { continueSoon } from "../runtime/timers.js";

export class PerformanceEntry {
  /** @param {{name: string, entryType: string, startTime: number, duration: number, detail: unknown}} parts */
  constructor({ name, entryType, startTime, duration, detail }) {
    this.name = name;
    this.entryType = entryType;
    this.startTime = startTime;
    this.duration = duration;
    this.detail = detail ?? null;
  }
}

/** @param {() => PerformanceEntry[]} list */
function queriesOf(list) {
  /** @type {(name?: string, type?: string) => PerformanceEntry[]} */
  const select = (name, type) =>
    list()
      .filter((entry) => entry.name === (name ?? entry.name))
      .filter((entry) => entry.entryType === (type ?? entry.entryType))
      .sort((a, b) => a.startTime - b.startTime);
  return {
    getEntries: () => select(),
    getEntriesByName: select,
    getEntriesByType: (/** @type {string} */ type) => select(undefined, type),
  };
}

/** @type {Map<PerformanceObserver, (entry: PerformanceEntry) => void>} */
const observers = new Map();

export class PerformanceObserver {
  static supportedEntryTypes = ["mark", "measure"];

  /** @type {PerformanceEntry[]} */
  #records = [];
  #callback;

  /** @param {(list: object, observer: PerformanceObserver) => void} callback */
  constructor(callback) {
    this.#callback = callback;
  }

  #deliver() {
    const records = this.takeRecords();
    if (records.length > 0) {
      this.#callback(
        queriesOf(() => records),
        this,
      );
    }
  }

  /** @param {{type?: string, entryTypes?: unknown[]}} options */
  observe({ type, entryTypes = [type] }) {
    observers.set(this, (entry) => {
      if (entryTypes.includes(entry.entryType) && this.#records.push(entry) === 1) {
        continueSoon(() => this.#deliver());
      }
    });
  }

  takeRecords() {
    return this.#records.splice(0);
  }

  disconnect() {
    observers.delete(this);
    this.takeRecords();
  }
}

/** @type {PerformanceEntry[]} */
let entries = [];

/** @type {Map<string, number>} The latest time of each name. */
const marks = new Map();

const now = () => native.now() - timeOrigin();

/** @param {ConstructorParameters<typeof PerformanceEntry>[0]} parts */
function record(parts) {
  const entry = new PerformanceEntry(parts);
  entries.push(entry);
  observers.forEach((notify) => notify(entry));
  return entry;
}

/** @param {string | number | undefined} mark */
function timeOf(mark) {
  if (typeof mark === "string" && !marks.has(mark)) {
    throw new DOMException(`The "${mark}" performance mark has not been set`, "SyntaxError");
  }
  return typeof mark === "string" ? marks.get(mark) : mark;
}

/** @type {(type: string, name?: string) => void} */
function clear(type, name) {
  entries = entries.filter((each) => each.entryType !== type || each.name !== (name ?? each.name));
}

export const performance = {
  now,
  timeOrigin: Date.now() - now(),
  ...queriesOf(() => entries),

  /** @type {(name: string, options?: PerformanceMarkOptions) => PerformanceEntry} */
  mark(name, { startTime = now(), detail } = {}) {
    marks.set(name, startTime);
    return record({ name, entryType: "mark", startTime, duration: 0, detail });
  },

  /** @type {(name: string, startOrOptions?: string | PerformanceMeasureOptions, endMark?: string) => PerformanceEntry} */
  measure(name, startOrOptions, endMark) {
    const options =
      typeof startOrOptions === "object" ? startOrOptions : { start: startOrOptions, end: endMark };
    const { duration, detail } = /** @type {PerformanceMeasureOptions} */ (options);
    const start = timeOf(options.start);
    const end =
      timeOf(options.end) ?? (start === undefined || !duration ? now() : start + duration);
    const startTime = start ?? (duration === undefined ? 0 : end - duration);
    return record({ name, entryType: "measure", startTime, duration: end - startTime, detail });
  },

  /** @param {string} [name] */
  clearMarks(name) {
    clear("mark", name);
    return void (name === undefined ? marks.clear() : marks.delete(name));
  },

  /** @param {string} [name] */
  clearMeasures: (name) => clear("measure", name),
};

/** @param {object} [options] */
export const createHistogram = (options) => new (lazy("histogram").Histogram)(options);

export default { PerformanceEntry, PerformanceObserver, createHistogram, performance };
