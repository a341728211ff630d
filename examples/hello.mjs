// Needs no permissions. Try: sunaba run examples/hello.mjs --args '{"name": "Ada"}'

export const metadata = {
  name: "hello",
  description: "Greets someone from inside the sandbox",
  inputSchema: { properties: { name: { type: "string", default: "world" } } },
};

/** @param {{name: string}} input */
export async function main({ name }) {
  return `Hello, ${name}, from the sandbox.`;
}
