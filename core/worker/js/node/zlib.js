// node:zlib.

import * as api from "./zlib/api.js";

const zlib = { ...api };

// Older code reads zlib.Z_FINISH and the like.
for (const [name, value] of Object.entries(api.constants)) {
  if (name.startsWith("Z_")) {
    Object.defineProperty(zlib, name, { value });
  }
}

export * from "./zlib/api.js";
export default zlib;
