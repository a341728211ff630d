// Loads the modules of npm packages, as Node would from node_modules. The files are in images.

import { refusal } from "../runtime/errors.js";
import { findImport } from "../runtime/imports.js";
import { lazy, native, parse, stringify } from "../runtime/native.js";
import { HEADER_BYTES, ROOT, wrap } from "./packages/format.js";
import { Tree, decode, dirname, failure } from "./packages/tree.js";

export { normalize } from "./packages/tree.js";

/** @typedef {import("./packages/format.js").Span} Span */
/** @typedef {{text: string, index: import("./packages/format.js").Index, number: number, read: (span: Span) => Uint8Array}} Image */
/** @typedef {{id: string, filename: string, path: string, exports: any, loaded: boolean, parent?: object, children: object[], paths: string[], require: (specifier: string) => any}} CommonJs */

const ENGINE = native.engineId();

export const tree = new Tree();

/** The latest first. Scripts that share a sandbox may each bring one. @type {Image[]} */
const images = [];

/** @type {Record<string, CommonJs>} */
const cache = Object.create(null);

/** What an import of each path gets. @type {Map<string, object>} */
const modules = new Map();

/** The ES modules that have been compiled. @type {Map<string, object>} */
const compiled = new Map();

/** The functions of the CommonJS files that have been compiled and have yet to run. @type {Map<string, Function>} */
const bodies = new Map();

/** The values of the exports of the modules that stand for CommonJS, JSON and built-ins. @type {Map<string, unknown[]>} */
const facades = new Map();

/**
 * A package that an earlier script of the sandbox has brought keeps its dependencies.
 * @param {import("./packages/format.js").Index} index
 */
function checkAgreement({ packages }) {
  for (const [path, { dependencies }] of Object.entries(packages)) {
    const earlier = tree.folders.get(path)?.dependencies ?? dependencies;
    if (
      stringify(Object.entries(earlier).sort()) !== stringify(Object.entries(dependencies).sort())
    ) {
      throw refusal(
        "invalid_tool",
        `This sandbox has ${path.slice(ROOT.length + 1)} already, with other versions of what it needs. Use another sandboxId.`,
      );
    }
  }
}

/**
 * An image that is known only becomes the latest.
 * @param {number} fd is taken
 */
export function addImage(fd) {
  /** @param {Span} span */
  const read = ([start, length]) => {
    const bytes = new Uint8Array(length);
    native.readAt(fd, start, bytes);
    return bytes;
  };
  const [start, length] = decode(read([0, HEADER_BYTES]))
    .split(" ")
    .map(Number);
  const text = decode(read([start, length]));
  const known = images.findIndex((each) => each.text === text);
  if (known >= 0) {
    native.close(fd);
    images.unshift(...images.splice(known, 1));
    return;
  }

  const index = parse(text);
  try {
    checkAgreement(index);
  } catch (error) {
    native.close(fd);
    throw error;
  }

  /** @type {Image} */
  const image = { text, index, number: native.mapImage(fd, start), read };
  images.unshift(image);
  for (const [path, { name, dependencies, listing }] of Object.entries(image.index.packages)) {
    /** @type {Map<string, Span> | undefined} */
    let files;
    const list = () => (files ??= new Map(parse(decode(read(listing)))));
    if (!tree.folders.has(path)) {
      tree.folders.set(path, {
        name,
        dependencies,
        list,
        read: (file) => read(/** @type {Span} */ (list().get(file))),
      });
    }
  }
}

/** @param {string} path */
function findCompiled(path) {
  const image = images.find(({ index }) => path in index.compiled);
  return image && { image, entry: image.index.compiled[path] };
}

/** @param {string} path */
export function sourceOf(path) {
  const found = findCompiled(path);
  const text =
    found && decode(found.entry.source ? found.image.read(found.entry.source) : tree.read(path));
  return found && text !== undefined && !found.entry.isModule ? wrap(text) : text;
}

/**
 * @param {string} path
 * @returns {{isModule: boolean, code: any}} a module, or the function of a CommonJS file
 */
