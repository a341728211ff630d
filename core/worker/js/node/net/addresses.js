// Telling an address from a name.

const BYTE = "(?:25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)";
const IPV4 = new RegExp(`^(?:${BYTE}\\.){3}${BYTE}$`);

/** @param {unknown} text */
export const isIPv4 = (text) => IPV4.test(String(text));

/** @param {unknown} text */
export function isIPv6(text) {
  // A zone may follow, and the last two groups may be written as in IPv4.
  const halves = String(text)
    .replace(/%[\da-z.:-]+$/i, "")
    .replace(/:([\d.]+)$/, (all, last) => (isIPv4(last) ? ":0:0" : all))
    .split("::");
  const groups = halves.flatMap((half) => (half === "" ? [] : half.split(":")));
  return (
    groups.every((group) => /^[\da-f]{1,4}$/i.test(group)) &&
    (halves.length === 1 ? groups.length === 8 : halves.length === 2 && groups.length < 8)
  );
}

/** @param {unknown} text */
export const isIP = (text) => (isIPv4(text) ? 4 : isIPv6(text) ? 6 : 0);
