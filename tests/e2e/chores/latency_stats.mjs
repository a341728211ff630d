import { createHistogram } from "node:perf_hooks";

export const metadata = {
  name: "latency_stats",
  description: "Computes percentiles and a trend from response times",
};

export async function main({
  samples = [112, 98, 143, 101, 870, 125, 133, 119, 152, 160, 149, 171],
} = {}) {
  performance.mark("start");
  const histogram = createHistogram();
  samples.forEach((ms) => histogram.record(ms));
  const sorted = Float64Array.from(samples).sort();
  const mean = sorted.reduce((a, b) => a + b) / sorted.length;
  const deviation = Math.hypot(...sorted.map((v) => v - mean)) / Math.sqrt(sorted.length - 1);
  const middle = (samples.length - 1) / 2;
  const slope =
    samples.reduce((sum, y, x) => sum + (x - middle) * (y - mean), 0) /
    samples.reduce((sum, _, x) => sum + (x - middle) ** 2, 0);
  const measure = performance.measure("statistics", "start");
  const ms = new Intl.NumberFormat("en-US", {
    style: "unit",
    unit: "millisecond",
    maximumFractionDigits: 1,
  });
  return {
    mean: ms.format(mean),
    deviation: deviation.toPrecision(5),
    slope: slope.toFixed(3),
    percentiles: [50, 90, 99].map((p) => histogram.percentile(p)),
    range: [histogram.min, histogram.max],
    outliers: samples.filter((v) => Math.abs(v - mean) > 2 * deviation),
    step: `${measure.entryType}:${measure.name}`,
  };
}