function compile(path) {
  const found = findCompiled(path);
  if (found) {
    const {
      image,
      entry: { isModule, code },
    } = found;
    return {
      isModule,
      code:
        image.index.engine === ENGINE
          ? native.loadCode(path, isModule, image.number, ...code)
          : native.loadSource(path, isModule, `${sourceOf(path)}`),
    };
  }

  const source = decode(tree.read(path));
  const isModule = tree.isModule(path);
  try {
    return {
      isModule: isModule === true,
      code: native.loadSource(path, isModule === true, isModule ? source : wrap(source)),
    };
  } catch (error) {
    if (isModule !== undefined || !/\b(import|export|await)\b/.test(Object(error).message)) {
      throw error;
    }
    return { isModule: true, code: native.loadSource(path, true, source) };
  }
}

/**
 * Compiles a file, once.
 * @param {string} path
 * @returns {boolean} whether it is an ES module
 */
function isEsModule(path) {
  if (
    !compiled.has(path) &&
    !bodies.has(path) &&
    !(path in cache) &&
    !/^node:|\.(json|node)$/.test(path)
  ) {
    const { isModule, code } = compile(path);
    if (isModule) {
      compiled.set(path, code);
    } else {
      bodies.set(path, code);
    }
  }
  return compiled.has(path);
}

/**
 * @param {string} specifier
 * @param {string} importer
 * @param {boolean} isRequire
 */
const resolve = (specifier, importer, isRequire) =>
  findCompiled(importer)?.entry.imports[(isRequire ? "r" : "i") + specifier] ??
  tree.resolve(specifier, importer, isRequire);

/**
 * @param {string} importer
 * @param {CommonJs} [parent]
 */
export function createRequire(importer, parent) {
  /** @param {string} specifier */
  const require = (specifier) => requirePath(resolve(specifier, importer, true), parent);
  return Object.assign(require, {
    /** @param {string} specifier */
    resolve: (specifier) =>
      resolve(specifier, importer, true).replace(
        /^node:/,
        specifier.startsWith("node:") ? "$&" : "",
      ),
    cache,
    extensions: {},
    main: undefined,
  });
}

/**
 * @param {string} path
 * @param {object} [parent]
 */
function run(path, parent) {
  /** @type {CommonJs} */
  const module = {
    id: path,
    filename: path,
    path: dirname(path),
    exports: {},
    loaded: false,
    parent,
    children: [],
    paths: [],
    require: (specifier) => require(specifier),
  };
  const require = createRequire(path, module);
  const body = bodies.get(path);

  bodies.delete(path);
  cache[path] = module;
  try {
    if (body) {
      body.call(module.exports, module.exports, require, module, path, module.path);
    } else {
      module.exports = parse(decode(tree.read(path)));
    }
  } catch (error) {
    delete cache[path];
    throw error;
  }
  module.loaded = true;
  return module.exports;
}

/**
 * @param {string} path
 * @param {object} [parent]
 * @returns {any}
 */
function requirePath(path, parent) {
  if (path in cache) {
    return cache[path].exports;
  }
  if (path.startsWith("node:")) {
    return lazy("node-module").createRequire()(path);
  }
  if (path.endsWith(".node")) {
    throw failure(
      "ERR_DLOPEN_FAILED",
      `${path} is a native addon, which cannot run here. Use a package in plain JavaScript or WebAssembly.`,
    );
  }
  if (!isEsModule(path)) {
    return run(path, parent);
  }

  const namespace = native.importNow(importPath(path));
  if ("module.exports" in namespace) {
    return namespace["module.exports"];
  }
  // Code that was compiled from ES modules looks for this mark before it takes the default.
  return "default" in namespace && !("__esModule" in namespace)
    ? Object.create(namespace, describeExports(namespace))
    : namespace;
}

/** @param {Record<string, unknown>} namespace */
const describeExports = (namespace) => ({
  ...Object.fromEntries(
    Object.keys(namespace).map((name) => [name, { enumerable: true, get: () => namespace[name] }]),
  ),
  __esModule: { value: true },
});

