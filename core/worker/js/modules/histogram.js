// perf_hooks.createHistogram(), which in Node too is an HdrHistogram.

import Published from "hdr-histogram-js/dist/Float64Histogram.js";
import { checkInteger } from "../runtime/node-errors.js";

export class Histogram {
  #counts;

  constructor({ lowest = 1, highest = Number.MAX_SAFE_INTEGER, figures = 3 } = {}) {
    const Counts = Object(Published).default ?? Published;
    this.#counts = new Counts(Number(lowest), Number(highest), figures);
  }

  get count() {
    return this.#counts.totalCount;
  }

  get min() {
    return this.#counts.lowestEquivalentValue(this.#counts.minNonZeroValue);
  }

  get max() {
    return this.count > 0 ? this.percentile(100) : 0;
  }

  get mean() {
    return this.count > 0 ? this.#counts.mean : NaN;
  }

  get stddev() {
    return this.count > 0 ? this.#counts.stdDeviation : NaN;
  }

  /** Node rounds the rank, where the package takes the next. @param {number} percent */
  percentile(percent) {
    const rank = Math.max(Math.round((percent / 100) * this.count), 1);
    return this.#counts.getValueAtPercentile(((rank - 0.5) / this.count) * 100);
  }

  /** @param {number | bigint} value */
  record(value) {
    this.#counts.recordValue(
      checkInteger(typeof value === "bigint" ? Number(value) : value, "val", 1),
    );
  }

  reset() {
    this.#counts.reset();
  }
}
