import { format, inspect } from "node-inspect-extracted";

// A secret that is cut in two can no longer be masked.
inspect.defaultOptions.maxStringLength = Infinity;

export { format, inspect };
