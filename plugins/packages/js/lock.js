// From a tool's imports to a lock: each package that they lead to, at one version.

import { tool } from "@deeptask/sandbox";
import satisfies from "semver/functions/satisfies.js";
import validVersion from "semver/functions/valid.js";
import validRange from "semver/ranges/valid.js";
import { refusal } from "sunaba:service";
import { explainNative } from "./native.js";
import { Registry, invalid } from "./registry.js";

/**
 * @typedef {object} Locked
 * @property {string} name
 * @property {string} tarball
 * @property {string} integrity
 * @property {Record<string, string>} dependencies for each name that it imports, a key of the tree
 */

/**
 * @typedef {object} Lock
 * @property {string[]} packages the keys of the tree
 * @property {string[]} imported those of them that the tool imports
 * @property {Record<string, [key: string, subpath: string]>} imports by the tool's specifiers
 * @property {string[]} required those of the specifiers that it gives to require()
 * @property {Record<string, string>} [refused] for an import() or a require() without a package, why
 * @property {Record<string, Locked>} tree by NAME@VERSION
 */

const MAX_PACKAGES = 1500;
const NAME = /^(@[\w~-][\w.~-]*\/)?[a-zA-Z0-9~-][\w.~-]*$/;
const SPECIFIER = /^(?:npm:)?((?:@[^/@]+\/)?[^/@]+)(?:@([^/]+))?(\/.*)?$/;

/**
 * @param {string} context
 * @param {unknown} error
 */
const prefixed = (context, error) =>
  refusal(Object(error).code ?? "tool_error", `${context} ${Object(error).message}`);

/**
 * Follows an alias, and refuses whatever is not from the registry.
 * @param {string} given
 * @param {string} wanted
 */
function readRequest(given, wanted) {
  const [, name = wanted, range = "latest"] = wanted.startsWith("npm:")
    ? (SPECIFIER.exec(wanted) ?? [])
    : ["", given, wanted || "*"];
  if (!NAME.test(name) || name.length > 214) {
    throw invalid(`${JSON.stringify(name)} is not the name of a package.`);
  }
  if (validRange(range, { loose: true }) === null && !/^[a-zA-Z][\w.-]*$/.test(range)) {
    throw invalid(
      `${name} is wanted from ${range}, and only the registry is used: no git repository, URL or folder.`,
    );
  }
  return { name, range };
}

/** @param {{integrity?: string, shasum?: string}} dist */
function readIntegrity({ integrity = "", shasum = "" }) {
  const digests = integrity.split(/\s+/);
  const best = ["sha512", "sha384", "sha256", "sha1"]
    .map((hash) => digests.find((each) => each.startsWith(`${hash}-`)))
    .find(Boolean);
  return (
    best ??
    (/^[\da-f]{40}$/i.test(shasum)
      ? `sha1-${Buffer.from(shasum, "hex").toString("base64")}`
      : undefined)
  );
}

/**
 * Types hold no code, and what is bundled is in the tarball.
 * @param {any} manifest
 * @returns {{name: string, wanted: string, isOptional: boolean, isPeer: boolean}[]}
 */
function listDependencies({
  dependencies,
  optionalDependencies = {},
  peerDependencies = {},
  peerDependenciesMeta = {},
  bundleDependencies,
  bundledDependencies,
}) {
  const bundled = bundleDependencies ?? bundledDependencies ?? [];
  const peers = Object.entries(peerDependencies).filter(
    ([name]) => !peerDependenciesMeta[name]?.optional,
  );
  return Object.entries({
    ...Object.fromEntries(peers),
    ...(bundled === true ? {} : dependencies),
    ...optionalDependencies,
  })
    .filter(
      ([name]) =>
        !name.startsWith("@types/") && !(Array.isArray(bundled) && bundled.includes(name)),
    )
    .map(([name, wanted]) => ({
      name,
      wanted: String(wanted),
      isOptional: name in optionalDependencies,
      isPeer: name in peerDependencies && !(name in { ...dependencies, ...optionalDependencies }),
    }));
}

class Resolver {
  /** @type {Map<string, Locked & {version: string, manifest: any}>} */
  tree = new Map();
  /** The versions that the tool itself imports, by name. @type {Map<string, string[]>} */
  imported = new Map();
  /** The keys whose dependencies have yet to be added. @type {string[]} */
  #open = [];
  #registry;

  /** @param {import("./main.js").Settings} settings */
  constructor(settings) {
    this.#registry = new Registry(settings);
  }

