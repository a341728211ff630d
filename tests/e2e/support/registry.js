// An npm registry on loopback. It has what a test publishes, and what npm has installed in a folder.

import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { gzipSync } from "node:zlib";
import { packTar } from "modern-tar";
import semver from "semver";
import { listen } from "./servers.js";

const DAY_MS = 24 * 60 * 60 * 1000;

const once = (make) => {
  let made;
  return () => (made ??= make());
};

/** Each entry is a file's content, or the header of something else. */
async function pack(entries) {
  const tar = await packTar(
    Object.entries(entries).map(([name, body]) =>
      typeof body === "string" || body instanceof Uint8Array
        ? { header: { name, size: Buffer.byteLength(body) }, body }
        : { header: { name, size: 0, ...body } },
    ),
  );
  return gzipSync(tar);
}

export class Registry {
  /** The releases of each name. */
  #packages = new Map();
  #site;

  /** Is awaited before each answer, and may give the answer itself. */
  intercept = () => {};

  static async start() {
    const registry = new Registry();
    registry.#site = await listen(http.createServer((...args) => registry.#answer(...args)));
    registry.url = `http://127.0.0.1:${registry.#site.port}`;
    return registry;
  }

  /** A registry that `home` uses, and that closes with it. */
  static async for(home) {
    const registry = await Registry.start();
    home.beforeClosing(() => registry.close());
    await home.ok("config", "set", "packages.registry", registry.url);
    return registry;
  }

  /** The paths that have been asked for. */
  get requests() {
    return this.#site.requests.map(({ url }) => url);
  }

  close() {
    this.#site.close();
  }

  #add(manifest, getTarball, ageDays) {
    const releases = this.#packages.get(manifest.name) ?? new Map();
    const time = new Date(Date.now() - ageDays * DAY_MS).toISOString();
    this.#packages.set(manifest.name, releases);
    releases.set(manifest.version, { manifest, time, getTarball: once(getTarball) });
  }

  /** `files` are named from the package's top, and the `entries` as they are in the tarball. */
  publish(key, files, { ageDays = 100, top = "package", entries = {}, ...more } = {}) {
    const [, name, version] = /^(.+)@(.+)$/.exec(key);
    const manifest = { name, version, ...more };
    const all = Object.entries({
      "package.json": JSON.stringify(manifest),
      ...(typeof files === "string" ? { "index.js": files } : files),
    }).map(([file, body]) => [`${top}/${file}`, body]);
    this.#add(manifest, () => pack({ ...Object.fromEntries(all), ...entries }), ageDays);
  }

  /** Publishes each package that "npm ci" has installed in `folder`. */
  mirror(folder) {
    const { packages } = JSON.parse(fs.readFileSync(path.join(folder, "package-lock.json")));
    for (const place of Object.keys(packages).filter(Boolean)) {
      const top = path.join(folder, place);
      const file = path.join(top, "package.json");
      const name = path.basename(top);
      const tar = ["-cz", `--exclude=${name}/node_modules`, "-C", path.dirname(top), name];
      if (fs.existsSync(file)) {
        const getTarball = () => execFileSync("tar", tar, { maxBuffer: Infinity });
        this.#add(JSON.parse(fs.readFileSync(file)), getTarball, 100);
      }
    }
  }

  /** As npm's does, the short form says only when the package last changed. */
  async #describe(name, releases, isShort) {
    const described = { name, versions: {}, time: {} };
    for (const [version, { manifest, time, getTarball }] of releases) {
      const digest = createHash("sha512")
        .update(await getTarball())
        .digest("base64");
      const tarball = `${this.url}/${name}/-/${version}.tgz`;
      described.time[version] = time;
      described.versions[version] = {
        ...manifest,
        dist: { tarball, integrity: `sha512-${digest}`, ...manifest.dist },
      };
    }
    described["dist-tags"] = { latest: semver.rsort([...releases.keys()])[0] };
    return isShort
      ? { ...described, time: undefined, modified: Object.values(described.time).sort().at(-1) }
      : described;
  }

  async #answer(request, response) {
    await this.intercept(request, response);
    const [name, file] = decodeURIComponent(request.url.slice(1)).split("/-/");
    const releases = this.#packages.get(name);
    if (response.headersSent) {
      return;
    }

    if (!releases) {
      response.writeHead(404).end();
    } else if (file) {
      response.end(await releases.get(path.basename(file, ".tgz")).getTarball());
    } else {
      const isShort = request.headers.accept.includes("install-v1");
      response.end(JSON.stringify(await this.#describe(name, releases, isShort)));
    }
  }
}
