// Writes an image. It compiles the packages' code, and runs none of it.

import { parse as lex } from "es-module-lexer/js";
import { native, stringify } from "../../runtime/native.js";
import { HEADER_BYTES, wrap } from "./format.js";
import { Tree, decode } from "./tree.js";

/** @typedef {import("./format.js").Span} Span */

const ALIGNMENT = 8;
const CHUNK_BYTES = 2 ** 20;

/** A wrong guess costs only time: what has no bytecode is compiled when it is loaded. */
const REQUIRE = /\brequire\(\s*["'`]([^"'`\n]+)["'`]\s*\)/g;
const DYNAMIC_IMPORT = /\bimport\(\s*["'`]([^"'`\n]+)["'`]\s*[,)]/g;

/**
 * Not every engine can parse `with { type: "json" }`, and the file's name says as much.
 * @param {string} source
 */
export function dropAttributes(source) {
  const [imports] = /\b(with|assert)\s*:?\s*\{\s*["']?type\b/.test(source) ? lex(source) : [[]];
  return imports
    .filter(({ a }) => a >= 0)
    .reduceRight((text, { d, e, se }) => {
      const [start, end] = d >= 0 ? [e, se - 1] : [e + 1, se];
      return text.slice(0, start) + text.slice(start, end).replace(/./g, " ") + text.slice(end);
    }, source);
}

export class ImageWriter {
  #tree = new Tree();
  #write;
  #chunk = new Uint8Array(CHUNK_BYTES);
  #written = 0;
  #length = HEADER_BYTES;
  /** @type {import("./format.js").Index} */
  #index = {
    engine: native.engineId(),
    packages: {},
    imports: {},
    refused: {},
    entries: {},
    compiled: {},
  };

  /** @param {(position: number, bytes: Uint8Array) => Promise<unknown>} write */
  constructor(write) {
    this.#write = write;
  }

  async #flush() {
    await this.#write(this.#written, this.#chunk.subarray(0, this.#length - this.#written));
    this.#written = this.#length;
  }

  /**
   * @param {Uint8Array | string} piece
   * @returns {Promise<Span>}
   */
  async #append(piece) {
    const bytes = typeof piece === "string" ? native.encodeUtf8(piece) : piece;
    const start = (this.#length = Math.ceil(this.#length / ALIGNMENT) * ALIGNMENT);
    for (let done = 0; done < bytes.length; done = this.#length - start) {
      if (this.#length - this.#written === CHUNK_BYTES) {
        await this.#flush();
      }
      const part = bytes.subarray(done, done + CHUNK_BYTES - (this.#length - this.#written));
      this.#chunk.set(part, this.#length - this.#written);
      this.#length += part.length;
    }
    return [start, bytes.length];
  }

  /**
   * @param {string} folder
   * @param {{name: string, dependencies: Record<string, string>}} description
   * @param {Map<string, Uint8Array>} files by paths such as /lib/index.js
   */
  async addPackage(folder, { name, dependencies }, files) {
    const listing = [];
    for (const [file, bytes] of files) {
      listing.push([file, await this.#append(bytes)]);
    }
    this.#index.packages[folder] = {
      name,
      dependencies,
      listing: await this.#append(stringify(listing)),
    };
    this.#tree.folders.set(folder, {
      name,
      dependencies,
      list: () => files,
      read: (file) => /** @type {Uint8Array} */ (files.get(file)),
    });
  }

  /**
   * @param {string} path
   * @returns {{isModule: boolean, source: string, isChanged: boolean, code: Uint8Array} | undefined} nothing if it has a mistake
   */
  #compile(path) {
    const original = decode(this.#tree.read(path));
    const known = this.#tree.isModule(path);
    for (const isModule of known === undefined ? [false, true] : [known]) {
      try {
        const source = dropAttributes(original);
        return {
          isModule,
          source,
          isChanged: source !== original,
          code: native.compileCode(path, isModule, isModule ? source : wrap(source)),
        };
      } catch {
        // Loading it will say what is wrong, if it is ever loaded.
      }
    }
    return undefined;
  }

  /**
   * @param {string} path
   * @param {boolean} isModule
   * @param {string} source
   */
  #resolveAll(path, isModule, source) {
    /** @type {Record<string, string>} */
    const imports = {};
    const statics = isModule ? native.listImports(native.loadSource(path, true, source)) : [];
    const keys = [
      ...[...statics, ...Array.from(source.matchAll(DYNAMIC_IMPORT), ([, name]) => name)].map(
        (name) => `i${name}`,
      ),
      ...Array.from(source.matchAll(REQUIRE), ([, name]) => `r${name}`),
    ];
    for (const key of new Set(keys)) {
      try {
        imports[key] = this.#tree.resolve(key.slice(1), path, key[0] === "r");
      } catch {
        // Packages often try for one that they can do without.
      }
    }
    return imports;
  }

  /**
   * Call once all packages are there.
   * @param {import("./format.js").Index["imports"]} imports
   * @param {string[]} required those of them that the tool gives to require()
   * @param {Record<string, string>} refused
   */
  async finish(imports, required, refused) {
    const index = Object.assign(this.#index, { imports, refused });
    for (const [specifier, [folder, subpath]] of Object.entries(imports)) {
      const isRequire = required.includes(specifier);
      try {
        const path = this.#tree.resolveIn(folder, subpath, isRequire);
        Object.assign(index.entries, path && { [(isRequire ? "r" : "i") + specifier]: path });
      } catch {
        // Loading it gives the error, with the tool's line.
      }
    }

    const paths = new Set(Object.values(index.entries));
    for (const path of paths) {
      const compiled = /^node:|\.(json|node)$/.test(path) ? undefined : this.#compile(path);
      if (compiled) {
        const { isModule, source, isChanged, code } = compiled;
        const resolved = this.#resolveAll(path, isModule, source);
        index.compiled[path] = {
          isModule,
          code: await this.#append(code),
          imports: resolved,
          source: isChanged ? await this.#append(source) : undefined,
        };
        Object.values(resolved).forEach((each) => paths.add(each));
      }
    }

    const span = await this.#append(stringify(index));
    await this.#flush();
    await this.#write(0, native.encodeUtf8(span.join(" ").padEnd(HEADER_BYTES)));
  }
}
