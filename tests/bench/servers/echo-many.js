/** The work of both contenders. `call` gives the text of an echo. Returns how many were right. */
export async function echoMany(call, { count, lanes = 1, size = 0 }) {
  const padding = "x".repeat(size);
  let [next, right] = [0, 0];
  async function lane() {
    while (next < count) {
      const message = `${next++}${padding}`;
      const echo = await call({ message });
      right += echo === `Echo: ${message}` ? 1 : 0;
    }
  }
  await Promise.all(Array.from({ length: lanes }, lane));
  return right;
}
