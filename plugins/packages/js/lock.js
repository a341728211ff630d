// From a tool's imports to a lock: each package that they lead to, at one version.

import { tool } from "@deeptask/sandbox";
import satisfies from "semver/functions/satisfies.js";
import validVersion from "semver/functions/valid.js";
import validRange from "semver/ranges/valid.js";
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
 * @property {Record<string, Locked>} tree by NAME@VERSION
 */

const MAX_PACKAGES = 1500;
const NAME = /^(@[\w~-][\w.~-]*\/)?[a-zA-Z0-9~-][\w.~-]*$/;
const SPECIFIER = /^(?:npm:)?((?:@[^/@]+\/)?[^/@]+)(?:@([^/]+))?(\/.*)?$/;

/**
 * Follows an alias, and refuses whatever is not from the registry.
 * @param {string} given
 * @param {string} wanted
 */
function readRequest(given, wanted) {
  const [, name, range = "latest"] = wanted.startsWith("npm:")
    ? (SPECIFIER.exec(wanted) ?? [])
    : ["", given, wanted || "*"];
  if (!NAME.test(name ?? "") || name.length > 214) {
    throw invalid(`${JSON.stringify(name ?? wanted)} is not the name of a package.`);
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
 * @returns {{name: string, wanted: string, isOptional: boolean}[]}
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
    }));
}

class Resolver {
  /** @type {Map<string, Locked & {version: string, manifest: any}>} */
  tree = new Map();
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
      listDependencies(manifest)
        .filter((each) => NAME.test(each.name) && !each.isOptional && !each.wanted.includes(":"))
        .forEach((each) => this.#registry.prefetch(each.name));
      tool.progress(this.tree.size, undefined, `Resolving ${key}`);
    }
    return key;
  }

  /** Breadth first and in order, so that the same registry gives the same lock. */
  async addDependencies() {
    for (const [key, { manifest, dependencies }] of this.tree) {
      for (const { name, wanted, isOptional } of listDependencies(manifest)) {
        try {
          // An optional package for one kind of machine is a native binary.
          const added = await this.add(
            readRequest(name, wanted),
            (each) => !isOptional || !(each.os || each.cpu || explainNative(name, each)),
          );
          Object.assign(dependencies, added && { [name]: added });
        } catch (error) {
          if (!isOptional || Object(error).code !== "invalid_tool") {
            throw Object.assign(Object(error), {
              message: `${key} needs ${name}. ${Object(error).message}`,
            });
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
  return [`${await resolver.add(readRequest(name, range), check)}`, subpath];
}

/**
 * @param {import("./main.js").Import[]} found
 * @param {import("./main.js").Settings} settings
 * @returns {Promise<Lock | undefined>} nothing if the tool can do without all of them, and has to
 */
export async function resolveLock(found, settings) {
  const resolver = new Resolver(settings);
  const ranges = new Map(
    found
      .map(({ specifier }) => SPECIFIER.exec(specifier) ?? [])
      .filter((parts) => parts[2])
      .map((parts) => [parts[1], parts[2]]),
  );
  /** @type {Lock["imports"]} */
  const imports = {};

  for (const { specifier, line, kind } of found.toSorted((a, b) =>
    a.specifier < b.specifier ? -1 : 1,
  )) {
    try {
      if (!settings.mayDownload) {
        throw invalid(
          "The user has turned the download of packages off, with packages.enabled. Use what is built in.",
        );
      }
      imports[specifier] = await addImport(
        resolver,
        specifier,
        ranges.get(SPECIFIER.exec(specifier)?.[1]),
      );
    } catch (error) {
      // An import() can be caught, so it fails only when it is reached.
      if (kind === "static" || Object(error).code !== "invalid_tool") {
        throw Object.assign(Object(error), {
          message: `Cannot import "${specifier}" at line ${line}. ${Object(error).message}`,
        });
      }
    }
  }

  await resolver.addDependencies();
  return resolver.tree.size === 0
    ? undefined
    : {
        packages: [...resolver.tree.keys()],
        imported: [...new Set(Object.values(imports).map(([key]) => key))],
        imports,
        required: [
          ...new Set(
            found.filter(({ kind }) => kind === "require").map(({ specifier }) => specifier),
          ),
        ].sort(),
        tree: Object.fromEntries(
          [...resolver.tree].map(([key, { name, tarball, integrity, dependencies }]) => [
            key,
            { name, tarball, integrity, dependencies },
          ]),
        ),
      };
}