/**
 * An ES module with a value as its default, and that value's members as its other exports.
 * @param {string} path
 * @param {any} value
 * @param {object} [more] further exports
 */
function makeFacade(path, value, more = {}) {
  const hasMembers = Object(value) === value && !path.endsWith(".json");
  const own = hasMembers
    ? Object.getOwnPropertyNames(value).filter(
        (name) =>
          typeof value !== "function" ||
          !["arguments", "caller", "length", "prototype"].includes(name),
      )
    : [];
  const names = [...new Set([...own, ...Object.keys(more)])].filter(
    (name) => name !== "default" && !/\p{Surrogate}/u.test(name),
  );
  const values = names.map((name) => {
    try {
      return own.includes(name) ? value[name] : Object(more)[name];
    } catch {
      return undefined;
    }
  });

  facades.set(`${path}?exports`, [value, ...values]);
  const list = ["default", ...names].map((name, i) => `v${i} as ${stringify(name)}`);
  return native.loadSource(
    `${path}?exports`,
    true,
    `const [${list.map((_, i) => `v${i}`)}] = import.meta.values; export { ${list} };`,
  );
}

/**
 * The engine cannot run code while it links. So all that a module imports is made ready before, and
 * CommonJS, whose exports are known only once it has run, runs then.
 * @param {string} path
 * @returns {object}
 */
function importPath(path) {
  const known = modules.get(path);
  if (known) {
    return known;
  }

  if (!isEsModule(path)) {
    const file = path.startsWith("node:") ? findImport(path) : undefined;
    const facade = /** @type {object} */ (
      makeFacade(path, requirePath(path), file && native.importBuiltin(file))
    );
    modules.set(path, facade);
    return facade;
  }

  const module = /** @type {object} */ (compiled.get(path));
  modules.set(path, module);
  try {
    native.listImports(module).forEach((specifier) => importFrom(path, specifier));
  } catch (error) {
    modules.delete(path);
    throw error;
  }
  return module;
}

/**
 * @param {string} importer
 * @param {string} specifier
 */
export const importFrom = (importer, specifier) => importPath(resolve(specifier, importer, false));

/**
 * @param {string} specifier
 * @param {boolean} isRequire
 * @returns {string | undefined} nothing if no image was made for it
 */
function resolveForTool(specifier, isRequire) {
  const index = images.find(
    ({ index: { imports, refused } }) =>
      Object.hasOwn(imports, specifier) || Object.hasOwn(refused, specifier),
  )?.index;
  if (index === undefined) {
    return undefined;
  }
  if (!Object.hasOwn(index.imports, specifier)) {
    throw refusal("invalid_tool", index.refused[specifier]);
  }

  try {
    const path =
      index.entries[(isRequire ? "r" : "i") + specifier] ??
      tree.resolveIn(...index.imports[specifier], isRequire);
    if (path === undefined) {
      throw new Error("The package has no such file.");
    }
    return path;
  } catch (error) {
    throw refusal("invalid_tool", `Cannot import "${specifier}". ${Object(error).message}`);
  }
}

/** @param {string} specifier */
export function importForTool(specifier) {
  const path = resolveForTool(specifier, false);
  return path === undefined ? undefined : importPath(path);
}

/** Without a parent, some packages take themselves for the main program. */
const TOOL = { id: ".", filename: "/tool.mjs", path: "/", exports: {}, children: [], paths: [] };

/**
 * @param {string} specifier
 * @returns {{exports: any} | undefined}
 */
export function requireForTool(specifier) {
  const path = resolveForTool(specifier, true);
  return path === undefined ? undefined : { exports: requirePath(path, TOOL) };
}

/**
 * The members of a file's import.meta.
 * @param {string} path
 */
export function describe(path) {
  return facades.has(path)
    ? { values: facades.get(path) }
    : {
        dirname: dirname(path),
        filename: path,
        url: `file://${encodeURI(path)}`,
        /** @param {string} specifier */
        resolve: (specifier) => resolve(specifier, path, false).replace(/^\//, "file:///"),
      };
}
