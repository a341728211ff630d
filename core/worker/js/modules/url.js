// URL and URLSearchParams, with Node's error code and console output.

import { URL as StandardUrl, URLSearchParams } from "whatwg-url";
import { lazy } from "../runtime/native.js";
import { nodeError } from "../runtime/node-errors.js";
import { restoreNames, showAs } from "../runtime/properties.js";

const PARTS =
  "href origin protocol username password host hostname port pathname search searchParams hash";

/** @type {(work: () => any, input: unknown) => any} */
function parsing(work, input) {
  try {
    return work();
  } catch (error) {
    throw /^Invalid (base )?URL/.test(Object(error).message)
      ? Object.assign(nodeError("ERR_INVALID_URL", "Invalid URL", TypeError), { input: `${input}` })
      : error;
  }
}

export const URL = new Proxy(StandardUrl, {
  construct: (target, args, newTarget) =>
    parsing(() => Reflect.construct(target, args, newTarget), args[0]),
});
export { URLSearchParams };

restoreNames({ URL, URLSearchParams });

const { prototype } = StandardUrl;
const href = /** @type {PropertyDescriptor} */ (Object.getOwnPropertyDescriptor(prototype, "href"));
Object.defineProperties(prototype, {
  constructor: { value: URL },
  href: {
    set(value) {
      parsing(() => href.set?.call(this, value), value);
    },
  },
});

showAs(prototype, (url) => Object.fromEntries(PARTS.split(" ").map((name) => [name, url[name]])));
showAs(URLSearchParams.prototype, (params) => {
  const pairs = [...params].map((pair) =>
    pair.map((/** @type {string} */ text) => lazy("inspect").inspect(text)).join(" => "),
  );
  const isLong = pairs.join(", ").length > 80;
  return pairs.length === 0
    ? "{}"
    : isLong
      ? `{\n  ${pairs.join(",\n  ")} }`
      : `{ ${pairs.join(", ")} }`;
});
