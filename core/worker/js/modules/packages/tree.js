// The files of packages, and Node's way from a specifier to one of them.

import { exports as resolveExports, imports as resolveImports } from "resolve.exports";
import { lazy, native, parse } from "../../runtime/native.js";

/**
 * @typedef {object} Folder
 * @property {string} name
 * @property {Record<string, string>} dependencies
 * @property {() => Map<string, unknown>} list its files, by paths such as /lib/index.js
 * @property {(file: string) => Uint8Array} read
 */

const FOLDER = /^\/node_modules\/(?:@[^/]+\/)?[^/]+/;
const BARE = /^((?:@[^/]+\/)?[^/]+)(.*)$/;
const EXTENSIONS = ["", ".js", ".json", ".node"];

/** @param {string} path */
export const dirname = (path) => path.slice(0, path.lastIndexOf("/"));

/** @param {string} path absolute */
export function normalize(path) {
  const parts = [];
  for (const part of path.split("/")) {
    if (part === "..") {
      parts.pop();
    } else if (part !== "" && part !== ".") {
      parts.push(part);
    }
  }
  return `/${parts.join("/")}`;
}

/** @param {Uint8Array} bytes */
export const decode = (bytes) =>
  (native.decodeUtf8(bytes) ?? new TextDecoder().decode(bytes)).replace(/^\ufeff/, "");

/**
 * @param {string} code
 * @param {string} message
 */
export const failure = (code, message) => Object.assign(new Error(message), { code });

export class Tree {
  /** @type {Map<string, Folder>} */
  folders = new Map();
  /** @type {Map<string, any>} */
  #manifests = new Map();

  /** @param {string} path */
  folderOf(path) {
    const [top = ""] = FOLDER.exec(path) ?? [];
    return { top, folder: this.folders.get(top), file: path.slice(top.length) };
  }

  /** @param {string} path normalized */
  isFile(path) {
    const { folder, file } = this.folderOf(path);
    return folder?.list().has(file) ?? false;
  }

  /**
   * @param {string} path normalized
   * @returns {string[] | undefined} nothing unless it is a folder
   */
  list(path) {
    const { folder, file } = this.folderOf(path);
    const names = [...(folder?.list().keys() ?? [])]
      .filter((each) => each.startsWith(`${file}/`))
      .map((each) => each.slice(file.length + 1).split("/")[0]);
    return names.length > 0 ? [...new Set(names)].sort() : undefined;
  }

  /** @param {string} path of a file */
  read(path) {
    const { folder, file } = this.folderOf(path);
    return /** @type {Folder} */ (folder).read(file);
  }

  /** @param {string} folder */
  manifestIn(folder) {
    if (!this.#manifests.has(folder)) {
      const path = `${folder}/package.json`;
      this.#manifests.set(folder, this.isFile(path) ? parse(decode(this.read(path))) : undefined);
    }
    return this.#manifests.get(folder);
  }

  /**
   * The nearest folder above a file that has a package.json.
   * @param {string} path
   */
  scopeOf(path) {
    let folder = dirname(path);
    while (FOLDER.test(folder) && this.manifestIn(folder) === undefined) {
      folder = dirname(folder);
    }
    return folder;
  }

  /**
   * @param {string} path
   * @returns {boolean | undefined} nothing if only its syntax can tell
   */
  isModule(path) {
    if (/\.[cm]js$/.test(path)) {
      return path.endsWith(".mjs");
    }
    const type = this.manifestIn(this.scopeOf(path))?.type;
    return type === "module" || type === "commonjs" ? type === "module" : undefined;
  }

  /**
   * As require() does. An import may leave out as much, which Node would refuse.
   * @param {string} given
   * @returns {string | undefined}
   */
  #findFile(given) {
    const path = normalize(given);
    /** @param {string} stem */
    const complete = (stem) =>
      EXTENSIONS.map((extension) => stem + extension).find((each) => this.isFile(each));
    const main = () => {
      const name = this.manifestIn(path)?.main;
      const target = typeof name === "string" && normalize(`${path}/${name}`);
      return target ? (complete(target) ?? complete(`${target}/index`)) : undefined;
    };
    return (
      (/(^|\/)\.{0,2}$/.test(given) ? undefined : complete(path)) ??
      main() ??
      complete(`${path}/index`)
    );
  }

  /**
   * @param {string} folder of a package
   * @param {string} subpath empty, or a slash and more
   * @param {boolean} isRequire
   */
  resolveIn(folder, subpath, isRequire) {
    const manifest = this.manifestIn(folder);
    if (manifest?.exports === undefined || manifest.exports === null) {
      return this.#findFile(`${folder}${subpath || "/"}`);
    }

    try {
      const targets = resolveExports(manifest, `.${subpath}`, {
        require: isRequire,
        conditions: ["module-sync"],
      });
      return (targets || [])
        .map((target) => normalize(`${folder}/${target}`))
        .find((path) => this.isFile(path));
    } catch (error) {
      throw failure(
        "ERR_PACKAGE_PATH_NOT_EXPORTED",
        `${Object(error).message}: its package.json does not export that.`,
      );
    }
  }

  /**
   * npm puts most packages side by side, so some use one that they do not list.
   * @param {string} name
   * @param {string} importer
   */
  #findPackage(name, importer) {
    const scope = this.scopeOf(importer);
    if (this.manifestIn(scope)?.name === name && this.manifestIn(scope).exports) {
      return scope;
    }

    for (let above = dirname(importer); FOLDER.test(above); above = dirname(above)) {
      if (this.manifestIn(`${above}/node_modules/${name}`) !== undefined) {
        return `${above}/node_modules/${name}`;
      }
    }

    const listed = this.folderOf(importer).folder?.dependencies ?? {};
    return Object.hasOwn(listed, name)
      ? listed[name]
      : [...this.folders].find(([, folder]) => folder.name === name)?.[0];
  }

  /**
   * @param {string} specifier
   * @param {string} importer
   * @param {boolean} isRequire
   * @returns {string | undefined}
   */
  #find(specifier, importer, isRequire) {
    if (specifier.startsWith("file://")) {
      return this.#findFile(decodeURIComponent(specifier.slice("file://".length)));
    }
    if (/^(\/|\.\.?(\/|$))/.test(specifier)) {
      return this.#findFile(
        specifier.startsWith("/") ? specifier : `${dirname(importer)}/${specifier}`,
      );
    }
    if (lazy("node-module").isBuiltin(specifier)) {
      return `node:${specifier.replace(/^node:/, "")}`;
    }
    if (specifier.startsWith("#")) {
      const scope = this.scopeOf(importer);
      const [target] =
        resolveImports(this.manifestIn(scope) ?? {}, specifier, {
          require: isRequire,
          conditions: ["module-sync"],
        }) || [];
      return target && this.#find(target, `${scope}/package.json`, isRequire);
    }

    const [, name, subpath] = BARE.exec(specifier) ?? [];
    const folder = name && this.#findPackage(name, importer);
    return folder && this.resolveIn(folder, subpath, isRequire);
  }

  /**
   * @param {string} specifier
   * @param {string} importer
   * @param {boolean} isRequire
   * @returns {string} a file's path, or node:NAME
   */
  resolve(specifier, importer, isRequire) {
    const path = this.#find(specifier, importer, isRequire);
    if (!path) {
      throw failure(
        isRequire ? "MODULE_NOT_FOUND" : "ERR_MODULE_NOT_FOUND",
        `Cannot find module '${specifier}', which ${importer} asks for`,
      );
    }
    return path;
  }
}
