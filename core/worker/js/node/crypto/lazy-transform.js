// Hashes and ciphers are streams, but few are used so. This base class loads
// node:stream when something first looks for an inherited member, and an
// instance becomes a stream when something first looks for its state.

import { lazy } from "../../runtime/native.js";

/** @typedef {import("node:stream").TransformOptions} Options */

class Base {
  #options;

  /** @param {Options} [options] */
  constructor(options) {
    this.#options = options;
  }

  static {
    for (const name of ["_readableState", "_writableState"]) {
      Object.defineProperty(this.prototype, name, {
        get() {
          Reflect.apply(inherit(), this, [this.#options]);
          return this[name];
        },
        set(value) {
          Object.defineProperty(this, name, { value, writable: true, configurable: true });
        },
      });
    }
  }
}

function inherit() {
  const { Transform } = lazy("node-stream");
  Object.setPrototypeOf(Base.prototype, Transform.prototype);
  return Transform;
}

Object.setPrototypeOf(
  Base.prototype,
  new Proxy(
    {},
    {
      get: (_, name, receiver) => Reflect.get(inherit().prototype, name, receiver),
      has: (_, name) => name in inherit().prototype,
      getPrototypeOf: () => inherit().prototype,
    },
  ),
);

export const LazyTransform = /** @type {typeof import("node:stream").Transform} */ (
  /** @type {unknown} */ (Base)
);

/**
 * Ends a stream's step with what `work` gives or throws.
 * @param {import("node:stream").TransformCallback} done
 * @param {() => Uint8Array | void} work
 */
export function step(done, work) {
  let output;
  try {
    output = work();
  } catch (error) {
    done(/** @type {Error} */ (error));
    return;
  }
  done(null, output);
}
