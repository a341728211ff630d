export const median = (values) => [...values].sort((a, b) => a - b)[values.length >> 1];

export const row = (...cells) => console.log(`| ${cells.join(" | ")} |`);

/** How many milliseconds `work` takes. */
export async function time(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}