  /**
   * A version that is there already serves if it can, as with npm. That also gives peers one copy.
   * @param {{name: string, range: string}} request
   * @param {(manifest: any) => boolean} accepts
   * @returns {Promise<string | undefined>} its key
   */
  async add({ name, range }, accepts) {
    const [present] =
      [...this.tree].find(
        ([, each]) => each.name === name && satisfies(each.version, range, { loose: true }),
      ) ?? [];
    const manifest = present ? undefined : await this.#registry.pick(name, range);
    if (present || !accepts(manifest)) {
      return present;
    }

    const { version, dist = {} } = manifest;
    const key = `${name}@${version}`;
    const integrity = readIntegrity(dist);
    if (
      !integrity ||
      !/^https?:\/\//.test(dist.tarball) ||
      !/^[\w.+-]+$/.test(version) ||
      !validVersion(version, { loose: true })
    ) {
      throw invalid(`The registry gives no valid version, tarball and integrity for ${name}.`);
    }
    if (this.tree.size === MAX_PACKAGES) {
      throw invalid(`A tool may have ${MAX_PACKAGES} packages, with all that they need.`);
    }

    if (!this.tree.has(key)) {
      this.tree.set(key, {
        name,
        version,
        manifest,
        tarball: dist.tarball,
        integrity,
        dependencies: {},
      });
      this.#open.push(key);
      listDependencies(manifest)
        .filter((each) => NAME.test(each.name) && !each.isOptional && !each.wanted.includes(":"))
        .forEach((each) => this.#registry.prefetch(each.name));
      tool.progress(this.tree.size, undefined, `Resolving ${key}`);
    }
    return key;
  }

  /**
   * Adds a package with all that it needs, or else nothing.
   * @template T
   * @param {() => Promise<T>} add
   */
  async addWhole(add) {
    const [size, open] = [this.tree.size, this.#open];
    this.#open = [];
    try {
      const added = await add();
      await this.#addDependencies();
      return added;
    } catch (error) {
      [...this.tree.keys()].slice(size).forEach((key) => this.tree.delete(key));
      throw error;
    } finally {
      this.#open = open;
    }
  }

  /**
   * With a copy of its own, a plugin would extend one that the tool never sees.
   * @param {{name: string, range: string}} request
   */
  #checkPeer({ name, range }) {
    const versions = this.imported.get(name);
    if (
      versions &&
      !versions.some((version) =>
        satisfies(version, range, { loose: true, includePrerelease: true }),
      )
    ) {
      throw invalid(
        `It works with ${range}, and the tool imports ${versions[0]}. Import "npm:${name}@${range}".`,
      );
    }
  }

  /** @param {ReturnType<typeof listDependencies>[0]} dependency */
  #addDependency({ name, wanted, isOptional, isPeer }) {
    const request = readRequest(name, wanted);
    if (isPeer && validRange(request.range, { loose: true })) {
      this.#checkPeer(request);
    }

    // An optional package for one kind of machine is a native binary.
    return isOptional
      ? this.addWhole(() =>
          this.add(request, (each) => !(each.os || each.cpu || explainNative(name, each))),
        )
      : this.add(request, () => true);
  }

  /** Breadth first and in order, so that the same registry gives the same lock. */
  async #addDependencies() {
    for (const key of this.#open) {
      const { manifest, dependencies } = Object(this.tree.get(key));
      for (const dependency of listDependencies(manifest)) {
        try {
          const added = await this.#addDependency(dependency);
          Object.assign(dependencies, added && { [dependency.name]: added });
        } catch (error) {
          if (!dependency.isOptional || Object(error).code !== "invalid_tool") {
            throw prefixed(`${key} needs ${dependency.name}.`, error);
          }
        }
      }
    }
  }
}

/**
 * @param {Resolver} resolver
 * @param {string} specifier
 * @param {string | undefined} pinned the range that another import gives for the same package
 * @returns {Promise<[key: string, subpath: string]>}
 */
async function addImport(resolver, specifier, pinned) {
  const [, name = specifier, range = pinned ?? "latest", subpath = ""] =
    SPECIFIER.exec(specifier) ?? [];
  /** @param {any} [manifest] */
  const check = (manifest) => {
    const reason = explainNative(name, manifest);
    if (reason) {
      throw invalid(reason);
    }
    return true;
  };

  check();
  const key = `${await resolver.add(readRequest(name, range), check)}`;
  resolver.imported.set(name, [...(resolver.imported.get(name) ?? []), key.slice(name.length + 1)]);
  return [key, subpath];
}

/**
 * @param {import("./main.js").Import[]} found
 * @param {import("./main.js").Settings} settings
 * @returns {Promise<{lock: Lock, isPassing: boolean}>} isPassing if it lacks something only since the registry did not answer
 */
export async function resolveLock(found, settings) {
  const resolver = new Resolver(settings);
  const sorted = found.toSorted((a, b) => (a.specifier < b.specifier ? -1 : 1));
  const ranges = new Map(
    found
      .map(({ specifier }) => SPECIFIER.exec(specifier) ?? [])
      .filter((parts) => parts[2])
      .map((parts) => [parts[1], parts[2]]),
  );
  /** @type {Lock["imports"]} */
  const imports = {};
  /** @type {Lock["refused"]} */
  let refused;
  let isPassing = false;

  /** @param {import("./main.js").Import} each */
  const add = ({ specifier }) => {
    if (!settings.mayDownload) {
      throw invalid(
        "The user has turned the download of packages off, with packages.enabled. Use what is built in.",
      );
    }
    return addImport(resolver, specifier, ranges.get(SPECIFIER.exec(specifier)?.[1] ?? ""));
  };

  await resolver.addWhole(async () => {
    for (const each of sorted.filter(({ kind }) => kind === "static")) {
      try {
        imports[each.specifier] = await add(each);
      } catch (error) {
        throw prefixed(`Cannot import "${each.specifier}" at line ${each.line}.`, error);
      }
    }
  });

  // An import() or a require() can be caught, so it fails only when it is reached.
  for (const each of sorted.filter(({ specifier }) => !Object.hasOwn(imports, specifier))) {
    try {
      imports[each.specifier] = await resolver.addWhole(() => add(each));
    } catch (error) {
      const { code, message } = prefixed(`Cannot import "${each.specifier}".`, error);
      refused = { ...refused, [each.specifier]: message };
      isPassing ||= code !== "invalid_tool";
    }
  }

  const required = sorted
    .filter(({ kind }) => kind === "require")
    .map(({ specifier }) => specifier);
  const tree = [...resolver.tree].map(([key, { name, tarball, integrity, dependencies }]) => [
    key,
    { name, tarball, integrity, dependencies },
  ]);
  return {
    isPassing,
    lock: {
      packages: [...resolver.tree.keys()],
      imported: [...new Set(Object.values(imports).map(([key]) => key))],
      imports,
      required: [...new Set(required)],
      refused,
      tree: Object.fromEntries(tree),
    },
  };
}
