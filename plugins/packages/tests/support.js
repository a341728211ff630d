import { Home, tool } from "../../../tests/e2e/support/home.js";
import { Registry } from "../../../tests/e2e/support/registry.js";

/** A home with a registry of its own. */
export async function setUp(t) {
  const home = Home.for(t);
  const registry = await Registry.for(home);
  return { home, registry, client: await home.connect() };
}

/** A tool that returns `{value}`, the default export of a package. */
export const using = (specifier, metadata) =>
  tool("return { value };", metadata, `import value from ${JSON.stringify(specifier)};`);

/** The source of a package that exports `value`. */
export const exporting = (value) => `module.exports = ${JSON.stringify(value)};`;
