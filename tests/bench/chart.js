import { duration } from "./support.js";

const [LABELS, BARS, LINE] = [260, 380, 30];

/** An SVG with a bar for each time, the first in colour. It reads on light and on dark pages. */
export function drawChart(title, times) {
  const longest = Math.max(...Object.values(times));
  const bars = Object.entries(times).map(([name, ms], i) => {
    const [y, width] = [(i + 1) * LINE + 8, Math.round((ms / longest) * BARS)];
    return `<text x="${LABELS - 10}" y="${y + 16}" text-anchor="end">${name}</text>
  <rect x="${LABELS}" y="${y}" width="${width}" height="22" rx="3" fill="${i === 0 ? "#3584e4" : "#9a9996"}"/>
  <text x="${LABELS + width + 8}" y="${y + 16}">${duration(ms)}</text>`;
  });
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${LABELS + BARS + 80}" height="${(bars.length + 1) * LINE + 8}" font-family="sans-serif" font-size="14" fill="#77767b">
  <text x="${LABELS}" y="20" font-weight="bold">${title}</text>
  ${bars.join("\n  ")}
</svg>
`;
}
