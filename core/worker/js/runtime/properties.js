// Properties as the engine's own are: writable, but not enumerable.

/**
 * @template T
 * @param {object} owner
 * @param {PropertyKey} name
 * @param {T} value
 */
export function define(owner, name, value) {
  Reflect.defineProperty(owner, name, { value, writable: true, configurable: true });
  return value;
}

/**
 * @param {object} owner
 * @param {string} name
 * @param {() => unknown} load gives undefined while the value's own module is loading
 */
export function defineLazily(owner, name, load) {
  Object.defineProperty(owner, name, {
    get() {
      const value = load();
      return value && define(owner, name, value);
    },
    set(value) {
      define(owner, name, value);
    },
    configurable: true,
  });
}

/**
 * The default export of a Node module: an object with its named ones.
 * @template {object} Exports
 * @param {Exports} exports
 * @returns {Record<string, any>}
 */
export function defaultOf(exports) {
  const names = Reflect.ownKeys(exports).filter(
    (name) => typeof name === "string" && name !== "default",
  );
  return Object.fromEntries(names.map((name) => [name, Reflect.get(exports, name)]));
}

/**
 * Says what the console shows of a class's objects, after the class's name.
 * @param {object} prototype
 * @param {(value: any) => object | string} summarize
 */
export function showAs(prototype, summarize) {
  /** @type {(this: object, depth: number, options: object, inspect: Function) => string} */
  function show(depth, options, inspect) {
    const { name } = this.constructor;
    if (depth < 0) {
      return `[${name}]`;
    }
    const summary = summarize(this);
    return `${name} ${typeof summary === "string" ? summary : inspect(summary, { ...options, depth })}`;
  }
  define(prototype, Symbol.for("nodejs.util.inspect.custom"), show);
}
